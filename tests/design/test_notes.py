"""A note is a code with fields, which each shell words in its own way."""

import pickle

import pytest
from support import counts

import chimap
from chimap.notes import Note


def test_a_note_reads_as_a_string_and_keeps_its_code():
    table = counts(4, 4)
    table.loc["Total"] = table.sum()
    with pytest.warns(chimap.ChimapWarning) as caught:
        note = chimap.ca(table).notes[0]
    for copy in (note, caught[0].message.note, pickle.loads(pickle.dumps(note))):
        assert copy == "Left out row 'Total': it is the sum of the other rows. Set totals to \"keep\" to analyse it."
        assert (copy.code, copy.fields) == (note.code, note.fields)
    assert "Set --totals to" in note.worded("--{}".format)
    assert "Total" not in note.anonymous()


@pytest.mark.parametrize("label", ["n_components", "`totals`", "{noun}", "a|b", "{0:quote} }"])
def test_no_shell_rewrites_a_label(label):
    with pytest.raises(chimap.InputError) as caught:
        chimap.ca(counts(3, 3), subset_rows=label)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.note.fields["label"] == label
    assert f"'{label}'" in error.note.worded(str.upper) and f"'{label}'" in str(error)
    assert f"'{label}'" in Note("too_few_variables", least=2, names=[label], none=False).worded(str.upper)

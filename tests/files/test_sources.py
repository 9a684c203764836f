"""Which files an input stands for, and what notes on them give away."""

import io
import pickle
import sys

import pytest

from chimap import File
from chimap.files.sources import paths_of
from chimap.records.opening import open_records
from chimap.tables.active import active_part


def test_standard_input_is_among_the_paths(saved, tmp_path, monkeypatch):
    assert paths_of("-", File("-"), saved("a,b\n"), [[1, 2]]) == ("-", "-", str(tmp_path / "f.csv"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b\nx,y\nz,y\n")))
    assert open_records("-").paths == ("-",)


def test_notes_on_a_table_can_hide_its_rows(saved):
    path = saved(",a,b,c\nAnn,1,2,0\nBob,3,1,0\nCy,0,0,0\nDi,,,\nEd,0,0,0\nTotal,4,3,0\n")
    notes = pickle.loads(pickle.dumps(active_part(path, supplementary_rows="Ed").notes))
    assert [note.anonymous() for note in notes] == [
        "Left out 1 row, with nothing filled in.",
        "Left out 1 row: it is empty.",
        "Left out column 'c': it is empty.",
        'Left out 1 row: it is the sum of the other rows. Set totals to "keep" to analyse it.',
        "Left out 1 supplementary row: it is empty.",
    ]


@pytest.mark.parametrize(
    ("cells", "last", "hidden"),
    [
        (["Ann", "ann", "Bob"], "", "In column 'x', merged (not named): they differ"),
        ([*range(40), "Ann"], "", "Column 'x' is read as text, since among its numbers it holds (not named). If"),
        ([1, 2, 3], "Total,6\n", "Left out the line (not named): it holds totals."),
    ],
)
def test_notes_on_records_can_hide_their_cells(saved, cells, last, hidden):
    lines = open_records(saved("group,x\n" + "".join(f"g,{cell}\n" for cell in cells) + last)).held
    assert len(lines["x"].series) == len(cells)
    (note,) = lines.log.notes(["x"])
    assert note.anonymous().startswith(hidden)
    assert (note.anonymous(public=["x"]) == note) == (not last)

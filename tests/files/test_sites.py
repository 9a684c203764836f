"""Matching the sites of a table with the lines of its environment."""

import numpy as np
import pandas as pd
import pytest
from support import gradient

import chimap
from chimap import File, InputError

pytestmark = pytest.mark.usefixtures("empty_folder")
SPECIES = gradient(20, 16).rename(columns="Taxon {}".format)
SITES = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2)).round(2), SPECIES.index, ["wet", "acid"])


def assert_fits(result, rows=slice(None)):
    assert np.allclose(result.eigenvalues, chimap.cca(SPECIES[rows], SITES[rows]).eigenvalues)


@pytest.mark.parametrize("labels", [None, range(20), range(1, 21)])
def test_files_without_labels_are_matched_line_by_line(labels):
    SPECIES.set_axis(labels or SPECIES.index).to_csv("t.csv", index=labels is not None)
    SITES.to_csv("e.csv", index=False)
    file = File("t.csv", labels=None if labels else False)
    result = chimap.cca(file, "e.csv")
    assert_fits(result)
    assert "sites_in_order" in [note.code for note in result.notes]
    first, last = result.rows.labels[[0, -1]]
    assert_fits(chimap.cca(file, "e.csv", exclude_rows=[first, last]), slice(1, -1))
    fitted = (
        chimap.ca(table).fit_variables(sites, n=9).numeric for table, sites in ((file, "e.csv"), (SPECIES, SITES))
    )
    pd.testing.assert_frame_equal(*fitted)


@pytest.mark.parametrize("labels", [np.random.default_rng(0).permutation(20), range(1, 20), SPECIES.index])
def test_labels_are_never_taken_for_line_numbers(labels):
    SPECIES[: len(labels)].set_axis(labels).to_csv("t.csv")
    SITES.to_csv("e.csv", index=False)
    with pytest.raises(InputError, match="no column of the environment"):
        chimap.cca("t.csv", "e.csv")


@pytest.mark.parametrize("reading", [{"repeats": "keep"}, {"labels": ["site", "visit"]}])
def test_one_file_matches_itself_however_its_rows_are_labelled(reading):
    stub = pd.DataFrame({"site": np.repeat([*"abcde"], 4), "visit": [*"wxyz"] * 5}, SPECIES.index)
    stub.join(SITES).join(SPECIES).to_csv("t.csv", index=False)
    options = {"constraints": ["wet", "acid"], "exclude_columns": "visit"}
    assert_fits(chimap.cca(File("t.csv", **reading), **options))
    assert_fits(chimap.cca(File("t.csv", **reading), **options, exclude_rows="a*"), slice(4, None))


def test_the_environment_may_have_more_sites_and_its_labels_in_any_column():
    SITES.assign(plot=SITES.index)[::-1].set_axis(range(1, 21)).to_csv("e.csv")
    result = chimap.cca(SPECIES[3:], "e.csv")
    assert_fits(result, slice(3, None))
    assert [note.fields["count"] for note in result.notes if note.code == "extra_sites"] == [3]
    with pytest.raises(InputError, match=r"(?s)lacks 'r0'.*exclude_rows"):
        chimap.cca(SPECIES, SITES[1:])


def test_a_table_with_its_sites_across_the_top_is_transposed():
    SPECIES.T.assign(family="Poaceae").to_csv("t.csv")
    SITES.to_csv("e.csv")
    with pytest.raises(InputError, match="transpose=True"):
        chimap.cca("t.csv", "e.csv", exclude_columns="family")
    turned = File("t.csv", transpose=True)
    assert_fits(chimap.cca(turned, "e.csv", exclude_columns="family", exclude_rows="r0"), slice(1, None))
    with pytest.raises(InputError, match="Did you mean 'r0'"):
        chimap.ca(turned, exclude_columns="family", exclude_rows="r00")

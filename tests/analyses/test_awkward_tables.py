"""Awkward tables get the right result, the right result with a note, or an error that names the culprit."""

import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from support import assert_same_result, counts

import chimap
from chimap import InputError

CLEAN = chimap.datasets.hair_eye()
WANTED = chimap.ca(CLEAN)


def with_totals(table, name="Total", first=False):
    table = table.assign(**{name: table.sum(axis=1)})
    table.loc[name] = table.sum()
    return table.iloc[np.roll(range(len(table)), first), np.roll(range(table.shape[1]), first)]


def noted(table, *phrases, **options):
    """The result, once each phrase is in a note that was also raised once and printed."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = chimap.ca(table, **options)
    assert tuple(str(warning.message) for warning in caught) == result.notes
    assert all(warning.category is chimap.ChimapWarning and warning.filename == __file__ for warning in caught)
    for phrase in phrases:
        assert any(phrase in note for note in result.notes), result.notes
        assert phrase in " ".join(str(result).split())
    return result


def test_empty_lines_are_left_out():
    table = with_totals(CLEAN).assign(Grey=0)
    table.loc["Bald"] = 0
    assert_same_result(noted(table, "row 'Bald'", "column 'Grey'", "row 'Total'"), WANTED)


@pytest.mark.parametrize("name", ["Total", "Everyone"])
@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("kind", [pd.DataFrame, lambda table: table.astype(pd.SparseDtype(int, 0))])
def test_totals_are_left_out_whatever_their_name(name, first, kind):
    table = kind(with_totals(CLEAN, name, first))
    assert_same_result(noted(table, f"row '{name}'", f"column '{name}'"), WANTED)
    assert_allclose(chimap.ca(table, totals="keep").total_inertia, WANTED.total_inertia / 4)


def test_totals_are_found_through_rounding_but_no_further():
    shown = with_totals(CLEAN * 1.2345, "Everyone").round(1)
    assert len(noted(shown, "row 'Everyone'", "column 'Everyone'").rows) == 4
    table = CLEAN * 100
    assert len(chimap.ca(pd.concat([table, (table.sum() + 90).to_frame("Many").T])).rows) == 5


def test_a_base_above_and_a_total_below_both_go():
    table = pd.concat([CLEAN.sum().to_frame("Base").T, CLEAN, CLEAN.sum().to_frame("Total").T]).rename_axis("Hair")
    assert_same_result(noted(table, "'Base'", "'Total'"), WANTED)


@pytest.mark.parametrize("counted", [True, False])
def test_totals_are_found_beside_supplementary_lines(counted):
    table = CLEAN.copy()
    table.loc["Grey"] = [9, 30, 2, 5]
    table.loc["Total"] = table.sum() if counted else CLEAN.sum()
    assert_allclose(noted(table, "row 'Total'", supplementary_rows="Grey").eigenvalues, WANTED.eigenvalues)


def test_a_total_may_be_asked_for_as_a_supplementary_point():
    result = chimap.ca(with_totals(CLEAN), supplementary_rows="Total")
    assert_allclose(result.supplementary_rows.principal, 0, atol=1e-12)
    assert_allclose(result.supplementary_rows.cos2, 0)
    assert_allclose(result.eigenvalues, WANTED.eigenvalues)


@pytest.mark.parametrize("table", [np.outer([1, 2, 3], [1, 2, 3]), [[3, 5, 9], [3, 5, 9]]])
def test_lines_that_only_happen_to_add_up_are_kept(table):
    result = noted(table, "no association")
    assert (len(result.rows), len(result.columns)) == np.shape(table)


@pytest.mark.parametrize("name", ["Total", "Sum", "All", "Grand Total", "TOTAL (n=500)"])
def test_a_total_that_does_not_add_up_is_a_question(name):
    table = CLEAN.copy()
    table.loc[name] = [150, 130, 60, 40]
    with pytest.raises(InputError, match=r'"drop".*"keep"'):
        chimap.ca(table)
    assert_same_result(noted(table, name, totals="drop"), WANTED)
    assert len(chimap.ca(table, totals="keep").rows) == 5


def test_all_among_words_is_a_word():
    words = pd.DataFrame([[9, 3, 2], [8, 1, 5], [7, 6, 6]], columns=["all", "cat", "dog"])
    assert len(chimap.ca(words).columns) == 3


@pytest.mark.parametrize("analysis", [chimap.ca, chimap.nsca, chimap.lra, chimap.independence, chimap.profiles])
@pytest.mark.parametrize(
    ("cell", "message"),
    [(-10, "-10.*negative"), (np.inf, "finite"), (np.nan, "missing"), (None, "missing"), ("ten", "'ten'")],
)
def test_a_bad_cell_is_named(analysis, cell, message):
    table = CLEAN.astype(object if cell is None or isinstance(cell, str) else float)
    table.loc["Blond", "Hazel"] = cell
    with pytest.raises(InputError, match=f"Row 'Blond', column 'Hazel'.*{message}"):
        analysis(table)


@pytest.mark.parametrize("cell", [-1, np.nan])
@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, pd.DataFrame, sparse.csc_array])
def test_a_bad_cell_late_in_a_large_table_is_named(kind, cell):
    cells = np.ones((3000, 300))
    cells[2990, 7] = cell
    with pytest.raises(InputError, match="Row '2990', column '7'"):
        chimap.ca(kind(cells))


@pytest.mark.parametrize("cell", [255, 256, 65_536, 2**40, 0.5])
def test_one_large_cell_survives_the_compact_copy(cell):
    cells = np.ones((3000, 300), type(cell))
    cells[-1, 7] = cell
    assert chimap.independence(cells).n == cells.sum()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CLEAN.rename(index={"Red": "Black"}), "row.*'Black'"),
        (CLEAN.rename(columns={"Blue": "Green"}), "column.*'Green'"),
        (CLEAN[:1], "1 row and 4 columns"),
        (CLEAN[["Blue"]], "4 rows and 1 column"),
        (CLEAN[:0], "0 rows"),
        (CLEAN * 0, "Every cell"),
        ([[1, 2], [0, 0]], "1 row"),
        ([1, 2, 3], "1 dimension"),
        ([[1, 2], [3]], "differ in length"),
        (None, "NoneType"),
        (chimap.datasets.hair_eye_sex(), "crosstab"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 4), "missing"),
    ],
)
def test_what_is_no_table_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        chimap.ca(table)


def test_two_rows_give_one_dimension():
    result = chimap.ca(CLEAN[:2])
    assert result.percentages.round(9).tolist() == [100]
    assert "k=1" in str(result)
    assert "k=2" not in str(result)


@pytest.mark.parametrize("shape", [(3, 4), (900, 60), (700, 2500)])
@pytest.mark.parametrize("analysis", [chimap.ca, chimap.nsca, chimap.lra])
def test_an_independent_table_has_no_dimensions(shape, analysis):
    random = np.random.default_rng(0)
    result = analysis(np.outer(*(random.uniform(1, 9, size) for size in shape)), 3)
    assert result.rows.principal.shape == (shape[0], 0)
    assert result.total_inertia == 0
    assert "no association" in str(result)
    assert result.to_dict()["eigenvalues"] == []


@pytest.mark.parametrize("shape", [(6, 5), (900, 60), (1200, 2500)])
def test_only_real_dimensions_are_kept(shape):
    random = np.random.default_rng(0)
    table = random.uniform(1, 9, (shape[0], 3)) @ random.uniform(1, 9, (3, shape[1]))
    assert len(chimap.ca(table, 8).eigenvalues) == 2


@pytest.mark.parametrize("repeats", [1, 300])
@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_nearly_independent_table_with_a_huge_total_is_accurate(repeats, kind):
    base, nudge = 10**15, 4 * 10**7
    table = np.tile([[base + nudge, base - nudge], [base - nudge, base + nudge]], (repeats, repeats))
    result = chimap.ca(kind(table))
    assert_allclose(result.eigenvalues, [float(Fraction(nudge, base) ** 2)], rtol=1e-6)
    assert_allclose(result.total_inertia, 1.6e-15, rtol=1e-6)
    assert "1.600e-15" in str(result)


@pytest.mark.parametrize(("count", "phrase"), [(3, "Dimensions 1 to 3"), (2, "runs past the 2 kept")])
def test_ties_are_noted(count, phrase):
    noted(50 * np.eye(4) + 10, phrase, n_components=count)


def test_disconnected_blocks_are_named():
    table = pd.DataFrame([[9, 2, 0, 0], [3, 8, 0, 0], [0, 0, 7, 1], [0, 0, 2, 6]], list("abcd"), list("wxyz"))
    assert noted(table, "rows 'a' and 'b' with columns 'w' and 'x'").eigenvalues[1] == pytest.approx(1)


def test_a_rare_row_that_owns_a_dimension_is_noted():
    table = CLEAN.assign(Red=[1, 0, 0, 1])
    table.loc["White"] = [0, 1, 0, 0, 5]
    noted(table, "rare row 'White'", "supplementary_rows")


@pytest.mark.parametrize(("whole", "decimals"), [(100, 0), (100, 1), (1, 2), (1, 17)])
@pytest.mark.parametrize("side", ["row", "column"])
def test_percentages_are_noted_and_need_a_sample_size(whole, decimals, side):
    table = (chimap.profiles(CLEAN, f"{side}s") * whole).round(decimals)
    assert noted(table, f"Each {side} sums to {whole}").p_value is None
    assert chimap.ca(table, sample_size=592).p_value < 1e-10


def test_fractions_need_a_sample_size():
    assert noted(CLEAN / 7).notes == ()
    assert chimap.independence(CLEAN / 7).p_value is None
    scaled, counted = chimap.independence(CLEAN / 7, sample_size=592), chimap.independence(CLEAN)
    assert_allclose([scaled.p_value, scaled.g2], [counted.p_value, counted.g2])
    assert_allclose(scaled.adjusted_residuals, counted.adjusted_residuals)
    with pytest.raises(InputError, match="sample_size"):
        chimap.ca(CLEAN, sample_size=-1)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "float32", "Int64", "Float32", "int64[pyarrow]", object])
def test_any_type_of_number_is_a_float(dtype):
    assert_same_result(chimap.ca(CLEAN.astype(dtype)), WANTED, 1e-14)


def test_truth_values_and_totals_beyond_int64():
    assert_same_result(chimap.ca(CLEAN > 14), chimap.ca((CLEAN > 14) * 1.0))
    assert_same_result(chimap.ca(CLEAN * 2**56), WANTED)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_a_first_column_of_text_labels_the_rows(kind):
    assert_same_result(chimap.ca(kind(CLEAN.reset_index())), WANTED)


@pytest.mark.parametrize("kind", ["coo", "csr", "csc"])
def test_sparse_duplicates_and_zeros_add_up_and_stay_as_they_were(kind):
    data, other = np.array([100, 100, 0, 5, 7, 90, 1], np.int8), np.array([1, 1, 2, 0, 2, 0, 1])
    if kind == "coo":
        table = sparse.coo_array((data, ([0, 0, 0, 0, 1, 1, 1], other)))
    else:
        table = getattr(sparse, f"{kind}_array")((data, other, [0, 4, 7]))
    before, dense = table.data.copy(), np.array([[5, 200, 0], [90, 1, 7]])
    assert_same_result(chimap.ca(table), chimap.ca(dense.T if kind == "csc" else dense))
    assert_array_equal(table.data, before)


def test_new_rows_are_matched_by_label():
    assert_allclose(WANTED.project_rows(CLEAN.iloc[:, ::-1]).principal, WANTED.rows.principal)
    for row in (CLEAN.loc["Red"], CLEAN.loc["Red"].to_dict(), CLEAN.loc["Red"].tolist()):
        assert_allclose(WANTED.project_rows(row).principal, WANTED.rows.principal.loc[["Red"]])
    for new, message in [
        (CLEAN.drop(columns="Blue"), "lacks 'Blue'"),
        (CLEAN.assign(Grey=1), "unknown 'Grey'"),
        (CLEAN * 0, "empty rows"),
        ([1, 2, 3], "needs 4 columns"),
    ]:
        with pytest.raises(InputError, match=message):
            WANTED.project_rows(new)


@pytest.mark.parametrize("option", ["supplementary_rows", "subset_rows"])
def test_an_unknown_label_gets_the_nearest(option):
    with pytest.raises(InputError, match=r"no row 'blonde'.*'Blond'"):
        chimap.ca(CLEAN, **{option: ["blonde"]})


def test_long_lists_of_culprits_are_cut_short():
    table = counts(30, 4)
    table.iloc[5:] = 0
    noted(table, "and 20 more")


def test_work_that_cannot_fit_is_refused_with_its_size():
    table = sparse.eye_array(100_000) + sparse.eye_array(100_000, k=1)
    for work in (
        lambda: chimap.ca(table, "all"),
        lambda: chimap.distances(table),
        lambda: chimap.independence(table).expected,
    ):
        with pytest.raises(InputError, match=r"about [\d.]+ GB"):
            work()

"""The theorems of simple correspondence analysis, and its published figures."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import chi2_contingency
from support import SEEDS, assert_same_axes, assert_same_cloud, assert_same_result, counts, tables

import chimap


def ca(table, *arguments, **options):
    return chimap.ca(table, *arguments, totals="keep", **options)


def inner_products(cloud):
    """They depend neither on signs nor on tied eigenvalues."""
    return cloud.principal.to_numpy() @ cloud.principal.to_numpy().T


def test_hair_by_eye_colour_gives_the_published_figures():
    result = chimap.ca(chimap.datasets.hair_eye())
    assert (round(result.chi2, 1), result.df) == (138.3, 9)
    assert result.eigenvalues.round(6).tolist() == [0.208773, 0.022227, 0.002598]
    blond = next(line for line in str(result).splitlines() if line.split()[:2] == ["Blond", "215"])
    assert blond.split()[:8] == ["Blond", "215", "1000", "646", "|", "835", "993", "717"]
    assert "0.233598" in result.summary()
    assert result.notes == ()


def test_smoke_gives_the_published_figures():
    result = chimap.ca(chimap.datasets.smoke())
    assert result.eigenvalues.round(6).tolist() == [0.074759, 0.010017, 0.000414]
    assert (round(result.percentages[1]), round(result.p_value, 2)) == (88, 0.17)


@given(tables(2))
def test_transition_formulas(table):
    result = ca(table)
    assert_allclose(chimap.profiles(table, totals="keep") @ result.columns.standard, result.rows.principal, atol=1e-12)
    columns = chimap.profiles(table, "columns", totals="keep").T
    assert_allclose(columns @ result.rows.standard, result.columns.principal, atol=1e-12)


@given(tables())
def test_reciprocal_averaging_converges_to_dimension_1(table):
    result, cells = ca(table), table.to_numpy()
    masses, scores = cells.sum(axis=0) / cells.sum(), np.sin(np.arange(1, cells.shape[1] + 1))
    for _ in range(int(25 / np.log(result.eigenvalues[1] / result.eigenvalues[2])) + 1):
        scores = (cells @ scores / cells.sum(axis=1)) @ cells / cells.sum(axis=0)
        scores -= masses @ scores
        scores /= np.sqrt(masses @ scores**2)
    assert_same_axes(scores[:, None], result.columns.standard[[1]], 1e-7)


@given(tables(), st.floats(0.01, 0.99))
def test_splitting_a_row_in_proportion_leaves_the_columns_in_place(table, share):
    first, rest = table.iloc[:1], table.iloc[1:]
    split = pd.concat([first * share, first * (1 - share), rest], ignore_index=True)
    assert_allclose(inner_products(ca(split).columns), inner_products(ca(table).columns), atol=1e-10)


@given(tables(2), st.sampled_from(["rows", "columns"]))
def test_map_distances_in_all_dimensions_are_chi_square_distances(table, side):
    points = getattr(ca(table), side).principal
    assert_allclose(cdist(points, points), chimap.distances(table, side, totals="keep"), atol=1e-10)


def test_rows_with_one_profile_are_at_distance_0():
    table = counts(5, 4)
    table.loc["twin"] = 3 * table.loc["r1"]
    assert chimap.distances(table).loc["twin", "r1"] < 1e-14


@given(tables(2))
def test_reconstruction_runs_from_independence_to_the_table(table):
    result, expected = ca(table), chimap.independence(table, totals="keep").expected
    assert_allclose(result.reconstruct(), table, atol=1e-9)
    assert_allclose(result.reconstruct(0), expected)
    missed = ((result.reconstruct(1) - table) ** 2 / expected).to_numpy().sum() / table.to_numpy().sum()
    assert_allclose(missed, result.eigenvalues.iloc[1:].sum(), atol=1e-12)


@given(tables(2))
def test_scores_attain_the_canonical_correlations(table):
    result, shares = ca(table), table.to_numpy() / table.to_numpy().sum()
    rows, columns = result.rows.standard.to_numpy(), result.columns.standard.to_numpy()
    assert_allclose(rows.T @ shares @ columns, np.diag(result.singular_values), atol=1e-10)
    assert_allclose(rows.T * shares.sum(axis=1) @ rows, np.eye(rows.shape[1]), atol=1e-10)


@given(tables(), st.sampled_from([1e-300, 0.37, 1e9, 1e300]), SEEDS)
def test_scale_and_order_change_nothing(table, scale, seed):
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed) * scale
    before, after = ca(table), ca(shuffled)
    assert_allclose(after.rows.principal.loc[table.index], before.rows.principal, atol=1e-9)
    assert_allclose(after.columns.principal.loc[table.columns], before.columns.principal, atol=1e-9)


@given(tables(2))
def test_transposition_swaps_rows_and_columns(table):
    straight, turned = ca(table), ca(table.T)
    assert_same_axes(np.vstack(turned.coordinates()[::-1]), np.vstack(straight.coordinates()))


@given(tables(2), st.sampled_from(["csr", "csc", "coo", "lil", "dok", "bsr", "dia"]), st.booleans())
def test_sparse_equals_dense(table, kind, matrix):
    values = (sparse.coo_matrix if matrix else sparse.coo_array)(table.to_numpy()).asformat(kind)
    assert_same_result(ca(values, row_labels=table.index, column_labels=table.columns), ca(table))


@given(tables(4))
def test_distances_and_the_total_are_those_of_the_full_space(table):
    few, every = ca(table, 1), ca(table)
    assert_allclose(few.total_inertia, chi2_contingency(table)[0] / table.to_numpy().sum())
    assert_allclose(few.rows.distance, np.linalg.norm(every.rows.principal, axis=1))
    assert_allclose(few.columns.cos2[1], every.columns.cos2[1])
    assert_allclose([few.rows.inertia.sum(), few.columns.inertia.sum()], every.eigenvalues.sum())
    assert_allclose(every.rows.contribution.sum(), 1)
    assert_allclose(every.rows.quality(every.eigenvalues.index), 1)


@given(tables(2))
def test_the_column_that_contributes_most_is_positive(table):
    columns = ca(table).columns
    for dim, shares in columns.contribution.items():
        assert columns.principal.loc[shares > shares.max() * (1 - 1e-6), dim].max() > 0


def test_equal_contributions_and_eigenvalues_are_settled_without_regard_to_order():
    table = pd.DataFrame(5 * np.eye(4) + 1, list("wxyz"), list("abcd"))
    wanted = ca(table).columns.principal
    for order in itertools.permutations("abcd"):
        assert_allclose(ca(table[list(order)][::-1]).columns.principal.loc[wanted.index], wanted, atol=1e-12)


@pytest.mark.parametrize("storage", ["dense", "sparse"])
@pytest.mark.parametrize("subset_rows", [None, ["r1", "r2", "r5"]])
@pytest.mark.parametrize("subset_columns", [None, ["c0", "c3", "c4"]])
def test_a_supplementary_copy_lands_on_its_original_and_moves_nothing(storage, subset_rows, subset_columns):
    table = counts(7, 6)
    wider = table.assign(copy=2 * table["c3"]).astype(float)
    wider.loc["copy"] = 3 * wider.loc["r2"]
    wider.loc["copy", "copy"] = np.nan
    subset = {"subset_rows": subset_rows, "subset_columns": subset_columns}
    values = wider if storage == "dense" else sparse.csr_array(wider)
    labels = {"row_labels": wider.index, "column_labels": wider.columns}
    result = chimap.ca(values, supplementary_rows=["copy"], supplementary_columns=["copy"], **subset, **labels)
    assert_same_cloud(result.rows, chimap.ca(table, **subset).rows)
    for name in ("principal", "distance", "cos2"):
        assert_allclose(getattr(result.supplementary_rows, name).loc["copy"], getattr(result.rows, name).loc["r2"])
        assert_allclose(
            getattr(result.supplementary_columns, name).loc["copy"], getattr(result.columns, name).loc["c3"]
        )
    assert_same_cloud(result.project_rows(wider.iloc[-1:, ::-1]), result.supplementary_rows)
    assert_same_cloud(result.project_columns(wider["copy"]), result.supplementary_columns)
    assert_allclose(result.reconstruct(), table.loc[result.rows.labels, result.columns.labels], atol=1e-9)
    assert not hasattr(result.supplementary_rows, "contribution")


@given(tables(4))
def test_the_inertias_of_complementary_subsets_add_up(table):
    halves = (ca(table, subset_columns=columns) for columns in (table.columns[:2], table.columns[2:]))
    assert_allclose(sum(half.total_inertia for half in halves), ca(table).total_inertia)


@given(tables(), st.booleans())
def test_pca_of_the_profiles_is_ca_over_root_n(table, turned):
    table = table.T if turned else table
    found = chimap.pca(
        chimap.profiles(table, totals="keep"),
        row_weights=table.sum(axis=1),
        column_weights=(1 / table.sum(axis=0))[::-1],
        standardize=False,
    )
    assert_same_axes(found.rows.principal * np.sqrt(table.to_numpy().sum()), ca(table).rows.principal)


def test_flip_reverses_every_cloud_and_align_undoes_it():
    result = chimap.ca(counts(7, 6), supplementary_rows="r0")
    flipped = result.flip(1, 3)
    for side in ("rows", "columns", "supplementary_rows"):
        assert_allclose(getattr(flipped, side).principal, getattr(result, side).principal * [-1, 1, -1, 1, 1])
    assert_allclose(flipped.project_rows(counts(7, 6)[:1]).principal, flipped.supplementary_rows.principal)
    assert_same_result(flipped.align(result), result)
    with pytest.raises(chimap.InputError, match="no dimension 0"):
        result.flip(0)


def test_results_are_immutable_and_pickle():
    table = counts(5, 4)
    cells = table.to_numpy(copy=True)
    result = chimap.ca(cells)
    wanted = result.to_dict()
    cells[:] = 0
    for copy in (result, pickle.loads(pickle.dumps(result))):
        frame, masses = copy.rows.principal, copy.rows.mass
        frame.iloc[:] = masses.iloc[:] = 0
        frame.index.name = "edited"
        with pytest.raises(ValueError, match="read-only"):
            copy.rows.coordinates[0] = 0
        with pytest.raises(AttributeError):
            copy.total_inertia = 0
        assert copy.to_dict() == wanted
        assert copy.rows.labels.name is None


def test_reconstruction_needs_only_the_dimensions_that_exist():
    table = counts(4, 4)
    assert_allclose(chimap.ca(table).reconstruct(9), table, atol=1e-9)
    with pytest.raises(chimap.InputError, match="from 0 to 2"):
        chimap.ca(table, 2).reconstruct(3)


def test_the_number_of_dimensions_kept():
    assert len(chimap.ca(counts(60, 51)).eigenvalues) == 50
    assert len(chimap.ca(counts(60, 52)).eigenvalues) == 10
    assert len(chimap.ca(counts(60, 52), "all").eigenvalues) == 51
    for wrong in (0, -1, 1.5, "some", True):
        with pytest.raises(chimap.InputError, match="n_components"):
            chimap.ca(counts(4, 4), wrong)


@given(tables(2))
def test_independence_has_no_continuity_correction(table):
    test = chimap.independence(table, totals="keep")
    pearson, ratio = (chi2_contingency(table, correction=False, lambda_=kind) for kind in ("pearson", "log-likelihood"))
    assert_allclose(
        [test.chi2, test.p_value, test.df, test.g2, test.g2_p_value], [*pearson[:3], *ratio[:2]], atol=1e-11
    )
    assert_allclose((test.pearson_residuals**2).to_numpy().sum(), test.chi2, atol=1e-11)


def test_g2_of_a_large_sparse_table_is_that_of_the_dense_one():
    table = sparse.random_array((2000, 400), density=0.05, rng=0, data_sampler=lambda size: np.ones(size))
    assert_allclose(chimap.independence(table).g2, chimap.independence(table.toarray()).g2)

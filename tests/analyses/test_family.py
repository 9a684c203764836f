"""The theorems of PCA, NSCA, log-ratio analysis, JCA and FAMD."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import sparse
from support import SEEDS, assert_same_axes, assert_same_result, counts, survey, tables

import chimap
from chimap import InputError


@given(tables(), SEEDS)
def test_whole_row_weights_in_pca_equal_repeated_rows(table, seed):
    weights = np.random.default_rng(seed).integers(1, 4, len(table))
    repeated = chimap.pca(table.to_numpy().repeat(weights, axis=0), standardize=False)
    result = chimap.pca(table.assign(w=weights), row_weights="w", standardize=False)
    assert_allclose(result.eigenvalues, repeated.eigenvalues, atol=1e-9)
    assert_allclose(result.reconstruct(), table, atol=1e-9)
    assert_allclose(result.project_rows(table.iloc[:, ::-1]).principal, result.rows.principal, atol=1e-9)


def test_standardised_pca_decomposes_the_correlations_and_drops_a_constant():
    data = counts(30, 5) - 12.0
    result = chimap.pca(data.assign(same=0.1))
    assert_allclose(result.eigenvalues, np.linalg.eigvalsh(data.corr())[::-1])
    assert_allclose(result.columns.correlation[1], data.corrwith(result.rows.principal[1]))
    assert "'same'" in result.notes[0]
    with pytest.raises(InputError, match="weight of row 'r0' is -1"):
        chimap.pca(data, row_weights=[-1] + [1] * 29)
    with pytest.raises(InputError, match=r"Row 'r0', column 'c1' is missing"):
        chimap.pca(data.mask(np.eye(30, 5, 1, dtype=bool)))


@pytest.mark.parametrize("analysis", [chimap.pca, chimap.nsca])
def test_a_large_sparse_table_equals_the_dense_one(analysis):
    cells = counts(2000, 300, mean=0.05).to_numpy()
    assert_same_result(analysis(sparse.csr_array(cells), 3), analysis(cells, 3), 1e-7)


@given(tables(2))
def test_nsca_decomposes_tau(table):
    shares = table.to_numpy() / table.to_numpy().sum()
    blind, informed = 1 - (shares.sum(axis=0) ** 2).sum(), 1 - (shares**2 / shares.sum(axis=1)[:, None]).sum()
    result = chimap.nsca(table, totals="keep")
    assert_allclose([result.tau, result.eigenvalues.sum()], [1 - informed / blind, blind - informed], atol=1e-12)


def test_the_test_of_tau_holds_its_level_with_unequal_columns():
    random = np.random.default_rng(0)
    draws = random.multinomial(600, np.outer([0.2, 0.3, 0.5], [0.7, 0.2, 0.05, 0.05]).ravel(), 600)
    assert 0.025 < np.mean([chimap.nsca(draw.reshape(3, 4), totals="keep").p_value < 0.05 for draw in draws]) < 0.075


@pytest.mark.parametrize("analysis", [chimap.nsca, chimap.lra])
@given(table=tables(2))
def test_reconstruction_returns_the_table_and_rows_project_on_themselves(analysis, table):
    result = analysis(table + 1, totals="keep")
    assert_allclose(result.reconstruct(), table + 1)
    assert_allclose(result.project_rows(5 * (table + 1)).principal, result.rows.principal, atol=1e-10)


@given(SEEDS)
def test_lra_recovers_a_log_linear_association_model(seed):
    random = np.random.default_rng(seed)
    rows, columns = random.normal(size=7), random.normal(size=5)
    table = np.outer(random.uniform(1, 9, 7), random.uniform(1, 9, 5)) * np.exp(np.outer(rows, columns))
    result = chimap.lra(table, totals="keep")
    assert len(result.eigenvalues) == 1
    assert abs(np.corrcoef(result.rows.standard[1], rows)[0, 1]) == pytest.approx(1)
    assert_allclose(result.project_columns(table).principal, result.columns.principal, atol=1e-10)


def test_lra_is_the_weighted_svd_of_double_centred_logarithms():
    cells = chimap.datasets.smoke().to_numpy()
    r, c = cells.sum(axis=1) / 193, cells.sum(axis=0) / 193
    centred = (np.eye(5) - r) @ np.log(cells) @ (np.eye(4) - c).T
    wanted = np.linalg.svd(np.sqrt(np.outer(r, c)) * centred, compute_uv=False)[:3]
    assert_allclose(chimap.lra(cells).singular_values, wanted)


def test_a_zero_in_lra_is_named_and_a_pseudo_count_offered():
    table = chimap.datasets.hair_eye().replace(5, 0)
    with pytest.raises(InputError, match=r"Row 'Black', column 'Green'.*pseudo_count"):
        chimap.lra(table)
    result = chimap.lra(table, pseudo_count=0.5)
    assert_same_result(result, chimap.lra(table + 0.5))
    assert_allclose(result.reconstruct(), table, atol=1e-10)
    assert_allclose(result.project_rows(table).principal, result.rows.principal, atol=1e-10)


@given(SEEDS)
def test_jca_of_two_variables_is_their_simple_ca(seed):
    records = survey(200, (4, 5), seed)
    result, simple = chimap.jca(records), chimap.ca(chimap.crosstab(records, "A", "B"), 2, totals="keep")
    assert_allclose(result.eigenvalues, simple.eigenvalues)
    assert_allclose(100 * result.explained, simple.percentages.sum())


@pytest.mark.parametrize("seed", range(4))
def test_jca_fits_better_than_adjusted_mca_and_is_at_a_fixed_point(seed):
    records = survey(600, (3, 4, 3, 4, 5, 3, 3), seed)
    result, adjusted = chimap.jca(records), chimap.mca(records, 2, inertia="greenacre")
    assert 100 * result.explained > adjusted.percentages.sum()
    masses, burt = result.columns.mass.to_numpy(), adjusted.burt().to_numpy()
    fitted = np.outer(masses, masses) * (1 + result.columns.principal @ result.columns.standard.T).to_numpy()
    owner = result.columns.labels.codes[0]
    refilled = chimap.ca(np.where(owner[:, None] == owner, fitted, burt / burt.sum()).clip(0), 2)
    if fitted[owner[:, None] == owner].min() > 0:
        assert_allclose(refilled.eigenvalues, result.eigenvalues, rtol=1e-9)
    assert_allclose(result.project_rows(records).principal, result.rows.principal)
    with pytest.raises(InputError, match="fitted together"):
        result.columns.quality(1)


def mixed(seed=0):
    random = np.random.default_rng(seed)
    return survey(60, (3, 4), seed).assign(x=random.normal(size=60), y=random.integers(3, size=60))


@given(SEEDS)
def test_famd_is_a_pca_of_z_scores_beside_scaled_indicators(seed):
    records = mixed(seed)
    numbers, indicator = records[["x", "y"]], pd.get_dummies(records[["A", "B"]], dtype=float)
    coded = pd.concat([numbers / numbers.std(ddof=0), indicator / np.sqrt(indicator.mean())], axis=1)
    result = chimap.famd(records)
    assert_same_axes(result.rows.principal, chimap.pca(coded, standardize=False).rows.principal, 1e-8)
    assert_allclose(result.variables.r2.sum(), result.eigenvalues)
    assert_allclose(result.columns.principal.loc["B"], result.rows.principal.groupby(records["B"]).mean(), atol=1e-10)
    assert_allclose(result.flip(1).project_rows(records[5:6]).principal, result.flip(1).rows.principal[5:6], atol=1e-10)


def test_famd_with_counts_equals_repeated_lines():
    records, repeats = mixed(), np.arange(60) % 3
    assert_same_result(
        chimap.famd(records, counts=repeats), chimap.famd(records.loc[records.index.repeat(repeats)]), rows=False
    )


def test_famd_of_many_levels_keeps_the_transition_formula():
    records = survey(6000, (1200, 3)).assign(x=np.sin(np.arange(6000)))
    result = chimap.famd(records, 2)
    assert_allclose(result.numeric.correlation.loc["x"], result.rows.principal.corrwith(records["x"]), atol=1e-7)
    assert result.total_inertia == pytest.approx(1199 + 2 + 1)


def test_famd_says_how_it_read_each_column():
    assert "numbers: 'x' and 'y'" in str(chimap.famd(mixed()))
    assert "categories: 'A', 'B' and 'y'" in str(chimap.famd(mixed(), categorical="y"))


def test_famd_checks_its_numbers():
    records = mixed()
    constant = chimap.famd(records.assign(z=2.5), supplementary_rows=[0])
    assert_same_result(constant, chimap.famd(records, supplementary_rows=[0]))
    assert "'z'" in constant.notes[0]
    gaps = records.assign(x=records["x"].mask(records.index == 7))
    with pytest.raises(InputError, match="Row '7', column 'x' is missing"):
        chimap.famd(gaps)
    assert_same_result(chimap.famd(gaps, missing="drop"), chimap.famd(records.drop(7)))
    for columns, other in ((["x", "y"], "pca"), (["A", "B"], "mca")):
        with pytest.raises(InputError, match=other):
            chimap.famd(records[columns])


def test_famd_and_cca_do_not_take_faulty_numbers_for_variables():
    typed = mixed().astype({"x": object})
    typed.loc[7, "x"] = "n/a"
    for analysis in (chimap.famd, lambda records: chimap.cca(counts(60, 5).to_numpy(), records)):
        with pytest.raises(InputError, match="Row '7', column 'x' holds 'n/a' among numbers"):
            analysis(typed)
    with pytest.raises(InputError, match="'respondent_id' looks like an identifier"):
        chimap.famd(mixed().assign(respondent_id=range(60)))
    with pytest.raises(InputError, match="set counts to 'Freq'"):
        chimap.famd(chimap.datasets.hair_eye_sex())


def test_a_sparse_column_with_a_large_mean_keeps_its_digits():
    cells = counts(3000, 300, mean=0.05).to_numpy().astype(float)
    cells[:, 5] = 1.7e9 + 100 * np.sin(np.arange(3000))
    assert_same_result(chimap.pca(sparse.csr_array(cells), 2), chimap.pca(cells, 2), 1e-6)


def test_a_heywood_case_in_jca_is_named_and_held_in_bounds():
    # B and C are independent and both follow A, which one dimension can fit only by taking A ever further out.
    cells = pd.MultiIndex.from_product([[0, 1]] * 3, names=list("ABC")).to_frame(index=False)
    result = chimap.jca(cells, 1, counts=[40, 25, 25, 10, 10, 25, 25, 40])
    assert "variable 'A'" in result.notes[0]
    assert "never settle" in result.notes[0]
    assert result.singular_values[1] < 0.6


def test_famd_places_supplementary_variables_as_it_does_active_ones():
    records = survey().assign(x=np.random.default_rng(0).normal(size=len(survey())))
    wanted = chimap.famd(records, 3)
    result = chimap.famd(records.assign(twin=records.A, y=-records.x), 3, supplementary_columns="twin", numeric="y")
    assert_allclose(result.rows.principal, wanted.rows.principal)
    for member in ("principal", "cos2", "v_test"):
        assert_allclose(getattr(result.supplementary_columns, member), getattr(wanted.columns, member).loc["A"])
    assert_allclose(result.supplementary_numeric.correlation, -wanted.numeric.correlation)
    assert_allclose(result.variables.contribution.sum(), 1)
    assert_allclose(result.project_rows(records).principal, wanted.rows.principal, atol=1e-12)
    assert result.p_value == wanted.p_value and len(result.cluster(n_clusters=2).labels) == len(records)


@pytest.mark.parametrize("method", [chimap.ca, chimap.nsca, chimap.lra])
def test_a_table_with_no_dimensions_has_a_table_of_contributions_with_none(method):
    table = method(np.outer([1, 2, 3], [2, 3, 4]), totals="keep").contribution_table()
    assert len(table) == 6 and not any(name.startswith("contribution") for name in table)


def test_a_saturated_cca_has_no_p_value():
    assert chimap.cca(counts(3, 5), pd.DataFrame({"a": [1, 4, 2], "b": [5, 1, 1]}, counts(3, 5).index)).p_value is None


def test_a_pca_of_a_frame_refuses_line_numbers_as_that_of_a_file_does():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("xyz")).assign(no=range(1, 31))
    with pytest.raises(chimap.InputError, match="'no'"):
        chimap.pca(frame)
    assert len(chimap.pca(frame, columns=list(frame)).columns) == 4

"""Descriptions, pairs, influence and the reading."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from models import FITS
from numpy.testing import assert_allclose
from scipy import linalg, sparse, stats
from support import counts, survey, tables

import chimap
from chimap.inference.associations import partners
from chimap.layout import Summary
from chimap.records.burt import ImplicitBurt
from chimap.summary.findings import association_sections, dimension_test_sections, influence_section
from chimap.summary.reading import reading
from chimap.wording import text

HAIR_EYE = chimap.datasets.hair_eye()
SURVEY = survey(120).assign(age=np.random.default_rng(0).normal(size=120), k=np.arange(120) % 3 + 1)


def test_description_of_a_survey_is_that_of_the_classical_tests():
    result = chimap.mca(SURVEY, supplementary_columns="D", numeric="age", exclude="k").flip(2)
    found, scores = result.describe(2), result.rows.principal[2]
    for name in "ABCD":
        groups = [group for _, group in scores.groupby(SURVEY[name])]
        assert found.variables["p_value"][name] == pytest.approx(stats.f_oneway(*groups).pvalue, rel=1e-6, abs=0)
        means = scores.groupby(SURVEY[name]).mean()
        assert found.categories["estimate"][name, "a"] == pytest.approx(means["a"] - means.mean())
        wanted = stats.pearsonr(SURVEY[name] == "a", scores).pvalue
        assert found.categories["p_value"][name, "a"] == pytest.approx(wanted, rel=1e-6, abs=0)
    assert_allclose(found.numeric.loc["age"], stats.pearsonr(SURVEY["age"], scores))
    assert found.variables["p_value"].is_monotonic_increasing
    assert found.variables["role"]["D"] == "supplementary"
    assert "only rank" in repr(found) and "significant" not in repr(found)


def test_description_takes_counts_as_lines_and_weights_at_any_scale():
    repeated = SURVEY.loc[SURVEY.index.repeat(SURVEY["k"])].reset_index(drop=True)
    pairs = [
        (chimap.mca(SURVEY, numeric="age", counts="k"), chimap.mca(repeated, numeric="age", exclude="k")),
        [chimap.mca(SURVEY.assign(k=SURVEY["k"] * scale), numeric="age", weights="k") for scale in (1, 1e6)],
    ]
    for first, second in pairs:
        for name in ("variables", "categories", "numeric"):
            pd.testing.assert_frame_equal(getattr(first.describe(1), name), getattr(second.describe(1), name))


def test_description_of_a_table_lists_what_contributes_more_than_average():
    found = pickle.loads(pickle.dumps(chimap.ca(HAIR_EYE).describe(1)))
    assert found.columns["side"].to_dict() == {"Blue": "positive", "Brown": "negative"}
    assert found.to_dict()["rows"]["index"] == ["Blond"]
    with pytest.raises(chimap.InputError, match="no dimension 4"):
        chimap.ca(HAIR_EYE).describe(4)


@given(tables())
def test_associations_are_the_residuals_and_the_reconstruction(table):
    # Random rows may happen to add up, or each to sum to about 100.
    options = {"totals": "keep", "sample_size": table.to_numpy().sum()}
    result, test = chimap.ca(table, **options), chimap.independence(table, **options)
    found = result.associations()
    wanted = {
        "observed": table,
        "expected": test.expected,
        "adjusted_residual": test.adjusted_residuals,
        "implied_ratio": result.reconstruct(2).clip(lower=0) / test.expected,
    }
    for name, frame in wanted.items():
        assert_allclose(found.pivot(index="row", columns="column", values=name), frame, atol=1e-9)
    cells, g2 = np.asarray(table), []
    for row, column in zip(found["row"], found["column"], strict=True):
        sides = [
            np.array([own == label, own != label]) * 1
            for own, label in ((result.rows.labels, row), (result.columns.labels, column))
        ]
        g2.append(stats.chi2_contingency(sides[0] @ cells @ sides[1].T, False, "log-likelihood").statistic)
    assert (np.diff(g2) < 1e-6).all()
    assert not result.associations(result.eigenvalues.index)["misleading"].any()


@pytest.mark.parametrize("sample_size", [None, 2000])
def test_a_pairing_in_the_third_dimension_is_flagged(sample_size):
    table = np.full((6, 6), 40.0) + np.diag([300, 250, 0, 0, 0, 0])
    table[4:, 4:] += [[35, -35], [-35, 35]]
    found = chimap.ca(table / table.sum(), sample_size=sample_size).associations()
    wrong = found[found["misleading"]]
    assert sorted(zip(wrong["row"], wrong["column"], strict=True)) == [(4, 4), (4, 5), (5, 4), (5, 5)]
    assert "misleading" in Summary(association_sections(found))


def test_pairs_of_two_variables_are_those_of_their_table():
    of_survey = chimap.mca(chimap.datasets.hair_eye_sex(), columns=["Hair", "Eye"], counts="Freq").associations()
    assert_allclose(of_survey.iloc[:, 2:].astype(float), chimap.ca(HAIR_EYE).associations().iloc[:, 2:].astype(float))


def test_a_large_table_is_checked_where_it_contributes_most():
    with pytest.warns(chimap.ChimapWarning, match="max_points"):
        found = chimap.ca(sparse.csr_array(counts(30, 20))).associations(max_points=4)
    assert len(found) == 16


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_partners_are_real_and_never_of_the_same_variable(form):
    solution = chimap.ca(form(HAIR_EYE), row_labels=HAIR_EYE.index, column_labels=HAIR_EYE.columns)._solution
    assert partners(solution, 0, [3, 0]) == ["Blue (2.0× expected)", "Brown (1.7× expected)"]
    assert partners(solution, 1, [2]) == [""]
    solution = chimap.mca(chimap.datasets.hair_eye_sex(), counts="Freq")._solution
    assert partners(solution, 1, [3]) == ["Eye: Blue (2.0× expected), Sex: Female (1.2× expected)"]
    assert partners(solution, 0, [0]) == partners(chimap.pca(HAIR_EYE)._solution, 1, [0]) == [""]


@pytest.mark.parametrize("levels", [3, 25])
def test_a_burt_table_that_is_not_formed_gives_the_same_pairs(levels):
    solution = chimap.mca(survey(400, (levels,) * 4), categorical=list("ABCD"))._solution
    unformed = ImplicitBurt(solution.survey().indicator.as_sparse(), np.ones(400))
    other = type(solution)(**solution.__getstate__() | {"burt": unformed})
    assert partners(other, 1, range(12)) == partners(solution, 1, range(12)) != [""] * 12


@pytest.mark.parametrize("subset", [None, ["c0", "c1", "c2", "c4"]])
def test_influence_is_the_angle_to_the_analysis_without_the_row(subset):
    table = counts(7, 6)
    result = chimap.ca(table, subset_columns=subset)
    found, masses = result.influence().set_index("point"), result.columns.mass.to_numpy()
    for row in table.index:
        refit = chimap.ca(table.drop(row), subset_columns=subset)
        planes = [own.columns.standard[[1, 2]].to_numpy() for own in (result, refit)]
        planes = [np.sqrt(masses)[:, None] * (own - (subset is None) * masses @ own) for own in planes]
        assert found["angle"][row] == pytest.approx(np.degrees(linalg.subspace_angles(*planes).max()), abs=1e-5)
        change = refit.eigenvalues[:2].sum() / result.eigenvalues[:2].sum() - 1
        assert found["inertia_change"][row] == pytest.approx(change)


def test_influence_of_a_category_is_the_angle_to_the_analysis_where_it_is_passive():
    result = chimap.mca(SURVEY, columns=list("ABCD"), inertia="burt")
    found = result.influence()
    for _, (variable, level), *_, angle, _ in found[found["side"] == "category"].itertuples(index=False):
        refit = chimap.mca(SURVEY, columns=list("ABCD"), passive={variable: [level]})
        wanted = linalg.subspace_angles(*(own.rows.principal[[1, 2]] for own in (result, refit))).max()
        assert angle == pytest.approx(np.degrees(wanted), abs=1e-4)


def test_influence_exposes_a_rare_row_that_owns_a_dimension():
    table = counts(8, 6, mean=40).assign(odd=1)
    table.loc["rare"] = [0] * 6 + [25]
    found = chimap.ca(table).influence()
    assert set(found["point"][:2]) == {"rare", "odd"} and found["angle"][1] > 70 > found["angle"][2]
    assert "Leaving out" in Summary([influence_section(found[found["side"] == "row"], "row", private=False)])


def test_the_reading_says_first_that_there_is_no_evidence():
    result = chimap.ca(chimap.datasets.smoke())
    sentences = reading(result._solution).sentences
    assert sentences[0].startswith("There is no evidence") and "p = 0.17" in sentences[0]
    assert not any("pairings" in sentence for sentence in sentences)
    assert "no dimension is" in Summary(dimension_test_sections(result.test_dimensions(99)))


def test_the_reading_follows_the_map():
    result = chimap.ca(HAIR_EYE)
    told = reading(result._solution)
    assert "99%" in told.limits[0] and "'Blond' with 'Blue' (2.0×)" in told.pairings[0]
    assert told.directions[0].startswith("From left to right, the map runs from 'Brown' (Black) to 'Blue' (Blond).")
    assert told.finding == "The main contrast runs from Black, on the side of 'Brown', to Blond, on the side of 'Blue'."
    assert "from 'Blue' (Blond) to" in reading(result.flip(1)._solution).directions[0]
    people = reading(chimap.mca(chimap.datasets.hair_eye_sex(), counts="Freq")._solution)
    assert "says little" in people.limits[-1] and "Sex: Male" in people.limits[-1]


@pytest.mark.parametrize("method", FITS)
def test_every_method_has_a_reading_whose_right_is_the_maps(method):
    result = FITS[method]()
    told, cloud = reading(result._solution), result.columns
    right = text(cloud.contribution[1][cloud.principal[1] > 0].idxmax())
    assert told.finding.endswith(".")
    assert f"'{right}'" in told.directions[0].rpartition(" to ")[2]


def test_the_reading_of_few_dimensions_and_of_shares():
    assert reading(chimap.ca([[1, 2], [2, 4]], totals="keep")._solution).finding.startswith("There is no association")
    assert "The map shows all" in reading(chimap.ca([[30, 5], [4, 20]])._solution).limits[0]
    assert "sample_size" in reading(chimap.ca(HAIR_EYE / 592)._solution).evidence


def test_evidence_in_a_survey_sums_the_chi_squares_of_its_pairs():
    answers = pd.DataFrame(np.random.default_rng(0).integers(3, size=(200, 3)))
    chi2 = sum(
        stats.chi2_contingency(pd.crosstab(answers[a], answers[b])).statistic for a, b in ((0, 1), (0, 2), (1, 2))
    )
    assert chimap.mca(answers).p_value == pytest.approx(stats.chi2.sf(chi2 * 199 / 200, 12))


def test_a_model_saved_without_individuals_says_what_it_lacks(tmp_path):
    for result in (chimap.mca(SURVEY, columns=list("ABC")), chimap.ca(HAIR_EYE)):
        result.save(tmp_path / "model", individuals=False)
        loaded = chimap.load(tmp_path / "model")
        assert reading(result._solution).evidence.partition(" are ")[2] in reading(loaded._solution).evidence
        assert "Dimension 1" in repr(loaded.describe(1))
        for method in ("bootstrap", "test_dimensions", "influence", "associations", "cluster"):
            with pytest.raises(chimap.InputError, match="saved"):
                getattr(loaded, method)()

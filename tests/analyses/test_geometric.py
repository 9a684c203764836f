"""Geometric data analysis: classes, rates, contributions, and masks for rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from scipy.stats import f_oneway
from support import SEEDS, assert_same_axes, assert_same_result, counts, survey

import chimap
from chimap import InputError

OPTIONS = [{}, {"passive": {"B": "a"}}, {"weights": np.linspace(1, 3, 80), "supplementary_columns": "D"}]


@pytest.mark.parametrize("options", OPTIONS)
@given(SEEDS)
def test_the_class_of_everyone_gives_the_mca(options, seed):
    whole = chimap.mca(survey(seed=seed), 2, **options)
    found = whole.within(np.ones(80, bool), 2)
    assert_allclose(found.eigenvalues, whole.eigenvalues)
    assert_same_axes(*(np.vstack([own.rows.principal, own.columns.principal]) for own in (found, whole)), 1e-7)


@pytest.mark.parametrize("options", OPTIONS)
def test_a_class_keeps_the_distances_of_the_whole_cloud(options):
    records = survey()
    whole, members = chimap.mca(records, "all", **options), records["A"].isin(["a", "c"])
    found = whole.within({"A": ["a", "c"]}, "all")
    assert_allclose(pdist(found.rows.principal), pdist(whole.rows.principal[members]), atol=1e-9)
    assert_same_result(whole.within(members[::-1].rename(str).set_axis(members.index[::-1]), "all"), found)


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        (np.arange(80) == 3, "1 individual"),
        ([True, False], "each of the 80"),
        ({"A": "z"}, "'z'"),
        ("A", "by variable"),
    ],
)
def test_a_class_that_makes_no_analysis_is_refused(chosen, words):
    with pytest.raises(InputError, match=words):
        chimap.mca(survey()).within(chosen)


@pytest.mark.parametrize("rates", ["benzecri", "greenacre"])
def test_rates_are_the_adjusted_percentages_beside_unchanged_coordinates(rates):
    found, wanted = chimap.mca(survey(), rates=rates), chimap.mca(survey(), inertia=rates).percentages
    assert_same_result(found, chimap.mca(survey()))
    assert_allclose(found.rates[: len(wanted)], wanted)
    assert f"{wanted[1]:.1f}%" in found.plot().get_xlabel()


def test_contributions_add_up_by_side_and_by_question():
    result = chimap.mca(survey())
    found, own = result.describe(2).variables, result.columns.contribution[2]
    assert_allclose(found["contribution"], own.groupby("variable").sum()[found.index])
    assert found["negative"].sum() == pytest.approx(own[result.columns.principal[2] < 0].sum())
    assert_allclose(found["negative"] + found["positive"], found["contribution"])


def test_supplementary_categories_have_a_map_of_their_own():
    ax = chimap.mca(survey(), supplementary_columns="B").plot(show="supplementary")
    assert sorted(own.get_text()[-1] for own in ax.texts if own.get_visible()) == list("abcd")
    with pytest.raises(InputError, match="no supplementary"):
        chimap.mca(survey()).plot(show="supplementary")


@pytest.mark.parametrize(
    ("method", "option"),
    [("ca", own) for own in ("supplementary_rows", "exclude_rows", "subset_rows")]
    + [(own, "supplementary_rows") for own in ("mca", "pca", "dca", "lra")],
)
def test_a_mask_chooses_the_rows_that_their_labels_do(method, option):
    data = survey() if method == "mca" else counts(12, 6) + 1
    analyse, chosen = getattr(chimap, method), np.arange(len(data)) % 3 == 1
    wanted = analyse(data, **{option: data.index[chosen]})
    for mask in (chosen, chosen.tolist(), data.assign(own=chosen)["own"][::-1]):
        assert_same_result(analyse(data, **{option: mask}), wanted)


def test_a_supplementary_category_of_a_class_lies_at_the_mean_of_its_members():
    records = survey().assign(E=lambda own: own["A"] + own["C"])
    found = chimap.mca(records, supplementary_columns=["A", "E"]).within({"A": "a"})
    wanted = found.rows.standard.groupby(records["E"]).mean()
    assert found.supplementary_columns.labels.tolist() == [("E", "aa"), ("E", "ab")]
    assert_allclose(found.supplementary_columns.principal, wanted, atol=1e-12)


def test_levels_that_no_one_in_a_class_has_take_no_part_in_its_description():
    records = survey()
    found = chimap.mca(records).within({"B": ["a", "b"], "C": "a"})
    described, groups = found.describe(1), found.rows.principal[1].groupby(records["B"])
    assert_allclose(described.categories.loc["B", "estimate"].sort_index(), groups.mean() - groups.mean().mean())
    assert described.variables.loc["B", "p_value"] == pytest.approx(f_oneway(*(own for _, own in groups)).pvalue)
    assert described.variables.loc["C", "eta2"] == 0
    assert np.isnan(described.variables.loc["C", "p_value"])


@pytest.mark.filterwarnings("ignore:Left out")
def test_the_scores_of_a_class_line_up_with_the_records(tmp_path):
    records = survey().mask(np.arange(320).reshape(80, 4) % 37 == 0)
    found = chimap.mca(records, missing="drop").within({"A": "a"})
    assert found.write_rows(tmp_path / "scores.csv") == 80
    scores = pd.read_csv(tmp_path / "scores.csv", index_col=0)["principal_1"]
    assert scores.index.tolist() == records.index.tolist()
    assert_allclose(scores, found.rows.principal[1].reindex(records.index))


def test_a_class_is_warned_of_a_rare_answer_that_makes_its_dimension():
    records = survey(400)
    records.loc[7, "B"] = "rare"
    whole = chimap.mca(records)
    with pytest.warns(UserWarning, match="'B: rare'.* of dimension 1"):
        whole.within(np.arange(400) < 40)


@pytest.mark.parametrize(("of", "show"), [("rows", "supplementary"), ("rows", "columns"), ("columns", "rows")])
def test_clusters_do_not_stop_a_map_that_leaves_their_points_out(of, show, tmp_path):
    result = chimap.mca(survey(), supplementary_columns="B")
    result.report(tmp_path / "report.html", extra=result.cluster(2, of=of), show=show, individuals=True)
    assert "Cluster 2" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("low", "high", "words"), [(7000, 9000, "9,000 against 8,000"), (65.70, 65.74, "65.740 against 65.720")]
)
def test_a_portrait_tells_a_mean_from_the_overall_one(low, high, words):
    records = pd.DataFrame({"x": [low, high] * 20, "A": ["a", "b"] * 20})
    assert words in " ".join(chimap.famd(records).cluster(2).portraits)

"""Each capability is on every method that defines it, and no option is ignored."""

import numpy as np
import pandas as pd
import pytest
from models import FITS, SITES, SURVEY, TABLE
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.cluster import hierarchy
from support import assert_same_cloud, assert_same_result, counts

import chimap

NUMBERS = SURVEY[["x", "y"]].assign(z=SURVEY["x"] * SURVEY["w"])
OF_TABLES = {
    "ca": chimap.ca,
    "nsca": chimap.nsca,
    "lra": lambda table, **options: chimap.lra(table, pseudo_count=0.5, **options),
}
OF_PEOPLE = {
    "pca": lambda **options: chimap.pca(NUMBERS.join(SURVEY["A"]), supplementary_columns="A", **options),
    "famd": lambda **options: chimap.famd(SURVEY[["A", "B", "x", "y"]], **options),
    "jca": lambda **options: chimap.jca(SURVEY[list("ABCDE")], **options),
}


@pytest.mark.parametrize("fit", OF_TABLES.values(), ids=OF_TABLES)
def test_a_supplementary_copy_lies_on_its_original(fit):
    table = counts(7, 5).assign(copy=lambda own: own["c1"])
    table.loc["twin"] = table.loc["r2"]
    result = fit(table, supplementary_rows="twin", supplementary_columns="copy").flip(2)
    assert_same_cloud(result.columns, fit(counts(7, 5)).flip(2).columns)
    for extra, active, label in (
        (result.supplementary_rows, result.rows, "r2"),
        (result.supplementary_columns, result.columns, "c1"),
    ):
        assert_allclose(extra.principal.iloc[0], active.principal.loc[label], atol=1e-12)
        assert_allclose(extra.cos2.iloc[0], active.cos2.loc[label], atol=1e-12)
    assert "twin" in str(result) and result.to_dict()["supplementary_columns"]["index"] == ["copy"]


def test_supplementary_sites_and_species_lie_on_their_originals():
    table = TABLE.assign(copy=TABLE["a"])
    table.loc["twin"] = table.iloc[0]
    result = chimap.cca(table, SITES, supplementary_rows="twin", supplementary_columns="copy")
    assert_allclose(result.supplementary_rows.principal.iloc[0], result.rows_wa.principal.iloc[0])
    assert_allclose(result.supplementary_columns.principal.iloc[0], result.columns.principal.loc["a"])


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("form", [pd.DataFrame, np.array, sparse.csr_array])
def test_supplementary_points_of_a_weighted_pca(form, standardize):
    values = NUMBERS.to_numpy()[[*range(120), 3]][:, [0, 1, 2, 1]]
    weights, options = np.r_[SURVEY["w"], np.nan], {"standardize": standardize}
    result = chimap.pca(form(values), weights=weights, supplementary_rows=120, supplementary_columns=3, **options)
    assert_same_cloud(result.columns, chimap.pca(values[:120, :3], row_weights=weights[:120], **options).columns)
    assert_allclose(result.supplementary_rows.principal.iloc[0], result.rows.principal.loc[3])
    for name in ("principal", "correlation"):
        assert_allclose(getattr(result.supplementary_columns, name).iloc[0], getattr(result.columns, name).loc[1])


def test_supplementary_categories_of_a_pca_lie_at_the_means_of_their_members():
    result = OF_PEOPLE["pca"](weights=SURVEY["w"])
    sums = result.rows.principal.mul(SURVEY["w"], axis=0).groupby(SURVEY["A"]).sum()
    assert_allclose(result.supplementary_categories.principal, sums.div(SURVEY.groupby("A")["w"].sum(), axis=0))


def test_supplementary_individuals_of_a_jca():
    result = OF_PEOPLE["jca"](supplementary_rows=SURVEY.index[:2])
    assert_same_cloud(result.supplementary_rows, result.project_rows(SURVEY[:2]))
    assert_same_cloud(result.columns, chimap.jca(SURVEY[list("ABCDE")][2:]).columns)


@pytest.mark.parametrize("method", OF_PEOPLE)
def test_descriptions_are_the_classical_tests(method):
    result = OF_PEOPLE[method]().flip(2)
    described, scores = result.describe(2), result.rows.principal[2]
    groups = [group for _, group in scores.groupby(SURVEY["A"])]
    assert described.variables["p_value"]["A"] == pytest.approx(stats.f_oneway(*groups).pvalue, rel=1e-6, abs=0)
    v_test = np.corrcoef(SURVEY["A"] == "p", scores)[0, 1] * 119**0.5
    assert described.categories["v_test"]["A", "p"] == pytest.approx(v_test)
    if method != "jca":
        assert_allclose(described.numeric.loc["y"].iloc[:2].astype(float), stats.pearsonr(SURVEY["y"], scores))


@pytest.mark.parametrize("method", OF_PEOPLE)
def test_clusters_of_individuals_are_wards(method):
    result = OF_PEOPLE[method]()
    clusters, tree = result.cluster(3, consolidate=False), hierarchy.ward(result.rows.principal)
    assert (pd.factorize(clusters.labels)[0] == pd.factorize(hierarchy.fcluster(tree, 3, "maxclust"))[0]).all()
    assert_allclose(clusters.profiles.loc[("A", "p")], (SURVEY["A"] == "p").groupby(clusters.labels).mean())
    if method != "jca":
        assert_allclose(clusters.profiles.loc[("y", "(mean)")], SURVEY["y"].groupby(clusters.labels).mean())
        v_test = np.corrcoef(SURVEY["y"], clusters.labels == 2)[0, 1] * 119**0.5
        assert clusters.v_test[2]["y", "(mean)"] == pytest.approx(v_test)


@pytest.mark.parametrize("method", FITS)
@pytest.mark.parametrize("of", ["rows", "columns"])
def test_every_method_describes_and_clusters_both_sides(method, of):
    result = FITS[method]()
    clusters = result.cluster(2, of=of)
    assert clusters.labels.index.equals(getattr(result, of).labels)
    assert "Cluster 2" in repr(clusters) and "Dimension 1" in repr(result.describe(1))
    assert clusters.to_dict()["n_clusters"] == 2


def test_a_pca_keeps_its_own_copy_of_the_data():
    values = NUMBERS.to_numpy(copy=True)
    result, wanted = chimap.pca(values), chimap.pca(values.copy()).cluster(2).profiles
    values[:] = 0
    assert_allclose(result.cluster(2).profiles, wanted)


def test_weights_of_a_pca_have_two_names_and_no_scale():
    result = chimap.pca(SURVEY, columns=["x", "y"], weights="w")
    scaled = chimap.pca(SURVEY[["x", "y"]], row_weights=SURVEY["w"] * 1e3)
    assert_same_result(result, scaled)
    assert_allclose(result.describe(2).numeric["p_value"], scaled.describe(2).numeric["p_value"])
    uneven = chimap.pca(SURVEY[["x", "y"]], weights=np.where(np.arange(120) < 6, 1, 1e-9)).describe(2).numeric
    assert_allclose(uneven["p_value"], chimap.pca(SURVEY[["x", "y"]][:6]).describe(2).numeric["p_value"], rtol=1e-4)


def test_the_inertias_of_a_famd_add_up():
    result = FITS["famd"]()
    assert result.columns.inertia.sum() + result.numeric.inertia.sum() == pytest.approx(result.total_inertia)


@pytest.mark.parametrize("scale", [1e170, 1e-170])
def test_the_unit_of_a_constraint_makes_no_difference(scale):
    number = SITES.select_dtypes("number").columns[0]
    assert_same_result(chimap.cca(TABLE, SITES.assign(**{number: SITES[number] * scale})), FITS["cca"]())


def test_rare_is_relative_to_the_other_lines():
    table = pd.DataFrame(np.random.default_rng(0).poisson(20, (60, 6)))
    table.loc[7] = [120, 8, 8, 8, 8, 8]
    assert not chimap.ca(table).notes


def test_members_that_mean_nothing_are_absent():
    table, survey = FITS["ca"](), FITS["mca"]()
    assert not {"correlation", "v_test"} & {*dir(table.rows), *dir(table.columns), *dir(survey.rows)}
    assert "correlation" not in dir(survey.columns) and "v_test" not in dir(survey.numeric)
    assert not hasattr(FITS["jca"](), "percentages")


@pytest.mark.parametrize(
    ("call", "option"),
    [
        (lambda: FITS["ca"]().write_rows("unused.csv", TABLE, unseen="ignore"), "unseen"),
        (lambda: FITS["ca"]().write_rows("unused.csv", TABLE, row_labels="a"), "row_labels"),
        (lambda: FITS["mca"]().write_rows("unused.csv", unseen="ignore"), "unseen"),
        (lambda: FITS["pca"]().project_rows(SURVEY, unseen="ignore"), "unseen"),
        (lambda: FITS["lra"]().findings(bootstrap=100), "bootstrap"),
        (lambda: FITS["ca"]().findings(describe=[1], seed=3), "seed"),
        (lambda: FITS["mca"]().save_plot("unused.png", sites="wa"), "sites"),
        (lambda: chimap.mca(SURVEY[["A", "B"]], unseen="banana"), "unseen"),
        (lambda: chimap.pca(SURVEY, weights="w", row_weights="w"), "row_weights"),
        (lambda: chimap.independence(TABLE, seed=3), "seed"),
        (lambda: chimap.mosaic(SURVEY, ["A", "B"], totals="keep"), "totals"),
    ],
)
def test_an_option_with_no_effect_is_refused(call, option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(chimap.InputError, match=option):
        call()
    assert not list(tmp_path.iterdir())

"""Verdicts follow the way that the data were drawn. These are quick, seeded versions of the calibration."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import sparse, stats
from support import survey

import chimap
from chimap.cli.main import main
from chimap.sampling.chisquare import _moments
from chimap.sampling.presence import _trade
from chimap.summary.reading import reading
from chimap.tables.margins import LineTotals

pytestmark = [pytest.mark.filterwarnings("ignore::chimap.ChimapWarning"), pytest.mark.usefixtures("empty_folder")]


def households(random, count=120, size=4):
    """Unrelated answers, shared by a household, with weights that are tied to two of them."""
    answers = pd.DataFrame(random.choice(3, (count, 4), p=[0.15, 0.35, 0.5]), columns=list("ABCS"))
    answers["w"] = np.where(answers["A"] == 0, 4, 1) * np.where(answers["S"] == 2, 1, 2)
    answers["x"], answers["y"], answers["z"] = random.normal(size=(3, count))
    return answers.loc[answers.index.repeat(size)].rename_axis("home").reset_index()


def species(random, strength=0.0):
    means = random.lognormal(0, 0.7, (24, 1)) * random.lognormal(0.5, 1, 18)
    gradient = np.exp(strength * np.outer(np.linspace(-1, 1, 24), np.linspace(-1, 1, 18)))
    return random.poisson(means * gradient * random.gamma(0.5, 2, means.shape))


def rare_cases(random):
    odds = np.outer(0.5 ** np.arange(8), 0.4 ** np.arange(6))
    return random.multinomial(120, odds.ravel() / odds.sum()).reshape(odds.shape)


def said(result):
    return " ".join(reading(result._solution).sentences)


def rate(find, samples=150):
    random = np.random.default_rng(0)
    return np.mean([np.mean(find(random)) for _ in range(samples)])


DESIGN = {"weights": "w", "unit": "home"}
PEOPLE = households(np.random.default_rng(1), 120).assign(region=lambda own: own["home"] % 4)
PEOPLE["B"] = np.where(PEOPLE["home"] % 2, PEOPLE["A"], PEOPLE["B"])


def crossed(random, **options):
    return chimap.independence(households(random, **options), row="A", column="S", **DESIGN)


def mapped(random, method=chimap.mca, **options):
    return method(households(random), 2, **DESIGN, **{"columns": list("ABC")} | options)


FINDINGS = {
    "table": lambda random: crossed(random).p_value < 0.05,
    "weights alone": lambda random: (
        chimap.ca(households(random, 300, 1), row="A", column="S", weights="w").p_value < 0.05
    ),
    "few units": lambda random: chimap.ca(households(random, 20, 20), row="A", column="B", unit="home").p_value < 0.05,
    "residuals": lambda random: crossed(random).adjusted_residuals.abs() > 1.96,
    "mca": lambda random: mapped(random).p_value < 0.05,
    "famd": lambda random: mapped(random, chimap.famd, columns=list("ABxy"), categorical=list("AB")).p_value < 0.05,
    "pca": lambda random: mapped(random, chimap.pca, columns=list("xyz")).p_value < 0.05,
    "v-tests": lambda random: mapped(random, supplementary_columns="S").supplementary_columns.v_test.abs() > 1.96,
    "variables": lambda random: mapped(random, supplementary_columns="S").describe(1).variables["p_value"]["S"] < 0.05,
    "numbers": lambda random: mapped(random, numeric=list("xyz")).describe(1).numeric["p_value"] < 0.05,
    "profiles": lambda random: (
        mapped(random, supplementary_columns="S", numeric="x").cluster(2, n_components=2).p_value.loc[["S", "x"]] < 0.05
    ),
    "species": lambda random: (
        chimap.independence(species(random), permutations=39, totals="keep").permutation_p_value <= 0.05
    ),
    "small counts": lambda random: chimap.independence(rare_cases(random), totals="keep").p_value <= 0.05,
}


@pytest.mark.parametrize("name", FINDINGS)
def test_little_is_found_where_there_is_nothing(name):
    assert 0.005 < rate(FINDINGS[name]) < 0.1


def test_the_same_data_mislead_when_they_are_taken_for_cases():
    assert rate(lambda random: chimap.ca(households(random), row="A", column="S").p_value < 0.05, 30) > 0.4
    assert rate(lambda random: chimap.ca(species(random), unit="cases", totals="keep").p_value < 0.05, 10) == 1


def test_what_is_there_is_found():
    band = abs(np.subtract.outer(np.arange(20), np.arange(20))) < 3
    for result in (chimap.ca(band), chimap.ca(species(np.random.default_rng(0), 4))):
        assert result.unit == "rows" and result.p_value < 0.01 and "each row as independent" in said(result)
        assert result.test_dimensions(99)["p_value"][1] == 0.01
    for result in (chimap.ca(PEOPLE, row="A", column="B", **DESIGN), chimap.mca(PEOPLE, columns=list("ABC"), **DESIGN)):
        assert result.unit == "home" and result.p_value < 0.01
        assert "each 'home' as independent, with its weight" in said(result)


def test_repeating_each_line_within_its_unit_adds_no_evidence():
    once = PEOPLE.drop_duplicates("home")
    options = {"columns": list("ABC"), "supplementary_columns": "S", "weights": "w"}
    single, repeated = chimap.mca(once, **options), chimap.mca(PEOPLE, unit="home", **options)
    assert repeated.p_value == pytest.approx(single.p_value)
    assert_allclose(repeated.supplementary_columns.v_test, single.supplementary_columns.v_test)
    assert_allclose(repeated.associations()["adjusted_residual"], single.associations()["adjusted_residual"])
    assert_allclose(repeated.bootstrap(50).columns, single.bootstrap(50).columns)
    options = {"row": "A", "column": "B", "weights": "w", "supplementary_rows": 2}
    single, repeated = chimap.ca(once, **options), chimap.ca(PEOPLE, unit="home", **options)
    assert repeated.p_value == pytest.approx(single.p_value)
    assert_allclose(repeated.associations()["adjusted_residual"], single.associations()["adjusted_residual"])
    assert_allclose(repeated.bootstrap(400).rows, single.bootstrap(400).rows, atol=0.03)


def test_design_effects_from_a_part_of_a_large_survey_are_those_of_the_whole(monkeypatch):
    people, options = households(np.random.default_rng(0), 60_000, 1), {"columns": list("ABS"), "weights": "w"}
    whole = chimap.mca(people, 2, **options).columns.v_test
    monkeypatch.setattr("chimap.solutions.survey_data.ENOUGH_LINES", 1)
    monkeypatch.setattr("chimap.solutions.survey_data.ENOUGH_MEMBERS", 1000)
    part = chimap.mca(people, 2, **options).columns.v_test
    assert not part.equals(whole)
    assert_allclose(part, whole, rtol=0.03)


def test_rao_and_scotts_test_equals_that_of_rs_survey_package():
    """svychisq(~A + C, svydesign(~home, strata = ~region, weights = ~w, data = PEOPLE))"""
    test = chimap.independence(PEOPLE, row="A", column="C", strata="region", **DESIGN)
    assert test.p_value == pytest.approx(0.422343780081, rel=1e-8)


@pytest.mark.parametrize("name", ["ca", "nsca", "lra", "independence"])
def test_records_give_what_the_command_line_gives(name):
    PEOPLE.to_csv("people.csv", index=False)
    options = {"row": "A", "column": "C", "strata": "region", **DESIGN}
    flags = [word for option, value in options.items() for word in (f"--{option}", value)]
    printed = json.loads(CliRunner().invoke(main, [name, "people.csv", "--json", *flags]).stdout)
    assert printed["unit"] == "home"
    assert printed["p_value"] == pytest.approx(getattr(chimap, name)(PEOPLE, **options).p_value)
    assert printed["p_value"] == pytest.approx(chimap.independence(PEOPLE, **options).p_value)


ANALYSES = {
    "ca": lambda data: chimap.ca(data, row="A", column="B", strata="region", **DESIGN),
    "mca": lambda data: chimap.mca(data, columns=list("ABC"), supplementary_columns="S", strata="region", **DESIGN),
    "jca": lambda data: chimap.jca(data, 1, columns=list("ABC"), strata="region", **DESIGN),
}


@pytest.mark.parametrize("analyse", ANALYSES.values(), ids=list(ANALYSES))
def test_files_in_chunks_and_saved_models_give_the_same_verdict_or_none(analyse, monkeypatch):
    for part in range(3):
        PEOPLE[part::3].to_csv(f"{part}.csv", index=False)
    held = analyse(PEOPLE)
    assert analyse("*.csv").p_value == pytest.approx(held.p_value)
    held.save("model")
    assert (chimap.load("model").p_value, chimap.load("model").unit) == (held.p_value, "home")
    assert reading(chimap.load("model")._solution)[:4] == reading(held._solution)[:4]
    monkeypatch.setattr("chimap.records.tally.KEPT_BYTES", 100)
    large = analyse("*.csv")
    assert large.p_value is None and "nan" not in str(large)
    assert_allclose(large.eigenvalues, held.eigenvalues)


def test_a_saved_table_keeps_its_residuals_and_none_of_its_records():
    held = ANALYSES["ca"](PEOPLE)
    held.save("model")
    loaded = chimap.load("model")
    assert_allclose(loaded.associations()["adjusted_residual"], held.associations()["adjusted_residual"])
    assert_allclose(loaded.cluster().inertia_gains, held.cluster().inertia_gains)
    with pytest.raises(chimap.InputError, match="needs the records"):
        loaded.bootstrap()


def test_few_weighted_units_go_by_random_signs_and_export_both_figures():
    result = chimap.ca(PEOPLE.assign(home=PEOPLE["home"] % 11), row="A", column="C", **DESIGN)
    exported = result.to_dict()
    assert exported["p_value"] == result.p_value != exported["p_value_by_signs"]
    assert f"p = {exported['p_value_by_signs']:.2g}," in said(result)


def test_every_method_prints_its_design():
    assert "'home'" in str(chimap.pca(PEOPLE, columns=list("xyz"), **DESIGN))
    with pytest.raises(chimap.InputError, match="one unit"):
        chimap.pca(PEOPLE.assign(home=1), columns=list("xyz"), **DESIGN)


def test_the_test_of_a_whole_table_does_not_vouch_for_a_subset():
    table = [[90, 10, 50, 50], [10, 90, 50, 51], [50, 50, 51, 50]]
    assert "the map of this sample" in said(chimap.ca(table, subset_columns=[2, 3]))


def test_the_report_of_a_weighted_survey_names_its_pairings():
    chimap.mca(PEOPLE, columns=list("ABC"), **DESIGN).report("report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "pairings in the data" in page and "effective sample size" not in page


def test_a_weighted_crosstab_does_not_pass_for_cases():
    result = chimap.ca(chimap.crosstab(PEOPLE, "A", "B", weights="w"))
    assert result.p_value is None and "weighted counts" in said(result)
    assert chimap.ca(chimap.crosstab(PEOPLE, "A", "B", weights="w"), sample_size=50).p_value is not None


def test_tables_of_cases_keep_their_chi_square():
    ages = np.exp(-(np.subtract.outer(np.linspace(0, 1, 50), np.linspace(0, 1, 9)) ** 2) * 6)
    agreement = 40 * np.eye(10, dtype=int) + 3 * np.eye(10, k=1, dtype=int)
    for table in (chimap.datasets.smoke(), agreement):
        result = chimap.ca(table)
        assert result.unit == "cases" and "each counted case" in said(result)
        assert result.p_value == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert not chimap.ca(chimap.datasets.smoke()).notes
    assert chimap.ca(np.random.default_rng(0).poisson(5 * ages), totals="keep").unit == "cases"


def test_every_form_of_a_table_gets_the_same_unit_and_a_table_in_blocks_no_false_verdict():
    import dask.array as da

    table = species(np.random.default_rng(0))
    assert chimap.ca(sparse.csr_array(table)).p_value == chimap.ca(table).p_value
    in_blocks = chimap.ca(da.from_array(table, (7, -1)))
    assert (in_blocks.unit, in_blocks.p_value) == ("rows", None)


def test_a_test_that_could_not_have_seen_much_says_so():
    assert "could not have seen much" in said(chimap.ca([[3, 2], [2, 4]]))
    assert "only noise" in said(chimap.ca([[300, 290], [280, 300]]))


def test_the_reading_tells_a_second_dimension_only_where_there_is_one():
    odds = 1 + 0.8 * np.outer(np.linspace(-1, 1, 8), np.linspace(-1, 1, 6))
    assert rate(lambda random: "From bottom to top" in said(chimap.ca(random.poisson(40 * odds))), 60) < 0.1
    assert "From bottom to top" in said(chimap.ca(chimap.datasets.hair_eye()))


def test_default_clusters_use_the_real_dimensions():
    random = np.random.default_rng(0)
    segments, usual = random.integers(5, size=500), random.integers(4, size=(5, 12))
    answers = np.where(random.random((500, 12)) < 0.7, usual[segments], random.integers(4, size=(500, 12)))
    clusters = chimap.mca(answers).cluster()
    assert clusters.suggested == 5 and clusters._clustering.centroids.shape[1] == 4
    assert "noise" in chimap.ca([[30, 29, 31], [28, 30, 30], [31, 30, 28]]).cluster(2).notes[0]


def test_regions_come_from_redrawing_the_other_side():
    table = species(np.random.default_rng(0), 3)
    by_rows, by_columns = (
        chimap.ca(table, unit="rows").bootstrap(200),
        chimap.ca(table.T, unit="columns").bootstrap(200),
    )
    assert by_rows.rows.empty and by_columns.columns.empty
    widths = [
        (own["high_1"] - own["low_1"]).median()
        for own in (by_rows.columns, by_columns.rows, chimap.ca(table, unit="cases").bootstrap(200).columns)
    ]
    assert widths[0] == pytest.approx(widths[1], rel=0.1) and widths[0] > 2 * widths[2]
    assert not chimap.ca(table).bootstrap(20).rows.empty


def test_a_supplementary_point_has_the_error_of_its_mean_and_of_the_centre():
    table = 100 * chimap.datasets.hair_eye()
    result, counts = chimap.ca(table, supplementary_rows="Red"), table.loc["Red"]
    along = result.columns.standard[1]
    variance = np.cov(along, fweights=counts) / counts.sum() + 1 / (table.sum().sum() - counts.sum())
    found = result.bootstrap(3000).rows.loc["Red"]
    assert found["high_1"] - found["principal_1"] == pytest.approx(1.96 * variance**0.5, rel=0.04)


def test_trades_keep_both_margins_and_reach_every_table_alike():
    stack, random = np.repeat(np.eye(3, dtype=bool)[None], 600, axis=0), np.random.default_rng(0)
    for _ in range(30):
        _trade(stack, random)
    assert (stack.sum(axis=1) == 1).all() and (stack.sum(axis=2) == 1).all()
    counts = np.unique(stack.reshape(600, -1), axis=0, return_counts=True)[1]
    assert len(counts) == 6 and stats.chisquare(counts).pvalue > 0.001


def test_the_exact_moments_of_chi_square_are_those_of_random_tables():
    rows, columns = np.array([2, 5, 9, 24]), np.array([3, 7, 30])
    tables, expected = stats.random_table(rows, columns).rvs(100_000, random_state=0), np.outer(rows, columns) / 40
    chi2 = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
    assert_allclose(
        _moments((LineTotals.of(rows), LineTotals.of(columns)), 40, 40), (chi2.mean(), chi2.var()), rtol=0.03
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"unit": "nobody"}, "no column 'nobody'"),
        ({"unit": "gap"}, "is empty"),
        ({"unit": "same"}, "one unit"),
        ({"unit": np.arange(80)}, "name of a column"),
        ({"counts": "same", "strata": "A"}, "needs unit"),
    ],
)
def test_a_design_that_cannot_be_followed_is_refused(options, words):
    people = survey().assign(gap=[None, *range(79)], same=1)
    for analyse in (
        lambda: chimap.mca(people, columns=list("ABC"), **options),
        lambda: chimap.ca(people, row="A", column="B", **options),
    ):
        with pytest.raises(chimap.InputError, match=words):
            analyse()


@pytest.mark.parametrize("df", [1, 2, 3, 9, 40, 999, 1000])
def test_the_finite_sum_is_the_tail_of_chi_square(df):
    from scipy.stats import chi2

    from chimap.sampling.verdict import chi2_tail

    values = df * np.array([0, 1e-9, 0.3, 1, 1.2, 3, 30])
    assert [chi2_tail(own, df) for own in values] == pytest.approx(chi2.sf(values, df), rel=1e-10, abs=1e-300)

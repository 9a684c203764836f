"""The bootstrap and the test of the dimensions."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from support import counts, survey

import chimap
from chimap.inference import dimensions, refits
from chimap.methods.ca.refit import CARefit
from chimap.methods.mca.refit import MCARefit
from chimap.solutions.display import SCALINGS

SURVEY = survey(300, (3, 4, 2, 3, 3)).assign(w=np.random.default_rng(0).lognormal(0, 0.4, 300))
RARE = counts(12, 8).astype(float)
RARE.iloc[0], RARE.iloc[:, 0] = 0, 0
RARE.iloc[0, 1] = RARE.iloc[1, 0] = 1
ANALYSES = {
    "table": lambda: chimap.ca(counts(9, 6)),
    "rare lines": lambda: chimap.ca(RARE),
    "wide sparse subset": lambda: chimap.ca(sparse.csr_array(counts(6, 9)), subset_columns=range(7)),
    "survey": lambda: chimap.mca(SURVEY, exclude="w", inertia="greenacre"),
    "specific survey": lambda: chimap.mca(SURVEY, weights="w", passive={"B": ["a"]}, supplementary_columns="E"),
    "counted survey": lambda: chimap.mca(chimap.datasets.hair_eye_sex(), counts="Freq", inertia="burt"),
}
each_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=list(ANALYSES))


def half_widths(frame, dim=1):
    return (frame[f"high_{dim}"] - frame[f"low_{dim}"]) / 2


@each_analysis
def test_the_engine_and_the_stacks_give_the_same_results(analysis, monkeypatch):
    result = analysis()
    monkeypatch.setattr("chimap.sampling.runs.MOST_IN_BATCH", 1)
    for kind in (CARefit, MCARefit):
        monkeypatch.setattr(kind, "null_model", lambda self, dim: None)
    found = []
    for side, pairs in ((200, 10**7), (200, 0), (0, 0)):
        monkeypatch.setattr(refits, "STACKED_SIDE", side)
        monkeypatch.setattr("chimap.methods.mca.refit.PAIRED_ANSWERS", pairs)
        regions = result.bootstrap(20, n_components=2)
        frames = regions.rows, regions.columns, regions.eigenvalues, result.test_dimensions(19)
        found.append(np.concatenate([frame.to_numpy().ravel() for frame in frames]))
    assert_allclose(found[1:], [found[0]] * 2, atol=1e-7)


def test_the_iterative_solver_finds_the_strongest_noise():
    noise = np.random.default_rng(0).normal(size=(400, 400))
    exact = np.linalg.eigvalsh(noise + noise.T)[-1]
    assert dimensions.largest_eigenvalue((noise + noise.T).__matmul__, 400, exact) == pytest.approx(exact, rel=1e-3)


@each_analysis
def test_flipping_mirrors_the_regions_and_changes_no_test(analysis):
    result = analysis()
    plain, flipped = result.bootstrap(50).columns, result.flip(1).bootstrap(50).columns
    assert_allclose(flipped[["high_1", "low_1", "low_2"]] * [-1, -1, 1], plain[["low_1", "high_1", "low_2"]])
    assert result.flip(1).test_dimensions(49).equals(result.test_dimensions(49))


@each_analysis
def test_regions_pickle_print_and_export(analysis):
    regions = analysis().bootstrap(30)
    assert repr(pickle.loads(pickle.dumps(regions))) == repr(regions)
    assert "95%" in regions._repr_html_()
    assert json.loads(json.dumps(regions.to_dict(), allow_nan=False))["n"] == 30


@pytest.mark.parametrize("scaling", SCALINGS)
def test_outlines_are_closed_and_centred_on_the_map(scaling):
    result = chimap.ca(chimap.datasets.hair_eye())
    regions = result.bootstrap(50)
    for side, points in zip(("rows", "columns"), result.coordinates(scaling), strict=True):
        for label, curve in regions.outlines(side, (3, 1), scaling).items():
            assert (curve[0] == curve[-1]).all()
            assert_allclose(curve[:-1].mean(axis=0), points.loc[label, [3, 1]])
            # An ellipse reaches √5.99 standard errors, and an interval 1.96.
            assert np.ptp(curve[:, 1]) / np.ptp(regions.intervals(side, 1, scaling)[label]) == pytest.approx(
                1.249, 0.01
            )


def test_with_many_cases_margins_are_those_of_the_multinomial():
    table = counts(6, 5, mean=20_000)
    result, shares = chimap.ca(table), table.to_numpy() / table.to_numpy().sum()
    scores, masses = result.columns.standard[1].to_numpy(), shares.sum(axis=1)
    wanted = []
    for row, position in enumerate(result.rows.principal[1]):
        effects = np.outer(np.eye(6)[row] / masses, scores - position) - scores
        wanted.append(1.96 * np.sqrt((shares * effects**2).sum() / table.to_numpy().sum()))
    assert_allclose(half_widths(result.bootstrap(4000).rows), wanted, rtol=0.05)


def test_swapped_dimensions_do_not_inflate_regions():
    tied = 5000 * (np.ones((3, 3), int) + 2 * np.eye(3, dtype=int))
    assert half_widths(chimap.ca(tied).bootstrap(200).rows).max() < 0.02


def test_regions_cover_the_population_and_the_test_keeps_its_level():
    random = np.random.default_rng(1)
    classes = random.dirichlet(np.ones(6), 3), random.dirichlet(np.ones(5), 3)
    joint = classes[0].T @ classes[1] / 3
    departures, held, p_values = joint / joint.sum(axis=1, keepdims=True) - joint.sum(axis=0), [], []
    for seed in range(200):
        result = chimap.ca(random.multinomial(20_000, joint.ravel()).reshape(joint.shape), totals="keep")
        rows, truth = result.bootstrap(60, seed).rows, departures @ result.columns.standard[1].to_numpy()
        held.append((rows["low_1"] < truth) & (truth < rows["high_1"]))
        p_values.append(result.test_dimensions(39, seed)["p_value"])
    assert 0.92 < np.mean(held) < 0.98
    kept = np.mean(np.array(p_values) <= 0.05, axis=0)
    assert kept[1] == 1 and 0.01 <= kept[2] <= 0.09


def test_published_tables_have_their_known_dimensions():
    assert (chimap.ca(chimap.datasets.smoke()).test_dimensions()["p_value"] > 0.05).all()
    p_values = chimap.ca(chimap.datasets.hair_eye()).test_dimensions()["p_value"]
    assert (p_values <= 0.05).tolist() == [True, True, False]
    assert p_values.is_monotonic_increasing


def test_a_survey_with_two_hidden_traits_has_two_dimensions():
    random = np.random.default_rng(0)
    answers = np.repeat(random.normal(size=(500, 2)), 4, axis=1) + random.normal(size=(500, 8)) > 0
    assert (chimap.mca(pd.DataFrame(answers)).test_dimensions(199)["p_value"] <= 0.05).sum() == 2


def test_the_scale_of_weights_is_free_and_that_of_counts_is_not():
    def margins(factor, option):
        return half_widths(chimap.mca(SURVEY.assign(w=SURVEY["w"] * factor), **{option: "w"}).bootstrap(400).columns)

    assert_allclose(margins(1e4, "weights"), margins(1, "weights"))
    assert (margins(100, "counts") / margins(10_000, "counts")).mean() == pytest.approx(10, rel=0.05)


def test_counts_act_as_repeated_lines():
    lines = chimap.datasets.hair_eye_sex()
    people = lines.loc[lines.index.repeat(lines["Freq"]), ["Hair", "Eye", "Sex"]].reset_index(drop=True)
    counted, repeated = chimap.mca(lines, counts="Freq"), chimap.mca(people)
    assert_allclose(*(half_widths(r.bootstrap(2000).columns) for r in (counted, repeated)), rtol=0.08)
    assert_allclose(*(r.test_dimensions()["p_value"] for r in (counted, repeated)), atol=0.07)


@pytest.mark.parametrize("inertia", ["burt", "benzecri", "greenacre"])
def test_an_adjustment_stretches_regions_as_it_does_points(inertia):
    plain, adjusted = (
        chimap.mca(SURVEY, 2, exclude="w", supplementary_columns="E", inertia=kind) for kind in ("indicator", inertia)
    )
    before, after = plain.bootstrap(40), adjusted.bootstrap(40)
    assert_allclose(*(regions.columns["low_2"] / regions.columns["principal_2"] for regions in (before, after)))
    assert after.eigenvalues["low"][1] < adjusted.eigenvalues[1] < after.eigenvalues["high"][1]
    assert after.outlines("rows") == {}


@pytest.mark.parametrize("method", ["bootstrap", "test_dimensions"])
def test_shares_need_a_sample_size(method):
    shares = chimap.datasets.hair_eye() / 592
    with pytest.raises(chimap.InputError, match="sample_size"):
        getattr(chimap.ca(shares), method)()
    few, many = (getattr(chimap.ca(shares, sample_size=size), method)() for size in (60, 60_000))
    if method == "bootstrap":
        assert (half_widths(few.rows) > 20 * half_widths(many.rows)).all()
    else:
        assert few["p_value"][2] > 0.05 > many["p_value"][3]


def test_a_point_with_one_case_gets_a_wide_region_and_a_note():
    with pytest.warns(chimap.ChimapWarning, match="'r0' and 'c0' rest on fewer than 5"):
        widths = half_widths(chimap.ca(RARE).bootstrap(200).rows)
    assert widths["r0"] > 3 * widths.drop("r0").max()


@pytest.mark.parametrize(
    ("options", "words"),
    [({"n": 5}, "from 20 up"), ({"seed": -1}, "seed"), ({"level": 95}, "0.95"), ({"n": 10**12}, "Ask for fewer")],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(chimap.InputError, match=words):
        chimap.ca(chimap.datasets.smoke()).bootstrap(**options)


def test_dimensions_without_regions_are_refused():
    with pytest.raises(chimap.InputError, match="raise n_components"):
        chimap.ca(counts(9, 9)).bootstrap(20).outlines("rows", (1, 6))
    independent = chimap.ca([[1, 2], [2, 4]], totals="keep")
    assert independent.test_dimensions().empty
    with pytest.raises(chimap.InputError, match="no dimensions"):
        independent.bootstrap()


@pytest.mark.parametrize("level", [0.5, 0.99])
def test_regions_have_the_level_that_was_asked_for(level):
    regions = chimap.ca(chimap.datasets.hair_eye()).bootstrap(50, level=level)
    reach = np.ptp(regions.outlines("rows")["Red"][:, 0]) / np.ptp(regions.intervals("rows")["Red"])
    assert reach == pytest.approx(stats.chi2.ppf(level, 2) ** 0.5 / stats.norm.ppf((1 + level) / 2), rel=0.01)

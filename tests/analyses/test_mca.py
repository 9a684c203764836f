"""The theorems of multiple correspondence analysis, across its options."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support import SEEDS, assert_same_axes, assert_same_cloud, assert_same_result, survey

import chimap
from chimap.methods.mca import adjustments
from chimap.records import burt, tally

INERTIAS = ["indicator", "burt", "benzecri", "greenacre"]


@st.composite
def cases(draw):
    """Records with gaps and a column of counts, and options that are defined together."""
    random = np.random.default_rng(draw(SEEDS))
    records = survey(90, (3, 4, 2, 3, 3), random.integers(1000)).assign(x=random.normal(size=90).round(2))
    if draw(st.booleans()):
        records = records.mask(random.random(records.shape) < 0.06)
    options = {"columns": list("ABCD"), "missing": draw(st.sampled_from(["level", "passive", "drop"]))}
    options |= draw(st.sampled_from([{}, {"passive": {"B": ["a"]}}, {"min_share": 0.15}]))
    specific = len(options) > 2 or options["missing"] == "passive"
    options["inertia"] = draw(st.sampled_from(INERTIAS[: 3 if specific else 4]))
    options |= draw(st.sampled_from([{}, {"supplementary_columns": ["E"], "numeric": ["x"]}]))
    return records.assign(count=random.integers(0, 4, 90)), options


@settings(max_examples=100)
@given(cases())
def test_whole_counts_equal_repeated_lines(case):
    records, options = case
    counted = chimap.mca(records, counts="count", **options)
    repeated = chimap.mca(records.loc[records.index.repeat(records["count"])], **options)
    assert_same_result(counted, repeated, 1e-8, rows=False)
    assert_same_cloud(counted.passive_columns, repeated.passive_columns, 1e-8)
    assert_allclose(counted.numeric.correlation, repeated.numeric.correlation, atol=1e-9)
    assert_allclose(counted.eta2, repeated.eta2, atol=1e-9)
    assert_allclose(counted.rows.principal, repeated.rows.principal.groupby(level=0).first(), atol=1e-9)


@settings(max_examples=100)
@given(cases(), st.sampled_from(["counts", "weights"]))
def test_a_supplementary_copy_of_an_individual_lands_on_it(case, kind):
    records, options = case
    fitted = chimap.mca(records, **{kind: "count"}, **options)
    label = fitted.rows.labels[3]
    longer = pd.concat([records, records.loc[[label]].set_axis(["copy"]).assign(count=np.nan)])
    result = chimap.mca(longer, supplementary_rows=["copy"], **{kind: "count"}, **options)
    assert_same_result(result, fitted, rows=False)
    for placed in (
        result.supplementary_rows,
        fitted.project_rows(records.loc[[label]]),
        fitted.project_rows(records.loc[label]),
    ):
        assert_allclose(placed.principal.iloc[0], fitted.rows.principal.loc[label], atol=1e-10)
        assert_allclose(placed.distance.iloc[0], fitted.rows.distance[label])


@given(cases())
def test_percentages_do_not_depend_on_the_dimensions_kept_and_contributions_sum_to_1(case):
    records, options = case
    one, every = (chimap.mca(records, count, counts="count", **options) for count in (1, "all"))
    assert_allclose(one.percentages[1], every.percentages[1])
    assert_allclose(every.columns.contribution.sum(), 1)
    assert_allclose(every.rows.contribution.sum(), 1)
    if options["inertia"] != "greenacre":
        assert_allclose(every.percentages.sum(), 100)
    if options["inertia"] != "benzecri":
        assert_allclose(every.columns.inertia.sum(), every.total_inertia)
    assert f"{every.eigenvalues[1]:.6f}" in str(every)


@given(cases(), st.sampled_from([1e-200, 0.01, 1e6, 1e200]))
def test_the_scale_of_weights_changes_nothing(case, scale):
    records, options = case
    weights = records["count"] + 0.5
    result = chimap.mca(records, weights=weights, **options)
    assert_same_result(chimap.mca(records, weights=weights * scale, **options), result, 1e-8)


def test_equal_weights_give_the_v_tests_of_no_weights():
    assert_allclose(chimap.mca(survey(), weights=np.full(80, 7.0)).columns.v_test, chimap.mca(survey()).columns.v_test)


@given(SEEDS, st.integers(2, 5), st.integers(2, 5))
def test_two_variables_give_the_dimensions_of_their_simple_ca(seed, height, width):
    records = survey(200, (height, width), seed)
    simple = chimap.ca(chimap.crosstab(records, "A", "B"), totals="keep")
    adjusted = chimap.mca(records, inertia="greenacre")
    assert_allclose(adjusted.eigenvalues, simple.eigenvalues, atol=1e-12)
    assert_allclose(adjusted.total_inertia, simple.total_inertia, atol=1e-12)
    assert_same_axes(adjusted.columns.principal, np.vstack(simple.coordinates()), 1e-7)
    assert_allclose(chimap.mca(records).eigenvalues.iloc[: len(simple.eigenvalues)], (1 + simple.singular_values) / 2)


@pytest.mark.parametrize("counts", [None, np.arange(80) % 3 + 1])
def test_ca_of_the_indicator_and_burt_tables_agrees(counts):
    records = survey()
    result = chimap.mca(records, counts=counts)
    of_indicator, of_burt = chimap.ca(result.indicator()), chimap.ca(result.burt())
    assert_same_cloud(of_indicator.rows, result.rows)
    assert_allclose(of_indicator.columns.principal, result.columns.principal, atol=1e-10)
    squared = chimap.mca(records, counts=counts, inertia="burt")
    assert_allclose(of_burt.columns.principal, squared.columns.principal, atol=1e-10)
    assert_allclose(of_burt.columns.distance, squared.columns.distance)


def test_passive_categories_are_a_subset_of_the_indicator_table():
    result = chimap.mca(survey(), passive={"A": "a", "B": ["c"]})
    subset = chimap.ca(result.indicator(), subset_columns=result.columns.labels)
    assert_same_cloud(result.rows, subset.rows)
    assert result.passive_columns.labels.tolist() == [("A", "a"), ("B", "c")]
    assert "Benzécri %" in str(result)
    with pytest.raises(chimap.InputError, match="not defined with passive"):
        chimap.mca(survey(), passive={"A": "a"}, inertia="greenacre")


def test_hair_eye_sex_works_from_its_32_lines():
    result = chimap.mca(chimap.datasets.hair_eye_sex(), counts="Freq")
    assert result.eigenvalues.round(4).tolist()[:2] == [0.4891, 0.3861]
    assert "Greenacre %" in str(result)
    assert "65.6" in str(result)
    assert chimap.crosstab(chimap.datasets.hair_eye_sex(), "Hair", "Eye", counts="Freq").equals(
        chimap.datasets.hair_eye()
    )


def test_supplementary_statistics_are_those_of_the_individuals_coordinates():
    records = survey(100, (3, 4, 2, 3)).assign(x=1e9 + np.sin(np.arange(100)))
    result = chimap.mca(records, 2, supplementary_columns="D", numeric="x")
    scores = result.rows.standard
    means = scores.groupby(records["D"]).mean()
    assert_allclose(result.supplementary_columns.principal, means)
    assert_allclose(result.eta2.loc["D"], means.loc[records["D"]].var(ddof=0))
    assert_allclose(result.numeric.correlation.loc["x"], scores.corrwith(records["x"] - 1e9), atol=1e-7)
    flipped = result.flip(2)
    assert_allclose(flipped.numeric.correlation, result.numeric.correlation * [1, -1])
    assert_allclose(flipped.rows.principal, result.rows.principal * [1, -1])


def test_bins_are_ordered_weighted_and_used_again_for_new_records():
    records = survey().assign(age=np.arange(80) + 18.0)
    result = chimap.mca(records, bins={"age": 4})
    assert result.columns.mass["age"].index.tolist() == ["≤ 37", "(37, 57]", "(57, 77]", "> 77"]
    assert_allclose(result.columns.mass["age"], 1 / 20)
    assert_allclose(result.project_rows(records[-1:].assign(age=120)).principal, result.rows.principal[-1:])
    counts = np.arange(80) // 20
    assert_same_result(
        chimap.mca(records, bins={"age": 3}, counts=counts),
        chimap.mca(records.loc[records.index.repeat(counts)], bins={"age": 3}),
        rows=False,
    )
    given_edges = chimap.mca(records, bins={"age": [18, 30, 65, np.inf]}, numeric="age")
    assert given_edges.columns.mass["age"].index.tolist() == ["[18, 30]", "(30, 65]", "> 65"]
    with pytest.raises(chimap.InputError, match="'age' holds 18, outside"):
        chimap.mca(records, bins={"age": [20, 30, 100]})


def test_ordered_categories_keep_their_order():
    records = survey().astype({"B": pd.CategoricalDtype(list("dbca"), ordered=True)})
    assert chimap.mca(records).columns.mass["B"].index.tolist() == list("dbca")


@pytest.mark.parametrize("inertia", ["burt", "greenacre"])
@pytest.mark.parametrize("few_people", [0, 5000])
def test_the_iterative_solver_equals_the_burt_table(monkeypatch, inertia, few_people):
    records, weights = survey(60, [3] * 150), np.arange(60) + 1.0
    options = {"inertia": inertia, "weights": weights, "supplementary_columns": "A"}
    monkeypatch.setattr(tally, "burt_of", lambda codes, weights, explicit: burt.ExplicitBurt(codes.burt(weights)))
    wanted = chimap.mca(records, 4, **options)
    monkeypatch.setattr(
        tally, "burt_of", lambda codes, weights, explicit: burt.ImplicitBurt(codes.as_sparse(), weights)
    )
    monkeypatch.setattr(burt, "FEW_PEOPLE", few_people)
    monkeypatch.setattr(burt.ImplicitBurt, "dense_seconds", np.inf)
    result = chimap.mca(records, 4, **options)
    assert_same_result(result, wanted, 1e-7)
    assert_allclose(result.burt(), wanted.burt())


def test_thousands_of_levels_need_no_dense_table(monkeypatch):
    records = survey(20_000, (3000, 1500, 4, 3))
    tracemalloc.start()
    result = chimap.mca(records, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 4500**2 / 2
    means = result.rows.standard.groupby(records["A"]).mean()
    assert_allclose(result.columns.principal.loc["A"].loc[means.index], means, atol=1e-7)
    assert "Greenacre %" in str(result)
    monkeypatch.setattr(adjustments, "BENZECRI_ASKED", 1000)
    with pytest.raises(chimap.InputError, match="at most 1,000"):
        chimap.mca(records, 3, inertia="benzecri")


def test_variables_with_no_association_have_no_adjusted_dimensions():
    design = pd.MultiIndex.from_product([list("abc"), list("xy"), list("pq")]).to_frame(index=False)
    assert_allclose(chimap.mca(design).eigenvalues, [1 / 3] * 4)
    for inertia in ("benzecri", "greenacre"):
        result = chimap.mca(design, inertia=inertia)
        assert result.rows.principal.shape == (12, 0)
        assert "no association" in str(result)

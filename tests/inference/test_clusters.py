"""Ward's method with masses, and the v-tests that describe its clusters."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.cluster import hierarchy
from support import SEEDS, counts, survey, tables

import chimap
from chimap.inference import clusters
from chimap.inference.vtests import count_tests
from chimap.inference.ward import cut, ward


def assert_same_partition(first, second):
    assert (pd.factorize(np.asarray(first))[0] == pd.factorize(np.asarray(second))[0]).all()


@given(SEEDS)
def test_whole_masses_act_as_repeated_points_in_scipy(seed):
    random = np.random.default_rng(seed)
    points, masses = random.normal(size=(25, 3)), random.integers(1, 5, 25)
    found, wanted = ward(points, masses), hierarchy.ward(np.repeat(points, masses, axis=0))
    assert hierarchy.is_valid_linkage(found)
    assert_allclose(found[:, 2], wanted[-24:, 2] ** 2 / 2)
    assert_same_partition(np.repeat(cut(found, 4), masses), hierarchy.fcluster(wanted, 4, "maxclust"))


def test_ties_end():
    grid = np.indices((6, 6)).reshape(2, -1).T.repeat(2, axis=0)
    assert ward(grid, np.ones(72))[:, 2].sum() == pytest.approx(72 * grid.var(axis=0).sum())


@given(tables(4))
def test_merging_the_lines_of_each_cluster_keeps_the_inertia_between_them(table):
    result = chimap.ca(table, totals="keep")
    for of, lines in (("rows", table), ("columns", table.T)):
        found = result.cluster(3, of=of, n_components="all")
        merged = lines.groupby(found.labels).sum()
        assert found.inertia_gains.sum() == pytest.approx(result.total_inertia)
        assert found.inertia_gains.loc[:3].sum() == pytest.approx(chimap.ca(merged, totals="keep").total_inertia)
        assert_allclose(found.profiles.T, merged.div(merged.sum(axis=1), axis=0))


def test_v_tests_are_hypergeometric_mid_p_values():
    records = survey(90).assign(age=np.random.default_rng(0).normal(size=90))
    found = chimap.mca(records, supplementary_columns="D", numeric="age").cluster(3, n_components=2)
    for variable, level in found.v_test.index[:-1]:
        for number in (1, 2, 3):
            has, inside = records[variable] == level, found.labels == number
            law, x = stats.hypergeom(90, has.sum(), inside.sum()), (has & inside).sum()
            wanted = 2 * min(law.cdf(x - 1), law.sf(x)) + law.pmf(x)
            assert found.p_value[number][variable, level] == pytest.approx(wanted, rel=1e-8, abs=0)
            assert found.v_test[number][variable, level] * (x - law.mean()) >= 0
    wanted = np.corrcoef(records["age"], found.labels == 2)[0, 1] * 89**0.5
    assert found.v_test[2]["age", "(mean)"] == pytest.approx(wanted)
    assert "only rank" in repr(found) and "significant" not in repr(found)


def test_v_tests_stay_finite_and_smooth_with_huge_counts():
    def v(n, excess):
        return count_tests(np.array([[n / 4 + excess]]), np.array([n / 2]), np.array([n / 2]), n)[0, 0]

    assert_allclose([v(n, 3 * n**0.5 / 4) for n in (1e6, 1e7, 1e14)], 3, rtol=1e-4)
    assert 300 < v(1e5, 2.5e4) < 400


def test_counts_act_as_repeated_lines_and_weights_at_any_scale():
    lines = chimap.datasets.hair_eye_sex()
    people = lines.loc[lines.index.repeat(lines["Freq"]), ["Hair", "Eye", "Sex"]].reset_index(drop=True)
    counted, repeated = chimap.mca(lines, counts="Freq").cluster(4), chimap.mca(people, inertia="burt").cluster(4)
    assert_allclose(counted.inertia_gains, repeated.inertia_gains)
    assert_allclose(counted.v_test, repeated.v_test, atol=1e-6)
    light, heavy = (chimap.mca(lines.assign(Freq=lines["Freq"] * k), weights="Freq").cluster(4) for k in (1, 1e5))
    assert_allclose(light.v_test, heavy.v_test, atol=1e-6)
    assert abs(light.v_test).max().max() < abs(counted.v_test).max().max() / 3


@pytest.mark.parametrize("most_leaves", [5000, 100])
def test_planted_groups_are_suggested_and_found(most_leaves, monkeypatch):
    monkeypatch.setattr(clusters, "MOST_LEAVES", most_leaves)
    monkeypatch.setattr("chimap.inference.ward.FIRST_GROUPS", 60)
    random = np.random.default_rng(0)
    planted = random.integers(4, size=600)
    answers = np.where(random.random((600, 14)) < 0.85, planted[:, None], random.integers(4, size=(600, 14)))
    table = sparse.csr_array(random.poisson(1 + 30 * (planted[:, None] == np.arange(12) % 4)))
    for result in (chimap.mca(pd.DataFrame(answers)), chimap.ca(table)):
        found = result.cluster(n_components=3)
        assert found.n_clusters == found.suggested == 4
        assert_same_partition(found.labels, planted)
        assert_allclose(found.centroids, result.rows.principal[[1, 2, 3]].groupby(found.labels).mean(), atol=0.01)
        assert any("k-means" in note for note in found.notes) == (most_leaves == 100)


def test_profiles_stay_distinct_beyond_what_one_integer_can_number():
    codes = np.ones((4, 80), np.int8)
    codes[1, 0] = codes[3, 79] = 0
    assert [part.tolist() for part in clusters._distinct(tuple(codes.T))] == [[0, 1, 0, 2], [0, 1, 3]]


@pytest.mark.parametrize("of", ["rows", "columns"])
@pytest.mark.parametrize(
    "analysis",
    [
        lambda: chimap.ca(counts(8, 7) / 3, subset_rows=["r0", "r2", "r3", "r5"]),
        lambda: chimap.mca(survey(), passive={"B": ["a"]}, supplementary_columns="D", inertia="benzecri"),
    ],
    ids=["subset of shares", "specific survey"],
)
def test_clusters_pickle_export_and_draw(analysis, of):
    result = analysis()
    found = pickle.loads(pickle.dumps(result.cluster(3, of=of)))
    assert found.labels.index.equals(getattr(result, of).labels)
    assert found.centroids[1].is_monotonic_increasing
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["n_clusters"] == 3
    assert "Cluster 3" in found._repr_html_()
    for draw in (found.plot, found.plot_dendrogram):
        assert draw(ax=Figure().subplots()).collections


@pytest.mark.parametrize(
    ("options", "words"),
    [({"n_clusters": 6}, "5 leaves"), ({"n_clusters": 1}, "from 2 up"), ({"of": "cells"}, "'rows'")],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(chimap.InputError, match=words):
        chimap.ca(chimap.datasets.smoke()).cluster(**options)

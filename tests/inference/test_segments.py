"""Consolidated clusters, and their use on new people."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import survey

import chimap
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
PEOPLE, NEW = survey(300, (3, 4, 3, 3, 4)), survey(50, (3, 4, 3, 3, 4), seed=1)


def nearest(points, clusters):
    centres = clusters.centroids
    gaps = points.to_numpy()[:, None, : centres.shape[1]] - centres.to_numpy()
    return (gaps**2).sum(axis=2).argmin(axis=1) + 1


def test_consolidation_puts_each_with_the_nearest_centre_and_gains_inertia():
    result = chimap.mca(PEOPLE)
    moved, tree = (result.cluster(4, 3, consolidate=own) for own in (True, False))
    assert (moved.labels == nearest(result.rows.principal, moved)).all()
    between = [own.masses @ (own.centroids**2).sum(axis=1) for own in (moved, tree)]
    assert between[0] > between[1]


@pytest.mark.parametrize("consolidate", [True, False])
def test_the_fitted_keep_their_segments_and_the_new_get_the_nearest(consolidate):
    result = chimap.mca(PEOPLE)
    clusters = result.cluster(4, 3, consolidate=consolidate)
    assert (clusters.assign(PEOPLE) == clusters.labels).all()
    new = NEW[~NEW.apply(tuple, axis=1).isin(PEOPLE.apply(tuple, axis=1))]
    assert (clusters.assign(new) == nearest(result.project_rows(new).principal, clusters)).all()


def test_segments_go_into_the_scores_and_the_model_line_for_line():
    people = PEOPLE.assign(id=[f"p{at}" for at in range(300)])
    people.iloc[7, :5] = None
    people.to_csv("f.csv", index=False)
    for command in (
        "mca f.csv --row-labels id --cluster rows --n-clusters 4 -o fit.csv -o f.chimap",
        "project f.chimap f.csv -o new.csv",
    ):
        assert CliRunner().invoke(main, command.split()).exit_code == 0
    fitted, projected = (pd.read_csv(name, index_col=0)["cluster"] for name in ("fit.csv", "new.csv"))
    assert fitted.index.tolist() == people["id"].tolist()
    assert np.flatnonzero(fitted.isna()).tolist() == [7]
    pd.testing.assert_series_equal(projected, fitted)
    assert (chimap.load("f.chimap").flip(1).assign("f.csv").dropna() == fitted.dropna()).all()


def test_a_portrait_and_the_typical_answers_follow_the_data():
    clusters = chimap.mca(PEOPLE).cluster(3)
    for number, own in PEOPLE.groupby(clusters.labels):
        assert clusters.typical[number].tolist() == own.mode().iloc[0].tolist()
        question, answer = clusters.v_test[number].idxmax()
        assert f"({(own[question] == answer).mean():.0%} against" in clusters.portraits[number]

"""Resampling is a design crossed with a refit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import survey

import chimap
from chimap.inference.bootstrap import bootstrap
from chimap.records.survey import Survey
from chimap.sampling.designs import IndependentCases, IndependentUnits


@dataclass
class Twins:
    """A design that no method knows of: lines come in pairs."""

    pairs: int

    freedom = np.inf

    def resample(self, random, size):
        return IndependentCases(np.ones(self.pairs), self.pairs).resample(random, size).repeat(2, axis=1)

    def units_behind(self, traits):
        return np.ones(2 * self.pairs) @ traits / 2


def respondents(weights):
    return IndependentUnits.of(Survey(pd.RangeIndex(len(weights)), (), (), np.empty((len(weights), 0)), weights), 8)


def test_a_new_design_needs_no_change_to_a_method(monkeypatch):
    people = survey(400)
    twice = chimap.mca(people.loc[people.index.repeat(2)].reset_index(drop=True))
    refit = twice._refit()
    monkeypatch.setitem(vars(refit), "design", lambda purpose: Twins(400))
    widths = [
        np.sqrt(regions.sides[1][0].covariances[:, 0, 0]).mean()
        for regions in (
            bootstrap(refit, 400, 0, 0.95, 1),
            chimap.mca(people).bootstrap(400)._regions,
        )
    ]
    assert widths[0] == pytest.approx(widths[1], rel=0.05)


@pytest.mark.parametrize("design", [IndependentCases(np.array([5.0, 20, 75]), 100), respondents(np.arange(1.0, 9))])
def test_a_design_is_unbiased_and_its_noise_has_no_signal(design):
    weights, random = getattr(design, "counts", getattr(design, "weights", None)), np.random.default_rng(0)
    assert_allclose(design.resample(random, 20_000).mean(axis=0), weights, rtol=0.03)
    noise, shares = design.noise(random, 20_000, 0.5), weights / weights.sum()
    assert_allclose(noise.mean(axis=0) / noise.std(axis=0), 0, atol=0.03)
    assert_allclose(noise.var(axis=0), shares / 100 if isinstance(design, IndependentCases) else shares**2, rtol=0.05)


def test_margins_of_a_weighted_survey_are_those_of_weighted_means():
    people = survey(4000, (3, 3, 3, 3, 2))
    weights = np.where(people["E"] == "a", 1, np.random.default_rng(0).choice([1, 12], 4000, p=[0.9, 0.1]))
    result = chimap.mca(people, weights=weights, supplementary_columns="E")
    regions, scores = result.bootstrap(600).columns, result.rows.standard[1]
    for level in "ab":
        inside = pd.Series(weights * (people["E"] == level), dtype=float)
        effects = inside / inside.sum() * (scores - inside @ scores / inside.sum()) - weights / weights.sum() * scores
        margin = regions["high_1"]["E", level] - regions["principal_1"]["E", level]
        assert margin == pytest.approx(1.96 * np.sqrt(effects @ effects), rel=0.1)

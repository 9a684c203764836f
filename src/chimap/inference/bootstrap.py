"""Confidence regions for the points of a map, and intervals for its eigenvalues.

A region is meant to hold the population's profile, projected on the sample's map (Ringrose 2012). The bootstrap
imitates that error: each resample is analysed afresh, and the sample's own profiles are projected on its map.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Components, Matrix, Vector, dimensions_wanted
from chimap.errors import InputError, check_memory, check_whole
from chimap.inference.designs import Design
from chimap.inference.refits import Fits, Refit
from chimap.inference.runs import batch_size, in_batches, seeded
from chimap.notes import Note
from chimap.solutions.display import scaled

DIMENSIONS = 5
"""How many get regions by default."""
SPARE = 2
"""Further dimensions that are refitted, since one of them may swap places with the last."""
LEAST_RESAMPLES = 20
CORNERS = 72
PRIOR_CASES = 4
"""The weight of the pooled spread beside that of a point's own cases."""
UNSEEN_OVERFIT = 0.3
"""Resamples treat the sample's noise as structure, and so show too little of the overfit of a weak dimension.

This share of it is added to each error. It vanishes faster than the rest, and was set by simulation.
"""


@dataclass(frozen=True, eq=False)
class Spread:
    """A cloud with the sampling error of each point, in principal coordinates."""

    cloud: Cloud
    covariances: Matrix
    """Points by dimensions by dimensions."""
    cases: Vector


@dataclass(frozen=True, eq=False)
class Regions:
    """What a bootstrap found."""

    n: int
    seed: int
    level: float
    eigenvalues: Matrix
    """For each dimension: the estimate, and the ends of its interval."""
    sides: tuple[list[Spread], list[Spread]]
    """The active points of each side come first."""
    nouns: tuple[str, str]
    notes: tuple[Note, ...]

    def on_map(self, side: int, dims: list[int], scaling: str) -> tuple[pd.Index, Matrix, Matrix]:
        """The labels, centres and covariances of a side's points on some dimensions, given by position."""
        spreads, centres, covariances = self.sides[side], [], []
        for spread in spreads:
            ones = replace(spread.cloud, coordinates=np.ones_like(spread.cloud.coordinates))
            factors = scaled(ones, scaling, side, 1 / len(spreads[0].cloud))[:, dims]
            centres.append(spread.cloud.coordinates[:, dims] * factors)
            covariances.append(spread.covariances[:, dims][:, :, dims] * factors[:, :, None] * factors[:, None])
        labels = spreads[0].cloud.labels.append([spread.cloud.labels for spread in spreads[1:]])
        return labels, np.concatenate(centres), np.concatenate(covariances)

    def margins(self, covariances: Matrix) -> Matrix:
        """Half the width of each point's interval on each dimension."""
        return np.sqrt(np.diagonal(covariances, 0, 1, 2)) * _normal_reach(self.level)

    def curves(self, covariances: Matrix) -> Matrix:
        """Each point's closed ellipse about 0, from its 2 × 2 covariances."""
        variances, axes = np.linalg.eigh(covariances)
        radii = np.sqrt(-2 * np.log1p(-self.level) * np.maximum(variances, 0))
        angles = 2 * np.pi * (np.arange(CORNERS + 1) % CORNERS) / CORNERS
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) @ (radii[..., None] * axes.mT))


def _normal_reach(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


class _ErrorSums(NamedTuple):
    """Over resamples, for each point: how many hold it, and the sums of its errors and of their products."""

    present: Vector
    errors: Matrix
    products: Matrix


def bootstrap(design: Design, refit: Refit, n: int, seed: int, level: float, n_components: Components) -> Regions:
    """Refit `n` resamples."""
    check_whole("n", n, LEAST_RESAMPLES)
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError("bad_share", option="level", example=0.95, value=level)
    solution = refit.solution
    if not (kept := len(solution.eigenvalues)):
        raise InputError("no_dimensions", verb="bootstrap")
    count = dimensions_wanted(DIMENSIONS if n_components is None else n_components, kept)
    tracked = refit.tracked(count)
    points = sum(len(group.cases) for group in tracked)
    check_memory(6 * points * count**2, "too_many_regions", points=points, count=count)
    check_memory(3 * n * count, "too_many_draws", n=n)
    reference = (solution.columns.standard_coordinates * solution.columns.mass.to_numpy()[:, None])[:, :count]
    spectra: list[Matrix] = []
    totals: list[_ErrorSums] = []

    def draw(random: np.random.Generator, size: int) -> tuple[Matrix, list[_ErrorSums]]:
        fits = refit.fits(design.resample(random, size), count + SPARE)
        turns = _matching(fits.standard[-1].mT @ reference)
        return fits.eigenvalues[:, :count], _sums(fits, refit.observed_means(fits), turns)

    def take(batch: tuple[Matrix, list[_ErrorSums]]) -> None:
        eigenvalues, sums = batch
        spectra.append(eigenvalues)
        totals[:] = [_ErrorSums(*map(np.add, *pair)) for pair in zip(totals, sums, strict=True)] if totals else sums

    in_batches(seeded(draw, seed), take, n, batch_size(max(refit.numbers, points * count)), "Resampling")
    intervals, overfit = _eigenvalue_intervals(refit, np.concatenate(spectra), level)
    sides: tuple[list[Spread], list[Spread]] = [], []
    for group, sums in zip(tracked, totals, strict=True):
        covariances = _covariances(sums, group.cases, group.means * overfit)
        for cloud, which, stretch in group.clouds:
            sides[group.side].append(Spread(cloud, covariances[which] * np.outer(stretch, stretch), group.cases[which]))
    return Regions(int(n), int(seed), float(level), intervals, sides, solution.nouns, _notes(sides, overfit))


def _matching(likeness: Matrix) -> Matrix:
    """For each resample, the signed permutation that pairs its dimensions with the sample's, the most alike first."""
    turns, left, fits = np.zeros_like(likeness), abs(likeness), np.arange(len(likeness))
    for _ in range(likeness.shape[2]):
        theirs, ours = np.divmod(left.reshape(len(fits), -1).argmax(axis=1), likeness.shape[2])
        turns[fits, theirs, ours] = np.where(likeness[fits, theirs, ours] < 0, -1, 1)
        left[fits, theirs], left[fits, :, ours] = -1, -1
    return turns


def _sums(fits: Fits, observed: list[Matrix], turns: Matrix) -> list[_ErrorSums]:
    sums = []
    for means, truth, present in zip(fits.means, observed, fits.present, strict=True):
        errors = ((means - truth) @ turns * present[..., None]).transpose(1, 0, 2)
        sums.append(_ErrorSums(present.sum(axis=0), errors.sum(axis=1), errors.mT @ errors))
    return sums


def _eigenvalue_intervals(refit: Refit, spectra: Matrix, level: float) -> tuple[Matrix, Vector]:
    """Each eigenvalue with its interval, and the share of it that is overfit.

    Noise adds to the square of a singular value, or where there is a floor, to that of an eigenvalue's excess.
    The bootstrap finds that bias only roughly, so the interval allows for half as much again, or half as little.
    """

    def square(values: Matrix) -> Matrix:
        return values * abs(values)

    count = spectra.shape[1]
    fitted, floor = refit.eigenvalues[:count], refit.floor
    observed, drawn = (values - floor if floor else np.sqrt(values) for values in (fitted, spectra))
    bias = square(drawn).mean(axis=0) - square(observed)
    ends = np.array([[-1], [1]])
    limits = square(observed + ends * _normal_reach(level) * drawn.std(axis=0, ddof=1))
    limits += ends * abs(bias) / 2 - bias
    limits = np.clip(floor + np.sign(limits) * np.sqrt(abs(limits)) if floor else limits, 0, 1)
    intervals = np.column_stack([refit.solution.eigenvalues[:count], *map(refit.reported, limits)])
    return intervals, np.clip(spectra.mean(axis=0) / fitted - 1, 0, 1)


def _covariances(sums: _ErrorSums, counts: Vector, overfitted: Matrix) -> Matrix:
    """The mean square error of each point, which has so many cases and owes so much of its position to overfit."""
    present = np.maximum(sums.present, 1)[:, None]
    bias = sums.errors / present
    shift = bias[:, :, None] * bias[:, None]
    scatter = (sums.products / present[..., None] - shift) * (counts**2)[:, None, None]
    # A few cases may happen to agree, so each point borrows some spread from all the others.
    freedom = np.maximum(counts - 1, 0)
    pooled = scatter.sum(axis=0) / max(freedom.sum(), 1)
    scatter = (scatter + PRIOR_CASES * pooled) / (counts * (freedom + PRIOR_CASES))[:, None, None]
    return np.asarray(scatter + shift + (UNSEEN_OVERFIT * overfitted[:, :, None]) ** 2 * np.eye(bias.shape[1]))


def _notes(sides: tuple[list[Spread], list[Spread]], overfit: Vector) -> tuple[Note, ...]:
    rows, columns = ([label for own in side for label in own.cloud.labels[own.cases < 5 - 1e-9]] for side in sides)
    notes = [Note("rough_regions", side="row" if rows else "column", labels=rows + columns)] if rows or columns else []
    if weak := (np.flatnonzero(overfit[:2] > 0.5) + 1).tolist():
        notes.append(Note("noisy_regions", dims=weak))
    return tuple(notes)

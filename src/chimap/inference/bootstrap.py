"""Confidence regions for the points of a map, and intervals for its eigenvalues.

A region is meant to hold the population's profile, projected on the sample's map (Ringrose 2012). The bootstrap
imitates that error: each resample is analysed afresh, and the sample's own profiles are projected on its map.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Components, Matrix, Vector, dimensions_wanted, ratio
from chimap.errors import InputError, check_memory, check_whole
from chimap.inference.refits import Fits, Refit, Tracked, WeightedMeans
from chimap.notes import Note
from chimap.sampling.designs import Design
from chimap.sampling.runs import batch_size, in_batches, seeded
from chimap.solutions.display import scaled
from chimap.tables.units import Sampling

DIMENSIONS = 5
"""How many get regions by default."""
SPARE = 2
"""Further dimensions that are refitted, since one of them may swap places with the last."""
LEAST_RESAMPLES = 20
CORNERS = 72
"""Of the polygon that draws an ellipse."""
PRIOR_CASES = 4
"""The weight of the pooled spread beside that of a point's own cases."""
STRAY_CASES, BORROWING_CASES = 1.5, 20
"""The weight of cases of a kind that the sample of a point may have missed, such as those of a rare column.

It is halved for a point of so few cases that it borrows most of its spread anyway.
"""
THICKNESS, THICK_CASES = 0.15, 1_000
"""A long thin ellipse misses its point when the map turns a little, so this share of its mean variance is added.

The share is halved at so many cases, and vanishes with more.
"""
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
    sampling: Sampling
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
        return np.sqrt(np.diagonal(covariances, 0, 1, 2)) * _normal_quantile(self.level)

    def curves(self, covariances: Matrix) -> Matrix:
        """Each point's closed ellipse about 0, from its 2 × 2 covariances."""
        variances, axes = np.linalg.eigh(covariances)
        radii = np.sqrt(-2 * np.log1p(-self.level) * np.maximum(variances, 0))
        angles = 2 * np.pi * (np.arange(CORNERS + 1) % CORNERS) / CORNERS
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) @ (radii[..., None] * axes.mT))


def _normal_quantile(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


class _ErrorSums(NamedTuple):
    """Over resamples, for each point: how many hold it, and the sums of its errors and of their products."""

    present: Vector
    errors: Matrix
    products: Matrix

    @classmethod
    def of(cls, errors: Matrix, present: Matrix) -> _ErrorSums:
        errors = (errors * present[..., None]).transpose(1, 0, 2)
        return cls(present.sum(axis=0), errors.sum(axis=1), errors.mT @ errors)

    def plus(self, other: _ErrorSums) -> _ErrorSums:
        return _ErrorSums(*map(np.add, self, other))


def bootstrap(refit: Refit, n: int, seed: int, level: float, n_components: Components) -> Regions:
    """Refit `n` resamples."""
    check_whole("n", n, LEAST_RESAMPLES)
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError("bad_share", option="level", example=0.95, value=level)
    solution = refit.solution
    if not (kept := len(solution.eigenvalues)):
        raise InputError("no_dimensions", verb="bootstrap")
    count = dimensions_wanted(DIMENSIONS if n_components is None else n_components, kept)
    check_memory(3 * n * count, "too_many_draws", n=n)
    sides: tuple[list[Spread], list[Spread]] = [], []
    spectra, redrawn = [], refit.redrawn()
    for design, wanted in redrawn:
        tracked = refit.tracked(count, design)
        eigenvalues, totals = _refitted(design, refit, tracked, n, seed, count)
        spectra.append(_eigenvalue_intervals(refit, eigenvalues, level))
        for group, sums in zip(tracked, totals, strict=True):
            if group.side in wanted:
                covariances = _covariances(sums, group, spectra[-1][1]) * _hotelling_factor(design.freedom, level)
                sides[group.side].extend(_spreads(group, covariances))
    for placed in refit.placed(count):
        covariances = _covariances(_errors_on_fixed_map(placed.own, n, seed), placed.points, np.zeros(count))
        covariances += _errors_on_fixed_map(placed.centre, n, seed).products / n
        sides[placed.points.side].extend(
            _spreads(placed.points, covariances * _hotelling_factor(placed.own.design.freedom, level))
        )
    (intervals, overfit), sampling = spectra[0], solution.sampling
    notes = _notes(sides, overfit, sampling)
    return Regions(int(n), int(seed), float(level), intervals, sides, solution.nouns, sampling, notes)


def _refitted(
    design: Design, refit: Refit, tracked: list[Tracked], n: int, seed: int, count: int
) -> tuple[Matrix, list[_ErrorSums]]:
    """The eigenvalues of `n` resamples, and the errors of the tracked points."""
    solution, points = refit.solution, sum(len(group.cases) for group in tracked)
    check_memory(8 * points * count**2, "too_many_regions", points=points, count=count)
    reference = (solution.columns.standard_coordinates * solution.columns.mass.to_numpy()[:, None])[:, :count]
    spectra: list[Matrix] = []
    totals: list[_ErrorSums] = []

    def draw(random: np.random.Generator, size: int) -> tuple[Matrix, list[_ErrorSums]]:
        fits = refit.fits(design.resample(random, size), count + SPARE)
        turns = _alignments(fits.standard[-1].mT @ reference)
        return fits.eigenvalues[:, :count], _sums(fits, refit.observed_means(fits), turns)

    def take(batch: tuple[Matrix, list[_ErrorSums]]) -> None:
        eigenvalues, sums = batch
        spectra.append(eigenvalues)
        totals[:] = list(map(_ErrorSums.plus, totals, sums)) if totals else sums

    in_batches(seeded(draw, seed), take, n, batch_size(max(refit.numbers, points * count)), "Resampling")
    return np.concatenate(spectra), totals


def _errors_on_fixed_map(placed: WeightedMeans, n: int, seed: int) -> _ErrorSums:
    """The errors of points whose cases are redrawn while the map stands still."""
    totals: list[_ErrorSums] = []

    def means(weights: Matrix) -> tuple[Matrix, Matrix]:
        sums = weights @ placed.members
        return np.stack([ratio(weights * own @ placed.members, sums) for own in placed.coordinates.T], axis=2), sums > 0

    observed = means(placed.weights[None])[0]

    def draw(random: np.random.Generator, size: int) -> _ErrorSums:
        drawn, present = means(placed.design.resample(random, size))
        return _ErrorSums.of(drawn - observed, present)

    def take(sums: _ErrorSums) -> None:
        totals[:] = [sums.plus(totals[0]) if totals else sums]

    in_batches(seeded(draw, seed), take, n, batch_size(placed.coordinates.size), "Resampling")
    return totals[0]


def _spreads(group: Tracked, covariances: Matrix) -> Iterator[Spread]:
    for cloud, which, stretch in group.clouds:
        yield Spread(cloud, covariances[which] * np.outer(stretch, stretch), group.cases[which])


def _hotelling_factor(freedom: float, level: float) -> float:
    """Hotelling's T² over chi-square, in a plane: few units show their own spread only roughly."""
    reach = -2 * np.log1p(-level)
    return 1.0 if freedom > 1e6 else float(freedom * np.expm1(reach / max(freedom - 1, 1)) / reach)


def _alignments(likeness: Matrix) -> Matrix:
    """For each resample, the signed permutation that pairs its dimensions with the sample's, the most alike first."""
    turns, left, fits = np.zeros_like(likeness), abs(likeness), np.arange(len(likeness))
    for _ in range(likeness.shape[2]):
        theirs, ours = np.divmod(left.reshape(len(fits), -1).argmax(axis=1), likeness.shape[2])
        turns[fits, theirs, ours] = np.where(likeness[fits, theirs, ours] < 0, -1, 1)
        left[fits, theirs], left[fits, :, ours] = -1, -1
    return turns


def _sums(fits: Fits, observed: list[Matrix], turns: Matrix) -> list[_ErrorSums]:
    sides = zip(fits.means, observed, fits.present, strict=True)
    return [_ErrorSums.of((means - truth) @ turns, present) for means, truth, present in sides]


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
    limits = square(observed + ends * _normal_quantile(level) * drawn.std(axis=0, ddof=1))
    limits += ends * abs(bias) / 2 - bias
    limits = np.clip(floor + np.sign(limits) * np.sqrt(abs(limits)) if floor else limits, 0, 1)
    intervals = np.column_stack([refit.solution.eigenvalues[:count], *map(refit.reported, limits)])
    return intervals, np.clip(spectra.mean(axis=0) / fitted - 1, 0, 1)


def _covariances(sums: _ErrorSums, points: Tracked, overfit: Vector) -> Matrix:
    """The mean square error of each point, which owes a share of its position to `overfit`."""
    present, counts = np.maximum(sums.present, 1)[:, None], points.cases
    bias, identity = sums.errors / present, np.eye(len(overfit))
    shift = bias[:, :, None] * bias[:, None]
    scatter = (sums.products / present[..., None] - shift) * (counts**2)[:, None, None]
    # A few cases may happen to agree, so each point borrows some spread from all the others.
    freedom = np.maximum(counts - 1, 0)
    pooled = scatter.sum(axis=0) / max(freedom.sum(), 1)
    unmet = (STRAY_CASES * counts / (counts + BORROWING_CASES))[:, None, None]
    scatter = scatter + PRIOR_CASES * pooled + unmet * points.stray
    scatter = scatter / (counts * (freedom + PRIOR_CASES))[:, None, None]
    errors = scatter + shift + (UNSEEN_OVERFIT * (points.means * overfit)[:, :, None]) ** 2 * identity
    if len(overfit) < 2 or not points.thickened:
        return np.asarray(errors)
    thickness = THICKNESS / (1 + counts / THICK_CASES) * np.diagonal(errors, 0, 1, 2)[:, :2].mean(axis=1)
    return np.asarray(errors + thickness[:, None, None] * identity)


def _notes(sides: tuple[list[Spread], list[Spread]], overfit: Vector, sampling: Sampling) -> tuple[Note, ...]:
    rows, columns = ([label for own in side for label in own.cloud.labels[own.cases < 5 - 1e-9]] for side in sides)
    side, noun = "row" if rows else "column", "cases" if sampling.name == "cases" else "units"
    notes = [Note("rough_regions", side=side, labels=rows + columns, nouns=noun)] if rows or columns else []
    if weak := (np.flatnonzero(overfit[:2] > 0.5) + 1).tolist():
        notes.append(Note("noisy_regions", dims=weak))
    return tuple(notes)

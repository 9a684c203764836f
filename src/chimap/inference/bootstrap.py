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

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import FEWER, Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.errors import InputError, check_fits, check_whole
from chimap.inference.describe import category_roles
from chimap.inference.permutation import cases
from chimap.inference.refits import Axes, refit_of
from chimap.inference.runs import batch_size, in_batches, seeded
from chimap.methods.adjustments import adjusted
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution
from chimap.methods.scalings import scaled
from chimap.wording import listing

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
    sides: tuple[tuple[Spread, ...], tuple[Spread, ...]]
    """The active points of each side come first."""
    nouns: tuple[str, str]
    notes: tuple[str, ...]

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


class _Sums(NamedTuple):
    """Over resamples, for each point: how many hold it, and the sums of its errors and of their products."""

    present: Vector
    errors: Matrix
    products: Matrix


def bootstrap(solution: CASolution | MCASolution, n: int, seed: int, level: float, n_components: Components) -> Regions:
    """Resample the cases `n` times."""
    check_whole("n", n, LEAST_RESAMPLES)
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"level is a share between 0 and 1, such as 0.95, not {level!r}.")
    cases(solution.sample_size, "The bootstrap")
    kept = len(solution.eigenvalues)
    if not kept:
        raise InputError("This result has no dimensions, so there is nothing to bootstrap.")
    count = dimensions_wanted(DIMENSIONS if n_components is None else n_components, kept)
    points = len(solution.shares) if isinstance(solution, MCASolution) else solution.row_count + len(solution.columns)
    check_fits(f"Regions for {points:,} points in {count} dimensions", 6 * points * count**2, FEWER)
    check_fits(f"Making {n:,} resamples", 3 * n * count, "Lower n.")
    refit = refit_of(solution)
    reference = (solution.columns.standard_coordinates * solution.columns.mass.to_numpy()[:, None])[:, :count]
    spectra: list[Matrix] = []
    totals: list[_Sums] = []

    def draw(random: np.random.Generator, size: int) -> tuple[Matrix, list[_Sums]]:
        axes = refit.axes(refit.resample(random, size), min(count + SPARE, refit.most))
        return axes.eigenvalues[:, :count], _sums(
            axes, refit.observed_means(axes), _matching(axes.standard[-1].mT @ reference)
        )

    def take(batch: tuple[Matrix, list[_Sums]]) -> None:
        spectra.append(batch[0])
        totals[:] = [_Sums(*map(np.add, *pair)) for pair in zip(totals, batch[1], strict=True)] if totals else batch[1]

    in_batches(seeded(draw, seed), take, n, batch_size(max(refit.numbers, points * count)), "Resampling")
    intervals, overfit = _eigenvalue_intervals(solution, np.concatenate(spectra), level)
    if isinstance(solution, CASolution):
        clouds = [solution.rows, solution.columns]
        counts = [cloud.mass.to_numpy() * solution.test.n for cloud in clouds]
        rows, columns = (
            Spread(cloud, _covariances(sums, own, cloud.coordinates[:, :count] * overfit), own)
            for cloud, sums, own in zip(clouds, totals, counts, strict=True)
        )
        sides: tuple[tuple[Spread, ...], tuple[Spread, ...]] = (rows,), (columns,)
    else:
        sides = (), _category_spreads(solution, totals[0], overfit)
    return Regions(int(n), int(seed), float(level), intervals, sides, solution.nouns, _notes(sides, overfit))


def _matching(likeness: Matrix) -> Matrix:
    """For each resample, the signed permutation that pairs its dimensions with the sample's, the most alike first."""
    turns, left, fits = np.zeros_like(likeness), abs(likeness), np.arange(len(likeness))
    for _ in range(likeness.shape[2]):
        theirs, ours = np.divmod(left.reshape(len(fits), -1).argmax(axis=1), likeness.shape[2])
        turns[fits, theirs, ours] = np.where(likeness[fits, theirs, ours] < 0, -1, 1)
        left[fits, theirs], left[fits, :, ours] = -1, -1
    return turns


def _sums(axes: Axes, observed: list[Matrix], turns: Matrix) -> list[_Sums]:
    found = []
    for means, truth, present in zip(axes.means, observed, axes.present, strict=True):
        errors = ((means - truth) @ turns * present[..., None]).transpose(1, 0, 2)
        found.append(_Sums(present.sum(axis=0), errors.sum(axis=1), errors.mT @ errors))
    return found


def _eigenvalue_intervals(solution: CASolution | MCASolution, spectra: Matrix, level: float) -> tuple[Matrix, Vector]:
    """Each eigenvalue with its interval, and the share of it that is overfit.

    Noise adds to the square of a singular value, and in MCA to the square of an eigenvalue's excess over 1 / Q.
    The bootstrap finds that bias only roughly, so the interval allows for half as much again, or half as little.
    """

    def square(values: Matrix) -> Matrix:
        return values * abs(values)

    count = spectra.shape[1]
    fitted = (solution.row_eigenvalues if isinstance(solution, MCASolution) else solution.eigenvalues)[:count]
    floor = 1 / len(solution.active_variables) if isinstance(solution, MCASolution) else 0
    found, drawn = (values - floor if floor else np.sqrt(values) for values in (fitted, spectra))
    bias = square(drawn).mean(axis=0) - square(found)
    ends = np.array([[-1], [1]])
    limits = square(found + ends * _normal_reach(level) * drawn.std(axis=0, ddof=1))
    limits += ends * abs(bias) / 2 - bias
    limits = np.clip(floor + np.sign(limits) * np.sqrt(abs(limits)) if floor else limits, 0, 1)
    if isinstance(solution, MCASolution):
        for end in limits:
            values = adjusted(-np.sort(-end), len(solution.active_variables), solution.inertia)
            end[np.argsort(-end, kind="stable")] = np.pad(values, (0, count - len(values)))
    return np.column_stack([solution.eigenvalues[:count], *limits]), np.clip(spectra.mean(axis=0) / fitted - 1, 0, 1)


def _covariances(sums: _Sums, counts: Vector, overfitted: Matrix) -> Matrix:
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


def _category_spreads(solution: MCASolution, sums: _Sums, overfit: Vector) -> tuple[Spread, ...]:
    """Errors are found for the mean principal coordinates of a category's members, and stretched as the map is."""
    count, counts = len(overfit), solution.shares * solution.sample_size
    indicator = solution.indicator_eigenvalues[:count]
    means = solution.categories.coordinates[:, :count] * np.sqrt(indicator)
    covariances = _covariances(sums, counts, means * overfit)
    role = category_roles(solution)
    outside = indicator**-0.5 if solution.inertia == "indicator" else np.ones(count)
    parts = [
        (solution.columns, solution.active, np.sqrt(solution.eigenvalues[:count]) / indicator),
        (solution.passive_columns, role == "passive", outside),
        (solution.supplementary_columns, role == "supplementary", outside),
    ]
    return tuple(
        Spread(cloud, covariances[which] * np.outer(stretch, stretch), counts[which])
        for cloud, which, stretch in parts
        if cloud is not None
    )


def _notes(sides: tuple[tuple[Spread, ...], ...], overfit: Vector) -> tuple[str, ...]:
    rare = [label for side in sides for spread in side for label in spread.cloud.labels[spread.cases < 5 - 1e-9]]
    notes = [f"The regions of {listing(rare)} rest on fewer than 5 cases each, so they are rough."] if rare else []
    if len(weak := np.flatnonzero(overfit[:2] > 0.5) + 1):
        which = "dimensions 1 and 2" if len(weak) == 2 else f"dimension {weak[0]}"
        notes.append(f"Noise makes up most of {which}, so regions there are rough. See test_dimensions.")
    return tuple(notes)

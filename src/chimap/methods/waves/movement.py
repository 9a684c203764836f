"""Where each row lies in each wave, and whether it moved by more than chance."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, starmap
from typing import Literal, TypeAlias

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.errors import check_memory
from chimap.records.survey import Survey
from chimap.sampling.designs import IndependentUnits, indicator

Compare: TypeAlias = Literal["successive", "first", "all"]
PRIOR_UNITS = 3
"""The weight of the spread that independent cases would have, beside that of a position's own units."""
MOST_NAMED, MOST_COLUMNS = 3, 60


@dataclass(frozen=True, eq=False)
class RowWaves:
    """The rows in the waves that have them, ordered by row and then by wave."""

    rows: Vector
    waves: Vector
    counts: Matrix
    """Over the active columns."""

    @cached_property
    def profiles(self) -> Matrix:
        return np.asarray(self.counts / self.counts.sum(axis=1, keepdims=True))

    def pairs(self, compare: Compare | Literal["overall"]) -> Matrix:
        """The start and the end of each comparison. Overall ones are of a first wave with a last that is not next."""
        pairs: list[tuple[int, int]] = []
        for own in starmap(range, pairwise([0, *(np.flatnonzero(np.diff(self.rows)) + 1).tolist(), len(self.rows)])):
            every = {
                "successive": pairwise(own),
                "first": ((own[0], at) for at in own[1:]),
                "all": combinations(own, 2),
                "overall": [(own[0], own[-1])] * (len(own) > 2),
            }
            pairs += every[compare]
        return np.array(pairs, int).reshape(-1, 2)


def movement_p_values(
    places: RowWaves, pairs: Matrix, standard: Matrix, sizes: Vector, lines: Survey | None, cells: Vector | None
) -> Vector:
    """Wald tests of the differences between positions, on the dimensions of the columns' `standard` coordinates.

    `sizes` is the number of cases behind each position. With `lines`, variances are linearised by unit, and `cells`
    gives each line's cell of the places by the columns, or -1.
    """
    from scipy.special import chdtrc, fdtrc

    (start, end), count = pairs.T, standard.shape[1]
    positions = places.profiles @ standard
    pooled = places.counts[start] + places.counts[end]
    pooled /= pooled.sum(axis=1, keepdims=True)
    means = pooled @ standard
    spread = np.einsum("pj,jd,je->pde", pooled, standard, standard) - means[:, :, None] * means[:, None]
    if lines is None or cells is None:
        covariances, freedom = spread * (1 / sizes[start] + 1 / sizes[end])[:, None, None], None
    else:
        joint, units = _by_units(places, positions, standard, lines, cells)
        covariances = joint[start, :, start] + joint[end, :, end] - joint[start, :, end] - joint[end, :, start]
        # A few units may happen to agree, and they are too few to show it.
        prior = PRIOR_UNITS / (units * sizes)
        covariances += spread * (prior[start] + prior[end])[:, None, None]
        freedom = (1 / units[start] + 1 / units[end]) ** 2 / sum(
            1 / (units[own] ** 2 * np.maximum(units[own] - 1, 0.5)) for own in pairs.T
        )
    known = np.isfinite(covariances).all(axis=(1, 2))
    gaps, statistics = positions[end] - positions[start], np.full(len(pairs), np.nan)
    statistics[known] = np.einsum(
        "pd,pde,pe->p", gaps[known], np.linalg.pinv(covariances[known], hermitian=True), gaps[known]
    )
    if freedom is None:
        return np.asarray(chdtrc(count, statistics))
    within = np.maximum(freedom - count + 1, 0.5)
    return np.asarray(fdtrc(count, within, statistics * within / (count * (within + count - 1))))


def _by_units(
    places: RowWaves, positions: Matrix, standard: Matrix, lines: Survey, cells: Vector
) -> tuple[Matrix, Vector]:
    """The covariances of all the positions, as places by dimensions twice over; and the effective units of each."""
    from scipy import sparse

    (height, width), count = places.counts.shape, standard.shape[1]
    check_memory(2 * (height * count) ** 2, "too_many_positions", count=height)
    design, owners = IndependentUnits.of(lines, len(lines), cells, height * width), np.repeat(np.arange(height), width)
    shares = design.weights.reshape(height, width).sum(axis=1)
    parts = (standard[None] - positions[:, None]) / shares[:, None, None]
    columns = owners[:, None] * count + np.arange(count)
    values = sparse.csr_array((parts.ravel(), columns.ravel(), count * np.arange(height * width + 1)))
    joint = design.covariances(values).reshape(height, count, height, count)
    return joint, design.units_behind(indicator(owners, height))


def whole_space(masses: Vector) -> Matrix:
    """Standard coordinates of the columns that span every profile. None of them where the columns are too many."""
    roots = np.sqrt(masses)[:, None]
    return np.linalg.qr(roots, mode="complete")[0][:, 1:] / roots if len(masses) <= MOST_COLUMNS else roots[:, :0]


def holm(p_values: Vector) -> Vector:
    """Holm's (1979) adjustment, which holds the chance of any false finding to the level."""
    order = np.argsort(p_values, kind="stable")[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted


def directions(places: RowWaves, pairs: Matrix, standard: Matrix, masses: Vector) -> Matrix:
    """For each move: the columns that gained most in its direction, then those that lost most behind it, or -1."""
    changes = places.profiles[pairs[:, 1]] - places.profiles[pairs[:, 0]]
    # A column's part of the move is its change times its place along the line of the move.
    parts = changes * (changes @ standard @ standard.T)
    named = np.full((len(pairs), 2, MOST_NAMED), -1)
    for side, sign in enumerate((1, -1)):
        strengths = np.where(parts > 0.05 * parts.sum(axis=1, keepdims=True), sign * changes / np.sqrt(masses), 0)
        best = np.argsort(-strengths.round(12), axis=1, kind="stable")[:, :MOST_NAMED]
        named[:, side, : best.shape[1]] = np.where(np.take_along_axis(strengths, best, 1) > 0, best, -1)
    return named

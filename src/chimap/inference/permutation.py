"""The test of independence by random tables with the same margins."""

from __future__ import annotations

from functools import partial

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.errors import InputError, check_memory, check_whole
from chimap.inference.chisquare import inertia
from chimap.inference.designs import known_size
from chimap.inference.runs import p_value, simulate
from chimap.tables.table import Table

MOST_CASES = 10**9 - 1
"""The most that NumPy's hypergeometric sampler takes."""


def permutation_p_value(table: Table, sample_size: float | None, n: int, seed: int) -> float:
    """The chance of as large a chi-square, given both margins.

    Margins that are not whole at `sample_size` cases are rounded, so the test is then approximate.
    """
    check_whole("permutations", n)
    size = round(known_size(sample_size, "A permutation test"))
    if size > MOST_CASES:
        raise InputError("too_many_to_permute", size=size)
    short, long = sorted((_apportioned(table.row_masses, size), _apportioned(table.column_masses, size)), key=len)
    cells = len(short) * len(long)
    if size < 4 * cells:
        check_memory(6 * size, "permuting_too_large", size=size)
        draw, numbers = partial(_by_cases, short, long), size
    else:
        draw, numbers = partial(_by_cells, short, long), cells
    simulated = simulate(draw, n, seed, numbers=numbers, description="Permuting")
    # Both sides are 1 + chi-square / n, so that equal tables tie in spite of rounding.
    return p_value(simulated, 1 + inertia(table))


def _apportioned(masses: Vector, size: int) -> Vector:
    """Positive whole numbers that sum to `size`, by largest remainders."""
    exact = masses * size
    counts = np.floor(exact).astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: size - counts.sum()]] += 1
    return counts[counts > 0]


def _by_cases(short: Vector, long: Vector, random: np.random.Generator, size: int) -> Vector:
    """Deal the cases out afresh, at a cost that does not depend on the number of cells."""
    lines, places = (np.repeat(np.arange(len(sums)), sums) for sums in (long, short))
    cells = lines * len(short) + random.permuted(np.broadcast_to(places, (size, len(places))), axis=1)
    cells.sort(axis=1)
    starts = np.flatnonzero(np.diff(cells, prepend=-1, axis=1))
    counts, (line, place) = np.diff(starts, append=cells.size), np.divmod(cells.ravel()[starts], len(short))
    return np.bincount(starts // len(places), counts / long[line] * counts / short[place], size)


def _by_cells(short: Vector, long: Vector, random: np.random.Generator, size: int) -> Vector:
    """Split the table in halves again and again, at a cost that does not depend on the number of cases."""

    def squares(pool: Matrix, lines: Vector) -> Vector:
        if len(lines) == 1:
            return np.asarray(pool.astype(float) ** 2 @ (1 / long) / lines[0])
        first, second = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        dealt = np.array([random.multivariate_hypergeometric(own, first.sum()) for own in pool])
        return np.asarray(squares(dealt, first) + squares(pool - dealt, second))

    return squares(np.broadcast_to(long, (size, len(long))), short)

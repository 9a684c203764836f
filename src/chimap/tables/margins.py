"""What the margins of a table say of its cells, should these count independent cases."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from chimap.engine import Vector
from chimap.tables.table import Table

LEAST_SHAPES = (6, 60), (4, 240)
"""A short side and a number of cells. In a smaller table, a strong association among cases explains many zeros."""
FITTED_CELLS = range(240, 5_001)
"""At these sizes, zeros are also compared with those that the first two dimensions explain."""
_STEPS, _RANGE = 8, 64
"""Totals are grouped in eighths of a doubling, up to 2⁶⁴."""


@dataclass(frozen=True, eq=False)
class LineTotals:
    """What the choice of a test needs to know of the totals of rows, or of columns. Those of blocks add up."""

    count: int
    least: float
    inverses: float
    """The sum of their reciprocals."""
    histogram: Vector

    @classmethod
    def of(cls, sums: Vector) -> LineTotals:
        steps = np.rint(_STEPS * np.log2(sums.clip(1, 2.0**_RANGE))).astype(np.intp)
        histogram = np.bincount(steps, minlength=_STEPS * _RANGE + 1)
        return cls(len(sums), float(sums.min()) if len(sums) else np.inf, float((1 / sums).sum()), histogram)

    def __add__(self, other: LineTotals) -> LineTotals:
        least, histogram = min(self.least, other.least), self.histogram + other.histogram
        return LineTotals(self.count + other.count, least, self.inverses + other.inverses, histogram)


def line_totals(table: Table) -> tuple[LineTotals, LineTotals]:
    """Of the rows and of the columns, in the user's units."""
    return LineTotals.of(table.row_sums * table.unit), LineTotals.of(table.column_sums * table.unit)


def not_cases(
    shape: tuple[int, int], filled: int, total: float, whole: bool, totals: Callable[[], tuple[LineTotals, LineTotals]]
) -> bool:
    """Whether a table with so many `filled` cells shows signs that it does not count independent cases.

    It holds only 0 and 1; or a quarter of it is zeros, with fractions or with more zeros than Poisson counts have.
    """
    cells = shape[0] * shape[1]
    if whole and total == filled:
        return True
    if not _many_zeros(shape, filled):
        return False
    if not whole:
        return True
    sides = [side.histogram for side in totals()]
    down, across = map(np.flatnonzero, sides)
    chances = np.exp(-np.outer(2 ** (down / _STEPS), 2 ** (across / _STEPS)) / total)
    zeros, variance = (sides[0][down] @ part @ sides[1][across] for part in (chances, chances * (1 - chances)))
    # In a very sparse table the excess is small beside all the cells, but not beside those that are filled.
    return bool(cells - filled - zeros > max(min(0.03 * cells, 0.1 * (cells - zeros)), 2 * variance**0.5))


def table_not_cases(table: Table) -> bool:
    """`not_cases`, corrected for the zeros that a strong association explains or hides."""
    signs = not_cases(table.shape, table.filled, table.total, table.whole, partial(line_totals, table))
    if not table.whole or table.total == table.filled or not _many_zeros(table.shape, table.filled):
        return signs
    # The zeros of a table of agreement, or of moves, come from its diagonal.
    if table.shape[0] == table.shape[1] and 2 * table.cells.values.diagonal().sum(dtype=float) > table.row_sums.sum():
        return False
    if (cells := table.shape[0] * table.shape[1]) not in FITTED_CELLS or min(table.shape) < 6:
        return signs
    left, singular, right = np.linalg.svd(table.contingency().standardised(), full_matrices=False)
    roots = np.sqrt(np.outer(table.row_masses, table.column_masses))
    fits = (table.total * roots * (roots + left[:, :rank] * singular[:rank] @ right[:rank]) for rank in (0, 2))
    excess, remaining = (1 - table.filled / cells - np.exp(-np.maximum(fit, 0)).mean() for fit in fits)
    return bool(remaining > (min(0.0125, excess / 4) if signs else 0.05))


def _many_zeros(shape: tuple[int, int], filled: int) -> bool:
    cells = shape[0] * shape[1]
    return any(min(shape) >= side and cells >= max(least, filled / 0.75) for side, least in LEAST_SHAPES)

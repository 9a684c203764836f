"""A test for tables whose counts are not cases, such as species at sites or words in documents.

Only presence is used. It is compared with random tables that have as many presences in each row and each column,
drawn by curveball trades (Strona et al. 2014; Carstens et al. 2018).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import isqrt, prod

import numpy as np

from chimap.engine import Matrix, Vector, largest
from chimap.errors import check_memory, check_whole
from chimap.notes import Note
from chimap.sampling.runs import p_value, simulate
from chimap.sampling.verdict import LEVEL, Verdict
from chimap.tables import Table

BURN_IN, THINNING, CHAIN = 12, 3, 10
"""Rounds of trades before the first draw and between draws, and the draws that one chain gives."""
QUICK_CELLS, TRADED_CELLS = 40_000, 250_000
"""A larger table is cut down to its most variable lines: for the default test, and for one that was asked for."""


@dataclass(frozen=True, eq=False)
class Presence:
    """Where a table is not 0; or, if that is nearly everywhere, where it is above what its row and column suggest."""

    marks: Matrix
    """With no more rows than columns, and no line that is all alike."""
    partial: bool
    """Whether much that the table says is lost."""

    @classmethod
    def of(cls, table: Table, most: int) -> Presence:
        full, part = table.filled > 0.9 * prod(table.shape), _most_variable(table, most)
        values = part.cells.block(slice(0, part.shape[0]))
        marks = _above_medians(values) if full else values > 0
        while marks.size:
            rows, columns = (marks.any(axis=axis) & ~marks.all(axis=axis) for axis in (1, 0))
            if rows.all() and columns.all():
                break
            marks = marks[rows][:, columns]
        marks = marks if marks.shape[0] <= marks.shape[1] else marks.T
        return cls(np.ascontiguousarray(marks), full or part is not table or table.total > 10 * table.filled)

    @cached_property
    def _rasch(self) -> tuple[Matrix, Matrix]:
        """The chance of a presence in Rasch's model, and a scale for residuals that lets no rare line dominate."""
        rows, columns = self.marks.sum(axis=1)[:, None], self.marks.sum(axis=0)
        odds = rows * columns / rows.sum()
        for _ in range(15):
            odds *= rows / (odds / (1 + odds)).sum(axis=1, keepdims=True)
            odds *= columns / (odds / (1 + odds)).sum(axis=0)
        variances = [(odds / (1 + odds) ** 2).sum(axis=axis) for axis in (1, 0)]
        return odds / (1 + odds), np.outer(*((own + own.mean()) ** -0.5 for own in variances))

    def _spectra(self, stack: Matrix) -> Matrix:
        residuals = (stack - self._rasch[0]) * self._rasch[1]
        return np.asarray(np.linalg.eigvalsh(residuals @ residuals.mT)[:, ::-1])

    def spectra(self, n: int, seed: int) -> tuple[Vector, Matrix]:
        """The eigenvalues of the residuals: as observed, and in each of `n` random tables."""
        check_whole("n", n)
        check_memory(2 * n * len(self.marks), "too_many_draws", n=n)
        if not self.marks.size:
            return np.zeros(1), np.zeros((n, 1))

        def draw(random: np.random.Generator, size: int) -> Matrix:
            stack, drawn = np.repeat(self.marks[None], size, axis=0), []
            for rounds in (BURN_IN, *[THINNING] * (CHAIN - 1)):
                for _ in range(rounds):
                    _trade(stack, random)
                drawn.append(self._spectra(stack))
            return np.stack(drawn, axis=1)

        chains = simulate(draw, -(-n // CHAIN), seed, numbers=self.marks.size * 2, description="Trading presences")
        return self._spectra(self.marks[None])[0], chains.reshape(-1, len(self.marks))[:n]

    def p_values(self, count: int, n: int, seed: int) -> Vector:
        """For each of `count` dimensions. Real ones displace those of noise, so each meets noise half a rank higher."""
        observed, drawn = self.spectra(n, seed)
        noise = (drawn + np.column_stack([drawn[:, :1], drawn[:, :-1]])) / 2
        p_values = [p_value(own, value) for own, value in zip(noise.T[:count], observed, strict=False)]
        return np.maximum.accumulate(p_values + [1.0] * count)[:count]

    @cached_property
    def quick(self) -> tuple[Verdict, bool]:
        """The verdict from as many draws as are quick to make, and whether a second dimension passes."""
        n = int(np.clip(3e6 // max(self.marks.size, 1), 60, 500)) // 20 * 20 - 1
        first, second = self.p_values(2, n, 0)
        few = min(self.marks.sum(), (~self.marks).sum()) < 30 or len(self.marks) < 5
        return Verdict(float(first), Note("by_presence"), bool(self.partial or few)), bool(second <= LEVEL)


def _most_variable(table: Table, most: int) -> Table:
    """The lines whose presences vary most. Choosing by the margins keeps the test exact, since it holds them fixed."""
    if prod(table.shape) <= most:
        return table
    present = table.cells.values > 0
    short = min(*table.shape, isqrt(most))
    sizes = (short, most // short) if table.shape[0] <= table.shape[1] else (most // short, short)
    shares = [present.sum(axis=1 - axis) / table.shape[1 - axis] for axis in (0, 1)]
    return table.take(*(np.sort(largest(own * (1 - own), size)) for own, size in zip(shares, sizes, strict=True)))


def _above_medians(values: Matrix) -> Matrix:
    """The signs of the residuals of Tukey's median polish of the logarithms."""
    logs = np.log(values + values[values > 0].min() / 2)
    for axis in (1, 0) * 6:
        logs -= np.median(logs, axis=axis, keepdims=True)
    return logs > 1e-9


def _trade(stack: Matrix, random: np.random.Generator) -> None:
    """Pair the rows of each table, and deal out afresh the columns that only one of a pair has."""
    order, half = random.permutation(stack.shape[1]), stack.shape[1] // 2
    sides = order[:half], order[half : 2 * half]
    first, second = (stack.take(side, axis=1) for side in sides)
    free = np.flatnonzero(first ^ second)
    # One sort shuffles within every pair: by the pair, then at random, with the mark in the last bit.
    keys = (free // stack.shape[2] << 32) | (random.integers(2**31, size=len(free)) << 1) | first.ravel()[free]
    keys.sort()
    dealt = (keys & 1).astype(bool)
    first.ravel()[free], second.ravel()[free] = dealt, ~dealt
    stack[:, sides[0]], stack[:, sides[1]] = first, second

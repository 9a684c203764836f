"""Pearson's test of independence, for independent cases: by its distribution, by random tables or by a bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from chimap.engine import Matrix, Sparse, Vector, costs
from chimap.errors import InputError, check_memory, check_whole
from chimap.notes import Note
from chimap.sampling.designs import known_size
from chimap.sampling.runs import p_value, simulate
from chimap.sampling.verdict import Verdict, cantelli_bound, chi2_tail, is_weak
from chimap.tables import Table
from chimap.tables.margins import LineTotals, line_totals
from chimap.tables.units import Sampling
from chimap.wording import p_text

MOST_CASES = 10**9 - 1
"""The most that NumPy's hypergeometric sampler takes."""


def inertia(table: Table) -> float:
    """Chi-square over n."""
    matrix = table.contingency()
    total = float(table.row_masses @ matrix.squared_distances())
    return total if total > (2 * matrix.noise) ** 2 else 0.0


def mutual_information(table: Table) -> float:
    """G² over 2n."""
    rows, columns = table.row_masses, table.column_masses
    if isinstance(table.cells, Sparse) and table.cells.squares is not None:
        cells = table.cells.values.tocoo(copy=False)
        shares = cells.data / table.row_sums.sum()
        return float(shares @ np.log(shares / rows[cells.row] / columns[cells.col]))
    matrix = table.contingency()

    def work(part: slice) -> float:
        # The departures sum to 0, and taking them off keeps the digits of a nearly independent table.
        departures = matrix.block(part)
        terms = (1 + departures) * np.log1p(np.maximum(departures, np.nextafter(-1, 0))) - departures
        return float(rows[part] @ terms @ columns)

    return max(0.0, float(table.cells.sum_parts(work)))


def expected_counts(table: Table, n: float) -> Matrix:
    """The counts that independence implies for `n` cases."""
    check_memory(table.shape[0] * table.shape[1], "too_many_cells", what="The expected counts")
    return np.outer(n * table.row_masses, table.column_masses)


def _moments(totals: tuple[LineTotals, LineTotals], total: float, n: float) -> tuple[float, float]:
    """The exact mean and variance of chi-square given both margins (Haldane 1940; Dawson 1954)."""
    n, sizes = max(n, 4), [side.count for side in totals]
    df, spread = prod(size - 1 for size in sizes), [(n - size) * (size - 1) / (n - 1) for size in sizes]
    uneven = [(total * side.inverses - side.count**2) / (n - 2) for side in totals]
    variance = 2 * n / (n - 3) * (spread[0] - uneven[0]) * (spread[1] - uneven[1]) + n**2 / (n - 1) * prod(uneven)
    return df * n / (n - 1), max(variance, 1e-9)


def chi2_holds(totals: tuple[LineTotals, LineTotals], total: float, n: float) -> bool:
    """Whether no expected count is very small, or the cells are so many and so even that it does not matter."""
    df, (mean, variance) = prod(side.count - 1 for side in totals), _moments(totals, total, n)
    least = n * prod(side.least / total for side in totals)
    if least >= 2.5 or (least >= 1 and df >= 4 and n >= 5 * prod(side.count for side in totals)):
        return True
    return df >= 30 and n**2 >= 100 * df and abs((mean + 1.645 * variance**0.5 - df) / (2 * df) ** 0.5 - 1.645) < 0.06


def cases_verdict(
    table: Table | None, inertia: float, totals: tuple[LineTotals, LineTotals], total: float, n: float
) -> Verdict:
    """By the chi-square distribution where that holds; otherwise by random tables, or by Cantelli's inequality."""
    df, (mean, variance) = prod(side.count - 1 for side in totals), _moments(totals, total, n)
    weak = is_weak(mean / n, variance / n / n)
    if chi2_holds(totals, total, n):
        return Verdict(chi2_tail(n * inertia, df), Note("by_chi_square"), weak)
    bound = cantelli_bound(n * inertia, mean, variance)
    if bound < 1e-4:
        return Verdict(bound, Note("by_bound"))
    if table is None:
        return Verdict(None, Note("no_test_in_chunks"))
    cells = prod(table.shape)
    draws = min(2000, int(costs.QUICK / costs.random_table(n, cells, min(table.shape))))
    if draws < 40 or not 1.5 <= n <= MOST_CASES:
        return Verdict(bound, Note("by_bound"), weak=True)
    drawn = permutation_p_value(table, n, draws - 1, 0, mid=True)
    return Verdict(bound, Note("by_bound")) if bound < drawn else Verdict(drawn, Note("by_permutation"), weak)


def banner_verdict(questions: Sequence[Table], n: float) -> Verdict:
    """The least p-value of several questions put to the same people, times their number (Bonferroni)."""
    scale, verdicts = n / max(table.total for table in questions), []
    for table in questions:
        figures = inertia(table), line_totals(table), table.total, scale * table.total
        verdicts.append(cases_verdict(table if len(questions) <= 8 else None, *figures))
    least = min((own.p_value for own in verdicts if own.p_value is not None), default=1.0)
    weak = all(own.weak or own.p_value is None for own in verdicts)
    return Verdict(min(1.0, len(questions) * least), Note("by_questions", count=len(questions)), weak)


def permutation_p_value(table: Table, sample_size: float | None, n: int, seed: int, *, mid: bool = False) -> float:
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
    return p_value(simulated, 1 + inertia(table), mid=mid)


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


@dataclass(frozen=True, eq=False)
class ChiSquare:
    """Pearson's statistic for a whole table, with no continuity correction."""

    shape: tuple[int, int]
    inertia: float
    total: float
    sample_size: float | None

    @property
    def n(self) -> float:
        return self.sample_size or self.total

    @property
    def chi2(self) -> float:
        return self.n * self.inertia

    @property
    def df(self) -> int:
        return (self.shape[0] - 1) * (self.shape[1] - 1)

    @property
    def cramers_v(self) -> float:
        return float(np.sqrt(self.inertia / (min(self.shape) - 1)))

    def sentences(self, verdict: Verdict, sampling: Sampling) -> list[str]:
        """The statistic and the test."""
        effect = f"Cramér's V = {self.cramers_v:.3f}"
        chi2 = f"{self.chi2:,.1f}" if self.chi2 < 1e15 else f"{self.chi2:.4g}"
        statistic = f"Chi-square = {chi2} on {self.df:,} df"
        if verdict.test.code == "by_chi_square" and verdict.p_value is not None:
            return [f"{statistic}, {p_text(verdict.p_value)}. {effect}."]
        return [
            f"{statistic}. " * (self.sample_size is not None) + f"{effect}.",
            verdict.sentence(sampling.words("counted case")),
        ]

"""Pearson's test of independence, by its distribution or by random tables, and the residuals behind it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chimap.engine import Matrix, Sparse, Vector
from chimap.errors import InputError, check_memory, check_whole
from chimap.inference.designs import known_size
from chimap.inference.runs import p_value, simulate
from chimap.notes import Note
from chimap.tables import Table
from chimap.wording import p_text

MOST_CASES = 10**9 - 1
"""The most that NumPy's hypergeometric sampler takes."""


def chi2_tail(statistic: float, df: float) -> float:
    """The chance of a larger chi-square."""
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic))


@dataclass(frozen=True)
class ChiSquare:
    """The test of a whole table, with no continuity correction."""

    shape: tuple[int, int]
    inertia: float
    total: float
    sample_size: float | None
    """None where the cells are not counts and the user gave no size. There is then no p-value."""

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
    def p_value(self) -> float | None:
        return None if self.sample_size is None else chi2_tail(self.chi2, self.df)

    @property
    def cramers_v(self) -> float:
        return float(np.sqrt(self.inertia / (min(self.shape) - 1)))

    @property
    def sentence(self) -> str:
        """The test in one line."""
        effect = f"Cramér's V = {self.cramers_v:.3f}"
        if self.p_value is None:
            return Note("no_p_value", effect=effect)
        chi2 = f"{self.chi2:,.1f}" if self.chi2 < 1e15 else f"{self.chi2:.4g}"
        return f"Chi-square = {chi2} on {self.df:,} df, {p_text(self.p_value)}. {effect}."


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
    """Under independence."""
    check_memory(table.shape[0] * table.shape[1], "too_many_cells", what="The expected counts")
    return np.outer(n * table.row_masses, table.column_masses)


def residuals(table: Table, n: float, *, adjusted: bool = False) -> Matrix:
    """Pearson's (O - E) / √E, or Haberman's adjusted residuals, whose variance is 1 under independence."""
    check_memory(table.shape[0] * table.shape[1], "too_many_cells", what="The residuals")
    values = table.contingency().standardised() * np.sqrt(n)
    if adjusted:
        values /= np.sqrt(1 - table.row_masses)[:, None]
        values /= np.sqrt(1 - table.column_masses)
    return values


def small_cells(row_masses: Vector, column_masses: Vector, n: float) -> Vector:
    """How many expected counts are below 5, and how many below 1."""
    short, long = sorted((row_masses, column_masses), key=len)
    if n * short.min(initial=1) * long.min(initial=1) >= 5:
        return np.zeros(2, int)
    ordered = np.sort(long)
    return np.array([np.searchsorted(ordered, least * (1 - 1e-12) / (n * short)).sum() for least in (5, 1)])


def small_count_notes(small: Vector, shape: tuple[int, int]) -> list[Note]:
    """A note where the table fails Cochran's (1954) rule for the chi-square approximation."""
    cells = shape[0] * shape[1]
    if small[0] <= 0.2 * cells and not small[1]:
        return []
    count, least = (small[0], 5) if small[0] > 0.2 * cells else (small[1], 1)
    return [Note("small_expected", least=least, count=count, size=cells)]


def test_notes(table: Table, sample_size: float | None) -> list[Note]:
    """What to know about the p-value of a table in memory."""
    if sample_size is None:
        return []
    return small_count_notes(small_cells(table.row_masses, table.column_masses, sample_size), table.shape)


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

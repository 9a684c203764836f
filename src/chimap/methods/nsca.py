"""Non-symmetric correspondence analysis (Lauro and D'Ambra 1984): rows predict columns."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal, Unpack

import numpy as np

from chimap.engine import Components, Matrix, Vector, Weighted, decompose, dimensions_wanted
from chimap.frames import Data, Weights
from chimap.labels import Labels
from chimap.layout import Section
from chimap.notes import Note
from chimap.results import method
from chimap.results.table import TableResult
from chimap.sampling.verdict import Verdict, chi2_tail
from chimap.solutions.table import TableSolution
from chimap.tables import Table, Totals, active_part, as_cells
from chimap.tables.bases import Base
from chimap.tables.crosstab import Crossing
from chimap.tables.ticks import TickOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class NSCASolution(TableSolution):
    method = "nsca"
    title = "Non-symmetric correspondence analysis"
    close = ("predict the columns alike", "gain and lose in the same rows")

    @property
    def tau(self) -> float:
        return self.total_inertia / (1 - float((self.margin(1).masses ** 2).sum()))

    def overall_test(self) -> Verdict:
        """Where chi-square holds, tau itself is tested, as a scaled chi-square (Satterthwaite 1946)."""
        verdict = (
            Verdict(1.0, Note("by_chi_square")) if self.table is None and self.sample_size else super().overall_test()
        )
        if verdict.test.code != "by_chi_square":
            return verdict
        c = self.margin(1).masses
        trace, square = 1 - c @ c, c @ c - 2 * (c**3).sum() + (c @ c) ** 2
        statistic = (self.sample_size or 0) * self.total_inertia * trace / square
        return replace(verdict, p_value=chi2_tail(statistic, (self.row_count - 1) * trace**2 / square))

    def matrix(self, lines: Table, axis: int) -> Weighted:
        if not axis:
            return _departures(lines, self.margin(1).masses)
        # A new column's share of each row's active cases, less its share of all of them.
        r, scale = self.margin(0).masses, lines.unit / self.total
        matrix = Weighted.centred(lines.cells, column_weights=r, row_scale=scale, column_scale=1 / r, centre=1.0)
        return replace(matrix, left=scale * lines.row_sums[:, None])

    def fitted(self, departures: Matrix) -> Matrix:
        return np.asarray(self.total * self.margin(0).masses[:, None] * (self.margin(1).masses + departures))

    def figures(self) -> dict[str, object]:
        return super().figures() | {"tau": self.tau} | self.test_figures()

    def tests(self) -> list[Section]:
        tau = f"Goodman and Kruskal's tau = {self.tau:.4f}"
        test = self.verdict.sentence(self.sampling.words("counted case"))
        meaning = f"Knowing the row removes {self.tau:.1%} of the errors in guessing the column."
        return [Section("test", "How well rows predict columns", [f"{tau}.", meaning, test])]


def _departures(table: Table, average: Vector) -> Weighted:
    return Weighted.centred(table.cells, row_weights=table.row_masses, row_scale=1 / table.row_sums, centre=average)


class NSCAResult(TableResult):
    """The result of `nsca`."""

    _solution: NSCASolution

    @property
    def tau(self) -> float:
        """Goodman and Kruskal's tau: the share of errors in guessing the column that knowing the row removes."""
        return self._solution.tau


@method()
def nsca(
    table: Data,
    n_components: Components = None,
    *,
    row: Labels | None = None,
    column: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    missing: Literal["level", "drop"] = "level",
    unit: Hashable = "detect",
    strata: Hashable | None = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    totals: Totals = "detect",
    sample_size: float | None = None,
    base: Base = None,
    **ticks: Unpack[TickOptions],
) -> NSCAResult:
    """Non-symmetric correspondence analysis, for a table whose rows predict its columns.

    It decomposes the numerator of tau, which is made of the row profiles less their average, with every column weighted
    1. The arguments are as in `ca`.
    """
    table, unit = Crossing(row, column, counts, weights, missing, unit, strata, ticks).applied(table)
    cells = as_cells(table, exclude=(exclude_rows, exclude_columns))
    active = active_part(
        cells, supplementary_rows, supplementary_columns, totals=totals, sample_size=sample_size, unit=unit, base=base
    )
    counts, count = active.table, dimensions_wanted(n_components, min(active.table.shape) - 1)
    axes = decompose(_departures(counts, counts.column_masses), count, counts.rows, counts.columns)
    return NSCAResult(NSCASolution.of(active, axes))

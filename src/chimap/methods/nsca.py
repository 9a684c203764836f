"""Non-symmetric correspondence analysis (Lauro and D'Ambra 1984): rows predict columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from chimap.engine import Components, Matrix, Vector, Weighted, decompose, dimensions_wanted
from chimap.frames import Data
from chimap.inference.chisquare import chi2_tail
from chimap.labels import Labels
from chimap.layout import Section
from chimap.notes import Note
from chimap.results import method
from chimap.results.table import TableResult
from chimap.solutions.table import TableSolution
from chimap.tables import Table, Totals, active_part
from chimap.wording import p_text


@dataclass(frozen=True, eq=False, kw_only=True)
class NSCASolution(TableSolution):
    method = "nsca"
    title = "Non-symmetric correspondence analysis"
    close = ("predict the columns alike", "gain and lose in the same rows")

    @property
    def tau(self) -> float:
        """Goodman and Kruskal's: the share of errors in guessing the column that knowing the row removes."""
        return self.total_inertia / (1 - float((self.margin(1).masses ** 2).sum()))

    @property
    def p_value(self) -> float | None:
        """Of tau, as a scaled chi-square whose first two moments match (Satterthwaite 1946)."""
        if self.sample_size is None:
            return None
        c = self.margin(1).masses
        trace, square = 1 - c @ c, c @ c - 2 * (c**3).sum() + (c @ c) ** 2
        statistic = self.sample_size * self.total_inertia * trace / square
        return chi2_tail(statistic, (self.row_count - 1) * trace**2 / square)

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
        return super().figures() | {"tau": self.tau, "p_value": self.p_value}

    def tests(self) -> list[Section]:
        tau = f"Goodman and Kruskal's tau = {self.tau:.4f}"
        test = Note("no_p_value", effect=tau) if self.p_value is None else f"{tau}, {p_text(self.p_value)}."
        meaning = f"Knowing the row removes {self.tau:.1%} of the errors in guessing the column."
        return [Section("test", "How well rows predict columns", [test, meaning])]


def _departures(table: Table, average: Vector) -> Weighted:
    return Weighted.centred(table.cells, row_weights=table.row_masses, row_scale=1 / table.row_sums, centre=average)


class NSCAResult(TableResult):
    """A non-symmetric correspondence analysis."""

    _solution: NSCASolution

    @property
    def tau(self) -> float:
        """Goodman and Kruskal's: the share of errors in guessing the column that knowing the row removes."""
        return self._solution.tau

    @property
    def p_value(self) -> float | None:
        """Of `tau`. None for cells that are not counts, unless `sample_size` was given."""
        return self._solution.p_value


@method()
def nsca(
    table: Data,
    n_components: Components = None,
    *,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    totals: Totals = "detect",
    sample_size: float | None = None,
) -> NSCAResult:
    """Non-symmetric correspondence analysis, where the rows predict the columns.

    It decomposes the numerator of tau: row profiles less their average, with every column weighted 1. Arguments are as
    in `ca`.
    """
    active = active_part(table, supplementary_rows, supplementary_columns, totals=totals, sample_size=sample_size)
    counts, count = active.table, dimensions_wanted(n_components, min(active.table.shape) - 1)
    axes = decompose(_departures(counts, counts.column_masses), count, counts.rows, counts.columns)
    return NSCAResult(NSCASolution.of(active, axes))

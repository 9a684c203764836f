"""Non-symmetric correspondence analysis (Lauro and D'Ambra 1984): rows predict columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.decompose import decompose
from chimap.engine.weighted import Weighted
from chimap.methods.independence import chi2_tail
from chimap.methods.twoway import TableSolution, table_fields
from chimap.tables.active import Active
from chimap.tables.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class NSCASolution(TableSolution):
    method = "nsca"
    title = "Non-symmetric correspondence analysis"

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
        return chi2_tail(
            self.sample_size * self.total_inertia * trace / square, (self.row_count - 1) * trace**2 / square
        )

    def matrix(self, lines: Table, axis: int) -> Weighted:
        return _departures(lines, self.margin(1).masses)

    def fitted(self, departures: Matrix) -> Matrix:
        return np.asarray(self.total * self.margin(0).masses[:, None] * (self.margin(1).masses + departures))


def _departures(table: Table, average: Vector) -> Weighted:
    return Weighted.centred(table.cells, row_weights=table.row_masses, row_scale=1 / table.row_sums, centre=average)


def nsca(active: Active, n_components: Components) -> NSCASolution:
    """Decompose the numerator of tau: row profiles less their average, with every column weighted 1."""
    table = active.table
    count = dimensions_wanted(n_components, min(table.shape) - 1)
    found = decompose(_departures(table, table.column_masses), count, table.rows, table.columns)
    return NSCASolution(**table_fields(active, found))

"""A whole method in one file: Rao's (1995) Hellinger analysis, a PCA of the roots of the row profiles."""

from dataclasses import dataclass

import numpy as np

from chimap.engine import Components, Dense, Weighted, decompose, dimensions_wanted
from chimap.layout import Section
from chimap.results import method
from chimap.results.table import TableResult
from chimap.solutions import saved
from chimap.solutions.table import TableSolution
from chimap.tables import active_part


@dataclass(frozen=True, eq=False, kw_only=True)
class HellingerSolution(TableSolution):
    method = "hellinger"
    title = "Hellinger analysis"
    nouns = ("plots", "plants")
    close = ("share their common plants", "")

    power: float = saved("power")
    centre: np.ndarray = saved("centre")

    def matrix(self, lines, axis):
        return Weighted.centred(Dense(_roots(lines, self.power)), centre=self.centre)

    def figures(self):
        return super().figures() | {"power": self.power}

    def tests(self):
        return [Section("test", "The transformation", [f"Profiles were raised to {self.power}."])]


class HellingerResult(TableResult):
    _solution: HellingerSolution


def _roots(table, power):
    return (table.dense() / table.row_sums[:, None]) ** power


@method()
def hellinger(table, n_components: Components = None, *, power: float = 0.5) -> HellingerResult:
    """Hellinger analysis of a table.

    Args:
        power: What each share is raised to.
    """
    active = active_part(table)
    counts, roots = active.table, _roots(active.table, power)
    centre = counts.row_masses @ roots
    matrix = Weighted.centred(Dense(roots), row_weights=counts.row_masses, centre=centre)
    axes = decompose(matrix, dimensions_wanted(n_components, min(counts.shape) - 1), counts.rows, counts.columns)
    return HellingerResult(HellingerSolution.of(active, axes, power=power, centre=centre))

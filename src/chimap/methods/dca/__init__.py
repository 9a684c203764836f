"""Detrended correspondence analysis (Hill and Gauch 1980)."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Decomposition, Matrix, Vector, own_threads
from chimap.errors import InputError, check_memory, check_whole
from chimap.frames import Data
from chimap.labels import Labels
from chimap.methods.ca.solution import block_notes
from chimap.methods.dca.gradients import Community, gradients
from chimap.results import by_dimension, method
from chimap.results.table import TableResult
from chimap.sampling.chisquare import inertia
from chimap.solutions import Association, Inertias, ValueTable, saved
from chimap.solutions.members import Members
from chimap.solutions.table import TableSolution
from chimap.tables import Table, Totals, active_part, as_cells
from chimap.tables.downweighting import downweighted


@dataclass(frozen=True, eq=False, kw_only=True)
class DCASolution(TableSolution):
    """Scores are in standard deviations of turnover. Each cloud has its own variances in place of eigenvalues."""

    method = "dca"
    title = "Detrended correspondence analysis"
    nouns = ("sites", "species")
    scalings = ("symmetric",)

    ratios: Vector = saved("eigenvalues")
    """The variance of the sites over that of the species."""
    decorana_values: Vector = saved("decorana_values")
    lengths: Vector = saved("axis_lengths")

    @property
    def eigenvalues(self) -> Vector:
        return self.ratios

    def test_second(self) -> bool | None:
        """With no second gradient, the sites' scores are mostly what rescaling has made of the first."""
        return False if self.decorana_values[1] < self.ratios[1] / 4 else None

    def placed(self, lines: Table, axis: int) -> Cloud:
        if axis:
            raise InputError("not_in_dca", what="place new species")
        averages = lines.cells.product(self.columns.coordinates) / lines.row_sums[:, None]
        return Cloud(lines.rows, averages, self.ratios * self.columns.eigenvalues)

    def fitted(self, departures: Matrix) -> Matrix:
        raise InputError("not_in_dca", what="give the table back")

    def inertias(self) -> list[Inertias]:
        length = self.lengths[0] if len(self.lengths) else 0
        ends = "few or no" if length > 3 else "only some" if length > 2 else "many"
        words = (
            f"The first gradient is {length:.1f} standard deviations (SD) long, "
            f"so sites at its two ends tend to share {ends} species."
        )
        return [Inertias(self.ratios, self.total_inertia, "Eigenvalues", lengths=self.lengths, footnote=words)]

    def map_caption(self) -> str:
        return (
            "Detrended map, in standard deviations (SD) of species turnover. Sites that are 4 apart share almost no "
            "species. Each site lies at the mean of its species, and each species where it is most abundant."
        )

    def association(self) -> Association:
        return Association(self.sides(), pairings=False)

    def members(self, side: int, count: int) -> Members:
        variances = (self.columns if side else self.rows).eigenvalues
        return replace(super().members(side, count), eigenvalues=variances, total_inertia=float(variances.sum()))

    def figures(self) -> dict[str, object]:
        return super().figures() | self.test_figures()

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("decorana_values", by_dimension(self.decorana_values, "value").to_frame())]


class DCAResult(TableResult):
    """The result of `dca`. The `principal` coordinates are the scores, in standard deviations of species turnover.

    Each eigenvalue is the variance of the sites over that of the species. They do not add up, so there are no
    percentages.
    """

    _solution: DCASolution

    @property
    def axis_lengths(self) -> pd.Series:
        """The range of the sites' scores on each dimension. At about 4, the sites at the ends share no species."""
        return by_dimension(self._solution.lengths, "axis_length")

    @property
    def decorana_values(self) -> pd.Series:
        """The eigenvalues of the detrending step, which Hill's program reports. The first is that of CA."""
        return by_dimension(self._solution.decorana_values, "decorana_value")


@method("dca species.csv --downweight --fit-variables sites.csv -o map.png")
def dca(
    table: Data,
    n_components: int = 4,
    *,
    downweight: bool = False,
    segments: int = 26,
    rescaling_cycles: int = 4,
    unit: Hashable = "rows",
    supplementary_rows: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    totals: Totals = "detect",
) -> DCAResult:
    """Detrended correspondence analysis, which takes the arch out of a long gradient and measures its length.

    The other arguments are as in `ca`.

    Args:
        table: The sites by the species, in any form that `ca` takes. A sparse table stays sparse.
        n_components: How many dimensions to find.
        downweight: Give rare species less weight.
        segments: How many parts each dimension is cut into, to take its trend out of the later ones.
        rescaling_cycles: How many times each dimension is stretched towards an even turnover of species. It may be 0.
    """
    check_whole("n_components", n_components)
    check_whole("segments", segments, 2)
    check_whole("rescaling_cycles", rescaling_cycles, 0)
    check_memory(4 * segments**2, "dense_too_large")
    cells = as_cells(table, exclude=(exclude_rows, exclude_columns))
    active = active_part(cells, supplementary_rows, totals=totals, unit=unit)
    active = downweighted(active) if downweight else active
    counts, count = active.table, min(n_components, min(active.table.shape) - 1)
    with own_threads(counts.cells.stored):
        found = list(gradients(Community.of(counts), count, segments, rescaling_cycles))
    clouds = []
    for side, name in ((counts, "sites"), (counts.T, "species")):
        scores = np.reshape([getattr(own, name) for own in found], (-1, side.shape[0])).T
        clouds.append(Cloud(side.rows, scores, side.row_masses @ scores**2, None, side.row_masses))
    sites, species = clouds
    values = np.array([own.value for own in found])
    solution = DCASolution.of(
        active,
        Decomposition(sites, species, inertia(counts), [], "lanczos"),
        block_notes(counts, values),
        ratios=sites.eigenvalues / species.eigenvalues,
        decorana_values=values,
        lengths=np.ptp(sites.coordinates, axis=0),
    )
    return DCAResult(solution)

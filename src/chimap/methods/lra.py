"""Weighted log-ratio analysis (Lewi 1976; Greenacre and Lewi 2009)."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Literal, Unpack

import numpy as np

from chimap.engine import EPSILON, Components, Dense, Matrix, Vector, Weighted, decompose, dimensions_wanted
from chimap.errors import InputError
from chimap.frames import Data, Weights
from chimap.labels import Labels
from chimap.layout import Section
from chimap.results import method
from chimap.results.table import TableResult
from chimap.sampling.table import TableSample
from chimap.solutions import saved
from chimap.solutions.table import TableSolution
from chimap.tables import Table, Totals, active_part, as_cells
from chimap.tables.bases import Base
from chimap.tables.crosstab import Crossing
from chimap.tables.ticks import TickOptions


@dataclass(frozen=True, eq=False, kw_only=True)
class LRASolution(TableSolution):
    method = "lra"
    title = "Weighted log-ratio analysis"
    close = ("have similar ratios", "have similar ratios")

    pseudo_count: float = saved("pseudo_count")
    row_effects: Vector | None = saved("row_effects", None, of_rows=True)
    """The main effects of the log-linear model, with weighted mean 0."""
    column_effects: Vector = saved("column_effects")
    level: float = saved("mean_logarithm")

    def matrix(self, lines: Table, axis: int) -> Weighted:
        masses, effects = self.margin(1 - axis).masses, self.row_effects if axis else self.column_effects
        assert effects is not None
        logs = np.log(_positive(lines.T, self.pseudo_count).T if axis else _positive(lines, self.pseudo_count))
        return Weighted.centred(Dense(logs - (logs @ masses)[:, None]), column_weights=masses, centre=effects)

    def fitted(self, departures: Matrix) -> Matrix:
        assert self.row_effects is not None
        logs = self.level + self.row_effects[:, None] + self.column_effects + departures
        return np.asarray(np.exp(logs) - self.pseudo_count)

    @cached_property
    def sample(self) -> TableSample:
        """The cells as they were counted."""
        sample = super().sample
        if not self.pseudo_count:
            return sample
        cells = np.maximum(sample.table.dense() - self.pseudo_count, 0)
        return replace(sample, table=Table.of(cells, sample.table.rows, sample.table.columns))

    def figures(self) -> dict[str, object]:
        return super().figures() | self.test_figures()

    def tests(self) -> list[Section]:
        if self.sample_size is None and self.verdict.p_value is None:
            return []
        return [Section("test", "Test of independence", [self.verdict.sentence(self.sampling.words("counted case"))])]

    def about(self) -> list[str]:
        return super().about() + [f"{self.pseudo_count:g} was added to every cell."] * bool(self.pseudo_count)


class LRAResult(TableResult):
    """The result of `lra`."""

    _solution: LRASolution


def _positive(table: Table, pseudo_count: float) -> Matrix:
    cells = table.dense()
    cells += pseudo_count
    if not cells.all():
        zeros = np.flatnonzero(cells == 0)
        row, column = divmod(int(zeros[0]), cells.shape[1])
        raise InputError("zero_cell", row=table.rows[row], column=table.columns[column], count=len(zeros))
    return cells


@method()
def lra(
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
    pseudo_count: float = 0.0,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    totals: Totals = "detect",
    base: Base = None,
    **ticks: Unpack[TickOptions],
) -> LRAResult:
    """Weighted log-ratio analysis of a table of positive numbers.

    It decomposes the logarithms less their row and column means, all weighted by the masses. The other arguments are as
    in `ca`.

    Args:
        pseudo_count: A number to add to every cell, since a zero has no logarithm.
    """
    if not (isinstance(pseudo_count, Real) and 0 <= pseudo_count < np.inf):
        raise InputError("bad_pseudo_count", value=pseudo_count)
    table, unit = Crossing(row, column, counts, weights, missing, unit, strata, ticks).applied(table)
    cells = as_cells(table, exclude=(exclude_rows, exclude_columns))
    active = active_part(cells, supplementary_rows, supplementary_columns, totals=totals, unit=unit, base=base)
    logs, rows, columns = _positive(active.table, pseudo_count), active.table.rows, active.table.columns
    if pseudo_count:
        active = replace(active, table=Table.of(logs.copy(), rows, columns))
    r, c = active.table.row_masses, active.table.column_masses
    means = np.log(logs, out=logs) @ c
    logs -= means[:, None]
    effects, level = r @ logs, float(r @ means)
    matrix = Weighted.centred(Dense(logs), row_weights=r, column_weights=c, centre=effects)
    matrix = replace(matrix, inherited_noise=4 * EPSILON * (1 + float(abs(means).max())))
    axes = decompose(matrix, dimensions_wanted(n_components, min(logs.shape) - 1), rows, columns)
    model = {"row_effects": means - level, "column_effects": effects, "level": level}
    return LRAResult(LRASolution.of(active, axes, (), pseudo_count=float(pseudo_count), **model))

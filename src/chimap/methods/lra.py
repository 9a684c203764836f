"""Weighted log-ratio analysis (Lewi 1976; Greenacre and Lewi 2009)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np

from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.decompose import decompose
from chimap.engine.storage import Dense
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.methods.twoway import TableSolution, table_fields
from chimap.tables.active import Active
from chimap.tables.table import Table
from chimap.wording import plural, quote


@dataclass(frozen=True, eq=False, kw_only=True)
class LRASolution(TableSolution):
    method = "lra"
    title = "Weighted log-ratio analysis"

    pseudo_count: float
    effects: tuple[Vector | None, Vector]
    """The main effects of the log-linear model, for rows and for columns, each with weighted mean 0."""
    level: float
    """The weighted mean of all the logarithms."""

    def matrix(self, lines: Table, axis: int) -> Weighted:
        masses, effects = self.margin(1 - axis).masses, self.effects[1 - axis]
        assert effects is not None
        logs = np.log(_positive(lines.T, self.pseudo_count).T if axis else _positive(lines, self.pseudo_count))
        return Weighted.centred(Dense(logs - (logs @ masses)[:, None]), column_weights=masses, centre=effects)

    def without_rows(self) -> Self:
        return replace(super().without_rows(), effects=(None, self.effects[1]))

    def fitted(self, departures: Matrix) -> Matrix:
        assert self.effects[0] is not None
        return np.asarray(
            np.exp(self.level + self.effects[0][:, None] + self.effects[1] + departures) - self.pseudo_count
        )


def _positive(table: Table, pseudo_count: float) -> Matrix:
    cells = table.dense()
    cells += pseudo_count
    if not cells.all():
        zeros = np.flatnonzero(cells == 0)
        row, column = divmod(int(zeros[0]), cells.shape[1])
        raise InputError(
            f"Row {quote(table.rows[row])}, column {quote(table.columns[column])} holds 0, which has no logarithm "
            f"({plural(len(zeros), 'such cell')} in all). "
            "Set pseudo_count to add a small number, such as 0.5, to every cell."
        )
    return cells


def lra(active: Active, n_components: Components, pseudo_count: float) -> LRASolution:
    """Decompose the logarithms less their row and column means, all weighted by the masses."""
    if not (isinstance(pseudo_count, Real) and 0 <= pseudo_count < np.inf):
        raise InputError(f"pseudo_count must be a number from 0 up, not {pseudo_count!r}.")
    logs = _positive(active.table, pseudo_count)
    if pseudo_count:
        active = replace(active, table=Table.of(logs.copy(), active.table.rows, active.table.columns))
    table, r, c = active.table, active.table.row_masses, active.table.column_masses
    means = np.log(logs, out=logs) @ c
    logs -= means[:, None]
    effects, level = r @ logs, float(r @ means)
    matrix = Weighted.centred(Dense(logs), row_weights=r, column_weights=c, centre=effects)
    matrix = replace(matrix, inherited_noise=4 * EPSILON * (1 + float(abs(means).max())))
    found = decompose(matrix, dimensions_wanted(n_components, min(table.shape) - 1), table.rows, table.columns)
    return LRASolution(
        **table_fields(active, found), pseudo_count=float(pseudo_count), effects=(means - level, effects), level=level
    )

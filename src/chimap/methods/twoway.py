"""What the analyses of a two-way table share."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import pandas as pd

from chimap.chunks.base import Chunks, InMemory, Mapped
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import Decomposition, project
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.methods.solution import Solution
from chimap.records.survey import Unseen
from chimap.tables.active import Active, new_counts
from chimap.tables.blocks import open_blocks
from chimap.tables.table import Table

NO_ASSOCIATION = "There is no association: all the rows have the same profile, so there are no dimensions to show."


@dataclass(frozen=True, eq=False)
class Margin:
    """The rows, or the columns, of the active table."""

    labels: pd.Index
    masses: Vector
    given: pd.Index
    """With those that took no part, as the user gave them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSolution(Solution):
    """An analysis of a table of counts."""

    table: Table | None
    """The whole active table. None where it was streamed, or left out of a saved model."""
    margins: tuple[Margin | None, Margin]
    """Rows are None exactly where `table` is."""
    total: float
    sample_size: float | None

    def matrix(self, lines: Table, axis: int) -> Weighted:
        """This method's matrix for rows (axis 0), or for columns (axis 1) given as rows."""
        raise NotImplementedError

    def fitted(self, departures: Matrix) -> Matrix:
        """The counts that an approximation of this method's matrix stands for."""
        raise NotImplementedError

    def margin(self, axis: int) -> Margin:
        if (margin := self.margins[axis]) is None:
            raise self._no_table()
        return margin

    @property
    def held_table(self) -> Table:
        """`table`, or an error that says why there is none."""
        if self.table is None:
            raise self._no_table()
        return self.table

    def _no_table(self) -> InputError:
        if self.rows_withheld:
            return InputError("This needs the table, and the saved model does not hold it. Analyse the table again.")
        return InputError("This needs the whole table, which was read in chunks. Analyse a table that is in memory.")

    def placed(self, lines: Table, axis: int) -> Cloud:
        """Rows, or columns given as rows, as supplementary points."""
        other = self.rows if axis else self.columns
        return project(self.matrix(lines, axis), lines.rows, other.standard_coordinates, self.eigenvalues)

    def project(self, new: Any, axis: int) -> Cloud:
        """A user's new rows or columns, matched by label."""
        other = self.margin(1 - axis)
        return self.placed(new_counts(new, axis, other.labels, other.given), axis)

    def projection(self, new: Any, unseen: Unseen = "error", row_labels: Hashable | None = None) -> Chunks[Cloud]:
        if (blocks := open_blocks(new)) is None:
            return InMemory(self.project(new, 0))
        return Mapped(blocks.chunks, partial(self.without_rows().project, axis=0))

    def without_rows(self) -> Self:
        notes = tuple(note for note in self.notes if not re.search(r"\brows? '", note))
        return replace(super().without_rows(), table=None, margins=(None, self.margins[1]), notes=notes)


def table_fields(
    active: Active, found: Decomposition, *notes: str, no_dimensions: str = NO_ASSOCIATION
) -> dict[str, Any]:
    """The fields that every `TableSolution` fills in the same way."""
    table = active.table
    return {
        "held_rows": found.rows,
        "columns": found.columns,
        "row_count": len(found.rows),
        "total_inertia": found.total_inertia,
        "table": table,
        "margins": (
            Margin(table.rows, table.row_masses, active.given[0]),
            Margin(table.columns, table.column_masses, active.given[1]),
        ),
        "total": table.total,
        "sample_size": active.sample_size,
        "notes": (*active.notes, *notes, *(found.notes if len(found.rows.eigenvalues) else [no_dimensions])),
    }

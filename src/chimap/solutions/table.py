"""What the analyses of a two-way table share."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory, Mapped
from chimap.engine import Cloud, Decomposition, Matrix, Sparse, Vector, Weighted, project
from chimap.errors import refuse_unused
from chimap.frames import Data
from chimap.notes import Note
from chimap.records.survey import Survey, Unseen
from chimap.sampling.table import TableSample
from chimap.sampling.verdict import Verdict
from chimap.solutions.base import Solution, saved
from chimap.solutions.members import (
    NOMINAL_CASES,
    GroupCounts,
    GroupTotals,
    Members,
    PairedPoints,
    Pairs,
    sizes_by_group,
)
from chimap.tables import Table
from chimap.tables.active import Active, new_counts
from chimap.tables.blocks import open_blocks
from chimap.tables.units import Respondents, Sampling
from chimap.wording import count_text, counted_noun, quote, text


@dataclass(frozen=True, eq=False)
class Margin:
    """The rows, or the columns, of the active table."""

    labels: pd.Index
    masses: Vector
    given: pd.Index
    """With those that took no part, as the user gave them."""
    bases: Vector | None = None
    """Where the cells were percentages of each of these lines: the count that 1 stood for in it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSolution(Solution):
    """An analysis of a table of counts."""

    maps_table: ClassVar[bool] = True
    """Whether the dimensions describe the table itself, so that a report shows its cells."""

    table: Table | None = saved("table", None, of_rows=True)
    """The whole active table. None where it was streamed, or left out of a saved model."""
    row_margin: Margin | None = saved("row_margin", None, of_rows=True)
    column_margin: Margin = saved("column_margin")
    total: float = saved("total")
    supplementary_tables: tuple[Table | None, Table | None] | None = saved("supplementary_tables", None, of_rows=True)
    """The cells of the supplementary rows; and those of the supplementary columns, as rows."""
    records: Survey | None = field(default=None, metadata={"of_rows": True})
    """The lines behind a table with a design. They are never saved, since the table gives no one away and they do."""
    cell_sizes: Matrix | None = saved("cell_sample_sizes", None, of_rows=True)
    respondents: Respondents | None = saved("respondents", None)
    questions: tuple[Table, ...] | None = saved("banner_questions", None, of_rows=True)
    excluded_columns: tuple[str, ...] = saved("excluded_columns", ())
    downweights: Vector | None = saved("downweights", None)

    @classmethod
    def of(cls, active: Active, axes: Decomposition, notes: Sequence[Note] = (), **own: Any) -> Self:
        """From the decomposition of an active table, with the method's `own` fields. It places supplementary lines."""
        table = active.table
        solution = cls(
            held_rows=axes.rows,
            solver=axes.solver,
            columns=axes.columns,
            row_count=len(axes.rows),
            total_inertia=axes.total_inertia,
            table=table,
            row_margin=Margin(table.rows, table.row_masses, active.given[0], active.bases[0]),
            column_margin=Margin(table.columns, table.column_masses, active.given[1], active.bases[1]),
            total=table.total,
            sample_size=active.sample_size,
            sampling=active.sampling,
            records=active.lines,
            questions=active.questions,
            respondents=active.respondents,
            excluded_columns=active.excluded_columns,
            downweights=active.downweights,
            supplementary_tables=active.supplementary if any(active.supplementary) else None,
            notes=(*active.notes, *notes, *(axes.notes if len(axes.rows.eigenvalues) else [cls.no_dimensions()])),
            **own,
        )
        rows, columns = (
            None if lines is None else solution.placed(lines, axis) for axis, lines in enumerate(active.supplementary)
        )
        return replace(solution, supplementary_rows=rows, supplementary_columns=columns)

    @staticmethod
    def no_dimensions() -> Note:
        return Note("no_association")

    def matrix(self, lines: Table, axis: int) -> Weighted:
        """The method's matrix for rows (axis 0), or for columns (axis 1) given as rows. By default, CA's."""
        return lines.contingency(self.margin(1 - axis).masses, columns=self.shown(1 - axis))

    def fitted(self, departures: Matrix) -> Matrix:
        """The counts that an approximation of `matrix` stands for."""
        return np.asarray(np.outer(self.total * self.rows.mass, self.columns.mass) * (1 + departures))

    def shown(self, axis: int) -> Vector | slice:
        """The rows or columns of the table that are in the clouds."""
        return slice(None)

    @property
    def shape(self) -> tuple[int, int]:
        """Of the whole active table."""
        return self.row_count, len(self.columns)

    @property
    def is_subset(self) -> bool:
        return self.shape != (self.row_count, len(self.columns))

    def margin(self, axis: int) -> Margin:
        return self.column_margin if axis else self.required(self.row_margin)

    @property
    def held_table(self) -> Table:
        """`table`, or an error that says why there is none."""
        return self.required(self.table)

    @cached_property
    def sample(self) -> TableSample:
        return TableSample(
            self.held_table, self.sampling, self.sample_size, self.records, self.cell_sizes, None, self.questions
        )

    def overall_test(self) -> Verdict:
        return Verdict(None, Note("no_test_in_chunks")) if self.table is None else self.sample.verdict

    def without_rows(self) -> Self:
        return replace(super().without_rows(), respondents=self.respondents and replace(self.respondents, rows=None))

    def with_rows(self) -> Self:
        designed = self.sampling.designed and self.table is not None
        return replace(super().with_rows(), cell_sizes=self.sample.cell_sizes if designed else None)

    def placed(self, lines: Table, axis: int) -> Cloud:
        """Rows, or columns given as rows, as supplementary points."""
        other = self.rows if axis else self.columns
        return project(self.matrix(lines, axis), lines.rows, other.standard_coordinates, self.eigenvalues)

    def project(self, new: Data, axis: int) -> Cloud:
        """A user's new rows or columns, matched by label. They are percentages if the fitted cells were."""
        other = self.margin(1 - axis)
        lines = new_counts(new, axis, other.labels, other.given, self.excluded_columns)
        if other.bases is not None:
            lines = Table.of(lines.dense() * other.bases, lines.rows, lines.columns)
        return self.placed(lines, axis)

    def projection(self, new: Data, unseen: Unseen | None, row_labels: Hashable | None) -> Chunks[Cloud]:
        refuse_unused("the analyses of records", unseen=unseen, row_labels=row_labels)
        if (blocks := open_blocks(new)) is None:
            return InMemory(self.project(new, 0))
        return Mapped(blocks.chunks, partial(self.without_rows().project, axis=0))

    def _variables(self) -> list[Hashable]:
        return [margin and margin.labels.name for margin in (self.row_margin, self.column_margin)]

    def about(self) -> list[str]:
        sides = zip(self.shape, self.nouns, self._variables(), strict=True)
        sizes = (f"{count:,} {noun}" + f" ({text(name)})" * (name is not None) for count, noun, name in sides)
        if self.respondents is not None:
            return [f"{' by '.join(sizes)}, {self.respondents.sentence(self.sampling.weighted, self.sample_size)}"]
        counted = self.sample_size == self.total
        size = "" if counted or self.sample_size is None else f", sample size {count_text(self.sample_size)}"
        if self.downweights is not None and (rare := int((self.downweights < 1).sum())):
            size += f", after downweighting {rare:,} of the {self.nouns[1]}"
        return [f"{' by '.join(sizes)}, {'n =' if counted else 'total'} {count_text(self.total)}{size}."]

    def sides(self) -> str:
        return " and ".join(map(quote, self._variables())) if all(self._variables()) else super().sides()

    def row_noun(self) -> str:
        if not (name := self._variables()[0]) or str(name).lower() in ("row", "rows", "index"):
            return self.nouns[0]
        return counted_noun(text(name)) or f"{quote(name)} groups"

    def subject(self) -> str:
        return " by ".join(map(text, self._variables())) if all(self._variables()) else ""

    def pairs(self, side: int) -> Pairs | None:
        if self.table is None:
            return None
        sides = []
        for axis, (table, cloud) in enumerate([(self.table, self.rows), (self.table.T, self.columns)]):
            places = np.arange(table.shape[0])[self.shown(axis)]
            sides.append(PairedPoints(cloud, table.row_masses[places], places, np.broadcast_to(axis, len(places))))
        table = self.table.T if side else self.table
        fetch, cost = table.cells.values.__getitem__, table.cells.stored / table.shape[0]
        own, others = sides[side], sides[1 - side]
        sizes = self.sample.cell_sizes
        sizes = sizes.T if side and sizes is not None else sizes
        return Pairs(side, own, others, fetch, table.row_sums.sum(), self.total, sizes, cost)

    def members(self, side: int, count: int) -> Members:
        self.required(self.table)
        return super().members(side, count)

    def group_totals(self, side: int, groups: Vector, size: int) -> GroupTotals:
        """Rows are described by the columns, and the reverse."""
        from scipy import sparse

        table, n = self.held_table.T if side else self.held_table, self.sample_size or NOMINAL_CASES
        places, shown = np.arange(table.shape[0])[self.shown(side)], self.shown(1 - side)
        scale = np.full(len(places), n / table.row_sums.sum())
        members = sparse.csr_array((scale, (groups, places)), (size, table.shape[0]))
        sums = table.cells.sum_parts(lambda rows: members[:, rows] @ table.cells.part(rows))
        inside, totals = (sums if isinstance(sums, np.ndarray) else sums.toarray()).T[shown], table.column_masses[shown]
        extra = np.zeros(len(totals), bool)
        effective, sample = None, self.sample
        if self.sampling != Sampling() and sample.units is not None:
            by_line = np.full(table.shape[0], -1)
            by_line[places] = groups
            by_cell = by_line[sample.cells.coords[side]]
            traits = Sparse(sample.traits(1 - side))
            effective = self.required(sizes_by_group(sample.units, traits, by_cell, size))[shown]
        return [GroupCounts(table.columns[shown], inside, n * totals, members @ table.row_sums, n, extra, effective)]

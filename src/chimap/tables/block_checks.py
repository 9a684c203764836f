"""The checks of a table, for one that is read in blocks: a tally holds what they need."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, Mapped
from chimap.engine.arrays import Vector, ratio
from chimap.errors import InputError, check_choice
from chimap.files.file import Cells
from chimap.labels import Labels, aligned
from chimap.notes import Note
from chimap.tables.active import check_sample_size, check_size
from chimap.tables.cells import as_cells
from chimap.tables.table import Table, checked
from chimap.tables.totals import TOTALS, EndLines, Totals, percentage_note, total_line


@dataclass(frozen=True, eq=False)
class BlockFilter:
    """Which lines of each block take part."""

    column_labels: Labels | None = None
    columns: pd.Index | None = None
    totals: tuple[tuple[Hashable, Vector], ...] = ()
    """The label and cells of each row that holds totals."""

    def whole(self, cells: Cells) -> Table:
        """A block, checked, with its empty rows still in it."""
        table = checked(as_cells(cells, None, self.column_labels))
        if self.columns is not None:
            table = table.take(columns=aligned(table.columns, self.columns, "column", "a block", table.columns))
        keep = np.ones(table.shape[0], bool)
        for label, sums in self.totals:
            # Labels may repeat from block to block, but a row of totals is like no other.
            for at in np.flatnonzero(table.rows == label).tolist():
                keep[at] = not np.allclose(table.row(at) * table.unit, sums, rtol=1e-12, atol=0)
        return table.take(keep)

    def narrowed(self, columns: pd.Index, kept: Vector) -> BlockFilter:
        """With only some of its present columns."""
        return BlockFilter(self.column_labels, columns[kept], tuple((label, row[kept]) for label, row in self.totals))

    def active(self, cells: Cells) -> Table:
        table = self.whole(cells)
        return table.take(table.row_sums > 0)


@dataclass(frozen=True, eq=False)
class BlockSummary:
    """Of some blocks' rows that are not empty."""

    count: int
    sums: Vector
    largest: Vector
    whole: bool
    stored: int
    extreme_rows: Table
    """The first row, the last, and between them those that come closest to refuting a column of totals."""
    empty: int
    empty_labels: pd.Index
    """The first few."""

    @classmethod
    def of(cls, selection: BlockFilter, cells: Cells) -> BlockSummary:
        given = selection.whole(cells)
        table, empty = given.take(given.row_sums > 0), given.rows[given.row_sums == 0]
        largest = EndLines.of(table).largest() if table.shape[0] else table.column_sums
        sums = table.column_sums * table.unit
        return cls(
            table.shape[0],
            sums,
            largest * table.unit,
            table.whole,
            table.cells.stored,
            _extreme_rows(table),
            len(empty),
            empty[:5],
        )

    def __add__(self, other: BlockSummary) -> BlockSummary:
        mine, theirs = self.extreme_rows, other.extreme_rows
        if not mine.columns.equals(theirs.columns):
            raise InputError("blocks_differ", first=mine.columns, second=theirs.columns)
        both = Table.of(np.vstack([mine.dense(), theirs.dense()]), mine.rows.append(theirs.rows), mine.columns)
        return BlockSummary(
            self.count + other.count,
            self.sums + other.sums,
            np.maximum(self.largest, other.largest),
            self.whole and other.whole,
            self.stored + other.stored,
            _extreme_rows(both),
            self.empty + other.empty,
            self.empty_labels.append(other.empty_labels)[:5],
        )


def _extreme_rows(table: Table) -> Table:
    height, width = table.shape
    chosen = [*range(min(8, height)), height - 1] if height else []
    if height:
        ends = np.zeros((width, 2))
        ends[0, 0] = ends[-1, 1] = 1
        lines, sums = table.cells.product(ends), table.row_sums[:, None]
        gaps = abs(2 * lines - sums)
        for scores in (gaps, ratio(gaps, sums), -ratio(lines, sums), sums, -sums):
            chosen += scores.argmax(axis=0).tolist()
    part = table.take(np.unique(np.array(chosen, int)))
    return Table.of(part.dense(), part.rows, part.columns)


@dataclass(frozen=True, eq=False)
class ActiveBlocks:
    """The active part of a table that is read in blocks."""

    blocks: Chunks[Table]
    summary: BlockSummary
    columns: pd.Index
    given: pd.Index
    sums: Vector
    sample_size: float | None
    notes: tuple[Note, ...]


def active_blocks(
    chunks: Chunks[Cells], totals: Totals, sample_size: float | None, column_labels: Labels | None
) -> ActiveBlocks:
    """One pass, and one more for each line of totals that is left out."""
    check_choice("totals", totals, TOTALS)
    check_sample_size(sample_size)
    selection, notes, given = BlockFilter(column_labels), list[Note](), None
    while True:
        summary = chunks.fold(partial(BlockSummary.of, selection))
        used, columns = summary.sums > 0, summary.extreme_rows.columns
        given = columns if given is None else given
        check_size(
            (summary.count + summary.empty * (not summary.count), int(used.sum() or len(used))), summary.sums.sum()
        )
        sample = summary.extreme_rows.take(columns=used)
        rows = replace(
            EndLines.of(sample), count=summary.count, sums=summary.sums[used], largest=summary.largest[used].copy
        )
        if total := total_line(EndLines.of(sample.T), "column", totals):
            selection = selection.narrowed(columns, columns != sample.columns[total[0]])
        elif total := total_line(rows, "row", totals):
            line = sample.rows[total[0]], summary.extreme_rows.dense()[total[0]]
            selection = replace(selection, totals=(*selection.totals, line))
        else:
            break
        notes.append(total[1])
    if summary.empty > len(summary.empty_labels):
        notes.append(Note("many_empty_rows", count=summary.empty, rows=summary.empty_labels))
    elif summary.empty:
        notes.append(Note("empty_lines", side="row", labels=summary.empty_labels))
    if not used.all():
        notes.append(Note("empty_lines", side="column", labels=columns[~used]))
        selection = selection.narrowed(columns, used)
    sums = summary.sums[used]
    by_column = Table.of(
        np.vstack([sample.dense(), np.maximum(sums - sample.column_sums, 0)]).T,
        sample.columns,
        pd.RangeIndex(sample.shape[0] + 1),
    )
    if note := percentage_note(sample, ["row"]) or percentage_note(by_column, ["column"]):
        notes.append(note)
    elif sample_size is None and summary.whole:
        sample_size = float(sums.sum())
    return ActiveBlocks(
        Mapped(chunks, selection.active), summary, sample.columns, given, sums, sample_size, tuple(notes)
    )

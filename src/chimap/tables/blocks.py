"""A table with too many rows to hold: opening it in blocks, and checking it from their tally."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, Mapped, OnCluster, Partitions, Streamed, is_dask, is_dask_frame
from chimap.engine import DenseOrSparse, Vector, ratio, spans
from chimap.errors import InputError, check_choice
from chimap.files import sources
from chimap.files.advice import reading_options
from chimap.files.file import Batch, Cells, File, as_file
from chimap.files.formats import format_of
from chimap.frames import Data
from chimap.labels import Labels, aligned
from chimap.notes import Note
from chimap.progress import progress
from chimap.records.lines import Lines
from chimap.tables.active import check_sample_size
from chimap.tables.cells import as_cells
from chimap.tables.delivered import check_size
from chimap.tables.margins import LineTotals, not_cases
from chimap.tables.table import Table, checked
from chimap.tables.totals import TOTALS, EndLines, Totals, percentage_note, total_line
from chimap.tables.units import Sampling, table_sampling

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Blocks:
    """Blocks of whole rows, all with the same columns."""

    chunks: Chunks[Cells]
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class MemoryMap(Chunks[Cells]):
    """The rows of a memory-mapped array."""

    values: np.memmap
    stamp: tuple[int, ...]

    def _check(self) -> None:
        if sources.stamp(str(self.values.filename)) != self.stamp:
            raise InputError("source_changed", source=str(self.values.filename))

    def map(self, work: Callable[[Cells], T]) -> Iterator[T]:
        self._check()
        height, width = self.values.shape
        with progress(height, "rows", "Reading") as advance:
            for rows in spans(slice(0, height), max(1, sources.BATCH_CELLS // width)):
                yield work(_array_cells(self.values[rows], rows.start))
                advance(rows.stop - rows.start)
        self._check()


def open_blocks(data: Data | OnCluster) -> Blocks | None:
    """A Dask array, or a memory map or Parquet source that is large. None for what is to be held whole."""
    if is_dask(data):
        return Blocks(_dask_blocks(data))
    if isinstance(data, np.memmap) and data.filename and data.ndim == 2:
        large = data.size >= sources.LARGE_CELLS and data.shape[0] > data.shape[1]
        path = os.fspath(data.filename)
        return Blocks(MemoryMap(data, sources.stamp(path)), (path,)) if large else None
    file, on_cluster = (data.file, True) if isinstance(data, OnCluster) else (as_file(data), False)
    if file is None:
        return None
    if not (on_cluster or sources.is_pattern(file) or (sources.is_large(file) and format_of(file) == "parquet")):
        return None
    lines = Streamed.of(file, on_cluster, records=False)
    if other := next((part for part in lines.parts if part.kind != "parquet"), None):
        raise InputError("blocks_not_parquet", source=other.path)
    for option in reading_options(file).keys() - {"empty", "na"}:
        raise InputError("option_in_blocks", option=option, source=str(file.path))
    return Blocks(Mapped(lines, partial(_line_cells, file)), lines.paths)


def _dask_blocks(data: dd.DataFrame | da.Array) -> Chunks[Cells]:
    if is_dask_frame(data):
        from dask.dataframe.utils import make_meta

        tasks = data.to_delayed()
        return Partitions(tasks, [0] * len(tasks), _frame_cells, make_meta(data).index)
    if data.ndim != 2:
        raise InputError("not_two_way", kind="Dask array", count=data.ndim)
    if np.isnan(data.shape).any():
        data = data.copy().compute_chunk_sizes()
    import dask

    tasks = [dask.delayed(_side_by_side)(list(row)) for row in data.to_delayed()]
    return Partitions(tasks, np.cumsum([0, *data.chunks[0][:-1]]).tolist(), _array_cells, pd.Index([], dtype="int64"))


def _side_by_side(blocks: list[Any]) -> DenseOrSparse:
    blocks = [block.to_scipy_sparse() if hasattr(block, "to_scipy_sparse") else block for block in blocks]
    if len(blocks) == 1 or isinstance(blocks[0], np.ndarray):
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)
    from scipy import sparse

    return sparse.hstack(blocks, format="csr")


def _array_cells(values: DenseOrSparse, start: int) -> Cells:
    return replace(as_cells(values), rows=pd.RangeIndex(start, start + values.shape[0]))


def _frame_cells(frame: pd.DataFrame, start: int) -> Cells:
    return as_cells(frame)


def _line_cells(file: File, batch: Batch) -> Cells:
    lines = Lines(batch)
    frame = pd.DataFrame({name: lines[name].series.array for name in batch.names}, lines.labels(None), copy=False)
    cells = replace(as_cells(frame), where=batch.where)
    if file.empty != "zero" or not isinstance(cells.values, pd.DataFrame):
        return cells
    words = {name: object for name, kind in cells.values.dtypes.items() if kind.kind not in "iuf"}
    return replace(cells, values=cells.values.astype(words).fillna(0))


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
    filled: int
    row_totals: LineTotals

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
            table.filled,
            LineTotals.of(table.row_sums * table.unit),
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
            self.filled + other.filled,
            self.row_totals + other.row_totals,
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
    sampling: Sampling
    totals: tuple[LineTotals, LineTotals]


def active_blocks(
    chunks: Chunks[Cells], totals: Totals, sample_size: float | None, column_labels: Labels | None, unit: Hashable
) -> ActiveBlocks:
    """One pass, and one more for each line of totals that is left out."""
    check_choice("totals", totals, TOTALS)
    check_sample_size(sample_size)
    selection, notes, given = BlockFilter(column_labels), list[Note](), None
    while True:
        summary = chunks.fold(partial(BlockSummary.of, selection))
        used, columns = summary.sums > 0, summary.extreme_rows.columns
        given = columns if given is None else given
        check_size((summary.count or summary.empty, int(used.sum() or len(used))), summary.sums.sum())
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
    with_rest = np.vstack([sample.dense(), np.maximum(sums - sample.column_sums, 0)])
    by_column = Table.of(with_rest.T, sample.columns, pd.RangeIndex(len(with_rest)))
    margins, shape = (summary.row_totals, LineTotals.of(sums)), (summary.count, len(sums))
    signs = partial(not_cases, shape, summary.filled, float(sums.sum()), summary.whole, lambda: margins)
    sampling = table_sampling(None, unit, sample_size, signs)
    if note := percentage_note(sample, ["row"]) or percentage_note(by_column, ["column"]):
        notes.append(note)
    elif sample_size is None and sampling.unit == "cases" and summary.whole:
        sample_size = float(sums.sum())
    blocks = Mapped(chunks, selection.active)
    return ActiveBlocks(blocks, summary, sample.columns, given, sums, sample_size, tuple(notes), sampling, margins)

"""Opening a table with too many rows to hold, in blocks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, Mapped
from chimap.chunks.partitions import Partitions, is_dask, is_dask_frame
from chimap.chunks.streams import OnCluster, Streamed
from chimap.engine.arrays import DenseOrSparse
from chimap.engine.threads import spans
from chimap.errors import InputError
from chimap.files import sources
from chimap.files.file import Batch, Cells, File, as_file
from chimap.files.formats import format_of
from chimap.frames import Data
from chimap.progress import progress
from chimap.records.lines import Lines
from chimap.tables.cells import as_cells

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
    if file is None or not (on_cluster or sources.is_pattern(file) or sources.is_large(file)):
        return None
    if not (on_cluster or sources.is_pattern(file) or format_of(file) == "parquet"):
        return None
    lines = Streamed.of(file, on_cluster, records=False)
    if other := next((part for part in lines.parts if part.kind != "parquet"), None):
        raise InputError("blocks_not_parquet", source=other.path)
    if file.decimal is not None:
        raise InputError("decimal_in_blocks", source=str(file.path))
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
    frame = pd.DataFrame({name: lines.series(name).array for name in lines.names}, lines.labels(None), copy=False)
    cells = replace(as_cells(frame), where=batch.where)
    if file.empty != "zero" or not isinstance(cells.values, pd.DataFrame):
        return cells
    words = {name: object for name, kind in cells.values.dtypes.items() if kind.kind not in "iuf"}
    return replace(cells, values=cells.values.astype(words).fillna(0))

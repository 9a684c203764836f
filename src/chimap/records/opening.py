"""Opening records of any kind."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, InMemory, Mapped
from chimap.chunks.partitions import Partitions, is_dask, is_dask_frame
from chimap.chunks.streams import OnCluster, Streamed
from chimap.errors import InputError
from chimap.files import sources
from chimap.files.file import Batch, File, as_file
from chimap.files.levels import tidy_levels
from chimap.frames import Data, as_arrow, with_index
from chimap.labels import Labels, check_unique, positions
from chimap.records.lines import Lines
from chimap.records.survey import Roles
from chimap.records.tally import Tidy

if TYPE_CHECKING:
    import dask.dataframe as dd


@dataclass(frozen=True, eq=False)
class Records:
    """Records whose column names are known, and whose lines may be yet to read."""

    names: pd.Index
    chunks: Callable[[Roles], Chunks[Lines]]
    """The lines, with at least the columns that a roles needs."""
    held: Lines | None = None
    paths: tuple[str, ...] = ()
    tidy: Tidy | None = None
    """For levels that come as they were typed."""
    ignore_case: bool = False
    """Whether levels match those of a fit in spite of their letter case."""

    @classmethod
    def in_memory(cls, batch: Batch) -> Records:
        lines = Lines(batch)
        check_unique(lines.names, "column")
        return cls(lines.names, lambda roles: InMemory(lines), lines)

    def named(self, labels: Labels | None) -> tuple[Hashable, ...]:
        """The columns that an option names."""
        return tuple(self.names[positions(self.names, labels, "column")])


def open_records(data: Data | OnCluster, *, whole: bool = False) -> Records:
    """Open a frame, an array, a path or a glob. Unless `whole`, what is large is left to be read in chunks."""
    if isinstance(data, OnCluster):
        return _streamed(data.file, on_cluster=True)
    if (file := as_file(data)) is not None:
        if not whole and (sources.is_pattern(file) or sources.is_large(file)):
            return _streamed(file, on_cluster=False)
        if sources.is_pattern(file):
            raise InputError("many_files", source=str(file.path))
        from chimap.files.records import load_records

        return replace(
            Records.in_memory(load_records(file)), paths=sources.paths_of(file), ignore_case=file.case != "keep"
        )
    if is_dask(data):
        if whole or not is_dask_frame(data):
            raise InputError("dask_records")
        check_unique(data.columns, "column")
        return Records(data.columns, partial(_partitions, data))
    if (arrow := as_arrow(data)) is not None:
        return Records.in_memory(Batch(arrow))
    if isinstance(data, dict) and not any(np.ndim(value) for value in data.values()):
        data = pd.Series(data, dtype=object)
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise InputError("not_records", kind=type(data).__name__) from error
    return Records.in_memory(Batch(with_index(frame)))


def _streamed(file: File, *, on_cluster: bool) -> Records:
    lines = Streamed.of(file, on_cluster, records=True)
    names = pd.Index(lines.columns)
    check_unique(names, "column")

    def chunks(roles: Roles) -> Chunks[Lines]:
        # Lines that go by their position must be counted in order, which only Parquet spares.
        counted = all(part.lines is not None for part in lines.parts) or not roles.supplementary_rows
        needed = tuple(roles.columns), tuple(roles.number_columns)
        known = lines.known if roles.every_column else None
        return Mapped(Streamed(lines.file, lines.parts, *needed, on_cluster and counted, known), Lines)

    tidy = partial(tidy_levels, case=file.case, decimal=file.decimal)
    return Records(names, chunks, None, lines.paths, tidy, file.case != "keep")


def _partitions(frame: dd.DataFrame, roles: Roles) -> Partitions[Lines]:
    from dask.dataframe.utils import make_meta

    tasks, empty = frame[roles.columns].to_delayed(), make_meta(frame)
    index = empty.index if roles.row_labels is None else pd.Index(empty[roles.row_labels])
    return Partitions(tasks, [0] * len(tasks), _frame_lines, index)


def _frame_lines(frame: pd.DataFrame, start: int) -> Lines:
    return Lines(Batch(frame, start=start))

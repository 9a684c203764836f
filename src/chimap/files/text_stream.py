"""Text records of any length, a batch at a time."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from chimap.engine import ArrowColumn
from chimap.errors import InputError, unknown
from chimap.files import text
from chimap.files.file import Batch, File
from chimap.files.grid import CellGrid
from chimap.files.levels import line_labels, strings, tidy
from chimap.files.numerals import NOT_AVAILABLE, cast, decimal_mark, read_numbers, two_readings
from chimap.files.opening import local_path, opened
from chimap.files.records import LABELS, record_columns, record_lines
from chimap.notes import Note


@contextmanager
def _streamed(file: File) -> Iterator[tuple[text.Text, Callable[[], int]]]:
    """The text, and how many of the bytes on disk have been read."""
    with opened(file) as handle:
        chunks = iter(partial(handle.read, text.BLOCK), b"")
        yield text.open_text(file, chunks, file.encoding or "utf-8"), getattr(handle, "fileobj", handle).tell


def stream_columns(file: File) -> list[str]:
    """The names of the columns, less one that the file marks as the labels of its lines."""
    with _streamed(file) as (source, _):
        return [name for name in record_columns(source.head)[0] if name != LABELS]


def stream_batches(file: File, columns: list[str], numbers: list[str]) -> Iterator[Batch]:
    """Arrow tables of `columns` as dictionary strings and `numbers` as floats, with the labels of the lines if any."""
    with _streamed(file) as (source, position):
        places, notes = record_columns(source.head)
        wanted = list(dict.fromkeys([*columns, *numbers]))
        for name in wanted:
            if name not in places:
                raise InputError("in_file", source=source.head.source, fault=unknown("column", name, list(places)).note)
        coded = {places[name] for name in wanted if name not in numbers}
        mark: str | None = file.decimal
        done, total = 0, local_path(file).stat().st_size
        for grid in source.grids(at in coded for at in range(len(source.head.header.names))):
            grid = record_lines(grid, places)
            data: dict[str, Any] = {name: grid.body.column(places[name]) for name in wanted}
            for name in numbers:
                data[name], mark = _numbers(grid, name, places[name], mark)
            if LABELS in places:
                data[LABELS] = line_labels(grid.texts(places[LABELS]))
            read = min(total, position())
            table, label = pa.table(data).unify_dictionaries().combine_chunks(), LABELS if LABELS in places else None
            yield Batch(table, (*notes, *grid.notes), partial(_where, grid, places), label, size=read - done)
            done, notes = read, []


def _where(grid: CellGrid, places: dict[str, int], row: int, name: Hashable) -> str:
    return grid.where(row, places[str(name)])


def _numbers(grid: CellGrid, name: str, column: int, mark: str | None) -> tuple[ArrowColumn, str | None]:
    """A column as floats, and the decimal mark once a numeral has shown it."""
    texts = grid.texts(column)
    if (whole := cast(texts, pa.int64())) is not None:
        return whole.cast(pa.float64(), safe=False), mark
    if mark is None:
        mark, doubtful = decimal_mark(texts)
        if doubtful is not None and (mark := grid.decimal) is None:
            raise two_readings(grid.where(doubtful, column), texts[doubtful].as_py())
    numbers = read_numbers(texts, mark or ".")
    unread = np.flatnonzero(np.isnan(numbers) & np.asarray(texts.is_valid()))
    for row, cell in zip(unread.tolist(), strings(texts.take(unread)), strict=True):
        if tidy(cell) not in ("", *NOT_AVAILABLE):
            place = Note("column_at", column=name, place=grid.where(row, column))
            raise InputError("not_a_measurement", place=place, cell=cell)
    return pa.array(numbers, from_pandas=True), mark

"""The cells of a table, as numbers."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from chimap.engine.arrays import Matrix
from chimap.errors import InputError
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.numerals import all_whole, cast, decimal_mark, matches, read_numbers, two_readings
from chimap.notes import Note

_BLANK = r"^[\s\x{a0}]*([-–—.]|NA|NaN|nan)?[\s\x{a0}]*$"
"""What stands in a printed table, or in one from R, for an empty cell."""


def read_counts(
    grid: CellGrid, file: File, used: list[int], rows: list[str], columns: list[str]
) -> tuple[Matrix, list[Note]]:
    """The `used` columns as an array, of integers if they are whole and with NaN where empty; and any notes."""
    shape, cells = (len(used), len(grid.body)), [grid.body.column(at) for at in used]
    if all(cell.type != pa.string() for cell in cells):
        return np.array([np.asarray(cell) for cell in cells]).T, []
    texts = pa.chunked_array([chunk for cell in cells for chunk in cell.cast(pa.string()).chunks], pa.string())
    if (whole := cast(texts, pa.int64())) is not None:
        return np.asarray(whole).reshape(shape).T, []

    def place(position: int) -> Note:
        column, row = divmod(position, shape[1])
        return Note("cell_at", row=rows[row], column=columns[column], place=grid.where(row, used[column]))

    mark, doubtful = (file.decimal, None) if file.decimal else decimal_mark(texts)
    if doubtful is not None and (mark := grid.decimal) is None:
        fits = [mark for mark in ".," if _has_totals(np.nan_to_num(read_numbers(texts, mark)).reshape(shape))]
        if len(fits) == 1:
            mark = fits[0]
        elif grid.points and matches(texts.drop_null(), r"\.").all():
            mark = "."
        else:
            raise two_readings(place(doubtful), texts[doubtful].as_py())
    numbers = read_numbers(texts, mark or ".")
    unread = np.flatnonzero(np.isnan(numbers))
    if len(stray := unread[~matches(texts.take(unread).fill_null(""), _BLANK)]):  # type: ignore[arg-type]
        first = int(stray[(stray % shape[1]).argmin()])
        cell = texts[first].as_py().strip()
        at_fault = mark if matches(pa.array([cell]))[0] else None
        raise InputError("not_a_count", place=place(first), cell=cell, mark=at_fault, others=len(stray) - 1)
    return numbers.reshape(shape).T, _mixture_note(texts, numbers)


def _mixture_note(texts: pa.ChunkedArray[pa.StringScalar], numbers: Matrix) -> list[Note]:
    if not any((raw := chunk.buffers()[2]) and b"%" in raw.to_pybytes() for chunk in texts.chunks):
        return []
    signed = matches(texts, "%")
    plain = int((~signed & (numbers > 0)).sum())
    return [Note("some_percentages", count=plain)] if plain and signed.any() else []


def _has_totals(values: Matrix) -> bool:
    """Whether the first or the last row or column is the sum of two or more others."""
    sides = ((side, side.sum(axis=0) / 2) for side in (values, values.T) if len(side) > 2)
    return any(np.allclose(side[end], halves, rtol=1e-9, atol=0) for side, halves in sides for end in (0, -1))


def with_zeros(values: Matrix, file: File) -> Matrix:
    """With 0 for empty cells, if the user says so or the table's totals add up without them; as integers if whole."""
    if values.dtype.kind != "f":
        return values
    if (gaps := np.isnan(values)).any():
        zeroed = np.where(gaps, 0, values)
        if file.empty != "zero" and not _has_totals(zeroed):
            return values
        values = zeroed
    return values.astype(np.int64) if all_whole(values[:50]) and all_whole(values) else values

"""A wide table from a file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import Matrix
from chimap.errors import InputError
from chimap.files.file import Cells, Exclusion, File, without
from chimap.files.formats import check_options, format_of
from chimap.files.grid import CellGrid
from chimap.files.layout import Header, filled
from chimap.files.levels import strings, tidy, tidy_all
from chimap.files.numerals import all_whole, cast, decimal_mark, matches, read_numbers, two_readings
from chimap.files.opening import name_of
from chimap.files.shape import TOTAL, check_labels, codes_note, holds_text, refuse_records
from chimap.files.text import read_text
from chimap.notes import Note

_PLACEHOLDER = re.compile(
    r"(row|column) labels|(zeilen|spalten)beschriftungen|étiquettes de \w+|unnamed: 0", re.IGNORECASE
)
"""What pivot tables and pandas write where a variable's name would be."""
_BLANK = r"^[\s\x{a0}]*([-–—.]|NA|NaN|nan)?[\s\x{a0}]*$"
"""What stands in a printed table, or in one from R, for an empty cell."""


def load_table(file: File, excluded: Exclusion) -> Cells:
    """The labels and numbers of the table in a file, with any margins still in it."""
    kind = format_of(file)
    check_options(file, [kind], records=False)
    if kind == "text":
        return _from_grid(read_text(file, records=False), file, excluded)
    if kind == "workbook":
        from chimap.files.workbook import read_workbook

        return _from_grid(read_workbook(file, _first_of_numbers), file, excluded)
    if kind in ("mtx", "npz"):
        from chimap.files.sparse import read_sparse

        return without(read_sparse(file, kind), excluded)
    from chimap.files.frames import read_frame

    return _from_frame(*read_frame(file, kind), file, excluded)


def _first_of_numbers(grids: list[CellGrid]) -> CellGrid:
    def is_table(grid: CellGrid) -> bool:
        used = grid.in_use()
        return len(used) > 2 and not any(holds_text(grid, at) for at in used[1:200])

    return next(filter(is_table, grids), grids[0])


def _from_frame(frame: pd.DataFrame, notes: tuple[Note, ...], file: File, excluded: Exclusion) -> Cells:
    """A stored index labels the rows. Without one the first column must, unless the frame is a bare array."""
    name = name_of(file)
    bare = list(map(str, frame.columns)) == list(map(str, range(frame.shape[1])))
    if bare or not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name is not None:
        if frame.index.is_unique and all(kind.kind in "biuf" for kind in frame.dtypes):
            values = with_zeros(frame.to_numpy(float, na_value=np.nan), file)
            return without(
                Cells(values, frame.index, frame.columns, notes, lambda row, _: f"{name}, row {row + 1}"), excluded
            )
        frame = frame.reset_index(allow_duplicates=True, names=[level or "" for level in frame.index.names])
    names = [tidy(str(label)) for label in frame.columns]
    try:
        columns = [pa.array(column.astype(int) if column.dtype == bool else column) for _, column in frame.items()]
        columns = [column if _is_number(column.type) else column.cast(pa.string()) for column in columns]
    except pa.ArrowException as error:
        raise InputError("nested_counts", source=name) from error
    body, header = pa.table(columns, names), Header(names, [""] * len(names))
    return _from_grid(CellGrid(name, header, body, int, lambda row, _: f"row {row + 1}", ".", notes), file, excluded)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _from_grid(grid: CellGrid, file: File, excluded: Exclusion) -> Cells:
    grid = grid.keep(~grid.empty_rows(used := grid.in_use()))
    if not len(grid.body):
        raise InputError("no_data", source=grid.source)
    if len(used) < 2:
        raise InputError("one_column", source=grid.source)
    grid, used, variables = _with_variables(grid, used)
    side, used = used[0], used[1:]
    labels = tidy_all(grid.texts(side).fill_null(""))  # type: ignore[arg-type]
    rows, columns = strings(labels), _column_labels(grid, used)
    whole = len(rows), len(columns)
    if not (wanted := ~excluded(rows, 0)).all():
        grid, labels, rows = grid.keep(wanted), labels.filter(pa.array(wanted)), list(compress(rows, wanted))
    wanted = ~excluded(columns, 1)
    used, columns = list(compress(used, wanted)), list(compress(columns, wanted))
    if not rows or not columns:
        raise InputError("table_too_small", height=len(rows), width=len(columns))
    refuse_records(grid, file, [side, *used])
    values, signed = read_counts(grid, file, used, rows, columns)
    plain = 0 if signed is None else int((~signed & (values > 0)).sum())
    notes = [Note("some_percentages", count=plain)] if plain else []
    notes += check_labels(grid, grid.header.names[side], rows[:2000], columns) + codes_note(values, rows, file)

    kept = [np.arange(len(rows)), np.arange(len(used))]
    if values.dtype.kind == "f" and file.empty != "zero":
        # A heading within the table, or a column that was never filled in.
        gaps = np.isnan(values)
        for axis, (noun, names) in enumerate((("row", rows), ("column", columns))):
            if (empty := gaps.all(axis=1 - axis)).any():
                notes.append(Note("unfilled_lines", side=noun, labels=[names[at] for at in kept[axis][empty]]))
                kept[axis], values = kept[axis][~empty], values.compress(~empty, axis)
    index = pd.Index(labels.take(kept[0]).to_pandas(), name=variables[0])
    if "" in rows and (row := rows.index("")) in kept[0]:
        raise InputError("unlabelled_row", place=grid.where(row, side))
    if "" in columns and (column := columns.index("")) in kept[1]:
        row = int(np.asarray(grid.body.column(used[column]).is_valid()).argmax())
        raise InputError("unlabelled_column", place=grid.where(row, used[column]))
    return Cells(
        with_zeros(values, file),
        index,
        pd.Index([columns[at] for at in kept[1]], name=variables[1]),
        (*grid.notes, *notes),
        lambda row, column: grid.where(kept[0][row], used[kept[1][column]]),
        excerpt=whole != (len(rows), len(columns)),
        percentages=signed is not None and bool(signed.sum() > plain),
    )


def _with_variables(grid: CellGrid, used: list[int]) -> tuple[CellGrid, list[int], list[str | None]]:
    """The names of the row and column variables, and the grid less any cells that only held them."""
    names, above = grid.header.names, grid.header.above
    down = names[used[0]]
    over = [above[at] for at in used[1:] if above[at] and not TOTAL.fullmatch(above[at])]
    across = over[0] if len(over) == 1 and over[0].count(" ") < 3 else ""
    side = grid.texts(used[0])
    if (
        len(used) > 3
        and not names[used[1]]
        and len({cell for cell in strings(side[:200].drop_null()) if not TOTAL.fullmatch(cell)}) == 1
    ):
        # SPSS gives the row variable a column of its own, in which only the last row says "Total".
        down, labels = tidy(side.drop_null()[0].as_py()), pc.coalesce(grid.texts(used[1]), side)
        grid, used = replace(grid, body=grid.body.set_column(used[1], "labels", labels)), used[1:]
    elif grid.printed and down and not filled(above[used[1] :]) and not any(grid.rows(0, 1)[0][used[1] :]):
        # pandas prints the column variable in the corner, and the row variable on a line below it.
        across, down = down, tidy(side[0].as_py())
        grid = grid.keep(np.arange(len(side)) > 0)
    elif down.count("\\") == 1:
        down, across = map(str.strip, down.split("\\"))
    return grid, used, [name if name and not _PLACEHOLDER.fullmatch(name) else None for name in (down, across)]


def _column_labels(grid: CellGrid, used: list[int]) -> list[str]:
    """A cell of the row above stands in for an empty label, and tells apart labels that repeat from group to group."""
    above = [grid.header.above[at] for at in used]
    labels = [grid.header.names[at] or over for at, over in zip(used, above, strict=True)]
    if len(set(labels)) == len(labels) or filled(above) < 2:
        return labels
    groups: Iterable[str] = accumulate(above, lambda last, group: group or last)
    return [label if group in ("", label) else f"{group}: {label}" for group, label in zip(groups, labels, strict=True)]


def read_counts(
    grid: CellGrid, file: File, used: list[int], rows: list[str], columns: list[str]
) -> tuple[Matrix, Matrix | None]:
    """The `used` columns as an array, with NaN where empty; and which cells have a per cent sign, if any has."""
    shape, cells = (len(used), len(grid.body)), [grid.body.column(at) for at in used]
    if all(cell.type != pa.string() for cell in cells):
        return np.array([np.asarray(cell) for cell in cells]).T, None
    texts = pa.chunked_array([chunk for cell in cells for chunk in cell.cast(pa.string()).chunks], pa.string())
    # Arrow would take 0x10 for a number.
    if not _holds(texts, b"x", b"X") and (whole := cast(texts, pa.int64())) is not None:
        return np.asarray(whole).reshape(shape).T, None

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
    signed = matches(texts, "%").reshape(shape).T if _holds(texts, b"%") else None
    return numbers.reshape(shape).T, signed if signed is not None and signed.any() else None


def _holds(texts: pa.ChunkedArray[pa.StringScalar], *signs: bytes) -> bool:
    """Whether any text may hold one of these characters. It is far quicker than a search of each."""
    buffers = (raw.to_pybytes() for chunk in texts.chunks if (raw := chunk.buffers()[2]))
    return any(sign in raw for raw in buffers for sign in signs)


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

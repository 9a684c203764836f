"""The labels and the counts of a grid that holds one plain table."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Matrix, Vector
from chimap.errors import InputError
from chimap.files.conventions import with_blocks_named
from chimap.files.file import Cells, Exclusion, File
from chimap.files.grid import CellGrid
from chimap.files.layout import carried_on, column_name, filled
from chimap.files.levels import strings, tidy, tidy_all
from chimap.files.numerals import (
    all_whole,
    cast,
    decimal_mark,
    matches,
    number_forms,
    read_numbers,
    replaced,
    two_readings,
)
from chimap.files.shape import check_labels, refuse_text
from chimap.files.stub import with_labels_first
from chimap.notes import Note
from chimap.roles.lines import is_named
from chimap.roles.names import COVER_RANKS, TOTAL

_PLACEHOLDER = re.compile(
    r"(row|column) labels|(zeilen|spalten)beschriftungen|(étiquettes de|etichette di|etiquetas de|rótulos de) \w+|"
    r"unnamed: 0",
    re.IGNORECASE,
)
"""What pivot tables and pandas write where a variable's name would be."""
_BLANK = r"^[\s\x{a0}]*([-–—.]|NA|NaN|nan)?[\s\x{a0}]*$"
"""What stands in a printed table, or in one from R, for an empty cell."""


def cells_of(grid: CellGrid, file: File, excluded: Exclusion) -> Cells:
    grid = with_blocks_named(grid.keep(~grid.empty_rows(grid.in_use())))
    used = grid.in_use()
    if not len(grid.body):
        raise InputError("no_data", source=grid.source)
    if len(used) < 2:
        raise InputError("one_column", source=grid.source)
    grid, used, excluded = with_labels_first(grid, used, file, excluded)
    grid, used, variables = _with_variables(grid, used)
    side, used = used[0], used[1:]
    labels = tidy_all(grid.texts(side).fill_null(""))
    rows, columns = strings(labels), _column_labels(grid, used)
    whole = len(rows), len(columns)
    if not (wanted := ~excluded(rows, 0)).all():
        grid, labels, rows = grid.keep(wanted), labels.filter(wanted), list(compress(rows, wanted))
    wanted = ~excluded(list(map(column_name, columns, used)), 1)
    used, columns = list(compress(used, wanted)), list(compress(columns, wanted))
    if not rows or not columns:
        raise InputError("table_too_small", height=len(rows), width=len(columns))
    refuse_text(grid, file, [side, *used])
    values, signed = _read_counts(grid, file, used, rows, columns)
    plain = 0
    if signed is not None:
        down, across = (np.array([not is_named(label) for label in own]) for own in (rows, columns))
        plain = int((~signed & (values > 0))[np.ix_(down, across)].sum())
    notes = [Note("some_percentages", count=plain)] if plain else []
    if not grid.labelled and not file.header:
        notes += check_labels(grid, grid.header.names[side], rows[:2000], columns)

    kept = [np.arange(len(rows)), np.arange(len(used))]
    if values.dtype.kind == "f" and file.empty != "zero":
        # A heading within the table, or a column that was never filled in.
        gaps = np.isnan(values)
        if "" in rows:  # A formula may have left a few zeros in a blank row.
            gaps[(np.array(rows) == "") & ~(values != 0).any(axis=1, where=~gaps)] = True
        for axis, (noun, names) in enumerate((("row", rows), ("column", columns))):
            if (empty := gaps.all(axis=1 - axis)).any():
                named = list(filter(None, (names[at] for at in kept[axis][empty])))
                notes += [Note("unfilled_lines", side=noun, labels=named)] * bool(named)
                kept[axis], values = kept[axis][~empty], values.compress(~empty, axis)
    if grid.unsaved:
        lines = {grid.line(row) for row in kept[0].tolist()}
        places = {used[at] for at in kept[1].tolist()}
        if unsaved := [(line, at) for line, at in grid.unsaved if line in lines and at in places]:
            raise InputError("unsaved_count", place=f"{grid.source}, {grid.address(*min(unsaved))}")
    index = pd.Index(labels.take(kept[0]).to_pandas(), name=variables[0])
    if "" in rows and (row := rows.index("")) in kept[0]:
        raise InputError("unlabelled_row", place=grid.where(row, side))
    if "" in columns and (column := columns.index("")) in kept[1]:
        row = int(np.asarray(grid.body.column(used[column]).is_valid()).argmax())
        nameless = [column_name("", used[at]) for at in kept[1] if not columns[at]]
        raise InputError("unlabelled_column", place=grid.where(row, used[column]), columns=nameless)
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
    if len(set(labels)) == len(labels) or not filled(above):
        return labels
    groups = carried_on(above)
    return [label if group in ("", label) else f"{group}: {label}" for group, label in zip(groups, labels, strict=True)]


def _read_counts(
    grid: CellGrid, file: File, used: list[int], rows: list[str], columns: list[str]
) -> tuple[Matrix, Matrix | None]:
    """The `used` columns as an array, with NaN where empty; and which cells have a per cent sign, if any has."""
    shape, cells = (len(used), len(grid.body)), [grid.body.column(at) for at in used]
    if all(cell.type != pa.string() for cell in cells) and not file.na and not file.recode:
        return np.array([np.asarray(cell) for cell in cells]).T, None
    chunks = [chunk for cell in cells for chunk in cell.cast(pa.string()).chunks]
    texts: ArrowColumn = pa.chunked_array(chunks, pa.string())
    if words := number_forms(map(tidy, file.missing_words or ()), file.decimal):
        texts = replaced(texts, pc.is_in(tidy_all(texts), pa.array(list(words))))
    given = None
    if file.recode:
        codes = pc.index_in(tidy_all(texts), pa.array(list(map(tidy, file.recode))))
        given = np.append(list(file.recode.values()), np.nan)[np.asarray(codes.fill_null(-1))]
        texts = replaced(texts, codes.is_valid())
    # Arrow would take 0x10 for a number.
    if given is None and not _holds(texts, b"x", b"X") and (whole := cast(texts, pa.int64())) is not None:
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
    if len(stray := unread[~matches(texts.take(unread).fill_null(""), _BLANK)]):
        first = int(stray[(stray % shape[1]).argmin()])
        cell = texts[first].as_py().strip()
        at_fault = mark if matches(pa.array([cell]))[0] else None
        signs = strings(tidy_all(texts.take(stray)).unique())
        column, row = divmod(first, shape[1])
        if len(stray) > 12 and not np.ptp(stray // shape[1]) and all(re.search("[0-9]", own) for own in signs):
            # Many such as 2A, all in one column, are codes.
            raise InputError(
                "text_column", place=grid.where(row, used[column]), columns=[columns[column]], among=columns
            )
        if _is_cover_scale(signs, numbers):
            raise InputError("cover_scale", source=grid.source, cells=[own for own in signs if own in COVER_RANKS])
        fault = {"place": place(first), "cell": cell, "cells": signs, "mark": at_fault, "others": len(stray) - 1}
        presences = len(signs) < 3 and not (numbers > 1).any() and len(stray) > 3
        raise InputError("not_a_count", **fault, kinds=len(signs) > 1, presences=presences)
    numbers = numbers if given is None else np.where(np.isnan(given), numbers, given)
    signed = matches(texts, "%").reshape(shape).T if _holds(texts, b"%") else None
    return numbers.reshape(shape).T, signed if signed is not None and signed.any() else None


def _is_cover_scale(signs: list[str], numbers: Vector) -> bool:
    """Whether the cells are Braun-Blanquet's classes of cover."""
    counted = numbers[numbers > 0]
    return not COVER_RANKS.keys().isdisjoint(signs) and bool(np.isin(counted, range(6)).sum() >= 0.8 * len(counted))


def _holds(texts: ArrowColumn, *signs: bytes) -> bool:
    """Whether any text may hold one of these characters. It is far quicker than a search of each."""
    buffers = (raw.to_pybytes() for chunk in getattr(texts, "chunks", [texts]) if (raw := chunk.buffers()[2]))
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

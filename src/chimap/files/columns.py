"""Which columns and lines of a grid are records, and what the columns are called."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine.arrays import Vector
from chimap.errors import InputError
from chimap.files.grid import CellGrid
from chimap.files.numerals import is_numeral, matches
from chimap.notes import Note

LABELS = ""
"""The name of the column that the file marks as the labels of its lines."""


def record_columns(grid: CellGrid) -> tuple[dict[str, int], list[Note]]:
    """The place of each column by its name, and a note on those that had none."""
    used, notes = grid.in_use(), []
    names = {at: grid.header.names[at] or grid.header.above[at] * (at != used[0]) for at in used}
    if not names[used[0]]:
        labels = grid.texts(used[0])[:1000].drop_null()
        if len(labels.unique()) < len(labels) and not matches(labels).all():
            raise InputError("nameless_first_column", source=grid.source, number=used[0] + 1)
    if blank := [at for at in used[1:] if not names[at]]:
        names |= {at: f"column {at + 1}" for at in blank}
        notes.append(Note("nameless_columns", source=grid.source, columns=[names[at] for at in blank]))
    for name, count in Counter(names.values()).items():
        if count > 1:
            first, second, *_ = (at + 1 for at in used if names[at] == name)
            raise InputError("same_name", source=grid.source, first=first, second=second, column=name)
    return {name: at for at, name in names.items()}, notes


def record_lines(grid: CellGrid, columns: dict[str, int]) -> CellGrid:
    """Less the blank rows, any repeats of the header, and a last row of totals."""
    keep, notes = ~grid.empty_rows(columns.values()), list(grid.notes)
    if not keep.all():
        gaps = len(keep) - keep.sum()
        # Where every question is sometimes unanswered, a row of empty cells is a case that answered none.
        if all(grid.body.column(at).null_count > gaps for at in columns.values()):
            keep[:] = True
        elif not grid.spaced:
            notes.append(Note("blank_lines", source=grid.source))
    keep &= ~_repeated_headers(grid, columns)
    first = next(iter(columns.values()))
    label = grid.body.column(first)[-1].as_py() if len(keep) > 2 else None
    if label and re.fullmatch(r"\s*(grand )?totals?:?\s*", label, re.IGNORECASE):
        cells = grid.body[-1:].select(list(columns.values())[1:]).columns
        sums = all(cell.null_count or matches(cell.cast("string")).all() for cell in cells)
        if sums and _equal(grid, first, label).sum() == 1:
            keep[-1] = False
            notes.append(Note("totals_line", row=label, row_place=grid.where(len(keep) - 1, first)))
    return replace(grid.keep(keep), notes=tuple(notes))


def _repeated_headers(grid: CellGrid, columns: dict[str, int]) -> Vector:
    """Where files were joined end to end: rows that equal the header, whose names are no answers elsewhere."""
    named = [at for at in columns.values() if grid.header.names[at] and not is_numeral(grid.header.names[at])]
    if len(named) > 1 and (rows := _equal(grid, named[-1], grid.header.names[named[-1]])).any():
        return rows & all((_equal(grid, at, grid.header.names[at]) == rows).all() for at in named)
    return np.zeros(len(grid.body), bool)


def _equal(grid: CellGrid, column: int, text: str) -> Vector:
    return np.asarray(pc.is_in(grid.body.column(column), value_set=pa.array([text])))

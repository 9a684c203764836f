"""Tables as a workbook, in which text is never taken for a formula, a number or a link."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import xlsxwriter

from chimap.errors import InputError
from chimap.files.output import atomic, check_suffix
from chimap.summary.sheets import plain
from chimap.wording import text

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384


def write_workbook(
    path: str | os.PathLike[str],
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, Any] | None = None,
    notes: Iterable[str] = (),
    inputs: Iterable[str] = (),
) -> None:
    """A first sheet of any figures and notes, then a sheet for each table."""
    for name, table in tables.items():
        if len(table) >= MOST_ROWS or table.shape[1] + table.index.nlevels > MOST_COLUMNS:
            raise InputError(
                f"The table {name!r} is {len(table):,} by {table.shape[1]:,}, too large for a sheet. Write JSON."
            )
    check_suffix(path, (".xlsx",))
    options = {"constant_memory": True}
    with (
        atomic(path, inputs) as temporary,
        temporary.open("wb") as stream,
        xlsxwriter.Workbook(stream, options) as book,
    ):
        bold, decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.0000"})
        if figures:
            about = book.add_worksheet("about")
            about.set_column(0, 0, 24, bold)
            about.set_column(1, 1, 24, book.add_format({"align": "left"}))
            for at, line in enumerate([*figures.items(), *(("note", note) for note in notes)]):
                _write(about, at, line)
        for name, table in tables.items():
            _write_table(book.add_worksheet(name[:31]), table, bold, decimals)


def _write_table(sheet: Any, table: pd.DataFrame, bold: Any, decimals: Any) -> None:
    depth = table.index.nlevels
    labels = [table.index.get_level_values(level).tolist() for level in range(depth)]
    for level, values in enumerate(labels):
        sheet.set_column(level, level, min(50, 2 + max([10, *(len(text(value)) for value in values[:1000])])))
    for at, (name, column) in enumerate(table.items(), depth):
        readable = column.dtype.kind == "f" and column.abs().max() >= 0.01
        sheet.set_column(at, at, min(40, max(12, 2 + len(text(name)))), decimals if readable else None)
    sheet.freeze_panes(1, depth)
    _write(sheet, 0, [*table.index.names, *table.columns], bold)
    for at, line in enumerate(zip(*labels, *(column.tolist() for _, column in table.items()), strict=True), 1):
        _write(sheet, at, line)


def _write(sheet: Any, row: int, cells: Iterable[Any], style: Any = None) -> None:
    for column, cell in enumerate(cells):
        if not (type(cell) is float and cell - cell == 0):
            cell = text(cell) if isinstance(cell, tuple) else plain(cell)
        # A sheet keeps 15 digits, so a longer identifier must be text.
        if isinstance(cell, str | bool) or (isinstance(cell, int) and abs(cell) >= 1e15):
            sheet.write_string(row, column, str(cell), style)
        elif cell is not None:
            sheet.write_number(row, column, cell, style)

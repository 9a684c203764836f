"""Tables as a workbook, in which text is never taken for a formula, a number or a link."""

import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count
from math import isfinite
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.summary.sheets import plain
from chimap.wording import LabelledName, printable, text

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
BEYOND_DIGITS = 1e15
"""A sheet keeps 15 digits, so a longer whole number, such as an identifier, must be text."""


class _Numbers(NamedTuple):
    """Neighbouring cells of one row, as the sheet holds them."""

    xml: str


class _Sheet(Worksheet):
    """Writes a run of numbers in one step. Cell by cell, a large table would take three times as long."""

    def number_writer(self, first: int, formats: Sequence[Format | None]) -> Callable[[int, Sequence[float]], None]:
        """For the columns from `first` on, in a row that has been begun."""
        styles = ("" if own is None else f' s="{own._get_xf_index()}"' for own in formats)
        names = map(xl_col_to_name, count(first))
        line = "".join(f'<c r="{name}#"{style}><v>%.16G</v></c>' for name, style in zip(names, styles, strict=False))

        def write(row: int, numbers: Sequence[float]) -> None:
            self.table[row][first] = _Numbers((line % tuple(numbers)).replace("#", str(row + 1)))

        return write

    def _write_cell(self, row: int, col: int, cell: Any) -> None:
        if isinstance(cell, _Numbers):
            self.fh.write(cell.xml)
        else:
            super()._write_cell(row, col, cell)


def write_workbook(
    path: FilePath,
    tables: Sequence[tuple[str, pd.DataFrame]],
    figures: Mapping[str, object] | None = None,
    notes: Iterable[str] = (),
    inputs: Iterable[str] = (),
) -> None:
    """A first sheet of any figures and notes, then a sheet for each table."""
    for name, table in tables:
        if len(table) >= MOST_ROWS or table.shape[1] + table.index.nlevels > MOST_COLUMNS:
            raise InputError("beyond_a_sheet", name=name, height=len(table), width=table.shape[1])
    check_suffix(path, (".xlsx",))
    # The archive is made in memory, and the sheets in a folder of their own, so that a full disk leaves nothing.
    with atomic(path, inputs) as temporary, TemporaryDirectory(prefix="chimap-") as folder:
        book = xlsxwriter.Workbook(buffer := io.BytesIO(), {"constant_memory": True, "tmpdir": folder})
        bold, decimals = book.add_format({"bold": True}), book.add_format({"num_format": "0.0000"})
        if figures:
            about = book.add_worksheet("about")
            about.set_column(0, 0, 24, bold)
            about.set_column(1, 1, 24, book.add_format({"align": "left"}))
            for at, line in enumerate([*figures.items(), *(("note", note) for note in notes)]):
                _write(about, at, line)
        for name, table in tables:
            taken = {sheet.name.casefold() for sheet in book.worksheets()}
            _write_table(book.add_worksheet(_sheet_name(name, taken), _Sheet), table, bold, decimals)
        try:
            book.close()
        except FileCreateError as error:
            # Close the abandoned archive now. At exit its buffer might go first, and Python would print a traceback.
            clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None
        temporary.write_bytes(buffer.getvalue())


def _sheet_name(wanted: object, taken: set[str]) -> str:
    """The nearest name that Excel allows and no sheet has."""
    name = re.sub(r"[][:*?/\\]", "_", printable(text(wanted)))
    endings = chain([""], (f" ({number})" for number in count(2)))
    names = ((name[: 31 - len(ending)].strip("' ") or "sheet") + ending for ending in endings)
    return next(name for name in names if name.casefold() not in {*taken, "history"})


def _write_table(sheet: _Sheet, table: pd.DataFrame, bold: Format, decimals: Format) -> None:
    depth = table.index.nlevels
    labels = [table.index.get_level_values(level).tolist() for level in range(depth)]
    for level, values in enumerate(labels):
        sheet.set_column(level, level, min(50, 2 + max([10, *(len(text(value)) for value in values[:1000])])))
    formats = [decimals if _has_decimals(column) else None for _, column in table.items()]
    for at, (name, style) in enumerate(zip(table.columns, formats, strict=True), depth):
        sheet.set_column(at, at, min(40, max(12, 2 + len(text(name)))), style)
    sheet.freeze_panes(1, depth)
    _write(sheet, 0, [*table.index.names, *table.columns], bold)
    write_numbers, in_bulk = sheet.number_writer(depth, formats), _only_numbers(table).tolist()
    for at, line in enumerate(zip(*labels, *(column.tolist() for _, column in table.items()), strict=True), 1):
        if in_bulk[at - 1]:
            # The first number begins the row even where its labels are missing, and is then replaced.
            _write(sheet, at, line[: depth + 1])
            write_numbers(at, line[depth:])
        else:
            _write(sheet, at, line)


def _has_decimals(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((abs(column.to_numpy(float, na_value=np.nan)) >= 0.01).any())


def _only_numbers(table: pd.DataFrame) -> Vector:
    """Which rows hold nothing but numbers that a sheet keeps as they are."""
    if not table.shape[1] or any(own.kind not in "iuf" for own in table.dtypes):
        return np.zeros(len(table), bool)
    return np.asarray((abs(table.to_numpy(float, na_value=np.nan)) < BEYOND_DIGITS).all(axis=1))


def _write(sheet: Worksheet, row: int, cells: Iterable[Any], style: Format | None = None) -> None:
    for column, cell in enumerate(cells):
        if not (type(cell) is float and isfinite(cell)):
            cell = text(cell) if isinstance(cell, tuple | LabelledName) else None if cell is pd.NA else plain(cell)
        if isinstance(cell, str | bool) or (isinstance(cell, int) and abs(cell) >= BEYOND_DIGITS):
            _write_text(sheet, row, column, str(cell), style)
        elif cell is not None:
            sheet.write_number(row, column, cell, style)


def _write_text(sheet: Worksheet, row: int, column: int, words: str, style: Format | None) -> None:
    words = words.encode(errors="replace").decode()
    if words.startswith("<r>") and words.endswith("</r>"):
        # XlsxWriter 3.2 would copy this into the sheet as XML. It does escape the pieces of a rich text.
        sheet.write_rich_string(row, column, words[0], words[1], words[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, words, style)

"""The sheets of xlsx, xls and ods workbooks, as grids."""

import datetime
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from chimap.errors import InputError, check_memory, unknown
from chimap.files.file import File
from chimap.files.grid import CellGrid, body_of, schema_of
from chimap.files.layout import find_header
from chimap.files.levels import tidy
from chimap.files.opening import check_unpacked, local_path, name_of, parsing
from chimap.notes import Note
from chimap.wording import quote


def read_workbook(file: File, prefer: Callable[[list[CellGrid]], CellGrid]) -> CellGrid:
    """The sheet that was asked for; or else, of the visible sheets that hold data, the one to `prefer`."""
    with parsing(file, "workbook"), open(local_path(file), "rb") as handle:
        merges = _check_size(file)
        handle.seek(0)
        book = CalamineWorkbook.from_filelike(handle)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if file.sheet is None:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            names = [_sheet_name(file, [sheet.name for sheet in sheets])]
        read = {name: _grid(file, book.get_sheet_by_name(name, load_merged_cells=merges), merges) for name in names}
    grids = {name: grid for name, grid in read.items() if grid is not None}
    if not grids:
        raise InputError("no_data", source=name_of(file) if file.sheet is None else _source(file, names[0]))
    # A sheet of remarks is one column wide, or one line long.
    grids = {name: grid for name, grid in grids.items() if min(len(grid.in_use()), len(grid.body)) > 1} or grids
    chosen = prefer(list(grids.values()))
    if others := [name for name, grid in grids.items() if grid is not chosen]:
        return replace(chosen, notes=(Note("other_sheets", source=chosen.source, sheets=others),))
    return chosen


def _source(file: File, sheet: str) -> str:
    return f"{name_of(file)}, sheet {quote(sheet)}"


def _check_size(file: File) -> bool:
    """Refuse what would not fit, and say whether the format can tell its merged cells."""
    if not zipfile.is_zipfile(local_path(file)):
        return True
    with zipfile.ZipFile(local_path(file)) as archive:
        check_unpacked(file, sum(member.file_size for member in archive.infolist()), Note("new_workbook"))
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                with archive.open(member) as sheet:
                    span = re.search(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', sheet.read(4096))
                if span:
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(span[1][::-1]))
                    # Every cell of the rectangle is held, empty or not, at about five times the size of a number.
                    corner = (span[1] + span[2]).decode()
                    check_memory(5 * columns * int(span[2]), "sheet_too_large", source=name_of(file), corner=corner)
        return "content.xml" not in archive.namelist()


def _sheet_name(file: File, names: list[str]) -> str:
    wanted = str(file.sheet)
    if wanted in names:
        return wanted
    if not wanted.isdecimal():
        raise unknown("sheet", wanted, names)
    if not 1 <= int(wanted) <= len(names):
        raise InputError("no_such_sheet", source=name_of(file), number=wanted, sheets=names)
    return names[int(wanted) - 1]


def _grid(file: File, sheet: CalamineSheet, merges: bool) -> CellGrid | None:
    if sheet.start is None:
        return None
    top, left = sheet.start
    cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
    # A label merged down a column stands for each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else ():
        if first >= top and 0 <= column - left < sheet.width:
            spanned = cells[first - top : last - top + 1]
            for row in spanned[1:]:
                row[column - left] = spanned[0][column - left]
    mark = file.decimal or "."
    rows = [[cell if type(cell) is str else _text(cell, mark) for cell in row] for row in cells]
    header = find_header([(at, [tidy(cell) for cell in row]) for at, row in enumerate(rows[:200])])
    if header is None:
        return None
    start = header.start
    fractions = any(type(cell) is float and not cell.is_integer() for row in cells[start:] for cell in row)
    return CellGrid(
        _source(file, sheet.name),
        header,
        body_of(rows[start:], schema_of([False] * len(header.names))),
        lambda row: top + start + row + 1,
        lambda line, column: f"cell {_letters(left + column)}{line}",
        mark if fractions else None,
        spaced=True,
    ).without_foot()


def _text(cell: object, mark: str) -> str:
    """A cell as it would be typed: the header 2019 arrives as 2019.0."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**63 else repr(cell).replace(".", mark)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.value if isinstance(cell, CellError) else str(cell)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)

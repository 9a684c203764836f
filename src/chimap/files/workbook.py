"""The sheets of xlsx, xls and ods workbooks."""

import datetime
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from chimap.errors import InputError, unknown
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.layout import column_letters
from chimap.files.numerals import is_numeral, number_forms
from chimap.files.opening import check_unpacked, local_path, name_of, parsing
from chimap.files.sheet import Sheet
from chimap.files.xlsx import XlsxMarks
from chimap.notes import Note
from chimap.wording import quote


def _read_sheets(file: File, *, records: bool) -> dict[str, Sheet]:
    """The sheet that was asked for, or else all that are visible."""
    with parsing(file, "workbook"), open(path := local_path(file), "rb") as handle, ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(path)) if zipfile.is_zipfile(path) else None
        members = archive.infolist() if archive else []
        check_unpacked(file, sum(member.file_size for member in members), Note("new_workbook"))
        merges = all(member.filename != "content.xml" for member in members)
        book = CalamineWorkbook.from_filelike(handle)
        marks = XlsxMarks(archive) if archive and "xl/workbook.xml" in archive.namelist() else None
        names = _worksheets(book) if file.sheet is None else [_sheet_name(file, _worksheets(book, hidden=True))]
        try:
            sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in names)
            return {own.name: _sheet(file, own, marks, merges, records).cropped(file.cells) for own in sheets}
        except CalamineError as error:
            if "limit exceeded" not in str(error):
                raise
            raise InputError("sheet_too_large", source=name_of(file), reason=str(error)) from error


def sheet_names(file: File) -> list[str]:
    """Of the visible sheets."""
    with parsing(file, "workbook"), open(local_path(file), "rb") as handle:
        return _worksheets(CalamineWorkbook.from_filelike(handle))


def _worksheets(book: CalamineWorkbook, *, hidden: bool = False) -> list[str]:
    sheets = (own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet)
    return [own.name for own in sheets if hidden or own.visible == SheetVisibleEnum.Visible]


def chosen_sheet(
    file: File, prefer: Callable[[list[CellGrid]], CellGrid], *, records: bool
) -> tuple[Sheet, CellGrid, list[Note]]:
    """Of the sheets that hold data, the one to `prefer`, with its grid and a note on the others."""
    sheets = _read_sheets(file, records=records)
    grids = {name: grid for name, sheet in sheets.items() if (grid := sheet.grid(file, records=records))}
    if not grids:
        raise InputError("no_data", source=name_of(file) if file.sheet is None else next(iter(sheets.values())).source)
    # A sheet of remarks is one column wide, or one line long.
    grids = {name: grid for name, grid in grids.items() if min(len(grid.in_use()), len(grid.body)) > 1} or grids
    chosen = prefer(list(grids.values()))
    (name,), others = [own for own in grids if grids[own] is chosen], [own for own in grids if grids[own] is not chosen]
    return sheets[name], chosen, [Note("other_sheets", source=chosen.source, sheets=others)] if others else []


def _sheet_name(file: File, names: list[str]) -> str:
    wanted = str(file.sheet)
    if wanted in names:
        return wanted
    if not wanted.isdecimal():
        raise unknown("sheet", wanted, names)
    if not 1 <= int(wanted) <= len(names):
        raise InputError("no_such_sheet", source=name_of(file), number=wanted, sheets=names)
    return names[int(wanted) - 1]


def _sheet(file: File, sheet: CalamineSheet, marks: XlsxMarks | None, merges: bool, records: bool) -> Sheet:
    top, left = sheet.start or (0, 0)
    cells: list[list[Any]] = sheet.to_python(preserve_errors=True)
    # A label merged down a column stands for each of its rows, but a count was counted once.
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else ():
        if first >= top and 0 <= column - left < sheet.width:
            head, *spanned = cells[first - top : last - top + 1] or [[]]
            for row in spanned:
                if records or column == left or not is_numeral(_text(head[column - left], ".")):
                    row[column - left] = head[column - left]
    mark = file.decimal or "."
    missing = number_forms(file.missing_words or (), mark)
    rows = [[cell if type(cell) is str else _text(cell, mark) for cell in row] for row in cells]
    fractions = any(type(cell) is float and not cell.is_integer() for row in cells for cell in row)
    percentages, unsaved = marks.of(sheet.name, fractions) if marks else (frozenset(), frozenset())
    for line, column in percentages | unsaved:
        if 0 <= (down := line - 1 - top) < len(rows) and 0 <= (at := column - left) < sheet.width:
            if (line, column) in unsaved:
                rows[down][at] = ""
            elif type(cell := cells[down][at]) is float and rows[down][at] not in missing:
                rows[down][at] = _text(round(100 * cell, 10), mark) + "%"
    source, lines = f"{name_of(file)}, sheet {quote(sheet.name)}", range(top + 1, top + 1 + len(rows))
    return Sheet(source, rows, lines, _address, left, mark if fractions else None, (), unsaved, sheet.name)


def _address(line: int, column: int) -> str:
    return f"cell {column_letters(column)}{line}"


def _text(cell: object, mark: str) -> str:
    """A cell as it would be typed: the header 2019 arrives as 2019.0."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 2**63 else repr(cell).replace(".", mark)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell.value if isinstance(cell, CellError) else str(cell)

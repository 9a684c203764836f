"""A wide table from a file of any format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.errors import InputError
from chimap.files.counts import cells_of, with_zeros
from chimap.files.figures import Figures
from chimap.files.file import Cells, Exclusion, File, without
from chimap.files.formats import check_options, format_of
from chimap.files.grid import CellGrid
from chimap.files.layout import Header
from chimap.files.levels import tidy
from chimap.files.numerals import is_number, is_numeral, matches
from chimap.files.opening import local_path, name_of
from chimap.files.shape import holds_text
from chimap.files.sheet import Sheet
from chimap.files.tabulation import chosen_table, counts_of
from chimap.files.text import read_text, text_sheet
from chimap.notes import Note
from chimap.roles.names import PERCENT_CELLS

LAID_OUT_BYTES = 4 * 10**6
"""A larger text file was written by a program, and is one plain table."""
_UNREADABLE = (
    "stray_byte",
    "unknown_encoding",
    "bad_delimiter",
    "open_quote",
    "file_too_large",
    "line_too_long",
    "too_many_columns",
)


def load_table(file: File, excluded: Exclusion) -> Cells:
    """The labels and numbers of the table in a file, with any margins still in it."""
    kind = format_of(file)
    check_options(file, [kind], records=False)
    if kind == "text":
        small = file.table is not None or local_path(file).stat().st_size < LAID_OUT_BYTES
        return _laid_out(
            partial(read_text, file, records=False), partial(text_sheet, file) if small else None, file, excluded
        )
    if kind == "workbook":
        from chimap.files.workbook import chosen_sheet

        sheet, grid, others = chosen_sheet(file, _first_of_numbers, records=False)
        try:
            cells = _laid_out(lambda: grid, lambda: sheet, file, excluded)
        except InputError as error:
            raise InputError("several_faults", faults=[error.note, *others], more=0) if others else error from None
        return replace(cells, notes=(*cells.notes, *others))
    if kind in ("mtx", "npz"):
        from chimap.files.sparse import read_sparse

        return without(read_sparse(file, kind), excluded)
    from chimap.files.frames import read_frame

    batch = read_frame(file, kind)
    assert isinstance(batch.data, pd.DataFrame)
    return _from_frame(batch.data, tuple(dict.fromkeys(batch.column_notes.values())), file, excluded)


def table_sheet(file: File) -> Sheet:
    """The text file, or the sheet of a workbook, from which a table is read."""
    if format_of(file) == "text":
        return text_sheet(file)
    from chimap.files.workbook import chosen_sheet

    return chosen_sheet(file, _first_of_numbers, records=False)[0]


def with_its_sheet(file: File) -> File:
    """With the sheet from which a table is read, for a second reading that might prefer another."""
    if file.sheet is not None or format_of(file) != "workbook":
        return file
    return replace(file, sheet=table_sheet(file).name)


def _laid_out(
    plain: Callable[[], CellGrid], sheet: Callable[[], Sheet] | None, file: File, excluded: Exclusion
) -> Cells:
    """A plain table under one header; or, where the file shows that it is more, the counts of one of its tables."""
    cells: Cells | InputError
    # These options speak of the columns of a plain table.
    told = file.table is None and (file.labels is not None or file.only or file.recode)
    try:
        cells = cells_of(plain(), file, excluded)
        if told or (file.table is None and (file.repeats != "ask" or _is_plain(cells))):
            return cells
    except InputError as error:
        if (cells := error).note.code in _UNREADABLE or told:
            raise
    figures = None if sheet is None or file.header is False else Figures.of(sheet())
    if figures and not any(counts_of(figures, table) for table in figures.tables[:3]):
        figures = None
    if figures and (grid := counts_of(figures, table := chosen_table(figures, file.table))):
        dressed = figures.marked.any() or len(table.header) > 1 or figures.stub > 1 + _blank_columns(figures)
        dressed = dressed or len(figures.tables) > 1 or len(grid.notes) > len(figures.sheet.notes)
        named = all(grid.header.names[at] for at in grid.in_use()[1:]) or isinstance(cells, InputError)
        if named and (
            dressed
            or len(grid.in_use()) < (figures.texts[table.rows] != "").any(axis=0).sum()
            or any(map(figures.is_base, table.rows))
        ):
            return cells_of(grid, file, excluded)
    elif figures and len(figures.tables) > 1 and file.table is not None:
        lines = [figures.sheet.lines[row] for row in (*table.header, *table.rows)]
        raise InputError("unclear_table", source=figures.sheet.source, lines=f"{lines[0]}:{lines[-1]}")
    if isinstance(cells, InputError):
        raise cells
    if file.table is not None and not figures and str(file.table) != "1":
        raise InputError("no_such_table", source=name_of(file), wanted=file.table, count=0, tables=[])
    return cells


def _blank_columns(figures: Figures) -> int:
    return int((figures.texts[:, : figures.stub] == "").all(axis=0).sum())


def _is_plain(cells: Cells) -> bool:
    """Whether there is no sign of a second table, or of percentages beside the counts."""
    if not cells.rows.is_unique or any(note.code in ("unfilled_lines", "some_percentages") for note in cells.notes):
        return False
    values = np.asarray(cells.values)[:200, :200]
    if any(PERCENT_CELLS.fullmatch(label.rpartition(": ")[2]) for label in cells.columns[:3]):
        return False
    shares = (values <= 1).all(axis=1) & (values != np.rint(values)).any(axis=1)
    years = ((values >= 1800) & (values <= 2100)).all(axis=1)
    return not (years.any() or 0.3 < shares.mean() < 0.6)


def _first_of_numbers(grids: list[CellGrid]) -> CellGrid:
    def is_table(grid: CellGrid) -> bool:
        used = grid.in_use()
        headed = not all(is_numeral(name) and "." in name for name in grid.header.names[:5])
        return len(used) > 2 and headed and not any(holds_text(grid, at) for at in used[1:200])

    def has_figures(grid: CellGrid) -> bool:
        return sum(int(matches(grid.texts(at)[:200]).sum() > 2) for at in grid.in_use()[1:200]) > 2

    return next(chain(filter(is_table, grids), filter(has_figures, grids), grids))


def _from_frame(frame: pd.DataFrame, notes: tuple[Note, ...], file: File, excluded: Exclusion) -> Cells:
    """A stored index labels the rows. Without one the first column must, unless the frame is a bare array."""
    name = name_of(file)
    bare = list(map(str, frame.columns)) == list(map(str, range(frame.shape[1])))
    if bare or not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name is not None:
        as_stored = file.labels is None and not file.only and not file.recode
        if as_stored and frame.index.is_unique and all(kind.kind in "biuf" for kind in frame.dtypes):
            values = with_zeros(frame.to_numpy(float, na_value=np.nan), file)
            return without(
                Cells(values, frame.index, frame.columns, notes, lambda row, _: f"{name}, row {row + 1}"), excluded
            )
        frame = frame.reset_index(allow_duplicates=True, names=[level or "" for level in frame.index.names])
    names = [tidy(str(label)) for label in frame.columns]
    try:
        columns = [pa.array(column.astype(int) if column.dtype == bool else column) for _, column in frame.items()]
        columns = [column if is_number(column.type) else column.cast(pa.string()) for column in columns]
    except pa.ArrowException as error:
        raise InputError("nested_counts", source=name) from error
    body, header = pa.table(columns, names), Header(names, [""] * len(names))
    return cells_of(CellGrid(name, header, body, int, lambda row, _: f"row {row + 1}", ".", notes), file, excluded)

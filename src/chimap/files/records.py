"""Records from a file: which columns and lines they are."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files import text
from chimap.files.conventions import with_keys_apart
from chimap.files.file import Batch, File
from chimap.files.formats import NOUNS
from chimap.files.grid import CellGrid
from chimap.files.layout import column_name
from chimap.files.levels import tidy
from chimap.files.numerals import is_numeral, matches, read_numbers
from chimap.files.opening import name_of
from chimap.notes import Note
from chimap.roles.names import GRAND_TOTAL

LABELS = ""
"""The name of the column that the file marks as the labels of its lines."""


def read_batch(file: File, kind: str) -> Batch:
    """All the lines of a record file."""
    if kind in ("mtx", "npz"):
        raise InputError("table_for_records", source=name_of(file), kind=NOUNS[kind])
    if kind not in ("text", "workbook"):
        from chimap.files.frames import read_frame

        return read_frame(file, kind)
    if kind == "text":
        grid = text.read_text(file, records=True)
    else:
        from chimap.files.workbook import chosen_sheet

        _, grid, others = chosen_sheet(file, _first_long, records=True)
        grid = replace(grid, notes=(*grid.notes, *others))
    batch = _batch(grid, file, *_columns(grid))
    if not len(batch.data):
        raise InputError("no_data", source=grid.source)
    return batch


def text_names(file: File) -> list[str]:
    """The names of the columns of a text file, from its first lines."""
    with text.open_text(file, text.BLOCK // 8, records=True) as source:
        return [name for name in _columns(with_keys_apart(source.head))[0] if name != LABELS]


def text_batches(file: File) -> Iterator[Batch]:
    """The lines of a text file of any length."""
    with text.open_text(file, text.BLOCK, records=True) as source:
        columns, done = _columns(with_keys_apart(source.head)), 0
        for grid in source.grids():
            read = source.position()
            yield replace(_batch(grid, file, *columns), size=read - done)
            done = read


def _first_long(grids: list[CellGrid]) -> CellGrid:
    """Records are longer than a codebook or a pivot table beside them."""
    return next(grid for grid in grids if 2 * len(grid.body) > max(len(other.body) for other in grids) - 1)


def _columns(grid: CellGrid) -> tuple[dict[str, int], dict[Hashable, Note]]:
    """The place of each column by its name, and a note for each whose name was missing or taken."""
    used, notes = grid.in_use(), dict[Hashable, Note]()
    names = {at: grid.header.names[at] or grid.header.above[at] * (at != used[0]) for at in used}
    blank = [at for at in used[1:] if not names[at]]
    if not names[used[0]]:
        labels = grid.texts(used[0])[:200].drop_null()
        if len(labels.unique()) < len(labels) and not matches(labels).all():
            if grid.header.short:
                raise InputError("nameless_first_column", source=grid.source, number=used[0] + 1)
            blank.append(used[0])
    for at in blank:
        names[at] = column_name("", at)
        notes[names[at]] = Note("nameless_column", source=grid.source, column=names[at])
    for name in [name for name, count in Counter(names.values()).items() if count > 1]:
        first, *later = (at for at in used if names[at] == name)
        names |= {at: f"{name} (column {at + 1})" for at in later}
        note = Note("same_name", source=grid.source, column=name, columns=[names[at] for at in later])
        notes |= {names[at]: note for at in (first, *later)}
    return {name: at for at, name in names.items()}, notes


def _batch(grid: CellGrid, file: File, places: dict[str, int], column_notes: dict[Hashable, Note]) -> Batch:
    """Less any repeats of the header, and a last row of totals. A blank row stays, unless rows have labels."""
    keep, notes = ~_repeated_headers(grid, places), list(grid.notes)
    if LABELS in places:
        keep &= ~grid.empty_rows(places.values())
    if grid.header.absent and file.header is None:
        notes.append(Note("no_header", source=grid.source))
    if grid.header.extra:
        notes.append(Note("more_header", source=grid.source, count=grid.header.extra))
    first = next(iter(places.values()))
    label = grid.body.column(first)[-1].as_py() if len(keep) > 2 else None
    if label and GRAND_TOTAL.fullmatch(tidy(label)):
        cells = grid.body[-1:].select(list(places.values())[1:]).columns
        sums = all(cell.null_count or matches(cell.cast("string")).all() for cell in cells)
        if sums and _equal(grid, first, label).sum() == 1:
            keep[-1] = False
            notes.append(Note("totals_line", row=label, row_place=grid.where(len(keep) - 1, first)))
    elif not label and len(keep) > 20 and _is_sum_line(grid, list(places.values())):
        keep[-1] = False
        notes.append(Note("tally_below", source=grid.source, line=grid.line(len(keep) - 1)))
    grid = grid.keep(keep)
    for name, at in places.items():
        if lines := [line for line, column in grid.unsaved if column == at]:
            note = Note("unsaved_answers", column=name, place=f"{grid.source}, {grid.address(min(lines), at)}")
            column_notes = column_notes | {name: note}
    return Batch(
        grid.body.select(list(places.values())).rename_columns(list(places)),
        tuple(notes),
        lambda row, name: grid.where(row, places[str(name)]),
        LABELS if LABELS in places else None,
        source=grid.source,
        untyped=True,
        decimal=grid.decimal,
        blank=grid.empty_rows(places.values()),
        column_notes=column_notes,
    )


def _is_sum_line(grid: CellGrid, columns: list[int]) -> bool:
    """Whether the last row holds only a few numbers, each far above the rest of its column."""
    filled = [at for at in columns if grid.body.column(at)[-1].is_valid]
    if not 0 < len(filled) <= len(columns) / 3:
        return False
    numbers = (read_numbers(grid.texts(at), ".") for at in filled)
    return all(own[-1] > 0.99 * np.nansum(own[:-1]) > 2 * np.nanmax(own[:-1], initial=0) for own in numbers)


def _repeated_headers(grid: CellGrid, columns: dict[str, int]) -> Vector:
    """Where files were joined end to end: rows that equal the header, whose names are no answers elsewhere."""
    named = [at for at in columns.values() if grid.header.names[at] and not is_numeral(grid.header.names[at])]
    if len(named) > 1 and (rows := _equal(grid, named[-1], grid.header.names[named[-1]])).any():
        return rows & all((_equal(grid, at, grid.header.names[at]) == rows).all() for at in named)
    return np.zeros(len(grid.body), bool)


def _equal(grid: CellGrid, column: int, text: str) -> Vector:
    return np.asarray(pc.is_in(grid.body.column(column), value_set=pa.array([text])))

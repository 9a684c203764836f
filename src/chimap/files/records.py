"""Records from a file: which columns and lines they are, and the type of each column."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from chimap.engine import ArrowColumn, Vector, each
from chimap.errors import InputError
from chimap.files.file import Batch, File
from chimap.files.formats import NOUNS, check_options, format_of
from chimap.files.grid import CellGrid
from chimap.files.levels import (
    FEW_CODES,
    dictionary_array,
    line_labels,
    merged,
    natural_key,
    parsed_numbers,
    strings,
    tidy_all,
)
from chimap.files.numerals import cast, decimal_mark, is_numeral, matches, two_readings
from chimap.files.opening import name_of
from chimap.files.text import read_text
from chimap.notes import Note

T = TypeVar("T")
Typed: TypeAlias = Vector | ExtensionArray

NATURAL = 1000
"""More levels than this are words or identifiers, and are sorted by character."""
LABELS = ""
"""The name of the column that the file marks as the labels of its lines."""


def load_records(file: File) -> Batch:
    """All the lines of a record file, as a pandas frame of numbers and categories."""
    kind = format_of(file)
    check_options(file, [kind], records=True)
    return records_of(file, kind)


def records_of(file: File, kind: str) -> Batch:
    """The same, passing over options that this format has no use for, since another file of a glob may."""
    if kind == "text":
        return _from_grid(read_text(file, records=True), file)
    if kind == "workbook":
        from chimap.files.workbook import read_workbook

        return _from_grid(read_workbook(file, _first_long), file)
    if kind in ("mtx", "npz"):
        raise InputError("table_for_records", source=name_of(file), kind=NOUNS[kind])
    from chimap.files.frames import read_frame

    return _from_frame(*read_frame(file, kind), file)


def _first_long(grids: list[CellGrid]) -> CellGrid:
    """Records are longer than a codebook or a pivot table beside them."""
    return next(grid for grid in grids if 2 * len(grid.body) > max(len(other.body) for other in grids) - 1)


def _from_grid(grid: CellGrid, file: File) -> Batch:
    places, notes = record_columns(grid)
    grid = record_lines(grid, places)
    if not len(grid.body):
        raise InputError("no_data", source=grid.source)
    names = [name for name in places if name != LABELS]

    def for_each(work: Callable[[str], T]) -> dict[str, T]:
        return dict(zip(names, each(work, names, len(names) * len(grid.body)), strict=True))

    columns = for_each(lambda name: _Texts(grid.body.column(places[name])))
    marks = for_each(lambda name: columns[name].mark())
    shown = {mark for mark, _ in marks.values()} - {None}
    usual = shown.pop() if len(shown) == 1 else grid.decimal

    def cell(name: str, position: int) -> tuple[str, str]:
        return grid.where(columns[name].row_of(position), places[name]), columns[name].texts[position].as_py()

    def typed(name: str) -> tuple[Typed, list[Note]]:
        own, doubtful = marks[name]
        if (mark := file.decimal or own or usual) is None and doubtful is not None:
            raise two_readings(*cell(name, doubtful))
        values, remarks = columns[name].typed(name, mark or ".", file.case)
        if isinstance(values, pd.Categorical) and (stray := columns[name].stray()) is not None:
            place, word = cell(name, stray)
            remarks.append(Note("stray_word", column=name, cell=word, cell_place=place))
        return values, remarks

    read = for_each(typed)
    notes += [note for _, remarks in read.values() for note in remarks]
    index = pd.Index(line_labels(grid.texts(places[LABELS])).to_pandas()) if LABELS in places else None
    frame = pd.DataFrame({name: values for name, (values, _) in read.items()}, index, copy=False)
    return Batch(frame, (*grid.notes, *notes), lambda row, name: grid.where(row, places[str(name)]))


def _from_frame(frame: pd.DataFrame, notes: tuple[Note, ...], file: File) -> Batch:
    for at, (name, column) in enumerate(frame.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            frame.isetitem(at, column.cat.remove_unused_categories().array)
        elif column.dtype.kind == "O" and pd.api.types.infer_dtype(column) == "string":
            texts = _Texts(pa.table({"": column})[0].cast(pa.string()))  # type: ignore[dict-item]
            values, remarks = texts.typed(name, file.decimal or texts.mark()[0] or ".", file.case)
            frame.isetitem(at, values)
            notes += tuple(remarks)
        elif column.dtype == float and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**53:
            frame.isetitem(at, column.astype("Int64" if column.hasnans else "int64"))  # type: ignore[arg-type]
    return Batch(frame, notes, lambda row, name: f"{name_of(file)}, row {row + 1}")


def _are_identifiers(texts: ArrowColumn) -> bool:
    """Whether a long column shows no repeats. Sorting it into categories would take longer than reading the file."""
    if len(texts) < 100_000:
        return False
    sample = texts.take(np.sort(np.random.default_rng(0).choice(len(texts), 20_000, replace=False)))
    return len(sample.unique()) == len(sample)


class _Texts:
    """A column of text: either its distinct texts with a code for each row, or the text of each row."""

    def __init__(self, column: ArrowColumn) -> None:
        self.texts: ArrowColumn = column
        self.codes: Vector | None = None
        if pa.types.is_dictionary(column.type):
            self._code()

    def _code(self) -> None:
        whole = dictionary_array(self.texts)
        # An empty cell takes the last code, and a text from a line that was left out counts as empty.
        codes = (whole.indices.fill_null(len(whole.dictionary)) if whole.null_count else whole.indices).to_numpy()
        if len(whole.dictionary) <= FEW_CODES:
            # A few comparisons of bytes are several times as fast as `bincount`.
            codes = codes.astype(np.int8)
            self.counts: Vector = np.array(
                [np.count_nonzero(codes == code) for code in range(len(whole.dictionary))], int
            )
        else:
            self.counts = np.bincount(codes, minlength=len(whole.dictionary) + 1)[:-1]
        self.texts, self.codes = pc.if_else(self.counts > 0, whole.dictionary, None), codes

    def row_of(self, position: int) -> int:
        return position if self.codes is None else int((self.codes == position).argmax())

    def mark(self) -> tuple[str | None, int | None]:
        """What `decimal_mark` finds, in a column that is mostly numerals."""
        sample = self.texts[:200].drop_null()
        if 2 * matches(sample).sum() < len(sample) or cast(self.texts, pa.int64()) is not None:
            return None, None
        return decimal_mark(self.texts)

    def stray(self) -> int | None:
        """The position of one of the few words in a column of measurements."""
        if len(self.texts) <= FEW_CODES or matches(self.texts[:200]).mean() < 0.7:
            return None
        numerals = matches(self.texts)
        words = np.flatnonzero(~numerals & matches(self.texts, r"\S"))
        measured = numerals.sum() > 3 * FEW_CODES or matches(self.texts.filter(numerals), "[.,]").any()
        return int(words[0]) if measured and 0 < len(words) <= 3 else None

    def typed(self, name: Hashable, mark: str, case: str) -> tuple[Typed, list[Note]]:
        """As numbers if they all are, and otherwise as categories; with any notes."""
        if (parsed := parsed_numbers(name, self.texts, mark)) is not None:
            return self._spread(parsed[0]), parsed[1]
        if self.codes is None:
            if _are_identifiers(self.texts):
                return tidy_all(self.texts).to_pandas().array, []
            self._code()
        used = np.flatnonzero(self.counts)
        called, notes = merged(name, self.texts.take(used), self.counts[used], case)
        levels = pc.unique(called.filter(pc.not_equal(called, pa.scalar(""))))
        if len(levels) > NATURAL:
            levels = levels.take(pc.sort_indices(levels))
        else:
            levels = pa.array(sorted(strings(levels), key=natural_key), pa.string())
        targets = np.full(len(self.texts) + 1, -1, np.min_scalar_type(-len(levels) - 2))
        targets[used] = pc.index_in(called, levels).fill_null(-1).to_numpy()
        codes = pc.take(targets, self.codes).to_numpy(writable=True, zero_copy_only=False)  # type: ignore[call-overload]
        return pd.Categorical.from_codes(codes, pd.Index(levels.to_pandas()), validate=False), notes

    def _spread(self, numbers: ArrowColumn) -> Typed:
        """Numbers for each row. Whole ones stay whole although some are missing."""
        whole = pa.types.is_integer(numbers.type)
        values, gaps = np.array(numbers.fill_null(0 if whole else np.nan)), np.array(numbers.is_null())  # type: ignore[arg-type]
        if self.codes is not None:
            values = np.append(values, 0 if whole else np.nan).take(self.codes)
            gaps = np.append(gaps, True).take(self.codes)
        return pd.arrays.IntegerArray(values, gaps) if whole and gaps.any() else values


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

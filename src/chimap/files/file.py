"""A file with the way to read it, and what readers give back."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError
from chimap.labels import Labels, as_list, spelling
from chimap.notes import Note

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy import sparse

SparseCells: TypeAlias = "sparse.csr_array | sparse.csc_array | sparse.coo_array"
"""These stand for every SciPy format, since the stubs give their base class no methods."""
CellValues: TypeAlias = "Matrix | SparseCells | pd.DataFrame"
Exclusion: TypeAlias = "Callable[[list[str] | pd.Index, int], Vector]"
"""From the labels of the rows (0), of the columns (1) or of only some columns (2): which to leave unread."""


class _Frozen(dict[str, object]):
    """A `File` is a key of caches, so its mappings have a hash."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(repr(self))


@dataclass(frozen=True)
class File:
    """A path, or a glob of record files, with options that say how to read it.

    Any analysis takes one in place of a plain path.
    """

    path: str | os.PathLike[str]
    """The file, or "-" for standard input."""
    sheet: str | int | None = None
    """The sheet of a workbook, by its name or its number from 1."""
    encoding: str | None = None
    """The encoding of a text, SPSS or Stata file, such as "cp1250"."""
    delimiter: str | None = None
    """What separates the cells of a text file: one character, "tab" or "space"."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. The other mark then separates thousands."""
    empty: Literal["missing", "zero"] = "missing"
    """What an empty cell of a table means."""
    case: Literal["detect", "merge", "keep"] = "detect"
    """Whether levels that differ only in letter case are one level."""
    _: KW_ONLY
    cells: str | None = None
    """The range to read, such as "A5:H26", with its header."""
    table: str | int | None = None
    """One of several tables on a sheet, by its title or its number from 1."""
    header: bool | None = None
    """Whether a line of names comes first."""
    na: Iterable[str | float] | str | float | None = None
    """What stands for a missing value. By default, an unquoted NA, NaN or #N/A in text and workbooks."""
    value_labels: bool = True
    """Whether the codes of SPSS and Stata become their labels."""
    weighted: bool = True
    """Whether the weight variable that an SPSS file declares is used."""
    labels: Labels | None = None
    """The column that labels the rows of a table, if it is not the first. Several are joined, and False means none."""
    recode: Mapping[str, float] | None = None
    """The number that each sign in a table stands for, such as `{"r": 1, "+": 2}`."""
    repeats: Literal["ask", "add", "keep"] = "ask"
    """Whether rows or columns of a table that have the same label are added together, or kept apart."""
    transpose: bool = False
    """Whether the rows of a table become its columns, as they must where each column is a site."""
    only: Mapping[str, Labels] | None = None
    """Read only the lines that have certain values in some columns, such as `{"year": 2020}`."""

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | os.PathLike):
            raise InputError("not_a_path", kind=type(self.path).__name__)
        if self.na is not None:
            several = isinstance(self.na, Iterable) and not isinstance(self.na, str)
            object.__setattr__(self, "na", tuple(map(str, self.na if several else [self.na])))  # type: ignore[arg-type]
        if self.labels is not False:
            object.__setattr__(self, "labels", tuple(map(spelling, as_list(self.labels))) or None)
        try:
            only = _Frozen({name: list(map(spelling, own)) for name, own in _paired(self.only).items()})
            recode = _Frozen({sign: _plain(float(*own)) for sign, own in _paired(self.recode).items()})
        except (TypeError, ValueError) as error:
            raise InputError("bad_mapping") from error
        object.__setattr__(self, "only", only or None)
        object.__setattr__(self, "recode", recode or None)

    @property
    def missing_words(self) -> tuple[str, ...] | None:
        """`na`, in the form that it is kept in."""
        return cast("tuple[str, ...] | None", self.na)


def _paired(given: Any) -> dict[str, list[Any]]:
    """From a mapping, or from texts such as "year=2020", as messages write them."""
    if isinstance(given, Mapping):
        return {spelling(name): as_list(own) for name, own in given.items()}
    values: dict[str, list[Any]] = {}
    for name, value in (str(own).split("=", 1) for own in as_list(given)):
        values.setdefault(name, []).append(value)
    return values


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number


def as_file(data: object) -> File | None:
    """`data` as a `File`, if it names one."""
    if isinstance(data, File):
        return data
    return File(data) if isinstance(data, str | os.PathLike) else None


@dataclass(frozen=True, eq=False)
class Cells:
    """A labelled matrix that nothing has checked yet."""

    values: CellValues
    """An empty cell is NaN."""
    rows: pd.Index
    columns: pd.Index
    notes: tuple[Note, ...] = ()
    where: Callable[[int, int], str] | None = None
    """A cell's place as the user's editor shows it, such as "sales.xlsx, sheet 'Q1', cell C7"."""
    excerpt: bool = field(default=False, kw_only=True)
    """Whether lines were excluded, which any totals may still count."""
    excluded_columns: tuple[str, ...] = field(default=(), kw_only=True)
    """The names and patterns by which columns were left out. New rows leave them out too."""
    percentages: bool = field(default=False, kw_only=True)
    """Whether the cells were written with per cent signs."""


class AnswerSet(NamedTuple):
    """Variables that together hold the answers to one tick-box question."""

    variables: list[str]
    counted: float | None
    """The code of a tick. None where each variable holds one of the answers that were given."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Some or all of the lines of a record file, with text as it was typed."""

    data: pd.DataFrame | pa.Table
    notes: tuple[Note, ...] = ()
    where: Callable[[int, Hashable], str] | None = None
    """The place of a line's cell in a named column, such as "survey.csv, line 12, column 3"."""
    label_column: str | None = None
    """The column of an Arrow table that the file itself marks as the labels of its lines."""
    start: int = 0
    """The number of lines in earlier batches."""
    size: int = 0
    """About how many of the file's bytes the batch stands for, to show progress."""
    _: KW_ONLY
    source: str = ""
    """The file, and the sheet of a workbook."""
    untyped: bool = False
    """Whether the format has only text, so that words must stand for missing values."""
    decimal: str | None = None
    """The decimal mark that the format implies, for numerals that read both ways."""
    blank: Vector | None = None
    """Which lines hold nothing in any column."""
    column_notes: Mapping[Hashable, Note] = field(default_factory=dict)
    """What to say of a column if it is used."""
    declared: Collection[Hashable] = ()
    """The Arrow columns whose dictionaries are categories, and not just a way to store text."""
    codes: Mapping[Hashable, Mapping[str, float]] = field(default_factory=dict)
    """The number behind each level of a variable that has value labels."""
    sets: Mapping[str, AnswerSet] = field(default_factory=dict)
    """The multiple-response sets that an SPSS file declares."""
    weight: Hashable | None = None
    """The column by which the file says that it is weighted."""

    @property
    def names(self) -> list[Hashable]:
        """Of its columns, without one that labels the lines."""
        if isinstance(self.data, pd.DataFrame):
            return list(self.data.columns)
        return [name for name in self.data.column_names if name != self.label_column]

    def take(self, places: Vector) -> Batch:
        """The lines at some positions."""
        where = self.where and (lambda line, name: self.where(int(places[line]), name))  # type: ignore[misc]
        blank = None if self.blank is None else self.blank[places]
        return replace(self, data=self.data.take(places), where=where, blank=blank)


def part_of(values: CellValues, rows: Vector | slice, columns: Vector) -> CellValues:
    """Some rows and columns, by mask or position."""
    if isinstance(values, pd.DataFrame):
        return values.iloc[rows, columns]
    return (values if isinstance(values, np.ndarray) else values.tocsr())[rows][:, columns]


def without(cells: Cells, excluded: Exclusion) -> Cells:
    """Less the excluded rows and columns."""
    rows, columns = (np.flatnonzero(~excluded(labels, axis)) for axis, labels in enumerate((cells.rows, cells.columns)))
    if (len(rows), len(columns)) == cells.values.shape:
        return cells
    where = cells.where and (lambda row, column: cells.where(rows[row], columns[column]))  # type: ignore[misc]
    values = part_of(cells.values, rows, columns)
    return replace(
        cells, values=values, rows=cells.rows[rows], columns=cells.columns[columns], where=where, excerpt=True
    )

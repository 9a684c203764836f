"""A file with the way to read it, and what readers give back."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.notes import Note

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy import sparse

SparseCells: TypeAlias = "sparse.csr_array | sparse.csc_array | sparse.coo_array"
"""These stand for every SciPy format, since the stubs give their base class no methods."""
CellValues: TypeAlias = "Matrix | SparseCells | pd.DataFrame"
Exclusion: TypeAlias = "Callable[[list[str] | pd.Index, int], Vector]"
"""From the labels of the rows (0) or of the columns (1): which of them to leave unread."""


@dataclass(frozen=True)
class File:
    """A path, or a glob of record files, with whatever should override the reader's own findings.

    Any analysis takes one in place of a plain path.
    """

    path: str | os.PathLike[str]
    """"-" is standard input."""
    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    empty: Literal["missing", "zero"] = "missing"
    """What an empty cell of a table means."""
    case: Literal["detect", "merge", "keep"] = "detect"
    """Whether levels that differ only in letter case are one level."""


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
    percentages: bool = field(default=False, kw_only=True)
    """Whether the cells were written with per cent signs."""


@dataclass(frozen=True, eq=False)
class Batch:
    """Some or all of the lines of a record file."""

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

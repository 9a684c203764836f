"""The cells under a header, whatever kind of file they came from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError
from chimap.files.layout import Header, Row, column_letters, find_foot, find_summary_rows
from chimap.files.levels import strings, tidy
from chimap.notes import Note

FOOT = 60
"""Footnotes are looked for among this many last rows."""
CODED = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Columns keep their places in the file, blank ones too. An empty cell is null."""

    source: str
    """The file, and the sheet of a workbook."""
    header: Header
    body: pa.Table
    """Of text, unless the file has types of its own."""
    line: Callable[[int], int]
    """A row's number in the user's editor."""
    address: Callable[[int, int], str]
    """What that editor calls the cell of a line and a column."""
    decimal: str | None = None
    """The decimal mark that the format implies, for numerals that read both ways."""
    notes: tuple[Note, ...] = ()
    points: bool = False
    """Whether a point in every cell is enough to show that it is the decimal mark."""
    printed: bool = False
    """Whether this is aligned text."""
    ragged: Mapping[int, int] = field(default_factory=dict)
    """The number of cells in each row that has too few or too many."""
    labelled: bool = False
    """Whether the header and the first column are known to hold labels, whatever they look like."""
    unsaved: frozenset[tuple[int, int]] = frozenset()
    """The line and column of each formula that was saved without its value."""

    def where(self, row: int, column: int) -> str:
        return f"{self.source}, {self.address(self.line(int(row)), int(column))}"

    def texts(self, column: int) -> ArrowColumn:
        """A column as plain Arrow strings."""
        return self.body.column(column).cast(pa.string())

    def rows(self, start: int, stop: int) -> list[Row]:
        """Some rows as tidy text."""
        columns = [column.to_pylist() for column in self.body[start:stop].columns]
        return [[tidy(cell or "") for cell in row] for row in zip(*columns, strict=True)]

    def keep(self, rows: Vector) -> CellGrid:
        """With only the rows of a mask."""
        if rows.all():
            return self
        kept, line = np.flatnonzero(rows), self.line
        return replace(self, body=self.body.filter(rows), line=lambda row: line(int(kept[row])))

    def in_use(self) -> list[int]:
        """The columns that have a name or hold anything."""
        pairs = zip(self.header.names, self.body.columns, strict=True)
        return [at for at, (name, column) in enumerate(pairs) if name or column.null_count < len(column)]

    def empty_rows(self, columns: Iterable[int]) -> Vector:
        """Which rows hold nothing in these columns."""
        empty = np.ones(len(self.body), bool)
        for column in map(self.body.column, columns):
            if not column.null_count or not empty.any():
                return np.zeros(len(self.body), bool)
            empty &= np.asarray(pc.is_null(column))
        return empty

    def holds(self, words: Sequence[str]) -> set[str]:
        """Those of some words that fill a cell."""
        texts = [getattr(chunk, "dictionary", chunk) for column in self.body.columns for chunk in column.chunks]
        cells = pa.chunked_array(texts, pa.string())
        return set(strings(cells.filter(pc.is_in(cells, pa.array(words))).unique()))

    def without_foot(self, *, records: bool) -> CellGrid:
        """Less the blank rows and footnotes at the end, and any figures that sum up records."""
        grid = self._without_remarks()
        if not records or (count := len(grid.body)) < 12:
            return grid
        start = max(0, count - 4 * FOOT)
        tail = grid.body[start:].select(range(min(40, grid.body.num_columns)))
        columns = [column.cast(pa.string()).to_pylist() for column in tail.columns]
        end = start + find_summary_rows(columns, lambda at: grid.line(start + at) > grid.line(start + at - 1) + 1)
        if end == count:
            return grid
        first = end + int(np.argmin(replace(grid, body=grid.body[end:]).empty_rows(range(tail.num_columns))))
        note = Note("tally_below", source=grid.source, line=grid.line(first))
        return replace(grid, body=grid.body[:end], notes=(*grid.notes, note))

    def _without_remarks(self) -> CellGrid:
        count, last = len(self.body), self.body[-1:].columns
        if not count or (
            count - 1 not in self.ragged
            and sum(not column.null_count for column in last) > 2
            and ":" not in (last[0][0].as_py() or "")
        ):
            return self
        used = np.flatnonzero(~self.empty_rows(range(self.body.num_columns)))
        count = int(used[-1]) + 1 if len(used) else 0
        start = max(0, count - FOOT)
        end = start + find_foot(
            self.rows(start, count),
            lambda at: start + at in self.ragged,
            lambda at: self.line(start + at) > self.line(start + at - 1) + 1,
        )
        return replace(self, body=self.body[:end])

    def check_lines(self) -> None:
        """Refuse a line with too few or too many cells."""
        if faulty := [row for row in self.ragged if row < len(self.body)]:
            line, count, width = self.line(faulty[0]), self.ragged[faulty[0]], self.body.num_columns
            # A file that was cut short has one short line, at its end.
            span = f"A:{column_letters(width - 1)}" * (faulty[0] < len(self.body) - 1 and len(faulty) > 2)
            raise InputError(
                "long_line" if count > width else "short_line",
                source=self.source,
                line=line,
                count=count,
                width=width,
                lines=span,
            )


def body_of(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """Rows of text as an Arrow table, padded or cut to the width of a schema."""
    cells = zip_longest([""] * len(schema), *(row[: len(schema)] for row in rows), fillvalue="")
    columns = [pa.array([cell if cell.strip() else None for cell in column[1:]], pa.string()) for column in cells]
    pairs = zip(columns, schema.types, strict=True)
    return pa.table([column.dictionary_encode() if kind == CODED else column for column, kind in pairs], schema=schema)


def schema_of(coded: Iterable[bool]) -> pa.Schema:
    """Columns of text, each plain or coded by a dictionary."""
    return pa.schema([(str(at), CODED if flag else pa.string()) for at, flag in enumerate(coded)])


def stacked(grids: Sequence[CellGrid]) -> CellGrid:
    """The parts of one file, end to end."""
    starts, lines = np.cumsum([0, *(len(grid.body) for grid in grids)]).tolist(), [grid.line for grid in grids]

    def line(row: int) -> int:
        part = int(np.searchsorted(starts, row, "right")) - 1
        return lines[part](row - starts[part])

    ragged = {
        start + row: cells for start, grid in zip(starts, grids, strict=False) for row, cells in grid.ragged.items()
    }
    return replace(grids[-1], body=pa.concat_tables(grid.body for grid in grids), line=line, ragged=ragged)

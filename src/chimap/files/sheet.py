"""A sheet, or a small text file, as rows of text: before anything has said where its header and its data are."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from chimap.errors import InputError
from chimap.files.file import File
from chimap.files.grid import CellGrid, body_of, schema_of
from chimap.files.layout import Header, Row, column_number, find_header
from chimap.files.levels import tidy
from chimap.notes import Note


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    rows: list[Row]
    lines: Sequence[int]
    """The number of each row in the user's editor."""
    address: Callable[[int, int], str]
    """What that editor calls the cell of a line and a column."""
    left: int = 0
    """The column of the first cell of each row."""
    decimal: str | None = None
    notes: tuple[Note, ...] = ()
    unsaved: frozenset[tuple[int, int]] = frozenset()
    name: str | None = None
    """In its workbook."""

    def cropped(self, cells: str | None) -> Sheet:
        """Only the cells of a range such as A5:H26. Lines or columns may be left open, as in A:C or 5:26."""
        if cells is None:
            return self
        match = re.fullmatch(
            r"([A-Z]{0,3})([0-9]{0,7}):([A-Z]{0,3})([0-9]{0,7})", str(cells).upper().replace("$", "").strip()
        )
        if match is None:
            raise InputError("bad_cells", value=cells)
        first, stop = max(column_number(match[1] or "A"), self.left), column_number(match[3] or "ZZZZ") + 1
        lines = range(int(match[2] or 1), int(match[4] or 10**9) + 1)
        kept = [at for at, line in enumerate(self.lines) if line in lines]
        rows = [self.rows[at][first - self.left : max(0, stop - self.left)] for at in kept]
        return replace(self, rows=rows, lines=[self.lines[at] for at in kept], left=first)

    def under(self, header: Header, rows: Sequence[Row], lines: Sequence[int]) -> CellGrid:
        """Some of its rows, as the cells under a header."""
        return CellGrid(
            self.source,
            header,
            body_of(rows, schema_of([False] * len(header.names))),
            lines.__getitem__,
            lambda line, column: self.address(line, self.left + column),
            self.decimal,
            self.notes,
            unsaved=frozenset((line, column - self.left) for line, column in self.unsaved),
        )

    def grid(self, file: File, *, records: bool) -> CellGrid | None:
        """With the header that it seems to have. None if there are no data under one."""
        head = [(line, [tidy(cell) for cell in row]) for line, row in zip(self.lines, self.rows[:200], strict=False)]
        if (header := find_header(head, file.header, records=records)) is None:
            return None
        start = self.lines.index(header.start)
        grid = self.under(header, self.rows[start:], self.lines[start:])
        return grid.without_foot(records=records and not file.cells)

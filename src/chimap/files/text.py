"""Delimited and aligned text, as grids."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv

from chimap.errors import InputError
from chimap.files.blocks import Block, open_quote, whole_lines
from chimap.files.conventions import with_keys_apart
from chimap.files.dialect import Dialect, find_dialect
from chimap.files.file import File
from chimap.files.grid import FOOT, CellGrid, body_of, schema_of, stacked
from chimap.files.layout import Row, find_header
from chimap.files.numerals import NOT_AVAILABLE, QUOTED
from chimap.files.opening import check_whole_text, name_of, opened
from chimap.files.sheet import Sheet
from chimap.notes import Note

BLOCK = 2**24
"""The bytes that are split at a time."""
PIECE = 2**18
"""A block with an irregular line is cut into pieces of this size, so that only one is split line by line."""
COLUMN_LIMIT = 250_000
_LINE_END = re.compile(rb"\r\n|\r|\n")


@dataclass(frozen=True, eq=False)
class Text:
    """A text file whose head has been read."""

    head: CellGrid
    """The first rows of data."""
    dialect: Dialect
    blocks: Iterator[Block]
    """All that lies below the header. It can be read once."""
    notes: list[Note]
    """It grows as blocks are read."""
    position: Callable[[], int]
    """How many of the bytes on disk have been read."""
    records: bool

    def grids(self) -> Iterator[CellGrid]:
        """A grid for each block. Footnotes are left out, and any other irregular line is an error."""
        # Answers that repeat are coded by a dictionary.
        schema = schema_of(self.records and len(own.unique()) < len(own) / 2 for own in self.head.body.columns)
        held = replace(self.head, body=schema.empty_table())
        for grid in self._overlapped(schema):
            # Footnotes may begin in one block and end in a short last one.
            if len(grid.body) > 2 * FOOT and len(held.body):
                held.check_lines()
                yield with_keys_apart(held)
                held = grid
            else:
                held = stacked([held, grid]) if len(held.body) else grid
        held = held.without_foot(records=self.records)
        held.check_lines()
        yield with_keys_apart(replace(held, notes=(*self.notes, *held.notes)))

    def _overlapped(self, schema: pa.Schema) -> Iterator[CellGrid]:
        """Each block is split while the next is read and cut."""
        with ThreadPoolExecutor(2) as pool:
            pending = deque[Future[CellGrid]]()
            for block in self.blocks:
                pending.append(pool.submit(self._with_quoted_words, block, schema))
                # Small blocks wait in twos, so that no thread is idle between them.
                while len(pending) > 1 + (len(block.data) < BLOCK // 2):
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _with_quoted_words(self, block: Block, schema: pa.Schema) -> CellGrid:
        """Parsers drop the quotes that make "NA" an answer, so where there are any it is given a mark that lasts."""
        grid, data = self._split(block, schema), block.data
        if self.records and b'"' in data:
            for word in grid.holds(NOT_AVAILABLE):
                data = data.replace(f'"{word}"'.encode(), f'"{word}{QUOTED}"'.encode())
        return grid if len(data) == len(block.data) else self._split(Block(block.line, data), schema)

    def _split(self, block: Block, schema: pa.Schema) -> CellGrid:
        """Arrow splits regular lines fast, but it neither numbers lines nor takes those of another length."""
        name, data = self.head.source, block.data

        def rows() -> Iterator[tuple[int, Row]]:
            return self.dialect.rows(data.decode(), name, block.line)

        if (body := self._regular(data, schema)) is not None:
            lines = cache(lambda: [number for number, _ in rows()])
            return replace(self.head, body=body, line=lambda row: lines()[row])
        if len(data) > 2 * PIECE:
            chunks = (data[at : at + PIECE] for at in range(0, len(data), PIECE))
            pieces = list(whole_lines(chunks, name, "utf-8", [], block.line))
            if len(pieces) > 1:
                return stacked([self._split(piece, schema) for piece in pieces])
        numbered, width = list(rows()), len(schema)
        numbers, cells = [number for number, _ in numbered], [row for _, row in numbered]
        ragged = {
            at: len(row)
            for at, row in enumerate(cells)
            if "".join(row[width:]).strip() or ("".join(row).strip() and any(self.head.header.names[len(row) :]))
        }
        if self.dialect.aligned and numbers[:1] == [self.head.line(0)] and len(cells[0]) == 1:
            ragged.pop(0, None)  # pandas prints the name of the row labels on a line of its own.
        return replace(self.head, body=body_of(cells, schema), line=numbers.__getitem__, ragged=ragged)

    def _regular(self, data: bytes, schema: pa.Schema) -> pa.Table | None:
        if self.dialect.aligned or self.dialect.padded or len(schema) < 2 or open_quote(data, len(data)) is not None:
            return None
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),
                # Each of Arrow's own blocks has a cost for every column.
                pyarrow.csv.ReadOptions(
                    column_names=schema.names,
                    block_size=max(2**20, min(BLOCK, 8000 * len(schema))),
                    # A thread of Arrow's that still holds the bytes when a quick run exits aborts the process.
                    use_threads=len(data) > 2**20,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.dialect.delimiter, newlines_in_values=b'"' in data),
                pyarrow.csv.ConvertOptions(
                    column_types=schema, null_values=["", " "], strings_can_be_null=True, check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None


@contextmanager
def open_text(file: File, chunk: int, *, records: bool) -> Iterator[Text]:
    """Find the dialect and the header in the first lines. The rest is read so many bytes at a time."""
    with opened(file) as handle:
        notes: list[Note] = []
        blocks = whole_lines(iter(partial(handle.read, chunk), b""), name_of(file), file.encoding, notes)
        head, dialect, rest = _head(file, blocks, records)
        yield Text(head, dialect, chain([rest], blocks), notes, getattr(handle, "fileobj", handle).tell, records)


def _head(file: File, blocks: Iterator[Block], records: bool) -> tuple[CellGrid, Dialect, Block]:
    """The first rows, the dialect, and what lies below the header in the blocks that were taken."""
    name = name_of(file)
    data = b"".join(block.data for block in islice(blocks, 1))
    if len(data) < PIECE:  # The last line comes by itself if it has no end.
        data += b"".join(block.data for block in islice(blocks, 1))
    ends, rows = [0], 0
    for match in islice(_LINE_END.finditer(data), 5000):
        ends.append(match.end())
        rows += open_quote(data, ends[-1]) is None
        if rows == 200 or (rows >= 12 and ends[-1] > PIECE // (1 if records else 4)):
            break
    else:
        ends.append(ends[-1] if len(ends) > 5000 else len(data))
    stop = ends[-1]
    if max(data.count(mark, 0, stop) for mark in b",;\t| ") > 13 * COLUMN_LIMIT:
        raise InputError("too_many_columns", source=name, limit=COLUMN_LIMIT)
    head = data[:stop].decode()
    dialect = find_dialect(head, file.delimiter)
    numbered = dialect.head_rows(head)
    if (header := find_header(numbered, file.header, records=records)) is None:
        for _ in dialect.rows(head, name):
            pass  # An open quote is the likelier cause, and has its own message.
        raise InputError("no_data", source=name)
    if len(header.names) > COLUMN_LIMIT:
        raise InputError("too_many_columns", source=name, limit=COLUMN_LIMIT)
    below = [(number, row) for number, row in numbered if number >= header.start]
    numbers, schema = [number for number, _ in below], schema_of([False] * len(header.names))
    body = body_of([row for _, row in below], schema)
    first = CellGrid(name, header, body, numbers.__getitem__, _address, dialect.decimal)
    first = replace(first, points=dialect.delimiter != ";", printed=bool(dialect.aligned))
    return first, dialect, Block(numbers[0], data[ends[numbers[0] - 1] :])


def read_text(file: File, *, records: bool) -> CellGrid:
    """A whole text file."""
    if file.cells is not None:
        if (grid := text_sheet(file).grid(file, records=records)) is None:
            raise InputError("no_data", source=name_of(file))
        return grid
    check_whole_text(file)
    # Small blocks are copied within the cache. A table may be so wide that it needs large ones.
    with open_text(file, BLOCK // 8 if records else BLOCK, records=records) as text:
        return stacked(list(text.grids()))


def text_sheet(file: File) -> Sheet:
    """A whole text file, split line by line."""
    check_whole_text(file)
    name, notes = name_of(file), list[Note]()
    with opened(file) as handle:
        whole = b"".join(block.data for block in whole_lines([handle.read()], name, file.encoding, notes)).decode()
    dialect = find_dialect("".join(whole[: 4 * PIECE].splitlines(True)[:200]), file.delimiter)
    numbered = list(dialect.rows(whole, name))
    rows, lines = [row for _, row in numbered], [line for line, _ in numbered]
    return Sheet(name, rows, lines, _address, 0, dialect.decimal, tuple(notes)).cropped(file.cells)


def _address(line: int, column: int) -> str:
    return f"line {line}, column {column + 1}"

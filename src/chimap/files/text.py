"""Delimited and aligned text, as grids."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice

import pyarrow as pa
import pyarrow.csv

from chimap.errors import InputError
from chimap.files.blocks import Block, guess_encoding, occurrences, whole_lines
from chimap.files.dialect import Dialect, find_dialect
from chimap.files.file import File
from chimap.files.grid import FOOT, CellGrid, body_of, schema_of, stacked
from chimap.files.layout import Row, find_header
from chimap.files.opening import name_of, whole_text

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

    def grids(self, coded: Iterable[bool]) -> Iterator[CellGrid]:
        """A grid for each block. Footnotes are left out, and any other irregular line is an error."""
        schema = schema_of(coded)
        held = replace(self.head, body=schema.empty_table())
        for grid in self._overlapped(schema):
            # Footnotes may begin in one block and end in a short last one.
            if len(grid.body) > FOOT and len(held.body):
                held.check_lines()
                yield held
                held = grid
            else:
                held = stacked([held, grid]) if len(held.body) else grid
        held = held.without_foot()
        held.check_lines()
        yield held

    def _overlapped(self, schema: pa.Schema) -> Iterator[CellGrid]:
        """Each block is split while the next is read and cut."""
        with ThreadPoolExecutor(2) as pool:
            pending = deque[Future[CellGrid]]()
            for block in self.blocks:
                pending.append(pool.submit(self._split, block, schema))
                # Small blocks wait in twos, so that no thread is idle between them.
                while len(pending) > 1 + (len(block.data) < BLOCK // 2):
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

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
            pieces = list(whole_lines(chunks, name, line=block.line))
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
        if self.dialect.aligned or self.dialect.padded or len(schema) < 2 or occurrences(data, b'"') % 2:
            return None
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(data),  # type: ignore[arg-type]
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


def open_text(file: File, chunks: Iterable[bytes], encoding: str) -> Text:
    """Find the dialect and the header in the first lines."""
    name = name_of(file)
    blocks = whole_lines(chunks, name, encoding)
    data = b"".join(block.data for block in islice(blocks, 1))
    if len(data) < PIECE:  # The last line comes by itself if it has no end.
        data += b"".join(block.data for block in islice(blocks, 1))
    ends = [0, *(match.end() for match in islice(_LINE_END.finditer(data), 200)), len(data)]
    stop = next((end for end in ends[12:-1] if end > PIECE // 4), ends[min(200, len(ends) - 1)])
    if max(data.count(mark, 0, stop) for mark in b",;\t| ") > 13 * COLUMN_LIMIT:
        raise InputError("too_many_columns", source=name, limit=COLUMN_LIMIT)
    head = data[:stop].decode()
    dialect = find_dialect(head, file.delimiter)
    numbered = dialect.head_rows(head)
    if (header := find_header(numbered)) is None:
        for _ in dialect.rows(head, name):
            pass  # An open quote is the likelier cause, and has its own message.
        raise InputError("no_data", source=name)
    if len(header.names) > COLUMN_LIMIT:
        raise InputError("too_many_columns", source=name, limit=COLUMN_LIMIT)
    below = [(number, row) for number, row in numbered if number >= header.start]
    numbers, schema = [number for number, _ in below], schema_of([False] * len(header.names))
    decimal = "." if dialect.delimiter == "," else None
    first = CellGrid(name, header, body_of([row for _, row in below], schema), numbers.__getitem__, _address, decimal)
    first = replace(first, points=dialect.delimiter != ";", printed=bool(dialect.aligned))
    return Text(first, dialect, chain([Block(numbers[0], data[ends[numbers[0] - 1] :])], blocks))


def read_text(file: File, *, records: bool) -> CellGrid:
    """A whole text file. For `records`, the columns whose answers repeat are coded by a dictionary."""
    # Small blocks are copied within the cache. A table may be so wide that it needs large ones.
    chunks = whole_text(file, BLOCK // 8 if records else BLOCK)
    encoding, notes = (file.encoding, ()) if file.encoding else guess_encoding(chunks, name_of(file))
    text = open_text(file, (chunks.pop(0) for _ in range(len(chunks))), encoding)
    coded = [records and len(column.unique()) < len(column) / 2 for column in text.head.body.columns]
    return replace(stacked(list(text.grids(coded))), notes=notes)


def _address(line: int, column: int) -> str:
    return f"line {line}, column {column + 1}"

"""Finding the header below the titles, and the last line above the footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from chimap.files.numerals import is_numeral

Row: TypeAlias = list[str]

_RULE = re.compile(r"(:?---+:?)?")
_CREDIT = re.compile(r"(sources?|notes?|quellen?|fuente|fonte|bron|champ|lecture|nb)\s*:", re.IGNORECASE)
_FOOTNOTE = re.compile(r"[*†‡©]|# |[(\[]?[0-9a-z][)\]] |(sources?|notes?|base)\b|n ?=", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The names of the columns, and where they were found."""

    names: Row
    """One for each cell of a line of data; "" where there is none."""
    above: Row
    """The row just above, which may name a variable or groups of columns."""
    start: int = 0
    """The number of the first line of data."""


def filled(row: Row) -> int:
    """How many cells are not empty."""
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return next((at + 1 for at in reversed(range(len(row))) if row[at]), 0)


def usual_width(rows: Sequence[Row]) -> int:
    """The length of the rows that hold most of the cells."""
    lengths = Counter(len(row) for row in rows if filled(row) > 1)
    return max(lengths, key=lambda length: (lengths[length] * min(length, 8), length), default=1)


def find_header(head: Sequence[tuple[int, Row]]) -> Header | None:
    """Among numbered rows, the first that names most of the columns in use. None if no data follow it."""
    head = [(number, row) for number, row in head if any(row) and not all(map(_RULE.fullmatch, row))]
    head = head[_preamble(head) :]
    rows = [row for _, row in head]
    width = usual_width(rows)
    body = [row for row in rows if len(row) == width and filled(row) > 1] or rows[1:]
    used = [at for at in range(width) if any(row[at] for row in body if at < len(row))]

    def names_most(row: Row, above: Row) -> bool:
        if len(used) < 2:
            return any(row)
        if len(row) == width - 1 > 1:
            return filled(row) > max(1, (len(used) - 1) / 2)
        cells = [cell for cell in row if cell]
        detail = len(cells) == 2 and cells[0].endswith(":") and not cells[1].endswith(":")
        # A name such as "Total" may stand in the upper of two header rows.
        names = [cell or over for cell, over in zip(row, _padded(above, len(row)), strict=True)]
        return not detail and filled((names if len(cells) > 1 else row)[used[0] + 1 :]) > (len(used) - 1) / 2

    position = next((at for at, row in enumerate(rows) if used and names_most(row, rows[at - 1] if at else [])), None)
    if position is None:
        return None
    if position and filled(rows[position - 1]) > 1 and _is_data(rows[position], rows[position + 1 :]):
        position -= 1
    elif len(rows) > position + 2 and len(lower := rows[position + 1]) == width and not lower[used[0]]:
        # Groups of columns, above their names.
        worded = not any(map(is_numeral, lower)) and not _is_data(lower, rows[position + 2 :])
        position += worded and filled(lower) > filled(rows[position][used[0] + 1 :])
    names = rows[position]
    reach = max((_extent(row) for row in rows[position + 1 :] if len(row) == width), default=0)
    if len(names) == width - 1 and _extent(names) == reach - 1:
        names = ["", *names]
    width = max(width, _extent(names))
    above = rows[position - 1] if position else []
    # Under its names, Qualtrics gives the wording of each question and then an identifier.
    nearby = rows[position : position + 3]
    position += next((at for at, row in enumerate(nearby) if row[0].startswith('{"ImportId"')), 0)
    if position + 1 == len(rows):
        return None
    return Header(_padded(names, width), _padded(above, width), head[position + 1][0])


def _preamble(head: Sequence[tuple[int, Row]]) -> int:
    """How many rows, however full, a blank line sets apart from a row that can only be a header."""
    rows = [row for _, row in head]
    for at in range(1, min(12, len(head) - 2)):
        row, below = rows[at], rows[at + 1 :]
        if head[at][0] == head[at - 1][0] + 1 or head[at + 1][0] > head[at][0] + 1 or len(row) != len(below[0]):
            continue
        if not all(row[1:]) or any(map(is_numeral, row)) or _is_data(row, [*rows[:at], *below]):
            continue
        # More than one full row could be data, or another table.
        if sum(filled(other) >= min(3, len(row)) for other in rows[:at]) > 1:
            break
        last = [other[-1] for other in below if len(other) == len(row) and other[-1]]
        if len(row) > 1 and len(last) > 1 and (all(map(is_numeral, last[:5])) or len(set(last)) < len(last) / 3):
            return at
    return 0


def _padded(row: Row, width: int) -> Row:
    return row[:width] + [""] * (width - len(row))


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row repeats an answer from further down, or holds numbers in no order, as no header does."""
    words = [(at, cell) for at, cell in enumerate(row) if cell and not is_numeral(cell)]
    if any(other[at : at + 1] == [cell] for at, cell in words[:50] for other in below):
        return True
    counts = [int(cell) for cell in row[1:] if cell.isdecimal() and len(cell) < 19]
    steps = {(later > earlier) - (later < earlier) for earlier, later in pairwise(counts)}
    return len(words) < 2 and (len(steps) > 1 or 0 in steps)


def _is_credit(row: Row) -> bool:
    """Whether a row is a remark however many cells it has, and not counts with a label such as "Source: radio"."""
    first, *rest = filter(None, row)
    return _CREDIT.match(first) is not None and not (len(rest) > 1 and all(map(is_numeral, rest)))


def find_foot(rows: Sequence[Row], ragged: Callable[[int], bool], apart: Callable[[int], bool]) -> int:
    """How many of the last rows of a file are data, and not footnotes or blank.

    `ragged` says whether a row has the wrong number of cells, and `apart` whether a blank line comes before it.
    """
    firsts = [next(filter(None, row), "") for row in rows]
    start = len(rows)
    while start and (
        filled(rows[start - 1]) < min(2, len(rows[0])) or ragged(start - 1) or _is_credit(rows[start - 1])
    ):
        start -= 1
    answers, end = {cell for row in rows[:start] for cell in row}, start
    for at in range(start, len(rows)):
        text = firsts[at]
        if not text:
            continue
        if at and text not in answers and not is_numeral(text):
            worded = not any(map(is_numeral, rows[at][1:2]))
            if _FOOTNOTE.match(text) or (
                worded and (": " in text or text.count(" ") > 3 or not firsts[at - 1] or apart(at))
            ):
                break
        end = at + 1
    return end

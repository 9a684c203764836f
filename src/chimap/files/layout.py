"""Finding the header below the titles, and the last line above the footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, takewhile
from typing import TypeAlias

from chimap.files.numerals import is_numeral
from chimap.roles.names import IDENTIFIER, LABEL

Row: TypeAlias = list[str]

_RULE = re.compile(r"(:?---+:?)?")
_CREDIT = re.compile(r"(sources?|notes?|quellen?|fuente|fonte|bron|champ|lecture|nb)\s*:", re.IGNORECASE)
_FOOTNOTE = re.compile(
    r"[*†‡©※注]|資料|出典|出所|_{5}|# |[(\[]?[0-9a-z][)\]] |(sources?|notes?|base)\b|n ?=", re.IGNORECASE
)


@dataclass(frozen=True)
class Header:
    """The names of the columns, and where they were found."""

    names: Row
    """One for each cell of a line of data; "" where there is none."""
    above: Row
    """The row just above, which may name a variable or groups of columns."""
    start: int = 0
    """The number of the first line of data."""
    short: bool = False
    """Whether the names were one too few, and were taken to leave out the first column."""
    absent: bool = False
    """Whether the names are made up, since the file has none."""
    extra: int = 0
    """How many further lines of names or wordings were found among what seemed to be records."""


def column_name(name: str, at: int) -> str:
    """What messages and options call a column, which may have no name of its own."""
    return name or f"column {at + 1}"


def filled(row: Row) -> int:
    """How many cells are not empty."""
    return len(row) - row.count("")


def _extent(row: Row) -> int:
    return next((at + 1 for at in reversed(range(len(row))) if row[at]), 0)


def usual_width(rows: Sequence[Row]) -> int:
    """The length of the rows that hold most of the cells."""
    lengths = Counter(len(row) for row in rows if filled(row) > 1)
    return max(lengths, key=lambda length: (lengths[length] * min(length, 8), length), default=1)


def find_header(head: Sequence[tuple[int, Row]], present: bool | None, *, records: bool) -> Header | None:
    """Among numbered rows, the first that names most of the columns in use. None if no data follow it."""
    head = [(number, row) for number, row in head if any(row) and not all(map(_RULE.fullmatch, row))]
    width = usual_width([row for _, row in head])
    full = [(number, row) for number, row in head if len(row) == width and filled(row) >= min(2, width)]
    # R writes no name above its row names.
    named = any(len(row) == filled(row) == width - 1 for number, row in head if full and number == full[0][0] - 1)
    if full and (
        present is False or (present is None and records and not named and _is_case(*(row for _, row in full)))
    ):
        names = [column_name("", at) if any(row[at] for _, row in full) else "" for at in range(width)]
        return Header(names, [""] * width, full[0][0], absent=True)
    head = head[_preamble(head) :]
    rows = [row for _, row in head]
    width = usual_width(rows)
    body = [row for row in rows if len(row) == width and filled(row) > 1] or rows[1:]
    used = [at for at in range(width) if any(row[at] for row in body if at < len(row))]

    # Someone's workings may stand beside long records.
    dense = [at for at in used if 3 * sum(bool(row[at]) for row in body if at < len(row)) > len(body)]
    used = dense if records and len(body) > 50 and len(dense) > 1 else used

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
    elif len(rows) > position + 2 and len(lower := rows[position + 1]) == width:
        # Groups of columns, or their units, above their names.
        upper, worded = rows[position], not any(map(is_numeral, lower)) and not _is_data(lower, rows[position + 2 :])
        if lower[used[0]]:
            worded = worded and present is None and _names_better(lower, upper, rows[position + 2 :], used)
        position += worded and filled(lower) > filled(upper[used[0] + 1 :])
    names = rows[position]
    names = names[:-1] if not records and _lacks_corner(names, rows[position + 1 :]) else names
    reach = max((_extent(row) for row in rows[position + 1 :] if len(row) == width), default=0)
    # Lines that end by repeating their label have one cell too many, and the header lacks none.
    echoed = all(len(row) > 3 and row[0] == row[-1] != row[-2] for row in rows[position + 1 :])
    if short := len(names) == width - 1 and _extent(names) == reach - 1 and not echoed:
        names = ["", *names]
    width = max(width, _extent(names))
    above = rows[position - 1] if position else []
    # Under its names, Qualtrics gives the wording of each question and then an identifier.
    nearby = rows[position : position + 3]
    position += next((at for at, row in enumerate(nearby) if row[0].startswith('{"ImportId"')), 0)
    if position + 1 == len(rows):
        return None
    if records and present is None and not rows[position][0].startswith('{"ImportId"'):
        more = _lower_names(rows[position + 1 :], width) or _option_names(names, rows[position + 1 :], width)
        if more and len(more) + position + 1 < len(rows):
            upper = [name or over for name, over in zip(_padded(names, width), _padded(above, width), strict=True)]
            names = _joined(upper if filled(above) > 1 else _padded(names, width), more[0])
            names[0] *= bool(upper[0]) or not is_numeral(names[0])
            return Header(names, [""] * width, head[position + len(more) + 1][0], short, extra=len(more))
        if filled(above) > 2 and len(set(filter(None, names))) < filled(names):
            # Options that repeat are told apart by the questions above them.
            return Header(
                _joined(_padded(above, width), _padded(names, width)), [""] * width, head[position + 1][0], short
            )
    return Header(_padded(names, width), _padded(above, width), head[position + 1][0], short)


def _names_better(lower: Row, upper: Row, below: Sequence[Row], used: list[int]) -> bool:
    """Whether a row gives every column a name of its own, where the one above leaves the first bare and repeats."""
    names, figures = (
        [lower[at] for at in used],
        sum(any(is_numeral(row[at]) for row in below[:20] if at < len(row)) for at in used),
    )
    bare = len(upper) == len(lower) and not upper[used[0]] and len(set(upper) - {""}) < filled(upper)
    bare |= upper[0] == "GEO_ID"  # The US Census Bureau gives codes, and then their meanings.
    return bare and all(names) and len(set(names)) > 0.9 * len(names) and figures > 1


def _lacks_corner(names: Row, rows: Sequence[Row]) -> bool:
    """Whether a header ends in a stray delimiter, above lines that begin with their numbers, as R writes them."""
    if (
        len(names) < 4
        or names[-1]
        or not all(names[:-1])
        or LABEL.fullmatch(names[0])
        or IDENTIFIER.fullmatch(names[0])
    ):
        return False
    if len(rows) < 6 or any(
        len(row) != len(names) or row[0] != str(at) or not row[-1] for at, row in enumerate(rows, 1)
    ):
        return False
    # A last column of totals may well have no name.
    return not all(
        row[-1].isdecimal() and int(row[-1]) >= max(int(own) for own in row[1:] if own.isdecimal()) for row in rows
    )


def _is_case(first: Row, *below: Row) -> bool:
    """Whether a first line of records holds their own answers, or measurements, where names would be."""
    numbers = [float(cell) for cell in first if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell)]
    rising = len(numbers) > len(first) / 2 and all(a < b for a, b in pairwise(numbers))
    if len(below) < 7 or not first[0] or (rising and not _repeats_a_word(first, below)):
        return False
    if len(first) > 2 and "ABCDEFGHIJKLMNOPQRSTUVWXYZ".startswith("".join(first).upper()):
        return False
    votes, distinct = [], len(set(first)) == len(first)
    for name, *cells in islice(zip(first, *(row for row in below if row != first), strict=True), 100):
        answers = set(cells) - {""}
        # A tick may be the name of its own column, and so may one of two answers: Smoker, Non-smoker.
        if distinct and len(answers) == 2 and len(name) > 3 and not is_numeral(name) and _is_pair(name, answers):
            return False
        if name and len(answers) > 1 and (len(answers) < len(cells) / 2 or all(map(is_numeral, cells[:10]))):
            votes.append(name in answers or (is_numeral(name) and all(map(is_numeral, answers))))
    return len(votes) > 1 and sum(votes) >= 0.8 * len(votes)


def _is_pair(name: str, answers: set[str]) -> bool:
    return all(re.fullmatch(rf"((non?|not|un)[ -]?)?{re.escape(name)}", own, re.IGNORECASE) for own in answers)


def _lower_names(rows: Sequence[Row], width: int) -> list[Row]:
    """The first one or two rows of records, if they hold words that are no answers, as survey tools put there."""
    below = [row for row in rows[2:] if len(row) == width]
    if len(below) < 15:
        return []
    columns = [set(column) - {""} for column in zip(*(row[:400] for row in below), strict=True)]
    numeric = [bool(own) and sum(map(is_numeral, islice(own, 10))) > 0.8 * min(10, len(own)) for own in columns]
    lower = []
    for row in takewhile(lambda row: len(row) == width, rows[:2]):
        judged = [at for at, own in enumerate(columns) if row[at] and (numeric[at] or 0 < len(own) < len(below) / 4)]
        cells = (row[at] for at in judged if row[at] not in columns[at])
        strange = [cell for cell in cells if len(cell) > 3 and not is_numeral(cell) and cell != "#N/A"]
        if strange.count("Response") > 2:
            lower.append(row)
            break
        if len(strange) < 3 or len(strange) < len(judged) * (0.7 if row[0] or not columns[0] else 0.3):
            break
        # Someone may give a few rare answers, or refuse them all. Wordings are many or long, and differ.
        wordings = set(strange)
        if "Response" in wordings:
            lower.append(row)
            continue
        if (
            row[0]
            and len(wordings) < 5
            and (len(wordings) < 3 or 2 * sum(" " in own for own in wordings) <= len(wordings))
        ):
            break
        lower.append(row)
    return lower


def _option_names(names: Row, rows: Sequence[Row], width: int) -> list[Row]:
    """The first row, if it has no identifier and fills every gap in the names, as options under a question do."""
    gaps, row = [at for at, name in enumerate(_padded(names, width)) if not name], _padded(rows[0], width)
    fills = len(gaps) > 4 and all(row[at] for at in gaps)
    return [row] if fills and not row[0] and all(other[0] for other in rows[1:]) else []


def _joined(upper: Row, lower: Row) -> Row:
    """A question that spans several columns is joined to the name of each. One column keeps its upper name."""
    upper = ["" if re.fullmatch(r"Unnamed: \d+", name) else name for name in upper]
    questions = carried_on(upper)
    spans = [not name or not following for name, following in zip(upper, [*upper[1:], "end"], strict=True)]
    return [
        ": ".join(filter(None, (question, own))) if own and span else name
        for name, question, own, span in zip(upper, questions, lower, spans, strict=True)
    ]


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


def carried_on(names: Iterable[str]) -> Row:
    """A name stands for every line up to the next name."""
    return list(accumulate(names, lambda last, name: name or last, initial=""))[1:]


def _padded(row: Row, width: int) -> Row:
    return row[:width] + [""] * (width - len(row))


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row repeats an answer from further down, or holds numbers in no order, as no header does."""
    if _repeats_a_word(row, below):
        return True
    counts = [int(cell) for cell in row[1:] if cell.isdecimal() and len(cell) < 19]
    steps = {(later > earlier) - (later < earlier) for earlier, later in pairwise(counts)}
    return sum(not is_numeral(cell) for cell in row if cell) < 2 and (len(steps) > 1 or 0 in steps)


def _repeats_a_word(row: Row, below: Sequence[Row]) -> bool:
    words = [(at, cell) for at, cell in enumerate(row) if cell and not is_numeral(cell)]
    return any(other[at : at + 1] == [cell] and other != row for at, cell in words[:50] for other in below)


def is_footnote(text: str) -> bool:
    """Whether a line of words is a remark on what stands above it."""
    return bool(_FOOTNOTE.match(text) or _CREDIT.match(text))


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


def find_summary_rows(columns: Sequence[Sequence[str | None]], apart: Callable[[int], bool]) -> int:
    """How many of the last rows of records are cases, and not counts or means that someone put below them.

    Such rows come after a blank one, and hold numbers that are none of the answers of their columns.
    """
    count = len(columns[0])
    cases = max(count // 2, count - 60)
    answers = {at: set(column[:cases]) - {None} for at, column in enumerate(columns)}
    questions = {at: own for at, own in answers.items() if 1 < len(own) <= cases / 3}

    def non_answers(row: int) -> list[str] | None:
        """The cells of a row that are no answers, unless most are."""
        cells = {at: cell for at in questions if (cell := columns[at][row])}
        unknown = [cell for at, cell in cells.items() if not _on_scale(cell, questions[at])]
        return unknown if 3 * len(unknown) >= 2 * len(cells) else None

    start = count
    while start > cases and non_answers(start - 1) is not None:
        start -= 1
    for row in range(start, count):
        figures = sum(is_numeral(cell) for below in range(row, count) for cell in non_answers(below) or ())
        if figures > 1 and (not any(column[row] for column in columns) or apart(row)):
            return row
    return count


def _on_scale(cell: str, answers: set[str | None]) -> bool:
    """Whether a cell is one of the answers, or a code just past theirs."""
    if cell in answers or not (cell.isdecimal() and len(cell) < 3):
        return cell in answers
    return any(str(int(cell) + step) in answers for step in (-2, -1, 1))


def column_number(letters: str) -> int:
    """0 for A."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def column_letters(column: int) -> str:
    """A for 0."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)

"""Whether a grid is a table with labels down its side and across its top, and what to do if it is not."""

import re

import numpy as np
import pyarrow as pa

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.layout import column_name
from chimap.files.numerals import cast, in_sequence, is_numeral, matches, read_numbers
from chimap.notes import Note
from chimap.roles.names import LABEL, TOTAL

_SAMPLE = 2000
_SIGN = r"^ *(NA|NaN|nan|[Nn]/[Aa]|[prxX+]|2[abm]|[-.:]+)? *$"
"""What stands among counts for a gap, a presence or a class of cover."""
_DATE = r"^ *[0-9]{1,4}[-/.:][0-9]{1,2}[-/.:][0-9]{1,4}"


def holds_text(grid: CellGrid, column: int) -> bool:
    """Whether most of a column's first cells are words."""
    if grid.body.column(column).type != pa.string():
        return False
    texts = grid.body.column(column)[:_SAMPLE].drop_null()
    if cast(texts, pa.float64()) is not None:
        return False
    texts = texts.filter(~matches(texts, _SIGN))
    words = ((matches(texts, r"\pL") | matches(texts, _DATE)) & ~matches(texts)).sum()
    if len(texts) > 12 and matches(texts, "^0[0-9]+$").sum() > 3:
        return True  # Codes, since no count begins with 0.
    return bool(words and 2 * words > len(texts) and (words > 1 or len(grid.body) > 12))


def refuse_text(grid: CellGrid, file: File, used: list[int]) -> None:
    """Refuse a first line that is no header, and columns of words after the one that labels the rows."""
    names, words = grid.header.names, [at for at in _ends(used) if holds_text(grid, at)]
    if not words and file.header is None and all(is_numeral(names[at]) for at in used):
        check_labels(grid, names[used[0]], [], [names[at] for at in used[1:]])
    figures = [names[at] for at in used if at not in words]
    answers = (grid.body.column(at)[:_SAMPLE].to_pylist().count(names[at]) > 1 for at in words)
    if file.header is None and words and figures and all(map(is_numeral, figures)) and all(answers):
        raise InputError("counts_for_header", source=grid.source, cells=[names[at] for at in used])
    if text := [column_name(names[at], at) for at in words if at != used[0]]:
        every = [column_name(names[at], at) for at in used[1:]]
        raise InputError("text_column", place=grid.where(0, words[-len(text)]), columns=text, among=every)


def _ends(used: list[int]) -> list[int]:
    """A program wrote so wide a table, and put any words at one end."""
    return used if len(used) <= 400 else used[:200] + used[-200:]


def _numbers(labels: list[str]) -> Vector | None:
    """The labels as numbers if, totals apart, they all are numerals and none a code such as 01."""
    labels = [label for label in labels if not TOTAL.fullmatch(label)]
    if not labels or not all(is_numeral(label) and not re.match("0[0-9]", label) for label in labels):
        return None
    return read_numbers(pa.array([label.replace(",", ".") for label in labels]), ".")


def check_labels(grid: CellGrid, corner: str, rows: list[str], columns: list[str]) -> list[Note]:
    """Under a corner cell that is not empty, numerals may be counts. Refuse those that seem so, and note any doubt."""
    if not corner:
        return []
    notes = []
    across = _numbers(columns)
    if is_numeral(corner) or (across is not None and not in_sequence(across)):
        if is_numeral(corner) or across is None or not (np.diff(across) > 0).all():
            raise InputError("counts_for_header", source=grid.source, cells=[corner, *columns])
        notes.append(Note("numeric_header", columns=columns))
    down = _numbers(rows)
    if down is not None and not in_sequence(down) and not LABEL.fullmatch(corner) and across is None:
        if not (np.diff(down) > 0).all() and not (len(down) > 8 and (np.diff(down) >= 0).all()):
            raise InputError("counts_for_labels", source=grid.source, column=corner, cells=rows)
        notes.append(Note("numeric_labels", column=corner))
    return notes

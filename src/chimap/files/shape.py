"""Whether a grid is a table with labels down its side and across its top, and what to do if it is not."""

import re

import numpy as np
import pyarrow as pa

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.advice import command_line
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.layout import column_name
from chimap.files.numerals import cast, in_sequence, is_numeral, matches, read_numbers
from chimap.notes import Note
from chimap.roles.names import COUNT, LABEL, TOTAL

_SAMPLE = 2000


def holds_text(grid: CellGrid, column: int) -> bool:
    """Whether most of a column's first cells are words."""
    if grid.body.column(column).type != pa.string():
        return False
    texts = grid.body.column(column)[:_SAMPLE].drop_null()
    if cast(texts, pa.float64()) is not None:
        return False
    words = (matches(texts, r"\pL") & ~matches(texts) & ~matches(texts, "^ *(NA|NaN|nan) *$")).sum()
    return bool(words > 1 and 2 * words > len(texts))


def refuse_records(grid: CellGrid, file: File, used: list[int]) -> None:
    """Refuse one line per case or per cell, with the command that would analyse them."""
    names, words = grid.header.names, [at for at in used[:200] if holds_text(grid, at)]
    if not words and file.header is None and all(is_numeral(names[at]) for at in used):
        check_labels(grid, names[used[0]], [], [names[at] for at in used[1:]])
    head = grid.body[:_SAMPLE]
    figures = [names[at] for at in used if at not in words]
    answers = (head.column(at).to_pylist().count(names[at]) > 1 for at in words)
    if file.header is None and words and figures and all(map(is_numeral, figures)) and all(answers):
        raise InputError("counts_for_header", source=grid.source, cells=[names[at] for at in used])
    distinct = {at: len(head.column(at).cast(pa.string()).unique()) for at in used[:200]}
    share = 0.999 if COUNT.fullmatch(names[used[-1]]) else 0.75
    repeats = distinct[used[0]] <= share * len(head) and len(head) > 3
    if not repeats and words in ([], used[:1]):
        return
    long = len(used) == 3 and used[-1] not in words
    # An identifier is no variable, unless it is one side of a long table.
    variables = [at for at in distinct if names[at] and (distinct[at] < len(head) or long)]
    numeric = [at for at in distinct if at not in words and at != used[0]]
    counts = next((at for at in numeric if COUNT.fullmatch(names[at])), None)
    if counts is None and used[-1] in numeric and 2 < len(used) < 6:
        keys = [head.column(at).cast(pa.string()).to_pylist() for at in variables if at != used[-1]]
        counts = used[-1] if len(keys) > 1 and len(set(zip(*keys, strict=True))) == len(head) else None
    variables = sorted((at for at in variables if at != counts), key=lambda at: at not in words)
    text = [at for at in words if at != used[0]]
    boxes = [
        at
        for at in list(distinct)[2:]
        if at not in words and matches(grid.texts(at)[:_SAMPLE].drop_null(), "^[01]$").all()
    ]
    sides = [at for at in distinct if at not in boxes and distinct[at] <= len(head) / 2]
    if repeats and len(sides) > 1 and len(boxes) > max(2, len(distinct) / 2) and len(head) > 30:
        raise InputError("ticks_for_table", source=grid.source, command=command_line("inspect", file))
    if repeats and len(used) > 8 and len(used) > 4 * len(words) and names[used[0]] and _mostly_counts(grid, used[-8:]):
        raise InputError("repeated_rows", source=grid.source, columns=_called(grid, [used[0], *words]))
    labels = next((at for at in words if distinct[at] == len(head)), None)
    if repeats and labels is not None and sum(2 * distinct[at] > len(head) for at in numeric) > 3 * len(words):
        groups = _called(grid, [at for at in (used[0], *words) if at != labels])
        raise InputError("repeated_rows", source=grid.source, columns=groups)
    # Records have questions with words for answers. A table has a remark or two beside many counts.
    if text and (
        len(variables) < 2
        or (not repeats and not long and len(used) > 4 * len(text) and (len(text) == 1 or len(used) > 12))
    ):
        raise InputError("text_column", place=grid.where(0, text[0]), columns=_called(grid, text))
    if len(variables) < 2:
        return
    alone = used[0] not in variables
    sign = Note("holds_text", columns=_called(grid, text), alone=alone) if text else Note("labels_repeat")
    unit, weight = ("case", "") if counts is None else ("cell", names[counts])
    ca = command_line("ca", file, row=names[variables[0]], column=names[variables[1]], counts=weight)
    raise InputError("records_for_table", source=grid.source, unit=unit, sign=sign, ca=ca, more=len(variables) > 2)


def _called(grid: CellGrid, columns: list[int]) -> list[str]:
    return [column_name(grid.header.names[at], at) for at in dict.fromkeys(columns)]


def _mostly_counts(grid: CellGrid, columns: list[int]) -> bool:
    """Whether some columns have the zeros or the gaps that counts have and the codes of answers lack."""
    samples = (grid.texts(at)[:_SAMPLE] for at in columns)
    return 2 * sum(bool(own.null_count or matches(own, "^0$").any()) for own in samples) > len(columns)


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
        if not (np.diff(down) > 0).all():
            raise InputError("counts_for_labels", source=grid.source, column=corner, cells=rows)
        notes.append(Note("numeric_labels", column=corner))
    return notes

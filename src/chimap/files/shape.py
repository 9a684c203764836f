"""Whether a grid is a table with labels down its side and across its top, and what to do if it is not."""

from __future__ import annotations

import re
import shlex

import numpy as np
import pyarrow as pa

from chimap.engine.arrays import Vector
from chimap.errors import InputError
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.numerals import cast, in_sequence, is_numeral, matches, read_numbers
from chimap.wording import listing, quote

COUNT_NAME = re.compile(r"n|nb|num|number|cases|cnt|counts?|freq(uency|uencies|s)?|effectifs?|anzahl", re.IGNORECASE)
TOTAL = re.compile(r"(grand )?total.*|sum|all|base.*", re.IGNORECASE)
_LABEL_NAME = re.compile(
    r"(.*[ _.])?(id|code|no\.?|nr|#|labels?|rows?|index|year|age|site|plot|store|zip|postcode|sample|station|wave)",
    re.IGNORECASE,
)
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
    head = grid.body[:_SAMPLE]
    distinct = {at: len(head.column(at).cast(pa.string()).unique()) for at in used[:200]}
    share = 0.999 if COUNT_NAME.fullmatch(names[used[-1]]) else 0.75
    repeats = distinct[used[0]] <= share * len(head) and len(head) > 3
    if not repeats and words in ([], used[:1]):
        return
    long = len(used) == 3 and used[-1] not in words
    # An identifier is no variable, unless it is one side of a long table.
    variables = [at for at in distinct if names[at] and (distinct[at] < len(head) or long)]
    numeric = [at for at in distinct if at not in words and at != used[0]]
    counts = next((at for at in numeric if COUNT_NAME.fullmatch(names[at])), None)
    if counts is None and used[-1] in numeric and 2 < len(used) < 6:
        keys = [head.column(at).cast(pa.string()).to_pylist() for at in variables if at != used[-1]]
        counts = used[-1] if len(keys) > 1 and len(set(zip(*keys, strict=True))) == len(head) else None
    variables = sorted((at for at in variables if at != counts), key=lambda at: at not in words)
    text = [at for at in words if at != used[0]]
    if len(variables) < 2 and text:
        raise InputError(
            f"Column {quote(names[text[0]])} ({grid.where(0, text[0])}) holds text, which in a table only the first "
            "column may. Move it there if it labels the rows, or else delete it."
        )
    if len(variables) < 2:
        return
    sign = f"column {quote(names[text[0]])} holds text" if text else "the values in its first column repeat"
    if len(text) == 1 and used[0] not in variables:
        sign += " (if this is a table, delete that column)"
    labels = names[used[0]] if used[0] not in variables else ""
    raise InputError(
        f"{grid.source} looks like one line per {'case' if counts is None else 'cell'}, not a table of counts: {sign}. "
        + _commands(file, [names[at] for at in variables], "" if counts is None else names[counts], labels)
    )


def _commands(file: File, variables: list[str], counts: str, labels: str) -> str:
    def command(analysis: str, **options: object) -> str:
        given = {"sheet": file.sheet, "encoding": file.encoding, "delimiter": file.delimiter, **options}
        pairs = [f"--{key.replace('_', '-')} {shlex.quote(str(value))}" for key, value in given.items() if value]
        return " ".join(["chimap", analysis, shlex.quote(str(file.path)), *pairs])

    two = f"Name two variables as row and column: {command('ca', row=variables[0], column=variables[1], counts=counts)}"
    if len(variables) == 2:
        return two
    return f"{two}\nTo analyse them all: {command('mca', counts=counts, row_labels=labels)}"


def _numbers(labels: list[str]) -> Vector | None:
    """The labels as numbers if, totals apart, they all are numerals and none a code such as 01."""
    labels = [label for label in labels if not TOTAL.fullmatch(label)]
    if not labels or not all(is_numeral(label) and not re.match("0[0-9]", label) for label in labels):
        return None
    return read_numbers(pa.array([label.replace(",", ".") for label in labels]), ".")


def check_labels(grid: CellGrid, corner: str, rows: list[str], columns: list[str]) -> list[str]:
    """Under a corner cell that is not empty, numerals may be counts. Refuse those that seem so, and note any doubt."""
    if not corner:
        return []
    notes, remedy = [], "If they are labels, leave the corner cell empty."
    across = _numbers(columns)
    if is_numeral(corner) or (across is not None and not in_sequence(across)):
        if is_numeral(corner) or across is None or not (np.diff(across) > 0).all():
            raise InputError(
                f"The first line of {grid.source} holds {listing([corner, *columns])}, which look like counts and not "
                f"a header. Add a line of column labels above them. {remedy}"
            )
        notes.append(f"Took {listing(columns)} for column labels. If they are counts, add a header above them.")
    down = _numbers(rows)
    if down is not None and not in_sequence(down) and not _LABEL_NAME.fullmatch(corner) and across is None:
        if not (np.diff(down) > 0).all():
            raise InputError(
                f"The first column of {grid.source}, {quote(corner)}, holds {listing(rows)}, which look like counts "
                f"and not labels. Add a column of row labels before it. {remedy}"
            )
        notes.append(
            f"Took column {quote(corner)} for row labels. If it holds counts, add a column of labels before it."
        )
    return notes


def codes_note(values: Vector, rows: list[str], file: File) -> list[str]:
    """A note for numbered lines whose cells could be the answer codes of a survey."""
    if (
        len(values) < 30
        or not rows[0].isdecimal()
        or not (values[:_SAMPLE].min() >= 1 and values[:_SAMPLE].max() <= 10)
    ):
        return []
    return [
        "The rows are numbered and every cell is from 1 to 10, so the cells may be answer codes and not counts. "
        f"If so, use mca: chimap mca {shlex.quote(str(file.path))}"
    ]

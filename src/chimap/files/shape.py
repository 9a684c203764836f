"""Whether a grid is a table with labels down its side and across its top, and what to do if it is not."""

import re
import shlex

import numpy as np
import pyarrow as pa

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.file import File
from chimap.files.grid import CellGrid
from chimap.files.numerals import cast, in_sequence, is_numeral, matches, read_numbers
from chimap.notes import Note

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
        raise InputError("text_column", place=Note("column_at", column=names[text[0]], place=grid.where(0, text[0])))
    if len(variables) < 2:
        return
    labels = names[used[0]] if used[0] not in variables else ""
    alone = len(text) == 1 and used[0] not in variables
    sign = Note("holds_text", column=names[text[0]], alone=alone) if text else Note("labels_repeat")
    unit, weight = ("case", "") if counts is None else ("cell", names[counts])
    ca = _command("ca", file, row=names[variables[0]], column=names[variables[1]], counts=weight)
    mca = _command("mca", file, counts=weight, row_labels=labels) if len(variables) > 2 else ""
    raise InputError("records_for_table", source=grid.source, unit=unit, sign=sign, ca=ca, mca=mca)


def _command(analysis: str, file: File, **options: str) -> str:
    given = {"sheet": file.sheet, "encoding": file.encoding, "delimiter": file.delimiter, **options}
    pairs = [f"--{key.replace('_', '-')} {shlex.quote(str(value))}" for key, value in given.items() if value]
    return " ".join(["chimap", analysis, shlex.quote(str(file.path)), *pairs])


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
    if down is not None and not in_sequence(down) and not _LABEL_NAME.fullmatch(corner) and across is None:
        if not (np.diff(down) > 0).all():
            raise InputError("counts_for_labels", source=grid.source, column=corner, cells=rows)
        notes.append(Note("numeric_labels", column=corner))
    return notes


def codes_note(values: Vector, rows: list[str], file: File) -> list[Note]:
    """A note for numbered lines whose cells could be the answer codes of a survey."""
    coded = len(values) >= 30 and rows[0].isdecimal() and values[:_SAMPLE].min() >= 1 and values[:_SAMPLE].max() <= 10
    return [Note("answer_codes", command=_command("mca", file))] if coded else []

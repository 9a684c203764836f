"""Totals left in a table, and tables of percentages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.labels import SIDE_NOUNS
from chimap.notes import Note
from chimap.roles.lines import last_place
from chimap.roles.names import TOTAL
from chimap.tables.table import Table
from chimap.wording import text

Totals: TypeAlias = Literal["detect", "drop", "keep"]
TOTALS = get_args(Totals)


@dataclass(frozen=True)
class EndLines:
    """What finding totals needs to know of the rows of a table, which may be too many to hold."""

    labels: pd.Index
    """With at least the first and the last."""
    count: int
    first: Vector
    last: Vector
    sums: Vector
    """Of all the rows, column by column."""
    largest: Callable[[], Vector]
    """The largest cell of each column."""
    independent: Callable[[], bool]

    @classmethod
    def of(cls, table: Table) -> EndLines:
        def largest() -> Vector:
            most = table.cells.values.max(axis=0)
            return np.ravel(most if isinstance(most, np.ndarray) else most.toarray())

        def independent() -> bool:
            return bool(table.contingency().squared_distances().max() < 1e-20)

        ends = table.row(0), table.row(table.shape[0] - 1)
        return cls(table.rows, table.shape[0], *ends, table.column_sums, largest, independent)


def total_line(side: EndLines, noun: str, totals: Totals) -> tuple[int, Note] | None:
    """The end (0 or -1) at which a line holds totals, with the note on leaving it out."""
    if totals == "keep" or side.count < 3:
        return None
    ends = {-1: side.last, 0: side.first}
    for end, line in ends.items():
        others = side.sums - line
        # A base at one end and a total at the other are each the sum of what lies between.
        twice = side.count > 3 and _adds_up(side.first, side.last, 1) and _is_total_name(side.labels, end)
        adds_up = _adds_up(line, others, side.count) or (twice and _adds_up(line, others - line, side.count))
        if adds_up and (_is_total_name(side.labels, end) or not side.independent()):
            return end, Note("total_left_out", side=noun, labels=[side.labels[end]])
    for end, line in ends.items():
        if not _is_total_name(side.labels, end):
            continue
        if totals == "drop":
            return end, Note("total_dropped", side=noun, labels=[side.labels[end]])
        mostly = np.isclose(2 * line, side.sums, rtol=0.01).mean() > 0.5
        if mostly or (line >= side.largest()).mean() > 0.95:
            raise InputError("false_total", side=noun, label=side.labels[end])
    return None


def last_part(label: object) -> str:
    """The text of a label, or of the last level that a label of several fills."""
    return text(next((part for part in label[::-1] if part != ""), "") if isinstance(label, tuple) else label)


def _is_total_name(labels: pd.Index, end: int) -> bool:
    name = last_part(labels[end])
    if name == "all" and all(text(other).islower() and " " not in text(other) for other in labels[:50]):
        return False
    return TOTAL.fullmatch(name) is not None


def _adds_up(line: Vector, sums: Vector, terms: int) -> bool:
    """Whether `line` is `sums` exactly, or within both 2% and the rounding of so many terms."""
    gaps = abs(line - sums)
    if not (gaps <= 0.02 * np.maximum(line, sums)).all():
        return False
    return bool((gaps <= terms * last_place(np.concatenate([line, sums])) / 2 + 1e-6 * sums).all())


def percentage_note(table: Table, nouns: Sequence[str] = SIDE_NOUNS) -> Note | None:
    """The note for a table whose rows, or else columns, each sum to 100 or to 1. One noun checks only the rows."""
    for side, noun in zip((table, table.T), nouns, strict=False):
        for whole in (100, 1):
            gap = max(abs(side.row_sums.max() * side.unit - whole), abs(side.row_sums.min() * side.unit - whole))
            if gap > 0.03 * whole or (whole == 1 and table.whole):
                continue
            if gap <= side.shape[1] * last_place(np.concatenate([side.row(0), side.row_sums])) / 2 + 1e-6 * whole:
                return Note("percentages", side=noun, whole=whole, shares=whole == 1)
    return None

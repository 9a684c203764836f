"""What remains of a delivered table, screened for lines that may count nothing."""

from __future__ import annotations

import numpy as np

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.labels import SIDE_NOUNS
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.block import dominant_ends, may_be_unlike, outside_the_block
from chimap.roles.descriptive import (
    DESCRIPTIVE,
    are_codes,
    descriptive_columns,
    doubtful_measurements,
    may_be_descriptive,
)
from chimap.roles.lines import is_ordinary, not_counts
from chimap.roles.sums import enclosing_lines, may_be_totals
from chimap.roles.ticks import find_grid
from chimap.tables.delivered import MOST_LINES, Delivered

_GAPS = ("NA", "<NA>", "NaN", "nan", "(blank)", "#N/A")


def check_counts(read: Delivered) -> None:
    """Refuse columns of identifiers, years or coordinates. Note what may be codes, or a total by another name."""
    table = read.table
    if table.columns.dtype.kind != "O" or table.shape[1] > MOST_LINES:
        return
    labels, first = read.labels(1), table.cells.block(slice(0, min(table.shape[0], 6)))
    suspect = labels and (names.any_match(DESCRIPTIVE, labels) or may_be_descriptive(first))
    if labels and suspect and (roles := descriptive_columns(labels, table.T.dense())):
        raise InputError(not_counts({table.columns[at]: role for at, role in roles.items()}))
    for axis, noun in enumerate(SIDE_NOUNS):
        if places := _doubtful_descriptors(read, axis):
            side, option = table.side(axis), f"exclude_{noun}s"
            share = float(side.row_masses[places].sum())
            read.notes.append(
                Note("may_be_measurement", side=noun, labels=side.rows[places], share=share, option=option)
            )
        if (labels := read.labels(axis)) and (places := _lines_of_gaps(labels, table.side(axis).row_masses)):
            side, option = table.side(axis), f"exclude_{noun}s"
            share = float(side.row_masses[places].sum())
            read.notes.append(Note("line_of_gaps", side=noun, labels=side.rows[places], share=share, option=option))
    labels = read.labels(1)
    numbered = table.rows.dtype.kind in "iu" or str(table.rows[0]).isdecimal()
    corner = str(table.rows.name)
    small = 4 * ((first >= 1) & (first <= 12)).all(axis=0).sum() > table.shape[1]
    quick = small or (numbered and (np.median(first) <= 10 or names.IDENTIFIER.fullmatch(corner)))
    if quick and are_codes(table.take(slice(300), slice(100)).dense(), corner, numbered):
        read.notes.append(Note("answer_codes"))
    elif numbered and labels and first.max() <= 1 and (grid := find_grid(labels[:2000])) and grid.size > 8:
        read.notes.append(Note("may_be_grid", template=grid.template))
    for axis, noun in enumerate(SIDE_NOUNS):
        if (labels := read.labels(axis)) and (places := _doubtful_totals(read, axis, labels)):
            lines = table.side(axis).rows[places]
            read.notes.append(Note("may_be_total", side=noun, labels=lines, option=f"exclude_{noun}s"))


def _lines_of_gaps(labels: list[str], masses: Vector) -> list[int]:
    """R and pandas write such labels where they count missing answers. Among codes of two letters, NA is one more."""
    ends = {0, len(labels) - 2, len(labels) - 1}
    return [at for at in ends if labels[at] in _GAPS and masses[at] > 0.02 and max(map(len, labels[:50])) > 3]


def _doubtful_descriptors(read: Delivered, axis: int) -> list[int]:
    """Lines at either end that are unlike the rest. Rows seldom are, so there only a name or a great size counts."""
    if not (labels := read.labels(axis)) or len(labels) < 5:
        return []
    side = read.table.side(axis)
    if axis and (places := doubtful_measurements(labels, side.row_sums, read.excerpt)):
        return places
    if places := _beyond_the_total(read, axis):
        return places
    if axis == 0:
        named = [at for at, label in enumerate(labels[:8]) if names.COVARIATE.fullmatch(label)] * (len(labels) > 20)
        return named or dominant_ends(side.row_sums)
    if not may_be_unlike(labels, read.table.cells.block(slice(0, min(read.table.shape[0], 12))).T):
        return dominant_ends(side.row_sums)
    columns = read.table.take(slice(2000)).T.dense()
    return sorted(outside_the_block(labels, columns, np.zeros(len(labels), bool))) or dominant_ends(side.row_sums)


def _beyond_the_total(read: Delivered, axis: int) -> list[int]:
    """The few lines that a total of all the others cuts off from them."""
    sums, places = read.whole.side(axis).row_sums, np.flatnonzero(read.active[axis])
    for at in (
        at for (own, at), role in read.roles.items() if own == axis and role.kind in ("total", "net", "subtotal")
    ):
        for beyond in (places > at, places < at):
            few = 0 < beyond.sum() <= min(3, len(places) / 5) and sums[places[beyond]].sum() > 0.02 * sums[at]
            if few and 0.98 < sums[at] / sums[places[~beyond]].sum() < 1.02:
                return list(np.flatnonzero(beyond))
    return []


def _doubtful_totals(read: Delivered, axis: int, labels: list[str]) -> list[int]:
    """Lines that no sum shows to be totals, such as EU27, which is weighted, or the electorate."""
    side = read.table.side(axis)
    largest, hinted = int(side.row_sums.argmax()), bool(read.roles)
    if labels[0] == "N" and not is_ordinary(labels, 0) and not side.dense().argmax(axis=0).any():
        return [0]
    if names.GRAND_TOTAL.fullmatch(labels[largest]):
        return [largest]
    if read.questions:
        return []
    if len(enclosing := enclosing_lines(side.row_sums, side.dense)) + hinted > 1:
        return enclosing
    return may_be_totals(side.row_sums, side.dense) if side.shape[1] > 2 else []

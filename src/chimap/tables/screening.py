"""What remains of a delivered table, screened for lines that may count nothing."""

from __future__ import annotations

import numpy as np

from chimap.errors import InputError
from chimap.labels import SIDE_NOUNS
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_whole
from chimap.roles.descriptive import (
    DESCRIPTIVE,
    are_codes,
    block_of_fractions,
    descriptive_columns,
    doubtful_measurements,
    may_be_descriptive,
)
from chimap.roles.lines import enclosing_lines, is_ordinary, may_be_total
from chimap.roles.ticks import find_grid
from chimap.tables.delivered import MOST_LINES, Delivered


def check_counts(read: Delivered) -> None:
    """Refuse columns of identifiers, years or coordinates. Note what may be codes, or a total by another name."""
    table = read.table
    if table.columns.dtype.kind != "O" or table.shape[1] > MOST_LINES:
        return
    labels, first = read.labels(1), table.cells.block(slice(0, min(table.shape[0], 6)))
    if labels and (names.any_match(DESCRIPTIVE, labels) or may_be_descriptive(first)):
        roles = descriptive_columns(labels, table.T.dense())
        reasons = [Note("column_reason", column=labels[at], reason=role.reason) for at, role in roles.items()]
        if roles:
            raise InputError("not_counts", reasons=reasons, columns=table.columns[list(roles)])
    places = doubtful_measurements(labels, table.column_sums, read.excerpt) if labels else []
    if labels and not places and not table.whole and are_whole(first[:, 0]) != are_whole(first[:, -1]):
        places = block_of_fractions(table.T.dense())
    if places:
        share = float(table.column_masses[places].sum())
        read.notes.append(Note("may_be_measurement", side="column", labels=table.columns[places], share=share))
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
    return [end] if hinted and (end := may_be_total(side.dense())) is not None else []

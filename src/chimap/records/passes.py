"""The one pass over records, in memory or in chunks, that ends in a settled tally."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from chimap.chunks.base import Chunks, InMemory
from chimap.errors import unknown
from chimap.labels import spelling
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.screening import screen, screen_counts, screen_survey
from chimap.records.survey import Roles, split
from chimap.records.tally import Tally, with_final_levels

SCREENED_CHUNK = 50_000
"""A chunk of this many lines is enough to tell an identifier from a variable with many levels."""


@dataclass(frozen=True, eq=False)
class Tallied:
    """A settled tally, and the way back to its lines."""

    tally: Tally
    lines: Chunks[Any]
    """`Lines` that are yet to encode, or one encoded `Survey`."""
    notes: list[Note]


def tally_records(
    records: Records, roles: Roles, categorical: tuple[Hashable, ...] | None = None, *, constants: bool = False
) -> Tallied:
    """One pass over the records. Variables are screened unless `categorical` is None; it names those to trust."""
    notes: list[Note] = []
    lines: Chunks[Any]
    if records.held is not None:
        parts = split(records.held, roles)
        if categorical is not None:
            notes += screen_survey(parts.active, roles, categorical)
        lines, tally = InMemory(parts.active), Tally.of(parts, explicit=False)
    else:
        lines = records.chunks(roles)
        tally = lines.fold(partial(_tally_chunk, roles=roles, categorical=categorical))
    tally, remarks = with_final_levels(tally, roles, records.tidy, constants=constants)
    if records.held is None and categorical is not None:
        counts = np.split(tally.burt.diagonal * tally.lines / tally.weight, tally.offsets[1:-1])
        notes += screen(list(zip(tally.variables, counts, strict=True)), roles, categorical)
    seen = {spelling(label) for part in tally.supplementary for label in part.labels}
    for label in roles.supplementary_rows:
        if spelling(label) not in seen:
            raise unknown("row", label, [] if records.held is None else records.held.labels(roles.row_labels))
    return Tallied(tally, lines, [*tally.notes, *notes, *remarks])


def _tally_chunk(lines: Lines, roles: Roles, categorical: tuple[Hashable, ...] | None) -> Tally:
    parts = split(lines, roles)
    if categorical is not None and lines.batch.start == 0:
        (screen_survey if len(lines) >= SCREENED_CHUNK else screen_counts)(parts.active, roles, categorical)
    return Tally.of(parts)

"""The one pass over records, in memory or in chunks, that ends in a settled tally."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from chimap.errors import unknown
from chimap.tables.chunks import Chunks, Held
from chimap.tables.labels import spelling
from chimap.tables.lines import Lines
from chimap.tables.records import Records
from chimap.tables.screening import screen, screen_counts, screen_survey
from chimap.tables.survey import Design, split
from chimap.tables.tally import Tally, settled

SCREENED_CHUNK = 50_000
"""A chunk of this many lines is enough to tell an identifier from a variable with many levels."""


@dataclass(frozen=True, eq=False)
class Tallied:
    """A settled tally, and the way back to its lines."""

    tally: Tally
    lines: Chunks[Any]
    """`Lines` that are yet to encode, or one encoded `Survey`."""
    notes: list[str]


def tally_records(
    records: Records, design: Design, categorical: tuple[Hashable, ...] | None = None, *, constants: bool = False
) -> Tallied:
    """One pass over the records. Variables are screened unless `categorical` is None; it names those to trust."""
    notes: list[str] = []
    lines: Chunks[Any]
    if records.held is not None:
        parts = split(records.held, design)
        if categorical is not None:
            notes += screen_survey(parts.active, design, categorical)
        lines, tally = Held(parts.active), Tally.of(parts, formed=False)
    else:
        lines = records.chunks(design)
        tally = lines.fold(partial(_tally_chunk, design=design, categorical=categorical))
    tally, remarks = settled(tally, design, records.tidy, constants=constants)
    if records.held is None and categorical is not None:
        counts = np.split(tally.burt.diagonal * tally.lines / tally.weight, tally.offsets[1:-1])
        pairs = list(zip(tally.variables, counts, strict=True))
        notes += screen(pairs, design, categorical)
    found = {spelling(label) for part in tally.supplementary for label in part.labels}
    for label in design.supplementary_rows:
        if spelling(label) not in found:
            raise unknown("row", label, [] if records.held is None else records.held.labels(design.row_labels))
    return Tallied(tally, lines, [*tally.notes, *notes, *remarks])


def _tally_chunk(lines: Lines, design: Design, categorical: tuple[Hashable, ...] | None) -> Tally:
    parts = split(lines, design)
    if categorical is not None and lines.start == 0:
        (screen_survey if len(lines) >= SCREENED_CHUNK else screen_counts)(parts.active, design, categorical)
    return Tally.of(parts)

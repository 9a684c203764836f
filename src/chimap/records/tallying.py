"""One pass over records of any size: tally the answers as they were typed, then decide their levels once."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory, total
from chimap.engine import Vector
from chimap.errors import InputError, refuse_all, unknown
from chimap.files.levels import MISSING
from chimap.files.reading import Reading
from chimap.labels import matching, spelling
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.screening import is_table, screen, screen_counts, screen_numbers
from chimap.records.survey import Omitted, Roles, Survey, check_scale, split
from chimap.records.tally import Tally, if_small
from chimap.records.variables import Variable
from chimap.roles.columns import MOST_CODES

SCREENED_CHUNK = 50_000
"""A chunk of this many lines is enough to tell an identifier from a variable with many levels."""


@dataclass(frozen=True, eq=False)
class Tallied:
    """A tally over its final levels, and the way back to its lines."""

    tally: Tally
    lines: Chunks[Any]
    """`Lines` that are yet to encode, or one encoded `Survey`."""
    notes: list[Note]
    omitted: Omitted | None
    """Known where the lines are held."""

    @cached_property
    def survey(self) -> Survey | None:
        """The active lines in the final codes, where that takes no further pass."""
        parts = self.lines if self.lines.in_memory else self.tally.kept
        return None if parts is None else Survey.join([part.recoded(self.tally.variables) for part in parts])


class Levels(NamedTuple):
    """The final levels of some variables, and where each level as it was typed goes."""

    variables: list[Variable]
    targets: list[Vector]
    notes: list[Note]
    faults: list[Note]


def tally_records(
    records: Records,
    roles: Roles,
    categorical: tuple[Hashable, ...] | None = None,
    *,
    constants: bool = False,
    faults: Sequence[Note] = (),
) -> Tallied:
    """Variables are screened unless `categorical` is None; it names those to trust. Any `faults` are reported too."""
    lines: Chunks[Any]
    omitted, notes = None, list[Note]()
    if records.held is not None:
        parts = split(records.held, roles)
        notes, identifiers = screen_numbers(roles.active_numbers, parts.active.numbers, roles)
        faults = [*faults, *identifiers]
        _refuse_identifiers(parts.active, roles, categorical, records.reading, faults)
        lines, tally, omitted = InMemory(parts.active), Tally.of(parts, explicit=False), parts.omitted
    else:
        lines = records.chunks(roles)
        tally = lines.fold(partial(_tally_chunk, roles=roles, categorical=categorical))
    if not tally.lines:
        raise InputError("no_complete_lines" if tally.incomplete or tally.blank else "no_lines")
    check_scale(roles.numeric, tally.moments.largest)
    counts = np.split(tally.burt.diagonal * (tally.lines / tally.weight), tally.offsets[1:])[:-1]
    levels = _final_levels(tally.variables, counts, roles, categorical, records.reading)
    refuse_all(list(dict.fromkeys([*levels.faults, *faults])))
    seen = dict.fromkeys(spelling(label) for part in tally.supplementary for label in part.labels)
    for label in roles.supplementary_rows:
        if spelling(label) not in seen and not len(matching(seen, label)):
            raise unknown("row", label, [] if records.held is None else records.held.labels(roles.row_labels))

    said = [note for note in tally.log.notes(roles.columns) if note.code not in ("merged_spellings", "stray_word")]
    notes = [*said, *notes, *levels.notes]
    notes += [Note("platform_columns", columns=roles.unasked)] if roles.unasked else []
    if roles.declared_weight:
        notes.append(Note("declared_weight", column=roles.weight, noun=roles.weight_noun))
    pairs = [] if records.reading else zip(tally.variables, levels.variables, strict=True)
    if unused := [
        (raw.name, own)
        for raw, final in pairs
        if raw.kind != "found"
        for own in raw.positions
        if own not in final.positions and own != MISSING and len(final.levels) > 1
    ]:
        notes.append(Note("unused_levels", cells=unused))
    kept = [constants or len(variable.levels) > 1 for variable in levels.variables]
    if not all(kept):
        names = [variable.name for variable, keep in zip(levels.variables, kept, strict=True) if not keep]
        notes.append(Note("constant_answers", variables=names))
    notes += [Note("blank_lines", count=tally.blank)] if tally.blank else []
    notes += [Note("incomplete_lines", count=tally.incomplete)] if tally.incomplete else []
    targets = [own if keep else np.full(len(own), -1) for own, keep in zip(levels.targets, kept, strict=True)]
    return Tallied(tally.regrouped(tuple(compress(levels.variables, kept)), targets), lines, notes, omitted)


def final_levels(
    survey: Survey, roles: Roles, categorical: tuple[Hashable, ...] | None, reading: Reading | None
) -> Levels:
    """Of lines that are held, and not tallied."""
    pairs = zip(survey.variables, survey.codes, strict=True)
    counts = [variable.counts(codes) for variable, codes in pairs]
    return _final_levels(survey.variables, counts, roles, categorical, reading)


def _final_levels(
    variables: Sequence[Variable],
    counts: Sequence[Vector],
    roles: Roles,
    categorical: tuple[Hashable, ...] | None,
    reading: Reading | None,
) -> Levels:
    levels, doubts, lines = Levels([], [], [], []), {}, []
    for variable, own in zip(variables, counts, strict=True):
        try:
            variable, notes = variable.interpreted(own, reading)
            levels.notes.extend(notes)
        except InputError as error:
            doubts[variable.name] = error.note
        final, targets = variable.final(own)
        levels.variables.append(final)
        levels.targets.append(targets)
        lines.append(np.bincount(targets[targets >= 0], own[targets >= 0], len(final.levels)))
    if categorical is not None:
        if counts and not categorical and is_table(levels.variables[: len(roles.active)], round(counts[0].sum())):
            raise InputError("table_for_answers")
        notes, faults = screen(zip(levels.variables, lines, strict=True), roles, categorical)
        levels.notes.extend(notes)
        levels.faults.extend(faults)
    # The spellings of free text do not matter.
    refused = {name for own in levels.faults for name in (own.fields.get("column"), *own.fields.get("others", ()))}
    levels.faults.extend(note for name, note in doubts.items() if name not in refused)
    return levels


def _refuse_identifiers(
    survey: Survey,
    roles: Roles,
    categorical: tuple[Hashable, ...] | None,
    reading: Reading | None,
    faults: Sequence[Note],
) -> None:
    """Refuse identifiers before a table of them by every other variable is built."""
    if categorical is None or not len(survey):
        return
    screen_counts(survey, roles, categorical)
    if any(len(variable.levels) > MOST_CODES and variable.name not in categorical for variable in survey.variables):
        levels = final_levels(survey, roles, categorical, reading)
        if any(fault.code == "not_categorical" for fault in levels.faults):
            refuse_all(list(dict.fromkeys([*levels.faults, *faults])))


def _tally_chunk(lines: Lines, roles: Roles, categorical: tuple[Hashable, ...] | None) -> Tally:
    parts = split(lines, roles)
    if categorical is not None and lines.batch.start == 0:
        if len(lines) >= SCREENED_CHUNK:
            _refuse_identifiers(parts.active, roles, categorical, lines.reading, ())
        else:
            screen_counts(parts.active, roles, categorical)
    unnamed = replace(parts.active, labels=pd.RangeIndex(len(parts.active)))
    return replace(Tally.of(parts), kept=if_small((unnamed,)) if roles.designed else None)


def gathered_lines(records: Records, roles: Roles, count: int) -> tuple[Survey, list[Note]]:
    """All the active lines in memory, as codes. Only the first `count` variables are given their final levels."""
    parts = list(records.chunks(roles).map(partial(split, roles=roles)))
    surveys = [part.active for part in parts]
    if len(surveys) > 1:
        columns = zip(*(survey.variables for survey in surveys), strict=True)
        variables = tuple(reduce(lambda first, second: first.union(second)[0], own) for own in columns)
        surveys = [replace(survey.recoded(variables), labels=pd.RangeIndex(len(survey))) for survey in surveys]
    if not len(survey := Survey.join(surveys)):
        raise InputError("no_lines")
    first = survey.leading(count)
    levels = final_levels(first, roles, None, records.reading)
    refuse_all(levels.faults)
    first = first.recoded(tuple(levels.variables))
    notes = [*total(part.log for part in parts).notes(roles.columns), *levels.notes]
    notes += [Note("declared_weight", column=roles.weight, noun=roles.weight_noun)] * roles.declared_weight
    notes += [Note("blank_lines", count=blank)] if (blank := sum(part.blank for part in parts)) else []
    variables, codes = first.variables + survey.variables[count:], first.codes + survey.codes[count:]
    return replace(survey, variables=variables, codes=codes), notes

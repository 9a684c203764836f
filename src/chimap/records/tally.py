"""All that MCA and crosstabs need from records. Tallies of chunks add up to the tally of the whole."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory
from chimap.engine import Matrix, Vector, ratio
from chimap.errors import InputError, unknown
from chimap.files.levels import MISSING
from chimap.labels import matching, spelling
from chimap.notes import Note
from chimap.records.burt import Burt, ExplicitBurt, burt_of
from chimap.records.lines import Lines
from chimap.records.opening import Records, Tidy
from chimap.records.screening import screen, screen_counts, screen_survey
from chimap.records.survey import Roles, Split, Survey, check_scale, magnitudes, split
from chimap.records.variables import Variable, offsets_of

SCREENED_CHUNK = 50_000
"""A chunk of this many lines is enough to tell an identifier from a variable with many levels."""
KEPT_BYTES = 2**26
"""Up to this size, chunks of lines with a sampling design are kept as codes, since its tests need them."""


@dataclass(frozen=True, eq=False)
class Moments:
    """Of numeric variables, each over the lines where it is present.

    Sums are taken about the mean, and moved when tallies add (Chan, Golub and LeVeque 1979), to keep their digits.
    """

    weight: Vector
    mean: Vector
    squares: Vector
    absent: Vector
    """How many lines lack each variable."""
    sums: Matrix
    """Of the deviations, by category."""
    present: Matrix
    """The weight of the lines that hold each variable, by category."""
    largest: Vector
    """The largest absolute value."""

    @classmethod
    def of(cls, survey: Survey) -> Moments:
        present = ~np.isnan(survey.numbers)
        weights = present * (1.0 if survey.weights is None else survey.weights[:, None])
        values = np.where(present, survey.numbers, 0)
        mean = ratio((weights * values).sum(axis=0), weights.sum(axis=0))
        deviations = values - mean
        by_category = np.zeros((survey.indicator.shape[1], 0))
        if values.shape[1]:
            by_category = survey.indicator.transposed_product(np.hstack([weights * deviations, weights]))
        squares = (weights * deviations**2).sum(axis=0)
        sums, held = np.hsplit(by_category, 2)
        return cls(weights.sum(axis=0), mean, squares, (~present).sum(axis=0), sums, held, magnitudes(values))

    def regrouped(self, targets: Vector, size: int) -> Moments:
        kept = targets >= 0
        sums, present = np.zeros((2, size, len(self.mean)))
        np.add.at(sums, targets[kept], self.sums[kept])
        np.add.at(present, targets[kept], self.present[kept])
        return replace(self, sums=sums, present=present)

    def __add__(self, other: Moments) -> Moments:
        weight = self.weight + other.weight
        mean = self.mean + (other.mean - self.mean) * ratio(other.weight, weight)
        squares = sum(part.squares + part.weight * (part.mean - mean) ** 2 for part in (self, other))
        sums = sum(part.sums + part.present * (part.mean - mean) for part in (self, other))
        absent, present = self.absent + other.absent, self.present + other.present
        largest = np.maximum(self.largest, other.largest)
        return Moments(weight, mean, np.asarray(squares), absent, np.asarray(sums), present, largest)


@dataclass(frozen=True, eq=False)
class Tally:
    """The Burt table of some lines, over the levels found in them."""

    variables: tuple[Variable, ...]
    burt: Burt
    moments: Moments
    lines: int
    weight: float
    weight_norm: float
    """The root of the sum of the squared weights."""
    incomplete: int
    supplementary: tuple[Survey, ...]
    notes: tuple[Note, ...]
    kept: tuple[Survey, ...] | None = None

    @classmethod
    def of(cls, split: Split, *, explicit: bool = True) -> Tally:
        survey, weights = split.active, split.active.weights
        burt = burt_of(survey.indicator, weights, explicit=explicit)
        weight, norm = float(len(survey)), len(survey) ** 0.5
        if weights is not None and len(weights):
            weight = float(weights.sum())
            norm = weight * float(np.sqrt(((weights / weight) ** 2).sum()))
        extra = () if split.supplementary is None else (split.supplementary,)
        return cls(
            survey.variables, burt, Moments.of(survey), len(survey), weight, norm, split.incomplete, extra, split.notes
        )

    @property
    def offsets(self) -> Vector:
        return offsets_of(self.variables)

    @property
    def effective_size(self) -> float:
        """Kish's effective sample size."""
        return float((self.weight / self.weight_norm) ** 2)

    def regrouped(self, variables: tuple[Variable, ...], targets: list[Vector]) -> Tally:
        """Over other levels. `targets` gives each present level's position in its variable, or -1 to drop it."""
        starts, size = {}, 0
        for variable in variables:
            starts[variable.name], size = size, size + len(variable.levels)
        moved = [
            np.where(own < 0, -1, own + starts.get(old.name, 0))
            for old, own in zip(self.variables, targets, strict=True)
        ]
        flat = np.concatenate(moved)
        burt, moments = self.burt.regrouped(flat, size), self.moments.regrouped(flat, size)
        return replace(self, variables=variables, burt=burt, moments=moments)

    def __add__(self, other: Tally) -> Tally:
        first, second = self, other
        pairs = list(zip(self.variables, other.variables, strict=True))
        if any(mine.spellings != theirs.spellings for mine, theirs in pairs):
            variables, mine, theirs = zip(*(a.union(b) for a, b in pairs), strict=True)
            first, second = self.regrouped(variables, list(mine)), other.regrouped(variables, list(theirs))
        assert isinstance(first.burt, ExplicitBurt) and isinstance(second.burt, ExplicitBurt)
        return Tally(
            first.variables,
            ExplicitBurt(first.burt.table + second.burt.table),
            first.moments + second.moments,
            first.lines + second.lines,
            first.weight + second.weight,
            float(np.hypot(first.weight_norm, second.weight_norm)),
            first.incomplete + second.incomplete,
            first.supplementary + second.supplementary,
            tuple(dict.fromkeys(first.notes + second.notes)),
            _if_small(first.kept + second.kept) if first.kept and second.kept else None,
        )


def _if_small(parts: tuple[Survey, ...]) -> tuple[Survey, ...] | None:
    size = sum(len(part) * (len(part.codes) + 8 * part.numbers.shape[1] + 16) for part in parts)
    return parts if size <= KEPT_BYTES else None


def with_final_levels(
    tally: Tally, roles: Roles, tidy: Tidy | None = None, *, constants: bool = False
) -> tuple[Tally, list[Note]]:
    """The tally over its final levels: each once, in order, none unused, and no constant variable unless asked."""
    if not tally.lines:
        raise InputError("no_complete_lines" if tally.incomplete else "no_lines")
    check_scale(roles.numeric, tally.moments.largest)
    counts = np.split(tally.burt.diagonal, tally.offsets[1:-1])
    variables, targets, unused, constant, notes = [], [], [], [], []
    for raw, own in zip(tally.variables, counts, strict=True):
        if tidy is not None and raw.name not in roles.bins:
            levels, remarks = tidy(raw.name, list(raw.levels), own)
            raw = replace(raw, levels=tuple(levels))
            notes += remarks
        used = {raw.spellings[at]: raw.levels[at] for at in np.flatnonzero(own).tolist()}
        final = raw.in_order(list(used.values()))
        if len(used) < 2 and not constants:
            constant.append(raw.name)
            targets.append(np.full(len(own), -1))
            continue
        if raw.kind != "found":
            unused += [(raw.name, spelt) for spelt in raw.positions if spelt not in used and spelt != MISSING]
        variables.append(final)
        targets.append(np.array([final.positions.get(spelt, -1) for spelt in raw.spellings], int))
    if unused:
        notes.append(Note("unused_levels", cells=unused))
    if constant:
        notes.append(Note("constant_answers", variables=constant))
    if tally.incomplete:
        notes.append(Note("incomplete_lines", count=tally.incomplete))
    return tally.regrouped(tuple(variables), targets), notes


@dataclass(frozen=True, eq=False)
class Tallied:
    """A settled tally, and the way back to its lines."""

    tally: Tally
    lines: Chunks[Any]
    """`Lines` that are yet to encode, or one encoded `Survey`."""
    notes: list[Note]
    ignore_case: bool

    @cached_property
    def survey(self) -> Survey | None:
        """The active lines in the final codes, where that takes no further pass."""
        parts = self.lines if self.lines.in_memory else self.tally.kept
        if parts is None:
            return None
        return Survey.join([part.recoded(self.tally.variables, ignore_case=self.ignore_case) for part in parts])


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
        if spelling(label) not in seen and not len(matching(seen, label)):
            raise unknown("row", label, [] if records.held is None else records.held.labels(roles.row_labels))
    return Tallied(tally, lines, [*tally.notes, *notes, *remarks], records.ignore_case)


def _tally_chunk(lines: Lines, roles: Roles, categorical: tuple[Hashable, ...] | None) -> Tally:
    parts = split(lines, roles)
    if categorical is not None and lines.batch.start == 0:
        (screen_survey if len(lines) >= SCREENED_CHUNK else screen_counts)(parts.active, roles, categorical)
    unnamed = replace(parts.active, labels=pd.RangeIndex(len(parts.active)))
    return replace(Tally.of(parts), kept=_if_small((unnamed,)) if roles.designed else None)

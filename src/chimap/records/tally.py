"""All that MCA and crosstabs need from records. Tallies of chunks add up to the tally of the whole."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from chimap.engine import Matrix, Vector, ratio
from chimap.files.reading import ReadingLog
from chimap.records.burt import Burt, ExplicitBurt, burt_of
from chimap.records.survey import Split, Survey, line_weights, magnitudes
from chimap.records.variables import Variable, offsets_of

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
        values, weights, indicator = survey.numbers, line_weights(survey), survey.indicator
        gaps, absent = None, np.zeros(values.shape[1], int)
        if np.isnan(sums := weights @ values).any():
            values = np.where(gaps := np.isnan(values), 0, values)
            sums, absent = weights @ values, gaps.sum(axis=0)
        present = weights[:, None] if gaps is None else weights[:, None] * ~gaps
        weight = np.broadcast_to(present.sum(axis=0), len(sums))
        deviations = values - (mean := ratio(sums, weight))
        weighted = deviations if gaps is None and survey.weights is None else present * deviations
        by_category = held = np.zeros((indicator.shape[1], 0))
        if len(sums):
            by_category = indicator.transposed_product(weighted)
            held = np.broadcast_to(indicator.transposed_product(present), by_category.shape)
        squares = np.einsum("ij,ij->j", weighted, deviations)
        return cls(weight, mean, squares, absent, by_category, held, magnitudes(values))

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
    blank: int
    supplementary: tuple[Survey, ...]
    log: ReadingLog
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
        sizes = len(survey), weight, norm, split.incomplete, split.blank
        return cls(survey.variables, burt, Moments.of(survey), *sizes, extra, split.log)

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
        flat = np.concatenate([np.empty(0, int), *moved])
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
            first.blank + second.blank,
            first.supplementary + second.supplementary,
            first.log + second.log,
            if_small(first.kept + second.kept) if first.kept and second.kept else None,
        )


def if_small(parts: tuple[Survey, ...]) -> tuple[Survey, ...] | None:
    """The chunks, unless they are too large to keep."""
    size = sum(len(part) * (len(part.codes) + 8 * part.numbers.shape[1] + 16) for part in parts)
    return parts if size <= KEPT_BYTES else None

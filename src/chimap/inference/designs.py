"""Sampling designs: who is drawn again.

A design gives new weights to the observations, and knows nothing of the method that is then refitted to them.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.errors import InputError
from chimap.solutions import Observations


class Design(Protocol):
    """Each method gives a line of weights for each of `size` draws."""

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        """As a new sample from the same population might have them."""

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        """The shares of the observations, each times a multiplier of mean 0 and variance 1 for its sampling unit."""


@dataclass(frozen=True, eq=False)
class IndependentCases:
    """Each observation holds some cases, and each case was drawn by itself."""

    counts: Vector
    sample_size: float

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        return _multinomial(self.counts, round(self.sample_size), random, size)

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        counts = self.sample_size * self.counts / self.counts.sum()
        return _multiplied(counts, skewness, random, size) / self.sample_size


@dataclass(frozen=True, eq=False)
class IndependentRespondents:
    """Each observation was drawn by itself, and brings its weight along."""

    weights: Vector

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        return np.asarray(self.weights * _multinomial(np.ones(len(self.weights)), len(self.weights), random, size))

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        return _multiplied(np.ones(len(self.weights)), skewness, random, size) * (self.weights / self.weights.sum())


def design_of(observations: Observations, purpose: str) -> Design:
    """The design under which the data were collected. `purpose` names what needs it, should there be none."""
    size = known_size(observations.sample_size, purpose)
    if observations.counted:
        return IndependentCases(observations.weights, size)
    return IndependentRespondents(observations.weights)


def known_size(sample_size: float | None, purpose: str) -> float:
    """The number of cases to draw, or an error that says why `purpose` cannot be served."""
    if sample_size is None:
        raise InputError("needs_sample_size", purpose=purpose)
    if not 1.5 <= sample_size < 1e18:
        raise InputError("odd_sample_size", purpose=purpose, size=sample_size)
    return sample_size


def _multinomial(counts: Vector, total: int, random: np.random.Generator, size: int) -> Matrix:
    """`size` multinomial samples of `total` cases, in proportion to `counts`."""
    units, whole = len(counts), counts.astype(np.intp) if counts.sum() <= 8 * len(counts) else None
    if whole is None or total > 8 * units or (whole != counts).any():
        return random.multinomial(total, counts / counts.sum(), size)
    # With few cases to a unit, picking each case is several times quicker than a binomial for each unit.
    owners = np.repeat(np.arange(units), whole)
    picked = owners.take(random.integers(len(owners), size=(size, total)))
    picked += units * np.arange(size)[:, None]
    return np.bincount(picked.ravel(), minlength=size * units).reshape(size, units)


def _multiplied(counts: Vector, skewness: float, random: np.random.Generator, size: int) -> Matrix:
    """The sum of a two-valued multiplier for each case. Its variance is the count, even where that is a fraction."""
    whole = np.maximum(np.rint(counts), 1).astype(np.int64)
    shape, chance = (size, len(whole)), (1 - skewness / np.sqrt(4 + skewness**2)) / 2
    high = random.binomial(whole, chance, shape) if whole.max() > 1 else random.random(shape) < chance
    return np.asarray((high - chance * whole) * np.sqrt(counts / (whole * chance * (1 - chance))))

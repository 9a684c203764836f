"""Sampling designs: who is drawn again.

A design gives new weights to observations, which are the filled cells of a table or the lines of a survey. It knows
nothing of the method that is then refitted to them.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from chimap.engine import Compressed, DenseOrSparse, Matrix, Storage, Vector, each, ratio, spans
from chimap.errors import InputError
from chimap.records.survey import Survey, line_weights

if TYPE_CHECKING:
    from scipy import sparse

MOST_GAIN = 4
"""A design counts as at most this many times as precise as independent cases."""


class FilledCells(NamedTuple):
    """The cells of a table that are not 0. SciPy's class for them takes longer to import than a small test to run."""

    coords: tuple[Vector, ...]
    data: Vector
    shape: tuple[int, int]

    @classmethod
    def of(cls, values: DenseOrSparse) -> FilledCells:
        shape = values.shape[0], values.shape[1]
        if isinstance(values, np.ndarray):
            return cls(coords := np.nonzero(values), values[coords].astype(float), shape)
        entries = values.tocoo()
        return cls(entries.coords, entries.data.astype(float), shape)


class Design(Protocol):
    """`resample` and `noise` give a line of weights for each of `size` draws."""

    @property
    def freedom(self) -> float:
        """The degrees of freedom with which variances are known."""

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        """Bootstrap weights, as a new sample from the same population might have them."""

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        """Wild bootstrap weights: each observation's share, times its unit's multiplier of mean 0 and variance 1."""

    def units_behind(self, traits: Compressed) -> Vector:
        """The effective number of units that have each trait. `traits` is observations by traits, in 0 and 1."""


@dataclass(frozen=True, eq=False)
class IndependentCases:
    """Each observation holds some cases, and each case was drawn by itself."""

    counts: Vector
    sample_size: float
    freedom = np.inf

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        return _multinomial(self.counts, max(1, round(self.sample_size)), random, size)

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        counts = self.sample_size * self.counts / self.counts.sum()
        return _wild_multipliers(counts, skewness, random, size) / self.sample_size

    def units_behind(self, traits: Compressed) -> Vector:
        return np.asarray(self.counts @ traits * (self.sample_size / self.counts.sum()))


@dataclass(frozen=True, eq=False)
class IndependentUnits:
    """Units were drawn with replacement within strata, and each brings all its lines along, with their weights."""

    shares: sparse.csr_array
    """Units by observations. They sum to 1, and the units are in the order of their strata."""
    stratum_sizes: Vector
    cases: float

    @classmethod
    def of(cls, lines: Survey, cases: float, places: Vector | None = None, count: int | None = None) -> Self:
        """Each line is an observation, unless it has a place among `count` of them, or -1 for none."""
        from scipy import sparse

        every, weights, keys, strata = np.arange(len(lines)), line_weights(lines), lines.units, lines.strata
        units, sizes = every if keys is None else pd.factorize(keys)[0], None
        if strata is not None:
            strata = pd.factorize(strata)[0]
            distinct, units = np.unique(strata * len(lines) + units, return_inverse=True)
            strata = _without_lone_units(distinct // len(lines))
            units, sizes = np.argsort(np.argsort(strata, kind="stable"))[units], np.bincount(strata)
        shape = units.max() + 1, count or len(lines)
        if shape[0] < 2:
            raise InputError("one_unit")
        if places is not None:
            weights, units, every = (own[places >= 0] for own in (weights, units, places))
        if keys is None and strata is None and places is None:
            shares = sparse.csr_array((weights / weights.sum(), every, np.arange(len(lines) + 1)))
        else:
            shares = sparse.csr_array((weights / weights.sum(), (units, every)), shape)
        return cls(shares, np.array(shape[:1]) if sizes is None else sizes, cases)

    @property
    def count(self) -> int:
        return self.shares.shape[0]

    @property
    def freedom(self) -> int:
        return self.count - len(self.stratum_sizes)

    @cached_property
    def weights(self) -> Vector:
        """Each observation's share of the total weight."""
        return np.asarray(self.shares.sum(axis=0))

    @cached_property
    def least_size(self) -> float:
        """The effective sample size at its worst: were every unit as heavy as the heaviest, and all alike within."""
        return float(1 / self.shares.sum(axis=1).max())

    @cached_property
    def strata(self) -> Vector:
        """The stratum of each unit."""
        return np.repeat(np.arange(len(self.stratum_sizes)), self.stratum_sizes)

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        """Rao and Wu's (1988) bootstrap, which draws one unit fewer than each stratum has."""
        sizes = self.stratum_sizes
        if len(sizes) == 1:
            picked = random.integers(self.count, size=(size, self.freedom))
        else:
            ends = sizes.cumsum()
            picked = random.integers((ends - sizes).repeat(sizes - 1), ends.repeat(sizes - 1), (size, self.freedom))
        picked += self.count * np.arange(size)[:, None]
        times = np.bincount(picked.ravel(), minlength=size * self.count).reshape(size, self.count)
        rescaling = (sizes / (sizes - 1))[self.strata]
        if self._dense is None:
            return np.asarray(times * rescaling @ self.shares)
        return np.asarray(times.astype(np.float32) * rescaling.astype(np.float32) @ self._dense, float)

    @cached_property
    def _dense(self) -> Matrix | None:
        """Where each unit fills many cells, as in a grid of ticks, dense products are many times faster.

        Single precision is ample for random draws.
        """
        return self.shares.astype(np.float32).toarray() if _is_dense(self.shares) else None

    def noise(self, random: np.random.Generator, size: int, skewness: float) -> Matrix:
        multipliers = self.centred(_wild_multipliers(np.ones(self.count), skewness, random, size))
        if self._dense is None:
            return np.asarray(multipliers @ self.shares)
        return np.asarray(multipliers.astype(np.float32) @ self._dense, float)

    def centred(self, values: Matrix) -> Matrix:
        """Values by unit, along the last axis, less what differs between strata, and with their variance kept."""
        if len(sizes := self.stratum_sizes) == 1:
            return values
        means = np.add.reduceat(values, sizes.cumsum() - sizes, axis=-1) / sizes
        return np.asarray((values - means[..., self.strata]) * np.sqrt(sizes / (sizes - 1))[self.strata])

    def units_behind(self, traits: Compressed) -> Vector:
        shares = self.shares @ traits
        return ratio(shares.sum(axis=0) ** 2, shares.multiply(shares).sum(axis=0))

    @cached_property
    def _variance_factors(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """A and B, so that the weighted sum of any values x of the observations has variance |A x|² - |B A x|²."""
        from scipy import sparse

        sizes = self.stratum_sizes[self.strata]
        by_stratum = sparse.csr_array((sizes**-0.5, (self.strata, np.arange(self.count))))
        return sparse.csr_array(self.shares * np.sqrt(sizes / (sizes - 1))[:, None]), by_stratum

    def covariances(self, values: Compressed | None = None) -> Matrix:
        """Of the weighted sums of each column of `values`; by default, of the shares, up to what their sum adds."""
        within, between = self._variance_factors
        within = within if values is None else (within @ values).tocsr()
        return _gram(within) - _gram((between @ within).tocsr())

    @property
    def single(self) -> bool:
        """Whether no unit has several observations."""
        return bool(np.diff(self.shares.indptr).max() <= 1)

    def effective_sizes(self, traits: Storage, scores: Matrix, *, binary: bool = True) -> Matrix:
        """For each trait and each score: how many independent cases would give their covariance as precisely.

        Both hold a column for each, over the observations. `binary` traits hold only 0 and 1.
        Variances are those under no association.
        """
        from scipy import sparse

        w = self.weights
        means, scores = traits.transposed_product(w)[:, None], scores - w @ scores
        squares = scores**2

        def summed(weights: Vector) -> Matrix:
            """The weighted sum of the squared products of the centred traits and scores."""
            left = weights[:, None] * squares
            first = traits.transposed_product(left)
            second = first if binary else traits.sum_parts(lambda rows: (traits.part(rows) ** 2).T @ left[rows])
            return np.asarray(second - 2 * means * first + means**2 * left.sum(axis=0))

        def by_unit(values: Compressed, score: Vector) -> Vector:
            """The variance of the sum of the products with one score, from the sums of each unit."""
            within, between = self._variance_factors
            scaled = sparse.csr_array(
                (within.data * score[within.indices], within.indices, within.indptr), within.shape
            )
            sums, totals, mean = scaled @ values, within @ score, means[:, 0]
            lengths = [
                np.bincount(own.indices, own.data**2, len(mean)) - 2 * mean * (total @ own) + mean**2 * (total @ total)
                for own, total in ((sums, totals), (between @ sums, between @ totals))
            ]
            return np.asarray(lengths[0] - lengths[1])

        if self.single and len(self.stratum_sizes) == 1:
            variances = summed(np.bincount(self.shares.indices, self.shares.data**2, len(w)))
        else:
            # The covariance itself counts as one more degree of freedom, which keeps a test on few units cautious.
            total = traits.transposed_product(w[:, None] * scores) ** 2
            work = partial(by_unit, sparse.csr_array(traits.part(slice(0, len(w)))))
            centred = np.reshape(each(work, list(scores.T), traits.stored), (-1, len(means))).T
            variances = (self.freedom * centred + total) / (self.freedom + 1)
        sizes = ratio(np.maximum(summed(w), 0), np.maximum(variances, 0))
        return np.where(sizes > 0, sizes, self.least_size).clip(1, MOST_GAIN * max(self.cases, 1))


def _is_dense(values: sparse.csr_array) -> bool:
    height, width = values.shape
    return bool(width > 20 and height * width < min(25 * values.nnz, 2**28))


def _gram(values: sparse.csr_array) -> Matrix:
    if not _is_dense(values):
        return np.asarray((values.T @ values).toarray())
    blocks = (values[rows].toarray() for rows in spans(slice(0, values.shape[0]), max(1, 2**21 // values.shape[1])))
    return np.asarray(sum(block.T @ block for block in blocks))


def _without_lone_units(strata: Vector) -> Vector:
    """A stratum of one unit shows no variance, so all such are joined. If there is only one, it joins the smallest."""
    sizes = np.bincount(strata)
    lone = int((sizes == 1).sum())
    joined = np.argsort(sizes, kind="stable")[: lone and max(2, lone)]
    return np.asarray(pd.factorize(np.where(np.isin(strata, joined), -1, strata))[0])


def indicator(codes: Vector, count: int) -> sparse.csr_array:
    """A line of `count` zeros for each code, with a 1 in its place."""
    from scipy import sparse

    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), (len(codes), count))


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


def _wild_multipliers(counts: Vector, skewness: float, random: np.random.Generator, size: int) -> Matrix:
    """The sum of a two-valued multiplier for each case. Its variance is the count, even where that is a fraction."""
    whole = np.maximum(np.rint(counts), 1).astype(np.int64)
    shape, chance = (size, len(whole)), (1 - skewness / np.sqrt(4 + skewness**2)) / 2
    high = random.binomial(whole, chance, shape) if whole.max() > 1 else random.random(shape) < chance
    return np.asarray((high - chance * whole) * np.sqrt(counts / (whole * chance * (1 - chance))))

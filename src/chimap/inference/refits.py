"""Refits: the same analysis under other weights, many at a time. A method that can be resampled supplies one.

Small problems are solved as one stack of matrices, and large ones one by one in the engine. A point that is left
with no case is placed at the centre.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np

from chimap.engine import Cloud, Compressed, Matrix, Vector
from chimap.sampling.designs import Design
from chimap.solutions import Solution

STACKED_SIDE, STACKED_CELLS = 200, 2**18
"""The longest short side, and the most cells, of a matrix that is solved in a stack."""
ABSENT = 1e-40
"""The mass of a point with no case, which keeps the engine from dividing by 0."""

Strongest: TypeAlias = Callable[[Vector, int], Vector]
"""For some draws of noise: the largest eigenvalue of each, once so many fitted dimensions are projected out."""


class Fits(NamedTuple):
    """Several fits, along the first axis. Signs are arbitrary."""

    eigenvalues: Matrix
    standard: list[Matrix]
    """Fits by points by dimensions: of the rows and the columns, or of the active categories."""
    means: list[Matrix]
    """Each profile's departure from the average, times the other side's standard coordinates."""
    present: list[Matrix]
    """Which points of `means` have a case."""

    @classmethod
    def stack(cls, fits: list[Fits]) -> Fits:
        """From single fits, which lack the first axis."""
        eigenvalues, *sides = zip(*fits, strict=True)
        return cls(np.stack(eigenvalues), *([np.stack(part) for part in zip(*side, strict=True)] for side in sides))


class Tracked(NamedTuple):
    """The points behind one of a fit's `means`."""

    side: int
    means: Matrix
    """As they were observed."""
    cases: Vector
    clouds: Sequence[tuple[Cloud, Vector | slice, Vector]]
    """Each cloud that shows some of them: which ones, and what it multiplies each dimension of their means by."""
    stray: Matrix | float = 0.0
    """For each point: the mean square distance to a case of a kind that it may not have met."""
    thickened: bool = False
    """Whether the ellipses need room for the map to turn. Those of surveys and tick boxes cover well without it."""


class WeightedMeans(NamedTuple):
    """Points at the weighted means of their observations."""

    design: Design
    members: Compressed
    """Observations by points."""
    weights: Vector
    coordinates: Matrix
    """Of the observations."""


class Placed(NamedTuple):
    """Supplementary points, which lie at their `own` means less that of all the active cases."""

    points: Tracked
    own: WeightedMeans
    centre: WeightedMeans


class NullModel(NamedTuple):
    """The observed matrix and random ones, by their eigenvalues from the one that is tested on."""

    observed: Vector
    draw: Callable[[np.random.Generator, int], Matrix]


class Omission(NamedTuple):
    """Points that can be left out one at a time."""

    noun: str
    side: int
    cloud: Cloud
    without: Callable[[Vector], tuple[Matrix, Matrix]]
    """For each of some points: the cosines between the old dimensions and those without it, and their eigenvalues."""
    numbers: float


class Refit(ABC):
    """A method's side of resampling. It knows nothing of how the weights were drawn."""

    solution: Solution
    skewness: ClassVar[float]
    """Of the multipliers that test the dimensions, set by simulation. Noise in small counts is skewed to the right.

    Plain signs, of skewness 0, keep too many dimensions of sparse data. Multipliers of skewness 1 miss real ones.
    """

    @abstractmethod
    def design(self, purpose: str) -> Design:
        """How the observations were drawn. `purpose` names what needs it, should there be none."""

    def redrawn(self) -> list[tuple[Design, list[int]]]:
        """Each design that the bootstrap follows, with the sides that get their regions from it."""
        return [(self.design("The bootstrap"), [0, 1])]

    def placed(self, count: int) -> Iterator[Placed]:
        """The points with cases of their own that take no part in a fit."""
        return iter(())

    @property
    def first_is_overall(self) -> bool:
        """Whether the overall test serves for dimension 1."""
        return self.solution.sampling.designed

    def own_p_values(self, count: int, n: int, seed: int) -> Vector | None:
        """Of the first dimensions, for data whose noise no multipliers can imitate."""
        return None

    @abstractmethod
    def null_model(self, dim: int) -> NullModel | None:
        """With only so many real dimensions, where samples from such a model can be trusted."""

    @abstractmethod
    def plain_second(self) -> bool | None:
        """Whether dimension 2 is real, if a bound on the noise settles that without random draws."""

    @abstractmethod
    def quick_draws(self) -> int:
        """How many draws of noise are quick to make."""

    @property
    @abstractmethod
    def numbers(self) -> float:
        """About how many numbers one fit works on. It is infinite where fits are not stacked."""

    @property
    def eigenvalues(self) -> Vector:
        """Of the sample, on the scale of the fits."""
        return self.solution.eigenvalues

    @property
    def floor(self) -> float:
        """What each eigenvalue would be with no association."""
        return 0.0

    @property
    def singular_values(self) -> Vector:
        """Of the table of pairs that the dimensions reconstruct."""
        return np.sqrt(self.eigenvalues)

    def reported(self, eigenvalues: Vector) -> Vector:
        """Eigenvalues of a fit, on the scale of the result."""
        return eigenvalues

    @abstractmethod
    def fits(self, weights: Matrix, count: int) -> Fits:
        """The first `count` dimensions, or as many as there are, for each line of `weights`."""

    @abstractmethod
    def tracked(self, count: int, design: Design) -> list[Tracked]:
        """The points that get regions, in `count` dimensions."""

    @abstractmethod
    def observed_means(self, fits: Fits) -> list[Matrix]:
        """The observed profiles of the tracked points, on the dimensions of each fit."""

    @abstractmethod
    def strongest(self, noise: Matrix) -> Strongest:
        """For lines of weights of mean 0, on the scale of `eigenvalues` less the `floor`."""

    @abstractmethod
    def omissions(self, dims: list[int]) -> Iterator[Omission]:
        """What `influence` leaves out."""


def top_pairs(grams: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """The leading eigenvalues and vectors of each of a stack."""
    values, vectors = (part[..., : -count - 1 : -1] for part in np.linalg.eigh(grams))
    return resolved(values), vectors


def resolved(values: Matrix) -> Matrix:
    """Eigenvalues, with 0 for those that are only rounding error."""
    return np.where(values > 1e-13 * values[..., :1] + 1e-28, values, 0)

"""How the cells of a matrix are held. Centring and scaling are in `weighted`, over any storage."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from chimap.engine import costs
from chimap.engine.arrays import DenseOrSparse, Matrix, Vector
from chimap.engine.threads import sum_blocks

S = TypeVar("S")

BLOCK_CELLS = 2**19
"""A block of this many floats stays in cache between operations, and threads seldom wait for each other."""

SMALL_PRODUCT = 2**19
"""Up to this many multiplications, OpenBLAS has a kernel that skips packing and is up to four times as fast."""


def _strips(part: DenseOrSparse, vectors: int) -> Matrix | None:
    """A dense part's leading rows as a stack of strips whose products are small, where that is possible."""
    height = SMALL_PRODUCT // max(1, part.shape[1] * vectors)
    if not isinstance(part, np.ndarray) or not 16 <= height < len(part) or vectors < 2:
        return None
    return part[: len(part) // height * height].reshape(-1, height, part.shape[1])


def times(part: DenseOrSparse, right: Matrix) -> Matrix:
    """part @ right."""
    if (strips := _strips(part, right[:1].size)) is None:
        return np.asarray(part @ right)
    done = strips.shape[0] * strips.shape[1]
    return np.concatenate([(strips @ right).reshape(done, -1), part[done:] @ right])


def transposed_times(part: DenseOrSparse, left: Matrix) -> Matrix:
    """part.T @ left."""
    if (strips := _strips(part, left[:1].size)) is None:
        return np.asarray((left.T @ part).T if isinstance(part, np.ndarray) else part.T @ left)
    done = strips.shape[0] * strips.shape[1]
    stacked = left[:done].reshape(len(strips), -1, left.shape[1])
    return np.asarray(((stacked.mT @ strips).sum(axis=0) + left[done:].T @ part[done:]).T)


class Storage(ABC):
    """A matrix X that is visited in blocks of whole rows."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def stored(self) -> int:
        """The number of cells that a product visits."""

    @property
    @abstractmethod
    def T(self) -> Storage: ...

    @abstractmethod
    def part(self, rows: slice) -> DenseOrSparse:
        """Some rows, as anything that multiplies like a matrix of floats."""

    def block(self, rows: slice) -> Matrix:
        """Some rows as a new dense array of floats."""
        part = self.part(rows)
        return part.astype(float) if isinstance(part, np.ndarray) else np.asarray(part.toarray(), float)

    @property
    def squares(self) -> Storage | None:
        """The squared cells, from a storage whose zeros are worth skipping."""
        return None

    @property
    def step(self) -> int:
        """The number of rows in a part."""
        return max(8, BLOCK_CELLS // max(1, self.shape[1]))

    @property
    def pass_seconds(self) -> float:
        """A rough cost of one round trip, for choosing a solver."""
        return costs.dense_pass(self.stored)

    def sum_parts(self, work: Callable[[slice], S]) -> S:
        """Add up `work` over the parts, on all threads."""
        return sum_blocks(work, self.shape[0], self.step, self.pass_seconds / costs.CELL)

    def product(self, right: Matrix) -> Matrix:
        """X @ right."""
        result = np.empty((self.shape[0], *right.shape[1:]))

        def work(rows: slice) -> None:
            result[rows] = times(self.part(rows), right)

        self.sum_parts(work)
        return result

    def transposed_product(self, left: Matrix) -> Matrix:
        """X.T @ left."""
        return self.sum_parts(lambda rows: transposed_times(self.part(rows), left[rows]))

    def round_trip(self, right: Matrix, scale: Vector, left: Matrix, shift: Matrix) -> tuple[Matrix, Matrix]:
        """With Y = scale * (X @ right) - left @ shift, give X.T @ (scale * Y) and Y, reading X once."""
        middle = np.dot(left, -shift)

        def work(rows: slice) -> Matrix:
            part, factors = self.part(rows), scale[rows, None]
            middle[rows] += factors * times(part, right)
            return transposed_times(part, factors * middle[rows])

        return self.sum_parts(work), middle

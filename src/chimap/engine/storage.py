"""How the cells of a matrix are held. Centring and scaling are in `weighted`, over any storage."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from chimap.engine.arrays import Compressed, DenseOrSparse, Matrix, Vector
from chimap.engine.threads import sum_blocks

S = TypeVar("S")

BLOCK_CELLS = 2**19
"""A block of this many floats stays in cache between operations, and threads seldom wait for each other."""

CELL_SECONDS = 5e-10
"""Roughly what a pass costs for each cell of a dense array."""

COMPILED_CELLS = 1_500_000
"""From this many stored cells, the compiled sparse kernel repays its import."""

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
        return CELL_SECONDS * self.stored

    def sum_parts(self, work: Callable[[slice], S]) -> S:
        """Add up `work` over the parts, on all threads."""
        return sum_blocks(work, self.shape[0], self.step, self.pass_seconds / CELL_SECONDS)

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


@dataclass(frozen=True, eq=False)
class Dense(Storage):
    """An array of any real type and either order, converted to floats a block at a time."""

    values: Matrix

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def stored(self) -> int:
        return self.values.size

    @property
    def T(self) -> Dense:
        return Dense(self.values.T)

    def part(self, rows: slice) -> Matrix:
        return self.values[rows].astype(float, copy=False)

    def block(self, rows: slice) -> Matrix:
        return self.values[rows].astype(float)


@dataclass(frozen=True, eq=False)
class Sparse(Storage):
    """A canonical CSR or CSC array, or the squares of its cells."""

    values: Compressed
    squared: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def stored(self) -> int:
        return int(self.values.nnz)

    @property
    def T(self) -> Sparse:
        return Sparse(self.values.T, self.squared)

    @property
    def squares(self) -> Sparse | None:
        cells = self.shape[0] * self.shape[1]
        return Sparse(self.values, squared=True) if cells > max(4 * self.stored, BLOCK_CELLS) else None

    @property
    def _by_column(self) -> bool:
        return bool(self.values.format == "csc")

    @property
    def pass_seconds(self) -> float:
        return (1.5e-9 if self.stored >= COMPILED_CELLS else 3e-9) * self.stored + 2e-8 * self.shape[0]

    def sum_parts(self, work: Callable[[slice], S], step: int | None = None) -> S:
        """Parts hold about `step` cells each, since rows may differ in length a thousandfold."""
        if self._by_column or not self.stored:
            return super().sum_parts(work)
        pointers = self.values.indptr

        def of_cells(cells: slice) -> S:
            first, last = np.searchsorted(pointers, np.array([cells.start, cells.stop], pointers.dtype)).tolist()
            return work(slice(first, self.shape[0] if cells.stop == self.stored else last))

        # Each part of a transposed product gives a full-width array, so parts must outweigh the width.
        step = step or max(2**18, 16 * self.shape[1])
        return sum_blocks(of_cells, self.stored, step, self.pass_seconds / CELL_SECONDS)

    def part(self, rows: slice) -> Compressed:
        from scipy import sparse

        if self._by_column:
            part = self.values[rows].astype(float)
        else:
            pointers = self.values.indptr[rows.start : rows.stop + 1]
            cells = slice(pointers[0], pointers[-1])
            arrays = self.values.data[cells].astype(float), self.values.indices[cells], pointers - pointers[0]
            part = sparse.csr_array(arrays, shape=(len(pointers) - 1, self.shape[1]))
        if self.squared:
            part.data *= part.data
        return part

    def product(self, right: Matrix) -> Matrix:
        return self.T.transposed_product(right) if self._by_column else super().product(right)

    def transposed_product(self, left: Matrix) -> Matrix:
        return self.T.product(left) if self._by_column else super().transposed_product(left)

    def round_trip(self, right: Matrix, scale: Vector, left: Matrix, shift: Matrix) -> tuple[Matrix, Matrix]:
        if not self._by_column and (self.stored < COMPILED_CELLS or right.shape[1] % 4):
            return super().round_trip(right, scale, left, shift)
        if self._by_column:
            middle = scale[:, None] * self.product(right) - np.dot(left, shift)
            return self.transposed_product(scale[:, None] * middle), middle
        from chimap.engine.kernel import round_trip

        middle = np.dot(left, -shift)
        return self.sum_parts(lambda rows: round_trip(self.values, rows, right, scale, middle), self.stored), middle


@dataclass(frozen=True, eq=False)
class Concatenated(Storage):
    """A dense matrix with another storage to its right."""

    first: Dense
    second: Storage

    @property
    def shape(self) -> tuple[int, int]:
        return self.first.shape[0], self.first.shape[1] + self.second.shape[1]

    @property
    def stored(self) -> int:
        return self.first.stored + self.second.stored

    @cached_property
    def _joined(self) -> Sparse:
        """For many passes, which repay putting the two together."""
        return Sparse(self.part(slice(0, self.shape[0])))

    @property
    def T(self) -> Storage:
        return self._joined.T

    @property
    def squares(self) -> Concatenated | None:
        second = self.second.squares
        return None if second is None else Concatenated(Dense(self.first.values**2), second)

    @property
    def step(self) -> int:
        return max(64, BLOCK_CELLS * self.shape[0] // max(1, self.stored))

    @property
    def pass_seconds(self) -> float:
        return 4e-9 * self.stored

    def part(self, rows: slice) -> Compressed:
        from scipy import sparse

        return sparse.hstack([sparse.csr_array(side.part(rows)) for side in (self.first, self.second)], format="csr")

    def round_trip(self, right: Matrix, scale: Vector, left: Matrix, shift: Matrix) -> tuple[Matrix, Matrix]:
        return self._joined.round_trip(right, scale, left, shift)

    def block(self, rows: slice) -> Matrix:
        return np.hstack([self.first.part(rows), self.second.block(rows)])

    def product(self, right: Matrix) -> Matrix:
        result = self.second.product(right[self.first.shape[1] :])
        result += self.first.product(right[: self.first.shape[1]])
        return result


def stored(values: DenseOrSparse) -> Dense | Sparse:
    """The storage that suits an array."""
    return Dense(values) if isinstance(values, np.ndarray) else Sparse(values)

"""The storages of arrays in memory: dense, sparse, and the two side by side."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chimap.engine import costs
from chimap.engine.arrays import Compressed, DenseOrSparse, Matrix, Vector
from chimap.engine.storage import BLOCK_CELLS, S, Storage
from chimap.engine.threads import spans, sum_blocks

COMPILED_TYPES = (np.uint8, np.uint16, np.float32, np.float64)
"""Each needs loops of its own. All are in the machine's byte order, since Numba would misread the other."""


class Compilable(Storage):
    """A storage whose products are compiled loops, once it is large enough to repay loading them."""

    @property
    @abstractmethod
    def compiled(self) -> bool: ...

    @abstractmethod
    def _trip(self, right: Matrix, scale: Vector, middle: Matrix, back: int) -> tuple[Matrix, Matrix]:
        """For four vectors, with Y = middle + scale * (X @ right): X.T @ (scale * Y), and Y.

        An empty `right` skips the first product. `back` is the width of X, or 0 to skip the second.
        """

    def _trips(self, right: Matrix, scale: Vector, middle: Matrix, back: int) -> tuple[Matrix, Matrix]:
        """The same for any number of vectors."""
        if (count := middle.shape[1]) == 4:
            return self._trip(right, scale, middle, back)
        out, whole = np.empty((back, count)), np.empty(middle.shape)
        for lanes in spans(slice(0, count), 4):
            fours, used = [np.zeros((len(own), 4)) for own in (right, middle)], lanes.stop - lanes.start
            fours[0][:, :used], fours[1][:, :used] = right[:, lanes], middle[:, lanes]
            out[:, lanes], whole[:, lanes] = (own[:, :used] for own in self._trip(fours[0], scale, fours[1], back))
        return out, whole

    def product(self, right: Matrix) -> Matrix:
        if not (self.compiled and 0 < (count := right[:1].size) <= costs.MOST_COMPILED_VECTORS):
            return super().product(right)
        vectors, height = right.reshape(-1, count).astype(float), self.shape[0]
        _, found = self._trips(vectors, np.ones(height), np.zeros((height, count)), 0)
        return found.reshape(-1, *right.shape[1:])

    def transposed_product(self, left: Matrix) -> Matrix:
        if not (self.compiled and 0 < (count := left[:1].size) <= costs.MOST_COMPILED_VECTORS):
            return super().transposed_product(left)
        vectors = left.reshape(-1, count).astype(float)
        found, _ = self._trips(np.empty((0, count)), np.ones(len(left)), vectors, self.shape[1])
        return found.reshape(-1, *left.shape[1:])

    def round_trip(self, right: Matrix, scale: Vector, left: Matrix, shift: Matrix) -> tuple[Matrix, Matrix]:
        if not self.compiled or right.shape[1] > costs.MOST_COMPILED_VECTORS:
            return super().round_trip(right, scale, left, shift)
        return self._trips(right, np.array(scale), np.dot(left, -shift), self.shape[1])


@dataclass(frozen=True, eq=False)
class Dense(Compilable):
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

    @property
    def compiled(self) -> bool:
        fits = (
            self.values.dtype in COMPILED_TYPES
            and self.values.flags.forc
            and min(self.shape) >= costs.LEAST_COMPILED_SIDE
        )
        return fits and costs.repays_compiling(self.stored, sparse=False)

    @property
    def pass_seconds(self) -> float:
        return costs.dense_pass(self.stored, self.values.itemsize, compiled=self.compiled)

    def _trip(self, right: Matrix, scale: Vector, middle: Matrix, back: int) -> tuple[Matrix, Matrix]:
        from chimap.engine.kernel import dense_trip

        right, middle = np.ascontiguousarray(right.T), np.ascontiguousarray(middle.T)
        by_column = np.isfortran(self.values)
        step = max(4096 if by_column else 4, 2**18 // (self.shape[1] * self.values.itemsize) // 4 * 4)

        def work(rows: slice) -> Matrix:
            lines, out = self.values.T if by_column else self.values, np.zeros((4, back))
            dense_trip(lines, by_column, step, rows.start, rows.stop, right, scale, middle, out)
            return out

        return sum_blocks(work, len(scale), len(scale), self.pass_seconds / costs.CELL).T, middle.T


@dataclass(frozen=True, eq=False)
class Sparse(Compilable):
    """A canonical CSR or CSC array, or the squares of its cells."""

    values: Compressed
    squared: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def stored(self) -> int:
        return int(self.values.nnz)

    @cached_property
    def T(self) -> Sparse:
        return Sparse(self.values.T, self.squared)

    @property
    def squares(self) -> Sparse | None:
        cells = self.shape[0] * self.shape[1]
        return Sparse(self.values, squared=True) if cells > max(4 * self.stored, BLOCK_CELLS // 8) else None

    @property
    def _by_column(self) -> bool:
        return bool(self.values.format == "csc")

    @property
    def pass_seconds(self) -> float:
        return costs.sparse_pass(self.stored, self.shape[0], compiled=self.compiled)

    @property
    def compiled(self) -> bool:
        return self.values.dtype in COMPILED_TYPES and costs.repays_compiling(self.stored, sparse=True)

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
        return sum_blocks(of_cells, self.stored, step, self.pass_seconds / costs.CELL)

    @cached_property
    def _parts(self) -> dict[tuple[int, int], Compressed]:
        return {}

    def part(self, rows: slice) -> Compressed:
        """Those of a small array are kept, since its passes would mostly go on making them."""
        if self.stored > BLOCK_CELLS or 4 * (rows.stop - rows.start) < self.shape[0]:
            return self._new_part(rows)
        if (key := (rows.start, rows.stop)) not in self._parts:
            self._parts[key] = self._new_part(rows)
        return self._parts[key]

    def block(self, rows: slice) -> Matrix:
        """SciPy takes longer to slice out one row than to multiply by them all."""
        if rows.stop - rows.start != 1 or self.squared:
            return super().block(rows)
        own, line = self.values, np.zeros((1, self.shape[1]))
        if self._by_column:
            cells = np.flatnonzero(own.indices == rows.start)
            line[0, np.searchsorted(own.indptr, cells.astype(own.indptr.dtype), "right") - 1] = own.data[cells]
        else:
            cells = np.arange(*own.indptr[rows.start : rows.stop + 1])
            line[0, own.indices[cells]] = own.data[cells]
        return line

    def _new_part(self, rows: slice) -> Compressed:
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
        if not self._by_column:
            return super().round_trip(right, scale, left, shift)
        middle = scale[:, None] * self.product(right) - np.dot(left, shift)
        return self.transposed_product(scale[:, None] * middle), middle

    def _trip(self, right: Matrix, scale: Vector, middle: Matrix, back: int) -> tuple[Matrix, Matrix]:
        from chimap.engine.kernel import sparse_trip

        arrays = self.values.indptr, self.values.indices, self.values.data
        right, middle = np.ascontiguousarray(right), np.ascontiguousarray(middle)

        def work(rows: slice) -> Matrix:
            out = np.zeros((back, 4))
            sparse_trip(*arrays, self.squared, rows.start, rows.stop, right, scale, middle, out)
            return out

        return self.sum_parts(work, self.stored), middle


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
        return costs.sparse_pass(self.stored, self.shape[0])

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

    def transposed_product(self, left: Matrix) -> Matrix:
        return np.concatenate([side.transposed_product(left) for side in (self.first, self.second)])


def stored(values: DenseOrSparse) -> Dense | Sparse:
    """The storage that suits an array."""
    return Dense(values) if isinstance(values, np.ndarray) else Sparse(values)

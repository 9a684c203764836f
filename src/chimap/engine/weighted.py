"""A centred, scaled and weighted matrix that is never formed. Every method is a choice of one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chimap.engine import costs
from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.held import Dense
from chimap.engine.storage import BLOCK_CELLS, Storage
from chimap.engine.threads import sum_blocks


@dataclass(frozen=True, eq=False)
class Weighted:
    """M = diag(row_scale) X diag(column_scale) - left @ right.T, with a weight for each row and column.

    The analysis is the SVD of S = diag(√row_weights) M diag(√column_weights).
    """

    storage: Storage
    row_weights: Vector
    column_weights: Vector
    row_scale: Vector
    column_scale: Vector
    left: Matrix
    right: Matrix
    inherited_noise: float = 0.0
    """The rounding error that X already carries, when it was computed from another matrix."""

    @classmethod
    def centred(
        cls,
        storage: Storage,
        *,
        row_weights: Vector | float = 1.0,
        column_weights: Vector | float = 1.0,
        row_scale: Vector | float = 1.0,
        column_scale: Vector | float = 1.0,
        centre: Vector | float = 0.0,
    ) -> Weighted:
        """The usual case, where the same `centre` is taken from every scaled row."""
        height, width = storage.shape
        weights = _spread(row_weights, height), _spread(column_weights, width)
        scales = _spread(row_scale, height), _spread(column_scale, width)
        return cls(storage, *weights, *scales, _spread(1.0, height)[:, None], _spread(centre, width)[:, None])

    @property
    def T(self) -> Weighted:
        weights, scales = (self.column_weights, self.row_weights), (self.column_scale, self.row_scale)
        return Weighted(self.storage.T, *weights, *scales, self.right, self.left, self.inherited_noise)

    @property
    def shape(self) -> tuple[int, int]:
        return self.storage.shape

    @property
    def width(self) -> int:
        return self.shape[1]

    @cached_property
    def noise(self) -> float:
        """The rounding error in S. It goes with the size of what centring removes, however little remains."""
        norms = np.sqrt(self.row_weights @ self.left**2) * np.sqrt(self.column_weights @ self.right**2)
        return 16 * EPSILON * float(norms.sum()) + self.inherited_noise

    @property
    def gram_seconds(self) -> float:
        return costs.gram(*self.shape)

    @property
    def pass_seconds(self) -> float:
        return self.storage.pass_seconds

    def block(self, rows: slice) -> Matrix:
        """Some rows of M."""
        return self._centred(rows) * self.column_scale

    def _centred(self, rows: slice) -> Matrix:
        """Some rows of M without the column scale, which callers can apply to something smaller."""
        block = self.storage.block(rows)
        block *= self.row_scale[rows, None]
        left, right = self.left[rows], self._unscaled_right
        if left.shape[1] == 1 and left.strides[0] == 0:
            block -= left[:1] * right.T
        else:
            block -= np.dot(left, right.T) if block.flags.c_contiguous else np.dot(right, left.T).T
        return block

    @cached_property
    def _unscaled_right(self) -> Matrix:
        return self.right / self.column_scale[:, None]

    def standardised(self) -> Matrix:
        """S, whole."""
        block = self.block(slice(0, self.shape[0]))
        return np.sqrt(self.row_weights)[:, None] * block * np.sqrt(self.column_weights)

    def gram(self) -> Matrix:
        """S.T @ S. Blocks are centred first, or a nearly independent table would lose its digits."""
        roots = np.sqrt(self.row_weights)

        def work(rows: slice) -> Matrix:
            block = self._centred(rows)
            block *= roots[rows, None]
            return block.T @ block

        step = max(BLOCK_CELLS // self.width, min(self.width, 1024))
        gram: Matrix = sum_blocks(work, self.shape[0], step, self.shape[0] * self.width)
        factors = np.sqrt(self.column_weights) * self.column_scale
        gram *= factors
        gram *= factors[:, None]
        return gram

    @cached_property
    def factors(self) -> tuple[Vector, Matrix, Matrix, Matrix]:
        """a, b, L and R such that S = diag(a) X diag(b) - L @ R.T."""
        down, across = np.sqrt(self.row_weights)[:, None], np.sqrt(self.column_weights)[:, None]
        return down[:, 0] * self.row_scale, across * self.column_scale[:, None], down * self.left, across * self.right

    def gram_times(self, vectors: Matrix) -> Matrix:
        """S.T @ S @ vectors."""
        a, b, left, right = self.factors
        back, middle = self.storage.round_trip(b * vectors, a, left, right.T @ vectors)
        return b * back - np.dot(right, left.T @ middle)

    def coordinates(self, standard: Matrix) -> Matrix:
        """The transition formula: principal coordinates of the rows from standard ones of the columns."""
        weighted = self.column_weights[:, None] * standard
        result = self.storage.product(self.column_scale[:, None] * weighted)
        shift = self.right.T @ weighted

        def work(rows: slice) -> None:
            result[rows] *= self.row_scale[rows, None]
            result[rows] -= np.dot(self.left[rows], shift)

        sum_blocks(work, len(result), max(1, BLOCK_CELLS // 4 // max(1, result.shape[1])), result.size)
        return result

    def squared_distances(self) -> Vector:
        """Of each row from the origin, in the full space."""
        if (squares := self.storage.squares) is None:
            return self._visited_distances()[0]
        return self._expanded_distances(squares, of_rows=True)

    def both_squared_distances(self) -> tuple[Vector, Vector]:
        """Of the rows and of the columns."""
        if (squares := self.storage.squares) is None:
            return self._visited_distances()
        return self._expanded_distances(squares, of_rows=True), self._expanded_distances(squares, of_rows=False)

    def _expanded_distances(self, squares: Storage, *, of_rows: bool) -> Vector:
        """From the stored cells alone, by multiplying out the square."""
        sides = (self.row_weights, self.row_scale, self.left), (self.column_weights, self.column_scale, self.right)
        (_, scale, shift), (other_weights, other_scale, other_shift) = sides if of_rows else sides[::-1]
        cells, squared = (own.product if of_rows else own.transposed_product for own in (self.storage, squares))
        weighted = other_weights[:, None] * other_shift
        cross = cells(-2 * other_scale[:, None] * weighted) * scale[:, None] + np.dot(shift, other_shift.T @ weighted)
        result = squared(other_weights * other_scale**2) * scale**2 + np.einsum("ij,ij->i", cross, shift)
        return np.maximum(result, 0, out=result)

    def _visited_distances(self) -> tuple[Vector, Vector]:
        """From every cell, centred before it is squared."""
        storage, result, scales = self.storage, np.empty(self.shape[0]), self.column_scale**2
        if isinstance(storage, Dense) and storage.compiled and self.left.shape[1] == 1:
            if np.isfortran(storage.values):
                return self.T._visited_distances()[::-1]
            return self._compiled_distances(storage)
        weights = self.column_weights * scales

        def work(rows: slice) -> Vector:
            block = self._centred(rows)
            block *= block
            result[rows] = block @ weights
            return np.asarray(self.row_weights[rows].copy() @ block)

        step = max(1, BLOCK_CELLS // max(1, self.width))
        return result, scales * sum_blocks(work, len(result), step, self.shape[0] * self.width)

    def _compiled_distances(self, storage: Dense) -> tuple[Vector, Vector]:
        from chimap.engine.kernel import dense_squares

        down, across = (np.array([own.row_scale, own.left[:, 0], own.row_weights]) for own in (self, self.T))
        result = np.empty(self.shape[0])

        def work(rows: slice) -> Vector:
            dense_squares(storage.values[rows], down[:, rows].copy(), across, result[rows], out := np.zeros(self.width))
            return out

        return result, sum_blocks(work, len(result), len(result), storage.stored / 3)


def _spread(values: Vector | float, length: int) -> Vector:
    return np.broadcast_to(np.asarray(values, float), length)

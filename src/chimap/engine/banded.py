"""Shift and invert, for a long seriation, whose leading eigenvalues are too crowded for plain Lanczos.

The Gram matrix is G = B + U C U.T, where B is banded once its columns are reordered and U C U.T is the centring. Just
above its largest eigenvalue s, those of the inverse of s - G lie far apart.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.costs import MOST_BAND_WORK
from chimap.engine.lanczos import Product, lanczos
from chimap.engine.threads import spans
from chimap.engine.weighted import Weighted


@dataclass(frozen=True, eq=False)
class BandedGram:
    """B, as LAPACK stores the lower band, with U and C. `order` lists the original columns."""

    band: Matrix
    factors: Matrix
    core: Matrix
    order: Vector

    def _resolvent(self, shift: float) -> Product | None:
        """What multiplies by the inverse of shift - G, by Woodbury's identity. None if the shift is too low."""
        from scipy.linalg import cho_solve_banded, cholesky_banded

        shifted = -self.band
        shifted[0] += shift
        try:
            solve = partial(cho_solve_banded, (cholesky_banded(shifted, lower=True), True))
        except np.linalg.LinAlgError:
            return None
        solved = solve(self.factors)
        capacitance = np.eye(len(self.core)) - self.core @ self.factors.T @ solved
        if np.linalg.eigvals(capacitance).real.min() <= 0:
            return None
        return lambda vectors: solve(vectors) + solved @ np.linalg.solve(capacitance, self.core @ (solved.T @ vectors))

    def leading(self, count: int) -> tuple[Vector, Matrix] | None:
        """As `lanczos` gives them for G."""
        low = float(self.band[0].max())
        while self._resolvent(high := 2 * low) is None:
            low = high
        while high - low > 1e-10 * high:
            middle = (low + high) / 2
            low, high = (middle, high) if self._resolvent(middle) is None else (low, middle)
        inverse = self._resolvent(shift := high * (1 + 1e-9))
        pairs = inverse and lanczos(inverse, len(self.order), count, 0.0)
        return pairs and (shift - 1 / pairs[0], pairs[1][np.argsort(self.order)])


def banded_gram(matrix: object) -> BandedGram | None:
    """Of a weighted matrix in memory, if its columns can be so ordered that the band is narrow."""
    from scipy import sparse
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    if not isinstance(matrix, Weighted):
        return None
    parts, products = [], 0.0
    for rows in spans(slice(0, matrix.shape[0]), max(matrix.storage.step, matrix.shape[0] // 100)):
        parts.append(sparse.csr_array(matrix.storage.part(rows)))
        if (products := products + float((np.diff(parts[-1].indptr) ** 2.0).sum())) > MOST_BAND_WORK / 50:
            return None
    down, across, left, right = matrix.factors
    scaled = sparse.csr_array(sparse.vstack(parts) * down[:, None] * across.T)
    gram = (scaled.T @ scaled).tocsr()
    order = reverse_cuthill_mckee(gram, symmetric_mode=True)
    lower = sparse.tril(gram[order][:, order]).tocoo()
    depth = int((lower.row - lower.col).max()) + 1
    if len(order) * depth * max(depth, 100) > MOST_BAND_WORK:
        return None
    band, identity = np.zeros((depth, len(order))), np.eye(left.shape[1])
    band[lower.row - lower.col, lower.col] = lower.data
    core = np.block([[0 * identity, -identity], [-identity, left.T @ left]])
    return BandedGram(band, np.hstack([scaled.T @ left, right])[order], core, order)

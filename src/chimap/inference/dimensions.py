"""Which dimensions are more than noise, by a wild bootstrap.

Multiplying each case by a random number of mean 0 and variance 1 cancels the structure of the data, and leaves noise
of the same size and shape. Dimension k is compared with the strongest dimension of that noise once the first k - 1
fitted ones are projected out of it, so the earlier dimensions may be as real and as strong as they like.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector, dimension_index
from chimap.engine.lanczos import Product, basis_size, lanczos
from chimap.errors import check_whole
from chimap.inference.designs import Design
from chimap.inference.refits import Refit, Strongest
from chimap.inference.runs import p_value, simulate


@dataclass(frozen=True, eq=False)
class Subspace:
    """The way between the lines of a table of noise and the space that the earlier dimensions leave."""

    roots: Matrix
    """Of each line's share of the cases, as a column."""
    starts: Vector
    """Where each variable's lines start."""
    shown: Vector | slice
    axes: Matrix
    """Orthonormal, over the shown lines."""

    @classmethod
    def of(cls, shares: Vector, starts: Vector, shown: Vector | slice, cloud: Cloud) -> Subspace:
        axes = cloud.standard_coordinates * np.sqrt(cloud.mass.to_numpy())[:, None]
        return cls(np.sqrt(shares)[:, None], starts, shown, axes)

    def _centred(self, values: Matrix) -> Matrix:
        sums = np.add.reduceat(self.roots * values, self.starts, axis=-2)
        return values - self.roots * np.repeat(sums, np.diff(self.starts, append=len(self.roots)), axis=-2)

    def _beyond(self, values: Matrix, dim: int) -> Matrix:
        return values - self.axes[:, :dim] @ (self.axes[:, :dim].T @ values)

    def into(self, vectors: Matrix, dim: int) -> Matrix:
        whole = np.zeros((len(self.roots), vectors.shape[1]))
        whole[self.shown] = self._beyond(vectors, dim)
        return self._centred(whole) / self.roots

    def out_of(self, sums: Matrix, dim: int) -> Matrix:
        return self._beyond(self._centred(sums / self.roots)[..., self.shown, :], dim)


def test_dimensions(design: Design, refit: Refit, n: int, seed: int) -> pd.DataFrame:
    """For each kept dimension, the p-value of the hypothesis that no more than the earlier ones are real."""
    check_whole("n", n)
    inertias, signal, p_values = refit.solution.inertias()[0], refit.eigenvalues - refit.floor, np.empty(0)

    def draw(random: np.random.Generator, size: int) -> Vector:
        return _survivors(signal, size, refit.strongest(design.noise(random, size, refit.skewness)))

    if len(signal):
        passed = simulate(draw, n, seed, numbers=refit.numbers, description="Testing dimensions")
        p_values = np.array([p_value(passed <= dim, 1) for dim in range(len(signal))])
    columns = {"eigenvalue": inertias.eigenvalues, "percentage": inertias.percentages, "p_value": p_values}
    return pd.DataFrame(columns, dimension_index(len(signal)), copy=True)


def _survivors(observed: Vector, size: int, strongest: Strongest) -> Vector:
    """For each draw, how many dimensions exceed its noise before one fails to.

    Projecting out more can only weaken the noise, so a value found earlier settles most comparisons.
    """
    passed, bound, alive = np.zeros(size, int), np.full(size, np.inf), np.ones(size, bool)
    for dim, value in enumerate(observed * (1 - 1e-9)):
        if (open_ := np.flatnonzero(alive & (bound >= value))).size:
            bound[open_] = strongest(open_, dim)
        alive &= bound < value
        passed += alive
    return passed


def largest_eigenvalue(times: Product, size: int, near: float) -> float:
    """Of a symmetric operator, to about a thousandth of a value `near` it."""
    if size <= 2 * basis_size(1):
        return float(np.linalg.eigvalsh(times(np.eye(size)))[-1])
    pairs = lanczos(times, size, 1, 0.016 * near**0.5)
    assert pairs is not None
    return float(pairs[0][0])

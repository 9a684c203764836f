"""Which dimensions are more than noise, by a wild bootstrap and by samples from a model.

Multiplying each case by a random number of mean 0 and variance 1 cancels the structure of the data, and leaves noise
of the same size and shape. Dimension k is compared with the strongest dimension of that noise once the first k - 1
fitted ones are projected out of it, so the earlier dimensions may be as real and as strong as they like.

That holds for any design, but is cautious in a small sample. So where it leaves doubt and the counts allow, samples are
drawn from the fit of the earlier dimensions, and compared by their largest root and by Malinvaud's (1964) sum.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector, dimension_index, ratio
from chimap.engine.lanczos import Product, basis_size, lanczos
from chimap.errors import check_whole
from chimap.inference.refits import Refit, Strongest
from chimap.sampling.runs import p_value, simulate
from chimap.sampling.verdict import LEVEL


@dataclass(frozen=True, eq=False)
class Subspace:
    """Projects one side of a table of noise on the orthogonal complement of the earlier dimensions, and back."""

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


def test_dimensions(refit: Refit, n: int, seed: int) -> pd.DataFrame:
    """For each kept dimension, the p-value of the hypothesis that no more than the earlier ones are real."""
    check_whole("n", n)
    inertias, count = refit.solution.inertias()[0], len(refit.eigenvalues)
    columns = {"eigenvalue": inertias.eigenvalues, "percentage": inertias.percentages}
    return pd.DataFrame(
        columns | {"p_value": _p_values(refit, range(count), n, seed)}, dimension_index(count), copy=True
    )


def real_dimensions(refit: Refit) -> int:
    """How many dimensions pass at the 5% level, by fewer draws where each is slow."""
    if not (count := len(refit.eigenvalues)):
        return 0
    draws = 199 if refit.numbers < 1e5 else 39 if refit.numbers < 1e6 else 19
    return int((_p_values(refit, range(count), draws, 0) <= LEVEL).sum())


def second_is_real(refit: Refit) -> bool | None:
    """Whether dimension 2 passes, given that the first does. None where that is not quick to know."""
    if (plain := refit.plain_second()) is not None:
        return plain
    draws = refit.quick_draws()
    return None if draws < 20 else bool(_p_values(refit, range(1, 2), min(draws, 400) // 20 * 20 - 1, 0)[0] <= LEVEL)


def _p_values(refit: Refit, dims: range, n: int, seed: int) -> Vector:
    if (own := refit.own_p_values(dims.stop, n, seed)) is not None:
        return own[dims.start :]
    design, signal = refit.design("A test of the dimensions"), refit.eigenvalues - refit.floor
    if not dims:
        return np.empty(0)

    def draw(random: np.random.Generator, size: int) -> Vector:
        return _survivors(signal, dims, size, refit.strongest(design.noise(random, size, refit.skewness)))

    passed = simulate(draw, n, seed, numbers=refit.numbers, description="Testing dimensions")
    p_values = np.array([p_value(passed <= at, 1) for at in range(len(dims))])
    for at, dim in enumerate(dims):
        if p_values[at] > 1 / (n + 1) and (model := refit.null_model(dim)) is not None:
            drawn = simulate(model.draw, n, seed, numbers=refit.numbers, description="Testing dimensions")
            p_values[at] = _either_statistic(np.vstack([model.observed, drawn]))
        elif not dim and refit.first_is_overall and (overall := refit.solution.verdict.deciding) is not None:
            p_values[at] = max(overall, 1 / (n + 1))
        if p_values[at] > 4 * LEVEL:
            break
    return np.maximum.accumulate(p_values)


def _either_statistic(spectra: Matrix) -> float:
    """The p-value of the first line, by whichever of its largest eigenvalue and their sum stands out more."""
    statistics = np.column_stack([spectra[:, 0], spectra.sum(axis=1)])
    scores = ratio(statistics - statistics.mean(axis=0), statistics.std(axis=0)).max(axis=1)
    return p_value(scores[1:] + 100, scores[0] + 100)


def _survivors(observed: Vector, dims: range, size: int, strongest: Strongest) -> Vector:
    """For each draw, how many dimensions exceed its noise before one fails to.

    Projecting out more can only weaken the noise, so a value found earlier settles most comparisons.
    """
    passed, bound, alive = np.zeros(size, int), np.full(size, np.inf), np.ones(size, bool)
    for dim in dims:
        value = observed[dim] * (1 - 1e-9)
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

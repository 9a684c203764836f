"""Which dimensions are more than noise, by a wild bootstrap.

Multiplying each case by a random number of mean 0 and variance 1 cancels the structure of the data, and leaves noise
of the same size and shape. Dimension k is compared with the strongest dimension of that noise once the first k - 1
fitted ones are projected out of it, so the earlier dimensions may be as real and as strong as they like.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.cloud import Cloud, dimension_index
from chimap.engine.lanczos import basis_size, lanczos
from chimap.errors import check_whole
from chimap.inference.permutation import cases
from chimap.inference.refits import SurveyRefit, TableRefit, refit_of
from chimap.inference.runs import p_value, simulate
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution

Product = Callable[[Matrix], Matrix]

TABLE_SKEWNESS, SURVEY_SKEWNESS = 0.3, 0.7
"""Of the multipliers, set by simulation. Noise in small counts is skewed to the right.

Plain signs, of skewness 0, keep too many dimensions of sparse data. Multipliers of skewness 1 miss real ones.
"""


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


def test_dimensions(solution: CASolution | MCASolution, n: int, seed: int) -> pd.DataFrame:
    """For each kept dimension, the p-value of the hypothesis that no more than the earlier ones are real."""
    check_whole("n", n)
    cases(solution.sample_size, "A test of the dimensions")
    kept, p_values = len(solution.eigenvalues), np.empty(0)
    if kept:
        refit = refit_of(solution)
        draw = _table_draws(refit) if isinstance(refit, TableRefit) else _survey_draws(refit)
        passed = simulate(draw, n, seed, numbers=refit.numbers, description="Testing dimensions")
        p_values = np.array([p_value(passed <= dim, 1) for dim in range(kept)])
    columns = {"eigenvalue": solution.eigenvalues, "percentage": solution.percentages, "p_value": p_values}
    return pd.DataFrame(columns, dimension_index(kept), copy=True)


def _survivors(observed: Vector, size: int, strongest: Callable[[Vector, int], Vector]) -> Vector:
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


def _multiplied(counts: Vector, skewness: float, random: np.random.Generator, size: int) -> Matrix:
    """The sum of a two-valued multiplier for each case. Its variance is the count, even where that is a fraction."""
    whole = np.maximum(np.rint(counts), 1).astype(np.int64)
    shape, chance = (size, len(whole)), (1 - skewness / np.sqrt(4 + skewness**2)) / 2
    high = random.binomial(whole, chance, shape) if whole.max() > 1 else random.random(shape) < chance
    return np.asarray((high - chance * whole) * np.sqrt(counts / (whole * chance * (1 - chance))))


def _largest_eigenvalue(times: Product, size: int, near: float) -> float:
    """Of a symmetric operator, to about a thousandth of a value `near` it."""
    if size <= 2 * basis_size(1):
        return float(np.linalg.eigvalsh(times(np.eye(size)))[-1])
    return float(lanczos(times, size, 1, 0.016 * near**0.5)[0][0])


def _table_draws(refit: TableRefit) -> Callable[[np.random.Generator, int], Vector]:
    solution, table = refit.solution, refit.table
    n, observed = solution.test.n, solution.eigenvalues
    counts = n * refit.cells.data / refit.cells.data.sum()
    sides = [
        Subspace.of(shares, np.zeros(1, int), solution.shown(axis), cloud)
        for axis, (shares, cloud) in enumerate(
            [(table.row_masses, solution.rows), (table.column_masses, solution.columns)]
        )
    ]
    wide = solution.row_count < len(solution.columns)
    (long, short), width = sides[::-1] if wide else sides, refit.most

    def stacked(noise: Matrix, which: Vector, dim: int) -> Vector:
        image = long.out_of(noise[which] @ short.into(np.eye(width), dim), dim)
        return np.linalg.eigvalsh(image.mT @ image)[:, -1]

    def one_by_one(signed: Matrix, which: Vector, dim: int) -> Vector:
        cells = refit.single(signed[which[0]]).cells
        cells = cells.T if wide else cells

        def times(vectors: Matrix) -> Matrix:
            image = long.out_of(cells.product(short.into(vectors, dim)), dim)
            return short.out_of(cells.transposed_product(long.into(image, dim)), dim)

        return np.array([_largest_eigenvalue(times, width, observed[dim])])

    def draw(random: np.random.Generator, size: int) -> Vector:
        signed = _multiplied(counts, TABLE_SKEWNESS, random, size) / n
        if not refit.stacked:
            return _survivors(observed, size, partial(one_by_one, signed))
        noise = refit.stack(signed)
        return _survivors(observed, size, partial(stacked, noise.mT if wide else noise))

    return draw


def _survey_draws(refit: SurveyRefit) -> Callable[[np.random.Generator, int], Vector]:
    """With no association every eigenvalue is 1 / Q, so the excess over that is what noise must match."""
    solution, width = refit.solution, refit.most
    observed = len(solution.active_variables) * solution.indicator_eigenvalues - 1
    side = Subspace.of(solution.shares, solution.offsets[:-1], solution.active, solution.columns)
    counts = refit.weights if refit.counted else np.ones(len(refit.weights))
    answers = None if refit.stacked else refit.answers.as_sparse()

    def stacked(noise: Matrix, which: Vector, dim: int) -> Vector:
        return np.linalg.eigvalsh(side.out_of(noise[which] @ side.into(np.eye(width), dim), dim))[:, -1]

    def one_by_one(signed: Matrix, which: Vector, dim: int) -> Vector:
        assert answers is not None
        weights = signed[which[0], :, None]
        diagonal = answers.transposed_product(weights)

        def times(vectors: Matrix) -> Matrix:
            scores = side.into(vectors, dim)
            return side.out_of(answers.transposed_product(weights * answers.product(scores)) - diagonal * scores, dim)

        return np.array([_largest_eigenvalue(times, width, observed[dim]) if observed[dim] > 0 else 0.0])

    def draw(random: np.random.Generator, size: int) -> Vector:
        signed = _multiplied(counts, SURVEY_SKEWNESS, random, size) * (refit.weights / counts / solution.weight)
        if not refit.stacked:
            return _survivors(observed, size, partial(one_by_one, signed))
        # A variable's table with itself is diagonal whatever the sample, so it holds no noise.
        return _survivors(observed, size, partial(stacked, refit.stack(signed) * (1 - np.eye(len(solution.shares)))))

    return draw

"""What the analyses of an indicator matrix share: its Gram matrix, and individuals at the mean of their answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.engine import EPSILON, CategoryCloud, Matrix, Vector, Weighted
from chimap.notes import Note
from chimap.records.burt import Burt
from chimap.records.survey import Survey
from chimap.records.variables import offsets_of
from chimap.sampling.verdict import Verdict, cantelli_bound, chi2_tail, is_weak
from chimap.solutions.base import saved
from chimap.solutions.display import Factors
from chimap.solutions.survey import SurveySolution, padded, test_factors


@dataclass(frozen=True, eq=False)
class IndicatorGram:
    """The Gram matrix of MCA's standardised residuals over the active categories, from the Burt table.

    Centring after crossing costs no digits here, since the eigenvalues of an MCA average 1 / Q.
    """

    burt: Burt
    shares: Vector
    active: Vector
    questions: int
    weight: float
    noise = 16 * EPSILON

    @property
    def width(self) -> int:
        return int(self.active.sum())

    @property
    def masses(self) -> Vector:
        return np.asarray(self.shares[self.active] / self.questions)

    @property
    def pass_seconds(self) -> float:
        return self.burt.pass_seconds

    @property
    def gram_seconds(self) -> float:
        return self.burt.dense_seconds

    def _over_all(self, values: Matrix) -> Matrix:
        """Values of the active categories, with 0 for every other."""
        whole = np.zeros((len(self.shares), values.shape[1]))
        whole[self.active] = values
        return whole

    def means(self, standard: Matrix) -> Matrix:
        """The mean principal coordinates of each category's members, from the active categories' standard ones."""
        cases = self.questions * self.weight * self.shares[:, None]
        return np.asarray(self.burt.times(self._over_all(standard)) / cases - self.masses @ standard)

    def gram_times(self, vectors: Matrix) -> Matrix:
        roots = np.sqrt(self.masses)[:, None]
        return np.asarray(roots * self.means(vectors / roots)[self.active])

    def gram(self) -> Matrix:
        gram, roots = self.burt.dense(self.active), np.sqrt(self.masses)
        gram /= self.questions**2 * self.weight * roots
        gram /= roots[:, None]
        gram -= np.outer(roots, roots)
        return gram

    @cached_property
    def burt_distances(self) -> Vector:
        """For every category, the squared chi-square distance of its Burt profile over the active categories."""
        inverse = np.where(self.active, self.questions / self.shares, 0)
        scale = 1 / (self.questions * self.shares)
        covered = self.burt.times(self.active[:, None] * 1.0)[:, 0] * scale / self.weight
        squares = self.burt.square_sums(inverse, self.weight) * scale**2
        return np.maximum(squares - 2 * covered + self.masses.sum(), 0)

    def scores(self, standard: Matrix, survey: Survey) -> Matrix:
        """The principal coordinates of lines, but for a constant, from the active categories' standard ones."""
        return survey.indicator.product(self._over_all(standard / self.questions))

    def category_means(
        self, labels: pd.Index, standard: Matrix, eigenvalues: Vector, n: Matrix | float
    ) -> CategoryCloud:
        """Every category at the mean standard coordinates of its members, who are among `n` cases."""
        coordinates, distances = self.means(standard) / np.sqrt(eigenvalues), np.maximum(1 / self.shares - 1, 0)
        return CategoryCloud(labels, coordinates, eigenvalues, distances, test_factors=test_factors(self.shares, n))


@dataclass(frozen=True, eq=False, kw_only=True)
class IndicatorSolution(SurveySolution):
    """An analysis that places an individual at the mean standard coordinates of their answers."""

    maps_rows = False

    active: Vector = saved("active_categories")
    """Which categories of `variables` shape the dimensions."""
    indicator_eigenvalues: Vector = saved("row_eigenvalues")
    categories: CategoryCloud | None = saved("category_means", None)
    """Every category of `variables`, at the mean standard coordinates of its members."""

    @cached_property
    def factors(self) -> Factors:
        return Factors(self.variables, self.shares, len(self.active_variables), self.categories, ~self.active)

    @property
    def row_inertia(self) -> float:
        return float((1 - self.shares[self.active]).sum()) / len(self.active_variables)

    @cached_property
    def burt_inertia(self) -> float | None:
        """The sum of the squared eigenvalues of the indicator matrix, where it is known."""
        if self.burt is None:
            return None
        gram = IndicatorGram(self.burt, self.shares, self.active, len(self.active_variables), self.weight)
        return float(gram.masses @ gram.burt_distances[self.active])

    def overall_test(self) -> Verdict:
        """Of the sum of the chi-squares of every pair of active variables, should they all be independent.

        Passive categories make the sum a weighted one, and rare ones make it vary more, so it is matched to a
        chi-square by its mean and variance. Where they make much of its variance, it is tested by signs.
        """
        if self.roles.designed or self.burt_inertia is None:
            return super().overall_test()
        questions, starts, n = len(self.active_variables), self.factors.offsets[:-1], self.sample_size
        counts, shares, inverses = (
            np.add.reduceat(self.active * own, starts)[:questions] for own in (1.0, self.shares, 1 / self.shares)
        )
        # The trace of each variable's own block of the Burt matrix, and of its square.
        traces, squares = counts - shares, counts - 2 * shares + shares**2
        statistic = max(n - 1, 0) * (questions**2 * self.burt_inertia - squares.sum()) / 2
        mean, variance = _over_pairs(traces), 2 * _over_pairs(squares)
        if variance < 1e-12:
            return Verdict(1.0, Note("by_chi_square"), weak=True)
        pairs, rarity = n * questions * (questions - 1) / 2, _over_pairs(inverses - counts**2 / shares.clip(1e-300)) / n
        weak = is_weak(mean / pairs, variance / pairs**2)
        if rarity > variance / 2:
            bound = cantelli_bound(statistic, mean, variance + rarity)
            return Verdict(bound, Note("by_bound")) if bound < 1e-4 else super().overall_test()
        variance += rarity * (rarity > 0.05 * variance)
        return Verdict(chi2_tail(2 * statistic * mean / variance, 2 * mean**2 / variance), Note("by_chi_square"), weak)

    @property
    def row_eigenvalues(self) -> Vector:
        return self.indicator_eigenvalues

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        fitted = self.active_variables
        size = offsets_of(fitted)[-1]
        masses = self.shares[:size] / len(fitted)
        standard = np.zeros((size, len(self.eigenvalues)))
        standard[self.active[:size]] = self.columns.standard_coordinates
        matrix = Weighted.centred(
            survey.indicator,
            column_weights=padded(masses * self.active[:size], fitted, survey),
            column_scale=padded(1 / self.shares[:size], fitted, survey, 1.0),
            centre=1.0,
        )
        return matrix, padded(standard, fitted, survey)


def _over_pairs(values: Vector) -> float:
    """The sum of the products of every two values."""
    return float(values.sum() ** 2 - values @ values) / 2

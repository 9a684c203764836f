"""What the analyses of an indicator matrix share: its Gram matrix, and individuals at the mean of their answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.engine import EPSILON, CategoryCloud, Matrix, Vector, Weighted
from chimap.records.burt import Burt
from chimap.records.survey import Survey
from chimap.records.variables import offsets_of
from chimap.solutions.base import saved
from chimap.solutions.display import Factors
from chimap.solutions.members import Members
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

    def means(self, standard: Matrix) -> Matrix:
        """The mean principal coordinates of each category's members, from the active categories' standard ones."""
        spread = np.zeros((len(self.shares), standard.shape[1]))
        spread[self.active] = standard
        cases = self.questions * self.weight * self.shares[:, None]
        return np.asarray(self.burt.times(spread) / cases - self.masses @ standard)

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

    def category_means(self, labels: pd.Index, standard: Matrix, eigenvalues: Vector, n: float) -> CategoryCloud:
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

    def members(self, side: int, count: int) -> Members:
        return replace(super().members(side, count), noise_floor=(1 - side) / len(self.active_variables))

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

"""Variables that are fitted to an ordination afterwards, with permutation tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector, ratio
from chimap.labels import object_index
from chimap.records.environment import Term
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.sampling.runs import p_value, simulate
from chimap.solutions.display import Scaling, scaled


@dataclass(frozen=True, eq=False)
class VariableFit:
    """Sites weigh by their masses. Dimensions are given by position."""

    sites: Cloud
    numbers: Sequence[Term]
    factors: Sequence[Term]

    @cached_property
    def masses(self) -> Vector:
        return np.asarray(self.sites.mass.to_numpy() / self.sites.mass.sum())

    @cached_property
    def variables(self) -> list[Variable]:
        return [Variable(own.name, own.levels or ()) for own in self.factors]

    @property
    def number_labels(self) -> pd.Index:
        return object_index(own.name for own in self.numbers)

    @property
    def level_labels(self) -> pd.Index:
        return category_index(self.variables)

    def places(self, dims: list[int], scaling: Scaling) -> Matrix:
        return scaled(self.sites, scaling, 0)[:, dims]

    @cached_property
    def _values(self) -> Matrix:
        """The numbers as z-scores, one in each line."""
        values = np.reshape([own.values / abs(own.values).max() for own in self.numbers], (-1, len(self.sites)))
        values = values - (values @ self.masses)[:, None]
        return np.asarray(values / np.sqrt(values**2 @ self.masses)[:, None])

    @cached_property
    def _columns(self) -> Matrix:
        """Sites by the numbers, their squares, and an indicator of each level."""
        levels = (own.values == np.arange(len(own.levels or ()))[:, None] for own in self.factors)
        return np.vstack([self._values, self._values**2, *levels]).T

    def _whitened(self, places: Matrix) -> tuple[Matrix, Matrix]:
        """U and T such that the centred places are U T, and U is orthonormal under the masses."""
        roots = np.sqrt(self.masses)[:, None]
        basis, factor = np.linalg.qr(roots * (places - self.masses @ places))
        return basis / roots, factor

    def arrows(self, places: Matrix) -> Matrix:
        """In the direction in which each number rises fastest, and as long as its correlation with the plane."""
        basis, factor = self._whitened(places)
        correlations = self._values * self.masses @ basis
        slopes = np.linalg.solve(factor, correlations.T).T
        return np.asarray(slopes * ratio(np.linalg.norm(correlations, axis=1), np.linalg.norm(slopes, axis=1))[:, None])

    def centres(self, places: Matrix) -> Matrix:
        members = self._columns[:, 2 * len(self.numbers) :].T * self.masses
        return np.asarray(members @ places / members.sum(axis=1, keepdims=True))

    def tests(self, places: Matrix, n: int, seed: int) -> tuple[Vector, Vector]:
        """r² and its p-value, for the numbers and then the factors. The sites and their masses stay together."""
        (basis, factor), count, columns = self._whitened(places), len(self.numbers), self._columns
        sides, starts = np.vstack([self.masses, self.masses * basis.T]), offsets_of(self.variables)[:-1]

        def shares(orders: Matrix) -> Matrix:
            sums = (sides.take(orders, axis=1).reshape(-1, len(columns)) @ columns).reshape(len(sides), len(orders), -1)
            firsts, squares, levels = np.split(sums, [count, 2 * count], axis=2)
            between = ratio((np.einsum("de,dsl->esl", factor, levels[1:]) ** 2).sum(axis=0), levels[0])
            by_factor = np.add.reduceat(between, starts, axis=1) / (factor**2).sum() if len(starts) else between
            return np.hstack([ratio((firsts[1:] ** 2).sum(axis=0), squares[0] - firsts[0] ** 2), by_factor])

        def draw(random: np.random.Generator, size: int) -> Matrix:
            return shares(random.permuted(np.tile(np.arange(len(columns)), (size, 1)), axis=1))

        observed = shares(np.arange(len(columns))[None])[0]
        simulated = simulate(draw, n, seed, numbers=len(columns) / 2, description="Permuting")
        return observed, np.array([p_value(own, value) for own, value in zip(simulated.T, observed, strict=True)])

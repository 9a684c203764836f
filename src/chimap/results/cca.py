"""The result of a canonical correspondence analysis."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import pandas as pd

from chimap.engine.cloud import Cloud
from chimap.methods.cca import By, CCASolution, Unconstrained
from chimap.results.base import Result
from chimap.results.core import by_dimension
from chimap.results.lazy import gathered


class CCAResult(Result[CCASolution]):
    """`eigenvalues` and the clouds belong to the constrained dimensions.

    `rows` are the sites as linear combinations of the constraints, and `columns` the species.
    """

    @property
    def rows_wa(self) -> Cloud:
        """The sites as weighted averages of their species."""
        return self._solution.rows_wa or self.rows

    @property
    def biplot(self) -> pd.DataFrame:
        """The mass-weighted correlation of each constraint with each dimension."""
        return self._solution.biplot.correlation

    @property
    def centroids(self) -> pd.DataFrame:
        """For each level of a categorical constraint, the weighted mean of its sites' standard scores."""
        return self._or_empty(self._solution.centroids).standard

    @property
    def unconstrained(self) -> Unconstrained:
        """The `rows` and `columns` of the CA of what conditions and constraints leave."""
        return self._solution.unconstrained

    @property
    def unconstrained_eigenvalues(self) -> pd.Series:
        """Of the unconstrained dimensions, as many as `n_components` keeps."""
        return by_dimension(self.unconstrained.columns.eigenvalues, "eigenvalue")

    @property
    def conditional_inertia(self) -> float:
        """What the conditions explain."""
        return self._solution.conditional_inertia

    @property
    def constrained_inertia(self) -> float:
        """What the constraints explain beyond the conditions."""
        return self._solution.constrained_inertia

    @property
    def unconstrained_inertia(self) -> float:
        """What is left."""
        return self._solution.unconstrained_inertia

    @property
    def df_model(self) -> int:
        """The number of constraint columns that are not redundant."""
        return self._solution.df_model

    @property
    def df_residual(self) -> int:
        """The number of sites, less 1 and the columns of conditions and constraints."""
        return self._solution.df_residual

    @property
    def pseudo_f(self) -> float:
        """Constrained over unconstrained inertia, each per degree of freedom."""
        return self._solution.pseudo_f(self.constrained_inertia, self.df_model)

    @property
    def r2(self) -> float:
        """The constrained share of the total inertia."""
        return self.constrained_inertia / (self.total_inertia or 1.0)

    @property
    def variance_inflation(self) -> pd.Series:
        """Of each column of conditions and constraints. Above 10, the others nearly determine it."""
        return pd.Series(
            self._solution.variance_inflation, self._solution.predictors.labels.view(), name="variance_inflation"
        )

    @cached_property
    def adjusted_r2(self) -> float:
        """`r2` less what random constraints would explain, by seeded permutations."""
        from chimap.inference.constrained import adjusted_r2

        return adjusted_r2(self._solution)

    def test(self, by: By = "model", n: int = 999, seed: int = 0, *, blocks: Any = None) -> pd.DataFrame:
        """Permutation tests, which stay calibrated when site totals vary widely: `df inertia pseudo_f p_value`.

        Args:
            by: The whole "model"; "terms", each after those before it; "margin", each after all the others; or
                "dimensions", each after those before it.
            n: The number of permutations.
            seed: Of the permutations.
            blocks: Permute sites only within these groups: a Series by site, or a categorical variable of the model.
        """
        from chimap.inference.constrained import permutation_tests

        return permutation_tests(self._solution, by, n, seed, blocks)

    def test_dimensions(self, n: int = 999, seed: int = 0, *, blocks: Any = None) -> pd.DataFrame:
        """Which constrained dimensions are more than noise: `test` by "dimensions"."""
        return self.test("dimensions", n, seed, blocks=blocks)

    def project_rows(self, new: Any) -> Cloud:
        """Place new sites as weighted averages of their species, like `rows_wa`."""
        return gathered(self._solution.projection(new), self._solution)

    def project_columns(self, new: Any) -> Cloud:
        """Place new species by the sites where they occur."""
        return self._solution.project(new, 1)

"""The numbers of a result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks.base import Mapped
from chimap.engine.arrays import Vector
from chimap.engine.cloud import Cloud, dimension_index, dimension_positions
from chimap.errors import InputError
from chimap.labels import find
from chimap.layout import Summary
from chimap.methods.scalings import Scaling, scaled
from chimap.methods.solution import Solution
from chimap.results.lazy import lazy_cloud
from chimap.summary.sections import sections
from chimap.summary.sheets import as_dict

S = TypeVar("S", bound=Solution, covariant=True)


def by_dimension(values: Vector, name: str) -> pd.Series:
    """A new series with one value for each dimension."""
    return pd.Series(values, dimension_index(len(values)), name=name, copy=True)


@dataclass(frozen=True, eq=False, repr=False)
class Core(Generic[S]):
    """Eigenvalues, clouds and the summary."""

    _solution: S

    @property
    def eigenvalues(self) -> pd.Series:
        """The inertia of each kept dimension. Dimensions are numbered from 1."""
        return by_dimension(self._solution.eigenvalues, "eigenvalue")

    @property
    def singular_values(self) -> pd.Series:
        """The roots of the eigenvalues. In CA, they are the canonical correlations."""
        return by_dimension(np.sqrt(self._solution.eigenvalues), "singular_value")

    @property
    def percentages(self) -> pd.Series:
        """Each eigenvalue as a percentage of the total inertia."""
        return by_dimension(self._solution.percentages, "percentage")

    @property
    def total_inertia(self) -> float:
        """Of the full space, however few dimensions are kept."""
        return self._solution.total_inertia

    @property
    def rows(self) -> Cloud:
        """The active rows or individuals. Files that were streamed are read again; Dask's rows stay lazy."""
        solution = self._solution
        if solution.lines is not None and not solution.rows_in_memory:
            lazy = lazy_cloud(Mapped(solution.lines, solution.detached.place), solution)
            return solution.rows if lazy is None else lazy
        return solution.rows

    @property
    def columns(self) -> Cloud:
        """The active columns or categories."""
        return self._solution.columns

    @property
    def supplementary_rows(self) -> Cloud:
        """Rows that were placed on the dimensions without shaping them."""
        return self._or_empty(self._solution.supplementary_rows)

    @property
    def supplementary_columns(self) -> Cloud:
        """Columns or categories that were placed on the dimensions without shaping them."""
        return self._or_empty(self._solution.supplementary_columns)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was left out or deserves care."""
        return self._solution.notes

    def _or_empty(self, cloud: Cloud | None) -> Cloud:
        return Cloud.empty(self._solution.eigenvalues) if cloud is None else cloud

    def coordinates(self, scaling: Scaling = "symmetric") -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows and the columns as a map in one of the eight scalings draws them."""
        rows, columns = (
            pd.DataFrame(scaled(cloud, scaling, side), cloud.labels.view(), dimension_index(len(cloud.eigenvalues)))
            for side, cloud in enumerate((self._solution.rows, self._solution.columns))
        )
        return rows, columns

    def flip(self, *dims: int) -> Self:
        """A copy with these dimensions reversed. Signs carry no meaning, so nothing else changes."""
        signs = np.ones(len(self._solution.eigenvalues))
        signs[dimension_positions(dims, len(signs))] = -1
        return type(self)(self._solution.flipped(signs))

    def align(self, other: Core[Any]) -> Self:
        """A copy whose dimensions point the same way as `other`'s, judged by the labels that they share."""
        for side in ("columns", "rows"):
            mine, theirs = getattr(self._solution, side), getattr(other._solution, side)
            if theirs.labels.is_unique and (shared := (found := find(theirs.labels, mine.labels)) >= 0).any():
                count = min(len(mine.eigenvalues), len(theirs.eigenvalues))
                products = mine.coordinates[shared, :count] * theirs.coordinates[found[shared], :count]
                return self.flip(*np.flatnonzero(mine.masses[shared] @ products < 0) + 1)
        raise InputError("The two results share no row or column label, so there is nothing to align them by.")

    def summary(self, dims: Iterable[int] | None = None, max_points: int = 50) -> Summary:
        """The printed tables, for the first two dimensions or for `dims`. Longer ones are cut to `max_points`."""
        return Summary(sections(self._solution, dims, max_points))

    def to_dict(self) -> dict[str, Any]:
        """Every figure, table and note, in the types of JSON."""
        return as_dict(self._solution)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

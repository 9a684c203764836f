"""The results of the analyses of a two-way table."""

from __future__ import annotations

from numbers import Integral
from typing import Any, TypeVar

import pandas as pd

from chimap.engine.cloud import Cloud
from chimap.errors import InputError, check_fits
from chimap.methods.ca import CASolution
from chimap.methods.lra import LRASolution
from chimap.methods.nsca import NSCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.twoway import TableSolution
from chimap.results.base import Result
from chimap.results.inference import Inference
from chimap.results.lazy import gathered
from chimap.results.pictures import SurveyPictures, TablePictures

T = TypeVar("T", bound=TableSolution, covariant=True)


def _reconstruct(solution: TableSolution | PCASolution, n_components: int | None) -> pd.DataFrame:
    rows, columns, kept = solution.rows, solution.columns, len(solution.eigenvalues)
    count = kept if n_components is None else n_components
    # Past the last real dimension there is nothing more to add.
    complete = solution.eigenvalues.sum() >= solution.total_inertia * (1 - 1e-12)
    if not isinstance(count, Integral) or int(count) < 0 or (int(count) > kept and not complete):
        raise InputError(f"n_components must be from 0 to {kept}, the number of dimensions kept, not {n_components!r}.")
    check_fits(
        "The reconstructed table", 2 * len(rows) * len(columns), "Multiply the coordinates of the cells of interest."
    )
    departures = rows.coordinates[:, :count] @ columns.standard_coordinates[:, :count].T
    return pd.DataFrame(solution.fitted(departures), rows.labels.view(), columns.labels.view(), copy=False)


class TableResult(Result[T], TablePictures[T]):
    """The analysis of a table of counts."""

    def project_rows(self, new: Any) -> Cloud:
        """Place new rows, matching their columns by label. One row may be a Series."""
        return gathered(self._solution.projection(new), self._solution)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """The counts that the first dimensions imply. With 0, those of independence."""
        return _reconstruct(self._solution, n_components)


class SymmetricResult(TableResult[T]):
    """The analysis of a table whose rows and columns play the same part."""

    def project_columns(self, new: Any) -> Cloud:
        """Place new columns, matching their rows by label. One column may be a Series."""
        return self._solution.project(new, 1)


class CAResult(SymmetricResult[CASolution], Inference[CASolution]):
    """A correspondence analysis."""

    @property
    def chi2(self) -> float:
        """Pearson's statistic for the whole active table."""
        return self._solution.test.chi2

    @property
    def df(self) -> int:
        """The degrees of freedom of `chi2`."""
        return self._solution.test.df

    @property
    def p_value(self) -> float | None:
        """Of the test of independence. None for cells that are not counts, unless `sample_size` was given."""
        return self._solution.test.p_value

    def permutation_p_value(self, n: int = 9999, seed: int = 0) -> float:
        """Of the test of independence, from `n` random tables with the same margins. It holds for small counts."""
        from chimap.inference.permutation import permutation_p_value

        return permutation_p_value(self._solution.held_table, self._solution.sample_size, n, seed)


class NSCAResult(TableResult[NSCASolution]):
    """A non-symmetric correspondence analysis."""

    @property
    def tau(self) -> float:
        """Goodman and Kruskal's: the share of errors in guessing the column that knowing the row removes."""
        return self._solution.tau

    @property
    def p_value(self) -> float | None:
        """Of `tau`. None for cells that are not counts, unless `sample_size` was given."""
        return self._solution.p_value


class LRAResult(SymmetricResult[LRASolution]):
    """A weighted log-ratio analysis."""


class PCAResult(Result[PCASolution], SurveyPictures[PCASolution]):
    """A principal component analysis. `columns.correlation` holds the variables' correlations with the dimensions."""

    def project_rows(self, new: Any) -> Cloud:
        """Place new rows, matching their columns by label."""
        return gathered(self._solution.projection(new), self._solution)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """The data that the first dimensions imply, in their own units."""
        return _reconstruct(self._solution, n_components)

"""scikit-learn transformers over `chimap.ca` and `chimap.mca`."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from chimap.labels import Labels
from chimap.tables.totals import Totals

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('chimap.sklearn needs scikit-learn: pip install "chimap[sklearn]"') from error

from chimap.api.surveys import mca
from chimap.api.twoway import ca
from chimap.engine.arrays import Matrix
from chimap.engine.cloud import Cloud
from chimap.errors import ChimapWarning, InputError
from chimap.frames import as_arrow, is_sparse
from chimap.records.survey import Unseen
from chimap.tables.active import new_lines
from chimap.tables.cells import as_cells
from chimap.tables.table import checked

__all__ = ["CA", "MCA"]


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Gives principal coordinates, always in `n_components` columns: a dimension that does not exist is all zeros."""

    n_components: int
    result_: Any
    _array_options: Mapping[str, Any]

    def _validated(self, X: Any, *, reset: bool) -> Any:
        """scikit-learn's checks of shape and names. chimap checks the cells as it reads them, so they are read once."""
        if not reset:
            check_is_fitted(self)
        framed = hasattr(X, "columns")
        least = 2 if reset else 1
        options = {
            "ensure_all_finite": False,
            "ensure_min_samples": least,
            "ensure_min_features": least,
            **self._array_options,
        }
        return validate_data(self, X, reset=reset, skip_check_array=framed, **options)

    @property
    def _n_features_out(self) -> int:
        return self.n_components if isinstance(self.n_components, int | np.integer) else len(self.result_.eigenvalues)

    @property
    def eigenvalues_(self) -> Matrix:
        return np.asarray(self.result_.eigenvalues)

    def _output(self, cloud: Cloud) -> Matrix:
        return np.pad(cloud.coordinates, ((0, 0), (0, self._n_features_out - len(cloud.eigenvalues))))


class CA(_Transformer):
    """Correspondence analysis of samples by counts. `result_` is the whole `chimap.ca` result.

    A column that was empty in the fit is passed over, and a row with nothing else lies at the origin.
    """

    _array_options = {"accept_sparse": True}  # noqa: RUF012

    def __init__(self, n_components: int = 2, *, totals: Totals = "detect") -> None:
        self.n_components = n_components
        self.totals = totals

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._validated(X, reset=True)
        with self._usual_errors(X), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Expected counts", ChimapWarning)  # A transformer shows no p-value.
            self.result_ = ca(_by_position(X), self.n_components, totals=self.totals)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        rows = self.fit(X).result_.rows
        return self._output(rows) if len(rows) == len(self.result_._solution.margin(0).given) else self.transform(X)

    def transform(self, X: Any) -> Matrix:
        X = self._validated(X, reset=False)
        solution = self.result_._solution
        with self._usual_errors(X):
            cells = as_cells(_by_position(X), None, solution.margin(1).given)
            table = checked(new_lines(cells, 0, solution.margin(1).labels, cells.columns))
        result = np.zeros((table.shape[0], self._n_features_out))
        result[table.row_sums > 0] = self._output(solution.placed(table.take(table.row_sums > 0), 0))
        return result

    @contextmanager
    def _usual_errors(self, X: Any) -> Iterator[None]:
        """Add the words by which scikit-learn's users and checks know a bad cell."""
        try:
            yield
        except InputError as error:
            try:
                check_array(X, accept_sparse="csr", ensure_non_negative=True, estimator=self, dtype=float)
            except ValueError as usual:
                raise InputError(f"{error} {str(usual).splitlines()[0]}") from None
            raise

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _by_position(X: Any) -> Any:
    """Resampled frames repeat their labels, which mean nothing to a transformer."""
    repeated = isinstance(X, pd.DataFrame) and not isinstance(X.index, pd.RangeIndex) and not X.index.is_unique
    return X.set_axis(pd.Index(np.arange(len(X)))) if repeated else X


class MCA(_Transformer):
    """Multiple correspondence analysis of samples by categorical features. `result_` is the whole `chimap.mca` result.

    A level that the fit never saw is passed over, unless `unseen` is "error".
    """

    _array_options = {"dtype": None, "accept_sparse": True}  # noqa: RUF012

    def __init__(
        self,
        n_components: int = 2,
        *,
        missing: Literal["level", "passive"] = "level",
        passive: Mapping[Hashable, Labels] | None = None,
        min_share: float = 0.0,
        bins: Mapping[Hashable, int | Sequence[float]] | None = None,
        categorical: Labels = (),
        unseen: Unseen = "ignore",
    ) -> None:
        self.n_components = n_components
        self.missing = missing
        self.passive = passive
        self.min_share = min_share
        self.bins = bins
        self.categorical = categorical
        self.unseen = unseen

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        counts = None if sample_weight is None else np.asarray(sample_weight)
        records = self._records(X, reset=True)
        self.result_, self._columns = mca(records, counts=counts, **self.get_params()), records.columns
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Matrix:
        self.fit(X, sample_weight=sample_weight)
        every_line = sample_weight is None and self.missing in ("level", "passive")
        return self._output(self.result_.rows) if every_line else self.transform(X)

    def transform(self, X: Any) -> Matrix:
        # scikit-learn has checked any names, and otherwise goes by position.
        records = self._records(X, reset=False).set_axis(self._columns, axis=1)
        return self._output(self.result_.project_rows(records, unseen=self.unseen))

    def _records(self, X: Any, *, reset: bool) -> pd.DataFrame:
        """In a sparse matrix of codes, 0 is an answer like any other."""
        X = self._validated(X, reset=reset)
        if (arrow := as_arrow(X)) is not None:
            return arrow.to_pandas()
        return pd.DataFrame(X.toarray() if is_sparse(X) else X, copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

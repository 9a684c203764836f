"""scikit-learn transformers over `chimap.ca` and `chimap.mca`."""

from __future__ import annotations

import inspect
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chimap.engine import Cloud, Matrix
from chimap.errors import InputError, warn
from chimap.frames import Data, as_arrow, is_sparse
from chimap.labels import Labels
from chimap.methods.ca import CAResult, ca
from chimap.methods.mca import MCAResult, mca
from chimap.records.survey import Unseen
from chimap.records.variables import Bins
from chimap.results import Result
from chimap.tables import Totals, as_cells, checked, new_lines

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils import Tags
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('chimap.sklearn needs scikit-learn: pip install "chimap[sklearn]"') from error


__all__ = ["CA", "MCA"]

_WEIGHTS = "(sample_weight)"


class _Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Gives principal coordinates, always in `n_components` columns: a dimension that does not exist is all zeros."""

    n_components: int
    result_: Result
    _n_features_out: int
    _array_options: Mapping[str, Any]

    def _validated(self, X: Data, *, reset: bool) -> Any:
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

    def _fitted(self) -> Self:
        """Parameters that are set later take effect at the next fit."""
        fixed = isinstance(self.n_components, int | np.integer)
        self._n_features_out = self.n_components if fixed else len(self.result_._solution.eigenvalues)
        return self

    @property
    def eigenvalues_(self) -> Matrix:
        return np.asarray(self.result_.eigenvalues)

    def _output(self, cloud: Cloud) -> Matrix:
        return np.pad(cloud.coordinates, ((0, 0), (0, self._n_features_out - len(cloud.eigenvalues))))


class CA(_Transformer):
    """A transformer that gives the principal coordinates of samples by `ca`. Its features are counts.

    After `fit`, `result_` holds the whole result and `eigenvalues_` its eigenvalues. The output always has
    `n_components` columns, with zeros for a dimension that does not exist.

    A column that was empty in the fit is ignored, and a row with nothing else lies at the origin. No line of totals is
    looked for unless `totals` says so.
    """

    result_: CAResult
    _array_options = {"accept_sparse": True}  # noqa: RUF012

    def __init__(self, n_components: int = 2, *, totals: Totals = "keep") -> None:
        self.n_components = n_components
        self.totals = totals

    def fit(self, X: Data, y: object = None) -> Self:
        X = self._validated(X, reset=True)
        with self._usual_errors(X):
            self.result_ = inspect.unwrap(ca)(_by_position(X), self.n_components, totals=self.totals)
        warn(self.result_.notes)
        return self._fitted()

    def fit_transform(self, X: Data, y: object = None) -> Matrix:
        rows = self.fit(X).result_.rows
        return self._output(rows) if len(rows) == len(self.result_._solution.margin(0).given) else self.transform(X)

    def transform(self, X: Data) -> Matrix:
        X = self._validated(X, reset=False)
        solution = self.result_._solution
        with self._usual_errors(X):
            cells = as_cells(_by_position(X), None, solution.margin(1).given)
            table = checked(new_lines(cells, 0, solution.margin(1).labels, cells.columns))
        result = np.zeros((table.shape[0], self._n_features_out))
        result[table.row_sums > 0] = self._output(solution.placed(table.take(table.row_sums > 0), 0))
        return result

    @contextmanager
    def _usual_errors(self, X: Data) -> Iterator[None]:
        """Add the words by which scikit-learn's users and checks know a bad cell."""
        try:
            yield
        except InputError as error:
            try:
                check_array(X, accept_sparse="csr", ensure_non_negative=True, estimator=self, dtype=float)
            except ValueError as usual:
                raise InputError("usual_error", error=error.note, usual=str(usual).splitlines()[0]) from None
            raise

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _by_position(X: Data) -> Data:
    """Resampled frames repeat their labels, which mean nothing to a transformer."""
    if isinstance(X, pd.DataFrame) and not isinstance(X.index, pd.RangeIndex) and not X.index.is_unique:
        return X.set_axis(np.arange(len(X)))
    return X


class MCA(_Transformer):
    """A transformer that gives the principal coordinates of samples by `mca`. Its features are categorical.

    It takes the arguments of `mca`, and has the attributes and output of `sklearn.CA`. `fit` takes a `sample_weight`,
    which counts cases. A level that the fit never saw is ignored, unless `unseen` is "error".
    """

    result_: MCAResult
    _array_options = {"dtype": None, "accept_sparse": True}  # noqa: RUF012

    def __init__(
        self,
        n_components: int = 2,
        *,
        missing: Literal["level", "passive"] = "level",
        passive: Mapping[Hashable, Labels] | None = None,
        min_share: float = 0.0,
        bins: Mapping[Hashable, Bins] | None = None,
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

    def fit(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        records, counts = self._records(X, reset=True), None
        self._columns, self._unseen = records.columns, self.unseen
        if sample_weight is not None:
            # In a column of their own, the weights are never taken for a feature that happens to equal them.
            records, counts = records.assign(**{_WEIGHTS: np.asarray(sample_weight)}), _WEIGHTS
        self.result_ = mca(records, counts=counts, **self.get_params())
        return self._fitted()

    def fit_transform(self, X: Data, y: object = None, sample_weight: ArrayLike | None = None) -> Matrix:
        self.fit(X, sample_weight=sample_weight)
        omitted = self.result_._solution.omitted
        every_line = sample_weight is None and not (omitted and len(omitted.positions))
        return self._output(self.result_.rows) if every_line else self.transform(X)

    def transform(self, X: Data) -> Matrix:
        # scikit-learn has checked any names, and otherwise goes by position.
        records = self._records(X, reset=False).set_axis(self._columns, axis=1)
        scores = self._output(self.result_.project_rows(records, unseen=self._unseen))
        # A sample with no answer goes to the centre, since later steps would refuse NaN.
        scores[np.isnan(scores[:, 0])] = 0
        return scores

    def _records(self, X: Data, *, reset: bool) -> pd.DataFrame:
        """In a sparse matrix of codes, 0 is an answer like any other."""
        X = self._validated(X, reset=reset)
        if (arrow := as_arrow(X)) is not None:
            return arrow.to_pandas()
        return pd.DataFrame(X.toarray() if is_sparse(X) else X, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.categorical = tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

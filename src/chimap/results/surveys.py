"""The results of the analyses of records."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from chimap.engine.cloud import Cloud, dimension_index
from chimap.errors import InputError, check_fits
from chimap.files.file import Cells
from chimap.methods.famd import FAMDSolution
from chimap.methods.jca import JCASolution
from chimap.methods.mca import MCASolution
from chimap.methods.surveys import SurveySolution
from chimap.records.burt import ExplicitBurt
from chimap.records.survey import Unseen
from chimap.records.variables import category_index, offsets_of
from chimap.results.base import Result
from chimap.results.inference import Inference
from chimap.results.lazy import gathered
from chimap.results.pictures import SurveyPictures
from chimap.tables.crosstab import DENSE_CELLS, as_frame

V = TypeVar("V", bound=SurveySolution, covariant=True)


class SurveyResult(Result[V], SurveyPictures[V]):
    """The analysis of records."""

    def project_rows(self, new: Any, *, unseen: Unseen = "error", row_labels: Hashable | None = None) -> Cloud:
        """Place new individuals by the fitted levels. One individual may be a Series or a dict.

        A level that the analysis never saw is an error, unless `unseen` is "ignore".
        """
        return gathered(self._solution.projection(new, unseen, row_labels), self._solution)


class MCAResult(SurveyResult[MCASolution], Inference[MCASolution]):
    """A multiple correspondence analysis. Categories are (variable, level) pairs."""

    @property
    def passive_columns(self) -> Cloud:
        """Categories of active variables that were placed on the dimensions without shaping them."""
        return self._or_empty(self._solution.passive_columns)

    @property
    def numeric(self) -> Cloud:
        """Supplementary numbers: see its `correlation`."""
        return self._or_empty(self._solution.numeric)

    @property
    def eta2(self) -> pd.DataFrame:
        """For active and supplementary variables: the share of each dimension's variance between their levels."""
        return pd.DataFrame(self._solution.eta2, self._solution.names, self.eigenvalues.index)

    def indicator(self) -> pd.DataFrame:
        """The indicator table of the active variables, each line times its count or weight. Sparse when large."""
        survey, variables = self._solution.survey(), self._solution.active_variables
        check_fits("The indicator table", 3 * len(survey) * len(variables), "Use the Burt table.")
        values = survey.indicator.questions(slice(len(variables))).part(slice(0, len(survey)), np.int64)
        values = values if survey.weights is None else (values * survey.weights[:, None]).tocsr()
        small = np.prod(values.shape) <= DENSE_CELLS
        return as_frame(Cells(values.toarray() if small else values, survey.labels, category_index(variables)))

    def burt(self) -> pd.DataFrame:
        """The Burt table of the active variables: all their two-way tables. Sparse when large."""
        solution, variables = self._solution, self._solution.active_variables
        if solution.burt is None:
            raise InputError(
                "The Burt table can give away individuals' answers, so save the model with individuals=True to keep it."
            )
        size, labels = offsets_of(variables)[-1], category_index(variables)
        if isinstance(solution.burt, ExplicitBurt):
            return as_frame(Cells(solution.burt.table[:size, :size].copy(), labels, labels))
        check_fits("The Burt table", size**2, "Use the indicator table.")
        return as_frame(Cells(solution.burt.dense(np.arange(len(solution.shares)) < size), labels, labels))


class JCAResult(SurveyResult[JCASolution]):
    """A joint correspondence analysis. Its dimensions are not nested: read `explained`, not `percentages`."""

    @property
    def explained(self) -> float:
        """The share of `off_diagonal_inertia` that the dimensions together account for."""
        return self._solution.explained

    @property
    def off_diagonal_inertia(self) -> float:
        """The inertia of the two-way tables between different variables."""
        return self._solution.off_diagonal_inertia


@dataclass(frozen=True, eq=False)
class Variables:
    """How closely each variable, numeric or categorical, follows each dimension."""

    r2: pd.DataFrame
    """The squared correlation of a number, or η² of a categorical variable."""
    contribution: pd.DataFrame


class FAMDResult(SurveyResult[FAMDSolution]):
    """A factor analysis of mixed data. `columns` are the categories, at the means of their members."""

    @property
    def numeric(self) -> Cloud:
        """The numeric variables: see its `correlation`, `contribution` and `cos2`."""
        return self._solution.numeric

    @property
    def variables(self) -> Variables:
        """`r2` and `contribution` of every variable."""
        solution = self._solution
        r2 = pd.DataFrame(solution.r2, solution.variable_names, dimension_index(len(solution.eigenvalues)))
        return Variables(r2, r2 / solution.eigenvalues)

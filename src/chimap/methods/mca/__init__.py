"""Multiple correspondence analysis."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Components, NumericCloud, dimensions_wanted
from chimap.errors import InputError, check_choice, check_memory
from chimap.files.file import Cells
from chimap.frames import Data, Weights
from chimap.labels import Labels
from chimap.methods.mca import adjustments
from chimap.methods.mca.adjustments import Inertia
from chimap.methods.mca.refit import MCARefit
from chimap.methods.mca.solution import MCASolution, fit
from chimap.methods.within import WithinResult, within
from chimap.records.burt import ExplicitBurt
from chimap.records.survey import Missing, Unseen
from chimap.records.variables import Bins, category_index, offsets_of
from chimap.results import by_dimension, method
from chimap.results.resampling import Resampling
from chimap.results.survey import SurveyResult
from chimap.solutions.survey_data import SurveyData, open_survey
from chimap.tables.crosstab import DENSE_CELLS, as_frame


class MCAResult(SurveyResult, Resampling):
    """The result of `mca`. Its `columns` are the categories, each labelled by its variable and its level."""

    _solution: MCASolution

    @property
    def passive_columns(self) -> Cloud:
        """The cloud of the passive categories, which belong to active variables but did not shape the dimensions."""
        return self._or_empty(self._solution.passive_columns)

    @property
    def numeric(self) -> NumericCloud:
        """The cloud of the supplementary numbers, with their `correlation` with each dimension."""
        return NumericCloud.of(self._or_empty(self._solution.numeric))

    @property
    def eta2(self) -> pd.DataFrame:
        """The share of each dimension's variance that lies between the levels of each variable, active or not."""
        return self._solution.factors.eta2

    @property
    def rates(self) -> pd.Series:
        """The adjusted percentages that the summary and the map show. Dimensions with little inertia have none."""
        return by_dimension(self._solution.inertias()[0].shares, "rate")

    def within(
        self, chosen: Mapping[Hashable, Labels] | Iterable[bool], n_components: Components = None
    ) -> WithinResult:
        """Analyse one class of the individuals, keeping the distances that they have among everyone.

        Args:
            chosen: The levels that define the class, as in `{"age": ["55-64"]}`. A member has one of the listed levels
                of every listed variable, which may be active or supplementary. You may instead give True or False for
                each individual.
            n_components: How many dimensions to keep, or "all".
        """
        return within(self._solution, n_components, chosen=chosen)

    def indicator(self) -> pd.DataFrame:
        """Make the indicator table of the active variables, with each line multiplied by its count or weight.

        A large one is sparse.
        """
        survey, variables = self._solution.survey(), self._solution.active_variables
        check_memory(3 * len(survey) * len(variables), "indicator_too_large")
        values = survey.indicator.questions(slice(len(variables))).part(slice(0, len(survey)), np.int64)
        values = values if survey.weights is None else (values * survey.weights[:, None]).tocsr()
        small = np.prod(values.shape) <= DENSE_CELLS
        return as_frame(Cells(values.toarray() if small else values, survey.labels, category_index(variables)))

    def burt(self) -> pd.DataFrame:
        """Make the Burt table, which holds all the two-way tables of the active variables. A large one is sparse."""
        solution, variables = self._solution, self._solution.active_variables
        burt, size, labels = solution.held_burt, offsets_of(variables)[-1], category_index(variables)
        if isinstance(burt, ExplicitBurt):
            return as_frame(Cells(burt.table[:size, :size].copy(), labels, labels))
        check_memory(size**2, "dense_burt_too_large")
        return as_frame(Cells(burt.dense(np.arange(len(solution.shares)) < size), labels, labels))

    def _refit(self) -> MCARefit:
        return MCARefit(self._solution)


@method(
    "mca survey.csv --row-labels id --weights weight -o report.html",
    'mca "waves/*.parquet" -o model.chimap',
    streams=True,
)
def mca(
    records: Data,
    n_components: Components = None,
    *,
    columns: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    numeric: Labels = (),
    passive: Mapping[Hashable, Labels] | None = None,
    missing: Missing = "level",
    inertia: Inertia = "indicator",
    rates: Literal["benzecri", "greenacre"] | None = None,
    min_share: float = 0.0,
    bins: Mapping[Hashable, Bins] | None = None,
    split: str | None = None,
    exclude: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> MCAResult:
    """Multiple correspondence analysis of a survey.

    Args:
        records: The answers, with one line per individual, as a pandas, Polars, Arrow or Dask frame, or a path or glob.
            Files may be of any length.
        n_components: How many dimensions to keep, or "all". By default, all are kept if there are at most 50, and
            otherwise 10.
        columns: The active variables, which shape the map. By default, they are all that no other option names.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights. Their scale makes no difference.
        unit: The column that says which lines were sampled together, such as the household. By default, each line was
            sampled on its own.
        strata: The column of the strata within which units were sampled.
        supplementary_rows: The labels of individuals to place on the map without letting them shape it.
        supplementary_columns: Categorical variables to place in the same way.
        numeric: Columns of numbers to correlate with the dimensions, without letting them shape the map.
        passive: Levels of active variables that should not shape the map, as `{variable: [levels]}`.
        missing: "level" counts a missing answer as the level "(missing)", "passive" makes that level passive, and
            "drop" leaves the line out.
        inertia: Which eigenvalues to report: those of the "indicator" matrix, those of the "burt" table, or those
            adjusted by "benzecri" or "greenacre".
        rates: Which adjusted percentages to show beside the raw ones, leaving the coordinates as they are. The default
            is "greenacre", or "benzecri" if there are passive categories.
        min_share: Make passive every category that has less than this share of the cases.
        bins: How to cut numbers into classes, as `{variable: 4}` for quartiles or `{variable: [18, 30, 65, inf]}`.
        split: The text that separates several answers in one cell, such as ";". Each answer becomes a variable of yes
            and no.
        exclude: Columns to leave out.
        categorical: Columns to analyse as categories, although they look like identifiers or measurements.
        row_labels: The column that labels the individuals.
        unseen: What to do if a supplementary individual has a level that no active one has. "error" refuses, and
            "ignore" places the individual all the same.
    """
    # A mistyped option should not wait for a long pass over the data.
    adjustments.check(inertia, specific=False)
    if rates is not None:
        check_choice("rates", rates, ("benzecri", "greenacre"))
        if inertia in ("benzecri", "greenacre"):
            raise InputError("other_rates")
    dimensions_wanted(n_components, 1)
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing, "bins": bins}
    parts |= {"supplementary_columns": supplementary_columns, "numeric": numeric}
    parts |= {"unit": unit, "strata": strata, "split": split, "categorical": categorical}
    opened, roles = open_survey(records, counts, weights, supplementary_rows, parts)
    data = SurveyData.of(opened, roles, categorical, unseen, least=2)
    return MCAResult(fit(data, n_components, passive, min_share, inertia, rates))

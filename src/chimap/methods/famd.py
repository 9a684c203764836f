"""Factor analysis of mixed data (Escofier 1979; Pagès 2004)."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, cast

import numpy as np
import pandas as pd

from chimap.chunks import InMemory
from chimap.engine import Components, Weighted, decompose, dimensions_wanted, project
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.cloud import CategoryCloud, Cloud, NumericCloud
from chimap.engine.held import Concatenated, Dense
from chimap.engine.storage import Storage
from chimap.errors import InputError, check_choice
from chimap.frames import Data, Weights
from chimap.labels import Labels, object_index
from chimap.methods.shared import varying_numbers
from chimap.notes import Note
from chimap.records.burt import ExplicitBurt
from chimap.records.screening import named_like_counts, screen_counts
from chimap.records.survey import Roles, Survey, Unseen, encode
from chimap.records.tally import Moments
from chimap.records.variables import category_index, offsets_of
from chimap.results import method
from chimap.results.survey import SurveyResult
from chimap.solutions import Factors, PointSet, ValueTable, saved
from chimap.solutions.survey import SurveySolution, padded, test_factors
from chimap.solutions.survey_data import SurveyData, open_survey
from chimap.wording import listing


@dataclass(frozen=True, eq=False, kw_only=True)
class FAMDSolution(SurveySolution):
    """A category lies at the mean principal coordinates of its members, so its cloud has the eigenvalues squared."""

    method = "famd"
    title = "Factor analysis of mixed data"
    close = ("have similar values and answers", "have similar members")

    numeric: NumericCloud = saved("numeric")
    """The numeric variables, at their correlations."""
    means: Vector = saved("means")
    scales: Vector = saved("scales")
    supplementary_numeric: NumericCloud | None = saved("supplementary_numeric", None)

    @property
    def eigenvalues(self) -> Vector:
        return self.numeric.eigenvalues

    @cached_property
    def factors(self) -> Factors:
        clouds = cast(list[CategoryCloud], [self.columns, *filter(None, [self.supplementary_columns])])
        singular = np.sqrt(self.eigenvalues)
        coordinates = np.vstack([cloud.coordinates for cloud in clouds]) / singular
        tests = np.vstack([np.asarray(cloud.test_factors) for cloud in clouds]) * singular
        labels = category_index(self.variables)
        means = CategoryCloud(labels, coordinates, self.eigenvalues, None, self.shares, test_factors=tests)
        return Factors(self.variables, self.shares, len(self.active_variables), means)

    @property
    def active_shares(self) -> Vector:
        return self.shares[: len(self.columns)]

    @property
    def r2(self) -> pd.DataFrame:
        """Squared correlations of the numeric variables, then η² of the categorical ones."""
        return pd.concat(
            [*(own.principal**2 for own in filter(None, (self.numeric, self.supplementary_numeric))), self.factors.eta2]
        ).set_axis(object_index([*self.roles.numeric, *self.factors.names], "variable"))

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        fitted, shares = self.active_variables, self.active_shares
        storage = Concatenated(
            Dense((survey.numbers[:, : len(self.means)] - self.means) / self.scales), survey.indicator
        )
        matrix = _matrix(storage, padded(shares, fitted, survey, 1.0), 1.0, 1.0)
        weights = np.concatenate([self.numeric.mass, padded(self.columns.mass.to_numpy() / shares, fitted, survey)])
        categories = self.columns.standard_coordinates * np.sqrt(shares)[:, None]
        standard = np.vstack([self.numeric.standard_coordinates, padded(categories, fitted, survey)])
        return replace(matrix, column_weights=weights), standard

    def about(self) -> list[str]:
        kinds = {"numbers": self.numeric.labels, "categories": self.factors.names[: len(self.active_variables)]}
        return super().about() + [
            f"Read as {kind}: {listing(names, 30)}." for kind, names in kinds.items() if len(names)
        ]

    def point_sets(self) -> list[PointSet]:
        sets = [*super().point_sets(), PointSet("numeric", "Numeric variables", self.numeric, arrows="correlations")]
        if extra := self.supplementary_numeric:
            numbers = PointSet("supplementary_numeric", "Supplementary numbers", extra, arrows="correlations")
            sets.append(replace(numbers, role="supplementary"))
        return [own for own in sets if len(own.cloud)]

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("variables", self.r2, "Variables (squared correlation or eta squared)", "r2_")]

    def contributors(self) -> PointSet:
        numbers, levels = self.numeric, self.columns
        coordinates = np.vstack([numbers.coordinates, levels.coordinates / np.sqrt(self.eigenvalues)])
        labels, masses = numbers.labels.append(levels.labels.to_flat_index()), np.r_[numbers.mass, levels.mass]
        return PointSet("columns", "Numbers and categories", Cloud(labels, coordinates, self.eigenvalues, None, masses))

    def between(self, scaling: str) -> str:
        return "Each category lies at the mean of its individuals." * (scaling == "symmetric")


@dataclass(frozen=True, eq=False)
class Variables:
    """How closely each variable, numeric or categorical, follows each dimension."""

    r2: pd.DataFrame
    contribution: pd.DataFrame


class FAMDResult(SurveyResult):
    """The result of `famd`. Its `columns` are the categories, each at the mean of its members."""

    _solution: FAMDSolution

    @property
    def numeric(self) -> NumericCloud:
        """The cloud of the active numeric variables, with their `correlation`, `contribution` and `cos2`."""
        return self._solution.numeric

    @property
    def variables(self) -> Variables:
        """Two frames that say how closely each variable follows each dimension.

        `variables.r2` holds the squared correlation of each number, and η² of each categorical variable.
        `variables.contribution` holds the contribution of each active variable.
        """
        own = self._solution
        parts = own.contributors().cloud.contributions(slice(None))
        starts = np.r_[np.arange(len(own.means)), len(own.means) + offsets_of(own.active_variables)[:-1]].astype(int)
        names = object_index(
            [*own.roles.active_numbers, *(variable.name for variable in own.active_variables)], "variable"
        )
        return Variables(own.r2, pd.DataFrame(np.add.reduceat(parts, starts), names, own.r2.columns))

    @property
    def supplementary_numeric(self) -> NumericCloud:
        """The cloud of the supplementary numbers, with their `correlation` with each dimension."""
        return NumericCloud.of(self._or_empty(self._solution.supplementary_numeric))


@method()
def famd(
    records: Data,
    n_components: Components = None,
    *,
    categorical: Labels = (),
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    numeric: Labels = (),
    columns: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    missing: Literal["level", "drop"] = "level",
    exclude: Labels = (),
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> FAMDResult:
    """Factor analysis of mixed data, for records that have both numbers and categories and fit in memory.

    A column of numbers is analysed as numbers unless `categorical` names it. A missing number is an error unless
    `missing` is "drop". The other arguments are as in `mca`.

    Args:
        numeric: Columns of numbers to correlate with the dimensions, without letting them shape the map.
    """
    check_choice("missing", missing, ("level", "drop"))
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing}
    parts |= {"unit": unit, "strata": strata, "supplementary_columns": supplementary_columns, "numeric": numeric}
    opened, roles = open_survey(records, counts, weights, supplementary_rows, parts, whole=True)
    assert opened.held is not None
    codes = opened.named(categorical)
    numbers, faults = opened.held.numeric([name for name in roles.active if name not in codes])
    if len(numbers) == len(roles.active) and not faults:
        raise InputError("only_numbers")
    if any(map(named_like_counts, numbers)):
        suspects = tuple(name for name in roles.active if name not in numbers or named_like_counts(name))
        coded = Roles(suspects, weight=roles.weight)
        screen_counts(encode(opened.held, coded), coded, codes)
    categories = tuple(name for name in roles.active if name not in numbers)
    roles = replace(roles, active=categories, numeric=numbers + roles.numeric, mixed=True, aside=len(roles.numeric))
    return FAMDResult(_fit(SurveyData.of(opened, roles, codes, unseen, least=1, faults=faults), n_components))


def _matrix(storage: Storage, shares: Vector, row_weights: Vector | float, row_scale: Vector | float) -> Weighted:
    """z-scores beside (indicator - p) / √p."""
    numbers, roots = np.zeros(storage.shape[1] - len(shares)), np.sqrt(shares)
    scale, centre = np.concatenate([numbers + 1, 1 / roots]), np.concatenate([numbers, roots])
    return Weighted.centred(storage, row_weights=row_weights, row_scale=row_scale, column_scale=scale, centre=centre)


def with_varying_numbers(data: SurveyData) -> tuple[SurveyData, list[Note]]:
    """The data without the numbers that are constant, and notes on the numbers."""
    tally, moments, roles = data.tally, data.tally.moments, data.roles
    names, scales = object_index(roles.numeric), np.sqrt(moments.squares / tally.weight)
    varying, notes = varying_numbers(names, moments.mean, scales, moments.absent > 0)
    if varying.all():
        return data, notes
    (survey,) = (part.recoded(tally.variables) for part in data.lines)
    survey, *extra = (replace(part, numbers=part.numbers[:, varying]) for part in (survey, *tally.supplementary))
    roles = replace(roles, numeric=tuple(names[varying]), aside=int(varying[len(roles.active_numbers) :].sum()))
    tally = replace(tally, supplementary=tuple(extra), moments=Moments.of(survey))
    data = replace(data, tally=tally, roles=roles, lines=InMemory(survey), survey=data.survey and survey)
    return data, notes


def _fit(data: SurveyData, n_components: Components) -> FAMDSolution:
    """A PCA in which every variable, numeric or categorical, adds at most 1 to a dimension."""
    data, notes = with_varying_numbers(data)
    tally, moments, roles = data.tally, data.tally.moments, data.roles
    names, scales = object_index(roles.numeric), np.sqrt(moments.squares / tally.weight)
    if not (active := np.arange(len(names)) < len(roles.active_numbers)).any():
        raise InputError("no_varying_number")
    (survey,) = (part.recoded(tally.variables) for part in data.lines)
    questions = sum(variable.name in roles.active for variable in tally.variables)
    size, means, shares = int(tally.offsets[questions]), moments.mean[active], data.shares

    def stored(lines: Survey) -> Concatenated:
        standardised = (lines.numbers[:, : len(means)] - means) / scales[active]
        return Concatenated(Dense(standardised), lines.indicator.questions(slice(questions)))

    masses = (1.0 if survey.weights is None else survey.weights) / tally.weight
    matrix, labels = _matrix(stored(survey), shares[:size], masses, 1.0), category_index(tally.variables)
    count = dimensions_wanted(n_components, min(len(survey) - 1, matrix.width - questions))
    axes = decompose(matrix, count, survey.labels, names[active].append(labels[:size].to_flat_index()))
    eigenvalues, standard = axes.columns.eigenvalues, axes.columns.standard_coordinates

    burt = tally.burt if isinstance(tally.burt, ExplicitBurt) else ExplicitBurt(survey.indicator.burt(survey.weights))
    crossed = burt if size == len(shares) else ExplicitBurt(burt.table[:, :size])
    sums = Concatenated(Dense(moments.sums[:, active] / scales[active]), crossed.storage)
    members = project(_matrix(sums, shares[:size], 1.0, 1 / burt.diagonal), labels, standard, eigenvalues)
    sizes, number_sizes = data.effective_sizes(
        lambda lines: _matrix(stored(lines), shares[:size], 1.0, 1.0).coordinates(standard)
    )
    factors = test_factors(shares, sizes) / np.sqrt(eigenvalues)
    categories = CategoryCloud(
        labels, members.coordinates, eigenvalues**2, members.squared_distances, test_factors=factors
    )

    correlations = None
    if (aside := ~active).any():
        weights = np.broadcast_to(masses, len(survey))
        deviations = survey.centred_numbers(weights)[1][:, len(means) :] / scales[aside]
        coordinates = deviations.T * weights @ axes.rows.standard_coordinates
        correlations = NumericCloud(names[aside], coordinates, eigenvalues, np.ones(len(coordinates)))
    return FAMDSolution.of(
        data,
        [*notes, *axes.notes],
        held_rows=axes.rows,
        solver=axes.solver,
        columns=replace(categories.take(slice(size)), masses=shares[:size], inertias=1 - shares[:size]),
        supplementary_columns=categories.take(slice(size, None)) if size < len(shares) else None,
        numeric=NumericCloud.of(replace(axes.columns.take(slice(len(means))), labels=names[active])),
        supplementary_numeric=correlations,
        number_sizes=None if correlations is None else number_sizes,
        total_inertia=axes.total_inertia,
        means=means,
        scales=scales[active],
    )

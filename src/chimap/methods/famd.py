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
from chimap.engine.storage import Concatenated, Dense, Storage
from chimap.errors import InputError, check_choice
from chimap.frames import Data, Weights
from chimap.labels import Labels, object_index
from chimap.notes import Note
from chimap.records.burt import ExplicitBurt
from chimap.records.screening import named_like_counts, screen_counts
from chimap.records.survey import Roles, Survey, Unseen, encode
from chimap.records.variables import category_index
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

    @property
    def eigenvalues(self) -> Vector:
        return self.numeric.eigenvalues

    @cached_property
    def factors(self) -> Factors:
        coordinates = self.columns.coordinates / np.sqrt(self.eigenvalues)
        tests = cast(CategoryCloud, self.columns).test_factors * np.sqrt(self.eigenvalues)
        means = CategoryCloud(self.columns.labels, coordinates, self.eigenvalues, None, self.shares, test_factors=tests)
        return Factors(self.variables, self.shares, len(self.variables), means)

    @property
    def r2(self) -> pd.DataFrame:
        """Squared correlations of the numeric variables, then η² of the categorical ones."""
        return pd.concat([self.numeric.principal**2, self.factors.eta2]).rename_axis("variable")

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        storage = Concatenated(Dense((survey.numbers - self.means) / self.scales), survey.indicator)
        matrix = _matrix(storage, padded(self.shares, self.variables, survey, 1.0), 1.0, 1.0)
        weights = np.concatenate([np.ones(len(self.means)), padded(np.ones(len(self.shares)), self.variables, survey)])
        categories = self.columns.standard_coordinates * np.sqrt(self.shares)[:, None]
        standard = np.vstack([self.numeric.standard_coordinates, padded(categories, self.variables, survey)])
        return replace(matrix, column_weights=weights), standard

    def about(self) -> list[str]:
        kinds = {"numbers": self.numeric.labels, "categories": self.factors.names}
        return super().about() + [f"Read as {kind}: {listing(names, 30)}." for kind, names in kinds.items()]

    def point_sets(self) -> list[PointSet]:
        return [*super().point_sets(), PointSet("numeric", "Numeric variables", self.numeric, arrows="correlations")]

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("variables", self.r2, "Variables (squared correlation or eta squared)", "r2_")]

    def contributors(self) -> PointSet:
        numbers, levels = self.numeric, self.columns
        coordinates = np.vstack([numbers.coordinates, levels.coordinates / np.sqrt(self.eigenvalues)])
        labels, masses = numbers.labels.append(levels.labels.to_flat_index()), np.r_[np.ones(len(numbers)), self.shares]
        return PointSet("columns", "Numbers and categories", Cloud(labels, coordinates, self.eigenvalues, None, masses))

    def between(self, scaling: str) -> str:
        return "Each category lies at the mean of its individuals." * (scaling == "symmetric")


@dataclass(frozen=True, eq=False)
class Variables:
    """How closely each variable, numeric or categorical, follows each dimension."""

    r2: pd.DataFrame
    """The squared correlation of a number, or η² of a categorical variable."""
    contribution: pd.DataFrame


class FAMDResult(SurveyResult):
    """A factor analysis of mixed data. `columns` are the categories, at the means of their members."""

    _solution: FAMDSolution

    @property
    def numeric(self) -> NumericCloud:
        """The numeric variables: see its `correlation`, `contribution` and `cos2`."""
        return self._solution.numeric

    @property
    def variables(self) -> Variables:
        """`r2` and `contribution` of every variable."""
        r2 = self._solution.r2
        return Variables(r2, r2.div(self._solution.eigenvalues))


@method()
def famd(
    records: Data,
    n_components: Components = None,
    *,
    categorical: Labels = (),
    supplementary_rows: Labels = (),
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
    """Factor analysis of mixed data: records with both numbers and categories, held in memory.

    A column of numbers is a number unless `categorical` names it. A missing number is an error unless `missing`
    is "drop". Other arguments are as in `mca`.
    """
    check_choice("missing", missing, ("level", "drop"))
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing}
    parts |= {"unit": unit, "strata": strata}
    opened, roles = open_survey(records, counts, weights, supplementary_rows, parts, whole=True)
    assert opened.held is not None
    codes = opened.named(categorical)
    numbers = tuple(name for name in roles.active if name not in codes and opened.held.holds_numbers(name))
    if len(numbers) == len(roles.active):
        raise InputError("only_numbers")
    if any(map(named_like_counts, numbers)):
        suspects = tuple(name for name in roles.active if name not in numbers or named_like_counts(name))
        coded = Roles(suspects, weight=roles.weight)
        screen_counts(encode(opened.held, coded), coded, codes)
    categories = tuple(name for name in roles.active if name not in numbers)
    roles = replace(roles, active=categories, numeric=numbers, mixed=True)
    return FAMDResult(_fit(SurveyData.of(opened, roles, codes, unseen, least=1), n_components))


def _matrix(storage: Storage, shares: Vector, row_weights: Vector | float, row_scale: Vector | float) -> Weighted:
    """z-scores beside (indicator - p) / √p."""
    numbers, roots = np.zeros(storage.shape[1] - len(shares)), np.sqrt(shares)
    scale, centre = np.concatenate([numbers + 1, 1 / roots]), np.concatenate([numbers, roots])
    return Weighted.centred(storage, row_weights=row_weights, row_scale=row_scale, column_scale=scale, centre=centre)


def _fit(data: SurveyData, n_components: Components) -> FAMDSolution:
    """A PCA in which every variable, numeric or categorical, adds at most 1 to a dimension."""
    tally, moments, shares, names = data.tally, data.tally.moments, data.shares, object_index(data.roles.numeric)
    scales = np.sqrt(moments.squares / tally.weight)
    if not (varying := scales > 1e-13 * abs(moments.mean)).any():
        raise InputError("no_varying_number")
    (survey,), notes = (part.recoded(tally.variables) for part in data.lines), []
    if not varying.all():
        notes.append(Note("constant_numbers", names=names[~varying]))
        survey, *extra = (replace(part, numbers=part.numbers[:, varying]) for part in (survey, *tally.supplementary))
        roles, tally = replace(data.roles, numeric=tuple(names[varying])), replace(tally, supplementary=tuple(extra))
        data = replace(data, tally=tally, roles=roles, lines=InMemory(survey), survey=data.survey and survey)
    names, means, scales = names[varying], moments.mean[varying], scales[varying]
    masses = (1.0 if survey.weights is None else survey.weights) / tally.weight
    matrix = _matrix(Concatenated(Dense((survey.numbers - means) / scales), survey.indicator), shares, masses, 1.0)
    labels = category_index(tally.variables)
    count = dimensions_wanted(n_components, min(len(survey) - 1, matrix.width - len(tally.variables)))
    axes = decompose(matrix, count, survey.labels, names.append(labels.to_flat_index()))

    burt = tally.burt if isinstance(tally.burt, ExplicitBurt) else ExplicitBurt(survey.indicator.burt(survey.weights))
    sums = Concatenated(Dense(moments.sums[:, varying] / scales), burt.storage)
    eigenvalues = axes.columns.eigenvalues
    averages = _matrix(sums, shares, 1.0, 1 / burt.diagonal)
    members = project(averages, labels, axes.columns.standard_coordinates, eigenvalues)

    def scores(lines: Survey) -> Matrix:
        own = _matrix(Concatenated(Dense((lines.numbers - means) / scales), lines.indicator), shares, 1.0, 1.0)
        return own.coordinates(axes.columns.standard_coordinates)

    factors = test_factors(shares, data.effective_sizes(scores)[0]) / np.sqrt(eigenvalues)
    places, distances = members.coordinates, members.squared_distances
    return FAMDSolution.of(
        data,
        [*notes, *axes.notes],
        held_rows=axes.rows,
        columns=CategoryCloud(
            labels, places, eigenvalues**2, distances, shares, test_factors=factors, inertias=1 - shares
        ),
        numeric=NumericCloud.of(replace(axes.columns.take(slice(len(names))), labels=names)),
        total_inertia=axes.total_inertia,
        means=means,
        scales=scales,
    )

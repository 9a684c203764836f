"""Class-specific analysis (Le Roux and Rouanet 2004): the dimensions of a part of the cloud of individuals."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.chunks import InMemory
from chimap.engine import (
    CategoryCloud,
    Cloud,
    Components,
    Matrix,
    Sparse,
    Vector,
    Weighted,
    decompose,
    dimensions_wanted,
    ratio,
)
from chimap.errors import InputError
from chimap.labels import Labels, is_mask, lined_up, mask, object_index, position
from chimap.notes import Note
from chimap.records.burt import burt_of
from chimap.records.survey import Omitted, Survey, line_weights
from chimap.records.variables import category_index, offsets_of
from chimap.results import method
from chimap.results.survey import SurveyResult
from chimap.sampling.designs import IndependentUnits
from chimap.solutions import Association, Factors, PointSet, ValueTable, rare_points, saved
from chimap.solutions.indicator import IndicatorSolution
from chimap.solutions.survey import SurveySolution, padded, test_factors
from chimap.solutions.survey_data import sizes_on_dimensions
from chimap.wording import quote


@dataclass(frozen=True, eq=False, kw_only=True)
class WithinSolution(SurveySolution):
    """`shares` are those in the class."""

    method = "within"
    title = "Class-specific analysis"
    maps_rows = False

    whole_shares: Vector = saved("whole_shares")
    """Of the categories of the active variables, among everyone."""
    active: Vector = saved("active_categories")
    categories: CategoryCloud = saved("category_means")
    definition: str = saved("class")

    @cached_property
    def factors(self) -> Factors:
        return Factors(self.variables, self.shares, len(self.active_variables), self.categories, ~self.active)

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        fitted, size = self.active_variables, len(self.whole_shares)
        standard = np.zeros((size, len(self.eigenvalues)))
        standard[self.active[:size]] = self.columns.standard_coordinates
        # (indicator - f) / p, with the weights p / Q, for the shares f in the class and p among everyone.
        shares, kept = (padded(1.0 * own[:size], fitted, survey) for own in (self.shares, self.active))
        scale = padded(1 / self.whole_shares, fitted, survey, 1.0)
        weights = kept / scale / len(survey.codes)
        matrix = Weighted.centred(survey.indicator, column_weights=weights, column_scale=scale, centre=shares * scale)
        return matrix, padded(standard, fitted, survey)

    def about(self) -> list[str]:
        return [
            *super().about(),
            f"The class is {self.definition}. Its members lie as far apart as they do among everyone.",
        ]

    def association(self) -> Association:
        return Association("the variables", "individual", inertia="what sets the members apart", quality_scale=0.3)

    def point_sets(self) -> list[PointSet]:
        """An answer that no one in the class gave lies at the centre, and is not drawn."""
        sets = [own for own in super().point_sets() if own.side]
        return [replace(own, drawn=own.cloud.distance.to_numpy() > 0) for own in sets]

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("eta2", self.factors.eta2, "Variables (eta squared)", "eta2_")]

    def head_counts(self) -> pd.Series:
        return (counts := super().head_counts())[counts > 0]


def _supplementary(means: Cloud, shares: Vector, first: int) -> Cloud | None:
    """The categories from `first` on that divide the class, at the means of their members."""
    cloud = Cloud(means.labels, means.coordinates, means.eigenvalues, distances := ratio(1 - shares, shares))
    return cloud.take(places) if len(places := first + np.flatnonzero(distances[first:])) else None


class WithinResult(SurveyResult):
    """The result of `MCAResult.within`, which is a class-specific analysis.

    A supplementary category lies at the mean standard coordinates of its members in the class. It is left out if it
    holds none of the class, or all of it.
    """

    _solution: WithinSolution

    @property
    def eta2(self) -> pd.DataFrame:
        """The share of each dimension's variance that lies between the levels of each variable."""
        return self._solution.factors.eta2


def _members(whole: IndicatorSolution, survey: Survey, chosen: object) -> tuple[Vector, str]:
    """Their mask, and words for it."""
    if is_mask(chosen):
        own, omitted = pd.Series(chosen), () if whole.omitted is None else whole.omitted.positions
        # A mask may cover the lines that took no part, too.
        if len(omitted) and len(own) == len(survey) + len(omitted) and isinstance(own.index, pd.RangeIndex):
            own = own.drop(own.index[omitted]).reset_index(drop=True)
        return lined_up(survey.labels, own, "individual"), "a chosen part of the individuals"
    if not isinstance(chosen, Mapping) or not chosen:
        raise InputError("bad_class")
    members, names, words = np.ones(len(survey), bool), object_index(own.name for own in survey.variables), []
    for name, levels in chosen.items():
        variable = survey.variables[at := position(names, name, "active or supplementary variable")]
        known = object_index(variable.spellings)
        wanted = mask(known, levels, f"{quote(variable.name)} level")
        members &= wanted[survey.codes[at]]
        words.append(f"{quote(variable.name)} is {' or '.join(map(quote, known[wanted]))}")
    return members, f"those whose {' and whose '.join(words)}"


@method(command=False)
def within(
    whole: IndicatorSolution, n_components: Components, *, chosen: Mapping[Hashable, Labels] | Iterable[bool]
) -> WithinResult:
    """Centre on the class, and keep the metric of everyone."""
    members, definition = _members(whole, everyone := whole.survey(), chosen)
    if (count := int(members.sum())) < 2:
        raise InputError("small_class", count=count)
    survey = everyone.take(members)
    weights, questions = line_weights(survey), len(whole.active_variables)
    masses, size, active = weights / weights.sum(), offsets_of(whole.active_variables)[-1], whole.active
    shares = survey.indicator.transposed_product(masses[:, None])[:, 0]
    shares, labels = np.where(shares > 1 - 1e-12, 1, shares), category_index(whole.variables)

    # Passive categories take no part, and so have no column.
    answers = Sparse(survey.indicator.part(slice(0, count))[:, np.flatnonzero(active)])
    p, f = whole.shares[active], shares[active]
    matrix = Weighted.centred(
        answers, row_weights=masses, column_weights=p / questions, column_scale=1 / p, centre=f / p
    )
    most = min(count - 1, int(((f > 0) & (f < 1)).sum()))
    if not most:
        raise InputError("small_class", count=count)
    axes = decompose(matrix, dimensions_wanted(n_components, most), survey.labels, labels[active])
    eigenvalues, standard = axes.rows.eigenvalues, axes.rows.standard_coordinates

    sums = survey.indicator.transposed_product(masses[:, None] * standard) * (shares < 1)[:, None]
    sample_size = float(weights.sum() ** 2 / (weights @ weights) if whole.roles.sampling else weights.sum())
    sizes = (
        sizes_on_dimensions(IndependentUnits.of(survey, count), survey, standard)[0]
        if whole.roles.designed
        else sample_size
    )
    means = CategoryCloud(
        labels, ratio(sums, shares[:, None]), eigenvalues, None, shares, test_factors=test_factors(shares, sizes)
    )
    points = Cloud(labels, sums / whole.shares[:, None], eigenvalues, shares * (1 - shares) / whole.shares**2)
    columns = replace(points.take(active), masses=p / questions)
    solution = WithinSolution(
        columns=columns,
        supplementary_columns=_supplementary(means, shares, size),
        total_inertia=axes.total_inertia,
        row_count=count,
        solver=axes.solver,
        lines=InMemory(survey),
        burt=burt_of(survey.indicator, survey.weights, explicit=False),
        roles=replace(whole.roles, supplementary_rows=()),
        variables=whole.variables,
        shares=shares,
        weight=float(weights.sum()),
        sample_size=sample_size,
        sampling=whole.sampling,
        reading=whole.reading,
        inputs=whole.inputs,
        omitted=Omitted.of(everyone.labels, members).within(whole.omitted),
        notes=(*axes.notes, *(Note("rare_categories", **fields) for fields in rare_points(columns, p))),
        whole_shares=whole.shares[:size],
        active=active,
        categories=means,
        definition=definition,
    )
    return WithinResult(solution)

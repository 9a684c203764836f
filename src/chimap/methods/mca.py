"""Multiple correspondence analysis: CA of the indicator matrix, computed from the Burt table."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from chimap.engine.arrays import EPSILON, Matrix, Vector, ratio
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import column_axes
from chimap.engine.threads import own_threads
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.labels import Labels, positions
from chimap.methods import adjustments
from chimap.methods.adjustments import Inertia, Totals
from chimap.methods.solution import rarity_notes
from chimap.methods.surveys import SurveySolution, missing_notes, padded, survey_fields, test_factors
from chimap.records.burt import ExplicitBurt, ImplicitBurt
from chimap.records.opening import Records
from chimap.records.passes import Tallied
from chimap.records.survey import Roles, Survey, Unseen
from chimap.records.tally import Moments
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.wording import named, quote


@dataclass(frozen=True, eq=False)
class Indicator:
    """The Gram matrix of MCA's standardised residuals over the active categories, from the Burt table.

    Centring after crossing costs no digits here, since the eigenvalues of an MCA average 1 / Q.
    """

    burt: ExplicitBurt | ImplicitBurt
    shares: Vector
    active: Vector
    questions: int
    weight: float
    noise = 16 * EPSILON

    @property
    def width(self) -> int:
        return int(self.active.sum())

    @property
    def masses(self) -> Vector:
        return np.asarray(self.shares[self.active] / self.questions)

    @property
    def pass_seconds(self) -> float:
        return self.burt.pass_seconds

    @property
    def gram_seconds(self) -> float:
        return self.burt.dense_seconds

    def means(self, standard: Matrix) -> Matrix:
        """The mean principal coordinates of each category's members, from the active categories' standard ones."""
        spread = np.zeros((len(self.shares), standard.shape[1]))
        spread[self.active] = standard
        return np.asarray(
            self.burt.times(spread) / (self.questions * self.weight * self.shares[:, None]) - self.masses @ standard
        )

    def gram_times(self, vectors: Matrix) -> Matrix:
        roots = np.sqrt(self.masses)[:, None]
        return np.asarray(roots * self.means(vectors / roots)[self.active])

    def gram(self) -> Matrix:
        gram, roots = self.burt.dense(self.active), np.sqrt(self.masses)
        gram /= self.questions**2 * self.weight * roots
        gram /= roots[:, None]
        gram -= np.outer(roots, roots)
        return gram

    @cached_property
    def burt_distances(self) -> Vector:
        """For every category, the squared chi-square distance of its Burt profile over the active categories."""
        inverse = np.where(self.active, self.questions / self.shares, 0)
        scale = 1 / (self.questions * self.shares)
        covered = self.burt.times(self.active[:, None] * 1.0)[:, 0] * scale / self.weight
        return np.asarray(
            np.maximum(self.burt.square_sums(inverse, self.weight) * scale**2 - 2 * covered + self.masses.sum(), 0)
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class IndicatorSolution(SurveySolution):
    """An analysis that places an individual at the mean standard coordinates of their answers."""

    active: Vector
    """Which categories of `variables` shape the dimensions."""
    indicator_eigenvalues: Vector

    @property
    def row_eigenvalues(self) -> Vector:
        return self.indicator_eigenvalues

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        fitted = self.active_variables
        size = offsets_of(fitted)[-1]
        masses = self.shares[:size] / len(fitted)
        standard = np.zeros((size, len(self.eigenvalues)))
        standard[self.active[:size]] = self.columns.standard_coordinates
        matrix = Weighted.centred(
            survey.indicator,
            column_weights=padded(masses * self.active[:size], fitted, survey),
            column_scale=padded(1 / self.shares[:size], fitted, survey, 1.0),
            centre=1.0,
        )
        return matrix, padded(standard, fitted, survey)


@dataclass(frozen=True, eq=False, kw_only=True)
class MCASolution(IndicatorSolution):
    method = "mca"
    title = "Multiple correspondence analysis"

    inertia: Inertia
    totals: Totals
    categories: Cloud
    """Every category of `variables` in the indicator analysis, whatever `inertia` is."""
    passive_columns: Cloud | None
    numeric: Cloud | None
    """Supplementary numbers, at their correlations."""
    burt: ExplicitBurt | ImplicitBurt | None
    """Over all the categories. None in a model saved without individuals, whom a rare category would give away."""

    @property
    def eta2(self) -> Matrix:
        """For each of `variables` and each dimension: the share of the variance that lies between its levels."""
        return np.add.reduceat(self.shares[:, None] * self.categories.coordinates**2, self.offsets[:-1])

    def without_rows(self) -> Self:
        return replace(super().without_rows(), burt=None)


def mca(
    found: Tallied,
    roles: Roles,
    records: Records,
    n_components: Components,
    *,
    passive: Mapping[Hashable, Labels] | None = None,
    min_share: float = 0.0,
    inertia: Inertia = "indicator",
    unseen: Unseen = "error",
) -> MCASolution:
    """Decompose the indicator matrix, with passive categories set aside after centring (Le Roux and Rouanet 2004)."""
    fields, tally = survey_fields(found, roles, records, 2), found.tally
    shares, labels = fields["shares"], category_index(tally.variables)
    questions = sum(variable.name in roles.active for variable in tally.variables)
    offsets = tally.offsets[: questions + 1]
    own = np.arange(len(shares)) < offsets[-1]
    active = own & ~_passive(tally.variables[:questions], shares, roles, passive, min_share)
    if active.sum() < 2:
        raise InputError("Fewer than 2 categories are left active. Make fewer passive.")
    whole = np.logical_and.reduceat(active[own], offsets[:-1])
    adjustments.check(inertia, specific=not whole.all())
    count = dimensions_wanted(n_components, min(int(active.sum() - whole.sum()), tally.lines - 1))
    scatter = Indicator(tally.burt, shares, active, questions, tally.weight)
    with own_threads(len(shares) ** 2):
        axes, notes = column_axes(scatter, count, scatter.masses, labels[active])
        totals = adjustments.totals(
            scatter, axes.eigenvalues, bool(whole.all()), inertia, complete=len(axes.eigenvalues) < count
        )
        eigenvalues = adjustments.adjusted(axes.eigenvalues, questions, inertia)
        indicator, standard = axes.eigenvalues[: len(eigenvalues)], axes.standard_coordinates[:, : len(eigenvalues)]
        means = scatter.means(standard)
    factors = test_factors(shares, fields["sample_size"])
    categories = Cloud(labels, means / np.sqrt(indicator), indicator, np.maximum(1 / shares - 1, 0), None, factors)
    shown = adjustments.categories(categories, scatter, eigenvalues, inertia)
    columns = replace(shown.take(active), masses=scatter.masses)
    outside = replace(shown, squared_distances=None) if inertia == "greenacre" else shown
    if len(eigenvalues) < len(axes.eigenvalues):
        notes = (
            []
            if len(eigenvalues)
            else ["There is no association between the variables, so there are no adjusted dimensions."]
        )
    notes += rarity_notes(
        columns,
        shares[active],
        "category",
        "To see the rest better, make such categories passive, by name or with min_share.",
    )
    numeric, remarks = _correlations(tally.moments, roles, scatter, standard, indicator)
    solution = MCASolution(
        **fields,
        columns=columns,
        passive_columns=outside.take(own & ~active) if not whole.all() else None,
        supplementary_columns=outside.take(~own) if not own.all() else None,
        total_inertia=totals.of(inertia),
        notes=(*found.notes, *missing_notes(tally.variables, roles), *notes, *remarks),
        active=active,
        indicator_eigenvalues=indicator,
        inertia=inertia,
        totals=totals,
        categories=categories,
        numeric=numeric,
        burt=tally.burt,
    )
    return solution.with_supplementary_rows(found, unseen)


def _passive(variables: tuple[Variable, ...], shares: Vector, roles: Roles, passive: Any, min_share: float) -> Vector:
    """Which categories are passive by name, by rarity, or as missing answers."""
    if not (isinstance(min_share, Real) and 0 <= min_share < 1):
        raise InputError(f"min_share is a share from 0 to 1, such as 0.05, not {min_share!r}.")
    if passive is not None and not isinstance(passive, Mapping):
        raise InputError('passive maps each variable to its passive levels, as in {"Tea": ["other"]}.')
    chosen, offsets = shares < min_share * (1 - 1e-12), offsets_of(variables)
    names = pd.Index([variable.name for variable in variables], dtype=object, tupleize_cols=False)
    for name, levels in (passive or {}).items():
        at = positions(names, [name], "active variable")[0]
        known = pd.Index(variables[at].levels, dtype=object, tupleize_cols=False)
        chosen[offsets[at] + positions(known, levels, f"{quote(name)} level")] = True
    if roles.missing == "passive":
        chosen[
            [end - 1 for variable, end in zip(variables, offsets[1:], strict=True) if MISSING in variable.positions]
        ] = True
    return chosen


def _correlations(
    moments: Moments, roles: Roles, scatter: Indicator, standard: Matrix, eigenvalues: Vector
) -> tuple[Cloud | None, list[str]]:
    """Supplementary numbers, and any notes on them. A missing value counts as the mean."""
    if not roles.numeric:
        return None, []
    labels = pd.Index(roles.numeric, dtype=object, tupleize_cols=False)
    varying = moments.squares > 1e-26 * moments.weight * moments.mean**2
    products = moments.sums[scatter.active].T @ standard / scatter.questions
    correlations = ratio(products, np.outer(np.sqrt(moments.squares) * np.sqrt(scatter.weight), np.sqrt(eigenvalues)))
    notes = (
        [f"Left out the numeric {named('variable', labels[~varying])}: it does not vary."] if not varying.all() else []
    )
    if moments.absent[varying].any():
        notes.append(
            f"Missing values of {named('variable', labels[varying & (moments.absent > 0)])} count as the mean."
        )
    return Cloud(labels, correlations, eigenvalues, np.ones(len(labels))).take(varying), notes

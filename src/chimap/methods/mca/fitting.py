"""CA of the indicator matrix, computed from the Burt table."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import NumericCloud
from chimap.engine.decompose import column_axes
from chimap.engine.threads import own_threads
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.labels import Labels, positions
from chimap.methods.mca import adjustments
from chimap.methods.mca.adjustments import Inertia
from chimap.methods.mca.solution import MCASolution
from chimap.notes import Note
from chimap.records.survey import Roles
from chimap.records.tally import Moments
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.solutions.base import rare_points
from chimap.solutions.display import object_index
from chimap.solutions.indicator import IndicatorGram
from chimap.solutions.survey_data import SurveyData
from chimap.wording import quote


def fit(
    data: SurveyData,
    n_components: Components,
    passive: Mapping[Hashable, Labels] | None,
    min_share: float,
    inertia: Inertia,
) -> MCASolution:
    """Decompose the indicator matrix, with passive categories set aside after centring (Le Roux and Rouanet 2004)."""
    tally, roles, shares, labels = data.tally, data.roles, data.shares, category_index(data.tally.variables)
    questions = sum(variable.name in roles.active for variable in tally.variables)
    offsets = tally.offsets[: questions + 1]
    own = np.arange(len(shares)) < offsets[-1]
    active = own & ~_passive(tally.variables[:questions], shares, roles, passive, min_share)
    if active.sum() < 2:
        raise InputError("all_passive")
    whole = np.logical_and.reduceat(active[own], offsets[:-1])
    adjustments.check(inertia, specific=not whole.all())
    count = dimensions_wanted(n_components, min(int(active.sum() - whole.sum()), tally.lines - 1))
    scatter = IndicatorGram(tally.burt, shares, active, questions, tally.weight)
    with own_threads(len(shares) ** 2):
        axes, notes = column_axes(scatter, count, scatter.masses, labels[active])
        totals = adjustments.totals(
            scatter, axes.eigenvalues, bool(whole.all()), inertia, complete=len(axes.eigenvalues) < count
        )
        eigenvalues = adjustments.adjusted(axes.eigenvalues, questions, inertia)
        indicator, standard = axes.eigenvalues[: len(eigenvalues)], axes.standard_coordinates[:, : len(eigenvalues)]
        categories = scatter.category_means(labels, standard, indicator, data.sample_size)
    shown = adjustments.categories(categories, scatter, eigenvalues, inertia)
    columns = replace(shown.take(active), masses=scatter.masses)
    outside = replace(shown, squared_distances=None) if inertia == "greenacre" else shown
    if len(eigenvalues) < len(axes.eigenvalues):
        notes = [] if len(eigenvalues) else [Note("independent_variables", adjusted=True)]
    notes += [Note("rare_categories", **fields) for fields in rare_points(columns, shares[active])]
    numeric, remarks = _correlations(tally.moments, roles, scatter, standard, indicator)
    return MCASolution.of(
        data,
        [*notes, *remarks],
        columns=columns,
        passive_columns=outside.take(own & ~active) if not whole.all() else None,
        supplementary_columns=outside.take(~own) if not own.all() else None,
        total_inertia=totals[inertia],
        active=active,
        indicator_eigenvalues=indicator,
        inertia=inertia,
        totals=totals,
        categories=categories,
        numeric=numeric,
    )


def _passive(
    variables: tuple[Variable, ...],
    shares: Vector,
    roles: Roles,
    passive: Mapping[Hashable, Labels] | None,
    min_share: float,
) -> Vector:
    """Which categories are passive by name, by rarity, or as missing answers."""
    if not (isinstance(min_share, Real) and 0 <= min_share < 1):
        raise InputError("bad_share", option="min_share", example=0.05, value=min_share)
    if passive is not None and not isinstance(passive, Mapping):
        raise InputError("bad_passive")
    chosen, offsets = shares < min_share * (1 - 1e-12), offsets_of(variables)
    names = object_index(variable.name for variable in variables)
    for name, levels in (passive or {}).items():
        at = positions(names, [name], "active variable")[0]
        known = object_index(variables[at].levels)
        chosen[offsets[at] + positions(known, levels, f"{quote(name)} level")] = True
    if roles.missing == "passive":
        chosen[
            [end - 1 for variable, end in zip(variables, offsets[1:], strict=True) if MISSING in variable.positions]
        ] = True
    return chosen


def _correlations(
    moments: Moments, roles: Roles, scatter: IndicatorGram, standard: Matrix, eigenvalues: Vector
) -> tuple[NumericCloud | None, list[Note]]:
    """Supplementary numbers, and any notes on them. A missing value counts as the mean."""
    if not roles.numeric:
        return None, []
    labels = object_index(roles.numeric)
    varying = moments.squares > 1e-26 * moments.weight * moments.mean**2
    products = moments.sums[scatter.active].T @ standard / scatter.questions
    correlations = ratio(products, np.outer(np.sqrt(moments.squares) * np.sqrt(scatter.weight), np.sqrt(eigenvalues)))
    notes = [] if varying.all() else [Note("constant_numbers", names=labels[~varying])]
    if (gaps := varying & (moments.absent > 0)).any():
        notes.append(Note("mean_for_missing", names=labels[gaps]))
    return NumericCloud(labels, correlations, eigenvalues, np.ones(len(labels))).take(varying), notes

"""The fit of an MCA, which is the CA of the indicator matrix computed from the Burt table, and what it shows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real

import numpy as np

from chimap.engine import CategoryCloud, Cloud, Components, NumericCloud, column_axes, dimensions_wanted, own_threads
from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.inference.dimensions import second_is_real
from chimap.labels import Labels, find, object_index, positions, spelling
from chimap.methods.mca import adjustments
from chimap.methods.mca.adjustments import NAMES, Inertia, adjusted
from chimap.methods.mca.refit import MCARefit
from chimap.methods.shared import varying_numbers
from chimap.notes import Note
from chimap.records.survey import Roles
from chimap.records.tally import Moments
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.solutions import Association, Inertias, PointSet, ValueTable, non_answers, rare_points, saved
from chimap.solutions.indicator import IndicatorGram, IndicatorSolution
from chimap.solutions.survey_data import SurveyData
from chimap.wording import quote


@dataclass(frozen=True, eq=False, kw_only=True)
class MCASolution(IndicatorSolution):
    method = "mca"
    title = "Multiple correspondence analysis"

    inertia: Inertia = saved("adjustment")
    totals: Mapping[str, float | None] = saved("total_inertias")
    """Under each way of counting, or None where it is undefined or was not needed."""
    categories: CategoryCloud = saved("category_means")
    rates: Inertia | None = saved("rates", None)
    passive_columns: Cloud | None = saved("passive_columns", None)
    numeric: NumericCloud | None = saved("numeric", None)
    """Supplementary numbers, at their correlations."""

    @cached_property
    def burt_inertia(self) -> float | None:
        return self.totals["burt"]

    def test_second(self) -> bool | None:
        return second_is_real(MCARefit(self))

    def figures(self) -> dict[str, object]:
        return super().figures() | {"inertia": self.inertia}

    def inertias(self) -> list[Inertias]:
        """Raw eigenvalues come with Greenacre's rates, or with Benzécri's where there are passive categories."""
        own = Inertias(self.eigenvalues, self.total_inertia, f"Principal inertias ({NAMES[self.inertia]} eigenvalues)")
        if self.inertia in ("benzecri", "greenacre"):
            return [replace(own, adjustment=NAMES[self.inertia])]
        kind: Inertia = self.rates or ("benzecri" if self.totals["greenacre"] is None else "greenacre")
        if (total := self.totals[kind]) is None:
            return [replace(own, footnote=Note("rates_not_shown"))]
        rates = 100 * ratio(adjusted(self.indicator_eigenvalues, len(self.active_variables), kind), total)
        advice = f"Raw percentages are pessimistic, as they count each variable against itself. Read {NAMES[kind]}'s."
        return [replace(own, adjustment=NAMES[kind], rates=rates, footnote=advice)]

    def point_sets(self) -> list[PointSet]:
        sets = [self.column_set()]
        if self.passive_columns:
            sets.append(PointSet("passive_columns", "Passive categories", self.passive_columns, role="passive"))
        sets += self.supplementary_sets(1)
        if self.numeric:
            numbers = PointSet("numeric", "Supplementary numbers", self.numeric, arrows="correlations", drawn=False)
            sets.append(replace(numbers, role="supplementary"))
        return sets + self.supplementary_sets(0)

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("eta2", self.factors.eta2, "Variables (eta squared)", "eta2_")]

    def association(self) -> Association:
        evidence = Association(
            "the variables",
            "individual",
            " over all their pairs",
            inertia="the pattern in the answers",
            arch="scale",
            testable=True,
        )
        if self.inertia == "greenacre":
            return evidence
        # A category's own variable is most of its raw distance, so a fixed bound would condemn nearly all of them.
        share = self.indicator_eigenvalues[:2].sum() / self.row_inertia
        return replace(evidence, judged=self.categories.take(self.active), quality_scale=share)


def fit(
    data: SurveyData,
    n_components: Components,
    passive: Mapping[Hashable, Labels] | None,
    min_share: float,
    inertia: Inertia,
    rates: Inertia | None = None,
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
    adjustments.check(rates or inertia, specific=not whole.all(), option="rates" if rates else "inertia")
    count = dimensions_wanted(n_components, min(int(active.sum() - whole.sum()), tally.lines - 1))
    scatter = IndicatorGram(tally.burt, shares, active, questions, tally.weight)
    with own_threads(len(shares) ** 2):
        axes, notes, solver = column_axes(scatter, count, scatter.masses, labels[active])
        complete = len(axes.eigenvalues) < count
        totals = adjustments.totals(scatter, axes.eigenvalues, bool(whole.all()), rates or inertia, complete=complete)
        eigenvalues = adjustments.adjusted(axes.eigenvalues, questions, inertia)
        indicator, standard = axes.eigenvalues[: len(eigenvalues)], axes.standard_coordinates[:, : len(eigenvalues)]
        sizes, number_sizes = data.effective_sizes(partial(scatter.scores, standard))
        categories = scatter.category_means(labels, standard, indicator, sizes)
    shown = adjustments.categories(categories, scatter, eigenvalues, inertia)
    columns = replace(shown.take(active), masses=scatter.masses)
    outside = replace(shown, squared_distances=None) if inertia == "greenacre" else shown
    if len(eigenvalues) < len(axes.eigenvalues):
        notes = [] if len(eigenvalues) else [Note("independent_variables", adjusted=True)]
    notes += [Note("rare_categories", **fields) for fields in rare_points(columns, shares[active])]
    notes += [Note("non_answer_categories", **fields) for fields in non_answers(columns, 0.003)]
    numeric, remarks = _correlations(tally.moments, roles, scatter, standard, indicator)
    if numeric is not None and number_sizes is not None:
        number_sizes = number_sizes[find(object_index(roles.numeric), numeric.labels)]
    return MCASolution.of(
        data,
        [*notes, *remarks],
        columns=columns,
        passive_columns=outside.take(own & ~active) if not whole.all() else None,
        supplementary_columns=outside.take(~own) if not own.all() else None,
        solver=solver,
        total_inertia=totals[inertia],
        active=active,
        indicator_eigenvalues=indicator,
        inertia=inertia,
        rates=rates,
        totals=totals,
        categories=categories,
        numeric=numeric,
        number_sizes=None if numeric is None else number_sizes,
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
        # Among several variables, each level need be in only one.
        owners = np.isin(
            np.repeat(np.arange(len(names)), np.diff(offsets)), positions(names, [name], "active variable")
        )
        known = object_index(spelling(level) for variable in variables for level in variable.levels)[owners]
        wanted = (distinct := known.unique())[positions(distinct, levels, f"{quote(name)} level")]
        chosen[np.flatnonzero(owners)[known.isin(wanted)]] = True
    if roles.missing == "passive":
        gaps = np.array([MISSING in variable.positions for variable in variables], bool)
        chosen[offsets[1:][gaps] - 1] = True
    return chosen


def _correlations(
    moments: Moments, roles: Roles, scatter: IndicatorGram, standard: Matrix, eigenvalues: Vector
) -> tuple[NumericCloud | None, list[Note]]:
    """Supplementary numbers, and any notes on them. A missing value counts as the mean."""
    if not roles.numeric:
        return None, []
    labels = object_index(roles.numeric)
    spreads = np.sqrt(ratio(moments.squares, moments.weight))
    varying, notes = varying_numbers(labels, moments.mean, spreads, moments.absent > 0)
    products = moments.sums[scatter.active].T @ standard / scatter.questions
    correlations = ratio(products, np.outer(np.sqrt(moments.squares) * np.sqrt(scatter.weight), np.sqrt(eigenvalues)))
    return NumericCloud(labels, correlations, eigenvalues, np.ones(len(labels))).take(varying), notes

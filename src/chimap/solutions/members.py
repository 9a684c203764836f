"""The data behind the points of a map: what describes a group of them, and what each pair of them shares."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Dense, Matrix, Storage, Vector, ratio, spans
from chimap.records.survey import Survey
from chimap.records.variables import category_index
from chimap.sampling.designs import IndependentUnits
from chimap.solutions.display import Factors

if TYPE_CHECKING:
    from scipy import sparse

LEAST_PEOPLE = 5
"""Describing a smaller group could give its members away."""
NOMINAL_CASES = 1_000
"""Stands in for the number of cases where that is not known."""


class GroupCounts(NamedTuple):
    """How many cases of each group have each trait."""

    labels: pd.Index
    inside: Matrix
    """Traits by groups."""
    totals: Vector
    sizes: Vector
    n: float
    supplementary: Vector
    effective: Matrix | None = None
    """Under a design: the effective sample size for each trait and group."""


class GroupMeans(NamedTuple):
    """Numeric variables by groups, over the cases that have each."""

    labels: pd.Index
    deviations: Matrix
    """The sums of the departures from the overall mean."""
    sizes: Matrix
    means: Vector
    variances: Vector
    supplementary: Vector
    effective: Matrix | None = None


GroupTotals: TypeAlias = Sequence[GroupCounts | GroupMeans]


@dataclass(frozen=True, eq=False)
class Members:
    """The rows or the columns of an analysis, in its first dimensions."""

    labels: pd.Index
    masses: Vector
    eigenvalues: Vector
    total_inertia: float
    coordinates: Callable[[Vector], Matrix]
    """Of the points at some positions."""
    totals: Callable[[Vector, int], GroupTotals]
    """From the group of each point and the number of groups."""
    answers: tuple[Vector, ...] | None = None
    """Column by column, where the points are individuals, of whom those who answered alike share a leaf."""


def group_sums(groups: Vector, count: int, values: Matrix, weights: Vector) -> Matrix:
    """The weighted sum of the rows in each group."""
    return np.column_stack([np.bincount(groups, weights * column, count) for column in values.T])


def answer_totals(
    survey: Survey,
    factors: Factors | None,
    numeric: pd.Index,
    active: int,
    cases: Vector,
    design: IndependentUnits | None,
    groups: Vector,
    size: int,
) -> list[GroupCounts | GroupMeans]:
    """The answers of each group of lines. `numeric` names the survey's numbers, of which the first few are `active`."""
    totals: list[GroupCounts | GroupMeans] = []
    if factors is not None and survey.variables:
        tables = [
            np.bincount(codes.astype(np.intp) * size + groups, cases, len(variable.levels) * size).reshape(-1, size)
            for variable, codes in zip(survey.variables, survey.codes, strict=True)
        ]
        inside, sizes, extra = np.vstack(tables), np.bincount(groups, cases), factors.roles == "supplementary"
        labels, effective = category_index(survey.variables), sizes_by_group(design, survey.indicator, groups, size)
        totals.append(GroupCounts(labels, inside, inside.sum(1), sizes, sizes.sum(), extra, effective))
    if len(numeric):
        present = ~np.isnan(survey.numbers)
        means, deviations = survey.centred_numbers(cases)
        sums, sizes = (group_sums(groups, size, part, cases).T for part in (deviations, present))
        variances = ratio(cases @ deviations**2, cases @ present)
        effective = sizes_by_group(design, Dense(deviations), groups, size, binary=False)
        totals.append(GroupMeans(numeric, sums, sizes, means, variances, np.arange(len(numeric)) >= active, effective))
    return totals


def sizes_by_group(
    design: IndependentUnits | None, traits: Storage, groups: Vector, size: int, *, binary: bool = True
) -> Matrix | None:
    """The effective sample size for each trait and group, if there is a design. An observation in none has group -1."""
    if design is None:
        return None
    parts = (groups[:, None] == np.arange(size)[span] for span in spans(slice(0, size), 16))
    return np.hstack([design.effective_sizes(traits, part * 1.0, binary=binary) for part in parts])


def large_enough(people: Vector) -> Vector:
    """Which groups of so many people an output may describe without giving individuals away.

    The groups left out must together be large enough too, or they could be worked out from the others.
    """
    order = np.argsort(people, kind="stable")
    shown = people >= LEAST_PEOPLE
    shown[order[: np.searchsorted(people[order].cumsum(), LEAST_PEOPLE) + 1]] = shown.all()
    return shown


@dataclass(frozen=True, eq=False)
class PairedPoints:
    """One side of the pairs."""

    cloud: Cloud
    shares: Vector
    """Of the cases."""
    places: Vector
    """In the table."""
    variables: Vector
    """Two points of the same variable make no pair."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """How many cases each of some points shares with each of the others."""

    side: int
    """Of `own`."""
    own: PairedPoints
    others: PairedPoints
    fetch: Callable[..., Any]
    """Whole lines of the table, dense or sparse, by their places."""
    stored_total: float
    """What all the cases add up to in those lines."""
    total: float
    """The same in the user's units."""
    sizes: Matrix | None
    """The effective sample size of each pair, by its places; or one for them all. None where pairs have no test."""
    line_cost: float
    """About how many numbers fetching a line visits."""

    def sizes_of(self, own: Vector | int, others: Vector | slice) -> Matrix | float:
        """The effective sample sizes of some pairs, by their positions. NaN where there are none."""
        if self.sizes is None or self.sizes.size == 1:
            return np.nan if self.sizes is None else self.sizes.item()
        return np.asarray(self.sizes[self.own.places[own], self.others.places[others]])

    def joint(self, positions: Vector) -> Matrix | sparse.csr_array:
        """The share of the cases in each pair, for some of `own`. It is sparse where the table is."""
        lines = self.fetch(self.own.places[positions])
        if lines.shape[1] > len(self.others.places):
            lines = lines[:, self.others.places]
        return lines / self.stored_total if isinstance(lines, np.ndarray) else (lines / self.stored_total).tocsr()

"""Multiple factor analysis (Escofier and Pagès 1994): a FAMD in which each group of variables has an equal say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from chimap.engine import (
    EPSILON,
    CategoryCloud,
    Cloud,
    Components,
    Matrix,
    NumericCloud,
    Vector,
    column_axes,
    dimension_index,
    dimensions_wanted,
)
from chimap.errors import InputError, check_choice, check_memory
from chimap.frames import Data, Weights
from chimap.labels import Labels, as_list, mask, object_index, positions
from chimap.layout import Section
from chimap.methods.famd import FAMDResult, FAMDSolution, with_varying_numbers
from chimap.methods.shared import HeldGram
from chimap.notes import Note
from chimap.records.survey import Survey, Unseen
from chimap.records.variables import category_index
from chimap.results import method
from chimap.scene.maps import side_scene
from chimap.scene.selection import Dims, plane
from chimap.solutions import PointSet, ValueTable, saved
from chimap.solutions.display import SideMap
from chimap.solutions.survey import test_factors
from chimap.solutions.survey_data import SurveyData, open_survey
from chimap.wording import listing, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, kw_only=True)
class MFASolution(FAMDSolution):
    method = "mfa"
    title = "Multiple factor analysis"

    group_names: pd.Index = saved("groups")
    active_groups: Vector = saved("active_groups")
    group_coordinates: Matrix = saved("group_coordinates")
    rv: Matrix = saved("rv")
    owners: Vector = saved("column_groups")
    """The group of each active number, and then of each active category."""

    @property
    def groups(self) -> Cloud:
        return Cloud(self.group_names, self.group_coordinates, self.eigenvalues)

    def partial_points(self, survey: Survey) -> Matrix:
        """Lines by active groups by dimensions."""
        matrix, standard = self.row_matrix(survey.recoded(self.active_variables))
        groups = np.flatnonzero(self.active_groups)
        count = len(survey) * len(groups)
        check_memory(2 * count * standard.shape[1], "too_many_rows", count=count)
        parts = np.hstack([standard * (self.owners == group)[:, None] for group in groups])
        return len(groups) * matrix.coordinates(parts).reshape(len(survey), len(groups), -1)

    def about(self) -> list[str]:
        kinds = {
            "Groups": self.group_names[self.active_groups],
            "Supplementary groups": self.group_names[~self.active_groups],
        }
        return [*super().about(), *(f"{kind}: {listing(names, 30)}." for kind, names in kinds.items() if len(names))]

    def own_reading(self) -> list[Section]:
        names, shares = self.group_names[self.active_groups], self.group_coordinates[self.active_groups]
        sentences = []
        for dim, own in enumerate(shares[:, :2].T, 1):
            strong = own > 0.5 * own.max()
            who = "draws on all the groups" if strong.all() else f"comes mostly from {listing(names[strong])}"
            sentences.append(f"Dimension {dim} {who}.")
        rv = np.triu(self.rv[np.ix_(self.active_groups, self.active_groups)], 1)
        pair = np.unravel_index(rv.argmax(), rv.shape)
        most = "The groups that agree most" if len(names) > 2 else "The groups"
        sentences.append(
            f"{most}, {listing(names[list(pair)])}, have an RV of {rv[pair]:.2f}. "
            "That is 0 for unrelated groups, and 1 for groups that place the individuals alike."
        )
        return [Section("reading", "Groups", sentences, bullets=True)] if rv.any() else []

    def side_maps(self) -> list[SideMap]:
        sets = [
            PointSet("groups", "Groups", self.groups.take(self.active_groups)),
            PointSet("groups", "Supplementary groups", self.groups.take(~self.active_groups), role="supplementary"),
        ]
        caption = "A group lies at 1 on a dimension that is its own main one, and at 0 on one that it has nothing of."
        return [SideMap("The groups", [own for own in sets if len(own.cloud)], self.inertias()[0], caption)]

    def value_tables(self) -> list[ValueTable]:
        rv = pd.DataFrame(self.rv, self.group_names, list(map(text, self.group_names)))
        groups = ValueTable("groups", self.groups.principal, "Groups (coordinates)", "principal_")
        return [groups, ValueTable("rv", rv), *super().value_tables()]


@dataclass(frozen=True, eq=False)
class Groups:
    """How closely each group of variables follows each dimension."""

    coordinates: pd.DataFrame
    contribution: pd.DataFrame


class MFAResult(FAMDResult):
    """The result of `mfa`."""

    _solution: MFASolution

    @property
    def groups(self) -> Groups:
        """Two frames that say how closely each group of variables follows each dimension.

        `groups.coordinates` runs from 0, where a group has nothing of the dimension, to 1, where it is the group's own
        main dimension. `groups.contribution` holds each active group's share of each dimension.
        """
        coordinates = self._solution.groups.principal
        return Groups(coordinates, coordinates.loc[self._solution.active_groups].div(self._solution.eigenvalues))

    @property
    def rv(self) -> pd.DataFrame:
        """The RV coefficient of each pair of groups. It runs from 0 to 1, where they place the individuals alike."""
        own = self._solution
        return pd.DataFrame(own.rv, own.group_names.view(), own.group_names.view(), copy=True)

    @property
    def partial_rows(self) -> pd.DataFrame:
        """Where each individual would lie by each active group alone, indexed by row and group.

        The individual lies at the mean of these partial points.
        """
        own = self._solution
        points = own.partial_points(survey := own.survey())
        labels = pd.MultiIndex.from_product([survey.labels, own.group_names[own.active_groups]], names=["row", "group"])
        return pd.DataFrame(points.reshape(len(labels), -1), labels, dimension_index(points.shape[2]))

    def plot_groups(self, dims: Dims = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the groups at their coordinates."""
        from chimap.render.maps import draw_map

        return draw_map(side_scene(self._solution.side_maps()[0], dims), ax, title)

    def plot_partial(
        self, dims: Dims = (1, 2), ax: Axes | None = None, *, rows: Labels | None = None, title: str | None = None
    ) -> Axes:
        """Draw the individuals in `rows`, each joined to its partial points.

        By default, it draws the six that contribute most. Of individuals at the same place, it takes the first.
        """
        from chimap.render.maps import draw_map

        own, cloud = self._solution, self._solution.rows
        chosen = _six_apart(cloud, plane(own, dims)) if rows is None else positions(cloud.labels, rows, "individual")
        cloud, points = cloud.take(chosen), own.partial_points(own.survey().take(chosen))
        sets = [PointSet("rows", "Individuals", cloud, 0)]
        for at, name in enumerate(own.group_names[own.active_groups]):
            sets.append(PointSet("partial", text(name), replace(cloud, coordinates=points[:, at]), 0))
        caption = (
            "Each individual lies at the mean of its partial points, which are where each group alone would put it."
        )
        return draw_map(side_scene(SideMap("", sets, own.inertias()[0], caption, spokes=True), dims), ax, title)


def _six_apart(cloud: Cloud, dims: list[int]) -> Vector:
    apart = np.flatnonzero(~pd.DataFrame(cloud.coordinates[:, dims].round(9)).duplicated())
    return apart[cloud.take(apart).leading(dims, 6)]


@method('mfa wine.csv --row-labels wine --groups "smell=odour*" --groups "taste=taste*" -o report.html')
def mfa(
    records: Data,
    n_components: Components = None,
    *,
    groups: Mapping[Hashable, Labels],
    supplementary_groups: Labels = (),
    categorical: Labels = (),
    supplementary_rows: Labels = (),
    counts: Weights = None,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    missing: Literal["level", "drop"] = "level",
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> MFAResult:
    """Multiple factor analysis, which gives each group of variables an equal say.

    A group may hold numbers, categories or both. The other arguments are as in `famd`.

    Args:
        groups: The columns of each group, as `{group: [columns]}`. Columns that are in no group are left out.
        supplementary_groups: Groups to place on the map without letting them shape it.
    """
    check_choice("missing", missing, ("level", "drop"))
    if not isinstance(groups, Mapping):
        raise InputError("bad_groups")
    names = object_index(groups, "group")
    if (active := ~mask(names, supplementary_groups, "group")).sum() < 2:
        raise InputError("bad_groups")
    every = [label for own in groups.values() for label in as_list(own)]
    parts = {"columns": every, "row_labels": row_labels, "missing": missing, "unit": unit, "strata": strata}
    opened, roles = open_survey(records, counts, weights, supplementary_rows, parts, whole=True)
    assert opened.held is not None
    members = [[name for name in opened.named(own) if name in roles.active] for own in groups.values()]
    if twice := [name for name, count in Counter(name for own in members for name in own).items() if count > 1]:
        raise InputError("in_two_groups", names=twice)
    owners, codes = {name: at for at, own in enumerate(members) for name in own}, opened.named(categorical)
    numbers, faults = opened.held.numeric([name for name in owners if name not in codes])
    numbers = tuple(sorted(numbers, key=lambda name: not active[owners[name]]))
    levels = [
        tuple(name for name, at in owners.items() if name not in numbers and active[at] == own) for own in (True, False)
    ]
    aside = sum(not active[owners[name]] for name in numbers)
    roles = replace(roles, active=levels[0], supplementary=levels[1], numeric=numbers, mixed=True, aside=aside)
    data, notes = with_varying_numbers(SurveyData.of(opened, roles, codes, unseen, least=0, faults=faults))
    return MFAResult(_fit(data, n_components, names, active, owners, notes))


def _covariances(data: SurveyData, survey: Survey, scales: Vector) -> Matrix:
    """Of all the z-scores, and then of (indicator - p) / √p for every category."""
    tally, roots = data.tally, np.sqrt(data.shares)
    check_memory(4 * (len(scales) + len(roots)) ** 2, "dense_burt_too_large")
    centred = survey.numbers - tally.moments.mean
    centred = np.nan_to_num(centred) if tally.moments.absent.any() else centred
    centred = centred if survey.weights is None else centred * np.sqrt(survey.weights)[:, None]
    numbers = centred.T @ centred / np.outer(scales, scales) / tally.weight
    mixed = tally.moments.sums / np.outer(roots, scales) / tally.weight
    burt = tally.burt.dense(np.ones(len(roots), bool)) / tally.weight
    return np.block([[numbers, mixed.T], [mixed, burt / np.outer(roots, roots) - np.outer(roots, roots)]])


def _fit(
    data: SurveyData,
    n_components: Components,
    names: pd.Index,
    active: Vector,
    owners: Mapping[Hashable, int],
    notes: list[Note],
) -> MFASolution:
    """Divide each group by its own first eigenvalue. All else follows from the covariances of the columns."""
    tally, roles, shares = data.tally, data.roles, data.shares
    (survey,) = (part.recoded(tally.variables) for part in data.lines)
    numbers, labels = object_index(roles.numeric), category_index(tally.variables)
    scales, count = np.sqrt(tally.moments.squares / tally.weight), len(numbers)
    groups = np.array([owners[name] for name in (*numbers, *labels.get_level_values(0))], int)
    for at in np.setdiff1d(np.arange(len(names)), groups):
        raise InputError("empty_group", name=names[at])
    covariances, members = _covariances(data, survey, scales), groups == np.arange(len(names))[:, None]
    weights = 1 / np.array([np.linalg.eigvalsh(covariances[np.ix_(own, own)])[-1] for own in members])[groups]
    gram, kept = covariances * np.sqrt(np.outer(weights, weights)), active[groups]

    questions = sum(variable.name in roles.active for variable in tally.variables)
    wanted = dimensions_wanted(n_components, min(tally.lines - 1, int(kept.sum()) - questions))
    every = numbers.append(labels.to_flat_index())
    scatter = HeldGram(gram[np.ix_(kept, kept)], noise=64 * EPSILON)
    axes, ties, solver = column_axes(scatter, wanted, weights[kept], every[kept])
    eigenvalues, singular = axes.eigenvalues, np.sqrt(axes.eigenvalues)
    # The covariance of each column with the standard coordinates of the rows.
    loadings = covariances[:, kept] @ (weights[kept, None] * axes.standard_coordinates) / singular
    links = members @ gram**2 @ members.T
    correlations = NumericCloud(numbers, loadings[:count], eigenvalues, np.ones(count), weights[:count])

    own, size = len(roles.active_numbers), int(kept[count:].sum())
    means = loadings[count:] * singular / np.sqrt(shares)[:, None]
    categories = CategoryCloud(labels, means, eigenvalues**2, covariances[count:, kept] ** 2 @ weights[kept] / shares)
    levels = replace(
        categories.take(slice(size)),
        masses=(weights[count:] * shares)[:size],
        inertias=(weights[count:] * (1 - shares))[:size],
    )
    solution = MFASolution.of(
        data,
        [*notes, *ties],
        columns=levels,
        numeric=correlations.take(slice(own)),
        supplementary_numeric=replace(correlations.take(slice(own, None)), masses=None) if own < count else None,
        total_inertia=float(np.trace(scatter.matrix)),
        means=tally.moments.mean[:own],
        scales=scales[:own],
        solver=solver,
        group_names=names,
        active_groups=active,
        group_coordinates=members @ (weights[:, None] * loadings**2),
        rv=links / np.sqrt(np.outer(links.diagonal(), links.diagonal())),
        owners=groups[kept],
    )
    sizes, number_sizes = data.effective_sizes(lambda lines: solution.placed(lines).coordinates)
    tests = test_factors(shares, sizes) / singular
    extra = replace(categories, test_factors=tests).take(slice(size, None))
    return replace(
        solution,
        columns=replace(levels, test_factors=tests[:size]),
        supplementary_columns=extra if len(extra) else None,
        number_sizes=number_sizes if own < count else None,
    )

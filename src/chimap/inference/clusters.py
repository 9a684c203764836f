"""Clusters of rows, columns or individuals by Ward's method with masses, and what sets each apart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.axes import Components, dimensions_wanted
from chimap.errors import InputError, check_choice, check_fits, check_whole
from chimap.inference.describe import category_roles
from chimap.inference.pairs import held_burt
from chimap.inference.vtests import count_tests, mean_tests
from chimap.inference.ward import Fetch, cut, group_sums, k_means, ward
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution
from chimap.records.survey import Survey
from chimap.wording import plural

MOST_LEAVES = 5_000
"""More distinct profiles than this are first grouped by k-means."""
MOST_SUGGESTED = 10
NOMINAL_CASES = 1_000
MEAN = "(mean)"


@dataclass(frozen=True, eq=False)
class Traits:
    """What describes the clusters: categories, means, or the other side of a table."""

    labels: pd.Index
    v_tests: Matrix
    inside: Matrix
    """Each trait's share of each cluster's cases, or its mean there."""
    overall: Vector
    supplementary: Vector
    means: Vector
    """Which traits are means of numbers."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """A tree and one cut of it. Clusters are numbered from 1, in their order along dimension 1."""

    side: int
    nouns: str
    labels: pd.Index
    leaves: Vector
    """The leaf of each point."""
    linkage: Matrix
    leaf_clusters: Vector
    suggested: int
    masses: Vector
    centroids: Matrix
    inertia: float
    """Of the points, in the dimensions used."""
    traits: Traits
    counted: bool
    """Whether the number of cases is known, so that v-tests have p-values."""
    notes: tuple[str, ...]


def cluster(
    solution: CASolution | MCASolution, n_clusters: int | None, of: str, n_components: Components
) -> Clustering:
    """Cut the tree at `n_clusters`, or at the suggested number."""
    check_choice("of", of, ("rows", "columns"))
    if n_clusters is not None:
        check_whole("n_clusters", n_clusters, 2)
        others = solution.row_count if of == "columns" and not solution.personal else len(solution.columns)
        check_fits(f"Describing {n_clusters:,} clusters", 20 * min(n_clusters, MOST_LEAVES) * others, "Ask for fewer.")
    kept, side = len(solution.eigenvalues), int(of == "columns")
    if not kept:
        raise InputError("This result has no dimensions: all the points coincide, so there is nothing to cluster.")
    count = dimensions_wanted("all" if n_components is None else n_components, kept)
    notes = []
    survey = solution.survey() if isinstance(solution, MCASolution) and not side else None
    if isinstance(solution, MCASolution) and survey is not None:
        labels, eigenvalues, total = survey.labels, solution.row_eigenvalues, solution.totals.indicator
        masses = (np.ones(len(survey)) if survey.weights is None else survey.weights) / solution.weight
        columns, fetch = survey.codes[: len(solution.active_variables)], _placing(solution, survey, count)
    else:
        # What is missing for the description is refused before the long work.
        _ = held_burt(solution) if isinstance(solution, MCASolution) else solution.held_table
        cloud = solution.columns if side else solution.rows
        labels, eigenvalues, total, masses = (
            cloud.labels,
            cloud.eigenvalues,
            solution.total_inertia,
            cloud.mass.to_numpy(),
        )
        # Every row and column keeps a leaf of its own where it can, so that the dendrogram names it.
        points = cloud.coordinates[:, :count]
        columns = tuple(points.round(12).T + 0.0) if len(cloud) > MOST_LEAVES else (np.arange(len(cloud)),)
        fetch = points.__getitem__
    if n_components is None and (share := eigenvalues.sum() / total) < 1 - 1e-6:
        notes.append(
            f"Distances are those in the {plural(kept, 'dimension')} kept, with {share:.1%} of the inertia. "
            "Raise n_components in the analysis to use more."
        )
    leaves, firsts = _distinct(columns)
    if len(firsts) > MOST_LEAVES:
        groups, points = k_means(lambda at: fetch(firsts[at]), np.bincount(leaves, masses))
        notes.append(
            f"The {len(firsts):,} distinct profiles were first put in {len(points):,} groups by k-means, "
            "and the tree joins those groups, so it is approximate."
        )
        leaves = groups[leaves]
    else:
        points = fetch(firsts)
    if len(points) < (n_clusters or 2):
        raise InputError(
            f"The tree has {plural(len(points), 'leaf')}, so it cannot give {n_clusters or 2:,} clusters. "
            "Ask for fewer, or use more dimensions or points."
        )
    weights = np.bincount(leaves, masses)
    linkage = ward(points, weights)
    suggested = _suggested(linkage[::-1, 2])
    size = int(n_clusters or suggested)
    groups = cut(linkage, size)
    totals = np.bincount(groups, weights)
    centroids = group_sums(groups, size, points, weights) / totals[:, None]
    order = np.argsort(centroids[:, 0].round(12), kind="stable")
    groups = np.argsort(order)[groups]
    if solution.sample_size is None:
        notes.append(f"Without sample_size there are no p-values, and v-tests are as for {NOMINAL_CASES:,} cases.")
    if isinstance(solution, MCASolution) and survey is not None:
        if n_components is None and totals.min() < 0.05 and eigenvalues[-1] * len(solution.active_variables) < 1:
            notes.append(
                "The later dimensions of an MCA mostly set rare categories apart, which can make small clusters. "
                "Set n_components to the number of dimensions that test_dimensions keeps."
            )
        traits = _survey_traits(solution, survey, masses * solution.sample_size, groups[leaves], size)
    else:
        traits = _table_traits(solution, side, groups[leaves], size)
    return Clustering(
        side=side,
        nouns=solution.nouns[side],
        labels=labels,
        leaves=leaves,
        linkage=linkage,
        leaf_clusters=groups + 1,
        suggested=suggested,
        masses=totals[order],
        centroids=centroids[order],
        inertia=float(eigenvalues[:count].sum() - ((weights @ points) ** 2).sum() / weights.sum()),
        traits=traits,
        counted=solution.sample_size is not None,
        notes=tuple(notes),
    )


def _placing(solution: MCASolution, survey: Survey, count: int) -> Fetch:
    """Individuals are placed when they are needed, so that their coordinates are never all held."""

    def fetch(positions: Vector) -> Matrix:
        codes = tuple(own[positions] for own in survey.codes)
        lines = Survey(pd.RangeIndex(len(positions)), survey.variables, codes, survey.numbers[positions], None)
        matrix, standard = solution.row_matrix(lines.recoded(solution.active_variables))
        return matrix.coordinates(standard[:, :count])

    return fetch


def _distinct(columns: tuple[Vector, ...]) -> tuple[Vector, Vector]:
    """For lines given column by column: the number of each one's profile, and where each profile first occurs."""
    keys, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        codes = pd.factorize(column)[0] if column.dtype.kind == "f" else column
        levels = int(codes.max()) + 1
        if size * levels >= 2**62:
            keys, size = pd.factorize(keys)[0], len(keys)
        keys *= levels
        keys += codes
        size *= levels
    profiles = pd.factorize(keys)[0]
    return profiles, np.flatnonzero(np.diff(np.maximum.accumulate(profiles), prepend=-1))


def _suggested(gains: Vector) -> int:
    """The number of clusters after which the gain from one more falls most steeply. `gains` descend."""
    gains = gains[: min(MOST_SUGGESTED, max(2, (len(gains) + 2) // 2 + 1))]
    falls = ratio(gains[:-1], np.maximum(gains[1:], 1e-12 * gains[0]))
    return int(falls.argmax()) + 2 if len(falls) else 2


def _counted(labels: pd.Index, inside: Matrix, totals: Vector, sizes: Vector, n: float, extra: Vector) -> Traits:
    return Traits(
        labels, count_tests(inside, totals, sizes, n), inside / sizes, totals / n, extra, np.zeros_like(extra)
    )


def _survey_traits(solution: MCASolution, survey: Survey, counts: Vector, groups: Vector, size: int) -> Traits:
    inside = np.vstack(
        [
            np.bincount(codes.astype(np.intp) * size + groups, counts, len(variable.levels) * size).reshape(-1, size)
            for variable, codes in zip(survey.variables, survey.codes, strict=True)
        ]
    )
    extra, sizes = category_roles(solution) == "supplementary", np.bincount(groups, counts)
    found = _counted(solution.categories.labels, inside, inside.sum(axis=1), sizes, sizes.sum(), extra)
    if solution.numeric is None or not len(solution.numeric):
        return found
    numbers = survey.numbers[:, [solution.roles.numeric.index(name) for name in solution.numeric.labels]]
    sums, present = (group_sums(groups, size, part, counts).T for part in (np.nan_to_num(numbers), ~np.isnan(numbers)))
    return Traits(
        found.labels.append(pd.MultiIndex.from_product([solution.numeric.labels, [MEAN]], names=found.labels.names)),
        np.vstack([found.v_tests, *(mean_tests(column, counts, groups, size) for column in numbers.T)]),
        np.vstack([found.inside, np.where(present > 0, ratio(sums, present), np.nan)]),
        np.concatenate([found.overall, sums.sum(axis=1) / present.sum(axis=1)]),
        *(np.pad(flags, (0, len(sums)), constant_values=True) for flags in (extra, found.means)),
    )


def _table_traits(solution: CASolution | MCASolution, side: int, groups: Vector, size: int) -> Traits:
    """Rows are described by the columns and the reverse, and categories by their lines of the Burt table."""
    from scipy import sparse

    n = solution.sample_size or NOMINAL_CASES
    if isinstance(solution, MCASolution):
        members = np.zeros((len(solution.shares), size))
        members[solution.active, groups] = n / len(solution.active_variables)
        inside, extra = (
            held_burt(solution).times(members) / solution.weight,
            category_roles(solution) == "supplementary",
        )
        return _counted(solution.categories.labels, inside, n * solution.shares, solution.shares @ members, n, extra)
    table = solution.held_table.T if side else solution.held_table
    places, shown = np.arange(table.shape[0])[solution.shown(side)], solution.shown(1 - side)
    members = sparse.csr_array(
        (np.full(len(places), n / table.row_sums.sum()), (groups, places)), (size, table.shape[0])
    )
    sums = table.cells.sum_parts(lambda rows: members[:, rows] @ table.cells.part(rows))
    inside = (sums if isinstance(sums, np.ndarray) else sums.toarray()).T[shown]
    totals, sizes = n * table.column_masses[shown], members @ table.row_sums
    return _counted(table.columns[shown], inside, totals, sizes, n, np.zeros(len(totals), bool))

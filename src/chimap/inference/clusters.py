"""Clusters of rows, columns or individuals by Ward's method with masses, and what sets each apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Components, Matrix, Vector, dimensions_wanted, ratio, spans
from chimap.errors import InputError, check_memory, check_whole
from chimap.inference.vtests import count_tests, mean_tests
from chimap.inference.ward import cut, k_means, lloyd, ward
from chimap.labels import Side, side_number
from chimap.notes import Note
from chimap.solutions import Solution
from chimap.solutions.members import NOMINAL_CASES, GroupCounts, GroupTotals, Members, group_sums, large_enough
from chimap.solutions.segments import nearest

MOST_LEAVES = 5_000
"""More distinct profiles than this are first grouped by k-means."""
MOST_SUGGESTED = 10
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
    """By the tree alone."""
    groups: Vector
    """The cluster of each point."""
    consolidated: bool
    strays: Cloud | None
    """The points that are nearer to the centre of another cluster than to their own, labelled by their own."""
    suggested: int
    masses: Vector
    centroids: Matrix
    inertia: float
    """Of the points, in the dimensions used."""
    traits: Traits
    counted: bool
    """Whether the number of cases is known, so that v-tests have p-values."""
    shareable: Vector
    """Which clusters may be described where individuals are withheld."""
    notes: tuple[Note, ...]


def cluster(
    solution: Solution,
    n_clusters: int | None,
    of: Side,
    n_components: Components,
    real_dimensions: Callable[[], int | None],
    consolidate: bool,
) -> Clustering:
    """Cut the tree at `n_clusters`, or at the suggested number. By default, distances are in the real dimensions."""
    kept, side = len(solution.eigenvalues), side_number("of", of)
    if n_clusters is not None:
        check_whole("n_clusters", n_clusters, 2)
        others = solution.row_count if side and not solution.personal else len(solution.columns)
        check_memory(20 * min(n_clusters, MOST_LEAVES) * others, "too_many_clusters", count=n_clusters)
    if not kept:
        raise InputError("no_dimensions", verb="cluster")
    if n_components is None:
        real = real_dimensions()
        count = kept if real is None else real or min(2, kept)
    else:
        real, count = None, dimensions_wanted(n_components, kept)
    members, notes = solution.members(side, count), [Note("clusters_of_noise")] * (real == 0)
    eigenvalues = members.eigenvalues
    wants_all = n_components is None and real in (None, kept)
    if wants_all and (share := eigenvalues.sum() / members.total_inertia) < 1 - 1e-6:
        notes.append(Note("partial_distances", kept=kept, share=share))
    leaves, points = _leaves(members, notes)
    if len(points) < (n_clusters or 2):
        raise InputError("too_few_leaves", leaves=len(points), count=n_clusters or 2)
    weights = np.bincount(leaves, members.masses)
    linkage = ward(points, weights)
    suggested = _suggested(linkage[::-1, 2])
    size = int(n_clusters or suggested)
    cuts = cut(linkage, size)
    # Where the leaves only sum up the points, each point finds its own nearest centre.
    grouped = any(note.code == "k_means_first" for note in notes)
    every, owners, masses = points, leaves, weights
    groups = lloyd(points, weights, cuts) if consolidate else cuts
    if grouped:
        every, owners, masses = _all_coordinates(members), np.arange(len(leaves)), members.masses
        groups = lloyd(every, masses, groups[leaves]) if consolidate else groups[leaves]
    totals = np.bincount(groups, masses, size)
    centroids = group_sums(groups, size, every, masses) / totals[:, None]
    order = np.argsort(centroids[:, 0].round(12), kind="stable")
    groups, cuts = np.argsort(order)[groups], np.argsort(order)[cuts]
    astray = np.flatnonzero(nearest(every, centroids[order])[0] != groups)
    strays = Cloud(pd.Index(groups[astray] + 1), every[astray], eigenvalues[:count]) if len(astray) else None
    groups = groups[owners]
    parts = members.totals(groups, size)
    counted = any(part.effective is not None for part in parts) or (
        solution.sample_size is not None and (solution.personal or not solution.sampling.designed)
    )
    if parts and not counted:
        notes.append(Note("nominal_cases", cases=solution.sample_size or NOMINAL_CASES))
    return Clustering(
        side=side,
        nouns=solution.nouns[side],
        labels=members.labels,
        leaves=leaves,
        linkage=linkage,
        leaf_clusters=cuts + 1,
        groups=groups + 1,
        consolidated=consolidate,
        strays=strays,
        suggested=suggested,
        masses=totals[order],
        centroids=centroids[order],
        inertia=float(eigenvalues[:count].sum() - ((weights @ points) ** 2).sum() / weights.sum()),
        traits=_traits(parts, size),
        shareable=large_enough(np.bincount(groups, solution.people(members.masses))) | bool(side),
        counted=counted,
        notes=tuple(notes),
    )


def _all_coordinates(members: Members) -> Matrix:
    count = len(members.masses)
    return np.vstack([members.coordinates(np.arange(own.start, own.stop)) for own in spans(slice(0, count), 2**17)])


def _leaves(members: Members, notes: list[Note]) -> tuple[Vector, Matrix]:
    """The leaf of each point, and where each leaf lies."""
    every, profiles = np.arange(len(members.masses)), members.answers
    if profiles is None:
        # Every row and column keeps a leaf of its own where it can, so that the dendrogram names it.
        profiles = tuple(members.coordinates(every).round(12).T + 0.0) if len(every) > MOST_LEAVES else (every,)
    leaves, firsts = _distinct(profiles)
    if len(firsts) <= MOST_LEAVES:
        return leaves, members.coordinates(firsts)
    groups, points = k_means(lambda at: members.coordinates(firsts[at]), np.bincount(leaves, members.masses))
    notes.append(Note("k_means_first", profiles=len(firsts), groups=len(points)))
    return groups[leaves], points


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


def _traits(parts: GroupTotals, size: int) -> Traits:
    labels, figures = [], [(np.empty((0, size)), np.empty((0, size)), np.empty(0), *np.empty((2, 0), bool))]
    for part in parts:
        if isinstance(part, GroupCounts):
            labels.append(part.labels)
            tests = count_tests(part.inside, part.totals, part.sizes, part.n, part.effective)
            inside = part.inside / part.sizes
            figures.append((tests, inside, part.totals / part.n, part.supplementary, np.zeros(len(tests), bool)))
        else:
            labels.append(pd.MultiIndex.from_product([part.labels, [MEAN]], names=["variable", "level"]))
            inside = np.where(part.sizes > 0, part.means[:, None] + ratio(part.deviations, part.sizes), np.nan)
            figures.append((mean_tests(part), inside, part.means, part.supplementary, np.ones(len(inside), bool)))
    index = labels[0].append(labels[1:]) if labels else pd.Index([])
    return Traits(index, *(np.concatenate(column) for column in zip(*figures, strict=True)))

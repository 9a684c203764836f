"""Ward's hierarchy of weighted points, and a first pass of k-means for points that are too many for it."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from chimap.engine import Matrix, Vector, ratio
from chimap.sampling.runs import in_batches
from chimap.solutions.members import group_sums
from chimap.solutions.segments import nearest

FIRST_GROUPS = 1_000
TRAINING_POINTS, TRAINING_ROUNDS = 30_000, 8
MOST_ROUNDS = 1_000
BLOCK = 2**14

Fetch: TypeAlias = Callable[[Vector], Matrix]
"""The coordinates of the points at some positions."""


def ward(points: Matrix, masses: Vector) -> Matrix:
    """A linkage in SciPy's format whose heights are the inertia that each merge adds within clusters.

    It follows chains of nearest neighbours among the centroids, so it holds no matrix of distances.
    """
    count = len(points)
    centres, inverse = np.array(points.T, float, order="C"), 1 / masses
    # The live clusters fill the first places, each known by one of its points.
    names, merges, chain = np.arange(count), [], list[int]()
    for live in range(count, 1, -1):
        chain = chain or [0]
        while True:
            gaps = centres[:, :live] - centres[:, chain[-1], None]
            gains = np.einsum("ij,ij->j", gaps, gaps) / (inverse[:live] + inverse[chain[-1]])
            gains[chain[-1]] = np.inf
            nearest = int(gains.argmin())
            # A tie or a rounding error could otherwise lead the chain back into itself.
            if len(chain) > 1 and (gains[chain[-2]] <= gains[nearest] or nearest in chain):
                break
            chain.append(nearest)
        gain, (kept, gone) = gains[chain[-2]], sorted((chain.pop(), chain.pop()))
        merges.append((names[kept], names[gone], gain))
        share = inverse[kept] / (inverse[kept] + inverse[gone])
        centres[:, kept] += share * (centres[:, gone] - centres[:, kept])
        inverse[kept] = inverse[gone] * share
        centres[:, gone], inverse[gone], names[gone] = centres[:, live - 1], inverse[live - 1], names[live - 1]
        chain = [gone if place == live - 1 else place for place in chain]
    return _linkage(sorted(merges, key=lambda merge: merge[2]), count)


def _linkage(merges: list[tuple[int, int, float]], count: int) -> Matrix:
    parents, sizes, lines = list(range(2 * count - 1)), [1] * count, []

    def root(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    for node, (first, second, gain) in enumerate(merges, count):
        left, right = sorted((root(first), root(second)))
        parents[left] = parents[right] = node
        sizes.append(sizes[left] + sizes[right])
        lines.append((left, right, gain, sizes[-1]))
    return np.array(lines, float)


def cut(linkage: Matrix, clusters: int) -> Vector:
    """For each leaf, its cluster, numbered from 0 in no set order."""
    count = len(linkage) + 1
    tops = np.arange(2 * count - clusters)
    for step in reversed(range(count - clusters)):
        tops[linkage[step, :2].astype(int)] = tops[count + step]
    return np.unique(tops[:count], return_inverse=True)[1]


def k_means(fetch: Fetch, masses: Vector) -> tuple[Vector, Matrix]:
    """Each point's group among at most `FIRST_GROUPS`, and their centroids. Points are held a block at a time."""
    count, random = len(masses), np.random.default_rng(0)

    def squared_distances(span: slice) -> Vector:
        return np.asarray((fetch(np.arange(span.start, span.stop)) ** 2).sum(axis=1))

    # Half the training points are drawn by inertia, so that a light but distant group still gets a centre.
    squares: list[Vector] = []
    in_batches(squared_distances, squares.append, count, BLOCK, "Sampling")
    inertias = masses * np.concatenate(squares)
    chances = (masses / masses.sum() + inertias / inertias.sum()) / 2
    drawn, repeats = np.unique(random.choice(count, TRAINING_POINTS, p=chances), return_counts=True)
    sample, weights = fetch(drawn), repeats * masses[drawn] / chances[drawn]
    centres = sample[random.choice(len(drawn), min(FIRST_GROUPS, len(drawn)), replace=False, p=repeats / repeats.sum())]
    for _ in range(TRAINING_ROUNDS):
        centres = _regrouped(sample.__getitem__, weights, centres)[1]
    return _regrouped(fetch, masses, centres)


def _regrouped(fetch: Fetch, masses: Vector, centres: Matrix) -> tuple[Vector, Matrix]:
    """One round of Lloyd's algorithm. Centres that attract no point are dropped."""
    groups, sums = np.empty(len(masses), np.int32), np.zeros_like(centres)
    lifted = np.vstack([centres.T, -(centres**2).sum(axis=1) / 2])

    def work(span: slice) -> Matrix:
        points = fetch(np.arange(span.start, span.stop))
        parts = np.array_split(np.column_stack([points, np.ones(len(points))]), 64)
        groups[span] = np.concatenate([(part @ lifted).argmax(axis=1) for part in parts])
        return group_sums(groups[span], len(centres), points, masses[span])

    in_batches(work, sums.__iadd__, len(masses), BLOCK, "Grouping")
    totals = np.bincount(groups, masses, len(centres))
    return (np.cumsum(totals > 0, dtype=np.int32) - 1)[groups], ratio(sums, totals[:, None])[totals > 0]


def lloyd(points: Matrix, masses: Vector, groups: Vector) -> Vector:
    """Move each point to the nearest centre and the centres to their points, until no point moves (Lloyd 1982).

    A point is looked at again only once the centres have moved far enough to matter to it. A round that would leave
    a cluster empty is not made.
    """
    size, groups, margins = int(groups.max()) + 1, groups.copy(), np.zeros(len(points))
    totals, sums = np.bincount(groups, masses, size), group_sums(groups, size, points, masses)
    counts, centres = np.bincount(groups, minlength=size), sums / totals[:, None]
    for _ in range(MOST_ROUNDS):
        doubtful = np.flatnonzero(margins <= 1e-12)
        best, margins[doubtful] = nearest(points[doubtful], centres)
        moving, best = doubtful[best != groups[doubtful]], best[best != groups[doubtful]]
        counts = counts + np.bincount(best, minlength=size) - np.bincount(groups[moving], minlength=size)
        if not len(moving) or not counts.all():
            break
        for sign, own in ((-1, groups[moving]), (1, best)):
            totals += sign * np.bincount(own, masses[moving], size)
            sums += sign * group_sums(own, size, points[moving], masses[moving])
        groups[moving], before, centres = best, centres, sums / totals[:, None]
        margins -= 2 * np.linalg.norm(centres - before, axis=1).max()
    return groups

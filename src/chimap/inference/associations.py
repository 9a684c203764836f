"""What the table itself says of each pair of points, and whether the map agrees."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector, chosen_dimensions, largest, ratio, spans
from chimap.errors import InputError, check_memory, check_whole, warn
from chimap.inference.vtests import likelihood_root
from chimap.notes import Note
from chimap.sampling.verdict import LEVEL
from chimap.solutions import Pairs, Solution
from chimap.wording import text

MOST_PARTNERS = 3
BLOCK_CELLS = 2**21

Namer: TypeAlias = Callable[[Hashable, int], str]
"""The name to show for a label, given its side."""


def own_name(label: Hashable, side: int) -> str:
    return text(label)


class Partner(NamedTuple):
    """A point that shares more cases with another than chance explains."""

    position: int
    strength: float
    ratio: float
    """Observed over expected."""


def partners(solution: Solution, side: int, positions: Iterable[int], name: Namer = own_name) -> list[str]:
    """For points of the rows (0) or columns (1): their strongest partners in the table, as text, or ""."""
    wanted, pairs = np.fromiter(positions, int), solution.pairs(side)
    if pairs is None:
        return [""] * len(wanted)
    chosen = list(strongest(pairs, wanted))
    labels = iter(pairs.others.cloud.labels[[partner.position for own in chosen for partner in own]])
    other = side if pairs.own is pairs.others else 1 - side
    return [
        ", ".join(f"{name(next(labels), other)} ({times(partner.ratio)} expected)" for partner in own) for own in chosen
    ]


def times(factor: float) -> str:
    """A ratio above 1, with digits enough to tell it from 1: "2.4×", "1.03×"."""
    digits = 0 if factor >= 9.95 else 1 if factor >= 1.15 else max(2, 1 - int(np.log10(factor - 1)))
    return f"{factor:,.{digits}f}×"


def strongest(pairs: Pairs, positions: Vector) -> Iterator[list[Partner]]:
    """The partners of each point, strongest first.

    Where the number of cases is known, a point that has no real partner is given one about 5% of the time.
    """
    own, others = pairs.own, pairs.others
    least, most = 1e-7, 1.0
    if pairs.sizes is not None:
        most = pairs.sizes.max() ** 0.5
        least = max(least * most, -NormalDist().inv_cdf(LEVEL / len(others.shares)))
    for block in spans(slice(0, len(positions)), int(max(64, BLOCK_CELLS // pairs.line_cost))):
        joint = pairs.joint(positions[block])
        for line, position in enumerate(positions[block]):
            at: Vector
            if isinstance(joint, np.ndarray):
                at = np.flatnonzero(joint[line])
                shared = joint[line, at]
            else:
                cells = slice(*joint.indptr[line : line + 2])
                at, shared = joint.indices[cells], joint.data[cells]
            share, theirs = own.shares[position], others.shares[at]
            # A cheap screen, so that few cells need logarithms.
            kept = shared - share * theirs > least / most / 2 * _null_deviation(share, theirs)
            kept &= others.variables[at] != own.variables[position]
            at, shared, theirs = at[kept], shared[kept], theirs[kept]
            strengths = _strength(shared, share, theirs, pairs.sizes_of(position, at))
            best = [k for k in largest(strengths, MOST_PARTNERS) if strengths[k] > least]
            yield [Partner(int(at[k]), strengths[k], shared[k] / (share * theirs[k])) for k in best]


def _strength(joint: Vector, first: Matrix, second: Matrix, sizes: Matrix | float) -> Vector:
    """What every list of pairs is ranked by: the signed root of the likelihood-ratio test of their 2 × 2 table."""
    return np.asarray(likelihood_root(joint, first, second) * np.sqrt(np.nan_to_num(sizes, nan=1)))


def _null_deviation(first: Matrix, second: Matrix) -> Matrix:
    """The standard deviation of one case's part in observed less expected, under independence."""
    return np.asarray(np.sqrt(first * abs(1 - first) * second * abs(1 - second)))


def examined(solution: Solution, dims: Iterable[int] | None) -> list[int]:
    """`chosen_dimensions`, or an error if there are none."""
    kept = len(solution.eigenvalues)
    chosen = chosen_dimensions(dims, kept)
    if not chosen:
        raise InputError("empty_dims") if kept else InputError("no_dimensions", verb="examine")
    return chosen


def contributing(cloud: Cloud, dims: list[int], most: int) -> Vector:
    """The positions, in order, of the points that contribute most to some dimensions."""
    check_whole("max_points", most)
    return np.sort(largest(cloud.contributions(dims).sum(axis=1), most))


def associations(solution: Solution, singular: Vector, dims: Iterable[int] | None, max_points: int) -> pd.DataFrame:
    """Each pair as the table has it and as some dimensions imply it, strongest first.

    `singular` holds what each dimension multiplies the product of two standard coordinates by.
    """
    chosen = examined(solution, dims)
    pairs = solution.required(solution.pairs(0) or solution.pairs(1))
    clouds = pairs.own.cloud, pairs.others.cloud
    rows, columns = (contributing(cloud, chosen, max_points) for cloud in clouds)
    check_memory(24 * len(rows) * len(columns), "too_many_pairs")
    if len(rows) < len(clouds[0]) or len(columns) < len(clouds[1]):
        warn([Note("few_paired", count=max_points)])
    down, across = np.nonzero(pairs.own.variables[rows, None] < pairs.others.variables[columns])
    blocks = (pairs.joint(rows[span])[:, columns] for span in spans(slice(0, len(rows)), 64))
    joint = np.vstack([block if isinstance(block, np.ndarray) else block.toarray() for block in blocks])[down, across]
    left = clouds[0].take(rows).standard_coordinates[:, chosen]
    right = clouds[1].take(columns).standard_coordinates[:, chosen]
    implied = np.maximum(1 + left * singular[chosen] @ right.T, 0)[down, across]
    first, second = pairs.own.shares[rows[down]], pairs.others.shares[columns[across]]
    expected, spread = first * second, _null_deviation(first, second)
    seen, shown = ratio(joint - expected, spread), ratio(expected * (implied - 1), spread)
    sizes = pairs.sizes_of(rows[down], columns[across])
    root, noise = np.sqrt(sizes), np.sqrt((seen**2).sum() / max(1, len(seen)))
    if pairs.sizes is not None:
        # A cell varies with the count that it holds, which may be far above the count of independence.
        noise = 2 / root * np.sqrt(np.maximum(1, np.maximum(joint / expected, implied)))
    frame = pd.DataFrame(
        {
            "row": clouds[0].labels[rows].to_flat_index()[down],
            "column": clouds[1].labels[columns].to_flat_index()[across],
            "observed": pairs.total * joint,
            "expected": pairs.total * expected,
            "ratio": joint / expected,
            "adjusted_residual": root * seen,
            "implied_ratio": implied,
            "misleading": abs(seen - shown) > np.maximum(noise, np.maximum(abs(seen), abs(shown)) / 2),
        }
    )
    order = np.argsort(-abs(_strength(joint, first, second, sizes)).round(9), kind="stable")
    return frame.iloc[order].reset_index(drop=True)

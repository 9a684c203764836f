"""The data behind the pairs of points on a map: cells of the table in CA, and of the Burt table in MCA."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector
from chimap.errors import InputError
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution
from chimap.methods.solution import Solution
from chimap.methods.twoway import TableSolution
from chimap.records.burt import ExplicitBurt, ImplicitBurt


@dataclass(frozen=True, eq=False)
class Points:
    """One side of the pairs, in the order of its cloud."""

    labels: pd.Index
    shares: Vector
    """Of the cases."""
    places: Vector
    """In the table."""
    variables: Vector
    """Two points of the same variable make no pair."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """How many cases each of some points shares with each of the others."""

    own: Points
    others: Points
    fetch: Callable[[Vector], Any]
    """Whole lines of the table, dense or sparse, by their places."""
    stored_total: float
    """What all the cases add up to in those lines."""
    sample_size: float | None
    line_cost: float
    """About how many numbers fetching a line visits."""

    def joint(self, positions: Vector) -> Any:
        """The share of the cases in each pair, for some of `own`. It is sparse where the table is."""
        lines = self.fetch(self.own.places[positions])
        if lines.shape[1] > len(self.others.places):
            lines = lines[:, self.others.places]
        return lines / self.stored_total


def pairs_of(solution: Solution, side: int) -> Pairs | None:
    """The pairs of the rows (0) or columns (1) of a solution, or None where it holds no table for them."""
    if isinstance(solution, MCASolution) and side == 1 and solution.burt is not None:
        burt, places = solution.burt, np.flatnonzero(solution.active)
        variables = np.searchsorted(solution.offsets, places, "right")
        points = Points(solution.columns.labels, solution.shares[places], places, variables)
        cost = len(solution.shares) if isinstance(burt, ExplicitBurt) else burt.indicator.stored / 100
        return Pairs(points, points, partial(_burt_lines, burt), solution.weight, solution.sample_size, cost)
    if not isinstance(solution, TableSolution) or solution.table is None:
        return None
    sides = []
    for axis, table in enumerate((solution.table, solution.table.T)):
        places = np.arange(table.shape[0])[solution.shown(axis) if isinstance(solution, CASolution) else slice(None)]
        sides.append(Points(table.rows[places], table.row_masses[places], places, np.broadcast_to(axis, len(places))))
    table = solution.table.T if side else solution.table
    values, cost = table.cells.values, table.cells.stored / table.shape[0]
    return Pairs(sides[side], sides[1 - side], values.__getitem__, table.row_sums.sum(), solution.sample_size, cost)


def held_burt(solution: MCASolution) -> ExplicitBurt | ImplicitBurt:
    """The Burt table, or an error that says why there is none."""
    if solution.burt is None:
        raise InputError(
            "This needs the Burt table, and the model was saved without it. Save it with individuals=True."
        )
    return solution.burt


def _burt_lines(burt: ExplicitBurt | ImplicitBurt, places: Vector) -> Any:
    if isinstance(burt, ExplicitBurt):
        return burt.table[places]
    answers = burt.indicator
    if 20 * answers.stored < answers.shape[0] * answers.shape[1]:
        return (answers.values[:, places].T * burt.weights).tocsr() @ answers.values

    def work(rows: slice) -> Any:
        block = answers.block(rows)
        return block[:, places].T * burt.weights[rows] @ block

    return answers.sum_parts(work)


def likelihood_root(joint: Matrix, first: Matrix, second: Matrix) -> Matrix:
    """The signed root of G² / n for the 2 × 2 table with these shares.

    Times √n it is near the adjusted residual, but one case in a cell that expected few does not make it huge.
    """
    excess, total = joint - first * second, 0.0
    for own, other, sign in (
        (first, second, 1),
        (first, 1 - second, -1),
        (1 - first, second, -1),
        (1 - first, 1 - second, 1),
    ):
        expected = np.maximum(own * other, 1e-300)
        change = np.maximum(sign * excess / expected, np.nextafter(-1, 0))
        total = total + expected * ((1 + change) * np.log1p(change) - change)
    return np.asarray(np.sign(excess) * np.sqrt(2 * np.maximum(total, 0)))

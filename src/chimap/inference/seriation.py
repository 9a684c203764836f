"""A table in the order of a dimension."""

from __future__ import annotations

import numpy as np

from chimap.engine import dimension_positions
from chimap.solutions.table import TableSolution
from chimap.tables import Table
from chimap.tables.downweighting import unweighted


def in_order(solution: TableSolution, dim: int) -> Table:
    """The rows and the columns of the map, each from the lowest coordinate to the highest. Ties stay as they were."""
    (at,), table = dimension_positions([dim], len(solution.eigenvalues)), solution.held_table
    orders = []
    for axis, cloud in enumerate((solution.rows, solution.columns)):
        places = np.arange(table.shape[axis])[solution.shown(axis)]
        orders.append(places[np.argsort(cloud.coordinates[:, at].round(12), kind="stable")])
    return unweighted(table, solution.downweights).take(*orders)

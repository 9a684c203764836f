"""The points that make some dimensions, in a table that is compact enough for a paper."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from chimap.solutions import Solution
from chimap.wording import text

MOST_LINES = 40
"""Of a set with more points, only so many are listed: those that contribute most."""


class Contributors(NamedTuple):
    """The rows, the columns, or the levels of one variable."""

    heading: str
    figures: pd.DataFrame
    among: int
    """The number of points among which the contributions are shared."""


def contributors(solution: Solution, dims: list[int]) -> Iterator[Contributors]:
    rows = None if solution.personal else solution.held_rows
    for own in [*([] if rows is None else [solution.row_set(rows)]), solution.contributors()]:
        cloud, masses = own.cloud, own.cloud.mass.to_numpy()
        columns = {"mass": 100 * masses} if masses.sum() < 1 + 1e-9 else {}
        for dim in dims:
            columns[f"coordinate_{dim + 1}"] = cloud.coordinates[:, dim]
            columns[f"contribution_{dim + 1}"] = 100 * cloud.contributions([dim])[:, 0]
        kept = cloud.leading(dims, MOST_LINES)
        levels = bool(own.side) and solution.factors is not None
        pairs = [label if levels and isinstance(label, tuple) else (own.title, label) for label in cloud.labels[kept]]
        figures = pd.DataFrame(columns, range(len(cloud))).iloc[kept].set_axis([text(label) for _, label in pairs])
        for heading, part in figures.groupby(np.array([text(own) for own, _ in pairs], object), sort=False):
            yield Contributors(str(heading), part, len(cloud))


def contribution_table(solution: Solution, dims: list[int]) -> pd.DataFrame:
    """By set or variable, and by point: the mass, coordinates and contributions, with shares in per cent."""
    return as_table(list(contributors(solution, dims)))


def as_table(parts: list[Contributors]) -> pd.DataFrame:
    return pd.concat([own.figures for own in parts], keys=[own.heading for own in parts], names=["set", "point"])

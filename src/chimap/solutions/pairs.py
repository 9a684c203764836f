"""The data behind the pairs of points on a map: cells of a table, or of a Burt table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.cloud import Cloud

if TYPE_CHECKING:
    from scipy import sparse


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
    sample_size: float | None
    line_cost: float
    """About how many numbers fetching a line visits."""

    def joint(self, positions: Vector) -> Matrix | sparse.csr_array:
        """The share of the cases in each pair, for some of `own`. It is sparse where the table is."""
        lines = self.fetch(self.own.places[positions])
        if lines.shape[1] > len(self.others.places):
            lines = lines[:, self.others.places]
        return lines / self.stored_total if isinstance(lines, np.ndarray) else (lines / self.stored_total).tocsr()

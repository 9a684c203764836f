"""Less weight for rare species (Hill 1979)."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.frames import is_sparse
from chimap.tables.active import Active
from chimap.tables.table import Table

FRACTION = 5


def downweighted(active: Active) -> Active:
    """A column that occurs under a fifth as often as the commonest is scaled down in proportion.

    It occurs (Σy)² / Σy² times in effect. New rows are scaled in the same way, as percentages are by their base.
    """
    if active.lines is not None:
        raise InputError("downweight_design")
    table, extra = active.table, active.supplementary[0]
    values: Any = table.cells.values.astype(float)
    occurrences = table.column_sums**2 / np.asarray((values * values).sum(axis=0))
    weights = np.minimum(1, FRACTION * occurrences / occurrences.max())
    return replace(
        active,
        table=_scaled(table, weights),
        supplementary=(extra and _scaled(extra, weights), active.supplementary[1]),
        sample_size=active.sample_size if weights.min() == 1 else None,
        bases=(active.bases[0], weights if active.bases[1] is None else weights * active.bases[1]),
        downweights=weights,
    )


def unweighted(table: Table, weights: Vector | None) -> Table:
    """The cells as they were before `downweighted`. Whole numbers come back whole."""
    if weights is None:
        return table
    table = _scaled(table, 1 / weights)
    values: Any = table.cells.values
    cells = values.data if is_sparse(values) else values
    if np.allclose(cells, cells.round(), rtol=1e-12, atol=0):
        return Table.of(np.rint(values), table.rows, table.columns, table.unit)
    return table


def _scaled(table: Table, weights: Vector) -> Table:
    values = table.cells.values * weights
    return Table.of(values.tocsr() if is_sparse(values) else values, table.rows, table.columns, table.unit)

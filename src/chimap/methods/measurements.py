"""Individuals by numeric variables."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.files.file import Cells, as_file
from chimap.labels import Labels, as_list
from chimap.records.opening import open_records
from chimap.records.roles import assign_roles
from chimap.tables.cells import as_cells


def measurements(
    data: Any, columns: Labels | None, exclude: Labels, row_labels: Hashable | None, weights: Any
) -> tuple[Cells, Any]:
    """Individuals by numeric variables, and their weights, which may be given as the name of a column."""
    by_name = weights is not None and not isinstance(weights, dict) and np.ndim(weights) == 0
    if as_file(data) is None and columns is None and row_labels is None and not as_list(exclude) and not by_name:
        return as_cells(data), weights
    records = open_records(data, whole=True)
    assert records.held is not None
    lines, weight = records.held, records.named([weights])[0] if by_name else None
    roles = assign_roles(records, columns=columns, exclude=exclude, weight=weight, row_labels=row_labels)
    frame = pd.DataFrame({name: lines.series(name).array for name in roles.active}, lines.labels(roles.row_labels))
    cells, where = as_cells(frame), lines.batch.where
    located = where and (lambda row, column: where(row, cells.columns[column]))
    return replace(cells, notes=lines.batch.notes, where=located), lines.numbers(weight) if by_name else weights

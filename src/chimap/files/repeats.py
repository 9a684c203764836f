"""Rows or columns of a table that have the same label."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from chimap.files.file import Cells
from chimap.labels import object_index


def without_repeats(cells: Cells, repeats: str) -> Cells:
    """With such lines added together, or kept apart by a number."""
    if repeats == "ask" or (cells.rows.is_unique and cells.columns.is_unique):
        return cells
    values = np.asarray(cells.values)
    # A sum would hide a cell that is empty or negative, and its place in the file.
    if repeats == "keep" or not (values >= 0).all():
        return replace(cells, rows=_numbered(cells.rows), columns=_numbered(cells.columns))
    frame = pd.DataFrame(values, cells.rows, cells.columns)
    summed = frame.groupby(level=0, sort=False).sum().T.groupby(level=0, sort=False).sum().T
    return replace(cells, values=summed.to_numpy(), rows=summed.index, columns=summed.columns, where=None)


def _numbered(labels: pd.Index) -> pd.Index:
    """Oak, Oak (2), Oak (3)."""
    if labels.is_unique:
        return labels
    taken, uses, numbered = set(labels), Counter[object](), []
    for label in labels.tolist():
        uses[label] += 1
        while uses[label] > 1 and f"{label} ({uses[label]})" in taken:
            uses[label] += 1
        numbered.append(label if uses[label] == 1 else f"{label} ({uses[label]})")
    return object_index(numbered).rename(labels.name)

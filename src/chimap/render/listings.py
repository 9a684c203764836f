"""The report's full tables: the sheets of the workbook, cut to what a page can hold."""

from __future__ import annotations

import numpy as np
import pandas as pd

from chimap.engine.arrays import Vector, largest
from chimap.layout import Grid, Section
from chimap.scene.selection import plane
from chimap.scene.style import short
from chimap.solutions.base import Solution
from chimap.solutions.display import ValueTable
from chimap.summary.sheets import sheets

MOST_LINES, MOST_DIMENSIONS = 300, 5
_SHORT = {"contribution": "ctr", "principal": "coord", "v_test": "v", "eta2": "η²", "r2": "r²"}


def full_tables(solution: Solution) -> list[Section]:
    """One section for each sheet."""
    tables, rows = sheets(solution), solution.held_rows
    if rows is not None and all(table.name != "rows" for table in tables):
        frame = rows.take(rows.leading(plane(solution, (1, 2)), MOST_LINES)).to_frame()
        tables.append(ValueTable("rows", frame, solution.row_set(rows).title))
    return [
        _table(title, frame, solution.row_count if name == "rows" else len(frame))
        for name, frame, title, _ in tables
        if frame.size
    ]


def _table(title: str, frame: pd.DataFrame, count: int) -> Section:
    """`frame` holds some or all of `count` lines."""
    parts = [str(column).rpartition("_") for column in frame.columns]
    dims = np.array([int(tail) if tail.isdigit() else 0 for _, _, tail in parts])
    # Standard coordinates follow from the principal ones, and would push the rest off a printed page.
    wanted = (dims <= MOST_DIMENSIONS) & np.array([head != "standard" for head, _, _ in parts])
    order = np.flatnonzero(wanted)[np.argsort(dims[wanted], kind="stable")]
    cuts = [f"the first {MOST_DIMENSIONS} of {dims.max():,} dimensions"] * bool(dims.max() > MOST_DIMENSIONS)
    values = frame.to_numpy(float)[:, order]
    lines = np.arange(len(frame))
    if count > MOST_LINES:
        leading = frame.filter(regex="^contribution_[12]$")
        if not leading.shape[1]:
            leading = frame.filter(regex="_[12]$") ** 2
        lines = np.sort(largest(leading.to_numpy().sum(axis=1), MOST_LINES)) if leading.shape[1] else lines[:MOST_LINES]
        cuts.append(f"the {MOST_LINES} of {count:,} lines that matter most to dimensions 1 and 2")
    columns = [_written(values[lines, at], str(frame.columns[column])) for at, column in enumerate(order)]
    rows = list(zip(map(short, frame.index[lines]), *columns, strict=True))
    header = [
        f"{_SHORT.get(parts[at][0], parts[at][0])} {dims[at]}" if dims[at] else str(frame.columns[at]).replace("_", " ")
        for at in order
    ]
    breaks = (np.flatnonzero(np.diff(dims[order], prepend=-1)) + 1).tolist()
    footnote = f"Shown: {'; '.join(cuts)}. The workbook and write_rows give the rest." if cuts else ""
    return Section("points", title, grid=Grid(["", *header], rows, breaks), footnote=footnote)


def _written(values: Vector, name: str) -> list[str]:
    """A column with one number of decimals, enough for the size of its numbers."""
    size = float(np.nanmax(abs(values), initial=0))
    decimals = max(3, 2 - int(np.floor(np.log10(size or 1)))) + 2 * (name == "eigenvalue")
    if name.startswith("v_test") or "percentage" in name or name == "cumulative":
        decimals = 2
    form = f"z.{decimals}f" if decimals <= 7 and size < 1e7 else "z.3g"
    return ["" if np.isnan(value) else format(value, form) for value in values.tolist()]

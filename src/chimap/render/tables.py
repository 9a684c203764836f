"""The full tables of a report, in the words and units that the map's cards use too."""

from __future__ import annotations

import numpy as np
import pandas as pd

from chimap.engine import Vector, largest
from chimap.layout import Grid, Section
from chimap.scene.selection import plane
from chimap.scene.style import percent
from chimap.solutions import Solution, ValueTable
from chimap.solutions.table import TableSolution
from chimap.summary.sheets import sheets
from chimap.wording import printable, text

MOST_LINES, MOST_DIMENSIONS, MOST_COUNTED = 300, 5, 60
_HEADINGS = {
    "principal": "Coordinate on",
    "contribution": "Contribution to",
    "cos2": "Quality on",
    "correlation": "Correlation with",
    "v_test": "V-test on",
    "eta2": "η² on",
    "r2": "r² on",
}


def heading(column: str) -> str:
    """For the name of an exported column, such as cos2_1."""
    kind, _, dim = column.rpartition("_")
    return f"{_HEADINGS.get(kind, kind)} {dim}" if dim.isdigit() else column.replace("_", " ").capitalize()


def is_share(column: str) -> bool:
    return column.partition("_")[0] in ("mass", "contribution", "cos2", "quality")


def counts_table(solution: Solution) -> list[Section]:
    """The table that was analysed, or its largest lines."""
    if not isinstance(solution, TableSolution) or (table := solution.table) is None:
        return []
    sides = zip((table.row_sums, table.column_sums), (MOST_LINES, MOST_COUNTED), strict=True)
    part = table.take(*(np.isin(np.arange(len(sums)), largest(sums, most)) for sums, most in sides))
    cells = part.dense()
    form = ",.0f" if table.whole and cells.max() < 1e15 else ",.1f" if 10 <= cells.max() < 1e12 else ".3g"
    rows = [
        [printable(text(label)), *(format(own, form) for own in line)]
        for label, line in zip(part.rows, cells.tolist(), strict=True)
    ]
    grid = Grid([text(table.rows.name or ""), *(printable(text(own)) for own in part.columns)], rows, (1,))
    cut = "Shown: the largest {:,} by {:,} of a table of {:,} by {:,}.".format(*part.shape, *table.shape)
    title = "The counts" if table.whole else "The cells"
    return [Section("points", title, grid=grid, footnote=cut * (part.shape != table.shape))]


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
    frame = frame.select_dtypes(["number", "bool"])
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
    rows = list(zip((printable(text(own)) for own in frame.index[lines]), *columns, strict=True))
    header = [heading(str(frame.columns[at])) for at in order]
    breaks = (np.flatnonzero(np.diff(dims[order], prepend=-1)) + 1).tolist()
    footnote = f"Shown: {'; '.join(cuts)}. The workbook of this analysis holds more." if cuts else ""
    return Section("points", title, grid=Grid(["", *header], rows, breaks), footnote=footnote)


def _written(values: Vector, name: str) -> list[str]:
    """A column with one number of decimals, enough for the size of its numbers."""
    if is_share(name) and np.nansum(values) < (1 + 1e-9 if name == "mass" else np.inf):
        return ["" if np.isnan(value) else percent(100 * value) for value in values.tolist()]
    size = float(np.nanmax(abs(values), initial=0))
    decimals = max(3, 2 - int(np.floor(np.log10(size or 1)))) + 2 * (name == "eigenvalue")
    if name.startswith("v_test") or "percentage" in name or name == "cumulative":
        decimals = 2
    form = f"z.{decimals}f" if decimals <= 7 and size < 1e7 else "z.3g"
    return ["" if np.isnan(value) else format(value, form) for value in values.tolist()]

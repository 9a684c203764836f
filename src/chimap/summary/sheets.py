"""Every figure and table of a solution, for the workbook, JSON and the report."""

from typing import Any

import numpy as np
import pandas as pd

from chimap.engine import dimension_index
from chimap.notes import Note
from chimap.solutions import Inertias, Solution, ValueTable
from chimap.wording import LabelledName

MOST_ROWS = 100_000
"""Exports leave out the rows of an analysis that has more. `write_rows` writes any number."""


def export_notes(solution: Solution) -> list[Note]:
    """The solution's notes, and one on rows that an export leaves out."""
    if _has_rows(solution):
        return list(solution.notes)
    rows = {"count": solution.row_count, "nouns": solution.nouns[0]}
    return [*solution.notes, Note("rows_withheld" if solution.rows_withheld else "rows_not_exported", **rows)]


def _has_rows(solution: Solution) -> bool:
    return solution.rows_in_memory and solution.row_count <= MOST_ROWS


def sheets(solution: Solution) -> list[ValueTable]:
    """Each table of a solution, by the name that its result gives it, and with a title."""
    first, *others = map(_eigenvalues, solution.inertias())
    tables, points = [first._replace(name="eigenvalues")], [own for own in solution.point_sets() if own.name != "rows"]
    for own in [solution.row_set(solution.rows), *points] if _has_rows(solution) else points:
        frame = own.cloud.principal.add_prefix("correlation_") if own.at_correlations else own.cloud.to_frame()
        tables.append(ValueTable(own.name, frame, own.title))
    for name, frame, title, prefix in solution.value_tables():
        tables.append(ValueTable(name, frame.add_prefix(prefix), title or name.replace("_", " ").capitalize()))
    return tables + others


def _eigenvalues(inertias: Inertias) -> ValueTable:
    values, shares = inertias.eigenvalues, inertias.percentages
    columns = {"eigenvalue": values, "singular_value": np.sqrt(values)}
    if inertias.lengths is not None:
        columns = {"eigenvalue": values, "axis_length": inertias.lengths}
    if inertias.has_percentages:
        columns |= {"percentage": shares, "cumulative": shares.cumsum()}
    if inertias.rates is not None:
        unrated = np.full(len(values) - len(inertias.rates), np.nan)
        columns[f"{inertias.adjustment} percentage"] = np.concatenate([inertias.rates, unrated])
    frame = pd.DataFrame(columns, dimension_index(len(values)), copy=True)
    return ValueTable(f"{inertias.kind}_eigenvalues", frame, f"{inertias.kind} eigenvalues".strip().capitalize())


def variable_labels(solution: Solution) -> dict[str, str]:
    """By name, for the variables that have one."""
    indexes = [
        points.cloud.labels for points in solution.point_sets() if points.name != "rows" or not solution.personal
    ]
    names = [name for own in indexes for name in (own.name, *own.get_level_values(0)[: 5000 * (own.dtype == object)])]
    return {str(name): name.label for name in names if isinstance(name, LabelledName)}


def plain(value: object) -> Any:
    """A label, number, list or frame in the types of strict JSON. Frames take pandas' "split" form."""
    if isinstance(value, pd.DataFrame):
        numbers = all(kind.kind == "f" for kind in value.dtypes) and np.isfinite(value.to_numpy(float)).all()
        data = value.to_numpy(float).tolist() if numbers else plain(value.to_numpy(object).tolist())
        return {"index": plain(value.index.tolist()), "columns": plain(value.columns.tolist()), "data": data}
    if isinstance(value, dict):
        return {str(name): plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(part) for part in value]
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return value if value is None or isinstance(value, int | float) else str(value)


def as_dict(solution: Solution) -> dict[str, Any]:
    """Figures, a list for each value by dimension, the tables and the notes."""
    tables = {table.name: table.frame for table in sheets(solution)}
    by_dimension = tables.pop("eigenvalues").drop(columns="cumulative", errors="ignore")
    lists = {
        f"{name}s".replace(" ", "_").replace("é", "e").lower(): values.dropna().tolist()
        for name, values in by_dimension.items()
    }
    labels = {"variable_labels": own} if (own := variable_labels(solution)) else {}
    return dict(plain({**solution.figures(), **lists, **tables, **labels, "notes": export_notes(solution)}))

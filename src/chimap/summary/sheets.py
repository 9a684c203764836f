"""Every figure and table of a solution, for the workbook, JSON and the report."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine.cloud import Cloud, dimension_index
from chimap.methods.ca import CASolution
from chimap.methods.cca import CCASolution
from chimap.methods.famd import FAMDSolution
from chimap.methods.jca import JCASolution
from chimap.methods.mca import MCASolution
from chimap.methods.nsca import NSCASolution
from chimap.methods.solution import Solution
from chimap.methods.surveys import SurveySolution
from chimap.summary.surveys import adjusted_rates

MOST_ROWS = 100_000
"""Exports leave out the rows of an analysis that has more. `write_rows` writes any number."""


def figures(solution: Solution) -> dict[str, Any]:
    """The single numbers of a solution, by the names that its result gives them."""

    def named(owner: object, names: str) -> dict[str, Any]:
        return {name: getattr(owner, name) for name in names.split()}

    found = named(solution, "method total_inertia row_count")
    if isinstance(solution, CASolution):
        found |= named(solution.test, "n chi2 df p_value cramers_v")
    elif isinstance(solution, NSCASolution):
        found |= named(solution, "tau p_value")
    elif isinstance(solution, CCASolution):
        found |= named(solution, "constrained_inertia conditional_inertia unconstrained_inertia df_model df_residual")
        found["pseudo_f"] = solution.pseudo_f(solution.constrained_inertia, solution.df_model)
    elif isinstance(solution, SurveySolution):
        own = {MCASolution: "inertia", JCASolution: "explained off_diagonal_inertia"}.get(type(solution), "")
        found |= named(solution, f"sample_size {own}")
    return found


def export_notes(solution: Solution) -> list[str]:
    """The solution's notes, and one on rows that an export leaves out."""
    if _has_rows(solution) or solution.rows_withheld:
        return list(solution.notes)
    return [
        *solution.notes,
        f"The {solution.row_count:,} {solution.nouns[0]} are not in this export. "
        "Write them with write_rows, or with -o FILE.parquet.",
    ]


def _has_rows(solution: Solution) -> bool:
    return solution.rows_in_memory and solution.row_count <= MOST_ROWS


def sheets(solution: Solution) -> dict[str, pd.DataFrame]:
    """Each table of a solution, by the name that its result gives it."""
    found = {"eigenvalues": _eigenvalues(solution.eigenvalues, solution.total_inertia)}
    if _has_rows(solution):
        found["rows"] = solution.rows.to_frame()
    for field in fields(solution):
        if isinstance(cloud := getattr(solution, field.name), Cloud) and field.name not in ("held_rows", "categories"):
            at_correlations = field.name in ("numeric", "biplot")
            found[field.name] = cloud.correlation.add_prefix("correlation_") if at_correlations else cloud.to_frame()
    dims = dimension_index(len(solution.eigenvalues))
    if isinstance(solution, MCASolution):
        found["eta2"] = pd.DataFrame(solution.eta2, solution.names, dims).add_prefix("eta2_")
        if rates := adjusted_rates(solution):
            found["eigenvalues"][f"{rates[0]} percentage"] = pd.Series(rates[1], dims[: len(rates[1])])
    elif isinstance(solution, FAMDSolution):
        found["variables"] = pd.DataFrame(solution.r2, solution.variable_names, dims).add_prefix("r2_")
    elif isinstance(solution, JCASolution):
        found["eigenvalues"] = found["eigenvalues"][["eigenvalue", "singular_value"]]
        found["columns"]["quality"] = solution.columns.quality().to_numpy()
    elif isinstance(solution, CCASolution):
        found["unconstrained_eigenvalues"] = _eigenvalues(
            solution.unconstrained.columns.eigenvalues, solution.total_inertia
        )
        found["variance_inflation"] = pd.DataFrame(
            {"variance_inflation": solution.variance_inflation}, solution.predictors.labels
        )
    return found


def _eigenvalues(values: Any, total: float) -> pd.DataFrame:
    shares = 100 * values / (total or 1)
    columns = {
        "eigenvalue": values,
        "singular_value": np.sqrt(values),
        "percentage": shares,
        "cumulative": shares.cumsum(),
    }
    return pd.DataFrame(columns, dimension_index(len(values)), copy=True)


def plain(value: Any) -> Any:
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
    return value if value is None or isinstance(value, str | int | float) else str(value)


def as_dict(solution: Solution) -> dict[str, Any]:
    """Figures, a list for each value by dimension, the tables and the notes."""
    tables = sheets(solution)
    by_dimension = tables.pop("eigenvalues").drop(columns="cumulative", errors="ignore")
    lists = {
        f"{name}s".replace(" ", "_").replace("é", "e").lower(): values.dropna().tolist()
        for name, values in by_dimension.items()
    }
    found: dict[str, Any] = plain({**figures(solution), **lists, **tables, "notes": export_notes(solution)})
    return found

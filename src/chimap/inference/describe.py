"""What characterises a dimension, strongest first."""

from __future__ import annotations

import numpy as np
import pandas as pd

from chimap.engine.arrays import Vector, ratio
from chimap.engine.cloud import Cloud, dimension_positions
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution


def describe(solution: CASolution | MCASolution, dim: int) -> dict[str, pd.DataFrame]:
    """Frames by name: `rows` and `columns` for a table; `variables`, `categories` and `numeric` for a survey."""
    (at,) = dimension_positions([dim], len(solution.eigenvalues))
    if isinstance(solution, CASolution):
        rows = None if solution.rows_withheld else solution.rows
        return {"rows": _contributors(rows, at), "columns": _contributors(solution.columns, at)}
    return {
        "variables": _variables(solution, at),
        "categories": _categories(solution, at),
        "numeric": _numeric(solution, at),
    }


def category_roles(solution: MCASolution) -> Vector:
    """For each category: "active", "passive" or "supplementary"."""
    own = np.arange(len(solution.active)) < solution.offsets[len(solution.active_variables)]
    return np.where(solution.active, "active", np.where(own, "passive", "supplementary"))


def _contributors(cloud: Cloud | None, at: int) -> pd.DataFrame:
    """The points that contribute at least the average."""
    names = ["side", "coordinate", "contribution", "cos2", "mass"]
    if cloud is None:
        return pd.DataFrame(columns=names)
    contributions = cloud.mass.to_numpy() * cloud.coordinates[:, at] ** 2 / cloud.eigenvalues[at]
    above = np.flatnonzero(contributions * len(cloud) > 1 - 1e-6)
    order = above[np.argsort(-contributions[above].round(12), kind="stable")]
    points = cloud.take(order)
    along = points.coordinates[:, at]
    values = (
        np.where(along < 0, "negative", "positive"),
        along,
        contributions[order],
        points.cos2[at + 1],
        points.masses,
    )
    return pd.DataFrame(dict(zip(names, map(np.array, values), strict=True)), points.labels.view())


def _f_tail(shares: Vector, between: Vector | int, n: float) -> Vector:
    """The p-value of the F test that so many degrees of freedom explain this share of the variance of `n` cases."""
    from scipy.special import betainc

    within = n - 1 - np.asarray(between, float)
    tails = betainc(np.maximum(within, 1e-9) / 2, np.divide(between, 2), np.clip(1 - shares, 0, 1))
    return np.where(within > 0, tails, np.nan)


def _ranked(frame: pd.DataFrame, effects: Vector) -> pd.DataFrame:
    """By p-value, and by effect among those too small to tell apart."""
    return frame.iloc[np.lexsort((-effects.round(12), frame["p_value"].to_numpy(np.float64).clip(1e-300)))]


def _variables(solution: MCASolution, at: int) -> pd.DataFrame:
    eta2, count = solution.eta2[:, at], len(solution.variables)
    columns = {
        "eta2": eta2,
        "p_value": _f_tail(eta2, np.diff(solution.offsets) - 1, solution.sample_size),
        "role": np.where(np.arange(count) < len(solution.active_variables), "active", "supplementary"),
    }
    return _ranked(pd.DataFrame(columns, solution.names), eta2)


def _categories(solution: MCASolution, at: int) -> pd.DataFrame:
    cloud, sizes = solution.categories, np.diff(solution.offsets)
    means = cloud.coordinates[:, at] * np.sqrt(cloud.eigenvalues[at])
    r2 = ratio(solution.shares * cloud.coordinates[:, at] ** 2, 1 - solution.shares)
    columns = {
        "estimate": means - np.repeat(np.add.reduceat(means, solution.offsets[:-1]) / sizes, sizes),
        "v_test": cloud.v_test[at + 1].to_numpy(),
        "p_value": _f_tail(r2, 1, solution.sample_size),
        "role": category_roles(solution),
    }
    return pd.DataFrame(columns, cloud.labels.view()).iloc[np.argsort(-r2.round(12), kind="stable")]


def _numeric(solution: MCASolution, at: int) -> pd.DataFrame:
    cloud = Cloud.empty(solution.eigenvalues) if solution.numeric is None else solution.numeric
    correlations = np.array(cloud.coordinates[:, at])
    columns = {"correlation": correlations, "p_value": _f_tail(correlations**2, 1, solution.sample_size)}
    return _ranked(pd.DataFrame(columns, cloud.labels.view()), abs(correlations))

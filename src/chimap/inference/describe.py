"""What characterises a dimension, strongest first."""

import numpy as np
import pandas as pd

from chimap.engine import CategoryCloud, Cloud, Matrix, NumericCloud, Vector, dimension_positions, ratio
from chimap.labels import find, object_index
from chimap.solutions import Factors, PointSet, Solution


def describe(solution: Solution, dim: int) -> dict[str, pd.DataFrame]:
    """Frames by name: `variables`, `categories` and `numeric` where rows are individuals, else `rows` and `columns`."""
    (at,) = dimension_positions([dim], len(solution.eigenvalues))
    factors, n = solution.factors, solution.sample_size or np.nan
    numbers = [points for points in solution.point_sets() if points.cloud.kind == "numbers"]
    frames = {}
    if factors is not None and factors.means is not None and factors.variables:
        frames = _of_factors(factors, factors.means, at, solution.contributors().cloud)
    if frames or (numbers and solution.personal):
        return frames | {"numeric": _of_numbers(numbers, at, n, solution.number_sizes)}
    frames = {} if solution.rows_withheld else {"rows": _contributors(solution.rows, at)}
    frames["columns"] = _contributors(solution.columns, at)
    return frames | ({"numeric": _of_numbers(numbers, at, np.nan, None)} if numbers else {})


def _contributors(cloud: Cloud, at: int) -> pd.DataFrame:
    """The points that contribute at least the average."""
    contributions = cloud.contributions([at])[:, 0]
    above = np.flatnonzero(contributions * len(cloud) > 1 - 1e-6)
    order = above[np.argsort(-contributions[above].round(12), kind="stable")]
    points = cloud.take(order)
    along, cos2 = points.coordinates[:, at], points.qualities_in([at])
    columns = {"side": np.where(along < 0, "negative", "positive"), "coordinate": along}
    figures = {"contribution": contributions[order], "cos2": np.nan if cos2 is None else cos2, "mass": points.masses}
    return pd.DataFrame(columns | figures, points.labels.view(), copy=True)


def _f_tail(shares: Vector, between: Vector | int, n: Vector | float) -> Vector:
    """The p-value of the F test that so many degrees of freedom explain this share of the variance of `n` cases."""
    from scipy.special import betainc

    within = n - 1 - np.asarray(between, float)
    tails = betainc(np.maximum(within, 1e-9) / 2, np.divide(between, 2), np.clip(1 - shares, 0, 1))
    return np.where(within > 0, tails, np.nan)


def _ranked(frame: pd.DataFrame, effects: Vector) -> pd.DataFrame:
    """By p-value, and by effect among those too small to tell apart."""
    return frame.iloc[np.lexsort((-effects.round(12), frame["p_value"].to_numpy(np.float64).clip(1e-300)))]


def _of_factors(factors: Factors, cloud: CategoryCloud, at: int, active: Cloud) -> dict[str, pd.DataFrame]:
    """The v-tests hold each category's effective sample size. A variable has the mean of their design effects."""
    assert cloud.test_factors is not None
    others, tests = 1 - factors.shares, np.broadcast_to(cloud.test_factors, cloud.coordinates.shape)[:, at]
    n = 1 + ratio(tests**2 * others, factors.shares)
    eta2, starts, sizes = factors.eta2.to_numpy()[:, at], factors.offsets[:-1], np.diff(factors.offsets)
    # In a class of the individuals, a level may have no members.
    levels = np.add.reduceat(1 * (given := factors.shares > 0), starts)
    roles = np.where(np.arange(len(sizes)) < factors.active_count, "active", "supplementary")
    pooled = ratio(levels - 1.0, np.add.reduceat(given * others / n, starts))
    variables = pd.DataFrame({"eta2": eta2, "p_value": _f_tail(eta2, levels - 1, pooled), "role": roles}, factors.names)
    means = cloud.coordinates[:, at] * np.sqrt(cloud.eigenvalues[at])
    r2 = ratio(factors.shares * cloud.coordinates[:, at] ** 2, 1 - factors.shares)
    columns = {
        "estimate": means - np.repeat(np.add.reduceat(means, starts) / levels, sizes),
        "v_test": cloud.v_test[at + 1].to_numpy(),
        "p_value": _f_tail(r2, 1, n),
        "role": factors.roles,
    }
    if factors.active_count:
        places = find(active.labels, cloud.labels)
        parts, low = np.where(places < 0, np.nan, active.contributions([at])[places, 0]), means < 0
        columns |= {"side": np.where(low, "negative", "positive"), "contribution": parts}
        for name, side in (("contribution", True), ("negative", low), ("positive", ~low)):
            variables[name] = np.where(roles == "active", np.add.reduceat(np.nan_to_num(parts) * side, starts), np.nan)
    order = np.argsort(-r2.round(12), kind="stable")
    categories = pd.DataFrame(columns, cloud.labels.view()).iloc[order[given[order]]]
    return {"variables": _ranked(variables, eta2), "categories": categories}


def _of_numbers(sets: list[PointSet], at: int, n: float, sizes: Matrix | None) -> pd.DataFrame:
    """They have a `role` where some are active. The supplementary ones come last, and may have `sizes` of their own."""
    labels = object_index(label for points in sets for label in points.cloud.labels)
    correlations = np.concatenate([[], *(NumericCloud.of(points.cloud).correlation[at + 1] for points in sets)])
    own = np.empty(0) if sizes is None else sizes[:, min(at, sizes.shape[1] - 1)]
    cases = np.concatenate([np.full(len(labels) - len(own), n), own])
    frame = pd.DataFrame({"correlation": correlations, "p_value": _f_tail(correlations**2, 1, cases)}, labels)
    if any(points.role == "active" for points in sets):
        frame["role"] = [points.role for points in sets for _ in range(len(points.cloud))]
    return _ranked(frame, abs(correlations))

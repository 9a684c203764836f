"""How far the plane turns when one point is left out."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.cloud import Cloud
from chimap.errors import warn
from chimap.inference.associations import leading, plane
from chimap.inference.refits import SurveyRefit, TableRefit, indicator_axes, scatter_of
from chimap.inference.runs import batch_size, in_batches
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution

Without = Callable[[Vector], tuple[Matrix, Matrix]]
"""For each of some points: the cosines between the old dimensions and those without it, and their eigenvalues."""


def influence(solution: CASolution | MCASolution, dims: Iterable[int] | None, max_points: int) -> pd.DataFrame:
    """Refit without each of the points that contribute most to some dimensions, most influential first."""
    chosen = plane(solution, dims)
    if isinstance(solution, CASolution):
        refit = TableRefit(solution)
        jobs = [
            (noun, cloud, _without_line(refit, axis, chosen), refit.numbers)
            for axis, (noun, cloud) in enumerate([("row", solution.rows), ("column", solution.columns)])
        ]
        before = solution.eigenvalues[chosen].sum()
    else:
        jobs = [("category", solution.columns, _without_category(solution, chosen), np.inf)]
        if solution.rows_in_memory:
            survey = SurveyRefit.of(solution)
            jobs.append(("individual", solution.rows, _without_individual(survey, chosen), survey.numbers))
        before = solution.indicator_eigenvalues[chosen].sum()
    frames = []
    for noun, cloud, without, numbers in jobs:
        tried = leading(cloud, chosen, max_points)
        if len(tried) < len(cloud) and noun != "individual":
            warn([f"Only the {len(tried):,} {noun} points that contribute most were tried. Raise max_points for more."])
        cosines, eigenvalues = _refitted(without, tried, numbers)
        points = cloud.take(tried)
        columns = {
            "side": noun,
            "point": points.labels.to_flat_index(),
            "mass": points.masses,
            "contribution": points.contribution.to_numpy()[:, chosen].max(axis=1),
            "angle": np.degrees(np.arccos(np.minimum(np.linalg.svd(cosines, compute_uv=False)[:, -1], 1))),
            "inertia_change": eigenvalues.sum(axis=1) / before - 1,
        }
        frames.append(pd.DataFrame(columns))
    frame = pd.concat(frames, ignore_index=True)
    order = np.lexsort((-frame["contribution"].round(9), -frame["angle"].round(3)))
    return frame.iloc[order].reset_index(drop=True)


def _refitted(without: Without, tried: Vector, numbers: float) -> list[Matrix]:
    parts: list[tuple[Matrix, Matrix]] = []
    in_batches(lambda span: without(tried[span]), parts.append, len(tried), batch_size(numbers), "Leaving out")
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def _cosines(cloud: Cloud, standard: Matrix, dims: list[int], *, centred: bool) -> Matrix:
    """Between a cloud's dimensions and an orthonormal basis of other scores for its points, under its masses."""
    masses = cloud.mass.to_numpy()
    scores = standard[..., dims]
    if centred:
        scores = scores - (masses @ scores)[:, None] / masses.sum()
    basis, lengths, _ = np.linalg.svd(np.sqrt(masses)[:, None] * scores, full_matrices=False)
    old = np.sqrt(masses)[:, None] * cloud.standard_coordinates[:, dims]
    return np.asarray(old.T @ (basis * (lengths[:, None] > 1e-7)))


def _without_line(refit: TableRefit, axis: int, dims: list[int]) -> Without:
    """The plane is compared among the points of the other side, which all remain."""
    solution = refit.solution
    places = np.arange(refit.table.shape[axis])[solution.shown(axis)]
    lines, counts = refit.cells.coords[axis], refit.cells.data
    other, whole = solution.rows if axis else solution.columns, solution.subset[1 - axis] is None

    def without(positions: Vector) -> tuple[Matrix, Matrix]:
        axes = refit.axes(counts * (lines != places[positions, None]), max(dims) + 1)
        return _cosines(other, axes.standard[1 - axis], dims, centred=whole), axes.eigenvalues[:, dims]

    return without


def _without_individual(refit: SurveyRefit, dims: list[int]) -> Without:
    solution = refit.solution

    def without(positions: Vector) -> tuple[Matrix, Matrix]:
        axes = refit.axes(refit.weights * (np.arange(len(refit.weights)) != positions[:, None]), max(dims) + 1)
        whole = solution.passive_columns is None
        return _cosines(solution.columns, axes.standard[0], dims, centred=whole), axes.eigenvalues[:, dims]

    return without


def _without_category(solution: MCASolution, dims: list[int]) -> Without:
    """The category is made passive, and the cosines are the correlations of the individuals' old and new scores."""
    scatter, places = scatter_of(solution), np.flatnonzero(solution.active)
    old = scatter.masses[:, None] * solution.columns.standard_coordinates[:, dims]
    old /= np.sqrt(solution.indicator_eigenvalues[dims])
    count = min(max(dims) + 1, len(places) - 1)

    def without(positions: Vector) -> tuple[Matrix, Matrix]:
        active = solution.active & (np.arange(len(solution.active)) != places[positions[0]])
        axes = indicator_axes(scatter.burt, scatter.weight, active, scatter.questions, count)
        missing = (0, max(dims) + 1 - count)
        values, means = np.pad(axes.eigenvalues, missing)[dims], np.pad(axes.means[0], ((0, 0), missing))[:, dims]
        return (old.T @ ratio(means[solution.active], np.sqrt(values)))[None], values[None]

    return without

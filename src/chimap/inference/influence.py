"""How far the plane turns when one point is left out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector
from chimap.errors import warn
from chimap.inference.associations import contributing, examined
from chimap.inference.refits import Omission, Refit
from chimap.notes import Note
from chimap.sampling.runs import batch_size, in_batches


def influence(refit: Refit, dims: Iterable[int] | None, max_points: int) -> pd.DataFrame:
    """Refit without each of the points that contribute most to some dimensions, most influential first."""
    chosen, frames = examined(refit.solution, dims), []
    before = refit.eigenvalues[chosen].sum()
    for omission in refit.omissions(chosen):
        noun, cloud, tried = omission.noun, omission.cloud, contributing(omission.cloud, chosen, max_points)
        if len(tried) < len(cloud) and (omission.side or not refit.solution.personal):
            warn([Note("few_tried", count=len(tried), noun=noun)])
        cosines, eigenvalues = _refitted(omission, tried)
        points = cloud.take(tried)
        columns = {
            "side": noun,
            "point": points.labels.to_flat_index(),
            "mass": points.masses,
            "contribution": points.contributions(chosen).max(axis=1),
            "angle": np.degrees(np.arccos(np.minimum(np.linalg.svd(cosines, compute_uv=False)[:, -1], 1))),
            "inertia_change": eigenvalues.sum(axis=1) / before - 1,
        }
        frames.append(pd.DataFrame(columns))
    frame = pd.concat(frames, ignore_index=True)
    order = np.lexsort((-frame["contribution"].round(9), -frame["angle"].round(3)))
    return frame.iloc[order].reset_index(drop=True)


def _refitted(omission: Omission, tried: Vector) -> list[Matrix]:
    parts: list[tuple[Matrix, Matrix]] = []
    batch = batch_size(omission.numbers)
    in_batches(lambda span: omission.without(tried[span]), parts.append, len(tried), batch, "Leaving out")
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def plane_cosines(cloud: Cloud, standard: Matrix, dims: list[int], *, centred: bool) -> Matrix:
    """Between a cloud's dimensions and an orthonormal basis of other scores for its points, under its masses."""
    masses = cloud.mass.to_numpy()
    scores = standard[..., dims]
    if centred:
        scores = scores - (masses @ scores)[:, None] / masses.sum()
    basis, lengths, _ = np.linalg.svd(np.sqrt(masses)[:, None] * scores, full_matrices=False)
    old = np.sqrt(masses)[:, None] * cloud.standard_coordinates[:, dims]
    return np.asarray(old.T @ (basis * (lengths[:, None] > 1e-7)))

"""Rao and Scott's (1984) second-order test for a table from a survey, with Thomas and Rao's (1987) F."""

from __future__ import annotations

import numpy as np

from chimap.notes import Note
from chimap.sampling.designs import FilledCells, IndependentUnits
from chimap.sampling.flips import LEAST_UNITS
from chimap.sampling.verdict import Verdict, is_weak

MOST_DF = 400


def rao_scott(design: IndependentUnits, cells: FilledCells, inertia: float) -> Verdict | None:
    """None where a cell is empty, or the units are too few to show how all the cells vary together."""
    from scipy.special import fdtrc

    shape = cells.shape
    df, shares = (shape[0] - 1) * (shape[1] - 1), design.weights
    if len(shares) < shape[0] * shape[1] or df > min(MOST_DF, design.freedom):
        return None
    rows, columns = (np.vstack([np.eye(size - 1), -np.ones(size - 1)]) for size in shape)
    contrasts = np.kron(rows, columns)[np.ravel_multi_index(cells.coords, shape)]
    scaled = contrasts / shares[:, None]
    effects = np.linalg.solve(contrasts.T @ scaled, scaled.T @ design.covariances() @ scaled)
    trace, square = float(np.trace(effects)), float((effects * effects.T).sum())
    if trace < 1e-9 / design.cases:
        return None
    freedom, weak = trace**2 / square, design.freedom < LEAST_UNITS or is_weak(trace, 2 * square)
    return Verdict(float(fdtrc(freedom, freedom * design.freedom, inertia / trace)), Note("by_rao_scott"), weak)

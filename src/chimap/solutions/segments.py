"""The clusters of rows that a model keeps, to assign new rows to."""

from __future__ import annotations

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector, spans


def nearest(points: Matrix, centres: Matrix) -> tuple[Vector, Vector]:
    """The nearest centre to each point, and how much further the next one is."""
    best, margins = np.empty(len(points), np.intp), np.empty(len(points))
    for rows in spans(slice(0, len(points)), max(1, 2**18 // len(centres))):
        block = points[rows]
        squares = centres @ (-2 * block.T) + (centres**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", block, block)
        best[rows], every = squares.argmin(axis=0), np.arange(len(block))
        least = squares[best[rows], every]
        squares[best[rows], every] = np.inf
        margins[rows] = np.sqrt(squares.min(axis=0).clip(0)) - np.sqrt(least.clip(0))
    return best, margins


def assigned(cloud: Cloud, centres: Cloud, strays: Cloud | None) -> pd.Series:
    """The number of the nearest centre, except for a point that lies just where one of the fitted `strays` does.

    A point with no coordinates has no cluster.
    """
    points = cloud.coordinates[:, : len(centres.eigenvalues)]
    known = np.asarray(np.isfinite(points).all(axis=1))
    numbers = np.zeros(len(points), np.int64)
    numbers[known] = nearest(points[known], centres.coordinates)[0] + 1
    if strays is not None:
        from scipy.spatial import KDTree

        distances, twins = KDTree(strays.coordinates).query(points[known], distance_upper_bound=1e-8)
        matched = np.isfinite(distances)
        numbers[np.flatnonzero(known)[matched]] = strays.labels[np.asarray(twins)[matched]]
    clusters = numbers if known.all() else pd.arrays.IntegerArray(numbers, ~known)
    return pd.Series(clusters, cloud.labels.view(), name="cluster")

"""The weighted SVD that every method stands on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import costs
from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.axes import Scatter, Solver, Spectrum, orientation, resolution, solve, tie_notes
from chimap.engine.cloud import Cloud
from chimap.engine.threads import own_threads
from chimap.engine.weighted import Weighted
from chimap.errors import check_memory
from chimap.notes import Note


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Both clouds of a weighted matrix."""

    rows: Cloud
    columns: Cloud
    total_inertia: float
    notes: list[Note]
    solver: Solver | None = None


def decompose(matrix: Weighted, count: int, rows: pd.Index, columns: pd.Index) -> Decomposition:
    """The first `count` dimensions, or as many of them as have inertia. Weights must be positive."""
    check_memory(sum(matrix.shape) * count, "too_many_dimensions", count=count)
    wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if wide else matrix
    with own_threads(costs.PASSES_OF_A_FIT * matrix.storage.stored):
        spectrum = _spectrum(tall, count)
        values, singular = spectrum.values, np.sqrt(spectrum.values)
        short = spectrum.vectors / np.sqrt(tall.column_weights)[:, None]
        long = tall.coordinates(short)
        vectors = long * np.sqrt(tall.row_weights)[:, None] / singular if wide else spectrum.vectors
        turn = orientation(values, vectors, matrix.column_weights, columns, count)
        kept = values[:count] if len(values) else values
        long_distances, short_distances = tall.both_squared_distances()
        if not len(kept):
            long_distances, short_distances = 0 * long_distances, 0 * short_distances
        sides = [(long @ turn, kept, long_distances), (short * singular @ turn, kept, short_distances)]
        total = float(tall.column_weights @ short_distances)
    row_side, column_side = sides[::-1] if wide else sides
    return Decomposition(
        Cloud(rows, *row_side, np.array(matrix.row_weights)),
        Cloud(columns, *column_side, np.array(matrix.column_weights)),
        total,
        tie_notes(values, count),
        spectrum.solver,
    )


def _spectrum(tall: Weighted, count: int) -> Spectrum:
    height, width = tall.shape
    if height * width**2 <= costs.MOST_SVD_WORK:
        spectrum = _by_svd(tall.standardised(), np.eye(width), "svd")
    else:
        spectrum = solve(tall, count)
        if not spectrum.values[count - 1] > 1e-6 * spectrum.values[0]:
            # Squaring has blurred the small values. The SVD of S times the vectors found recovers them.
            vectors = spectrum.vectors[:, : 2 * count + 10]
            thin = tall.coordinates(vectors / np.sqrt(tall.column_weights)[:, None])
            spectrum = _by_svd(np.sqrt(tall.row_weights)[:, None] * thin, vectors, spectrum.solver)
    return spectrum.leading(count, resolution(spectrum, tall.noise, height, squared=False))


def _by_svd(image: Matrix, vectors: Matrix, solver: Solver) -> Spectrum:
    """From `image` = S @ vectors."""
    if len(image) > 4 * image.shape[1]:
        image = np.asarray(np.linalg.qr(image, mode="r"))
    _, singular, turn = np.linalg.svd(image, full_matrices=False)
    return Spectrum(singular**2, vectors @ turn.T, solver)


def column_axes(scatter: Scatter, count: int, weights: Vector, labels: pd.Index) -> tuple[Cloud, list[Note], Solver]:
    """The cloud of columns alone, for rows that are too many to hold; any note on ties; and the route."""
    spectrum = solve(scatter, count)
    spectrum = spectrum.leading(count, resolution(spectrum, scatter.noise, scatter.width, squared=True))
    turn = orientation(spectrum.values, spectrum.vectors, weights, labels, count)
    kept = spectrum.values[:count]
    coordinates = spectrum.vectors @ turn * np.sqrt(kept) / np.sqrt(weights)[:, None]
    distances = None if spectrum.diagonal is None else ratio(spectrum.diagonal, weights)
    return Cloud(labels, coordinates, kept, distances, weights), tie_notes(spectrum.values, count), spectrum.solver


def project(matrix: Weighted, labels: pd.Index, standard: Matrix, eigenvalues: Vector) -> Cloud:
    """Place the rows of a matrix among columns whose standard coordinates are known."""
    with own_threads(matrix.storage.stored):
        return Cloud(labels, matrix.coordinates(standard), eigenvalues, matrix.squared_distances())

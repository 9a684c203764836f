"""Principal component analysis with row and column weights."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, InMemory
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import decompose, project
from chimap.engine.storage import Dense, Sparse
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.files.file import Cells, as_file
from chimap.frames import as_numbers, is_sparse
from chimap.labels import aligned
from chimap.methods.measurements import measurements
from chimap.methods.solution import Solution
from chimap.records.survey import Unseen
from chimap.tables.active import new_lines
from chimap.tables.cells import bad_cell
from chimap.wording import named, plural, quote


@dataclass(frozen=True, eq=False, kw_only=True)
class PCASolution(Solution):
    method = "pca"
    title = "Principal component analysis"
    nouns = ("individuals", "variables")
    personal = True

    means: Vector
    scales: Vector
    """The standard deviations that were divided out, or ones."""
    standardized: bool
    given: pd.Index

    def projection(self, new: Any, unseen: Unseen = "error", row_labels: Hashable | None = None) -> Chunks[Cloud]:
        if as_file(new) is not None or row_labels is not None:
            new = measurements(new, None, (), row_labels, None)[0]
        cells = new_lines(new, 0, self.columns.labels, self.given)
        matrix = _centred(_finite(cells), 1.0, self.columns.masses, self.means, self.scales)
        return InMemory(project(matrix, cells.rows, self.columns.standard_coordinates, self.eigenvalues))

    def fitted(self, departures: Matrix) -> Matrix:
        return np.asarray(self.means + self.scales * departures)


def _centred(storage: Dense | Sparse, rows: Any, columns: Any, means: Vector, scales: Vector) -> Weighted:
    return Weighted.centred(
        storage, row_weights=rows, column_weights=columns, column_scale=1 / scales, centre=means / scales
    )


def pca(
    cells: Cells, n_components: Components, row_weights: Any, column_weights: Any, standardize: bool
) -> PCASolution:
    """Decompose the centred, and perhaps standardised, data. Row weights are scaled to sum to 1."""
    storage = _finite(cells)
    r, c = _weights(row_weights, cells.rows, "row"), _weights(column_weights, cells.columns, "column")
    rows = cells.rows[r > 0]
    if len(rows) < 2 or not c.any():
        raise InputError(
            "PCA needs 2 rows and 1 column with a weight above 0, "
            f"and has {plural(len(rows), 'row')} and {plural((c > 0).sum(), 'column')}."
        )
    if len(rows) < len(r):
        storage, r = type(storage)(storage.values[r > 0]), r[r > 0]
    r = r / r.sum()
    storage, shift = _shifted(storage)
    means, scales = storage.transposed_product(r), np.ones(len(c))
    kept, notes = c > 0, list(cells.notes)
    if standardize:
        scales = np.sqrt(_centred(storage, r, 1.0, means, scales).T.squared_distances())
        if (constant := kept & (scales <= 1e-13 * abs(means + shift))).any():
            notes.append(f"Left out {named('column', cells.columns[constant])}: a constant cannot be standardised.")
            kept &= ~constant
    if not kept.any():
        raise InputError("Every column is constant, so there is nothing to analyse.")
    if not kept.all():
        storage, c, means, scales = type(storage)(storage.values[:, kept]), c[kept], means[kept], scales[kept]
    count = dimensions_wanted(n_components, min(len(r) - 1, len(c)))
    found = decompose(_centred(storage, r, c, means, scales), count, rows, cells.columns[kept])
    notes += (
        found.notes
        if len(found.rows.eigenvalues)
        else ["All the rows are the same, so there are no dimensions to show."]
    )
    return PCASolution(
        held_rows=found.rows,
        columns=found.columns,
        row_count=len(rows),
        total_inertia=found.total_inertia,
        notes=tuple(notes),
        means=means + shift[kept],
        scales=scales,
        standardized=standardize,
        given=cells.columns,
    )


def _shifted(storage: Dense | Sparse) -> tuple[Dense | Sparse, Vector]:
    """Sparse columns are centred after squaring, so one with no zeros is first moved near 0 to keep its digits."""
    if isinstance(storage, Dense):
        return storage, np.zeros(storage.shape[1])
    entries = storage.values.tocoo()
    full = np.bincount(entries.col, minlength=storage.shape[1]) == storage.shape[0]
    shift = np.where(full, storage.block(slice(0, 1))[0], 0)
    entries.data = entries.data - shift[entries.col]
    return Sparse(entries.asformat(storage.values.format)), shift


def _finite(cells: Cells) -> Dense | Sparse:
    if is_sparse(cells.values):
        entries = cells.values.tocoo(copy=True).astype(float)
        if (bad := ~np.isfinite(entries.data)).any():
            raise bad_cell(cells, entries.row[bad][0], entries.col[bad][0], entries.data[bad][0], int(bad.sum()))
        from scipy import sparse

        return Sparse((sparse.csr_array if entries.shape[0] >= entries.shape[1] else sparse.csc_array)(entries))
    values = as_numbers(cells.values)
    if not np.isfinite(values).all():
        places = np.argwhere(~np.isfinite(values))
        if len(values) > 1 and (words := np.isnan(values).all(axis=0)).any():
            raise InputError(
                f"There are no numbers in {named('column', cells.columns[words])}. "
                "Name such columns in exclude, or analyse numbers and categories together with famd."
            )
        raise bad_cell(cells, places[0, 0], places[0, 1], abs(values[tuple(places[0])]), len(places))
    if values.dtype == float and values.size and not 1e-100 < (max(values.max(), -values.min()) or 1) < 1e100:
        raise InputError("The numbers are too large or too small to square. Express them in other units.")
    return Dense(values)


def _weights(given: Any, labels: pd.Index, noun: str) -> Vector:
    if given is None:
        return np.ones(len(labels))
    if isinstance(given, pd.Series | dict):
        given = pd.Series(given)
        given = given.iloc[aligned(given.index, labels, noun, f"{noun}_weights")]
    weights = as_numbers(np.asarray(given)).astype(float)
    if weights.shape != (len(labels),):
        raise InputError(f"{noun}_weights holds {plural(weights.size, 'number')} for {plural(len(labels), noun)}.")
    if (bad := ~((weights >= 0) & (weights < np.inf))).any():
        raise InputError(
            f"The weight of {noun} {quote(labels[bad][0])} is {weights[bad][0]:g}, but must be a number from 0 up."
        )
    return weights

"""Simple CA of a table that is read in blocks. The Gram matrices of the blocks add up."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.decompose import column_axes
from chimap.engine.weighted import Weighted
from chimap.labels import Labels
from chimap.methods.ca import CASolution, rare_lines
from chimap.methods.independence import ChiSquare, small_cells, small_count_notes
from chimap.methods.twoway import NO_ASSOCIATION, Margin
from chimap.tables.block_checks import ActiveBlocks, active_blocks
from chimap.tables.blocks import Blocks
from chimap.tables.table import Table
from chimap.tables.totals import Totals


@dataclass(frozen=True, eq=False)
class _Sums:
    """What a pass adds up."""

    product: Matrix
    distances: Any
    small: Any

    def __add__(self, other: _Sums) -> _Sums:
        return _Sums(self.product + other.product, self.distances + other.distances, self.small + other.small)


def _matrix(sums: Vector, block: Table) -> Weighted:
    matrix = block.contingency(sums / sums.sum())
    return replace(matrix, row_weights=block.row_sums * (block.unit / sums.sum()))


def _pass(sums: Vector, n: float | None, vectors: Matrix | None, first: bool, block: Table) -> _Sums:
    matrix = _matrix(sums, block)
    product = matrix.gram() if vectors is None else matrix.gram_times(vectors)
    if not first:
        return _Sums(product, 0, 0)
    distances = np.diagonal(product) / matrix.column_weights if vectors is None else matrix.T.squared_distances()
    return _Sums(product, distances, small_cells(matrix.row_weights, matrix.column_weights, n or np.inf))


@dataclass(frozen=True, eq=False)
class _Folded:
    """The scatter of all the blocks. Its first pass also gathers what is needed only once."""

    tall: ActiveBlocks
    first: list[_Sums] = field(default_factory=list)
    noise = 16 * EPSILON

    @property
    def width(self) -> int:
        return len(self.tall.columns)

    @property
    def pass_seconds(self) -> float:
        return 0.05 + 1e-8 * self.tall.summary.stored

    @property
    def gram_seconds(self) -> float:
        return self.pass_seconds + self.tall.summary.count * self.width * (self.width / 1e11 + 1e-9)

    def gram(self) -> Matrix:
        return self.gram_times(None)

    def gram_times(self, vectors: Matrix | None) -> Matrix:
        found = self.tall.blocks.fold(partial(_pass, self.tall.sums, self.tall.sample_size, vectors, not self.first))
        if not self.first:
            self.first.append(found)
        return found.product


def tall_ca(
    blocks: Blocks, n_components: Components, totals: Totals, sample_size: float | None, column_labels: Labels | None
) -> CASolution:
    """A pass for the margins, then one for the Gram matrix, or one for each Lanczos step of a wide table."""
    dimensions_wanted(n_components, 1)
    tall = active_blocks(blocks.chunks, totals, sample_size, column_labels)
    shape, total, scatter = (tall.summary.count, len(tall.columns)), float(tall.sums.sum()), _Folded(tall)
    masses = tall.sums / total
    columns, ties = column_axes(scatter, dimensions_wanted(n_components, min(shape) - 1), masses, tall.columns)
    columns = replace(columns, squared_distances=scatter.first[0].distances * bool(len(columns.eigenvalues)))
    inertia = float(columns.inertia.sum())
    notes = [*tall.notes, *small_count_notes(scatter.first[0].small, shape)]
    if blocks_apart := int((columns.eigenvalues > 1 - 1e-10).sum()):
        notes.append(
            f"The table falls into at least {blocks_apart + 1} disconnected blocks. Dimensions with eigenvalue 1 "
            "only tell the blocks apart, so analyse each block by itself."
        )
    else:
        notes += rare_lines(columns, "column")
    return CASolution(
        columns=columns,
        total_inertia=inertia,
        row_count=shape[0],
        lines=tall.blocks,
        notes=(*notes, *(ties if inertia else [NO_ASSOCIATION])),
        inputs=blocks.paths,
        table=None,
        margins=(None, Margin(tall.columns, masses, tall.given)),
        total=total,
        sample_size=tall.sample_size,
        test=ChiSquare(shape, inertia, total, tall.sample_size),
    )

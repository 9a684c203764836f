"""Simple CA of a table that is read in blocks. The Gram matrices of the blocks add up."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from chimap.engine import EPSILON, Components, Matrix, Vector, Weighted, column_axes, costs, dimensions_wanted
from chimap.labels import Labels
from chimap.methods.ca.solution import CASolution, rare_lines
from chimap.notes import Note
from chimap.sampling.chisquare import cases_verdict, chi2_holds
from chimap.sampling.verdict import Verdict
from chimap.solutions.table import Margin
from chimap.tables import Table, Totals
from chimap.tables.blocks import ActiveBlocks, Blocks, active_blocks


@dataclass(frozen=True, eq=False)
class _PassSums:
    """What a pass adds up."""

    product: Matrix
    distances: Vector | int

    def __add__(self, other: _PassSums) -> _PassSums:
        return _PassSums(self.product + other.product, self.distances + other.distances)


def _matrix(sums: Vector, block: Table) -> Weighted:
    matrix = block.contingency(sums / sums.sum())
    return replace(matrix, row_weights=block.row_sums * (block.unit / sums.sum()))


def _pass(sums: Vector, vectors: Matrix | None, first: bool, block: Table) -> _PassSums:
    matrix = _matrix(sums, block)
    product = matrix.gram() if vectors is None else matrix.gram_times(vectors)
    if not first:
        return _PassSums(product, 0)
    distances = np.diagonal(product) / matrix.column_weights if vectors is None else matrix.T.squared_distances()
    return _PassSums(product, distances)


@dataclass(frozen=True, eq=False)
class _BlockScatter:
    """The scatter of all the blocks. Its first pass also gathers what is needed only once."""

    active: ActiveBlocks
    first: list[_PassSums] = field(default_factory=list)
    noise = 16 * EPSILON

    @property
    def width(self) -> int:
        return len(self.active.columns)

    @property
    def pass_seconds(self) -> float:
        return costs.streamed_pass(self.active.summary.stored)

    @property
    def gram_seconds(self) -> float:
        return self.pass_seconds + costs.gram(self.active.summary.count, self.width)

    def gram(self) -> Matrix:
        return self.gram_times(None)

    def gram_times(self, vectors: Matrix | None) -> Matrix:
        active = self.active
        sums = active.blocks.fold(partial(_pass, active.sums, vectors, not self.first))
        if not self.first:
            self.first.append(sums)
        return sums.product


def fit_blocks(
    blocks: Blocks,
    n_components: Components,
    totals: Totals,
    sample_size: float | None,
    column_labels: Labels | None,
    unit: Hashable,
) -> CASolution:
    """A pass for the margins, then one for the Gram matrix, or one for each Lanczos step of a wide table."""
    dimensions_wanted(n_components, 1)
    active = active_blocks(blocks.chunks, totals, sample_size, column_labels, unit)
    shape, total, scatter = (active.summary.count, len(active.columns)), float(active.sums.sum()), _BlockScatter(active)
    masses = active.sums / total
    columns, ties, solver = column_axes(
        scatter, dimensions_wanted(n_components, min(shape) - 1), masses, active.columns
    )
    distances = np.asarray(scatter.first[0].distances) * bool(len(columns.eigenvalues))
    columns = replace(columns, squared_distances=distances)
    inertia = float(columns.inertia.sum())
    notes = list(active.notes)
    if blocks_apart := int((columns.eigenvalues > 1 - 1e-10).sum()):
        notes.append(Note("some_disconnected", count=blocks_apart + 1))
    else:
        notes += rare_lines(columns, "column")
    verdict, second = _tested(active, inertia, columns.eigenvalues)
    return CASolution(
        sampling=active.sampling,
        solver=solver,
        kept_verdict=verdict,
        kept_second=second,
        columns=columns,
        total_inertia=inertia,
        row_count=shape[0],
        lines=active.blocks,
        notes=(*notes, *(ties if inertia else [CASolution.no_dimensions()])),
        inputs=blocks.paths,
        column_margin=Margin(active.columns, masses, active.given),
        total=total,
        sample_size=active.sample_size,
        table_inertia=inertia,
    )


def _tested(active: ActiveBlocks, inertia: float, eigenvalues: Vector) -> tuple[Verdict, bool | None]:
    """What the margins alone can say: the verdict, and whether dimension 2 is far above any noise."""
    if (n := active.sample_size) is None:
        why = Note("no_test_of_fractions") if active.sampling.unit == "cases" else Note("no_test_in_chunks")
        return Verdict(None, why), None
    total, ceiling = float(active.sums.sum()), 4 * (sum(side.count**0.5 for side in active.totals) + 2) ** 2 / n
    second = len(eigenvalues) > 1 and chi2_holds(active.totals, total, n) and eigenvalues[1] > ceiling
    return cases_verdict(None, inertia, active.totals, total, n), bool(second) or None

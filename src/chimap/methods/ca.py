"""Simple correspondence analysis."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import decompose
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.labels import Labels, as_list, find, mask
from chimap.methods.independence import ChiSquare, inertia, test_notes
from chimap.methods.solution import rarity_notes
from chimap.methods.twoway import Margin, TableSolution, table_fields
from chimap.tables.active import NOUNS, Active
from chimap.tables.table import Table
from chimap.wording import listing


@dataclass(frozen=True, eq=False, kw_only=True)
class CASolution(TableSolution):
    method = "ca"
    title = "Correspondence analysis"

    test: ChiSquare
    subset: tuple[Vector | None, Vector | None] = (None, None)
    """Masks of the rows and columns that a subset analysis shows. None shows them all."""

    @property
    def is_subset(self) -> bool:
        return any(side is not None for side in self.subset)

    def shown(self, axis: int) -> Vector | slice:
        """The rows or columns of the table that are in the clouds."""
        side = self.subset[axis]
        return slice(None) if side is None else side

    def matrix(self, lines: Table, axis: int) -> Weighted:
        return lines.contingency(self.margin(1 - axis).masses, columns=self.shown(1 - axis))

    def place(self, chunk: Table) -> Cloud:
        return replace(self.placed(chunk, 0), masses=chunk.row_sums * (chunk.unit / self.total))

    def fitted(self, departures: Matrix) -> Matrix:
        return np.asarray(np.outer(self.total * self.rows.mass, self.columns.mass) * (1 + departures))


def ca(
    active: Active, n_components: Components, subset_rows: Labels | None = None, subset_columns: Labels | None = None
) -> CASolution:
    """Decompose the departures of the profiles from their average: p / (r c) - 1, weighted by the masses.

    A subset keeps the masses and profiles of the whole table (Greenacre and Pardo 2006).
    """
    table = active.table
    subset = (
        subset_mask(Margin(table.rows, table.row_masses, active.given[0]), subset_rows, "row"),
        subset_mask(Margin(table.columns, table.column_masses, active.given[1]), subset_columns, "column"),
    )
    rows, columns = (slice(None) if side is None else side for side in subset)
    matrix = table.contingency(None, rows, columns)
    most = min(size - (side is None) for size, side in zip(matrix.shape, subset, strict=True))
    found = decompose(matrix, dimensions_wanted(n_components, most), table.rows[rows], table.columns[columns])
    whole = subset[0] is None and subset[1] is None
    notes = test_notes(table, active.sample_size)
    blocks = _block_notes(table) if whole and (found.rows.eigenvalues > 1 - 1e-8).any() else []
    notes += blocks or [*rare_lines(found.rows, "row"), *rare_lines(found.columns, "column")]
    solution = CASolution(
        **table_fields(active, found, *notes),
        test=ChiSquare(table.shape, found.total_inertia if whole else inertia(table), table.total, active.sample_size),
        subset=subset,
    )
    extra = [None if lines is None else solution.placed(lines, axis) for axis, lines in enumerate(active.supplementary)]
    return replace(solution, supplementary_rows=extra[0], supplementary_columns=extra[1])


def subset_mask(margin: Margin, labels: Labels | None, noun: str) -> Vector | None:
    """Which active lines a subset names, or None for all."""
    if labels is None:
        return None
    named = margin.given[mask(margin.given, as_list(labels), noun)]
    found = find(margin.labels, named)
    if not len(named):
        raise InputError(f"subset_{noun}s names no {noun}.")
    if (found < 0).any():
        raise InputError(
            f"subset_{noun}s names {listing(named[found < 0])}, but only active {noun}s can be in a subset: "
            "not supplementary ones, empty ones or totals."
        )
    chosen = np.zeros(len(margin.labels), bool)
    chosen[found] = True
    return None if chosen.all() else chosen


def rare_lines(cloud: Cloud, noun: str) -> list[str]:
    """A note on rare rows or columns that own a dimension."""
    assert cloud.masses is not None
    return rarity_notes(
        cloud, cloud.masses, noun, f"To see the rest better, name such {noun}s in supplementary_{noun}s."
    )


def _block_notes(table: Table) -> list[str]:
    """A note on groups of rows and columns that share no case with the others."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    links, height = sparse.csr_array(table.cells.values), table.shape[0]
    pointers = np.concatenate([links.indptr, np.full(table.shape[1], links.nnz, links.indptr.dtype)])
    graph = sparse.csr_array((links.data, links.indices + height, pointers), (sum(table.shape),) * 2)
    count, block = connected_components(graph, directed=False)
    if count == 1:
        return []
    sides = (table.rows, block[:height]), (table.columns, block[height:])
    shown = [
        " with ".join(
            f"{noun}s {listing(labels[own == at], 3)}" for noun, (labels, own) in zip(NOUNS, sides, strict=True)
        )
        for at in np.argsort(np.bincount(block), kind="stable")[:3]
    ]
    return [
        f"The table falls into {count:,} disconnected blocks: {'; '.join(shown)}"
        f"{f'; and {count - 3:,} more' if count > 3 else ''}. Dimensions with eigenvalue 1 only tell the blocks "
        "apart, so analyse each block by itself."
    ]

"""The CA of other counts in the same cells."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import prod

import numpy as np

from chimap.engine import Matrix, Storage, Vector, ratio
from chimap.engine.axes import solve
from chimap.frames import is_sparse
from chimap.inference import refits
from chimap.inference.dimensions import Subspace, largest_eigenvalue
from chimap.inference.influence import plane_cosines
from chimap.inference.refits import ABSENT, Fits, Omission, Refit, Strongest, Tracked, resolved, top_pairs
from chimap.methods.ca.solution import CASolution
from chimap.solutions import Observations
from chimap.tables import Table


@dataclass(frozen=True, eq=False)
class CARefit(Refit):
    solution: CASolution
    skewness = 0.3

    @property
    def table(self) -> Table:
        return self.solution.held_table

    @property
    def observations(self) -> Observations:
        return self.solution.observations()

    @property
    def stacked(self) -> bool:
        return min(self.table.shape) <= refits.STACKED_SIDE and prod(self.table.shape) <= refits.STACKED_CELLS

    @property
    def numbers(self) -> float:
        return prod(self.table.shape) if self.stacked else np.inf

    @property
    def width(self) -> int:
        """Of the short side."""
        return min(self.solution.row_count, len(self.solution.columns))

    def _stack(self, counts: Matrix) -> Matrix:
        """Dense tables with these values in the cells that hold a case."""
        tables = np.zeros((len(counts), *self.table.shape))
        tables[:, self.solution.cells.row, self.solution.cells.col] = counts
        return tables

    def _table_of(self, counts: Vector) -> Table:
        """A table with these values in the cells that hold a case, stored as the original is."""
        from scipy import sparse

        if is_sparse(self.table.cells.values):
            values = sparse.coo_array((counts.astype(float), self.solution.cells.coords), self.table.shape)
        else:
            values = self._stack(counts[None])[0]
        return Table.of(values, self.table.rows, self.table.columns)

    def fits(self, weights: Matrix, count: int) -> Fits:
        count = min(count, self.width)
        if not self.stacked:
            return Fits.stack([self._solved(self._table_of(own), count) for own in weights])
        tables = self._stack(weights / weights.sum(axis=1, keepdims=True))
        rows, columns = self.solution.shown(0), self.solution.shown(1)
        roots = [np.sqrt(tables.sum(axis=2)[:, rows, None]), np.sqrt(tables.sum(axis=1)[:, columns, None])]
        inverse = [ratio(1, root) for root in roots]
        residuals = tables[:, rows][:, :, columns] * inverse[0]
        residuals *= inverse[1].mT
        residuals -= roots[0] * roots[1].mT
        wide = residuals.shape[1] < residuals.shape[2]
        tall = residuals.mT if wide else residuals
        values, short = top_pairs(tall.mT @ tall, count)
        singular = np.sqrt(values)[:, None]
        vectors = [tall @ short * ratio(1, singular), short * (singular > 0)][:: -1 if wide else 1]
        standard = [own * scale for own, scale in zip(vectors, inverse, strict=True)]
        return Fits(values, standard, [own * singular for own in standard], [root[..., 0] > 0 for root in roots])

    def _solved(self, table: Table, count: int) -> Fits:
        shown = self.solution.shown(0), self.solution.shown(1)
        present = [sums[own] > 0 for sums, own in zip((table.row_sums, table.column_sums), shown, strict=True)]
        floor = ABSENT * table.row_sums.sum()
        table = replace(table, row_sums=table.row_sums + floor, column_sums=table.column_sums + floor)
        matrix = table.contingency(None, *shown)
        order = -1 if matrix.shape[0] < matrix.shape[1] else 1
        tall, (down, across) = matrix.T if order < 0 else matrix, present[::order]
        spectrum = solve(tall, count)
        values = resolved(spectrum.values[:count])
        short = spectrum.vectors[:, :count] * (across / np.sqrt(tall.column_weights))[:, None] * (values > 0)
        standard = [ratio(tall.coordinates(short) * down[:, None], np.sqrt(values)), short][::order]
        return Fits(values, standard, [own * np.sqrt(values) for own in standard], present)

    def observed_means(self, fits: Fits) -> list[Matrix]:
        sides = []
        for axis, table in enumerate((self.table, self.table.T)):
            standard = np.zeros((len(fits.eigenvalues), table.shape[1], fits.eigenvalues.shape[1]))
            standard[:, self.solution.shown(1 - axis)] = fits.standard[1 - axis]
            means = _stacked_product(table.cells, standard) / table.row_sums[:, None]
            sides.append((means - (table.column_masses @ standard)[:, None])[:, self.solution.shown(axis)])
        return sides

    def tracked(self, count: int) -> list[Tracked]:
        n, clouds = self.solution.test.n, (self.solution.rows, self.solution.columns)
        return [
            Tracked(
                side, cloud.coordinates[:, :count], n * cloud.mass.to_numpy(), [(cloud, slice(None), np.ones(count))]
            )
            for side, cloud in enumerate(clouds)
        ]

    @cached_property
    def _subspaces(self) -> list[Subspace]:
        sides = (self.table.row_masses, self.solution.rows), (self.table.column_masses, self.solution.columns)
        return [
            Subspace.of(shares, np.zeros(1, int), self.solution.shown(axis), cloud)
            for axis, (shares, cloud) in enumerate(sides)
        ]

    def strongest(self, noise: Matrix) -> Strongest:
        wide = self.solution.row_count < len(self.solution.columns)
        long, short = self._subspaces[:: -1 if wide else 1]

        def stacked(tables: Matrix, which: Vector, dim: int) -> Vector:
            image = long.out_of(tables[which] @ short.into(np.eye(self.width), dim), dim)
            return np.linalg.eigvalsh(image.mT @ image)[:, -1]

        def one_by_one(which: Vector, dim: int) -> Vector:
            cells = self._table_of(noise[which[0]]).cells
            cells = cells.T if wide else cells

            def times(vectors: Matrix) -> Matrix:
                image = long.out_of(cells.product(short.into(vectors, dim)), dim)
                return short.out_of(cells.transposed_product(long.into(image, dim)), dim)

            return np.array([largest_eigenvalue(times, self.width, self.eigenvalues[dim])])

        if not self.stacked:
            return one_by_one
        return partial(stacked, self._stack(noise).mT if wide else self._stack(noise))

    def omissions(self, dims: list[int]) -> Iterator[Omission]:
        for axis, (noun, cloud) in enumerate([("row", self.solution.rows), ("column", self.solution.columns)]):
            yield Omission(noun, axis, cloud, partial(self._without, axis, dims), self.numbers)

    def _without(self, axis: int, dims: list[int], positions: Vector) -> tuple[Matrix, Matrix]:
        """The plane is compared among the points of the other side, which all remain."""
        solution, cells = self.solution, self.solution.cells
        places = np.arange(self.table.shape[axis])[solution.shown(axis)][positions]
        fits = self.fits(cells.data * (cells.coords[axis] != places[:, None]), max(dims) + 1)
        other = solution.rows if axis else solution.columns
        whole = len(other) == self.table.shape[1 - axis]
        return plane_cosines(other, fits.standard[1 - axis], dims, centred=whole), fits.eigenvalues[:, dims]


def _stacked_product(storage: Storage, right: Matrix) -> Matrix:
    """A matrix times each of a stack."""
    fits, length, count = right.shape
    flat = storage.product(np.ascontiguousarray(right.transpose(1, 0, 2)).reshape(length, fits * count))
    return flat.reshape(-1, fits, count).transpose(1, 0, 2)

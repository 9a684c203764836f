"""The CA of other counts in the same cells."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from chimap.engine import Cloud, Matrix, Storage, Vector, costs, ratio
from chimap.engine.axes import solve
from chimap.frames import is_sparse
from chimap.inference import refits
from chimap.inference.dimensions import Subspace, largest_eigenvalue
from chimap.inference.influence import plane_cosines
from chimap.inference.refits import (
    ABSENT,
    Fits,
    NullModel,
    Omission,
    Placed,
    Refit,
    Strongest,
    Tracked,
    WeightedMeans,
    resolved,
    top_pairs,
)
from chimap.sampling.designs import Design, indicator
from chimap.sampling.presence import QUICK_CELLS, TRADED_CELLS, Presence
from chimap.tables import Table

if TYPE_CHECKING:
    from chimap.methods.ca.solution import CASolution


@dataclass(frozen=True, eq=False)
class CARefit(Refit):
    solution: CASolution
    skewness = 0.3

    @property
    def table(self) -> Table:
        return self.solution.held_table

    def design(self, purpose: str) -> Design:
        return self.solution.sample.design(purpose)

    def redrawn(self) -> list[tuple[Design, list[int]]]:
        sample = self.solution.sample
        if sample.sampling.unit == "cases":
            return super().redrawn()
        return [(own.design(), [side]) for side in (1, 0) if (own := sample.by_lines(side))]

    @property
    def first_is_overall(self) -> bool:
        return super().first_is_overall and not self.solution.is_subset

    def own_p_values(self, count: int, n: int, seed: int) -> Vector | None:
        if self.solution.sampling.unit == "cases":
            return None
        return Presence.of(self._shown_table, TRADED_CELLS).p_values(count, n, seed)

    @property
    def _shown_table(self) -> Table:
        return self.table.take(self.solution.shown(0), self.solution.shown(1))

    def null_model(self, dim: int) -> NullModel | None:
        solution, table, n = self.solution, self.table, self.solution.test.n
        if not self.stacked or solution.is_subset or solution.sampling.designed or not 2 <= n < 2**31:
            return None
        rows, columns, cells = table.row_masses, table.column_masses, table.dense()

        def spectra(tables: Matrix) -> Matrix:
            shares = tables / tables.sum(axis=(1, 2), keepdims=True)
            roots = np.sqrt(shares.sum(axis=2, keepdims=True) * shares.sum(axis=1, keepdims=True))
            tall = ratio(shares, roots) - roots
            tall = tall.mT if tall.shape[1] < tall.shape[2] else tall
            return np.asarray(np.linalg.eigvalsh(tall.mT @ tall)[:, ::-1][:, dim:])

        if not dim and table.whole and n == table.total:
            from scipy.stats import random_table

            margins = random_table(*(np.rint(cells.sum(axis=axis)).astype(int) for axis in (1, 0)))
            return NullModel(
                spectra(cells[None])[0], lambda random, size: spectra(margins.rvs(size, random_state=random))
            )
        if n * rows.min() * columns.min() < 0.5 or n < 4 * cells.size:
            return None
        departures = solution.rows.coordinates[:, :dim] @ solution.columns.standard_coordinates[:, :dim].T
        fitted = np.maximum(np.outer(rows, columns) * (1 + departures), 0).ravel()

        def draw(random: np.random.Generator, size: int) -> Matrix:
            return spectra(random.multinomial(round(n), fitted / fitted.sum(), size).reshape(size, *cells.shape))

        return NullModel(spectra(cells[None])[0], draw)

    def plain_second(self) -> bool | None:
        """Noise is little more than its longest row and longest column together (Bandeira and van Handel 2016)."""
        solution, sample, table = self.solution, self.solution.sample, self.table
        if solution.sampling.unit != "cases":
            return (Presence.of(self._shown_table, QUICK_CELLS) if solution.is_subset else sample.presence).quick[1]
        if solution.sampling.designed and sample.units is None:
            return None
        n = sample.units.least_size if solution.sampling.designed and sample.units else solution.test.n
        lengths = [
            (own.cells.product(1 / own.column_masses[:, None])[:, 0] / own.row_sums).max() ** 0.5
            for own in (table, table.T)
        ]
        largest = min(*lengths, max(1, (n * table.row_masses.min() * table.column_masses.min()) ** -0.5))
        return True if n * self.eigenvalues[1] > (sum(lengths) + 2 * largest) ** 2 else None

    def quick_draws(self) -> int:
        solution, designed = self.solution, self.solution.sampling.designed
        units = solution.sample.units if designed else None
        if (designed and units is None) or not 2 <= solution.test.n < 1e18:
            return 0
        redrawn = 0 if units is None else units.shares.nnz
        return int(costs.QUICK / costs.table_refit(self.numbers, self.width, redrawn))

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
        rows, columns = self.solution.sample.cells.coords
        tables[:, rows, columns] = counts
        return tables

    def _table_of(self, counts: Vector) -> Table:
        """A table with these values in the cells that hold a case, stored as the original is."""
        from scipy import sparse

        if is_sparse(self.table.cells.values):
            values = sparse.coo_array((counts.astype(float), self.solution.sample.cells.coords), self.table.shape)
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

    def tracked(self, count: int, design: Design) -> list[Tracked]:
        clouds, sample = (self.solution.rows, self.solution.columns), self.solution.sample
        cases = (design.units_behind(sample.traits(side))[self.solution.shown(side)] for side in (0, 1))
        masses = (cloud.mass.to_numpy() for cloud in clouds)
        return [self._points(side, *own, count) for side, own in enumerate(zip(clouds, cases, masses, strict=True))]

    def _points(self, side: int, cloud: Cloud, cases: Vector, masses: Vector, count: int) -> Tracked:
        """A stray case lies at a point of the other side, favouring rare ones. In a large unit it counts for less."""
        other = self.solution.rows if side else self.solution.columns
        places, means = other.standard_coordinates[:, :count], cloud.coordinates[:, :count]
        chances = other.mass.to_numpy() ** -0.3
        chances /= chances.sum()
        offsets, places = means - chances @ places, places - chances @ places
        stray = places.T * chances @ places + offsets[:, :, None] * offsets[:, None]
        n = self.solution.sample_size
        stray *= 0 if n is None else np.minimum(cases / (n * masses), 1)[:, None, None]
        clouds = [(cloud, slice(None), np.ones(count))]
        return Tracked(side, means, cases, clouds, stray, thickened=self.solution.respondents is None)

    def placed(self, count: int) -> Iterator[Placed]:
        solution = self.solution
        clouds = solution.supplementary_rows, solution.supplementary_columns
        for side, (table, cloud) in enumerate(zip(solution.supplementary_tables or (), clouds, strict=False)):
            if table is None or cloud is None or (sample := solution.sample.supplementary(table, side)) is None:
                continue
            standard, other = np.zeros((table.shape[1], count)), solution.rows if side else solution.columns
            standard[solution.shown(1 - side)] = other.standard_coordinates[:, :count]
            design, members, active = sample.design(), sample.traits(0), solution.sample.by_lines(side)
            assert active is not None
            points = self._points(
                side, cloud, design.units_behind(members), table.row_sums * table.unit / solution.total, count
            )
            cells, everyone = active.cells, indicator(np.zeros(len(active.cells.data), int), 1)
            centre = WeightedMeans(active.design(), everyone, cells.data, standard[cells.coords[1 - side]])
            yield Placed(
                points, WeightedMeans(design, members, sample.cells.data, standard[sample.cells.coords[1]]), centre
            )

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
        solution, cells = self.solution, self.solution.sample.cells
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

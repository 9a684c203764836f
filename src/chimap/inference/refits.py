"""The same analysis of other counts in the same cells, or of other weights on the same lines, many at a time.

Small problems are solved as one stack of matrices, and large ones one by one in the engine. A point that is left
with no case is placed at the centre.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.axes import solve
from chimap.engine.codes import Codes
from chimap.engine.storage import Storage
from chimap.frames import is_sparse
from chimap.inference.pairs import held_burt
from chimap.inference.permutation import cases
from chimap.methods.ca import CASolution
from chimap.methods.mca import Indicator, MCASolution
from chimap.records.burt import ExplicitBurt, ImplicitBurt, burt_of
from chimap.tables.table import Table

STACKED_SIDE, STACKED_CELLS = 200, 2**18
"""The longest short side, and the most cells, of a matrix that is solved in a stack."""
PAIRED_ANSWERS = 10**7
"""Up to this many pairs of answers are listed once, so that one product gives a whole stack of Burt tables."""
ABSENT = 1e-40
"""The mass of a point with no case, which keeps the engine from dividing by 0."""


class Axes(NamedTuple):
    """Several fits, along the first axis. Signs are arbitrary, and MCA's values are the indicator's."""

    eigenvalues: Matrix
    standard: list[Matrix]
    """Fits by points by dimensions: of the rows and the columns, or of the active categories."""
    means: list[Matrix]
    """Each profile's departure from the average, times the other side's standard coordinates."""
    present: list[Matrix]
    """Which points of `means` have a case."""


def _top(grams: Matrix, count: int) -> tuple[Matrix, Matrix]:
    values, vectors = (part[..., : -count - 1 : -1] for part in np.linalg.eigh(grams))
    return _resolved(values), vectors


def _resolved(values: Matrix) -> Matrix:
    return np.where(values > 1e-13 * values[..., :1] + 1e-28, values, 0)


def _joined(fits: list[Axes]) -> Axes:
    eigenvalues, *sides = zip(*fits, strict=True)
    return Axes(np.stack(eigenvalues), *([np.stack(part) for part in zip(*side, strict=True)] for side in sides))


def _redrawn(counts: Vector, total: int, random: np.random.Generator, size: int) -> Matrix:
    """`size` multinomial samples of `total` cases, in proportion to `counts`."""
    units, whole = len(counts), counts.astype(np.intp) if counts.sum() <= 8 * len(counts) else None
    if whole is None or total > 8 * units or (whole != counts).any():
        return random.multinomial(total, counts / counts.sum(), size)
    # With few cases to a unit, picking each case is several times quicker than a binomial for each unit.
    owners = np.repeat(np.arange(units), whole)
    picked = owners.take(random.integers(len(owners), size=(size, total)))
    picked += units * np.arange(size)[:, None]
    return np.bincount(picked.ravel(), minlength=size * units).reshape(size, units)


def _stacked_product(storage: Storage, right: Matrix) -> Matrix:
    """A matrix times each of a stack."""
    fits, length, count = right.shape
    flat = storage.product(np.ascontiguousarray(right.transpose(1, 0, 2)).reshape(length, fits * count))
    return flat.reshape(-1, fits, count).transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class TableRefit:
    """A CA, whose units are the cells that hold a case."""

    solution: CASolution

    @cached_property
    def table(self) -> Table:
        return self.solution.held_table

    @cached_property
    def cells(self) -> Any:
        """The row, column and data of each unit."""
        from scipy import sparse

        return sparse.coo_array(self.table.cells.values, dtype=float)

    @property
    def stacked(self) -> bool:
        return min(self.table.shape) <= STACKED_SIDE and prod(self.table.shape) <= STACKED_CELLS

    @property
    def numbers(self) -> float:
        """About how many numbers one fit works on."""
        return prod(self.table.shape) if self.stacked else np.inf

    @property
    def most(self) -> int:
        """The most dimensions that a fit can give."""
        return min(self.solution.row_count, len(self.solution.columns))

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        """Counts for the units, from as many cases as were observed."""
        return _redrawn(self.cells.data, cases(self.solution.sample_size, "The bootstrap"), random, size)

    def stack(self, counts: Matrix) -> Matrix:
        """Dense tables with these values in the units."""
        tables = np.zeros((len(counts), *self.table.shape))
        tables[:, self.cells.row, self.cells.col] = counts
        return tables

    def single(self, counts: Vector) -> Table:
        """A table with these values in the units, stored as the original is."""
        from scipy import sparse

        if is_sparse(self.table.cells.values):
            values = sparse.coo_array((counts.astype(float), self.cells.coords), self.table.shape)
        else:
            values = self.stack(counts[None])[0]
        return Table.of(values, self.table.rows, self.table.columns)

    def axes(self, counts: Matrix, count: int) -> Axes:
        """The first `count` dimensions for each line of `counts`."""
        if not self.stacked:
            return _joined([self._solved(self.single(own), count) for own in counts])
        tables = self.stack(counts / counts.sum(axis=1, keepdims=True))
        rows, columns = self.solution.shown(0), self.solution.shown(1)
        roots = [np.sqrt(tables.sum(axis=2)[:, rows, None]), np.sqrt(tables.sum(axis=1)[:, columns, None])]
        inverse = [ratio(1, root) for root in roots]
        residuals = tables[:, rows][:, :, columns] * inverse[0]
        residuals *= inverse[1].mT
        residuals -= roots[0] * roots[1].mT
        wide = residuals.shape[1] < residuals.shape[2]
        tall = residuals.mT if wide else residuals
        values, short = _top(tall.mT @ tall, count)
        singular = np.sqrt(values)[:, None]
        vectors = [tall @ short * ratio(1, singular), short * (singular > 0)][:: -1 if wide else 1]
        standard = [own * scale for own, scale in zip(vectors, inverse, strict=True)]
        return Axes(values, standard, [own * singular for own in standard], [root[..., 0] > 0 for root in roots])

    def _solved(self, table: Table, count: int) -> Axes:
        shown = self.solution.shown(0), self.solution.shown(1)
        present = [sums[own] > 0 for sums, own in zip((table.row_sums, table.column_sums), shown, strict=True)]
        floor = ABSENT * table.row_sums.sum()
        table = replace(table, row_sums=table.row_sums + floor, column_sums=table.column_sums + floor)
        matrix = table.contingency(None, *shown)
        order = -1 if matrix.shape[0] < matrix.shape[1] else 1
        tall, (down, across) = matrix.T if order < 0 else matrix, present[::order]
        spectrum = solve(tall, count)
        values = _resolved(spectrum.values[:count])
        short = spectrum.vectors[:, :count] * (across / np.sqrt(tall.column_weights))[:, None] * (values > 0)
        standard = [ratio(tall.coordinates(short) * down[:, None], np.sqrt(values)), short][::order]
        return Axes(values, standard, [own * np.sqrt(values) for own in standard], present)

    def observed_means(self, axes: Axes) -> list[Matrix]:
        """The observed profiles on the dimensions of each fit."""
        found = []
        for axis, table in enumerate((self.table, self.table.T)):
            standard = np.zeros((len(axes.eigenvalues), table.shape[1], axes.eigenvalues.shape[1]))
            standard[:, self.solution.shown(1 - axis)] = axes.standard[1 - axis]
            means = _stacked_product(table.cells, standard) / table.row_sums[:, None]
            found.append((means - (table.column_masses @ standard)[:, None])[:, self.solution.shown(axis)])
        return found


@dataclass(frozen=True, eq=False)
class SurveyRefit:
    """An MCA, whose units are its lines."""

    solution: MCASolution
    answers: Codes
    weights: Vector

    @classmethod
    def of(cls, solution: MCASolution) -> SurveyRefit:
        survey = solution.survey()
        return cls(solution, survey.indicator, np.ones(len(survey)) if survey.weights is None else survey.weights)

    @property
    def stacked(self) -> bool:
        return self.answers.shape[1] <= STACKED_SIDE

    @property
    def numbers(self) -> float:
        """About how many numbers one fit works on."""
        return (self.answers.shape[1] ** 2 + self.answers.shape[0]) / 2 if self.stacked else np.inf

    @property
    def most(self) -> int:
        """The most dimensions that a fit can give."""
        return len(self.solution.columns)

    @property
    def counted(self) -> bool:
        """Whether a line stands for several cases, rather than for one respondent."""
        return self.solution.roles.weight is not None and not self.solution.roles.sampling

    def resample(self, random: np.random.Generator, size: int) -> Matrix:
        """Weights for the lines, from as many cases as were observed. A respondent brings their weight along."""
        if self.counted:
            return _redrawn(self.weights, cases(self.solution.sample_size, "The bootstrap"), random, size)
        return np.asarray(self.weights * _redrawn(np.ones(len(self.weights)), len(self.weights), random, size))

    @cached_property
    def _pairs(self) -> Any:
        """For each line, the cells above the diagonal of the Burt table that it falls in, and those on it."""
        from scipy import sparse

        (lines, width), (first, second) = self.answers.shape, np.triu_indices(len(self.answers.codes))
        if lines * len(first) > PAIRED_ANSWERS:
            return None
        places = (np.stack(self.answers.codes, axis=1) + self.answers.offsets[:-1]).astype(np.int32)
        cells = (places[:, first] * np.int32(width) + places[:, second]).ravel()
        pointers = np.arange(0, cells.size + 1, len(first), dtype=np.int32)
        return sparse.csc_array((np.ones(cells.size), cells, pointers), (width**2, lines))

    def stack(self, weights: Matrix) -> Matrix:
        """The dense Burt table under each line of `weights`, which may be negative."""
        if self._pairs is None:
            return np.stack([self.answers.burt(own) for own in weights])
        width = self.answers.shape[1]
        upper = (self._pairs @ np.ascontiguousarray(weights.T, float)).T.reshape(-1, width, width)
        return np.asarray(np.add(upper, upper.mT * (1 - np.eye(width)), order="C"))

    def axes(self, weights: Matrix, count: int) -> Axes:
        """The first `count` dimensions for each line of `weights`."""
        weights = weights / weights.sum(axis=1, keepdims=True)
        active, questions = self.solution.active, len(self.solution.active_variables)
        if not self.stacked:
            burts = (burt_of(self.answers, own, explicit=False) for own in weights)
            return _joined([indicator_axes(burt, 1.0, active, questions, count) for burt in burts])
        joint = self.stack(weights)
        shares = np.diagonal(joint, 0, 1, 2)[..., None]
        departures = (joint if active.all() else joint[:, :, active]) * ratio(1, shares)
        departures -= shares[:, active].mT
        roots = np.sqrt(shares[:, active] / questions)
        inverse = ratio(1, roots)
        values, vectors = _top(departures[:, active] * (roots / questions) * inverse.mT, count)
        standard = vectors * inverse * (values[:, None] > 0)
        return Axes(values, [standard], [departures @ standard / questions], [shares[..., 0] > 0])

    def observed_means(self, axes: Axes) -> list[Matrix]:
        """The observed members of every category on the dimensions of each fit."""
        fits, width, count = axes.standard[0].shape
        means = scatter_of(self.solution).means(axes.standard[0].transpose(1, 0, 2).reshape(width, fits * count))
        return [means.reshape(-1, fits, count).transpose(1, 0, 2)]


def scatter_of(solution: MCASolution) -> Indicator:
    """The matrix that an MCA decomposed."""
    questions = len(solution.active_variables)
    return Indicator(held_burt(solution), solution.shares, solution.active, questions, solution.weight)


def indicator_axes(
    burt: ExplicitBurt | ImplicitBurt, weight: float, active: Vector, questions: int, count: int
) -> Axes:
    """One fit of a Burt table, without the leading axis of a stack."""
    shares = burt.diagonal / weight
    scatter = Indicator(burt, shares + ABSENT, active, questions, weight)
    spectrum = solve(scatter, count)
    values = _resolved(spectrum.values[:count])
    standard = spectrum.vectors[:, :count] * ((shares[active] > 0) / np.sqrt(scatter.masses))[:, None] * (values > 0)
    return Axes(values, [standard], [scatter.means(standard)], [shares > 0])


def refit_of(solution: CASolution | MCASolution) -> TableRefit | SurveyRefit:
    """What refits this solution."""
    return TableRefit(solution) if isinstance(solution, CASolution) else SurveyRefit.of(solution)

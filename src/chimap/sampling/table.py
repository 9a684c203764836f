"""A table with the way that it was drawn: its test, its residuals and its design."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Sparse, Vector
from chimap.errors import InputError, check_whole
from chimap.labels import find
from chimap.notes import Note
from chimap.records.survey import Survey
from chimap.sampling.chisquare import banner_verdict, cases_verdict, inertia, permutation_p_value
from chimap.sampling.designs import Design, FilledCells, IndependentCases, IndependentUnits, indicator, known_size
from chimap.sampling.flips import flip_verdict, table_products
from chimap.sampling.presence import QUICK_CELLS, TRADED_CELLS, Presence
from chimap.sampling.rao_scott import rao_scott
from chimap.sampling.verdict import Verdict
from chimap.tables import Active, Table
from chimap.tables.margins import line_totals
from chimap.tables.table import EVERY
from chimap.tables.units import Sampling

if TYPE_CHECKING:
    from scipy import sparse

ENOUGH_UNITS = 50
"""With fewer degrees of freedom, Rao and Scott's test finds too much."""
QUICK_PRODUCTS = 2e7
"""With more work than this, every cell of a table with a design gets its worst effective sample size."""


@dataclass(frozen=True, eq=False)
class TableSample:
    """A table and its sampling design, from which all its p-values, residuals and resamples come."""

    table: Table
    sampling: Sampling
    sample_size: float | None
    lines: Survey | None = None
    """The records, under a design."""
    saved_sizes: Matrix | None = None
    known_inertia: float | None = None
    questions: tuple[Table, ...] | None = None

    @classmethod
    def of(cls, active: Active) -> TableSample:
        return cls(active.table, active.sampling, active.sample_size, active.lines, questions=active.questions)

    @cached_property
    def inertia(self) -> float:
        return inertia(self.table) if self.known_inertia is None else self.known_inertia

    @cached_property
    def cells(self) -> FilledCells:
        """They are the observations of the design."""
        return FilledCells.of(self.table.cells.values)

    @cached_property
    def presence(self) -> Presence:
        return Presence.of(self.table, QUICK_CELLS)

    @cached_property
    def units(self) -> IndependentUnits | None:
        """The design, where it is not one of independent cases and the data for it are at hand."""
        from scipy import sparse

        cells, table = self.cells, self.table
        if self.sampling.unit != "cases":
            side, count = int(self.sampling.unit == "columns"), len(cells.data)
            entries = cells.coords[side], np.arange(count)
            shares = sparse.csr_array((cells.data / cells.data.sum(), entries), (table.shape[side], count))
            return IndependentUnits(shares, np.array([table.shape[side]]), max(count, table.total))
        if self.lines is None:
            return None
        sides = zip((table.rows, table.columns), self.lines.variables, self.lines.codes, strict=True)
        rows, columns = (find(labels, variable.levels).take(codes) for labels, variable, codes in sides)
        places = pd.Index(cells.coords[0].astype(np.int64) * table.shape[1] + cells.coords[1]).get_indexer(
            pd.Index(np.where((rows < 0) | (columns < 0), -1, rows.astype(np.int64) * table.shape[1] + columns))
        )
        return IndependentUnits.of(self.lines, self.sample_size or 1, places, len(cells.data))

    def design(self, purpose: str = "") -> Design:
        """`purpose` names what needs it, should there be none. Without one, any number of cases will do."""
        if self.sampling == Sampling():
            size = known_size(self.sample_size, purpose) if purpose else self.sample_size or 1
            return IndependentCases(self.cells.data, size)
        if self.units is None:
            raise InputError("needs_records", purpose=purpose)
        return self.units

    def by_lines(self, side: int) -> TableSample | None:
        """The sample whose redrawing moves the rows (0) or the columns (1). A side of units has none."""
        if self.sampling.unit in ("cases", ("columns", "rows")[side]):
            return self
        return replace(self, sampling=Sampling("columns")) if self.sampling.detected else None

    def supplementary(self, table: Table, side: int) -> TableSample | None:
        """Further rows (0), or columns (1) given as rows, that were drawn in the same way."""
        if self.by_lines(side) is None:
            return None
        if self.sampling.unit != "cases":
            return TableSample(table, Sampling("columns"), None)
        lines = self.lines
        if side and lines is not None:
            lines = replace(lines, variables=lines.variables[::-1], codes=lines.codes[::-1])
        return TableSample(table, self.sampling, (self.sample_size or 0) * table.total / self.table.total, lines)

    def traits(self, side: int) -> sparse.csr_array:
        """Which row (0) or column (1) each observation is in."""
        return indicator(self.cells.coords[side], self.table.shape[side])

    @cached_property
    def verdict(self) -> Verdict:
        table = self.table
        if self.sampling.unit != "cases":
            return self.presence.quick[0]
        if not self.sampling.designed:
            if self.sample_size is None:
                return Verdict(None, Note("no_test_of_fractions"))
            if self.questions:
                return banner_verdict(self.questions, self.sample_size)
            return cases_verdict(table, self.inertia, line_totals(table), table.total, self.sample_size)
        if (units := self.units) is None:
            return Verdict(None, Note("no_test_of_weights") if self.sample_size is None else Note("no_test_in_chunks"))
        usual = rao_scott(units, self.cells, self.inertia)
        if usual is not None and units.freedom >= ENOUGH_UNITS:
            return usual
        signs = flip_verdict(units, *table_products(units, self.cells))
        # For a weighted survey, the figure that survey packages print stands beside the one that holds.
        return replace(usual, by_signs=signs.p_value, weak=signs.weak) if usual and self.sampling.weighted else signs

    def permutation_p_value(self, n: int, seed: int) -> float:
        """From `n` random rearrangements of whatever was independent."""
        check_whole("permutations", n)
        if self.sampling.unit != "cases":
            return float(Presence.of(self.table, TRADED_CELLS).p_values(1, n, seed)[0])
        if not self.sampling.designed:
            return permutation_p_value(self.table, self.sample_size, n, seed)
        if (units := self.units) is None:
            raise InputError("needs_records", purpose="A permutation test")
        return flip_verdict(units, *table_products(units, self.cells), n, seed).p_value or 1.0

    @cached_property
    def cell_sizes(self) -> Matrix | None:
        """The effective sample size for the test of each cell, or one for them all. None where cells have no test."""
        if self.sampling.unit != "cases" or self.sample_size is None:
            return None
        if not self.sampling.designed:
            return np.full((1, 1), self.sample_size)
        if (units := self.units) is None:
            return self.saved_sizes
        short = int(self.table.shape[1] < self.table.shape[0])
        entries = len(self.cells.data) if units.single and self.sampling.strata_column is None else units.shares.nnz
        if max(entries * self.table.shape[short], prod(self.table.shape)) > QUICK_PRODUCTS:
            return np.full((1, 1), units.least_size)
        sizes = units.effective_sizes(Sparse(self.traits(1 - short)), self.traits(short).toarray())
        return sizes if short else sizes.T

    def residuals(self, rows: Vector | slice = EVERY, columns: Vector | slice = EVERY) -> Matrix:
        """Pearson's (O - E) / √E, with each cell at its effective sample size.

        Where rows or columns are the units, they are scaled to the table's own dispersion.
        """
        table, sizes = self.table, self.cell_sizes
        if sizes is None:
            dispersed = self.sampling != Sampling() and self.inertia
            size = (table.shape[0] - 1) * (table.shape[1] - 1) / self.inertia if dispersed else table.total
            sizes = np.full((1, 1), size)
        part = sizes if sizes.size == 1 else sizes[rows][:, columns]
        return np.asarray(table.contingency(None, rows, columns).standardised() * np.sqrt(part))

    @property
    def residual_remarks(self) -> list[str]:
        """For a picture of the residuals."""
        if self.cell_sizes is not None:
            return []
        return [Note("residuals_of_fractions" if self.sampling == Sampling() else "residuals_of_units")]

"""The fit of a table in memory, and what it shows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Components, Vector, decompose, dimensions_wanted
from chimap.errors import InputError
from chimap.inference.dimensions import real_dimensions, second_is_real
from chimap.labels import Labels, find, mask
from chimap.layout import Section
from chimap.methods.ca.refit import CARefit
from chimap.notes import Note
from chimap.sampling.chisquare import ChiSquare, inertia
from chimap.sampling.table import TableSample
from chimap.solutions import Association, non_answers, rare_points, saved
from chimap.solutions.table import TableSolution
from chimap.tables import Active, Table
from chimap.wording import inertia_text, plural


@dataclass(frozen=True, eq=False, kw_only=True)
class CASolution(TableSolution):
    method = "ca"
    title = "Correspondence analysis"

    table_inertia: float = saved("table_inertia")
    """Of the whole table, of which a subset analysis decomposes a part."""
    subset_rows: Vector | None = saved("subset_rows", None)
    """A mask of the rows that the analysis shows. None shows them all."""
    subset_columns: Vector | None = saved("subset_columns", None)
    kept_real: int | None = saved("real_dimensions", None)
    """How many dimensions pass their test, where that needs records that are no longer at hand."""

    def with_rows(self) -> Self:
        real = self.kept_real if self.records is None else real_dimensions(CARefit(self))
        return replace(super().with_rows(), kept_real=real)

    def shown(self, axis: int) -> Vector | slice:
        chosen = self.subset_columns if axis else self.subset_rows
        return slice(None) if chosen is None else chosen

    @property
    def shape(self) -> tuple[int, int]:
        return self.row_count if self.subset_rows is None else len(self.subset_rows), len(self.column_margin.labels)

    @property
    def test(self) -> ChiSquare:
        return ChiSquare(self.shape, self.table_inertia, self.total, self.sample_size)

    @cached_property
    def sample(self) -> TableSample:
        return replace(super().sample, known_inertia=self.table_inertia)

    def test_second(self) -> bool | None:
        return None if self.table is None else second_is_real(CARefit(self))

    def place(self, chunk: Table) -> Cloud:
        return replace(self.placed(chunk, 0), masses=chunk.row_sums * (chunk.unit / self.total))

    def about(self) -> list[str]:
        shown = f"{plural(self.row_count, 'row')} and {plural(len(self.columns), 'column')}"
        share, whole = self.total_inertia / (self.table_inertia or 1), inertia_text(self.table_inertia)
        return super().about() + [f"The subset of {shown} holds {share:.1%} of the inertia, {whole}."] * self.is_subset

    def tests(self) -> list[Section]:
        title = "Test of independence" + " (whole table)" * self.is_subset
        return [Section("test", title, self.test.sentences(self.verdict, self.sampling))]

    def figures(self) -> dict[str, object]:
        names = ("n", "chi2", "df", "cramers_v")
        return super().figures() | {name: getattr(self.test, name) for name in names} | self.test_figures()

    def association(self) -> Association:
        test, subject = self.test, self.sides()
        # Cohen's (1988) bounds for the effect size w, the root of the inertia. Much noise would overstate it.
        strength = ("very weakly", "weakly", "moderately", "strongly")[np.digitize(test.inertia**0.5, (0.1, 0.3, 0.5))]
        inertia = ""
        if self.is_subset:
            subject += " of the whole table" if len(self.eigenvalues) else " of the subset"
            inertia = f"what sets the {self.row_noun()} apart in the subset"
        # Noise counts for little only where chi-square is far above what it would be with no association.
        sizes = None if self.table is None else self.sample.cell_sizes
        size = self.sample_size or 0 if sizes is None else np.median(sizes)
        plain = bool(test.df <= 0.1 * test.inertia * size)
        return Association(
            subject,
            strength=strength * plain,
            inertia=inertia,
            arch="gradient",
            testable=True,
            of_map=not self.is_subset,
        )


def fit(
    active: Active, n_components: Components, subset_rows: Labels | None = None, subset_columns: Labels | None = None
) -> CASolution:
    """Decompose the departures of the profiles from their average: p / (r c) - 1, weighted by the masses.

    A subset keeps the masses and profiles of the whole table (Greenacre and Pardo 2006).
    """
    table = active.table
    row_mask = _subset_mask(table.rows, active.given[0], subset_rows, "row")
    column_mask = _subset_mask(table.columns, active.given[1], subset_columns, "column")
    rows, columns = (slice(None) if side is None else side for side in (row_mask, column_mask))
    matrix = table.contingency(None, rows, columns)
    most = min(size - (side is None) for size, side in zip(matrix.shape, (row_mask, column_mask), strict=True))
    axes = decompose(matrix, dimensions_wanted(n_components, most), table.rows[rows], table.columns[columns])
    whole = row_mask is None and column_mask is None
    blocks = block_notes(table, axes.rows.eigenvalues) if whole else []
    rare = blocks or [*rare_lines(axes.rows, "row"), *rare_lines(axes.columns, "column")]
    return CASolution.of(
        active,
        axes,
        rare,
        table_inertia=axes.total_inertia if whole else inertia(table),
        subset_rows=row_mask,
        subset_columns=column_mask,
    )


def _subset_mask(active: pd.Index, given: pd.Index, labels: Labels | None, noun: str) -> Vector | None:
    """Which active lines a subset names, or None for all."""
    if labels is None:
        return None
    wanted = given[mask(given, labels, noun)]
    if not len(wanted):
        raise InputError("empty_subset", option=f"subset_{noun}s", noun=noun)
    if (inactive := find(active, wanted) < 0).any():
        raise InputError("inactive_subset", option=f"subset_{noun}s", noun=noun, labels=wanted[inactive])
    chosen = mask(active, wanted, noun)
    return None if chosen.all() else chosen


def rare_lines(cloud: Cloud, side: str) -> list[Note]:
    """A note on rare rows or columns that own a dimension, or else on those that are no answers."""
    assert cloud.masses is not None
    words = {"side": side, "option": f"supplementary_{side}s"}
    rare = [Note("rare_lines", **words, **fields) for fields in rare_points(cloud, cloud.masses)]
    # Among a few lines, some must make much of a dimension.
    others = non_answers(cloud, 1 / 3) if len(cloud) > 5 else ()
    return rare or [Note("non_answer_lines", **words, **fields) for fields in others]


def block_notes(table: Table, eigenvalues: Vector) -> list[Note]:
    """A note on groups of rows and columns that share no case with the others. They give an eigenvalue of 1."""
    if not (eigenvalues > 1 - 1e-8).any():
        return []
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    links, height = sparse.csr_array(table.cells.values), table.shape[0]
    pointers = np.concatenate([links.indptr, np.full(table.shape[1], links.nnz, links.indptr.dtype)])
    graph = sparse.csr_array((links.data, links.indices + height, pointers), (sum(table.shape),) * 2)
    count, block = connected_components(graph, directed=False)
    if count == 1:
        return []
    smallest = np.argsort(np.bincount(block), kind="stable")[:3]
    shown = [
        Note("block", rows=table.rows[block[:height] == at], columns=table.columns[block[height:] == at])
        for at in smallest
    ]
    return [Note("disconnected", count=count, blocks=shown, more=max(count - 3, 0))]

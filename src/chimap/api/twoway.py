"""The analyses of a two-way table."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from chimap.chunks.streams import OnCluster
from chimap.engine.axes import Components
from chimap.errors import InputError, warn
from chimap.files.sources import paths_of
from chimap.labels import Labels, as_list
from chimap.methods import ca as ca_method
from chimap.methods import cca as cca_method
from chimap.methods import lra as lra_method
from chimap.methods import nsca as nsca_method
from chimap.methods import pca as pca_method
from chimap.methods.environment import site_lines, term
from chimap.methods.measurements import measurements
from chimap.methods.solution import Solution
from chimap.methods.tall import tall_ca
from chimap.records.opening import open_records
from chimap.results.cca import CCAResult
from chimap.results.twoway import CAResult, LRAResult, NSCAResult, PCAResult
from chimap.tables.active import active_part
from chimap.tables.blocks import open_blocks
from chimap.tables.cells import as_cells
from chimap.tables.totals import Totals
from chimap.wording import listing

S = TypeVar("S", bound=Solution)


def finished(solution: S, *sources: Any) -> S:
    """Raise the notes, and remember which files were read."""
    warn(solution.notes)
    paths = paths_of(*sources)
    return replace(solution, inputs=solution.inputs + paths) if paths else solution


def ca(
    table: Any,
    n_components: Components = None,
    *,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    subset_rows: Labels | None = None,
    subset_columns: Labels | None = None,
    totals: Totals = "detect",
    sample_size: float | None = None,
    row_labels: Labels | None = None,
    column_labels: Labels | None = None,
) -> CAResult:
    """Correspondence analysis of a table of counts.

    Args:
        table: A pandas, Polars or Arrow frame, an array, a SciPy sparse array, a Dask array or a path.
        n_components: How many dimensions to keep, or "all". By default all where there are at most 50, else 10.
        supplementary_rows: Rows to place on the dimensions without letting them shape these.
        supplementary_columns: Likewise for columns.
        subset_rows: Analyse only these rows, with the masses and profiles of the whole table.
        subset_columns: Likewise for columns.
        totals: "detect" leaves out a line that is the sum of the others; "drop" also one that is only named
            like a total; "keep" analyses them.
        sample_size: The number of cases behind cells that are not counts, for tests.
        row_labels: Labels for the rows of an array.
        column_labels: Labels for its columns.
    """
    if (blocks := open_blocks(table)) is not None:
        whole = [*as_list(supplementary_rows), *as_list(supplementary_columns), subset_rows, subset_columns, row_labels]
        if all(option is None for option in whole):
            return CAResult(finished(tall_ca(blocks, n_components, totals, sample_size, column_labels)))
        if not (isinstance(table, np.memmap) or len(blocks.paths) == 1) or isinstance(table, OnCluster):
            raise InputError(
                "Supplementary points, subsets and row_labels need a table in memory, not one read in blocks. "
                "Leave the supplementary lines out of the table, and place rows with project_rows."
            )
    active = active_part(
        as_cells(table, row_labels, column_labels),
        supplementary_rows=supplementary_rows,
        supplementary_columns=supplementary_columns,
        totals=totals,
        sample_size=sample_size,
    )
    return CAResult(finished(ca_method.ca(active, n_components, subset_rows, subset_columns), table))


def nsca(
    table: Any, n_components: Components = None, *, totals: Totals = "detect", sample_size: float | None = None
) -> NSCAResult:
    """Non-symmetric correspondence analysis, where the rows predict the columns. Arguments are as in `ca`."""
    active = active_part(table, totals=totals, sample_size=sample_size)
    return NSCAResult(finished(nsca_method.nsca(active, n_components), table))


def lra(
    table: Any, n_components: Components = None, *, pseudo_count: float = 0.0, totals: Totals = "detect"
) -> LRAResult:
    """Weighted log-ratio analysis. Every cell must be positive once `pseudo_count` is added to it."""
    return LRAResult(finished(lra_method.lra(active_part(table, totals=totals), n_components, pseudo_count), table))


def pca(
    data: Any,
    n_components: Components = None,
    *,
    row_weights: Any = None,
    column_weights: Any = None,
    standardize: bool = True,
    columns: Labels | None = None,
    exclude: Labels = (),
    row_labels: Hashable | None = None,
) -> PCAResult:
    """Principal component analysis with weights.

    Args:
        data: Individuals by numeric variables: a frame, an array, a sparse array or a path.
        n_components: As in `ca`.
        row_weights: One for each row, or the name of their column. They are scaled to sum to 1.
        column_weights: One for each column. A Series or dict is matched by label.
        standardize: Whether to divide each variable by its standard deviation, with divisor n.
        columns: The variables to analyse. By default, all.
        exclude: Columns to leave out.
        row_labels: The column that labels the rows.
    """
    cells, row_weights = measurements(data, columns, exclude, row_labels, row_weights)
    return PCAResult(finished(pca_method.pca(cells, n_components, row_weights, column_weights, standardize), data))


def cca(
    table: Any,
    environment: Any,
    n_components: Components = None,
    *,
    constraints: Labels | None = None,
    conditions: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
    totals: Totals = "detect",
) -> CCAResult:
    """Canonical correspondence analysis: the part of a table that other variables explain.

    Args:
        table: Sites by species, as in `ca`. A sparse table stays sparse.
        environment: A frame or path with a line for each site. Sites are matched by label.
        n_components: As in `ca`, for the constrained and for the unconstrained dimensions.
        constraints: The explanatory variables. By default, all that are not conditions.
        conditions: Variables whose effect is removed first.
        categorical: Columns of numbers that are codes.
        row_labels: The environment's column of site labels, if it is neither the index nor the first column.
        totals: As in `ca`.
    """
    active = active_part(table, totals=totals)
    lines = site_lines(open_records(environment, whole=True), active.table.rows, active.given[0], row_labels)
    sites = open_records(lines.batch.data)
    removed, codes = sites.named(conditions), sites.named(categorical)
    chosen = [name for name in sites.names if name not in removed] if constraints is None else sites.named(constraints)
    if both := [name for name in chosen if name in removed]:
        raise InputError(f"{listing(both)} cannot be both a constraint and a condition.")
    terms = ([term(lines, name, name in codes) for name in names] for names in (removed, chosen))
    active = replace(active, notes=active.notes + lines.batch.notes)
    return CCAResult(finished(cca_method.cca(active, next(terms), next(terms), n_components), table, environment))

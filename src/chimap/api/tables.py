"""Reading, making and inspecting two-way tables."""

from __future__ import annotations

import os
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from chimap.engine.storage import Sparse
from chimap.engine.threads import spans
from chimap.errors import InputError, check_choice, check_fits, warn
from chimap.files.file import Cells, File
from chimap.files.sources import paths_of
from chimap.labels import Side
from chimap.methods.independence import inertia, test_notes
from chimap.records.opening import open_records
from chimap.results.independence import Independence
from chimap.tables.active import active_part, without_totals
from chimap.tables.cells import as_cells
from chimap.tables.crosstab import as_frame, cross
from chimap.tables.table import Table
from chimap.tables.totals import Totals


def read_table(
    path: str | os.PathLike[str],
    *,
    row: Hashable | None = None,
    column: Hashable | None = None,
    counts: Hashable | None = None,
    totals: Totals = "detect",
    empty: Literal["missing", "zero"] = "missing",
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read a two-way table, finding it among titles and footnotes, and leaving out its totals.

    Args:
        path: A text file, workbook, Parquet, Feather, SPSS, Stata, Matrix Market or npz file; "-" is standard input.
        row: With `column`, for a file of one line per case or per cell: the variable down the side.
        column: The variable across the top.
        counts: The column that says how many cases each line stands for.
        totals: "keep" keeps lines of totals, and "drop" also drops one that does not add up.
        empty: "zero" reads empty cells as 0, where the file's own totals do not settle it.
        sheet: The name or number of a workbook's sheet.
        encoding: Overrides the encoding that was found.
        delimiter: Overrides the delimiter that was found.
        decimal: Overrides the decimal mark that was found.
    """
    file = File(path, sheet, encoding, delimiter, decimal, empty)
    if row is not None or column is not None or counts is not None:
        if row is None or column is None:
            raise InputError("To make a table from one line per case or per cell, name both the row and the column.")
        return crosstab(file, row, column, counts=counts)
    cells = without_totals(as_cells(file), totals)
    warn(cells.notes)
    return as_frame(cells)


def read_records(
    path: str | os.PathLike[str],
    *,
    row_labels: Hashable | None = None,
    case: Literal["detect", "merge", "keep"] = "detect",
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read one line per case. Text becomes categorical, and only an empty cell is missing.

    Args:
        path: A text file, workbook, Parquet, Feather, SPSS or Stata file; "-" is standard input.
        row_labels: The column that labels the lines.
        case: Whether levels that differ only in letter case are merged, where the file leaves it unclear.
        sheet: The name or number of a workbook's sheet.
        encoding: Overrides the encoding that was found.
        delimiter: Overrides the delimiter that was found.
        decimal: Overrides the decimal mark that was found.
    """
    records = open_records(File(path, sheet, encoding, delimiter, decimal, case=case), whole=True)
    assert records.held is not None
    warn(records.held.batch.notes)
    frame: pd.DataFrame = records.held.batch.data
    if row_labels is None:
        return frame
    (name,) = records.named([row_labels])
    return frame.drop(columns=[name]).set_axis(records.held.labels(name))


def crosstab(
    records: Any,
    row: Hashable,
    column: Hashable,
    *,
    counts: Any = None,
    weights: Any = None,
    missing: Literal["level", "drop"] = "level",
) -> pd.DataFrame:
    """Count cases by two variables, summing over any others. A large table of mostly zeros is sparse.

    Args:
        records: One line per case or per cell: a frame, a Dask frame, or a path or glob of any length.
        row: The variable down the side.
        column: The variable across the top.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights. The cells then sum to Kish's effective sample size.
        missing: Whether a missing answer is the level "(missing)" or drops the line.
    """
    check_choice("missing", missing, ("level", "drop"))
    cells = cross(records, row, column, counts, weights, missing)
    warn(cells.notes)
    return as_frame(cells)


def _side(table: Any, of: Side, totals: Totals) -> Table:
    check_choice("of", of, ("rows", "columns"))
    active = active_part(table, totals=totals)
    warn(active.notes)
    return active.table if of == "rows" else active.table.T


def profiles(table: Any, of: Side = "rows", *, totals: Totals = "detect") -> pd.DataFrame:
    """Each row, or each column, divided by its sum. The table keeps its orientation, and stays sparse if it is."""
    side = _side(table, of, totals)
    sums, values = side.row_sums[:, None], side.cells.values
    shares = values * (1 / sums) if isinstance(side.cells, Sparse) else values / sums
    return as_frame(
        Cells(shares, side.rows, side.columns) if of == "rows" else Cells(shares.T, side.columns, side.rows)
    )


def distances(table: Any, of: Side = "rows", *, totals: Totals = "detect") -> pd.DataFrame:
    """The chi-square distance between each two row profiles, or column profiles."""
    side = _side(table, of, totals)
    count = side.shape[0]
    check_fits(
        f"The distances between {count:,} {of}",
        3 * count**2,
        "Use the principal coordinates of ca, whose distances approximate them.",
    )
    matrix = side.contingency()
    squares = replace(matrix, row_weights=np.ones(count)).T.gram()
    lengths = np.diagonal(squares).copy()
    squares *= -2
    squares += lengths
    squares += lengths[:, None]
    # Between near twins the subtraction leaves only rounding error, so those are measured directly.
    first, second = np.nonzero(np.triu(squares < 1e-6 * lengths, 1))
    for part in spans(slice(0, len(first)), max(1, 2**20 // side.shape[1])):
        a, b = (
            side.take(ends[part]).contingency(side.column_masses).block(slice(0, part.stop - part.start))
            for ends in (first, second)
        )
        squares[first[part], second[part]] = (a - b) ** 2 @ side.column_masses
    squares = np.triu(squares, 1)
    return pd.DataFrame(np.sqrt(squares + squares.T), side.rows.view(), side.rows.view(), copy=False)


def independence(
    table: Any, *, sample_size: float | None = None, totals: Totals = "detect", permutations: int = 0, seed: int = 0
) -> Independence:
    """Test whether rows and columns are independent, and give the residuals.

    Args:
        table: A frame, array, sparse array or path.
        sample_size: The number of cases behind cells that are not counts.
        totals: "keep" analyses lines of totals, and "drop" also drops one that does not add up.
        permutations: How many random tables with the same margins to draw for `permutation_p_value`.
        seed: Of those tables.
    """
    active = active_part(table, totals=totals, sample_size=sample_size)
    checked, size = active.table, active.sample_size
    notes = (*active.notes, *([] if permutations else test_notes(checked, size)))
    warn(notes)
    by_permutation = None
    if permutations:
        from chimap.inference.permutation import permutation_p_value

        by_permutation = permutation_p_value(checked, size, permutations, seed)
    return Independence(
        checked.shape, inertia(checked), checked.total, size, checked, paths_of(table), notes, by_permutation
    )

"""Reading, making and inspecting two-way tables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from chimap.engine import Sparse, each, spans
from chimap.errors import InputError, check_choice, check_memory, refuse_unused, warn
from chimap.files.file import Cells, File
from chimap.frames import Data, FilePath, Weights
from chimap.labels import Labels, Side, as_list
from chimap.notes import Note
from chimap.records.opening import open_records
from chimap.tables import Table, Totals, active_part, as_cells, without_totals
from chimap.tables.crosstab import Crossing, as_frame, cross
from chimap.tables.refusals import every_fault
from chimap.tables.ticks import TickOptions


def read_table(
    path: FilePath,
    *,
    row: Labels | None = None,
    column: Labels | None = None,
    counts: Hashable | None = None,
    totals: Totals = "detect",
    empty: Literal["missing", "zero"] = "missing",
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    cells: str | None = None,
    table: str | int | None = None,
    header: bool | None = None,
    na: Iterable[str | float] | None = None,
    labels: Labels | None = None,
    recode: Mapping[str, float] | None = None,
    repeats: Literal["ask", "add", "keep"] = "ask",
    only: Mapping[str, Labels] | None = None,
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
) -> pd.DataFrame:
    """Read a two-way table as a frame. It is found among any titles and footnotes, without its totals, bases and nets.

    The arguments from `cells` to `only` are as in `File`, and the exclusions are as in `ca`.

    Args:
        path: A text file, a workbook, or a Parquet, Feather, SPSS, Stata, Matrix Market or npz file. "-" is standard
            input.
        row: The variable that goes down the side, if the file has one line per case or per cell. It needs `column`.
        column: The variable that goes across the top.
        counts: The column that says how many cases each line stands for.
        totals: "detect" leaves out lines of totals, "drop" also one that does not add up, and "keep" none.
        empty: "zero" reads empty cells as 0, if the file's own totals do not settle what they mean.
        sheet: The name or number of a workbook's sheet.
        encoding: Overrides the encoding that was found.
        delimiter: Overrides the delimiter that was found.
        decimal: Overrides the decimal mark that was found.
    """
    file = File(path, sheet, encoding, delimiter, decimal, empty, cells=cells, table=table, header=header, na=na)
    file = replace(file, labels=labels, recode=recode, repeats=repeats, only=only)
    if row is not None or column is not None or counts is not None:
        if row is None or column is None:
            raise InputError("needs_row_and_column")
        refuse_unused(
            "a wide table",
            totals=None if totals == "detect" else totals,
            exclude_rows=as_list(exclude_rows) or None,
            exclude_columns=as_list(exclude_columns) or None,
        )
        return crosstab(file, row, column, counts=counts)
    with every_fault("ca", file, {"totals": totals, "exclude_rows": exclude_rows, "exclude_columns": exclude_columns}):
        read = without_totals(as_cells(file, exclude=(exclude_rows, exclude_columns)), totals)
    warn(read.notes)
    frame = as_frame(read)
    if read.percentages:
        frame.attrs["chimap"] = {"percentages": frame.sum().sum()}
    return frame


def read_records(
    path: FilePath,
    *,
    row_labels: Hashable | None = None,
    case: Literal["detect", "merge", "keep"] = "detect",
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    cells: str | None = None,
    header: bool | None = None,
    na: Iterable[str | float] | None = None,
    value_labels: bool = True,
    only: Mapping[str, Labels] | None = None,
) -> pd.DataFrame:
    """Read a file of one line per case as a frame, in which text becomes categorical.

    The arguments from `cells` on are as in `File`.

    Args:
        path: A text file, a workbook, or a Parquet, Feather, SPSS or Stata file. "-" is standard input.
        row_labels: The column that labels the lines.
        case: Whether to "merge" or "keep" levels that differ only in letter case, if the file leaves it unclear.
        sheet: The name or number of a workbook's sheet.
        encoding: Overrides the encoding that was found.
        delimiter: Overrides the delimiter that was found.
        decimal: Overrides the decimal mark that was found.
    """
    file = File(path, sheet, encoding, delimiter, decimal, case=case, cells=cells, header=header, na=na)
    records = open_records(replace(file, value_labels=value_labels, only=only), whole=True)
    lines, label = records.held, None if row_labels is None else records.one(row_labels)
    assert lines is not None
    names = records.names if label is None else records.names.drop([label])
    lines.log.file_notes.clear()
    columns = each(lambda name: lines[name].series, list(names), len(lines) * len(names))
    frame = pd.DataFrame({at: column.array for at, column in enumerate(columns)}, lines.labels(label), copy=False)
    notes, blank = [*lines.batch.notes, *sorted(lines.log.notes(names))], lines.batch.blank
    # Where every question is sometimes unanswered, a row of empty cells is a case that answered none.
    if blank is not None and blank.any() and not (frame.isna().sum() > blank.sum()).all():
        notes.append(Note("blank_lines", count=int(blank.sum())))
        kept = lines.take(np.flatnonzero(~blank))
        frame = pd.DataFrame({at: kept[name].series.array for at, name in enumerate(names)}, kept.labels(label))
    warn(notes)
    return frame.set_axis(names, axis=1)


def crosstab(
    records: Data,
    row: Labels | None = None,
    column: Labels | None = None,
    *,
    counts: Weights = None,
    weights: Weights = None,
    missing: Literal["level", "drop"] = "level",
    unit: Hashable = "detect",
    strata: Hashable | None = None,
    **ticks: Unpack[TickOptions],
) -> pd.DataFrame:
    """Count the cases by two variables, or the ticks of a grid. A large table of mostly zeros comes back sparse.

    `unit`, `strata` and the options for tick-box questions are as in `ca`.

    Args:
        records: A frame, a Dask frame, or a path or glob, with one line per case or per cell. Files may be of any
            length.
        row: The variable that goes down the side.
        column: The variable that goes across the top.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights. The cells then hold weighted counts, which give no tests.
        missing: "level" counts a missing answer as the level "(missing)", and "drop" leaves its line out.
    """
    cells = cross(records, Crossing(row, column, counts, weights, missing, unit, strata, ticks))
    warn(cells.notes)
    frame = as_frame(cells)
    if ticks.get("percentages"):
        frame.attrs["chimap"] = {"percentages": frame.sum().sum()}
    elif cells.sampling is not None and cells.sampling.unit == "cases":
        frame.attrs["chimap"] = {"weighted": True} if cells.sampling.weighted else {"cases": cells.sample_size}
    return frame


def _side(table: Data, of: Side, totals: Totals) -> Table:
    check_choice("of", of, ("rows", "columns"))
    active = active_part(table, totals=totals)
    warn(active.notes)
    return active.table if of == "rows" else active.table.T


def profiles(table: Data, of: Side = "rows", *, totals: Totals = "detect") -> pd.DataFrame:
    """Divide each row by its sum, or with `of="columns"` each column.

    The table keeps its orientation, and a sparse one stays sparse. `totals` is as in `ca`.
    """
    side = _side(table, of, totals)
    sums, values = side.row_sums[:, None], side.cells.values
    shares = values * (1 / sums) if isinstance(side.cells, Sparse) else values / sums
    cells = Cells(shares, side.rows, side.columns) if of == "rows" else Cells(shares.T, side.columns, side.rows)
    return as_frame(cells)


def distances(table: Data, of: Side = "rows", *, totals: Totals = "detect") -> pd.DataFrame:
    """Find the chi-square distance between every two rows, or with `of="columns"` every two columns.

    `totals` is as in `ca`.
    """
    side = _side(table, of, totals)
    count = side.shape[0]
    check_memory(3 * count**2, "too_many_distances", count=count, nouns=of)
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

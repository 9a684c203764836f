"""Any kind of table that users hold, as labels and cells."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix
from chimap.errors import InputError
from chimap.files.file import Cells, as_file
from chimap.frames import as_arrow, is_sparse, with_index
from chimap.labels import Labels, as_list, check_unique
from chimap.wording import plural, quote


def as_cells(data: Any, row_labels: Labels | None = None, column_labels: Labels | None = None) -> Cells:
    """Label the cells of a path, frame, array, nested list or sparse array. Nothing is copied yet."""
    if (file := as_file(data)) is not None:
        from chimap.files.table import load_table

        cells = load_table(file)
    elif isinstance(data, Cells):
        cells = data
    elif hasattr(data, "__dask_graph__"):
        raise InputError("Of the analyses of a table, only ca takes a Dask collection. Compute it first.")
    elif (arrow := as_arrow(data)) is not None:
        cells = _from_frame(arrow.to_pandas())
    elif isinstance(data, pd.DataFrame | dict) and not is_sparse(data):
        cells = _from_frame(pd.DataFrame(data))
    else:
        values = data if is_sparse(data) else _as_array(data)
        if values.ndim != 2:
            raise InputError(
                f"A table has rows and columns, but this {type(data).__name__} has "
                f"{plural(values.ndim, 'dimension')}. Give a frame, a two-way array or a path."
            )
        cells = Cells(values, *map(pd.RangeIndex, values.shape))
    rows, columns = _relabelled(cells.rows, row_labels, "row"), _relabelled(cells.columns, column_labels, "column")
    return replace(cells, rows=rows, columns=columns)


def _as_array(data: Any) -> Matrix:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float), np.nan)
    try:
        return np.asarray(data)
    except ValueError as error:
        raise InputError("The rows of the table differ in length. Give each a cell for every column.") from error


def _relabelled(index: pd.Index, labels: Any, noun: str) -> pd.Index:
    if labels is not None:
        given = labels if isinstance(labels, pd.Index) else pd.Index(as_list(labels))
        if len(given) != len(index):
            raise InputError(f"{noun}_labels holds {len(given):,} labels for {plural(len(index), noun)}.")
        index = given
    check_unique(index, noun)
    return index.copy(deep=not isinstance(index, pd.MultiIndex))


def _from_frame(frame: pd.DataFrame) -> Cells:
    frame = with_index(frame)
    kinds = set(frame.dtypes.tolist())
    if isinstance(frame.index, pd.RangeIndex) and frame.shape[1] > 1 and frame.dtypes.iloc[0].kind in "OUM":
        # Polars and Arrow frames have no index, and pandas ones are often read without it.
        first = frame.iloc[:, 0]
        if first.dtype.kind == "M" or pd.to_numeric(first.astype(object), errors="coerce").isna().all():
            if first.duplicated().any() and frame.dtypes.iloc[1].kind in "OU":
                raise InputError(
                    f"Columns {quote(frame.columns[0])} and {quote(frame.columns[1])} hold text, so these are "
                    "records, not a table of counts. Make the table with crosstab, or analyse them with mca."
                )
            frame = frame.iloc[:, 1:].set_axis(pd.Index(first))
            kinds = set(frame.dtypes.tolist())
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return Cells(frame.sparse.to_coo(), frame.index, frame.columns)
    return Cells(frame, frame.index, frame.columns)


def bad_cell(cells: Cells, row: int, column: int, number: float, count: int) -> InputError:
    """The error for a cell that holds no usable number, the first of `count`."""
    held: Any = number
    if np.isnan(number) and not is_sparse(cells.values):
        held = (cells.values.iloc if isinstance(cells.values, pd.DataFrame) else cells.values)[row, column]
    if not np.isnan(number):
        fault = f"holds {number:g}, but " + (
            "counts cannot be negative." if np.isfinite(number) else "cells must be finite."
        )
    elif not pd.isna(held):
        fault = f"holds {quote(held)}, which is not a number."
    elif cells.where:
        fault = 'is empty. Fill it in, or set empty to "zero" when reading the file if empty cells mean 0.'
    else:
        fault = "is missing. Fill it in, with fillna(0) if missing cells mean 0."
    place = f" ({cells.where(row, column)})" if cells.where else ""
    others = f" {plural(count - 1, 'other cell')} cannot be used either." if count > 1 else ""
    return InputError(f"Row {quote(cells.rows[row])}, column {quote(cells.columns[column])}{place} {fault}{others}")

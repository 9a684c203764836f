"""Any kind of table that users hold, as labels and cells."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, unknown
from chimap.files.file import Cells, File, as_file, without
from chimap.files.repeats import without_repeats
from chimap.frames import Data, as_arrow, is_sparse, with_index
from chimap.labels import SIDE_NOUNS, Labels, as_list, check_unique, is_mask, known_labels, mask, object_index
from chimap.notes import Note
from chimap.tables.units import CrossedCells, Sampling
from chimap.wording import text


def as_cells(
    data: Data,
    row_labels: Labels | None = None,
    column_labels: Labels | None = None,
    exclude: tuple[Labels, Labels] = ((), ()),
    *,
    partly: bool = False,
) -> Cells:
    """Label the cells of a path, frame, array, nested list or sparse array. Nothing is copied yet.

    The rows and the columns to `exclude` are never read, so they may hold anything. If they apply only `partly`,
    as to one of several tables, unknown ones are passed over.
    """

    def excluded(labels: list[str] | pd.Index, axis: int) -> Vector:
        side, only_some = min(axis, 1), axis == 2
        own, noun = exclude[side], SIDE_NOUNS[side]
        if not as_list(own) or (only_some and is_mask(own)):
            return np.zeros(len(labels), bool)
        if is_mask(own):
            return mask(object_index(labels), own, noun)
        codes, distinct = pd.factorize(object_index(labels), use_na_sentinel=False)
        named = known_labels(distinct, own) if partly or only_some else own
        return np.asarray(mask(object_index(distinct), named, noun)[codes])

    by_name = tuple(own for own in as_list(exclude[1]) if isinstance(own, str))
    if (file := as_file(data)) is not None and file.transpose:
        cells, exclude = _transposed(file, [*as_list(exclude[0]), *as_list(exclude[1])], partly), ((), ())
    elif file is not None:
        from chimap.files.table import load_table

        cells, exclude = without_repeats(load_table(file, excluded), file.repeats), ((), ())
    elif isinstance(data, Cells):
        cells = data
    elif hasattr(data, "__dask_graph__"):
        raise InputError("dask_table")
    elif (arrow := as_arrow(data)) is not None:
        cells = _from_frame(arrow.to_pandas())
    elif isinstance(data, pd.DataFrame | dict) and not is_sparse(data):
        cells = _from_frame(pd.DataFrame(data))
        cells = _as_marked(cells, data) if isinstance(data, pd.DataFrame) else cells
    elif (annotated := _annotated(data)) is not None:
        cells = annotated
    else:
        values = data if is_sparse(data) else _as_array(data)
        if values.ndim != 2:
            raise InputError("not_two_way", kind=type(data).__name__, count=values.ndim)
        cells = Cells(values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]))
    rows, columns = _relabelled(cells.rows, row_labels, "row"), _relabelled(cells.columns, column_labels, "column")
    cells = replace(cells, rows=rows, columns=columns, excluded_columns=cells.excluded_columns + by_name)
    if any(map(as_list, exclude)):
        whole, cells = cells, without(cells, excluded)
        if isinstance(cells, CrossedCells) and cells.sample_size:
            share = cells.values.sum() / whole.values.sum()
            cells = replace(cells, sample_size=cells.sample_size * float(np.sum(share)))
    remedy = None if file is None else Note("set_repeats")
    check_unique(cells.rows, "row", "exclude_rows", remedy)
    check_unique(cells.columns, "column", "exclude_columns", remedy)
    return cells


def _transposed(file: File, exclude: list[Hashable], partly: bool) -> Cells:
    """Messages call a line what it is in the file, and users what it will be. So exclusions apply to both sides."""
    from chimap.files.table import load_table

    known: set[Hashable] = set()

    def excluded(labels: list[str] | pd.Index, axis: int) -> Vector:
        codes, distinct = pd.factorize(object_index(labels), use_na_sentinel=False)
        known.update(named := known_labels(distinct, exclude))
        return np.asarray(mask(object_index(distinct), named, "line")[codes])

    cells = without_repeats(load_table(file, excluded), file.repeats)
    for label in () if partly else (own for own in exclude if own not in known):
        raise unknown("row or column", label, [*cells.rows, *cells.columns])
    where = cells.where and (lambda row, column: cells.where(column, row))  # type: ignore[misc]
    return replace(cells, values=cells.values.T, rows=cells.columns, columns=cells.rows, where=where)


def _annotated(data: Any) -> Cells | None:
    """An AnnData object, or a BIOM table with its samples for rows."""
    if hasattr(data, "obs_names") and hasattr(data, "var_names"):
        if not (is_sparse(data.X) or isinstance(data.X, np.ndarray)):
            raise InputError("anndata_not_held")
        return Cells(data.X, data.obs_names, data.var_names)
    if hasattr(data, "matrix_data") and hasattr(data, "ids"):
        return Cells(data.matrix_data.T, pd.Index(data.ids("sample")), pd.Index(data.ids("observation")))
    return None


def _as_marked(cells: Cells, frame: pd.DataFrame) -> Cells:
    """With what `crosstab` or `read_table` noted on a frame. Most notes go once its total changes."""
    marks = frame.attrs.get("chimap", {})
    if marks.get("weighted"):
        return CrossedCells(cells.values, cells.rows, cells.columns, sampling=Sampling(weighted=True), of_records=True)
    total = frame.sum(numeric_only=True).sum() if marks else None
    if "cases" in marks and marks["cases"] == total:
        return CrossedCells(cells.values, cells.rows, cells.columns, sampling=Sampling(), of_records=True)
    return replace(cells, percentages=True) if "percentages" in marks and marks["percentages"] == total else cells


def _as_array(data: object) -> Matrix:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float), np.nan)
    try:
        return np.asarray(data)
    except ValueError as error:
        raise InputError("ragged_table") from error


def _relabelled(index: pd.Index, labels: Labels | None, noun: str) -> pd.Index:
    if labels is not None:
        given = labels if isinstance(labels, pd.Index) else pd.Index(as_list(labels))
        if len(given) != len(index):
            raise InputError("label_count", option=f"{noun}_labels", count=len(given), wanted=len(index), side=noun)
        index = given
    return index.copy(deep=not isinstance(index, pd.MultiIndex))


def _from_frame(frame: pd.DataFrame) -> Cells:
    frame = with_index(frame)
    kinds = set(frame.dtypes.tolist())
    if isinstance(frame.index, pd.RangeIndex) and frame.shape[1] > 1 and frame.dtypes.iloc[0].kind in "OUM":
        # Polars and Arrow frames have no index, and pandas ones are often read without it.
        first = frame.iloc[:, 0]
        if first.dtype.kind == "M" or pd.to_numeric(first.astype(object), errors="coerce").isna().all():
            if first.duplicated().any() and frame.dtypes.iloc[1].kind in "OU":
                raise InputError("frame_of_records", columns=frame.columns[:2])
            frame = frame.iloc[:, 1:].set_axis(pd.Index(first))
            kinds = set(frame.dtypes.tolist())
    if kinds and all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds):
        return Cells(frame.sparse.to_coo(), frame.index, frame.columns)  # type: ignore[attr-defined]
    return Cells(frame, frame.index, frame.columns)


def bad_cell(cells: Cells, row: int, column: int, number: float, count: int) -> InputError:
    """The error for a cell that holds no usable number, the first of `count`."""
    where = cells.where and cells.where(row, column)
    place, others = Note("cell_at", row=cells.rows[row], column=cells.columns[column], place=where), count - 1
    if np.isfinite(number):
        return InputError(
            "negative_cell", place=place, number=number, noun="count", others=others, table=True, file=False
        )
    if np.isinf(number):
        return InputError("infinite_cell", place=place, number=number, others=others)
    if not is_sparse(cells.values):
        held = cells.values.iloc[row, column] if isinstance(cells.values, pd.DataFrame) else cells.values[row, column]
        if not pd.isna(held):
            return InputError("text_cell", place=place, cell=text(held), others=others)
    return InputError("empty_cell" if where else "missing_cell", place=place, others=others)

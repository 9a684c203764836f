"""The forms in which users hold data, and what every reader of them needs."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.engine import Matrix

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from scipy import sparse
    from typing_extensions import TypeIs

    from chimap.files.file import Cells, File, SparseCells


class ArrowFrame(Protocol):
    """A Polars or Arrow frame, or any other that Arrow can read."""

    def __arrow_c_stream__(self) -> object: ...


class DaskCollection(Protocol):
    """A Dask frame or array."""

    def __dask_graph__(self) -> object: ...


AnySparse: TypeAlias = "sparse.sparray | sparse.spmatrix"
ByLabel: TypeAlias = Mapping[Any, object]
FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = (
    "FilePath | File | Cells | pd.DataFrame | pd.Series | ArrayLike | AnySparse | ArrowFrame | DaskCollection | ByLabel"
)
"""A table or records, in any form that chimap reads."""
Weights: TypeAlias = "Hashable | pd.Series | ArrayLike | ByLabel | None"
"""The name of a column, or a number for each line."""


def is_sparse(values: object) -> TypeIs[SparseCells]:
    """Whether this is a SciPy sparse array, without importing SciPy for those that are not."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(values))


def as_arrow(data: object) -> pa.Table | None:
    """A Polars, Arrow or similar frame as an Arrow table; None for anything else."""
    if isinstance(data, pd.DataFrame | pd.Series) or not hasattr(data, "__arrow_c_stream__"):
        return None
    table = pa.table(data)
    # Polars numbers its categories with unsigned integers, which pandas does not take from every pyarrow.
    for at, own in enumerate(table.schema):
        if pa.types.is_dictionary(own.type) and pa.types.is_unsigned_integer(own.type.index_type):
            signed = pa.dictionary(pa.int32(), own.type.value_type, own.type.ordered)
            table = table.set_column(at, own.name, table.column(at).cast(signed))
    return table


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """With the labels that `read_csv` leaves in a first column, when it is not told `index_col`, as the index."""
    if isinstance(frame.index, pd.RangeIndex) and frame.shape[1] > 1 and frame.columns[:1].tolist() == ["Unnamed: 0"]:
        return frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0]).rename(None))
    return frame


def as_numbers(values: Matrix | pd.DataFrame) -> Matrix:
    """A frame or array as an array of real numbers, with NaN for every cell that is not one."""
    if isinstance(values, pd.DataFrame):
        kinds = set(values.dtypes.tolist())
        if len(kinds) == 1 and isinstance(next(iter(kinds)), np.dtype):
            values = values.to_numpy()
        elif all(kind.kind in "biuf" for kind in kinds):
            values = values.to_numpy(float, na_value=np.nan)
        else:
            values = values.to_numpy(object)
    if values.dtype.kind in "biuf":
        return np.asarray(values)
    flat = values.astype(object).ravel()
    if values.dtype.kind in "mM":
        return np.full(values.shape, np.nan)
    try:
        return np.asarray(flat.astype(float).reshape(values.shape))
    except (TypeError, ValueError, OverflowError):
        return np.array([_number(cell) for cell in flat]).reshape(values.shape)


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def names_a_column(given: object) -> bool:
    """Whether an option that takes a name, or a value for each line, was given a name."""
    return given is not None and (isinstance(given, str) or not isinstance(given, Iterable))

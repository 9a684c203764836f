"""Tables of any length as Parquet or CSV, written a batch at a time."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import Cloud
from chimap.errors import InputError
from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.wording import text, typed_text

if TYPE_CHECKING:
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter


def score_frame(cloud: Cloud) -> pd.DataFrame:
    """Principal coordinates under the names that files give them."""
    names = [f"principal_{dim + 1}" for dim in range(len(cloud.eigenvalues))]
    return pd.DataFrame(cloud.coordinates, cloud.labels, names, copy=False)


def write_batches(path: FilePath, frames: Iterable[pd.DataFrame], inputs: Iterable[str] = ()) -> int:
    """Write frames with the same columns, their labels first, and return the number of lines."""
    suffix, lines = check_suffix(path, (".parquet", ".csv")), 0
    writer: Any = None
    with atomic(path, inputs) as temporary, ExitStack() as stack:
        for frame in frames:
            table = _table(frame, suffix == ".csv")
            if writer is None or (not lines and len(frame)):
                stack.close()
                schema, writer = table.schema, stack.enter_context(_writer(temporary, table.schema))
            try:
                writer.write_table(table.rename_columns(schema.names).cast(schema))
            except pa.ArrowException as error:
                raise InputError("labels_change_type", line=lines) from error
            lines += len(frame)
    return lines


def _writer(path: Path, schema: pa.Schema) -> CSVWriter | ParquetWriter:
    if path.suffix.lower() == ".csv":
        from pyarrow.csv import CSVWriter

        return CSVWriter(path, schema)
    from pyarrow.parquet import ParquetWriter

    return ParquetWriter(path, schema, use_dictionary=False)


def _table(frame: pd.DataFrame, for_spreadsheets: bool) -> pa.Table:
    labels, names = frame.index, list(map(text, frame.columns))
    if for_spreadsheets and isinstance(labels, pd.CategoricalIndex):
        labels = labels.astype(object)
    plain = not isinstance(labels, pd.MultiIndex) and not pd.api.types.infer_dtype(labels).startswith("mixed")
    first = pa.array(labels) if plain else pa.array(list(map(text, labels)))
    name = "row" if labels.name is None or str(labels.name).startswith("__") else typed_text(labels.name)
    names = [name, *names]
    if for_spreadsheets:
        names = list(map(str, _defused(pa.array(names)).to_pylist()))
        first = _defused(first) if pa.types.is_string(first.type) or pa.types.is_large_string(first.type) else first
    columns = (own.to_numpy() if own.dtype == float else own.array for _, own in frame.items())
    return pa.table([first, *(pa.array(own, from_pandas=True) for own in columns)], names)


def _defused(texts: pa.StringArray) -> pa.StringArray:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return pc.replace_substring_regex(texts, r"^([=@\t\r]|[+-].*[^\d.])", r"'\1", max_replacements=1)

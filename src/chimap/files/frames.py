"""Formats whose columns have types of their own: Parquet, Feather, SPSS and Stata."""

from collections import Counter
from typing import Any

import pandas as pd
import pyarrow as pa

from chimap.errors import InputError, check_memory
from chimap.files.blocks import codec_name
from chimap.files.file import File
from chimap.files.formats import NOUNS
from chimap.files.levels import FEW_CODES
from chimap.files.opening import local_path, name_of, parsing
from chimap.notes import Note


def read_frame(file: File, kind: str) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """The whole file, with any notes."""
    with parsing(file, NOUNS[kind]):
        frame, notes = _labelled(file, kind) if kind in ("spss", "stata") else (_arrow(file, kind), ())
    if frame.empty:
        raise InputError("no_data", source=name_of(file))
    return frame, notes


def _check_shape(file: File, lines: int, columns: int) -> None:
    check_memory(lines * columns, "frame_too_large", source=name_of(file), lines=lines, columns=columns)


def _arrow(file: File, kind: str) -> pd.DataFrame:
    if kind == "parquet":
        from pyarrow import parquet

        with parquet.ParquetFile(local_path(file)) as source:
            _check_shape(file, source.metadata.num_rows, source.metadata.num_columns)
            table = source.read()
    else:
        from pyarrow import dataset

        feather = dataset.dataset(local_path(file), format="feather")
        _check_shape(file, feather.count_rows(), len(feather.schema))
        table = feather.to_table()
    table.validate(full=True)
    return table.to_pandas()


def _labelled(file: File, kind: str) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError("needs_pyreadstat", source=name_of(file), kind=NOUNS[kind]) from error
    path, read = str(local_path(file)), pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    encoding = codec_name(file.encoding) if file.encoding else None
    try:
        about: Any = read(path, metadataonly=True, encoding=encoding)[1]
    except pyreadstat.ReadstatError as error:
        if encoding and "character set" in str(error):
            raise InputError("unknown_encoding", encoding=file.encoding) from error
        raise
    _check_shape(file, about.number_rows or 0, len(about.column_names))
    # Stata's own missing codes, .a to .z, are not numbers and arrive as gaps.
    frame, about = read(path, user_missing=kind == "spss", encoding=encoding)
    declared = []
    for name in frame.columns:
        column = frame[name]
        for span in about.missing_ranges.get(name, ()):
            column = column.mask(column.between(span["lo"], span["hi"]))
        if column.count() < frame[name].count():
            declared.append(name)
        ordered = about.variable_measure.get(name) == "ordinal"
        frame[name] = _with_labels(column, about.variable_value_labels.get(name, {}), ordered)
    return frame, (Note("declared_missing", source=name_of(file), columns=declared),) if declared else ()


def _with_labels(column: pd.Series, labels: dict[float | str, str], ordered: bool) -> pd.Series | pd.Categorical:
    """Codes as their labels, in the order of the codes. A measurement with a label or two stays one."""
    codes, values = pd.factorize(column.mask(column.isin([""])), sort=True)
    known = [value for value in values if value in labels]
    if not known or len(values) - len(known) > max(FEW_CODES, len(known)):
        return column
    plain = pa.array(values.tolist()).cast(pa.string()).to_pylist()
    names = [labels.get(value, "").strip() or code for value, code in zip(values, plain, strict=True)]
    uses = Counter(names)
    names = [name if uses[name] == 1 else f"{name} ({code})" for name, code in zip(names, plain, strict=True)]
    return pd.Categorical.from_codes(codes, pd.Index(names), ordered=ordered)

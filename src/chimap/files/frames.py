"""Formats whose columns have types of their own: Parquet, Feather, SPSS and Stata."""

import struct
import warnings
from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import accumulate
from typing import Any

import pandas as pd
import pyarrow as pa

from chimap.errors import InputError, check_memory
from chimap.files.blocks import codec_name
from chimap.files.file import AnswerSet, Batch, File
from chimap.files.formats import NOUNS
from chimap.files.levels import pandas_column, tidy
from chimap.files.opening import local_path, name_of, parsing
from chimap.notes import Note
from chimap.wording import LabelledName

UNLABELLED = 10
"""A variable with more codes than this that have no label, and fewer that have, is a measurement."""


def read_frame(file: File, kind: str) -> Batch:
    """The whole file, as a pandas frame."""
    with parsing(file, NOUNS[kind]):
        try:
            batch = _labelled(file, kind) if kind in ("spss", "stata") else Batch(_arrow(file, kind))
        except Exception as error:
            if kind in ("spss", "stata") and (isinstance(error, UnicodeError) or "byte sequence" in str(error)):
                raise InputError("undecodable", source=name_of(file), tried=file.encoding) from error
            raise
    if not min(batch.data.shape):
        raise InputError("no_data", source=name_of(file))
    return replace(batch, where=lambda row, name: f"{name_of(file)}, row {row + 1}", source=name_of(file), decimal=".")


def _check_shape(file: File, lines: int, columns: int) -> None:
    check_memory(lines * columns, "frame_too_large", source=name_of(file), lines=lines, columns=columns)


def _arrow(file: File, kind: str) -> pd.DataFrame:
    with open(path := local_path(file), "rb") as handle:
        first_feather = handle.read(4) == b"FEA1"
    if kind == "parquet":
        from pyarrow import parquet

        with parquet.ParquetFile(path) as source:
            _check_shape(file, source.metadata.num_rows, source.metadata.num_columns)
            table = source.read()
    elif first_feather:
        from pyarrow import feather

        with warnings.catch_warnings(action="ignore"):
            table = feather.read_table(path)
    else:
        from pyarrow import dataset

        arrow = dataset.dataset(path, format="feather")
        _check_shape(file, arrow.count_rows(), len(arrow.schema))
        table = arrow.to_table()
    table.validate(full=True)
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and pa.types.is_integer(column.type) and name in frame and frame.columns.is_unique:
            frame[name] = pandas_column(column).array
    return frame


def _labelled(file: File, kind: str) -> Batch:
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
    columns, codes, notes = {}, dict[Hashable, dict[str, float]](), dict[Hashable, Note]()
    na = pd.to_numeric(pd.Series(file.na or (), dtype=object), errors="coerce").dropna()
    for name, given in frame.items():
        column: Any = given.mask(given.isin(na)) if len(na) else given
        for span in about.missing_ranges.get(name, ()):
            if (declared := column.between(span["lo"], span["hi"])).any():
                column, notes[name] = column.mask(declared), Note("declared_missing", source=name_of(file))
        labels = about.variable_value_labels.get(name, {}) if file.value_labels else {}
        levels = _levels(column, labels)
        if levels:
            positions = pd.Index(list(levels.values())).get_indexer(column)
            ordered = about.variable_measure.get(name) == "ordinal"
            column = pd.Categorical.from_codes(positions, pd.Index(list(levels)), ordered=ordered)
            codes |= {name: levels} if given.dtype.kind in "iuf" or kind == "stata" else {}
        columns[name] = column
    frame = pd.DataFrame(columns, copy=False).set_axis(_names(about.column_names_to_labels), axis=1)
    weight = _declared_weight(path, about.variable_storage_width) if kind == "spss" and file.weighted else None
    if weight is not None:
        frame[weight] = frame[weight].fillna(0).clip(lower=0)  # As SPSS has it.
    return Batch(frame, column_notes=notes, codes=codes, sets=_sets(about), weight=weight)


def _sets(about: Any) -> dict[str, AnswerSet]:
    """By their names with a $ before them, as in SPSS, which writes their variables in small letters."""
    names, sets = {name.lower(): name for name in about.column_names}, dict[str, AnswerSet]()
    for name, own in (getattr(about, "mr_sets", None) or {}).items():
        variables = [names[member.lower()] for member in own["variable_list"] if member.lower() in names]
        counted = own["counted_value"] if own["is_dichotomy"] else None
        sets[LabelledName("$" + name.removeprefix("$"), tidy(own["label"] or ""))] = AnswerSet(variables, counted)
    return sets


def _names(labels: dict[str, str | None]) -> pd.Index:
    """Each name with its label, and the name too where labels are the same."""
    tidied = {name: tidy(label or "") for name, label in labels.items()}
    uses = Counter(tidied.values())
    shown = {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in tidied.items() if label}
    return pd.Index([LabelledName(name, shown[name]) if name in shown else name for name in labels], dtype=object)


def _levels(column: pd.Series, labels: dict[Any, str]) -> dict[str, Any]:
    """The code of each level, in the order of the codes. A measurement with a label or two has no levels.

    Labels that no line has are among them, so that every wave of a survey has one order.
    """
    used = set(column.dropna().unique().tolist()) - {""} if labels else set()
    if used.isdisjoint(labels) or len(used - labels.keys()) > max(UNLABELLED, len(used & labels.keys())):
        return {}
    values = sorted(used | {code for code in labels if isinstance(code, str) == isinstance(min(used), str)})
    plain = pa.array(values).cast(pa.string()).to_pylist()
    names = [labels.get(value, "").strip() or code for value, code in zip(values, plain, strict=True)]
    uses = Counter(names)
    names = [name if uses[name] == 1 else f"{name} ({code})" for name, code in zip(names, plain, strict=True)]
    return dict(zip(names, values, strict=True))


def _declared_weight(path: str, widths: dict[str, int]) -> str | None:
    """The variable of WEIGHT BY. The header gives its place among the 8-byte slots of a case, from 1."""
    with open(path, "rb") as handle:
        header = handle.read(80)
    (slot,) = struct.unpack("<i" if header[64] else ">i", header[76:80])
    # A long string is stored in pieces of 252 bytes, each but the last of which takes 256.
    slots = (-(-(width + 4 * ((width - 1) // 252) * (width > 256)) // 8) for width in widths.values())
    return dict(zip(accumulate(slots, initial=1), widths, strict=False)).get(slot)

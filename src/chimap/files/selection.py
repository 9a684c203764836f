"""The lines of a file that `only` chooses."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.engine import ArrowColumn, Vector
from chimap.errors import unknown
from chimap.files.file import Batch, File
from chimap.files.levels import dictionary_array, tidy
from chimap.files.numerals import number_forms
from chimap.labels import is_wildcard, matching, object_index, position, spelling


def chosen_columns(file: File, names: Sequence[Hashable]) -> list[int]:
    """The place of each column that `only` names."""
    return [position(object_index(names), name, "column") for name in file.only or ()]


def chosen_lines(
    file: File, names: Sequence[Hashable], column: Callable[[int], ArrowColumn | pd.Series], *, whole: bool
) -> Vector:
    """Which lines have one of the values in every named column. In a `whole` file, each value must occur."""
    tests = []
    for at, values in zip(chosen_columns(file, names), (file.only or {}).values(), strict=True):
        codes, levels = _coded(column(at))
        wanted = np.zeros(len(levels), bool)
        for value in map(tidy, map(spelling, values)):  # type: ignore[arg-type]
            forms = number_forms([value], file.decimal)
            places = [at for at, own in enumerate(levels) if own in forms]
            if not places and is_wildcard(value):
                places = matching(levels, value).tolist()
            if whole and not places:
                raise unknown("value", value, list(filter(None, levels)))
            wanted[places] = True
        tests.append(wanted[codes])
    return np.asarray(np.logical_and.reduce(tests))


def _coded(column: ArrowColumn | pd.Series) -> tuple[Vector, list[str]]:
    """Each line's code, and the text of each code. The last text is that of an empty cell."""
    if isinstance(column, pd.Series):
        codes, found = pd.factorize(column)
        values = list(found)
    else:
        coded = dictionary_array(column)
        codes, values = np.asarray(coded.indices.cast(pa.int64()).fill_null(-1)), coded.dictionary.to_pylist()
    return codes, [*(tidy(spelling(value)) for value in values), ""]


def selected(batch: Batch, file: File, *, whole: bool) -> Batch:
    """As if the file had no other lines."""
    if not file.only:
        return batch
    data, names = batch.data, batch.names
    lines = chosen_lines(file, names, lambda at: data[names[at]], whole=whole)  # type: ignore[call-overload]
    batch = batch.take(np.flatnonzero(lines))
    if isinstance(data, pd.DataFrame) and data.index.equals(pd.RangeIndex(len(data))):
        return replace(batch, data=batch.data.reset_index(drop=True))  # type: ignore[union-attr]
    return batch

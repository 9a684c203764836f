"""A chunk of records, whichever kind of frame holds it, read a column at a time."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError
from chimap.files.file import Batch
from chimap.files.levels import MISSING, dictionary_array
from chimap.frames import as_numbers
from chimap.labels import is_wildcard, matching, spelling
from chimap.notes import Note
from chimap.records.variables import Kind, Variable, code_type

NO_KEY = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Lines:
    """One line per case or per cell."""

    batch: Batch

    def __len__(self) -> int:
        return len(self.batch.data)

    @property
    def names(self) -> pd.Index:
        data = self.batch.data
        if isinstance(data, pd.DataFrame):
            return data.columns
        return pd.Index([name for name in data.column_names if name != self.batch.label_column])

    def labels(self, column: Hashable | None) -> pd.Index:
        """The values of a named column, else the frame's own labels, else the lines' positions."""
        data = self.batch.data
        if (column := self.batch.label_column if column is None else column) is not None:
            labels = pd.Index(self.series(column), name=column or None, copy=True)
            if isinstance(labels, pd.CategoricalIndex) and not labels.hasnans:
                return labels.astype(labels.categories.dtype)
            return labels
        if isinstance(data, pd.DataFrame) and not (self.batch.start and data.index.equals(pd.RangeIndex(len(data)))):
            return data.index.copy()
        return pd.RangeIndex(self.batch.start, self.batch.start + len(self))

    def supplementary(self, column: Hashable | None, wanted: tuple[Hashable, ...]) -> Vector:
        """Which lines have one of the `wanted` labels."""
        labels, spelt = self.labels(column), {spelling(label) for label in wanted}
        if patterns := [label for label in wanted if is_wildcard(label)]:
            spelt |= {spelling(labels[at]) for pattern in patterns for at in matching(labels, pattern).tolist()}
        if labels.dtype.kind in "iu":
            return labels.isin([int(label) for label in spelt if label.removeprefix("-").isdecimal()])
        if isinstance(labels.dtype, pd.StringDtype):
            return labels.isin(spelt)
        return np.array([spelling(label) in spelt for label in labels.tolist()], bool)

    def _column(self, name: Hashable) -> pd.Series | ArrowColumn:
        data = self.batch.data
        return data[name] if isinstance(data, pd.DataFrame) else data[str(name)]

    def series(self, name: Hashable) -> pd.Series:
        column = self._column(name)
        return column if isinstance(column, pd.Series) else column.to_pandas()

    def place(self, position: int, name: Hashable) -> Note:
        """A cell, as a message names it."""
        if self.batch.where:
            return Note("column_at", column=name, place=self.batch.where(position, name))
        return Note("cell_at", row=self.labels(None)[position], column=name, place=None)

    def holds_numbers(self, name: Hashable) -> bool:
        """Whether a column is one of numbers, as opposed to text, truth values or declared categories.

        Numbers with a stray word among them are an error, since reading them as categories would be silently wrong.
        """
        column = self.series(name)
        if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
            return True
        levels = pd.Series(column.dropna().unique(), dtype=object)
        words = levels[pd.to_numeric(levels, errors="coerce").isna()]
        if len(words) and len(levels) > max(7, 4 * len(words)) and not getattr(column.dtype, "ordered", False):
            place = self.place(int((column == words.iloc[0]).fillna(False).argmax()), name)
            raise InputError("word_among_numbers", place=place, cell=words.iloc[0])
        return False

    def numbers(self, name: Hashable) -> Vector:
        """A column as new floats, with NaN where it is empty. Text and infinities are errors."""
        column = self.series(name)
        numbers = np.array(as_numbers(column.to_frame())[:, 0], float)
        for position in np.flatnonzero(~np.isfinite(numbers) & column.notna().to_numpy()).tolist():
            if str(held := column.iloc[position]).strip() not in ("", "NA", "nan", "NaN"):
                raise InputError("not_finite", place=self.place(position, name), cell=str(held))
        return numbers

    def keys(self, name: Hashable) -> Vector:
        """A column of identifiers as integers that are the same in every chunk, with `NO_KEY` where it is empty."""
        column = self.series(name)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
            return column.to_numpy(np.int64, copy=True)
        codes, variable = self.answers(name)
        spellings = np.array([spelt.strip() for spelt in variable.spellings], object)
        return np.where(spellings == MISSING, NO_KEY, pd.util.hash_array(spellings).view(np.int64)).take(codes)

    def answers(self, name: Hashable) -> tuple[Vector, Variable]:
        """A column as new codes, and its levels as they are spelt here. Some levels may be unused."""
        column = self._column(name)
        try:
            codes, levels, kind = _from_pandas(column) if isinstance(column, pd.Series) else _from_arrow(column)
        except (TypeError, NotImplementedError) as error:
            raise InputError("nested_answers", column=name) from error
        own: Vector = codes.astype(code_type(len(levels) + 1))
        levels = [MISSING if _is_blank(level) else _plain(level) for level in levels]
        if len(own) and own.min() < 0:
            own = np.where(own < 0, own.dtype.type(len(levels)), own)
            levels.append(MISSING)
        return own, Variable(name, tuple(levels), kind)


def _is_blank(level: object) -> bool:
    return not level.strip() if isinstance(level, str) else level is None or level != level


def _plain(level: Hashable) -> Hashable:
    """Codes turn into floats when one is missing, and should not be shown so."""
    level = level.item() if isinstance(level, np.generic) else level
    return int(level) if isinstance(level, float) and level.is_integer() else level


def _from_pandas(column: pd.Series) -> tuple[Vector, list[Hashable], Kind]:
    if isinstance(values := column.array, pd.Categorical):
        return values.codes, values.categories.tolist(), "ordered" if values.ordered else "declared"
    whole = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
    if whole and (coded := _from_integers(column.to_numpy())):
        return coded
    codes, levels = pd.factorize(column)
    return codes, levels.tolist(), "found"


def _from_integers(values: Vector) -> tuple[Vector, list[Hashable], Kind] | None:
    """Small codes need no hashing."""
    least, most = int(values.min(initial=127)), int(values.max(initial=0))
    if not 0 <= least <= most < min(127, least + 16):
        return None
    return values.astype(np.int8) - np.int8(least), list(range(least, most + 1)), "found"


def _from_arrow(column: ArrowColumn) -> tuple[Vector, list[Hashable], Kind]:
    if pa.types.is_integer(column.type) and not column.null_count and (coded := _from_integers(column.to_numpy())):
        return coded
    column = dictionary_array(column.cast(pa.string()) if pa.types.is_null(column.type) else column)
    indices = column.indices.cast(pa.int32()).fill_null(-1) if column.null_count else column.indices
    return indices.to_numpy(), column.dictionary.to_pylist(), "ordered" if column.type.ordered else "found"

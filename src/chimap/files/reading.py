"""What the texts of a column of records mean: missing values, numbers or levels. Every source is read by this."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.files.file import Batch, File
from chimap.files.levels import dictionary_array, merge_spellings, strings, tidy
from chimap.files.numerals import (
    NOT_AVAILABLE,
    all_whole,
    cast,
    decimal_mark,
    matches,
    number_forms,
    read_numbers,
    reads_both_ways,
    two_readings,
)
from chimap.notes import Note


@dataclass(frozen=True, eq=False)
class Reading:
    """The options of a file, and what a fit learnt of it. A model keeps this, to read new lines in the same way."""

    case: str = "detect"
    decimal: str | None = None
    na: tuple[str, ...] | None = None
    marks: Mapping[Hashable, str] = field(default_factory=dict)
    """The decimal mark of each column of numbers in the fitted file."""
    literal: frozenset[Hashable] = frozenset()
    """The variables in which NA is a fitted level."""
    source: DecimalMarks | None = None
    """Asked only about numerals that read both ways."""

    @classmethod
    def of(cls, file: File, batches: Callable[[], Iterable[Batch]]) -> Reading:
        return cls(file.case, file.decimal, file.missing_words, source=DecimalMarks(batches))

    def like(self, fitted: Reading | None, literal: Iterable[Hashable] = ()) -> Reading:
        """For new lines: whatever their own options leave open is as it was in the fit."""
        fitted = fitted or Reading()
        na = fitted.na if self.na is None else self.na
        return replace(self, na=na, marks=fitted.marks, literal=frozenset(literal))

    def _whole_source(self) -> DecimalMarks:
        return self.source or DecimalMarks(list)

    @cached_property
    def missing_texts(self) -> frozenset[str]:
        """The tidy texts that `na` stands for."""
        return number_forms(map(tidy, self.na or ()), self.decimal)

    def is_missing(self, name: Hashable, value: object, untyped: bool) -> bool:
        """This never depends on other cells, so any chunk can tell."""
        if self.na is not None:
            return tidy(str(value)) in self.missing_texts
        return untyped and isinstance(value, str) and value.strip() in NOT_AVAILABLE and name not in self.literal

    def numbers(self, name: Hashable, texts: ArrowColumn) -> tuple[Vector, str | None, int | None]:
        """Floats, with NaN for what is no number; the mark that was used; and the position of a numeral in doubt."""
        if (whole := cast(texts, pa.int64())) is not None and not _has_leading_zero(texts, "[xX]"):
            return np.array(whole, float), None, None
        mark, doubtful = (self.decimal, None) if self.decimal else decimal_mark(texts)
        if doubtful is not None and (mark := self._whole_source().mark(name, self.marks.get(name))) is None:
            return read_numbers(texts, "."), None, doubtful
        numbers = read_numbers(texts, mark or ".")
        if self.decimal is None and len(unread := np.flatnonzero(np.isnan(numbers))) > texts.null_count:
            # Files that were saved on different machines may differ in their marks.
            numbers[unread] = read_numbers(texts.take(unread), "." if mark == "," else ",")
            if not np.isnan(numbers[unread]).all() and (both := reads_both_ways(texts)).any():
                return numbers, None, int(both.argmax())
        return numbers, mark, None

    def all_numbers(self, name: Hashable, texts: ArrowColumn) -> tuple[ArrowColumn | None, str | None, int | None]:
        """Likewise as an Arrow array, or None unless all the texts are numbers and none a code such as 01."""
        if first_words(texts) or texts.null_count == len(texts) or _has_leading_zero(texts, "[0-9xX]"):
            return None, None, None
        if (whole := cast(texts, pa.int64())) is not None:
            return whole, None, None
        numbers, mark, doubtful = self.numbers(name, texts)
        # Floats would merge identifiers that are too long for them.
        too_long = matches(texts.filter(abs(numbers) >= 2**53), r"^\s*[0-9]+\s*$").any()
        if too_long or (~np.isfinite(numbers)).sum() > texts.null_count:
            return None, None, None
        column = pa.array(numbers, from_pandas=True)
        return column.cast(pa.int64()) if all_whole(numbers) else column, mark, doubtful

    def levels(self, name: Hashable, texts: list[str], counts: Vector) -> tuple[list[Hashable], list[Note]]:
        """What each of a variable's distinct texts is called: a number if all are, else its commonest spelling."""
        numbers, _, doubtful = self.all_numbers(name, column := pa.array(texts, pa.string()))
        if doubtful is not None:
            raise two_readings(self._whole_source().place(name), texts[doubtful])
        called, notes = merge_spellings(name, column, counts, self.case) if numbers is None else (numbers, [])
        return list(called.to_pylist()), notes  # type: ignore[arg-type]


def first_words(texts: ArrowColumn) -> list[str]:
    """Those of the first few texts that have a letter which no number has."""
    return [text for text in strings(texts[:20].drop_null()) if re.search(r"[^\W\deE]", text)]


def _has_leading_zero(texts: ArrowColumn, after_zero: str) -> bool:
    """Whether a text is a code such as 01 or 0x1F, which Arrow would take for a number."""
    return bool(matches(texts.filter(pc.starts_with(pc.ascii_ltrim(texts, " "), "0")), f"^ *0{after_zero}").any())


def raw_texts(batch: Batch, name: Hashable) -> ArrowColumn | None:
    """A column of a file as Arrow text, plain or coded. None if it has another type, or declared categories."""
    if isinstance(batch.data, pd.DataFrame):
        series = batch.data[name]
        if isinstance(series.dtype, pd.CategoricalDtype) or pd.api.types.infer_dtype(series) != "string":
            return None
        return pa.table({"": series})[0].cast(pa.string())  # type: ignore[dict-item]
    column = batch.data[str(name)]
    is_text = getattr(column.type, "value_type", column.type) in (pa.string(), pa.large_string())
    return column if is_text and name not in batch.declared else None


@dataclass(frozen=True, eq=False)
class DecimalMarks:
    """What a whole source shows of its decimal marks. Few files need it, so it is a pass of its own."""

    batches: Callable[[], Iterable[Batch]]

    @cached_property
    def _found(self) -> tuple[dict[Hashable, set[str]], dict[Hashable, str], set[str | None]]:
        """The marks of each column, the place of its first numeral in doubt, and the marks that the formats imply."""
        shown: dict[Hashable, set[str]] = {}
        places: dict[Hashable, str] = {}
        implied = set()
        for batch in self.batches():
            implied.add(batch.decimal)
            for name in batch.data.columns if isinstance(batch.data, pd.DataFrame) else batch.data.column_names:
                if (column := raw_texts(batch, name)) is None:
                    continue
                coded = dictionary_array(column)
                if 2 * matches(sample := coded.dictionary[:200]).sum() < len(sample):
                    continue
                shown.setdefault(name, set()).update(filter(None, decimal_mark(coded.dictionary)[:1]))
                if name not in places and batch.where and (both := reads_both_ways(coded.dictionary)).any():
                    places[name] = batch.where(pc.index(coded.indices, int(both.argmax())).as_py(), name)
        return shown, places, implied

    def mark(self, name: Hashable, fitted: str | None) -> str | None:
        """By the column itself, then by a fit, then by the other columns, then by the format."""
        shown, _, implied = self._found
        if own := shown.get(name):
            return min(own) if len(own) == 1 else None
        for marks in ({fitted}, set().union(*shown.values()), implied):
            if len(marks) == 1 and None not in marks:
                return next(iter(marks))
        return None

    def place(self, name: Hashable) -> Note:
        return Note("column_at", column=name, place=self._found[1].get(name))


@dataclass(frozen=True, eq=False)
class ReadingLog:
    """What reading the columns that were used has met. The logs of chunks add up."""

    file_notes: list[Note] = field(default_factory=list)
    column_notes: dict[Hashable, Note] = field(default_factory=dict)
    missing: set[tuple[Hashable, str]] = field(default_factory=set)
    """The words that were taken for missing values, with their columns."""
    marks: dict[Hashable, str] = field(default_factory=dict)

    def __add__(self, other: ReadingLog) -> ReadingLog:
        notes = list(dict.fromkeys(self.file_notes + other.file_notes))
        return ReadingLog(
            notes, other.column_notes | self.column_notes, self.missing | other.missing, other.marks | self.marks
        )

    def notes(self, names: Iterable[Hashable]) -> list[Note]:
        """With the columns in the order of `names`."""
        names = list(names)
        missing = [(name, word) for name, word in self.missing if name in names]
        notes = [
            *self.file_notes,
            *dict.fromkeys(self.column_notes[name] for name in names if name in self.column_notes),
        ]
        if gaps := dict(missing):
            words, columns = sorted({word for _, word in missing}), [name for name in names if name in gaps]
            notes.append(Note("read_as_missing", words=words, columns=columns))
        return notes

    def kept(self, reading: Reading | None) -> Reading | None:
        """What a model keeps of a reading."""
        return reading and Reading(reading.case, reading.decimal, reading.na, self.marks)

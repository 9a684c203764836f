"""One column of a chunk of records, as answers, as numbers or as keys."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError
from chimap.files.file import Batch
from chimap.files.levels import MISSING, dictionary_array, ordinary_case, pandas_column, strings, tidy, tidy_all
from chimap.files.numerals import NOT_AVAILABLE, all_whole, matches, replaced, two_readings
from chimap.files.reading import Reading, ReadingLog, first_words, raw_texts
from chimap.frames import as_numbers
from chimap.labels import spelling
from chimap.notes import Note
from chimap.records.variables import Kind, Variable, code_type
from chimap.roles.columns import stray_words

NO_KEY = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False)
class Column:
    batch: Batch
    name: Hashable
    reading: Reading | None
    """None for a user's own frame, whose values are taken as they are."""
    log: ReadingLog
    place: Callable[[int], Note]
    """A line's cell, as a message names it."""

    @property
    def _raw(self) -> pd.Series | ArrowColumn:
        data = self.batch.data
        return data[self.name] if isinstance(data, pd.DataFrame) else data[str(self.name)]

    @cached_property
    def texts(self) -> ArrowColumn | None:
        """As they were typed, where this is the text of a file."""
        return None if self.reading is None else raw_texts(self.batch, self.name)

    def _is_missing(self, level: object) -> bool:
        if not isinstance(level, str):
            blank = level is None or level != level
        else:
            blank = not (level.strip() if self.reading is None or level.isprintable() else tidy(level))
        if blank or self.reading is None or not self.reading.is_missing(self.name, level, self.batch.untyped):
            return bool(blank)
        if self.reading.na is None:
            self.log.missing.add((self.name, str(level).strip()))
        return True

    def answers(self) -> tuple[Vector, Variable]:
        """New codes, and the levels as they are spelt here. Some levels may be unused."""
        raw = self._raw
        try:
            codes, levels, kind = _from_pandas(raw) if isinstance(raw, pd.Series) else _from_arrow(raw)
        except (TypeError, NotImplementedError) as error:
            raise InputError("nested_answers", column=self.name) from error
        own: Vector = codes.astype(code_type(len(levels) + 1))
        levels = [MISSING if self._is_missing(level) else _plain(level) for level in levels]
        if len(own) and own.min() < 0:
            own = np.where(own < 0, own.dtype.type(len(levels)), own)
            levels.append(MISSING)
        declared = kind == "found" and self.name in self.batch.declared
        return own, Variable(self.name, tuple(levels), "declared" if declared else kind)

    def categories(self) -> tuple[Vector, Variable]:
        """Codes and final levels, for a chunk that is the whole of its source."""
        codes, raw = self.answers()
        counts = raw.counts(codes)
        variable, notes = raw.interpreted(counts, self.reading)
        variable, targets = variable.final(counts)
        if notes:
            self.log.column_notes[self.name] = notes[0]
        return targets.astype(code_type(len(targets))).take(codes), variable

    def keys(self) -> Vector:
        """Identifiers as integers that are the same in every chunk, with `NO_KEY` where there is none."""
        raw = self._raw
        if isinstance(raw, pd.Series) and isinstance(raw.dtype, np.dtype) and raw.dtype.kind == "i":
            return raw.to_numpy(np.int64, copy=True)
        codes, variable = self.answers()
        texts: ArrowColumn = tidy_all(pa.array(variable.spellings, pa.string()))
        if self.reading is not None and self.reading.case != "keep":
            texts = replaced(texts, ordinary_case(texts), pc.utf8_lower(texts))
        keys = pd.util.hash_array(texts.to_numpy(zero_copy_only=False), categorize=False).view(np.int64)
        whole = matches(texts, r"^(0|[1-9][0-9]{0,17})(\.0)?$")
        keys[whole] = pc.replace_substring(texts.filter(whole), ".0", "").cast(pa.int64())
        return np.where(variable.is_missing(codes), NO_KEY, keys.take(codes))

    @cached_property
    def _answered(self) -> tuple[ArrowColumn, Vector | None]:
        """The `texts`, null where missing; with each line's code, if they are the distinct ones."""
        texts, codes = self.texts, None
        assert texts is not None and self.reading is not None
        if pa.types.is_dictionary(texts.type):
            coded = dictionary_array(texts)
            codes = np.asarray(coded.indices.fill_null(len(coded.dictionary)))
            # A text from a line that was left out is no part of the column.
            used = np.bincount(codes, minlength=len(coded.dictionary) + 1)[:-1] > 0
            texts = replaced(coded.dictionary, ~used)
        texts = texts.cast(pa.string())
        bare = pc.utf8_trim(texts, " \t\xa0\u200b")
        words = pa.array(["", *NOT_AVAILABLE, *self.reading.missing_texts])
        if gaps := list(filter(self._is_missing, strings(texts.filter(pc.is_in(bare, words)).unique()))):
            texts = replaced(texts, pc.is_in(texts, pa.array(gaps)))
        return texts, codes

    def _record_mark(self, mark: str | None, doubtful: int | None) -> None:
        """Refuse a numeral that reads both ways, and remember the decimal mark."""
        texts, codes = self._answered
        if doubtful is not None:
            line = doubtful if codes is None else int((codes == doubtful).argmax())
            raise two_readings(self.place(line), texts[doubtful].as_py())
        if mark is not None:
            self.log.marks[self.name] = mark

    @cached_property
    def series(self) -> pd.Series:
        """For pandas. The text of a file becomes numbers if it all is, and otherwise categories."""
        if self.reading is None or self.texts is None:
            raw = self._raw
            column = raw if isinstance(raw, pd.Series) else pandas_column(raw)
            return column if self.reading is None else self._as_stored(column)
        if pa.types.is_dictionary(self.texts.type) and not all(map(self._is_missing, first_words(self.texts))):
            return self._categorical()  # A word among the first cells spares a pass in search of numbers.
        texts, codes = self._answered
        numbers, mark, doubtful = self.reading.all_numbers(self.name, texts)
        if numbers is not None:
            self._record_mark(mark, doubtful)
            return pandas_column(
                numbers if codes is None else numbers.take(pa.array(codes, pa.int32(), mask=codes == len(texts)))
            )
        return tidy_all(texts).to_pandas() if codes is None and _all_differ(texts) else self._categorical()

    def _categorical(self) -> pd.Series:
        codes, variable = self.categories()
        if words := stray_words(variable.levels):
            line = int((codes == variable.levels.index(words[0])).argmax())
            place = self.batch.where and self.batch.where(line, self.name)
            self.log.column_notes[self.name] = Note("stray_word", column=self.name, cell=words[0], cell_place=place)
        codes[codes == len(variable.answers)] = -1
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(variable.answers), validate=False))

    def _as_stored(self, column: pd.Series) -> pd.Series:
        """A file's column that has a type: with no unused categories, and with whole numbers as integers."""
        if self.reading and self.reading.na:
            column = column.mask(column.isin(list(filter(self._is_missing, column.dropna().unique()))))
        if isinstance(column.dtype, pd.CategoricalDtype):
            return column.cat.remove_unused_categories()
        if column.dtype == float and column.notna().any() and all_whole(column.to_numpy()):
            return column.astype("Int64" if column.hasnans else "int64")
        return column

    def holds_numbers(self) -> bool:
        """Whether this is numbers, as opposed to text, truth values or declared categories.

        Numbers with a stray word among them are an error, since reading them as categories would be silently wrong.
        """
        if (codes := self.batch.codes.get(self.name)) is not None:
            # A scale with labels only at its ends, and perhaps its middle.
            bare = [level == spelling(code) for level, code in codes.items()]
            inner = [at for at, own in enumerate(bare[1:-1], 1) if not own]
            return sum(bare) > 1 and inner in ([], [len(bare) // 2] * (len(bare) % 2))
        column = self.series
        if pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float", "decimal"):
            return True
        levels = pd.Series(column.dropna().unique(), dtype=object)
        words = levels[pd.to_numeric(levels.replace(",", ".", regex=True), errors="coerce").isna()]
        if not len(words) or len(levels) <= max(7, 4 * len(words)) or getattr(column.dtype, "ordered", False):
            return False
        if not len(words := words[~words.isin(NOT_AVAILABLE)]):
            return True
        place = self.place(int((column == words.iloc[0]).fillna(False).argmax()))
        raise InputError(
            "word_among_numbers", place=place, cell=words.iloc[0], column=self.name, file=bool(self.reading)
        )

    def numbers(self) -> Vector:
        """New floats, with NaN where missing. Text and infinities are errors."""
        if (known := self.batch.codes.get(self.name)) is not None:
            ends = list(known)[:: len(known) - 1 or 1]
            self.log.column_notes[self.name] = Note("read_by_codes", column=self.name, levels=ends)
            return np.array(self.series.map(known), float)
        if self.reading is None or self.texts is None or ("series" in vars(self) and self.series.dtype.kind in "iuf"):
            column = self.series
            numbers = np.array(as_numbers(column.to_frame())[:, 0], float)
            lines = np.flatnonzero(~np.isfinite(numbers) & column.notna().to_numpy())
            cells = column.iloc[lines].tolist()
        else:
            texts, codes = self._answered
            numbers, mark, doubtful = self.reading.numbers(self.name, texts)
            self._record_mark(mark, doubtful)
            unread = ~np.isfinite(numbers) & np.asarray(texts.is_valid())
            if codes is not None:
                numbers, unread = np.append(numbers, np.nan).take(codes), np.append(unread, False).take(codes)
            lines = np.flatnonzero(unread)
            cells = strings(texts.take(lines if codes is None else codes[lines]))
        for line, cell in zip(lines.tolist(), cells, strict=True):
            # Among numbers NA can be no answer, in quotes or not.
            if tidy(str(cell)) not in ("", *NOT_AVAILABLE):
                raise InputError("not_finite", place=self.place(line), cell=str(cell), file=bool(self.reading))
        return numbers


def _all_differ(texts: ArrowColumn) -> bool:
    """Whether a long column shows no repeats. Sorting it into categories would take longer than reading the file."""
    if len(texts) < 100_000:
        return False
    sample = texts.take(np.sort(np.random.default_rng(0).choice(len(texts), 20_000, replace=False)))
    return len(sample.unique()) == len(sample)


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

"""Answers as they were typed, and what each should be called."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError
from chimap.files.numerals import QUOTED, cast, matches
from chimap.notes import Note

Strings: TypeAlias = "pa.Array[pa.Scalar[pa.lib.StringType]]"

MISSING = "(missing)"
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\ufeff"))


def tidy(text: str) -> str:
    """With single spaces, none at the ends, and accents composed."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def strings(texts: ArrowColumn) -> list[str]:
    """Texts that are not null, as a list."""
    return texts.to_pylist()  # type: ignore[return-value]


def dictionary_array(column: ArrowColumn) -> pa.DictionaryArray[Any, Any]:
    """A column in one piece, as its distinct values and a code for each row."""
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    assert isinstance(column, pa.DictionaryArray)
    return column


def tidy_all(texts: ArrowColumn) -> Strings:
    """`tidy` for an Arrow array, in which most texts need nothing."""
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    if (raw := texts.buffers()[-1]) is not None and (np.frombuffer(raw, np.uint8) - np.uint8(33) < 94).all():  # type: ignore[call-overload]
        return texts  # No space and nothing but ASCII, as in most identifiers.
    if not (untidy := matches(texts, "[^ -~]|^ | $|  ")).any():
        return texts
    tidied = pa.array(map(tidy, strings(texts.filter(untidy))), texts.type)
    return pc.replace_with_mask(texts, pa.array(untidy, pa.bool_()), tidied)


def plain_typography(texts: Strings) -> Strings:
    """Tidy texts with plain apostrophes, letters of the usual width, and no full stop after the last word."""
    plain = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "’", "'")
    return pc.replace_substring_regex(plain, r"(\pL)\.$", r"\1") if pc.any(pc.ends_with(plain, ".")).as_py() else plain


def line_labels(texts: ArrowColumn) -> ArrowColumn:
    """The labels of lines: integers where that changes none of them, and otherwise tidy text."""
    whole = cast(labels := tidy_all(texts), pa.int64())
    return whole if isinstance(whole, pa.Array) and labels.equals(whole.cast(pa.string())) else labels


def natural_key(level: str) -> tuple[Sequence[str | int], str]:
    """Sorts text with its digits by value: "Q2" before "Q10"."""
    parts: list[Any] = re.split(r"([0-9]{1,18})", level)
    parts[1::2] = map(int, parts[1::2])
    return parts, level


def merge_spellings(name: Hashable, texts: ArrowColumn, counts: Vector, case: str) -> tuple[ArrowColumn, list[Note]]:
    """Distinct texts, with those that differ only in spacing or ordinary case given their commonest spelling."""
    spaced = tidy_all(texts)
    identifiers = len(texts) > 30 and (counts == 1).all()
    if identifiers and case != "merge":
        return spaced, []
    plain = plain_typography(spaced)
    keys = (plain if case == "keep" else pc.utf8_lower(plain)).dictionary_encode()
    codes = keys.indices.to_numpy()
    shared = np.flatnonzero((np.bincount(codes)[codes] > 1) & np.asarray(pc.not_equal(spaced, pa.scalar(""))))
    if not len(shared):
        return spaced, []
    called, raw = strings(spaced), strings(texts)
    groups: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for at in shared:
        groups[codes[at]][called[at]] += counts[at]
    if case == "detect":
        alone = len(set(keys.dictionary.to_pylist()) - {""}) == 1
        for spellings in sorted(map(sorted, groups.values())):
            if len(plain_typography(pa.array(spellings)).unique()) > 1 and (
                alone or not ordinary_case(pa.array(spellings)).all()
            ):
                raise InputError("case_unclear", column=name, cells=spellings)
    chosen = {code: max(sorted(group, reverse=True), key=group.__getitem__) for code, group in groups.items()}
    for at in shared:
        called[at] = chosen[codes[at]]
    changed: dict[str, list[str]] = defaultdict(list)
    for level, spelt in sorted({(called[at], raw[at].replace(QUOTED, "")) for at in shared}):
        changed[level] += [spelt] * (spelt != level)
    pairs = [Note("merged_pair", column=name, cells=own, cell=level) for level, own in changed.items() if own]
    by_case = any(len(group) > 1 for group in groups.values())
    note = Note("merged_spellings", column=name, cell_pairs=pairs[:5], more=len(pairs[5:]), by_case=by_case)
    return pa.array(called, pa.string()), [note] if pairs else []


def ordinary_case(texts: ArrowColumn) -> Vector:
    """Which texts have only words in small letters, in capitals, or with a first capital."""
    return ~matches(texts, r"\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}")


def pandas_column(column: ArrowColumn) -> pd.Series:
    """For pandas, in which whole numbers stay whole although some are missing."""
    if not column.null_count or not pa.types.is_integer(column.type):
        return column.to_pandas()
    return pd.Series(pd.arrays.IntegerArray(np.array(column.fill_null(0)), np.array(column.is_null())))

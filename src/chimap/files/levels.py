"""Answers as they were typed, and what each should be called."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError
from chimap.files.numerals import NOT_AVAILABLE, all_whole, cast, decimal_mark, matches, read_numbers
from chimap.notes import Note

Strings: TypeAlias = "pa.Array[pa.Scalar[pa.lib.StringType]]"

MISSING = "(missing)"
FEW_CODES = 10
"""More whole numbers than this in a column are measurements, among which NA is no answer."""
_NO_NUMBER = rf"^[\s\x{{a0}}]*({'|'.join(NOT_AVAILABLE)})?\s*$"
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
    return pc.replace_with_mask(texts, pa.array(untidy), pa.array(map(tidy, strings(texts.filter(untidy))), texts.type))


def typography_aside(texts: Strings) -> Strings:
    """Tidy texts with plain apostrophes, letters of the usual width, and no full stop after the last word."""
    plain = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "’", "'")  # type: ignore[attr-defined]
    return pc.replace_substring_regex(plain, r"(\pL)\.$", r"\1")


def line_labels(texts: ArrowColumn) -> ArrowColumn:
    """The labels of lines: integers where that changes none of them, and otherwise tidy text."""
    whole = cast(labels := tidy_all(texts), pa.int64())
    return whole if isinstance(whole, pa.Array) and labels.equals(whole.cast(pa.string())) else labels


def natural_key(level: str) -> tuple[Sequence[str | int], str]:
    """Sorts text with its digits by value: "Q2" before "Q10"."""
    parts: list[Any] = re.split(r"([0-9]{1,18})", level)
    parts[1::2] = map(int, parts[1::2])
    return parts, level


def parsed_numbers(name: Hashable, texts: ArrowColumn, mark: str) -> tuple[ArrowColumn, list[Note]] | None:
    """Texts as an Arrow array of numbers, if they all are numerals, and none a code such as 01 that would change."""
    first = texts[:50].drop_null()
    if texts.null_count == len(texts) or not (matches(first) | matches(first, _NO_NUMBER)).all():
        return None
    # Arrow would also take 0x1F for a number.
    if matches(texts.filter(pc.starts_with(pc.ascii_ltrim(texts, " "), "0")), "^ *0[0-9xX]").any():
        return None
    if (whole := cast(texts, pa.int64())) is not None:
        return whole, []
    numbers = read_numbers(texts, mark)
    others = set(map(tidy, strings(pc.unique(texts.filter(~np.isfinite(numbers))).drop_null()))) - {""}
    if not others.issubset(NOT_AVAILABLE) or np.isnan(numbers).all():
        return None
    # Floats would merge identifiers that are too long for them.
    if matches(texts.filter(abs(numbers) >= 2**53), r"^\s*[0-9]+\s*$").any():
        return None
    exact = all_whole(numbers)
    if others and exact and len(np.unique(numbers[~np.isnan(numbers)])) <= FEW_CODES:
        return None
    notes = [Note("read_as_missing", column=name, cells=sorted(others))] if others else []
    column = pa.array(numbers, from_pandas=True)
    return column.cast(pa.int64()) if exact else column, notes


def tidy_levels(
    name: Hashable, levels: Sequence[Hashable], counts: Vector, case: str, decimal: str | None = None
) -> tuple[list[Hashable], list[Note]]:
    """What each level should be called, and any notes. Levels that are unused, missing or not text stay as they are."""
    used = [at for at, level in enumerate(levels) if isinstance(level, str) and level != MISSING and counts[at]]
    texts = pa.array([levels[at] for at in used], pa.string())
    mark = decimal or decimal_mark(texts)[0] or "."
    tidied, notes = parsed_numbers(name, texts, mark) or merged(name, texts, counts[used], case)
    called = list(levels)
    for at, level in zip(used, tidied.to_pylist(), strict=True):
        called[at] = MISSING if level in (None, "") else level
    return called, notes


def merged(name: Hashable, texts: ArrowColumn, counts: Vector, case: str) -> tuple[ArrowColumn, list[Note]]:
    """Distinct texts, with those that differ only in spacing or ordinary case given their commonest spelling."""
    spaced = tidy_all(texts)
    identifiers = len(texts) > 30 and (counts == 1).all()
    if identifiers and case != "merge":
        return spaced, []
    plain = typography_aside(spaced)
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
            if len(typography_aside(pa.array(spellings)).unique()) > 1 and (
                alone or not all(map(_ordinary_case, spellings))
            ):
                raise InputError("case_unclear", column=name, cells=spellings)
    chosen = {code: max(sorted(group, reverse=True), key=group.__getitem__) for code, group in groups.items()}
    for at in shared:
        called[at] = chosen[codes[at]]
    changed = sorted(raw[at] for at in shared if raw[at] != called[at])
    by_case = any(len(group) > 1 for group in groups.values())
    note = Note("merged_spellings", column=name, cells=changed, cells_kept=sorted(chosen.values()), by_case=by_case)
    return pa.array(called, pa.string()), [note]


def _ordinary_case(text: str) -> bool:
    return all(word in (word.lower(), word.upper(), word.capitalize()) for word in re.findall(r"[^\W\d_]+", text))

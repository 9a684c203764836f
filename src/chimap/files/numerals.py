"""Numbers as people write them: with either decimal mark, groups of thousands and per cent signs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import ArrowColumn, Vector
from chimap.errors import InputError

NOT_AVAILABLE = ("NA", "NaN", "nan", "#N/A")
"""What R, pandas and Excel write for a missing value."""
QUOTED = "\u200b"
"""Follows such a word where it stood in quotes, and so is an answer. Tidying removes it."""
_SPACES = " \u00a0\u202f\u2009'’"


def _pattern(mark: str) -> str:
    group = "[" + _SPACES + ("," if mark == "." else ".") + "]"
    # Groups of two are Indian: 12,34,567.
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+|[1-9][0-9]?({group}[0-9]{{2}})+{group}[0-9]{{3}})"
    number = rf"({whole}([{mark}][0-9]+)?|[{mark}][0-9]+)([eE][-+]?[0-9]{{1,3}})?"
    return rf"^[\s{_SPACES[:4]}]*[-+−]?{number}[{_SPACES[:4]}]?%?[\s{_SPACES[:4]}]*$"


_PATTERNS = {mark: _pattern(mark) for mark in ".,"}
_EITHER = "|".join(_PATTERNS.values())


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def is_numeral(cell: str) -> bool:
    """Whether a cell is a number with one decimal mark or the other."""
    return cell.isdecimal() or re.match(_EITHER, cell) is not None


def matches(texts: ArrowColumn, pattern: str = _EITHER) -> Vector:
    """Which of an Arrow array of texts match a pattern: by default, which are numerals."""
    if len(texts) <= 200 and "\\p" not in pattern and "\\x{" not in pattern:
        # Arrow compiles a pattern at every call, which takes longer than this.
        search = re.compile(pattern, re.ASCII).search
        return np.array([isinstance(text, str) and search(text) is not None for text in texts.to_pylist()], bool)
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))


def replaced(texts: ArrowColumn, where: Vector | ArrowColumn, by: ArrowColumn | None = None) -> ArrowColumn:
    """With some texts taken from `by`, or made null."""
    return pc.call_function("if_else", [where, by, texts])


def cast(texts: ArrowColumn, kind: pa.DataType) -> ArrowColumn | None:
    """Texts as a type of number, if Arrow can read them all as they stand."""
    try:
        texts[:50].cast(kind)  # A cast that fails is slow, so the first few go ahead.
        return texts.cast(kind)
    except pa.ArrowInvalid:
        return None


def _ascii_digits(texts: ArrowColumn) -> ArrowColumn:
    """With the full-width digits of Chinese and Japanese keyboards as plain ones."""
    if np.asarray(pc.string_is_ascii(texts).fill_null(True)).all():
        return texts
    wide = matches(texts, "[０-９]")
    return replaced(texts, wide, pc.utf8_normalize(texts, "NFKC")) if wide.any() else texts


def read_numbers(texts: ArrowColumn, mark: str) -> Vector:
    """Texts as floats, with NaN for each that is empty or no number."""
    if mark == "," or (numbers := cast(texts, pa.float64())) is None:
        texts = _ascii_digits(texts)
        texts = replaced(texts, ~matches(texts, _PATTERNS[mark]))
        texts = pc.replace_substring_regex(pc.replace_substring(texts, "−", "-"), f"[^-0-9eE{mark}]", "")
        numbers = pc.replace_substring(texts, ",", ".").cast(pa.float64())
    return np.array(numbers, float)


def decimal_mark(texts: ArrowColumn) -> tuple[str | None, int | None]:
    """The mark that the numerals show. If none does, the position of one that reads both ways, such as 1,234."""
    doubtful = None
    for start in range(0, len(texts), 20_000):
        part = _ascii_digits(texts[start : start + 20_000])
        point, comma = (matches(part, pattern) for pattern in _PATTERNS.values())
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ",", None
        if doubtful is None and (both := reads_both_ways(part)).any():
            doubtful = start + int(both.argmax())
    return None, doubtful


def reads_both_ways(texts: ArrowColumn) -> Vector:
    """Which texts are numerals such as 1,234, whose value depends on the decimal mark."""
    return matches(texts, _PATTERNS["."]) & matches(texts, _PATTERNS[","]) & matches(texts, "[.,]")


def number_forms(words: Iterable[str], decimal: str | None) -> frozenset[str]:
    """Some words, with the other ways to write those that are numbers: -99 is also -99.0 and -99,00.

    A form such as 99.000 may be thousands, so it stands for 99 only under the `decimal` mark that it has.
    """

    def is_clear(form: str) -> bool:
        return not re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", form) or form[-4] == decimal

    forms = set(words)
    for word in list(filter(is_clear, forms)):
        if match := re.fullmatch(r"(-?[0-9]+)(?:[.,]([0-9]+))?", word):
            whole, fraction = match[1], (match[2] or "").rstrip("0")
            padded = (whole + mark + fraction.ljust(places, "0") for mark in ".," for places in range(1, 19))
            forms.update(filter(is_clear, padded), [] if fraction else [whole])
    return frozenset(forms)


def two_readings(place: str, cell: str) -> InputError:
    """The error for a numeral that nothing else in its file settles."""
    mark, other = (",", ".") if "," in cell else (".", ",")
    return InputError("two_readings", place=place, cell=cell.strip(), mark=mark, other=other)


def all_whole(numbers: Vector) -> bool:
    """Whether every number, NaN apart, is whole and small enough to be exact."""
    return not ((numbers != np.rint(numbers)) & ~np.isnan(numbers)).any() and not (abs(numbers) > 2**53).any()


def in_sequence(numbers: Sequence[float] | Vector) -> bool:
    """Whether numbers are years, or run in equal steps, as labels do and counts do not."""
    values, steps = np.asarray(numbers), np.diff(numbers)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    years = all_whole(values) and values.min() >= 1800 and values.max() <= 2100
    return bool(years or (np.allclose(steps, steps[0]) and (len(steps) > 1 or steps[0] == 1)))

"""The role of a column of records, from its name and its distinct values."""

import datetime
import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from chimap.engine import Vector
from chimap.notes import Note
from chimap.roles import names
from chimap.wording import text

FEW_LEVELS, MANY_CODES, MOST_CODES = 10, 20, 200
SCALE_POINTS, FEW_DATES, MANY_WORDS = 12, 6, 60
MOST_OPTIONS, PARAGRAPH = 200, 200
_OF_PLATFORMS = names.either(names.PLATFORM, names.WRITE_IN)
_NUMERAL = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")
_DATE = re.compile(
    r"([0-9]{4}([-/.][0-9]{1,2}){2}|([0-9]{1,2}[-/.]){2}[0-9]{2,4}|[A-Z][a-z]+\.? [0-9]{1,2}, [0-9]{4})([ T].*)?"
)


class ColumnRole(NamedTuple):
    kind: Literal["category", "code", "number", "date", "identifier", "open", "list", "empty"]
    """A code may be a number, and an open answer or an identifier free text. A list has several answers a cell."""
    reason: Note


def column_role(name: Hashable, levels: Sequence[Hashable], uses: Vector, lines: float, declared: bool) -> ColumnRole:
    """`levels` are the different values, and `uses` says on how many of all the `lines` each stands."""
    count, title, answered = len(levels), str(name), uses.sum()
    if not count:
        return ColumnRole("empty", Note("no_values"))
    numbers = None if declared else _numbers(levels)
    fractions = numbers is not None and not are_whole(numbers)
    distinct = Note("many_values", count=count, lines=float(answered))
    # Few lines may all differ by chance, but not as names or line numbers do.
    chance = declared or (numbers is not None and (fractions or np.ptp(numbers) >= count))
    unique = count == round(lines) >= (FEW_LEVELS if chance else 6)
    if numbers is None and not declared and (separator := list_separator(levels)):
        return ColumnRole("list", Note("lists_answers", separator=separator))
    if unique or (count > 30 and count > 0.75 * answered):
        measured = numbers is not None and not (unique and are_identifiers(name, np.sort(numbers)))
        return ColumnRole("number" if measured else "identifier", distinct)
    if numbers is not None:
        many = Note("many_numbers", count=count, fractions=fractions)
        if count > (FEW_LEVELS if fractions else MANY_CODES if names.MEASUREMENT.fullmatch(title) else MOST_CODES):
            return ColumnRole("number", many)
        # Codes run on from each other, and measurements leave gaps.
        if count > MANY_CODES or (count > SCALE_POINTS and np.ptp(numbers) > 1.2 * count):
            return ColumnRole("code", many)
    elif not declared and count > FEW_DATES and all(map(_is_date, levels[:300])):
        return ColumnRole("date" if count > MOST_CODES else "code", Note("many_dates", count=count))
    elif not declared and (_is_open(title, uses, lines) or (count == 1 and len(str(levels[0])) > PARAGRAPH)):
        return ColumnRole("open", Note("like_free_text", sign=distinct))
    elif not declared and (count > MANY_WORDS or (count > MANY_CODES and (uses < 1.5).sum() > count / 3)):
        return ColumnRole("code", distinct)
    if count > FEW_LEVELS and not declared and names.RESPONDENT.fullmatch(title) and title.count(" ") < 2:
        return ColumnRole("code", Note("named_as", kind="a respondent"))
    return ColumnRole("category", Note("few_values"))


def _is_open(title: str, uses: Vector, lines: float) -> bool:
    """Most who write a comment write one of their own. Names are many, and unlike states they grow with the lines."""
    count, answered, singles = len(uses), uses.sum(), (uses < 1.5).sum()
    if names.SPECIFY.fullmatch(title) and singles >= max(1, count / 2):
        return True
    # A code such as 888 may fill the cells of those who wrote nothing.
    filled = count > SCALE_POINTS and singles > (answered - uses.max()) * 0.7
    comments = singles > answered / 2 and count > (1 if answered < lines / 2 else FEW_LEVELS)
    return bool(filled or comments or count > max(30, answered / 2) or count > max(100, answered / 4))


def platform_columns(columns: Collection[Hashable]) -> list[Hashable]:
    """What a survey platform recorded beside the answers, and the boxes in which people wrote their own."""
    titles = [(name, own) for name in columns if isinstance(name, str) for own in {str(name), text(name)}]
    if not names.any_match(_OF_PLATFORMS, [title for _, title in titles]):
        return []
    exported = any(names.PLATFORM.fullmatch(title) for _, title in titles)
    pattern = names.either(_OF_PLATFORMS, names.PLATFORM_WORD) if exported else names.WRITE_IN
    return list(dict.fromkeys(name for name, title in titles if pattern.fullmatch(title)))


def are_whole(values: Vector) -> bool:
    """Whether none has a fraction, or is NaN."""
    return bool((values == np.rint(values)).all())


def are_identifiers(name: Hashable, values: Vector) -> bool:
    """Whether numbers, in the order of their lines, only tell the lines apart."""
    if len(values) < 6 or not are_whole(values[:1000]):
        return False
    if values[0] in (0, 1, 2) and values[-1] < 1.2 * len(values) and (np.diff(values) > 0).all():
        return True
    return (
        len(values) >= FEW_LEVELS
        and bool(names.IDENTIFIER.fullmatch(str(name)))
        and len(np.unique(values)) == len(values)
    )


def are_weights(name: Hashable, values: Vector) -> bool:
    """Whether numbers look like sampling weights."""
    return bool(names.WEIGHT.fullmatch(str(name)) and len(values) and 0.7 < np.nanmean(values) < 1.5)


def stray_words(levels: Sequence[Hashable]) -> list[Hashable] | None:
    """The few words in what is otherwise a column of measurements."""
    if len(levels) <= FEW_LEVELS or sum(map(_is_word, levels[:50])) > 3:
        return None
    words = list(filter(_is_word, levels))
    many = len(levels) - len(words) > 3 * FEW_LEVELS
    measured = many or any(re.fullmatch(r".*[0-9][.,][0-9]+", str(own)) for own in levels)
    return words if measured and 0 < len(words) <= 3 else None


def _is_word(level: object) -> bool:
    """Whether a level is neither a number nor a numeral. Dates and truth values count as words."""
    if isinstance(level, str):
        return not _NUMERAL.fullmatch(level)
    return isinstance(level, bool) or not isinstance(level, Real | Decimal)


def _numbers(levels: Sequence[Hashable]) -> Vector | None:
    if all(isinstance(level, Real) for level in levels):
        return np.array(levels, float)
    if words := stray_words(levels):
        texts = [str(level).replace(",", ".") for level in levels if level not in words]
        # Such as 01, or 007.
        return None if any(re.match("0[0-9]", text) for text in texts) else np.array(texts, float)
    return None


def _is_date(level: object) -> bool:
    return isinstance(level, datetime.date) or (isinstance(level, str) and _DATE.fullmatch(level) is not None)


def list_separator(levels: Sequence[Hashable], among: str = ";|,") -> str | None:
    """The first of some characters by which cells list several answers."""
    return next((separator for separator in among if lists_answers(levels, separator)), None)


def lists_answers(levels: Sequence[Hashable], separator: str) -> bool:
    """Whether cells combine a few answers, some of which also stand alone, as those of a tick-box question do."""
    texts = [level for level in levels[:2000] if isinstance(level, str) and not _is_date(level)]
    lists = [
        [part.strip() for part in text.strip(separator + " ").split(separator)] for text in texts if separator in text
    ]
    if len(lists := [own for own in lists if len(own) > 1]) < 3:
        return False
    uses, alone = Counter(part for own in lists for part in own), {text.strip(separator + " ") for text in texts}
    recurring = {part for part, count in uses.items() if count > 1}
    if separator == "," and len(uses) > MOST_OPTIONS and len(recurring) > MOST_OPTIONS / 2:
        return False  # Descriptions have commas too.
    short = sum(part.count(" ") for part in uses) < 2 * len(uses)
    if separator != "," and short and len(lists) > max(10, len(texts) / 2) and len(recurring) > 5:
        return True  # People's own words, of which many are rare.
    usual = sum(uses[part] for part in recurring) > 0.7 * uses.total()
    # Those who tick "Other" add words of their own.
    combined = sum(len(recurring.intersection(own) & alone) > 1 for own in lists)
    return combined > max(2, len(lists) / 3) or (
        usual and (len(recurring & alone) > 1 or len(set(map(len, lists))) > 2)
    )

"""Records with a line for each cell of a table: which column holds the counts, and which lines must not be added."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, takewhile
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.labels import spelling
from chimap.records.lines import Lines
from chimap.records.variables import Variable
from chimap.roles import names
from chimap.roles.sums import NOISE
from chimap.wording import text

MOST_KEYS = 35
"""Statistics offices and field lists have fewer columns beside their counts."""


class KeyColumn(NamedTuple):
    """A column that helps to say which cell a line is."""

    codes: Vector
    variable: Variable

    @property
    def size(self) -> int:
        return len(self.variable.levels)

    def sums(self, counts: Vector) -> Vector:
        return np.bincount(self.codes, np.nan_to_num(counts), self.size)


class Slice(NamedTuple):
    """The one level of a column to read, since its lines are not parts of one whole."""

    kind: Literal["total", "unit", "time"]
    level: str


def keys_of(lines: Lines, columns: Iterable[Hashable]) -> dict[Hashable, KeyColumn]:
    """Those of some columns whose values repeat, and are mostly there."""
    keys = {}
    for name in list(columns)[:MOST_KEYS]:
        try:
            codes, raw = lines[name].answers()
        except InputError:
            continue
        variable, targets = raw.final(raw.counts(codes))
        key = KeyColumn(targets.take(codes), variable)
        if 1 < len(variable.answers) <= max(0.75 * len(lines), 2) and variable.is_missing(key.codes).mean() < 0.2:
            keys[name] = key
    return keys


def _cells(*keys: KeyColumn) -> Vector:
    """A code for each combination of levels."""
    codes: Vector = np.zeros(len(keys[0].codes), np.int64)
    for key in keys:
        codes = pd.factorize(codes * key.size + key.codes)[0]
    return codes


def _count(*keys: KeyColumn) -> int:
    return int(_cells(*keys).max()) + 1


def are_distinct(lines: Lines, columns: Sequence[Hashable]) -> bool:
    """Whether each line has a combination of its own."""
    return bool(columns) and _count(*(KeyColumn(*lines[name].categories()) for name in columns)) == len(lines)


def dimensions(keys: Mapping[Hashable, KeyColumn]) -> dict[Hashable, KeyColumn]:
    """Without those that another settles, as a district does its region. Of a code and its label, the label stays."""
    finest: dict[Hashable, KeyColumn] = {}
    for name in sorted(
        keys, key=lambda own: (-keys[own].size, not _is_time(own, keys[own]), -_wordiness(keys[own].variable))
    ):
        if all(_count(other, keys[name]) > other.size for other in finest.values()):
            finest[name] = keys[name]
    return {name: keys[name] for name in keys if name in finest}


def _wordiness(variable: Variable) -> int:
    return sum(letter.islower() or not letter.isascii() for level in variable.spellings[:50] for letter in level)


def slices(keys: Mapping[Hashable, KeyColumn], crossed: Sequence[KeyColumn], counts: Vector) -> dict[Hashable, Slice]:
    """The keys along which the cells of a crossing add up totals with their parts, several units, or several times."""
    found, cells = {}, _cells(*crossed)
    for name, key in keys.items():
        levels = key.variable.spellings
        if (total := _total_level(key, cells, counts)) is not None:
            found[name] = Slice("total", total)
        elif names.UNIT.fullmatch(text(name)):
            found[name] = Slice("unit", levels[int(key.sums(counts).argmax())])
        elif _is_time(name, key):
            found[name] = Slice("time", levels[len(key.variable.answers) - 1])
    # In a list from the field, each visit has its own species, and adding the visits is what is meant.
    crossing = {
        name: keys[name]
        for name in found
        if _count(*crossed, keys[name]) >= max(1.5, 0.3 * keys[name].size) * (cells.max() + 1)
    }
    return {name: found[name] for name in dimensions(crossing)}


def _total_level(key: KeyColumn, cells: Vector, counts: Vector) -> str | None:
    """The largest level, if it is named as a total or is the sum of the others in every cell."""
    largest = int(key.sums(counts).argmax())
    level, counts = key.variable.spellings[largest], np.nan_to_num(counts)
    gaps = np.bincount(cells, np.where(key.codes == largest, counts, -counts))
    adds_up = key.size > 2 and level != MISSING and len(gaps) > 5 and abs(gaps).sum() < NOISE * counts.sum()
    # "All" may be an answer, beside "Some" and "None".
    return level if adds_up or (names.TOTAL.fullmatch(level) and level.casefold() != "all") else None


def _is_time(name: Hashable, key: KeyColumn) -> bool:
    years = all(own[:4].isdecimal() and 1800 <= int(own[:4]) <= 2100 for own in map(spelling, key.variable.answers))
    return years or bool(names.TIME.fullmatch(text(name)))


class CellLines(NamedTuple):
    """How to make a table of records that have a line for each cell."""

    options: dict[str, Any]
    """`counts`, with `row` and `column` unless some `variables` are better analysed together."""
    variables: Sequence[Hashable] = ()
    only: Mapping[str, str] = {}


def cell_lines(lines: Lines, columns: Sequence[Hashable], amounts: Sequence[Hashable]) -> CellLines | None:
    """None for other records. `amounts` are those of the `columns` that hold numbers, none of them negative."""
    named = [name for pattern in (names.COUNT, names.AMOUNT) for name in amounts if pattern.fullmatch(str(name))]
    named.sort(key=lambda name: len(lines[name].answers()[1].levels) < 8)
    if wide := len(columns) > MOST_KEYS:
        keyed = (name for name in columns if _named_as(names.THING, name) == 2 or _named_as(names.PLACE, name))
        columns, amounts = [*keyed, *named], named
    values = named or _last_amounts(lines, columns, amounts)
    keys, options = keys_of(lines, (name for name in columns if name not in values)), dict[str, Any]()
    if values:
        counts, later = lines[values[0]].numbers(), columns[columns.index(values[0]) :]
        counting = {"counts": values[0]} | ({"missing": "drop"} if np.isnan(counts).any() else {})
        axes = dimensions({name: key for name, key in keys.items() if name not in amounts or name not in later})
        distinct = len(axes) > 1 and _count(*axes.values()) == len(lines)
        distinct &= bool(named) or bool((counts == np.rint(counts)).mean() > 0.5)
        if distinct and not wide and prod(key.size for key in axes.values()) <= (30 if named else 4) * len(lines):
            return _of_cube(axes, keys, counts, counting)
        if named and len(columns) == 3 and not wide:
            row, column = (name for name in columns if name != values[0])
            return CellLines({"row": row, "column": column, **counting})
        options = counting if named or (distinct and len(axes) < 5) else {}
    # "Total" may end the rows of a wide table, and "n" be one of a survey's questions.
    sure = bool(options) and not wide and not names.TOTAL.fullmatch(str(values[0]))
    pair = _places_and_things(keys, len(lines), counted=sure)
    return pair and CellLines({"row": pair[0], "column": pair[1], **options})


def _last_amounts(lines: Lines, columns: Sequence[Hashable], amounts: Sequence[Hashable]) -> list[Hashable]:
    """The only column of numbers, or those that end each line and differ more than codes and years do."""
    if len(amounts) == 1 and (len(columns) < 6 or len(lines[amounts[0]].answers()[1].levels) > 10):
        return list(amounts)
    last = list(takewhile(amounts.__contains__, reversed(columns)))[:8]
    varied = list(takewhile(lambda name: len(lines[name].answers()[1].levels) > min(100, len(lines) / 8 + 10), last))
    return varied[::-1] or last[: len(columns) < 6]


def _of_cube(
    axes: dict[Hashable, KeyColumn], keys: dict[Hashable, KeyColumn], counts: Vector, options: dict[str, Any]
) -> CellLines:
    """The two largest dimensions are crossed, unless they are units or times."""
    ranked = sorted(
        axes, key=lambda own: (bool(names.UNIT.fullmatch(text(own))), _is_time(own, axes[own]), -axes[own].size)
    )
    row, column = (name for name in axes if name in ranked[:2])
    others = {name: axes[name] for name in ranked[2:]}
    only = {str(name): own.level for name, own in slices(others, [axes[row], axes[column]], counts).items()}
    totals = [
        name
        for name, key in axes.items()
        if _total_level(key, _cells(*(own for own in axes.values() if own is not key)), counts)
    ]
    # The total of a statistics office also counts those of unknown age, or is rounded by itself.
    options = options | ({"totals": "drop"} if row in totals or column in totals else {})
    if len(axes) > 2 and not only and not totals and max(key.size for key in axes.values()) <= 30:
        # A coarser key is a variable too, but the code of a label is not.
        codes = [
            name for name, key in keys.items() if any(key.size == own.size == _count(key, own) for own in axes.values())
        ]
        return CellLines(options, [name for name in keys if name in axes or name not in codes])
    return CellLines({"row": row, "column": column, **options}, (), only)


def _places_and_things(
    keys: Mapping[Hashable, KeyColumn], lines: int, *, counted: bool
) -> tuple[Hashable, Hashable] | None:
    """Of a list of what was found where: the places, and the things. Most lines have a pair of their own."""

    def merit(pair: tuple[Hashable, Hashable]) -> tuple[int, int, float]:
        places, things = _named_as(names.PLACE, pair[0]), _named_as(names.THING, pair[1])
        return things, bool(places), round(shares[frozenset(pair)], 1) + places

    many = {name: key for name, key in keys.items() if key.size > 3}
    shares = {frozenset(pair): _count(*map(many.__getitem__, pair)) / lines for pair in combinations(many, 2)}
    pairs = [
        (row, column)
        for row in many
        for column in many
        if row != column and shares[frozenset((row, column))] * lines > 1.3 * max(many[row].size, many[column].size)
    ]
    best = max(pairs, key=merit, default=None)
    if best is None:
        return None
    (things, places, _), many_things = merit(best), many[best[1]].size > 12
    if counted:
        return best if things or (shares[frozenset(best)] > 0.8 and many_things) else None
    return best if things == 2 and places and many_things else None


def _named_as(pattern: re.Pattern[str], name: Hashable) -> int:
    """2 if the whole name matches, and 1 if one of its words does."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text(name)))
    return 2 if pattern.fullmatch(text(name)) else int(any(map(pattern.fullmatch, words)))

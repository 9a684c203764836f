"""Cells that list several answers, such as "Price;Taste", as a variable of yes and no for each answer."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING, natural_key, tidy
from chimap.records.lines import Lines
from chimap.records.variables import Variable
from chimap.roles.columns import lists_answers

UNANSWERED = 2
"""The code of an empty cell, which counts as no."""
COMMON_PAIR = 10


class Tick(NamedTuple):
    """One of the answers that a column may list."""

    column: Hashable
    separator: str
    answer: str


def check_separator(separator: object) -> None:
    """Refuse a `split` that is no text."""
    if not isinstance(separator, str) or not separator:
        raise InputError("bad_separator", value=separator)


def pieces(cell: str, separator: str) -> list[str]:
    """What stands between the separators of a cell. One within brackets separates nothing."""
    outside = re.escape(separator) + r"(?![^()]*\))" * ("(" in cell and cell.count("(") == cell.count(")"))
    return [] if cell == MISSING else list(filter(None, map(tidy, re.split(outside, cell))))


@lru_cache(2**14)
def key_of(cell: str, separator: str) -> str:
    """A cell lists an answer, in any spelling, when the key of the answer is part of its own."""
    return "\0".join(["", *pieces(cell, separator), ""]).casefold()


def cell_counts(names: Iterable[Hashable], lines: Lines) -> Counter[tuple[Hashable, str]]:
    """How many lines have each text in each of some columns."""
    counts = Counter[tuple[Hashable, str]]()
    for name in names:
        codes, variable = lines[name].answers()
        for level, count in zip(variable.levels, variable.counts(codes).tolist(), strict=True):
            counts[name, level] += count * isinstance(level, str)
    return +counts


def counted_cells(variable: Variable, codes: Vector) -> list[tuple[str, int]]:
    """Each text of a column, with its number of lines."""
    return list(zip(variable.spellings, variable.counts(codes).tolist(), strict=True))


def answers_in(cells: Iterable[tuple[str, int]], separator: str) -> list[str]:
    """From cells and their counts: every answer that they list, in its commonest spelling."""
    lists = [(pieces(cell, separator), count) for cell, count in cells if count]
    bound, spellings = _bound_pairs(lists) if separator.strip() == "," else set(), Counter[tuple[str, str]]()
    for parts, count in lists:
        answers = parts[:1]
        for pair in pairwise(parts):
            answers.append(f"{answers.pop()}, {pair[1]}" if tuple(map(str.casefold, pair)) in bound else pair[1])
        spellings.update({(answer.casefold(), answer): count for answer in answers})
    return sorted(dict(sorted(sorted(spellings, reverse=True), key=spellings.__getitem__)).values(), key=natural_key)


def _bound_pairs(lists: list[tuple[list[str], int]]) -> set[tuple[str, str]]:
    """Pieces that are only ever found one after the other, and so are one answer with a comma in it.

    Two rare answers may stand so by chance. So the pair must be common, or go on in small letters as a sentence does.
    """
    uses, pairs, sentences = Counter[str](), Counter[tuple[str, str]](), set[tuple[str, str]]()
    for parts, count in lists:
        for at, key in enumerate(keys := list(map(str.casefold, parts))):
            uses[key] += count
            if at:
                pairs[pair := (keys[at - 1], key)] += count
                sentences |= {pair} if parts[0][0].isupper() and parts[at].split()[0].islower() else set()
    return {
        pair
        for pair, count in pairs.items()
        if count == uses[pair[0]] == uses[pair[1]] and (count >= COMMON_PAIR or pair in sentences)
    }


def ticks_of(counts: Mapping[tuple[Hashable, str], int], separator: str) -> dict[Hashable, Tick]:
    """A variable for each answer of each column that lists answers. Commas may also stand within one answer."""
    ticks: dict[Hashable, Tick] = {}
    for column in dict.fromkeys(name for name, _ in counts):
        cells = {cell: count for (name, cell), count in counts.items() if name == column}
        if lists_answers(list(cells), ",") if separator.strip() == "," else any(separator in cell for cell in cells):
            for answer in answers_in(cells.items(), separator):
                ticks[f"{column}: {answer}"] = Tick(column, separator, answer)
    if not ticks:
        raise InputError("nothing_to_split", separator=separator)
    return ticks


def ticked(name: Hashable, tick: Tick, codes: Vector, cells: Variable) -> tuple[Vector, Variable]:
    """The variable of one answer, from the `codes` of its column."""
    answer, keys = key_of(tick.answer, tick.separator), (key_of(cell, tick.separator) for cell in cells.spellings)
    table = [answer in key if key.strip("\0") else UNANSWERED for key in keys]
    return np.array(table, np.int8).take(codes), Variable(name, ("no", "yes", "no"))


def check_known(lines: Lines, ticks: Iterable[Tick]) -> None:
    """Refuse an answer that a fit never saw."""
    known = {(tick.column, own.casefold()): tick for tick in ticks for own in pieces(tick.answer, tick.separator)}
    for column, separator in dict.fromkeys(tick[:2] for tick in known.values()):
        given = {own.casefold(): own for _, cell in cell_counts([column], lines) for own in pieces(cell, separator)}
        if unseen := [answer for key, answer in given.items() if (column, key) not in known]:
            raise InputError("unseen_levels", column=column, cells=unseen)

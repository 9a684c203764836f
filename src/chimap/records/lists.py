"""Cells that list several answers, such as "Price;Taste", as a variable of yes and no for each answer."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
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


class Tick(NamedTuple):
    """One of the answers that a column may list."""

    column: Hashable
    separator: str
    answer: str


def check_separator(separator: object) -> None:
    """Refuse a `split` that is no text."""
    if not isinstance(separator, str) or not separator:
        raise InputError("bad_separator", value=separator)


def listed(cell: str, separator: str) -> dict[str, str]:
    """The answers in a cell, by the key under which spellings are one."""
    answers = [] if cell == MISSING else filter(None, map(tidy, cell.split(separator)))
    return {answer.casefold(): answer for answer in answers}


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
    spellings = Counter[tuple[str, str]]()
    for cell, count in cells:
        spellings.update(dict.fromkeys(listed(cell, separator).items(), count))
    used = sorted((own for own, count in spellings.items() if count), reverse=True)
    return sorted(dict(sorted(used, key=spellings.__getitem__)).values(), key=natural_key)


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
    lists = (listed(cell, tick.separator) for cell in cells.spellings)
    table = [tick.answer.casefold() in answers if answers else UNANSWERED for answers in lists]
    return np.array(table, np.int8).take(codes), Variable(name, ("no", "yes", "no"))


def check_known(lines: Lines, ticks: Iterable[Tick]) -> None:
    """Refuse an answer that a fit never saw."""
    known = {(tick.column, tick.answer.casefold()): tick for tick in ticks}
    for column, separator in dict.fromkeys(tick[:2] for tick in known.values()):
        given = {key: own for _, cell in cell_counts([column], lines) for key, own in listed(cell, separator).items()}
        if unseen := [answer for key, answer in given.items() if (column, key) not in known]:
            raise InputError("unseen_levels", column=column, cells=unseen)

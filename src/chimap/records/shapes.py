"""The shape in which some records hold a tick-box grid, as the options that read it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations, takewhile
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.labels import spelling
from chimap.records.cubes import MOST_KEYS
from chimap.records.lines import Lines
from chimap.records.lists import answers_in, counted_cells
from chimap.roles.names import ORDER, RESPONDENT
from chimap.roles.ticks import find_grid, grid_pattern, tick_values
from chimap.wording import text


def grid_options(lines: Lines, levels: Mapping[Hashable, int], lists: Mapping[Hashable, str]) -> dict[str, Any] | None:
    """`levels` counts those of each usable column, and `lists` has the separator of each that lists answers."""
    boxes = [name for name, count in levels.items() if count <= 2 and _is_box(lines, name)]
    # No one may have ticked a box or two, but columns that are mostly empty are no grid.
    boxes = used if 2 * len(used := [name for name in boxes if levels[name]]) < len(boxes) else boxes
    return _wide(boxes, lines.batch.names) or _long(lines, levels, boxes) or _listed(lines, lists, lines.batch.names)


def _is_box(lines: Lines, name: Hashable) -> bool:
    answers = [own.removesuffix(".0") for own in map(spelling, lines[name].categories()[1].answers)]
    return None not in tick_values([dict.fromkeys(answers)])[0].values()


def _only(template: str, meant: Sequence[Hashable], every: Sequence[Hashable]) -> dict[str, Any]:
    """With `columns`, where the template would match more than it is meant to."""
    pattern = grid_pattern(template)
    matched = [name for name in every if pattern.fullmatch(spelling(name)) or pattern.fullmatch(text(name))]
    if set(matched) <= set(meant):
        return {"grid": template}
    return {"grid": template, "columns": [own for own in matched if own in meant]}


def _wide(boxes: list[Hashable], every: list[Hashable]) -> dict[str, Any] | None:
    """A line for each respondent."""
    grids = (find_grid(list(map(form, boxes))) for form in (spelling, text))
    grid = max(filter(None, grids), key=lambda own: own.size, default=None)
    if grid is None or grid.size < 9:
        return None
    options = _only(grid.template, boxes, every)
    # A template that also matches other questions is that of a block of the questionnaire, unless the grid is large.
    return None if "columns" in options and 10 * grid.size < len(every) else options


def _long(lines: Lines, levels: Mapping[Hashable, int], boxes: list[Hashable]) -> dict[str, Any] | None:
    """A line for each respondent and row."""
    coded = {name: lines[name].categories() for name in boxes}
    boxes = [name for name, (_, own) in coded.items() if len(own.levels) > 1 or own.spellings == ("0",)]
    if sum(len(coded[name][1].levels) > 1 for name in boxes) < 3:
        return None
    others = [name for name, count in levels.items() if 1 < count <= len(lines) / 2 and name not in boxes][:MOST_KEYS]
    codes = {name: lines[name].categories()[0].astype(np.int64) for name in others}
    units = [name for name in others if levels[name] >= 10]
    for unit in sorted(units, key=lambda name: (not RESPONDENT.fullmatch(str(name)), bool(ORDER.fullmatch(str(name))))):
        people, named = codes[unit], RESPONDENT.fullmatch(str(unit))
        # Respondents are mostly asked about as many rows each, while villages have any number of schools.
        if not named and np.bincount(np.bincount(people))[1:].max() < levels[unit] / 2:
            continue
        few = [name for name in others if levels[name] < min(100, levels[unit])]
        singles: dict[tuple[Hashable, ...], Vector] = {(name,): codes[name] for name in few if levels[name] > 2}
        pairs = (own for own in combinations(few[:6], 2) if named and levels[own[0]] * levels[own[1]] < 50)
        for choices in (singles, {own: 101 * codes[own[0]] + codes[own[1]] for own in pairs}):
            # A product may be served twice.
            least = (0.9 if named else 0.99) * len(lines)
            rows = {own: row for own, row in choices.items() if len(np.unique(10**5 * people + row)) > least}
            if rows:
                ticks = np.array([coded[name][0] == 0 for name in boxes], float).T
                row = max(rows, key=lambda own: (_explained(ticks, rows[own]), _is_worded(lines, own[0])))
                return {"row": list(row) if row[1:] else row[0], "ticks": boxes, "unit": unit}
    return None


def _explained(ticks: Matrix, rows: Vector) -> float:
    """The mean square between the rows. It is larger for products than for serving positions or blinding codes."""
    groups = pd.DataFrame(ticks - ticks.mean(axis=0)).groupby(rows)
    return round(float((groups.mean() ** 2).sum(axis=1) @ groups.size()) / max(1, groups.ngroups - 1), 9)


def _is_worded(lines: Lines, name: Hashable) -> bool:
    return any(isinstance(level, str) for level in lines[name].categories()[1].answers)


def _listed(lines: Lines, lists: Mapping[Hashable, str], every: list[Hashable]) -> dict[str, Any] | None:
    """Columns whose cells all list the same rows."""
    answers = {}
    for name, separator in lists.items():
        codes, variable = lines[name].categories()
        answers[name] = set(answers_in(counted_cells(variable, codes), separator))
    alike = (
        [name for name in lists if len(answers[name] & own) > 0.6 * len(answers[name] | own)]
        for own in answers.values()
    )
    if len(names := max(alike, key=len, default=[])) < 3:
        return None
    texts = list(map(spelling, names))
    before, after = _shared_start(texts), _shared_start([own[::-1] for own in texts])[::-1]
    if not before and not after:
        return None
    template, separator, known = (
        f"{before}{{column}}{after}",
        lists[names[0]],
        {own for name in names for own in answers[name]},
    )
    # Among few respondents, a column of the same question may not show by itself that it lists answers.
    for name in every:
        if name not in names and grid_pattern(template).fullmatch(spelling(name)):
            codes, variable = lines[name].categories()
            own = set(answers_in(counted_cells(variable, codes), separator))
            names += [name] * (len(own & known) > len(own) / 2)
    return _only(template, names, every) | {"split": separator}


def _shared_start(texts: list[str]) -> str:
    """It ends with no part of a word."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return re.sub(r"[^\W_]+$", "", "".join(letters[0] for letters in shared))

"""The shape in which some records hold a tick-box grid, as the options that read it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from chimap.labels import spelling
from chimap.records.lines import Lines
from chimap.records.lists import answers_in, counted_cells
from chimap.roles.names import RESPONDENT
from chimap.roles.ticks import find_grid, grid_pattern, tick_values
from chimap.wording import text


def grid_options(lines: Lines, levels: Mapping[Hashable, int], lists: Mapping[Hashable, str]) -> dict[str, Any] | None:
    """`levels` counts those of each usable column, and `lists` has the separator of each that lists answers."""
    boxes = [name for name, count in levels.items() if count <= 2 and _is_box(lines, name)]
    # No one may have ticked a box or two, but columns that are mostly empty are no grid.
    boxes = used if 2 * len(used := [name for name in boxes if levels[name]]) < len(boxes) else boxes
    return _wide(boxes, list(levels)) or _long(lines, levels, boxes) or _listed(lines, lists, list(levels))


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
    return _only(grid.template, boxes, every) if grid and grid.size >= 9 else None


def _long(lines: Lines, levels: Mapping[Hashable, int], boxes: list[Hashable]) -> dict[str, Any] | None:
    """A line for each respondent and row."""
    for unit in (name for name, count in levels.items() if len(boxes) > 2 and 10 <= count <= len(lines) / 2):
        people = lines[unit].categories()[0]
        # Respondents are mostly asked about as many rows each, while villages have any number of schools.
        if not RESPONDENT.fullmatch(str(unit)) and np.bincount(np.bincount(people))[1:].max() < levels[unit] / 2:
            continue
        for row in (name for name, count in levels.items() if 2 < count < min(100, levels[unit])):
            pairs = pd.DataFrame({"unit": people, "row": lines[row].categories()[0]})
            if pairs.duplicated().mean() < 0.01:
                return {"row": row, "ticks": boxes, "unit": unit}
    return None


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
    return _only(f"{before}{{column}}{after}", names, every) | {"split": lists[names[0]]}


def _shared_start(texts: list[str]) -> str:
    """It ends with no part of a word."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return re.sub(r"[^\W_]+$", "", "".join(letters[0] for letters in shared))

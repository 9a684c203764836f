"""The role of every column of some records, and the analysis that takes each in its role."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.screening import role_of
from chimap.records.shapes import grid_options
from chimap.roles.columns import are_weights
from chimap.roles.names import COUNT, RESPONDENT, WAVE


class ColumnSummary(NamedTuple):
    role: str
    reason: Note
    levels: int
    gaps: int
    examples: str


def describe_column(lines: Lines, name: Hashable) -> ColumnSummary:
    """As the analyses will judge it."""
    try:
        codes, variable = lines[name].categories()
    except InputError as error:
        if error.note.code == "nested_answers":
            return ColumnSummary("other", Note("holds_lists"), 0, 0, "")
        if error.note.code != "case_unclear":
            raise
        codes, variable = replace(lines, reading=lines.reading and replace(lines.reading, case="keep"))[
            name
        ].categories()
        if role_of(variable, np.bincount(codes)).kind in ("category", "code", "list"):
            raise
    counts = np.bincount(codes, minlength=len(variable.levels))
    levels = [level for level in variable.levels if level != MISSING]
    gaps, (role, reason) = len(codes) - int(counts[: len(levels)].sum()), role_of(variable, counts)
    kind: str = role
    if levels and all(isinstance(level, Real) and not isinstance(level, bool) for level in levels):
        numbers = lines[name].numbers()
        if name == lines.batch.weight or (not gaps and are_weights(name, numbers) and numbers.min() >= 0):
            kind, reason = "weight", Note("named_as", kind="a weight")
        elif not gaps and COUNT.fullmatch(str(name)) and numbers.min() >= 0:
            kind, reason = "count", Note("named_as", kind="a count")
    elif kind == "number":
        kind = "text"
    if kind == "identifier" and (gaps or len(levels) < len(codes)):
        kind = "text"
    return ColumnSummary(
        "constant" if len(levels) == 1 and not gaps else kind,
        reason,
        len(levels),
        gaps,
        ", ".join(map(str, levels[:4])),
    )


def fitting_analysis(lines: Lines, columns: dict[Hashable, ColumnSummary]) -> tuple[str | None, dict[str, Any]]:
    """The method and its options. Columns that are no categories and no numbers are left out."""

    def having(*roles: str) -> list[Hashable]:
        return [name for name, own in columns.items() if own.role in roles]

    questions, numbers, lists = having("category", "code"), having("number"), having("list")
    weighing = {f"{role}s": names[0] for role in ("count", "weight") if (names := having(role))}
    options: dict[str, Any] = dict(list(weighing.items())[:1])
    separators = {name: columns[name].reason.fields["separator"] for name in lists}
    usable = {name: own.levels for name, own in columns.items() if own.role not in ("other", "weight", "count")}
    if grid := grid_options(lines, usable, separators):
        grid |= {key: shortened(grid[key], columns) for key in ("ticks", "columns") if key in grid}
        waves = [name for name in questions if WAVE.fullmatch(str(name)) and name != grid.get("row")]
        return ("waves", {"wave": waves[0], **grid, **options}) if waves else ("ca", grid | options)
    people = [name for name, count in usable.items() if RESPONDENT.fullmatch(str(name)) and 4 < count < len(lines)]
    if len(pair := [name for name in questions if name not in people]) == 2 and not lists and len(numbers) < 2:
        return "ca", {"row": pair[0], "column": pair[1], **({"unit": people[0]} if people else {}), **options}
    options |= {"row_labels": labels[0]} if (labels := having("identifier")) else {}
    # A number with many gaps would take most of the lines out with it.
    complete = [name for name in numbers if columns[name].gaps <= 0.05 * len(lines)]
    numerals, doubts = lines.numeric(questions)
    coded = [name for name in questions if name not in numerals]
    options |= {"categorical": [own.fields["column"] for own in doubts]} if doubts else {}
    if len(complete) > max(1, len(coded)) or (complete and len(questions) == 1):
        method, used = (
            ("famd", coded + complete)
            if coded
            else ("pca", [name for name in numbers + questions if not columns[name].gaps])
        )
        options |= {"missing": "drop"} if method == "famd" and any(columns[name].gaps for name in complete) else {}
        options |= {"weights": options.pop("counts")} if method == "pca" and "counts" in options else {}
        used += [name for name in questions if name not in coded and not columns[name].gaps] * (method == "famd")
        if len(used) < 2:
            return None, {}
    elif len(questions) + 2 * len(lists) > 1:
        lists = [name for name in lists if separators[name] == separators[lists[0]]]
        method, used = "mca", questions + numbers + lists
        options |= {"split": separators[lists[0]]} if lists else {}
        options |= {"numeric": shortened(numbers, columns)} if numbers else {}
    else:
        return None, {}
    taken = {*used, *(options.get(name) for name in ("row_labels", "counts", "weights"))}
    unused = shortened([name for name in columns if name not in taken], columns)
    kept = shortened([name for name in columns if name in used and (method != "mca" or name not in numbers)], columns)
    return method, options | (
        {} if not unused else {"exclude": unused} if len(unused) <= len(kept) else {"columns": kept}
    )


def shortened(names: list[Hashable], every: Collection[Hashable]) -> list[Hashable]:
    """With a wildcard for any three or more names that have a beginning to themselves."""
    chosen, others = list(map(str, names)), [str(name) for name in set(every) - set(names)]
    patterns: dict[Hashable, None] = {}
    for name, own in zip(names, chosen, strict=True):
        starts = (own[: end.end()] for end in re.finditer(r"[\W_]+|[^\W\d_]+(?=\d)", own))
        start = next((start for start in starts if not any(other.startswith(start) for other in others)), None)
        patterns[
            f"{start}*" if start and "*" not in start and sum(other.startswith(start) for other in chosen) > 2 else name
        ] = None
    return list(patterns)

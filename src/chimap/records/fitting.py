"""The role of every column of some records, and the analysis that takes each in its role."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from chimap.errors import InputError
from chimap.labels import shortened
from chimap.notes import Note
from chimap.records.cubes import are_distinct
from chimap.records.lines import Lines
from chimap.records.screening import role_of
from chimap.records.shapes import grid_options
from chimap.roles.columns import are_weights
from chimap.roles.names import COUNT, IDENTIFIER, RESPONDENT, WAVE

_NO_ANSWERS = ("other", "weight", "count", "metadata")


class ColumnSummary(NamedTuple):
    role: str
    reason: Note
    levels: int
    gaps: int
    examples: str
    amounts: bool = False
    """Whether it holds numbers, none of them negative."""


def describe_column(lines: Lines, name: Hashable, of_platform: bool) -> ColumnSummary:
    """As the analyses will judge it."""
    try:
        codes, variable = lines[name].categories()
    except InputError as error:
        if error.note.code == "nested_answers":
            return ColumnSummary("other", Note("holds_lists"), 0, 0, "")
        if error.note.code != "case_unclear":
            raise
        as_typed = replace(lines, reading=lines.reading and replace(lines.reading, case="keep"))
        codes, variable = as_typed[name].categories()
        if role_of(variable, variable.counts(codes)).kind in ("category", "code", "list") and not of_platform:
            raise
    counts, levels = variable.counts(codes), variable.answers
    gaps, (role, reason) = len(codes) - int(counts[: len(levels)].sum()), role_of(variable, counts)
    kind: str = role
    amounts = False
    if levels and all(isinstance(level, Real) and not isinstance(level, bool) for level in levels):
        numbers = lines[name].numbers()
        amounts = not (numbers < 0).any()
        if name == lines.batch.weight or (not gaps and are_weights(name, numbers) and numbers.min() >= 0):
            kind, reason = "weight", Note("named_as", kind="a weight")
        elif not gaps and COUNT.fullmatch(str(name)) and numbers.min() >= 0:
            kind, reason = "count", Note("named_as", kind="a count")
    elif kind == "number":
        kind = "text"
    if kind == "open" or (kind == "identifier" and (gaps or len(levels) < len(codes))):
        kind = "text"
    if of_platform:
        kind, reason = "metadata", Note("of_platform")
    if len(levels) == 1 and not gaps and not of_platform:
        kind = "constant"
    return ColumnSummary(kind, reason, len(levels), gaps, ", ".join(map(str, levels[:4])), amounts)


def _names_waves(name: Hashable, column: ColumnSummary) -> bool:
    """Every line has its wave, and a question that only mentions a year is none."""
    return (
        bool(WAVE.fullmatch(str(name)))
        and len(words := re.findall(r"[^\W_]+", str(name).lower())) < 4
        and "per" not in words
        and 1 < column.levels <= 24
        and not column.gaps
    )


def _has_common_answers(lines: Lines, name: Hashable) -> bool:
    """Whether a few answers are most people's, as in a question with a box for other answers."""
    codes, variable = lines[name].categories()
    uses = np.sort(variable.counts(codes)[: len(variable.answers)])[::-1]
    return bool(uses[:6].sum() > 0.6 * uses.sum() and uses[1] > 0.05 * len(lines))


def fitting_analysis(lines: Lines, columns: dict[Hashable, ColumnSummary]) -> tuple[str | None, dict[str, Any]]:
    """The method and its options. Columns that are no categories and no numbers are left out."""

    def having(*roles: str) -> list[Hashable]:
        return [name for name, own in columns.items() if own.role in roles]

    questions, numbers, lists = having("category", "code"), having("number"), having("list")
    weighing = {
        f"{role}s": min(names, key=lambda own: (own != lines.batch.weight, len(str(own))))
        for role in ("count", "weight")
        if (names := having(role))
    }
    # Where lines repeat, or each has an identifier, a column called "Number" is that of something else.
    vague = "counts" in weighing and not re.match("count|freq|eff", str(weighing["counts"]).strip(), re.IGNORECASE)
    if vague and (having("identifier") or not are_distinct(lines, questions) or len(questions) > 8):
        del weighing["counts"]
    options: dict[str, Any] = dict(list(weighing.items())[:1])
    separators = {name: columns[name].reason.fields["separator"] for name in lists}
    usable = {name: own.levels for name, own in columns.items() if own.role not in _NO_ANSWERS}
    if grid := grid_options(lines, usable, separators):
        grid |= {key: shortened(grid[key], columns) for key in ("ticks", "columns") if key in grid}
        options.pop("counts", None)
        waves = [name for name in questions if _names_waves(name, columns[name]) and name != grid.get("row")]
        return ("waves", {"wave": waves[0], **grid, **options}) if waves else ("ca", grid | options)
    people = [name for name, count in usable.items() if RESPONDENT.fullmatch(str(name)) and 4 < count < len(lines)]
    if len(pair := [name for name in questions if name not in people]) == 2 and not lists and len(numbers) < 2:
        return "ca", {"row": pair[0], "column": pair[1], **({"unit": people[0]} if people else {}), **options}
    if len(questions) == len(lists) == 1 and not numbers:
        return "ca", {"row": questions[0], "column": lists[0], "split": separators[lists[0]], **options}
    # So many rare categories would make the map by themselves.
    rare = [name for name in having("code") if columns[name].amounts or not _has_common_answers(lines, name)]
    tails = len(rare) < len(having("code"))
    if len(questions) - len(rare) + 2 * len(lists) > 1:
        questions = [name for name in questions if name not in rare]
        numbers += [name for name in rare if columns[name].amounts and name not in people]
    numbers = [name for name in columns if name in numbers and not IDENTIFIER.fullmatch(str(name))]
    options |= {"row_labels": labels[0]} if (labels := having("identifier")) else {}
    # A number with many gaps would take most of the lines out with it.
    complete = [name for name in numbers if columns[name].gaps <= 0.05 * len(lines)]
    numerals, doubts = lines.numeric(questions)
    coded = [name for name in questions if name not in numerals]
    options |= {"categorical": [own.fields["column"] for own in doubts]} if doubts else {}
    if len(complete) > max(1, len(coded), len(questions) / 4) or (complete and len(questions) == 1):
        scales = [name for name in numerals if not columns[name].gaps]
        if coded:
            method, used = "famd", coded + complete + scales
            options |= {"missing": "drop"} if any(columns[name].gaps for name in complete) else {}
        else:
            method, used = "pca", [name for name in numbers if not columns[name].gaps] + scales
            options |= {"weights": options.pop("counts")} if "counts" in options else {}
        if len(used) < 2:
            return None, {}
    elif len(questions) + 2 * len(lists) > 1:
        lists = [name for name in lists if separators[name] == separators[lists[0]]]
        method, used = "mca", questions + numbers + lists
        options |= {"split": separators[lists[0]]} if lists else {}
        options |= {"min_share": 0.02} if tails else {}
        options |= {"numeric": shortened(numbers, columns)} if numbers else {}
    else:
        return None, {}
    taken = {*used, *(options.get(name) for name in ("row_labels", "counts", "weights"))}
    unused = shortened([name for name in columns if name not in taken and columns[name].role != "metadata"], columns)
    kept = shortened([name for name in columns if name in used and (method != "mca" or name not in numbers)], columns)
    if unused:
        options |= {"exclude": unused} if len(unused) <= len(kept) else {"columns": kept}
    return method, options

"""The role of every column of some records, and the analysis that takes each in its role."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from chimap.errors import InputError
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.screening import role_of
from chimap.records.shapes import grid_options
from chimap.roles.columns import are_weights, are_whole
from chimap.roles.names import COUNT, PLATFORM, PLATFORM_WORD, RESPONDENT, WAVE

_NO_ANSWERS = ("other", "weight", "count", "metadata")


class ColumnSummary(NamedTuple):
    role: str
    reason: Note
    levels: int
    gaps: int
    examples: str


def describe_column(lines: Lines, name: Hashable, every: Collection[Hashable]) -> ColumnSummary:
    """As the analyses will judge it. `every` names the columns beside it."""
    try:
        codes, variable = lines[name].categories()
    except InputError as error:
        if error.note.code == "nested_answers":
            return ColumnSummary("other", Note("holds_lists"), 0, 0, "")
        if error.note.code != "case_unclear":
            raise
        as_typed = replace(lines, reading=lines.reading and replace(lines.reading, case="keep"))
        codes, variable = as_typed[name].categories()
        if role_of(variable, variable.counts(codes)).kind in ("category", "code", "list"):
            raise
    counts, levels = variable.counts(codes), variable.answers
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
    if kind == "open" or (kind == "identifier" and (gaps or len(levels) < len(codes))):
        kind = "text"
    if _is_metadata(name, every):
        kind, reason = "metadata", Note("of_platform")
    if len(levels) == 1 and not gaps:
        kind = "constant"
    return ColumnSummary(kind, reason, len(levels), gaps, ", ".join(map(str, levels[:4])))


def _is_metadata(name: Hashable, every: Collection[Hashable]) -> bool:
    beside = every if PLATFORM_WORD.fullmatch(str(name)) else [name]
    return any(PLATFORM.fullmatch(str(own)) for own in beside)


def _names_waves(name: Hashable, column: ColumnSummary) -> bool:
    """Every line has its wave, and a question that only mentions a year is none."""
    return (
        bool(WAVE.fullmatch(str(name)))
        and len(re.findall(r"\w+", str(name))) < 4
        and column.levels > 1
        and not column.gaps
    )


def _are_cells(lines: Lines, questions: list[Hashable], last: Hashable, width: int) -> bool:
    """Whether each combination of a few questions has one line, with a whole number at its end."""
    if not 2 <= len(questions) == width - 1 <= 4 or not are_whole(counts := lines[last].numbers()) or counts.min() < 0:
        return False
    return not pd.DataFrame({name: lines[name].categories()[0] for name in questions}).duplicated().any()


def fitting_analysis(lines: Lines, columns: dict[Hashable, ColumnSummary]) -> tuple[str | None, dict[str, Any]]:
    """The method and its options. Columns that are no categories and no numbers are left out."""

    def having(*roles: str) -> list[Hashable]:
        return [name for name, own in columns.items() if own.role in roles]

    questions, numbers, lists = having("category", "code"), having("number"), having("list")
    weighing = {f"{role}s": names[0] for role in ("count", "weight") if (names := having(role))}
    options: dict[str, Any] = dict(list(weighing.items())[:1])
    if not options and numbers == list(columns)[-1:] and _are_cells(lines, questions, numbers[0], len(columns)):
        options["counts"] = numbers.pop()
    separators = {name: columns[name].reason.fields["separator"] for name in lists}
    usable = {name: own.levels for name, own in columns.items() if own.role not in _NO_ANSWERS}
    if grid := grid_options(lines, usable, separators):
        grid |= {key: shortened(grid[key], columns) for key in ("ticks", "columns") if key in grid}
        waves = [name for name in questions if _names_waves(name, columns[name]) and name != grid.get("row")]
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
        options |= {"numeric": shortened(numbers, columns)} if numbers else {}
    else:
        return None, {}
    taken = {*used, *(options.get(name) for name in ("row_labels", "counts", "weights"))}
    unused = shortened([name for name in columns if name not in taken], columns)
    kept = shortened([name for name in columns if name in used and (method != "mca" or name not in numbers)], columns)
    if unused:
        options |= {"exclude": unused} if len(unused) <= len(kept) else {"columns": kept}
    return method, options


def shortened(names: list[Hashable], every: Collection[Hashable]) -> list[Hashable]:
    """With a wildcard for any three or more names that have a beginning to themselves."""
    chosen, others = list(map(str, names)), [str(name) for name in set(every) - set(names)]
    patterns: dict[Hashable, None] = {}
    for name, own in zip(names, chosen, strict=True):
        starts = (own[: end.end()] for end in re.finditer(r"[\W_]+|[^\W\d_]+(?=\d)", own))
        start = next((start for start in starts if not any(other.startswith(start) for other in others)), None)
        shared = start and "*" not in start and sum(other.startswith(start) for other in chosen) > 2
        patterns[f"{start}*" if shared else name] = None
    return list(patterns)

"""The role of every column of some records, and the analysis that takes each in its role."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

from chimap.errors import InputError, first_fault
from chimap.files.advice import remedied
from chimap.files.file import File
from chimap.files.formats import for_records
from chimap.labels import shortened
from chimap.notes import Note
from chimap.records.cubes import CellLines, are_distinct, cell_lines
from chimap.records.lines import Lines
from chimap.records.opening import open_records
from chimap.records.screening import role_of
from chimap.records.shapes import grid_options
from chimap.records.survey import Roles
from chimap.roles.columns import are_weights, platform_columns
from chimap.roles.names import COUNT, IDENTIFIER, RESPONDENT, WAVE
from chimap.roles.ticks import grid_pattern
from chimap.wording import text

_SIGN = re.compile(r"\W*([^\W\d](\W+|$))*|#[\w/]+[!?]")
_NO_ANSWERS = ("other", "weight", "count", "metadata")


class ColumnSummary(NamedTuple):
    role: str
    reason: Note
    levels: int
    gaps: int
    examples: str
    amounts: bool = False
    """Whether it holds numbers, none of them negative."""


@dataclass(frozen=True, eq=False)
class Suggestion:
    """What a file holds, if it is taken for records, and the analysis that fits them."""

    file: File
    """With any options that reading it needs."""
    lines: Lines
    whole: bool
    """Whether those are all the lines, and not just the first batch."""
    columns: dict[Hashable, ColumnSummary]
    method: str | None
    options: dict[str, Any]
    notes: list[Note]
    """On the guesses that were made."""
    of_cells: bool = False

    @classmethod
    def of(cls, file: File) -> Suggestion:
        """A question about the file gets its likelier answer, and a note."""
        try:
            return cls._read(file)
        except InputError as error:
            if (changed := for_records(remedied(file, fault := first_fault(error)))) == file:
                raise
        found = cls.of(changed)
        return replace(found, notes=[Note("guessed_answer", question=fault), *found.notes])

    @classmethod
    def _read(cls, file: File) -> Suggestion:
        records = open_records(file)
        lines = records.held or next(iter(records.chunks(Roles(tuple(records.names)))))
        recorded = set(platform_columns(records.names))
        columns = {name: describe_column(lines, name, name in recorded) for name in records.names}
        answers = [name for name, own in columns.items() if own.role in ("text", "category", "code", "number")]
        words = [own.fields for own in lines.numeric(answers)[1] if own.code == "word_among_numbers"]
        # A dot or a dash among numbers is no answer, and nor is any word among counts.
        signs = {own["cell"] for own in words if COUNT.fullmatch(own["column"]) or _SIGN.fullmatch(own["cell"])}
        if signs and file.na is None:
            return cls._read(replace(file, na=["NA", *sorted(signs)]))
        own = cls(file, lines, records.held is not None, columns, *fitting_analysis(lines, columns), [])
        if "grid" in own.options and len(columns) > 3 * sum(map(own._is_in_grid, columns)):
            own.notes.append(Note("one_grid"))
        amounts = [name for name, column in columns.items() if column.amounts]
        cells = (
            None
            if own.of_ticks or own.of_platform or ("split" in own.options and own.method == "ca")
            else cell_lines(lines, list(columns), amounts)
        )
        return own if cells is None else own._of_cells(cells)

    def _is_in_grid(self, name: Hashable) -> bool:
        return any(grid_pattern(self.options["grid"]).fullmatch(form(name)) for form in (str, text))

    def _of_cells(self, cells: CellLines) -> Suggestion:
        if "row" not in cells.options:
            others = [name for name in self.columns if name not in (*cells.variables, cells.options.get("counts"))]
            options = cells.options | ({"exclude": shortened(others, self.columns)} if others else {})
            return replace(self, method="mca", options=options, of_cells=True)
        notes = [
            Note(
                "crosses_two",
                row=cells.options["row"],
                column=cells.options["column"],
                counts=cells.options.get("counts"),
            )
        ] * (len(self.columns) > 3)
        file = replace(
            self.file, only=dict(self.file.only or {}) | {str(name): own for name, own in cells.only.items()}
        )
        notes += [Note("chooses_lines")] * bool(cells.only)
        return replace(self, file=file, method="ca", options=cells.options, notes=notes, of_cells=True)

    @property
    def of_ticks(self) -> bool:
        return not self.options.keys().isdisjoint(("grid", "ticks"))

    @property
    def of_platform(self) -> bool:
        return any(own.role == "metadata" for own in self.columns.values())

    def crossing(self) -> dict[str, Any] | None:
        """The options that make a table of the records, by their first two questions if nothing says better."""
        if self.method in ("ca", "waves"):
            return {name: own for name, own in self.options.items() if name != "wave"}
        weighing = {name: own for name, own in self.options.items() if name in ("counts", "weights")}
        left = (*weighing.values(), *self.options.get("exclude", ()))
        questions = [
            name for name, own in self.columns.items() if own.role in ("category", "code") and name not in left
        ]
        questions.sort(key=lambda name: self.columns[name].amounts)
        return {"row": questions[0], "column": questions[1], **weighing} if questions[1:] else None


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
        and len(re.findall(r"\w+", str(name))) < 4
        and 1 < column.levels <= (24 if " per " not in str(name).replace("_", " ") else 0)
        and not column.gaps
    )


def fitting_analysis(lines: Lines, columns: dict[Hashable, ColumnSummary]) -> tuple[str | None, dict[str, Any]]:
    """The method and its options. Columns that are no categories and no numbers are left out."""

    def having(*roles: str) -> list[Hashable]:
        return [name for name, own in columns.items() if own.role in roles]

    questions, numbers, lists = having("category", "code"), having("number"), having("list")
    codes = having("code")
    weighing = {f"{role}s": names[0] for role in ("count", "weight") if (names := having(role))}
    # Where lines repeat, or each has an identifier, a column called "Number" is that of something else.
    if "counts" in weighing and (having("identifier") or not are_distinct(lines, questions) or len(questions) > 8):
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
    rare = [name for name in questions if name in codes]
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
        options |= {"numeric": shortened(numbers, columns)} if numbers else {}
    else:
        return None, {}
    taken = {*used, *(options.get(name) for name in ("row_labels", "counts", "weights"))}
    unused = shortened([name for name in columns if name not in taken and columns[name].role != "metadata"], columns)
    kept = shortened([name for name in columns if name in used and (method != "mca" or name not in numbers)], columns)
    if unused:
        options |= {"exclude": unused} if len(unused) <= len(kept) else {"columns": kept}
    return method, options

"""A file read as records, with the likelier answer to each question that it raises."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from chimap.errors import InputError, first_fault
from chimap.files.advice import remedied
from chimap.files.file import File
from chimap.files.formats import for_records
from chimap.labels import shortened
from chimap.notes import Note
from chimap.records.cubes import CellLines, cell_lines
from chimap.records.fitting import ColumnSummary, describe_column, fitting_analysis
from chimap.records.lines import Lines
from chimap.records.opening import open_records
from chimap.records.survey import Roles
from chimap.roles.columns import platform_columns
from chimap.roles.names import AMOUNT, COUNT
from chimap.roles.ticks import grid_pattern
from chimap.wording import text

_SIGN = re.compile(r"\W*([^\W\d](\W+|$))*|#[\w/]+[!?]")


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
        if len(weights := [name for name, column in columns.items() if column.role == "weight"]) > 1:
            own.notes.append(Note("one_weight", columns=weights))
        used = [name for name, column in columns.items() if column.gaps < 0.9 * len(lines)]
        numbers = [name for name in used if columns[name].role == "number" and AMOUNT.fullmatch(str(name))]
        amounts = [name for name in used if columns[name].amounts or name in numbers]
        if own.of_ticks or own.of_platform or ("split" in own.options and own.method == "ca"):
            return own
        return own if (cells := cell_lines(lines, used, amounts)) is None else own._of_cells(cells)

    def _is_in_grid(self, name: Hashable) -> bool:
        return any(grid_pattern(self.options["grid"]).fullmatch(form(name)) for form in (str, text))

    def _of_cells(self, cells: CellLines) -> Suggestion:
        if "row" not in cells.options:
            others = [name for name in self.columns if name not in (*cells.variables, cells.options.get("counts"))]
            options = cells.options | ({"exclude": shortened(others, self.columns)} if others else {})
            return replace(self, method="mca", options=options, of_cells=True)
        notes = [Note("crosses_two", **{"counts": None} | cells.options)] * (len(self.columns) > 3)
        notes += [Note("chooses_lines")] * bool(cells.only)
        file = replace(self.file, only={**(self.file.only or {}), **cells.only})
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

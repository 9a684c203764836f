"""What a file holds, and the command that fits it."""

from __future__ import annotations

import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import pandas as pd

from chimap.errors import InputError, first_fault
from chimap.files.advice import command_line
from chimap.files.figures import Figures
from chimap.files.file import File, as_file
from chimap.files.formats import format_of, unused_options
from chimap.files.opening import name_of
from chimap.files.sources import is_large, is_pattern
from chimap.files.table import table_sheet
from chimap.frames import FilePath
from chimap.layout import Grid, Section, Summary
from chimap.notes import Note
from chimap.records.opening import open_records
from chimap.records.suggestion import describe_column, fitting_analysis
from chimap.records.survey import Roles
from chimap.roles.lines import LineKind, LineRole
from chimap.roles.ticks import find_grid
from chimap.scene.style import distinct
from chimap.summary.sheets import plain
from chimap.tables import as_cells, checked
from chimap.tables.delivered import Delivered
from chimap.tables.screening import check_counts
from chimap.tables.totals import percentage_note
from chimap.wording import count_text, text, typed_text

_REMEDIES: dict[str, dict[str, Any]] = {
    "several_tables": {"table": 1},
    "empty_cell": {"empty": "zero"},
    "counts_for_header": {"header": False},
    "two_readings": {"decimal": "."},
    "case_unclear": {"case": "keep"},
}
"""For a question that only the file's owner can answer: the reading option that takes the likelier answer."""
_SIGN = re.compile(r"(?![^\W\d_]{3}).{1,3}|nil|nan", re.IGNORECASE)
"""What may stand for a missing count."""
WIDEST = 45
_COLUMNS = ["label", "role", "reason", "levels", "gaps", "examples"]


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """The result of `inspect`. Print it to see everything.

    Attributes:
        file: The file, with any options that reading it needs.
        sheets: The names of a workbook's visible sheets.
        tables: The titles of the tables on the sheet, if there are several.
        about: A sentence on what was read.
        columns: Each column's `label`, `role` and `reason`, its numbers of `levels` and `gaps`, and some `examples`.
        rows: The `role` and `reason` of those rows of a table that hold no counts.
        method: The name of the analysis that fits, or None if there is none.
        options: The arguments to give that analysis.
        notes: Sentences on what was met in reading the file, and on each question that the command answers by a guess.
    """

    file: File
    sheets: list[str]
    tables: list[str]
    about: Note
    columns: pd.DataFrame
    rows: pd.DataFrame
    method: str | None
    options: dict[str, Any]
    notes: tuple[Note, ...]

    @property
    def command(self) -> str | None:
        """The command line that runs that analysis."""
        return self.method and command_line(self.method, self.file, **self.options)

    def sections(self) -> list[Section]:
        sections = [Section("about", name_of(self.file), [self.about])]
        for title, names in (("Sheets", self.sheets), ("Tables", self.tables)):
            if len(names) > 1:
                sections.append(Section("about", title, [f"{at}. {name[:110]}" for at, name in enumerate(names, 1)]))
        for title, frame in (("Rows that hold no counts", self.rows), ("Columns", self.columns)):
            shown = frame.loc[:, (frame != "").any()]
            left = [at for at, name in enumerate(["", *shown.columns]) if name not in ("levels", "gaps")]
            lines = zip(distinct(map(typed_text, shown.index), WIDEST), shown.itertuples(index=False), strict=True)
            rows = [[name, *map(_cut, cells)] for name, cells in lines]
            sections += [Section("points", title, grid=Grid(["", *shown.columns], rows, left=left))] * bool(rows)
        return [
            *sections,
            *Section.of_notes(self.notes),
            Section("about", "Command", [self.command or Note("no_command")], verbatim=True),
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return what was found, in the types of JSON."""
        names = ("sheets", "tables", "about", "columns", "rows", "method", "options", "command", "notes")
        return {name: plain(getattr(self, name)) for name in names}

    def __repr__(self) -> str:
        return str(Summary(self.sections()))

    def _repr_html_(self) -> str:
        return Summary(self.sections())._repr_html_()


def _cut(cell: object) -> str:
    return own if len(own := typed_text(cell)) <= WIDEST else own[: WIDEST - 1] + "…"


def inspect(path: FilePath | File) -> Inspection:
    """Show what a file holds: its sheets and tables, the role of each column and why, and the command that fits it.

    If the file has too many records to hold, only the first batch is examined.
    """
    file = as_file(path)
    if file is None:
        raise InputError("inspects_files", kind=type(path).__name__)
    questions, na = list[Note](), file.na
    while True:
        try:
            found = None if is_pattern(file) or is_large(file) else _as_table(file, questions)
            if found is None or _may_be_ticks(found):
                records = as_records(file if found is None else replace(file, na=na))
                if found is None or {"grid", "ticks"} & set(records.options):
                    found, questions = records, [] if found else questions
            return replace(found, **_contents(found.file), notes=(*found.notes, *dict.fromkeys(questions)))
        except InputError as error:
            fault = first_fault(error)
            if (changed := _remedied(file, fault)) == file:
                raise
            file = changed
            if fault.code == "several_tables":
                questions.append(Note("one_of_tables", count=fault.fields["count"]))
            elif fault.code != "unclear_table":
                questions.append(Note("guessed_answer", question=fault))


def _may_be_ticks(table: Inspection) -> bool:
    """Boxes of 0 and 1 beside a column of identifiers read as a table too."""
    if format_of(table.file) in ("mtx", "npz") or unused_options(replace(table.file, empty="missing"), records=True):
        return False
    return "exclude_columns" in table.options or bool(find_grid(list(map(str, table.columns.index))))


def _remedied(file: File, fault: Note) -> File:
    """The same file where no reading option would help."""
    if fault.code == "not_a_count" and file.na is None and _SIGN.fullmatch(fault.fields["cell"]):
        return replace(file, na=[fault.fields["cell"]])
    if fault.code == "unclear_table" and file.table in (1, 2):
        return replace(file, table=int(file.table) + 1)
    return replace(file, **_REMEDIES.get(fault.code, {}))


def _contents(file: File) -> dict[str, Any]:
    """The sheets, and the tables of the one that is read."""
    kind, sheet, sheets = None if is_pattern(file) else format_of(file), None, []
    if kind == "workbook":
        from chimap.files.workbook import sheet_names

        sheets = sheet_names(file)
    if file.table is not None:
        sheet = table_sheet(file)
    figures = sheet and Figures.of(sheet)
    return {"sheets": sheets, "tables": [table.title for table in figures.tables] if figures else []}


def _as_table(file: File, notes: list[Note]) -> Inspection | None:
    """None for what is no table of counts. If only some cells stand in the way, that is added to the `notes`."""
    if unused_options(file, records=False):
        return None
    options: dict[str, Any] = {}
    foreign: dict[Hashable, LineRole] = {}
    while True:
        try:
            cells = as_cells(file, exclude=((), list(foreign)))
            table = Delivered.of(cells, options.get("totals", "detect"))
            check_counts(table)
            break
        except InputError as error:
            fault = first_fault(error)
            if _remedied(file, fault) != file:
                if fault.code == "empty_cell" and not _are_counts(replace(file, empty="zero"), list(foreign)):
                    return None
                raise
            if fault.code == "false_total" and not options:
                options["totals"] = "drop"
            elif (
                fault.code == "repeated_labels"
                and fault.fields["noun"] == "row"
                and not foreign
                and (corner := _corner(file))
            ):
                foreign[corner] = LineRole("text", Note("holds_words"))
                notes.append(Note("guessed_answer", question=fault))
            elif (more := _foreign_columns(fault)).keys() - foreign.keys():
                foreign |= more
            elif unused_options(file, records=True) or format_of(file) in ("mtx", "npz"):
                raise
            else:
                notes += [Note("not_a_table", why=fault)] * (fault.code == "not_a_count" and fault.fields["others"] < 5)
                return None
    height, width = table.table.shape
    if _are_records(table, bool(foreign)) or (3 * len(foreign) > width and file.table is None):
        return None
    labels = table.whole.rows, table.whole.columns
    roles = [{labels[side][at]: role for (axis, at), role in table.roles.items() if axis == side} for side in (0, 1)]
    counts = dict.fromkeys(table.table.columns[:500], ("percentage" if cells.percentages else "count", ""))
    columns = pd.DataFrame.from_dict(
        foreign | {name: (counts | roles[1])[name] for name in labels[1][:500] if name in counts or name in roles[1]},
        "index",
        columns=["role", "reason"],
    )
    rows = pd.DataFrame.from_dict(roles[0], "index", columns=["role", "reason"])
    about = Note("about_table", height=height, width=width, total=count_text(table.table.total))
    options |= {"exclude_columns": list(foreign)} if foreign else {}
    return Inspection(file, [], [], about, columns, rows, "ca", options, tuple(table.notes))


def _corner(file: File) -> Hashable | None:
    """The name of the first column."""
    with suppress(InputError):
        return open_records(replace(file, empty="missing")).names[0]
    return None


def _are_records(read: Delivered, with_others: bool) -> bool:
    """Whether what can be read as a table is more like codes, or like measurements."""
    table, coded = read.table, any(note.code == "answer_codes" for note in read.notes)
    if coded or table.whole or read.percentages:
        return coded
    full = table.filled > 0.95 * table.shape[0] * table.shape[1] and percentage_note(table) is None
    return bool(table.column_masses.max() > 0.9) or (with_others and full)


def _foreign_columns(fault: Note) -> dict[Hashable, LineRole]:
    """The columns that a fault says hold no counts, if it is of that kind."""
    if fault.code == "negative_cell":
        return {fault.fields["place"].fields["column"]: LineRole("number", Note("holds_negatives"))}
    if fault.code not in ("text_column", "repeated_rows", "not_counts"):
        return {}
    kind: LineKind = "number" if fault.code == "not_counts" else "text"
    reasons = [own.fields["reason"] for own in fault.fields.get("reasons", ())] or repeat(Note("holds_words"))
    return {name: LineRole(kind, reason) for name, reason in zip(fault.fields["columns"], reasons, strict=False)}


def _are_counts(file: File, excluded: list[Hashable]) -> bool:
    """Gaps are zeros among counts, but not among measurements."""
    try:
        return checked(as_cells(file, exclude=((), excluded))).whole
    except InputError as error:
        return first_fault(error).code in ("text_column", "repeated_rows")


def as_records(file: File) -> Inspection:
    """What a file holds, if it is taken for records."""
    file = replace(file, empty="missing")
    records = open_records(file)
    lines = records.held or next(iter(records.chunks(Roles(tuple(records.names)))))
    described = {name: describe_column(lines, name, records.names) for name in records.names}
    columns = pd.DataFrame(
        [(text(name) * (text(name) != name), *own) for name, own in described.items()], records.names, _COLUMNS
    )
    answers = [name for name, own in described.items() if own.role in ("text", "category", "code", "number")]
    _, doubts = lines.numeric(answers)
    words = {own.fields["cell"] for own in doubts if own.code == "word_among_numbers"}
    signs = {word for word in words if not re.search(r"\w{2}|\d", word)}
    if signs and file.na is None:
        # A dot or a dash among numbers is no answer.
        return as_records(replace(file, na=["NA", *sorted(signs)]))
    method, options = fitting_analysis(lines, described)
    about = Note("about_records", lines=len(lines), columns=len(columns), first=records.held is None)
    notes = tuple(lines.log.notes(records.names))
    if method == "pca" and (gapped := [name for name, own in described.items() if own.role == "number" and own.gaps]):
        notes += (Note("numbers_with_gaps", columns=gapped),)
    return Inspection(file, [], [], about, columns, pd.DataFrame(), method, options, notes)

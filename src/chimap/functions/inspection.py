"""What a file holds, and the command that fits it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from chimap.errors import InputError
from chimap.files.advice import command_line
from chimap.files.figures import Figures
from chimap.files.file import File, as_file
from chimap.files.formats import for_records, format_of, unused_options
from chimap.files.opening import name_of
from chimap.files.sources import is_large, is_pattern
from chimap.files.table import table_sheet
from chimap.frames import FilePath
from chimap.labels import object_index
from chimap.layout import Grid, Section, Summary
from chimap.notes import Note
from chimap.records.suggestion import Suggestion
from chimap.scene.style import distinct
from chimap.summary.sheets import plain
from chimap.tables.delivered import MOST_LINES
from chimap.tables.diagnosis import Diagnosis
from chimap.tables.verdict import SURE, certainty, is_table, may_be_records
from chimap.wording import count_text, text, typed_text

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
        for title, frame in (("Rows that hold no counts", self.rows), ("Columns", _abridged(self.columns))):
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


def _abridged(columns: pd.DataFrame) -> pd.DataFrame:
    """A long run of counts is shown by its ends, which are where a column is most likely to be mistaken."""
    counted = columns["role"].isin(["count", "percentage"]).astype(int)
    inner = counted.rolling(11, center=True).min() == 1
    shown = columns[~(inner & inner.shift(fill_value=False))]
    return shown.rename(index=dict.fromkeys(columns.index[inner], "…")) if inner.sum() > 5 else columns


def _cut(cell: object) -> str:
    return own if len(own := typed_text(cell)) <= WIDEST else own[: WIDEST - 1] + "…"


def inspect(path: FilePath | File) -> Inspection:
    """Show what a file holds: its sheets and tables, the role of each column and why, and the command that fits it.

    If the file has too many records to hold, only the first batch is examined.
    """
    file = as_file(path)
    if file is None:
        raise InputError("inspects_files", kind=type(path).__name__)
    table = (
        None
        if is_pattern(file) or is_large(file) or unused_options(file, records=False)
        else Diagnosis(replace(file, transpose=False)).settled()
    )
    records, refusal = None, table and table.refusal
    if table is None or may_be_records(table):
        try:
            records = Suggestion.of(for_records(file))
        except InputError as error:
            refusal = refusal if table and not table.mostly_text else error.note
    if table is not None and is_table(table, records):
        if table.misprint is not None:
            raise InputError(table.misprint)
        found = _of_table(table)
        found = replace(found, file=replace(found.file, transpose=file.transpose))
        if records and records.method and certainty(table) < SURE:
            command = command_line(records.method, records.file, **records.options)
            found = replace(found, notes=(*found.notes, Note("or_records", command=command)))
    elif records is None:
        raise InputError(refusal or "")
    else:
        found = _of_records(records)
        if table and table.is_possible() and not (records.of_cells or records.of_ticks or records.of_platform):
            found = replace(found, notes=(*found.notes, Note("or_table", command=_of_table(table).command)))
    return replace(found, **_contents(found.file))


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


def _of_table(found: Diagnosis) -> Inspection:
    table = found.table
    assert table is not None
    labels = table.whole.rows, table.whole.columns
    roles = [{labels[side][at]: role for (axis, at), role in table.roles.items() if axis == side} for side in (0, 1)]
    counts = dict.fromkeys(table.table.columns[:MOST_LINES], ("percentage" if table.percentages else "count", ""))
    every = {name: (counts | roles[1])[name] for name in labels[1][:MOST_LINES] if name in counts or name in roles[1]}
    every = found.foreign | every
    columns = pd.DataFrame.from_dict(
        {name: every[name] for name in found.in_order(every)}, "index", columns=["role", "reason"]
    )
    rows = pd.DataFrame.from_dict(roles[0], "index", columns=["role", "reason"])
    height, width = table.table.shape
    about = Note("about_table", height=height, width=width, total=count_text(table.table.total))
    guesses = (_guess(fault) for fault in found.questions if fault.code != "unclear_table")
    return Inspection(found.file, [], [], about, columns, rows, "ca", found.options, (*table.notes, *guesses))


def _guess(fault: Note) -> Note:
    if fault.code == "several_tables" and not fault.fields["ticks"]:
        return Note("one_of_tables", count=fault.fields["count"])
    return Note("guessed_answer", question=fault)


def as_records(file: File) -> Inspection:
    """What a file holds, if it is taken for records."""
    return _of_records(Suggestion.of(for_records(file)))


def _of_records(found: Suggestion) -> Inspection:
    names, lines = object_index(found.columns), found.lines
    described = [(text(name) * (text(name) != name), *own[:5]) for name, own in found.columns.items()]
    about = Note("about_records", lines=len(lines), columns=len(names), first=not found.whole)
    notes = (*lines.log.notes(names), *found.notes)
    gapped = [name for name, own in found.columns.items() if own.role == "number" and own.gaps]
    if found.method == "pca" and gapped:
        notes += (Note("numbers_with_gaps", columns=gapped),)
    columns = pd.DataFrame(described, names, _COLUMNS)
    return Inspection(found.file, [], [], about, columns, pd.DataFrame(), found.method, found.options, notes)

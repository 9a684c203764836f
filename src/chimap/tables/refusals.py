"""The error for a file that is no plain table: every fault at once, or else the command for its records."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from chimap.errors import InputError, first_fault
from chimap.files.advice import command_line
from chimap.files.file import File, as_file
from chimap.files.formats import for_records, format_of
from chimap.files.opening import local_path, name_of
from chimap.files.sources import is_pattern
from chimap.files.table import with_its_sheet
from chimap.labels import as_list, is_mask
from chimap.notes import Note
from chimap.records.suggestion import Suggestion
from chimap.tables.diagnosis import Diagnosis
from chimap.tables.totals import Totals
from chimap.tables.verdict import OF_SHAPE, is_table, may_be_records

_OF_CELLS = (
    "not_counts",
    "negative_cell",
    "empty_cell",
    "not_a_count",
    "cover_scale",
    "unlabelled_row",
    "unlabelled_column",
)
MOST_BYTES, MOST_OF_WORKBOOK = 16 * 10**6, 4 * 10**6
"""A larger file would take too long to read several times."""


@contextmanager
def every_fault(method: str, data: object, options: Mapping[str, Any]) -> Iterator[None]:
    """Around an analysis of a table, so that one run is enough to learn what its file needs."""
    try:
        yield
    except InputError as error:
        file, fault = as_file(data), first_fault(error)
        lines = {name: own for name, own in options.items() if name.startswith(("exclude_", "supplementary_"))}
        crossed = (file and file.transpose) or any(options.get(name) is not None for name in ("row", "grid"))
        if file is None or crossed or fault.code not in OF_SHAPE + _OF_CELLS or any(map(is_mask, lines.values())):
            raise
        totals = options.get("totals", "detect")
        given = {name: as_list(own) for name, own in lines.items() if as_list(own)}
        if (
            is_pattern(file)
            or format_of(file) in ("mtx", "npz")
            or not (faults := _faults(method, file, fault, totals, given))
        ):
            raise
        faults += [own for own in error.note.fields.get("faults", ()) if own.code == "other_sheets"]
        raise InputError(Note("several_faults", faults=faults, more=0) if faults[1:] else faults[0]) from None


def _faults(method: str, file: File, first: Note, totals: Totals, given: dict[str, list[Hashable]]) -> list[Note]:
    """Empty where the first fault says all that is known."""
    rows, columns = (
        [own for name in given if name.endswith(side) for own in given[name]] for side in ("rows", "columns")
    )
    table = Diagnosis(file, (rows, columns), totals)
    if local_path(file).stat().st_size < (MOST_OF_WORKBOOK if format_of(file) == "workbook" else MOST_BYTES):
        table = table.settled()
    options = {name: given.get(name, []) + own if isinstance(own, list) else own for name, own in table.options.items()}
    faults, command = table.faults(), command_line(method, table.file, **given | options)
    if first.code in OF_SHAPE and may_be_records(table) and (other := _as_records(method, file, table, command)):
        return [*faults, Note("answering_command", command=command), other] if other.code == "or_records" else [other]
    if table.refusal is not None:
        return [*faults, table.refusal] if faults and not table.mostly_text else []
    if table.misprint is not None:
        return faults[: faults.index(table.misprint) + 1]
    same = first.code, first.fields.get("columns")
    faults = [first if (own.code, own.fields.get("columns")) == same else own for own in faults]
    return [*faults, Note("answering_command", command=command)] if faults else []


def _as_records(method: str, file: File, table: Diagnosis, command: str) -> Note | None:
    """The command that crosses the records, if the file is more like them. `command` reads it as a table."""
    try:
        records = Suggestion.of(for_records(with_its_sheet(file)))
    except InputError:
        return None
    if is_table(table, records) or not (crossing := records.crossing()):
        return None
    crossed = command_line(method, records.file, **crossing)
    possible = table.is_possible() and not (records.of_cells or records.of_ticks or records.of_platform)
    if possible and table.texts:
        # The user asked for a table, which is reason enough to lead with that reading.
        return Note("or_records", command=crossed)
    said = {"source": name_of(file), "unit": "cell" if "counts" in crossing else "case", "ca": crossed}
    more = records.method not in ("ca", None) and len(records.columns) > 3
    return Note("records_for_table", **said, more=more, table=possible and command)

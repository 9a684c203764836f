"""The error for a file that is no plain table: every fault at once, or else the command for its records."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from chimap.errors import InputError, first_fault
from chimap.files.advice import command_line
from chimap.files.file import File, as_file
from chimap.files.formats import for_records, format_of
from chimap.files.opening import local_path, name_of
from chimap.files.table import with_its_sheet
from chimap.labels import Labels, is_mask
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
MOST_BYTES = {"workbook": 4 * 10**6, "": 16 * 10**6}
"""A larger file would take too long to read several times."""


@contextmanager
def every_fault(method: str, data: object, exclude: tuple[Labels, Labels], totals: Totals) -> Iterator[None]:
    """Around the reading of a table, so that one run is enough to learn what its file needs."""
    try:
        yield
    except InputError as error:
        file, fault = as_file(data), first_fault(error)
        if file is None or fault.code not in OF_SHAPE + _OF_CELLS or any(map(is_mask, exclude)):
            raise
        if format_of(file) in ("mtx", "npz") or not (faults := _faults(method, file, fault, exclude, totals)):
            raise
        faults += [own for own in error.note.fields.get("faults", ()) if own.code == "other_sheets"]
        raise InputError(Note("several_faults", faults=faults, more=0) if faults[1:] else faults[0]) from None


def _faults(method: str, file: File, first: Note, exclude: tuple[Labels, Labels], totals: Totals) -> list[Note]:
    """Empty where the first fault says all that is known."""
    small = local_path(file).stat().st_size < MOST_BYTES.get(format_of(file), MOST_BYTES[""])
    table = Diagnosis.of(file, exclude, totals) if small else Diagnosis(file, ([], []), totals)
    records = None
    if first.code in OF_SHAPE and may_be_records(table):
        with suppress(InputError):
            records = Suggestion.of(for_records(with_its_sheet(file)))
    faults, command = table.faults(), command_line(method, table.file, **table.options)
    if records and not is_table(table, records) and (crossing := records.crossing()):
        crossed, plainly = command_line(method, records.file, **crossing), records.of_cells or records.of_ticks
        # The user asked for a table, which is reason enough to lead with that reading where there is one.
        if table.is_possible() and not (plainly or records.of_platform) and table.texts:
            return [*faults, Note("answering_command", command=command), Note("or_records", command=crossed)]
        said = {"source": name_of(file), "unit": "cell" if "counts" in crossing else "case", "ca": crossed}
        more = records.method not in ("ca", None) and len(records.columns) > 3
        return [Note("records_for_table", **said, more=more, table=table.is_possible() and not plainly and command)]
    if table.refusal is not None:
        return [*faults, table.refusal] if faults and not table.mostly_text else []
    if table.misprint is not None:
        return faults[: faults.index(table.misprint) + 1]
    faults = [
        first if (own.code, own.fields.get("columns")) == (first.code, first.fields.get("columns")) else own
        for own in faults
    ]
    if not faults or (faults == [first] and first.code not in ("cover_scale", "not_a_count", "text_column")):
        return []
    return [*faults, Note("answering_command", command=command)]

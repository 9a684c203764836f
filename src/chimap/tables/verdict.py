"""Whether a file is a table or records, where it can be read as either."""

from chimap.files.formats import format_of
from chimap.labels import as_list
from chimap.records.suggestion import Suggestion
from chimap.roles.block import are_amounts
from chimap.roles.names import PERSON
from chimap.roles.ticks import find_grid
from chimap.tables.diagnosis import SAMPLE, Diagnosis
from chimap.tables.table import Table
from chimap.tables.totals import percentage_note

UNLIKELY, LIKELY, SURE = range(3)
OF_SHAPE = ("text_column", "repeated_labels", "counts_for_labels")
"""The faults that records give when they are read as a table."""


def certainty(found: Diagnosis) -> int:
    """From the reading as a table alone: how sure it is that the lines are rows of counts, and not cases."""
    if (read := found.table) is None or any(note.code == "answer_codes" for note in read.notes):
        return UNLIKELY
    table, guessed = read.table, found.guessed
    (height, width), others = table.shape, len(found.foreign)
    repeated = found.file.repeats == "keep" and table.rows.astype(str).str.contains(r" \(\d+\)$").mean() > 0.3
    if read.percentages or found.file.table is not None or found.file.recode or percentage_note(table) is not None:
        return SURE
    if not (others or repeated or guessed & {"empty_cell", "counts_for_labels", "other_labels"}):
        return SURE if table.whole or table.column_masses.max() <= 0.9 else UNLIKELY
    if repeated and (width < 6 or height > 30 * width):
        return UNLIKELY
    totalled = (
        any(axis and role.kind == "total" for (axis, _), role in read.roles.items()) and table.cells.values.max() > 12
    )
    if totalled or any(
        role.reason.fields.get("kind") in ("a percentage", "a margin of error") for role in found.foreign.values()
    ):
        return SURE if found.texts < 3 else LIKELY
    if found.file.repeats == "add" or (width > 2 and are_amounts(table.take(slice(SAMPLE), slice(SAMPLE)).T.dense())):
        return SURE if width > 3 * others else LIKELY if width >= found.texts / 2 else UNLIKELY
    measured = not table.whole and (table.filled > 0.95 * height * width or "empty_cell" in guessed)
    coded = table.cells.values.max() <= 12 and ("counts_for_labels" in guessed or (height > 30 and bool(guessed)))
    cases = measured or coded or repeated or height > 30 * width or _names_people(found, table)
    return LIKELY if width >= 3 * others and not cases else UNLIKELY


def _names_people(found: Diagnosis, table: Table) -> bool:
    names = [table.rows.name, *found.foreign, *as_list(found.file.labels or None)]
    return any(PERSON.search(str(name)) for name in names)


def _is_doubted(found: Diagnosis) -> bool:
    return bool(found.foreign or found.guessed & {*OF_SHAPE, "other_labels"})


def may_be_records(found: Diagnosis) -> bool:
    """Whether the other reading is worth its time. Tick boxes beside a column of identifiers read as a table too."""
    if format_of(found.file) in ("mtx", "npz") or found.file.recode:
        return False
    if found.table is None or found.misprint is not None or certainty(found) < SURE:
        return found.file.table is None or "several_tables" in found.guessed
    if found.file.table is not None:
        return False
    table = found.table.table
    if table.shape[1] < (200 if _is_doubted(found) and found.file.repeats != "add" else 4):
        return True
    return bool(table.cells.values.max() <= 1 and find_grid(list(map(str, table.columns[:2000]))))


def is_table(found: Diagnosis, records: Suggestion | None) -> bool:
    """Of the two readings, whether that as a table is the likelier."""
    if records is None or found.table is None or (records.method is None and not records.crossing()):
        return found.table is not None
    table, sure, doubted = found.table.table, certainty(found), _is_doubted(found)
    if records.of_ticks and _has_abundances(table):
        return not PERSON.search(str(records.options.get("unit")))
    if records.of_ticks and (doubted or "grid" in records.options or sure < SURE):
        return False
    if found.misprint is not None and "split" in records.options:
        return False
    if table.shape[0] < 4:
        return True
    doubted |= table.shape[1] < 4 and any(note.code == "joined_stub" for note in found.table.notes)
    if doubted and (records.of_platform or (records.of_cells and table.shape[1] < (4 if sure == SURE else 8))):
        return False
    if "counts_for_labels" in found.guessed and not found.foreign and found.lines is not None:
        # Beside a sheet of records, a sheet of bare figures holds someone's workings.
        return found.lines.batch.source == records.lines.batch.source and sure >= LIKELY
    return sure >= LIKELY


def _has_abundances(table: Table) -> bool:
    """The rarest species hold only 0 and 1, as tick boxes do, but the others hold more. Ratings are never 0."""
    columns = table.take(slice(SAMPLE)).T.dense()
    return bool(((columns.max(axis=1) > 1) & (columns == 0).any(axis=1)).sum() > max(4, len(columns) / 5))

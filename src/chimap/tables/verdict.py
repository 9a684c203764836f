"""Whether a file is a table or records, where it can be read as either."""

from chimap.files.formats import format_of
from chimap.labels import as_list
from chimap.records.suggestion import Suggestion
from chimap.roles.block import are_amounts
from chimap.roles.names import PERSON
from chimap.roles.ticks import find_grid
from chimap.tables.diagnosis import SAMPLE, Diagnosis
from chimap.tables.totals import percentage_note

UNLIKELY, LIKELY, SURE = range(3)
OF_SHAPE = ("text_column", "repeated_labels", "counts_for_labels")
"""The faults that records give when they are read as a table."""


def certainty(found: Diagnosis) -> int:
    """How sure it is that the lines are rows of counts, and not cases."""
    if (read := found.table) is None or any(note.code == "answer_codes" for note in read.notes):
        return UNLIKELY
    table, guessed = read.table, {own.code for own in found.questions}
    (height, width), others = table.shape, len(found.foreign)
    if read.percentages or found.file.table is not None or found.file.recode or percentage_note(table) is not None:
        return SURE
    if not _is_doubted(found) and "empty_cell" not in guessed:
        return SURE if table.whole or table.column_masses.max() <= 0.9 else UNLIKELY
    repeated = found.file.repeats == "keep" and table.rows.str.contains(r" \(\d+\)$").mean() > 0.5
    if (repeated and (width < 6 or height > 30 * width)) or _are_people(found):
        return UNLIKELY
    if found.file.repeats == "add" or (width > 2 and are_amounts(table.take(slice(SAMPLE), slice(SAMPLE)).T.dense())):
        return SURE if width > 3 * others else LIKELY if width >= found.texts / 2 else UNLIKELY
    measured = not table.whole and (table.filled > 0.95 * height * width or "empty_cell" in guessed)
    coded = table.cells.values.max() <= 5 and "counts_for_labels" in guessed
    return LIKELY if width >= 3 * others and not (measured or coded or repeated) and height <= 30 * width else UNLIKELY


def _are_people(found: Diagnosis) -> bool:
    assert found.table is not None
    names = [found.table.table.rows.name, *found.foreign, *as_list(found.file.labels or None)]
    return found.table.table.shape[1] < 200 and any(PERSON.search(str(name)) for name in names)


def may_be_records(found: Diagnosis) -> bool:
    """Whether the other reading is worth its time. Tick boxes beside a column of identifiers read as a table too."""
    if format_of(found.file) in ("mtx", "npz") or found.file.table is not None or found.file.recode:
        return False
    if found.table is None or certainty(found) < SURE or _are_people(found):
        return True
    table = found.table.table
    if (
        table.shape[1] < 4
        or found.file.labels is False
        or (table.shape[1] < 200 and _is_doubted(found) and found.file.repeats != "add")
    ):
        return True
    return bool(find_grid(list(map(str, table.columns[:2000])))) and table.cells.values.max() <= 1


def _is_doubted(found: Diagnosis) -> bool:
    return bool(found.foreign) or any(own.code in (*OF_SHAPE, "other_labels") for own in found.questions)


def is_table(found: Diagnosis, records: Suggestion | None) -> bool:
    """Of the two readings, whether that as a table is the likelier."""
    if records is None or found.table is None or (records.method is None and not records.crossing()):
        return found.table is not None
    if records.of_ticks and (_is_doubted(found) or "grid" in records.options or certainty(found) < SURE):
        return False
    if found.table.table.shape[0] < 4:
        return True
    joined = found.table.table.shape[1] < 4 and any(note.code == "joined_stub" for note in found.table.notes)
    cells = records.of_cells and (certainty(found) < SURE or found.table.table.shape[1] < 4)
    if (cells or records.of_platform) and (joined or _is_doubted(found)):
        return False
    if "counts_for_labels" in {own.code for own in found.questions} and found.lines and not found.foreign:
        # Beside a sheet of records, a sheet of bare figures holds someone's workings.
        return found.lines.batch.source == records.lines.batch.source and certainty(found) >= LIKELY
    return certainty(found) >= LIKELY

"""The part of a user's table that takes part in an analysis, and the notes on the rest."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError, check_choice, refuse_unused
from chimap.files.file import Cells, part_of
from chimap.frames import Data
from chimap.labels import SIDE_NOUNS, Labels, aligned, mask
from chimap.notes import Note
from chimap.records.survey import Survey
from chimap.tables.bases import Base
from chimap.tables.cells import as_cells
from chimap.tables.delivered import Delivered
from chimap.tables.margins import table_not_cases
from chimap.tables.screening import check_counts
from chimap.tables.table import EVERY, Table, checked
from chimap.tables.totals import TOTALS, Totals, percentage_note
from chimap.tables.units import CrossedCells, Respondents, Sampling, table_sampling
from chimap.wording import count_text


@dataclass(frozen=True, eq=False)
class Active:
    """An active table with no empty line and no totals, and the supplementary lines beside it."""

    table: Table
    supplementary: tuple[Table | None, Table | None]
    """Rows over the active columns; and columns over the active rows, transposed."""
    given: tuple[pd.Index, pd.Index]
    """The labels of all the rows and columns that the user gave."""
    sample_size: float | None
    """The number of cases behind the table, where it is known."""
    notes: tuple[Note, ...]
    sampling: Sampling
    lines: Survey | None
    """The records behind a table with a design. Their codes are positions among `given`."""
    questions: tuple[Table, ...] | None = None
    """For a banner: a table for each of its questions."""
    bases: tuple[Vector | None, Vector | None] = (None, None)
    """For percentages: the count that 1 stood for in each row, or in each column."""
    respondents: Respondents | None = None
    excluded_columns: tuple[str, ...] = ()
    downweights: Vector | None = None
    """What each column was multiplied by, where rare ones count for less."""


def active_part(
    data: Data,
    supplementary_rows: Labels | None = None,
    supplementary_columns: Labels | None = None,
    *,
    totals: Totals = "detect",
    sample_size: float | None = None,
    unit: Hashable = "cases",
    base: Base = None,
) -> Active:
    """Check a table of counts, and set aside what is supplementary, empty or a total."""
    check_choice("totals", totals, TOTALS)
    check_sample_size(sample_size)
    cells = data if isinstance(data, Cells) else as_cells(data)
    extra = [mask(cells.rows, supplementary_rows, "row"), mask(cells.columns, supplementary_columns, "column")]
    if base is not None:
        refuse_unused("cells with no `base`", sample_size=sample_size)
    delivered = Delivered.of(cells, totals, extra, base)
    if totals != "keep" and not isinstance(cells, CrossedCells):
        check_counts(delivered)
    whole, active, table, notes = delivered.whole, delivered.active, delivered.table, delivered.notes

    supplementary: list[Table | None] = [None, None]
    for axis, noun in enumerate(SIDE_NOUNS):
        if extra[axis].any():
            lines = whole.side(axis).take(extra[axis], active[1 - axis])
            if not lines.row_sums.all():
                notes.append(Note("empty_supplementary", side=noun, labels=lines.rows[lines.row_sums == 0]))
            supplementary[axis] = lines.take(lines.row_sums > 0) if lines.row_sums.any() else None
    crossed = cells if isinstance(cells, CrossedCells) else CrossedCells(cells.values, cells.rows, cells.columns)

    if sample_size is not None and crossed.respondents is not None:
        refuse_unused("a table whose respondents are not known", sample_size=sample_size)
    if sample_size is not None and unit == "detect" and _counts_ticks(table, sample_size):
        raise InputError("people_for_ticks", size=sample_size, total=count_text(table.total))
    if sample_size is None and unit not in ("rows", "columns") and delivered.people:
        sample_size = table.total * delivered.people
    sampling = table_sampling(crossed.sampling, unit, sample_size, partial(table_not_cases, table))
    if sampling.designed:
        sample_size = crossed.sample_size and crossed.sample_size * (table.total / whole.total)
    elif not delivered.people and (percentages := percentage_note(table)) is not None:
        notes.append(percentages)
    elif sample_size is None and sampling.unit == "cases" and table.whole and not delivered.percentages:
        sample_size = table.total
    extras, given = (supplementary[0], supplementary[1]), (cells.rows, cells.columns)
    bases = [None if own is None else own[kept] for own, kept in zip(delivered.bases, active, strict=True)]
    records = crossed.lines if sampling.designed else None
    return Active(
        table,
        extras,
        given,
        sample_size,
        tuple(notes),
        sampling,
        records,
        delivered.questions or None,
        (bases[0], bases[1]),
        crossed.respondents,
        cells.excluded_columns,
    )


def _counts_ticks(table: Table, people: float) -> bool:
    """Whether cells could be the ticks of so many people, as counts, percentages or shares."""
    if percentage_note(table) is not None:
        return False
    most = float(table.cells.values.max()) * table.unit
    if most <= 1:
        return bool(table.total > 2 and not table.whole)
    return table.total > 2 * people and table.total != 100 and most <= max(100, people * table.whole)


def check_sample_size(sample_size: object) -> None:
    """Refuse a sample size that is not a positive number."""
    if sample_size is not None and not (isinstance(sample_size, Real) and 0 < float(sample_size) < np.inf):
        raise InputError("bad_sample_size", value=sample_size)


def new_lines(new: Data, axis: int, active: pd.Index, given: pd.Index, excluded: Labels = ()) -> Cells:
    """New rows (axis 0) or columns (axis 1), as rows over the `active` labels of the other side, in order.

    Labels that were `given` to the analysis but took no part are passed over, and so are `excluded` columns. Data
    without labels go by position.
    """
    if type(new) is dict and not any(np.ndim(value) for value in new.values()):
        new = pd.Series(new)
    if isinstance(new, pd.Series):
        new = new.to_frame() if axis else new.to_frame().T
    elif isinstance(new, list | tuple | np.ndarray) and len(new) and np.ndim(new[0]) == 0:
        new = np.asarray(new)[:, None] if axis else np.asarray(new)[None]
    cells = as_cells(new, exclude=((), () if axis else excluded), partly=True)
    values, rows, columns, where = cells.values, cells.rows, cells.columns, cells.where
    if axis:
        values, rows, columns = values.T, columns, rows
    noun, owner = SIDE_NOUNS[1 - axis], Note("new_table", side=SIDE_NOUNS[axis])
    if isinstance(columns, pd.RangeIndex) and not isinstance(values, pd.DataFrame):
        if len(columns) not in (len(given), len(active)):
            raise InputError("unlabelled_new_table", owner=owner, side=noun, wanted=len(given), count=len(columns))
        columns = given if len(columns) == len(given) else active
    order = aligned(columns, active, noun, owner, given)
    if not np.array_equal(order, np.arange(len(columns))):
        values = part_of(values, EVERY, order)
    if axis:
        return Cells(values.T, active, rows, cells.notes, where and (lambda row, column: where(order[row], column)))
    return Cells(values, rows, active, cells.notes, where and (lambda row, column: where(row, order[column])))


def new_counts(new: Data, axis: int, active: pd.Index, given: pd.Index, excluded: Labels = ()) -> Table:
    """`new_lines`, checked as counts, with the new lines as rows."""
    table = checked(new_lines(new, axis, active, given, excluded)).side(axis)
    if not table.row_sums.all():
        raise InputError("no_profile", side=SIDE_NOUNS[axis], labels=table.rows[table.row_sums == 0])
    return table


def without_totals(cells: Cells, totals: Totals) -> Cells:
    """Cells as they were read, less the lines that are no counts. What is no table of counts is left as it is."""
    check_choice("totals", totals, TOTALS)
    try:
        delivered = Delivered.of(cells, totals)
    except InputError as error:
        if error.note.code == "false_total":
            raise
        return cells
    if not delivered.roles:
        return cells
    values = delivered.whole.dense() if delivered.rounding else cells.values
    rows, columns = (
        np.array([(axis, at) not in delivered.roles for at in range(count)]) for axis, count in enumerate(values.shape)
    )
    counts = part_of(values, rows, columns)
    notes = tuple(note for note in delivered.notes if note.code not in ("empty_lines", "banner"))
    return Cells(counts, cells.rows[rows], cells.columns[columns], notes, percentages=delivered.percentages)

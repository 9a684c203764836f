"""Finding the environment of a table, and the line of each site in it."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from chimap.errors import InputError, refuse_all
from chimap.files.file import Batch, as_file
from chimap.files.formats import format_of
from chimap.files.sources import paths_of
from chimap.frames import Data
from chimap.labels import find
from chimap.notes import Note
from chimap.records.environment import numbered_alike, site_lines
from chimap.records.opening import Records, open_records
from chimap.tables import Table
from chimap.tables.active import Active


def open_environment(environment: Data, given: Data, table: Table, row_labels: Hashable | None) -> Records:
    """In the table's own workbook, the environment is the one other sheet that has a line for each site."""
    file, own = as_file(environment), as_file(given)
    if file and own and file.sheet is None and paths_of(file) == paths_of(own) and format_of(file) == "workbook":
        from chimap.files.workbook import sheet_names

        fitting = []
        for sheet in sheet_names(file):
            with suppress(InputError):
                records = open_records(replace(file, sheet=sheet), whole=True)
                sites = site_lines(records, table.rows, row_labels)
                fitting += [records] * bool((find(table.columns, sites.names) < 0).all())
        if len(fitting) == 1 and isinstance(batch := fitting[0].batches, Batch):
            notes = (*batch.notes, Note("environment_sheet", source=batch.source))
            return replace(fitting[0], batches=replace(batch, notes=notes))
    return open_records(environment, whole=True)


def matched_sites(
    records: Records, active: Active, row_labels: Hashable | None, every: pd.Index, one: bool
) -> tuple[Records, list[Note]]:
    """The environment of the active sites. `every` labels all the table's rows, which may be `one` with its lines."""
    in_order = every if one else numbered_alike(records, every)
    if in_order is not None and not one and len(in_order) != len(every):
        in_order = None
    try:
        sites = site_lines(records, active.table.rows, row_labels, in_order)
    except InputError as error:
        if error.note.code not in ("unmatched_labels", "unlabelled_sites"):
            raise
        if _has_most(records, active.table.columns, row_labels):
            raise InputError("sites_across", file=bool(records.reading)) from None
        lacking = error.note.fields.get("lacking", ())
        refuse_all(
            [error.note, *[Note("omit_sites", labels=lacking, side="row")] * (0 < len(lacking) < len(every) / 2)]
        )
        raise
    assert records.held is not None
    blank = records.held.batch.blank
    extra = len(records.held) - (0 if blank is None else int(blank.sum())) - len(every)
    notes = [Note("sites_in_order")] * (in_order is not None and not one)
    return sites, notes + [Note("extra_sites", count=extra)] * (extra > 0 and not one)


def _has_most(records: Records, labels: pd.Index, row_labels: Hashable | None) -> bool:
    try:
        site_lines(records, labels, row_labels)
    except InputError as error:
        return error.note.code == "unmatched_labels" and len(error.note.fields["lacking"]) < len(labels) / 2
    return True

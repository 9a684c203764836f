"""The environment of a table that shares its workbook."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace

from chimap.errors import InputError
from chimap.files.file import Batch, as_file
from chimap.files.formats import format_of
from chimap.files.sources import paths_of
from chimap.frames import Data
from chimap.labels import find
from chimap.notes import Note
from chimap.records.environment import site_lines
from chimap.records.opening import Records, open_records
from chimap.tables import Table


def open_environment(environment: Data, given: Data, table: Table, row_labels: Hashable | None) -> Records:
    """In the table's own workbook, the environment is the one other sheet that has a line for each site."""
    file, own = as_file(environment), as_file(given)
    if file and own and file.sheet is None and paths_of(file) == paths_of(own) and format_of(file) == "workbook":
        from chimap.files.workbook import sheet_names

        fitting = []
        for sheet in sheet_names(file):
            with suppress(InputError):
                records = open_records(replace(file, sheet=sheet), whole=True)
                sites = site_lines(records, table.rows, table.rows, row_labels, complete=False)
                fitting += [records] * bool((find(table.columns, sites.names) < 0).all())
        if len(fitting) == 1 and isinstance(batch := fitting[0].batches, Batch):
            notes = (*batch.notes, Note("environment_sheet", source=batch.source))
            return replace(fitting[0], batches=replace(batch, notes=notes))
    return open_records(environment, whole=True)

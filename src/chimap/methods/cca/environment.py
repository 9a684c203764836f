"""The variables that describe the sites of a table."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, refuse_all
from chimap.files.file import Batch, as_file
from chimap.files.formats import format_of
from chimap.files.levels import MISSING
from chimap.files.sources import paths_of
from chimap.frames import Data
from chimap.labels import aligned, find
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records, open_records
from chimap.records.survey import check_complete
from chimap.roles.columns import are_identifiers
from chimap.tables import Table


@dataclass(frozen=True, eq=False)
class Term:
    """A variable at each site: numbers, or the codes of its levels."""

    name: Hashable
    values: Vector
    levels: tuple[Hashable, ...] | None = None

    @property
    def labels(self) -> list[Hashable]:
        """Of `columns`."""
        return [self.name] if self.levels is None else [(self.name, level) for level in self.levels[1:]]

    @property
    def columns(self) -> Matrix:
        """The numbers, or an indicator of each level but the first."""
        return self.values[:, None] if self.levels is None else self.values[:, None] == np.arange(1, len(self.levels))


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


def site_lines(
    records: Records, sites: pd.Index, given: pd.Index, row_labels: Hashable | None, *, complete: bool
) -> Records:
    """The environment's lines for the `sites`, in their order, matched by label and never by position.

    If the table is `complete`, a line for any site that it was not `given` is an error.
    """
    assert records.held is not None
    lines = records.held
    if (blank := lines.batch.blank) is not None and blank.any():
        lines = lines.take(np.flatnonzero(~blank))
    if row_labels is not None:
        row_labels = records.one(row_labels)
    elif (
        isinstance(lines.labels(None), pd.RangeIndex)
        and len(records.names) > 1
        and not isinstance(given, pd.RangeIndex)
    ):
        first = lines.labels(records.names[0])
        if first.is_unique and (find(first, sites) >= 0).mean() > 0.5:
            row_labels = records.names[0]
    labels = lines.labels(row_labels)
    owner = Note("the_environment", source=lines.batch.source)
    order = aligned(labels, sites, "site", owner, given if complete else labels)
    names = records.names if row_labels is None else records.names.drop([row_labels])
    batch = lines.take(order).batch
    if isinstance(batch.data, pd.DataFrame):
        batch = replace(batch, data=batch.data.set_axis(labels[order]))
    return replace(records, names=names, batches=batch)


def term(lines: Lines, name: Hashable, categorical: bool) -> Term:
    """Read one variable. A missing value is an error."""
    remedy = Note("fill_or_omit_site")
    if not categorical and lines[name].holds_numbers():
        values = lines[name].numbers()
        check_complete(lines, (name,), values[:, None], remedy)
        return Term(name, values)
    codes, final = lines[name].categories()
    check_complete(lines, (name,), np.where(codes == final.positions.get(MISSING, -1), np.nan, 0)[:, None], remedy)
    if len(final.levels) == len(lines) > 3:
        raise InputError("site_identifier", name=name, levels=final.levels)
    return Term(name, codes, final.levels)


def terms_of(lines: Lines, names: Sequence[Hashable], codes: Sequence[Hashable], chosen: bool) -> list[Term]:
    """Read some variables, and report all that cannot be. Unless they were `chosen`, line numbers are none."""
    terms, faults = [], []
    for name in names:
        try:
            terms.append(term(lines, name, name in codes))
        except InputError as error:
            faults.append(error.note)
    if not chosen and (
        numbered := [own.name for own in terms if own.levels is None and are_identifiers(own.name, own.values)]
    ):
        faults.append(Note("numbered_sites", columns=numbered))
    refuse_all(faults)
    return terms

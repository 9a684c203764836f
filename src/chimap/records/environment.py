"""The variables that describe the sites of a table, or the rows of any analysis."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, refuse_all
from chimap.labels import Labels, aligned, as_list, find, known_labels, spelling
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.survey import check_complete
from chimap.roles.columns import are_identifiers


@dataclass(frozen=True, eq=False)
class Term:
    """A variable at each site: numbers, or the codes of its levels."""

    name: Hashable
    values: Vector
    levels: tuple[Hashable, ...] | None = None
    parts: tuple[Term, ...] = ()
    """Of an interaction, whose `values` are the products of their columns."""

    @classmethod
    def interaction(cls, name: Hashable, parts: Sequence[Term]) -> Term:
        products = reduce(
            lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), (1.0 * own.columns for own in parts)
        )
        return cls(name, products, None, tuple(parts))

    @property
    def labels(self) -> list[Hashable]:
        """Of `columns`."""
        if any(own.levels is not None for own in self.parts):
            return [
                ":".join(spelling(one).replace(": ", " ") for one in own)
                for own in product(*(part.labels for part in self.parts))
            ]
        return [self.name] if self.levels is None else [(self.name, level) for level in self.levels[1:]]

    @property
    def columns(self) -> Matrix:
        """The numbers, or an indicator of each level but the first."""
        if self.levels is None:
            return self.values.reshape(len(self.values), -1)
        return self.values[:, None] == np.arange(1, len(self.levels))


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


def term(lines: Lines, name: Hashable, categorical: bool, remedy: Note) -> Term:
    """Read one variable. A missing value is an error."""
    if not categorical and lines[name].holds_numbers():
        values = lines[name].numbers()
        check_complete(lines, (name,), values[:, None], remedy)
        return Term(name, values)
    codes, final = lines[name].categories()
    check_complete(lines, (name,), np.where(final.is_missing(codes), np.nan, 0)[:, None], remedy)
    if len(final.levels) == len(lines) > 3:
        raise InputError("site_identifier", name=name, levels=final.levels)
    return Term(name, codes, final.levels)


def terms_of(
    lines: Lines, names: Sequence[Hashable], codes: Sequence[Hashable], chosen: bool, remedy: Note | None = None
) -> list[Term]:
    """Read some variables, and report all that cannot be. Unless they were `chosen`, line numbers are none."""
    terms, faults = [], []
    for name in names:
        try:
            terms.append(term(lines, name, name in codes, remedy or Note("fill_or_omit_site")))
        except InputError as error:
            faults.append(error.note)
    numbers = [] if chosen else [own for own in terms if own.levels is None]
    if numbered := [own.name for own in numbers if are_identifiers(own.name, own.values)]:
        faults.append(Note("numbered_sites", columns=numbered))
    refuse_all(faults)
    return terms


def interactions_among(
    records: Records, labels: Labels | None
) -> tuple[list[Hashable], dict[Hashable, tuple[Hashable, ...]]]:
    """The plain labels, and the variables of each such as "P:K". A column of that very name is plain."""
    crossed = [
        own for own in as_list(labels) if isinstance(own, str) and ":" in own and not known_labels(records.names, own)
    ]
    parts = {own: tuple(records.one(part.strip()) for part in str(own).split(":")) for own in crossed}
    return [own for own in as_list(labels) if own not in crossed], parts  # type: ignore[return-value]

"""The variables that describe the sites of a table, or the rows of any analysis."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import cast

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
    records: Records, sites: pd.Index, row_labels: Hashable | None, in_order: pd.Index | None = None
) -> Records:
    """The environment's lines for the `sites`, in their order, matched by label.

    Lines that are known to stand `in_order` of some labels take those labels.
    """
    assert records.held is not None
    lines = records.held
    if (blank := lines.batch.blank) is not None and blank.any():
        lines = lines.take(np.flatnonzero(~blank))
    if row_labels is None and in_order is not None and len(in_order) == len(lines):
        labels = in_order
        row_labels = _label_column(lines, records.names[:1], sites) if len(records.names) > 1 else None
    else:
        row_labels = records.one(row_labels) if row_labels is not None else _column_of(lines, records, sites)
        labels = lines.labels(row_labels)
    owner = Note("the_environment", source=lines.batch.source)
    if records.reading and row_labels is None and labels is not in_order and isinstance(labels, pd.RangeIndex):
        # The lines of a file are numbered from 0 only within chimap.
        raise InputError("unlabelled_sites", owner=owner, labels=sites, count=len(lines))
    order = aligned(labels, sites, "site", owner, labels)
    names = records.names if row_labels is None else records.names.drop([row_labels])
    batch = lines.take(order).batch
    if isinstance(batch.data, pd.DataFrame):
        batch = replace(batch, data=batch.data.set_axis(labels[order]))
    return replace(records, names=names, batches=batch)


def numbered_alike(records: Records, sites: pd.Index) -> pd.Index | None:
    """Labels for the lines of a file that has none, if the sites are only numbered too."""
    if (lines := records.held) is None or not records.reading or not isinstance(lines.labels(None), pd.RangeIndex):
        return None
    if _column_of(lines, records, sites) is not None:
        return None
    blank, spelt = lines.batch.blank, list(map(spelling, sites))
    count = len(lines) - (0 if blank is None else int(blank.sum()))
    if any(spelt == list(map(str, range(start, start + count))) for start in (0, 1)):
        return sites
    # The rows of an array, and the cases of a file, count from 0 and keep their numbers when some are left out.
    return (
        pd.RangeIndex(count)
        if sites.dtype.kind == "i" and sites.is_monotonic_increasing and sites[-1] < count
        else None
    )


def _column_of(lines: Lines, records: Records, sites: pd.Index) -> Hashable | None:
    """The column that labels the lines, unless their own labels are those of the sites."""
    own = lines.labels(None)
    numbered = isinstance(own, pd.RangeIndex)
    if len(records.names) < 2 or (isinstance(sites, pd.RangeIndex) and numbered):
        return None
    if not numbered and (not own.is_unique or (find(own, sites) >= 0).any()):
        return None
    # A measurement may happen to hold the numbers of the sites, but not their names.
    worded = not all(spelling(site).isdecimal() for site in sites[:20])
    return _label_column(lines, records.names[: 50 if worded else 1], sites)


def _label_column(lines: Lines, names: pd.Index, sites: pd.Index) -> Hashable | None:
    """The first of some columns that holds the labels of most of the sites, each once."""
    for name in names:
        with suppress(InputError):
            if (labels := lines.labels(name)).is_unique and (find(labels, sites) >= 0).mean() > 0.5:
                return cast(Hashable, name)
    return None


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

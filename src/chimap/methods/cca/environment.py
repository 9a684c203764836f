"""The variables that describe the sites of a table, as columns of numbers."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector
from chimap.errors import InputError
from chimap.files.file import Batch
from chimap.files.levels import MISSING
from chimap.labels import aligned, find
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.survey import check_complete
from chimap.solutions.survey import used_levels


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


def site_lines(records: Records, sites: pd.Index, given: pd.Index, row_labels: Hashable | None) -> Lines:
    """The environment's lines for the `sites`, in their order, matched by label and never by position."""
    assert records.held is not None
    lines = records.held
    if row_labels is not None:
        row_labels = records.named([row_labels])[0]
    elif (
        isinstance(lines.labels(None), pd.RangeIndex)
        and len(records.names) > 1
        and not isinstance(given, pd.RangeIndex)
    ):
        first = lines.labels(records.names[0])
        if first.is_unique and (find(first, sites) >= 0).mean() > 0.5:
            row_labels = records.names[0]
    labels = lines.labels(row_labels)
    order = aligned(labels, sites, "site", "the environment", given)
    frame = pd.DataFrame({name: lines.series(name).array for name in records.names if name != row_labels}, labels)
    where = lines.batch.where
    return Lines(Batch(frame.iloc[order], lines.batch.notes, where and (lambda line, name: where(order[line], name))))


def term(lines: Lines, name: Hashable, categorical: bool) -> Term:
    """Read one variable. A missing value is an error."""
    remedy = Note("fill_or_omit_site")
    if not categorical and lines.holds_numbers(name):
        values = lines.numbers(name)
        check_complete(lines, (name,), values[:, None], remedy)
        return Term(name, values)
    codes, raw = lines.answers(name)
    check_complete(lines, (name,), np.where(np.array(raw.spellings) == MISSING, np.nan, 0)[codes, None], remedy)
    final = used_levels(raw, codes)
    if len(final.levels) == len(lines) > 3:
        raise InputError("site_identifier", name=name, levels=final.levels)
    return Term(name, np.array([final.positions.get(spelt, 0) for spelt in raw.spellings])[codes], final.levels)

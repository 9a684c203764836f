"""A chunk of records, whichever kind of frame holds it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.file import Batch
from chimap.files.levels import line_labels, pandas_column
from chimap.files.reading import Reading, ReadingLog
from chimap.labels import is_wildcard, matching, spelling
from chimap.notes import Note
from chimap.records.column import Column


@dataclass(frozen=True, eq=False)
class Lines:
    """One line per case or per cell. A column is looked at only when it is asked for."""

    batch: Batch
    reading: Reading | None = None
    log: ReadingLog = field(init=False, default_factory=ReadingLog)
    _columns: dict[Hashable, Column] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.log.file_notes.extend(self.batch.notes)
        self.log.column_notes.update(self.batch.column_notes)

    def __len__(self) -> int:
        return len(self.batch.data)

    def __getitem__(self, name: Hashable) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.batch, name, self.reading, self.log, partial(_place, self.batch, name))
        return self._columns[name]

    def take(self, places: Vector) -> Lines:
        """The lines at some positions."""
        return replace(self, batch=replace(self.batch.take(places), blank=None))

    def labels(self, column: Hashable | None) -> pd.Index:
        """The values of a named column, else the frame's own labels, else the lines' positions."""
        data = self.batch.data
        if (column := self.batch.label_column if column is None else column) is not None:
            texts = self[column].texts
            values = self[column].series if texts is None else pandas_column(line_labels(texts.cast(pa.string())))
            labels = pd.Index(values, name=column or None, copy=True)
            if isinstance(labels, pd.CategoricalIndex) and not labels.hasnans:
                return labels.astype(labels.categories.dtype)
            return labels
        if isinstance(data, pd.DataFrame) and not (self.batch.start and data.index.equals(pd.RangeIndex(len(data)))):
            return data.index.copy()
        return pd.RangeIndex(self.batch.start, self.batch.start + len(self))

    def supplementary(self, column: Hashable | None, wanted: tuple[Hashable, ...]) -> Vector:
        """Which lines have one of the `wanted` labels."""
        labels, spelt = self.labels(column), {spelling(label) for label in wanted}
        if patterns := [label for label in wanted if is_wildcard(label) or ".." in str(label)]:
            spelt |= {spelling(labels[at]) for pattern in patterns for at in matching(labels, pattern).tolist()}
        if labels.dtype.kind in "iu":
            return labels.isin([int(label) for label in spelt if label.removeprefix("-").isdecimal()])
        if isinstance(labels.dtype, pd.StringDtype):
            return labels.isin(spelt)
        return np.array([spelling(label) in spelt for label in labels.tolist()], bool)

    def numeric(self, names: Iterable[Hashable]) -> tuple[tuple[Hashable, ...], list[Note]]:
        """Those of some columns that hold numbers, and a fault for each in which that is in doubt."""
        numbers, faults = [], []
        for name in names:
            try:
                numbers += [name] * self[name].holds_numbers()
            except InputError as error:
                faults.append(error.note)
        return tuple(numbers), faults


def _place(batch: Batch, name: Hashable, line: int) -> Note:
    if batch.where:
        return Note("column_at", column=name, place=batch.where(line, name))
    return Note("cell_at", row=Lines(batch).labels(None)[line], column=name, place=None)

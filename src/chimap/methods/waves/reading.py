"""The waves of a tracker as tables with the same rows and columns."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, check_memory
from chimap.files.file import as_file
from chimap.files.formats import format_of
from chimap.files.levels import MISSING
from chimap.files.sources import is_pattern, matches
from chimap.frames import Data, FilePath
from chimap.labels import check_unique, find, object_index
from chimap.notes import Note
from chimap.records.survey import Survey
from chimap.records.tallying import gathered_lines
from chimap.records.variables import Variable
from chimap.tables import Active
from chimap.tables.crosstab import Crossing, as_frame, cells_of_lines
from chimap.tables.units import RESPONDENTS, Respondents, Sampling

Tables: TypeAlias = "Mapping[Any, Data] | Sequence[FilePath] | Data"
"""A table or records for each wave; or records with a column of waves."""


@dataclass(frozen=True, eq=False)
class Wave:
    name: Hashable
    counts: pd.DataFrame
    size: float | None
    """The number of cases that the counts add up to, where that is known."""
    asked: pd.Index | None = None
    """The columns that were put to anyone, where the records tell."""
    lines: Survey | None = None
    """Under a design: a line for each case or tick."""


class WaveData(NamedTuple):
    waves: list[Wave]
    sampling: Sampling
    respondents: Respondents | None
    notes: list[Note]


def _named_sources(tables: Tables) -> dict[Hashable, Data]:
    """Files go by their names, and the sheets of one workbook by theirs."""
    if isinstance(tables, Mapping):
        return dict(tables)
    files = list(map(as_file, tables)) if isinstance(tables, list | tuple) else [as_file(tables)]
    if isinstance(tables, list | tuple) and None in files:
        return dict(enumerate(tables, 1))
    if (first := files[0] if files else None) is None:
        raise InputError("needs_waves")
    if len(files) == 1 and not is_pattern(first) and first.sheet is None and format_of(first) == "workbook":
        from chimap.files.workbook import sheet_names

        return {name: replace(first, sheet=name) for name in sheet_names(first)}
    every = [
        replace(file, path=path)
        for file in filter(None, files)
        for path in (matches(file) if is_pattern(file) else [file.path])
    ]
    names = [Path(file.path).name.partition(".")[0] for file in every]
    names = names if len(set(names)) == len(names) else [os.fspath(file.path) for file in every]
    check_unique(pd.Index(names), "wave")
    return dict(zip(names, every, strict=True))


def read_waves(
    tables: Tables, wave: Hashable | None, crossing: Crossing, active_table: Callable[[Hashable, Data], Active]
) -> WaveData:
    """`active_table` gives the active part of one wave's table."""
    if wave is not None:
        return _of_records([(None, cast(Data, tables))], wave, crossing)
    sources = _named_sources(tables)
    if crossing.of_records:
        return _of_records(list(sources.items()), None, crossing)
    waves, notes = [], dict[Note, list[Hashable]]()
    for name, source in sources.items():
        try:
            active = active_table(name, source)
        except InputError as error:
            raise InputError("in_waves", waves=[name], words=error.note) from error
        waves.append(Wave(name, active.table.frame(active.table.dense()), active.sample_size))
        for note in active.notes:
            notes.setdefault(note, []).append(name)
    said = [
        note if len(names) == len(waves) else Note("in_waves", waves=names, words=note) for note, names in notes.items()
    ]
    return WaveData(waves, Sampling(), None, said)


def _of_records(sources: list[tuple[Hashable, Data]], wave: Hashable | None, crossing: Crossing) -> WaveData:
    waves, notes, people, asked, first = list[Wave](), list[Note](), 0, list[pd.Series](), 0
    for name, source in sources:
        bases = None
        if crossing.of_ticks:
            ticks, sampling = crossing.read_ticks(source, wave)
            lines, remarks, bases, people = ticks.lines, ticks.notes, ticks.bases, people + ticks.people
            asked.append(pd.Series(ticks.asked, object_index(lines.variables[0].levels)))
        elif crossing.row is None or crossing.column is None:
            raise InputError("needs_row_and_column")
        else:
            records, roles = crossing.opened(source, [crossing.row, crossing.column, wave])
            if len(roles.active) < 2 + (wave is not None):
                raise InputError("crossed_with_itself", row=crossing.row, column=crossing.column)
            (lines, remarks), sampling = gathered_lines(records, roles, len(roles.active)), Sampling.of(roles)
        if sampling.unit_column in (None, RESPONDENTS):
            # With no column to name them, the people of one source are none of another's.
            own = np.arange(len(lines)) if lines.units is None else lines.units
            lines, first = replace(lines, units=own + first), first + int(own.max()) + 1
        notes += remarks
        levels, codes = ((name,), np.zeros(len(lines))) if wave is None else (lines.variables[2].levels, lines.codes[2])
        for at, level in enumerate(levels):
            if level == MISSING:
                notes.append(Note("no_wave", column=wave))
            elif (codes == at).any():
                cells = cells_of_lines(lines.take(codes == at), sampling, ())
                put = None
                if bases is not None and bases[at].min() != bases[at].max():
                    put = cells.columns[bases[at].any(axis=0)]
                waves.append(Wave(level, as_frame(cells), cells.sample_size, put, cells.lines))
    respondents = None
    if asked:
        rows = pd.concat(asked).groupby(level=0, sort=False).sum()
        respondents = Respondents(people, rows.index, rows.to_numpy(), bool(crossing.ticks.get("percentages")))
    return WaveData(waves, sampling, respondents, list(dict.fromkeys(notes)))


@dataclass(frozen=True, eq=False)
class Aligned:
    """All the waves, over every row and column that any of them has."""

    names: pd.Index
    rows: pd.Index
    columns: pd.Index
    counts: Matrix
    """Waves by rows by columns."""
    sizes: Vector
    """The cases behind each counted unit of each wave, or NaN."""
    common: Vector
    """Which columns every wave has."""
    lines: Survey | None
    """With each line's row, column and wave."""

    @classmethod
    def of(cls, waves: list[Wave]) -> Aligned:
        if len(waves) < 2:
            raise InputError("needs_waves")
        rows, columns = (reduce(_union, (wave.counts.axes[axis] for wave in waves)) for axis in (0, 1))
        check_memory(3 * len(waves) * len(rows) * len(columns), "dense_too_large")
        counts = np.zeros((len(waves), len(rows), len(columns)))
        has, parts = np.zeros((len(waves), len(columns)), bool), []
        names = pd.Index([wave.name for wave in waves], name="wave", tupleize_cols=False)
        variables = tuple(Variable(own.name, tuple(own), "declared") for own in (rows, columns, names))
        for at, wave in enumerate(waves):
            down, across = find(rows, wave.counts.index), find(columns, wave.counts.columns)
            counts[at][np.ix_(down, across)] = wave.counts.to_numpy()
            has[at, across if wave.asked is None else find(columns, wave.asked)] = True
            if (lines := wave.lines) is not None:
                codes = down[lines.codes[0]], across[lines.codes[1]], np.full(len(lines), at)
                parts.append(replace(lines, variables=variables, codes=codes, labels=pd.RangeIndex(len(lines))))
        # A column may be empty by chance, but not where several cases were to be expected.
        sums = counts.sum(axis=1)
        expected = np.outer(sums.sum(axis=1), sums.sum(axis=0)) / sums.sum()
        sizes = np.array([np.nan if wave.size is None else wave.size for wave in waves]) / sums.sum(axis=1)
        absent = (sums == 0) & ~(expected * sizes[:, None] < 5)
        absent |= ~has & np.array([wave.asked is not None for wave in waves])[:, None]
        return cls(names, rows, columns, counts, sizes, ~absent.any(axis=0), Survey.join(parts) if parts else None)


def _union(first: pd.Index, second: pd.Index) -> pd.Index:
    new = find(first, second) < 0
    return first.append(second[new]).rename(first.name) if new.any() else first

"""A two-way table from records."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from chimap.chunks import OnCluster
from chimap.engine import DenseOrSparse
from chimap.errors import InputError, check_choice, check_memory, refuse_all, refuse_unused
from chimap.files.file import Cells
from chimap.files.levels import MISSING
from chimap.frames import Data, Weights, is_sparse
from chimap.labels import Labels, object_index
from chimap.notes import Note
from chimap.records.burt import ExplicitBurt
from chimap.records.cubes import keys_of, slices
from chimap.records.opening import Records, assign_roles, open_records, with_joined, with_weights
from chimap.records.screening import named_like_counts, screen_counts
from chimap.records.survey import Missing, Roles, Survey, check_units, encode, unit_count
from chimap.records.tallying import tally_records
from chimap.records.variables import Variable
from chimap.roles.columns import are_whole, list_separator
from chimap.roles.names import RESPONDENT
from chimap.tables.ticks import TickOptions, Ticks, boxes_of, read_ticks
from chimap.tables.units import RESPONDENTS, CrossedCells, Respondents, Sampling, TableUnit
from chimap.wording import LabelledName

FEW_COLUMNS = 8
"""Among more columns than this, lines are unique by chance."""
JUDGED_LINES = 100_000
"""So many first lines show what the cells of a crossing add up."""
DENSE_CELLS = 10_000_000
"""A larger table that is mostly zeros stays sparse."""


class Crossing(NamedTuple):
    """The options that make a table from records, and say how it was drawn."""

    row: Labels | None = None
    column: Labels | None = None
    counts: Weights = None
    weights: Weights = None
    missing: Missing = "level"
    unit: Hashable = "detect"
    strata: Hashable | None = None
    ticks: TickOptions = {}  # noqa: RUF012

    @property
    def of_ticks(self) -> bool:
        if strange := self.ticks.keys() - TickOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {strange.pop()!r}")
        return any(option is not None and option is not False for option in self.ticks.values())

    @property
    def of_records(self) -> bool:
        given = (self.row, self.column, self.counts, self.weights, self.strata)
        return self.of_ticks or self.missing != "level" or any(option is not None for option in given)

    def applied(self, data: Data) -> tuple[Data, Hashable]:
        """The table, and the `unit` that remains to be given with it."""
        if not self.of_records:
            return data, self.unit
        cells = cross(data, self)
        plain = cells.sampling in (None, Sampling()) and self.unit in get_args(TableUnit)
        return cells, self.unit if plain else "detect"

    def opened(self, data: Data | OnCluster, variables: Iterable[Labels | None]) -> tuple[Records, Roles]:
        """The records, with some variables and the design."""
        check_choice("missing", self.missing, ("level", "drop"))
        records, named = open_records(data), list[Any]()
        for labels in variables:
            records, name = with_joined(records, labels) if isinstance(labels, list) else (records, labels)
            named.append(name)
        records, weighting = with_weights(records, self.counts, self.weights, named)
        of_table = isinstance(self.unit, str) and self.unit in get_args(TableUnit) and self.unit not in records.names
        unit = None if of_table else self.unit
        names = [records.one(name) for name in named if name is not None]
        return records, assign_roles(
            records, columns=names, weighting=weighting, missing=self.missing, unit=unit, strata=self.strata
        )

    def read_ticks(self, data: Data | OnCluster, wave: Hashable | None = None) -> tuple[Ticks, Sampling]:
        records, roles = self.opened(data, [self.row, wave])
        if self.unit in ("rows", "columns") and roles.unit is None:
            raise InputError("unit_of_ticks")
        named = iter(roles.active)
        sides = [None if name is None else next(named, None) for name in (self.row, wave)]
        ticks = read_ticks(records, roles, boxes_of(records, sides[0], self.column, self.ticks), self.ticks, sides)
        if roles.unit is None and self.row is not None and (repeated := _repeated_identifier(records)) is not None:
            ticks.notes.append(Note("forgotten_unit", column=repeated))
        return ticks, replace(Sampling.of(roles), unit_column=RESPONDENTS if roles.unit is None else roles.unit)


def _repeated_identifier(records: Records) -> Hashable | None:
    """A column that is named like that of the respondents, and that has several lines for each."""
    for name in records.names if records.held is not None else ():
        if RESPONDENT.fullmatch(str(name)) and 2 * len(records.held[name].answers()[1].levels) <= len(records.held):  # type: ignore[index, arg-type]
            return name
    return None


def cells_of_lines(lines: Survey, sampling: Sampling | None, notes: Iterable[Note]) -> CrossedCells:
    """The table of the first two variables of some lines that are held."""
    (rows, columns), (down, across) = lines.variables[:2], lines.codes[:2]
    shape = len(rows.levels), len(columns.levels)
    check_memory(shape[0] * shape[1], "dense_too_large")
    values = np.bincount(down.astype(np.intp) * shape[1] + across, lines.weights, shape[0] * shape[1]).reshape(shape)
    designed = sampling is not None and sampling.designed
    size = len(lines) if designed else float(values.sum())
    kept = lines.leading(2) if designed else None
    return CrossedCells(values, _labels(rows), _labels(columns), tuple(notes), None, sampling, size, kept, True)


def _labels(variable: Variable) -> pd.Index:
    if any(isinstance(level, LabelledName) for level in variable.levels):
        return object_index(variable.levels).rename(variable.name)
    return pd.Index(list(variable.levels), name=variable.name, tupleize_cols=False)


def cross(data: Data | OnCluster, crossing: Crossing) -> CrossedCells:
    """One block of the Burt table. With `weights`, the cells hold the weighted counts."""
    if crossing.of_ticks:
        ticks, drawn = crossing.read_ticks(data)
        cells = cells_of_lines(ticks.lines, drawn, ticks.notes)
        percentages = bool(crossing.ticks.get("percentages"))
        return replace(cells, respondents=Respondents(ticks.people, cells.rows, ticks.asked, percentages))
    row, column, unit, strata = crossing.row, crossing.column, crossing.unit, crossing.strata
    if row is None or column is None:
        raise InputError("needs_row_and_column")
    records, roles = crossing.opened(data, [row, column])
    weight, of_table = roles.weight, roles.unit is None
    if len(roles.active) < 2:
        raise InputError("crossed_with_itself", row=row, column=column)
    sampling = Sampling.of(roles) if roles.designed or weight is None else None
    sides = dict(zip(roles.active, ("rows", "columns"), strict=True))
    if (side := unit if of_table else sides.get(roles.unit)) in ("rows", "columns"):
        refuse_unused("units other than the rows or the columns", strata=strata)
        sampling, roles = Sampling(str(side), unit_column=roles.unit), replace(roles, unit=None)
    if weight is None:
        _refuse_frequency_form(records, roles)
    added = _added_lines(records, roles) if roles.counted else []
    tallied = tally_records(records, roles, constants=True)
    tally, notes = tallied.tally, tallied.notes + added
    assert isinstance(tally.burt, ExplicitBurt)
    values = tally.burt.table[: tally.offsets[1], tally.offsets[1] :]
    numbers = values.data if is_sparse(values) else values
    if not roles.sampling and tally.weight < 2**53 and are_whole(numbers):
        values = values.astype(np.int64)
    if is_sparse(values) and np.prod(values.shape) <= max(DENSE_CELLS, 3 * values.nnz):
        values = values.toarray()
    if gaps := [variable.name for variable in tally.variables if MISSING in variable.positions]:
        notes.append(Note("missing_crossed", variables=gaps, level=MISSING))
    if weight is None and len(records.names) > 2 and _are_level(values):
        notes.append(Note("lines_are_cells"))
    rows, columns = map(_labels, tally.variables)
    for variable in tally.variables:
        if separator := list_separator(variable.levels, ";|"):
            notes.append(Note("crossed_lists", column=variable.name, separator=separator))
    respondents = None
    if roles.unit is not None and (held := tallied.survey) is not None:
        check_units(held)
        respondents = None if roles.counted else Respondents(unit_count(held), unit=roles.unit)
    size, lines = tally.weight if roles.counted else tally.lines, tallied.survey if roles.designed else None
    return CrossedCells(
        values, rows, columns, tuple(notes), None, sampling, size, lines, not roles.counted, respondents
    )


def _added_lines(records: Records, roles: Roles) -> list[Note]:
    """Refuse to add totals to their parts, or one measure to another. Note that times are added."""
    others = [name for name in records.names if name not in roles.columns]
    if not others or (records.held is None and not records.paths):
        return []
    lines = replace(records.held or next(iter(records.chunks(Roles(tuple(records.names))))))
    lines = lines.take(np.arange(JUDGED_LINES)) if len(lines) > JUDGED_LINES else lines
    if len(crossed := list(keys_of(lines, roles.active).values())) < 2:
        return []
    faults, notes, of_file = [], [], bool(records.paths)
    for name, (kind, level) in slices(keys_of(lines, others), crossed, lines[roles.weight].numbers()).items():
        fields = {"column": name, "level": level, "choice": f"{name}={level}", "file": of_file, "frame": not of_file}
        if kind == "time":
            notes.append(Note("added_times", **fields))
        else:
            faults.append(
                Note("added_slices", **fields, totals=kind == "total" and Note("of_which_total", level=level))
            )
    refuse_all(faults + notes if faults else [])
    return notes


def _are_level(counts: DenseOrSparse) -> bool:
    """Whether nearly all rows have the same counts, as when a file has a line for each cell of one or more tables."""
    if not isinstance(counts, np.ndarray) or not 20 <= counts.size <= DENSE_CELLS or np.median(counts) == 0:
        return False
    return any(len(side) > 3 and (side == np.median(side, axis=0)).mean() > 0.85 for side in (counts, counts.T))


def _refuse_frequency_form(records: Records, roles: Roles) -> None:
    """Counting the lines of a file that has one for each cell would find every cell equal."""
    named_so = [name for name in records.names if name not in roles.active and named_like_counts(name)]
    if not named_so or len(records.names) > FEW_COLUMNS:
        return
    if records.held is None:
        if len(records.names) == 3:
            raise InputError("forgotten_counts", column=named_so[0])
        return
    every = Roles(tuple(records.names))
    survey = encode(replace(records.held), every)
    # With an identifier every line is unique, whatever it stands for.
    if all(
        len(variable.levels) < len(survey) or variable.name in (*named_so, *roles.active)
        for variable in survey.variables
    ):
        screen_counts(survey, every, roles.active)


def as_frame(cells: Cells) -> pd.DataFrame:
    """Cells as a pandas frame, sparse if they are."""
    if not is_sparse(cells.values):
        return pd.DataFrame(cells.values, copy=False).set_axis(cells.rows).set_axis(cells.columns, axis=1)
    # pandas would fill a sparse frame of floats with NaN, so each column is made with its own fill of 0.
    by_column = cells.values.tocsc()
    kind = pd.SparseDtype(by_column.dtype, 0)
    frame = pd.DataFrame.sparse.from_spmatrix(by_column)  # type: ignore[attr-defined]
    if frame.shape[1] and frame.dtypes.iloc[0] != kind:
        arrays = (column.array for _, column in frame.items())
        refilled = (pd.arrays.SparseArray(array.sp_values, sparse_index=array.sp_index, dtype=kind) for array in arrays)
        frame = pd.DataFrame(dict(enumerate(refilled)), copy=False)
    return frame.set_axis(cells.rows).set_axis(cells.columns, axis=1)

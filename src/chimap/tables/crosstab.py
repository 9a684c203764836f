"""A two-way table from records."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from chimap.chunks import OnCluster
from chimap.errors import InputError, check_choice, refuse_unused
from chimap.files.file import Cells
from chimap.files.levels import MISSING
from chimap.frames import Data, Weights, is_sparse
from chimap.notes import Note
from chimap.records.burt import ExplicitBurt
from chimap.records.opening import Records, assign_roles, open_records, with_weights
from chimap.records.screening import named_like_counts, screen_counts
from chimap.records.survey import Missing, Roles, check_units, encode
from chimap.records.tallying import tally_records
from chimap.tables.units import CrossedCells, Sampling, TableUnit

FEW_COLUMNS = 8
"""Among more columns than this, lines are unique by chance."""
DENSE_CELLS = 10_000_000
"""A larger table that is mostly zeros stays sparse."""


class Crossing(NamedTuple):
    """The options that make a table from records, and say how it was drawn."""

    row: Hashable | None = None
    column: Hashable | None = None
    counts: Weights = None
    weights: Weights = None
    missing: Missing = "level"
    unit: Hashable = "detect"
    strata: Hashable | None = None

    @property
    def of_records(self) -> bool:
        given = (self.row, self.column, self.counts, self.weights, self.strata)
        return self.missing != "level" or any(option is not None for option in given)

    def applied(self, data: Data) -> tuple[Data, Hashable]:
        """The table, and the `unit` that remains to be given with it."""
        if not self.of_records:
            return data, self.unit
        cells = cross(data, self)
        return cells, self.unit if cells.sampling in (None, Sampling()) and self.unit in get_args(
            TableUnit
        ) else "detect"


def cross(data: Data | OnCluster, crossing: Crossing) -> CrossedCells:
    """One block of the Burt table. With `weights`, the cells hold the weighted counts."""
    row, column, counts, weights, missing, unit, strata = crossing
    check_choice("missing", missing, ("level", "drop"))
    if row is None or column is None:
        raise InputError("needs_row_and_column")
    records, weighting = with_weights(open_records(data), counts, weights, [row, column])
    weight = weighting.column
    of_table = isinstance(unit, str) and unit in get_args(TableUnit) and unit not in records.names
    design: dict[str, Any] = {"weighting": weighting, "unit": None if of_table else unit, "strata": strata}
    roles = assign_roles(records, columns=[records.one(row), records.one(column)], missing=missing, **design)
    if len(roles.active) < 2:
        raise InputError("crossed_with_itself", row=row, column=column)
    sampling = Sampling.of(roles) if roles.designed or weight is None else None
    sides = dict(zip(roles.active, ("rows", "columns"), strict=True))
    if (side := unit if of_table else sides.get(roles.unit)) in ("rows", "columns"):
        refuse_unused("units other than the rows or the columns", strata=strata)
        sampling, roles = Sampling(str(side), unit_column=roles.unit), replace(roles, unit=None)
    if weight is None:
        _refuse_frequency_form(records, roles)
    tallied = tally_records(records, roles, constants=True)
    tally, notes = tallied.tally, tallied.notes
    assert isinstance(tally.burt, ExplicitBurt)
    values = tally.burt.table[: tally.offsets[1], tally.offsets[1] :]
    numbers = values.data if is_sparse(values) else values
    if not roles.sampling and tally.weight < 2**53 and (numbers == np.rint(numbers)).all():
        values = values.astype(np.int64)
    if is_sparse(values) and np.prod(values.shape) <= max(DENSE_CELLS, 3 * values.nnz):
        values = values.toarray()
    if gaps := [variable.name for variable in tally.variables if MISSING in variable.positions]:
        notes.append(Note("missing_crossed", variables=gaps, level=MISSING))
    rows, columns = (
        pd.Index(list(variable.levels), name=variable.name, tupleize_cols=False) for variable in tally.variables
    )
    if roles.unit is not None and tallied.survey is not None:
        check_units(tallied.survey)
    size, lines = tally.weight if roles.counted else tally.lines, tallied.survey if roles.designed else None
    return CrossedCells(
        values, rows, columns, tuple(notes), None, sampling, size, lines, roles.weight is None or roles.sampling
    )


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

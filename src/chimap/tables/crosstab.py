"""A two-way table from records."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError, named, quote
from chimap.files.file import Cells
from chimap.tables.burt import Formed
from chimap.tables.cells import is_sparse
from chimap.tables.passes import tally_records
from chimap.tables.records import Records, open_records
from chimap.tables.roles import design_of, with_weights
from chimap.tables.screening import forgotten_counts, named_like_counts, screen_counts
from chimap.tables.survey import Design, Missing, encode
from chimap.tables.variables import MISSING

FEW_COLUMNS = 8
"""Among more columns than this, lines are unique by chance."""
DENSE_CELLS = 10_000_000
"""A larger table that is mostly zeros stays sparse."""


def cross(data: Any, row: Hashable, column: Hashable, counts: Any, weights: Any, missing: Missing) -> Cells:
    """One block of the Burt table. With `weights`, the cells sum to Kish's effective sample size."""
    records, weight = with_weights(open_records(data), counts, weights)
    design = design_of(records, columns=[row, column], weight=weight, sampling=weights is not None, missing=missing)
    if len(design.active) < 2:
        raise InputError(f"The row ({quote(row)}), the column ({quote(column)}) and any counts must all differ.")
    if weight is None:
        _refuse_frequency_form(records, design)
    found = tally_records(records, design, constants=True)
    tally, notes = found.tally, found.notes
    assert isinstance(tally.burt, Formed)
    values = tally.burt.table[: tally.offsets[1], tally.offsets[1] :]
    if design.sampling:
        values = values / tally.weight * tally.effective_size
    numbers = values.data if is_sparse(values) else values
    if not design.sampling and tally.weight < 2**53 and (numbers == np.rint(numbers)).all():
        values = values.astype(np.int64)
    if is_sparse(values) and np.prod(values.shape) <= max(DENSE_CELLS, 3 * values.nnz):
        values = values.toarray()
    if gaps := [variable.name for variable in tally.variables if MISSING in variable.positions]:
        notes.append(
            f"Missing answers to {named('variable', gaps)} are counted as the level {MISSING}. "
            'Set missing to "drop" to leave them out.'
        )
    rows, columns = (
        pd.Index(list(variable.levels), name=variable.name, tupleize_cols=False) for variable in tally.variables
    )
    return Cells(values, rows, columns, tuple(notes))


def _refuse_frequency_form(records: Records, design: Design) -> None:
    """Counting the lines of a file that has one for each cell would find every cell equal."""
    named_so = [name for name in records.names if name not in design.active and named_like_counts(name)]
    if not named_so or len(records.names) > FEW_COLUMNS:
        return
    if records.held is None:
        if len(records.names) == 3:
            raise forgotten_counts(named_so[0])
        return
    every = Design(tuple(records.names))
    survey = encode(records.held, every)
    # With an identifier every line is unique, whatever it stands for.
    if all(
        len(variable.levels) < len(survey) or variable.name in (*named_so, *design.active)
        for variable in survey.variables
    ):
        screen_counts(survey, every, design.active)


def as_frame(cells: Cells) -> pd.DataFrame:
    """Cells as a pandas frame, sparse if they are."""
    if not is_sparse(cells.values):
        return pd.DataFrame(cells.values, copy=False).set_axis(cells.rows).set_axis(cells.columns, axis=1)
    # pandas would fill a sparse frame of floats with NaN, so each column is made with its own fill of 0.
    by_column = cells.values.tocsc()
    kind = pd.SparseDtype(by_column.dtype, 0)
    frame = pd.DataFrame.sparse.from_spmatrix(by_column)
    if frame.shape[1] and frame.dtypes.iloc[0] != kind:
        arrays = (column.array for _, column in frame.items())
        refilled = (pd.arrays.SparseArray(array.sp_values, sparse_index=array.sp_index, dtype=kind) for array in arrays)
        frame = pd.DataFrame(dict(enumerate(refilled)), copy=False)
    return frame.set_axis(cells.rows).set_axis(cells.columns, axis=1)

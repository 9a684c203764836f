"""From the options that name columns to the part that each column plays."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError, check_choice, quote
from chimap.files.file import Cells, as_file
from chimap.tables.cells import as_cells
from chimap.tables.labels import Labels, as_list
from chimap.tables.records import Records, open_records
from chimap.tables.survey import Design, Missing, line_weights
from chimap.tables.variables import class_edges


def with_weights(records: Records, counts: Any, weights: Any) -> tuple[Records, Hashable | None]:
    """The column of counts or weights. One given as numbers is added to the records."""
    if counts is not None and weights is not None:
        raise InputError("Give counts or weights, not both. Where lines have both, their product can be the weights.")
    given = weights if counts is None else counts
    if given is None or np.ndim(given) == 0:
        return records, None if given is None else records.named([given])[0]
    if records.held is None:
        raise InputError("For records that are read in chunks, counts and weights must name a column.")
    batch, name = records.held.batch, "(weights)" if counts is None else "(counts)"
    frame = batch.data if isinstance(batch.data, pd.DataFrame) else batch.data.to_pandas()
    if len(given) != len(frame):
        raise InputError(f"There are {len(given):,} {name[1:-1]} for {len(frame):,} lines.")
    if not isinstance(given, pd.Series) or not (given.index.is_unique and frame.index.is_unique):
        given = np.asarray(given)
    if isinstance(given, pd.Series) and given.name in frame and given.equals(frame[given.name]):
        return records, given.name
    added = Records.in_memory(replace(batch, data=frame.assign(**{name: given}), where=None))
    return replace(added, paths=records.paths), name


def design_of(
    records: Records,
    *,
    columns: Labels | None = None,
    exclude: Labels | None = None,
    supplementary_columns: Labels | None = None,
    numeric: Labels | None = None,
    weight: Hashable | None = None,
    sampling: bool = False,
    row_labels: Hashable | None = None,
    missing: Missing = "level",
    bins: Mapping[Hashable, Any] | None = None,
    supplementary_rows: tuple[Hashable, ...] = (),
) -> Design:
    """Give each column its part. Active are those in `columns`, or all, that have no other part."""
    check_choice("missing", missing, ("level", "passive", "drop"))
    label = None if row_labels is None else records.named([row_labels])[0]
    numbers, left_out = records.named(numeric), records.named(exclude)
    extra = tuple(name for name in records.named(supplementary_columns) if name not in numbers)
    edges = {}
    for given, classes in (bins or {}).items():
        (name,), held = records.named([given]), records.held
        weights = None if held is None or weight is None else np.nan_to_num(line_weights(held, weight, sampling))
        if held is not None and supplementary_rows:
            weights = ~held.supplementary(label, supplementary_rows) * (1.0 if weights is None else weights)
        edges[name] = class_edges(name, classes, None if held is None else held.numbers(name), weights)
    # A number may also be analysed in classes.
    taken = {*extra, *(set(numbers) - set(edges)), *left_out, weight, label}
    active = tuple(
        name for name in (records.names.tolist() if columns is None else records.named(columns)) if name not in taken
    )
    if stray := [name for name in edges if name not in (*active, *extra)]:
        raise InputError(f"Column {quote(stray[0])} has bins but is not analysed. Add it to columns.")
    return Design(active, extra, numbers, weight, sampling, label, missing, edges, supplementary_rows)


def measurements(
    data: Any, columns: Labels | None, exclude: Labels, row_labels: Hashable | None, weights: Any
) -> tuple[Cells, Any]:
    """Individuals by numeric variables, and their weights, which may be given as the name of a column."""
    by_name = weights is not None and not isinstance(weights, dict) and np.ndim(weights) == 0
    if as_file(data) is None and columns is None and row_labels is None and not as_list(exclude) and not by_name:
        return as_cells(data), weights
    records = open_records(data, whole=True)
    assert records.held is not None
    lines, weight = records.held, records.named([weights])[0] if by_name else None
    design = design_of(records, columns=columns, exclude=exclude, weight=weight, row_labels=row_labels)
    frame = pd.DataFrame({name: lines.series(name).array for name in design.active}, lines.labels(design.row_labels))
    cells, where = as_cells(frame), lines.batch.where
    located = where and (lambda row, column: where(row, cells.columns[column]))
    return replace(cells, notes=lines.batch.notes, where=located), lines.numbers(weight) if by_name else weights

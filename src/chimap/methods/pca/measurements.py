"""Individuals by numeric variables, with their weights."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from chimap.engine import Dense, Sparse, Vector, stored
from chimap.errors import InputError
from chimap.files.file import Cells, as_file
from chimap.frames import Data, Weights, as_numbers, is_sparse, names_a_column
from chimap.labels import Labels, aligned, as_list, mask, object_index
from chimap.records.opening import assign_roles, open_records
from chimap.records.screening import screen_survey
from chimap.records.survey import Roles, Survey, encode, split
from chimap.tables import as_cells, bad_cell
from chimap.tables.units import Sampling


class Measurements(NamedTuple):
    cells: Cells
    weights: Weights
    extras: Survey | None
    """The supplementary variables."""
    numeric: pd.Index
    """The names of those that hold numbers."""
    design: Survey | None = None
    """The units and strata of the lines."""
    sampling: Sampling = Sampling()


def read_measurements(
    data: Data,
    columns: Labels | None,
    exclude: Labels,
    row_labels: Hashable | None,
    weights: Weights,
    extra: Labels,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
) -> Measurements:
    """Give each column its role. `weights` may name one."""
    by_name = names_a_column(weights)
    chosen = columns is not None or row_labels is not None or as_list(exclude) or as_list(extra) or by_name
    grouped = unit is not None or strata is not None
    if as_file(data) is None and not grouped and (not chosen or is_sparse(data)):
        return _of_array(as_cells(data), columns, exclude, weights, extra)
    records = open_records(data, whole=True)
    assert records.held is not None
    lines, weight = records.held, records.one(cast(Hashable, weights)) if by_name else None
    numeric = [name for name in records.named(extra) if lines.holds_numbers(name)]
    parts: dict[str, Any] = {"columns": columns, "exclude": exclude, "supplementary_columns": extra, "numeric": numeric}
    roles = assign_roles(
        records, weight=weight, sampling=True, row_labels=row_labels, unit=unit, strata=strata, **parts
    )
    frame = pd.DataFrame({name: lines.series(name).array for name in roles.active}, lines.labels(roles.row_labels))
    cells, where = as_cells(frame), lines.batch.where
    located = where and (lambda row, at: where(row, cells.columns[cast(int, at)]))
    aside = replace(roles, active=(), weight=None, unit=None, strata=None)
    design = split(lines, Roles((), unit=roles.unit, strata=roles.strata)).active if grouped else None
    extras = encode(lines, aside) if as_list(extra) else None
    notes = [] if extras is None else screen_survey(extras, aside, ())
    cells = replace(cells, notes=(*lines.batch.notes, *notes), where=located)
    return Measurements(
        cells, lines.numbers(weight) if by_name else weights, extras, object_index(numeric), design, Sampling.of(roles)
    )


def _of_array(cells: Cells, columns: Labels | None, exclude: Labels, weights: Weights, extra: Labels) -> Measurements:
    """A sparse table stays sparse, whichever of its columns are chosen."""
    aside, left_out = (mask(cells.columns, labels, "column") for labels in (extra, exclude))
    active = ~aside & ~left_out & (columns is None or mask(cells.columns, columns, "column"))
    if active.all():
        return Measurements(cells, weights, None, pd.Index([]))
    values = finite(cells).values
    extras = None
    if aside.any():
        extras = Survey(cells.rows, (), (), stored(values[:, aside]).block(slice(0, len(cells.rows))), None)
    chosen = Cells(values[:, active], cells.rows, cells.columns[active])
    return Measurements(chosen, weights, extras, cells.columns[aside])


def finite(cells: Cells) -> Dense | Sparse:
    """The cells, checked. A dense array may still be the user's own."""
    if is_sparse(cells.values):
        entries = cells.values.tocoo(copy=True).astype(float)
        if (bad := ~np.isfinite(entries.data)).any():
            raise bad_cell(cells, entries.row[bad][0], entries.col[bad][0], entries.data[bad][0], int(bad.sum()))
        from scipy import sparse

        return Sparse((sparse.csr_array if entries.shape[0] >= entries.shape[1] else sparse.csc_array)(entries))
    values = as_numbers(cells.values)
    if not np.isfinite(values).all():
        places = np.argwhere(~np.isfinite(values))
        if len(values) > 1 and (words := np.isnan(values).all(axis=0)).any():
            raise InputError("pca_text", names=cells.columns[np.asarray(words)])
        raise bad_cell(cells, places[0, 0], places[0, 1], abs(values[tuple(places[0])]), len(places))
    if values.dtype == float and values.size and not 1e-100 < (max(values.max(), -values.min()) or 1) < 1e100:
        raise InputError("pca_scale")
    return Dense(values)


def line_weights_of(given: Weights, labels: pd.Index, noun: str, unused: Vector | bool = False) -> Vector:
    """A weight for each row or column, and 0 for the `unused` ones."""
    option = "weights" if noun == "row" else "column_weights"
    if isinstance(given, pd.Series | dict):
        given = pd.Series(given)
        given = given.iloc[aligned(given.index, labels, noun, option)]
    weights = np.ones(len(labels)) if given is None else as_numbers(np.asarray(given)).astype(float)
    if weights.shape != (len(labels),):
        raise InputError("pca_weight_count", option=option, given=weights.size, count=len(labels), noun=noun)
    weights = np.where(unused, 0, weights)
    if (bad := ~((weights >= 0) & (weights < np.inf))).any():
        raise InputError("pca_bad_weight", noun=noun, label=labels[bad][0], value=weights[bad][0])
    return weights

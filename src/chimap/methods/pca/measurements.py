"""Individuals by numeric variables, with their weights."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chimap.engine import Dense, Sparse, Vector, stored
from chimap.errors import InputError, refuse_all
from chimap.files.file import Cells, as_file
from chimap.files.reading import Reading
from chimap.frames import Data, Weights, as_numbers, is_sparse, names_a_column
from chimap.labels import Labels, aligned, as_list, check_unique, find, mask, object_index
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Weighting, assign_roles, open_records, with_weights
from chimap.records.screening import screen_numbers
from chimap.records.survey import Omitted, Roles, Survey, encode, split
from chimap.records.tallying import final_levels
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
    reading: Reading | None = None
    omitted: Omitted | None = None


def read_measurements(
    data: Data,
    columns: Labels | None,
    exclude: Labels,
    row_labels: Hashable | None,
    weights: Weights,
    extra: Labels,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    fitted: Reading | None = None,
) -> Measurements:
    """Give each column its role. `weights` may name one. New lines are read as the `fitted` ones were."""
    by_name = names_a_column(weights)
    chosen = columns is not None or row_labels is not None or as_list(exclude) or as_list(extra) or by_name
    grouped = unit is not None or strata is not None
    if as_file(data) is None and not grouped and (not chosen or is_sparse(data)):
        given = _of_array(as_cells(data), columns, exclude, weights, extra)
        return _screened(given) if fitted is None else given
    records = open_records(data, whole=True)
    if fitted is not None and records.reading is not None:
        records = replace(records, reading=records.reading.like(fitted))
    weighting = with_weights(records, None, weights, columns)[1] if by_name or weights is None else Weighting()
    lines = records.held
    assert lines is not None
    numeric, faults = lines.numeric(records.named(extra))
    parts: dict[str, Any] = {"columns": columns, "exclude": exclude, "supplementary_columns": extra, "numeric": numeric}
    roles = assign_roles(
        records, weighting=weighting._replace(sampling=True), row_labels=row_labels, unit=unit, strata=strata, **parts
    )
    refuse_all(_not_numbers(lines, roles.active) + faults)
    values = np.array([lines[name].numbers() for name in roles.active]).reshape(len(roles.active), len(lines)).T
    notes, identifiers = screen_numbers(roles.active, values, roles) if fitted is None else ([], [])
    refuse_all(identifiers)
    notes = [*lines.log.notes(roles.columns), *notes]
    notes += [Note("declared_weight", column=roles.weight, noun="weight")] * weighting.declared
    reading, labels = lines.log.kept(records.reading), lines.labels(roles.row_labels)
    answered = np.asarray(~np.isnan(values).all(axis=1) | (not roles.active))
    omitted = Omitted.of(labels, answered)
    if not answered.all():
        notes.append(Note("blank_lines", count=len(omitted.positions)))
        lines, values, labels = lines.take(np.flatnonzero(answered)), values[answered], labels[answered]
        if isinstance(weights, list | tuple | np.ndarray) and len(weights) == len(answered):
            weights = np.asarray(weights)[answered]
    check_unique(labels, "row")
    where, names = lines.batch.where, records.names[find(records.names, roles.active)]
    aside = replace(roles, active=(), weight=None, unit=None, strata=None)
    design = split(lines, Roles((), unit=roles.unit, strata=roles.strata)).active if grouped else None
    extras = encode(lines, aside) if as_list(extra) else None
    if extras is not None:
        levels = final_levels(extras, aside, (), records.reading)
        refuse_all(levels.faults)
        extras, notes = extras.recoded(tuple(levels.variables)), notes + levels.notes
    weights = weights if roles.weight is None else lines[roles.weight].numbers()
    cells = Cells(values, labels, names, tuple(notes), where and (lambda row, at: where(row, names[at])))
    return Measurements(cells, weights, extras, object_index(numeric), design, Sampling.of(roles), reading, omitted)


def _screened(given: Measurements) -> Measurements:
    """A frame that is analysed whole, checked for identifiers and weights as a file is."""
    cells = given.cells
    if not isinstance(cells.values, pd.DataFrame):
        return given
    notes, identifiers = screen_numbers(list(cells.columns), as_numbers(cells.values), Roles((), every_column=True))
    refuse_all(identifiers)
    return given._replace(cells=replace(cells, notes=(*cells.notes, *notes * (given.weights is None))))


def _not_numbers(lines: Lines, names: tuple[Hashable, ...]) -> list[Note]:
    """A fault for the columns of text, and one for each column of numbers that has a word among them."""
    numbers, doubts = lines.numeric(names)
    doubtful = {fault.fields.get("column") for fault in doubts}
    words = [name for name in names if name not in numbers and name not in doubtful and not _coded(lines, name)]
    doubts = [Note("not_finite", **own.fields) if own.code == "word_among_numbers" else own for own in doubts]
    return [Note("pca_text", names=words, labelled=bool(lines.batch.codes)), *doubts] if words else doubts


def _coded(lines: Lines, name: Hashable) -> bool:
    """Whether a column that is not stored as numbers can still be read as them, as truth values can."""
    with suppress(InputError):
        return name not in lines.batch.codes and len(lines[name].numbers()) > 0
    return False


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
            raise InputError("no_numbers", names=cells.columns[np.asarray(words)])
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

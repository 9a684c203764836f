"""From the options that name columns to the part that each column plays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine.arrays import Vector
from chimap.errors import InputError, check_choice
from chimap.frames import Weights
from chimap.labels import Labels
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.survey import Missing, Roles, split
from chimap.records.variables import Bins, class_edges


def with_weights(records: Records, counts: Weights, weights: Weights) -> tuple[Records, Hashable | None]:
    """The column of counts or weights. One given as numbers is added to the records."""
    if counts is not None and weights is not None:
        raise InputError("counts_and_weights")
    given: Any = weights if counts is None else counts
    given = pd.Series(given) if isinstance(given, dict) else given
    if given is None or np.ndim(given) == 0:
        return records, None if given is None else records.named([given])[0]
    if records.held is None:
        raise InputError("weights_in_chunks")
    batch, noun = records.held.batch, "weights" if counts is None else "counts"
    frame = batch.data if isinstance(batch.data, pd.DataFrame) else batch.data.to_pandas()
    if np.shape(given) != (len(frame),):
        raise InputError("weight_count", count=np.size(given), noun=noun, lines=len(frame))
    if isinstance(given, pd.Series) and given.index.is_unique and frame.index.is_unique:
        given = given.reindex(frame.index)
    numbers = np.asarray(given)
    name = _column_behind(frame, numbers, f"({noun})")
    frame = frame.copy(deep=False)
    frame[name] = numbers
    return replace(
        Records.in_memory(replace(batch, data=frame, where=None)), paths=records.paths, ignore_case=records.ignore_case
    ), name


def _column_behind(frame: pd.DataFrame, weights: Vector, otherwise: str) -> Hashable:
    """The column of which the weights are a multiple, and which is therefore no variable."""
    if weights.dtype.kind in "iuf" and len(weights) and 0 <= weights.min() < weights.max() < np.inf:
        for name, column in frame.items():
            if column.dtype.kind in "iuf":
                values = column.to_numpy(float, na_value=np.nan)
                factor = values[weights.argmax()] / weights.max()
                if factor > 0 and np.allclose(values, factor * weights, rtol=1e-6, atol=0):
                    return name
    return otherwise


def assign_roles(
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
    bins: Mapping[Hashable, Bins] | None = None,
    supplementary_rows: tuple[Hashable, ...] = (),
) -> Roles:
    """Give each column its part. Active are those in `columns`, or all, that have no other part."""
    check_choice("missing", missing, ("level", "passive", "drop"))
    label = None if row_labels is None else records.named([row_labels])[0]
    numbers, left_out = records.named(numeric), records.named(exclude)
    extra = tuple(name for name in records.named(supplementary_columns) if name not in numbers)
    if not isinstance(bins, Mapping | None):
        raise InputError("bins_not_mapping")
    classes = {records.named([name])[0]: wanted for name, wanted in (bins or {}).items()}
    # A number may also be analysed in classes.
    taken = {*extra, *(set(numbers) - set(classes)), *left_out, weight, label}
    chosen = records.names.tolist() if columns is None else records.named(columns)
    active = tuple(name for name in chosen if name not in taken)
    if stray := [name for name in classes if name not in (*active, *extra)]:
        raise InputError("bins_not_analysed", column=stray[0])
    roles = Roles(active, extra, numbers, weight, sampling, label, missing, {}, supplementary_rows, columns is None)
    return replace(roles, bins=_edges(records.held, roles, classes)) if classes else roles


def _edges(lines: Lines | None, roles: Roles, classes: dict[Hashable, Bins]) -> dict[Hashable, tuple[float, ...]]:
    """Quantiles are those of the lines that take part, with their weights."""
    if lines is None or all(isinstance(wanted, Iterable) for wanted in classes.values()):
        return {name: class_edges(name, wanted) for name, wanted in classes.items()}
    whole = dict.fromkeys(classes, (-np.inf, np.inf))
    part = split(lines, replace(roles, numeric=tuple(classes), bins=whole)).active
    pairs = zip(classes.items(), part.numbers.T, strict=True)
    return {name: class_edges(name, wanted, values, part.weights) for (name, wanted), values in pairs}

"""Opening records of any kind, and giving each column the part that the options name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory, Mapped, OnCluster, Partitions, Streamed, is_dask, is_dask_frame
from chimap.engine import Vector
from chimap.errors import InputError, check_choice
from chimap.files import sources
from chimap.files.file import Batch, File, as_file
from chimap.files.levels import tidy_levels
from chimap.frames import Data, Weights, as_arrow, with_index
from chimap.labels import Labels, check_unique, position, positions
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.survey import Missing, Roles, split
from chimap.records.variables import Bins, class_edges

if TYPE_CHECKING:
    import dask.dataframe as dd

Tidy = Callable[[Hashable, list[Hashable], Vector], tuple[list[Hashable], list[Note]]]
"""From a variable's name, levels and their counts: what each level should be called, and any notes."""


@dataclass(frozen=True, eq=False)
class Records:
    """Records whose column names are known, and whose lines may be yet to read."""

    names: pd.Index
    chunks: Callable[[Roles], Chunks[Lines]]
    """The lines, with at least the columns that the roles need."""
    held: Lines | None = None
    paths: tuple[str, ...] = ()
    tidy: Tidy | None = None
    """For levels that come as they were typed."""
    ignore_case: bool = False
    """Whether levels match those of a fit in spite of their letter case."""

    @classmethod
    def in_memory(cls, batch: Batch) -> Records:
        lines = Lines(batch)
        check_unique(lines.names, "column")
        return cls(lines.names, lambda roles: InMemory(lines), lines)

    def one(self, label: Hashable) -> Hashable:
        """The column that an option names, where it takes only one."""
        return cast(Hashable, self.names[position(self.names, label, "column")])

    def named(self, labels: Labels | None) -> tuple[Hashable, ...]:
        """The columns that an option names."""
        return tuple(self.names[positions(self.names, labels, "column")])


def open_records(data: Data | OnCluster, *, whole: bool = False) -> Records:
    """Open a frame, an array, a path or a glob. Unless `whole`, what is large is left to be read in chunks."""
    if isinstance(data, OnCluster):
        return _streamed(data.file, on_cluster=True)
    if (file := as_file(data)) is not None:
        if not whole and (sources.is_pattern(file) or sources.is_large(file)):
            return _streamed(file, on_cluster=False)
        if sources.is_pattern(file):
            raise InputError("many_files", source=str(file.path))
        from chimap.files.records import load_records

        records = Records.in_memory(load_records(file))
        return replace(records, paths=sources.paths_of(file), ignore_case=file.case != "keep")
    if is_dask(data):
        if whole or not is_dask_frame(data):
            raise InputError("dask_records")
        check_unique(data.columns, "column")
        return Records(data.columns, partial(_partitions, data))
    if (arrow := as_arrow(data)) is not None:
        return Records.in_memory(Batch(arrow))
    if isinstance(data, dict) and not any(np.ndim(value) for value in data.values()):
        data = pd.Series(data, dtype=object)
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise InputError("not_records", kind=type(data).__name__) from error
    return Records.in_memory(Batch(with_index(frame)))


def _streamed(file: File, *, on_cluster: bool) -> Records:
    lines = Streamed.of(file, on_cluster, records=True)
    names = pd.Index(lines.columns)
    check_unique(names, "column")

    def chunks(roles: Roles) -> Chunks[Lines]:
        # Lines that go by their position must be counted in order, which only Parquet spares.
        counted = all(part.lines is not None for part in lines.parts) or not roles.supplementary_rows
        needed = tuple(roles.columns), tuple(roles.number_columns)
        known = lines.known if roles.every_column else None
        return Mapped(Streamed(lines.file, lines.parts, *needed, on_cluster and counted, known), Lines)

    tidy = partial(tidy_levels, case=file.case, decimal=file.decimal)
    return Records(names, chunks, None, lines.paths, tidy, file.case != "keep")


def _partitions(frame: dd.DataFrame, roles: Roles) -> Partitions[Lines]:
    from dask.dataframe.utils import make_meta

    tasks, empty = frame[roles.columns].to_delayed(), make_meta(frame)
    index = empty.index if roles.row_labels is None else pd.Index(empty[roles.row_labels])
    return Partitions(tasks, [0] * len(tasks), _frame_lines, index)


def _frame_lines(frame: pd.DataFrame, start: int) -> Lines:
    return Lines(Batch(frame, start=start))


def with_weights(records: Records, counts: Weights, weights: Weights) -> tuple[Records, Hashable | None]:
    """The column of counts or weights. One given as numbers is added to the records."""
    if counts is not None and weights is not None:
        raise InputError("counts_and_weights")
    given: Any = weights if counts is None else counts
    given = pd.Series(given) if isinstance(given, dict) else given
    if given is None or np.ndim(given) == 0:
        return records, None if given is None else records.one(given)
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
    weighted = Records.in_memory(replace(batch, data=frame, where=None))
    return replace(weighted, paths=records.paths, ignore_case=records.ignore_case), name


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
    unit: Hashable | None = None,
    strata: Hashable | None = None,
) -> Roles:
    """Give each column its part. Active are those in `columns`, or all, that have no other part."""
    check_choice("missing", missing, ("level", "passive", "drop"))
    for option, name in (("unit", unit), ("strata", strata)):
        if np.ndim(name) and not isinstance(name, tuple):  # type: ignore[arg-type]
            raise InputError("design_by_name", option=option)
    unit = None if unit == "cases" and unit not in records.names else unit
    label, unit, strata = (None if name is None else records.one(name) for name in (row_labels, unit, strata))
    if strata is not None and unit is None and weight is not None and not sampling:
        raise InputError("strata_of_counts")
    numbers, left_out = records.named(numeric), records.named(exclude)
    extra = tuple(name for name in records.named(supplementary_columns) if name not in numbers)
    if not isinstance(bins, Mapping | None):
        raise InputError("bins_not_mapping")
    classes = {name: wanted for label, wanted in (bins or {}).items() for name in records.named([label])}
    # A number may also be analysed in classes.
    taken = {*extra, *(set(numbers) - set(classes)), *left_out, weight, label, *[unit, strata] * (columns is None)}
    chosen = records.names.tolist() if columns is None else records.named(columns)
    active = tuple(name for name in chosen if name not in taken)
    if stray := [name for name in classes if name not in (*active, *extra)]:
        raise InputError("bins_not_analysed", column=stray[0])
    roles = Roles(active, extra, numbers, weight, sampling, label, missing, {}, supplementary_rows, columns is None)
    roles = replace(roles, unit=unit, strata=strata)
    return replace(roles, bins=_edges(records.held, roles, classes)) if classes else roles


def _edges(lines: Lines | None, roles: Roles, classes: dict[Hashable, Bins]) -> dict[Hashable, tuple[float, ...]]:
    """Quantiles are those of the lines that take part, with their weights."""
    if lines is None or all(isinstance(wanted, Iterable) for wanted in classes.values()):
        return {name: class_edges(name, wanted) for name, wanted in classes.items()}
    whole = dict.fromkeys(classes, (-np.inf, np.inf))
    part = split(lines, replace(roles, numeric=tuple(classes), bins=whole)).active
    pairs = zip(classes.items(), part.numbers.T, strict=True)
    return {name: class_edges(name, wanted, values, part.weights) for (name, wanted), values in pairs}

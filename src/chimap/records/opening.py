"""Opening records of any kind, and giving each column the part that the options name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.chunks import Chunks, InMemory, Mapped, OnCluster, Partitions, Streamed, is_dask, is_dask_frame
from chimap.engine import Vector
from chimap.errors import InputError, check_choice
from chimap.files import sources
from chimap.files.file import AnswerSet, Batch, File, as_file
from chimap.files.formats import check_options, format_of
from chimap.files.levels import MISSING
from chimap.files.numerals import all_whole
from chimap.files.reading import Reading
from chimap.files.records import read_batch
from chimap.files.selection import selected
from chimap.frames import Data, Weights, as_arrow, with_index
from chimap.labels import Labels, as_list, check_unique, is_wildcard, object_index, position, positions
from chimap.records.lines import Lines
from chimap.records.lists import cell_counts, check_separator, ticks_of
from chimap.records.survey import Missing, Roles, active_lines
from chimap.records.variables import Bins, class_edges
from chimap.roles.columns import platform_columns
from chimap.wording import text

if TYPE_CHECKING:
    import dask.dataframe as dd


@dataclass(frozen=True, eq=False)
class Records:
    """Records whose column names are known, and whose lines may be yet to read."""

    names: pd.Index
    batches: Batch | Callable[[Roles], Chunks[Batch]]
    """All the lines; or a way to them, with at least the columns that some roles need."""
    reading: Reading | None = None
    paths: tuple[str, ...] = ()
    weight: tuple[Hashable, bool] | None = None
    """The column by which a file says that it is weighted, and whether its weights are whole."""
    sets: Mapping[str, AnswerSet] = field(default_factory=dict)
    codes: Mapping[Hashable, Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def in_memory(cls, batch: Batch) -> Records:
        return cls(batch.data.columns if isinstance(batch.data, pd.DataFrame) else pd.Index(batch.names), batch)

    def __post_init__(self) -> None:
        check_unique(self.names, "column")

    @cached_property
    def held(self) -> Lines | None:
        return Lines(self.batches, self.reading) if isinstance(self.batches, Batch) else None

    def chunks(self, roles: Roles) -> Chunks[Lines]:
        if isinstance(self.batches, Batch):
            return InMemory(Lines(self.batches, self.reading))
        return Mapped(self.batches(roles), partial(Lines, reading=self.reading))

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
        check_options(file, [kind := format_of(file)], records=True)
        batch = selected(read_batch(file, kind), file, whole=True)
        reading, paths = Reading.of(file, partial(list, [batch])), sources.paths_of(file)
        return _as_declared(replace(Records.in_memory(batch), reading=reading, paths=paths), batch)
    if is_dask(data):
        if whole or not is_dask_frame(data):
            raise InputError("dask_records")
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


def _as_declared(records: Records, batch: Batch) -> Records:
    """With what an SPSS or Stata file says of its columns."""
    weight = None if batch.weight is None else (batch.weight, all_whole(Lines(batch)[batch.weight].numbers()))
    return replace(records, weight=weight, sets=batch.sets, codes=batch.codes)


def _streamed(file: File, *, on_cluster: bool) -> Records:
    lines = Streamed.of(file, on_cluster, records=True)

    def batches(roles: Roles) -> Chunks[Batch]:
        # Lines that go by their position must be counted in order, which only Parquet spares.
        counted = all(part.lines is not None and not file.only for part in lines.parts) or not roles.supplementary_rows
        known = lines.known if roles.every_column else None
        return replace(lines, columns=tuple(roles.columns), on_cluster=on_cluster and counted, known=known)

    records = Records(object_index(lines.columns), batches, Reading.of(file, lines.every_batch), lines.paths)
    return _as_declared(records, next(lines.every_batch())) if lines.parts[0].kind in ("spss", "stata") else records


def _partitions(frame: dd.DataFrame, roles: Roles) -> Partitions[Batch]:
    from dask.dataframe.utils import make_meta

    tasks, empty = frame[roles.columns].to_delayed(), make_meta(frame)
    index = empty.index if roles.row_labels is None else pd.Index(empty[roles.row_labels])
    return Partitions(tasks, [0] * len(tasks), _frame_batch, index)


def _frame_batch(frame: pd.DataFrame, start: int) -> Batch:
    return Batch(frame, start=start)


def with_joined(records: Records, labels: Labels) -> tuple[Records, Hashable]:
    """With one more column, whose levels are the combinations of some others, and its name."""
    if len(names := records.named(labels)) < 2:
        return records, next(iter(names), None)
    if (lines := records.held) is None:
        raise InputError("joined_in_chunks")
    columns = [lines[name].categories() for name in names]
    combinations, codes = np.unique([own for own, _ in columns], axis=1, return_inverse=True)
    parts = (
        [text(variable.levels[at]) for at in own] for (_, variable), own in zip(columns, combinations, strict=True)
    )
    levels = [MISSING if MISSING in own else ": ".join(own) for own in zip(*parts, strict=True)]
    places, distinct = pd.factorize(np.array(levels, object))
    joined = pd.Categorical.from_codes(places[codes.ravel()], pd.Index(distinct))
    batch = _with_column(lines.batch, name := " and ".join(map(str, names)), joined)
    batch = replace(batch, declared=[*batch.declared, name])
    return replace(records, names=Records.in_memory(batch).names, batches=batch), name


def _with_column(batch: Batch, name: Hashable, values: Any) -> Batch:
    """It takes the place of any column of that name."""
    if isinstance(data := batch.data, pd.DataFrame):
        data = data.copy(deep=False)
        data[name] = values
    else:
        data = data.drop_columns([str(name)] * (name in batch.names)).append_column(str(name), pa.array(values))
    where = batch.where and (lambda line, own: batch.where(line, batch.names[0] if own == name else own))  # type: ignore[misc]
    return replace(batch, data=data, where=where)


class Weighting(NamedTuple):
    """The column of counts or weights, if any, and whether it holds sampling weights."""

    column: Hashable | None = None
    sampling: bool = False
    declared: bool = False
    """Whether the file named it, and not the user."""


def with_weights(
    records: Records, counts: Weights, weights: Weights, named: Labels | None
) -> tuple[Records, Weighting]:
    """Weights that are given as numbers are added to the records. The `named` columns stay variables."""
    if counts is not None and weights is not None:
        raise InputError("counts_and_weights")
    given: Any = weights if counts is None else counts
    given = pd.Series(given) if isinstance(given, dict) else given
    variables = [own for own in as_list(named) if own is not None and not is_wildcard(own)]
    if given is None and records.weight and records.weight[0] not in variables:
        return records, Weighting(records.one(records.weight[0]), not records.weight[1], True)
    if given is None or np.ndim(given) == 0:
        return records, Weighting(None if given is None else records.one(given), weights is not None)
    if (lines := records.held) is None:
        raise InputError("weights_in_chunks")
    noun, labels = "weights" if counts is None else "counts", lines.labels(None)
    if np.shape(given) != (len(lines),):
        raise InputError("weight_count", count=np.size(given), noun=noun, lines=len(lines))
    if isinstance(given, pd.Series) and given.index.is_unique and labels.is_unique:
        given = given.reindex(labels)
    numbers = np.asarray(given)
    behind = _column_behind(replace(lines), [name for name in records.names if name not in variables], numbers)
    name = f"({noun})" if behind is None else behind
    batch = replace(_with_column(lines.batch, name, numbers), where=None)
    return replace(records, names=Records.in_memory(batch).names, batches=batch), Weighting(name, weights is not None)


def _column_behind(lines: Lines, names: list[Hashable], weights: Vector) -> Hashable | None:
    """The column of which the weights are a multiple, and which is therefore no variable."""
    if weights.dtype.kind in "iuf" and len(weights) and 0 <= weights.min() < weights.max() < np.inf:
        for name in names:
            with suppress(InputError):
                if lines[name].series.dtype.kind in "iuf":
                    values = lines[name].numbers()
                    factor = values[weights.argmax()] / weights.max()
                    if factor > 0 and np.allclose(values, factor * weights, rtol=1e-6, atol=0):
                        return name
    return None


def assign_roles(
    records: Records,
    *,
    columns: Labels | None = None,
    exclude: Labels | None = None,
    supplementary_columns: Labels | None = None,
    numeric: Labels | None = None,
    weighting: Weighting = Weighting(),  # noqa: B008
    row_labels: Hashable | None = None,
    missing: Missing = "level",
    bins: Mapping[Hashable, Bins] | None = None,
    supplementary_rows: tuple[Hashable, ...] = (),
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    split: str | None = None,
    categorical: Labels = (),
    respondents: bool = False,
) -> Roles:
    """Give each column its part. Active are those in `columns`, or all, that have no other part."""
    check_choice("missing", missing, ("level", "passive", "drop"))
    weight, sampling, declared = weighting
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
    wanted = {*classes, *records.named(categorical)}
    recorded = set(platform_columns(records.names)) - wanted if columns is None else set()
    unasked = tuple(name for name in active if name in recorded)
    active = tuple(name for name in active if name not in recorded)
    if stray := [name for name in classes if name not in (*active, *extra)]:
        raise InputError("bins_not_analysed", column=stray[0])
    roles = Roles(active, extra, numbers, weight, sampling, label, missing, {}, supplementary_rows, columns is None)
    roles = replace(roles, unit=unit, strata=strata, respondents=respondents, declared_weight=declared, unasked=unasked)
    if split is not None:
        roles = _with_ticks(records, roles, [name for name in active + extra if name not in wanted], split)
    return replace(roles, bins=_edges(records.held, roles, classes)) if classes else roles


def _with_ticks(records: Records, roles: Roles, names: list[Hashable], separator: str) -> Roles:
    """Each column that lists answers gives way to a variable for each answer."""
    check_separator(separator)
    ticks = ticks_of(records.chunks(roles).fold(partial(cell_counts, names)), separator)
    active, extra = (
        tuple(own for name in part for own in [key for key, tick in ticks.items() if tick.column == name] or [name])
        for part in (roles.active, roles.supplementary)
    )
    return replace(roles, active=active, supplementary=extra, ticks=ticks)


def _edges(lines: Lines | None, roles: Roles, classes: dict[Hashable, Bins]) -> dict[Hashable, tuple[float, ...]]:
    """Quantiles are those of the lines that take part, with their weights."""
    if lines is None or all(isinstance(wanted, Iterable) for wanted in classes.values()):
        return {name: class_edges(name, wanted) for name, wanted in classes.items()}
    whole = dict.fromkeys(classes, (-np.inf, np.inf))
    part = active_lines(lines, replace(roles, numeric=tuple(classes), bins=whole))
    pairs = zip(classes.items(), part.numbers.T, strict=True)
    return {name: class_edges(name, wanted, values, part.weights) for (name, wanted), values in pairs}

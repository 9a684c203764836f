"""Opening records of any kind, settling the part that each column plays, and tallying them."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError, check_choice, quote, unknown
from chimap.files import sources
from chimap.files.file import Batch, Cells, File, as_file
from chimap.files.levels import tidy_levels
from chimap.tables.cells import as_arrow, as_cells
from chimap.tables.chunks import Chunks, Held
from chimap.tables.labels import Labels, as_list, check_unique, positions, spelling
from chimap.tables.lines import Lines
from chimap.tables.partitions import Partitions, is_dask
from chimap.tables.screening import screen, screen_counts, screen_survey
from chimap.tables.streams import OnCluster, Streamed
from chimap.tables.survey import Design, Missing, line_weights, split
from chimap.tables.tally import Tally, Tidy, settled
from chimap.tables.variables import class_edges

SCREENED_CHUNK = 50_000
"""A chunk of this many lines is enough to tell an identifier from a variable with many levels."""


@dataclass(frozen=True, eq=False)
class Records:
    """Records whose column names are known, and whose lines may be yet to read."""

    names: pd.Index
    chunks: Callable[[Design], Chunks[Lines]]
    """The lines, with at least the columns that a design needs."""
    held: Lines | None = None
    paths: tuple[str, ...] = ()
    tidy: Tidy | None = None
    """For levels that come as they were typed."""
    loose: bool = False
    """Whether levels match those of a fit in spite of spacing and case."""

    @classmethod
    def in_memory(cls, batch: Batch) -> Records:
        lines = Lines(batch)
        check_unique(lines.names, "column")
        return cls(lines.names, lambda design: Held(lines), lines)

    def named(self, labels: Labels | None) -> tuple[Hashable, ...]:
        """The columns that an option names."""
        return tuple(self.names[positions(self.names, labels, "column")])


def open_records(data: Any, *, whole: bool = False) -> Records:
    """Open a frame, an array, a path or a glob. Unless `whole`, what is large is left to be read in chunks."""
    if isinstance(data, Records):
        return data
    if isinstance(data, OnCluster):
        return _streamed(data.file, on_cluster=True)
    if (file := as_file(data)) is not None:
        if not whole and (sources.is_pattern(file) or sources.is_large(file)):
            return _streamed(file, on_cluster=False)
        if sources.is_pattern(file):
            raise InputError(f"{file.path} names many files, which only mca, jca, ca and crosstab can read. Name one.")
        from chimap.files.records import load_records

        return replace(Records.in_memory(load_records(file)), paths=sources.matches(file), loose=file.case != "keep")
    if is_dask(data):
        if whole or not hasattr(data, "columns"):
            raise InputError("Of the Dask collections, only a frame holds records, and only for mca, jca and crosstab.")
        check_unique(data.columns, "column")
        return Records(data.columns, partial(_partitions, data))
    if (arrow := as_arrow(data)) is not None:
        return Records.in_memory(Batch(arrow))
    if isinstance(data, dict) and not any(np.ndim(value) for value in data.values()):
        data = pd.Series(data, dtype=object)
    if isinstance(data, pd.Series):
        data = data.to_frame().T.infer_objects()
    try:
        frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Records are a frame or a path, and this {type(data).__name__} cannot be made a frame."
        ) from error
    return Records.in_memory(Batch(frame))


def _streamed(file: File, *, on_cluster: bool) -> Records:
    parts = sources.parts(file)
    file, names = replace(file, path=os.path.abspath(os.path.expanduser(file.path))), pd.Index(parts[0].names())
    check_unique(names, "column")

    def chunks(design: Design) -> Streamed:
        # Lines that go by their position must be counted in order, which only Parquet spares.
        counted = all(part.lines is not None for part in parts) or not design.supplementary_rows
        return Streamed(file, parts, tuple(design.columns), tuple(design.number_columns), on_cluster and counted)

    paths = tuple({str(part.file.path): None for part in parts})
    tidy = partial(tidy_levels, case=file.case, decimal=file.decimal)
    return Records(names, chunks, None, paths, tidy, file.case != "keep")


def _partitions(frame: Any, design: Design) -> Partitions[Lines]:
    tasks = frame[design.columns].to_delayed()
    index = frame._meta.index if design.row_labels is None else pd.Index(frame._meta[design.row_labels])
    return Partitions(tasks, [0] * len(tasks), _frame_lines, index)


def _frame_lines(frame: pd.DataFrame, start: int) -> Lines:
    return Lines(Batch(frame), start)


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


@dataclass(frozen=True, eq=False)
class Tallied:
    """A settled tally, and the way back to its lines."""

    tally: Tally
    lines: Chunks[Any]
    """`Lines` that are yet to encode, or one encoded `Survey`."""
    notes: list[str]


def tally_records(
    records: Records, design: Design, categorical: tuple[Hashable, ...] | None = None, *, constants: bool = False
) -> Tallied:
    """One pass over the records. Active columns are screened unless `categorical` is None; it names those to trust."""
    notes: list[str] = []
    lines: Chunks[Any]
    if records.held is not None:
        parts = split(records.held, design)
        if categorical is not None:
            notes += screen_survey(parts.active, design, categorical)
        lines, tally = Held(parts.active), Tally.of(parts, formed=False)
    else:
        lines = records.chunks(design)
        tally = lines.fold(partial(_tally_chunk, design=design, categorical=categorical))
    tally, remarks = settled(tally, design, records.tidy, constants=constants)
    if records.held is None and categorical is not None:
        counts = np.split(tally.burt.diagonal * tally.lines / tally.weight, tally.offsets[1:-1])
        pairs = [pair for pair in zip(tally.variables, counts, strict=True) if pair[0].name in design.active]
        notes += screen(pairs, len(design.active), (*categorical, *design.bins))
    found = {spelling(label) for part in tally.supplementary for label in part.labels}
    for label in design.supplementary_rows:
        if spelling(label) not in found:
            raise unknown("row", label, [] if records.held is None else records.held.labels(design.row_labels))
    return Tallied(tally, lines, [*tally.notes, *notes, *remarks])


def _tally_chunk(lines: Lines, design: Design, categorical: tuple[Hashable, ...] | None) -> Tally:
    parts = split(lines, design)
    if categorical is not None and lines.start == 0:
        (screen_survey if len(lines) >= SCREENED_CHUNK else screen_counts)(parts.active, design, categorical)
    return Tally.of(parts)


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

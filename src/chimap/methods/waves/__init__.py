"""Several waves, or any groups, on the map of their pooled table, with tests of movement."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import fields, replace
from functools import reduce
from typing import Literal, Unpack, get_args

import numpy as np
import pandas as pd

from chimap.engine import Components
from chimap.errors import InputError, check_choice, check_whole, refuse_unused, unknown
from chimap.frames import Data, Weights
from chimap.labels import Labels, as_list, find, known_labels, mask, object_index
from chimap.methods.ca.refit import CARefit
from chimap.methods.ca.solution import CASolution, fit
from chimap.methods.waves.movement import (
    MOST_NAMED,
    Compare,
    RowWaves,
    directions,
    holm,
    movement_p_values,
    whole_space,
)
from chimap.methods.waves.reading import Aligned, Tables, WaveData, read_waves
from chimap.methods.waves.solution import WavesSolution
from chimap.notes import Note
from chimap.results import method
from chimap.results.resampling import Resampling
from chimap.results.table import TableResult
from chimap.sampling.verdict import LEVEL
from chimap.tables import Active, Table, Totals, active_part, as_cells
from chimap.tables.bases import Base
from chimap.tables.crosstab import Crossing
from chimap.tables.ticks import TickOptions
from chimap.tables.units import CrossedCells

OFF_MAP_LEVEL, MOST_PROFILES = 0.005, 150
"""The test of whole profiles is strict, so that it adds little to the chance of a false finding."""

MANY_WAVES = 36


class WavesResult(TableResult, Resampling):
    """The result of `waves`. Its `rows`, `columns` and dimensions are those of all the waves pooled."""

    _solution: WavesSolution
    _offers = (*Resampling._offers, "seriation")

    @property
    def waves(self) -> pd.Index:
        """The names of the waves, in order."""
        return self._solution.waves.view()

    @property
    def positions(self) -> pd.DataFrame:
        """The principal coordinates of each row in each wave that has it."""
        return self._solution.required(self._solution.positions).principal

    @property
    def movement(self) -> pd.DataFrame:
        """The tests of movement, with a line for each `row` and each pair of waves, `start` and `end`.

        The `distance` moved and its `p_value` are on the tested dimensions, and `p_adjusted` allows for all the
        comparisons. `towards` and `away_from` name columns of the table. `off_map` is true if the row did not move on
        those dimensions, but its whole profile changed.
        """
        return self._solution.movement.copy()

    @property
    def overall(self) -> pd.DataFrame:
        """The same tests from each row's first wave to its last. It is empty if `movement` already holds them."""
        return self._solution.overall.copy()

    def _refit(self) -> CARefit:
        return CARefit(self._solution)

    def _real_dimensions(self) -> int | None:
        return super()._real_dimensions() if self._solution.kept_real is None else self._solution.kept_real


@method(
    'waves tracker.sav --wave Year --grid "Q14_{row}_{column}" --weights weight -o report.html',
    "waves 2025.csv 2026.csv --base 500 -o trails.png",
)
def waves(
    tables: Tables,
    n_components: Components = None,
    *,
    wave: Hashable | None = None,
    compare: Compare = "successive",
    tested_dimensions: int = 2,
    row: Labels | None = None,
    column: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    missing: Literal["level", "drop"] = "level",
    unit: Hashable = "detect",
    strata: Hashable | None = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    exclude_waves: Labels = (),
    totals: Totals = "detect",
    base: Base = None,
    **ticks: Unpack[TickOptions],
) -> WavesResult:
    """Put several waves, or any groups such as countries, on one map, and test which rows moved.

    The other arguments, including those for tick-box questions, are as in `ca`. If the same people answer in several
    waves, give the column that identifies them as `unit`. `base` may also be a dict with a base for each wave.

    Args:
        tables: A table, or records, for each wave. Give a dict, a list of paths, a glob, or a workbook with a sheet for
            each. With `wave`, give the records of all the waves together.
        wave: The column of the records that says which wave a line belongs to.
        compare: "successive" compares each wave with the one before, and the last with the first. "first" compares each
            with the first, and "all" compares every pair.
        tested_dimensions: How many of the first dimensions are used to measure and test movement.
        exclude_waves: Waves to leave out.
    """
    check_choice("compare", compare, get_args(Compare))
    check_whole("tested_dimensions", tested_dimensions)
    crossing = Crossing(row, column, counts, weights, missing, unit, strata, ticks)
    exclude = exclude_rows, exclude_columns
    if wave is not None or crossing.of_records:
        refuse_unused("tables", base=base)

    excerpts: list[bool] = []

    def active_table(name: Hashable, source: Data) -> Active:
        own = base[name] if isinstance(base, dict) and name in base else base
        cells = as_cells(source, exclude=exclude, partly=True)
        excerpts.append(cells.excerpt)
        aside = known_labels(cells.rows, supplementary_rows), known_labels(cells.columns, supplementary_columns)
        return _with_supplementary(active_part(cells, *aside, totals=totals, unit=unit, base=own))

    data = read_waves(tables, wave, crossing, active_table)
    if excerpts and not any(excerpts) and (named := [*as_list(exclude_rows), *as_list(exclude_columns)]):
        raise unknown("row or column", named[0], [*data.waves[0].counts.index, *data.waves[0].counts.columns])
    gone = mask(object_index(own.name for own in data.waves), exclude_waves, "wave")
    aligned = Aligned.of([own for own, left in zip(data.waves, gone, strict=True) if not left])
    pooled = _pooled(aligned, data)
    partial_columns = aligned.columns[~aligned.common]
    cells = as_cells(pooled, exclude=exclude, partly=not crossing.of_records)
    passing = [label for label in partial_columns if label in cells.columns]
    if len(cells.columns) - len(passing) < 2:
        raise InputError("no_common_columns")
    active = active_part(cells, supplementary_rows, [*as_list(supplementary_columns), *passing], totals="keep")
    notes = [Note("columns_of_some_waves", columns=passing)] if passing else []
    notes += [Note("many_waves", count=len(aligned.names))] * (len(aligned.names) > MANY_WAVES)
    if not active.sampling.designed:
        size = cells.sample_size and cells.sample_size * active.table.total / cells.values.sum()  # type: ignore[attr-defined]
        active = replace(active, sample_size=size)
    solution = fit(replace(active, notes=(*active.notes, *notes)), n_components)
    return WavesResult(_with_movement(solution, aligned, compare, tested_dimensions))


def _with_supplementary(active: Active) -> Active:
    """A wave's table with its supplementary lines back in it, to be set aside once the waves are pooled."""
    parts = [active.table, *(own and (own.T if axis else own) for axis, own in enumerate(active.supplementary))]
    whole = reduce(pd.DataFrame.combine_first, (own.frame(own.dense()) for own in filter(None, parts)))
    rows, columns = (own[find(kept, own) >= 0] for own, kept in zip(active.given, whole.axes, strict=True))
    table = Table.of(whole.loc[rows, columns].fillna(0).to_numpy(), rows, columns)
    return replace(
        active, table=table, sample_size=active.sample_size and active.sample_size * table.total / active.table.total
    )


def _pooled(aligned: Aligned, data: WaveData) -> CrossedCells:
    size = float(aligned.sizes @ aligned.counts.sum(axis=(1, 2)))
    lines = aligned.lines and replace(
        aligned.lines, variables=aligned.lines.variables[:2], codes=aligned.lines.codes[:2]
    )
    labelled = aligned.counts.sum(axis=0), aligned.rows, aligned.columns, tuple(data.notes)
    return CrossedCells(*labelled, None, data.sampling, None if np.isnan(size) else size, lines, True, data.respondents)


def _with_movement(pooled: CASolution, aligned: Aligned, compare: Compare, tested: int) -> WavesSolution:
    """Each row in each wave is placed by its profile, as a supplementary row is."""
    shown = pooled.rows.labels.append([own.labels for own in [pooled.supplementary_rows] if own is not None])
    down, across = find(aligned.rows, shown), find(aligned.columns, pooled.columns.labels)
    counts = aligned.counts[:, down][:, :, across].transpose(1, 0, 2)
    present = counts.sum(axis=2) > 0
    places = RowWaves(np.nonzero(present)[0], np.nonzero(present)[1], counts[present])
    labels = pd.MultiIndex([shown, aligned.names], [places.rows, places.waves], names=["row", "wave"])  # type: ignore[list-item]
    positions = pooled.placed(Table.of(places.counts, labels, pooled.columns.labels), 0)
    cells = None
    if (lines := aligned.lines) is not None:
        numbers = np.full(aligned.counts.shape, -1)
        numbers[places.waves[:, None], down[places.rows][:, None], across] = np.arange(places.counts.size).reshape(
            places.counts.shape
        )
        cells = numbers[lines.codes[2], lines.codes[0], lines.codes[1]]
    # Steps that are each too small to show may add up.
    overall = places.pairs("overall")[: None if compare == "successive" else 0]
    pairs, standard = np.vstack([places.pairs(compare), overall]), pooled.columns.standard_coordinates[:, :tested]
    sizes = places.counts.sum(axis=1) * aligned.sizes[places.waves]
    masses = pooled.columns.mass.to_numpy()
    whole = whole_space(masses) if len(labels) <= MOST_PROFILES else standard[:, :0]
    p_values, profile_p_values = (
        movement_p_values(places, pairs, own, sizes, lines, cells) if own.size and len(pairs) else np.ones(len(pairs))
        for own in (standard, whole)
    )
    # A change that the map does not show is described on all the columns.
    off_map = (holm(p_values) > LEVEL) & (holm(profile_p_values) <= OFF_MAP_LEVEL)
    named = np.empty((len(pairs), 2, MOST_NAMED), int)
    for which, own in ((~off_map, standard), (off_map, whole)):
        # In blocks, since each takes several arrays as large as its part of the table.
        for part in np.array_split(np.flatnonzero(which), 1 + len(pairs) * len(masses) // 2**17):
            named[part] = directions(places, pairs[part], own, masses)
    return WavesSolution(
        **{own.name: getattr(pooled, own.name) for own in fields(pooled)},
        waves=aligned.names,
        tested=standard.shape[1],
        positions=positions,
        pairs_of_positions=pairs,
        overall_count=len(overall),
        p_values=p_values,
        off_map=off_map,
        named_columns=named,
    )

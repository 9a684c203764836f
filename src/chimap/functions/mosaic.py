"""The mosaic of a table, or of records."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from chimap.engine import Matrix
from chimap.errors import InputError, check_choice, refuse_unused, warn
from chimap.frames import Data, Weights
from chimap.labels import Labels, Side
from chimap.records.lines import Lines
from chimap.records.opening import assign_roles, open_records, with_weights
from chimap.records.survey import Roles, Survey, active_lines, line_weights
from chimap.records.tallying import tally_records
from chimap.records.variables import Variable
from chimap.sampling.table import TableSample
from chimap.scene.cells import MosaicScene, check_tiles, multiway_mosaic, table_mosaic
from chimap.tables import Totals, active_part
from chimap.tables.units import TableUnit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def mosaic(
    table: Data,
    variables: Labels | None = None,
    *,
    by: Side = "rows",
    counts: Weights = None,
    weights: Weights = None,
    sample_size: float | None = None,
    unit: TableUnit = "detect",
    totals: Totals = "detect",
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Draw a mosaic, in which a tile's area shows its count, and its shade its Pearson residual under independence.

    `counts` and `weights` are for records, and `sample_size`, `unit` and `totals` for a table. All are as in `ca`.

    Args:
        table: A two-way table. If `variables`, `counts` or `weights` is given, it holds records instead.
        variables: Two to four columns of the records, in the order in which they split the square. By default, they are
            all but the counts or weights.
        by: "columns" turns the mosaic round, so that the columns, or the second variable, split first.
    """
    from chimap.render.mosaic import draw_mosaic

    check_choice("by", by, ("rows", "columns"))
    if variables is None and counts is None and weights is None:
        active = active_part(table, totals=totals, sample_size=sample_size, unit=unit)
        warn(active.notes)
        return draw_mosaic(table_mosaic(TableSample.of(active), by), ax, title)
    chosen = {name: value for name, value in (("totals", totals), ("unit", unit)) if value != "detect"}
    refuse_unused("a two-way table", sample_size=sample_size, **chosen)
    return draw_mosaic(_of_records(table, variables, counts, weights, by), ax, title)


def _of_records(data: Data, names: Labels | None, counts: Weights, weights: Weights, by: Side) -> MosaicScene:
    records, weighting = with_weights(open_records(data), counts, weights, names)
    roles = assign_roles(records, columns=names, weighting=weighting)
    if not 2 <= len(roles.active) <= 4:
        raise InputError("mosaic_variables", count=len(roles.active), names=roles.active)
    tallied = tally_records(records, roles, constants=True)
    variables = tallied.tally.variables
    if by == "columns":
        variables = (variables[1], variables[0], *variables[2:])
    check_tiles(variables)
    cells = np.sum(list(tallied.lines.map(partial(_counted, roles, variables, tallied.tally.weight))), axis=0)
    warn(tallied.notes)
    shares, squares = cells.reshape([2, *(len(variable.levels) for variable in variables)])
    if roles.sampling:
        return multiway_mosaic(shares, squares, variables)
    return multiway_mosaic(shares * tallied.tally.weight, None, variables)


def _counted(roles: Roles, variables: tuple[Variable, ...], total: float, chunk: Lines | Survey) -> Matrix:
    """For each cell: the sum of its lines' shares of the `total` weight, and of their squares."""
    survey = active_lines(chunk, roles).recoded(variables)
    shape = [len(variable.levels) for variable in variables]
    cells, shares = np.ravel_multi_index(survey.codes, shape), line_weights(survey) / total
    return np.array([np.bincount(cells, shares**power, int(np.prod(shape))) for power in (1, 2)])

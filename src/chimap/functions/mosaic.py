"""The mosaic of a table, or of records."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from chimap.engine import Vector
from chimap.errors import InputError, check_choice, refuse_unused, warn
from chimap.frames import Data, Weights
from chimap.labels import Labels, Side
from chimap.records.lines import Lines
from chimap.records.opening import assign_roles, open_records, with_weights
from chimap.records.survey import Roles, Survey, active_lines
from chimap.records.tally import tally_records
from chimap.records.variables import Variable
from chimap.scene.cells import MosaicScene, check_tiles, multiway_mosaic, table_mosaic
from chimap.tables import Totals, active_part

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
    totals: Totals = "detect",
    ax: Axes | None = None,
    title: str | None = None,
) -> Axes:
    """Draw a mosaic: a tile's area is its count, and its shade its Pearson residual under independence.

    Args:
        table: A two-way table; or records, where `variables`, `counts` or `weights` is given.
        variables: Two to four columns of the records, in the order in which they split the square.
            By default, all but the counts or weights.
        by: "columns" turns the mosaic round, so that the columns, or the second variable, split first.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights. Residuals then use Kish's effective sample size.
        sample_size: The number of cases behind a table whose cells are not counts.
        totals: For a table: "keep" draws lines of totals, and "drop" also drops one that does not add up.
        ax: Where to draw. By default, a new figure.
        title: A heading above the picture.
    """
    from chimap.render.mosaic import draw_mosaic

    check_choice("by", by, ("rows", "columns"))
    if variables is None and counts is None and weights is None:
        active = active_part(table, totals=totals, sample_size=sample_size)
        warn(active.notes)
        return draw_mosaic(table_mosaic(active.table, active.sample_size, by), ax, title)
    refuse_unused("a two-way table", sample_size=sample_size, totals=None if totals == "detect" else totals)
    return draw_mosaic(_of_records(table, variables, counts, weights, by), ax, title)


def _of_records(data: Data, names: Labels | None, counts: Weights, weights: Weights, by: Side) -> MosaicScene:
    records, weight = with_weights(open_records(data), counts, weights)
    roles = assign_roles(records, columns=names, weight=weight, sampling=weights is not None)
    if not 2 <= len(roles.active) <= 4:
        raise InputError("mosaic_variables", count=len(roles.active), names=roles.active)
    tallied = tally_records(records, roles, constants=True)
    tally, variables = tallied.tally, tallied.tally.variables
    if by == "columns":
        variables = (variables[1], variables[0], *variables[2:])
    check_tiles(variables)
    cells = np.sum(list(tallied.lines.map(partial(_counted, roles, variables, records.ignore_case))), axis=0)
    warn(tallied.notes)
    cells = cells.reshape([len(variable.levels) for variable in variables])
    return multiway_mosaic(cells * (tally.effective_size / tally.weight if roles.sampling else 1), variables)


def _counted(roles: Roles, variables: tuple[Variable, ...], ignore_case: bool, chunk: Lines | Survey) -> Vector:
    survey = active_lines(chunk, roles).recoded(variables, ignore_case=ignore_case)
    shape = [len(variable.levels) for variable in variables]
    return np.bincount(np.ravel_multi_index(survey.codes, shape), survey.weights, int(np.prod(shape)))

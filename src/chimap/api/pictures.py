"""Pictures that need no analysis."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from chimap.engine.arrays import Vector
from chimap.errors import InputError, check_choice, listing, warn
from chimap.scene.mosaic import MosaicScene, Side, check_tiles, multiway_mosaic, table_mosaic
from chimap.tables.active import active_part
from chimap.tables.labels import Labels
from chimap.tables.lines import Lines
from chimap.tables.margins import Totals
from chimap.tables.passes import tally_records
from chimap.tables.records import open_records
from chimap.tables.roles import design_of, with_weights
from chimap.tables.survey import Design, Survey, split
from chimap.tables.variables import Variable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def mosaic(
    table: Any,
    variables: Labels | None = None,
    *,
    by: Side = "rows",
    counts: Any = None,
    weights: Any = None,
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
    if sample_size is not None:
        raise InputError("sample_size is for a two-way table. Records give their own size, so leave it out.")
    return draw_mosaic(_of_records(table, variables, counts, weights, by), ax, title)


def _of_records(data: Any, names: Labels | None, counts: Any, weights: Any, by: Side) -> MosaicScene:
    records, weight = with_weights(open_records(data), counts, weights)
    design = design_of(records, columns=names, weight=weight, sampling=weights is not None)
    if not 2 <= len(design.active) <= 4:
        raise InputError(
            f"A mosaic shows 2 to 4 variables, not {len(design.active)} ({listing(design.active)}). "
            "Name them in variables."
        )
    found = tally_records(records, design, constants=True)
    tally, variables = found.tally, found.tally.variables
    if by == "columns":
        variables = (variables[1], variables[0], *variables[2:])
    check_tiles(variables)
    cells = np.sum(list(found.lines.map(partial(_counted, design, variables, records.loose))), axis=0)
    warn(found.notes)
    cells = cells.reshape([len(variable.levels) for variable in variables])
    return multiway_mosaic(cells * (tally.effective_size / tally.weight if design.sampling else 1), variables)


def _counted(design: Design, variables: tuple[Variable, ...], loose: bool, chunk: Lines | Survey) -> Vector:
    survey = (chunk if isinstance(chunk, Survey) else split(chunk, design).active).recoded(variables, loose=loose)
    shape = [len(variable.levels) for variable in variables]
    return np.bincount(np.ravel_multi_index(survey.codes, shape), survey.weights, int(np.prod(shape)))

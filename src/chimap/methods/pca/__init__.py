"""Principal component analysis with row and column weights."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

import pandas as pd
from numpy.typing import ArrayLike

from chimap.engine import Components
from chimap.engine.cloud import Cloud, NumericCloud
from chimap.errors import InputError
from chimap.files.file import Cells
from chimap.frames import ByLabel, Data, Weights
from chimap.labels import Labels, mask
from chimap.methods.pca.measurements import finite, line_weights_of, read_measurements
from chimap.methods.pca.solution import PCASolution, fit, with_extras
from chimap.records.survey import Omitted, check_units
from chimap.results import method
from chimap.results.survey import SurveyResult
from chimap.tables import new_lines


class PCAResult(SurveyResult):
    """The result of `pca`."""

    _solution: PCASolution

    @property
    def columns(self) -> NumericCloud:
        """The cloud of the active variables, with their `correlation` with each dimension."""
        return NumericCloud.of(self._solution.columns)

    @property
    def supplementary_columns(self) -> NumericCloud:
        """The cloud of the supplementary variables that hold numbers."""
        return NumericCloud.of(super().supplementary_columns)

    @property
    def supplementary_categories(self) -> Cloud:
        """The cloud of the levels of the other supplementary variables, each at the mean of its members."""
        return self._or_empty(self._solution.category_positions)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """Rebuild the data, in their own units, from the first `n_components` dimensions or all that were kept."""
        solution = self._solution
        return self._reconstructed(n_components, lambda departures: solution.means + solution.scales * departures)


@method()
def pca(
    data: Data,
    n_components: Components = None,
    *,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    row_weights: Weights = None,
    column_weights: ArrayLike | ByLabel | None = None,
    standardize: bool = True,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    columns: Labels | None = None,
    exclude: Labels = (),
    row_labels: Hashable | None = None,
) -> PCAResult:
    """Principal component analysis of measurements, with weights for rows and columns.

    Args:
        data: A frame, an array, a sparse array or a path, with a row for each individual and a column for each numeric
            variable.
        n_components: How many dimensions to keep, or "all".
        weights: A weight for each row, or the name of the column that holds them.
        unit: The column that says which rows were sampled together, such as the household. By default, each row was
            sampled on its own.
        strata: The column of the strata within which units were sampled.
        row_weights: Another name for `weights`.
        column_weights: A weight for each column. A Series or dict is matched by label.
        standardize: Divide each variable by its standard deviation, with divisor n.
        supplementary_rows: Rows to place on the map without letting them shape it.
        supplementary_columns: Variables to place in the same way. They may hold numbers or categories.
        columns: The variables to analyse. By default, all are analysed.
        exclude: Columns to leave out.
        row_labels: The column that labels the rows.
    """
    if weights is not None and row_weights is not None:
        raise InputError("weights_twice")
    weights = row_weights if weights is None else weights
    given = read_measurements(data, columns, exclude, row_labels, weights, supplementary_columns, unit, strata)
    cells, extra = given.cells, mask(given.cells.rows, supplementary_rows, "row")
    r = line_weights_of(given.weights, cells.rows, "row", extra)
    c = line_weights_of(column_weights, cells.columns, "column")
    solution = fit(cells, r, c, n_components, standardize)
    keys = None if given.design is None else replace(given.design.take(r > 0), labels=pd.RangeIndex(solution.row_count))
    if keys is not None:
        check_units(keys)
    solution = replace(solution, keys=keys, sampling=replace(given.sampling, weighted=given.weights is not None))
    solution = replace(solution, reading=given.reading, omitted=Omitted.of(cells.rows, r > 0).within(given.omitted))
    if extra.any():
        lines = Cells(finite(cells).values[extra], cells.rows[extra], cells.columns)
        placed = solution.placed(new_lines(lines, 0, solution.columns.labels, cells.columns))
        solution = replace(solution, supplementary_rows=placed)
    if given.extras is not None:
        solution = with_extras(solution, given.extras.take(r > 0), given.numeric)
    return PCAResult(solution)

"""What the analysis of a two-way table offers besides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chimap.engine import Cloud
from chimap.files.file import Cells
from chimap.frames import Data
from chimap.inference.seriation import in_order
from chimap.labels import Side
from chimap.layout import Section
from chimap.results.base import Result
from chimap.results.findings import Finding, FindingOptions, TestResult
from chimap.results.lazy import gathered
from chimap.scene.cells import heat_scene, profile_scene, table_mosaic
from chimap.scene.seriation import seriation_scene
from chimap.solutions.table import TableSolution
from chimap.tables.crosstab import DENSE_CELLS, as_frame
from chimap.wording import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TableResult(Result):
    """What the results of all analyses of a table share.

    Of a large table, the pictures of the mosaic, the profiles and the residuals show 30 rows and 30 columns.
    """

    _solution: TableSolution
    _offers = (*Result._offers, "seriation")

    @property
    def bases(self) -> pd.Series | None:
        """How many people were asked about each row of a tick-box question. It is None for other tables."""
        people = self._solution.respondents
        if people is None or people.rows is None or people.asked is None:
            return None
        return pd.Series(people.asked.astype(int), people.rows.view(), name="base")

    def project_rows(self, new: Data) -> Cloud:
        """Place new rows on the dimensions, as a `Cloud`. Columns are matched by label, and one row may be a Series."""
        return gathered(self._solution.projection(new, None, None), self._solution)

    def project_columns(self, new: Data) -> Cloud:
        """Place new columns in the same way, matching their rows by label."""
        return self._solution.project(new, 1)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """Rebuild the counts from the first `n_components` dimensions, by default all that were kept.

        With 0, it gives the counts that independence implies.
        """
        return self._reconstructed(n_components, self._solution.fitted)

    def seriation(self, dim: int = 1) -> pd.DataFrame:
        """Sort the rows and columns of the table along a dimension. A very large table comes back sparse."""
        table = in_order(self._solution, dim)
        values = table.dense() if np.prod(table.shape) <= DENSE_CELLS else table.cells.values * table.unit
        return as_frame(
            Cells(values.astype(np.int64) if table.whole and table.unit == 1 else values, table.rows, table.columns)
        )

    def plot_seriation(self, dim: int = 1, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the whole table in the order of a dimension."""
        from chimap.render.seriation import draw_seriation

        return draw_seriation(seriation_scene(self._solution, dim), ax, title)

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        if "seriation" in asked:
            table = self.seriation(asked["seriation"])
            sides = zip(self._solution.nouns, table.axes, strict=True)
            orders = [f"{nouns.capitalize()}: {listing(labels, 500)}." for nouns, labels in sides]
            section = Section("points", f"In the order of dimension {asked['seriation']}", orders, private=True)
            yield TestResult("seriation", table, [section], True)
        yield from super()._findings(asked, dims)

    def plot_mosaic(self, by: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw a mosaic with a band for each row, or with `by="columns"` for each column.

        A tile's area shows its count, and its shade shows its residual.
        """
        from chimap.render.mosaic import draw_mosaic

        return draw_mosaic(table_mosaic(self._solution.sample, by), ax, title)

    def plot_profiles(self, of: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the profiles of the "rows" or the "columns" as stacked bars, beside the average profile."""
        from chimap.render.charts import draw_profiles

        return draw_profiles(profile_scene(self._solution, of), ax, title)

    def plot_residuals(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw a heat map of the Pearson residuals, with rows and columns in the order of dimension 1."""
        from chimap.render.charts import draw_residuals

        return draw_residuals(heat_scene(self._solution), ax, title)

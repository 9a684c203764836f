"""What the analysis of a two-way table offers besides."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from chimap.engine import Cloud
from chimap.frames import Data
from chimap.labels import Side
from chimap.results.base import Result
from chimap.results.lazy import gathered
from chimap.scene.cells import heat_scene, profile_scene, table_mosaic
from chimap.solutions.table import TableSolution

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TableResult(Result):
    """The analysis of a table of counts. Of a large table, each picture of its cells shows 30 rows and 30 columns."""

    _solution: TableSolution

    @property
    def bases(self) -> pd.Series | None:
        """For tick-box questions: how many people were asked about each row."""
        people = self._solution.respondents
        if people is None or people.rows is None or people.asked is None:
            return None
        return pd.Series(people.asked.astype(int), people.rows.view(), name="base")

    def project_rows(self, new: Data) -> Cloud:
        """Place new rows, matching their columns by label. One row may be a Series."""
        return gathered(self._solution.projection(new, None, None), self._solution)

    def project_columns(self, new: Data) -> Cloud:
        """Place new columns, matching their rows by label. One column may be a Series."""
        return self._solution.project(new, 1)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """The counts that the first dimensions imply. With 0, those of independence."""
        return self._reconstructed(n_components, self._solution.fitted)

    def plot_mosaic(self, by: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw a band for each row, or column, with tiles whose area is the count and whose shade is the residual."""
        from chimap.render.mosaic import draw_mosaic

        return draw_mosaic(table_mosaic(self._solution.sample, by), ax, title)

    def plot_profiles(self, of: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the profiles of the rows, or of the columns, as stacked bars beside the average profile."""
        from chimap.render.charts import draw_profiles

        return draw_profiles(profile_scene(self._solution, of), ax, title)

    def plot_residuals(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw a heat map of the Pearson residuals, with rows and columns in the order of dimension 1."""
        from chimap.render.charts import draw_residuals

        return draw_residuals(heat_scene(self._solution), ax, title)

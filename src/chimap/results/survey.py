"""What the analysis of individuals offers besides."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from chimap.engine import Cloud
from chimap.frames import Data
from chimap.records.survey import Unseen
from chimap.results.base import Result
from chimap.results.lazy import gathered
from chimap.scene.layers import ColorBy
from chimap.scene.maps import individuals_scene, variables_scene
from chimap.scene.selection import Dims, Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SurveyResult(Result):
    """What the results of all analyses of individuals share."""

    def project_rows(self, new: Data, *, unseen: Unseen | None = None, row_labels: Hashable | None = None) -> Cloud:
        """Place new individuals on the dimensions, as a `Cloud`.

        Args:
            new: Their records, whose variables are matched by name. One individual may be a Series or a dict.
            unseen: A level that the analysis never saw is an error, unless this is "ignore".
            row_labels: The column that labels the individuals.
        """
        return gathered(self._solution.projection(new, unseen, row_labels), self._solution)

    def plot_individuals(
        self,
        dims: Dims = (1, 2),
        ax: Axes | None = None,
        *,
        color_by: ColorBy = None,
        ellipses: bool | None = None,
        title: str | None = None,
    ) -> Axes:
        """Draw the individuals as dots, or as a density when there are more than 5,000.

        Args:
            color_by: The name of an active or supplementary variable, or a Series of groups by label.
            ellipses: Whether to draw each group's concentration ellipse, which shows its spread and is not a confidence
                region. By default, they are drawn for up to 8 groups.
        """
        from chimap.render.maps import draw_map

        selection = Selection(color_by=color_by, ellipses=ellipses)
        return draw_map(individuals_scene(self._solution, dims, selection), ax, title)

    def plot_variables(self, dims: Dims = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw how closely each variable follows the dimensions, by η² or r². A PCA draws its correlation circle."""
        from chimap.render.maps import draw_map

        return draw_map(variables_scene(self._solution, dims), ax, title)

"""The plots and the report of a result. Matplotlib, Bokeh and Jinja load when one is first asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict, Unpack

from chimap.labels import Side
from chimap.layout import Section
from chimap.methods.scalings import Scaling
from chimap.methods.twoway import TableSolution
from chimap.results.core import Core, S
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.cells import heat_scene, profile_scene
from chimap.scene.groups import ColorBy
from chimap.scene.layers import Sites
from chimap.scene.maps import Regions, map_scene
from chimap.scene.mosaic import table_mosaic
from chimap.scene.selection import Dims, Selection, Show, SizeBy
from chimap.scene.surveys import individuals_scene, variables_scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PlotOptions(TypedDict, total=False):
    """The options of `Pictures.plot`."""

    dims: Dims
    scaling: Scaling
    show: Show | None
    size_by: SizeBy | None
    color_by: ColorBy
    top: int | None
    min_quality: float
    regions: Regions | None
    sites: Sites
    title: str | None
    font_size: float | None


class Pictures(Core[S]):
    """What every result can draw."""

    def plot(
        self,
        dims: Dims = (1, 2),
        scaling: Scaling = "symmetric",
        ax: Axes | None = None,
        *,
        show: Show | None = None,
        size_by: SizeBy | None = None,
        color_by: ColorBy = None,
        top: int | None = None,
        min_quality: float = 0.0,
        regions: Regions | None = None,
        sites: Sites = "lc",
        title: str | None = None,
        font_size: float | None = None,
    ) -> Axes:
        """Draw the map, with equal units and labels that keep clear of each other at any size.

        Args:
            dims: Two dimensions, or one. A result with only one is drawn along it.
            scaling: How rows and columns share the map. In a CCA, "colprincipal" is vegan's scaling 2.
            ax: Where to draw. By default, a new figure of the size of a slide.
            show: "rows", "columns" or "both". By default both, but only the categories in MCA and JCA.
            size_by: Let the area of a marker show its "mass", or its "contribution" to these dimensions.
            color_by: A Series or dict of groups by label; or, for individuals, the name of a variable.
            top: Draw only so many points of each kind: those that contribute most to these dimensions.
            min_quality: Draw only points whose quality in these dimensions is at least this share.
            regions: Confidence regions, from `bootstrap`.
            sites: In a CCA: linear combinations of the constraints ("lc"), or weighted averages of species ("wa").
            title: A heading above the map.
            font_size: Of the labels, in points. By default from 10 to 13, as room allows.
        """
        from chimap.render.maps import draw_map

        selection = Selection(show, size_by, color_by, top, min_quality, sites)
        return draw_map(map_scene(self._solution, dims, scaling, selection, regions), ax, title, font_size)

    def save_plot(self, path: str | os.PathLike[str], **options: Unpack[PlotOptions]) -> None:
        """Write the map as .svg with editable text, .pdf or .png, without pyplot. The options are those of `plot`."""
        from chimap.render.figure import Detached, save

        save(lambda: self.plot(ax=Detached(), **options), path, self._solution.inputs)  # type: ignore[arg-type]

    def plot_scree(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw each dimension's share of the inertia. For an MCA, these are the adjusted rates."""
        from chimap.render.charts import draw_scree

        return draw_scree(scree_scene(self._solution), ax, title)

    def plot_contributions(
        self, dim: int = 1, ax: Axes | None = None, *, show: Show | None = None, top: int = 15, title: str | None = None
    ) -> Axes:
        """Draw the points that make a dimension, on the side where they lie, with the average marked.

        Args:
            dim: The dimension, numbered from 1.
            ax: Where to draw. By default, a new figure.
            show: "rows", "columns" or "both". By default both, but never individuals.
            top: The most bars for each of the two.
            title: A heading above the picture.
        """
        from chimap.render.charts import draw_contributions

        return draw_contributions(contributions_scene(self._solution, dim, show, top), ax, title)

    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str | None = None,
        color_by: ColorBy = None,
        regions: Regions | None = None,
        extra: Iterable[Section] = (),
        individuals: bool = False,
    ) -> None:
        """Write one HTML file that works offline and prints, with an interactive map and all the tables.

        Args:
            path: The file to write.
            title: The page's heading. By default, it names the variables or the file that was read.
            color_by: Groups to colour on the map, as in `plot`.
            regions: Confidence regions, from `bootstrap`.
            extra: Further sections, such as those of a test or of clusters, each shown with its topic.
            individuals: Whether to name and list the individuals of a survey or a PCA. Otherwise they are only dots.
        """
        from chimap.render.report import write_report

        parts = tuple(extra.sections() if hasattr(extra, "sections") else extra)
        write_report(self._solution, path, title, color_by, regions, parts, individuals)


class TablePictures(Core[S]):
    """What the analysis of a table can draw besides. Of a large table, each shows 30 rows and 30 columns."""

    def plot_mosaic(
        self: Core[TableSolution], by: Side = "rows", ax: Axes | None = None, *, title: str | None = None
    ) -> Axes:
        """Draw a band for each row, or column, with tiles whose area is the count and whose shade is the residual."""
        from chimap.render.mosaic import draw_mosaic

        return draw_mosaic(table_mosaic(self._solution.held_table, self._solution.sample_size, by), ax, title)

    def plot_profiles(
        self: Core[TableSolution], of: Side = "rows", ax: Axes | None = None, *, title: str | None = None
    ) -> Axes:
        """Draw the profiles of the rows, or of the columns, as stacked bars beside the average profile."""
        from chimap.render.charts import draw_profiles

        return draw_profiles(profile_scene(self._solution, of), ax, title)

    def plot_residuals(self: Core[TableSolution], ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw a heat map of the Pearson residuals, with rows and columns in the order of dimension 1."""
        from chimap.render.charts import draw_residuals

        return draw_residuals(heat_scene(self._solution), ax, title)


class SurveyPictures(Core[S]):
    """What the analysis of individuals can draw besides."""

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
            dims: Two dimensions, or one.
            ax: Where to draw. By default, a new figure.
            color_by: The name of an active or supplementary variable, or a Series of groups by label.
            ellipses: Whether to draw each group's concentration ellipse, which shows its spread and is not a
                confidence region. By default, for up to 8 groups.
            title: A heading above the map.
        """
        from chimap.render.maps import draw_map

        return draw_map(individuals_scene(self._solution, dims, color_by, ellipses), ax, title)

    def plot_variables(self, dims: Dims = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw how closely each variable follows the dimensions: by η² and r², or in PCA's correlation circle."""
        from chimap.render.maps import draw_map

        return draw_map(variables_scene(self._solution, dims), ax, title)

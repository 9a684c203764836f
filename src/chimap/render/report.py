"""The report: one HTML file that works offline and prints."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import jinja2
from matplotlib.axes import Axes

from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.layout import Section, Topic, without_private
from chimap.render.charts import draw_residuals
from chimap.render.figure import Detached, rendered
from chimap.render.interactive import bokeh_script, interactive_map
from chimap.render.listings import full_tables
from chimap.render.maps import draw_map
from chimap.render.mosaic import draw_mosaic
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.captions import axis_title
from chimap.scene.cells import heat_scene, profile_scene
from chimap.scene.groups import groups_columns
from chimap.scene.maps import individuals_scene, map_scene
from chimap.scene.marks import MapScene
from chimap.scene.mosaic import table_mosaic
from chimap.scene.selection import MOST_DOTS, Selection, plane
from chimap.scene.style import ink_on, short
from chimap.scene.variables import variables_scene
from chimap.scene.view import PlotOptions, selection_of
from chimap.solutions.base import Solution
from chimap.solutions.table import TableSolution
from chimap.summary.sections import sections

CHARTED_DIMENSIONS, CHARTED_POINTS = 3, 8


class Picture(NamedTuple):
    """An SVG image. On a narrow screen it scrolls rather than shrink until it cannot be read."""

    title: str
    description: str
    address: str
    width: int

    @classmethod
    def of(cls, title: str, description: str, ax: Axes) -> Picture:
        address = "data:image/svg+xml;base64," + b64encode(rendered(ax, ".svg")).decode()
        return cls(title, description, address, round(ax.figure.bbox.width / ax.figure.dpi * 88))


def write_report(
    solution: Solution, path: FilePath, view: PlotOptions, extra: Sequence[Section], individuals: bool | None
) -> None:
    """Write the page whole or not at all. Rows that may not be shared are left out, or drawn only as a density."""
    check_suffix(path, (".html", ".htm"))
    with atomic(path, solution.inputs) as temporary:
        shared, named = solution.shared(individuals), solution.shares_rows(individuals)
        extra = list(extra) if named else without_private(extra)
        parts = [*sections(shared, max_points=1), *extra]
        topics = {topic: [section for section in parts if section.topic == topic] for topic in get_args(Topic)}
        topics["about"][0] = replace(topics["about"][0], title="")
        topics["points"] = [section for section in extra if section.topic == "points"]
        source = Path(solution.inputs[0]).name.strip("-") if len(solution.inputs) == 1 else ""
        page = _template().render(
            title=view.get("title") or short(shared.subject(), 125) or source or solution.title,
            method=solution.title,
            topics=topics,
            tables=full_tables(shared),
            scree=scree_scene(solution),
            **_maps(solution if solution.personal else shared, view, named),
            **_cells(shared),
        )
        temporary.write_text(page, encoding="utf-8", errors="replace")


@cache
def _template() -> jinja2.Template:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("chimap.render", "page"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters["ink"] = ink_on
    return pages.get_template("report.html")


def _maps(solution: Solution, view: PlotOptions, named: bool) -> dict[str, object]:
    dims, scaling, regions = view.get("dims", (1, 2)), view.get("scaling", "symmetric"), view.get("regions")
    # A sample of chunks varies a little in size, and must stay small enough to be drawn as dots.
    options = replace(selection_of(view), individuals=named, most_rows=MOST_DOTS - 100)
    if not (shown := plane(solution, dims)):
        return {}

    def picture(title: str, scene: MapScene) -> Picture:
        labelled = sum(len(marks.layer) for marks in scene.marks if not marks.layer.anonymous)
        size = None if labelled > 35 or len(scene.axes) == 1 else (10, 6.5)
        return Picture.of(title, scene.caption, draw_map(scene, Detached(size), None, view.get("font_size")))

    more = []
    if solution.personal:
        more.append(picture("Variables", variables_scene(solution, dims)))
        if not solution.rows_withheld:
            groups = None if groups_columns(solution, options.color_by) else options.color_by
            people = Selection(color_by=groups, individuals=named)
            more.append(picture("Individuals", individuals_scene(solution, dims, people)))
    charted = sorted({*range(min(len(solution.eigenvalues), CHARTED_DIMENSIONS)), *shown})
    return {
        "still": picture("The map", map_scene(solution, dims, scaling, options, regions)),
        "map": interactive_map(solution, shown, scaling, options, regions),
        "bokeh": bokeh_script(),
        "more_maps": more,
        "contributions": [
            (axis_title(solution.inertias()[0], dim), contributions_scene(solution, dim + 1, None, CHARTED_POINTS))
            for dim in charted
        ],
    }


def _cells(solution: Solution) -> dict[str, object]:
    """The pictures of the table itself, where there is one and it is what the dimensions describe."""
    if not isinstance(solution, TableSolution) or not solution.maps_table or solution.table is None:
        return {}
    mosaic, heat = table_mosaic(solution.table, solution.sample_size, "rows"), heat_scene(solution)
    return {
        "mosaic": Picture.of("Mosaic", mosaic.caption, draw_mosaic(mosaic, Detached())),
        "heat": Picture.of("Residuals", heat.caption, draw_residuals(heat, Detached())),
        "profiles": profile_scene(solution, "rows"),
    }

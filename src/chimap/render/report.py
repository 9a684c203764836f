"""The report: one HTML file that works offline and prints."""

from __future__ import annotations

import os
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_args

import jinja2
from matplotlib.axes import Axes

from chimap.errors import InputError
from chimap.files.output import atomic, check_suffix
from chimap.layout import Section, Topic
from chimap.methods.cca import CCASolution
from chimap.methods.solution import Solution
from chimap.methods.twoway import TableSolution
from chimap.render.charts import draw_residuals
from chimap.render.figure import Detached, as_svg
from chimap.render.interactive import bokeh_script, interactive_map
from chimap.render.listings import full_tables
from chimap.render.maps import draw_map
from chimap.render.mosaic import draw_mosaic
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.captions import axis_title
from chimap.scene.cells import heat_scene, profile_scene
from chimap.scene.groups import ColorBy, groups_columns
from chimap.scene.maps import Regions, map_scene
from chimap.scene.marks import MapScene
from chimap.scene.mosaic import table_mosaic
from chimap.scene.selection import MOST_DOTS, Selection
from chimap.scene.style import ink_on, short
from chimap.scene.surveys import individuals_scene, variables_scene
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
        address = f"data:image/svg+xml;base64,{b64encode(as_svg(ax)).decode()}"
        return cls(title, description, address, round(ax.figure.bbox.width / ax.figure.dpi * 88))


def write_report(
    solution: Solution,
    path: str | os.PathLike[str],
    title: str | None,
    color_by: ColorBy,
    regions: Regions | None,
    extra: Sequence[Section],
    individuals: bool,
) -> None:
    """Write the page whole or not at all. Unless `individuals`, respondents are nameless dots and nothing more."""
    check_suffix(path, (".html", ".htm"))
    for section in extra:
        if not isinstance(section, Section):
            raise InputError(f"extra takes the `sections` of tests and clusters, not a {type(section).__name__}.")
    with atomic(path, solution.inputs) as temporary:
        # The base class keeps the Burt table, from which the reading takes its strongest pairings.
        listed = Solution.without_rows(solution) if solution.personal and not individuals else solution
        found = [*sections(listed, max_points=20), *extra]
        topics = {topic: [section for section in found if section.topic == topic] for topic in get_args(Topic)}
        topics["about"][0] = replace(topics["about"][0], title="")
        topics["points"] = [section for section in extra if section.topic == "points"]
        page = _template().render(
            title=title or _subject(solution) or solution.title,
            method=solution.title,
            topics=topics,
            tables=full_tables(listed),
            scree=scree_scene(solution),
            **_maps(solution, color_by, regions, individuals),
            **_cells(solution),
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


def _subject(solution: Solution) -> str:
    """The two variables of a table, or else the file that was read."""
    if isinstance(solution, TableSolution):
        names = [margin and margin.labels.name for margin in solution.margins]
        if all(names):
            return " by ".join(map(short, names))
    return Path(solution.inputs[0]).name if len(solution.inputs) == 1 else ""


def _maps(solution: Solution, color_by: ColorBy, regions: Regions | None, named: bool) -> dict[str, Any]:
    kept = len(solution.eigenvalues)
    if not kept:
        return {}

    def picture(title: str, scene: MapScene) -> Picture:
        labelled = sum(len(marks.layer) for marks in scene.marks if not marks.layer.anonymous)
        size = None if labelled > 35 or len(scene.axes) == 1 else (10, 6.5)
        return Picture.of(title, scene.caption, draw_map(scene, Detached(size)))

    # A sample of chunks varies a little in size, and must stay small enough to be drawn as dots.
    options = Selection(color_by=color_by, name_individuals=named, most_rows=MOST_DOTS - 100)
    more = []
    if solution.personal:
        more.append(picture("Variables", variables_scene(solution, (1, 2))))
        if not solution.rows_withheld:
            groups = None if groups_columns(solution, color_by) else color_by
            more.append(picture("Individuals", individuals_scene(solution, (1, 2), groups, None, named=named)))
    return {
        "still": picture("The map", map_scene(solution, (1, 2), "symmetric", options, regions)),
        "map": interactive_map(solution, options, regions),
        "bokeh": bokeh_script(),
        "more_maps": more,
        "contributions": [
            (axis_title(solution, dim), contributions_scene(solution, dim + 1, None, CHARTED_POINTS))
            for dim in range(min(kept, CHARTED_DIMENSIONS))
        ],
    }


def _cells(solution: Solution) -> dict[str, Any]:
    """The pictures of the table itself, where there is one and it is what the dimensions describe."""
    if not isinstance(solution, TableSolution) or isinstance(solution, CCASolution) or solution.table is None:
        return {}
    mosaic, heat = table_mosaic(solution.table, solution.sample_size, "rows"), heat_scene(solution)
    return {
        "mosaic": Picture.of("Mosaic", mosaic.caption, draw_mosaic(mosaic, Detached())),
        "heat": Picture.of("Residuals", heat.caption, draw_residuals(heat, Detached())),
        "profiles": profile_scene(solution, "rows"),
    }

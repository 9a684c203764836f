"""The report: one HTML file that works offline and prints."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import NamedTuple, get_args

import jinja2
from matplotlib.axes import Axes

from chimap.errors import refuse_unused
from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.inference.arch import is_arch
from chimap.layout import Section, Topic, without_private
from chimap.render.interactive import for_reader, interactive_map, page_view
from chimap.render.maps import draw_map
from chimap.render.paper import NewFigure
from chimap.render.pictures import rendered
from chimap.render.seriation import draw_seriation
from chimap.render.tables import counts_table, full_tables
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.captions import axis_titles
from chimap.scene.cells import SHADES, heat_scene, profile_scene, table_mosaic
from chimap.scene.layers import groups_columns
from chimap.scene.maps import individuals_scene, side_scene, variables_scene
from chimap.scene.marks import MapScene
from chimap.scene.selection import Selection
from chimap.scene.seriation import seriation_scene
from chimap.scene.style import ink_on, short
from chimap.scene.view import MapView, PlotOptions
from chimap.solutions import Solution
from chimap.solutions.display import Plane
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
    solution: Solution, path: FilePath, options: PlotOptions, extra: Sequence[Section], individuals: bool | None
) -> None:
    """Write the page whole or not at all. Rows that may not be shared are left out, or drawn only as a density."""
    check_suffix(path, (".html", ".htm"))
    refuse_unused("a picture or a slide", **{name: options.get(name) for name in ("size", "dpi", "template")})
    with atomic(path, solution.inputs) as temporary:
        shared, named = solution.shared(individuals), solution.shares_rows(individuals)
        extra = list(extra) if named else without_private(extra)
        # The reading and the map of a survey need its individuals, and name none of them.
        view = page_view(solution if solution.personal else shared, options, named)
        told = view.reading()
        parts = [own.for_reader() for own in (*sections(shared, max_points=1, told=told), *extra)]
        topics = {topic: [section for section in parts if section.topic == topic] for topic in get_args(Topic)}
        topics["reading"] = [section for section in topics["reading"] if section.title != "Reading"]
        topics["points"] = [section.for_reader() for section in extra if section.topic == "points"]
        source = Path(solution.inputs[0]).name.strip("-") if len(solution.inputs) == 1 else ""
        page = template("report.html").render(
            title=options.get("title") or short(shared.subject(), 125) or _as_heading(source) or solution.title,
            method=solution.title,
            source=source,
            told=for_reader(told),
            topics=topics,
            counts=counts_table(shared),
            tables=full_tables(shared),
            scree=scree_scene(solution),
            **_maps(view, named),
            **_cells(shared),
        )
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _as_heading(name: str) -> str:
    words = re.sub(r"[_\W]+", " ", name.partition(".")[0]).strip()
    return words[:1].upper() + words[1:]


def inline_map(solution: Solution) -> str:
    """The interactive map for a notebook, in a frame of its own. Nothing if it would take a pass over the data."""
    if not len(solution.eigenvalues) or not (solution.rows_in_memory or solution.rows_withheld):
        return ""
    page = template("inline.html").render(map=interactive_map(page_view(solution, {}, solution.shares_rows(None)), 3))
    frame = 'title="Map" sandbox="allow-scripts allow-downloads" style="width:100%;height:680px;border:0"'
    return f'<iframe {frame} srcdoc="{escape(page)}"></iframe>'


def template(name: str) -> jinja2.Template:
    return _pages().get_template(name)


@cache
def _pages() -> jinja2.Environment:
    loader = jinja2.PackageLoader("chimap.render", "page")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": False}
    pages.filters["ink"] = ink_on
    pages.globals["shades"] = SHADES
    return pages


def _maps(view: MapView, named: bool) -> dict[str, object]:
    solution, shown = view.solution, view.dims
    if not shown:
        return {}

    def picture(title: str, scene: MapScene) -> Picture:
        size = None if scene.named_count > 35 or len(scene.axes) == 1 else (280, 180)
        return Picture.of(title, scene.caption, draw_map(scene, NewFigure(size), None, view.options.get("font_size")))

    more, dims, colours = [], [dim + 1 for dim in shown], view.selection.color_by
    for own in solution.side_maps():
        more.append(picture(own.title, side_scene(own, dims if max(dims) <= len(own.inertias.eigenvalues) else (1, 2))))
    if solution.personal:
        more.append(picture("Variables", variables_scene(solution, dims)))
        if not solution.rows_withheld:
            people = Selection(color_by=None if groups_columns(solution, colours) else colours, individuals=named)
            more.append(picture("Individuals", individuals_scene(solution, dims, people)))
    charted = sorted({*range(min(len(solution.eigenvalues), CHARTED_DIMENSIONS)), *shown})
    titles = [axis_titles(solution.inertias()[0], Plane([dim]))[0] for dim in charted]
    charts = [contributions_scene(solution, dim + 1, None, CHARTED_POINTS) for dim in charted]
    return {
        "still": picture("The map", view.scene()),
        "map": interactive_map(view),
        "more_maps": more,
        "contributions": list(zip(titles, charts, strict=True)),
    }


def _seriation(solution: TableSolution) -> Picture | None:
    """For a table of sites or graves, and for any that the other pictures cut short."""
    if not len(solution.eigenvalues) or (
        max(solution.shape) <= 30 and solution.sampling.name != "rows" and not is_arch(solution)
    ):
        return None
    scene = seriation_scene(solution, 1)
    return Picture.of("The table in the order of dimension 1", scene.caption, draw_seriation(scene, NewFigure()))


def _cells(solution: Solution) -> dict[str, object]:
    """The pictures of the table itself, where there is one and it is what the dimensions describe."""
    if not isinstance(solution, TableSolution) or not solution.maps_table or solution.table is None:
        return {}
    return {
        "mosaic": table_mosaic(solution.sample, "rows"),
        "seriation": _seriation(solution),
        "heat": heat_scene(solution),
        "profiles": profile_scene(solution, "rows"),
    }

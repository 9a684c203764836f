"""The report: one HTML file that works offline and prints."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import jinja2
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from chimap.engine import Vector, largest
from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.layout import Grid, Section, Topic, without_private
from chimap.render.charts import draw_residuals
from chimap.render.figure import Detached, rendered
from chimap.render.interactive import bokeh_script, interactive_map
from chimap.render.maps import draw_map
from chimap.render.mosaic import draw_mosaic
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.captions import axis_title
from chimap.scene.cells import heat_scene, profile_scene, table_mosaic
from chimap.scene.layers import groups_columns
from chimap.scene.maps import PlotOptions, individuals_scene, map_scene, selection_of, variables_scene
from chimap.scene.marks import MapScene
from chimap.scene.selection import MOST_DOTS, Selection, plane
from chimap.scene.style import ink_on, short
from chimap.solutions import Solution, ValueTable
from chimap.solutions.table import TableSolution
from chimap.summary.sections import sections
from chimap.summary.sheets import sheets

CHARTED_DIMENSIONS, CHARTED_POINTS = 3, 8
MOST_LINES, MOST_DIMENSIONS = 300, 5
_SHORT = {"contribution": "ctr", "principal": "coord", "v_test": "v", "eta2": "η²", "r2": "r²"}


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
        # The reading and the map of a survey need its individuals, and name none of them.
        shown = solution if solution.personal else shared
        parts = [*sections(shared, max_points=1, read=shown), *extra]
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
            **_maps(shown, view, named),
            **_cells(shared),
        )
        temporary.write_text(page, encoding="utf-8", errors="replace")


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("chimap.render", "page")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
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
    mosaic, heat = table_mosaic(solution.sample, "rows"), heat_scene(solution)
    return {
        "mosaic": Picture.of("Mosaic", mosaic.caption, draw_mosaic(mosaic, Detached())),
        "heat": Picture.of("Residuals", heat.caption, draw_residuals(heat, Detached())),
        "profiles": profile_scene(solution, "rows"),
    }


def full_tables(solution: Solution) -> list[Section]:
    """One section for each sheet."""
    tables, rows = sheets(solution), solution.held_rows
    if rows is not None and all(table.name != "rows" for table in tables):
        frame = rows.take(rows.leading(plane(solution, (1, 2)), MOST_LINES)).to_frame()
        tables.append(ValueTable("rows", frame, solution.row_set(rows).title))
    return [
        _table(title, frame, solution.row_count if name == "rows" else len(frame))
        for name, frame, title, _ in tables
        if frame.size
    ]


def _table(title: str, frame: pd.DataFrame, count: int) -> Section:
    """`frame` holds some or all of `count` lines."""
    frame = frame.select_dtypes(["number", "bool"])
    parts = [str(column).rpartition("_") for column in frame.columns]
    dims = np.array([int(tail) if tail.isdigit() else 0 for _, _, tail in parts])
    # Standard coordinates follow from the principal ones, and would push the rest off a printed page.
    wanted = (dims <= MOST_DIMENSIONS) & np.array([head != "standard" for head, _, _ in parts])
    order = np.flatnonzero(wanted)[np.argsort(dims[wanted], kind="stable")]
    cuts = [f"the first {MOST_DIMENSIONS} of {dims.max():,} dimensions"] * bool(dims.max() > MOST_DIMENSIONS)
    values = frame.to_numpy(float)[:, order]
    lines = np.arange(len(frame))
    if count > MOST_LINES:
        leading = frame.filter(regex="^contribution_[12]$")
        if not leading.shape[1]:
            leading = frame.filter(regex="_[12]$") ** 2
        lines = np.sort(largest(leading.to_numpy().sum(axis=1), MOST_LINES)) if leading.shape[1] else lines[:MOST_LINES]
        cuts.append(f"the {MOST_LINES} of {count:,} lines that matter most to dimensions 1 and 2")
    columns = [_written(values[lines, at], str(frame.columns[column])) for at, column in enumerate(order)]
    rows = list(zip(map(short, frame.index[lines]), *columns, strict=True))
    header = [
        f"{_SHORT.get(parts[at][0], parts[at][0])} {dims[at]}" if dims[at] else str(frame.columns[at]).replace("_", " ")
        for at in order
    ]
    breaks = (np.flatnonzero(np.diff(dims[order], prepend=-1)) + 1).tolist()
    footnote = f"Shown: {'; '.join(cuts)}. The workbook and write_rows give the rest." if cuts else ""
    return Section("points", title, grid=Grid(["", *header], rows, breaks), footnote=footnote)


def _written(values: Vector, name: str) -> list[str]:
    """A column with one number of decimals, enough for the size of its numbers."""
    size = float(np.nanmax(abs(values), initial=0))
    decimals = max(3, 2 - int(np.floor(np.log10(size or 1)))) + 2 * (name == "eigenvalue")
    if name.startswith("v_test") or "percentage" in name or name == "cumulative":
        decimals = 2
    form = f"z.{decimals}f" if decimals <= 7 and size < 1e7 else "z.3g"
    return ["" if np.isnan(value) else format(value, form) for value in values.tolist()]

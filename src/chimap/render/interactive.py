"""The report's interactive map: a Bokeh figure, and the scene of each choice of dimensions and scaling."""

from contextlib import suppress
from itertools import combinations
from typing import Any, get_args

import numpy as np
from bokeh.embed import json_item
from bokeh.models import (
    BoxZoomTool,
    ColumnDataSource,
    HoverTool,
    PanTool,
    Plot,
    Range1d,
    SaveTool,
    WheelZoomTool,
    ZoomInTool,
    ZoomOutTool,
)
from bokeh.models.annotations.geometry import Span
from bokeh.plotting import figure
from bokeh.resources import Resources

from chimap.engine import Matrix, Vector
from chimap.errors import InputError
from chimap.inference.associations import partners
from chimap.render import placement
from chimap.scene.captions import SCALING_NAMES
from chimap.scene.layers import Layer
from chimap.scene.maps import Outlines, arranged
from chimap.scene.marks import Curve, MapScene
from chimap.scene.selection import Selection, select
from chimap.scene.style import INK, MUTED, RULE, STROKES
from chimap.solutions import Solution
from chimap.solutions.display import SCALINGS, Scaling
from chimap.wording import text

MOST_DIMENSIONS, WITH_REGIONS = 5, 3
MOST_CORNERS = 40
_COSTS = ("CROSSING", "STRIKE", "AMBIGUITY", "UNLABELLED", "HOPELESS", "TANGLE")


class _Pool:
    """Views share most of their lists, so each distinct list is stored once and named by its position."""

    def __init__(self) -> None:
        self.lists: list[list[object]] = []
        self._positions: dict[bytes, int] = {}

    def add(self, values: Vector, digits: int = 5) -> int:
        if (key := values.tobytes()) not in self._positions:
            self._positions[key] = len(self.lists)
            self.lists.append(_rounded(values, digits))
        return self._positions[key]


def _rounded(values: Matrix, digits: int) -> list[object]:
    decimals = digits - int(np.ceil(np.log10(abs(values).max(initial=0) or 1)))
    rounded: list[object] = np.round(values, decimals).tolist()
    return rounded


def interactive_map(
    solution: Solution, first: list[int], scaling: Scaling, options: Selection, regions: Outlines | None
) -> dict[str, object]:
    """Everything that the page's script needs, in the types of JSON. It opens on the `first` plane and `scaling`."""
    count, flat = min(len(solution.eigenvalues), MOST_DIMENSIONS if regions is None else WITH_REGIONS), len(first) == 1
    planes = [list(dims) for dims in combinations(range(count), len(first))]
    planes += [first] * (first not in planes)
    layers, remarks = select(solution, first, options)
    pool, views = _Pool(), []
    for dims in planes:
        scenes = [_scene(solution, layers, remarks, dims, name, regions) for name in get_args(Scaling)]
        views.append(
            {
                "name": " and ".join(str(dim + 1) for dim in dims),
                "axes": scenes[0].axes,
                "facts": [_facts(layer, dims, pool) for layer in layers],
                "scalings": [_view(scene, pool) for scene in scenes],
            }
        )
    return {
        "figure": json_item(_figure(flat=flat)),
        "layers": [_described(solution, layer) for layer in layers],
        "planes": views,
        "scalings": list(SCALING_NAMES.values()),
        "opening": [planes.index(first), list(SCALINGS).index(scaling)],
        "lists": pool.lists,
        "strokes": {kind: stroke._asdict() for kind, stroke in STROKES.items()},
        "placement": {
            "directions": placement.DIRECTIONS[: 2 if flat else None].round(3).tolist(),
            "reaches": placement.REACHES.tolist(),
            **{name.lower(): getattr(placement, name) for name in _COSTS},
            **({"ambiguity": 0} if flat else {}),
        },
    }


def bokeh_script() -> str:
    """BokehJS itself, as script elements."""
    return Resources(mode="inline", components=["bokeh"], log_level="warn").render_js()


def _scene(
    solution: Solution,
    layers: list[Layer],
    remarks: list[str],
    dims: list[int],
    scaling: Scaling,
    regions: Outlines | None,
) -> MapScene:
    if regions is not None and max(dims) > 1:
        # The regions may cover fewer dimensions than the map offers.
        with suppress(InputError):
            return arranged(solution, layers, remarks, dims, scaling, regions)
        remarks, regions = [*remarks, "There are no regions for these dimensions."], None
    return arranged(solution, layers, remarks, dims, scaling, regions)


def _view(scene: MapScene, pool: _Pool) -> dict[str, object]:
    marks = [
        {
            "x": pool.add(part.xy[:, 0]),
            "y": pool.add(part.xy[:, 1]),
            "anchor": pool.add((part.xy if part.anchors is None else part.anchors)[:, 0]),
            "opacity": pool.add(part.opacity, 2),
            "priority": None if part.layer.anonymous else pool.add(part.priority),
            "rays": bool(part.rays),
        }
        for part in scene.marks
    ]
    return {"caption": scene.caption, "marks": marks, "curves": list(map(_curve, scene.curves))}


def _curve(curve: Curve) -> list[object]:
    xy = curve.xy
    if curve.kind in ("density", "region", "concentration") and len(xy) > MOST_CORNERS:
        xy = xy[np.linspace(0, len(xy) - 1, MOST_CORNERS).round().astype(int)]
    return [curve.kind, curve.colour, curve.owner, *_rounded(xy.T, 4)]


def _facts(layer: Layer, dims: list[int], pool: _Pool) -> dict[str, int]:
    """The shares that hovering shows, by name."""
    cloud, shares = layer.cloud, {}
    if layer.anonymous:
        return {}
    if cloud.masses is not None:
        if layer.role == "active" and cloud.masses.sum() < 1 + 1e-9:
            shares["Mass"] = cloud.masses
        shares |= {f"Contribution to {dim + 1}": cloud.contributions([dim])[:, 0] for dim in dims}
    if (shown := cloud.qualities_in(dims)) is not None:
        shares["Quality here"] = shown
    return {name: pool.add(values) for name, values in shares.items()}


def _described(solution: Solution, layer: Layer) -> dict[str, object]:
    palette, colours = np.unique(layer.colours, return_inverse=True)
    shapes, forms = np.unique(layer.shapes, return_inverse=True)
    described: dict[str, object] = {
        "name": layer.name,
        "role": layer.role,
        "keys": [key._asdict() for key in layer.keys],
        "palette": palette.tolist(),
        "colours": colours.tolist(),
        "shapes": shapes.tolist(),
        "forms": forms.tolist(),
        "sizes": layer.sizes.round(1).tolist(),
        "minor": layer.minor.astype(int).tolist(),
    }
    if layer.anonymous:
        return described
    paired = layer.role == "active" and layer.positions is not None
    return described | {
        "texts": [layer.text(at) for at in range(len(layer))],
        "labels": [text(label)[:300] for label in layer.cloud.labels],
        "partners": partners(solution, layer.side, np.asarray(layer.positions)) if paired else None,
    }


def _figure(*, flat: bool) -> Plot:
    """Empty glyphs, whose named sources the script fills."""
    wheel = WheelZoomTool(zoom_on_axis=False, modifiers={"ctrl": True})
    plot: Any = figure(
        name="map",
        sizing_mode="stretch_both",
        x_range=Range1d(start=-1, end=1),
        y_range=Range1d(start=-1, end=1),
        tools=[PanTool(), BoxZoomTool(match_aspect=True), wheel, ZoomInTool(), ZoomOutTool(), SaveTool(filename="map")],
        toolbar_location="above",
        outline_line_color=RULE,
        min_border=4,
    )
    plot.toolbar.update(logo=None, active_scroll=wheel)
    plot.grid.visible, plot.yaxis.visible = False, not flat
    for axis in (plot.xaxis[0], plot.yaxis[0]):
        axis.update(axis_label=" ", axis_label_text_font_style="normal", axis_label_text_color=INK)
        axis.update(axis_line_color=RULE, major_tick_line_color=RULE, minor_tick_line_color=None, major_tick_in=0)
        axis.major_label_text_color = MUTED
    plot.add_layout(Span(location=0, dimension="height", line_color=RULE, level="underlay"))
    plot.add_layout(Span(location=0, dimension="width", line_color=RULE, level="underlay", visible=not flat))

    def source(name: str, columns: str) -> ColumnDataSource:
        return ColumnDataSource({column: [] for column in columns.split()}, name=name)

    stroke = {"line_color": "colour", "line_alpha": "alpha", "line_width": "width"}
    areas = source("areas", "x y colour alpha width fill")
    plot.patches("x", "y", fill_color="colour", fill_alpha="fill", source=areas, **stroke)
    plot.multi_line("x", "y", source=source("lines", "x y colour alpha width"), **stroke)
    look = {
        "size": "size",
        "marker": "shape",
        "angle": "angle",
        "color": "colour",
        "fill_alpha": "fill",
        "line_alpha": "edge",
    }
    columns = "x y size shape angle colour fill edge"
    plot.scatter("x", "y", source=source("dots", columns), **look)
    points = plot.scatter("x", "y", source=source("points", f"{columns} tip"), line_width=1.5, **look)
    matches = source("found", "x y")
    plot.scatter("x", "y", size=22, fill_color="#ffd43b", fill_alpha=0.35, line_color=INK, source=matches)
    plot.multi_line("x", "y", source=source("leaders", "x y colour alpha width"), **stroke)
    texts = source("labels", "x y text colour alpha style size plate")
    fonts = {"text_color": "colour", "text_alpha": "alpha", "text_font_style": "style", "text_font_size": "size"}
    fonts |= {"background_fill_color": "#ffffff", "background_fill_alpha": "plate"}
    plot.text("x", "y", "text", text_baseline="middle", source=texts, **fonts)
    # The script builds each tip from escaped text.
    plot.add_tools(HoverTool(renderers=[points], tooltips="@tip{safe}", visible=False, attachment="vertical"))
    return plot

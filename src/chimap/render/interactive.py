"""The report's interactive map: the scene of each choice of dimensions and scaling."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.errors import InputError
from chimap.inference.associations import partners
from chimap.labels import spelling
from chimap.notes import Note
from chimap.render import placement
from chimap.render.label_plan import FULLEST, MOST_LABELS
from chimap.render.tables import heading, is_share
from chimap.scene.captions import SCALING_NAMES
from chimap.scene.layers import Layer
from chimap.scene.marks import Curve, MapScene
from chimap.scene.selection import MOST_DOTS
from chimap.scene.style import OUTLINES, STROKES
from chimap.scene.view import MapView
from chimap.solutions import Solution
from chimap.solutions.display import Scaling
from chimap.summary import sheets
from chimap.summary.reading import Interpretation
from chimap.wording import printable, text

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
    near = np.round(values, decimals)
    rounded: list[object] = (near.astype(int) if (near == np.rint(near)).all() and decimals > 0 else near).tolist()
    return rounded


def interactive_map(view: MapView, most: int = MOST_DIMENSIONS, *, whole: bool = True) -> dict[str, object]:
    """Everything that the page's script needs, in the types of JSON. It offers the first so many dimensions.

    Unless `whole`, it holds only the opening scene, and the page must ask for any other.
    """
    solution, first, options = view.solution, view.dims, view.options
    count, flat = min(len(solution.eigenvalues), most, WITH_REGIONS if "regions" in options else most), len(first) == 1
    planes = [list(dims) for dims in combinations(range(count), len(first))]
    planes += [first] * (first not in planes)
    layers, remarks = view.layers(planes)
    pool, views = _Pool(), list[dict[str, object]]()
    for dims in planes:
        if not whole and dims != first:
            views.append({"dims": [dim + 1 for dim in dims]})
            continue
        names = solution.scalings if whole else [view.scaling]
        scenes = {name: _scene(view, layers, remarks, dims, name) for name in names}
        drawn = [marks.layer for marks in scenes[view.scaling].marks]
        views.append(
            {
                "dims": [dim + 1 for dim in dims],
                "facts": [_facts(layer, dims, pool) for layer in layers],
                "minor": [pool.add(layer.minor.astype(float)) for layer in drawn],
                "sizes": [pool.add(layer.sizes, 3) for layer in drawn],
                "scalings": [_packed(scenes[name], pool) if name in scenes else None for name in solution.scalings],
            }
        )
    plain = (str, int, float, list, tuple, dict)
    return {
        "layers": [_described(view, layer) for layer in layers],
        "planes": views,
        "scalings": {name: SCALING_NAMES[name] for name in solution.scalings},
        "opening": [planes.index(first), solution.scalings.index(view.scaling)],
        "lists": pool.lists,
        "options": sheets.plain(
            {name: own for name, own in sorted(options.items()) if isinstance(own, plain) and name != "color_by"}
        ),
        "strokes": {kind: stroke._asdict() for kind, stroke in STROKES.items()},
        "outlines": OUTLINES,
        "placement": placement_rules(flat=flat),
    }


def placement_rules(*, flat: bool) -> dict[str, object]:
    """The candidate places and the costs, for the page's own search."""
    return {
        "directions": placement.DIRECTIONS[: 2 if flat else None].round(3).tolist(),
        "reaches": placement.REACHES.tolist(),
        **{name.lower(): getattr(placement, name) for name in _COSTS},
        **({"ambiguity": 0} if flat else {}),
        "most": MOST_LABELS,
        "fullest": FULLEST,
    }


def _scene(view: MapView, layers: list[Layer], remarks: list[str], dims: list[int], scaling: Scaling) -> MapScene:
    if "regions" in view.options and max(dims) > 1:
        # The regions may cover fewer dimensions than the map offers.
        with suppress(InputError):
            return view.arranged(layers, remarks, dims, scaling)
        return view.arranged(
            layers, [*remarks, "There are no regions for these dimensions."], dims, scaling, regions=False
        )
    return view.arranged(layers, remarks, dims, scaling)


def _packed(scene: MapScene, pool: _Pool) -> dict[str, object]:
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
    return {"axes": scene.axes, "caption": scene.caption, "marks": marks, "curves": list(map(_curve, scene.curves))}


def _curve(curve: Curve) -> list[object]:
    xy = curve.xy
    if curve.kind in ("density", "region", "concentration") and len(xy) > MOST_CORNERS:
        xy = xy[np.linspace(0, len(xy) - 1, MOST_CORNERS).round().astype(int)]
    return [curve.kind, curve.colour, curve.owner, *_rounded(xy.T, 4)]


def _facts(layer: Layer, dims: list[int], pool: _Pool) -> list[tuple[str, int, bool]]:
    """What a card shows: the name of each figure as the tables give it, its list, and whether it is a share."""
    cloud, figures = layer.cloud, {}
    if layer.anonymous or layer.placed is not None:
        return []
    if layer.points and layer.points.at_correlations:
        return [(heading(f"correlation_{dim + 1}"), pool.add(cloud.coordinates[:, dim]), False) for dim in dims]
    if cloud.masses is not None and layer.role == "active" and cloud.masses.sum() < 1 + 1e-9:
        figures["mass"] = cloud.masses
    for dim in dims:
        figures[f"principal_{dim + 1}"] = cloud.coordinates[:, dim]
        if cloud.masses is not None and layer.role == "active":
            figures[f"contribution_{dim + 1}"] = cloud.contributions([dim])[:, 0]
        if cloud.qualities is None and (quality := cloud.qualities_in([dim])) is not None:
            figures[f"cos2_{dim + 1}"] = quality
    return [(heading(name), pool.add(values), is_share(name)) for name, values in figures.items()]


def _described(view: MapView, layer: Layer) -> dict[str, object]:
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
        "keyed": layer.keyed.tolist(),
    }
    if layer.anonymous:
        return described
    paired = layer.role == "active" and layer.positions is not None
    name, pinned = view.styling.name, np.zeros((0, 2)) if layer.pinned is None else layer.pinned
    return described | {
        "texts": layer.shown,
        "labels": [printable(name(label, layer.side) or text(label))[:1000] for label in layer.cloud.labels],
        "names": None if layer.is_trail else [f"{layer.side_name}: {spelling(own)}" for own in layer.cloud.labels],
        "pinned": {int(at): pinned[at].tolist() for at in np.flatnonzero(layer.is_pinned)},
        "partners": partners(view.solution, layer.side, np.asarray(layer.positions), name) if paired else None,
    }


def for_reader(told: Interpretation) -> Interpretation:
    """With no advice on options."""

    def plain(words: str) -> str:
        return words.for_reader() if isinstance(words, Note) else words

    return told._replace(evidence=plain(told.evidence), directions=list(map(plain, told.directions)))


def page_view(solution: Solution, options: Mapping[str, object], named: bool) -> MapView:
    """The view for the map of a page, which shows single individuals only if they may be `named`."""
    # A sample of chunks varies a little in size, and must stay small enough to be drawn as dots.
    return MapView.of(solution, options, individuals=named, most_rows=MOST_DOTS - 100)

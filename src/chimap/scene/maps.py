"""The maps of a solution: its layers in a plane and a scaling, with any regions; its individuals; its variables."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, NumericCloud, Vector
from chimap.errors import InputError
from chimap.labels import Side
from chimap.scene import captions, trails
from chimap.scene.crowds import CIRCLE, Crowd
from chimap.scene.layers import Layer, Look, layer_of, with_group_means
from chimap.scene.marks import Curve, MapScene, Marks, as_interval, dot_plot, on_lines
from chimap.scene.selection import (
    MOST_DRAWN,
    PROMINENT,
    Dims,
    Selection,
    Show,
    SizeBy,
    dimensions_of,
    emphasised,
    plane,
    select,
    thinned,
)
from chimap.scene.style import INK, NEUTRAL, PALETTE, SHAPES, SIDES, SUPPLEMENTARY
from chimap.solutions import Inertias, Solution
from chimap.solutions.display import SCALINGS, Factors, Plane, PointSet, Scaling, SideMap, scaled
from chimap.summary.reading import dimension_words

MOST_ARROWS = 60


class Outlines(Protocol):
    """Regions around points, such as those that `bootstrap` returns."""

    @property
    def caption(self) -> str: ...

    def outlines(self, side: Side, dims: tuple[int, int], scaling: Scaling) -> Mapping[Hashable, Matrix]:
        """A closed curve for each label, in the units of the map."""

    def intervals(self, side: Side, dim: int, scaling: Scaling) -> Mapping[Hashable, tuple[float, float]]:
        """The lowest and highest coordinate for each label."""


EMPTY = MapScene((), (), captions.NO_DIMENSIONS)


def arranged(
    solution: Solution,
    layers: list[Layer],
    remarks: list[str],
    plane: Plane,
    scaling: Scaling,
    regions: Outlines | None,
    regions_for: Show = "both",
) -> MapScene:
    """Put layers on a plane, or along one dimension."""
    dims = plane.dims
    places = [
        own.placed(dims, scaling)[own.positions]
        if own.placed
        else _coordinates(solution, own, own.cloud, scaling)[:, dims]
        for own in layers
    ]
    sides = {own.side: own for layer in layers if (own := layer.points) and own.name in ("rows", "columns")}
    sentences = captions.scaling_sentences(solution, scaling, sides, flat=len(dims) == 1) if sides else []
    essential = sentences[:1]
    if arrows := [at for at, layer in enumerate(layers) if layer.role == "arrows"]:
        others = [layer for layer in layers if layer.role != "arrows"]
        reached = [_coordinates(solution, own, own.crowd.cloud if own.crowd else own.cloud, scaling) for own in others]
        stretch = _stretch(np.vstack([places[at] for at in arrows]), [xy[:, dims] for xy in reached])
        places = [xy * stretch if at in arrows else xy for at, xy in enumerate(places)]
        sentences.append(captions.arrow_reading(layers[arrows[0]].points, stretch))
        essential += sentences[-1:] * (stretch != 1)
    marks, biplot = [], len(sides) == 2 and not any(layer.points and layer.points.explanatory for layer in layers)
    for layer, xy in zip(layers, on_lines(places) if len(dims) == 1 else places, strict=True):
        standard = biplot and SCALINGS[scaling][layer.side].singular == 0 and layer.role == "active"
        rays = layer.role == "arrows" or (standard and not layer.anonymous and len(layer) <= MOST_ARROWS)
        priority = (layer.role in ("arrows", "means") and len(layer) <= PROMINENT) + layer.cloud.importance(dims)
        marks.append(Marks(layer, xy, _opacity(layer, dims, len(sides) == 2), priority, rays))
    curves = _chains(marks) if len(dims) == 2 else []
    if curves:
        sentences.append("Lines join ordered levels.")
    for owner, part in enumerate(marks if len(dims) == 2 else ()):
        if part.layer.is_trail:
            reach = float(np.ptp(np.vstack(places), axis=0).max())
            curves += (Curve(*line, owner) for line in trails.arrows(part.layer, part.xy, reach))
    if any(np.ptp(part.opacity[~part.layer.minor]) > 0.1 for part in marks if not part.layer.minor.all()):
        sentences.append("Fainter points are less well shown here.")
    if len(dims) == 2 and any(part.dense for part in marks):
        mixed = "" if marks[0].layer.groups is None else ", and colours mix where groups overlap"
        sentences.append(f"Darker shading means more individuals{mixed}.")
    for owner, part in enumerate(marks):
        if (crowd := part.layer.crowd) is not None:
            unit = Cloud(pd.RangeIndex(1), np.ones((1, len(crowd.cloud.eigenvalues))), crowd.cloud.eigenvalues)
            factors = _coordinates(solution, part.layer, unit, scaling)[0, dims]
            curves += _crowd_curves(crowd, part, owner, dims, factors)
            sentences += crowd.sentences(dims)
    if regions is not None and (around := _regions(marks, regions, dims, scaling, regions_for)):
        curves += around
        sentences.append(regions.caption)
        essential.append(regions.caption.partition(",")[0] + ".")
    if plane.turn != 1:
        marks = [replace(own, xy=own.xy @ plane.axes) for own in marks]
        curves = [own._replace(xy=own.xy @ plane.axes) for own in curves]
        turn = [f"The plane of {dimension_words(dims)} is turned by {np.angle(plane.turn, deg=True):.0f}°."]
        remarks = [*remarks, *turn * (len(dims) == 2)]
    remarks = [*captions.joint_fit(solution.inertias()[0]), *remarks]
    scene = _scene_of(solution.inertias()[0], plane, marks, " ".join([*sentences, *remarks]), curves)
    return replace(scene, brief=" ".join([*essential, *remarks]))


def _scene_of(inertias: Inertias, plane: Plane, marks: list[Marks], caption: str, curves: list[Curve]) -> MapScene:
    """With the titles of its axes; and along one dimension, with what makes it a dot plot."""
    if len(plane.dims) == 1:
        marks, curves = dot_plot(marks, curves)
        caption += " Heights only keep the points apart."
    return MapScene(marks, captions.axis_titles(inertias, plane), caption, curves)


def _coordinates(solution: Solution, layer: Layer, cloud: Cloud, scaling: str) -> Matrix:
    """Of a cloud that is scaled as a layer is."""
    if layer.points is None or not layer.points.at_correlations:
        count = max(len(solution.columns), 1) if layer.side else solution.row_count
        return scaled(cloud, scaling, layer.side, 1 / count)
    # So scaled, a species projects on an arrow at its weighted average of the constraint (ter Braak 1986).
    power = 1 - SCALINGS[scaling][1].singular if layer.points.arrows == "biplot" else 0
    return np.asarray(cloud.coordinates * solution.eigenvalues ** (power / 2))


def _crowd_curves(crowd: Crowd, means: Marks, owner: int, dims: list[int], factors: Vector) -> list[Curve]:
    """`factors` turn principal coordinates into those of the map."""
    flat = len(dims) == 1
    contours = crowd.contours(dims) if crowd.hidden and not flat else ()
    curves = [Curve(xy * factors, NEUTRAL, "density", owner) for xy in contours]
    if crowd.ellipses or (crowd.hidden and flat):
        for xy, colour, place in zip(crowd.concentrations(dims), means.layer.colours, means.xy, strict=True):
            curve = Curve(xy * factors, colour, "concentration", owner)
            curves.append(as_interval(curve, place[1]) if flat else curve)
    return curves


def _stretch(tips: Matrix, others: list[Matrix]) -> float:
    """A round factor that makes arrows about as long as the other points lie far out."""
    longest = np.linalg.norm(tips, axis=1).max()
    reach = max((np.quantile(np.linalg.norm(xy, axis=1), 0.95) for xy in others), default=0.0)
    if not (longest and reach) or 0.6 < reach / longest < 1.5:
        return 1.0
    return float(f"{reach / longest:.1g}")


def _opacity(layer: Layer, dims: list[int], accompanied: bool) -> Vector:
    """Points that these dimensions show badly are faint. So is a backdrop, the more so if `accompanied` by others."""
    shown = None if layer.minor.all() else layer.cloud.qualities_in(dims)
    if shown is None:
        return np.where(layer.minor, 0.3 if accompanied else 0.55, 1.0)
    # In a survey no category has a high quality, so the best ones set the standard.
    good = min(0.6, max(0.7 * shown.max(), 0.2))
    return np.where(layer.minor, 0.3, 0.25 + 0.75 * np.clip(shown / good, 0, 1))


def _chains(marks: list[Marks]) -> list[Curve]:
    curves = []
    for owner, part in enumerate(marks):
        if (chains := part.layer.chains) is not None and not part.layer.is_trail:
            for number in np.unique(chains[chains >= 0]):
                if len(at := np.flatnonzero(chains == number)) > 1:
                    curves.append(Curve(part.xy[at], part.layer.colours[at[0]], "chain", owner))
    return curves


def _regions(marks: list[Marks], regions: Outlines, dims: list[int], scaling: Scaling, sides: Show) -> list[Curve]:
    if not all(hasattr(regions, name) for name in ("outlines", "intervals", "caption")):
        raise InputError("bad_regions", kind=type(regions).__name__)
    curves, shapes = [], dict[int, Mapping[Hashable, Any]]()
    for owner, part in enumerate(marks):
        layer = part.layer
        if layer.role not in ("active", "supplementary") or layer.anonymous or sides not in ("both", layer.side_name):
            continue
        if layer.side not in shapes:
            if len(dims) == 1:
                shapes[layer.side] = regions.intervals(layer.side_name, dims[0] + 1, scaling)
            else:
                shapes[layer.side] = regions.outlines(layer.side_name, (dims[0] + 1, dims[1] + 1), scaling)
        for at in np.flatnonzero(~layer.minor).tolist():
            if (shape := shapes[layer.side].get(layer.cloud.labels[at])) is not None and np.isfinite(shape).all():
                curve = Curve(np.asarray(shape), layer.colours[at], "region", owner)
                low, high = np.min(shape, axis=0), np.max(shape, axis=0)
                if (abs((low + high) / 2 - part.xy[at, : len(dims)]) > (high - low) / 50 + 1e-9).any():
                    raise InputError("foreign_regions")
                curves.append(curve if len(dims) == 2 else as_interval(curve, part.xy[at, 1]))
    return curves


def individuals_scene(solution: Solution, dims: Dims, options: Selection) -> MapScene:
    """The individuals in principal coordinates, with the mean and the concentration ellipse of each group."""
    if options.ellipses and options.color_by is None:
        raise InputError("ellipses_need_groups")
    if not (shown := plane(solution, dims)):
        return EMPTY
    sized = options.individuals and solution.row_count < 2_000 and np.ptp(solution.rows.mass.to_numpy()) > 0
    size_by: SizeBy | None = "mass" if sized else None
    layers, remarks = select(solution, shown, replace(options, show="rows", size_by=size_by))
    if layers[0].groups is not None:
        layers = with_group_means(solution, layers, options.ellipses, hidden=False)
    return arranged(solution, emphasised(layers, shown, size_by), remarks, Plane(shown), "symmetric", None)


def _unscaled(layers: list[Layer], dims: list[int]) -> list[Marks]:
    """Layers at their own coordinates."""
    places = [layer.cloud.coordinates[:, dims] for layer in layers]
    return [
        Marks(layer, xy, np.where(layer.minor, 0.3, 1.0), layer.cloud.importance(dims), layer.role == "arrows")
        for layer, xy in zip(layers, on_lines(places) if len(dims) == 1 else places, strict=True)
    ]


def side_scene(side_map: SideMap, dims: Dims) -> MapScene:
    """One of a method's own further maps."""
    if not (shown := dimensions_of(len(side_map.inertias.eigenvalues), dims)):
        return EMPTY
    layers = []
    for at, own in enumerate(side_map.sets):
        look: Look = "supplementary" if own.role == "supplementary" else "active"
        colour, shape = (SIDES if look == "active" else SUPPLEMENTARY)[own.side], ("circle", "triangle")[own.side]
        if side_map.spokes and at:
            colour, shape = PALETTE[(at - 1) % len(PALETTE)], SHAPES[(at + 1) % len(SHAPES)]
        elif side_map.spokes:
            colour, shape = INK, "circle"
        layer = Layer.of(own.title, look, own.side, own.cloud, colour, shape)
        layer = replace(layer, anonymous=True) if at and side_map.spokes else layer
        layers.append(thinned(layer.take(own.cloud.leading(shown, MOST_DRAWN)), shown))
    marks = _unscaled(layers, shown)
    curves = [
        Curve(np.array(ends), layers[at].colours[0], "chain", at)
        for at in range(1, len(layers) * side_map.spokes)
        for ends in zip(marks[0].xy, marks[at].xy, strict=True)
    ]
    return _scene_of(side_map.inertias, Plane(shown), marks, side_map.caption, curves)


def variables_scene(solution: Solution, dims: Dims) -> MapScene:
    """How closely each variable follows each dimension."""
    if not (shown := plane(solution, dims)):
        return EMPTY
    numbers = [points for points in solution.point_sets() if points.cloud.kind == "numbers" and len(points.cloud)]
    factors = solution.factors
    layers, caption = (
        _squared_fits(solution, factors, numbers)
        if factors and factors.active_count
        else _correlations(solution, numbers)
    )
    layers = [thinned(layer, shown) for layer in layers if len(layer)]
    circle = layers[0].role == "arrows" and len(shown) == 2
    if circle:
        caption += " Arrows that reach the circle are fully shown; among those, a small angle means a high correlation."
    curves = [Curve(CIRCLE, NEUTRAL, "guide", 0)] * circle
    return _scene_of(solution.inertias()[0], Plane(shown), _unscaled(layers, shown), caption, curves)


def _correlations(solution: Solution, numbers: list[PointSet]) -> tuple[list[Layer], str]:
    layers = []
    for points in numbers:
        correlations = NumericCloud.of(points.cloud).correlation.to_numpy()
        cloud = Cloud(points.cloud.labels, correlations, solution.eigenvalues)
        layers.append(layer_of(solution, replace(points, cloud=cloud)))
    return layers, "Each variable lies at its correlations with the dimensions."


def _squared_fits(solution: Solution, factors: Factors, numbers: list[PointSet]) -> tuple[list[Layer], str]:
    def layer(name: str, role: Look, frame: pd.DataFrame, colour: str, shape: str) -> Layer:
        return Layer.of(name, role, 1, Cloud(frame.index, frame.to_numpy(), solution.eigenvalues), colour, shape)

    (fit, caption), active = solution.variable_fit(), factors.active_count
    layers = [
        layer("Categorical variables", "active", fit.iloc[:active], SIDES[1], "triangle"),
        layer("Supplementary variables", "supplementary", fit.iloc[active:], SUPPLEMENTARY[1], "diamond"),
    ]
    for points in numbers:
        role: Look = "active" if points.role == "active" else "supplementary"
        layers.append(layer(points.title, role, points.cloud.principal**2, SIDES[0], "circle"))
    return layers, caption + " A numeric variable lies at r², its squared correlation." * bool(numbers)

"""The map of a solution: its layers in a plane and a scaling, with any regions."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, Literal, Protocol

import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.errors import InputError, check_choice
from chimap.methods.cca import CCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.scalings import SCALINGS, scaled
from chimap.methods.solution import Solution
from chimap.scene import captions
from chimap.scene.layers import Layer
from chimap.scene.lines import as_interval, dot_plot, on_lines
from chimap.scene.marks import Curve, MapScene, Marks
from chimap.scene.selection import PROMINENT, Dims, Selection, importance, plane, quality, select

MOST_ARROWS = 60


class Regions(Protocol):
    """Regions around points, such as those that `bootstrap` returns."""

    @property
    def caption(self) -> str: ...

    def outlines(self, side: Literal["rows", "columns"], dims: tuple[int, int], scaling: Any) -> Mapping[Any, Matrix]:
        """A closed curve for each label, in the units of the map."""

    def intervals(self, side: Literal["rows", "columns"], dim: int, scaling: Any) -> Mapping[Any, tuple[float, float]]:
        """The lowest and highest coordinate for each label."""


EMPTY = MapScene((), (), captions.NO_DIMENSIONS)


def map_scene(solution: Solution, dims: Dims, scaling: str, options: Selection, regions: Regions | None) -> MapScene:
    """The map of any solution."""
    check_choice("scaling", scaling, SCALINGS)
    if not (shown := plane(solution, dims)):
        return EMPTY
    return arranged(solution, *select(solution, shown, options), shown, scaling, regions)


def arranged(
    solution: Solution, layers: list[Layer], remarks: list[str], dims: list[int], scaling: str, regions: Regions | None
) -> MapScene:
    """Put layers on one or two dimensions, given by position."""
    places = [_coordinates(solution, layer, scaling)[:, dims] for layer in layers]
    sides = sorted({layer.side for layer in layers if layer.role == "active" or isinstance(solution, PCASolution)})
    observed = any(layer.name.endswith("WA scores") for layer in layers)
    sentences = captions.reading(solution, scaling, sides, flat=len(dims) == 1, observed=observed) if sides else []
    for at, layer in enumerate(layers):
        if layer.role == "arrows":
            stretch = _stretch(places[at], [xy for other, xy in zip(layers, places, strict=True) if other is not layer])
            places[at] = places[at] * stretch
            sentences.append(captions.arrow_reading(solution, stretch))
    marks = []
    for layer, xy in zip(layers, on_lines(places) if len(dims) == 1 else places, strict=True):
        standard = SCALINGS[scaling][layer.side].singular == 0 and len(sides) == 2 and layer.role == "active"
        rays = standard and not layer.anonymous and not isinstance(solution, CCASolution) and len(layer) <= MOST_ARROWS
        lead = {"arrows": 1.0, "means": 1.0}.get(layer.role, 0.0) * (len(layer) <= PROMINENT)
        priority = lead + importance(layer.cloud, dims)
        marks.append(Marks(layer, xy, _opacity(layer, dims, len(sides) == 2), priority, rays or layer.role == "arrows"))
    curves = _chains(marks) if len(dims) == 2 else []
    if curves:
        sentences.append("Lines join ordered levels.")
    if any(np.ptp(part.opacity[~part.layer.minor]) > 0.1 for part in marks if not part.layer.minor.all()):
        sentences.append("Fainter points are less well shown here.")
    if len(dims) == 2 and any(part.dense for part in marks):
        mixed = "" if marks[0].layer.groups is None else ", and colours mix where groups overlap"
        sentences.append(f"Darker shading means more individuals{mixed}.")
    if regions is not None and (around := _regions(marks, regions, dims, scaling)):
        curves += around
        sentences.append(regions.caption)
    caption = " ".join([*sentences, *captions.joint_fit(solution), *remarks])
    return scene_of(solution, dims, marks, caption, curves)


def scene_of(solution: Solution, dims: list[int], marks: list[Marks], caption: str, curves: list[Curve]) -> MapScene:
    """With the titles of its axes; and along one dimension, with what makes it a dot plot."""
    if len(dims) == 1:
        marks, curves = dot_plot(marks, curves)
        caption += " Heights only keep the points apart."
    return MapScene(marks, [captions.axis_title(solution, dim) for dim in dims], caption, curves)


def _coordinates(solution: Solution, layer: Layer, scaling: str) -> Matrix:
    if layer.role != "arrows" or isinstance(solution, PCASolution):
        count = len(solution.columns) if layer.side else solution.row_count
        return scaled(layer.cloud, scaling, layer.side, 1 / count)
    # So scaled, a species projects on an arrow at its weighted average of the constraint (ter Braak 1986).
    power = 1 - SCALINGS[scaling][1].singular if isinstance(solution, CCASolution) else 0
    return np.asarray(layer.cloud.coordinates * solution.eigenvalues ** (power / 2))


def _stretch(tips: Matrix, others: list[Matrix]) -> float:
    """A round factor that makes arrows about as long as the other points lie far out."""
    longest = np.linalg.norm(tips, axis=1).max()
    reach = max((np.quantile(np.linalg.norm(xy, axis=1), 0.95) for xy in others), default=0.0)
    if not (longest and reach) or 0.6 < reach / longest < 1.5:
        return 1.0
    return float(f"{reach / longest:.1g}")


def _opacity(layer: Layer, dims: list[int], accompanied: bool) -> Vector:
    shown = None if layer.minor.all() else quality(layer.cloud, dims)
    if shown is None:
        return np.where(layer.minor, 0.3 if accompanied else 0.55, 1.0)
    # In a survey no category has a high quality, so the best ones set the standard.
    good = min(0.6, max(0.7 * shown.max(), 0.2))
    return np.where(layer.minor, 0.3, 0.25 + 0.75 * np.clip(shown / good, 0, 1))


def _chains(marks: list[Marks]) -> list[Curve]:
    curves = []
    for owner, part in enumerate(marks):
        if (chains := part.layer.chains) is not None:
            for number in np.unique(chains[chains >= 0]):
                if len(at := np.flatnonzero(chains == number)) > 1:
                    curves.append(Curve(part.xy[at], part.layer.colours[at[0]], "chain", owner))
    return curves


def _regions(marks: list[Marks], regions: Regions, dims: list[int], scaling: str) -> list[Curve]:
    if not all(hasattr(regions, name) for name in ("outlines", "intervals", "caption")):
        raise InputError(f"regions takes what bootstrap returns, not a {type(regions).__name__}.")
    curves, found = [], dict[int, Mapping[Hashable, Any]]()
    for owner, part in enumerate(marks):
        layer = part.layer
        if layer.role not in ("active", "supplementary") or layer.anonymous:
            continue
        if layer.side not in found:
            side: Literal["rows", "columns"] = "columns" if layer.side else "rows"
            found[layer.side] = (
                regions.intervals(side, dims[0] + 1, scaling)
                if len(dims) == 1
                else regions.outlines(side, (dims[0] + 1, dims[1] + 1), scaling)
            )
        for at in np.flatnonzero(~layer.minor):
            if (shape := found[layer.side].get(layer.cloud.labels[at])) is not None and np.isfinite(shape).all():
                curve = Curve(np.asarray(shape), layer.colours[at], "region", owner)
                low, high = np.min(shape, axis=0), np.max(shape, axis=0)
                if (abs((low + high) / 2 - part.xy[at, : len(dims)]) > (high - low) / 50 + 1e-9).any():
                    raise InputError(
                        "These regions do not lie round this map's points, so they come from another result, "
                        "or from before a flip. Call bootstrap on this result."
                    )
                curves.append(curve if len(dims) == 2 else as_interval(curve, part.xy[at, 1]))
    return curves

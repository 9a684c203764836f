"""The map of the variables."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from chimap.engine.cloud import Cloud, NumericCloud
from chimap.scene.crowds import CIRCLE
from chimap.scene.layers import Layer, Look, layer_of
from chimap.scene.lines import on_lines
from chimap.scene.maps import EMPTY, scene_of
from chimap.scene.marks import Curve, MapScene, Marks
from chimap.scene.selection import Dims, plane, thinned
from chimap.scene.style import NEUTRAL, SIDES, SUPPLEMENTARY
from chimap.solutions.base import Solution
from chimap.solutions.display import Factors, PointSet


def variables_scene(solution: Solution, dims: Dims) -> MapScene:
    """How closely each variable follows each dimension."""
    if not (shown := plane(solution, dims)):
        return EMPTY
    numbers, factors = [own for own in solution.point_sets() if own.cloud.kind == "numbers"], solution.factors
    layers, caption = (
        _squares(solution, factors, numbers) if factors and factors.active_count else _circle(solution, numbers)
    )
    layers = [thinned(layer, shown) for layer in layers if len(layer)]
    places = [layer.cloud.coordinates[:, shown] for layer in layers]
    marks = [
        Marks(layer, xy, np.where(layer.minor, 0.3, 1.0), layer.cloud.importance(shown), layer.role == "arrows")
        for layer, xy in zip(layers, on_lines(places) if len(shown) == 1 else places, strict=True)
    ]
    circle = layers[0].role == "arrows" and len(shown) == 2
    if circle:
        caption += " Arrows that reach the circle are fully shown; among those, a small angle means a high correlation."
    curves = [Curve(CIRCLE, NEUTRAL, "guide", 0)] * circle
    return scene_of(solution, shown, marks, caption, curves)


def _circle(solution: Solution, numbers: list[PointSet]) -> tuple[list[Layer], str]:
    layers = []
    for own in numbers:
        correlations = NumericCloud.of(own.cloud).correlation.to_numpy()
        layers.append(
            layer_of(solution, replace(own, cloud=Cloud(own.cloud.labels, correlations, solution.eigenvalues)))
        )
    return layers, "Each variable lies at its correlations with the dimensions."


def _squares(solution: Solution, factors: Factors, numbers: list[PointSet]) -> tuple[list[Layer], str]:
    def layer(name: str, role: Look, frame: pd.DataFrame, colour: str, shape: str) -> Layer:
        return Layer.of(name, role, 1, Cloud(frame.index, frame.to_numpy(), solution.eigenvalues), colour, shape)

    (fit, caption), active = solution.variable_fit(), factors.active_count
    layers = [
        layer("Categorical variables", "active", fit.iloc[:active], SIDES[1], "triangle"),
        layer("Supplementary variables", "supplementary", fit.iloc[active:], SUPPLEMENTARY[1], "diamond"),
    ]
    for own in numbers:
        role: Look = "active" if own.role == "active" else "supplementary"
        layers.append(layer(own.title, role, own.cloud.principal**2, SIDES[0], "circle"))
    return layers, caption + " A numeric variable lies at r², its squared correlation." * bool(numbers)

"""The maps of individuals and of variables."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, ratio
from chimap.engine.cloud import Cloud
from chimap.errors import InputError
from chimap.methods.famd import FAMDSolution
from chimap.methods.mca import MCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.solution import Solution
from chimap.methods.surveys import SurveySolution
from chimap.scene.groups import ColorBy
from chimap.scene.layers import Layer, Role
from chimap.scene.lines import as_interval, on_lines
from chimap.scene.maps import EMPTY, arranged, scene_of
from chimap.scene.marks import Curve, MapScene, Marks
from chimap.scene.selection import Dims, Selection, importance, plane, select, thinned
from chimap.scene.style import NEUTRAL, SIDES, SUPPLEMENTARY

_ANGLES = np.linspace(0, 2 * np.pi, 121)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SPREAD = "the spread of individuals, not confidence"
_CONCENTRATION = (
    f"Bars are concentration intervals, two standard deviations either side of each group's mean: they show {_SPREAD}.",
    f"Concentration ellipses each hold about 86% of a normally spread group: they show {_SPREAD} regions for its mean.",
)


def individuals_scene(
    solution: Solution, dims: Dims, color_by: ColorBy, ellipses: bool | None, *, named: bool = True
) -> MapScene:
    """The individuals in principal coordinates, with the mean and the concentration ellipse of each group."""
    if ellipses and color_by is None:
        raise InputError("Concentration ellipses are drawn around groups. Name the groups in color_by.")
    if not (shown := plane(solution, dims)):
        return EMPTY
    counted = isinstance(solution, SurveySolution) and solution.roles.weight is not None and solution.row_count < 2_000
    options = Selection("rows", "mass" if counted else None, color_by, name_individuals=named)
    layers, remarks = select(solution, shown, options)
    people = layers[0]
    if people.groups is None:
        return arranged(solution, layers, remarks, shown, "symmetric", None)
    cloud, masses = people.cloud, np.asarray(people.cloud.masses)
    members = [np.flatnonzero(people.groups == at) for at in range(len(people.keys))]
    centres = np.array([np.average(cloud.coordinates[at], axis=0, weights=masses[at]) for at in members])
    labels = pd.Index([key.name for key in people.keys])
    means = Layer.of("Mean of a group", "means", 0, Cloud(labels, centres, cloud.eigenvalues), NEUTRAL, "diamond")
    means = replace(means, colours=np.array([key.colour for key in people.keys]), sizes=1.6 * means.sizes)
    scene = arranged(solution, [*layers, means], remarks, shown, "symmetric", None)
    if not (len(members) <= 8 if ellipses is None else ellipses):
        return scene
    curves = []
    for at, key, centre, place in zip(members, people.keys, centres[:, shown], scene.marks[-1].xy, strict=True):
        departures = cloud.coordinates[at][:, shown] - centre
        variances, axes = np.linalg.eigh(departures.T * masses[at] @ departures / masses[at].sum())
        radii = 2 * np.sqrt(np.maximum(variances, 0))
        if len(shown) == 1:
            curves.append(as_interval(Curve(centre + radii * [-1, 1], key.colour, "interval", 0), place[1]))
        else:
            curves.append(Curve(centre + _CIRCLE * radii @ axes.T, key.colour, "concentration", 0))
    return replace(scene, curves=curves, caption=f"{scene.caption} {_CONCENTRATION[len(shown) - 1]}")


def variables_scene(solution: Solution, dims: Dims) -> MapScene:
    """How closely each variable follows each dimension."""
    if not (shown := plane(solution, dims)):
        return EMPTY
    layers, caption = _variable_layers(solution)
    layers = [thinned(layer, shown) for layer in layers if len(layer)]
    places = [layer.cloud.coordinates[:, shown] for layer in layers]
    marks = [
        Marks(layer, xy, np.where(layer.minor, 0.3, 1.0), importance(layer.cloud, shown), layer.role == "arrows")
        for layer, xy in zip(layers, on_lines(places) if len(shown) == 1 else places, strict=True)
    ]
    circle = isinstance(solution, PCASolution) and len(shown) == 2
    if circle:
        caption += " Arrows that reach the circle are fully shown; among those, a small angle means a high correlation."
    curves = [Curve(_CIRCLE, NEUTRAL, "guide", 0)] * circle
    return scene_of(solution, shown, marks, caption, curves)


def _variable_layers(solution: Solution) -> tuple[list[Layer], str]:
    def layer(name: str, role: Role, labels: pd.Index, values: Matrix, colour: str, shape: str) -> Layer:
        return Layer.of(name, role, 1, Cloud(labels, values, solution.eigenvalues), colour, shape)

    if isinstance(solution, PCASolution):
        correlations = solution.columns.correlation.to_numpy()
        arrows = layer("Variables", "arrows", solution.columns.labels, correlations, SIDES[1], "arrow")
        return [arrows], "Each variable lies at its correlations with the dimensions."
    assert isinstance(solution, SurveySolution)
    names, active, numeric = solution.names, len(solution.active_variables), None
    caption = "Each variable lies at its η²: the share of a dimension's variance that its categories explain."
    if isinstance(solution, MCASolution):
        values, numeric = solution.eta2, solution.numeric
    elif isinstance(solution, FAMDSolution):
        values, numeric = solution.r2[len(solution.numeric) :], solution.numeric
    else:
        inertias = np.asarray(solution.columns.masses)[:, None] * solution.columns.coordinates**2
        values = ratio(np.add.reduceat(inertias, solution.offsets[:-1]), solution.eigenvalues)
        caption = "Each variable lies at its contribution: the share of a dimension that its categories make."
    layers = [
        layer("Categorical variables", "active", names[:active], values[:active], SIDES[1], "triangle"),
        layer("Supplementary variables", "supplementary", names[active:], values[active:], SUPPLEMENTARY[1], "diamond"),
    ]
    if numeric:
        role: Role = "active" if isinstance(solution, FAMDSolution) else "supplementary"
        name = "Numeric variables" if role == "active" else "Supplementary numbers"
        layers.append(layer(name, role, numeric.labels, numeric.coordinates**2, SIDES[0], "circle"))
        caption += " A numeric variable lies at r², its squared correlation."
    return layers, caption

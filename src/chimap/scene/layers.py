"""The sets of points that each method puts on its map, before any scaling."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from chimap.engine.arrays import Vector
from chimap.engine.cloud import Cloud
from chimap.files.levels import MISSING
from chimap.methods.cca import CCASolution
from chimap.methods.famd import FAMDSolution
from chimap.methods.mca import MCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.solution import Solution
from chimap.methods.surveys import SurveySolution
from chimap.records.variables import category_index
from chimap.scene.style import INK, PALETTE, SIDES, SUPPLEMENTARY, Key, short

Role: TypeAlias = Literal["active", "supplementary", "arrows", "means"]
Sites: TypeAlias = Literal["lc", "wa"]

DIAMETER = 7.0
"""Of an ordinary marker, in points."""
MOST_KEYS = 30
_SHAPES = ("triangle", "inverted_triangle", "plus")
_PER_POINT = ("positions", "texts", "colours", "shapes", "sizes", "minor", "chains", "groups")


@dataclass(frozen=True, eq=False)
class Layer:
    """Points of one kind, and the look of each."""

    name: str
    role: Role
    side: int
    cloud: Cloud
    total: int
    """How many points of this kind there are, drawn or not."""
    keys: tuple[Key, ...]
    colours: Vector
    shapes: Vector
    sizes: Vector
    minor: Vector
    """Which points are a backdrop, which labels may cover."""
    positions: Vector | None = None
    """In the solution's own cloud. None for a sample, and for points that are not active."""
    texts: Vector | None = None
    """Labels that differ from the cloud's own."""
    chains: Vector | None = None
    """Points that share a number from 0 up are joined by a line, in order."""
    groups: Vector | None = None
    """For each point, its position in `keys`, where the user grouped them."""
    anonymous: bool = False

    @classmethod
    def of(cls, name: str, role: Role, side: int, cloud: Cloud, colour: str, shape: str) -> Self:
        """Points that all look alike."""
        count = len(cloud)
        return cls(
            name,
            role,
            side,
            cloud,
            count,
            (Key(name, colour, shape, role == "supplementary"),),
            np.full(count, colour),
            np.full(count, shape),
            np.full(count, DIAMETER),
            np.zeros(count, bool),
            np.arange(count) if role == "active" else None,
        )

    def __len__(self) -> int:
        return len(self.cloud)

    def take(self, which: Vector) -> Self:
        """The points at some positions."""
        kept = {name: value[which] for name in _PER_POINT if (value := getattr(self, name)) is not None}
        return replace(self, cloud=self.cloud.take(which), **kept)

    def text(self, at: int) -> str:
        """The label of a point, as a map shows it."""
        return short(self.cloud.labels[at] if self.texts is None else self.texts[at])


def side_name(solution: Solution, side: int, cloud: Cloud) -> str:
    """The variable and its part, as in "Hair (rows)", since both sides may have a "Brown"."""
    noun, variable = solution.nouns[side], cloud.labels.name
    if variable is None or solution.personal or short(variable).casefold() in ("", noun, noun[:-1]):
        return noun.capitalize()
    return f"{short(variable, 40)} ({noun})"


def row_layers(solution: Solution, rows: Cloud, sites: Sites = "lc") -> list[Layer]:
    """`rows` are the active rows, or a sample of them."""
    name = side_name(solution, 0, rows)
    if isinstance(solution, CCASolution):
        name += f", {sites.upper()} scores"
        if sites == "wa" and solution.rows_wa is not None:
            rows = replace(solution.rows_wa, masses=rows.masses)
    active = Layer.of(name, "active", 0, rows, SIDES[0], "circle")
    if len(rows) != solution.row_count:
        active = replace(active, total=solution.row_count, positions=None)
    return [active, *_supplementary(solution, 0, solution.supplementary_rows)]


def column_layers(solution: Solution) -> list[Layer]:
    """The columns, categories or variables, and what is drawn with them."""
    if isinstance(solution, PCASolution):
        return [Layer.of("Variables", "arrows", 1, solution.columns, SIDES[1], "arrow")]
    if isinstance(solution, SurveySolution):
        layers = _category_layers(solution)
        if isinstance(solution, FAMDSolution):
            layers.append(Layer.of("Numeric variables", "arrows", 1, solution.numeric, INK, "arrow"))
        return layers
    active = Layer.of(side_name(solution, 1, solution.columns), "active", 1, solution.columns, SIDES[1], "triangle")
    return [active, *_supplementary(solution, 1, solution.supplementary_columns)]


def constraint_layers(solution: CCASolution) -> list[Layer]:
    """Arrows for the numeric constraints, and centroids for the levels of the others."""
    predictors, layers = solution.predictors, []
    numeric = np.array([name not in predictors.categorical for name in predictors.names])[
        predictors.terms[predictors.conditions :]
    ]
    if numeric.any():
        layers.append(Layer.of("Numeric constraints", "arrows", 1, solution.biplot.take(numeric), INK, "arrow"))
    if solution.centroids is not None:
        layers.append(Layer.of("Centroids of levels", "means", 0, solution.centroids, SUPPLEMENTARY[0], "square"))
    return layers


def _supplementary(solution: Solution, side: int, cloud: Cloud | None) -> list[Layer]:
    if not cloud:
        return []
    name, shape = f"Supplementary {solution.nouns[side]}", ("square", "diamond")[side]
    return [Layer.of(name, "supplementary", side, cloud, SUPPLEMENTARY[side], shape)]


def _category_layers(solution: SurveySolution) -> list[Layer]:
    """Coloured by variable, with the levels of an ordered variable joined."""
    variables, labels = solution.variables, category_index(solution.variables)
    owners = np.repeat(np.arange(len(variables)), np.diff(solution.offsets))
    keys = []
    for at, variable in enumerate(variables):
        key = Key(short(variable.name, 30), PALETTE[at % len(PALETTE)], _SHAPES[at // len(PALETTE) % len(_SHAPES)])
        if at >= len(solution.active_variables):
            key = Key(f"{key.name} (supplementary)", key.colour, "diamond", True)
        keys.append(key)
    colours, shapes = np.array([key.colour for key in keys]), np.array([key.shape for key in keys])
    ordered = np.array([variable.kind == "ordered" for variable in variables])[owners]
    chains = np.where(ordered & (labels.get_level_values(1) != MISSING), owners, -1)
    texts = _category_texts(solution)
    passive = solution.passive_columns if isinstance(solution, MCASolution) else None
    kinds: list[tuple[str, Role, Cloud | None, str]] = [
        ("Categories", "active", solution.columns, "triangle"),
        ("Passive categories", "supplementary", passive, "square"),
        ("Supplementary categories", "supplementary", solution.supplementary_columns, "diamond"),
    ]
    layers = []
    for name, role, cloud, shape in kinds:
        if cloud:
            layer, at = Layer.of(name, role, 1, cloud, INK, shape), labels.get_indexer(cloud.labels)
            layer = replace(layer, colours=colours[owners[at]], texts=texts[at])
            if cloud is not passive:
                layer = replace(layer, chains=chains[at])
            if cloud is not passive and len(variables) <= MOST_KEYS:
                layer = replace(layer, shapes=shapes[owners[at]], keys=tuple(keys[o] for o in np.unique(owners[at])))
            layers.append(layer)
    return layers


def _category_texts(solution: SurveySolution) -> Vector:
    """A level stands alone where it speaks for itself, and otherwise follows its variable."""
    uses = Counter(spelt.casefold() for variable in solution.variables for spelt in variable.spellings)
    uses.update(("yes", "no", "true", "false"))
    texts = []
    for variable in solution.variables:
        answers = (spelt for spelt in variable.spellings if spelt != MISSING)
        alone = all(uses[spelt.casefold()] == 1 and sum(map(str.isalpha, spelt)) > 1 for spelt in answers)
        prefix = f"{short(variable.name, 30)}: "
        texts += [spelt if alone and spelt != MISSING else prefix + spelt for spelt in variable.spellings]
    return np.array(texts, object)

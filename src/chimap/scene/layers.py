"""The look of each set of points on a map, before any scaling."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from chimap.engine.arrays import Vector
from chimap.engine.cloud import Cloud
from chimap.files.levels import MISSING
from chimap.records.variables import Variable, category_index
from chimap.scene.crowds import Crowd
from chimap.scene.style import INK, PALETTE, SIDES, SUPPLEMENTARY, Key, short
from chimap.solutions.base import Solution
from chimap.solutions.display import Factors, PointSet

Look: TypeAlias = Literal["active", "supplementary", "arrows", "means"]

DIAMETER = 7.0
"""Of an ordinary marker, in points."""
MOST_KEYS = 30
_SHAPES = ("triangle", "inverted_triangle", "plus")
_ROLE_SHAPES = {
    "active": ("circle", "triangle"),
    "passive": ("square", "square"),
    **dict.fromkeys(("supplementary", "means"), ("square", "diamond")),
}
"""Of rows and of columns."""
_PER_POINT = ("positions", "texts", "colours", "shapes", "sizes", "minor", "chains", "groups")


@dataclass(frozen=True, eq=False)
class Layer:
    """Points of one kind, and the look of each."""

    name: str
    role: Look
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
    points: PointSet | None = None
    """As the method declared them."""
    crowd: Crowd | None = None
    """The individuals of whom these points are the group means."""

    @classmethod
    def of(cls, name: str, role: Look, side: int, cloud: Cloud, colour: str, shape: str) -> Self:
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


def legend_name(solution: Solution, points: PointSet) -> str:
    """For the lines of a table, the variable and its part, as in "Hair (rows)", since both may have a "Brown"."""
    noun, variable = solution.nouns[points.side], points.cloud.labels.name
    plain = variable is None or short(variable).casefold() in ("", noun, noun[:-1])
    if plain or solution.personal or points.role != "active" or points.explanatory:
        return points.title
    return f"{short(variable, 40)} ({points.title[0].lower()}{points.title[1:]})"


def layer_of(solution: Solution, points: PointSet) -> Layer:
    """A set of points in the colour and shape of its part."""
    side, active = points.side, points.role == "active"
    role: Look = "supplementary" if points.role == "passive" else points.role
    colour = (SIDES if active else SUPPLEMENTARY)[side]
    shape = _ROLE_SHAPES[points.role][side]
    if points.arrows:
        role, colour, shape = "arrows", INK if points.at_correlations else colour, "arrow"
    layer = replace(Layer.of(legend_name(solution, points), role, side, points.cloud, colour, shape), points=points)
    if not side and active and len(layer) != solution.row_count:
        return replace(layer, total=solution.row_count, positions=None)
    if side and not points.arrows and solution.factors is not None:
        return _by_variable(layer, solution.factors, passive=points.role == "passive")
    if points.drawn is True:
        return layer
    return replace(layer.take(np.flatnonzero(points.drawn)), total=np.sum(points.drawn))


def _by_variable(layer: Layer, factors: Factors, *, passive: bool) -> Layer:
    """Categories in the colour of their variable, with the levels of an ordered variable joined."""
    variables, labels, keys = factors.variables, category_index(factors.variables), []
    for at, variable in enumerate(variables):
        key = Key(short(variable.name, 30), PALETTE[at % len(PALETTE)], _SHAPES[at // len(PALETTE) % len(_SHAPES)])
        active = at < factors.active_count
        keys.append(key if active else Key(f"{key.name} (supplementary)", key.colour, "diamond", True))
    places = labels.get_indexer(layer.cloud.labels)
    owners = np.searchsorted(factors.offsets, places, "right") - 1
    colours, shapes = np.array([key.colour for key in keys])[owners], np.array([key.shape for key in keys])[owners]
    layer = replace(layer, colours=colours, texts=_category_texts(variables)[places])
    if passive or len(variables) > MOST_KEYS:
        layer = replace(layer, keys=(layer.keys[0]._replace(colour=INK),))
    else:
        layer = replace(layer, shapes=shapes, keys=tuple(keys[at] for at in np.unique(owners)))
    ordered = np.array([variable.kind == "ordered" and not passive for variable in variables])[owners]
    return replace(layer, chains=np.where(ordered & (layer.cloud.labels.get_level_values(1) != MISSING), owners, -1))


def _category_texts(variables: Sequence[Variable]) -> Vector:
    """A level stands alone where it speaks for itself, and otherwise follows its variable."""
    uses = Counter(spelt.casefold() for variable in variables for spelt in variable.spellings)
    uses.update(("yes", "no", "true", "false"))
    texts = []
    for variable in variables:
        answers = (spelt for spelt in variable.spellings if spelt != MISSING)
        alone = all(uses[spelt.casefold()] == 1 and sum(map(str.isalpha, spelt)) > 1 for spelt in answers)
        prefix = f"{short(variable.name, 30)}: "
        texts += [spelt if alone and spelt != MISSING else prefix + spelt for spelt in variable.spellings]
    return np.array(texts, object)

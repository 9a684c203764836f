"""The look of each set of points on a map, before any scaling, with the colours of the groups that a user gives."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.frames import ByLabel
from chimap.labels import Side, find, object_index
from chimap.records.variables import Variable, category_index
from chimap.scene.crowds import Crowd
from chimap.scene.style import INK, NEUTRAL, PALETTE, SHAPES, SIDES, SUPPLEMENTARY, Key, distinct, group_colours, short
from chimap.solutions import Factors, PointSet, Scaling, Solution, sampled
from chimap.solutions.members import large_enough
from chimap.wording import text

Look: TypeAlias = Literal["active", "supplementary", "arrows", "means"]

DIAMETER = 7.0
"""Of an ordinary marker, in points."""
MOST_KEYS, LONGEST_PREFIX = 30, 24
_ROLE_SHAPES = {
    "active": ("circle", "triangle"),
    "passive": ("square", "square"),
    **dict.fromkeys(("supplementary", "means"), ("square", "diamond")),
}
"""Of rows and of columns."""
_PER_POINT = ("positions", "texts", "colours", "shapes", "sizes", "minor", "chains", "groups", "variables", "pinned")
ColorBy: TypeAlias = "Hashable | pd.Series | ByLabel | None"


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
    variables: Vector | None = None
    """For each point, its position in `keys`, where those stand for something other than the user's groups."""
    pinned: Matrix | None = None
    """The middle of each label that was placed by hand, in the units of the map, or NaN."""
    placed: Callable[[list[int], Scaling], Matrix] | None = None
    """For points whose places must be found anew in each plane and scaling."""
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

    @property
    def side_name(self) -> Side:
        return "columns" if self.side else "rows"

    @property
    def is_trail(self) -> bool:
        """Whether the points are the places of rows in each wave."""
        return bool(self.points and self.points.trails)

    @property
    def nameable(self) -> Vector:
        """Which points would have a label if there were room."""
        if self.anonymous:
            return np.zeros(len(self), bool)
        return np.array(list(map(bool, self.shown)), bool) & ~(self.minor & self.is_trail)

    @property
    def is_pinned(self) -> Vector:
        return np.zeros(len(self), bool) if self.pinned is None else np.isfinite(self.pinned[:, 0])

    def recoloured(self, change: Callable[[str], str]) -> Self:
        palette, codes = np.unique(self.colours, return_inverse=True)
        keys = tuple(key._replace(colour=change(key.colour)) for key in self.keys)
        return replace(self, keys=keys, colours=np.array([change(str(own)) for own in palette], str)[codes])

    def take(self, which: Vector) -> Self:
        """The points at some positions."""
        kept = {name: value[which] for name in _PER_POINT if (value := getattr(self, name)) is not None}
        return replace(self, cloud=self.cloud.take(which), **kept)

    @property
    def keyed(self) -> Vector:
        """The position of each point's entry in `keys`."""
        return next((own for own in (self.groups, self.variables) if own is not None), np.zeros(len(self), int))

    @cached_property
    def shown(self) -> list[str]:
        """The labels, as a map shows them."""
        return distinct(self.cloud.labels if self.texts is None else self.texts)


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
        layer = _by_variable(layer, solution.factors, passive=points.role == "passive")
    if np.all(points.drawn):
        return layer
    return replace(layer.take(np.flatnonzero(points.drawn)), total=np.sum(points.drawn))


def _by_variable(layer: Layer, factors: Factors, *, passive: bool) -> Layer:
    """Categories in the colour and shape of their variable, with the levels of an ordered variable joined."""
    variables, labels, keys = factors.variables, category_index(factors.variables), []
    prefixes = _prefixes(variables)
    for at, (variable, prefix) in enumerate(zip(variables, prefixes, strict=True)):
        name = short(variable.name, 50)
        name = f"{prefix}: {name}" if prefix == variable.name != name else name
        key = Key(name, PALETTE[at % len(PALETTE)], SHAPES[(at + at // len(PALETTE)) % len(SHAPES)])
        keys.append(key if at < factors.active_count else key._replace(name=f"{name} (supplementary)", hollow=True))
    places = labels.get_indexer(layer.cloud.labels)
    owners = np.searchsorted(factors.offsets, places, "right") - 1
    texts = [f"{prefix}: {level}" for prefix, own in zip(prefixes, variables, strict=True) for level in own.spellings]
    layer = replace(layer, texts=np.array(texts, object)[places])
    if len(variables) <= MOST_KEYS:
        layer = replace(layer, colours=np.array([key.colour for key in keys])[owners])
        if passive:
            layer = replace(layer, keys=(layer.keys[0]._replace(colour=INK),))
        else:
            present, codes = np.unique(owners, return_inverse=True)
            shapes = np.array([key.shape for key in keys])[owners]
            layer = replace(layer, shapes=shapes, keys=tuple(keys[at] for at in present), variables=codes)
    ordered = np.array([variable.kind == "ordered" and not passive for variable in variables])[owners]
    return replace(layer, chains=np.where(ordered & (layer.cloud.labels.get_level_values(1) != MISSING), owners, -1))


def _prefixes(variables: Sequence[Variable]) -> list[str]:
    """What stands before each level. If any variable label is long, all give way to names, which the key explains."""
    names = [own.name for own in variables]
    longest = [max(len(form(own)) for own in names) for form in (text, str)]
    return distinct(map(str, names) if longest[0] > LONGEST_PREFIX >= longest[1] else names, LONGEST_PREFIX)


def as_series(color_by: ColorBy) -> pd.Series | None:
    """The groups by label, or None where `color_by` is absent or names a variable."""
    if isinstance(color_by, Mapping):
        return pd.Series(list(color_by.values()), object_index(color_by))
    if isinstance(color_by, pd.Series):
        return color_by
    if not isinstance(color_by, Hashable):
        raise InputError("bad_color_by", kind=type(color_by).__name__)
    return None


def groups_columns(solution: Solution, color_by: ColorBy) -> bool:
    """Whether `color_by` groups the columns or categories, and not the individuals."""
    given = as_series(color_by)
    if given is None or len(given) == solution.row_count != len(solution.columns):
        return False
    return bool((find(solution.columns.labels, given.index[:1000]) >= 0).mean() > 0.5) if len(given) else False


def rows_and_groups(solution: Solution, color_by: ColorBy, most: int) -> tuple[Cloud, pd.Series | None]:
    """The rows, or a sample of about `most`; and their groups in the same order, where labels cannot tell them."""
    given = as_series(color_by)
    if given is None and color_by is not None and isinstance(color_by, Hashable):
        return solution.row_groups(color_by, most)
    if given is not None and not given.index.is_unique:
        if not given.index.equals(solution.rows.labels):
            raise InputError("repeated_groups")
        chosen = sampled(len(given), most / len(given))
        return solution.rows.take(chosen), given.iloc[chosen]
    return solution.sample_rows(most) if solution.personal or solution.held_rows is None else solution.rows, None


def grouped_by_label(layers: list[Layer], groups: pd.Series) -> list[Layer]:
    """Colour the side that `groups` fits best, and the other too if some labels belong only there."""
    places = [find(groups.index, layer.cloud.labels) for layer in layers]

    def match(at: int) -> tuple[float, bool]:
        layer = layers[at]
        share = (places[at] >= 0).mean() * layer.total / max(layer.total, len(groups))
        return float(share), layer.cloud.labels.name == groups.index.name

    best = max(range(len(layers)), key=match)
    if not match(best)[0]:
        raise InputError("groups_unmatched", given=groups.index, labels=layers[0].cloud.labels[:2])
    used = np.zeros(len(groups) + 1, bool)
    used[places[best]] = used[-1] = True
    complete = layers[best].total >= len(groups) and len(layers[best]) < layers[best].total
    return [
        grouped(layer, groups, where) if at == best or not (complete or used[where].all()) else layer
        for at, (layer, where) in enumerate(zip(layers, places, strict=True))
    ]


def grouped(layer: Layer, groups: pd.Series, where: Vector | None = None) -> Layer:
    """Colour each point by the group at its position `where`, which is -1 for none. By default, in order."""
    classes = pd.Categorical(groups).remove_unused_categories()
    count = len(classes.categories)
    if count > MOST_KEYS:
        raise InputError("too_many_groups", count=count, most=MOST_KEYS)
    codes = classes.codes if where is None else np.where(where < 0, -1, classes.codes[where])
    codes = np.where(codes < 0, count, codes)
    colours = [*group_colours(count), NEUTRAL]
    prefix = "" if groups.name is None else f"{short(groups.name, 30)}: "
    names = [*(prefix + short(level, 30) for level in classes.categories), f"{layer.name}: no group"]
    present, codes = np.unique(codes, return_inverse=True)
    keys = tuple(Key(names[at], colours[at], str(layer.shapes[0]), layer.role == "supplementary") for at in present)
    inks, shapes = np.array(colours)[present][codes], np.full(len(layer), layer.shapes[0])
    return replace(layer, keys=keys, groups=codes, colours=inks, shapes=shapes)


def with_group_means(solution: Solution, layers: list[Layer], ellipses: bool | None, *, hidden: bool) -> list[Layer]:
    """Add the mean of each group of the individuals, who are the first layer.

    Where they are `hidden`, the means take their place, and small groups have none.
    """
    people, *others = layers
    cloud, by_group, counts = people.cloud, people.groups is not None, solution.people(people.cloud.mass.to_numpy())
    groups = np.zeros(len(cloud), int) if people.groups is None else people.groups
    shown = np.flatnonzero(large_enough(np.bincount(groups, counts)) | (not hidden))
    keys = [people.keys[at] if by_group else Key(people.name, NEUTRAL, "diamond") for at in shown]
    ellipses = by_group and len(keys) <= 8 if ellipses is None else ellipses
    crowd = Crowd(cloud, counts, [np.flatnonzero(groups == at) for at in shown], ellipses, hidden)
    names = [key.name for key in keys]
    centres = Cloud(pd.Index(names), crowd.means(), cloud.eigenvalues)
    means = Layer.of("Mean of a group", "means", 0, centres, NEUTRAL, "diamond")
    colours, sizes = np.array([key.colour for key in keys]), (1.6 if by_group else 0.8) * means.sizes
    means = replace(means, crowd=crowd, total=len(people.keys), anonymous=not by_group, colours=colours, sizes=sizes)
    for at, layer in enumerate(others):
        if layer.role == "means":  # A supplementary category may be one of the groups.
            others[at] = layer.take(np.flatnonzero([own not in names for own in layer.shown]))
    others = [layer for layer in others if len(layer) and (layer.side or layer.role == "means" or not hidden)]
    if not hidden:
        return [people, *others, means]
    points = people.points and replace(people.points, close="")
    shapes = np.array([key.shape for key in keys], object)
    return [replace(means, keys=tuple(keys), shapes=shapes, variables=np.arange(len(keys)), points=points), *others]

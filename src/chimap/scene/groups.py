"""Which rows to draw, and the colours of the groups that a user gives."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from chimap.engine.arrays import Vector
from chimap.engine.cloud import Cloud
from chimap.errors import InputError
from chimap.frames import ByLabel
from chimap.labels import find, object_index
from chimap.scene.crowds import Crowd
from chimap.scene.layers import MOST_KEYS, Layer
from chimap.scene.style import NEUTRAL, Key, group_colours, short
from chimap.solutions.base import Solution, sampled
from chimap.solutions.members import large_enough

ColorBy: TypeAlias = "Hashable | pd.Series | ByLabel | None"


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

    def fit(at: int) -> tuple[float, bool]:
        layer = layers[at]
        share = (places[at] >= 0).mean() * layer.total / max(layer.total, len(groups))
        return float(share), layer.cloud.labels.name == groups.index.name

    best = max(range(len(layers)), key=fit)
    if not fit(best)[0]:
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
    return replace(layer, keys=keys, groups=codes, colours=inks, shapes=shapes, texts=None)


def with_group_means(solution: Solution, layers: list[Layer], ellipses: bool | None, *, hidden: bool) -> list[Layer]:
    """Add the mean of each group of the individuals, who are the first layer.

    Where they are `hidden`, the means take their place, and small groups have none.
    """
    people, *others = layers
    cloud, by_group, counts = people.cloud, people.groups is not None, solution.people(people.cloud.mass.to_numpy())
    groups = np.zeros(len(cloud), int) if people.groups is None else people.groups
    shown = np.flatnonzero(large_enough(np.bincount(groups, counts)) | (not hidden))
    keys = [people.keys[at] if by_group else Key(people.name, NEUTRAL) for at in shown]
    ellipses = by_group and len(keys) <= 8 if ellipses is None else ellipses
    crowd = Crowd(cloud, counts, [np.flatnonzero(groups == at) for at in shown], ellipses, hidden)
    names = [key.name for key in keys]
    centres = Cloud(pd.Index(names), crowd.means(), cloud.eigenvalues)
    means = Layer.of("Mean of a group", "means", 0, centres, NEUTRAL, "diamond")
    colours, sizes = np.array([key.colour for key in keys]), (1.6 if by_group else 0.8) * means.sizes
    means = replace(means, crowd=crowd, total=len(people.keys), anonymous=not by_group, colours=colours, sizes=sizes)
    for at, layer in enumerate(others):
        if layer.role == "means":  # A supplementary category may be one of the groups.
            others[at] = layer.take(np.flatnonzero([layer.text(one) not in names for one in range(len(layer))]))
    others = [layer for layer in others if len(layer) and (layer.side or layer.role == "means" or not hidden)]
    if not hidden:
        return [people, *others, means]
    points = people.points and replace(people.points, close="")
    return [replace(means, keys=tuple(key._replace(shape="diamond") for key in keys), points=points), *others]

"""Which rows to draw, and the colours of the groups that a user gives."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine.cloud import Cloud
from chimap.errors import InputError
from chimap.labels import find, positions
from chimap.methods.cca import CCASolution
from chimap.methods.solution import Solution, sampled
from chimap.methods.surveys import SurveySolution
from chimap.scene.layers import MOST_KEYS, Layer
from chimap.scene.style import NEUTRAL, Key, group_colours, short
from chimap.wording import listing, quote

ColorBy: TypeAlias = "Hashable | pd.Series | Mapping[Any, Any] | None"


def as_series(color_by: ColorBy) -> pd.Series | None:
    """The groups by label, or None where `color_by` is absent or names a variable."""
    if isinstance(color_by, Mapping):
        return pd.Series(list(color_by.values()), pd.Index(list(color_by), dtype=object, tupleize_cols=False))
    if isinstance(color_by, pd.Series):
        return color_by
    if not isinstance(color_by, Hashable):
        raise InputError(f"color_by is a Series or a dict of groups by label, not a {type(color_by).__name__}.")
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
    if given is None and isinstance(solution, CCASolution) and solution.centroids is not None and color_by is not None:
        labels, sites = solution.centroids.labels, solution.rows
        owners = labels.get_level_values(0)
        name = owners.unique()[positions(owners.unique(), [color_by], "categorical constraint")[0]]
        levels = labels.get_level_values(1)[owners == name]
        return sites, pd.Series(pd.Categorical.from_codes(solution.predictors.codes[name], levels), name=name)
    if given is None and color_by is not None:
        if not isinstance(solution, SurveySolution):
            raise InputError(
                f"color_by cannot be {quote(color_by)}, as this analysis has no categorical variables to show. "
                "Give a Series of groups, indexed by label."
            )
        (at,) = positions(solution.names, [color_by], "categorical variable")
        survey, variable = solution.survey(most), solution.variables[at]
        answers = pd.Categorical.from_codes(survey.codes[at], pd.Index(variable.spellings), variable.kind == "ordered")
        return solution.place(survey), pd.Series(answers, name=variable.name)
    if given is not None and not given.index.is_unique:
        if not given.index.equals(solution.rows.labels):
            raise InputError("The labels of color_by repeat, so it must list every row, in the order of `rows`.")
        chosen = sampled(len(given), most / len(given))
        return solution.rows.take(chosen), given.iloc[chosen]
    if not solution.personal and solution.held_rows is not None:
        return solution.rows, None
    if isinstance(solution, SurveySolution) and solution.row_count > most:
        return solution.place(solution.survey(most)), None
    return solution.sample_rows(most), None


def grouped_by_label(layers: list[Layer], groups: pd.Series) -> list[Layer]:
    """Colour the side that `groups` fits best, and the other too if some labels belong only there."""
    found = [find(groups.index, layer.cloud.labels) for layer in layers]

    def fit(at: int) -> tuple[float, bool]:
        layer = layers[at]
        share = (found[at] >= 0).mean() * layer.total / max(layer.total, len(groups))
        return float(share), layer.cloud.labels.name == groups.index.name

    best = max(range(len(layers)), key=fit)
    if not fit(best)[0]:
        raise InputError(
            f"color_by is matched by label, and none of its labels is on this map ({listing(groups.index, 3)}). "
            f"Index it by labels such as {listing(layers[0].cloud.labels[:2])}."
        )
    used = np.zeros(len(groups) + 1, bool)
    used[found[best]] = used[-1] = True
    complete = layers[best].total >= len(groups) and len(layers[best]) < layers[best].total
    return [
        grouped(layer, groups, where) if at == best or not (complete or used[where].all()) else layer
        for at, (layer, where) in enumerate(zip(layers, found, strict=True))
    ]


def grouped(layer: Layer, groups: pd.Series, where: Any = None) -> Layer:
    """Colour each point by the group at its position `where`, which is -1 for none. By default, in order."""
    classes = pd.Categorical(groups).remove_unused_categories()
    count = len(classes.categories)
    if count > MOST_KEYS:
        raise InputError(
            f"color_by has {count:,} groups, and colours can tell at most {MOST_KEYS} apart. Merge them into classes."
        )
    codes = classes.codes if where is None else np.where(where < 0, -1, classes.codes[where])
    codes = np.where(codes < 0, count, codes)
    colours = [*group_colours(count), NEUTRAL]
    prefix = "" if groups.name is None else f"{short(groups.name, 30)}: "
    names = [*(prefix + short(level, 30) for level in classes.categories), f"{layer.name}: no group"]
    present, codes = np.unique(codes, return_inverse=True)
    keys = tuple(Key(names[at], colours[at], str(layer.shapes[0]), layer.role == "supplementary") for at in present)
    return replace(
        layer,
        keys=keys,
        groups=codes,
        colours=np.array(colours)[present][codes],
        shapes=np.full(len(layer), layer.shapes[0]),
        texts=None,
    )

"""The options of a map, and the points that they leave on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from chimap.engine import dimension_positions, ratio
from chimap.errors import InputError, check_choice, check_whole
from chimap.scene.layers import (
    DIAMETER,
    ColorBy,
    Layer,
    as_series,
    grouped,
    grouped_by_label,
    groups_columns,
    layer_of,
    rows_and_groups,
    with_group_means,
)
from chimap.scene.style import NEUTRAL
from chimap.scene.trails import following
from chimap.solutions import LEAST_PEOPLE, Sites, Solution
from chimap.summary.reading import dimension_words

Dims: TypeAlias = int | Sequence[int]
Show: TypeAlias = Literal["both", "rows", "columns", "supplementary"]
SizeBy: TypeAlias = Literal["mass", "contribution"]

ALL_NAMED, PROMINENT, MOST_DRAWN = 150, 40, 2_000
"""In a set of more than `ALL_NAMED` points, only the `PROMINENT` ones stand out, and at most `MOST_DRAWN` are drawn."""
MOST_DOTS, MOST_SAMPLED = 5_000, 200_000
"""More than `MOST_DOTS` individuals are drawn as a density, which is estimated from a sample of `MOST_SAMPLED`."""


@dataclass(frozen=True, eq=False)
class Selection:
    """Which points a map shows, and how they look. `MapOptions` explains the options."""

    show: Show | None = None
    size_by: SizeBy | None = None
    color_by: ColorBy = None
    top: int | None = None
    min_quality: float = 0.0
    sites: Sites = "lc"
    individuals: bool = True
    """Whether single individuals may be drawn."""
    ellipses: bool | None = None
    most_rows: int = MOST_SAMPLED

    def __post_init__(self) -> None:
        if self.show is not None:
            check_choice("show", self.show, get_args(Show))
        if self.size_by is not None:
            check_choice("size_by", self.size_by, get_args(SizeBy))
        check_choice("sites", self.sites, ("lc", "wa"))
        if self.top is not None:
            check_whole("top", self.top)
        if not (isinstance(self.min_quality, Real) and 0 <= self.min_quality <= 1):
            raise InputError("bad_share", option="min_quality", example=0.5, value=self.min_quality)


def plane(solution: Solution, dims: Dims) -> list[int]:
    return dimensions_of(len(solution.eigenvalues), dims)


def dimensions_of(kept: int, dims: Dims) -> list[int]:
    """The positions of one or two dimensions. The first ones stand for as many of them as there are."""
    numbers = list(dims) if np.ndim(dims) == 1 else [dims]  # type: ignore[arg-type]
    if not 1 <= len(numbers) <= 2:
        raise InputError("bad_dims", value=dims)
    return dimension_positions(numbers[:kept] if numbers in ([1], [1, 2]) else numbers, kept)  # type: ignore[arg-type]


def select(
    solution: Solution, dims: list[int], options: Selection, others: Sequence[list[int]] = ()
) -> tuple[list[Layer], list[str]]:
    """The layers of a map, and sentences on what they leave out and what their sizes mean.

    Where a reader can turn to `others` planes, their prominent points are kept too.
    """
    layers, remarks = _layers(solution, options), []
    trails = [layer for layer in layers if layer.is_trail]
    layers = [layer for layer in layers if not layer.is_trail]
    if solution.personal and not options.individuals and layers[0].side == 0 and layers[0].role == "active":
        layers = with_group_means(solution, layers, options.ellipses, hidden=True)
        if len(layers[0]) < layers[0].total:
            remarks.append(f"Groups that could give away fewer than {LEAST_PEOPLE} people are left out.")
    if options.min_quality:
        qualities = [layer.cloud.qualities_in(dims) for layer in layers]
        if all(values is None for values in qualities):
            raise InputError("no_quality")
        layers = [
            layer if values is None else layer.take(np.flatnonzero(values >= options.min_quality))
            for layer, values in zip(layers, qualities, strict=True)
        ]
        if not any(layers):
            best = max(values.max() for values in qualities if values is not None)
            raise InputError("quality_too_high", least=options.min_quality, best=best)
        remarks.append(f"Points with a quality below {options.min_quality:g} are left out.")
    chosen, cuts = [], []
    for layer in (layer for layer in layers if len(layer) or layer.crowd):
        individuals = solution.personal and layer.side == 0 and layer.role != "means"
        most = options.top or (len(layer) if individuals else MOST_DRAWN)
        sample = layer.role == "active" and layer.positions is None
        if len(layer) > most and not (options.top and layer.role == "means"):
            also = (layer.cloud.leading(own, PROMINENT) for own in others if not options.top)
            layer = layer.take(np.unique(np.concatenate([layer.cloud.leading(dims, most), *also])))
            why = "lie furthest out" if layer.cloud.masses is None else "contribute most"
            noun = solution.nouns[layer.side] if layer.role == "active" else layer.name.lower()
            cuts.append(f"the {most:,} of {layer.total:,} {noun} that {why}{' in a random sample' * sample}")
        elif sample:
            cuts.append(f"a random sample of {len(layer):,} of the {layer.total:,} {solution.nouns[0]}")
        chosen.append(_individuals(layer, options, len(layers) > 1) if individuals else layer)
    if cuts:
        # The report keeps these points when its reader turns to other dimensions.
        where = f" ({dimension_words(dims)})"
        remarks.append(f"Shown: {'; '.join(cuts)}{where * any(' that ' in cut for cut in cuts)}.")
    if options.size_by:
        remarks.append(f"The area of a marker grows with its {options.size_by}.")
    for layer in trails:
        chosen += filter(len, [following(layer, chosen)])
        remarks.append(
            "A row's marker is its average. A bold arrow is a move by more than chance, and a thin one may be noise."
        )
    return chosen, remarks


def emphasised(layers: list[Layer], dims: list[int], size_by: SizeBy | None) -> list[Layer]:
    """With the sizes and the prominence that the points have in these dimensions."""
    return [_sized(own if own.anonymous or own.is_trail else thinned(own, dims), dims, size_by) for own in layers]


def _layers(solution: Solution, options: Selection) -> list[Layer]:
    show, series = options.show, as_series(options.color_by)
    if show == "supplementary":
        extra = [own for own in solution.point_sets() if own.role in ("supplementary", "means") and np.any(own.drawn)]
        if not (extra := [own for own in extra if own.side or own.role == "means" or not solution.personal]):
            raise InputError("no_supplementary")
        layers = [layer_of(solution, own) for own in extra]
        return layers if series is None else grouped_by_label(layers, series)
    if show is None:
        hidden = not solution.maps_rows or solution.rows_withheld
        groups_rows = hidden and options.color_by is not None and not groups_columns(solution, options.color_by)
        show = "columns" if hidden and not groups_rows else "both"
    layers, groups, sets = [], None, [own for own in solution.point_sets() if own.name != "rows" and np.any(own.drawn)]
    if show != "columns":
        rows, groups = rows_and_groups(solution, options.color_by, options.most_rows)
        layers = [layer_of(solution, solution.row_set(rows, options.sites))]
    elif options.color_by is not None and (series is None or not series.index.is_unique):
        raise InputError("groups_not_shown", nouns=solution.nouns[0])
    elif options.sites != "lc":
        raise InputError("sites_not_shown")
    sides = {"rows": [0], "columns": [1], "both": [0, 1]}[show]
    layers += [layer_of(solution, own) for side in sides for own in sets if own.side == side and not own.explanatory]
    if groups is not None:
        layers[0] = grouped(layers[0], groups)
    elif series is not None:
        layers = grouped_by_label(layers, series)
    if any(layer.groups is not None for layer in layers):
        layers = [layer if layer.groups is not None else _under_one_key(layer) for layer in layers]
    return layers + [layer_of(solution, own) for own in sets if own.explanatory]


def _under_one_key(layer: Layer, grey: str = "#39424c") -> Layer:
    """All in grey, with one entry in the legend, so that colour has one meaning on the map."""
    key = layer.keys[0]._replace(name=layer.name, colour=grey)
    count = len(layer)
    return replace(layer, keys=(key,), colours=np.full(count, grey), shapes=np.full(count, key.shape), variables=None)


def _individuals(layer: Layer, options: Selection, accompanied: bool) -> Layer:
    """A few are named. Many are dots."""
    count, numbered = len(layer), layer.cloud.labels.dtype.kind in "iu"
    if count <= (PROMINENT if numbered and not options.top else ALL_NAMED):
        return layer
    if layer.groups is None and accompanied and layer.role == "active":
        layer = _under_one_key(layer, NEUTRAL)
    sizes = np.full(count, float(np.clip(20 / count**0.22, 3, DIAMETER)))
    return replace(layer, anonymous=True, minor=np.ones(count, bool), sizes=sizes)


def thinned(layer: Layer, dims: list[int]) -> Layer:
    """Among many points, all but the prominent ones become a backdrop."""
    if len(layer) <= ALL_NAMED:
        return layer
    minor = np.ones(len(layer), bool)
    minor[layer.cloud.leading(dims, PROMINENT)] = False
    return replace(layer, minor=minor, sizes=np.where(minor, 3.0, DIAMETER), chains=None)


def _sized(layer: Layer, dims: list[int], size_by: SizeBy | None) -> Layer:
    if size_by is None or layer.cloud.masses is None or layer.role != "active":
        return layer
    values = layer.cloud.masses if size_by == "mass" else layer.cloud.importance(dims)
    # The average marker keeps its usual area, unless the largest would then hide its neighbours.
    unit = max(values.mean() / 1.5, values.max() / 9)
    return replace(layer, sizes=np.maximum(layer.sizes * np.sqrt(ratio(values, unit)), 2.5))

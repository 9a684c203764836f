"""The options of a map, and the points that they leave on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, TypeAlias

import numpy as np

from chimap.engine.arrays import Vector, largest, ratio
from chimap.engine.cloud import Cloud, dimension_positions
from chimap.errors import InputError, check_choice
from chimap.methods.cca import CCASolution
from chimap.methods.mca import IndicatorSolution
from chimap.methods.solution import Solution
from chimap.scene.groups import ColorBy, as_series, grouped, grouped_by_label, groups_columns, rows_and_groups
from chimap.scene.layers import DIAMETER, Layer, Sites, column_layers, constraint_layers, row_layers
from chimap.scene.style import NEUTRAL

Dims: TypeAlias = int | Sequence[int]
Show: TypeAlias = Literal["both", "rows", "columns"]
SizeBy: TypeAlias = Literal["mass", "contribution"]

ALL_NAMED, PROMINENT, MOST_DRAWN = 150, 40, 2_000
"""In a set of more points than the first, only the prominent ones stand out, and only so many are drawn."""
MOST_DOTS, MOST_SAMPLED = 5_000, 200_000
"""More individuals than the first are drawn as a density, which is estimated from a sample of the second."""


@dataclass(frozen=True, eq=False)
class Selection:
    """Which points a map shows, and how they look. `Pictures.plot` explains the options."""

    show: Show | None = None
    size_by: SizeBy | None = None
    color_by: ColorBy = None
    top: int | None = None
    min_quality: float = 0.0
    sites: Sites = "lc"
    name_individuals: bool = True
    most_rows: int = MOST_SAMPLED

    def __post_init__(self) -> None:
        if self.show is not None:
            check_choice("show", self.show, ("both", "rows", "columns"))
        if self.size_by is not None:
            check_choice("size_by", self.size_by, ("mass", "contribution"))
        check_choice("sites", self.sites, ("lc", "wa"))
        check_top(self.top)
        if not (isinstance(self.min_quality, Real) and 0 <= self.min_quality <= 1):
            raise InputError(f"min_quality is a share from 0 to 1, such as 0.5, not {self.min_quality!r}.")


def check_top(top: object) -> None:
    """Refuse a number of points that is not one."""
    if top is not None and not (isinstance(top, Integral) and int(top) >= 1):
        raise InputError(f"top must be a whole number from 1 up, not {top!r}.")


def plane(solution: Solution, dims: Dims) -> list[int]:
    """The positions of one or two dimensions. The first ones stand for as many of them as there are."""
    kept = len(solution.eigenvalues)
    numbers = list(dims) if np.ndim(dims) == 1 else [dims]  # type: ignore[arg-type]
    if not 1 <= len(numbers) <= 2:
        raise InputError(f"dims names one dimension or two, such as (1, 2), not {dims!r}.")
    return dimension_positions(numbers[:kept] if numbers in ([1], [1, 2]) else numbers, kept)  # type: ignore[arg-type]


def importance(cloud: Cloud, dims: list[int]) -> Vector:
    """Each point's contribution to the dimensions together. Points with no mass count as equally heavy."""
    squares = (cloud.coordinates[:, dims] ** 2).sum(axis=1) * (1.0 if cloud.masses is None else cloud.masses)
    return ratio(squares, squares.sum())


def quality(cloud: Cloud, dims: list[int]) -> Vector | None:
    """How well the dimensions show each point, where the method defines it."""
    if cloud.qualities is not None:
        return cloud.qualities if len(dims) == len(cloud.eigenvalues) else None
    return None if cloud.squared_distances is None else cloud.quality([dim + 1 for dim in dims]).to_numpy()


def select(solution: Solution, dims: list[int], options: Selection) -> tuple[list[Layer], list[str]]:
    """The layers of a map, and sentences on what they leave out and what their sizes mean."""
    if options.sites == "wa" and not isinstance(solution, CCASolution):
        raise InputError("sites chooses between the two kinds of site score of a CCA. Leave it out here.")
    layers = _layers(solution, options)
    remarks = []
    if options.min_quality:
        qualities = [quality(layer.cloud, dims) for layer in layers]
        if all(values is None for values in qualities):
            raise InputError("This analysis defines no quality in these dimensions. Select with top instead.")
        layers = [
            layer if values is None else layer.take(np.flatnonzero(values >= options.min_quality))
            for layer, values in zip(layers, qualities, strict=True)
        ]
        if not any(layers):
            best = max(values.max() for values in qualities if values is not None)
            raise InputError(
                f"No point has a quality of {options.min_quality:g}: the best is {best:.3f}. Lower min_quality."
            )
        remarks.append(f"Points with a quality below {options.min_quality:g} are left out.")
    chosen, cuts = [], []
    for layer in filter(len, layers):
        individuals = solution.personal and layer.side == 0
        most = options.top or (len(layer) if individuals else MOST_DRAWN)
        sample = layer.role == "active" and layer.positions is None
        if len(layer) > most and not (options.top and layer.role == "means"):
            layer = layer.take(np.sort(largest(importance(layer.cloud, dims), most)))
            why = "lie furthest out" if layer.cloud.masses is None else "contribute most"
            noun = solution.nouns[layer.side] if layer.role == "active" else layer.name.lower()
            cuts.append(f"the {most:,} of {layer.total:,} {noun} that {why}{' in a random sample' * sample}")
        elif sample:
            cuts.append(f"a random sample of {len(layer):,} of the {layer.total:,} {solution.nouns[0]}")
        layer = _individuals(layer, options, len(layers) > 1) if individuals else thinned(layer, dims)
        chosen.append(_sized(layer, dims, options.size_by))
    if cuts:
        # The report keeps these points when its reader turns to other dimensions.
        where = f" ({'dimensions' if dims[1:] else 'dimension'} {' and '.join(str(dim + 1) for dim in dims)})"
        remarks.append(f"Shown: {'; '.join(cuts)}{where * any(' that ' in cut for cut in cuts)}.")
    if options.size_by:
        remarks.append(f"The area of a marker grows with its {options.size_by}.")
    return chosen, remarks


def _layers(solution: Solution, options: Selection) -> list[Layer]:
    show, series = options.show, as_series(options.color_by)
    if show is None:
        # In MCA and JCA, individuals would bury the categories, so they wait until they are asked for.
        hidden = isinstance(solution, IndicatorSolution) or solution.rows_withheld
        show = (
            "columns" if hidden and (options.color_by is None or groups_columns(solution, options.color_by)) else "both"
        )
    layers, groups = [], None
    if show != "columns":
        rows, groups = rows_and_groups(solution, options.color_by, options.most_rows)
        layers = row_layers(solution, rows, options.sites)
    elif options.color_by is not None and (series is None or not series.index.is_unique):
        raise InputError(f'This color_by groups the {solution.nouns[0]}, so show must be "rows" or "both".')
    if show != "rows":
        layers += column_layers(solution)
    if groups is not None:
        layers[0] = grouped(layers[0], groups)
    elif series is not None:
        layers = grouped_by_label(layers, series)
    if any(layer.groups is not None for layer in layers):
        layers = [layer if layer.groups is not None else _in_grey(layer) for layer in layers]
    return layers + (constraint_layers(solution) if isinstance(solution, CCASolution) else [])


def _in_grey(layer: Layer, grey: str = "#39424c") -> Layer:
    """Colour then has one meaning on the map."""
    key = layer.keys[0]._replace(name=layer.name, colour=grey)
    count = len(layer)
    return replace(layer, keys=(key,), colours=np.full(count, grey), shapes=np.full(count, key.shape))


def _individuals(layer: Layer, options: Selection, accompanied: bool) -> Layer:
    """A few are named. Many are dots."""
    if not options.name_individuals:
        # The order of the lines would tell who is who.
        layer = layer.take(np.lexsort(layer.cloud.coordinates[:, :2].T))
    count, numbered = len(layer), layer.cloud.labels.dtype.kind in "iu"
    if count <= (PROMINENT if numbered and not options.top else ALL_NAMED):
        return replace(layer, anonymous=not options.name_individuals)
    if layer.groups is None and accompanied and layer.role == "active":
        layer = _in_grey(layer, NEUTRAL)
    sizes = np.full(count, float(np.clip(20 / count**0.22, 3, DIAMETER)))
    return replace(layer, anonymous=True, minor=np.ones(count, bool), sizes=sizes)


def thinned(layer: Layer, dims: list[int]) -> Layer:
    """Among many points, all but the prominent ones become a backdrop."""
    if len(layer) <= ALL_NAMED:
        return layer
    minor = np.ones(len(layer), bool)
    minor[largest(importance(layer.cloud, dims), PROMINENT)] = False
    return replace(layer, minor=minor, sizes=np.where(minor, 3.0, DIAMETER), chains=None)


def _sized(layer: Layer, dims: list[int], size_by: SizeBy | None) -> Layer:
    if size_by is None or layer.cloud.masses is None or layer.role != "active":
        return layer
    values = layer.cloud.masses if size_by == "mass" else importance(layer.cloud, dims)
    # The average marker keeps its usual area, unless the largest would then hide its neighbours.
    unit = max(values.mean() / 1.5, values.max() / 9)
    return replace(layer, sizes=np.maximum(layer.sizes * np.sqrt(ratio(values, unit)), 2.5))

"""Bar charts as data: the scree, and the contributions to a dimension."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chimap.engine import largest
from chimap.errors import InputError, check_choice, check_whole
from chimap.scene.captions import NO_DIMENSIONS, axis_titles, joint_fit
from chimap.scene.layers import legend_name
from chimap.scene.selection import MOST_SAMPLED, Show, plane
from chimap.scene.style import NEUTRAL, SIDES, distinct, percent
from chimap.solutions import Solution
from chimap.solutions.display import Plane

MOST_DIMENSIONS = 20


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    """The value, as it is written beside the bar."""


class BarSeries(NamedTuple):
    """Bars of one kind and colour."""

    name: str
    colour: str
    bars: Sequence[Bar]
    average: float | None = None


@dataclass(frozen=True)
class BarScene:
    """With no series, there is only the caption."""

    series: Sequence[BarSeries]
    axis: str
    caption: str


EMPTY = BarScene((), "", NO_DIMENSIONS)


def scree_scene(solution: Solution) -> BarScene:
    """The share of each dimension, as the summary tells users to read it."""
    first, *others = solution.inertias()
    values, axis = first.shares, "Percentage of inertia"
    form: Callable[[float], str] = percent
    if not len(values):
        return EMPTY
    sentences = ["Dimensions before the bars level off are the ones worth reading."]
    if first.lengths is not None:
        values, axis, form = first.eigenvalues, "Eigenvalue", "{:.3g}".format
        sentences = ["These eigenvalues do not add up, so they have no percentages."]
    elif first.joint_share is not None:
        values, axis, form = first.eigenvalues, "Principal inertia", "{:.3g}".format
        sentences = [*joint_fit(first), "They are fitted together, so none has a percentage of its own."]
    elif values is first.rates:
        axis = f"{first.adjustment}'s adjusted percentage of inertia"
        sentences.append("Only dimensions with more than the average inertia have an adjusted percentage.")
    if len(values) > MOST_DIMENSIONS:
        sentences.append(f"Shown: the first {MOST_DIMENSIONS} of {len(values):,}.")
    parts = [(first.kind.capitalize() or "Dimensions", SIDES[0], "", values)]
    for other in others:
        parts.append((other.kind.capitalize(), NEUTRAL, mark := other.kind[0].upper(), other.percentages[:8]))
        sentences[0] = f"{parts[0][0]} dimensions, then the first {other.kind} ones ({mark})."
    series = [
        BarSeries(name, colour, [Bar(f"{mark}{dim}", v, form(v)) for dim, v in enumerate(own[:MOST_DIMENSIONS], 1)])
        for name, colour, mark, own in parts
        if len(own)
    ]
    return BarScene(series, axis, " ".join(sentences))


def contributions_scene(solution: Solution, dim: int, show: Show | None, top: int) -> BarScene:
    """The points that make a dimension, largest first. Those on its negative side have negative values."""
    check_whole("top", top)
    if np.ndim(dim):
        raise InputError("bad_dim", value=dim)
    show = ("columns" if solution.personal or solution.rows_withheld else "both") if show is None else show
    check_choice("show", show, ("both", "rows", "columns"))
    if not (shown := plane(solution, dim)):
        return EMPTY
    series, cuts = [], []
    for side in {"both": (0, 1), "rows": (0,), "columns": (1,)}[show]:
        if side:
            points = solution.contributors()
        else:
            points = solution.row_set(solution.held_rows or solution.sample_rows(MOST_SAMPLED))
        cloud, name = points.cloud, legend_name(solution, points)
        count = len(cloud) if side else solution.row_count
        along = cloud.coordinates[:, shown[0]]
        shares = 100 * cloud.contributions(shown)[:, 0]
        chosen = largest(shares, top)
        names = zip(distinct(cloud.labels[chosen], 45), chosen, strict=True)
        bars = [Bar(label, np.copysign(shares[at], along[at]), percent(shares[at])) for label, at in names]
        series.append(BarSeries(name, SIDES[side], bars, 100 / count))
        if len(chosen) < count:
            sample = " in a random sample" * (len(cloud) < count)
            noun = name.lower() if solution.personal else solution.nouns[side]
            cuts.append(f"the {len(chosen):,} largest of {count:,} {noun}{sample} ({percent(shares[chosen].sum())})")
    caption = "Bars point to the side of the dimension on which each point lies. Dashed lines mark the average."
    caption += f" Shown: {'; '.join(cuts)}." if cuts else ""
    title = axis_titles(solution.inertias()[0], Plane(shown))[0]
    return BarScene(series, f"Contribution to {title[0].lower()}{title[1:]}", caption)

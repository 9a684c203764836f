"""Bar charts as data: the scree, and the contributions to a dimension."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chimap.engine.arrays import largest
from chimap.engine.cloud import Cloud
from chimap.errors import InputError, check_choice
from chimap.methods.cca import CCASolution
from chimap.methods.famd import FAMDSolution
from chimap.methods.jca import JCASolution
from chimap.methods.mca import MCASolution
from chimap.methods.solution import Solution
from chimap.scene.captions import NO_DIMENSIONS, axis_title, joint_fit
from chimap.scene.layers import side_name
from chimap.scene.selection import MOST_SAMPLED, Show, check_top, plane
from chimap.scene.style import NEUTRAL, SIDES, percent, short
from chimap.summary.surveys import adjusted_rates

MOST_DIMENSIONS = 20


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    """The value, as it is written beside the bar."""


class Series(NamedTuple):
    """Bars of one kind and colour."""

    name: str
    colour: str
    bars: Sequence[Bar]
    average: float | None = None


@dataclass(frozen=True)
class BarScene:
    """With no series, there is only the caption."""

    series: Sequence[Series]
    axis: str
    caption: str


EMPTY = BarScene((), "", NO_DIMENSIONS)


def scree_scene(solution: Solution) -> BarScene:
    """The share of each dimension, as the summary tells users to read it."""
    values, axis = solution.percentages, "Percentage of inertia"
    form: Callable[[float], str] = percent
    if not len(values):
        return EMPTY
    sentences = ["Dimensions before the bars level off are the ones worth reading."]
    if isinstance(solution, JCASolution):
        values, axis, form = solution.eigenvalues, "Principal inertia", "{:.3g}".format
        sentences = [*joint_fit(solution), "They are fitted together, so none has a percentage of its own."]
    elif isinstance(solution, MCASolution) and (rates := adjusted_rates(solution)) and len(rates[1]):
        values, axis = rates[1], f"{rates[0]}'s adjusted percentage of inertia"
        sentences.append("Only dimensions with more than the average inertia have an adjusted percentage.")
    if len(values) > MOST_DIMENSIONS:
        sentences.append(f"Shown: the first {MOST_DIMENSIONS} of {len(values):,}.")
    parts = [("Dimensions", SIDES[0], "", values)]
    if isinstance(solution, CCASolution):
        rest = 100 * solution.unconstrained.columns.eigenvalues[:8] / solution.total_inertia
        parts = [("Constrained", SIDES[0], "", values), ("Unconstrained", NEUTRAL, "U", rest)]
        sentences[0] = "Constrained dimensions, then the first dimensions (U) of what the constraints leave."
    series = [
        Series(name, colour, [Bar(f"{mark}{dim}", v, form(v)) for dim, v in enumerate(own[:MOST_DIMENSIONS], 1)])
        for name, colour, mark, own in parts
        if len(own)
    ]
    return BarScene(series, axis, " ".join(sentences))


def contributions_scene(solution: Solution, dim: int, show: Show | None, top: int) -> BarScene:
    """The points that make a dimension, largest first. Those on its negative side have negative values."""
    check_top(top)
    if np.ndim(dim):
        raise InputError(f"dim is the number of one dimension, such as 1, not {dim!r}.")
    show = ("columns" if solution.personal or solution.rows_withheld else "both") if show is None else show
    check_choice("show", show, ("both", "rows", "columns"))
    if not (shown := plane(solution, dim)):
        return EMPTY
    series, cuts = [], []
    for side in {"both": (0, 1), "rows": (0,), "columns": (1,)}[show]:
        cloud, name = _contributors(solution, side)
        count = len(cloud) if side else solution.row_count
        along = cloud.coordinates[:, shown[0]]
        shares = 100 * np.asarray(cloud.masses) * along**2 / cloud.eigenvalues[shown[0]]
        chosen = largest(shares, top)
        bars = [
            Bar(short(cloud.labels[at], 45), np.copysign(shares[at], along[at]), percent(shares[at])) for at in chosen
        ]
        series.append(Series(name, SIDES[side], bars, 100 / count))
        if len(chosen) < count:
            sample = " in a random sample" * (len(cloud) < count)
            noun = name.lower() if solution.personal else solution.nouns[side]
            cuts.append(f"the {len(chosen):,} largest of {count:,} {noun}{sample} ({percent(shares[chosen].sum())})")
    caption = "Bars point to the side of the dimension on which each point lies. Dashed lines mark the average."
    caption += f" Shown: {'; '.join(cuts)}." if cuts else ""
    title = axis_title(solution, shown[0])
    return BarScene(series, f"Contribution to {title[0].lower()}{title[1:]}", caption)


def _contributors(solution: Solution, side: int) -> tuple[Cloud, str]:
    """A cloud whose contributions sum to 1 on each dimension, and its name."""
    if side and isinstance(solution, FAMDSolution):
        numbers, levels, values = solution.numeric, solution.columns, solution.eigenvalues
        coordinates = np.vstack([numbers.coordinates, levels.coordinates / np.sqrt(values)])
        masses = np.concatenate([np.ones(len(numbers)), solution.shares])
        labels = numbers.labels.append(levels.labels.to_flat_index())
        return Cloud(labels, coordinates, values, None, masses), "Numbers and categories"
    cloud = solution.columns if side else solution.held_rows or solution.sample_rows(MOST_SAMPLED)
    return cloud, side_name(solution, side, cloud)

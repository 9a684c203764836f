"""A map as data: every position, look and sentence, for Matplotlib and the report alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.scene.layers import Layer
from chimap.scene.selection import MOST_DOTS
from chimap.scene.style import Key

LINE = 0.03
"""The height of a line, as a share of the range of the coordinates."""


class Curve(NamedTuple):
    """A line through some places, which belongs to the marks at position `owner`."""

    xy: Matrix
    colour: str
    kind: Literal["chain", "trail", "move", "density", "region", "concentration", "interval", "stem", "guide"]
    owner: int


@dataclass(frozen=True, eq=False)
class Marks:
    """A layer in its place."""

    layer: Layer
    xy: Matrix
    opacity: Vector
    priority: Vector
    """Points with more are labelled first."""
    rays: bool = False
    """Whether an arrow runs from the origin to each point that is not minor."""
    anchors: Matrix | None = None
    """Where the labels attach, if not at the points: at an end of each interval."""

    def take(self, which: Vector) -> Self:
        anchors = None if self.anchors is None else self.anchors[which]
        return type(self)(
            self.layer.take(which), self.xy[which], self.opacity[which], self.priority[which], self.rays, anchors
        )

    def shafts(self, flat: bool) -> Matrix:
        """The tail and the tip of each ray."""
        tips = self.xy[~self.layer.minor & self.rays]
        return np.stack([tips * (0, flat), tips], axis=1)

    @property
    def dense(self) -> bool:
        """Whether there are too many points to draw one by one."""
        return len(self.layer) > MOST_DOTS


@dataclass(frozen=True, eq=False)
class MapScene:
    """Points on axes with equal units."""

    marks: Sequence[Marks]
    axes: Sequence[str]
    """Their titles. With one, heights only keep the points apart; with none, there is only the caption."""
    caption: str
    curves: Sequence[Curve] = ()
    brief: str = ""
    """What a small picture has in place of the caption."""
    legend: bool = True
    limits: Matrix | None = None
    counts_unlabelled: bool = True
    """Whether the caption goes on to say how many points have no label."""

    @property
    def keys(self) -> list[Key]:
        """The legend."""
        return list(dict.fromkeys(key for marks in self.marks for key in marks.layer.keys)) * self.legend

    @property
    def named_count(self) -> int:
        """How many points have names, whether or not a label shows them."""
        return sum(len(marks.layer) for marks in self.marks if not marks.layer.anonymous)

    @property
    def label_count(self) -> int:
        """How many points would have a label if there were room."""
        return sum(int(marks.layer.nameable.sum()) for marks in self.marks)

    @property
    def extent(self) -> Matrix:
        """The lowest and the highest corner of all that is drawn, with the origin."""
        if self.limits is not None:
            return self.limits
        places = np.vstack([(0, 0), *(marks.xy for marks in self.marks), *(curve.xy for curve in self.curves)])
        pinned = [own for marks in self.marks if (own := marks.layer.pinned) is not None]
        return np.array([end(np.vstack([places, *pinned]), axis=0) for end in (np.nanmin, np.nanmax)])

    def within(self, corners: Matrix) -> Self:
        """Only what lies between a lowest and a highest corner. Curves are cut off there."""

        def inside(places: Matrix) -> Vector:
            return np.flatnonzero(((corners[0] <= places) & (places <= corners[1])).all(axis=1))

        curves = [own._replace(xy=own.xy.clip(*corners)) for own in self.curves if len(inside(own.xy))]
        return replace(self, marks=[own.take(inside(own.xy)) for own in self.marks], curves=curves, limits=corners)

    def recoloured(self, change: Callable[[str], str]) -> Self:
        marks = [replace(own, layer=own.layer.recoloured(change)) for own in self.marks]
        return replace(self, marks=marks, curves=[own._replace(colour=change(own.colour)) for own in self.curves])


def on_lines(places: list[Matrix]) -> list[Matrix]:
    """For one dimension: a band for each layer, in which each point has a line of its own, in rising order.

    Heights count the lines, downward.
    """
    heights = [min(len(x), 40) if len(x) <= 150 else 12 for x in places]
    floor, lifted = 0.0, []
    for x, height in zip(places, heights, strict=True):
        floor -= height + 1
        ranks = np.argsort(np.argsort(x[:, 0], kind="stable"))
        lifted.append(np.column_stack([x[:, 0], floor + (ranks + 0.5) * height / max(len(x), 1)]))
    return lifted


def as_interval(curve: Curve, height: float) -> Curve:
    """A curve that holds a lowest and a highest coordinate, as a level line."""
    return curve._replace(xy=np.column_stack([curve.xy, [height, height]]), kind="interval")


def dot_plot(marks: list[Marks], curves: list[Curve]) -> tuple[list[Marks], list[Curve]]:
    """Give heights their scale, and each named point a stem, or a label beside its interval."""
    along = np.concatenate([[0.0], *(part.xy[:, 0] for part in marks), *(curve.xy[:, 0] for curve in curves)])
    middle, scale = (along.min() + along.max()) / 2, np.array([1, LINE * (np.ptp(along) or 1)])
    curves = [curve._replace(xy=curve.xy * scale) for curve in curves]
    ends = {curve.xy[0, 1]: curve.xy[:, 0] for curve in curves if curve.kind == "interval"}
    finished = []
    for owner, part in enumerate(marks):
        xy = part.xy * scale
        anchors = xy.copy()
        for at in () if part.layer.anonymous else np.flatnonzero(~part.layer.minor):
            if (interval := ends.get(xy[at, 1])) is not None:
                anchors[at, 0] = interval[int(interval.mean() < middle)]
            elif not part.rays:
                curves.append(Curve(xy[at] * [(0, 1), (1, 1)], part.layer.colours[at], "stem", owner))
        finished.append(replace(part, xy=xy, anchors=anchors if ends else None))
    return finished, curves

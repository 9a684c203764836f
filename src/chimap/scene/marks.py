"""A map as data: every position, look and sentence, for Matplotlib and the report alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from chimap.engine.arrays import Matrix, Vector
from chimap.scene.layers import Layer
from chimap.scene.selection import MOST_DOTS
from chimap.scene.style import Key


class Curve(NamedTuple):
    """A line through some places, which belongs to the marks at position `owner`."""

    xy: Matrix
    colour: str
    kind: Literal["chain", "density", "region", "concentration", "interval", "stem", "guide"]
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

    @property
    def keys(self) -> list[Key]:
        """The legend."""
        return list(dict.fromkeys(key for marks in self.marks for key in marks.layer.keys))

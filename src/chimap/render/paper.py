"""The size of a picture, and the type and tones that suit that size and its background."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure

from chimap.errors import InputError
from chimap.scene.style import lightness, on_dark
from chimap.scene.view import Size

SLIDE, INCH = (40 / 3, 7.5), 25.4
SLIDE_AREA = SLIDE[0] * SLIDE[1]
WIDTHS = {"column": 85, "page": 170}
"""The widths that journals ask for, in mm."""
LEAST_SCALE = 0.6
"""At this scale labels have 6 points, the least that journals take."""
_SCALES: WeakKeyDictionary[Axes, float] = WeakKeyDictionary()


class NewFigure(NamedTuple):
    """In place of an `Axes`: asks for a figure of some size, or else of the picture's own."""

    size: Size | None = None
    detached: bool = True
    """Whether pyplot knows nothing of it."""


Target = Axes | NewFigure | None


def inches(size: Size, height: Callable[[float], float]) -> tuple[float, float]:
    """`height` gives the one that suits a width, where only that is fixed."""
    if isinstance(size, str) and size in ("slide", *WIDTHS):
        return SLIDE if size == "slide" else (WIDTHS[size] / INCH, min(height(WIDTHS[size] / INCH), 230 / INCH))
    try:
        width, tall = (0.0, 0.0) if isinstance(size, str) else map(float, size)
    except (TypeError, ValueError):
        width = tall = 0
    if not (30 <= width <= 3000 and 30 <= tall <= 3000):
        raise InputError("bad_size", value=size)
    return width / INCH, tall / INCH


def scale_for(area: float, usual: float = SLIDE_AREA) -> float:
    """Type shrinks more slowly than its picture, so that it can still be read, and grows with it."""
    share = area / usual
    return float(max(share ** (0.5 if share > 1 else 0.24), LEAST_SCALE))


def axes_for(
    target: Target, size: tuple[float, float], height: Callable[[float], float] | None = None, usual: float = 0
) -> Axes:
    """The user's axes, or those of a new figure.

    `size` is the picture's own, in inches, and `usual` the area for which its type is meant, if that is another.
    """
    usual, target = usual or size[0] * size[1], NewFigure(detached=False) if target is None else target
    if isinstance(target, Axes):
        # The labels around the axes belong to the picture too.
        _SCALES[target] = scale_for(1.6 * np.prod(extent(target)) / 72**2, usual)
        return target
    if not isinstance(target, NewFigure):
        raise InputError("bad_axes", kind=type(target).__name__)
    scale, shape = 1.0, size[1] / size[0]
    if target.size is not None:
        size = inches(target.size, height or (lambda width: width * max(shape, 0.75)))
        scale = scale_for(size[0] * min(size[1], size[0] if height else np.inf), usual)
    if target.detached:
        figure = Figure(size, layout="constrained")
    else:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, layout="constrained")
    margin = 0.12 * scale * min(scale, 1) ** 2
    figure.set_layout_engine("constrained", w_pad=margin, h_pad=margin)
    _SCALES[ax := figure.add_subplot()] = scale
    return ax


def extent(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in points."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def scale_of(ax: Axes) -> float:
    """What the sizes of type, markers and lines are multiplied by."""
    return _SCALES.get(ax, 1.0)


def background(ax: Axes) -> str:
    return to_hex(own if to_rgba(own := ax.get_facecolor())[3] else ax.figure.get_facecolor())


def tone(ax: Axes, colour: str) -> str:
    """A colour that was chosen for white paper, as it suits the background."""
    return on_dark(colour) if lightness(background(ax)) < 0.4 else colour


def style_is_grey() -> bool:
    """Whether Matplotlib's style in force has no colours."""
    colours = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", ["red"])
    return all(len(set(bytes.fromhex(to_hex(own)[1:]))) == 1 for own in colours)

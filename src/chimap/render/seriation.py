"""Draws a seriation with Matplotlib."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from chimap.render.figure import Caption, finish, literal, quiet, text_width
from chimap.render.paper import Target, axes_for, background, extent, tone
from chimap.scene.seriation import SeriationScene
from chimap.scene.style import INK, SIDES


def draw_seriation(scene: SeriationScene, target: Target, title: str | None = None) -> Axes:
    """A new figure grows with the lines, so that each keeps a label that can be read."""
    down, across = map(len, scene.labels)
    pitch = float(np.clip(900 / max(down, across), 6, 16))
    sizes = [min(10, max(pitch, least / count) * 0.85) for least, count in ((3 * 72, down), (5 * 72, across))]
    margins = [
        max(text_width(label, size) for label in own) / 72 for own, size in zip(scene.labels, sizes, strict=True)
    ]
    ax = axes_for(
        target, (max(across * pitch / 72, 5) + margins[0] + 0.5, max(down * pitch / 72, 3) + margins[1] + 1.3)
    )
    quiet(ax, *ax.spines)
    colours = LinearSegmentedColormap.from_list("shares", [background(ax), tone(ax, SIDES[0]), tone(ax, INK)])
    ax.imshow(scene.shades * 0.8, colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    for axis, places, labels, size, room in zip(
        (ax.yaxis, ax.xaxis), scene.places, scene.labels, sizes, extent(ax)[::-1], strict=True
    ):
        fitting, turn = min(size, 1.1 * room / len(labels)), 90 * (axis is ax.xaxis)
        axis.set_ticks(places, labels, size=fitting, color=INK, rotation=turn, **literal(*labels))
    ax.tick_params(length=0)
    Caption(ax, scene.caption)
    finish(ax, title)
    return ax

"""Draws a shaded mosaic with Matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import FixedFormatter, FixedLocator

from chimap.render.charts import rectangles
from chimap.render.figure import BeforeDrawing, Caption, finish, literal, quiet, text_width
from chimap.render.paper import Target, axes_for, extent
from chimap.scene.cells import SHADES, Edge, MosaicScene
from chimap.scene.style import INK, MUTED, NEUTRAL, Key

_SIDES = ("left", "top", "right", "bottom")


def draw_mosaic(scene: MosaicScene, target: Target, title: str | None = None) -> Axes:
    """Labels move apart where their tiles are narrow, and a line leads back to each."""
    down, across = (max(len(edge.labels) for edge in scene.edges[way::2]) for way in (0, 1))
    widest = [max(text_width(label, 10) for label in edge.labels) / 72 for edge in scene.edges]
    size = (max(7.5, 0.28 * across + 1.8) + sum(widest[::2]), max(5, 0.22 * down) + 1.4 + 0.6 * sum(widest[1::2]))
    ax = axes_for(target, size)
    quiet(ax)
    ax.set(xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[])
    full, colours = ~scene.empty, np.array(scene.colours)
    tiles = PolyCollection(rectangles(scene.tiles[full]), facecolors=colours[full], edgecolors=NEUTRAL, linewidths=0.4)
    ax.add_collection(tiles)
    tiles.set(clip_on=False, gid="tiles")
    keys = list(SHADES)
    if scene.empty.any():
        x, y = (scene.tiles[scene.empty, :2] + scene.tiles[scene.empty, 2:] / 2).T
        ax.scatter(x, y, s=20, c=colours[scene.empty], edgecolors=INK, linewidths=0.7, clip_on=False, gid="empty")
        keys.append(Key("empty cell", INK, "circle", True))
    room = np.maximum(np.array(extent(ax)) - 50 * np.array([sum(widest[::2]) + 1, 0.6 * sum(widest[1::2])]), 60)
    edges = [
        _EdgeLabels(ax, side, edge, room[int(side in ("left", "right"))])
        for side, edge in zip(_SIDES, scene.edges, strict=False)
    ]
    for labels in edges:
        ax.add_artist(BeforeDrawing(labels.arrange))
    Caption(ax, scene.caption)
    beside = 72 * widest[2] + edges[2].reach + 30 if len(edges) > 2 else 8
    finish(ax, title, keys, beside=beside, heading="Pearson residual")
    return ax


class _EdgeLabels:
    """The levels of one variable, as the tick labels of one side."""

    def __init__(self, ax: Axes, side: Any, edge: Edge, room: float) -> None:
        self.ax, self.side, self.edge, self.upright = ax, side, edge, side in ("left", "right")
        # The main axes carry the left and the bottom, so that the caption clears them.
        host: Any = ax.secondary_yaxis(side) if side == "right" else ax.secondary_xaxis(side) if side == "top" else ax
        quiet(host)
        self.axis = host.yaxis if self.upright else host.xaxis
        count, size, style = len(edge.labels), 10.0, literal(*edge.labels)
        widths = np.array([text_width(label, size) + 6 for label in edge.labels])
        if self.upright or (widths.sum() > 0.8 * room and widths.max() > 2 * size):
            line = 1.2 if self.upright else 1.65
            size = min(size, room / count / line)
            widths = np.full(count, line * size)
            if not self.upright:
                style |= {"rotation": 45, "ha": "left" if side == "top" else "right", "rotation_mode": "anchor"}
        self.gaps = (widths[1:] + widths[:-1]) / 2
        places = edge.spread(self.gaps / room)
        self.reach = float(np.clip(0.3 * room * abs(places - edge.positions).max(), 8, 36))
        self.axis.set_tick_params(length=0, pad=self.reach + 2)
        self.axis.set_ticks(places, edge.labels, size=size, color=INK, **style)
        self.axis.set_major_formatter(FixedFormatter(edge.labels))
        self.axis.set_label_text(edge.name, size=11, weight="bold", color=INK, **literal(edge.name))
        self.leaders = LineCollection([], colors=MUTED, linewidths=0.5, clip_on=False, in_layout=False)
        ax.add_collection(self.leaders, autolim=False)

    def arrange(self, renderer: RendererBase) -> None:
        along, out = extent(self.ax)[:: -1 if self.upright else 1]
        places = self.edge.spread(self.gaps / along)
        self.axis.set_major_locator(FixedLocator(places.tolist()))
        base, sign = (0, -1) if self.side in ("left", "top") else (1, 1)
        near, far = base + sign * 2 / out, base + sign * self.reach / out
        lines = np.array(
            [[(tile, near), (label, far)] for tile, label in zip(self.edge.positions, places, strict=True)]
        )
        self.leaders.set_segments(list(lines[..., ::-1] if self.upright else lines))

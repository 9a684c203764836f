"""Draws the scree, contributions, profiles, residuals and dendrogram with Matplotlib."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, PercentFormatter

from chimap.engine import Matrix, Vector
from chimap.render.figure import Caption, finish, literal, message, quiet, text_width
from chimap.render.paper import Target, axes_for, extent, scale_of, tone
from chimap.scene.bars import BarScene
from chimap.scene.cells import SHADES, HeatScene, ProfileScene
from chimap.scene.style import INK, MUTED, NEUTRAL, Key, group_colours, ink_on, short
from chimap.wording import plural

MOST_LEAVES = 40


def rectangles(boxes: Matrix) -> list[Matrix]:
    """The corners of boxes that are given as x, y, width and height."""
    return list(boxes[:, None, :2] + boxes[:, None, 2:] * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]))


def _name_lines(ax: Axes, places: Sequence[float], names: Sequence[str]) -> None:
    size = min(10, extent(ax)[1] / (max(places) + 1))
    ax.set_yticks(places, names, size=size, color=INK, **literal(*names))
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(places) + 0.6, -0.6)


def _keys(ax: Axes, scene: BarScene) -> list[Key]:
    return [Key(series.name, tone(ax, series.colour)) for series in scene.series]


def draw_scree(scene: BarScene, target: Target, title: str | None = None) -> Axes:
    """Upright bars, each with its value."""
    ax = axes_for(target, (9, 5))
    if not scene.series:
        return message(ax, scene.caption, title)
    quiet(ax, "left", "bottom")
    names: list[str] = []
    count = sum(len(series.bars) for series in scene.series)
    size = min(10, extent(ax)[0] / count / 3.2)
    for series in scene.series:
        labels, values, texts = zip(*series.bars, strict=True)
        bars = ax.bar(len(names) + np.arange(len(values)), values, 0.72, color=tone(ax, series.colour))
        ax.bar_label(bars, texts, padding=2, size=size, color=INK)
        names += labels
    ax.set_xticks(range(count), names)
    ax.set_xlim(-0.7, max(count, 4) - 0.3)
    ax.margins(y=0.1)
    ax.set_xlabel("Dimension", size=11, color=INK)
    ax.set_ylabel(scene.axis, size=11, color=INK)
    Caption(ax, scene.caption)
    finish(ax, title, _keys(ax, scene) if len(scene.series) > 1 else [])
    return ax


def draw_contributions(scene: BarScene, target: Target, title: str | None = None) -> Axes:
    """Level bars on either side of 0, with the average marked."""
    ax = axes_for(target, (9, 2.2 + 0.22 * sum(len(series.bars) + 1 for series in scene.series)))
    if not scene.series:
        return message(ax, scene.caption, title)
    quiet(ax, "bottom")
    places: list[float] = []
    names: list[str] = []
    for series in scene.series:
        labels, values, texts = zip(*series.bars, strict=True)
        lines = (places[-1] + 2 if places else 0) + np.arange(len(values))
        bars = ax.barh(lines, values, 0.72, color=tone(ax, series.colour))
        for text in ax.bar_label(bars, texts, padding=3, size=9, color=INK):
            text.set_bbox({"fc": ax.get_facecolor(), "ec": "none", "pad": 0.6})
        if series.average is not None:
            ends = [-series.average, series.average]
            ax.vlines(ends, lines[0] - 0.55, lines[-1] + 0.55, tone(ax, INK), "dashed", lw=0.8, gid="average")
        places, names = [*places, *lines], [*names, *labels]
    ax.axvline(0, color=tone(ax, INK), lw=0.8)
    longest = max(abs(bar.value) for series in scene.series for bar in series.bars)
    reach = max(1.18, 1 + 150 * scale_of(ax) / extent(ax)[0]) * longest
    ax.set_xlim(-reach, reach)
    ax.xaxis.set_major_formatter(FuncFormatter(_unsigned))
    _name_lines(ax, places, names)
    ax.set_xlabel(scene.axis, size=11, color=INK)
    Caption(ax, scene.caption)
    finish(ax, title, _keys(ax, scene))
    return ax


def _unsigned(value: float, _: object) -> str:
    return f"{abs(value):.4g}%"


def draw_profiles(scene: ProfileScene, target: Target, title: str | None = None) -> Axes:
    """Stacked bars, with the average apart at the foot."""
    count, parts = scene.shares.shape
    ax = axes_for(target, (12 if parts > 8 else 10, 2 + max(0.26 * count, 0.19 * parts, 2)))
    quiet(ax, "bottom")
    lines = np.arange(count) + 0.5 * (np.arange(count) == count - 1)
    starts, room = scene.shares.cumsum(axis=1) - scene.shares, 0.7 * extent(ax)[0]
    for key, left, share in zip(scene.keys, starts.T, scene.shares.T, strict=True):
        boxes = np.column_stack([left, lines - 0.4, share, np.full(count, 0.8)])
        ax.add_collection(PolyCollection(rectangles(boxes), facecolors=key.colour, edgecolors="white", linewidths=0.6))
        for at in np.flatnonzero(share * room > 26):
            middle = left[at] + share[at] / 2
            ax.text(middle, lines[at], f"{share[at]:.0%}", ha="center", va="center", size=8.5, color=ink_on(key.colour))
    _name_lines(ax, lines.tolist(), scene.labels)
    ax.get_yticklabels()[-1].set_fontweight("bold")
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    Caption(ax, scene.caption)
    finish(ax, title, scene.keys, beside=4 * (parts > 8))
    return ax


def draw_residuals(scene: HeatScene, target: Target, title: str | None = None) -> Axes:
    """A heat map, with the numbers written in where the cells are few."""
    (height, width), (down, across) = scene.residuals.shape, scene.labels
    margins = [max(text_width(label, 10) for label in labels) / 72 for labels in scene.labels]
    ax = axes_for(target, (max(6, 0.27 * width + 1.7) + margins[0], max(3, 0.24 * height) + 1.4 + 0.7 * margins[1]))
    quiet(ax)
    colours = [shade.colour for shade in reversed(SHADES)]
    scale = LinearSegmentedColormap.from_list("residuals", [*colours[:2], "#fafafa", *colours[3:]])
    limit = scene.limit
    grid = (np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5)
    mesh = ax.pcolormesh(*grid, scene.residuals, cmap=scale, vmin=-limit, vmax=limit, edgecolors="white", lw=0.5)
    beyond = bool(abs(scene.residuals).max() > limit)
    bar = ax.figure.colorbar(mesh, ax.inset_axes((1.025, 0, 0.03, 1)), extend="both" if beyond else "neither")
    bar.set_label("Pearson residual", size=10, color=INK)
    quiet(bar.ax)
    if width <= 12 and height <= 20:
        for (row, column), value in np.ndenumerate(scene.residuals):
            written = (f"{value:z.1f}" if abs(value) < 100 else f"{value:.3g}").replace("-", "−")
            ink = "white" if abs(value) > 0.75 * limit else INK
            ax.text(column, row, written, ha="center", va="center", size=9.5, color=ink)
    _name_lines(ax, range(height), down)
    step = 0.8 * extent(ax)[0] / width
    slant: dict[str, Any] = {} if 72 * margins[1] < step else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(width), across, size=min(10, step / 1.3), color=INK, **slant, **literal(*across))
    ax.tick_params(length=0)
    ax.set_ylabel(scene.names[0], size=11, color=INK, weight="bold", **literal(scene.names[0]))
    ax.set_xlabel(scene.names[1], size=11, color=INK, weight="bold", **literal(scene.names[1]))
    Caption(ax, scene.caption)
    finish(ax, title)
    return ax


def draw_dendrogram(
    linkage: Matrix,
    leaf_labels: Sequence[str],
    n_clusters: int,
    leaf_clusters: Sequence[int] | Vector,
    ax: Target = None,
    title: str | None = None,
) -> Axes:
    """A tree in SciPy's linkage format, whose heights are inertia gains, cut into `n_clusters`.

    With many leaves, only the last merges are drawn, and each branch says how many leaves it holds.
    """
    count, clusters = len(linkage) + 1, np.asarray(leaf_clusters)
    first = count - min(count, max(MOST_LEAVES, n_clusters))
    children = np.asarray(linkage)[:, :2].astype(int)
    tips, waiting = [], [2 * count - 2]
    while waiting:
        if (node := waiting.pop()) < count + first:
            tips.append(node)
        else:
            waiting += children[node - count, ::-1].tolist()
    numbers = np.unique(clusters).tolist()
    palette = dict(zip(numbers, group_colours(len(numbers)), strict=True))
    names, nodes = [], {}
    for line, tip in enumerate(tips):
        leaf = tip
        while leaf >= count:
            leaf = children[leaf - count, 0]
        names.append(short(leaf_labels[tip], 45) if tip < count else f"({linkage[tip - count][3]:,.0f} merged)")
        nodes[tip] = (0.0, float(line), palette[clusters[leaf]])
    branches, colours = [], []
    for merge in range(first, count - 1):
        (x0, y0, colour), (x1, y1, _) = pair = [nodes[child] for child in children[merge]]
        height, own = float(linkage[merge][2]), colour if merge < count - n_clusters else NEUTRAL
        nodes[count + merge] = (height, (y0 + y1) / 2, own)
        branches += [[(x0, y0), (height, y0)], [(x1, y1), (height, y1)], [(height, y0), (height, y1)]]
        colours += [pair[0][2], pair[1][2], own]

    ax = axes_for(ax, (9, max(3.5, 2 + 0.2 * len(tips))))
    ax.add_collection(LineCollection(branches, colors=colours, linewidths=1.5, capstyle="projecting"))
    quiet(ax, "bottom")
    _name_lines(ax, range(len(tips)), names)
    for label, tip in zip(ax.get_yticklabels(), tips, strict=True):
        label.set_color(nodes[tip][2])
    ax.set_xlim(0, 1.03 * max(x for x, _, _ in nodes.values()) or 1)
    ax.set_xlabel("Inertia gained by the split", size=11, color=INK)
    caption = "Long branches separate groups that differ much."
    if 1 < n_clusters <= count:
        above, below = linkage[count - n_clusters][2], linkage[count - n_clusters - 1][2] * (n_clusters < count)
        ax.axvline((above + below) / 2, color=MUTED, lw=0.9, ls="--")
        caption += f" The dashed line cuts the tree into {plural(n_clusters, 'cluster')}."
    Caption(ax, caption + f" Shown: the last {len(tips):,} branches, of {count:,} leaves." * bool(first))
    finish(ax, title, [Key(f"Cluster {number}", colour) for number, colour in palette.items()][:MOST_LEAVES])
    return ax

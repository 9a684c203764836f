"""Draws the tree of a clustering with Matplotlib."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from chimap.engine.arrays import Matrix, Vector
from chimap.render.figure import Caption, Target, axes_for, extent, finish, literal, quiet
from chimap.scene.style import INK, MUTED, NEUTRAL, Key, group_colours, short
from chimap.wording import plural

MOST_LEAVES = 40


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
    ax.set_yticks(range(len(tips)), names, size=min(10, extent(ax)[1] / len(tips)), **literal(*names))
    for label, tip in zip(ax.get_yticklabels(), tips, strict=True):
        label.set_color(nodes[tip][2])
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1.03 * max(x for x, _, _ in nodes.values()) or 1), ylim=(len(tips) - 0.4, -0.6))
    ax.set_xlabel("Inertia gained by the split", size=11, color=INK)
    caption = "Long branches separate groups that differ much."
    if 1 < n_clusters <= count:
        above, below = linkage[count - n_clusters][2], linkage[count - n_clusters - 1][2] * (n_clusters < count)
        ax.axvline((above + below) / 2, color=MUTED, lw=0.9, ls="--")
        caption += f" The dashed line cuts the tree into {plural(n_clusters, 'cluster')}."
    Caption(ax, caption + f" Shown: the last {len(tips):,} branches, of {count:,} leaves." * bool(first))
    finish(ax, title, [Key(f"Cluster {number}", colour) for number, colour in palette.items()][:MOST_LEAVES])
    return ax

"""The trail of each row through its waves."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from chimap.engine import Matrix
from chimap.labels import find
from chimap.scene.layers import Layer
from chimap.scene.style import SIDES, Key, short
from chimap.wording import text

SMALL = 3.5
"""The diameter of a point of a trail, in points."""


def following(trails: Layer, layers: list[Layer]) -> Layer:
    """The trails of the rows that are drawn, in their colours. Only the ends of a real move are named."""
    assert trails.points is not None and trails.points.trails is not None
    (steps, origins, names), count = trails.points.trails, len(trails)
    rows, colours = trails.cloud.labels.get_level_values(0), np.full(count, "", object)
    for layer in (layer for layer in layers if layer.side == 0):
        places = find(layer.cloud.labels, rows)
        colours[places >= 0] = layer.colours[places[places >= 0]]
    chains = pd.factorize(rows)[0]
    starts = set(zip(chains[origins >= 0], origins[origins >= 0], strict=True))
    named = (origins >= 0) | np.array([own in starts for own in zip(chains, steps, strict=True)], bool)
    shown = replace(
        trails,
        keys=(Key(f"From {short(names[0], 20)} to {short(names[-1], 20)}", SIDES[0], "arrow"),),
        colours=colours.astype(str),
        shapes=np.full(count, "circle"),
        sizes=np.full(count, SMALL),
        minor=~named,
        texts=np.array(list(map(text, names)), object)[steps],
        chains=chains,
        positions=np.arange(count),
    )
    return shown.take(np.flatnonzero(colours != ""))


def arrows(layer: Layer, xy: Matrix, reach: float) -> Iterator[tuple[Matrix, str, Literal["trail", "move"]]]:
    """A thin arrow through each row's waves, and a bold one for each real move. `reach` is the size of the map."""
    assert layer.points and layer.points.trails and layer.chains is not None and layer.positions is not None
    steps, origins = (own[layer.positions] for own in layer.points.trails[:2])
    for chain in np.unique(layer.chains):
        own = np.flatnonzero(layer.chains == chain)
        moves = [np.array([own[steps[own] == origins[end]][0], end]) for end in own[origins[own] >= 0]]
        for places in [own] * (len(own) > 1) + moves:
            for line in (xy[places], _head(xy[places[-2:]], reach)):
                yield line, layer.colours[own[0]], "trail" if places is own else "move"


def _head(step: Matrix, reach: float) -> Matrix:
    """The two barbs of an arrow, which are never longer than half its last step."""
    back = complex(*(step[0] - step[1]))
    back *= min(0.5, 0.018 * reach / (abs(back) or 1))
    barbs = back * np.exp(0.45j * np.array([1, 0, -1])) * [1, 0, 1]
    return np.asarray(step[1] + np.column_stack([barbs.real, barbs.imag]))

"""The picture of a seriation, as data. It holds every line of the table, however many there are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.inference.seriation import in_order
from chimap.scene.style import distinct
from chimap.solutions.table import TableSolution

MOST_NAMED, MOST_STRIPS = 500, 1_000
"""Beyond `MOST_NAMED` lines only some are named, and beyond `MOST_STRIPS` neighbours are added together."""


@dataclass(frozen=True, eq=False)
class SeriationScene:
    shades: Matrix
    """From 0 for an empty cell to 1."""
    places: list[Vector]
    """Of the labels, down and across."""
    labels: list[list[str]]
    caption: str


def seriation_scene(solution: TableSolution, dim: int) -> SeriationScene:
    from scipy import sparse

    table = in_order(solution, dim)
    strips = [np.arange(count) * min(count, MOST_STRIPS) // count for count in table.shape]
    down, across = (sparse.csr_array((np.ones(len(own)), (own, np.arange(len(own))))) for own in strips)
    sums = down @ table.cells.values @ across.T
    sums = np.asarray(sums.toarray() if sparse.issparse(sums) else sums)
    binary = sums.max() == sums[sums > 0].min()
    shares = sums / sums.sum(axis=1, keepdims=True)
    shades = (sums > 0) * (1.0 if binary else 0.25 + 0.75 * np.sqrt(shares / shares.max()))
    named = [np.arange(0, count, 1 if count <= MOST_NAMED else -(-count // 60)) for count in table.shape]
    sentences = [f"Rows and columns are in the order of dimension {dim}, which may also be read from the other end."]
    sentences += ["A darker cell is a larger share of its row."] * (not binary)
    sentences += ["Only some lines are named."] * (max(table.shape) > MOST_NAMED)
    sentences += ["Neighbouring lines are added together."] * (max(table.shape) > MOST_STRIPS)
    indexes: tuple[pd.Index, ...] = (table.rows, table.columns)
    return SeriationScene(
        shades,
        [own[at] for own, at in zip(strips, named, strict=True)],
        [distinct(own[at], 35) for own, at in zip(indexes, named, strict=True)],
        " ".join(sentences),
    )

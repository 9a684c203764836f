"""Tables drawn at random: their shape, dimensions wanted, spectrum, kind of cells, memory order and sparsity."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import data
import numpy as np

PER_CLASS = 14
CLASSES = {
    "Dense, under 1 million cells": (1e3, 1e6),
    "Dense, 1 to 5 million cells": (1e6, 5e6),
    "Dense, 5 to 30 million cells": (5e6, 3e7),
    "Sparse, under 5 million entries": (5e4, 5e6),
    "Sparse, 5 to 15 million entries": (5e6, 1.5e7),
}


class Drawn(NamedTuple):
    kind: str
    size: float
    """About how many cells, or entries."""
    aspect: float
    dimensions: int
    factors: int
    fading: float
    fractions: bool
    wide: bool
    by_column: bool
    seed: int

    def table(self) -> Any:
        if sparse := self.kind.startswith("Sparse"):
            length = int(20 * self.aspect**0.5)
            documents = int(self.size / length * 1.15)
            table = data.corpus(documents, max(documents // 4, 300), length, max(self.factors, 1), self.seed)
        else:
            short = max(int((self.size / self.aspect) ** 0.5), 12)
            table = data.counts(int(self.size / short), short, self.factors, self.seed, self.fading)
        table = table.T if self.wide else table
        table = table * np.random.default_rng(self.seed).uniform(0.5, 2, table.shape[1]) if self.fractions else table
        if sparse:
            return table.tocsc() if self.by_column else table.tocsr()
        return np.asarray(table, order="F" if self.by_column else "C")

    def words(self, table: Any) -> str:
        shape, cells = "{:,} × {:,}".format(*table.shape), "fractions" if self.fractions else "counts"
        order = "column" if self.by_column else "row"
        return f"{shape} {cells} by {order}, {self.factors} factors, {self.dimensions} dims"


def tables(seed: int) -> Iterator[Drawn]:
    """Sizes are spread evenly over each class on a scale of logarithms. A table with no factors is pure noise."""
    random = np.random.default_rng(seed)
    for kind, (least, most) in CLASSES.items():
        for at in range(PER_CLASS):
            yield Drawn(
                kind,
                least * (most / least) ** ((at + random.random()) / PER_CLASS),
                100 ** random.random(),
                int(random.choice([2, 3, 5, 10])),
                int(random.choice([0, 3, 12, 12, 30])),
                random.uniform(0.8, 0.98),
                *(random.random(3) < (0.35, 0.3, 0.5)).tolist(),
                int(random.integers(2**31)),
            )

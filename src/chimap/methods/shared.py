"""What several methods need, and no layer below them does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector, costs
from chimap.notes import Note


@dataclass(frozen=True, eq=False)
class HeldGram:
    """A Gram matrix that is already at hand, as the engine's solvers take it."""

    matrix: Matrix
    noise: float
    gram_seconds = 0.0

    @property
    def width(self) -> int:
        return len(self.matrix)

    @property
    def pass_seconds(self) -> float:
        return costs.gram_pass(self.width)

    def gram(self) -> Matrix:
        return self.matrix.copy()

    def gram_times(self, vectors: Matrix) -> Matrix:
        return np.asarray(self.matrix @ vectors)


def varying_numbers(names: pd.Index, means: Vector, spreads: Vector, gaps: Vector) -> tuple[Vector, list[Note]]:
    """Which numbers vary by more than rounding error; and notes on the others, and on those that have `gaps`."""
    varying = spreads > 1e-13 * abs(means)
    notes = [] if varying.all() else [Note("constant_numbers", names=names[~varying])]
    if (filled := varying & gaps).any():
        notes.append(Note("mean_for_missing", names=names[filled]))
    return varying, notes

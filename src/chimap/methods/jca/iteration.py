"""Refilling the diagonal blocks of a Burt table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from chimap.engine.arrays import EPSILON, Matrix, Vector, ratio
from chimap.engine.axes import Spectrum, solve

TOLERANCE = 1e-12
MOST_CYCLES = 3_000


@dataclass(frozen=True, eq=False)
class _Shifted:
    """A symmetric matrix plus a multiple of the identity that makes it a Gram matrix."""

    matrix: Matrix
    shift: float
    noise = 16 * EPSILON
    gram_seconds = 0.0

    @property
    def width(self) -> int:
        return len(self.matrix)

    @property
    def pass_seconds(self) -> float:
        return 4e-10 * self.matrix.size

    def gram(self) -> Matrix:
        return self.matrix + self.shift * np.eye(self.width)

    def gram_times(self, vectors: Matrix) -> Matrix:
        return self.matrix @ vectors + self.shift * vectors


def refill(
    between: Matrix, own: Matrix, count: int, variables: list[slice], bound: float
) -> tuple[Spectrum, Matrix] | None:
    """The fixed point, if there is one, by squared extrapolation (Varadhan and Roland 2008) of the plain iteration.

    No eigenvalue of a diagonal block is refilled above `bound`.
    """
    scale, questions = float(np.linalg.norm(between)), len(variables)

    def step(blocks: Vector) -> tuple[Vector, float, Spectrum, Matrix]:
        matrix = between.copy()
        matrix[own] = blocks
        shift = float(np.linalg.norm(matrix))
        solved = solve(_Shifted(matrix, shift), count)
        values = solved.values[:count] - shift
        kept = values > max(1e-9 * scale, 1e-14)
        spectrum = Spectrum(values[kept], solved.vectors[:, :count][:, kept])
        fit = spectrum.vectors * spectrum.values @ spectrum.vectors.T
        refilled = fit.copy()
        for block in variables if bound < np.inf else ():
            sizes, turn = np.linalg.eigh(fit[block, block])
            refilled[block, block] = turn * np.minimum(sizes, bound) @ turn.T
        return refilled[own], float(((np.where(own, refilled, between) - fit) ** 2).sum()), spectrum, fit

    # Greenacre's adjusted MCA is the best fit with MCA's own axes, and is exact for two variables.
    blocks = step(np.zeros(own.sum()))[0] * questions / (questions - 1)
    for _ in range(MOST_CYCLES):
        once, _, spectrum, fit = step(blocks)
        if np.linalg.norm(once - blocks) <= TOLERANCE * scale + 1e-15:
            return spectrum, fit
        if np.linalg.norm(once) > 10:
            break
        twice, loss, *_ = step(once)
        move, bend = once - blocks, twice - 2 * once + blocks
        stride = float(np.clip(ratio(np.linalg.norm(move), np.linalg.norm(bend)), 1, 1e4))
        leap, leap_loss, *_ = step(blocks + 2 * stride * move + stride**2 * bend)
        blocks = leap if leap_loss <= loss * (1 + 1e-12) else twice
    return None

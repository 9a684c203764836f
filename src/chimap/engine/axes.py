"""Principal axes from a Gram matrix or its products: which solver, how many axes, and which way round."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from numbers import Integral
from typing import Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import costs
from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.banded import banded_gram
from chimap.engine.held import Dense
from chimap.engine.lanczos import MOST_PASSES, basis_size, lanczos, tied_runs
from chimap.engine.storage import Storage
from chimap.engine.storage import times as plain_times
from chimap.engine.threads import blas_threads, own_threads
from chimap.errors import MEMORY_LIMIT, InputError, check_memory
from chimap.notes import Note
from chimap.wording import text

Components: TypeAlias = int | Literal["all"] | None

Solver: TypeAlias = Literal["svd", "gram_eigh", "gram_lanczos", "lanczos", "shift_invert"]

PATIENCE = 400
"""After every so many passes of Lanczos, the other solvers are weighed again."""
SPARE = 50
"""Axes past the cut that are kept until ties are settled."""


class Scatter(Protocol):
    """The Gram matrix S.T @ S of points that may be in memory, in files or on a cluster."""

    @property
    def width(self) -> int: ...
    @property
    def noise(self) -> float: ...
    @property
    def gram_seconds(self) -> float: ...
    @property
    def pass_seconds(self) -> float: ...
    def gram(self) -> Matrix: ...
    def gram_times(self, vectors: Matrix) -> Matrix: ...


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Descending eigenvalues with orthonormal vectors. They run past the cut only where they are tied."""

    values: Vector
    vectors: Matrix
    solver: Solver
    diagonal: Vector | None = None
    """Of the Gram matrix, where the solver formed it."""

    def leading(self, count: int, floor: float) -> Spectrum:
        """The first `count` above `floor`, and any that are tied with the last of them."""
        values = self.values[: count + SPARE]
        runs = [run for run in tied_runs(values[values > floor]) if run.start < count]
        stop = runs[-1].stop if runs else 0
        return Spectrum(values[:stop], self.vectors[:, :stop], self.solver, self.diagonal)


def dimensions_wanted(n_components: Components, most: int) -> int:
    """How many dimensions to look for, where there can be at most `most`."""
    if n_components is None:
        return most if most <= 50 else 10
    if isinstance(n_components, str) and n_components == "all":
        return most
    if isinstance(n_components, bool) or not isinstance(n_components, Integral) or n_components < 1:
        raise InputError("bad_n_components", value=n_components)
    return min(int(n_components), most)


def _lanczos_pass(pass_seconds: float, width: int, count: int) -> float:
    """With its upkeep. It is infinite where the basis would fill the space."""
    held = basis_size(count)
    return pass_seconds + costs.lanczos_upkeep(width, held) if width > held + 8 else np.inf


def _route_seconds(scatter: Scatter, count: int) -> dict[Solver, float]:
    width, passes = scatter.width, costs.lanczos_passes(count)
    on_gram = _lanczos_pass(costs.gram_pass(width), width, count) if width <= costs.LARGEST_GRAM else np.inf
    return {
        "gram_eigh": scatter.gram_seconds + costs.eigh(width),
        "gram_lanczos": scatter.gram_seconds + passes * on_gram,
        "lanczos": passes * _lanczos_pass(scatter.pass_seconds, width, count),
    }


def cheapest_route(scatter: Scatter, count: int) -> Solver:
    seconds = _route_seconds(scatter, count)
    return min(seconds, key=seconds.__getitem__)


def solve(scatter: Scatter, count: int) -> Spectrum:
    """At least `count` leading eigenpairs. Every route is exact, and one that proves slow gives way to the next."""
    width, route = scatter.width, cheapest_route(scatter, count)
    check_memory(width * (basis_size(count) if route == "lanczos" else 3 * width), "too_many_dimensions", count=count)
    if route == "lanczos" and (spectrum := _by_lanczos(scatter, count)):
        return spectrum
    gram, direct = scatter.gram(), costs.eigh(width)
    diagonal, each_pass = np.diagonal(gram).copy(), _lanczos_pass(costs.gram_pass(width), width, count)
    if route != "gram_eigh" and each_pass < np.inf and width <= costs.LARGEST_GRAM:
        with own_threads(10 * gram.size):
            times = (
                partial(plain_times, gram) if gram.size < costs.WORTH_THREADS else partial(Storage.product, Dense(gram))
            )
            pairs = lanczos(times, width, count, scatter.noise, lambda done, left: max(done, left) * each_pass > direct)
        if pairs:
            return Spectrum(*pairs, "gram_lanczos", diagonal)
    with blas_threads(direct):
        values, vectors = np.linalg.eigh(gram)
    return Spectrum(values[::-1], vectors[:, ::-1], "gram_eigh", diagonal)


def _by_lanczos(scatter: Scatter, count: int) -> Spectrum | None:
    """Crowded eigenvalues stall it. A banded table is then inverted; for any other, None asks for the Gram matrix."""
    width, band, seconds = scatter.width, cache(partial(banded_gram, scatter)), _route_seconds(scatter, count)
    by_gram = min(seconds["gram_eigh"], seconds["gram_lanczos"]) if 24 * width**2 <= MEMORY_LIMIT else np.inf
    saving = scatter.pass_seconds - costs.gram_pass(width) * (width <= costs.LARGEST_GRAM)

    def stalled(passes: int, remaining: float) -> bool:
        if max(passes / 2, remaining) * saving > by_gram:
            return True
        return not passes % PATIENCE and (band() is not None or (passes + PATIENCE > MOST_PASSES and by_gram < np.inf))

    with own_threads():
        if pairs := lanczos(scatter.gram_times, width, count, scatter.noise, stalled):
            return Spectrum(*pairs, "lanczos")
        pairs = banded.leading(count) if width > costs.LARGEST_GRAM and (banded := band()) is not None else None
    return pairs and Spectrum(*pairs, "shift_invert")


def resolution(spectrum: Spectrum, noise: float, length: int, *, squared: bool) -> float:
    """The eigenvalue at or below which a dimension is only rounding error.

    `squared` says that the eigenvalues came from a Gram matrix, which resolves half as many digits.
    """
    top = float(max(spectrum.values[0], 0)) if len(spectrum.values) else 0.0
    direct = ((noise + 16 * EPSILON * np.sqrt(top)) * (2 + length**0.5 / 4)) ** 2
    return float(max(direct, 1e-12 * top) if squared else direct)


def orientation(values: Vector, vectors: Matrix, weights: Vector, labels: pd.Index, count: int) -> Matrix:
    """The rotation that points each of the first `count` axes at the column that contributes most to it.

    That fixes each sign, and a basis among tied dimensions. Equal contributions go to the heavier
    column and then to the first label in alphabetical order, so the order of the input has no say.
    """
    count = min(count, len(values))
    rotation = np.zeros((len(values), count))
    for run in tied_runs(values):
        space = vectors[:, run]
        for dim in range(run.start, min(run.stop, count)):
            shares = np.einsum("ij,ij->i", space, space)
            best = np.flatnonzero(shares >= shares.max() * (1 - 1e-7))
            if len(best) > 1:
                best = best[weights[best] >= weights[best].max() * (1 - 1e-12)]
                best = best[[min(range(len(best)), key=list(map(text, labels[best])).__getitem__)]]
            rotation[run, dim] = direction = space[best[0]] / np.sqrt(shares[best[0]])
            if dim + 1 < run.stop:
                space = space - np.outer(space @ direction, direction)
    return rotation


def tie_notes(values: Vector, count: int) -> list[Note]:
    """A note on dimensions whose eigenvalues are equal."""
    runs = [run for run in tied_runs(values) if run.stop - run.start > 1 and run.start < count]
    if not runs:
        return []
    spans = [f"{run.start + 1} {'and' if run.stop - run.start == 2 else 'to'} {run.stop}" for run in runs]
    return [Note("tied", spans=spans[:3], more=len(spans[3:]), kept=count * (runs[-1].stop > count))]

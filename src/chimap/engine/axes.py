"""Principal axes from a Gram matrix or its products: which solver, how many axes, and which way round."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from numbers import Integral
from typing import Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.banded import banded_gram
from chimap.engine.lanczos import MOST_PASSES, basis_size, lanczos, tied_runs
from chimap.engine.storage import Dense
from chimap.engine.threads import WORTH_THREADS, blas_threads, own_threads
from chimap.errors import MEMORY_LIMIT, InputError, check_memory
from chimap.notes import Note
from chimap.wording import text

Components: TypeAlias = int | Literal["all"] | None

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
    diagonal: Vector | None = None
    """Of the Gram matrix, where the solver formed it."""

    def leading(self, count: int, floor: float) -> Spectrum:
        """The first `count` above `floor`, and any that are tied with the last of them."""
        values = self.values[: count + SPARE]
        runs = [run for run in tied_runs(values[values > floor]) if run.start < count]
        stop = runs[-1].stop if runs else 0
        return Spectrum(values[:stop], self.vectors[:, :stop], self.diagonal)


def dimensions_wanted(n_components: Components, most: int) -> int:
    """How many dimensions to look for, where there can be at most `most`."""
    if n_components is None:
        return most if most <= 50 else 10
    if isinstance(n_components, str) and n_components == "all":
        return most
    if isinstance(n_components, bool) or not isinstance(n_components, Integral) or n_components < 1:
        raise InputError("bad_n_components", value=n_components)
    return min(int(n_components), most)


def eigh_seconds(width: int) -> float:
    """A rough cost of all the eigenpairs of a Gram matrix."""
    return 1.5e-10 * width**3


def cheapest_route(scatter: Scatter, count: int) -> str:
    """ "eigh" of the Gram matrix, "lanczos" on the data, or "both": Lanczos on the Gram matrix."""
    width, held, passes = scatter.width, basis_size(count), 20 + 2 * count
    upkeep = 3e-4 + 1e-9 * held * width + 3e-7 * held * count / 4
    costs = {"eigh": scatter.gram_seconds + eigh_seconds(width)}
    if width > 2 * held:
        costs["lanczos"] = passes * (scatter.pass_seconds + upkeep)
        if width <= 2_000:
            costs["both"] = scatter.gram_seconds + passes * (4e-10 * width**2 + upkeep)
    return min(costs, key=costs.__getitem__)


def solve(scatter: Scatter, count: int) -> Spectrum:
    """At least `count` leading eigenpairs. Every route is exact."""
    width, route = scatter.width, cheapest_route(scatter, count)
    check_memory(width * (basis_size(count) if route == "lanczos" else 3 * width), "too_many_dimensions", count=count)
    if route == "lanczos" and (spectrum := _by_lanczos(scatter, count)):
        return spectrum
    gram = scatter.gram()
    with own_threads(WORTH_THREADS * (route == "both")):
        pairs = route == "both" and lanczos(Dense(gram).product, width, count, scatter.noise, PATIENCE.__le__)
    if not pairs:
        with blas_threads(eigh_seconds(width)):
            values, vectors = np.linalg.eigh(gram)
        pairs = values[::-1], vectors[:, ::-1]
    return Spectrum(*pairs, np.diagonal(gram).copy())


def _by_lanczos(scatter: Scatter, count: int) -> Spectrum | None:
    """Crowded eigenvalues stall it. A banded table is then inverted; for any other, None leaves the rest to `eigh`."""
    width, band = scatter.width, cache(partial(banded_gram, scatter))
    direct = scatter.gram_seconds + eigh_seconds(width) if 24 * width**2 <= MEMORY_LIMIT else np.inf

    def stalled(passes: int) -> bool:
        if passes % PATIENCE:
            return False
        last = passes + PATIENCE > MOST_PASSES
        return band() is not None or passes * scatter.pass_seconds > direct or (last and direct < np.inf)

    with own_threads():
        pairs = lanczos(scatter.gram_times, width, count, scatter.noise, stalled)
        if pairs is None and (banded := band()) is not None:
            pairs = banded.leading(count)
    return pairs and Spectrum(*pairs)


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

"""The largest eigenpairs of a positive semi-definite operator, to full accuracy.

Block Lanczos with full reorthogonalisation and thick restarts (Wu and Simon 2000).
"""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from chimap.engine.arrays import EPSILON, Matrix, Vector
from chimap.engine.costs import WORTH_THREADS
from chimap.engine.threads import over_ranges
from chimap.errors import ConvergenceError

Product: TypeAlias = Callable[[Matrix], Matrix]
Stalled: TypeAlias = Callable[[int, float], bool]
"""Whether to give up, from the number of passes so far and a guess at how many remain."""

BLOCK = 4
ANGLE = 1e-9
"""The most by which a returned vector may miss the true one, in radians."""
MOST_PASSES = 5_000
TIED = 1e-9
"""Eigenvalues are tied when they differ by less than this share of their size."""


def basis_size(count: int, block: int = BLOCK) -> int:
    """How many vectors the solver holds while it looks for `count`."""
    return (2 * count + 24 * block) // block * block


def tied_runs(values: Vector) -> list[slice]:
    """Descending eigenvalues, grouped into runs of tied ones."""
    edges = [0, *np.flatnonzero(values[1:] < values[:-1] * (1 - TIED)) + 1, len(values)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


def lanczos(
    times: Product, size: int, count: int, noise: float, stalled: Stalled | None = None
) -> tuple[Vector, Matrix] | None:
    """`count` + 1 eigenvalues and vectors. The last is converged only if it is tied with the one before.

    `noise` is the rounding error of the matrix whose Gram matrix the operator is. It gives None once it is `stalled`.
    """
    block = BLOCK
    while True:
        if (pairs := _iterate(times, size, count, noise, block, stalled)) is None:
            return None
        values, vectors = pairs
        # A block finds no more copies of an eigenvalue than it has vectors, so a full one may hide others.
        real = values[values > max(noise**2, 100 * EPSILON * values[0])]
        if not any(run.stop - run.start >= block and run.stop < count for run in tied_runs(real)):
            return values, vectors
        block *= 2


def _iterate(
    times: Product, size: int, count: int, noise: float, block: int, stalled: Stalled | None
) -> tuple[Vector, Matrix] | None:
    random = np.random.default_rng(0)
    most = min(basis_size(count, block), size - block)
    basis = np.empty((most + block, size))
    projected = np.zeros((most + block, most + block))
    basis[:block] = _orthonormal(random.standard_normal((block, size)), basis[:0], random)
    held = coupled = 0
    due, last, remaining = count // 2 + 5, None, 0.0
    for passes in range(1, MOST_PASSES + 1):
        if stalled and stalled(passes, remaining):
            return None
        current, held = slice(held, held + block), held + block
        following = slice(held, held + block)
        image = np.ascontiguousarray(times(np.ascontiguousarray(basis[current].T)).T)
        projected[current, current] = image @ basis[current].T
        image -= projected[current, coupled:held] @ basis[coupled:held]
        basis[following] = _orthonormal(image, basis[:held], random)
        projected[following, current] = basis[following] @ image.T
        coupled = current.start
        full = held + block > most
        if passes < due and not full:
            continue

        values, rotation = np.linalg.eigh(projected[:held, :held])
        values, rotation = np.maximum(values[::-1], 0), np.ascontiguousarray(rotation[:, ::-1])
        coupling = projected[following, :held] @ rotation
        floor = 8 * EPSILON * values[0] + noise * (np.sqrt(values[0]) + noise) / 16 + np.finfo(float).tiny
        allowed = np.maximum(ANGLE * (values[:count] - values[count]), floor)
        excess = float((np.linalg.norm(coupling[:, :count], axis=0) / allowed).max())
        if excess <= 1:
            return values[: count + 1], _combine(rotation[:, : count + 1].T, basis[:held]).T
        # Errors fall geometrically, so the next check can wait for most of the passes that remain.
        rate = np.log(last[1] / excess) / (passes - last[0]) if last else 0
        remaining = min(0.8 * np.log(excess) / rate if rate > 0 else np.inf, 3 * passes) if last else 0
        due, last = passes + int(min(max(remaining, 1), passes // 2) if last else 2), (passes, excess)
        if full:
            kept = min(count + (most - count) // 3, held - block)
            basis[:kept] = _combine(rotation[:, :kept].T, basis[:held])
            basis[kept : kept + block] = basis[following]
            projected[:] = 0
            projected[:kept, :kept] = np.diag(values[:kept])
            projected[kept : kept + block, :kept] = coupling[:, :kept]
            held, coupled = kept, 0
    raise ConvergenceError("not_converged", passes=MOST_PASSES)


def _combine(coefficients: Matrix, basis: Matrix) -> Matrix:
    """coefficients @ basis, on all threads."""
    if basis.size < WORTH_THREADS:
        return np.asarray(coefficients @ basis)
    result = np.empty((len(coefficients), basis.shape[1]))
    over_ranges(lambda part: np.matmul(coefficients, basis[:, part], out=result[:, part]), basis.shape[1], basis.size)
    return result


def _overlaps(vectors: Matrix, basis: Matrix) -> Matrix:
    """vectors @ basis.T, on all threads."""
    if basis.size < WORTH_THREADS:
        return np.asarray(vectors @ basis.T)
    shares = over_ranges(lambda part: basis[:, part] @ vectors[:, part].T, basis.shape[1], basis.size)
    return np.asarray(sum(shares)).T


def _orthonormal(vectors: Matrix, basis: Matrix, random: np.random.Generator) -> Matrix:
    """Orthonormal rows that span what `vectors` add to `basis`, and random ones where they add nothing."""
    vectors, _ = _whiten(vectors, random)
    while True:
        vectors -= _combine(_overlaps(vectors, basis), basis)
        vectors, shortest = _whiten(vectors, random)
        if shortest > 0.5:
            return vectors


def _whiten(vectors: Matrix, random: np.random.Generator) -> tuple[Matrix, float]:
    """Rows of the same span that are orthonormal up to their conditioning, and the least squared length."""
    lengths, turn = np.linalg.eigh(vectors @ vectors.T)
    if lengths[-1] <= 0:
        return random.standard_normal(vectors.shape), 0.0
    floor = 1e-14 * lengths[-1]
    if lengths[0] < floor:
        vectors = vectors + random.standard_normal(vectors.shape) * EPSILON * np.sqrt(lengths[-1] / vectors.shape[1])
    return (turn / np.sqrt(np.maximum(lengths, floor))).T @ vectors, float(lengths[0])

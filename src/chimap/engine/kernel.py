"""The compiled loops, which only large inputs import.

They read the cells in their narrow type, multiply them by four vectors at once, and do both products of a Lanczos pass
in one reading. With Y as `middle`, a trip adds scale * (X @ right) to Y, and then gives X.T @ (scale * Y). It skips the
first half where `right` is empty, and the second where `out` is.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

import numba
import numpy as np

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.lanes import LANES, add_times, load, store, zeros

_inner = numba.njit(fastmath={"contract", "reassoc"})


def _compiled(function: Callable[..., None]) -> Callable[..., None]:
    loop: Any = numba.njit(nogil=True, fastmath={"contract", "reassoc"})(function)
    # Where there is no folder to cache it in, the loop is compiled in each process.
    with suppress(RuntimeError):
        loop.enable_caching()

    @wraps(function)
    def run(*arguments: Any) -> None:
        try:
            loop(*arguments)
        except OSError:  # The loop was compiled, but a full disk kept it out of the cache.
            loop(*arguments)

    return run


@_compiled
def sparse_trip(
    pointers: Vector, columns: Vector, cells: Vector, squared: bool,
    first: int, last: int, right: Matrix, scale: Vector, middle: Matrix, out: Matrix,
) -> None:  # fmt: skip
    """Over some rows of a CSR array, or of its squares. The vectors are in C order."""
    for row in range(first, last):
        # Unsigned positions spare the test for negative indices.
        start, stop = np.uint64(pointers[row]), np.uint64(pointers[row + 1])
        if len(right):
            y = zeros()
            for at in range(start, stop):
                x = np.float64(cells[at])
                y = add_times(y, x * x if squared else x, load(right, columns[at]))
            store(middle, row, add_times(load(middle, row), scale[row], y))
        if len(out):
            y = add_times(zeros(), scale[row], load(middle, row))
            for at in range(start, stop):
                x, j = np.float64(cells[at]), columns[at]
                store(out, j, add_times(load(out, j), x * x if squared else x, y))


@_inner
def _four(lines: Matrix, at: int, last: int, part: slice) -> tuple[Vector, ...]:
    """A part of four lines. Those past the end repeat the last."""
    return (
        lines[at, part],
        lines[min(at + 1, last), part],
        lines[min(at + 2, last), part],
        lines[min(at + 3, last), part],
    )


@_inner
def _dots(lines: Matrix, first: int, last: int, part: slice, vectors: Matrix, out: Matrix) -> None:
    """out[:, i] += vectors[:, part] @ lines[i, part], for some lines i."""
    u0, u1, u2, u3 = _four(vectors, 0, 3, part)
    for at in range(first, last, 4):
        x0, x1, x2, x3 = _four(lines, at, last - 1, part)
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = d0 = d1 = d2 = d3 = 0.0
        for j in range(len(x0)):
            a, b, c, d = np.float64(x0[j]), np.float64(x1[j]), np.float64(x2[j]), np.float64(x3[j])
            a0, a1, a2, a3 = a0 + a * u0[j], a1 + a * u1[j], a2 + a * u2[j], a3 + a * u3[j]
            b0, b1, b2, b3 = b0 + b * u0[j], b1 + b * u1[j], b2 + b * u2[j], b3 + b * u3[j]
            c0, c1, c2, c3 = c0 + c * u0[j], c1 + c * u1[j], c2 + c * u2[j], c3 + c * u3[j]
            d0, d1, d2, d3 = d0 + d * u0[j], d1 + d * u1[j], d2 + d * u2[j], d3 + d * u3[j]
        for line, sums in enumerate(((a0, a1, a2, a3), (b0, b1, b2, b3), (c0, c1, c2, c3), (d0, d1, d2, d3))):
            for lane in range(LANES if at + line < last else 0):
                out[lane, at + line] += sums[lane]


@_inner
def _factors(vector: Vector, at: int, last: int) -> tuple[float, ...]:
    """For four lines, with 0 for those past the end."""
    return (
        vector[at],
        vector[at + 1] if at + 1 < last else 0.0,
        vector[at + 2] if at + 2 < last else 0.0,
        vector[at + 3] if at + 3 < last else 0.0,
    )


@_inner
def _sums(lines: Matrix, first: int, last: int, part: slice, vectors: Matrix, out: Matrix) -> None:
    """out[:, part] += vectors[:, i] * lines[i, part], for some lines i."""
    o0, o1, o2, o3 = _four(out, 0, 3, part)
    for at in range(first, last, 4):
        x0, x1, x2, x3 = _four(lines, at, last - 1, part)
        p, q = _factors(vectors[0], at, last), _factors(vectors[1], at, last)
        r, s = _factors(vectors[2], at, last), _factors(vectors[3], at, last)
        for j in range(len(x0)):
            a, b, c, d = np.float64(x0[j]), np.float64(x1[j]), np.float64(x2[j]), np.float64(x3[j])
            o0[j] += a * p[0] + b * p[1] + c * p[2] + d * p[3]
            o1[j] += a * q[0] + b * q[1] + c * q[2] + d * q[3]
            o2[j] += a * r[0] + b * r[1] + c * r[2] + d * r[3]
            o3[j] += a * s[0] + b * s[1] + c * s[2] + d * s[3]


@_compiled
def dense_trip(
    lines: Matrix, by_column: bool, step: int,
    first: int, last: int, right: Matrix, scale: Vector, middle: Matrix, out: Matrix,
) -> None:  # fmt: skip
    """Over some rows of X, whose rows or whose columns are the `lines`. The vectors are rows here, and so is Y.

    It takes `step` rows at a time, which are still in the cache for the second product.
    """
    own, width = np.zeros(middle.shape), lines.shape[0 if by_column else 1]
    for start in range(first, last, step):
        stop = min(start + step, last)
        if right.size and by_column:
            _sums(lines, 0, width, slice(start, stop), right, own)
        elif right.size:
            _dots(lines, start, stop, slice(0, width), right, own)
        for lane in range(LANES):
            for row in range(start, stop):
                middle[lane, row] += scale[row] * own[lane, row]
                own[lane, row] = scale[row] * middle[lane, row]
        if out.size and by_column:
            _dots(lines, 0, width, slice(start, stop), own, out)
        elif out.size:
            _sums(lines, start, stop, slice(0, width), own, out)


@_compiled
def dense_squares(lines: Matrix, down: Matrix, across: Matrix, along: Vector, out: Vector) -> None:
    """Weighted sums of squares of a x b - l r, along the lines and across them. Each side has its a, l and weights."""
    b, r, weights = across[0], across[1], across[2]
    for at in range(len(lines)):
        a, left, weight, total, x = down[0, at], down[1, at], down[2, at], 0.0, lines[at]
        for j in range(len(x)):
            square = (a * (np.float64(x[j]) * b[j]) - left * r[j]) ** 2
            total += square * weights[j]
            out[j] += square * weight
        along[at] = total

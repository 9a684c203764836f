"""The one compiled loop: both products of a Lanczos pass over a large sparse matrix.

SciPy reads the matrix twice and cannot keep a row's sums in registers. Only large inputs import this.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial

import numba
import numpy as np

from chimap.engine.arrays import Compressed, Matrix, Vector

LANES = 4


@numba.njit(nogil=True, fastmath={"contract"})
def _fused(
    pointers: Vector, columns: Vector, cells: Vector, right: Matrix, scale: Vector, middle: Matrix, out: Matrix
) -> None:
    for row in range(len(pointers) - 1):
        # Unsigned positions spare the test for negative indices.
        start, stop = np.uint64(pointers[row]), np.uint64(pointers[row + 1])
        y0 = y1 = y2 = y3 = 0.0
        for at in range(start, stop):
            j, x = np.uint64(columns[at]), np.float64(cells[at])
            y0 += x * right[j, 0]
            y1 += x * right[j, 1]
            y2 += x * right[j, 2]
            y3 += x * right[j, 3]
        a = scale[row]
        for lane, y in enumerate((y0, y1, y2, y3)):
            middle[row, lane] += a * y
        y0, y1, y2, y3 = a * middle[row, 0], a * middle[row, 1], a * middle[row, 2], a * middle[row, 3]
        for at in range(start, stop):
            j, x = np.uint64(columns[at]), np.float64(cells[at])
            out[j, 0] += x * y0
            out[j, 1] += x * y1
            out[j, 2] += x * y2
            out[j, 3] += x * y3


# Where there is no folder to cache it in, the loop is compiled in each process.
with suppress(RuntimeError):
    _fused.enable_caching()


def round_trip(csr: Compressed, rows: slice, right: Matrix, scale: Vector, middle: Matrix) -> Matrix:
    """`Storage.round_trip` for a range of rows and a multiple of four vectors; adds to `middle`."""
    results = []
    for lane in range(0, right.shape[1], LANES):
        lanes = slice(lane, lane + LANES)
        out = np.zeros((len(right), LANES))
        own = np.ascontiguousarray(middle[rows, lanes])
        arrays = csr.indptr[rows.start : rows.stop + 1], csr.indices, csr.data
        run = partial(_fused, *arrays, np.ascontiguousarray(right[:, lanes]), scale[rows], own, out)
        try:
            run()
        except OSError:  # The loop was compiled, but a full disk kept it out of the cache.
            run()
        middle[rows, lanes] = own
        results.append(out)
    return results[0] if len(results) == 1 else np.hstack(results)

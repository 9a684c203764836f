"""Simple CA, the fit and both sets of coordinates, beside prince and hand-written SciPy.

python benchmarks/simple.py [PART OF A CASE'S NAME]...
"""

from __future__ import annotations

from functools import partial
from typing import Any

import data
import numpy as np
import pandas as pd
import prince
from harness import against, chosen, duration, extra_bytes, header, row, seconds
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds
from threadpoolctl import threadpool_limits

import chimap

# Name, table, dimensions, and the targets against prince and SciPy.
CASES = [
    ("30 × 20", lambda: data.counts(30, 20), 2, 3, None),
    ("1,000 × 500", lambda: data.counts(1000, 500), 5, 5, None),
    ("100,000 × 200", lambda: data.counts(100_000, 200), 5, 10, 3),
    ("200 × 100,000", lambda: data.counts(100_000, 200).T.copy(), 5, 10, 3),
    ("3,000 × 3,000", lambda: data.counts(3000, 3000), 5, 4, 2),
    ("sparse 100,000 × 30,000", lambda: data.corpus(100_000, 30_000), 10, None, 2),
    ("sparse 100,000 × 30,000", lambda: data.corpus(100_000, 30_000), 50, None, 2),
    ("sparse, Python's files by words", data.standard_library, 10, None, None),
    ("noise 1,000 × 500", lambda: data.counts(1000, 500, 0), 5, None, None),
    ("noise 100,000 × 200", lambda: data.counts(100_000, 200, 0), 5, None, None),
    ("noise 3,000 × 3,000", lambda: data.counts(3000, 3000, 0), 5, None, None),
    ("fractions 20,000 × 1,000", lambda: data.counts(20_000, 1000) * 0.37, 5, None, None),
    ("tenfold 1,000,000 × 200", lambda: data.counts(1_000_000, 200), 5, None, None),
]


def with_chimap(table: Any, count: int) -> tuple[Any, Any]:
    result = chimap.ca(table, count)
    return result.rows.principal, result.columns.principal


def with_prince(frame: pd.DataFrame, count: int) -> tuple[Any, Any]:
    model = prince.CA(n_components=count, random_state=0).fit(frame)
    return model.row_coordinates(frame), model.column_coordinates(frame)


def with_scipy(table: Any, count: int) -> tuple[Any, Any]:
    """`svds` on an implicitly centred operator."""
    table = table.astype(float, copy=False)
    rows, columns, transposed = table.sum(axis=1), table.sum(axis=0), table.T
    a, b, u, v = rows**-0.5, columns**-0.5, np.sqrt(rows / rows.sum()), np.sqrt(columns / rows.sum())
    operator = LinearOperator(
        table.shape,
        matvec=lambda x: a * (table @ (b * x.ravel())) - u * (v @ x.ravel()),
        rmatvec=lambda y: b * (transposed @ (a * y.ravel())) - v * (u @ y.ravel()),
        matmat=lambda x: a[:, None] * (table @ (b[:, None] * x)) - np.outer(u, v @ x),
        rmatmat=lambda y: b[:, None] * (transposed @ (a[:, None] * y)) - np.outer(v, u @ y),
        dtype=float,
    )
    left, singular, right = svds(operator, count, random_state=0)
    return (left * singular / u[:, None])[:, ::-1], (right.T * singular / v[:, None])[:, ::-1]


def gap(found: tuple[Any, Any], exact: tuple[Any, Any]) -> float:
    """The largest difference between two pairs of coordinates, signs apart, over the largest coordinate."""
    a, b = np.vstack(found), np.vstack(exact)
    return float(abs(a * np.sign((a * b).sum(axis=0)) - b).max() / abs(b).max())


def main() -> None:
    header(
        "Table",
        "Dims",
        "chimap",
        "Faster than prince",
        "Faster than SciPy",
        "Extra memory / input",
        "chimap's error",
        "prince's error",
    )
    for name, make, count, prince_target, scipy_target in CASES:
        if not chosen(name):
            continue
        table = make()
        is_sparse = sparse.issparse(table)
        given = table if is_sparse else pd.DataFrame(table, copy=False)
        ours = partial(with_chimap, given, count)
        exact = with_scipy(table, count)
        error = gap(ours(), exact)
        assert error < 1e-7, f"{name}: chimap and SciPy differ by {error}"
        own, by_threads = seconds(ours), []
        for threads in (1, None):
            with threadpool_limits(threads):
                by_threads.append(seconds(partial(with_scipy, table, count)))
        theirs, their_error = "cannot", ""
        if not is_sparse:
            theirs = against(seconds(partial(with_prince, given, count)) / own, prince_target)
            their_error = f"{gap(with_prince(given, count), exact):.0e}"
        size = table.data.nbytes + table.indices.nbytes if is_sparse else table.nbytes
        memory = f"{extra_bytes(ours) / size:.2f}" if size > 1e7 else ""
        row(
            name,
            count,
            duration(own),
            theirs,
            against(min(by_threads) / own, scipy_target),
            memory,
            f"{error:.0e}",
            their_error,
        )


if __name__ == "__main__":
    main()

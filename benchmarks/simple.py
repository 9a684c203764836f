"""Simple CA, the fit and both sets of coordinates, beside prince and hand-written SciPy.

[SEED=N] python benchmarks/simple.py [PART OF A CLASS'S NAME]...
"""

from __future__ import annotations

import os
from functools import partial
from typing import Any

import drawn
import numpy as np
import pandas as pd
import prince
from harness import against, chosen, duration, extra_bytes, header, row, seconds
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds
from threadpoolctl import threadpool_limits

import chimap

REPORTED_SEED = 3
"""The solver was tuned on the tables of seeds 1 and 2."""
BUDGET = 0.25
FIGURES = ["kind", "scipy", "prince", "met", "error", "prince_error", "memory"]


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


def target(case: drawn.Drawn, peer: float) -> float:
    """The most seconds that chimap may take, given SciPy's."""
    if case.size < 1e6 and case.kind.startswith("Dense"):
        return 1.3 * peer + 1e-3
    return peer / (1 if case.size < 5e6 else 2.5 if case.kind.startswith("Sparse") else 2 if case.fractions else 3)


def scipy_seconds(table: Any, count: int) -> float:
    """With one thread or with all, whichever is quicker."""
    times = []
    for threads in (1, None):
        with threadpool_limits(threads):
            times.append(seconds(partial(with_scipy, table, count), BUDGET))
    return min(times)


def measured(case: drawn.Drawn) -> dict[str, Any]:
    table, count = case.table(), case.dimensions
    is_sparse = sparse.issparse(table)
    given = table if is_sparse else pd.DataFrame(table, copy=False)
    ours, exact = partial(with_chimap, given, count), with_scipy(table, count)
    error = gap(ours(), exact)
    assert error < 1e-7, f"{case}: chimap and SciPy differ by {error}"
    own, peer = seconds(ours, BUDGET), scipy_seconds(table, count)
    kind = case.kind + (", fractions" if case.fractions else ", counts") * (case.size > 5e6 and not is_sparse)
    found = {"kind": kind, "scipy": peer / own, "met": own <= target(case, peer), "error": error}
    if not is_sparse:
        found["prince"] = seconds(partial(with_prince, given, count), BUDGET) / own
        found["met"] &= found["prince"] >= 3 or case.size > 1e6
        found["prince_error"] = gap(with_prince(given, count), exact)
    if case.size > 1e6:
        found["memory"] = extra_bytes(ours) / (table.data.nbytes + table.indices.nbytes if is_sparse else table.nbytes)
    ratios = (against(found[name]) if name in found else "" for name in ("scipy", "prince"))
    row(case.words(table), duration(own), *ratios, "" if found["met"] else "MISSED")
    return found


def main() -> None:
    header("Table", "chimap", "Faster than SciPy", "Faster than prince", "Target")
    cases = drawn.tables(int(os.environ.get("SEED", REPORTED_SEED)))
    every = pd.DataFrame(measured(case) for case in cases if chosen(case.kind)).reindex(columns=FIGURES)
    header("Class", "SciPy: median", "worst", "On target", "prince: median", "worst", "Most memory / input")
    for kind, own in every.groupby("kind", sort=False):
        scipy, other = (
            [against(own[name].median()), against(own[name].min())] if own[name].notna().any() else ["", ""]
            for name in ("scipy", "prince")
        )
        memory = f"{own['memory'].max():.2f}".replace("nan", "")
        row(kind, *scipy, f"{own['met'].sum()} of {len(own)}", *other, memory)
    errors = every["error"].max(), every["prince_error"].median(), every["prince_error"].max()
    print(
        "\nchimap's largest error is {:.0e}. prince's median error is {:.0e}, and its largest {:.0e}.".format(*errors)
    )


if __name__ == "__main__":
    main()

"""MCA, the fit and both sets of coordinates, beside prince.

python benchmarks/multiple.py [PART OF A CASE'S NAME]...
"""

from __future__ import annotations

from functools import partial
from typing import Any

import data
import numpy as np
import pandas as pd
import prince
from harness import against, chosen, duration, extra_bytes, header, row, seconds

import chimap

# Name, records, and the target against prince: None for no target, 0 where prince is not run.
CASES = [
    ("300 × 18", lambda: data.survey(300, [3] * 18), 3),
    ("1,000,000 × 20, categorical", lambda: data.survey(1_000_000, [5] * 20), 100),
    ("1,000,000 × 20, text", lambda: data.survey(1_000_000, [5] * 20).astype(str), 10),
    ("100,000 × 300", lambda: data.survey(100_000, [5] * 300), None),
    ("20,000 × 12, with 3,000 and 1,000 levels", lambda: data.survey(20_000, [3000, 1000] + [5] * 10), None),
    ("1,000,000 × 12, with 20,000 and 5,000 levels", lambda: data.survey(1_000_000, [20_000, 5000] + [5] * 10), 0),
    ("1,000 × 5,000", lambda: data.survey(1000, [3] * 5000), None),
    ("tenfold 10,000,000 × 20", lambda: data.survey(10_000_000, [5] * 20), 0),
]


def with_chimap(records: pd.DataFrame, **options: Any) -> tuple[Any, Any, Any]:
    result = chimap.mca(records, 5, **options)
    return result.eigenvalues, result.rows.principal, result.columns.principal


def with_prince(records: pd.DataFrame, found: list[Any]) -> None:
    model = prince.MCA(n_components=5, random_state=0).fit(records)
    found[:] = model.eigenvalues_, model.row_coordinates(records), model.column_coordinates(records)


def main() -> None:
    header("People × questions", "chimap", "Faster than prince", "Extra memory", "With weights / without")
    for name, make, target in CASES:
        if not chosen(name):
            continue
        records = make()
        ours = partial(with_chimap, records)
        own, theirs = seconds(ours), "not run"
        weighted = records.assign(weight=np.random.default_rng(0).lognormal(0, 0.5, len(records)))
        slowing = seconds(partial(with_chimap, weighted, weights="weight")) / own
        memory = extra_bytes(ours)
        if target != 0:
            found: list[Any] = []
            theirs = against(seconds(partial(with_prince, records, found)) / own, target)
            # prince's solver is approximate, so only its first eigenvalue can be held to ours.
            assert np.isclose(found[0][0], ours()[0][1], rtol=0.02), name
        row(name, duration(own), theirs, f"{memory / 1e6:,.0f} MB", against(slowing, 3, at_most=True))


if __name__ == "__main__":
    main()

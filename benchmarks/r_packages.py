"""CA and MCA beside R's ca and FactoMineR, with the data already in memory. It needs `Rscript` on the PATH.

python benchmarks/r_packages.py
"""

from __future__ import annotations

from functools import partial

import data
import multiple
import pandas as pd
import simple
from harness import against, duration, header, in_r, row, seconds


def main() -> None:
    header("Work, 5 dimensions", "chimap", "Faster than ca", "Faster than FactoMineR")
    tables = [pd.DataFrame(data.counts(*shape)) for shape in [(30, 20), (1000, 500), (20_000, 200)]]
    surveys = [data.survey(300, [3] * 18), data.survey(20_000, [5] * 20)]
    for name, frames, ours, calls in [
        ("CA", tables, partial(simple.with_chimap, count=5), ("ca(X, nd = 5)", "CA(X, ncp = 5, graph = FALSE)")),
        ("MCA", surveys, multiple.with_chimap, ("mjca(X, nd = 5)", "MCA(X, ncp = 5, graph = FALSE)")),
    ]:
        for frame in frames:
            own = seconds(partial(ours, frame))
            times = in_r({"X": frame}, "library(ca); library(FactoMineR)", *calls)
            assert times, "Rscript is not on the PATH."
            row(
                f"{name}, {frame.shape[0]:,} × {frame.shape[1]:,}",
                duration(own),
                *(against(time / own) for time in times),
            )


if __name__ == "__main__":
    main()

"""What the scikit-learn transformers add to the time of the functions.

python benchmarks/transformers.py
"""

from __future__ import annotations

from functools import partial
from typing import Any

import data
from harness import against, duration, header, row, seconds

import chimap
from chimap.sklearn import CA, MCA


def by_function(function: Any, values: Any) -> Any:
    return function(values, 5).rows.principal


def by_projection(result: Any, values: Any) -> Any:
    return result.project_rows(values).principal


def main() -> None:
    header("Input", "Function", "fit_transform / function", "transform / project_rows")
    for name, values, function, transformer in [
        ("CA, 100,000 × 200", data.counts(100_000, 200), chimap.ca, CA(5)),
        ("CA, sparse 100,000 × 30,000", data.corpus(100_000, 30_000), chimap.ca, CA(5)),
        ("MCA, 1,000,000 × 20", data.survey(1_000_000, [5] * 20), chimap.mca, MCA(5)),
    ]:
        own = seconds(partial(by_function, function, values))
        fitting = seconds(partial(transformer.fit_transform, values)) / own
        placing = seconds(partial(transformer.transform, values)) / seconds(
            partial(by_projection, transformer.result_, values)
        )
        row(name, duration(own), against(fitting, 1.1, at_most=True), against(placing, 1.1, at_most=True))


if __name__ == "__main__":
    main()

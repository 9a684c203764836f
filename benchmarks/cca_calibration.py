"""How often CCA's 5% permutation tests reject a true null when site totals vary widely.

python benchmarks/cca_calibration.py
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from harness import header, row

import chimap

RUNS, PERMUTATIONS, SITES, SPECIES = 1000, 99, 40, 30


def rejections(spread: float, random: np.random.Generator) -> list[bool]:
    """Overdispersed counts that follow `real` and a block effect. `null` is correlated with `real`."""
    block = pd.Series(np.arange(SITES) % 4)
    real = random.normal(size=SITES)
    environment = pd.DataFrame({"real": real, "null": 0.7 * real + 0.7 * random.normal(size=SITES)})
    totals = np.exp(spread * random.normal(size=(SITES, 1))) * random.lognormal(1, 0.7, SPECIES)

    def table(effects: np.ndarray | float) -> np.ndarray:
        cells = random.negative_binomial(2, 2 / (2 + totals * np.exp(effects)))
        cells[np.arange(SITES), random.integers(SPECIES, size=SITES)] += 1
        return cells

    flat, sloped = table(0), table(np.outer(real, random.normal(0, 0.4, SPECIES)))
    blocked = table(random.normal(0, 0.5, (4, SPECIES))[block])
    fitted = chimap.cca(sloped, environment)
    found = [
        chimap.cca(flat, environment).test("model", PERMUTATIONS).iloc[0],
        fitted.test("terms", PERMUTATIONS).loc["null"],
        fitted.test("dimensions", PERMUTATIONS).loc[2],
        chimap.cca(blocked, environment["null"].add(block).to_frame())
        .test("model", PERMUTATIONS, blocks=block)
        .iloc[0],
    ]
    return [line["p_value"] <= 0.05 for line in found]


def main() -> None:
    header("SD of log site totals", "Model", "Term after a real one", "Dimension after a real one", "Within blocks")
    for spread in (0, 1, 2):
        random = np.random.default_rng(spread)
        row(spread, *(f"{rate:.1%}" for rate in np.mean([rejections(spread, random) for _ in range(RUNS)], axis=0)))


if __name__ == "__main__":
    main()

"""The bootstrap beside plain loops, and the memory of clustering a million individuals.

python benchmarks/resampling.py [PART OF A CASE'S NAME]...
"""

from __future__ import annotations

from functools import partial

import data
import numpy as np
import pandas as pd
import prince
from harness import against, chosen, duration, extra_bytes, header, row, seconds

import chimap

REFITS = 1_000
PRINCE_REFITS = 25
"""Each takes as long as the next, so a few are timed and their time is multiplied."""


def loop_over_svd(table: np.ndarray) -> None:
    """Only the refits, with both sets of coordinates: no matching of dimensions and no regions."""
    random, n = np.random.default_rng(0), table.sum()
    chances = table.ravel() / n
    for _ in range(REFITS):
        shares = random.multinomial(n, chances).reshape(table.shape) / n
        rows, columns = np.sqrt(shares.sum(axis=1))[:, None], np.sqrt(shares.sum(axis=0))
        left, singular, right = np.linalg.svd(shares / rows / columns - rows * columns, full_matrices=False)
        _ = left[:, :2] * singular[:2] / rows, right[:2] * singular[:2, None] / columns


def loop_over_prince(records: pd.DataFrame) -> None:
    random = np.random.default_rng(0)
    for _ in range(PRINCE_REFITS):
        sample = records.iloc[random.integers(len(records), size=len(records))].reset_index(drop=True)
        prince.MCA(n_components=2, random_state=0).fit(sample).column_coordinates(sample)


def loop_over_respondents(boxes: np.ndarray) -> None:
    """The table of each resample, and its singular vectors."""
    random = np.random.default_rng(0)
    for _ in range(REFITS):
        table = boxes[random.integers(len(boxes), size=len(boxes))].sum(axis=0)
        shares = table / table.sum()
        expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
        np.linalg.svd((shares - expected) / np.sqrt(expected), full_matrices=False)


def mapped(records: pd.DataFrame) -> chimap.CAResult:
    return chimap.ca(records, grid="Q_{row}_{column}")


def test_and_resample(records: pd.DataFrame) -> None:
    result = mapped(records)
    _ = result.p_value, result.bootstrap(REFITS)


def grids() -> None:
    """The loop starts from an array of ticks, so the time to read the columns of the grid is given apart."""
    header("A grid of 12 × 25", "Reading", f"Test and {REFITS:,} resamples", "NumPy loop", "Faster", "Extra memory")
    for people in (5_000, 50_000):
        if chosen(name := f"grid of {people:,} respondents"):
            random = np.random.default_rng(0)
            odds = random.normal(-1, 0.5, (12, 25)) + random.normal(size=(people, 12, 1))
            boxes = (random.random(odds.shape) < 1 / (1 + np.exp(-odds))).astype(np.int8)
            records = pd.DataFrame(boxes.reshape(people, -1), columns=[f"Q_{r}_{c}" for r, c in np.ndindex(12, 25)])
            work = partial(test_and_resample, records)
            reading, loop = seconds(partial(mapped, records)), seconds(partial(loop_over_respondents, boxes))
            own, memory = seconds(work) - reading, f"{extra_bytes(work) / 1e6:,.0f} MB"
            row(name, duration(reading), duration(own), duration(loop), against(loop / own, 5), memory)


def main() -> None:
    header(f"{REFITS:,} bootstrap refits", "chimap", "Loop", "Faster")
    if chosen(name := "table 25 × 30, against NumPy's SVD"):
        table = data.counts(25, 30)
        own, loop = seconds(lambda: chimap.ca(table).bootstrap(REFITS)), seconds(partial(loop_over_svd, table))
        row(name, duration(own), duration(loop), against(loop / own, 2))
    if chosen(name := "survey 5,000 × 20, against prince"):
        records = data.survey(5_000, [5] * 20)
        own = seconds(lambda: chimap.mca(records).bootstrap(REFITS))
        loop = seconds(partial(loop_over_prince, records)) * REFITS / PRINCE_REFITS
        row(name, duration(own), duration(loop), against(loop / own, 25))

    grids()
    header("Clustering, with the test of 10 dimensions", "Time", "Extra memory", "Leaves")
    for name, levels in (("cluster 1,000,000 × 20", [5] * 20), ("cluster 1,000,000 × 5, few profiles", [5] * 5)):
        if chosen(name):
            work = partial(chimap.mca(data.survey(1_000_000, levels), 10).cluster, 5)
            row(
                name,
                duration(seconds(work)),
                f"{extra_bytes(work) / 1e6:,.0f} MB",
                f"{len(work().inertia_gains) + 1:,}",
            )


if __name__ == "__main__":
    main()

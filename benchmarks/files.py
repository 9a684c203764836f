"""Clean 100 MB files beside pyarrow's own time for them, and the command line on a small one beside bare imports.

python benchmarks/files.py [PART OF A CASE'S NAME]...
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import data
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import against, chosen, duration, header, row, seconds

import chimap


def table(rows: int, columns: int, scale: float = 1) -> pd.DataFrame:
    values = np.round(data.counts(rows, columns) * scale, 2)
    return pd.DataFrame(values, [f"row {at}" for at in range(rows)]).add_prefix("c").reset_index(names="label")


def mixed_records(people: int) -> pd.DataFrame:
    """Answers beside an identifier, an age and a weight."""
    random = np.random.default_rng(0)
    extra = {"age": random.integers(18, 90, people), "weight": random.lognormal(0, 0.3, people).round(4)}
    return data.survey(people, [5] * 10).assign(id=[f"R{at}" for at in range(people)], **extra)


CASES = [
    ("table of counts, 230,000 × 200", lambda: table(230_000, 200), chimap.read_table),
    ("table of counts, 9,500 × 5,000", lambda: table(9500, 5000), chimap.read_table),
    ("table of fractions, 100,000 × 200", lambda: table(100_000, 200, 0.37), chimap.read_table),
    ("records, 625,000 × 20", lambda: data.survey(625_000, [5] * 20), chimap.read_records),
    ("mixed records, 1,000,000 × 13", lambda: mixed_records(1_000_000), chimap.read_records),
]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def main() -> None:
    header("File", "Size", "chimap", "Baseline", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, make, read in CASES:
            if chosen(name):
                frame = make()
                options = pyarrow.csv.WriteOptions(quoting_style="none")
                pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path, options)
                assert len(read(path)) == len(frame)
                own, theirs = seconds(partial(read, path)), seconds(partial(pyarrow.csv.read_csv, path))
                size = f"{path.stat().st_size / 1e6:.0f} MB"
                row(name, size, duration(own), duration(theirs), against(own / theirs, 3, at_most=True))
        if chosen(name := "chimap ca small.csv"):
            chimap.datasets.hair_eye().to_csv(path)
            own = seconds(partial(run, Path(sys.executable).with_name("chimap"), "ca", path), 5)
            theirs = seconds(partial(run, sys.executable, "-c", "import pandas, scipy.linalg"), 5)
            row(name, "4 × 4", duration(own), duration(theirs), against(own / theirs, 1.5, at_most=True))


if __name__ == "__main__":
    main()

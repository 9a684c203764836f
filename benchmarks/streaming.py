"""MCA of files that are larger than memory need be, beside pyarrow merely reading them.

python benchmarks/streaming.py [PART OF A CASE'S NAME]...

Each run is a process of its own, so that its peak memory can be read. The files take about 7 GB while it runs.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MILLION = 1_000_000
# Name, format, and how many times the first 20 million lines are repeated.
CASES = [
    ("Parquet, 20M lines", "parquet", 1),
    ("Parquet, 200M lines", "parquet", 10),
    ("CSV, 20M lines", "csv", 1),
    ("CSV, 200M lines", "csv", 10),
]


def run(job: str, folder: str, suffix: str) -> None:
    """In the child: do one job, and print its time, its peak memory and its eigenvalues."""
    import pyarrow.csv
    import pyarrow.parquet
    import scipy.sparse  # noqa: F401  Imports are outside the time, for both.

    from chimap import mca

    start, found = time.perf_counter(), []
    if job == "pyarrow":
        for path in sorted(Path(folder).glob(f"*.{suffix}")):
            batches = (
                pyarrow.csv.open_csv(path) if suffix == "csv" else pyarrow.parquet.ParquetFile(path).iter_batches()
            )
            for _ in batches:
                pass
    else:
        result = mca(f"{folder}/*.{suffix}", 5)
        found = result.eigenvalues.tolist()
        if job == "scores":
            result.write_rows(Path(folder).parent / "scores.parquet")
    peak = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    print(json.dumps([time.perf_counter() - start, 1024 * int(peak.split()[1]), found]))


def child(*arguments: object) -> Any:
    return json.loads(
        subprocess.run(
            [sys.executable, __file__, "--child", *map(str, arguments)], stdout=subprocess.PIPE, check=True
        ).stdout
    )


def main() -> None:
    import data
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet
    from harness import against, chosen, duration, header, row

    import chimap

    parts = [data.survey(MILLION, [5] * 20, seed) for seed in range(20)]
    wanted = chimap.mca(pd.concat(parts, ignore_index=True), 5).eigenvalues
    tables = [pa.Table.from_pandas(part, preserve_index=False) for part in parts]
    header(
        "20 questions", "chimap", "Time / pyarrow's", "Peak memory", "Difference from memory", "With all scores written"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name, suffix, repeats in CASES:
            if not chosen(name):
                continue
            first, folder = Path(scratch, f"first.{suffix}"), Path(scratch, name)
            if not first.exists():
                writer = pyarrow.csv.CSVWriter if suffix == "csv" else pyarrow.parquet.ParquetWriter
                with writer(first, tables[0].schema) as stream:
                    for table in tables:
                        stream.write_table(table)
            folder.mkdir()
            for copy in range(repeats):
                os.link(first, folder / f"{copy}.{suffix}")
            runs = [
                (child("pyarrow", folder, suffix)[0], child("fit", folder, suffix))
                for _ in range(3 if repeats == 1 else 1)
            ]
            read, (own, peak, found) = min(run[0] for run in runs), min(run[1] for run in runs)
            gap, scored = np.abs(found - wanted).max(), ""
            assert gap < 1e-10, name
            if repeats == 1:
                both, most, _ = child("scores", folder, suffix)
                scored = f"{duration(both)}, {most / 1e6:.0f} MB"
            row(
                name,
                duration(own),
                against(own / read, 2, at_most=True),
                f"{peak / 1e6:.0f} MB (≤ 600)",
                f"{gap:.0e}",
                scored,
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        run(*sys.argv[2:])
    else:
        main()

"""Whole commands on a table of 25 × 30, beside scripts for FactoMineR and prince. It needs `Rscript` on the PATH.

python benchmarks/commands.py
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import against, duration, header, row, seconds
from pictures import labelled_table

FACTOMINER = """library(FactoMineR); fit <- CA(read.csv("table.csv", row.names = 1), graph = FALSE)
png("r.png", 2666, 1500, res = 200); print(plot(fit)); dev.off()"""
PRINCE = """import pandas, prince
table = pandas.read_csv("table.csv", index_col=0)
prince.CA().fit(table).plot(table, show_row_labels=True, show_column_labels=True).save("prince.html")"""


def main(folder: Path) -> None:
    def timed(*words: str) -> float:
        return seconds(partial(subprocess.run, words, cwd=folder, check=True, capture_output=True), budget=6)

    labelled_table().to_csv(folder / "table.csv")
    peers = timed("Rscript", "-e", FACTOMINER.replace("\n", "; ")), timed(sys.executable, "-c", PRINCE)
    header("Command", "chimap", "Faster than FactoMineR with a PNG", "Faster than prince with its chart")
    for output in ("", "map.png", "report.html", "map.pptx"):
        own = timed(sys.executable, "-m", "chimap", "ca", "table.csv", *["-o", output] * bool(output))
        target = 1.25 if output in ("map.png", "report.html") else None
        row(output or "The summary alone", duration(own), *(against(peer / own, target) for peer in peers))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

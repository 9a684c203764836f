"""Timing, memory and printing, shared by the benchmarks."""

from __future__ import annotations

import compileall
import gc
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import chimap

warnings.simplefilter("ignore", chimap.ChimapWarning)
# pip compiles what it installs, but an editable checkout may have no bytecode, which slows every new process.
compileall.compile_dir(Path(chimap.__file__).parent, quiet=1)


def seconds(work: Callable[[], Any], budget: float = 2.0) -> float:
    """The median time of as many runs as fit the budget, after one to warm up. A slower one is timed once."""
    gc.collect()
    time.sleep(0.15)  # The BLAS threads of whatever ran before stop spinning.
    times: list[float] = []
    while sum(times) < budget or (len(times) < 4 and times[-1] < 2 * budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def extra_bytes(work: Callable[[], Any]) -> int:
    """The peak of the memory that Python and NumPy allocate during the work."""
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(value: float) -> str:
    return f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def against(ratio: float, target: float | None = None, *, at_most: bool = False) -> str:
    """A ratio, with its target and whether it was missed."""
    shown = f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2.5 else f"{ratio:.2f}×"
    if target is None:
        return shown
    missed = ratio > target if at_most else ratio < target
    return f"{shown} ({'≤' if at_most else '≥'} {target:g}{', MISSED' if missed else ''})"


def header(*columns: str) -> None:
    """Start a Markdown table."""
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def chosen(name: str) -> bool:
    """Whether the command line asks for a case: by a part of its name, or by naming none."""
    words = sys.argv[1:]
    return not words or any(word in name for word in words)


def in_r(frames: Mapping[str, Any], setup: str, *calls: str) -> list[float] | None:
    """The median time of each call in R, with the frames loaded under their names. None without `Rscript`."""
    if (rscript := shutil.which("Rscript")) is None:
        return None
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for name, frame in frames.items():
            frame.to_csv(Path(folder, name))
            lines.append(f'{name} <- read.csv("{name}", row.names = 1, stringsAsFactors = TRUE)')
        timer = (
            "timed <- function(work) { times <- c(); while (sum(times) < 2) { start <- Sys.time(); work(); "
            'times <- c(times, as.numeric(Sys.time() - start, units = "secs")) }; cat(median(times), "\\n") }'
        )
        script = "\n".join(
            [*lines, timer, f"suppressMessages({{{setup}}})", *(f"timed(function() {call})" for call in calls)]
        )
        done = subprocess.run([rscript, "-"], input=script, text=True, cwd=folder, stdout=subprocess.PIPE, check=True)
    return [float(word) for word in done.stdout.split()]

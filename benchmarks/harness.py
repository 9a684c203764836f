"""Timing, memory and printing, shared by the benchmarks."""

from __future__ import annotations

import gc
import statistics
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import chimap

warnings.simplefilter("ignore", chimap.ChimapWarning)


def seconds(work: Callable[[], Any], budget: float = 2.0) -> float:
    """The median time of as many runs as fit the budget, after one to warm up. A slower one is timed once."""
    gc.collect()
    time.sleep(0.3)  # The BLAS threads of whatever ran before stop spinning.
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


def chosen(name: str, words: Sequence[str] | None = None) -> bool:
    """Whether the command line asks for a case: by a part of its name, or by naming none."""
    words = sys.argv[1:] if words is None else words
    return not words or any(word in name for word in words)

"""A progress bar on standard error, for long runs on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY = 0.5
"""Seconds before the bar appears, so that quick runs show none."""

watchers: list[Callable[[str, float], object]] = []
"""Each is told what is being done and what share of it is done, in place of the bar."""


@contextmanager
def progress(total: float, unit: str, description: str) -> Iterator[Callable[[float], object]]:
    """Give a function that advances the bar. The unit "B" counts bytes."""
    if watchers:
        done = [0.0]

        def advance(amount: float) -> None:
            done[0] += amount
            for watcher in watchers:
                watcher(description, done[0] / (total or 1))

        yield advance
        return
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, desc=description, unit_scale=total > 1e5, delay=DELAY, leave=False) as bar:
        yield bar.update

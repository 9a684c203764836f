"""Long runs in batches: on every thread, with a progress bar, and the same whatever the number of threads."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Event
from typing import TypeVar

import numpy as np

from chimap.engine import Matrix
from chimap.engine.threads import in_threads, own_threads, spans
from chimap.errors import check_memory, check_whole
from chimap.progress import progress

T = TypeVar("T")

BATCH_NUMBERS = 2**17
MOST_IN_BATCH = 64


def batch_size(numbers: float) -> int:
    """How many items to do at once, when each holds so many numbers. It never depends on the machine."""
    return int(np.clip(BATCH_NUMBERS // max(numbers, 1), 1, MOST_IN_BATCH))


def in_batches(work: Callable[[slice], T], take: Callable[[T], object], n: int, batch: int, description: str) -> None:
    """Do `work` for each batch of `range(n)`, and hand the results to `take` in order, on the calling thread.

    An error or Ctrl-C is raised at once. The batches in hand run out, and no other starts.
    """
    batches = spans(slice(0, n), batch)
    waiting, stop = iter(batches), Event()
    finished: SimpleQueue[tuple[slice, T] | BaseException] = SimpleQueue()

    def worker() -> None:
        try:
            while not stop.is_set() and (span := next(waiting, None)):
                finished.put((span, work(span)))
        except BaseException as error:
            finished.put(error)

    def collect() -> None:
        early: dict[int, T] = {}
        with progress(n, "", description) as advance:
            for span in batches:
                while span.start not in early:
                    if isinstance(done := finished.get(), BaseException):
                        raise done
                    early[done[0].start] = done[1]
                take(early.pop(span.start))
                advance(span.stop - span.start)

    # Every batch runs on a pooled thread, where the engine uses no further threads and so adds in one order.
    with own_threads() as threads:
        try:
            in_threads(lambda job: job(), [collect, *[worker] * min(threads, len(batches))])
        finally:
            stop.set()


def seeded(draw: Callable[[np.random.Generator, int], T], seed: int) -> Callable[[slice], T]:
    """`draw(random, size)` as work for `in_batches`. Each batch has a stream of random numbers of its own."""
    check_whole("seed", seed, 0)
    return lambda span: draw(np.random.default_rng([int(seed), span.start]), span.stop - span.start)


def simulate(
    draw: Callable[[np.random.Generator, int], Matrix], n: int, seed: int, *, numbers: float, description: str
) -> Matrix:
    """`n` draws, along the first axis. `draw(random, size)` gives `size` of them, each from so many `numbers`."""
    check_whole("n", n)
    check_memory(2 * n, "too_many_draws", n=n)
    parts: list[Matrix] = []
    in_batches(seeded(draw, seed), parts.append, n, batch_size(numbers), description)
    return np.concatenate(parts)


def p_value(simulated: Matrix, observed: float, *, mid: bool = False) -> float:
    """The share of draws at least as large as what was observed, which counts as one of them.

    For Lancaster's (1961) `mid`-p, ties count half.
    """
    larger, ties = (int((simulated >= observed + sign * 1e-10 * abs(observed)).sum()) for sign in (1, -1))
    return (1 + ((larger + ties) / 2 if mid else ties)) / (1 + len(simulated))

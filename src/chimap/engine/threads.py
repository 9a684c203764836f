"""A thread per core over ranges of rows, with BLAS held to one thread meanwhile.

The number of threads is the one that BLAS is set to, so `OMP_NUM_THREADS`, threadpoolctl, joblib and
Dask all govern it.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, reduce
from itertools import pairwise
from operator import iadd
from typing import TYPE_CHECKING, Any, TypeVar

from chimap.engine.costs import BRIEF_LAPACK, LONG_LAPACK, WORTH_THREADS

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

T = TypeVar("T")
U = TypeVar("U")


class _Hold:
    """The process-wide limit on BLAS, lifted when its last holder leaves."""

    lock = threading.Lock()
    holders = 0
    threads = 1
    limit: Any = None


_thread = threading.local()


@cache
def _blas() -> ThreadpoolController:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _cores() -> int:
    """For a BLAS that threadpoolctl cannot see, such as Apple's Accelerate."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() and int(asked) else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "chimap", lambda: setattr(_thread, "pooled", True))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def own_threads(cells: float = WORTH_THREADS) -> Iterator[int]:
    """Give the number of threads for work on so many cells, and keep idle BLAS threads off the cores."""
    if cells < WORTH_THREADS or getattr(_thread, "pooled", False):
        yield 1
        return
    with _Hold.lock:
        if not _Hold.holders:
            _Hold.threads = min((library.num_threads for library in _blas().lib_controllers), default=0) or _cores()
            _Hold.limit = _blas().limit(limits=1)
        _Hold.holders += 1
    try:
        yield _Hold.threads
    finally:
        with _Hold.lock:
            _Hold.holders -= 1
            if not _Hold.holders:
                _Hold.limit.restore_original_limits()


@contextmanager
def blas_threads(seconds: float) -> Iterator[None]:
    """For one call into LAPACK of about this length. BLAS threads spin after a call, so they join only a long one."""
    with own_threads(WORTH_THREADS if seconds > BRIEF_LAPACK else 0) as threads, ExitStack() as stack:
        if threads > 1 and seconds > LONG_LAPACK:
            stack.enter_context(_blas().limit(limits=threads))
        yield


def spans(rows: slice, step: int) -> list[slice]:
    """Cut a range into consecutive ranges of at most `step`."""
    return [slice(start, min(start + step, rows.stop)) for start in range(rows.start, rows.stop, step)]


def in_threads(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Apply `work` to each item at once, the first on the calling thread."""
    first, *rest = items
    futures = [_pool().submit(work, item) for item in rest]
    return [work(first), *(future.result() for future in futures)]


def over_ranges(work: Callable[[slice], U], length: int, cells: float) -> list[U]:
    """Share `range(length)` among the threads, and return what `work` gives for each share."""
    with own_threads(cells) as threads:
        shares = max(1, min(threads, length))
        edges = [length * share // shares for share in range(shares + 1)]
        return in_threads(work, (slice(*pair) for pair in pairwise(edges)))


def each(work: Callable[[T], U], items: Sequence[T], cells: float) -> list[U]:
    """What `work` gives for each item. Threads take them in turn, since costly items tend to be neighbours."""
    with own_threads(cells) as threads:
        shares = in_threads(lambda first: list(map(work, items[first::threads])), range(threads))
    return [shares[at % threads][at // threads] for at in range(len(items))]


def sum_blocks(work: Callable[[slice], T], length: int, step: int, cells: float) -> T:
    """Add up what `work` gives for each block of `step` rows. Its first result is added to in place."""
    if length <= step and cells < WORTH_THREADS:
        return work(slice(0, length))

    def add(results: Iterable[T]) -> T:
        return reduce(lambda total, result: total if result is None else iadd(total, result), results)

    return add(over_ranges(lambda share: add(map(work, spans(share, step) or [share])), length, cells))

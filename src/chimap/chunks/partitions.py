"""Chunks that are the partitions of a Dask frame or the row blocks of a Dask array."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, total
from chimap.chunks.streams import call
from chimap.errors import InputError
from chimap.frames import is_sparse
from chimap.notes import Note

C = TypeVar("C")
T = TypeVar("T")

FAN_IN = 8


def is_dask(data: object) -> bool:
    """Whether this is a Dask collection, without importing Dask for what is not."""
    return "dask" in sys.modules and hasattr(data, "__dask_graph__") and hasattr(data, "to_delayed")


def _tree(tasks: list[Any]) -> Any:
    import dask

    while len(tasks) > 1:
        tasks = [dask.delayed(total)(tasks[start : start + FAN_IN]) for start in range(0, len(tasks), FAN_IN)]
    return tasks[0]


def tree_sum(tasks: list[Any]) -> Any:
    """Add up delayed results on the workers, in a fixed order, so that only the sum comes back."""
    return _tree(tasks).compute()


def fingerprint(part: Any) -> tuple[int, float]:
    """The length and a checksum of a chunk."""
    if isinstance(part, pd.DataFrame):
        return len(part), float(pd.util.hash_pandas_object(part, index=False).to_numpy().sum() >> np.uint64(24))
    sums = np.ravel(part.sum(axis=1, dtype=float) if is_sparse(part) else np.nansum(part, axis=1, dtype=float))
    return len(sums), float(np.nansum(sums * np.sqrt(np.arange(1, len(sums) + 1))))


@dataclass(frozen=True, eq=False)
class Partitions(Chunks[C]):
    """The work runs on whichever scheduler is current."""

    tasks: list[Any]
    starts: list[int]
    """The position of each part's first row, or zeros where parts carry their own labels."""
    wrap: Callable[[Any, int], C]
    index: pd.Index
    """Empty, with the type of the row labels."""
    fingerprints: list[Any] = field(default_factory=list)
    """Taken in the first pass, and checked in the later ones."""

    def lazy(self, work: Callable[[C], Any]) -> tuple[list[Any], pd.Index]:
        import dask

        visit = dask.delayed(partial(_visit, work, self.wrap), traverse=False)
        known = self.fingerprints or [None] * len(self.tasks)
        return [
            dask.delayed(call)(visit, *parts) for parts in zip(self.tasks, self.starts, known, strict=True)
        ], self.index

    def fold(self, work: Callable[[C], T]) -> T:
        import dask

        prints = [] if self.fingerprints else [dask.delayed(fingerprint)(task) for task in self.tasks]
        found: T
        found, *taken = dask.compute(_tree(self.lazy(work)[0]), *prints)
        self.fingerprints.extend(taken)
        return found

    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        import dask

        tasks = self.lazy(work)[0]
        for start in range(0, len(tasks), FAN_IN):
            yield from dask.compute(*tasks[start : start + FAN_IN])


def _visit(work: Callable[[C], T], wrap: Callable[[Any, int], C], part: Any, start: int, known: Any) -> T:
    if known is not None and not np.allclose(fingerprint(part), known, rtol=1e-13, atol=0):
        raise InputError("source_changed", source=Note("dask_collection"))
    return work(wrap(part, start))

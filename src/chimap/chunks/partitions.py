"""Chunks that are the partitions of a Dask frame or the row blocks of a Dask array."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, total
from chimap.errors import InputError
from chimap.files.file import CellValues
from chimap.frames import is_sparse
from chimap.notes import Note

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd
    from dask.delayed import Delayed
    from typing_extensions import TypeIs

C = TypeVar("C")
T = TypeVar("T")
P = TypeVar("P", bound=CellValues)

FAN_IN = 8


def is_dask(data: object) -> TypeIs[dd.DataFrame | da.Array]:
    """Whether this is a Dask collection, without importing Dask for what is not."""
    return "dask" in sys.modules and hasattr(data, "__dask_graph__") and hasattr(data, "to_delayed")


def is_dask_frame(data: dd.DataFrame | da.Array) -> TypeIs[dd.DataFrame]:
    """Whether a Dask collection is a frame."""
    return hasattr(data, "columns")


def tree_sum(tasks: list[Delayed]) -> Delayed:
    """Add up delayed results on the workers, in a fixed order, so that only the sum comes back."""
    import dask

    while len(tasks) > 1:
        tasks = [dask.delayed(total)(tasks[start : start + FAN_IN]) for start in range(0, len(tasks), FAN_IN)]
    return tasks[0]


def fingerprint(part: CellValues) -> tuple[int, float]:
    """The length and a checksum of a chunk."""
    if isinstance(part, pd.DataFrame):
        return len(part), float(pd.util.hash_pandas_object(part, index=False).to_numpy().sum() >> np.uint64(24))
    sums = np.ravel(part.sum(axis=1, dtype=float) if is_sparse(part) else np.nansum(part, axis=1, dtype=float))
    return len(sums), float(np.nansum(sums * np.sqrt(np.arange(1, len(sums) + 1))))


@dataclass(frozen=True, eq=False)
class Partitions(Chunks[C]):
    """The work runs on whichever scheduler is current."""

    tasks: list[Delayed]
    starts: list[int]
    """The position of each part's first row, or zeros where parts carry their own labels."""
    wrap: Callable[[Any, int], C]
    index: pd.Index
    """Empty, with the type of the row labels."""
    fingerprints: list[tuple[int, float]] = field(default_factory=list)
    """Taken in the first pass, and checked in the later ones."""

    def lazy(self, work: Callable[[C], object]) -> tuple[list[Delayed], pd.Index]:
        import dask

        visit = dask.delayed(partial(_visit, work, self.wrap), traverse=False)
        parts = zip_longest(self.tasks, self.starts, self.fingerprints)
        return [dask.delayed(call)(visit, *part) for part in parts], self.index

    def fold(self, work: Callable[[C], T]) -> T:
        import dask

        prints = [] if self.fingerprints else [dask.delayed(fingerprint)(task) for task in self.tasks]
        summed, *taken = dask.compute(tree_sum(self.lazy(work)[0]), *prints)
        self.fingerprints.extend(taken)
        return summed

    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        import dask

        tasks = self.lazy(work)[0]
        for start in range(0, len(tasks), FAN_IN):
            yield from dask.compute(*tasks[start : start + FAN_IN])


def _visit(
    work: Callable[[C], T], wrap: Callable[[P, int], C], part: P, start: int, known: tuple[int, float] | None
) -> T:
    if known is not None and not np.allclose(fingerprint(part), known, rtol=1e-13, atol=0):
        raise InputError("source_changed", source=Note("dask_collection"))
    return work(wrap(part, start))


def call(work: Callable[..., T], *arguments: object) -> T:
    """Let a function be one node of a task graph, sent to each worker once."""
    return work(*arguments)

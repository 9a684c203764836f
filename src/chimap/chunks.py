"""Data in chunks of whole rows: in memory, in files, or on a Dask cluster. They differ only in who visits them."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import zip_longest
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from chimap.errors import InputError
from chimap.files.file import Batch, CellValues, File
from chimap.files.formats import check_options
from chimap.files.sources import Part, anchored, matches, parts, stamp
from chimap.frames import is_sparse
from chimap.notes import Note
from chimap.progress import progress

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd
    from dask.delayed import Delayed
    from typing_extensions import TypeIs

C = TypeVar("C")
S = TypeVar("S")
T = TypeVar("T")
P = TypeVar("P", bound=CellValues)

FAN_IN = 8


def total(parts: Iterable[T]) -> T:
    """The sum, in order and by halves, so that a tally that grows with its data is not copied for each chunk."""
    sums: list[Any] = []
    for count, part in enumerate(parts, 1):
        sums.append(part)
        for _ in range((count & -count).bit_length() - 1):
            sums[-2:] = [sums[-2] + sums[-1]]
    return reduce(add, sums)


class Chunks(ABC, Generic[C]):
    """Chunks that can be visited again and again, always in the same order."""

    in_memory: ClassVar[bool] = False

    @abstractmethod
    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        """What `work` gives for each chunk, in order."""

    def __iter__(self) -> Iterator[C]:
        return self.map(_itself)

    def fold(self, work: Callable[[C], T]) -> T:
        """The sum of what `work` gives for each chunk."""
        return total(self.map(work))

    def lazy(self, work: Callable[[C], object]) -> tuple[list[Delayed], pd.Index] | None:
        """Where the chunks are Dask's: the delayed result for each, and an empty index like that of their rows."""
        return None


@dataclass(frozen=True, eq=False)
class InMemory(Chunks[C]):
    """One chunk, in memory."""

    chunk: C
    in_memory = True

    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        yield work(self.chunk)


@dataclass(frozen=True, eq=False)
class Mapped(Chunks[C]):
    """Other chunks, each turned into something else where it is visited."""

    source: Chunks[Any]
    convert: Callable[[Any], C]

    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        return self.source.map(partial(_composed, work, self.convert))

    def fold(self, work: Callable[[C], T]) -> T:
        return self.source.fold(partial(_composed, work, self.convert))

    def lazy(self, work: Callable[[C], object]) -> tuple[list[Delayed], pd.Index] | None:
        return self.source.lazy(partial(_composed, work, self.convert))


def _itself(chunk: C) -> C:
    return chunk


def _composed(work: Callable[[C], T], convert: Callable[[S], C], chunk: S) -> T:
    return work(convert(chunk))


@dataclass(frozen=True)
class OnCluster:
    """Files that the workers of the current Dask client should read. Each must see the same paths."""

    file: File


@dataclass(frozen=True, eq=False)
class Streamed(Chunks[Batch]):
    """The lines of some files."""

    file: File
    parts: tuple[Part, ...]
    columns: tuple[Hashable, ...]
    on_cluster: bool = False
    known: tuple[Hashable, ...] | None = None
    """Where every column is wanted: all that a file may have."""

    @classmethod
    def of(cls, file: File, on_cluster: bool, *, records: bool) -> Streamed:
        """With all the columns of the first file."""
        pieces = parts(file, records=records)
        check_options(file, {part.kind for part in pieces}, records=records)
        names = tuple(pieces[0].names())
        return cls(anchored(file), pieces, names, on_cluster, names)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.path for part in self.parts))

    def _check(self) -> None:
        if matches(self.file) != self.paths:
            raise InputError("source_changed", source=Note("file_set", source=self.file.path))
        for part in self.parts:
            if stamp(part.path) != part.stamp:
                raise InputError("source_changed", source=part.path)

    def _batches(self, chosen: tuple[Part, ...], start: int) -> Iterator[Batch]:
        empty = True
        for part in chosen:
            for batch in part.batches(self.columns, self.known):
                yield replace(batch, start=start)
                start, empty = start + len(batch.data), False
        if empty:
            yield Batch(pd.DataFrame(columns=list(self.columns)), start=start)

    def every_batch(self) -> Iterator[Batch]:
        """With whatever columns each file has."""
        return (batch for part in self.parts for batch in part.batches(part.names(), None))

    def map(self, work: Callable[[Batch], T]) -> Iterator[T]:
        self._check()
        with progress(sum(part.size for part in self.parts), "B", "Reading") as advance:
            for batch in self._batches(self.parts, 0):
                yield work(batch)
                advance(batch.size)
        self._check()

    def fold(self, work: Callable[[Batch], T]) -> T:
        if not self.on_cluster:
            return super().fold(work)
        import dask

        self._check()
        task, start, tasks = dask.delayed(partial(replace(self, parts=())._fold_part, work), traverse=False), 0, []
        for part in self.parts:
            tasks.append(dask.delayed(call)(task, dask.delayed(part, traverse=False), start))
            start += part.lines or 0
        summed: T = tree_sum(tasks).compute()
        self._check()
        return summed

    def _fold_part(self, work: Callable[[Batch], T], part: Part, start: int) -> T:
        return total(map(work, self._batches((part,), start)))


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

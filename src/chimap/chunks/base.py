"""Data in chunks of whole rows. Memory, files and clusters differ only in who visits the chunks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import pandas as pd

if TYPE_CHECKING:
    from dask.delayed import Delayed

C = TypeVar("C")
S = TypeVar("S")
T = TypeVar("T")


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

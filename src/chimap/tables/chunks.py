"""Data in chunks of whole rows. Memory, files and clusters differ only in who visits the chunks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, ClassVar, Generic, TypeVar

from chimap.errors import InputError

C = TypeVar("C")
T = TypeVar("T")


class Chunks(ABC, Generic[C]):
    """Chunks that can be visited again and again, always in the same order."""

    in_memory: ClassVar[bool] = False

    @abstractmethod
    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        """What `work` gives for each chunk, in order."""

    def fold(self, work: Callable[[C], T]) -> T:
        """The sum of what `work` gives for each chunk."""
        return reduce(add, self.map(work))

    def lazy(self, work: Callable[[C], Any]) -> list[Any] | None:
        """Dask's delayed results for each chunk, where the chunks are Dask's."""
        return None


@dataclass(frozen=True, eq=False)
class Held(Chunks[C]):
    """One chunk, in memory."""

    chunk: C
    in_memory = True

    def map(self, work: Callable[[C], T]) -> Iterator[T]:
        yield work(self.chunk)


@dataclass(frozen=True, eq=False)
class Withheld(Chunks[Any]):
    """In place of the individuals that a saved model left out."""

    def map(self, work: Callable[[Any], T]) -> Iterator[T]:
        raise InputError(
            "This needs the individuals, and the model was saved without them. Place records with project_rows, "
            "or save the model again with individuals=True."
        )

"""Chunks that are read from files, here or by the workers of a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import pandas as pd

from chimap.chunks.base import Chunks, total
from chimap.chunks.partitions import call, tree_sum
from chimap.errors import InputError
from chimap.files.file import Batch, File
from chimap.files.formats import check_options
from chimap.files.sources import Part, matches, parts, stamp
from chimap.notes import Note
from chimap.progress import progress

T = TypeVar("T")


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
    numbers: tuple[Hashable, ...]
    on_cluster: bool = False
    known: tuple[Hashable, ...] | None = None
    """Where every column is wanted: all that a file may have."""

    @classmethod
    def of(cls, file: File, on_cluster: bool, *, records: bool) -> Streamed:
        """With all the columns of the first file."""
        pieces = parts(file)
        check_options(file, {part.kind for part in pieces}, records=records)
        absolute = replace(file, path=os.path.abspath(os.path.expanduser(file.path)))
        names = tuple(pieces[0].names())
        return cls(absolute, pieces, names, (), on_cluster, names)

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
            for batch in part.batches(self.columns, self.numbers, self.known):
                yield replace(batch, start=start)
                start, empty = start + len(batch.data), False
        if empty:
            yield Batch(pd.DataFrame(columns=list(self.columns)), start=start)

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

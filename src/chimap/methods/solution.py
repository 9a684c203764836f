"""What every method finds."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from chimap.chunks.base import Chunks, Withheld
from chimap.engine.arrays import Vector
from chimap.engine.axes import FEWER
from chimap.engine.cloud import Cloud
from chimap.errors import check_fits
from chimap.records.survey import Unseen
from chimap.wording import named


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The clouds of an analysis. Everything that has a sign is a `Cloud`, so that one rule flips it all."""

    method: ClassVar[str]
    title: ClassVar[str]
    nouns: ClassVar[tuple[str, str]] = ("rows", "columns")
    personal: ClassVar[bool] = False
    """Whether rows are individuals, whom a saved model leaves out."""

    columns: Cloud
    total_inertia: float
    row_count: int
    held_rows: Cloud | None = None
    lines: Chunks[Any] | None = None
    """Where rows are not held: the data from which `place` computes them, a chunk at a time."""
    supplementary_rows: Cloud | None = None
    supplementary_columns: Cloud | None = None
    notes: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    """The files that were read, which no output may replace."""

    @property
    def eigenvalues(self) -> Vector:
        return self.columns.eigenvalues

    @property
    def percentages(self) -> Vector:
        return 100 * self.eigenvalues / (self.total_inertia or 1.0)

    @property
    def rows_in_memory(self) -> bool:
        """Whether `rows` costs no pass over files or a cluster."""
        return self.lines is None or self.lines.in_memory

    @property
    def rows_withheld(self) -> bool:
        """Whether this is a saved model that left its rows out, so that asking for them is an error."""
        return isinstance(self.lines, Withheld)

    def place(self, chunk: Any) -> Cloud:
        """The active rows in one chunk of `lines`."""
        raise NotImplementedError

    @property
    def detached(self) -> Self:
        """What must travel to the data to place them: a copy that does not refer back to them."""
        return self if self.rows_in_memory else replace(self, lines=Withheld())

    def row_batches(self) -> Iterator[Cloud]:
        """The active rows, a chunk at a time."""
        if self.held_rows is not None:
            return iter([self.held_rows])
        assert self.lines is not None
        return self.lines.map(self.detached.place)

    @cached_property
    def rows(self) -> Cloud:
        """All the active rows, computed on first use."""
        if not self.rows_withheld:
            remedy = FEWER if self.rows_in_memory else "Write them to a file, batch by batch, with write_rows."
            numbers = self.row_count * (len(self.eigenvalues) + 3)
            check_fits(f"The coordinates of {self.row_count:,} rows", numbers, remedy)
        return Cloud.join(list(self.row_batches()))

    def sample_rows(self, most: int) -> Cloud:
        """All the rows, or a repeatable random sample of about `most`, without holding the others."""
        if self.lines is None or self.row_count <= most:
            return self.rows.take(sampled(len(self.rows), most / self.row_count))
        return Cloud.join(list(self.lines.map(partial(self.detached._place_sample, most / self.row_count))))

    def projection(self, new: Any, unseen: Unseen = "error", row_labels: Hashable | None = None) -> Chunks[Cloud]:
        """A user's new rows as supplementary points, a chunk at a time. The options are for records."""
        raise NotImplementedError

    def without_rows(self) -> Self:
        """A copy that holds nothing about any one row."""
        return replace(self, held_rows=None, lines=Withheld(), supplementary_rows=None)

    def with_rows(self) -> Self:
        """A copy that holds its rows, and does not refer to files or a cluster."""
        return replace(self, held_rows=self.rows, lines=None)

    def _place_sample(self, share: float, chunk: Any) -> Cloud:
        cloud = self.place(chunk)
        return cloud.take(sampled(len(cloud), share))

    def flipped(self, signs: Vector) -> Self:
        """A copy with each dimension multiplied by its sign."""
        clouds = {field.name: getattr(self, field.name) for field in fields(self)}
        flipped: dict[str, Any] = {
            name: cloud.flipped(signs) for name, cloud in clouds.items() if isinstance(cloud, Cloud)
        }
        return replace(self, **flipped)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def sampled(count: int, share: float) -> Any:
    """The positions of a repeatable random share of so many lines."""
    if share >= 1:
        return slice(None)
    random = np.random.default_rng(count)
    return np.sort(random.choice(count, int(count * share + random.random()), replace=False))


def rarity_notes(cloud: Cloud, shares: Vector, noun: str, remedy: str) -> list[str]:
    """A note where points with a small share of the cases make most of dimension 1 or 2."""
    notes = []
    for dim, eigenvalue in enumerate(cloud.eigenvalues[:2]):
        contributions = cloud.masses * cloud.coordinates[:, dim] ** 2 / eigenvalue
        culprits = np.flatnonzero((contributions > 0.2) & (shares < 0.03))
        if (made := contributions[culprits].sum()) > 0.5:
            notes.append(
                f"The rare {named(noun, cloud.labels[culprits])} ({100 * shares[culprits].sum():.2g}% of the "
                f"cases) {'makes' if len(culprits) == 1 else 'make'} {made:.0%} of dimension {dim + 1}. {remedy}"
            )
    return notes

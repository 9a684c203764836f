"""The Burt table, Z.T @ diag(weights) @ Z for the indicator matrix Z: formed, or left as that product."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from chimap.engine import Compressed, Dense, DenseOrSparse, Matrix, Sparse, Vector, Weighted, costs, spans, stored
from chimap.engine.codes import DENSE_CATEGORIES, Codes
from chimap.errors import check_memory

FEW_PEOPLE = 5_000
"""Up to this many, a matrix of people by people can stand in for one of categories by categories."""


def _merging(targets: Vector, size: int) -> Compressed:
    """The matrix that adds each category into its target, and drops those whose target is -1."""
    from scipy import sparse

    kept = np.flatnonzero(targets >= 0)
    return sparse.csr_array((np.ones(len(kept), np.uint8), (kept, targets[kept])), (len(targets), size))


@dataclass(frozen=True, eq=False)
class ExplicitBurt:
    """A dense array or, for many categories, a sparse one."""

    table: DenseOrSparse

    @property
    def diagonal(self) -> Vector:
        return np.array(self.table.diagonal())

    @property
    def storage(self) -> Dense | Sparse:
        return stored(self.table)

    @property
    def pass_seconds(self) -> float:
        return self.storage.pass_seconds

    def times(self, vectors: Matrix) -> Matrix:
        return self.storage.product(vectors)

    @property
    def dense_seconds(self) -> float:
        return costs.copying(int(self.table.shape[0]) ** 2)

    def dense(self, which: Vector) -> Matrix:
        """A new array over the categories under a mask."""
        part = ExplicitBurt(self.table if which.all() else self.table[which][:, which])
        return part.storage.block(slice(0, int(which.sum())))

    def square_sums(self, weights: Vector, total: float) -> Vector:
        """For each row, the weighted sum of the squares of its cells over `total`."""
        shares = self.table / total
        numbers = shares if isinstance(shares, np.ndarray) else shares.data  # type: ignore[union-attr]
        numbers *= numbers
        return np.asarray(shares @ weights)

    def regrouped(self, targets: Vector, size: int) -> ExplicitBurt:
        """With each category added into its target, or dropped where that is -1."""
        if size == len(targets) and (targets == np.arange(size)).all():
            return self
        kept = np.flatnonzero(targets >= 0)
        dense = size <= DENSE_CATEGORIES
        if dense and isinstance(self.table, np.ndarray) and len(np.unique(targets[kept])) == len(kept):
            table = np.zeros((size, size))
            table[np.ix_(targets[kept], targets[kept])] = self.table[np.ix_(kept, kept)]
            return ExplicitBurt(table)
        from scipy import sparse

        merging = _merging(targets, size)
        merged = (merging.T @ sparse.csr_array(self.table) @ merging).tocsr()
        return ExplicitBurt(merged.toarray() if dense else merged)


@dataclass(frozen=True, eq=False)
class ImplicitBurt:
    """For so many questions that passes over the answers cost less than crossing each pair of them."""

    indicator: Sparse
    weights: Vector

    @cached_property
    def _matrix(self) -> Weighted:
        return Weighted.centred(self.indicator, row_weights=self.weights)

    @property
    def diagonal(self) -> Vector:
        return self.indicator.transposed_product(self.weights)

    @property
    def pass_seconds(self) -> float:
        return self.indicator.pass_seconds

    def times(self, vectors: Matrix) -> Matrix:
        return self._matrix.gram_times(vectors)

    @property
    def dense_seconds(self) -> float:
        return self._matrix.gram_seconds

    def dense(self, which: Vector) -> Matrix:
        return Weighted.centred(Sparse(self.indicator.values[:, which]), row_weights=self.weights).gram()

    def square_sums(self, weights: Vector, total: float) -> Vector:
        people, categories = self.indicator.shape
        members = Sparse((self.indicator.values.T * (self.weights / total)).tocsr())
        strips = spans(slice(0, categories), max(1, 2**22 // (people if people <= FEW_PEOPLE else categories)))
        if people > FEW_PEOPLE:
            parts = (members.part(strip) @ self.indicator.values for strip in strips)
            return np.concatenate([(part * part) @ weights for part in parts])
        likeness = Weighted.centred(Sparse(self.indicator.values.T.tocsr()), row_weights=weights).gram()
        return np.concatenate([np.einsum("ij,ij->i", block @ likeness, block) for block in map(members.block, strips)])

    def regrouped(self, targets: Vector, size: int) -> ImplicitBurt:
        if size == len(targets) and (targets == np.arange(size)).all():
            return self
        return ImplicitBurt(Sparse(self.indicator.values @ _merging(targets, size)), self.weights)


Burt: TypeAlias = ExplicitBurt | ImplicitBurt


def burt_of(indicator: Codes, weights: Vector | None, *, explicit: bool) -> Burt:
    """The cheaper way to hold the Burt table of some answers. Only an `explicit` one can be added to another."""
    people, categories = indicator.shape
    if not explicit and len(indicator.sizes) > 2:
        sizes = indicator.stored, len(indicator.sizes), people, categories
        without = costs.without_burt_table(*sizes, few_people=people <= FEW_PEOPLE)
        if indicator.burt_cells > 1.5e8 or without < indicator.burt_seconds:
            return ImplicitBurt(indicator.as_sparse(), np.ones(people) if weights is None else weights)
    check_memory(2 * indicator.burt_cells, "burt_too_large")
    return ExplicitBurt(indicator.burt(weights) if people else np.zeros((categories, categories)))


def burt_lines(burt: Burt, places: Vector) -> Any:
    """Some whole lines of a Burt table, dense or sparse."""
    if isinstance(burt, ExplicitBurt):
        return burt.table[places]
    answers = burt.indicator
    if 20 * answers.stored < answers.shape[0] * answers.shape[1]:
        return (answers.values[:, places].T * burt.weights).tocsr() @ answers.values

    def work(rows: slice) -> Matrix:
        block = answers.block(rows)
        return block[:, places].T * burt.weights[rows] @ block

    return answers.sum_parts(work)

"""An indicator matrix held as one integer code per person and question."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from math import prod

import numpy as np

from chimap.engine import costs
from chimap.engine.arrays import Compressed, DenseOrSparse, Matrix, Vector
from chimap.engine.held import Sparse
from chimap.engine.storage import BLOCK_CELLS, Storage
from chimap.engine.threads import each, over_ranges, spans, sum_blocks

DENSE_CATEGORIES = 2_000
"""A Burt table with more categories than this is held sparse."""


@dataclass(frozen=True, eq=False)
class Codes(Storage):
    """Neighbouring questions are merged into one code for each combination of their answers.

    One count or look-up then serves several questions, which is what makes this storage fast.
    """

    codes: tuple[Vector, ...]
    sizes: tuple[int, ...]

    @cached_property
    def offsets(self) -> Vector:
        """Where each question's categories start, and where the last one's end."""
        return np.cumsum([0, *self.sizes])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.codes[0]), int(self.offsets[-1])

    @property
    def stored(self) -> int:
        return len(self.codes[0]) * len(self.codes)

    @property
    def T(self) -> Storage:
        return self.as_sparse().T

    @property
    def squares(self) -> Codes:
        return self

    @property
    def step(self) -> int:
        return max(64, BLOCK_CELLS // len(self.codes))

    def questions(self, which: slice) -> Codes:
        """Some neighbouring questions."""
        return Codes(self.codes[which], self.sizes[which])

    def part(self, rows: slice, dtype: type = float) -> Compressed:
        from scipy import sparse

        count, questions = rows.stop - rows.start, len(self.codes)
        index = np.int32 if count * questions < 2**31 else np.int64
        columns: Matrix = np.stack([codes[rows] for codes in self.codes]).T.astype(index, order="C")
        columns += self.offsets[:-1].astype(index)
        pointers = np.arange(0, columns.size + 1, questions, dtype=index)
        return sparse.csr_array((np.ones(columns.size, dtype), columns.ravel(), pointers), (count, self.shape[1]))

    def as_sparse(self) -> Sparse:
        """The same matrix in five bytes an answer, for solvers that pass over it many times."""
        return Sparse(self.part(slice(0, self.shape[0]), np.uint8))

    def _groups(self, limit: float) -> list[slice]:
        """Runs of questions with at most `limit` combinations each."""
        edges, combinations = [0], 1
        for question, size in enumerate(self.sizes):
            combinations *= size
            if (combinations > limit or question - edges[-1] >= 12) and question > edges[-1]:
                edges.append(question)
                combinations = size
        return [slice(*pair) for pair in zip(edges, [*edges[1:], len(self.sizes)], strict=True)]

    def _merged(self, group: slice, rows: slice) -> Vector:
        first, *others = self.codes[group]
        if not others:
            return first[rows]
        merged = first[rows].astype(np.int16)
        for codes, size in zip(others, self.sizes[group][1:], strict=True):
            merged *= size
            np.add(merged, codes[rows], out=merged, casting="unsafe")
        return merged

    def product(self, right: Matrix) -> Matrix:
        groups = self._groups(min(4096, self.shape[0] / 8))
        tables = []
        for group in groups:
            table = np.zeros((1, *right.shape[1:]))
            for question in range(group.start, group.stop):
                own = right[self.offsets[question] : self.offsets[question + 1]]
                table = (table[:, None] + own).reshape(len(table) * len(own), *right.shape[1:])
            tables.append(table)
        result = np.empty((self.shape[0], *right.shape[1:]))

        def work(rows: slice) -> None:
            total = tables[0].take(self._merged(groups[0], rows), 0, result[rows], "clip")
            looked_up = np.empty_like(total)
            for group, table in zip(groups[1:], tables[1:], strict=True):
                total += table.take(self._merged(group, rows), 0, looked_up, "clip")

        sum_blocks(work, len(result), max(1024, 2**18 // max(1, prod(right.shape[1:]))), self.stored)
        return result

    def transposed_product(self, left: Matrix) -> Matrix:
        groups = self._groups(min(1024, self.shape[0] / 64))
        sizes = tuple(prod(self.sizes[group]) for group in groups)
        merged = Codes(tuple(self._merged(group, slice(None)) for group in groups), sizes)
        parts = np.split(Storage.transposed_product(merged, left), merged.offsets[1:-1])
        ways = (_unmerging(self.sizes[group]) for group in groups)
        return np.concatenate([part if way is None else way.T @ part for part, way in zip(parts, ways, strict=True)])

    @property
    def _burt_groups(self) -> list[slice]:
        return self._groups(min(256, max(36, self.shape[0] ** 0.5 / 2)))

    @property
    def burt_seconds(self) -> float:
        """A rough cost of `burt`."""
        return costs.burt_table(len(self._burt_groups), self.shape[0], self.burt_cells)

    @property
    def burt_cells(self) -> int:
        """The most cells of the Burt table that can be other than 0."""
        sizes, repeats = np.unique(self.sizes, return_counts=True)
        return int(repeats @ np.minimum(np.outer(sizes, sizes), self.shape[0]) @ repeats)

    def burt(self, weights: Vector | None) -> DenseOrSparse:
        """X.T @ diag(weights) @ X: every two-way table of the questions. Sparse when it is large."""
        groups, (height, width) = self._burt_groups, self.shape
        sizes = [prod(self.sizes[group]) for group in groups]
        unmerge = [_unmerging(self.sizes[group]) for group in groups]
        pairs = [(g, h) for g in range(len(groups)) for h in range(g + 1, len(groups))]
        step, large = max(2**19, max(sizes) * 512), width > DENSE_CATEGORIES
        ones = np.ones(min(step, height), np.float32 if step <= 2**24 else float)
        blocks: Matrix = np.empty((len(groups), len(groups)), object)

        # Buffers are made once: fresh memory for every pair would cost more than the counting.
        index = np.int32 if max(sizes) < 2**15 else np.int64
        merged: Matrix = np.empty((len(groups), len(ones)), index)

        def merge(rows: slice, g: int) -> None:
            merged[g, : rows.stop - rows.start] = self._merged(groups[g], rows)

        def cross(rows: slice, share: slice) -> None:
            codes = merged[:, : rows.stop - rows.start]
            cases = ones[: codes.shape[1]] if weights is None else weights[rows]
            (scaled, cells), held = np.empty((2, codes.shape[1]), index), None
            for g, h in pairs[share]:
                if held != (g, sizes[h]):
                    held = g, sizes[h]
                    np.multiply(codes[g], sizes[h], out=scaled)
                table = _counted(np.add(scaled, codes[h], out=cells), (sizes[g], sizes[h]), cases)
                blocks[g, h] = table = table + blocks[g, h] if rows.start else table
                if rows.stop == height:
                    blocks[g, h] = _unmerged(table, unmerge[g], unmerge[h], large)
                    blocks[h, g] = blocks[g, h].T
                    # The margins of the first tables are each group's own counts.
                    for own, axis in [(h, 0)] * (g == 0) + [(0, 1)] * (h == 1):
                        blocks[own, own] = _unmerged(table.sum(axis=axis), unmerge[own], None, large)

        for rows in spans(slice(0, height), step):
            each(partial(merge, rows), range(len(groups)), self.stored)
            over_ranges(partial(cross, rows), len(pairs), self.stored)
        if not pairs:
            counts = np.bincount(self._merged(groups[0], slice(None)), weights, sizes[0])
            blocks[0, 0] = _unmerged(counts, unmerge[0], None, large)
        if not large:
            return np.block(blocks.tolist())
        from scipy import sparse

        return sparse.block_array(blocks, format="csr")


@dataclass(frozen=True, eq=False)
class NoCodes(Codes):
    """Of lines that have only numbers."""

    lines: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.lines, 0

    @property
    def stored(self) -> int:
        return 0

    @property
    def step(self) -> int:
        return BLOCK_CELLS

    def part(self, rows: slice, dtype: type = float) -> Compressed:
        from scipy import sparse

        return sparse.csr_array((rows.stop - rows.start, 0), dtype=dtype)

    def product(self, right: Matrix) -> Matrix:
        return np.zeros((self.lines, *right.shape[1:]))

    def transposed_product(self, left: Matrix) -> Matrix:
        return left[:0]

    def burt(self, weights: Vector | None) -> Matrix:
        return np.zeros((0, 0))


def _unmerging(sizes: tuple[int, ...]) -> Matrix | None:
    """The indicator matrix of every combination of some questions' answers."""
    if len(sizes) == 1:
        return None
    answers = np.indices(sizes).reshape(len(sizes), -1)
    return np.hstack([np.eye(size)[codes] for size, codes in zip(sizes, answers, strict=True)])


def _counted(cells: Vector, shape: tuple[int, int], weights: Vector) -> DenseOrSparse:
    """A two-way table from each case's flat position in it. It is sparse where it has far more cells than cases."""
    if len(cells) < 20_000 and prod(shape) <= 2**20:
        return np.bincount(cells, weights, prod(shape)).reshape(shape)
    from scipy import sparse

    if prod(shape) > max(2**20, 4 * len(cells)):
        return sparse.csr_array((weights, np.divmod(cells, shape[1])), shape, dtype=float)  # type: ignore[arg-type, return-value]
    # Making a sparse row dense adds up its duplicates: `bincount` without the scan for bounds, and without the GIL.
    row = sparse.csr_array((weights, cells, np.array([0, len(cells)], cells.dtype)), (1, prod(shape)))
    return row.toarray().reshape(shape).astype(float, copy=False)


def _unmerged(table: DenseOrSparse, left: Matrix | None, right: Matrix | None, keep_sparse: bool) -> DenseOrSparse:
    """A table of merged codes as a table of their questions' categories."""
    table = table.astype(float, copy=False)
    if table.ndim == 1 and left is not None:
        table = left.T * table @ left
    elif table.ndim == 2:
        table = table if left is None else left.T @ table
        table = table if right is None else table @ right
    if not keep_sparse:
        return np.diag(np.asarray(table)) if table.ndim == 1 else table
    from scipy import sparse

    return sparse.diags_array(np.asarray(table), format="csr") if table.ndim == 1 else sparse.csr_array(table)

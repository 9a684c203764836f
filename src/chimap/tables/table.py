"""A checked table of counts: chimap's own compact copy, with its margins."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine import Compressed, DenseOrSparse, Matrix, Vector, Weighted
from chimap.engine.held import COMPILED_TYPES, Dense, Sparse
from chimap.engine.storage import BLOCK_CELLS
from chimap.engine.threads import sum_blocks
from chimap.errors import check_memory
from chimap.files.file import Cells, SparseCells
from chimap.frames import as_numbers, is_sparse
from chimap.tables.cells import bad_cell

EVERY = slice(None)


@dataclass(frozen=True, eq=False)
class Table:
    """Finite, non-negative cells with unique labels."""

    cells: Dense | Sparse
    rows: pd.Index
    columns: pd.Index
    row_sums: Vector
    column_sums: Vector
    unit: float = 1.0
    """What a cell of 1 stands for. It is 1 unless the user's numbers would overflow or underflow."""

    @classmethod
    def of(cls, values: Matrix | SparseCells, rows: pd.Index, columns: pd.Index, unit: float = 1.0) -> Table:
        """From cells that are known to be valid, and that nobody else will change."""
        if not is_sparse(values):
            return cls(Dense(values), rows, columns, *_margins(Dense(values)), unit)
        # The solver passes along the long side.
        cells = Sparse(values.tocsr() if len(rows) >= len(columns) else values.tocsc())
        return cls(cells, rows, columns, *_margins(cells), unit)

    @property
    def T(self) -> Table:
        return Table(self.cells.T, self.columns, self.rows, self.column_sums, self.row_sums, self.unit)

    def side(self, axis: int) -> Table:
        """With its rows (0), or its columns (1), as the rows."""
        return self.T if axis else self

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape

    @property
    def total(self) -> float:
        """The grand total, in the user's own units."""
        return float(self.row_sums.sum()) * self.unit

    @property
    def row_masses(self) -> Vector:
        return self.row_sums / (self.row_sums.sum() or 1.0)

    @property
    def column_masses(self) -> Vector:
        return self.T.row_masses

    @cached_property
    def whole(self) -> bool:
        """Whether every cell is a whole number."""
        values = self.cells.values.data if isinstance(self.cells, Sparse) else self.cells.values
        if values.dtype.kind == "u" or self.unit != 1:
            return self.unit >= 1
        step = max(1, BLOCK_CELLS * len(values) // max(1, values.size))
        # Most tables of fractions show it at once.
        blocks = (values.flat[:64], *(values[start : start + step] for start in range(0, len(values), step)))
        return all((abs(block - np.rint(block)) <= 1e-12 * block).all() for block in blocks)

    @cached_property
    def filled(self) -> int:
        """How many cells are not 0."""
        if isinstance(self.cells, Sparse):
            return self.cells.stored
        return sum(
            _by_block(self.cells.values, lambda own: np.count_nonzero(own if own.dtype.kind == "u" else own != 0))
        )

    def take(self, rows: Vector | slice = EVERY, columns: Vector | slice = EVERY) -> Table:
        """Some rows and columns, by mask or position, with their own margins."""
        values = self.cells.values
        if not _takes_all(rows, self.shape[0]):
            values = values[rows]
        if not _takes_all(columns, self.shape[1]):
            values = values[:, columns]  # type: ignore[index]
        if values is self.cells.values:
            return self
        return Table.of(values, self.rows[rows], self.columns[columns], self.unit)

    def row(self, position: int) -> Vector:
        """One row's cells, on the scale of `row_sums`."""
        return np.asarray(self.cells.block(slice(position, position + 1))[0])

    def dense(self) -> Matrix:
        """All the cells, in the user's own units."""
        check_memory(self.shape[0] * self.shape[1], "dense_too_large")
        return self.cells.block(slice(0, self.shape[0])) * self.unit

    def frame(self, values: Matrix) -> pd.DataFrame:
        """An array of this table's shape, with its labels."""
        return pd.DataFrame(values, self.rows.view(), self.columns.view(), copy=False)

    def contingency(
        self, column_masses: Vector | None = None, rows: Vector | slice = EVERY, columns: Vector | slice = EVERY
    ) -> Weighted:
        """CA's matrix, or a subset of it: row profiles over the column masses, less 1.

        Give the masses of an analysis to place this table's rows in it.
        """
        masses = (self.column_masses if column_masses is None else column_masses)[columns]
        return Weighted.centred(
            self.take(rows, columns).cells,
            row_weights=self.row_masses[rows],
            column_weights=masses,
            row_scale=1 / self.row_sums[rows],
            column_scale=1 / masses,
            centre=1.0,
        )


def _takes_all(which: Vector | slice, length: int) -> bool:
    if isinstance(which, slice):
        return which == EVERY
    return bool(which.all()) if which.dtype == bool else np.array_equal(which, np.arange(length))


def _by_block(values: Matrix, work: Callable[[Matrix], Any]) -> list[Any]:
    """What `work` gives for each part of a contiguous array. Parts fit in the cache, and are shared among threads."""
    cells = values.ravel("K")
    return sum_blocks(lambda part: [work(cells[part])], cells.size, BLOCK_CELLS // 2, cells.size / 4)


def _margins(cells: Dense | Sparse) -> tuple[Vector, Vector]:
    if cells.values.format == "csc" if isinstance(cells, Sparse) else np.isfortran(cells.values):
        return _margins(cells.T)[::-1]
    along, ones = np.empty(cells.shape[0]), np.ones(max(cells.shape))
    if cells.compiled:
        # One reading gives both: the first vector sums the rows, and the second becomes all ones on its way back.
        down, first = ones[: cells.shape[0]], np.outer(ones[: cells.shape[1]], [1, 0])
        back, middle = cells.round_trip(first, down, down[:, None], np.array([[0.0, -1.0]]))
        return middle[:, 0].copy(), back[:, 1].copy()

    def work(rows: slice) -> Vector:
        part = cells.part(rows)
        along[rows] = part @ ones[: part.shape[1]]
        return part.T @ ones[: part.shape[0]]

    return along, cells.sum_parts(work)


def checked(cells: Cells, unread: tuple[Vector, Vector] | None = None) -> Table:
    """Copy and check a user's cells. Where the `unread` rows meet the `unread` columns, they count as 0."""
    values, unread = cells.values, unread if unread and unread[0].any() and unread[1].any() else None
    if is_sparse(values):
        values = _sparse_copy(values, unread)
    elif unread is not None:
        values = as_numbers(values).astype(float)
        values[np.ix_(*unread)] = 0
    else:
        values = _dense_copy(values)
    numbers, unit = values.data if is_sparse(values) else values, 1.0
    if numbers.dtype.kind == "f" and numbers.size:
        extremes = np.array(_by_block(numbers, lambda own: (own.min(), own.max())), float)
        least, most = float(extremes.min()), float(extremes.max())
        if not (least >= 0 and most < np.inf):
            raise _first_bad_cell(cells, values)
        if most and not 1e-60 < most < 1e60:
            unit = most
            numbers /= unit
    return Table.of(values, cells.rows, cells.columns, unit)


def _first_bad_cell(cells: Cells, values: DenseOrSparse) -> Exception:
    if is_sparse(values):
        entries = values.tocoo()
        bad = ~((entries.data >= 0) & (entries.data < np.inf))
        first = int(bad.argmax())
        return bad_cell(cells, entries.row[first], entries.col[first], entries.data[first], int(bad.sum()))
    bad = ~((values >= 0) & (values < np.inf))
    row, column = divmod(int(bad.argmax()), bad.shape[1])
    return bad_cell(cells, row, column, values[row, column], int(bad.sum()))


def _sparse_copy(given: SparseCells, unread: tuple[Vector, Vector] | None) -> Compressed:
    from scipy import sparse

    if given.format not in ("csr", "csc") or given.dtype.kind not in "biuf":
        # Converting adds duplicate entries together, which would overflow a narrow type.
        entries = given.tocoo(copy=True)
        given = sparse.csr_array((as_numbers(entries.data).astype(float), (entries.row, entries.col)), given.shape)
    kind = sparse.csr_array if given.format == "csr" else sparse.csc_array
    index = np.int32 if max(*given.shape, given.nnz) < 2**31 else np.int64
    stored = slice(0, given.nnz)
    # Turning the array to lie along its long side makes a copy anyway.
    turned = (given.format == "csr") != (given.shape[0] >= given.shape[1])
    data = _compact(given.data[stored].__getitem__, (given.nnz,), given.data[stored] if turned else None)
    places = (own.astype(index, copy=not turned) for own in (given.indices[stored], given.indptr))
    values = kind((data, *places), given.shape)  # type: ignore[arg-type]
    values = (values.tocsc() if given.format == "csr" else values.tocsr()) if turned else values
    if not values.has_canonical_format:
        values.data = values.data.astype(float)
        values.sum_duplicates()
        values.data = _compact(values.data.__getitem__, values.data.shape)
    if unread is not None:
        entries = values.tocoo(copy=False)
        values.data[unread[0][entries.row] & unread[1][entries.col]] = 0
    if not values.data.all():
        values.eliminate_zeros()
    return values


def _has_separate_columns(frame: pd.DataFrame) -> bool:
    """Whether they are not all views of one array."""
    first, last = (frame.iloc[:, at].to_numpy() for at in (0, -1))
    return first.base is None or first.base is not last.base


def _dense_copy(values: Matrix | pd.DataFrame) -> Matrix:
    if isinstance(values, pd.DataFrame) and values.size > BLOCK_CELLS and _has_separate_columns(values):
        # Joining the columns first would take as much memory again.
        return _compact(lambda columns: as_numbers(values.iloc[:, columns]).T, values.shape[::-1]).T
    array = as_numbers(values)
    if np.isfortran(array):
        return _compact(array.T.__getitem__, array.T.shape).T
    return _compact(array.__getitem__, array.shape)


def _compact(fetch: Callable[[slice], Matrix], shape: tuple[int, ...], whole: Matrix | None = None) -> Matrix:
    """A copy in the narrowest type that holds every cell exactly, so that later passes read less memory.

    Where nothing narrower does, the `whole` array may serve without a copy.
    """
    cells = int(np.prod(shape))
    step = max(1, BLOCK_CELLS // 4 * shape[0] // max(1, cells))
    for kind in COMPILED_TYPES:
        if whole is not None and whole.dtype == kind:
            return whole
        copy, misfits = np.empty(shape, kind), list[slice]()

        def work(rows: slice, copy: Matrix = copy, misfits: list[slice] = misfits) -> None:
            if not misfits and not _copied(fetch(rows), copy[rows]):
                misfits.append(rows)

        sum_blocks(work, shape[0], step, cells)
        if not misfits:
            break
    return copy


def _copied(block: Matrix, target: Matrix) -> bool:
    with np.errstate(invalid="ignore", over="ignore", under="ignore"):
        np.copyto(target, block, casting="unsafe")
    if target.dtype == float or block.dtype == bool:
        return True
    if "f" in (block.dtype.kind, target.dtype.kind):
        return bool((target == block).all())
    return bool(0 <= np.bitwise_or.reduce(block, axis=None) <= np.iinfo(target.dtype).max)

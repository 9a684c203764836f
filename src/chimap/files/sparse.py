"""Sparse tables, from Matrix Market and SciPy's npz."""

import gzip
import re
import zipfile
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import io, sparse

from chimap.errors import InputError, check_memory
from chimap.files.file import Cells, File, SparseCells
from chimap.files.formats import NOUNS
from chimap.files.opening import local_path, name_of, opened, parsing
from chimap.notes import Note


def read_sparse(file: File, kind: str) -> Cells:
    """Neither format has labels, so rows and columns are numbered from 0, as those of an array are."""
    with parsing(file, NOUNS[kind]):
        values = _market(file) if kind == "mtx" else _npz(file)
    if values.dtype.kind not in "biuf":
        raise InputError("not_real", source=name_of(file), kind=str(values.dtype))
    return Cells(values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]))


def _check_size(file: File, rows: int, columns: int, entries: int) -> None:
    check_memory(
        6 * (rows + columns) + 2 * entries, "sparse_too_large", source=name_of(file), height=rows, width=columns
    )


def _market(file: File) -> SparseCells:
    with opened(file) as handle:
        _check_size(file, *io.mminfo(_Forward(handle))[:3])  # type: ignore[arg-type]
    with opened(file) as handle:
        return sparse.csr_array(io.mmread(_Forward(handle)))  # type: ignore[call-overload]


class _Forward:
    """A stream on which SciPy's parser cannot crash the process.

    It does so on a NUL byte, on a last line with no end, and on rewinding a stream that has been closed.
    """

    def __init__(self, handle: IO[bytes] | gzip.GzipFile) -> None:
        self.handle, self.ending, self.first = handle, iter([b"\n"]), True

    def read(self, length: int = -1) -> bytes:
        # The header comes by itself. Under "integer", SciPy would cut the fraction off any number that has one.
        if self.first:
            data, self.first = re.sub(rb"(?i) integer ", b" real    ", self.handle.readline(200)), False
        else:
            data = self.handle.read(length)
        if b"\0" in data:
            raise ValueError(Note("nul_byte"))
        return data or next(self.ending, b"")


def _npz(file: File) -> SparseCells:
    path = local_path(file)
    with zipfile.ZipFile(path) as archive:
        if "format.npy" not in archive.namelist():
            raise InputError("no_sparse_table", source=name_of(file))
        check_memory(sum(member.file_size for member in archive.infolist()) / 8, "npz_too_large", source=name_of(file))
        with archive.open("shape.npy") as shape:
            rows, columns = np.load(shape).tolist()
    _check_size(file, rows, columns, 0)
    values: Any = sparse.load_npz(path)
    if values.format in ("csr", "csc", "bsr"):
        values.check_format(full_check=True)
    return values

"""Files that are read in batches: finding them, splitting them into parts, and noticing when they change."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chimap.errors import InputError
from chimap.files.file import Batch, File, as_file
from chimap.files.formats import format_of
from chimap.files.levels import natural_key
from chimap.files.records import read_batch, text_batches, text_names
from chimap.files.selection import chosen_columns, selected

if TYPE_CHECKING:
    import pyarrow.parquet as pq

# From so many bytes of text, or cells of Parquet, a file is not read whole.
LARGE_TEXT = 64 * 2**20
LARGE_CELLS = 30_000_000
BATCH_CELLS = 12 * 2**20
PART_CELLS = 2**26


def is_pattern(file: File) -> bool:
    """Whether the path stands for many files: a glob, or a folder of Parquet files."""
    path = os.path.expanduser(file.path)
    if os.path.isdir(path):
        return bool(matches(file))
    return not os.path.exists(path) and re.search(r"[*?]|\[.+]", path) is not None


def matches(file: File) -> tuple[str, ...]:
    """The absolute paths that a path or pattern names, in natural order."""
    path = os.path.expanduser(file.path)
    if os.path.isfile(path):
        return (os.path.abspath(path),)
    if os.path.isdir(path):
        from pyarrow import dataset

        listed = dataset.dataset(os.path.abspath(path), schema=pa.schema([])).files
        names = [name for name in listed if PurePath(name).suffix in (".parquet", ".pq", ".parq", "")]
        names = [name for name in names if PurePath(name).suffix or _starts_as_parquet(name)]
    else:
        names = glob.glob(path, recursive=True)
    return tuple(sorted((os.path.abspath(name) for name in names if os.path.isfile(name)), key=natural_key))


def _starts_as_parquet(path: str) -> bool:
    with open(path, "rb") as handle:
        return handle.read(4) == b"PAR1"


def anchored(file: File) -> File:
    """The same files from any working folder. Only what was typed is a pattern."""
    path = os.path.expanduser(file.path)
    here = os.getcwd() if os.path.exists(path) else glob.escape(os.getcwd())
    return replace(file, path=os.path.normpath(os.path.join(here, path)))


def paths_of(*inputs: object) -> tuple[str, ...]:
    """The files behind those of a user's inputs that are paths or hold paths, with "-" for standard input."""
    several = (
        own.values() if isinstance(own, Mapping) else own if isinstance(own, list | tuple) else [own] for own in inputs
    )
    files = filter(None, (as_file(one) for own in several for one in islice(own, 1000)))
    return tuple(path for file in files for path in (("-",) if file.path == "-" else matches(file)))


def is_large(file: File) -> bool:
    """Whether a single file is too large to read whole, and of a format that need not be."""
    path = os.path.expanduser(file.path)
    if not os.path.isfile(path) or os.path.getsize(path) < 2**17 or file.cells:
        return False
    if (kind := format_of(file)) == "parquet":
        metadata = _parquet(path).metadata
        return bool(metadata.num_rows * metadata.num_columns >= LARGE_CELLS)
    return kind == "text" and os.path.getsize(path) * (10 if path.lower().endswith(".gz") else 1) >= LARGE_TEXT


def stamp(path: str) -> tuple[int, ...]:
    """What changes when a file does."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True)
class Part:
    """A whole file, or some row groups of a Parquet file: what one task of a cluster reads."""

    file: File
    kind: str
    stamp: tuple[int, ...]
    size: int
    groups: tuple[int, ...] = ()
    first_line: int = 0
    lines: int | None = None
    """None where only reading tells."""
    keys: tuple[tuple[str, str | None], ...] = ()
    """Variables that are written in the names of its folders, as in home=town."""

    @property
    def path(self) -> str:
        return os.fspath(self.file.path)

    def check(self) -> None:
        """Refuse a file that has changed."""
        # A cluster's machines may see the same file with other times of change.
        if stamp(self.path)[:2] != self.stamp[:2]:
            raise InputError("source_changed", source=self.path)

    def names(self) -> Sequence[Hashable]:
        """Of its columns, without one that labels the lines."""
        if self.kind == "parquet":
            schema = _parquet(self.path).schema_arrow
            return [name for name in (*schema.names, *dict(self.keys)) if name not in _index_columns(schema)]
        return text_names(self.file) if self._streams else self._whole().names

    @property
    def _streams(self) -> bool:
        return self.kind == "text" and not self.file.cells

    def _whole(self) -> Batch:
        return replace(read_batch(self.file, self.kind), size=self.size)

    def batches(self, columns: Sequence[Hashable], known: Sequence[Hashable] | None) -> Iterator[Batch]:
        """At least the named columns, a bounded number of lines at a time. A column that is not `known` is an error."""
        self.check()
        if self.kind == "parquet":
            self._require(columns, known, names := self.names())
            wanted = dict.fromkeys([*columns, *(names[at] for at in chosen_columns(self.file, names))])
            batches: Iterable[Batch] = _read_ahead(self._parquet_batches(list(map(str, wanted))))
        else:
            batches = _read_ahead(text_batches(self.file)) if self._streams else [self._whole()]
        for batch in batches:
            self._require(columns, known, batch.names)
            if len((batch := selected(batch, self.file, whole=False)).data) or not self.file.only:
                yield batch
        self.check()

    def _require(
        self, columns: Sequence[Hashable], known: Sequence[Hashable] | None, present: Sequence[Hashable]
    ) -> None:
        if lacking := [name for name in columns if name not in present]:
            raise InputError("file_lacks_columns", source=self.path, columns=lacking)
        if known is not None and (extra := [name for name in present if name not in known]):
            raise InputError("file_adds_columns", source=self.path, columns=extra)

    def _parquet_batches(self, columns: list[str]) -> Iterator[Batch]:
        schema, keys = _parquet(self.path).schema_arrow, [(name, key) for name, key in self.keys if name in columns]
        columns = [name for name in columns if name in schema.names] or schema.names[:1]
        text = [name for name in columns if schema.field(name).type in (pa.string(), pa.large_string())]
        declared = [name for name in columns if pa.types.is_dictionary(schema.field(name).type)]
        reader = _parquet(self.path, read_dictionary=text, buffer_size=2**20)
        wanted, line = [*columns, *_index_columns(schema)], self.first_line
        length = max(1024, min(2**19, BATCH_CELLS // len(wanted)))
        try:
            for batch in reader.iter_batches(length, list(self.groups), wanted):
                size = self.size * len(batch) // (self.lines or 1)
                table, label = _labelled(pa.table(batch), schema, line)
                for name, key in keys:
                    table = table.append_column(name, pa.repeat(pa.scalar(key, pa.string()), len(table)))
                where = partial(_parquet_place, self.path, line)
                yield Batch(table, where=where, label_column=label, size=size, decimal=".", declared=declared)
                line += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise InputError("damaged_parquet", source=self.path, line=line, reason=str(error)) from error


def parts(file: File, *, records: bool) -> tuple[Part, ...]:
    """The parts of every file that a path or pattern names."""
    if not (paths := matches(file)):
        raise InputError("no_match", source=os.fspath(file.path))
    pieces, root = [], os.path.commonpath([os.path.dirname(path) for path in paths])
    if os.path.isdir(folder := os.path.expanduser(file.path)):
        root = os.path.abspath(folder)
        for kind, marker in (("Delta", "_delta_log"), ("Iceberg", "metadata/*.metadata.json")):
            if glob.glob(marker, root_dir=folder):
                raise InputError("logged_table", source=os.fspath(file.path), kind=kind)
    wholes = [
        Part(own := replace(file, path=path), format_of(own), stamp(path), os.path.getsize(path)) for path in paths
    ]
    keys = _partition_keys(paths, root) if records and all(whole.kind == "parquet" for whole in wholes) else {}
    for whole in wholes:
        pieces += _parquet_parts(replace(whole, keys=keys.get(whole.path, ()))) if whole.kind == "parquet" else [whole]
    return tuple(pieces)


def _partition_keys(paths: Sequence[str], root: str) -> dict[str, tuple[tuple[str, str | None], ...]]:
    """Hive's keys for each file, from the folders below the `root`, unless the files hold them too."""
    if not any("=" in os.path.dirname(os.path.relpath(path, root)) for path in paths):
        return {}
    from pyarrow import dataset

    held = _parquet(paths[0]).schema_arrow.names
    folders = [PurePath(os.path.relpath(path, root)).parent.as_posix() + "/" for path in paths]
    names = dict.fromkeys(name for folder in folders for name in re.findall("([^/=]+)=", folder) if name not in held)
    hive = dataset.HivePartitioning(pa.schema(dict.fromkeys(names, pa.string())))
    return {
        path: tuple((names | dataset.get_partition_keys(hive.parse(folder))).items())
        for path, folder in zip(paths, folders, strict=True)
    }


def _parquet_parts(whole: Part) -> list[Part]:
    metadata = _parquet(whole.path).metadata
    pieces, groups, first, lines = [], [], 0, 0
    for group in range(metadata.num_row_groups):
        groups.append(group)
        lines += metadata.row_group(group).num_rows
        if lines * metadata.num_columns >= PART_CELLS or group + 1 == metadata.num_row_groups:
            size = whole.size * lines // max(1, metadata.num_rows)
            pieces.append(replace(whole, size=size, groups=tuple(groups), first_line=first, lines=lines))
            groups, first, lines = [], first + lines, 0
    return pieces or [replace(whole, lines=0)]


def _parquet(path: str, read_dictionary: list[str] | None = None, buffer_size: int = 0) -> pq.ParquetFile:
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(path, pre_buffer=False, read_dictionary=read_dictionary, buffer_size=buffer_size)
    except (pa.ArrowException, OSError) as error:
        raise InputError("not_parquet", source=path, reason=str(error)) from error


def _index_columns(schema: pa.Schema) -> list[str]:
    return [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]


def _labelled(table: pa.Table, schema: pa.Schema, line: int) -> tuple[pa.Table, str | None]:
    """With the index that pandas stored, if any, as one column. Several levels are joined as their labels print."""

    if len(stored := _index_columns(schema)) > 1:
        levels = (table[name].cast(pa.string()) for name in stored)
        joined = pc.binary_join_element_wise(*levels, ": ")  # type: ignore[call-overload]
        return table.drop_columns(stored).append_column("", joined), ""
    if stored:
        return table, stored[0]
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if (index["start"], index["step"], index["name"]) != (0, 1, None):
            name = "" if index["name"] in (None, *table.column_names) else index["name"]
            labels = index["start"] + index["step"] * np.arange(line, line + len(table))
            return table.append_column(name, [labels]), name
    return table, None


def _parquet_place(path: str, first: int, line: int, name: Hashable) -> str:
    return f"{path}, row {first + line + 1:,}"


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Read the next batch while the caller works on this one."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, batches, None)
            yield batch

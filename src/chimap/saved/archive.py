"""Writing and reading the archive. The manual's page on saved models describes the format."""

import json
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from chimap.chunks import InMemory
from chimap.errors import InputError, check_memory
from chimap.files.output import atomic
from chimap.frames import FilePath, is_sparse
from chimap.notes import Note
from chimap.saved import format_1
from chimap.saved.labels import INDEXES, SCALARS, index_parts, is_json
from chimap.saved.schema import RECORDS
from chimap.solutions import Solution

VERSION = 2
MANIFEST = "model.json"

S = TypeVar("S", bound=Solution)


def _saved_fields(kind: type[Solution]) -> dict[str, str]:
    """The field behind each entry that a method declares."""
    return {own.metadata["saved"]: own.name for own in fields(kind) if "saved" in own.metadata}


def write_model(solution: Solution, path: FilePath) -> None:
    """Write all that a solution holds and declares."""
    entries = {entry: getattr(solution, name) for entry, name in _saved_fields(type(solution)).items()}
    entries["answers"] = solution.lines and next(iter(solution.lines))
    manifest = {"format": "chimap", "version": VERSION, "written_by": version("chimap"), "method": solution.method}
    with (
        atomic(path, solution.inputs) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(MANIFEST, json.dumps(manifest | {"entries": _encode_keys(entries, archive)}, allow_nan=False))


def _encode(value: Any, archive: zipfile.ZipFile) -> object:
    def tagged(kind: str, parts: Iterable[object]) -> dict[str, object]:
        return {"type": kind, "parts": _encode(tuple(parts), archive)}

    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        value = value.item()
    if is_json(value) and not isinstance(value, Note):
        return value
    if isinstance(value, tuple | list):
        return [part if type(part) is str else _encode(part, archive) for part in value]
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(archive.filelist)}.npy"
        # Coordinates do not compress, and trying takes most of the time.
        entry = zipfile.ZipInfo(name) if value.dtype == float else name
        with archive.open(entry, "w", force_zip64=True) as member:
            np.save(member, value, allow_pickle=False)
        return {"type": "array", "file": name}
    for name, record in RECORDS.items():
        if isinstance(value, record.kind):
            return {"type": name, "fields": _encode_keys(record.write(value), archive)}
    if isinstance(value, pd.Index):
        return tagged(*index_parts(value))
    if isinstance(value, Mapping):
        return tagged("mapping", value.items())
    if is_sparse(value) and value.format != "coo":
        return tagged("compressed", (value.format, value.shape, value.data, value.indices, value.indptr))
    for name, scalar in SCALARS.items():
        if isinstance(value, scalar.kind):
            return tagged(name, scalar.parts(value))
    raise InputError("unsaveable_label", label=value, kind=type(value).__name__)


def _encode_keys(values: Mapping[str, object], archive: zipfile.ZipFile) -> dict[str, object]:
    return {key: _encode(value, archive) for key, value in values.items() if value is not None}


class SavedModel(NamedTuple):
    """The entries of a file, as the current format has them."""

    path: str
    method: str
    entries: Mapping[str, Any]

    def solution(self, kind: type[S]) -> S:
        lines = self.entries.get("answers")
        entries = {**self.entries, "answers": None if lines is None else InMemory(lines)}
        own = {name: entries[entry] for entry, name in _saved_fields(kind).items() if entry in entries}
        return kind(**own, inputs=(self.path,)).restored()


@contextmanager
def opened_model(path: FilePath) -> Iterator[SavedModel]:
    """Read a file of any format so far. Whatever fails in using it is reported as damage."""
    path = os.path.abspath(os.path.expanduser(path))
    if not os.path.isfile(path):
        raise InputError("no_model", path=path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_memory(sum(member.file_size for member in archive.filelist) / 8, "model_too_large", path=path)
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == "chimap" and manifest["version"] > VERSION:
                writer = manifest.get("written_by")
                raise InputError("newer_model", path=path, writer=writer, version=manifest["version"], most=VERSION)
            if manifest["version"] == 1:
                name = manifest["model"]["type"]
                entries = format_1.migrated(name, _decode(manifest["model"], archive, format_1.READERS))
            else:
                name, readers = manifest["method"], {kind: record.read for kind, record in RECORDS.items()}
                entries = {entry: _decode(node, archive, readers) for entry, node in manifest["entries"].items()}
        yield SavedModel(path, name, entries)
    except InputError:
        raise
    except Exception as error:  # Damage can surface in any of the libraries that read a part.
        raise InputError("damaged_model", path=path, reason=str(error)) from error


def _decode(node: object, archive: zipfile.ZipFile, readers: Mapping[str, Callable[..., object]]) -> Any:
    if isinstance(node, list):
        return tuple(_decode(part, archive, readers) for part in node)
    if not isinstance(node, dict):
        return node
    kind = node["type"]
    if kind == "array":
        with archive.open(node["file"]) as member:
            values = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # The checksum is verified at the end.
            return values
    if kind in readers:
        return readers[kind](**{key: _decode(value, archive, readers) for key, value in node["fields"].items()})
    parts = _decode(node["parts"], archive, readers)
    if kind == "mapping":
        return dict(parts)
    if kind == "compressed":
        from scipy import sparse

        matrix = {"csr": sparse.csr_array, "csc": sparse.csc_array}[parts[0]](parts[2:], parts[1])
        matrix.check_format(full_check=True)
        return matrix
    return (INDEXES[kind] if kind in INDEXES else SCALARS[kind].make)(*parts)

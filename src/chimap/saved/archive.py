"""Writing and reading the archive. The manual's page on saved models describes the format."""

from __future__ import annotations

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import fields, replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from chimap.chunks.base import InMemory, Withheld
from chimap.engine.cloud import Cloud
from chimap.engine.storage import Dense, Sparse
from chimap.errors import InputError, check_fits, warn
from chimap.files.output import atomic
from chimap.frames import is_sparse
from chimap.methods.adjustments import Totals
from chimap.methods.ca import CASolution
from chimap.methods.cca import CCASolution, Predictors, Unconstrained
from chimap.methods.famd import FAMDSolution
from chimap.methods.independence import ChiSquare
from chimap.methods.jca import JCASolution
from chimap.methods.lra import LRASolution
from chimap.methods.mca import MCASolution
from chimap.methods.nsca import NSCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.solution import Solution
from chimap.methods.surveys import SurveySolution
from chimap.methods.twoway import Margin
from chimap.records.burt import ExplicitBurt, ImplicitBurt
from chimap.records.survey import Roles, Survey
from chimap.records.variables import Variable
from chimap.saved.labels import INDEXES, SCALARS, index_parts, is_json
from chimap.tables.table import Table
from chimap.wording import quote

VERSION = 1
MANIFEST = "model.json"

# These names and the classes' fields are the format. To change one, raise VERSION and migrate the manifest in `load`.
RECORDS: dict[str, Any] = {
    "ca": CASolution, "mca": MCASolution, "pca": PCASolution, "jca": JCASolution, "famd": FAMDSolution,
    "cca": CCASolution, "nsca": NSCASolution, "lra": LRASolution, "cloud": Cloud, "table": Table, "dense": Dense,
    "sparse": Sparse, "margin": Margin, "test": ChiSquare, "design": Roles, "variable": Variable, "survey": Survey,
    "held": InMemory, "withheld": Withheld, "totals": Totals, "burt": ExplicitBurt, "unformed_burt": ImplicitBurt,
    "predictors": Predictors, "unconstrained": Unconstrained,
}  # fmt: skip
_NAMES = {kind: name for name, kind in RECORDS.items()}


def save(solution: Solution, path: str | os.PathLike[str], individuals: bool | None) -> None:
    """Write a solution. By default it keeps the rows of a table in memory, and no individuals."""
    if individuals is None:
        individuals = not solution.personal and solution.rows_in_memory
    if not individuals and isinstance(solution, SurveySolution):
        warn(solution.disclosure_notes())
    inputs = solution.inputs
    solution = replace(solution.with_rows() if individuals else solution.without_rows(), inputs=())
    with (
        atomic(path, inputs) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        manifest = {"format": "chimap", "version": VERSION, "written_by": version("chimap")}
        archive.writestr(MANIFEST, json.dumps(manifest | {"model": _encode(solution, archive)}, allow_nan=False))


def _encode(value: Any, archive: zipfile.ZipFile) -> Any:
    def tagged(kind: str, parts: Any) -> dict[str, Any]:
        return {"type": kind, "parts": _encode(tuple(parts), archive)}

    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        value = value.item()
    if is_json(value):
        return value
    if isinstance(value, tuple):
        return [part if type(part) is str else _encode(part, archive) for part in value]
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(archive.filelist)}.npy"
        # Coordinates do not compress, and trying takes most of the time.
        entry = zipfile.ZipInfo(name) if value.dtype == float else name
        with archive.open(entry, "w", force_zip64=True) as member:
            np.save(member, value, allow_pickle=False)
        return {"type": "array", "file": name}
    if type(value) in _NAMES:
        own = {field.name: _encode(getattr(value, field.name), archive) for field in fields(value)}
        return {"type": _NAMES[type(value)], "fields": own}
    if isinstance(value, pd.Index):
        return tagged(*index_parts(value))
    if isinstance(value, Mapping):
        return tagged("mapping", value.items())
    if is_sparse(value):
        return tagged("compressed", (value.format, value.shape, value.data, value.indices, value.indptr))
    for name, scalar in SCALARS.items():
        if isinstance(value, scalar.kind):
            return tagged(name, scalar.parts(value))
    raise InputError(f"The label {quote(value)} is a {type(value).__name__}, which cannot be saved. Turn it into text.")


def load(path: str | os.PathLike[str]) -> Solution:
    """Read a solution. Nothing in the file is run."""
    path = os.path.abspath(os.path.expanduser(path))
    if not os.path.isfile(path):
        raise InputError(f"There is no file {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            check_fits(
                f"The model in {path}",
                sum(member.file_size for member in archive.filelist) / 8,
                "Save it without individuals.",
            )
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] == "chimap" and manifest["version"] > VERSION:
                raise InputError(
                    f"{path} was saved by a newer chimap ({manifest.get('written_by')}) in format "
                    f"{manifest['version']}, and this one reads up to format {VERSION}. Upgrade chimap."
                )
            solution: Solution = _decode(manifest["model"], archive)
            return replace(solution, inputs=(path,))
    except InputError:
        raise
    except Exception as error:  # Damage can surface in any of the libraries that read a part.
        raise InputError(f"{path} is not a chimap model, or is damaged ({error}). Save the model again.") from error


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(node, list):
        return tuple(_decode(part, archive) for part in node)
    if not isinstance(node, dict):
        return node
    kind = node["type"]
    if kind == "array":
        with archive.open(node["file"]) as member:
            values = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # The checksum is verified at the end.
            return values
    if kind in RECORDS:
        return RECORDS[kind](
            **{
                {"design": "roles", "loose": "ignore_case"}.get(name, name): _decode(value, archive)
                for name, value in node["fields"].items()
            }
        )
    parts = _decode(node["parts"], archive)
    if kind == "mapping":
        return dict(parts)
    if kind == "compressed":
        from scipy import sparse

        matrix = {"csr": sparse.csr_array, "csc": sparse.csc_array}[parts[0]](parts[2:], parts[1])
        matrix.check_format(full_check=True)
        return matrix
    return (INDEXES[kind] if kind in INDEXES else SCALARS[kind].make)(*parts)

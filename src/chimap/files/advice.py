"""For messages and for `inspect`: the option that answers a fault, and the command line for some options."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from chimap.files.file import File
from chimap.notes import Note
from chimap.roles.names import COVER_RANKS

_SWITCHES = {
    ("header", False): "--no-header",
    ("value_labels", False): "--no-value-labels",
    ("weighted", False): "--unweighted",
    ("na", ()): "--no-na",
    ("header", True): "--header",
}

_ANSWERS: dict[str, dict[str, Any]] = {
    "empty_cell": {"empty": "zero"},
    "counts_for_header": {"header": False},
    "counts_for_labels": {"labels": False},
    "repeated_labels": {"repeats": "keep"},
    "case_unclear": {"case": "keep"},
    "undecodable": {"encoding": "cp1252"},
}
_GAP = re.compile(
    r"[-–—.:?*/_…]+|n\W?[acdrs]\.?|s/?[dn]|nil|nan|null|none|#[\w/]+[!?]?|\[[a-z]]|< ?(lod|dl)", re.IGNORECASE
)
"""What stands for a missing count. A sign such as + or x may stand for a find, and is never guessed away."""


def remedied(file: File, fault: Note) -> File:
    """With the likelier answer to a question that only the file's owner can settle. The same if no option helps."""
    if fault.code == "several_tables":
        return replace(file, repeats="add") if fault.fields["ticks"] else replace(file, table=1)
    if fault.code == "unclear_table" and file.table in (1, 2):
        return replace(file, table=int(file.table) + 1)
    if fault.code == "two_readings":
        # Where every numeral with a mark has three digits after it, those are more likely thousands.
        return replace(file, decimal=fault.fields["other"])
    if fault.code == "short_line" and fault.fields["lines"]:
        return replace(file, cells=fault.fields["lines"])
    if fault.code == "cover_scale":
        return replace(file, recode=COVER_RANKS, empty="zero")
    if fault.code == "not_a_count" and fault.fields["presences"]:
        return replace(file, recode=dict.fromkeys(fault.fields["cells"], 1), empty="zero")
    if fault.code == "not_a_count" and len(signs := fault.fields["cells"]) < 5 and all(map(_GAP.fullmatch, signs)):
        return with_gaps(file, signs)
    return replace(file, **_ANSWERS.get(fault.code, {}))


def with_gaps(file: File, texts: Iterable[str]) -> File:
    """With some more texts that mean a missing value."""
    return replace(file, na=dict.fromkeys([*(file.missing_words or ()), *texts]))


def reading_options(file: File) -> dict[str, object]:
    """Those that are set."""
    return {own.name: getattr(file, own.name) for own in fields(file)[1:] if getattr(file, own.name) != own.default}


def command_line(analysis: str, file: File, /, *others: str, **options: object) -> str:
    """With those of the file's options that are set. An option that is a list is repeated."""
    words = ["chimap", analysis, *map(_quoted, (file.path, *others))]
    for name, value in (reading_options(file) | options).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool | tuple) and (name, value) in _SWITCHES:
            words.append(_SWITCHES[name, value])
        elif isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{flag}")
        elif name in ("dims", "limits") and isinstance(value, list | tuple):
            words.append(" ".join([f"--{flag}", *map(str, value)]))
        elif isinstance(value, Mapping):
            words += [
                f"--{flag} {_quoted(f'{key}={own}')}" for key, part in value.items() for own in _parts(name, part)
            ]
        elif value is not None:
            words += [f"--{flag} {_quoted(own)}" for own in (value if isinstance(value, list | tuple) else [value])]
    return " ".join(words)


def _parts(option: str, value: object) -> list[object]:
    """Labels each take the option again. Other lists are joined by commas."""
    if not isinstance(value, list | tuple):
        return [value]
    return list(value) if option in ("passive", "groups", "within", "only") else [",".join(map(str, value))]


def _quoted(value: object) -> str:
    """Windows knows only double quotes, within which other shells still expand a few signs."""
    word = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    plain = shlex.quote(word)
    return plain if plain == word or re.search(r'["$`!]|\\\\|\\$', word) else f'"{word}"'

"""The command line that says the same as some options, for messages and for `inspect`."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import fields

from chimap.files.file import File

_SWITCHES = {
    ("header", False): "--no-header",
    ("value_labels", False): "--no-value-labels",
    ("weighted", False): "--unweighted",
    ("na", ()): "--no-na",
    ("header", True): "--header",
}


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
        elif value is not None and value != "":
            words += [f"--{flag} {_quoted(own)}" for own in (value if isinstance(value, list | tuple) else [value])]
    return " ".join(words)


def _parts(option: str, value: object) -> list[object]:
    """Labels each take the option again. Other lists are joined by commas."""
    if not isinstance(value, list | tuple):
        return [value]
    return list(value) if option in ("passive", "groups", "within") else [",".join(map(str, value))]


def _quoted(value: object) -> str:
    """Windows knows only double quotes, within which other shells still expand a few signs."""
    word = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    plain = shlex.quote(word)
    return plain if plain == word or re.search(r'["$`!]|\\\\|\\$', word) else f'"{word}"'

"""The command line that says the same as some options, for messages and for `inspect`."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import fields

from chimap.files.file import File

_SWITCHES = {
    ("header", False): "--no-header",
    ("value_labels", False): "--no-value-labels",
    ("weighted", False): "--unweighted",
    ("na", ()): "--no-na",
    ("header", True): "--header",
}


def command_line(analysis: str, file: File, **options: object) -> str:
    """With those of the file's options that are set. An option that is a list is repeated."""
    reading = {own.name: getattr(file, own.name) for own in fields(file)[1:] if getattr(file, own.name) != own.default}
    words = ["chimap", analysis, _quoted(file.path)]
    for name, value in (reading | options).items():
        if isinstance(value, bool | tuple) and (name, value) in _SWITCHES:
            words.append(_SWITCHES[name, value])
        elif value is not None and value != "":
            values = value if isinstance(value, list | tuple) else [value]
            words += [f"--{name.replace('_', '-')} {_quoted(own)}" for own in values]
    return " ".join(words)


def _quoted(value: object) -> str:
    """Windows knows only double quotes, within which other shells still expand a few signs."""
    word = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    plain = shlex.quote(word)
    return plain if plain == word or re.search(r'["$`!]|\\\\|\\$', word) else f'"{word}"'

"""The files that the app was given. It reads no others."""

from __future__ import annotations

import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from chimap.errors import InputError

MOST_BYTES = 500 * 10**6
SOURCES = ("file", "environment", "template", "fit_variables")
"""The keys of the settings that name a file."""


class Uploads:
    """The page knows each file only by a random identifier."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._paths = folder, dict[str, Path]()

    def known_as(self, path: Path) -> dict[str, str]:
        self._paths[key := secrets.token_hex(12)] = path
        return {"id": key, "name": path.name}

    def place_for(self, name: str) -> Path:
        """In a new folder, under a name that is safe on every system and can be no option."""
        plain = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", name).lstrip(" .-~")[-80:].rstrip(" .")
        (folder := self.folder / secrets.token_hex(12)).mkdir()
        return folder / (plain or "data.csv")

    def add(self, name: str, content: IO[bytes]) -> dict[str, str]:
        with (path := self.place_for(name)).open("wb") as file:
            shutil.copyfileobj(content, file)
        return self.known_as(path)

    def paths(self, settings: Mapping[str, Any]) -> dict[str, Path]:
        named = {source: own for source in SOURCES if (own := settings.get(source))}
        for own in named.values():
            if own["id"] not in self._paths:
                raise InputError("upload_gone", name=own["name"])
        return {source: self._paths[own["id"]] for source, own in named.items()}

"""Outputs are written whole or not at all."""

from __future__ import annotations

import os
import secrets
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chimap.errors import InputError
from chimap.wording import listing


def check_writable(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of the `inputs`."""
    target = Path(path).expanduser()
    if os.path.isdir(target):
        raise InputError(f"Cannot write {target}: it is a folder. Name a file.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}. Create it first.")
    if os.path.exists(target) and any(os.path.exists(other) and target.samefile(other) for other in inputs):
        raise InputError(f"Cannot write {target}: it is the input. Choose another name.")
    return target


def check_suffix(path: str | os.PathLike[str], suffixes: Collection[str]) -> str:
    """The extension of a path, which must be one of these."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise InputError(
            f"Cannot write {path}. End its name in {'one of ' * (len(suffixes) > 1)}{listing(suffixes, 10)}."
        )
    return suffix


@contextmanager
def atomic(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Iterator[Path]:
    """A temporary path with the same extension, which takes the place of `path` if the block succeeds."""
    target = check_writable(path, inputs)
    real = target.resolve()
    temporary = real.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        temporary.touch(real.stat().st_mode & 0o777 | 0o600 if real.exists() else 0o666, exist_ok=False)
        yield temporary
        temporary.replace(real)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}. Choose another place.") from error
    finally:
        if os.path.exists(temporary):
            temporary.unlink()

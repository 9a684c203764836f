"""From a file's name to its bytes, and the limits on how many of them are held at once."""

import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import IO

from chimap.errors import InputError
from chimap.files.file import File
from chimap.notes import Note

GZIP = b"\x1f\x8b"
WHOLE_LIMIT = 10**9
"""The most bytes, once unpacked, of a text file or a workbook that is read whole."""


def name_of(file: File) -> str:
    """The file as messages call it."""
    return "standard input" if file.path == "-" else os.fspath(file.path)


def local_path(file: File) -> Path:
    """A path that can be opened again and again. What comes through a pipe is copied to a temporary file, once."""
    if file.path == "-":
        return _spooled(sys.stdin.buffer)[0]
    path = Path(os.path.expanduser(file.path))
    if os.path.isdir(path):
        raise InputError("folder", source=name_of(file))
    if not os.path.exists(path):
        raise InputError("no_file", source=name_of(file))
    return path if path.is_file() else _spooled(path, path.stat().st_ino)[0]


@lru_cache(maxsize=4)
def _spooled(pipe: Path | IO[bytes], inode: int = 0) -> tuple[Path, object]:
    """The copy, and its folder, which lasts while it is cached. The inode tells apart pipes that reuse a path."""
    folder = tempfile.TemporaryDirectory(prefix="chimap-")
    source = pipe.open("rb") if isinstance(pipe, Path) else nullcontext(pipe)
    with source as stream, open(copy := Path(folder.name, "piped"), "wb") as target:
        shutil.copyfileobj(stream, target)
    return copy, folder


@contextmanager
def opened(file: File) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The file's bytes, unpacked if it is gzipped."""
    try:
        with open(local_path(file), "rb") as handle:
            yield gzip.GzipFile(fileobj=handle) if handle.peek(2).startswith(GZIP) else handle
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise damaged(file, "gzip file", error) from error
    except OSError as error:
        raise InputError("unreadable", source=name_of(file), reason=error.strerror or str(error)) from error


def check_whole_text(file: File) -> None:
    """Refuse a text file that is too large to read whole."""
    with opened(file) as handle:
        length = local_path(file).stat().st_size
        if isinstance(handle, gzip.GzipFile) and length > WHOLE_LIMIT // 1032:
            # Deflate packs at most 1,032 to 1. The size in a gzip trailer wraps round at 4 GB, so it is measured.
            length = handle.seek(WHOLE_LIMIT + 10**8)
    check_unpacked(file, length, Note("stream_instead"))


def check_unpacked(file: File, length: int, remedy: Note) -> None:
    """Refuse a file that is too large to read whole."""
    if length > WHOLE_LIMIT:
        raise InputError("file_too_large", source=name_of(file), length=length, limit=WHOLE_LIMIT, remedy=remedy)


def damaged(file: File, kind: str, error: BaseException) -> InputError:
    """The error for a file that its library cannot parse."""
    reason = (str(error).strip() or type(error).__name__).splitlines()[0][:150].rstrip(".")
    return InputError("damaged_file", source=name_of(file), kind=kind, reason=reason)


@contextmanager
def parsing(file: File, kind: str) -> Iterator[None]:
    """Whatever a library raises on a damaged file, as one message."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise damaged(file, kind, error) from error

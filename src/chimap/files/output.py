"""Outputs are written whole or not at all."""

import json
import os
import secrets
import signal
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chimap.errors import InputError

PICTURES = (".png", ".svg", ".pdf", ".eps", ".tif", ".tiff")
MAPS = (*PICTURES, ".pptx")


def check_writable(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of the `inputs`."""
    target = Path(path).expanduser()
    if os.path.isdir(target):
        raise InputError("output_is_folder", path=str(target))
    if not os.path.isdir(target.parent):
        raise InputError("no_output_folder", path=str(target), folder=str(target.parent))
    if os.path.exists(target) and any(_same_file(target, other) for other in inputs):
        raise InputError("output_is_input", path=str(target))
    return target


def _same_file(target: Path, other: str) -> bool:
    """The input "-" is whatever standard input was redirected from."""
    try:
        return os.path.samestat(target.stat(), os.fstat(0) if other == "-" else os.stat(other))
    except OSError:
        return False


def check_suffix(path: str | os.PathLike[str], suffixes: Collection[str]) -> str:
    """The extension of a path, which must be one of these."""
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise InputError("bad_suffix", path=str(path), suffixes=list(suffixes))
    return suffix


class Terminated(SystemExit):
    """The process was asked to stop."""


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """SIGTERM raises `Terminated`, so that partial files are removed, unless the program has a handler of its own."""

    def stop(number: int, frame: object) -> None:
        raise Terminated(128 + number)

    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def write_json(path: str | os.PathLike[str], values: object, inputs: Iterable[str] = ()) -> None:
    """Values that are already in the types of JSON."""
    with atomic(path, inputs) as temporary:
        temporary.write_text(json.dumps(values), encoding="utf-8")


@contextmanager
def atomic(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Iterator[Path]:
    """A temporary path with the same extension, which takes the place of `path` if the block succeeds."""
    target = check_writable(path, inputs)
    real = target.resolve()
    temporary = real.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        with unwinding_on_sigterm():
            temporary.touch(real.stat().st_mode & 0o777 | 0o600 if real.exists() else 0o666, exist_ok=False)
            yield temporary
            temporary.replace(real)
    except OSError as error:
        raise InputError("cannot_write", path=str(target), reason=error.strerror or str(error)) from error
    finally:
        if os.path.exists(temporary):
            temporary.unlink()

"""Text as blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from chimap.errors import InputError
from chimap.notes import Note

LINE_LIMIT = 16 * 10**6
"""The most bytes in one line."""
# Each further code page would garble some Western files, such as "£5" in cp1250.
_GUESSES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


class Block(NamedTuple):
    line: int
    """The number of its first line in the file, from 1."""
    data: bytes


def guess_encoding(chunks: list[bytes], name: str) -> tuple[str, tuple[Note, ...]]:
    """The encoding of a whole file, with a note if that is only a guess."""
    # Loading chardet's models takes longer than analysing a small table.
    if all(chunk.isascii() for chunk in chunks) and b"\0" not in chunks[0][:200]:
        return "utf-8", ()
    import chardet

    data = b"".join(chunks)
    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True, include_encodings=_GUESSES)["encoding"]
    if encoding is None or encoding.lower().startswith("utf"):
        return encoding or "utf-8", ()
    return encoding, () if data.isascii() else (Note("guessed_encoding", source=name, encoding=encoding),)


def codec_name(encoding: str) -> str:
    """The standard name of an encoding of text."""
    try:
        "".encode(encoding)  # Unlike `lookup`, this refuses codecs such as "zip".
    except LookupError as error:
        raise InputError("unknown_encoding", encoding=encoding) from error
    return codecs.lookup(encoding).name


def whole_lines(chunks: Iterable[bytes], name: str, encoding: str = "utf-8", line: int = 1) -> Iterator[Block]:
    """Chunks cut anywhere, as blocks that end where a line does. A stray byte is an error that names its line."""
    plain, rest = codec_name(encoding).startswith("utf-8"), b""
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for chunk in chunks:
            if not (plain and chunk.isascii() and not decoder.getstate()[0]):
                chunk = decoder.decode(chunk).replace("\ufeff", "").encode()
            cut = _last_end(chunk, rest.count(b'"'))
            if not cut and len(rest) + len(chunk) > LINE_LIMIT:
                raise InputError("line_too_long", source=name, limit=LINE_LIMIT)
            if cut:
                block, rest = Block(line, b"".join([rest, memoryview(chunk)[:cut]])), b""
                line += _line_count(block.data)
                yield block
            rest += chunk[cut:]
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += _line_count(rest + error.object[: error.start].decode(encoding, "ignore").encode())
        raise InputError("stray_byte", source=name, line=line, encoding=encoding) from error
    if rest:
        yield Block(line, rest)


def occurrences(data: bytes, byte: bytes, stop: int | None = None) -> int:
    """`data.count(byte)`, several times faster. Each slice fits the cache."""
    if byte not in data:
        return 0
    codes = np.frombuffer(data, np.uint8)[:stop]
    return sum(int(np.count_nonzero(codes[at : at + 2**18] == ord(byte))) for at in range(0, len(codes), 2**18))


def _line_count(data: bytes) -> int:
    return occurrences(data, b"\n") or occurrences(data, b"\r")


def _last_end(data: bytes, quotes_before: int) -> int:
    """Just after the last line end that is outside quotes. A lone quote far back is a stray, such as an inch mark."""
    end = b"\n" if b"\n" in data else b"\r"
    cut = last = data.rfind(end) + 1
    inside = (quotes_before + occurrences(data, b'"', cut)) % 2
    for _ in range(200):
        if not inside or not cut:
            return cut
        earlier = data.rfind(end, 0, cut - 1) + 1
        inside ^= data.count(b'"', earlier, cut) % 2
        cut = earlier
    return last

"""Text as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from chimap.errors import InputError
from chimap.notes import Note

LINE_LIMIT = 16 * 10**6
"""The most bytes in one line."""
# Each further code page would garble some Western files, such as "£5" in cp1250.
_GUESSES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OFFERED = ("utf-8", "cp1252", "mac_roman", "cp1250", "cp1251", "cp932", "gbk")
_ODD_QUOTES = re.compile(rb'"(?<!"")(?:"")*+(?!")')


class Block(NamedTuple):
    line: int
    """The number of its first line in the file, from 1."""
    data: bytes


def codec_name(encoding: str) -> str:
    """The standard name of an encoding of text."""
    try:
        "".encode(encoding)  # Unlike `lookup`, this refuses codecs such as "zip".
    except LookupError as error:
        raise InputError("unknown_encoding", encoding=encoding) from error
    return codecs.lookup(encoding).name


def _guessed(chunk: bytes, name: str, notes: list[Note]) -> str:
    import chardet  # Loading its models takes longer than analysing a small table.

    guess = chardet.detect(chunk, max_bytes=len(chunk), prefer_superset=True, include_encodings=_GUESSES)["encoding"]
    if guess and not guess.lower().startswith("utf") and not chunk.isascii():
        notes.append(Note("guessed_encoding", source=name, encoding=guess))
    return guess or "utf-8"


def whole_lines(
    chunks: Iterable[bytes], name: str, encoding: str | None, notes: list[Note], line: int = 1
) -> Iterator[Block]:
    """Chunks cut anywhere, as blocks that end where a line does. A stray byte is an error that names its line.

    Without an `encoding`, the first chunk that is not ASCII shows it, and a guess is added to the `notes`.
    """
    decoder, rest = codecs.getincrementaldecoder(codec_name(encoding or "utf-8"))(), b""
    try:
        for chunk in chunks:
            plain = chunk.isascii() and b"\0" not in chunk[:200]
            if encoding is None and not plain:
                decoder = codecs.getincrementaldecoder(encoding := _guessed(chunk, name, notes))()
            if not (plain and encoding in (None, "utf-8") and not decoder.getstate()[0]):
                chunk = decoder.decode(chunk).replace("\ufeff", "").encode()
            rest += chunk
            if cut := _last_end(rest):
                block, rest = Block(line, rest[:cut]), rest[cut:]
                line += _line_count(block.data)
                yield block
            elif len(rest) > LINE_LIMIT:
                raise InputError("line_too_long", source=name, limit=LINE_LIMIT)
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        encoding = encoding or "utf-8"
        if isinstance(error, UnicodeDecodeError):
            line += _line_count(rest + error.object[: error.start].decode(encoding, "ignore").encode())
        others = [other for other in _OFFERED if codec_name(other) != codec_name(encoding)]
        raise InputError("stray_byte", source=name, line=line, encoding=encoding, others=others) from error
    if rest:
        yield Block(line, rest)


def _line_count(data: bytes) -> int:
    """Several times faster than `count`. Each slice fits the cache."""
    codes, end = np.frombuffer(data, np.uint8), ord("\n" if b"\n" in data else "\r")
    return sum(int(np.count_nonzero(codes[at : at + 2**18] == end)) for at in range(0, len(codes), 2**18))


def open_quote(data: bytes, stop: int) -> int | None:
    """Where a quoted cell that is still open at `stop` began.

    To a CSV parser, a quote after other text either closes its cell or is text, such as an inch mark. No cell is
    open after it, so only the quotes since the last such one need counting.
    """
    stop, span = data.rfind(b'"', 0, stop) + 1, 1024
    while True:
        quotes = [match.start() for match in _ODD_QUOTES.finditer(data, max(0, stop - span), stop)]
        since = list(takewhile(lambda at: not at or data[at - 1] in b",;\t| \r\n", reversed(quotes)))
        if len(since) < len(quotes) or span >= stop:
            return since[0] if len(since) % 2 else None
        span *= 16


def _last_end(data: bytes) -> int:
    """Just after the last line end that is outside quotes; or after the last of all, if a quote never closes."""
    end = b"\n" if b"\n" in data else b"\r"
    cut = last = data.rfind(end) + 1
    while (opened := open_quote(data, cut)) is not None:
        cut = data.rfind(end, 0, opened) + 1
    return last if not cut and len(data) > LINE_LIMIT else cut

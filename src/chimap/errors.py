"""What chimap raises, and the words that its messages share."""

from __future__ import annotations

import difflib
import re
import sys
import warnings
from collections.abc import Collection, Iterable
from itertools import islice

MEMORY_LIMIT = 4 * 2**30
"""The most bytes that any one result may take."""


class InputError(ValueError):
    """The data or an option cannot be analysed. The message names the culprit and the remedy."""


class ConvergenceError(ArithmeticError):
    """An iterative solver stopped short of its tolerance, so there is no result."""


class ChimapWarning(UserWarning):
    """Something was left out or deserves care. The result's `notes` hold the same sentence."""


def warn(notes: Iterable[str]) -> None:
    """Raise each note as a warning that points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "chimap":
        level, frame = level + 1, frame.f_back
    for note in notes:
        warnings.warn(note, ChimapWarning, stacklevel=level)


def text(label: object) -> str:
    """A label as people read it: the category ('sex', 'F') is "sex: F"."""
    return ": ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def printable(line: str) -> str:
    """Text with no control characters, which could move the cursor or recolour a terminal."""
    return line if line.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


def quote(label: object) -> str:
    """A label as a message shows it."""
    shown = text(label)
    return f"'{shown if len(shown) <= 60 else shown[:59] + '…'}'"


def listing(labels: Collection[object], most: int = 5) -> str:
    """Quoted labels in a phrase, cut short with a count: 'a', 'b' and 7 more."""
    shown = [quote(label) for label in islice(labels, most)]
    if len(labels) > most:
        shown.append(f"{len(labels) - most:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def plural(count: float, noun: str, nouns: str = "") -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,.0f} {noun if count == 1 else nouns or noun + 's'}"


def named(noun: str, labels: Collection[object], nouns: str = "") -> str:
    """Labels with their noun: "row 'a'", "rows 'a' and 'b'"."""
    return f"{noun if len(labels) == 1 else nouns or noun + 's'} {listing(labels)}"


def unknown(noun: str, label: object, known: Collection[object]) -> InputError:
    """The error for a label that is not among the known ones, with the nearest."""
    spellings = {text(other).casefold(): other for other in islice(known, 20_000)}
    nearest = difflib.get_close_matches(text(label).casefold(), spellings, n=1, cutoff=0.5)
    if "," in text(label) and all(part.strip().casefold() in spellings for part in text(label).split(",")):
        hint = " To name several, give a list, or on the command line repeat the option."
    elif nearest:
        hint = f" Did you mean {quote(spellings[nearest[0]])}?"
    else:
        hint = f" There {'is only' if len(known) == 1 else 'are'} {listing(known, 8)}." if len(known) else ""
    return InputError(f"There is no {noun} {quote(label)}.{hint}")


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{option} cannot be {value!r}. Choose among {listing(choices, 10)}.")


def size(n_bytes: float) -> str:
    """A number of bytes in the unit that suits it."""
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if n_bytes >= factor:
            return f"{n_bytes / factor:,.1f} {unit}"
    return f"{n_bytes / 1e3:,.0f} kB"


def check_fits(what: str, numbers: float, remedy: str) -> None:
    """Refuse, before allocating, work that holds more floating-point numbers than the limit."""
    if 8 * numbers > MEMORY_LIMIT:
        raise InputError(
            f"{what} would take about {size(8 * numbers)}, and the limit is {size(MEMORY_LIMIT)}. {remedy}"
        )

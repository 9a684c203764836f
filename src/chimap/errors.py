"""What chimap raises, and the checks that any part of it may need."""

from __future__ import annotations

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from numbers import Integral

from chimap.notes import Note
from chimap.wording import text, typed_text

MEMORY_LIMIT = 4 * 2**30
"""The most bytes that any one result may take."""


class Coded(Exception):
    """An error or a warning whose `note` holds its code and its fields."""

    def __init__(self, code: str, /, **fields: object) -> None:
        self.note = code if isinstance(code, Note) else Note(code, **fields)
        super().__init__(self.note)


class InputError(Coded, ValueError):
    """This `ValueError` is raised when the data or an option cannot be used.

    The message says what is wrong and what to do. The attribute `note` holds it as a `Note`, whose `code` a program
    can test.
    """


class ConvergenceError(Coded, ArithmeticError):
    """This `ArithmeticError` is raised when an iterative solver does not converge, so that there is no result."""


class ChimapWarning(Coded, UserWarning):
    """This `UserWarning` says that part of the data was left out, or that a result must be read with care.

    The attribute `note` holds the message as a `Note`. Warnings from fitting are also kept in the result's `notes`.
    """


def warn(notes: Iterable[str]) -> None:
    """Raise each note as a warning that points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "chimap":
        level, frame = level + 1, frame.f_back
    for note in notes:
        warnings.warn(ChimapWarning(note), stacklevel=level)


def unknown(noun: str, label: object, known: Collection[object]) -> InputError:
    """The error for a label that is not among the known ones, with the nearest."""
    spellings = {form(other).casefold(): other for other in islice(known, 20_000) for form in (text, typed_text)}
    if "," in text(label) and all(part.strip().casefold() in spellings for part in text(label).split(",")):
        return InputError("joined_labels", noun=noun, label=label)
    if nearest := difflib.get_close_matches(text(label).casefold(), spellings, n=1, cutoff=0.5):
        return InputError("misspelt", noun=noun, label=label, nearest=spellings[nearest[0]])
    return InputError("unknown", noun=noun, label=label, known=known)


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError("bad_choice", option=option, value=value, choices=list(choices))


def check_whole(option: str, value: object, least: int = 1) -> None:
    """Refuse an option that is not a whole number from `least` up."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError("not_whole", option=option, least=least, value=value)


def check_memory(numbers: float, code: str, /, **fields: object) -> None:
    """Refuse, before allocating, work that holds more floating-point numbers than the limit.

    The words for `code` say what the work is and what to do, around the field `too_large`.
    """
    if 8 * numbers > MEMORY_LIMIT:
        raise InputError(code, too_large=Note("too_large", needed=8 * numbers, limit=MEMORY_LIMIT), **fields)


def refuse_unused(purpose: str, **options: object) -> None:
    """Refuse any of these options that is not None, since it would have no effect."""
    for option, value in options.items():
        if value is not None:
            raise InputError("unused_option", option=option, purpose=purpose)


def refuse_all(faults: Sequence[Note]) -> None:
    """Report every fault at once, so that one run is enough to learn of them."""
    if len(faults) == 1:
        raise InputError(faults[0])
    if faults:
        raise InputError("several_faults", faults=faults[:20], more=len(faults[20:]))


def first_fault(error: InputError) -> Note:
    """The note of an error, or the first of several."""
    return error.note.fields["faults"][0] if error.note.code == "several_faults" else error.note

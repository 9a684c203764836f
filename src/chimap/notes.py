"""A note, or the message of an error: a code with fields. The words for each code are in `chimap.messages`."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence, Sized
from functools import partial
from typing import Any, Self, TypeAlias

from chimap.messages import WORDS
from chimap.wording import listing, named, plural, quote, size, typed_text

Spelling: TypeAlias = Callable[[str], str]
"""What a shell calls the library's arguments and functions, such as "--sample-size" for "sample_size"."""

NOT_NAMED = "(not named)"


class Note(str):
    """A note is a message from chimap: an entry in a result's `notes`, or the `note` of an error or a warning.

    It is a string, and prints as plain sentences. A program should test its `code`, not its words.
    """

    code: str
    """The code is a short name for the kind of message, such as "tied"."""
    fields: Mapping[str, Any]
    """The fields are the values that the message mentions, such as labels and counts, by name."""

    def __new__(cls, code: str, /, **fields: object) -> Self:
        note = super().__new__(cls, _Wording(str).of(code, fields))
        note.code, note.fields = code, fields
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.code,), dict(self.fields)

    def worded(self, spelling: Spelling) -> str:
        """Return the message with each option named as `spelling` gives it. Labels in the data stay as they are."""
        return _Wording(spelling).of(self.code, self.fields)

    def for_reader(self) -> str:
        """Return the message without its advice on options, for a reader who cannot run the analysis again."""
        first, *later = re.split(r"(?<=[.?])\s+(?=[A-Z\0])", self.worded(lambda term: "\0" + term.replace("_", " ")))
        return " ".join([first.replace("\0", ""), *(own for own in later if "\0" not in own)])

    def anonymous(self, public: Collection[Hashable] = ()) -> Note:
        """Return the note with no row named and no cell quoted, unless it is about one of the `public` columns.

        This hides the fields whose names start with "row" or "cell", and `labels` where `side` is "row".
        """
        if "column" in self.fields and self.fields["column"] in public:
            return self
        private = ("row", "cell", *["labels"] * (self.fields.get("side") == "row"))
        fields = {name: _hidden(value, name.startswith(private)) for name, value in self.fields.items()}
        return Note(self.code, **fields)


def _hidden(value: object, private: bool) -> object:
    """Labels give way to a range of their length, and one label to None."""
    if isinstance(value, Note):
        return value.anonymous()
    if private:
        return range(len(value)) if isinstance(value, Sized) and not isinstance(value, str) else None
    return tuple(_hidden(part, False) for part in value) if isinstance(value, list | tuple) else value


class _Wording(string.Formatter):
    """`str.format`, with the further forms that `chimap.messages` lists."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling, self.quoted = spelling, partial(quote)

    def of(self, code: str, fields: Mapping[str, object]) -> str:
        if code not in WORDS:
            return code
        return self.vformat(re.sub(r"`([^`]+)`", lambda term: self.spelling(term[1]), WORDS[code]), (), fields)

    def get_value(self, key: int | str, args: Sequence[object], kwargs: Mapping[str, object]) -> object:
        # A name may have to be typed, so it is given whole. A cell may be an essay.
        self.quoted = partial(quote, most=60 if str(key).startswith("cell") else 1000, form=typed_text)
        return kwargs[str(key)]

    def format_field(self, value: Any, spec: str) -> str:
        form, _, rest = spec.partition(" ")
        if isinstance(value, Note):
            value = value.worded(self.spelling)
        count = len(value) if isinstance(value, Sized) else value
        match form:
            case "quote":
                return NOT_NAMED if value is None else self.quoted(value)
            case "list":
                return NOT_NAMED if isinstance(value, range) else listing(value, int(rest or 5), self.quoted)
            case "named":
                return plural(count, rest) if isinstance(value, range) else named(rest, value, self.quoted)
            case "count":
                return plural(count, rest)
            case "one":
                return rest.split("|")[int(count != 1)]
            case "if":
                return rest if count else ""
            case "else":
                return str(value or rest)
            case "join" if isinstance(value, range):
                return NOT_NAMED
            case "join":
                return rest.join(self.format_field(part, "") for part in value)
            case "option":
                return self.spelling(value)
            case "capital":
                return str(value[:1].upper() + value[1:])
            case "bytes":
                return size(value)
        return format(value, spec)

"""Labels, counts and numbers as people read them."""

import re
import sys
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Self

_PLURALS = {"leaf": "leaves", "species": "species", "is": "are"}
_COUNTED = re.findall(
    r"\w+",
    "author book brand category city company country county customer department destination discipline district "
    "document firm grave group industry item market model occupation party place plot product region restaurant "
    "retailer sample school sector segment shop site species state station store team text town wine word year",
)


class LabelledName(str):
    """The name of a variable that has a `label`, as in SPSS. Programs see the name, and readers the label."""

    label: str

    def __new__(cls, name: str, label: str = "") -> Self:
        own = super().__new__(cls, name)
        own.label = label or name
        return own


def typed_text(label: object) -> str:
    """A label as people type it: the category ('sex', 'F') is "sex: F"."""
    return ": ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def text(label: object) -> str:
    """A label as people read it, with any variable label in place of the name."""
    if isinstance(label, tuple):
        return ": ".join(map(text, label))
    return label.label if isinstance(label, LabelledName) else str(label)


def printable(line: str) -> str:
    """Text with no control characters, which could recolour a terminal, and none that XML forbids."""
    return line if line.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", line)


def quote(label: object, most: int = 60, form: Callable[[object], str] = text) -> str:
    """A label as a sentence shows it. A long one loses its middle, since an answer comes after its question."""
    shown, tail = form(label), 2 * most // 5
    return f"'{shown if len(shown) <= most else shown[: most - tail - 1] + '…' + shown[-tail:]}'"


def listing(labels: Collection[object], most: int = 5, quoted: Callable[[object], str] = quote) -> str:
    """Quoted labels in a phrase, cut short with a count: 'a', 'b' and 7 more."""
    shown = [quoted(label) for label in islice(labels, most)]
    if len(labels) > most:
        shown.append(f"{len(labels) - most:,} more")
    return joined(shown)


def joined(phrases: Sequence[str]) -> str:
    """As in: a, b and c."""
    return " and ".join([", ".join(phrases[:-1]), phrases[-1]]) if len(phrases) > 1 else "".join(phrases)


def size(n_bytes: float) -> str:
    """A number of bytes in the unit that suits it."""
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if n_bytes >= factor:
            return f"{n_bytes / factor:,.1f} {unit}"
    return f"{n_bytes / 1e3:,.0f} kB"


def plural_of(noun: str) -> str:
    """The noun for several: "rows", "categories"."""
    return _PLURALS.get(noun) or re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def counted_noun(name: str) -> str:
    """The plural of a variable's name, if it is a noun that surely has one: "brands" for Brand, and "" for Hair."""
    word = name.strip().lower()
    return next((plural_of(noun) for noun in _COUNTED if word in (noun, plural_of(noun))), "")


def plural(count: float, noun: str) -> str:
    """A count with its noun: "1 row", "1,200 rows"."""
    return f"{count:,.0f} {noun if count == 1 else plural_of(noun)}"


def named(noun: str, labels: Collection[object], quoted: Callable[[object], str] = quote) -> str:
    """Labels with their noun: "row 'a'", "rows 'a' and 'b'"."""
    return f"{noun if len(labels) == 1 else plural_of(noun)} {listing(labels, 5, quoted)}"


def p_text(p_value: float) -> str:
    """A p-value with its name: "p = 0.17", "p < 0.0001"."""
    if p_value < 1e-4:
        return "p < 0.0001"
    return f"p = {p_value:.2g}" if p_value < 0.04 or p_value > 0.06 else f"p = {p_value:.3f}"


def p_cell(p_value: float) -> str:
    """The same for a column that is headed "p": "0.17", "< 0.0001"."""
    return p_text(p_value)[2:].removeprefix("= ")


def count_text(count: float) -> str:
    """A total that may be whole, fractional, huge or tiny."""
    return f"{count:,.1f}".removesuffix(".0") if 10 <= count < 1e15 else f"{count:.4g}"


def inertia_text(value: float) -> str:
    """Six decimals, unless that would hide the number."""
    return f"{value:.6f}" if value == 0 or 5e-6 <= value < 1e9 else f"{value:.3e}"


def for_console(words: str) -> str:
    """Text that standard output can encode. Redirected output on Windows lacks most signs and scripts."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if "≤".encode(encoding, "ignore") == b"":
        words = words.replace("≤", "<=")
    return words.encode(encoding, "backslashreplace").decode(encoding)

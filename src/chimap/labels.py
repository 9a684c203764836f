"""Finding the labels that users name."""

import fnmatch
import re
from collections.abc import Collection, Hashable, Iterable
from itertools import groupby
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError, check_choice, unknown
from chimap.notes import Note
from chimap.wording import text, typed_text

Labels: TypeAlias = Iterable[Hashable] | Hashable
Side: TypeAlias = Literal["rows", "columns"]
SIDE_NOUNS = ("row", "column")


def side_number(option: str, side: Side) -> int:
    """0 for the rows and 1 for the columns. Any other value of the option is an error."""
    check_choice(option, side, ("rows", "columns"))
    return int(side == "columns")


def as_list(labels: Labels | None) -> list[Hashable]:
    """One label or several, as a list."""
    if labels is None:
        return []
    return [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else list(labels)


def object_index(labels: Iterable[Hashable], name: str | None = None) -> pd.Index:
    """An index that keeps each label as it is, a tuple too."""
    return pd.Index(list(labels), dtype=object, name=name, tupleize_cols=False)


def spelling(label: object) -> str:
    """The text by which labels match across types, since 1, 1.0 and "1" are one code to a user."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return typed_text(label)


def find(index: pd.Index, labels: Iterable[Hashable]) -> Vector:
    """The position of each label in a unique index, or -1."""
    wanted = labels if isinstance(labels, pd.Index) else object_index(labels)
    places = np.array(index.to_flat_index().get_indexer(wanted.to_flat_index()))
    if (lost := np.flatnonzero(places < 0)).size:
        spelt = {form(label): at for form in (text, spelling) for at, label in enumerate(index.tolist())}
        places[lost] = [spelt.get(spelling(label), -1) for label in wanted[lost].tolist()]
    return places


def positions(index: pd.Index, labels: Labels | None, noun: str) -> Vector:
    """The positions of the labels that an option names, each once. An unknown label is an error."""
    wanted = as_list(labels)
    if not wanted:
        return np.empty(0, int)
    if is_mask(labels) and not (len(index) < 4 and find(index, ["True", "False"]).max() >= 0):
        return np.flatnonzero(lined_up(index, labels, noun))
    if odd := [label for label in wanted if not isinstance(label, Hashable) or isinstance(label, slice)]:
        raise InputError("not_a_label", noun=noun, kind=type(odd[0]).__name__)
    places = [
        [at] if at >= 0 else matching(index, label) for label, at in zip(wanted, find(index, wanted), strict=True)
    ]
    for label, own in zip(wanted, places, strict=True):
        if not len(own):
            raise unknown(noun, label, index)
    return np.asarray(pd.unique(np.concatenate(places)))


def is_mask(labels: object) -> bool:
    """Whether an option holds True or False for each line, in place of labels."""
    if isinstance(labels, list | tuple):
        return len(labels) > 1 and all(isinstance(own, bool | np.bool_) for own in labels)
    return np.ndim(labels) == 1 and str(getattr(labels, "dtype", "")).lower() in ("bool", "boolean")  # type: ignore[arg-type]


def lined_up(index: pd.Index, chosen: Any, noun: str) -> Vector:
    """A mask for an index. A Series goes by its labels where it has them all, and anything else by position."""
    values = pd.Series(chosen, dtype="boolean").fillna(False)
    labelled = values.index.is_unique and not values.index.equals(pd.RangeIndex(len(values)))
    if labelled and ((places := find(values.index, index)) >= 0).all():
        return values.to_numpy(bool)[places]
    if len(values) != len(index):
        raise InputError("mask_length", count=len(values), wanted=len(index), noun=noun)
    return values.to_numpy(bool)


def position(index: pd.Index, label: Hashable, noun: str) -> int:
    """For an option that takes one label."""
    if len(places := positions(index, [label], noun)) > 1:
        raise InputError("several_match", pattern=label, noun=noun, labels=index[places])
    return int(places[0])


def is_wildcard(label: object) -> bool:
    """Whether a label may be a pattern, in which * stands for any characters."""
    return isinstance(label, str) and "*" in label


def _spanned(labels: Collection[Hashable], pattern: Hashable) -> Vector:
    """The positions from one label to another, for a pattern such as "Site..Depth". Labels may hold dots too."""
    if isinstance(pattern, str) and ".." in pattern:
        places = {form(label): at for form in (text, spelling) for at, label in enumerate(labels)}
        for dots in re.finditer(r"(?=\.\.)", pattern):
            first, last = places.get(pattern[: dots.start()]), places.get(pattern[dots.start() + 2 :])
            if first is not None and last is not None:
                return np.arange(min(first, last), max(first, last) + 1)
    return np.empty(0, int)


def matching(labels: Collection[Hashable], pattern: Hashable) -> Vector:
    """The positions that a range or a wildcard matches. Questions end in ? and hold brackets, so those are plain."""
    if len(span := _spanned(labels, pattern)) or not is_wildcard(pattern):
        return span
    matches = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", str(pattern)))).match
    by_name = [at for at, label in enumerate(labels) if matches(spelling(label))]
    return np.array(by_name or [at for at, label in enumerate(labels) if matches(text(label))], int)


def mask(index: pd.Index, labels: Labels | None, noun: str) -> Vector:
    """Which of `index` an option names."""
    chosen = np.zeros(len(index), bool)
    chosen[positions(index, labels, noun)] = True
    return chosen


def check_unique(index: pd.Index, noun: str, option: str = "", remedy: Note | None = None) -> None:
    """Refuse labels that occur twice. `option` is one that would leave them out."""
    if not index.is_unique:
        labels = index[index.duplicated()].unique()
        raise InputError("repeated_labels", noun=noun, labels=labels, option=option, remedy=remedy)


def aligned(given: pd.Index, wanted: pd.Index, noun: str, owner: str, ignored: pd.Index | None = None) -> Vector:
    """Where each of `wanted` is among `given`. The two must hold the same labels, apart from `ignored` ones."""
    if given.equals(wanted):
        return np.arange(len(wanted))
    check_unique(given, noun)
    places = find(given, wanted)
    extra = given.delete(places[places >= 0])
    if ignored is not None and len(extra) and not (ignored is given and (places < 0).any()):
        extra = extra[find(ignored, extra) < 0]
    if len(extra) or (places < 0).any():
        raise InputError("unmatched_labels", noun=noun, owner=owner, lacking=wanted[places < 0], extra=extra)
    return places


def known_labels(index: pd.Index, labels: Labels | None) -> list[Hashable]:
    """Those of some labels and wildcards that match anything."""
    return [own for own in as_list(labels) if find(index, [own])[0] >= 0 or len(matching(index, own))]


def shortened(names: list[Hashable], every: Collection[Hashable]) -> list[Hashable]:
    """With a wildcard for a long name or for three that begin alike, and a range for five in a row."""
    chosen, others = list(map(str, names)), [str(name) for name in set(every) - set(names)]
    patterns: dict[Hashable, Hashable] = {}
    for name, own in zip(names, chosen, strict=True):
        starts = (own[: end.end()] for end in re.finditer(r"[\W_]+|[^\W\d_]+(?=\d)", own))
        start = next((start for start in starts if not any(other.startswith(start) for other in others)), None)
        if not start or sum(other.startswith(start) for other in chosen) < 3:
            cuts = (own[: space.start()] for space in re.finditer(" ", own) if 30 < space.start() < len(own) - 30)
            start = next((cut for cut in cuts if not any(other.startswith(cut) for other in others)), None)
        patterns[name] = f"{start}*" if start and "*" not in start else name
        end = "".join(own.rpartition(": ")[1:])
        if ": " in end and "*" not in end and sum(other.endswith(end) for other in chosen) > 2 and not start:
            patterns[name] = name if any(other.endswith(end) for other in others) else f"*{end}"
    for inside, group in groupby(every, patterns.__contains__):
        run = list(group)
        span, listed = f"{spelling(run[0])}..{spelling(run[-1])}", {str(patterns.get(name)) for name in run}
        if inside and len(listed) > 4 and len(span) < sum(map(len, listed)):
            patterns |= dict.fromkeys(run, span) if len(_spanned(every, span)) == len(run) else {}
    return list(dict.fromkeys(patterns.values()))

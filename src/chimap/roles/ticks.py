"""Which values of a tick-box question are ticks, and which names make a grid."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

_YES = re.compile(
    r"1|yes|y|true|t|x|on|✓|✔|(selected|checked|ticked|mentioned|quoted|chosen)|oui|coché|ja|genannt|ausgewählt|sí|si|sim",
    re.IGNORECASE,
)
_NO = re.compile(
    r"0|no|n|false|f|off|-|non|nein|não|nao|(not |un|non |nicht |no to:? ).*|faux|falsch|falso", re.IGNORECASE
)
_PARTS = re.compile(r" [-–—|] |: | ?\[|\]|\n")


def is_tick(answer: str, alone: bool, code: float | None = None) -> bool | None:
    """None where an answer is neither a tick nor its absence.

    It is `alone` if its column has no other answer but "no", as when a tick is the option's own text.
    """
    if _YES.fullmatch(answer) or (alone and code != 0 and not is_no(answer) and not answer.lstrip("-").isdecimal()):
        return True
    return False if is_no(answer) or code == 0 else None


def is_no(answer: str) -> bool:
    return _NO.fullmatch(answer) is not None


def grid_pattern(template: str) -> re.Pattern[str]:
    """For a template such as Q14_{row}_{column}, in which * stands for any characters."""
    fields = {"{row}": "(?P<row>.+?)", "{column}": "(?P<column>.+?)", "*": ".*?"}
    parts = re.split(r"(\{row}|\{column}|\*)", template)
    return re.compile("".join(fields.get(part) or re.escape(part) for part in parts), re.DOTALL)


def own_parts(labels: Mapping[Hashable, Collection[str]]) -> dict[Hashable, str] | None:
    """For each key, the parts that all its labels share and that not every label has. None unless those differ."""
    pieces = {key: [[part.strip() for part in _PARTS.split(label)] for label in own] for key, own in labels.items()}
    shared = {key: [part for part in own[0] if all(part in other for other in own)] for key, own in pieces.items()}
    common = set.intersection(*map(set, shared.values()))
    names = {key: " - ".join(part for part in own if part and part not in common) for key, own in shared.items()}
    return names if all(names.values()) and len(set(names.values())) == len(names) else None


class GridNames(NamedTuple):
    template: str
    size: int
    """Of the names that it matches."""


def find_grid(names: Sequence[str]) -> GridNames | None:
    """The template under which the most names cross two or more rows with as many columns. Rows are the fewer."""
    splits: dict[tuple[str, str, str], set[tuple[str, str]]] = {}
    for name in names:
        marks = list(re.finditer(r" [-–—|] |: | \[|] ?\[|[_.#]+|(?<=[0-9])[rc](?=[0-9])", name))[-4:]
        end = "]" * name.endswith("]")
        for at, mark in enumerate(marks):
            for start in (0, *(earlier.end() for earlier in marks[:at])):
                pair = name[start : mark.start()], name[mark.end() :].removesuffix(end)
                splits.setdefault((name[:start], mark[0], end), set()).add(pair)
    best = None
    for (before, between, after), pairs in sorted(splits.items(), key=lambda split: -len(split[0][0])):
        sides = [Counter(side) for side in zip(*pairs, strict=True)]
        crossed = [pair for pair in pairs if all(side[part] > 1 for side, part in zip(sides, pair, strict=True))]
        first, second = (len({pair[at] for pair in crossed}) for at in (0, 1))
        if min(first, second) > 1 and len(crossed) == len(pairs) >= 0.8 * first * second:
            row, column = ("{row}", "{column}")[:: 1 if first <= second else -1]
            if best is None or len(pairs) > best.size:
                best = GridNames(f"{before}{row}{between}{column}{after}", len(pairs))
    return best

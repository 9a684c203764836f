"""Which values of a tick-box question are ticks, and which names make a grid."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

_TICKED = "selected|checked|ticked|mentioned|quoted|chosen|coché|genannt|ausgewählt"
_NOT = "not |un|non |nicht "
_YES = re.compile(rf"1|yes|y|true|t|x|on|✓|✔|oui|ja|sí|si|sim|{_TICKED}", re.IGNORECASE)
_NO = re.compile(
    rf"0|no|n|false|f|off|-|non|nein|não|nao|faux|falsch|falso|no to:? .*|({_NOT})({_TICKED})", re.IGNORECASE
)
_NEGATION = re.compile(rf"(?:{_NOT})(.*)", re.IGNORECASE)
_PARTS = re.compile(r" [-–—|] |: | ?\[|\]|\n")


def tick_values(boxes: Sequence[Mapping[str, float | None]]) -> list[dict[str, bool | None]]:
    """Whether each answer to each box of a question is a tick, or None where nothing shows it.

    The answers come with their codes, if they have any. A box's only answer other than a no is the option's own text,
    and so a tick. That text may begin as a negation does, as "Unique" and "Not for me" do.
    """
    unsettled = [
        {answer.casefold() for answer, code in box.items() if code != 0 and not _NO.fullmatch(answer)} for box in boxes
    ]
    yeses = [bool(_YES.fullmatch(answer)) for answers in unsettled for answer in answers]
    own_texts = all(len(answers) < 2 for answers in unsettled) and 2 * sum(yeses) < len(yeses)
    values = []
    for box, answers in zip(boxes, unsettled, strict=True):
        negations = {} if own_texts else {own: match[1] for own in answers if (match := _NEGATION.fullmatch(own))}
        # Beside "Not unique", "Unique" is no negation.
        others = answers - (negations.keys() - negations.values())
        values.append({answer: _is_tick(answer, others) for answer in box})
    return values


def _is_tick(answer: str, others: set[str]) -> bool | None:
    """`others` are the answers to its box that do not mean no."""
    if _YES.fullmatch(answer):
        return True
    if answer.casefold() not in others:
        return False
    return True if len(others) == 1 and not answer.lstrip("-").isdecimal() else None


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
        # Q4_1 and Q5_1 may be the first options of two questions, unless all have as many.
        least = 1 if not before and all(pair[1].isdecimal() for pair in pairs) else 0.8
        if min(first, second) > 1 and len(crossed) == len(pairs) >= least * first * second:
            row, column = ("{row}", "{column}")[:: 1 if first <= second else -1]
            if best is None or len(pairs) > best.size:
                best = GridNames(f"{before}{row}{between}{column}{after}", len(pairs))
    return best

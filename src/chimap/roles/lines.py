"""The role of a row or a column of a table, from its label and its cells. Each function takes the lines as rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_whole

NAMED = names.either(
    names.BASE,
    names.SURE_BASE,
    names.NET,
    names.SURE_NET,
    names.STATISTIC,
    names.TOTAL,
    names.AGGREGATE,
    names.INNER_TOTAL,
)
LineKind: TypeAlias = Literal["base", "net", "subtotal", "total", "part", "statistic", "identifier", "number", "text"]


class LineRole(NamedTuple):
    """Of a line that holds no counts."""

    kind: LineKind
    reason: Note


def is_named(label: str) -> bool:
    """Whether a label may give its line a role."""
    return NAMED.fullmatch(label) is not None


def is_ordinary(labels: Sequence[str], at: int) -> bool:
    """Whether a label is a word among the words of a text, such as "net", or a symbol among symbols, such as "N"."""
    label, sample = labels[at], labels[:200]
    if len(label) < 3:
        return sum(len(own) < 3 for own in sample) > len(sample) / 2
    words = sum(own.islower() and " " not in own for own in sample)
    return label.islower() and label != "total" and words > 0.9 * len(sample)


def is_total(labels: Sequence[str], at: int) -> bool:
    """Whether a line is named as the total of all the others."""
    return bool(names.TOTAL.fullmatch(labels[at])) and not is_ordinary(labels, at)


def are_percentages(cells: Matrix, base: Vector) -> bool:
    """Whether cells with no per cent signs cannot be counts of the people in their base."""
    if cells.max() > 100.5 or base.min() <= 1:
        return False
    sums = cells.sum(axis=0)
    add_up = (abs(sums - 100) <= min(3, len(cells) / 2)).all() and not (abs(sums - base) <= 0.03 * base).all()
    return bool(add_up or (cells.max() <= 1 and not are_whole(cells)) or (cells > base + 1).any())


def named_roles(labels: Sequence[str], values: Matrix, percentages: bool) -> dict[int, LineRole]:
    """The bases, nets and statistics among some lines."""
    named = np.array([is_named(label) and not is_ordinary(labels, at) for at, label in enumerate(labels)])
    if (~named).sum() < 2:
        return {}
    sure = np.array([bool(names.SURE_BASE.fullmatch(label)) for label in labels])
    places = named & sure if make_a_whole(values[~sure], values[~named]) else named
    kinds = {at: _kind(labels, values, at, named, percentages) for at in np.flatnonzero(places).tolist()}
    return {at: LineRole(kind, Note("named_as", kind=f"a {kind}")) for at, kind in kinds.items() if kind}


def make_a_whole(lines: Matrix, some: Matrix) -> bool:
    """Whether lines add up to 100% or to 1 where `some` of them do not. Each is then a part, whatever its name."""
    slack = last_place(lines) * len(lines) / 2 + 1e-9
    wholes = (100,) if are_whole(lines) else (1, 100)
    gaps = ([abs(own.sum(axis=0) - whole).max() for own in (lines, some)] for whole in wholes)
    return any(every <= slack < fewer for every, fewer in gaps)


def _kind(labels: Sequence[str], values: Matrix, at: int, named: Vector, percentages: bool) -> LineKind | None:
    """Where a label could also be an ordinary one, the cells or its place must bear it out."""
    label, line, others = labels[at], values[at], values[~named]
    shares = percentages or (others.max() <= 1 and not are_whole(others))
    everyone = are_whole(line) and (line >= others.max(axis=0)).all()
    first, last = named[:at].all(), named[at:].all()
    if names.SURE_BASE.fullmatch(label):
        return "base"
    if names.INNER_TOTAL.fullmatch(label) and _is_margin(labels, values, at):
        return "total"
    if names.AGGREGATE.fullmatch(label):
        return "total" if are_whole(line) and (line >= others.max(axis=0))[line > 0].mean() > 0.9 else None
    if names.BASE.fullmatch(label) and (line.max() > 1 if shares else everyone):
        # Base is also a part of a pot, and N a noun.
        sums, word = others.sum(axis=0), label.strip(" :").casefold()
        plain = shares or named.sum() > 1 or not np.ptp(line) or (abs(sums - line) <= 0.03 * line).all()
        ticks = (first or last) and (sums >= line).all() and (label != "N" or last)
        if plain or ticks or label == "n" or word not in ("base", "bases", "basis", "n"):
            return "base"
    repeats_total = any(is_total(labels, end) and (values[end] == line).all() for end in (0, -1))
    if label.strip(" .:").casefold() == "net":
        # Alone, it is the net of all the others, or else a tumour, a fault at tennis or a thing to fish with.
        if repeats_total:
            return "total"
        largest = (line >= others.max(axis=0)).all() and (last or (first and label.isupper()))
        is_net = largest or _sums_some(others, line) or (label == "NET" and _spans_neighbours(values, at))
        return "net" if is_net else None
    # Among labels in capitals, NET FISHING is like Net fishing.
    shouting = " " in label and all(own == own.upper() for own in labels)
    if names.SURE_NET.fullmatch(label.capitalize() if shouting else label):
        return "net"
    if names.TOTAL.fullmatch(label):
        if shares and everyone and not (abs(line - (100 if percentages else 1)) <= 3).all():
            return "base"
        inner = 0 < at < len(labels) - 1 and _sums_some(others, line)
        return "total" if inner or _is_total_block(labels, at) else None
    if names.NET.fullmatch(label):
        if repeats_total:
            return "total"
        holds_all = (line >= others.sum(axis=0)).all() or (
            len(others) > 5 and (line >= others.max(axis=0)).mean() > 0.85 and 3 * line.sum() > others.sum()
        )
        if (len(others) > 2 and holds_all and "net" not in label.lower()) or _is_margin(labels, values, at):
            return "total"
        return "net" if _sums_some(others, line) or ("net" in label.lower() and _spans_neighbours(values, at)) else None
    mean = np.allclose(line, others.mean(axis=0), rtol=0.02)
    odd = not are_whole(line) and (mean or are_whole(others) or ((first or last) and shares))
    return "statistic" if names.STATISTIC.fullmatch(label) and odd else None


def _is_total_block(labels: Sequence[str], at: int) -> bool:
    """Whether a label such as "All: 0-4" has its like in two other groups."""
    _, colon, name = labels[at].partition(": ")
    return bool(colon) and sum(label.endswith(colon + name) for label in labels) > 2


def _is_margin(labels: Sequence[str], values: Matrix, at: int) -> bool:
    """Whether a label such as "North: Total: Old" adds up the two or more that differ from it only in that place."""
    parts = labels[at].split(": ")
    for place in (place for place, part in enumerate(parts) if len(parts) > 1 and names.TOTAL.fullmatch(part)):
        before, after = "".join(f"{own}: " for own in parts[:place]), "".join(f": {own}" for own in parts[place + 1 :])
        alike = [row for row, own in enumerate(labels) if own.startswith(before) and own.endswith(after) and row != at]
        if len(alike) > 1 and abs(values[alike].sum() - values[at].sum()) <= 0.02 * values[at].sum():
            return True
    return False


def last_place(values: Matrix) -> float:
    """The unit of the last decimal place shown, or 0 for numbers that were never rounded."""
    for decimals in range(7):
        scaled = values * 10**decimals
        if (abs(scaled - np.rint(scaled)) <= 1e-9 + 2e-7 * scaled).all():
            return 10.0**-decimals
    return 0.0


def _spans_neighbours(values: Matrix, at: int) -> bool:
    """Whether a line counts the people of two or more lines next to it: no fewer than any, and no more than all."""
    slack = last_place(values[at]) + 1e-9
    for run in (values[at + 1 : at + 200], values[:at][::-1][:200]):
        most, sums = np.maximum.accumulate(run), np.cumsum(run, axis=0)
        fits = (most <= values[at] + slack) & (values[at] <= sums + slack * np.arange(1, len(run) + 1)[:, None])
        if fits[1:].all(axis=1).any():
            return True
    return False


def _sums_some(others: Matrix, line: Vector) -> bool:
    """Whether a line is the sum of two or more successive lines anywhere, but for rounding or a census's noise."""
    sums, slack = np.cumsum(np.vstack([0 * line, others[:200]]), axis=0), last_place(line) / 2 + 1e-9
    runs = ((sums[length:] - sums[:-length], length) for length in range(2, min(len(sums), 60)))
    gaps = ((abs(run - line), length) for run, length in runs)
    return any(
        ((own <= slack * (length + 1)).all(axis=1) | (own.sum(axis=1) < 0.005 * line.sum())).any()
        for own, length in gaps
    )


def not_counts(roles: dict[Hashable, LineRole]) -> Note:
    """The fault for columns of numbers that count nothing."""
    reasons = [Note("column_reason", column=name, reason=role.reason) for name, role in roles.items()]
    return Note("not_counts", reasons=reasons[:20], more=len(reasons[20:]), columns=list(roles), roles=roles)

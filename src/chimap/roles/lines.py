"""The role of a row or a column of a table, from its label and its cells. Each function takes the lines as rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_whole

CHANCE = 1e-3
"""Lines that add up are taken to be meant to, where counts would do so by chance less often than this."""

NOISE = 0.003
"""The share by which rounding, or a census's perturbation, may put a total out."""

NAMED = names.either(
    names.BASE, names.SURE_BASE, names.NET, names.SURE_NET, names.STATISTIC, names.TOTAL, names.AGGREGATE
)
LineKind: TypeAlias = Literal["base", "net", "subtotal", "total", "statistic", "identifier", "number", "text"]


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
        if len(others) > 2 and (line >= others.sum(axis=0)).all() and "net" not in label.lower():
            return "total"
        return "net" if _sums_some(others, line) or ("net" in label.lower() and _spans_neighbours(values, at)) else None
    mean = np.allclose(line, others.mean(axis=0), rtol=0.02)
    odd = not are_whole(line) and (mean or are_whole(others) or ((first or last) and shares))
    return "statistic" if names.STATISTIC.fullmatch(label) and odd else None


def _is_total_block(labels: Sequence[str], at: int) -> bool:
    """Whether a label such as "All: 0-4" has its like in two other groups."""
    _, colon, name = labels[at].partition(": ")
    return bool(colon) and sum(label.endswith(colon + name) for label in labels) > 2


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


def _by_chance(line: Vector, gap: Vector | float = 0.0, least: int = 5) -> float:
    """About how often Poisson counts come this close to a line. Small ones often do, and are no evidence."""
    scaled = line / (last_place(line) or 1e-6)
    chances = (2 * gap * scaled / line.clip(1e-300) + 1) / np.sqrt(4 * np.pi * scaled.clip(1))
    return float(np.prod(chances[scaled >= least].clip(max=1)))


def runs_that_add_up(keys: Vector, noise: float = 0.0) -> list[tuple[int, int, int]]:
    """Each line whose key is the sum of those of two or more lines just before or after it, with their span.

    The sum may be out by a share of `noise`.
    """
    sums, at = np.concatenate([[0], np.cumsum(keys)]), np.arange(len(keys))
    least, runs = 1e-11 * sums[-1], []
    slack = least + noise * keys
    for ends, targets in ((at + 1, sums[1:] + keys), (at, sums[:-1] - keys)):
        others = np.searchsorted(sums, targets - slack).clip(max=len(keys))
        found = (abs(sums[others] - targets) <= slack) & (abs(others - ends) > 1) & (keys > 2 * least)
        for line in np.flatnonzero(found).tolist():
            runs.append((line, *sorted((int(ends[line]), int(others[line])))))
    return runs  # type: ignore[return-value]


def distant_runs(keys: Vector) -> list[tuple[int, int, int]]:
    """The same for two or more successive lines anywhere else."""
    sums = np.concatenate([[0], np.cumsum(keys)])
    targets, slack = keys[:, None] + sums, 1e-11 * sums[-1]
    stops = np.searchsorted(sums, targets - slack).clip(max=len(keys))
    found = (abs(sums[stops] - targets) <= slack) & (stops > np.arange(1, len(sums) + 1))
    runs = [(at, start, int(stops[at, start])) for at, start in np.argwhere(found).tolist()]
    return [(at, start, stop) for at, start, stop in runs if not start <= at < stop]


def subtotals(
    values: Matrix, runs: Sequence[tuple[int, int, int]], expected: bool
) -> tuple[dict[int, LineRole], Vector]:
    """The lines that are the sum of a run of others, but not of all the other lines; and where none of them adds up.

    A few cells may be misprinted, or hold no counts. Where subtotals are `expected`, less evidence is needed.
    """
    roles, misfits = {}, np.ones(values.shape[1], bool)
    for at, start, stop in runs:
        line, parts = values[at], values[start:stop]
        if stop - start == len(values) - 1 or not line.any():
            continue
        tries = float(len(values)) ** (1 if expected else 2 if at in (start - 1, stop) else 3)
        gaps = abs(parts.sum(axis=0) - line)
        fits = gaps <= 1e-9 * line
        # The cells that fail could be any of them, and each is held against the line.
        failures = 10.0 ** min(200, (1 + np.log10(len(line))) * (~fits).sum())
        exact = (~fits).sum() <= (fits & (line > 0)).sum() / 4 and _by_chance(line[fits]) * tries * failures < CHANCE
        if (exact and not _proportional(parts[:, fits])) or (not fits.all() and is_noisy_sum(line, parts, tries)):
            roles[at] = LineRole("subtotal", Note("adds_up", count=stop - start))
            misfits &= ~fits & exact
    return roles, misfits & (len(roles) > 2)


def is_noisy_sum(line: Vector, parts: Matrix, tries: float) -> bool:
    """Whether counts are nearer to a sum than chance would bring them, as a census's perturbed ones are."""
    gaps, sizes = abs(parts.sum(axis=0) - line), parts.sum(axis=1)
    if gaps.sum() > NOISE * line.sum() or not are_whole(line) or sizes.max() > 0.9 * sizes.sum():
        return False
    return _by_chance(line, 2 * gaps, 25) * tries < CHANCE and not _proportional(parts)


def banner_runs(values: Matrix, everyone: Vector | None, slack: float) -> list[slice]:
    """The runs of lines that each add up to `everyone`, within the `slack` of each cell's rounding."""
    sums = np.cumsum(np.vstack([0 * values[0], values]), axis=0)
    if everyone is None:
        return _equal_runs(values, sums, slack)
    runs, start = [], 0
    while start < len(values) - 1:
        terms = np.arange(2, len(values) - start + 2)[:, None]
        fits = (abs(sums[start + 1 :] - sums[start] - everyone) <= slack * terms + 0.005 * everyone).all(axis=1)
        length = int(fits[1:].argmax()) + 2 if fits[1:].any() else 1
        runs += [slice(start, start + length)] * (length > 1)
        start += length
    return runs


def _equal_runs(values: Matrix, sums: Matrix, slack: float) -> list[slice]:
    """Two or more runs that have equal sums, and that hold every line."""
    totals = sums.sum(axis=1)
    for count in range(min(len(values) // 2, 40), 1, -1):
        ends = abs(totals[:, None] - totals[-1] * np.arange(count + 1) / count).argmin(axis=0)
        lengths = np.diff(ends)
        if (
            lengths.min() < 2
            or abs(np.diff(totals[ends]) - totals[-1] / count).max() > slack * values.shape[1] * lengths.max()
        ):
            continue
        gaps = abs(np.diff(sums[ends], axis=0) - sums[-1] / count).max(axis=0)
        if (gaps <= 1.75 * slack * lengths.max() ** 0.5).all() and not _proportional(values):
            chance = _by_chance(np.rint(sums[-1] / count), 2 * gaps + gaps.any(), 25) ** (count - 1)
            return [slice(*pair) for pair in pairwise(ends.tolist())] if chance * len(values) < CHANCE / 10 else []
    return []


def coarser_runs(values: Matrix, runs: Sequence[slice]) -> list[int]:
    """The lines of all the runs but the longest, if each is a sum of lines of that one."""
    finest = max(runs, key=lambda run: run.stop - run.start)
    parts, others = values[finest], [at for run in runs if run != finest for at in range(run.start, run.stop)]
    if len(parts) >= values.shape[1] or not others:
        return []
    terms = np.rint(np.linalg.lstsq(parts.T, values[others].T, rcond=None)[0])
    return others if terms.min() >= 0 and np.allclose(terms.T @ parts, values[others], rtol=1e-9, atol=0) else []


def _proportional(lines: Matrix) -> bool:
    """Lines with one profile add up to each other whenever their totals do."""
    return bool(np.allclose(lines, np.outer(lines.sum(axis=1), lines.sum(axis=0) / lines.sum())))


def may_be_totals(sums: Vector, values: Callable[[], Matrix]) -> list[int]:
    """A few lines that are each over half as large as all the smaller ones, and far nearer their mean than they are."""
    order, running = np.argsort(-sums), np.cumsum(np.sort(sums))[::-1]
    for count in range(min(5, len(sums) - 8), 0, -1):
        if sums[order[count - 1]] > max(running[count] / 2, 2 * sums[order[count]]):
            profiles = values()[order] / sums[order, None]
            mean = sums[order[count:]] @ profiles[count:] / running[count]
            distances = ((profiles - mean) ** 2 / mean.clip(1e-12)).sum(axis=1)
            # Small lines stray by chance, so the large ones set the measure.
            if distances[:count].max() < np.median(distances[count : count + 8]) / 10:
                return sorted(order[:count].tolist())
    return []


def enclosing_lines(sums: Vector, values: Callable[[], Matrix]) -> list[int]:
    """A few lines that each hold all the smaller ones, and the least of them little more, as voters hold the votes."""
    order, running = np.argsort(-sums), np.cumsum(np.sort(sums))[::-1]
    for count in range(min(5, len(sums) - 4), 0, -1):
        if 0.9 <= sums[order[count - 1]] / running[count] <= 1.25:
            lines = values()[order]
            times = lines[:count] / lines[count:].sum(axis=0).clip(1e-300)
            if times.shape[1] > 5 and times.min() >= 0.9 and times[-1].max() <= 1.25:
                return sorted(order[:count].tolist())
    return []


def may_be_banner(first: Matrix, sums: Vector, slack: float) -> bool:
    """A quick look for a banner: whether the `first` few lines, two or more times over, make the `sums` of all."""
    runs = np.cumsum(first[:, :400], axis=0)[1:]
    times = np.rint(sums[:400].sum() / runs.sum(axis=1).clip(1e-300))[:, None]
    gaps = abs(runs - sums[:400] / times.clip(2)) / np.sqrt(np.arange(2, len(first) + 1))[:, None]
    return bool((gaps.max(axis=1) <= 3 * slack).any())


def not_counts(roles: dict[Hashable, LineRole]) -> Note:
    """The fault for columns of numbers that count nothing."""
    reasons = [Note("column_reason", column=name, reason=role.reason) for name, role in roles.items()]
    return Note("not_counts", reasons=reasons[:20], more=len(reasons[20:]), columns=list(roles), roles=roles)

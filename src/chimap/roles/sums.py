"""Lines of a table that add up others, whatever their names. Each function takes the lines as rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_whole
from chimap.roles.lines import LineRole, last_place

CHANCE = 1e-3
"""Lines that add up are taken to be meant to, where counts would do so by chance less often than this."""

NOISE = 0.003
"""The share by which rounding, or a census's perturbation, may put a total out."""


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


def parents(labels: Sequence[str], sums: Vector) -> list[int]:
    """Among paths such as "Bacteria|Firmicutes", those that add up the paths one step longer."""
    separator = max("|;", key=lambda own: sum(own in label for label in labels[:20]))
    below: dict[str, float] = defaultdict(float)
    for label, total in zip(labels, sums.tolist(), strict=True):
        below[label.rpartition(separator)[0].strip()] += total
    return [at for at, label in enumerate(labels) if label in below and abs(below[label] - sums[at]) <= 0.02 * sums[at]]


def named_parts(labels: Sequence[str], sums: Vector, active: Vector) -> list[int]:
    """The lines that are called "of which", where the line that they are part of takes part itself."""
    parts, whole = [], None
    for at, label in enumerate(labels):
        if not names.PART.fullmatch(label):
            whole = at
        elif active[at] and whole is not None and active[whole] and sums[at] <= sums[whole]:
            parts.append(at)
    return parts

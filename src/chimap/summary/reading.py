"""What a CA or an MCA says, in plain sentences built by rule from its numbers."""

from __future__ import annotations

import numpy as np
import pandas as pd

from chimap.engine.arrays import largest
from chimap.engine.cloud import Cloud
from chimap.inference.associations import strongest, times
from chimap.inference.evidence import pairwise_p_value
from chimap.inference.pairs import pairs_of
from chimap.methods.adjustments import NAMES
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution
from chimap.methods.solution import Solution
from chimap.summary.surveys import adjusted_rates
from chimap.wording import listing, named, p_text, quote

LEVEL = 0.05
MOST_NAMED = 3
POOR_QUALITY = 0.3
SEARCHED_CELLS, SEARCHED_LINES = 200_000, 100
"""Pairings are sought only along the lines with most inertia, so that printing a large result stays quick."""


def reading(solution: Solution) -> list[str]:
    """Whether there is association, how much the map shows, what it opposes, what pairs up and what not to read."""
    if not isinstance(solution, CASolution | MCASolution):
        return []
    subject = "rows and columns" if isinstance(solution, CASolution) else "variables"
    if not len(solution.eigenvalues):
        subset = isinstance(solution, CASolution) and solution.is_subset
        return [f"There is no association between the {subject}{' of the subset' * subset}, so there is no map."]
    p_value = solution.test.p_value if isinstance(solution, CASolution) else pairwise_p_value(solution)
    doubtful = p_value is not None and p_value > LEVEL
    sides = zip(solution.nouns, (solution.held_rows, solution.columns), strict=True)
    clouds = [(nouns, cloud) for nouns, cloud in sides if cloud is not None]
    sentences = [
        _evidence(solution, subject, p_value),
        _shown(solution),
        *(_opposition(clouds, dim, doubtful) for dim in range(min(2, len(solution.eigenvalues)))),
        "" if doubtful else _pairings(solution),
        _poorly_shown(solution, clouds),
    ]
    return [sentence for sentence in sentences if sentence]


def _evidence(solution: CASolution | MCASolution, subject: str, p_value: float | None) -> str:
    if isinstance(solution, CASolution) and solution.is_subset:
        subject += " of the whole table"
    if p_value is None:
        return "The cells are not counts of cases, so it takes sample_size to tell this pattern from noise."
    if p_value > LEVEL:
        return (
            f"There is no evidence that the {subject} are associated ({p_text(p_value)}). "
            "The map shows a pattern all the same, and it may be only noise."
        )
    if isinstance(solution, MCASolution):
        return f"The {subject} are associated ({p_text(p_value)} over all their pairs)."
    # Cohen's (1988) bounds for the effect size w, which is the root of the inertia.
    effect = solution.test.inertia**0.5
    strength = (
        "very weakly" if effect < 0.1 else "weakly" if effect < 0.3 else "moderately" if effect < 0.5 else "strongly"
    )
    if solution.test.df > 0.1 * solution.test.chi2:
        # So much of the inertia is noise that it overstates the strength.
        return f"The {subject} are associated ({p_text(p_value)})."
    return f"The {subject} are {strength} associated ({p_text(p_value)})."


def _shown(solution: CASolution | MCASolution) -> str:
    percentages, whole = solution.percentages[:2], "the inertia"
    if isinstance(solution, CASolution):
        whole = (
            "the subset's inertia"
            if solution.is_subset
            else "the inertia, which is the table's departure from independence"
        )
    elif (rates := adjusted_rates(solution)) and len(rates[1]):
        percentages, whole = rates[1][:2], f"the inertia, by {rates[0]}'s adjusted rates"
    elif solution.inertia in ("benzecri", "greenacre"):
        whole = f"the inertia, by {NAMES[solution.inertia]}'s adjusted rates"
    share = percentages.sum()
    amount = "all" if share > 100 - 1e-7 else "over 99%" if share > 99 else "under 1%" if share < 1 else f"{share:.0f}%"
    which = "Dimension 1 shows" if len(solution.eigenvalues) == 1 else "The map of dimensions 1 and 2 shows"
    return f"{which} {amount} of {whole}." + " Most of it lies in other dimensions." * bool(share < 50)


def _opposition(clouds: list[tuple[str, Cloud]], dim: int, doubtful: bool) -> str:
    ends = []
    for sign in (-1, 1):
        found = [(nouns, labels) for nouns, cloud in clouds if len(labels := _end(cloud, dim, sign))]
        names = (listing(labels) if nouns == "categories" else named(nouns[:-1], labels) for nouns, labels in found)
        ends.append(" with ".join(names))
    start = f"In this sample, dimension {dim + 1}" if doubtful else f"Dimension {dim + 1}"
    if all(ends):
        return f"{start} opposes {ends[0]} (negative side) to {ends[1]} (positive side)."
    return f"{start} sets {ends[0] or ends[1]} ({'negative' if ends[0] else 'positive'} side) apart from the rest."


def _end(cloud: Cloud, dim: int, sign: int) -> pd.Index:
    """The points at one end that contribute at least the average."""
    along = cloud.coordinates[:, dim]
    contributions = np.where(sign * along > 0, cloud.masses * along**2 / cloud.eigenvalues[dim], 0).round(12)
    best = largest(contributions, MOST_NAMED)
    return cloud.labels[best[contributions[best] * len(cloud) > 1 - 1e-6]]


def _pairings(solution: CASolution | MCASolution) -> str:
    # A table is stored along its long side, so lines of that side are the quick ones to fetch.
    side = int(isinstance(solution, MCASolution) or solution.test.shape[0] < solution.test.shape[1])
    pairs, cloud = pairs_of(solution, side), solution.columns if side else solution.held_rows
    if pairs is None or cloud is None:
        return ""
    # The full distance of a category says only how rare it is, so MCA goes by the kept dimensions.
    squares = (cloud.coordinates**2).sum(axis=1) if isinstance(solution, MCASolution) else cloud.squared_distances
    lines = largest(pairs.own.shares * squares, int(np.clip(SEARCHED_CELLS // pairs.line_cost, 4, SEARCHED_LINES)))
    found = {}
    for line, partners in zip(lines.tolist(), strongest(pairs, lines), strict=True):
        for partner in partners:
            ends = (partner.position, line) if side else (line, partner.position)
            found[tuple(sorted(ends)) if pairs.own is pairs.others else ends] = partner
    rows, columns = (pairs.others, pairs.own) if side else (pairs.own, pairs.others)
    best = sorted(found, key=lambda ends: (-round(found[ends].strength, 12), ends))[:MOST_NAMED]
    if not best:
        return "No single pairing stands out from chance." if len(lines) == len(cloud) else ""
    phrases = [
        f"{quote(rows.labels[ends[0]])} with {quote(columns.labels[ends[1]])} ({times(found[ends].ratio)})"
        for ends in best
    ]
    start = "The strongest pairings" if len(lines) == len(cloud) else "Strong pairings"
    return f"{start} in the data, as multiples of what independence predicts: {'; '.join(phrases)}."


def _poorly_shown(solution: CASolution | MCASolution, clouds: list[tuple[str, Cloud]]) -> str:
    if isinstance(solution, MCASolution) and solution.inertia != "greenacre":
        # A category's own variable is most of its raw distance, so a fixed bound would condemn nearly all of them.
        clouds = [("categories", solution.categories.take(solution.active))]
        bound = POOR_QUALITY * solution.indicator_eigenvalues[:2].sum() / solution.totals.indicator
    else:
        bound = POOR_QUALITY
    parts = []
    for nouns, cloud in clouds:
        quality, away = cloud.quality().to_numpy(), cloud.distance.to_numpy() ** 2 > 1e-20 * cloud.eigenvalues[0]
        poor = np.flatnonzero((quality < bound) & away)
        if len(poor) > 5:
            worst = cloud.labels[poor[largest(-quality[poor], MOST_NAMED)]]
            parts.append(f"{len(poor):,} of the {len(cloud):,} {nouns}, such as {listing(worst)}")
        elif len(poor):
            parts.append(f"among the {nouns}, {listing(cloud.labels[poor])}")
    if not parts:
        return ""
    return f"Too poorly shown to read (quality under {100 * bound:.2g}%): {'; '.join(parts)}."

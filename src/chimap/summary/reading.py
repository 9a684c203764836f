"""What an analysis says, in plain sentences built by rule from its numbers."""

import numpy as np
import pandas as pd

from chimap.engine import Cloud, largest
from chimap.inference.associations import strongest, times
from chimap.notes import Note
from chimap.sampling.verdict import Verdict
from chimap.solutions import Association, Inertias, Solution
from chimap.tables.units import Sampling
from chimap.wording import listing, named, p_text, quote

MOST_NAMED = 3
POOR_QUALITY = 0.3
SEARCHED_CELLS, SEARCHED_LINES = 200_000, 100
"""Pairings are sought only along the lines with most inertia, so that printing a large result stays quick."""


def reading(solution: Solution) -> list[str]:
    """Whether there is association, how much the map shows, what it opposes, what pairs up and what not to read."""
    if (association := solution.association()) is None:
        return []
    if not len(solution.eigenvalues):
        return [f"There is no association between the {association.subject}, so there is no map."]
    verdict = solution.verdict
    doubtful = verdict.deciding is not None and not verdict.found
    sides = zip(solution.nouns, (None if solution.personal else solution.held_rows, solution.columns), strict=True)
    clouds = {nouns: cloud for nouns, cloud in sides if cloud is not None}
    judged = clouds | ({} if association.judged is None else {solution.nouns[1]: association.judged})
    sentences = [
        _evidence(association, verdict, solution.sampling),
        _shown(solution.inertias()[0], association.inertia),
        _opposition(clouds, 0, verdict.found and (association.of_map or bool(solution.second_is_real))),
        _second(solution, clouds) if len(solution.eigenvalues) > 1 else "",
        "" if doubtful or (solution.sampling.designed and not solution.rows_in_memory) else _pairings(solution),
        _poorly_shown(judged, POOR_QUALITY * association.quality_scale),
    ]
    return [sentence for sentence in sentences if sentence]


def _evidence(association: Association, verdict: Verdict, sampling: Sampling) -> str:
    subject, taken = association.subject, sampling.words(association.case)
    if verdict.deciding is None:
        return verdict.test
    if verdict.found:
        how = f"{association.strength} associated".strip()
        return f"The {subject} are {how} ({p_text(verdict.deciding)}{association.test}, {taken})."
    evidence = f"There is no evidence that the {subject} are associated ({p_text(verdict.deciding)}, {taken})."
    if verdict.weak:
        return Note(
            "weak_evidence",
            evidence=evidence,
            weak=Note("weak_test"),
            hint=Note("say_cases") if sampling.detected else "",
        )
    return f"{evidence} The map shows a pattern all the same, and it may be only noise."


def _shown(inertias: Inertias, whole: str) -> str:
    share = inertias.shares[:2].sum()
    whole += f", by {inertias.adjustment}'s adjusted rates" * inertias.is_adjusted
    amount = "all" if share > 100 - 1e-7 else "over 99%" if share > 99 else "under 1%" if share < 1 else f"{share:.0f}%"
    which = "Dimension 1 shows" if len(inertias.eigenvalues) == 1 else "The map of dimensions 1 and 2 shows"
    return f"{which} {amount} of {whole}." + " Most of it lies in other dimensions." * bool(share < 50)


def _second(solution: Solution, clouds: dict[str, Cloud]) -> str:
    if solution.second_is_real is False:
        return "Dimension 2 is not shown to be more than noise, so read the map along dimension 1 only."
    untested = solution.verdict.found and solution.second_is_real is None
    opposition = _opposition(clouds, 1, bool(solution.second_is_real))
    return Note("untested_dimension", opposition=opposition) if untested else opposition


def _opposition(clouds: dict[str, Cloud], dim: int, real: bool) -> str:
    ends = []
    for sign in (-1, 1):
        points = [(nouns, cloud, labels) for nouns, cloud in clouds.items() if len(labels := _end(cloud, dim, sign))]
        names = (listing(own) if cloud.kind == "categories" else named(nouns[:-1], own) for nouns, cloud, own in points)
        ends.append(" with ".join(names))
    start = f"Dimension {dim + 1}" if real else f"In this sample, dimension {dim + 1}"
    if all(ends):
        return f"{start} opposes {ends[0]} (negative side) to {ends[1]} (positive side)."
    return f"{start} sets {ends[0] or ends[1]} ({'negative' if ends[0] else 'positive'} side) apart from the rest."


def _end(cloud: Cloud, dim: int, sign: int) -> pd.Index:
    """The points at one end that contribute at least the average."""
    along = cloud.coordinates[:, dim]
    contributions = np.where(sign * along > 0, cloud.contributions([dim])[:, 0], 0).round(12)
    best = largest(contributions, MOST_NAMED)
    return cloud.labels[best[contributions[best] * len(cloud) > 1 - 1e-6]]


def _pairings(solution: Solution) -> str:
    # A table is stored along its long side, so lines of that side are the quick ones to fetch.
    if (pairs := solution.pairs(int(solution.row_count < len(solution.columns))) or solution.pairs(1)) is None:
        return ""
    side, cloud = pairs.side, pairs.own.cloud
    # The full distance of a category says only how rare it is, so categories go by the kept dimensions.
    squares = (cloud.coordinates**2).sum(axis=1) if pairs.own is pairs.others else cloud.squared_distances
    lines = largest(pairs.own.shares * squares, int(np.clip(SEARCHED_CELLS // pairs.line_cost, 4, SEARCHED_LINES)))
    pairings = {}
    for line, partners in zip(lines.tolist(), strongest(pairs, lines), strict=True):
        for partner in partners:
            ends = (partner.position, line) if side else (line, partner.position)
            pairings[tuple(sorted(ends)) if pairs.own is pairs.others else ends] = partner
    rows, columns = (pairs.others.cloud, cloud) if side else (cloud, pairs.others.cloud)
    best = sorted(pairings, key=lambda ends: (-round(pairings[ends].strength, 9), ends))[:MOST_NAMED]
    if not best:
        return "No single pairing stands out from chance." if len(lines) == len(cloud) else ""
    phrases = [
        f"{quote(rows.labels[ends[0]])} with {quote(columns.labels[ends[1]])} ({times(pairings[ends].ratio)})"
        for ends in best
    ]
    start = "The strongest pairings" if len(lines) == len(cloud) else "Strong pairings"
    return f"{start} in the data, as multiples of what independence predicts: {'; '.join(phrases)}."


def _poorly_shown(clouds: dict[str, Cloud], bound: float) -> str:
    parts = []
    for nouns, cloud in clouds.items():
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

"""What an analysis says, in plain sentences built by rule from its numbers."""

from collections.abc import Hashable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from chimap import wording
from chimap.engine import Cloud, Vector, chosen_dimensions, largest
from chimap.inference.arch import is_arch
from chimap.inference.associations import Namer, own_name, strongest, times
from chimap.notes import Note
from chimap.sampling.verdict import Verdict
from chimap.solutions import Association, Inertias, Solution
from chimap.solutions.display import Plane
from chimap.tables.units import Sampling
from chimap.wording import joined, p_text

MOST_NAMED = 3
LONG_SEQUENCE = 20
"""In a longer one, the points that contribute most may be far from its ends, so the outermost are named."""
POOR_QUALITY, CLEAR_CORRELATION = 0.3, 0.4
SEARCHED_CELLS, SEARCHED_LINES = 200_000, 100
"""Pairings are sought only along the lines with most inertia, so that printing a large result stays quick."""
_TRUST = {
    "clear": "The pattern is more than chance.",
    "doubtful": "The pattern may be only chance.",
    "untested": "The map describes these data only.",
}
_WAYS = (("left", "right"), ("bottom", "top"))
quote = partial(wording.quote, most=110)
"""A category's level comes last, and must not be cut off."""
listing = partial(wording.listing, quoted=quote)


class Interpretation(NamedTuple):
    """The interpretation of a map in sentences, which outputs call its reading."""

    finding: str
    """One sentence, which leads a report."""
    support: Literal["clear", "doubtful", "untested"]
    evidence: str
    directions: list[str]
    limits: list[str]
    """How much the map shows, and what not to read from it."""
    pairings: list[str]

    @property
    def trust(self) -> str:
        """The support, for a reader with no statistics."""
        return _TRUST[self.support]

    @property
    def sentences(self) -> list[str]:
        return [self.evidence, *self.directions, *self.limits[:1], *self.pairings, *self.limits[1:]]


def reading(solution: Solution, plane: Plane | None = None, name: Namer = own_name) -> Interpretation:
    """Whether there is association, where the map runs, how much it shows, what pairs up and what not to read."""
    association, verdict = solution.association(), solution.verdict
    if not len(solution.eigenvalues):
        nothing = f"There is no association between {association.subject}, so there is no map."
        return Interpretation(nothing, "doubtful", nothing, [], [], [])
    plane = plane or Plane(chosen_dimensions(None, len(solution.eigenvalues)))
    doubtful = verdict.deciding is not None and not verdict.found
    ends, inertias = _Ends(solution, name), solution.inertias()[0]
    whole = association.inertia or f"what sets the {solution.row_noun()} apart"
    clouds = {solution.row_noun(): ends.rows, solution.nouns[1]: association.judged or solution.columns}
    skipped = doubtful or not association.pairings or (solution.sampling.designed and not solution.rows_in_memory)
    # A long sequence spreads its inertia over many curves of dimension 1, and yet that dimension places every point.
    ordered = ends.arch == "gradient" and 0 in plane.dims
    poor = "" if ordered else _poorly_shown(clouds, plane, POOR_QUALITY * association.quality_scale, name)
    shown = f"{_shown(inertias, plane, whole, ordered)} {association.remark}".strip()
    noise = "These data show no clear pattern, and the map may be only noise."
    noise = "The test cannot tell whether this map is more than noise." if verdict.weak else noise
    return Interpretation(
        solution.headline(name) or (noise if doubtful else ends.finding()),
        "doubtful" if doubtful else "clear" if verdict.found else "untested",
        _evidence(association, verdict, solution.sampling),
        [own for axis in range(len(plane.dims)) if (own := _direction(solution, ends, plane, axis, whole))],
        list(filter(None, [shown, _noise(solution, plane, bool(ends.arch)), poor])),
        list(filter(None, ["" if skipped else _pairings(solution, name)])),
    )


def _evidence(association: Association, verdict: Verdict, sampling: Sampling) -> str:
    subject, taken = association.subject, sampling.words(association.case)
    if verdict.deciding is None:
        return verdict.test
    if verdict.found:
        how = f"{association.strength} associated".strip()
        return f"{subject[0].upper()}{subject[1:]} are {how} ({p_text(verdict.deciding)}{association.test}, {taken})."
    evidence = f"There is no evidence that {subject} are associated ({p_text(verdict.deciding)}, {taken})."
    if verdict.weak:
        hint = Note("say_cases") if sampling.detected else ""
        return Note("weak_evidence", evidence=evidence, weak=Note("weak_test"), hint=hint)
    return f"{evidence} The map shows a pattern all the same, and it may be only noise."


def _amount(share: float) -> str:
    return "all" if share > 100 - 1e-7 else "over 99%" if share > 99 else "under 1%" if share < 1 else f"{share:.0f}%"


def _shown(inertias: Inertias, plane: Plane, whole: str, ordered: bool) -> str:
    if inertias.lengths is not None:
        return inertias.footnote
    if inertias.joint_share is not None:
        return f"All the dimensions together show {_amount(100 * inertias.joint_share)} of the pattern in the answers."
    share = plane.shares(inertias.shares).sum()
    which = "The map" if plane.dims in ([0], [0, 1]) else f"The map of {dimension_words(plane.dims)}"
    rest = " Most of it lies in other dimensions." * bool(share < 50 and inertias.part is None and not ordered)
    whole += f", by {inertias.adjustment}'s adjusted rates" * inertias.is_adjusted
    return f"{which} shows {_amount(share)} of {whole}.{rest}"


def dimension_words(dims: list[int]) -> str:
    """For positions: "dimensions 1 and 3"."""
    return f"{'dimensions' if dims[1:] else 'dimension'} {joined([str(dim + 1) for dim in dims])}"


def _is_real(solution: Solution, dim: int) -> bool | None:
    if dim == 0 and solution.verdict.found and solution.association().of_map:
        return True
    return solution.second_is_real if dim < 2 or solution.second_is_real is False else None


def _noise(solution: Solution, plane: Plane, arched: bool) -> str:
    if solution.second_is_real is not False or plane.dims == [0]:
        return ""
    if sorted(plane.dims) == [0, 1] and arched:
        return ""
    if plane.is_oblique or 0 not in plane.dims:
        return "Only dimension 1 is shown to be more than noise, and no axis of this map is that dimension."
    first = int(plane.nearest(0) != 0)
    real, other = ("from {} to {}".format(*_WAYS[axis]) for axis in (first, 1 - first))
    return f"Differences {other} are not shown to be more than noise, so read the map only {real}."


class _Ends:
    """What lies at the ends of an axis."""

    def __init__(self, solution: Solution, name: Namer) -> None:
        self.name, self.rows = name, None if solution.personal else solution.held_rows
        self.columns = None if solution.columns.kind == "numbers" else solution.columns or None
        self.numbers = [own for own in solution.point_sets() if own.arrows and np.any(own.drawn)]
        self.arch = solution.association().arch if is_arch(solution) else None

    def points(self, cloud: Cloud | None, plane: Plane, axis: int, sign: int, most: int) -> list[str]:
        """Those at one end that contribute at least the average. The first needs only half of that."""
        if cloud is None:
            return []
        along = plane.of(cloud)[:, axis]
        parts = cloud.mass.to_numpy() * along**2
        parts = np.where(sign * along > 0, parts / parts.sum(), 0).round(12)
        along_sequence = self.arch == "gradient" and not plane.is_oblique and plane.nearest(axis) == 0
        if along_sequence and len(cloud) > LONG_SEQUENCE:
            best = largest((sign * along).round(12), most)
            enough = parts[best] > 0
        else:
            best = largest(parts, most)
            enough = parts[best] > np.where(np.arange(len(best)), 1, 0.5) / len(cloud) - 1e-9
        return [self.name(own, int(cloud is not self.rows)) for own in cloud.labels[best[enough]]]

    def rising(self, plane: Plane, axis: int, sign: int, most: int) -> list[str]:
        """The numeric variables that are clearly higher at one end."""
        labels: list[Hashable] = []
        values: list[Vector] = [np.empty(0)]
        for own in self.numbers:
            along = plane.of(own.cloud)[:, axis]
            whole = 1 if own.at_correlations else own.cloud.distance.to_numpy().clip(1e-300)
            labels, values = [*labels, *own.cloud.labels], [*values, (sign * along / whole * own.drawn).round(12)]
        correlations = np.concatenate(values)
        return [self.name(labels[at], 1) for at in largest(correlations, most) if correlations[at] > CLEAR_CORRELATION]

    def words(self, plane: Plane, axis: int, sign: int, most: int = MOST_NAMED) -> tuple[str, list[str]]:
        """For one end: its columns and its numbers as a phrase, and its rows."""
        columns, high = self.points(self.columns, plane, axis, sign, most), self.rising(plane, axis, sign, most)
        # Where nothing is high at one end, that is where the others are low.
        low = [] if columns or high else self.rising(plane, axis, -sign, most)
        numbers = f"{'high' if high else 'low'} {listing(high or low)}" if high or low else ""
        return " with ".join(filter(None, [listing(columns), numbers])), self.points(self.rows, plane, axis, sign, most)

    def finding(self) -> str:
        most, ends = 2 if self.rows is None and not (self.numbers and self.columns) else 1, []
        for phrase, rows in (self.words(Plane([0]), 0, sign, most) for sign in (-1, 1)):
            ends.append(f"{rows[0]}, on the side of {phrase}," if rows and phrase else phrase or "".join(rows))
        if all(ends):
            return f"The main contrast runs from {ends[0]} to {ends[1].removesuffix(',')}."
        return f"What most stands apart from the rest is {(ends[0] or ends[1]).removesuffix(',')}." * any(ends)


def _direction(solution: Solution, ends: _Ends, plane: Plane, axis: int, whole: str) -> str:
    known = [_is_real(solution, dim) for dim in (plane.dims if plane.is_oblique else [plane.nearest(axis)])]
    if not plane.is_oblique and plane.nearest(axis) == 1 and 0 in plane.dims and ends.arch:
        start, end = _WAYS[axis]
        return Note("arch_of_scale" if ends.arch == "scale" else "arch_of_gradient", start=start, end=end)
    if known == [False] and plane.nearest(axis) and 0 in plane.dims:
        return ""
    phrases = []
    for phrase, rows in (ends.words(plane, axis, sign) for sign in (-1, 1)):
        phrases.append(
            f"{phrase} ({', '.join(own[:60] for own in rows)})" if phrase and rows else phrase or listing(rows)
        )
    if not any(phrases):
        return ""
    (start, end), subject = _WAYS[axis], "the map" if all(known) else "the map of this sample"
    if all(phrases):
        sentence = f"From {start} to {end}, {subject} runs from {phrases[0]} to {phrases[1]}."
    else:
        where = start if phrases[0] else end
        sentence = f"At the {where}, {subject} sets {phrases[0] or phrases[1]} apart from the rest."
    if (inertias := solution.inertias()[0]).has_percentages and len(plane.dims) > 1:
        amount = _amount(plane.shares(inertias.shares)[axis])
        sentence += f" This is {amount} of {whole}."
    untested = solution.verdict.found and None in known and solution.association().testable
    return Note("untested_dimension", opposition=sentence) if untested else sentence


def _pairings(solution: Solution, name: Namer) -> str:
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
        f"{quote(name(rows.labels[ends[0]], int(rows is columns)))} with {quote(name(columns.labels[ends[1]], 1))} "
        f"({times(pairings[ends].ratio)})"
        for ends in best
    ]
    start = "The strongest pairings" if len(lines) == len(cloud) else "Strong pairings"
    return f"{start} in the data, as multiples of chance: {'; '.join(phrases)}."


def _poorly_shown(clouds: dict[str, Cloud | None], plane: Plane, bound: float, name: Namer) -> str:
    parts = []
    for side, (nouns, cloud) in enumerate(clouds.items(), 2 - len(clouds)):
        if cloud is None or cloud.squared_distances is None or (quality := cloud.qualities_in(plane.dims)) is None:
            continue
        poor = np.flatnonzero((quality < bound) & (cloud.squared_distances > 1e-20 * cloud.eigenvalues[0]))
        if len(poor) > 5:
            worst = [name(own, side) for own in cloud.labels[poor[largest(-quality[poor], MOST_NAMED)]]]
            parts.append(f"{len(poor):,} of the {len(cloud):,} {nouns}, such as {listing(worst)}")
        elif len(poor):
            parts.append(listing([name(own, side) for own in cloud.labels[poor]]))
    if not parts:
        return ""
    reason = f"It shows under {100 * bound:.2g}% of what sets such a point apart."
    return f"The map says little about {', or about '.join(parts)}. {reason}"

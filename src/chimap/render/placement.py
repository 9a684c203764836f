"""Where to put labels so that none covers another or a point, and each is plainly its own point's.

Every label has the same ring of candidate places around its point. Simulated annealing picks one for each, or
none (Christensen, Marks and Shieber 1995), at the least cost in distance, crossings and ambiguity. All lengths are
in points, from the lower left corner of the frame.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from chimap.engine import Matrix, Vector

_SIDES: list[tuple[float, ...]] = [(1, 0, 0, 0.5), (-1, 0, 1, 0.5)]
_SIDES += [(0, up, along, up < 0) for up in (1, -1) for along in (0.5, 0.12, 0.88)]
_SIDES += [
    (right * np.cos(angle), up * np.sin(angle), right < 0, (1 - up) / 2 + up * inset)
    for angle, inset in ((0.4, 0.4), (0.8, 0.2), (1.2, 0.0))
    for right in (1, -1)
    for up in (1, -1)
]
DIRECTIONS = np.array(_SIDES, float)
"""A unit vector from the point, and the place on the label's edge that it meets, as shares of width and height."""
REACHES = np.array([2.0, 9, 15, 22, 31, 42, 56, 74, 96, 125, 160])
"""From the marker to the label. All but the first have a leader."""

GAP = 1.2
CROSSING, STRIKE, AMBIGUITY, UNLABELLED = 60.0, 75.0, 22.0, 450.0
"""What a leader across another, a leader through a label, a stranger's point nearby and no label cost, in points."""
HOPELESS, TANGLE = 0.06, 0.16
"""If more than the share `HOPELESS` of the labels find no place, what each is worth is multiplied by `TANGLE`."""
SWEEPS, REPAIRS, IDLE = 20, 40, 8
"""Rounds of annealing, rounds of repair, and how many of those may pass with next to no gain."""
_PUSHES = (8, 25, 35, 45, 60, 80)
"""What an overlap costs each label in a chain of displacements. Later ones must find a free place."""


@dataclass(frozen=True)
class Field:
    """What labels have to keep clear of."""

    size: tuple[float, float]
    points: Matrix
    radii: Vector
    clutter: Matrix
    """Places that a label had better not cover: along lines, and under minor points."""
    level: bool = False
    """Whether each point has a line of its own, on which its label must stay."""
    taken: Matrix | None = None
    """The boxes of labels that were placed by hand."""


@dataclass(frozen=True)
class Placement:
    """Where each label goes, if it is shown."""

    shown: Vector
    boxes: Matrix
    """Left, bottom, right and top."""
    leaders: Matrix
    """From the marker's edge to the label: x, y, x, y."""
    led: Vector
    """Whether the leader is drawn."""


class _Counter:
    """Counts things in any number of boxes at once, from a summed-area table of one-point cells."""

    def __init__(self, size: tuple[float, float], places: Matrix, radii: Vector | None = None) -> None:
        self.shape = np.ceil(size).astype(int) + 1
        grid = np.zeros(self.shape + 1, np.int32)
        inside = ((places >= 0) & (places < self.shape)).all(axis=1)
        if radii is None:
            np.add.at(grid, tuple(places[inside].astype(int).T + 1), 1)
        else:
            for (x, y), radius in zip(places[inside].tolist(), radii[inside].tolist(), strict=True):
                grid[tuple(slice(max(int(at - radius), 0) + 1, int(at + radius) + 2) for at in (x, y))] = 1
        self.sums = grid.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def within(self, boxes: Matrix, margin: float = 0.0) -> Vector:
        x0, y0 = np.clip(np.floor(boxes[:, :2] - margin).astype(int), 0, self.shape).T
        x1, y1 = np.clip(np.ceil(boxes[:, 2:] + margin).astype(int), 0, self.shape).T
        return np.asarray(self.sums[x1, y1] - self.sums[x0, y1] - self.sums[x1, y0] + self.sums[x0, y0])


class _Candidates:
    """The places that are inside the frame and clear of every marker, label by label, with what each costs alone."""

    def __init__(self, field: Field, owners: Vector, sizes: Matrix) -> None:
        ways = 2 if field.level else len(DIRECTIONS)
        label, reach, way = np.indices((len(owners), len(REACHES), ways)).reshape(3, -1)
        centre, radius, unit = field.points[owners][label], field.radii[owners][label, None], DIRECTIONS[way, :2]
        # Markers are kept clear as squares, whose corners lie further out.
        end = centre + unit * ((radius + 0.2) / abs(unit).max(axis=1, keepdims=True) + REACHES[reach, None])
        corner = end - DIRECTIONS[way, 2:] * sizes[label]
        boxes, leaders = np.hstack([corner, corner + sizes[label]]), np.hstack([centre + unit * radius, end])
        markers = _Counter(field.size, field.points, field.radii)
        inside = (boxes[:, :2] >= 2).all(axis=1) & (boxes[:, 2:] <= np.subtract(field.size, 2)).all(axis=1)
        for taken in () if field.taken is None else field.taken:
            inside &= ~((boxes[:, :2] < taken[2:] + GAP) & (boxes[:, 2:] > taken[:2] - GAP)).all(axis=1)
        free = np.flatnonzero(inside & (markers.within(boxes) == 0))
        label, reach, way, boxes, leaders = label[free], reach[free], way[free], boxes[free], leaders[free]
        self.label, self.boxes, self.leaders, self.led = label, boxes, leaders, reach > 0
        self.starts = np.searchsorted(label, np.arange(len(owners) + 1))

        self.costs = REACHES[reach] + 6.0 * self.led + np.where(way < 2, 0, np.where(DIRECTIONS[way, 0], 2.0, 3.0))
        self.costs += np.minimum(0.6 * _Counter(field.size, field.clutter).within(boxes), 36)
        if not field.level:
            self.costs += self._ambiguity(field, centre[free], REACHES[reach])

        low, high = np.minimum(boxes[:, :2], leaders[:, :2]), np.maximum(boxes[:, 2:], leaders[:, :2])
        self._hulls = np.hstack([low - GAP, high + GAP]).T.copy()
        self._columns = np.hstack([boxes, leaders]).T.copy()
        self._known: dict[int, tuple[Vector, Vector, Vector]] = {}

    def _ambiguity(self, field: Field, own: Matrix, reaches: Vector) -> Vector:
        """The cost of strangers' points beside the label, which a leader lessens, and of those beside the leader."""
        centres, radius = _Counter(field.size, field.points), float(np.median(field.radii))
        boxes, leaders, costs = self.boxes, self.leaders, np.zeros(len(own))
        for near, weight in ((radius + 4, 2.0), (radius + 9, 0.7)):
            edges = np.floor(boxes[:, :2] - near), np.ceil(boxes[:, 2:] + near)
            strangers = centres.within(boxes, near) - ((own >= edges[0]) & (own < edges[1])).all(axis=1)
            costs += weight * np.clip(strangers, 0, 2) * np.where(self.led, 0.2, 1)
        costs += 0.6 * (~self.led & (centres.within(np.tile(own, 2), radius + 8) > 1))
        grazed = np.zeros(len(own), bool)
        for share in np.linspace(0.1, 1, 16):
            along = leaders[:, :2] + share * (leaders[:, 2:] - leaders[:, :2])
            grazed |= (centres.within(np.tile(along, 2), radius + 0.5) > 0) & (share * reaches > 4.5)
        return np.asarray(AMBIGUITY * (costs + 3 * grazed))

    def conflicts(self, at: int) -> tuple[Vector, Vector, Vector]:
        """The other labels' candidates that this one overlaps; and those that it troubles, with the cost."""
        if at not in self._known:
            (x0, y0, x1, y1), (left, bottom, right, top) = self._hulls, self._hulls[:, at].tolist()
            near = (x0 < right) & (x1 > left) & (y0 < top) & (y1 > bottom)
            near[self.starts[self.label[at]] : self.starts[self.label[at] + 1]] = False
            others = near.nonzero()[0]
            theirs, mine = self._columns.take(others, axis=1), self._columns[:, at].tolist()
            apart = np.maximum(theirs[0] - mine[2], mine[0] - theirs[2]) - 2 * GAP
            overlap = (apart < GAP) & (theirs[1] < mine[3] + GAP) & (theirs[3] > mine[1] - GAP)
            # Each pair must cost the same from both sides, or the running total would drift.
            costs = STRIKE * (_strikes(theirs[4:], mine[:4]) & (led := self.led[others]))
            if self.led[at]:
                costs += STRIKE * _strikes(mine[4:], theirs[:4]) + CROSSING * (_crosses(mine[4:], theirs[4:]) & led)
            troubled = costs.nonzero()[0]
            self._known[at] = others[overlap], others[troubled], costs[troubled]
        return self._known[at]


def _strikes(line: Matrix | list[float], box: Matrix | list[float]) -> Vector:
    """Whether segments pass through boxes: neither an axis nor the segment's normal separates them."""
    dx, dy, width, height = line[2] - line[0], line[3] - line[1], box[2] - box[0], box[3] - box[1]
    x, y = (line[0] + line[2]) - (box[0] + box[2]), (line[1] + line[3]) - (box[1] + box[3])
    across, up = abs(dx), abs(dy)
    return np.asarray(
        (abs(x) < width + across) & (abs(y) < height + up) & (abs(x * dy - y * dx) < width * up + height * across)
    )


def _crosses(line: list[float], lines: Matrix) -> Vector:
    dx, dy, ex, ey = line[2] - line[0], line[3] - line[1], lines[2] - lines[0], lines[3] - lines[1]
    x, y = lines[0] - line[0], lines[1] - line[1]
    turn, first, second = dx * ey - dy * ex, x * ey - y * ex, x * dy - y * dx
    return np.asarray((first * (first - turn) < 0) & (second * (second - turn) < 0))


class _Choice:
    """A candidate for each label, or -1, and what every candidate would cost beside the chosen ones."""

    def __init__(self, candidates: _Candidates, worth: Vector) -> None:
        self.candidates, self.worth = candidates, worth.tolist()
        self.chosen, self.total = [-1] * len(worth), float(worth.sum())
        self.costs, self.overlaps = candidates.costs.copy(), np.zeros(len(candidates.costs))
        self.taken = np.zeros(len(candidates.costs), bool)
        self.spans = [slice(*ends) for ends in pairwise(candidates.starts.tolist())]

    def cost(self, label: int) -> float:
        return float(self.worth[label] if self.chosen[label] < 0 else self.costs[self.chosen[label]])

    def put(self, label: int, at: int) -> None:
        if at == self.chosen[label]:
            return
        self.total -= self.cost(label)
        for candidate, sign in ((self.chosen[label], -1), (at, 1)):
            if candidate >= 0:
                overlapped, troubled, costs = self.candidates.conflicts(candidate)
                self.overlaps[overlapped] += sign
                self.costs[troubled] += sign * costs
                self.taken[candidate] = sign > 0
        self.chosen[label] = at
        self.total += self.cost(label)

    def improve(self, label: int, penalty: float = 1e9, noise: Vector | None = None) -> None:
        """Move a label to its cheapest place, where an overlap costs `penalty`."""
        span = self.spans[label]
        if span.start < span.stop:
            costs = self.costs[span] + penalty * self.overlaps[span]
            best = int((costs if noise is None else costs + noise[span]).argmin())
            self.put(label, span.start + best if costs[best] < self.worth[label] else -1)

    def push_in(self, label: int, noise: Vector) -> None:
        """Let a label displace others, and those others in turn. Undo it all unless the whole cost falls."""
        total, before, waiting = self.total, {label: self.chosen[label]}, [label]
        for turn, one in enumerate(waiting):
            self.improve(one, _PUSHES[turn] if turn < len(_PUSHES) else 1e9, noise if turn < len(_PUSHES) else None)
            if self.chosen[one] >= 0 and turn < len(_PUSHES):
                hit = np.concatenate(self.candidates.conflicts(self.chosen[one])[:2])
                for other in dict.fromkeys(self.candidates.label[hit[self.taken[hit]]].tolist()):
                    before.setdefault(other, self.chosen[other])
                    self.put(other, -1)
                    waiting.append(other)
        if self.total > total:
            for one, at in before.items():
                self.put(one, at)


def place(field: Field, owners: Vector, sizes: Matrix) -> Placement:
    """Place labels of these widths and heights, for the points at `owners`, which come most important first."""
    count, candidates = len(owners), _Candidates(field, owners, sizes)
    choice = _Choice(candidates, UNLABELLED * (1 + 3 * np.linspace(1, 0, count) ** 2))
    random = np.random.default_rng(0)
    draws = -random.gumbel(size=len(candidates.costs) + 10_000)

    def noise(heat: float) -> Vector:
        return heat * draws[random.integers(10_000) :]

    for heat, penalty in zip(np.geomspace(30, 1, SWEEPS), np.geomspace(20, 500, SWEEPS), strict=True):
        jitter = noise(heat)
        for label in range(count):
            choice.improve(label, penalty, jitter)
    # From here on no overlap is allowed, and the least important give way first.
    for label in reversed(range(count)):
        choice.improve(label)
    totals = []
    for turn in range(3 * REPAIRS):
        totals.append(choice.total)
        if turn >= IDLE and totals[-1] > 0.98 * totals[-1 - IDLE] and -1 not in choice.chosen:
            break
        # Only the last few labels without a place are worth further rounds.
        if turn >= REPAIRS and not 0 < choice.chosen.count(-1) <= HOPELESS * count:
            break
        costs = np.array([choice.cost(label) for label in range(count)])
        if not len(poor := np.flatnonzero(costs > 14)):
            break
        odds = np.minimum(costs[poor], 150 if turn < REPAIRS else np.inf)
        for label in random.choice(poor, min(2 * len(poor), 25), p=odds / odds.sum()).tolist():
            choice.push_in(label, noise(12))
    if choice.chosen.count(-1) > HOPELESS * count:
        # Where all cannot be labelled anyway, fewer and clearer labels are worth more than a tangle.
        choice.worth = [worth * TANGLE for worth in choice.worth]
    for label in [*reversed(range(count)), *range(count)]:
        choice.improve(label)
    chosen = np.array(choice.chosen, int)
    shown = chosen >= 0
    boxes, leaders, led = np.zeros((count, 4)), np.zeros((count, 4)), np.zeros(count, bool)
    for values, source in ((boxes, candidates.boxes), (leaders, candidates.leaders), (led, candidates.led)):
        values[shown] = source[chosen[shown]]
    return Placement(shown, boxes, leaders, led)

"""Which points of a map get a label, and where it goes on paper of any kind."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chimap.engine import Matrix, Vector, largest
from chimap.render.placement import Field, Placement, place
from chimap.scene.marks import MapScene

MOST_LABELS = 160
FULLEST = 0.32
"""The share of the frame that labels may cover."""
LONGEST_REMARK = "000 of 000 points are unlabelled."
"""A caption keeps room for this, since it is laid out before the labels are placed."""


class Label(NamedTuple):
    text: str
    colour: str
    opacity: float
    italic: bool


def label_size(scene: MapScene, frame: tuple[float, float], least: float = 10) -> float:
    """In points, as room allows."""
    room = frame[0] * frame[1] / max(scene.named_count, 1)
    if len(scene.axes) == 1:
        return 10
    return 13 if room > 18_000 else 11.5 if room > 9_000 else 10 if room > 7_000 else least


def units_per_point(spans: Vector, frame: Vector, level: bool) -> Vector:
    """Across and up, so that the map fills a frame but for room for labels. In a plane, they are equal."""
    most, share = ((300, 30), (0.42, 0.16)) if level else ((56, 40), (0.2, 0.16))
    units = spans / (frame - np.minimum(most, share * frame))
    return np.asarray(units if level and units.all() else np.full(2, units.max() or 1 / frame.min()))


def _inside(places: Matrix, frame: tuple[float, float]) -> Vector:
    return np.asarray(((places >= 0) & (places <= frame)).all(axis=1))


class LabelPlan:
    """The labels of a scene, the most important first, and all that they must keep clear of."""

    def __init__(self, scene: MapScene) -> None:
        self.level = len(scene.axes) == 1
        self.lines = [curve.xy for curve in scene.curves if curve.kind not in ("density", "region", "guide")]
        self.lines += [shaft for marks in scene.marks for shaft in marks.shafts(self.level)]
        dots = [marks for marks in scene.marks if not marks.dense]
        solid = [(marks, at) for marks in dots for at in np.flatnonzero(~marks.layer.minor | marks.layer.is_pinned)]
        points = [(marks.xy if marks.anchors is None else marks.anchors)[at] for marks, at in solid]
        radii = [marks.layer.sizes[at] * (0.58 if marks.layer.shapes[at] == "circle" else 0.65) for marks, at in solid]
        for (marks, at), anchor, radius in zip(solid, list(points), list(radii), strict=True):
            if (anchor != marks.xy[at]).any():
                points.append(marks.xy[at])
                radii.append(radius)
        self.points, self.radii = np.reshape(points, (-1, 2)), np.array(radii)
        self.backdrop = np.vstack([np.empty((0, 2)), *(marks.xy[marks.layer.minor] for marks in dots)])
        self.named = np.vstack([np.empty((0, 2)), *(marks.xy[marks.layer.nameable] for marks in dots)])
        self.crowded = bool(len(self.backdrop) or len(dots) < len(scene.marks))
        pinned = np.reshape(
            [(np.nan, np.nan) if (own := marks.layer.pinned) is None else own[at] for marks, at in solid], (-1, 2)
        )
        silent = [marks.layer.anonymous or not marks.layer.shown[at] for marks, at in solid]
        priority = np.where(silent, -1, [marks.priority[at] for marks, at in solid] + 9 * np.isfinite(pinned[:, 0]))
        self.owners = largest(priority, min(MOST_LABELS, int((priority >= 0).sum())))
        self.pinned = pinned[self.owners]
        self.labels = [
            Label(
                own.layer.shown[at],
                own.layer.colours[at],
                0.55 + 0.45 * own.opacity[at],
                own.layer.role == "supplementary",
            )
            for own, at in (solid[owner] for owner in self.owners)
        ]

    def placed(self, frame: tuple[float, float], on_paper: Callable[[Matrix], Matrix], sizes: Matrix) -> Placement:
        """For every label, given their widths and heights. `on_paper` turns the units of the map into points."""
        points, count = on_paper(self.points), len(self.owners)
        visible, fixed = _inside(points[self.owners], frame), np.isfinite(self.pinned[:, 0])
        fitting = (sizes.prod(axis=1) * visible).cumsum() <= FULLEST * frame[0] * frame[1]
        tried, fixed = np.flatnonzero(visible & ~fixed & fitting), np.flatnonzero(visible & fixed)
        middles = np.clip(on_paper(self.pinned[fixed]), sizes[fixed] / 2, frame - sizes[fixed] / 2)
        taken = np.hstack([middles - sizes[fixed] / 2, middles + sizes[fixed] / 2])
        leaders, led = _leaders(points[self.owners[fixed]], self.radii[self.owners[fixed]], taken)
        clutter = [on_paper(self.backdrop)]
        for line in [*map(on_paper, self.lines), *leaders.reshape(-1, 2, 2)]:
            along = np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
            steps = np.linspace(0, along[-1], int(min(along[-1], 3000)) + 2)
            clutter.append(np.column_stack([np.interp(steps, along, part) for part in line.T]))
        found = place(
            Field(frame, points, self.radii, np.vstack(clutter), self.level, taken), self.owners[tried], sizes[tried]
        )
        every = Placement(np.zeros(count, bool), np.zeros((count, 4)), np.zeros((count, 4)), np.zeros(count, bool))
        for name, own in (("shown", True), ("boxes", taken), ("leaders", leaders), ("led", led)):
            getattr(every, name)[tried], getattr(every, name)[fixed] = getattr(found, name), own
        return every

    def remark(self, frame: tuple[float, float], on_paper: Callable[[Matrix], Matrix], placement: Placement) -> str:
        """On the points in view that have no label."""
        total = int(_inside(on_paper(self.named), frame).sum())
        left = total - int(placement.shown.sum())
        return f"{left:,} of {total:,} points {'is' if left == 1 else 'are'} unlabelled." * (left > 0)


def _leaders(points: Matrix, radii: Vector, boxes: Matrix) -> tuple[Matrix, Vector]:
    """From each marker's edge to the nearest place on its label, and whether that is far enough to need a line."""
    ends = np.clip(points, boxes[:, :2], boxes[:, 2:])
    lengths = np.hypot(*(ends - points).T).clip(1e-9)
    return np.hstack([points + (ends - points) * (radii / lengths)[:, None], ends]), lengths > radii + 5


def alignments(placement: Placement) -> Vector:
    """0, 1 or 2 for each label, as its text is aligned left, centred or aligned right.

    A text is held at the end nearest its point, so it stays there when an editor swaps the font.
    """
    left, right = placement.boxes[:, 0], placement.boxes[:, 2]
    return np.digitize((placement.leaders[:, 2] - left) / np.maximum(right - left, 1e-9), (0.3, 0.7))

"""Keeps a map's view and labels right for whatever size, resolution and zoom it is drawn at."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from chimap.engine import Matrix, Vector, largest
from chimap.render.figure import Caption, extent, literal
from chimap.render.placement import Field, Placement, place
from chimap.scene.marks import MapScene

MOST_LABELS = 160
FULLEST = 0.32
"""The share of the frame that labels may cover."""


def _inside(places: Matrix, frame: tuple[float, float]) -> Vector:
    return np.asarray(((places >= 0) & (places <= frame)).all(axis=1))


class MapLabels:
    """The texts and leaders of a map."""

    def __init__(self, ax: Axes, scene: MapScene, caption: Caption, size: float, lines: list[Matrix]) -> None:
        self.ax, self.caption, self.lines, self.level = ax, caption, lines, len(scene.axes) == 1
        dots = [marks for marks in scene.marks if not marks.dense]
        solid = [(marks, at) for marks in dots for at in np.flatnonzero(~marks.layer.minor)]
        points = [(marks.xy if marks.anchors is None else marks.anchors)[at] for marks, at in solid]
        radii = [marks.layer.sizes[at] / 2 + 0.6 for marks, at in solid]
        for (marks, at), anchor, radius in zip(solid, list(points), list(radii), strict=True):
            if (anchor != marks.xy[at]).any():
                points.append(marks.xy[at])
                radii.append(radius)
        self.points, self.radii = np.reshape(points, (-1, 2)), np.array(radii)
        self.backdrop = np.vstack([np.empty((0, 2)), *(marks.xy[marks.layer.minor] for marks in dots)])
        self.named = np.vstack([np.empty((0, 2)), *(marks.xy[marks.layer.nameable] for marks in dots)])
        priority = np.array([-1.0 if marks.layer.anonymous else marks.priority[at] for marks, at in solid])
        self.owners = largest(priority, min(MOST_LABELS, int((priority >= 0).sum())))
        crowded = len(self.backdrop) or len(dots) < len(scene.marks)
        plate = (
            {"boxstyle": "round,pad=0.08", "fc": ax.get_facecolor(), "ec": "none", "alpha": 0.75} if crowded else None
        )
        self.texts = []
        for marks, at in (solid[owner] for owner in self.owners):
            line, colour = marks.layer.text(at), to_rgba(marks.layer.colours[at], 0.55 + 0.45 * marks.opacity[at])
            style = "italic" if marks.layer.role == "supplementary" else "normal"
            x, y = marks.xy[at]
            text = ax.text(x, y, line, size=size, color=colour, style=style, va="bottom", **literal(line))
            text.set(zorder=6, in_layout=False, bbox=plate)
            self.texts.append(text)
        self.leaders = LineCollection([], linewidths=0.6, zorder=3, gid="leaders", in_layout=False)
        ax.add_collection(self.leaders, autolim=False)
        self._seen: Matrix | None = None
        self._placement: tuple[Matrix, Placement] | None = None

    def arrange(self, renderer: RendererBase | None = None) -> None:
        """Fit the view, and place the labels anew if their points or sizes have changed."""
        ax, unit = self.ax, self.ax.figure.dpi / 72
        self._fit_view()
        if not self.texts:
            return
        for text in self.texts:
            text.set_visible(True)
        sizes = np.array([text.get_window_extent(renderer).size for text in self.texts]) / unit
        points, frame = self._on_paper(self.points), extent(ax)
        state = np.vstack([frame, points, sizes])
        if self._seen is None or self._placement is None or not np.allclose(state, self._seen, rtol=0, atol=0.05):
            self._seen, self._placement = state, self._placed(frame, points, sizes)
        tried, placement = self._placement

        def in_data(places: Matrix) -> Matrix:
            return ax.transData.inverted().transform(places.reshape(-1, 2) * unit + ax.bbox.p0)

        # Text hangs from the end nearest its point, so it stays there when an editor swaps the font.
        share = (placement.leaders[:, 2] - placement.boxes[:, 0]) / np.maximum(sizes[tried, 0], 1e-9)
        ends = np.digitize(share, (0.3, 0.7))
        anchors = in_data(placement.boxes[:, :2] + sizes[tried] * np.outer(ends / 2, (1, 0)))
        for text in self.texts:
            text.set_visible(False)
        for at, end, anchor, shown in zip(tried, ends, anchors, placement.shown, strict=True):
            if shown:
                self.texts[at].set(position=tuple(anchor), ha=("left", "center", "right")[end], visible=True)
        self.leaders.set_segments(list(in_data(placement.leaders[placement.led]).reshape(-1, 2, 2)))
        self.leaders.set_color([to_rgba(self.texts[at].get_color(), 0.6) for at in tried[placement.led]])
        total = int(_inside(self._on_paper(self.named), frame).sum())
        left = total - int(placement.shown.sum())
        self.caption.remark = f"{left:,} of {total:,} points {'is' if left == 1 else 'are'} unlabelled." * bool(left)

    def _placed(self, frame: tuple[float, float], points: Matrix, sizes: Matrix) -> tuple[Matrix, Placement]:
        visible = _inside(points[self.owners], frame)
        tried = np.flatnonzero(visible & ((sizes.prod(axis=1) * visible).cumsum() <= FULLEST * frame[0] * frame[1]))
        clutter = [self._on_paper(self.backdrop)]
        for line in map(self._on_paper, self.lines):
            along = np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
            steps = np.linspace(0, along[-1], int(min(along[-1], 3000)) + 2)
            clutter.append(np.column_stack([np.interp(steps, along, part) for part in line.T]))
        field = Field(frame, points, self.radii, np.vstack(clutter), self.level)
        return tried, place(field, self.owners[tried], sizes[tried])

    def _on_paper(self, places: Matrix) -> Matrix:
        return np.asarray((self.ax.transData.transform(places) - self.ax.bbox.p0) * 72 / self.ax.figure.dpi)

    def _fit_view(self) -> None:
        """Fill the frame, with exactly equal units in a plane, unless the user has chosen the limits."""
        ax = self.ax
        if not ax.get_autoscale_on() or ax.get_adjustable() != "datalim":
            return
        frame, data = np.array(extent(ax)), ax.dataLim
        most, share = ((300, 30), (0.42, 0.16)) if self.level else ((56, 40), (0.2, 0.16))
        padding = np.minimum(most, share * frame)
        units = data.size / (frame - padding)
        half = (units if self.level and units.all() else units.max() or 1 / frame.min()) * frame / 2
        low, high = (data.p0 + data.p1) / 2 - half, (data.p0 + data.p1) / 2 + half
        ax.set_xbound(low[0], high[0])
        ax.set_ybound(low[1], high[1])

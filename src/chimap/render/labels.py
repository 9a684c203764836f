"""Keeps a map's view and labels right for whatever size, resolution and zoom it is drawn at."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb, to_rgba

from chimap.engine import Matrix
from chimap.render.figure import Caption, literal
from chimap.render.label_plan import LabelPlan, alignments, units_per_point
from chimap.render.paper import background, extent, scale_of
from chimap.render.placement import Placement
from chimap.scene.marks import MapScene


class MapLabels:
    """The texts and leaders of a map. Lengths on paper are in points, at the scale of the picture."""

    def __init__(self, ax: Axes, scene: MapScene, caption: Caption, size: float) -> None:
        self.ax, self.caption, self.plan, self.scale = ax, caption, LabelPlan(scene), scale_of(ax)
        plate = {"boxstyle": "round,pad=0.08", "fc": background(ax), "ec": "none", "alpha": 0.75}
        self.texts = []
        for label, (x, y) in zip(self.plan.labels, self.plan.points[self.plan.owners], strict=True):
            colour, style = to_rgba(label.colour, label.opacity), "italic" if label.italic else "normal"
            text = ax.text(x, y, label.text, size=size, color=colour, style=style, va="bottom", **literal(label.text))
            text.set(zorder=6, in_layout=False, bbox=plate if self.plan.crowded else None)
            self.texts.append(text)
        self.leaders = LineCollection([], linewidths=0.6 * self.scale, zorder=3, gid="leaders", in_layout=False)
        ax.add_collection(self.leaders, autolim=False)
        self._seen: Matrix | None = None
        self._placement: Placement | None = None

    @property
    def _unit(self) -> float:
        return self.ax.figure.dpi / 72 * self.scale

    @property
    def _frame(self) -> tuple[float, float]:
        width, height = extent(self.ax)
        return width / self.scale, height / self.scale

    def arrange(self, renderer: RendererBase | None = None) -> None:
        """Fit the view, and place the labels anew if their points or sizes have changed."""
        self._fit_view()
        if not self.texts:
            return
        for text in self.texts:
            text.set_visible(True)
        sizes = np.array([text.get_window_extent(renderer).size for text in self.texts]) / self._unit
        state = np.vstack([self._frame, self._on_paper(self.plan.points), sizes])
        if self._seen is None or self._placement is None or not np.allclose(state, self._seen, rtol=0, atol=0.05):
            self._seen, self._placement = state, self.plan.placed(self._frame, self._on_paper, sizes)
        placement, ends = self._placement, alignments(self._placement)
        anchors = self._in_data(placement.boxes[:, :2] + sizes * np.outer(ends / 2, (1, 0)))
        for text, end, anchor, shown in zip(self.texts, ends, anchors, placement.shown, strict=True):
            text.set(position=tuple(anchor), ha=("left", "center", "right")[end], visible=bool(shown))
        self.leaders.set_segments(list(self._in_data(placement.leaders[placement.led]).reshape(-1, 2, 2)))
        paper = np.array(to_rgb(background(self.ax)))
        inks = (np.array(to_rgb(self.texts[at].get_color())) for at in np.flatnonzero(placement.led))
        self.leaders.set_color([tuple(0.6 * ink + 0.4 * paper) for ink in inks])
        self.caption.remark = self.plan.remark(self._frame, self._on_paper, placement) * bool(self.caption.spare)

    def _on_paper(self, places: Matrix) -> Matrix:
        return np.asarray((self.ax.transData.transform(places) - self.ax.bbox.p0) / self._unit)

    def _in_data(self, places: Matrix) -> Matrix:
        return self.ax.transData.inverted().transform(places.reshape(-1, 2) * self._unit + self.ax.bbox.p0)

    def _fit_view(self) -> None:
        """Fill the frame, with exactly equal units in a plane, unless the user has chosen the limits."""
        ax = self.ax
        if not ax.get_autoscale_on() or ax.get_adjustable() != "datalim":
            return
        frame, data = np.array(self._frame), ax.dataLim
        half = units_per_point(np.array(data.size), frame, self.plan.level) * frame / 2
        low, high = (data.p0 + data.p1) / 2 - half, (data.p0 + data.p1) / 2 + half
        ax.set_xbound(low[0], high[0])
        ax.set_ybound(low[1], high[1])

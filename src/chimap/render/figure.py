"""What every Matplotlib picture shares: literal text, its caption, its legend and its title."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_hex
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox, IdentityTransform, offset_copy

from chimap.render.paper import extent, scale_of, tone
from chimap.scene.style import INK, MUTED, OUTLINES, RULE, Key
from chimap.wording import printable

_WIDE_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "Hiragino Sans", "PingFang SC", "Yu Gothic",
    "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Nirmala UI", "Noto Sans Devanagari", "Noto Sans Thai",
)  # fmt: skip


@cache
def _wide_fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _WIDE_FONTS if name in installed]


def literal(*texts: str) -> dict[str, Any]:
    """The properties that keep text from being read as a formula, and find glyphs for scripts that the font lacks."""
    properties: dict[str, Any] = {"parse_math": False, "usetex": False}
    if any(ch >= "\u0900" and ch.isalpha() for ch in "".join(texts)):
        properties["fontfamily"] = [*matplotlib.rcParams["font.family"], *_wide_fonts()]
    return properties


def text_width(line: str, size: float) -> float:
    """A generous guess in points, for choices that are made before anything is drawn."""
    return size * sum(1.0 if ch >= "\u2e80" else 0.58 for ch in line)


class BeforeDrawing(Artist):
    """Calls `work` with the renderer once the axes have their final size, before anything in them is drawn."""

    def __init__(self, work: Callable[[RendererBase], None]) -> None:
        super().__init__()
        self.work = work
        self.set_zorder(-1e9)
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        self.work(renderer)


class Caption(Artist):
    """Sentences under the axes, wrapped to whatever width they have, with room for a `remark` as long as `spare`."""

    def __init__(self, ax: Axes, sentences: str, spare: str = "") -> None:
        super().__init__()
        self.ax, self.sentences, self.spare, self.remark = ax, printable(sentences), spare, ""
        self.set_visible(bool(sentences or spare))
        self.text = Text(
            text=self.sentences,
            size=9.5 * scale_of(ax),
            color=tone(ax, MUTED),
            va="top",
            linespacing=1.35,
            **literal(sentences),
        )
        self.text.set(figure=ax.figure, transform=IdentityTransform())
        ax.add_artist(self)
        self.set_clip_on(False)

    def get_children(self) -> list[Artist]:
        return [self.text]

    def _arrange(self, renderer: RendererBase | None, remark: str) -> None:
        ax = self.ax
        below, beside = (axis.get_tightbbox(renderer) if axis.get_visible() else None for axis in (ax.xaxis, ax.yaxis))
        left, bottom = min(ax.bbox.x0, (beside or ax.bbox).x0), min(ax.bbox.y0, (below or ax.bbox).y0)
        room, words = ax.bbox.x1 - left, f"{self.sentences} {remark}".strip()
        letters = room * 72 / ax.figure.dpi / (0.52 * float(self.text.get_fontsize()))
        for share in (1, 0.93, 0.86, 0.78, 0.65):
            self.text.set_text(textwrap.fill(words, max(int(share * letters), 20)))
            if self.text.get_window_extent(renderer).width <= room:
                break
        self.text.set_position((left, bottom - 0.85 * float(self.text.get_fontsize()) * ax.figure.dpi / 72))

    def get_window_extent(self, renderer: RendererBase | None = None) -> Bbox:
        self._arrange(renderer, self.spare)
        box = self.text.get_window_extent(renderer)
        return Bbox.from_extents(self.ax.bbox.x0, box.y0, self.ax.bbox.x1, box.y1)

    def draw(self, renderer: RendererBase) -> None:
        if self.get_visible():
            self._arrange(renderer, self.remark)
            self.text.draw(renderer)


def finish(ax: Axes, title: str | None, keys: Sequence[Key] = (), *, beside: float = 0, heading: str = "") -> None:
    """Add the legend and the title, and see that everything fits.

    The legend goes above the axes if it takes at most two lines, unless it is asked to stand so many points `beside`.
    """
    lines, scale = 0, scale_of(ax)
    size = 10.5 * scale
    _scale_and_tone(ax)
    if keys:
        names = ["\n".join(map(printable, key.name.splitlines())) for key in keys]
        widths = sorted((text_width(name, size) + 2.6 * size for name in names), reverse=True)
        across = max(sum(sum(widths[:count]) < extent(ax)[0] for count in range(1, len(keys) + 1)), 1)
        lines = -(-len(keys) // across)
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": -(-len(keys) // lines)}
        # A narrow picture has no room at its side.
        if beside or (
            lines > 2 and len(keys) > 4 and extent(ax)[0] > 3 * widths[0] and extent(ax)[0] > 1.2 * extent(ax)[1]
        ):
            lines, size = 0, min(10 * scale, max(6, extent(ax)[1] / len(keys) / 1.5))
            place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "title": heading, "alignment": "left"}
            place["bbox_transform"] = offset_copy(ax.transAxes, ax.get_figure(root=True), beside, units="points")
        legend = ax.legend(
            [_handle(key, scale) for key in keys],
            ["key"] * len(keys),
            frameon=False,
            fontsize=size,
            title_fontsize=size,
            handletextpad=0.3,
            handlelength=1.4,
            columnspacing=1.3 * min(scale, 1) ** 2,
            labelspacing=0.4,
            borderaxespad=0.2,
            **place,
        )
        # Set afterwards, since Matplotlib hides a label that starts with an underscore.
        for entry, name in zip(legend.get_texts(), names, strict=True):
            entry.set(text=name, color=tone(ax, INK), **literal(name))
    if title:
        title = wrapped(str(title), 16 * scale, extent(ax)[0])
        style = {"size": 15 * scale, "weight": "bold", "color": tone(ax, INK), **literal(title)}
        ax.set_title(title, loc="left", pad=(10 + 16 * lines) * scale, **style)
    _make_room(ax)


def wrapped(words: str, size: float, room: float) -> str:
    """In lines that are no longer than the room, in points."""
    lines = map(printable, words.splitlines())
    return "\n".join(textwrap.fill(own, max(int(len(own) * room / (text_width(own, size) or 1)), 12)) for own in lines)


def _scale_and_tone(ax: Axes) -> None:
    """Bring the words that are there to the scale of the picture, and those on bare paper to its tones."""
    scale, outer = scale_of(ax), [ax.xaxis.label, ax.yaxis.label]
    # Only labels that are fixed have been given a size and a colour.
    outer += (
        own
        for axis in (ax.xaxis, ax.yaxis)
        if isinstance(axis.major.locator, FixedLocator)
        for own in axis.get_ticklabels()
    )
    for words in [*outer, *ax.texts]:
        size = float(words.get_fontsize())
        words.set_fontsize(size * scale if scale >= 1 else min(size, 11.5 * scale))
        if words in outer or isinstance(words, Annotation):
            words.set_color(tone(ax, to_hex(words.get_color())))


def _make_room(ax: Axes) -> None:
    """In a figure with no layout engine, resize the axes so that their labels, legend and caption are on the page."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    if figure.get_layout_engine() is not None or ax.get_axes_locator() is not None:
        return
    lone = ax.get_position(original=True)
    sides = [matplotlib.rcParams["figure.subplot.left"], matplotlib.rcParams["figure.subplot.right"]]
    if figure.axes == [ax] and np.allclose(lone.intervalx, sides):
        # The default margins are far wider than the labels of the axes need.
        ax.set_position((0.02, lone.y0, 0.96, lone.height))
        ax.set_in_layout(True)
    unit, slot = figure.dpi / 72, ax.bbox.frozen()
    page = np.array(ax.figure.bbox.padded(-8 * unit).extents)
    if any(other.bbox.y1 <= slot.y0 for other in figure.axes):
        page[1] = slot.y0 - 20 * unit
    for _ in range(3):
        needed = ax.get_tightbbox()
        assert needed is not None
        excess = np.maximum((page - needed.extents) * (1, 1, -1, -1), 0)
        box = Bbox((ax.bbox.extents + excess * (1, 1, -1, -1)).reshape(2, 2))
        if excess.max() < 1 or (box.size < 0.25 * np.array(slot.size)).any():
            return
        ax.set_position(box.transformed(ax.figure.transSubfigure.inverted()))
        ax.set_in_layout(True)


def marker(shape: str) -> tuple[Path | str, float]:
    """For Matplotlib, with what its size must be multiplied by to look as large as a circle."""
    if shape not in OUTLINES:
        return (r"$\rightarrow$", 1.6) if shape == "arrow" else ("o", 1.0)
    corners = np.array([*OUTLINES[shape], OUTLINES[shape][0]])
    return Path(corners, closed=True), 2 * abs(corners).max()


def _handle(key: Key, scale: float) -> Line2D:
    (shape, size), face = marker(key.shape), "none" if key.hollow else key.colour
    style: dict[str, Any] = {"mfc": face, "mec": key.colour, "mew": 1.3 * key.hollow * scale}
    return Line2D([], [], ls="", marker=shape, ms=7.5 * size * scale, **style)


def quiet(ax: Axes, *kept: str) -> None:
    """Keep only some sides of the frame, and let the data be darker than the scales."""
    scale, rule = scale_of(ax), tone(ax, RULE)
    for name, spine in ax.spines.items():
        spine.set(visible=name in kept, color=rule, linewidth=0.8 * scale)
    ax.tick_params(color=rule, labelcolor=tone(ax, MUTED), labelsize=9.5 * scale, length=3.5 * scale, pad=3.5 * scale)
    ax.grid(False)


def message(ax: Axes, sentence: str, title: str | None) -> Axes:
    """A picture with nothing to show says why."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, sentence, ha="center", va="center", size=12, color=MUTED, transform=ax.transAxes)
    finish(ax, title)
    return ax

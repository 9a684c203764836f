"""What every Matplotlib picture shares: its figure, literal text, caption, legend and file."""

import io
import textwrap
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform, offset_copy

from chimap.errors import InputError
from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.scene.style import INK, MUTED, RULE, Key
from chimap.wording import printable

SLIDE = (40 / 3, 7.5)
MARKERS = {
    "circle": "o",
    "triangle": "^",
    "inverted_triangle": "v",
    "square": "s",
    "diamond": "D",
    "plus": "P",
    "arrow": r"$\rightarrow$",
}
_FORMATS: dict[str, dict[str, Any]] = {
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
    ".png": {"dpi": 200},
}
_WIDE_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "Hiragino Sans", "PingFang SC", "Yu Gothic",
    "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "Nirmala UI", "Noto Sans Devanagari", "Noto Sans Thai",
)  # fmt: skip
_SAVING = threading.Lock()


class Detached:
    """In place of an `Axes`: asks for a figure of the picture's own size that pyplot knows nothing of."""

    def __init__(self, size: tuple[float, float] | None = None) -> None:
        self.size = size


Target = Axes | Detached | None


def axes_for(target: Target, size: tuple[float, float]) -> Axes:
    """The user's axes, or those of a new figure."""
    if isinstance(target, Axes):
        return target
    if isinstance(target, Detached):
        figure = Figure(target.size or size, layout="constrained")
    elif target is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, layout="constrained")
    else:
        raise InputError("bad_axes", kind=type(target).__name__)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.12)
    return figure.add_subplot()


def extent(ax: Axes) -> tuple[float, float]:
    """The width and height of the axes, in points."""
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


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
        self.ax, self.sentences, self.spare, self.remark = ax, sentences, spare, ""
        self.text = Text(text=sentences, size=9.5, color=MUTED, va="top", linespacing=1.35, **literal(sentences))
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
        self.text.set_position((left, bottom - 8 * ax.figure.dpi / 72))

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
    lines, size = 0, 10.5
    if keys:
        names = [key.name for key in keys]
        widths = sorted((text_width(name, size) + 3 * size for name in names), reverse=True)
        across = max(sum(sum(widths[:count]) < extent(ax)[0] for count in range(1, len(keys) + 1)), 1)
        lines = -(-len(keys) // across)
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": -(-len(keys) // lines)}
        if beside or (lines > 2 and len(keys) > 4):
            lines, size = 0, min(10, max(6, extent(ax)[1] / len(keys) / 1.5))
            place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "title": heading, "alignment": "left"}
            place["bbox_transform"] = offset_copy(ax.transAxes, ax.get_figure(root=True), beside, units="points")
        legend = ax.legend(
            list(map(_handle, keys)),
            ["key"] * len(keys),
            frameon=False,
            fontsize=size,
            title_fontsize=size,
            handletextpad=0.3,
            handlelength=1.4,
            columnspacing=1.3,
            labelspacing=0.4,
            borderaxespad=0.2,
            **place,
        )
        # Set afterwards, since Matplotlib hides a label that starts with an underscore.
        for entry, name in zip(legend.get_texts(), names, strict=True):
            entry.set(text=name, color=INK, **literal(name))
    if title:
        title = "\n".join(map(printable, str(title).splitlines()))
        ax.set_title(title, loc="left", size=15, weight="bold", color=INK, pad=10 + 17 * lines, **literal(title))
    _make_room(ax)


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


def _handle(key: Key) -> Line2D:
    face, size = "none" if key.hollow else key.colour, 12 if key.shape == "arrow" else 7.5
    return Line2D([], [], ls="", marker=MARKERS[key.shape], ms=size, mfc=face, mec=key.colour, mew=1.3 * key.hollow)


def quiet(ax: Axes, *kept: str) -> None:
    """Keep only some sides of the frame, and let the data be darker than the scales."""
    for name, spine in ax.spines.items():
        spine.set(visible=name in kept, color=RULE)
    ax.tick_params(color=RULE, labelcolor=MUTED, labelsize=9.5)
    ax.grid(False)


def message(ax: Axes, sentence: str, title: str | None) -> Axes:
    """A picture with nothing to show says why."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, sentence, ha="center", va="center", size=12, color=MUTED, transform=ax.transAxes)
    finish(ax, title)
    return ax


def rendered(ax: Axes, suffix: str) -> bytes:
    """The file of a picture, with its text as text."""
    figure, buffer = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    # Matplotlib reads these only from its global settings, so they are lent for the moment of writing.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "chimap", "pdf.fonttype": 42, "savefig.bbox": "standard"}
    with _SAVING, matplotlib.rc_context(settings):
        figure.savefig(buffer, format=suffix[1:], **_FORMATS[suffix])
    return buffer.getvalue()


def save_picture(draw: Callable[..., Axes], path: FilePath, inputs: Iterable[str]) -> None:
    """Write what `draw(ax=...)` draws, whole or not at all, and without pyplot."""
    suffix = check_suffix(path, _FORMATS)
    with atomic(path, inputs) as temporary:
        temporary.write_bytes(rendered(draw(ax=Detached()), suffix))

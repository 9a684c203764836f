"""Draws a map with Matplotlib."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.image import AxesImage

from chimap.engine import ratio
from chimap.errors import refuse_unused
from chimap.render.figure import BeforeDrawing, Caption, finish, literal, marker, message, quiet, text_width, wrapped
from chimap.render.label_plan import LONGEST_REMARK, label_size
from chimap.render.labels import MapLabels
from chimap.render.paper import (
    SLIDE,
    SLIDE_AREA,
    NewFigure,
    Target,
    axes_for,
    background,
    extent,
    scale_for,
    scale_of,
    style_is_grey,
    tone,
)
from chimap.scene.marks import MapScene, Marks
from chimap.scene.style import INK, NEUTRAL, RULE, STROKES
from chimap.scene.view import MapView

SMALL = 0.72
"""Below this scale, a picture has a brief caption."""


def draw_view(view: MapView, ax: Target) -> Axes:
    options, target = view.options, ax
    refuse_unused("a slide", template=options.get("template"))
    if isinstance(target, Axes):
        refuse_unused("a new figure", size=options.get("size"), dpi=options.get("dpi"))
    if style_is_grey() and "grey" not in options:
        view = replace(view, styling=replace(view.styling, grey=True))
    target = NewFigure(options.get("size"), detached=False) if target is None else target
    ax = draw_map(view.scene(), target, options.get("title"), options.get("font_size"))
    if isinstance(target, NewFigure) and not target.detached and "dpi" in options:
        ax.figure.set_dpi(options["dpi"])
    return ax


def draw_map(scene: MapScene, target: Target, title: str | None = None, font_size: float | None = None) -> Axes:
    """Labels are placed now, and again whenever the axes are drawn at another size."""
    flat = len(scene.axes) == 1
    size, usual = (_dot_plot_size(scene), 0) if flat else (_plane_size(scene), SLIDE_AREA)
    ax = axes_for(target, size, None if flat else partial(_height, scene, bool(title)), usual)
    if not scene.axes:
        return message(ax, scene.caption, title)
    scene, scale = scene.recoloured(partial(tone, ax)), scale_of(ax)
    _frame(ax, scene, flat)
    ax.update_datalim(scene.extent)
    for marks in scene.marks:
        if marks.dense and not flat:
            _density(ax, marks, 0.45 if any(other.layer.side for other in scene.marks) else 0.9)
        else:
            _markers(ax, marks)
        if marks.rays:
            _arrows(ax, marks, flat)
    for kind, stroke in STROKES.items():
        if curves := [curve for curve in scene.curves if curve.kind == kind]:
            shapes, colours = [curve.xy for curve in curves], [curve.colour for curve in curves]
            fills = to_rgba_array(colours, stroke.fill) if stroke.fill else "none"
            style = {"linewidths": stroke.width * scale, "linestyles": "--" if stroke.dashed else "-", "zorder": 2}
            edges = to_rgba_array(colours, stroke.opacity)
            ax.add_collection(
                PolyCollection(shapes, closed=False, edgecolors=edges, facecolors=fills, gid=kind, **style)
            )
    if scene.limits is not None:
        ax.dataLim.set_points(scene.limits.copy())
    ax.autoscale_view()
    words = scene.brief if scale < SMALL and scene.brief else scene.caption
    caption = Caption(ax, words, LONGEST_REMARK * scene.counts_unlabelled)
    finish(ax, title, scene.keys)
    width, height = extent(ax)
    labels = MapLabels(ax, scene, caption, font_size or scale * label_size(scene, (width / scale, height / scale)))
    ax.add_artist(BeforeDrawing(labels.arrange))
    if not (isinstance(target, NewFigure) and target.detached):
        if target is not ax and (engine := ax.figure.get_layout_engine()):
            engine.execute(ax.figure)  # type: ignore[arg-type]
        ax.apply_aspect()
        labels.arrange()
    return ax


def _shape(scene: MapScene) -> float:
    """The height of the cloud over its width."""
    width, height = np.diff(scene.extent, axis=0)[0]
    return float(height / width) if width and height else 0.5


def _plane_size(scene: MapScene) -> tuple[float, float]:
    """A slide, less the part that a cloud of another shape would leave empty. Many labels need it all."""
    shape, crowded = _shape(scene), scene.label_count > 40
    if shape > 0.75 and not crowded:
        return max(5.6 / shape + 3.6, 8), SLIDE[1]
    return SLIDE[0], max(11.6 * shape + 2.6, 4.8) if shape < 0.3 and not crowded else SLIDE[1]


def _height(scene: MapScene, titled: bool, width: float) -> float:
    """For a width in inches: that of a frame that fits the cloud and its labels, and of the words around it."""
    scale, count = scale_for(width**2), scene.label_count
    frame = width - 0.75 * scale
    legend = np.ceil(sum(text_width(key.name, 10.5) + 35 for key in scene.keys) * scale / 72 / frame)
    caption = np.ceil(text_width((scale < SMALL and scene.brief) or scene.caption, 9) * scale / 72 / width + 0.5)
    tall = max(0.85 * _shape(scene) + 0.15, 0.5, min(count, 40) * 0.9 * (scale / frame) ** 2)
    return float(frame * min(tall, 1.25) + scale * (0.75 + 0.23 * legend + 0.18 * caption + 0.4 * titled))


def _dot_plot_size(scene: MapScene) -> tuple[float, float]:
    """As high as the lines need, in inches."""
    width, height = np.diff(scene.extent, axis=0)[0]
    return 11.5, float(np.clip(2.2 + 7.2 * ratio(height, width), 3.5, 20))


def _frame(ax: Axes, scene: MapScene, flat: bool) -> None:
    shared = any(len(axes.get_siblings(ax)) > 1 for axes in (ax.get_shared_x_axes(), ax.get_shared_y_axes()))
    ax.set_aspect("auto" if flat else "equal", adjustable="box" if shared else "datalim")
    if shared:
        ax.margins(0.15)
    quiet(ax, *(["bottom"] if flat else ax.spines))
    scale, rule = scale_of(ax), tone(ax, RULE)
    for axis, words, room in zip((ax.xaxis, ax.yaxis), scene.axes, extent(ax), strict=False):
        axis.set_label_text(wrapped(words, 10.5 * scale, room), size=11.5, color=INK, **literal(words))
        axis.labelpad = 4 * scale
    ax.axvline(0, color=rule, lw=0.8 * scale, zorder=1)
    if flat:
        ax.set_yticks([])
    else:
        ax.axhline(0, color=rule, lw=0.8 * scale, zorder=1)
        ax.plot(0, 0, marker="+", ms=9 * scale, mew=scale, color=NEUTRAL, zorder=1)


def _markers(ax: Axes, marks: Marks) -> None:
    layer = marks.layer
    for shape in dict.fromkeys(layer.shapes.tolist()):
        # An arrow ends in its own head, so only a minor one needs a marker.
        at = np.flatnonzero((layer.shapes == shape) & (layer.minor | (shape != "arrow")))
        if not len(at):
            continue
        palette, codes = np.unique(layer.colours[at], return_inverse=True)
        colours = to_rgba_array(palette.tolist())[codes]
        colours[:, 3] = marks.opacity[at]
        hollow, outlined = layer.role == "supplementary", layer.role == "means"
        form, size = marker("circle" if shape == "arrow" else shape)
        ax.scatter(
            marks.xy[at, 0],
            marks.xy[at, 1],
            s=(layer.sizes[at] * size * scale_of(ax)) ** 2,
            marker=form,
            facecolors="none" if hollow else colours,
            edgecolors=colours.tolist() if hollow else background(ax) if outlined else "none",
            linewidths=1.2 * scale_of(ax) if hollow or outlined else 0,
            zorder=2.5 if layer.minor.all() else 4,
            rasterized=len(at) > 2_000,
        )


def _arrows(ax: Axes, marks: Marks, flat: bool) -> None:
    layer, at = marks.layer, np.flatnonzero(~marks.layer.minor)
    shafts, bold, scale = marks.shafts(flat), layer.role == "arrows", scale_of(ax)
    tails, tips = shafts.transpose(1, 0, 2)
    colours = [to_rgba(layer.colours[one], marks.opacity[one] * (0.9 if bold else 0.5)) for one in at]
    width = (1.2 if bold else 0.8) * scale
    ax.add_collection(LineCollection(list(shafts), colors=colours, linewidths=width, zorder=2, gid="arrows"))
    # Units are equal or the shaft is level, so a head keeps its angle at any size.
    # A point's own marker keeps the place of the tip.
    back = 0.0 if bold else 0.45
    for tip, (dx, dy), colour in zip(tips, tips - tails, colours, strict=True):
        if dx or dy:
            along = complex(dx, dy) / np.hypot(dx, dy)
            head = (np.array([0.15, -0.85 + 0.33j, -0.85 - 0.33j, 0.15]) - back * 1.3) * along
            outline = np.column_stack([head.real, head.imag])
            ax.plot(*tip, marker=outline, ms=16 * scale * abs(outline).max(), mew=0, color=colour, zorder=2)


def _density(ax: Axes, marks: Marks, darkest: float) -> None:
    """Opacity shows how many individuals there are, and hue the groups that they belong to."""
    from scipy.ndimage import gaussian_filter

    layer, cell = marks.layer, float(np.ptp(marks.xy, axis=0).max()) / 200 or 1.0
    low = marks.xy.min(axis=0) - 10 * cell
    x, y = ((marks.xy - low) / cell).astype(int).T
    shape = (y.max() + 11, x.max() + 11)
    groups = np.zeros(len(x), int) if layer.groups is None else layer.groups
    inks = to_rgba_array([key.colour for key in layer.keys])[groups]
    masses = np.ones(len(x)) if layer.cloud.masses is None else layer.cloud.masses
    sums = [np.bincount(y * shape[1] + x, masses * ink, shape[0] * shape[1]).reshape(shape) for ink in inks.T]
    smooth = np.dstack([gaussian_filter(part, 2.5) for part in sums])
    pixels = np.where(smooth[..., 3:] > 0, ratio(smooth, smooth[..., 3:]), inks[0])
    pixels[..., 3] = darkest * np.sqrt(smooth[..., 3] / smooth[..., 3].max())
    corners = (low[0], low[0] + cell * shape[1], low[1], low[1] + cell * shape[0])
    image = AxesImage(ax, origin="lower", extent=corners, interpolation="bilinear", zorder=0.5)
    image.set_data(np.clip(pixels, 0, 1))
    image.set_clip_path(ax.patch)
    ax.add_image(image)

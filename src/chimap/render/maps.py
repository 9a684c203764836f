"""Draws a map with Matplotlib."""

from numbers import Real

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.image import AxesImage

from chimap.engine import Matrix, ratio
from chimap.errors import InputError
from chimap.render.figure import (
    MARKERS,
    SLIDE,
    BeforeDrawing,
    Caption,
    Target,
    axes_for,
    extent,
    finish,
    message,
    quiet,
)
from chimap.render.labels import MapLabels
from chimap.scene.marks import MapScene, Marks
from chimap.scene.style import INK, NEUTRAL, RULE, STROKES


def draw_map(scene: MapScene, target: Target, title: str | None = None, font_size: float | None = None) -> Axes:
    """Labels are placed now, and again whenever the axes are drawn at another size."""
    if font_size is not None and not (isinstance(font_size, Real) and 1 <= font_size <= 100):
        raise InputError("bad_font_size", value=font_size)
    ax = axes_for(target, _dot_plot_size(scene) if len(scene.axes) == 1 else SLIDE)
    if not scene.axes:
        return message(ax, scene.caption, title)
    flat = len(scene.axes) == 1
    _frame(ax, scene, flat)
    ax.update_datalim([(0, 0)] * (not any(len(marks.xy) for marks in scene.marks)))
    lines = [curve.xy for curve in scene.curves if curve.kind not in ("density", "region", "guide")]
    for marks in scene.marks:
        ax.update_datalim(marks.xy)
        if marks.dense and not flat:
            _density(ax, marks, 0.45 if any(other.layer.side for other in scene.marks) else 0.9)
        else:
            _markers(ax, marks)
        if marks.rays:
            lines += _arrows(ax, marks, flat)
    for kind, stroke in STROKES.items():
        if curves := [curve for curve in scene.curves if curve.kind == kind]:
            shapes, colours = [curve.xy for curve in curves], [curve.colour for curve in curves]
            fills = to_rgba_array(colours, stroke.fill) if stroke.fill else "none"
            style = {"linewidths": stroke.width, "linestyles": "--" if stroke.dashed else "-", "zorder": 2, "gid": kind}
            edges = to_rgba_array(colours, stroke.opacity)
            ax.add_collection(PolyCollection(shapes, closed=False, edgecolors=edges, facecolors=fills, **style))
    ax.autoscale_view()
    caption = Caption(ax, scene.caption, "0,000 of 0,000 points are unlabelled.")
    finish(ax, title, scene.keys)
    named = sum(len(marks.layer) for marks in scene.marks if not marks.layer.anonymous)
    room = np.prod(extent(ax)) / max(named, 1)
    size = font_size or (10 if flat else 13 if room > 18_000 else 11.5 if room > 9_000 else 10)
    labels = MapLabels(ax, scene, caption, float(size), lines)
    ax.add_artist(BeforeDrawing(labels.arrange))
    if target is None and (engine := ax.figure.get_layout_engine()):
        engine.execute(ax.figure)  # type: ignore[arg-type]
    if target is None or target is ax:
        ax.apply_aspect()
        labels.arrange()
    return ax


def _dot_plot_size(scene: MapScene) -> tuple[float, float]:
    """As high as the lines need, in inches."""
    places = np.vstack([(0, 0), *(marks.xy for marks in scene.marks), *(curve.xy for curve in scene.curves)])
    width, height = np.ptp(places, axis=0)
    return 11.5, float(np.clip(2.2 + 7.2 * ratio(height, width), 3.5, 20))


def _frame(ax: Axes, scene: MapScene, flat: bool) -> None:
    shared = any(len(axes.get_siblings(ax)) > 1 for axes in (ax.get_shared_x_axes(), ax.get_shared_y_axes()))
    ax.set_aspect("auto" if flat else "equal", adjustable="box" if shared else "datalim")
    if shared:
        ax.margins(0.15)
    quiet(ax, *(["bottom"] if flat else ax.spines))
    ax.set_xlabel(scene.axes[0], size=11.5, color=INK)
    ax.axvline(0, color=RULE, lw=0.8, zorder=1)
    if flat:
        ax.set_yticks([])
    else:
        ax.set_ylabel(scene.axes[1], size=11.5, color=INK)
        ax.axhline(0, color=RULE, lw=0.8, zorder=1)
        ax.plot(0, 0, marker="+", ms=9, mew=1, color=NEUTRAL, zorder=1)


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
        ax.scatter(
            marks.xy[at, 0],
            marks.xy[at, 1],
            s=layer.sizes[at] ** 2 * (0.6 if shape == "diamond" else 0.8 if shape == "square" else 1),
            marker=MARKERS["circle" if shape == "arrow" else shape],
            facecolors="none" if hollow else colours,
            edgecolors=colours.tolist() if hollow else "white" if outlined else "none",
            linewidths=1.2 if hollow or outlined else 0,
            zorder=2.5 if layer.minor.all() else 4,
            rasterized=len(at) > 2_000,
        )


def _arrows(ax: Axes, marks: Marks, flat: bool) -> list[Matrix]:
    """Returns their shafts."""
    layer, at = marks.layer, np.flatnonzero(~marks.layer.minor)
    tips, bold = marks.xy[at], layer.role == "arrows"
    tails = tips * (0, flat)
    colours = [to_rgba(layer.colours[one], marks.opacity[one] * (0.9 if bold else 0.5)) for one in at]
    shafts = list(np.stack([tails, tips], axis=1))
    ax.add_collection(LineCollection(shafts, colors=colours, linewidths=1.2 if bold else 0.8, zorder=2, gid="arrows"))
    # Units are equal or the shaft is level, so a head keeps its angle at any size.
    # A point's own marker keeps the place of the tip.
    back = 0.0 if bold else 0.45
    for tip, (dx, dy), colour in zip(tips, tips - tails, colours, strict=True):
        if dx or dy:
            along = complex(dx, dy) / np.hypot(dx, dy)
            head = (np.array([0.15, -0.85 + 0.33j, -0.85 - 0.33j, 0.15]) - back * 1.3) * along
            outline = np.column_stack([head.real, head.imag])
            ax.plot(*tip, marker=outline, ms=16 * abs(outline).max(), mew=0, color=colour, zorder=2)
    return shafts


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

"""Pictures as files."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PolyCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.text import Text

from chimap.engine import Matrix
from chimap.errors import InputError
from chimap.files.output import PICTURES, atomic, check_suffix
from chimap.frames import FilePath
from chimap.render.paper import WIDTHS, NewFigure, background
from chimap.scene.view import Size

_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
    ".png": {"pil_kwargs": {"compress_level": 2}},
}
MOST_PIXELS = 80e6
_SAVING = threading.Lock()


def rendered(ax: Axes, suffix: str, dpi: float = 200) -> bytes:
    """The file of a picture, with its text as text."""
    figure, buffer = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    if suffix in (".png", ".tif", ".tiff") and (pixels := figure.get_size_inches().prod() * dpi**2) > MOST_PIXELS:
        raise InputError("picture_too_large", pixels=pixels)
    if suffix == ".eps":
        _make_opaque(figure, np.array(to_rgba(background(ax))))
    # Matplotlib reads these only from its global settings, so they are lent for the moment of writing.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "chimap", "savefig.bbox": "standard"}
    settings |= {"pdf.fonttype": 42, "ps.fonttype": 42}
    with _SAVING, matplotlib.rc_context(settings):
        kind = "png" if suffix.startswith(".tif") else suffix[1:]
        figure.savefig(buffer, format=kind, dpi=dpi, **_SAVE_OPTIONS.get(suffix, {}))
    return _tiff(buffer, dpi) if suffix.startswith(".tif") else buffer.getvalue()


def _tiff(png: io.BytesIO, dpi: float) -> bytes:
    """Compressed, and with no channel of transparency, as publishers ask."""
    from PIL import Image

    buffer = io.BytesIO()
    Image.open(png).convert("RGB").save(buffer, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    return buffer.getvalue()


def _make_opaque(figure: Figure, paper: Matrix) -> None:
    """PostScript has no transparency. So colours are mixed with the paper, and faint areas keep only their outlines."""

    def mixed(colours: Any) -> Any:
        rgba = np.asarray(colours, float)
        return np.where(rgba[..., 3:] > 0, np.where([1, 1, 1, 0], paper + rgba[..., 3:] * (rgba - paper), 1), 0)

    figure.draw_without_rendering()
    for artist in figure.findobj():
        if isinstance(artist, Collection) and artist.get_array() is None:
            faces = to_rgba_array(artist.get_facecolor())
            faint = isinstance(artist, PolyCollection) and len(faces) and faces[:, 3].max() < 0.2
            artist.set(
                edgecolor=mixed(to_rgba_array(artist.get_edgecolor())), facecolor="none" if faint else mixed(faces)
            )
        elif isinstance(artist, Text | Line2D):
            artist.set_color(tuple(mixed(to_rgba(artist.get_color()))))
            if isinstance(artist, Text) and (plate := artist.get_bbox_patch()):
                plate.set_alpha(1)
        elif isinstance(artist, AxesImage):
            artist.set_data(mixed(artist.get_array()))


def save_picture(
    draw: Callable[..., Axes], path: FilePath, inputs: Iterable[str], size: Size | None = None, dpi: float | None = None
) -> None:
    """Write what `draw(ax=...)` draws, whole or not at all, and without pyplot."""
    suffix = check_suffix(path, PICTURES)
    journal = (isinstance(size, str) and size in WIDTHS) or suffix.startswith(".tif")
    with atomic(path, inputs) as temporary:
        temporary.write_bytes(rendered(draw(ax=NewFigure(size)), suffix, dpi or (600 if journal else 200)))

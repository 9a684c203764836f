"""A view of the map as a file of any kind."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from chimap.files.output import MAPS, check_suffix
from chimap.frames import FilePath
from chimap.render.maps import draw_view
from chimap.render.pictures import save_picture
from chimap.scene.view import MapView
from chimap.solutions import Solution


def save_map(solution: Solution, path: FilePath, options: Mapping[str, Any], individuals: bool | None) -> None:
    """The shapes of a slide give the exact places of its points away, so it holds individuals only when asked to."""
    slide = check_suffix(path, MAPS) == ".pptx"
    if not solution.personal and individuals is False:
        solution = solution.shared(False)
    if slide:
        from chimap.render.slide import MOST_SHAPES, write_slide

        most = {"most_rows": MOST_SHAPES} if solution.personal else {}
        return write_slide(MapView.of(solution, options, individuals=bool(individuals), **most), path)
    view = MapView.of(solution, options, individuals=individuals is not False)
    return save_picture(
        partial(draw_view, view), path, solution.inputs, view.options.get("size"), view.options.get("dpi")
    )

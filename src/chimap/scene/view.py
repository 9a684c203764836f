"""The options of a map, as every interface takes them."""

from __future__ import annotations

from dataclasses import fields
from typing import Any, TypedDict

from chimap.scene.groups import ColorBy
from chimap.scene.maps import Outlines
from chimap.scene.selection import Dims, Selection, Show, SizeBy
from chimap.solutions.display import Sites
from chimap.solutions.scalings import Scaling


class PlotOptions(TypedDict, total=False):
    """The options of `Result.plot`."""

    dims: Dims
    scaling: Scaling
    show: Show | None
    size_by: SizeBy | None
    color_by: ColorBy
    top: int | None
    min_quality: float
    regions: Outlines | None
    sites: Sites
    title: str | None
    font_size: float | None


def selection_of(view: PlotOptions) -> Selection:
    """Those that choose and style the points."""
    chosen: dict[str, Any] = {own.name: view.get(own.name) for own in fields(Selection) if own.name in view}
    return Selection(**chosen)

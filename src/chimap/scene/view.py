"""One description of a view of the map, for Matplotlib, the page, the slide and the command line."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal, Protocol, Self, TypeAlias, TypedDict, cast

import numpy as np

from chimap.errors import InputError, check_choice, refuse_unused, unknown
from chimap.frames import FilePath
from chimap.inference.fitted import VariableFit
from chimap.labels import Labels, as_list, find, matching
from chimap.scene.fitted import fitted_layers
from chimap.scene.layers import ColorBy, Layer
from chimap.scene.maps import EMPTY, Outlines, arranged
from chimap.scene.marks import MapScene
from chimap.scene.selection import Dims, Selection, Show, SizeBy, emphasised, plane, select
from chimap.scene.styling import Styling, without_keys
from chimap.solutions import Solution
from chimap.solutions.display import Plane, Scaling, Sites, scaled
from chimap.summary.reading import Interpretation, reading

Size: TypeAlias = Literal["slide", "column", "page"] | tuple[float, float]


class Fit(Protocol):
    """What `fit_variables` returns."""

    @property
    def fit(self) -> VariableFit: ...


class MapOptions(TypedDict, total=False):
    """The options that say what a map shows and how it looks.

    Wherever an option names a label, it also takes a pattern in which * stands for any characters. If a row and a
    column share a label, put the side first, as in "rows: Brown".

    Attributes:
        show: Draw the "rows", the "columns", "both", or only the "supplementary" points. The default is both, but MCA
            and JCA draw only the categories.
        size_by: Let the area of a marker show the point's "mass", or its "contribution" to these dimensions.
        color_by: Colour the points by group. Give a Series or dict of groups by label. For individuals, the name of a
            variable will also do.
        top: Draw only this many points of each kind, choosing those that contribute most to these dimensions.
        min_quality: Draw only the points whose quality in these dimensions is at least this share, from 0 to 1.
        regions: Draw the confidence regions that `bootstrap` returned.
        fitted: Draw the variables that `fit_variables` returned. Numbers become arrows, and each level of a
            categorical variable is marked at its centre.
        regions_for: Draw the regions of only the "rows" or only the "columns".
        sites: Place the sites of a CCA at linear combinations of the constraints ("lc", the default), or at weighted
            averages of their species ("wa").
        focus: Turn the map so that the point with this label lies to the upper right.
        rotate: Turn the map anticlockwise by this many degrees, after any `focus`.
        colors: Give colours in a dict. A key is a label, a variable, an entry of the legend, or "rows" or "columns"
            for a whole side.
        rename: Give new names in a dict with the same keys as `colors`. An empty name removes a label.
        label_positions: Place labels by hand, with a dict that gives the x and y of the middle of each, in the units
            of the map.
        hide: Leave out the points of these entries of the legend.
        limits: Show only the part of the map between this left, right, bottom and top.
        title: Put this heading above the map. A slide has the main finding as its title by default, and none for "".
        axis_titles: Give a title for each axis, or False for none. In a title, {percent} stands for the percentage of
            the axis, and {usual} for its usual title.
        legend: Rename the entries of the legend, with a list of all the new names or a dict by their old names. False
            removes the legend.
        caption: Put this text in place of the usual caption. False removes the caption.
        font_size: Set the size of the labels, in points. By default it depends on how much room they have.
        size: Make the picture a "slide", a journal's "column" (85 mm wide) or "page" (170 mm wide), or give its width
            and height in mm.
        dpi: Set the dots per inch. The default is 200, or 600 for a column, a page or a TIFF file.
        grey: Use no colour, and tell groups apart by their shapes.
        template: Add the slide to a copy of this PowerPoint file, whose look it takes.
        view: Read these options from a .json file, such as the one that a report saves. Options that are given
            directly override those in the file.
    """

    show: Show | None
    size_by: SizeBy | None
    color_by: ColorBy
    top: int | None
    min_quality: float
    regions: Outlines | None
    fitted: Fit | None
    regions_for: Show
    sites: Sites
    focus: Hashable
    rotate: float
    colors: Mapping[Hashable, object]
    rename: Mapping[Hashable, str]
    label_positions: Mapping[Hashable, Sequence[float]]
    hide: Labels
    limits: Sequence[float]
    title: str | None
    axis_titles: Sequence[str] | Literal[False]
    legend: bool | Sequence[str] | Mapping[str, str]
    caption: str | bool
    font_size: float | None
    size: Size
    dpi: float
    grey: bool
    template: FilePath
    view: FilePath | None


class PlotOptions(MapOptions, total=False):
    """The options of a map, together with the `dims` and the `scaling` that `Result.plot` takes."""

    dims: Dims | None
    scaling: Scaling | None


def with_view_file(options: Mapping[str, Any], known: frozenset[str] = PlotOptions.__optional_keys__) -> Any:
    """The options that are set, over those of their `view` file."""
    for name in options.keys() - known:
        raise TypeError(f"unexpected keyword argument {name!r}")
    given = {name: value for name, value in options.items() if value is not None}
    if (path := given.pop("view", None)) is None:
        return given
    try:
        kept = json.loads(Path(path).read_bytes())
    except (OSError, ValueError, TypeError) as error:
        raise InputError("bad_view", path=str(path), reason=getattr(error, "strerror", None) or str(error)) from error
    if not isinstance(kept, dict):
        raise InputError("bad_view", path=str(path), reason="it holds no options by name")
    for name in kept.keys() - (known - {"regions", "fitted", "view"}):
        raise unknown("option of a view", name, sorted(known))
    return {name: value for name, value in kept.items() if value is not None} | given


def _filled(kind: Any, options: Mapping[str, Any]) -> Any:
    """A dataclass, from those of the options that are its fields."""
    return kind(**{own.name: options[own.name] for own in fields(kind) if own.name in options})


@dataclass(frozen=True, eq=False)
class MapView:
    """A solution as some options show it."""

    solution: Solution
    options: PlotOptions
    selection: Selection
    styling: Styling

    @classmethod
    def of(cls, solution: Solution, options: Mapping[str, Any], **selection: Any) -> Self:
        """`selection` holds what an output decides, such as whether it may show `individuals`."""
        options = with_view_file(options)
        check_choice("scaling", options.get("scaling", "symmetric"), solution.scalings)
        check_choice("regions_for", options.get("regions_for", "both"), ("both", "rows", "columns"))
        if "regions" not in options:
            refuse_unused("confidence regions", regions_for=options.get("regions_for"))
        for name, least, most in (("font_size", 1, 100), ("rotate", -3600, 3600), ("dpi", 20, 2400)):
            if name in options and not (isinstance(options[name], Real) and least <= options[name] <= most):
                raise InputError("out_of_range", option=name, least=least, most=most, value=options[name])
        chosen, styling = _filled(Selection, options | selection), _filled(Styling, options)
        return cls(solution, cast(PlotOptions, options), chosen, styling)

    @property
    def scaling(self) -> Scaling:
        return self.options.get("scaling") or self.solution.scalings[0]

    @cached_property
    def dims(self) -> list[int]:
        return plane(self.solution, self.options.get("dims", (1, 2)))  # type: ignore[arg-type]

    def plane(self, dims: list[int], scaling: Scaling) -> Plane:
        """Along one dimension, the focus lies to the right."""
        turn = 1 + 0j
        if "focus" in self.options and (place := complex(*self._focus(scaling)[dims])):
            turn = abs(place) / place * (1j**0.5 if dims[1:] else 1)
        if len(dims) == 1:
            refuse_unused("a map of two dimensions", rotate=self.options.get("rotate"))
        turn *= np.exp(1j * np.radians(self.options.get("rotate", 0)))
        return Plane(dims, complex(round(turn.real, 15), round(turn.imag, 15)))

    def _focus(self, scaling: Scaling) -> Any:
        label, every = self.options["focus"], []
        side, _, rest = str(label).partition(": ")
        for own in sorted(self.solution.point_sets(), key=lambda own: own.name != "rows"):
            labels = own.cloud.labels
            if not labels.is_unique or (self.solution.personal and own.name == "rows"):
                continue
            wanted = [label, rest] if side == ("rows", "columns")[own.side] else [label]
            if len(places := [at for at in find(labels, wanted) if at >= 0] or matching(labels, label)):
                return scaled(own.cloud, scaling, own.side)[places].mean(axis=0)
            every += labels[:5000].tolist()
        raise unknown("point", label, every)

    def layers(self, others: Sequence[list[int]] = ()) -> tuple[list[Layer], list[str]]:
        """With sentences on what they leave out. `others` are further planes that they must serve."""
        layers, remarks = select(self.solution, self.dims, self.selection, others)
        if (fitted := self.options.get("fitted")) is not None:
            if not hasattr(fitted, "fit"):
                raise InputError("foreign_fit")
            layers = [*layers, *fitted_layers(fitted.fit, self.solution, named=self.selection.individuals)]
            if self.options.get("sites") == "wa":
                remarks = [*remarks, "The variables were fitted to the LC scores, and not to the sites as drawn."]
        return self.styling.applied(layers, self.solution), remarks

    def scene(self) -> MapScene:
        """For a still picture. A page has all the points, and only opens with some of them out of sight."""
        if not self.dims:
            return EMPTY
        layers, remarks = self.layers()
        scene = self.arranged(without_keys(layers, as_list(self.options.get("hide"))), remarks, self.dims, self.scaling)
        if "limits" not in self.options:
            return scene
        try:
            corners = np.array(self.options["limits"], float).reshape(2, 2).T
        except (TypeError, ValueError):
            corners = np.zeros((2, 2))
        if not (np.isfinite(corners).all() and (corners[0] < corners[1]).all()):
            raise InputError("bad_limits", value=self.options["limits"])
        return scene.within(corners)

    def arranged(
        self, layers: list[Layer], remarks: list[str], dims: list[int], scaling: Scaling, *, regions: bool = True
    ) -> MapScene:
        """The titles of axes and the places of labels hold only for the view's own dimensions."""
        options, own, turned = self.options, dims == self.dims, self.plane(dims, scaling)
        layers = emphasised(layers, dims, self.selection.size_by)
        layers = layers if own and scaling == self.scaling else [replace(layer, pinned=None) for layer in layers]
        outlines = options.get("regions") if regions else None
        scene = arranged(self.solution, layers, remarks, turned, scaling, outlines, options.get("regions_for", "both"))
        if own and "axis_titles" in options:
            scene = replace(scene, axes=self._axis_titles(turned, scene.axes))
        if (caption := options.get("caption", True)) is not True:
            scene = replace(scene, caption=str(caption or ""), brief="", counts_unlabelled=False)
        return replace(scene, legend=self.styling.legend is not False)

    def _axis_titles(self, turned: Plane, usual: Sequence[str]) -> list[str]:
        given, shares = self.options["axis_titles"], turned.shares(self.solution.inertias()[0].shares)
        titles = [""] * len(shares) if given is False else [given] if isinstance(given, str) else given
        if not isinstance(titles, Sequence) or len(titles) != len(shares):
            raise InputError("bad_axis_titles", count=len(shares))
        return [
            str(own).replace("{percent}", f"{share:.1f}%").replace("{usual}", plain)
            for own, share, plain in zip(titles, shares, usual, strict=True)
        ]

    def reading(self) -> Interpretation:
        """With the left and right, and the names, of this view."""
        return reading(self.solution, self.plane(self.dims, self.scaling) if self.dims else None, self.styling.name)

"""A map as the native shapes and text of a PowerPoint slide. Lengths are in points, from the slide's top left."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cache
from typing import Any
from zipfile import BadZipFile

import numpy as np
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE, MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.exc import PythonPptxError
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsuri, qn
from pptx.util import Pt

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, refuse_unused
from chimap.files.output import atomic
from chimap.frames import FilePath
from chimap.render.label_plan import LONGEST_REMARK, LabelPlan, alignments, label_size, units_per_point
from chimap.render.paper import inches, scale_for
from chimap.scene.marks import MapScene
from chimap.scene.style import OUTLINES, RULE, STROKES, Key
from chimap.scene.view import MapView
from chimap.wording import printable

MOST_SHAPES = 1_500
"""The most unlabelled dots of one kind. Each is a shape, and editors grow slow with many."""
LEAST_FRAME = 20
_FURNITURE = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_NO_GUIDES = '<avLst/><gdLst/><ahLst/><cxnLst/><rect l="0" t="0" r="r" b="b"/>'
"""What PowerPoint itself writes before the path of a freeform shape."""


def write_slide(view: MapView, path: FilePath) -> None:
    """A deck of one slide, or the `template` with one more. Its title is by default the main finding."""
    options, template = view.options, view.options.get("template")
    refuse_unused("a picture of pixels", dpi=options.get("dpi"))
    with atomic(path, [*view.solution.inputs, *([os.fspath(template)] if template else [])]) as temporary:
        deck = _deck(view)
        title = options["title"] if "title" in options else view.reading().finding
        slide, area = _new_slide(deck, title, own=template is None)
        scale = scale_for(deck.slide_width.inches * deck.slide_height.inches)
        slide.shapes.turbo_add_enabled = True
        _draw(_Canvas(slide.shapes, scale), view.scene(), area / scale, options.get("font_size"))
        deck.save(str(temporary))


def _deck(view: MapView) -> Any:
    if (template := view.options.get("template")) is not None:
        refuse_unused("a slide with no `template`", size=view.options.get("size"))
        try:
            return Presentation(os.fspath(template))
        except (PythonPptxError, BadZipFile, OSError, KeyError, ValueError) as error:
            raise InputError("bad_template", path=os.path.basename(template)) from error
    deck = Presentation()
    size = inches(view.options.get("size", "slide"), lambda width: width)
    deck.slide_width, deck.slide_height = (Pt(72 * min(own, 56)) for own in size)
    for name in ("author", "last_modified_by", "comments", "title"):
        setattr(deck.core_properties, name, "")
    return deck


def _new_slide(deck: Any, title: str | None, *, own: bool) -> tuple[Any, Vector]:
    """In the plainest layout that has a title; and the left, top, right and bottom of the room under that title."""

    def clutter(layout: Any) -> tuple[bool, int]:
        kinds = [part.placeholder_format.type for part in layout.placeholders]
        return PP_PLACEHOLDER.TITLE not in kinds, sum(kind not in _FURNITURE for kind in kinds)

    slide = deck.slides.add_slide(layout := min(deck.slide_layouts, key=clutter))
    width, height, heading = deck.slide_width.pt, deck.slide_height.pt, slide.shapes.title
    feet = [part.top / Pt(1) for part in layout.placeholders if part.placeholder_format.type in _FURNITURE and not own]
    bottom = min([0.975 * height, *(y for y in feet if y > 0.8 * height)])
    area = np.array([0.035 * width, 0.04 * height, 0.965 * width, bottom])
    if heading is not None and title:
        heading.text = "\n".join(map(printable, str(title).splitlines()))
        if own:
            box = (*area[:2], area[2] - area[0], 0.09 * height)
            heading.left, heading.top, heading.width, heading.height = map(_length, box)
            heading.text_frame.margin_left = 0
            for paragraph in heading.text_frame.paragraphs:
                paragraph.alignment, paragraph.font.bold = PP_ALIGN.LEFT, True
            _set_size(heading, max(width * min(0.027, 1.7 / len(str(title)) ** 0.97), 1))
        else:
            _shrink_to_fit(heading, layout)
        area[1] = min((heading.top + heading.height) / Pt(1), 0.35 * height)
    for part in [part for part in slide.placeholders if not (title and part == heading)]:
        part.element.getparent().remove(part.element)
    return slide, area


def _set_size(heading: Any, size: float) -> None:
    for paragraph in heading.text_frame.paragraphs:
        for run in paragraph.runs:
            run.font.size = Pt(size)


def _shrink_to_fit(heading: Any, layout: Any) -> None:
    """A template's title is meant for a few words, and a whole sentence would run over the map."""
    of_title = './/p:sp[.//p:ph[@type="title" or @type="ctrTitle"]]//a:lvl1pPr/a:defRPr/@sz'
    master = layout.slide_master.element
    sizes = layout.element.xpath(of_title) + master.xpath(of_title) + master.xpath(".//p:titleStyle/a:lvl1pPr//@sz")
    size = usual = int(sizes[0]) / 100 if sizes else 44
    width, height = max(0.85 * heading.width / Pt(1), 1), heading.height / Pt(1)

    def lines() -> float:
        return float(sum(np.ceil(_width(own, size) / width) for own in heading.text.splitlines()))

    while size > 10 and lines() > max(height / (1.2 * size), 1):
        size -= 1
    if size < usual:
        _set_size(heading, size)


def _length(points: float) -> Any:
    return Pt(float(points))


@cache
def _width(line: str, size: float) -> float:
    """The font is the deck's own, and cannot be measured here. Few are wider than this."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    latin, font = "".join(own for own in line if own < "\u0590"), FontProperties(family="DejaVu Sans", size=size)
    measured, _, _ = text_to_path.get_text_width_height_descent(latin or " ", font, False)
    return 0.92 * measured + size * (len(line) - len(latin))


def _paint(fill: Any, colour: str | None, opacity: float = 1) -> None:
    """None is the deck's own colour of text."""
    fill.solid()
    if colour is None:
        fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_1
    else:
        fill.fore_color.rgb = RGBColor.from_string(colour[1:].upper())
    if opacity < 1:
        # The library has no member for opacity.
        value = fill.fore_color._xFill[0]
        value.append(value.makeelement(qn("a:alpha"), {"val": str(round(100_000 * opacity))}))


@dataclass(frozen=True)
class _Canvas:
    shapes: Any
    scale: float

    def _lengths(self, *points: float) -> list[Any]:
        return [_length(self.scale * own) for own in points]

    def _styled(self, shape: Any, name: str, colour: str, fill: float, stroke: float, width: float = 1) -> Any:
        """`fill` and `stroke` are opacities. A theme's shadows are not taken."""
        shape.name = printable(name)
        shape.element.remove(shape.element.find(qn("p:style")))
        if fill:
            _paint(shape.fill, colour, fill)
        if stroke:
            _paint(shape.line.fill, colour, stroke)
            shape.line.width = self._lengths(width)[0]
        return shape

    def _freeform(self, corners: Matrix, *, close: bool) -> Any:
        """The library's own builder searches the whole slide for each new shape's number, which takes minutes."""
        low, size = corners.min(axis=0), np.ptp(corners, axis=0)
        shape = self.shapes.add_shape(MSO_SHAPE.RECTANGLE, *self._lengths(*low, *size))
        first, *others = ('<pt x="{}" y="{}"/>'.format(*self._lengths(*own)) for own in corners - low)
        steps = f"<moveTo>{first}</moveTo>" + "".join(f"<lnTo>{own}</lnTo>" for own in others) + "<close/>" * close
        path = f'<pathLst><path w="{shape.width}" h="{shape.height}">{steps}</path></pathLst>'
        geometry = parse_xml(f'<custGeom xmlns="{nsuri("a")}">{_NO_GUIDES}{path}</custGeom>')
        shape.element.spPr.replace(shape.element.spPr.prstGeom, geometry)
        return shape

    def line(
        self, name: str, ends: Matrix, colour: str, width: float, opacity: float = 1, *, arrow: bool = False
    ) -> None:
        shape = self.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *self._lengths(*np.ravel(ends)))
        outline = self._styled(shape, name, colour, 0, opacity, width).line._get_or_add_ln()
        outline.extend([outline.makeelement(qn("a:tailEnd"), {"type": "triangle"})] * arrow)

    def curve(self, kind: str, corners: Matrix, colour: str) -> None:
        stroke = STROKES[kind]
        corners = corners[np.unique(np.linspace(0, len(corners) - 1, 80).round().astype(int))]
        shape = self._freeform(corners, close=bool(stroke.fill))
        self._styled(shape, kind.capitalize(), colour, stroke.fill, stroke.opacity, stroke.width)
        shape.line.dash_style = MSO_LINE.DASH if stroke.dashed else None

    def marker(self, name: str, place: Vector, key: Key, size: float, opacity: float = 1) -> None:
        if key.shape in OUTLINES:
            shape = self._freeform(place + size * np.array(OUTLINES[key.shape]) * (1, -1), close=True)
        else:
            shape = self.shapes.add_shape(MSO_SHAPE.OVAL, *self._lengths(*(place - size / 2), size, size))
        self._styled(shape, name, key.colour, opacity * (not key.hollow), opacity * key.hollow, 1.2)

    def text(
        self, words: str, box: Any, size: float, colour: str | None = None, end: int = 0, *, italic: bool | None = None
    ) -> Any:
        """In a box that is given by its left, top, width and height. `end` is 0, 1 or 2, as `alignments` gives."""
        shape = self.shapes.add_textbox(*self._lengths(*box))
        shape.name, frame = printable(words[:80]), shape.text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.word_wrap, frame.auto_size, frame.vertical_anchor = True, MSO_AUTO_SIZE.NONE, MSO_ANCHOR.MIDDLE
        frame.paragraphs[0].alignment = (PP_ALIGN.LEFT, PP_ALIGN.CENTER, PP_ALIGN.RIGHT)[end]
        run = frame.paragraphs[0].add_run()
        run.text = printable(words)
        run.font.size, run.font.italic = Pt(round(2 * size * self.scale) / 2), italic
        _paint(run.font.fill, colour)
        return shape


def _legend(canvas: _Canvas, keys: list[Key], area: Vector) -> float:
    """Draw the legend, and return the height at which it ends."""
    x, y = area[:2]
    for key in keys:
        width = 1.12 * _width(key.name, 12) + 4
        x, y = (area[0], y + 17) if x + width + 16 > area[2] and x > area[0] else (x, y)
        if key.shape == "arrow":
            canvas.line("Key", np.array([[x, y + 8], [x + 13, y + 8]]), key.colour, 1.2, arrow=True)
        else:
            canvas.marker("Key", np.array([x + 6, y + 8]), key, 8)
        canvas.text(key.name, (x + 16, y, width, 16), 12)
        x += width + 22
    return float(y + 22 * bool(keys))


def _apart(places: Matrix) -> Vector:
    """The positions of the dots to draw. Of too many, one stands for those that all but cover each other."""
    kept, step = np.arange(len(places)), 1.0
    while len(kept) > MOST_SHAPES:
        kept, step = np.unique((places // step) @ (1, 1j), return_index=True)[1], step * 1.3
    return kept


def _draw(canvas: _Canvas, scene: MapScene, area: Vector, font_size: float | None) -> None:
    if not scene.axes:
        canvas.text(" ".join(scene.caption.split()), (*area[:2], *(area[2:] - area[:2])), 16, end=1)
        return
    plan, (across, up) = LabelPlan(scene), [*scene.axes, ""][:2]
    words = scene.caption + f" {LONGEST_REMARK}" * scene.counts_unlabelled
    foot = 12.5 * np.ceil(1.03 * _width(words, 10) / (area[2] - area[0])) * bool(words)
    top = _legend(canvas, scene.keys, area)
    left, bottom = area[0] + 22 * bool(up), area[3] - foot - 4 - 22 * bool(across)
    frame, (low, high) = (area[2] - left, bottom - top), scene.extent
    if min(frame) < LEAST_FRAME:
        raise InputError("slide_too_small")
    units = units_per_point(high - low, np.array(frame), plan.level)

    def on_paper(places: Matrix) -> Matrix:
        return np.asarray((places - (low + high) / 2) / units + np.divide(frame, 2))

    def on_slide(paper: Matrix) -> Matrix:
        return np.asarray(paper * (1, -1) + (left, bottom))

    x, y = on_slide(on_paper(np.zeros(2)))
    if left < x < area[2]:
        canvas.line("Vertical axis", np.array([[x, top], [x, bottom]]), RULE, 0.9)
    if top < y < bottom and not plan.level:
        canvas.line("Horizontal axis", np.array([[left, y], [area[2], y]]), RULE, 0.9)
    if across:
        canvas.text(across, (left, bottom + 3, frame[0], 18), 12, end=1)
    if up:
        canvas.text(up, (area[0] + 9 - frame[1] / 2, top + frame[1] / 2 - 9, frame[1], 18), 12, end=1).rotation = -90
    for curve in scene.curves:
        canvas.curve(curve.kind, on_slide(on_paper(curve.xy)), curve.colour)
    for marks in scene.marks:
        layer, shafts = marks.layer, on_slide(on_paper(marks.shafts(plan.level)))
        for at, shaft in zip(np.flatnonzero(~layer.minor), shafts, strict=False):
            opacity = marks.opacity[at] * (0.9 if layer.role == "arrows" else 0.5)
            canvas.line(f"Arrow: {layer.shown[at]}", shaft, layer.colours[at], 1.2, opacity, arrow=True)
        dots = np.flatnonzero(layer.minor)
        for at in [*dots[_apart(on_paper(marks.xy[dots]))], *np.flatnonzero(~layer.minor & (layer.shapes != "arrow"))]:
            key = Key("", layer.colours[at], layer.shapes[at], layer.role == "supplementary")
            name = "Point" if layer.anonymous else f"Point: {layer.shown[at]}"
            canvas.marker(name, on_slide(on_paper(marks.xy[at])), key, layer.sizes[at], marks.opacity[at])
    size = font_size / canvas.scale if font_size else label_size(scene, frame, 8.5) + 0.5
    sizes = np.reshape([(_width(label.text, size), 1.1 * size) for label in plan.labels], (-1, 2))
    placement = plan.placed(frame, on_paper, sizes)
    ends = alignments(placement)
    for at in np.flatnonzero(placement.shown):
        label, box, end = plan.labels[at], placement.boxes[at], int(ends[at])
        if placement.led[at]:
            canvas.line(f"Leader: {label.text}", on_slide(placement.leaders[at].reshape(2, 2)), label.colour, 0.6, 0.6)
        # The box has room to spare at its free end, so that a wider font does not wrap.
        (x, y), spare = on_slide(box[[0, 3]]), 0.2 * sizes[at, 0]
        box = (x - spare * end / 2, y, sizes[at, 0] + spare, sizes[at, 1])
        canvas.text(label.text, box, size, label.colour, end, italic=label.italic)
    if words := f"{scene.caption} {plan.remark(frame, on_paper, placement) * scene.counts_unlabelled}".strip():
        canvas.text(words, (area[0], area[3] - foot, area[2] - area[0], foot), 10, "#76808a")

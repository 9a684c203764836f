"""The colours, shapes and short labels that every picture shares."""

import colorsys
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

from chimap.wording import printable, text

INK, MUTED, RULE, NEUTRAL = "#1f2933", "#59636e", "#c5cbd2", "#8a939d"
SIDES = ("#0064a8", "#c24e00")
"""Of rows and of columns."""
SUPPLEMENTARY = ("#007a5a", "#94408f")
PALETTE = (*SIDES, *SUPPLEMENTARY, "#a87a00", "#332288", "#2a93c2", "#882255", "#6b7500", "#444444")
"""After Okabe and Ito's and Tol's schemes for colour-blind readers, darkened so that text can take them."""

LONGEST = 60


def _polygon(radii: Sequence[float], corners: int, start: float = 90) -> list[tuple[float, float]]:
    angles = (math.radians(start + 360 * at / corners) for at in range(corners))
    return [(round(r * math.cos(a), 3), round(r * math.sin(a), 3)) for a, r in zip(angles, cycle(radii))]


_CROSS = [turn * corner for turn in (1, 1j, -1, -1j) for corner in (0.58 - 0.19j, 0.58 + 0.19j, 0.19 + 0.19j)]
OUTLINES = {
    "triangle": _polygon([0.64], 3),
    "square": _polygon([0.62], 4, 45),
    "inverted_triangle": _polygon([0.64], 3, -90),
    "plus": [(round(own.real, 3), round(own.imag, 3)) for own in _CROSS],
    "star": _polygon([0.72, 0.32], 10),
    "cross": [(round((own * 1j**0.5).real, 3), round((own * 1j**0.5).imag, 3)) for own in _CROSS],
    "left_triangle": _polygon([0.64], 3, 180),
    "right_triangle": _polygon([0.64], 3, 0),
    "diamond": _polygon([0.62], 4),
}
"""The corners of markers that look as large as a circle of diameter 1."""
SHAPES = ("triangle", "circle", *list(OUTLINES)[1:])
"""For groups, so that they differ in grey too."""


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str
    shape: str = "square"
    """A circle, one of the `OUTLINES`, or "arrow"."""
    hollow: bool = False


class Stroke(NamedTuple):
    """The look of a kind of line. `fill` is the opacity of what it encloses."""

    width: float
    opacity: float
    fill: float = 0.0
    dashed: bool = False


STROKES = {
    "chain": Stroke(1.2, 0.5),
    "trail": Stroke(0.9, 0.55),
    "move": Stroke(2.0, 1.0),
    "density": Stroke(0.6, 0.35, 0.13),
    "region": Stroke(0.7, 0.45, 0.07),
    "concentration": Stroke(1.6, 0.95, dashed=True),
    "interval": Stroke(2.0, 0.5),
    "stem": Stroke(0.8, 0.3),
    "guide": Stroke(0.9, 0.8),
}


def _one_line(label: object) -> str:
    return " ".join(printable(text(label)).split())


def short(label: object, most: int = LONGEST) -> str:
    """A label on one line. A long one loses its middle, since labels tend to differ at their ends."""
    line = _one_line(label)
    if len(line) <= most:
        return line
    tail = most // 3
    return f"{line[: most - tail - 1].rstrip()}…{line[-tail:].lstrip()}"


def distinct(labels: Iterable[object], most: int = LONGEST) -> list[str]:
    """Each label `short`. Those that would then be alike keep the part in which they differ."""
    lines = list(map(_one_line, labels))
    shown, alike = [short(line, most) for line in lines], dict[str, set[str]]()
    uses = Counter(shown)
    for line, own in zip(lines, shown, strict=True):
        if uses[own] > 1 and own != line:
            alike.setdefault(own, set()).add(line)
    for at, (line, own) in enumerate(zip(lines, shown, strict=True)):
        if len(others := alike.get(own, set())) > 1:
            shared = (
                next((k for k, pair in enumerate(zip(line, other, strict=False)) if pair[0] != pair[1]), len(other))
                for other in others - {line}
            )
            start = line.rfind(" ", 0, first := min(shared)) + 1
            start, head = start if first - start < most // 4 else first - 3, most // 3
            end = start + most - head - 2
            shown[at] = f"{line[:head].rstrip()}…{line[start:end].rstrip()}{'…' * (end < len(line))}"
    uses = Counter(shown)
    return [own if uses[own] == 1 else line for own, line in zip(shown, lines, strict=True)]


def lightness(colour: str) -> float:
    """From 0 for black to 1 for white."""
    red, green, blue = bytes.fromhex(colour[1:7])
    return (0.3 * red + 0.59 * green + 0.11 * blue) / 255


def in_grey(colour: str) -> str:
    """The grey that is as light, but that the colours of rows and of columns stay well apart."""
    return {SIDES[0]: "#000000", SIDES[1]: "#5c5c5c"}.get(colour) or "#" + f"{round(255 * lightness(colour)):02x}" * 3


def on_dark(colour: str) -> str:
    """A colour of the same hue that stands out from black as this one does from white."""
    hue, light, saturation = colorsys.rgb_to_hls(*(own / 255 for own in bytes.fromhex(colour[1:7])))
    return "#" + "".join(f"{round(255 * own):02x}" for own in colorsys.hls_to_rgb(hue, 1 - light, 0.85 * saturation))


def percent(share: float) -> str:
    """A percentage with one decimal, or with enough to tell it from 0."""
    return f"{share:.1f}%" if share >= 0.095 or share < 1e-4 else f"{share:.1g}%"


def ramp(count: int) -> list[str]:
    """Colours in an order that shows in lightness too, for more classes than a palette can tell apart."""
    stops = ((38, 38, 110), (0, 110, 170), (70, 175, 165), (190, 215, 140), (250, 225, 130))
    colours = []
    for at in range(count):
        low, share = divmod(at / max(count - 1, 1) * (len(stops) - 1.001), 1)
        pairs = zip(stops[int(low)], stops[int(low) + 1], strict=True)
        colours.append("#" + "".join(f"{round(a + share * (b - a)):02x}" for a, b in pairs))
    return colours


def group_colours(count: int) -> list[str]:
    """A colour for each group, dark enough for its label."""
    return list(PALETTE[:count]) if count <= len(PALETTE) else ramp(2 * count - count // 3)[:count]


def ink_on(colour: str) -> str:
    """The colour of text that can be read on a background."""
    return INK if lightness(colour) > 0.53 else "#ffffff"

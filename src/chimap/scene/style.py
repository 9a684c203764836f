"""The colours, shapes and short labels that every picture shares."""

from typing import NamedTuple

from chimap.wording import printable, text

INK, MUTED, RULE, NEUTRAL = "#1f2933", "#59636e", "#c5cbd2", "#8a939d"
SIDES = ("#0064a8", "#c24e00")
"""Of rows and of columns."""
SUPPLEMENTARY = ("#007a5a", "#94408f")
PALETTE = (*SIDES, *SUPPLEMENTARY, "#a87a00", "#332288", "#2a93c2", "#882255", "#6b7500", "#444444")
"""After Okabe and Ito's and Tol's schemes for colour-blind readers, darkened so that text can take them."""

LONGEST = 60


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str
    shape: str = "square"
    """A marker by its name in Bokeh, or "arrow"."""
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


def short(label: object, most: int = LONGEST) -> str:
    """A label on one line. A long one loses its middle, since labels tend to differ at their ends."""
    line = " ".join(printable(text(label)).split())
    if len(line) <= most:
        return line
    tail = most // 3
    return f"{line[: most - tail - 1].rstrip()}…{line[-tail:].lstrip()}"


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
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff"

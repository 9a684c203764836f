"""Seeded tables with long labels, and measurements of what Matplotlib drew."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from support import counts

from chimap.render.figure import Caption

AWKWARD = ["</script><b>x</b>", "=1+1", "$5 to $10", "@x", "_hidden", "$$y$$", "a & b"]
_PLACES = product(
    ["Northern", "Old Town", "Lake", "Royal", "Seaside", "Little"],
    ["Museum", "Gardens", "Market Hall", "Quay", "Theatre"],
)
_TRAITS = product(
    ["Good for", "Loved by", "Too far for", "Cheap for", "Unknown to"],
    ["families", "students", "older guests", "locals", "day trippers", "couples"],
)
PLACES, TRAITS = ([" ".join(words) for words in pairs] for pairs in (_PLACES, _TRAITS))


def attractions(height=25, width=30, seed=0):
    table = counts(height, width, seed, strength=0.3, mean=50)
    return table.set_axis(pd.Index(PLACES[:height], name="Place")).set_axis(
        pd.Index(TRAITS[:width], name="Trait"), axis=1
    )


def awkward(extra=()):
    labels = [*AWKWARD, *extra]
    return counts(len(labels), len(AWKWARD)).set_axis(pd.Index(labels, name="_$a$")).set_axis(AWKWARD, axis=1)


def labels(ax):
    """The text and the rendered box of each visible label."""
    ax.figure.canvas.draw()
    return [(text.get_text(), text.get_window_extent()) for text in ax.texts if text.get_visible()]


def markers(ax):
    return [part for part in ax.collections if isinstance(part, PathCollection)]


def places(ax):
    return np.vstack([np.asarray(part.get_offsets()) for part in markers(ax)])


def part(ax, gid):
    (found,) = (artist for artist in ax.collections if artist.get_gid() == gid)
    return found


def caption(ax):
    ax.figure.canvas.draw()
    (found,) = ax.findobj(Caption)
    return " ".join(found.text.get_text().split())


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def all_texts(ax):
    ax.figure.canvas.draw()
    return [text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text()]


def inside(box, frame):
    return frame.padded(0.5).contains(*box.p0) and frame.padded(0.5).contains(*box.p1)


def assert_clear(ax):
    """A plane has equal units, and no label touches another, a full-sized marker or the frame. Returns the labels."""
    found = labels(ax)
    (x0, y0), (x1, y1) = ax.transData.transform([(0, 0), (1, 1)])
    assert not ax.get_ylabel() or abs((x1 - x0) / (y1 - y0) - 1) < 1e-6
    assert not [(a, b) for (a, one), (b, other) in combinations(found, 2) if one.overlaps(other)]
    assert not [text for text, box in found if not inside(box, ax.bbox)]
    for dots in (dots for dots in markers(ax) if dots.get_zorder() >= 4):
        centres = ax.transData.transform(dots.get_offsets())
        radii = np.broadcast_to(np.sqrt(dots.get_sizes()) / 2 * ax.figure.dpi / 72, len(centres))
        boxes = [
            Bbox([centre - radius, centre + radius])
            for centre, radius in zip(centres, radii, strict=True)
            if radius > 2.8
        ]
        assert not [text for text, box in found if box.count_overlaps(boxes)]
    return [text for text, _ in found]


def assert_on_the_page(ax):
    ax.figure.canvas.draw()
    assert inside(ax.get_tightbbox(), ax.figure.bbox)

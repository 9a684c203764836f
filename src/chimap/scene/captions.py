"""What the axes of a map are called, and how to read it, for each method and scaling."""

import re
from collections.abc import Mapping

from chimap.scene.style import percent
from chimap.solutions import Solution
from chimap.solutions.display import PRINCIPAL, SCALINGS, Inertias, Plane, PointSet, Powers

NO_DIMENSIONS = "There are no dimensions to show:\nthe analysis found nothing to tell the points apart."

SCALING_NAMES = {
    "symmetric": "Symmetric map",
    "rowprincipal": "Row-principal map",
    "colprincipal": "Column-principal map",
    "symbiplot": "Symmetric biplot",
    "rowgab": "Gabriel's row biplot",
    "colgab": "Gabriel's column biplot",
    "rowgreen": "Row contribution biplot",
    "colgreen": "Column contribution biplot",
}
_UNITS = {
    Powers(1): "principal coordinates",
    Powers(0): "standard coordinates",
    Powers(0.5): "coordinates midway between standard and principal",
    Powers(0, 1): "standard coordinates times mass",
    Powers(0, 0.5): "standard coordinates times the root of mass",
}
_SINGULAR = {"categories": "a category", "species": "a species", "individuals": "an individual"}


def axis_titles(inertias: Inertias, plane: Plane) -> list[str]:
    """Each with the percentage that the summary tells users to read, and whose adjustment that is."""
    titles = []
    for axis, raw in enumerate(plane.shares(inertias.percentages)):
        dim, share = plane.nearest(axis), percent(raw)
        name = f"{inertias.kind} dimension {dim + 1}".strip().capitalize()
        name = f"{('Horizontal', 'Vertical')[axis]} axis" if plane.is_oblique else name
        if (rates := inertias.rates) is not None:
            rated = (min(plane.dims) if plane.is_oblique else dim) < len(rates)
            share = f"{percent(plane.shares(rates)[axis])} {inertias.adjustment}-adjusted, " * rated + f"{share} raw"
        elif inertias.adjustment:
            share += f" {inertias.adjustment}-adjusted"
        whole = " of all inertia" * (inertias.part is not None)
        if inertias.lengths is not None and not plane.is_oblique:
            name += f" ({inertias.lengths[dim]:.1f} SD long)"
        titles.append(f"{name} ({share}{whole})" if inertias.has_percentages else name)
    return titles


def joint_fit(inertias: Inertias) -> list[str]:
    """What stands for the percentages that dimensions lack where they are not nested."""
    count = len(inertias.eigenvalues)
    subject = "The dimension explains" if count == 1 else f"The {count} dimensions together explain"
    share = inertias.joint_share
    return [] if share is None else [f"{subject} {share:.1%} of the inertia between variables."]


def scaling_sentences(solution: Solution, scaling: str, sides: Mapping[int, PointSet], *, flat: bool) -> list[str]:
    """The name of the scaling, and how to read the active points of the `sides` that are shown."""
    if own := solution.map_caption():
        return re.split(r"(?<=\.) ", own)
    powers, nouns, close = SCALINGS[scaling], solution.nouns, {side: own.close for side, own in sides.items()}
    if len({powers[side] for side in sides}) == 1:
        units = f"{' and '.join(nouns[side] for side in sides)} in {_UNITS[powers[min(sides)]]}"
    else:
        units = ", ".join(f"{nouns[side]} in {_UNITS[powers[side]]}" for side in sides)
    sentences = [f"{SCALING_NAMES[scaling]}: {units}."]
    faithful = [side for side in sides if powers[side] == PRINCIPAL and close[side]]
    if len(faithful) == 2 and close[0] == close[1]:
        sentences.append(f"Points of one kind that lie close {close[0]}.")
    else:
        sentences += [f"Close {nouns[side]} {close[side]}." for side in faithful]
    if len(sides) == 2 and not sides[1].arrows:
        sentences.append(solution.between(scaling) or _between(solution, scaling, flat))
    return sentences


def _between(solution: Solution, scaling: str, flat: bool) -> str:
    row, column = (_SINGULAR.get(noun, f"a {noun[:-1]}") for noun in solution.nouns)
    if scaling == "symmetric" or solution.personal:
        cue = "sides of the origin" if flat else "directions from the origin"
        return f"Between {row} and {column}, read {cue}, not distances."
    point, axis = (column, row) if SCALINGS[scaling][1] == PRINCIPAL else (row, column)
    return f"The further {point} lies in the direction of {axis}, the more the two go together."


def arrow_reading(points: PointSet | None, stretch: float) -> str:
    """How to read the arrows of numeric variables."""
    scale = "" if stretch == 1 else f" (drawn at {stretch:g} times its length)"
    noun = "constraint" if points and points.explanatory else "variable"
    return f"An arrow{scale} points to higher values of its {noun}."

"""What the axes of a map are called, and how to read it, for each method and scaling."""

from __future__ import annotations

from chimap.methods.cca import CCASolution
from chimap.methods.jca import JCASolution
from chimap.methods.mca import MCASolution
from chimap.methods.scalings import PRINCIPAL, SCALINGS, Powers
from chimap.methods.solution import Solution
from chimap.scene.style import percent
from chimap.summary.surveys import adjusted_rates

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
_SURVEY = ("gave similar answers", "tend to go with the same answers")
_CLOSE = {
    "ca": ("have similar profiles", "have similar profiles"),
    "lra": ("have similar ratios", "have similar ratios"),
    "nsca": ("predict the columns alike", "gain and lose in the same rows"),
    "cca": ("are expected to hold similar species", "favour similar conditions"),
    "pca": ("have similar values", ""),
    "famd": ("have similar values and answers", "have similar members"),
    "mca": _SURVEY,
    "jca": _SURVEY,
}
_SINGULAR = {"categories": "a category", "species": "a species", "individuals": "an individual"}


def axis_title(solution: Solution, dim: int) -> str:
    """The dimension at a position, with the percentage that the summary tells users to read."""
    name, share = f"Dimension {dim + 1}", percent(solution.percentages[dim])
    if isinstance(solution, JCASolution):
        return name
    if isinstance(solution, CCASolution):
        return f"Constrained dimension {dim + 1} ({share} of all inertia)"
    if isinstance(solution, MCASolution):
        if rates := adjusted_rates(solution):
            share = f"{percent(rates[1][dim])} adjusted, {share} raw" if dim < len(rates[1]) else f"{share} raw"
        elif solution.inertia in ("benzecri", "greenacre"):
            share += " adjusted"
    return f"{name} ({share})"


def joint_fit(solution: Solution) -> list[str]:
    """What stands for the percentages that JCA's axes lack."""
    if not isinstance(solution, JCASolution):
        return []
    count = len(solution.eigenvalues)
    subject = "The dimension explains" if count == 1 else f"The {count} dimensions together explain"
    return [f"{subject} {solution.explained:.1%} of the inertia between variables."]


def reading(solution: Solution, scaling: str, sides: list[int], *, flat: bool, observed: bool = False) -> list[str]:
    """The name of the scaling and how to read the `sides` that are shown. `observed` is for CCA's WA scores."""
    powers, nouns, close = SCALINGS[scaling], solution.nouns, _CLOSE[solution.method]
    if observed:
        close = ("hold similar species", close[1])
    if len({powers[side] for side in sides}) == 1:
        units = f"{' and '.join(nouns[side] for side in sides)} in {_UNITS[powers[sides[0]]]}"
    else:
        units = ", ".join(f"{nouns[side]} in {_UNITS[powers[side]]}" for side in sides)
    sentences = [f"{SCALING_NAMES[scaling]}: {units}."]
    faithful = [side for side in sides if powers[side] == PRINCIPAL and close[side]]
    if len(faithful) == 2 and close[0] == close[1]:
        sentences.append(f"Points of one kind that lie close {close[0]}.")
    else:
        sentences += [f"Close {nouns[side]} {close[side]}." for side in faithful]
    if len(sides) == 2:
        sentences += _between(solution, scaling, flat)
    return sentences


def _between(solution: Solution, scaling: str, flat: bool) -> list[str]:
    powers = SCALINGS[scaling]
    row, column = (_SINGULAR.get(noun, f"a {noun[:-1]}") for noun in solution.nouns)
    if solution.method == "famd" and scaling == "symmetric":
        return ["Each category lies at the mean of its individuals."]
    if solution.method == "pca":
        return []
    if scaling == "symmetric" or solution.personal:
        cue = "sides of the origin" if flat else "directions from the origin"
        return [f"Between {row} and {column}, read {cue}, not distances."]
    point, axis = (column, row) if powers[1] == PRINCIPAL else (row, column)
    return [f"The further {point} lies in the direction of {axis}, the more the two go together."]


def arrow_reading(solution: Solution, stretch: float) -> str:
    """How to read the arrows of numeric variables."""
    noun = "constraint" if isinstance(solution, CCASolution) else "variable"
    scale = "" if stretch == 1 else f" (drawn at {stretch:g} times its length)"
    return f"An arrow{scale} points to higher values of its {noun}."

"""The eight ways to put rows and columns on one map, under the names of R's ca package."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from chimap.engine.arrays import Matrix
from chimap.engine.cloud import Cloud
from chimap.errors import check_choice

Scaling: TypeAlias = Literal[
    "symmetric", "rowprincipal", "colprincipal", "symbiplot", "rowgab", "colgab", "rowgreen", "colgreen"
]


class Powers(NamedTuple):
    """A side is drawn at its standard coordinates times these powers of the singular value and of its mass."""

    singular: float
    mass: float = 0


PRINCIPAL, STANDARD = Powers(1), Powers(0)
SCALINGS: dict[str, tuple[Powers, Powers]] = {
    "symmetric": (PRINCIPAL, PRINCIPAL),
    "rowprincipal": (PRINCIPAL, STANDARD),
    "colprincipal": (STANDARD, PRINCIPAL),
    "symbiplot": (Powers(0.5), Powers(0.5)),
    "rowgab": (PRINCIPAL, Powers(0, 1)),
    "colgab": (Powers(0, 1), PRINCIPAL),
    "rowgreen": (PRINCIPAL, Powers(0, 0.5)),
    "colgreen": (Powers(0, 0.5), PRINCIPAL),
}


def scaled(cloud: Cloud, scaling: str, side: int, typical_mass: float = 1.0) -> Matrix:
    """The coordinates of rows (side 0) or columns (side 1). Points with no mass are given `typical_mass`."""
    check_choice("scaling", scaling, SCALINGS)
    powers = SCALINGS[scaling][side]
    masses = typical_mass if cloud.masses is None else cloud.masses[:, None]
    coordinates: Matrix = cloud.coordinates * cloud.eigenvalues ** ((powers.singular - 1) / 2)
    return coordinates * masses**powers.mass if powers.mass else coordinates

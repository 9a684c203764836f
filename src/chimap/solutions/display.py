"""What a method shows. The summary, the pictures and the exports are built from these alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import CategoryCloud, Cloud, Matrix, Vector, dimension_index
from chimap.errors import check_choice
from chimap.labels import object_index
from chimap.records.variables import Variable, offsets_of

Role: TypeAlias = Literal["active", "passive", "supplementary", "means"]
Sites: TypeAlias = Literal["lc", "wa"]
Arrows: TypeAlias = Literal["coordinates", "correlations", "biplot"]
Scaling: TypeAlias = Literal[
    "symmetric", "rowprincipal", "colprincipal", "symbiplot", "rowgab", "colgab", "rowgreen", "colgreen"
]
"""The eight ways to put rows and columns on one map, under the names of R's ca package."""


class Trails(NamedTuple):
    """The paths of rows through successive steps, such as the waves of a survey."""

    steps: Vector
    """Each point's place among the `names`."""
    origins: Vector
    """The step from which its row came by more than chance, or -1."""
    names: pd.Index


@dataclass(frozen=True, eq=False)
class PointSet:
    """A cloud, with the part that it plays."""

    name: str
    """Of its sheet in a workbook, and its key in JSON."""
    title: str
    cloud: Cloud
    side: int = 1
    """0 if it is scaled like the rows, and 1 if like the columns."""
    role: Role = "active"
    close: str = ""
    """What it means that two of these points lie close, such as "have similar profiles"."""
    arrows: Arrows | None = None
    """For numeric variables: whether they are scaled like other points, not at all, or against the columns."""
    drawn: bool | Vector = True
    """Whether the map shows it, or a mask of the points that it shows."""
    listed: bool = True
    """Whether the summary prints it."""
    explanatory: bool = False
    """Whether it is on the map whichever side is shown."""
    trails: Trails | None = None
    """For points that are labelled by a row and a step of its trail."""

    @property
    def at_correlations(self) -> bool:
        return self.arrows in ("correlations", "biplot")


@dataclass(frozen=True, eq=False)
class Inertias:
    """A series of eigenvalues, and how to read them."""

    eigenvalues: Vector
    total: float
    title: str = "Principal inertias (eigenvalues)"
    kind: str = ""
    """Where there are several series: "constrained", "unconstrained"."""
    part: float | None = None
    """What the whole series sums to, where that is only a part of the total."""
    adjustment: str = ""
    """Whose adjustment the eigenvalues carry, or the `rates` if there are any."""
    rates: Vector | None = None
    """Adjusted percentages to read in place of the raw ones. They may be fewer."""
    joint_share: float | None = None
    """For dimensions that are not nested, and so have no percentage each: the share that they explain together."""
    footnote: str = ""
    lengths: Vector | None = None
    """For dimensions that are gradients, and share out no inertia: how many standard deviations long each is."""

    @property
    def has_percentages(self) -> bool:
        return self.joint_share is None and self.lengths is None

    @property
    def percentages(self) -> Vector:
        return 100 * self.eigenvalues / (self.total or 1.0)

    @property
    def is_adjusted(self) -> bool:
        """Whether `shares` are adjusted ones."""
        return bool(self.adjustment) and (self.rates is None or len(self.rates) > 0)

    @property
    def shares(self) -> Vector:
        """The percentages to read."""
        return self.rates if self.rates is not None and self.is_adjusted else self.percentages


class Plane(NamedTuple):
    """One or two dimensions, by position, as a map shows them."""

    dims: list[int]
    turn: complex = 1
    """Of length 1: what a point x + iy is multiplied by."""

    @property
    def axes(self) -> Matrix:
        """A column for each axis of the map, which holds its part of each dimension."""
        cos, sin = self.turn.real, self.turn.imag
        return np.array([[cos, sin], [-sin, cos]])[: len(self.dims), : len(self.dims)]

    @property
    def is_oblique(self) -> bool:
        """Whether an axis of the map is no single dimension."""
        return bool(abs(self.turn.real * self.turn.imag) > 1e-12)

    def of(self, cloud: Cloud) -> Matrix:
        return np.asarray(cloud.coordinates[:, self.dims] @ self.axes)

    def shares(self, percentages: Vector) -> Vector:
        """Of each axis. Dimensions are uncorrelated, so inertias add by their squared cosines."""
        padded = np.append(percentages, np.zeros(max(self.dims) + 1))
        return np.asarray(padded[self.dims] @ self.axes**2)

    def nearest(self, axis: int) -> int:
        """The dimension that an axis follows most closely."""
        return self.dims[int(abs(self.axes[:, axis]).argmax())]


@dataclass(frozen=True, eq=False)
class SideMap:
    """A further map of a method's own. Its points are drawn at their principal coordinates."""

    title: str
    sets: Sequence[PointSet]
    inertias: Inertias
    caption: str
    spokes: bool = False
    """Whether a line joins each point of the first set to the point in the same place of each other set."""


class ValueTable(NamedTuple):
    """Further numbers to export. With a title, the columns are dimensions and the summary prints them too."""

    name: str
    frame: pd.DataFrame
    title: str = ""
    prefix: str = ""
    """For the exported names of the columns."""


@dataclass(frozen=True, eq=False)
class Association:
    """What the reading in sentences needs to know beside the points."""

    subject: str
    case: str = "counted case"
    """The noun for one of the cases."""
    test: str = ""
    """Words that follow the p-value."""
    strength: str = ""
    inertia: str = ""
    """What the percentages are of, if not of what sets the rows apart."""
    remark: str = ""
    """A sentence on how much the whole analysis can show."""
    arch: Literal["gradient", "scale"] | None = None
    """What it means if dimension 2 is a curve of dimension 1, where it may be."""
    testable: bool = False
    """Whether the method has a test of its dimensions."""
    pairings: bool = True
    """Whether the map is of the pairings in the data, so that the strongest belong in its reading."""
    of_map: bool = True
    """Whether the overall test is of what the map shows, and so supports its first dimension."""
    judged: Cloud | None = None
    """The columns whose quality is judged, if not those of the map."""
    quality_scale: float = 1.0
    """What the bound on a readable quality is multiplied by."""


@dataclass(frozen=True, eq=False)
class Factors:
    """The categorical variables that describe the individuals. The active ones come first."""

    variables: tuple[Variable, ...]
    shares: Vector
    """Of the cases, for each category."""
    active_count: int
    means: CategoryCloud | None
    """Each category at the mean standard coordinates of its members."""
    passive: Vector | bool = False

    @property
    def names(self) -> pd.Index:
        return object_index([variable.name for variable in self.variables], "variable")

    @property
    def offsets(self) -> Vector:
        return offsets_of(self.variables)

    @property
    def roles(self) -> Vector:
        """Of each category."""
        own = np.arange(len(self.shares)) < self.offsets[self.active_count]
        return np.where(own, np.where(self.passive, "passive", "active"), "supplementary")

    @property
    def eta2(self) -> pd.DataFrame:
        """For each variable: the share of each dimension's variance that lies between its levels."""
        assert self.means is not None
        values = np.add.reduceat(self.shares[:, None] * self.means.coordinates**2, self.offsets[:-1])
        return pd.DataFrame(values, self.names, dimension_index(values.shape[1]))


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

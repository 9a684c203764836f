"""Individuals in summary: where most of them lie, and the spread of each group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from chimap.engine import Cloud, Matrix, Vector
from chimap.solutions import LEAST_PEOPLE

_ANGLES = np.linspace(0, 2 * np.pi, 121)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
HELD = (0.9, 0.6, 0.3)
"""The share of the individuals inside each contour."""
_SPREAD = "the spread of its members, not confidence"
_CONCENTRATION = (
    f"Bars are concentration intervals, two standard deviations either side of each group's mean: they show {_SPREAD}.",
    f"Concentration ellipses each hold about 86% of a normally spread group: they show {_SPREAD} regions for its mean.",
)
_DENSITY = "Single individuals are not shown: the shaded areas hold about 90%, 60% and 30% of them."


@dataclass(frozen=True, eq=False)
class Crowd:
    """Individuals in principal coordinates. Dimensions are given by position."""

    cloud: Cloud
    people: Vector
    """How many stand behind each point."""
    members: Sequence[Vector]
    """The positions of those in each group that is shown."""
    ellipses: bool
    hidden: bool
    """Whether the individuals are not drawn, so that contours stand in for them."""
    _contours: dict[tuple[int, ...], list[Matrix]] = field(default_factory=dict)

    def means(self) -> Matrix:
        masses, points = self.cloud.mass.to_numpy(), self.cloud.coordinates
        return np.reshape([masses[at] @ points[at] / masses[at].sum() for at in self.members], (-1, points.shape[1]))

    def concentrations(self, dims: list[int]) -> Iterator[Matrix]:
        """Each group's ellipse of two standard deviations; along one dimension, the ends of that interval."""
        for at, centre in zip(self.members, self.means()[:, dims], strict=True):
            departures, masses = self.cloud.coordinates[at][:, dims] - centre, self.cloud.mass.to_numpy()[at]
            variances, axes = np.linalg.eigh(departures.T * masses @ departures / masses.sum())
            radii = 2 * np.sqrt(np.maximum(variances, 0))
            yield centre + (CIRCLE if len(dims) == 2 else np.array([[-1], [1]])) * radii @ axes.T

    def contours(self, dims: list[int]) -> list[Matrix]:
        """Closed curves of a smoothed density. No curve encloses so few people that it would show where they are."""
        if tuple(dims) not in self._contours:
            self._contours[tuple(dims)] = list(_contours(self.cloud, self.people, dims))
        return self._contours[tuple(dims)]

    def sentences(self, dims: list[int]) -> list[str]:
        spread = bool(self.members) and (self.ellipses or (self.hidden and len(dims) == 1))
        return [_DENSITY] * (self.hidden and len(dims) == 2) + [_CONCENTRATION[len(dims) - 1]] * spread


def _contours(cloud: Cloud, people: Vector, dims: list[int]) -> Iterator[Matrix]:
    from contourpy import contour_generator
    from scipy import ndimage

    # The grid depends on no single individual. A cell is a third of Scott's bandwidth, in standard deviations.
    cell = max(people.sum() ** (-1 / 6), 0.2) / 3
    half = int(6 / cell)
    places = tuple(np.clip(np.rint(cloud.standard_coordinates[:, dims] / cell).astype(int), -half, half).T + half + 12)
    masses = np.zeros((2 * half + 25,) * 2)
    np.add.at(masses, places, cloud.mass.to_numpy())
    density = ndimage.gaussian_filter(masses, 3)
    heights = np.sort(density, axis=None)[::-1]
    for level in heights[np.searchsorted(heights.cumsum(), np.array(HELD) * heights.sum())]:
        islands, count = ndimage.label(density >= level)
        crowded = np.bincount(islands[places], people, count + 1) >= LEAST_PEOPLE
        inside = ndimage.binary_fill_holes(crowded[islands] & (islands > 0))
        kept = np.where(inside, np.maximum(density, 1.001 * level), np.minimum(density, 0.999 * level))
        for line in contour_generator(z=kept.T).lines(level):
            yield (np.asarray(line) - half - 12) * cell * np.sqrt(cloud.eigenvalues[dims])

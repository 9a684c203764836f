"""The dimensions of a DCA, by the description of Hill and Gauch (1980) and of Hill's (1979) manual.

Each is the leading eigenvector of reciprocal averaging, with the sites' scores freed of any trend along the earlier
dimensions. It is then stretched piece by piece, until species turn over at one rate along it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chimap.engine import Compressed, Matrix, Vector
from chimap.tables import Table

NEGLIGIBLE, DISJOINT = 1e-9, 0.999
"""Eigenvalues: one below the first is no dimension, and one above the second has no turnover to measure."""


class Gradient(NamedTuple):
    value: float
    """The eigenvalue of the detrending step."""
    sites: Vector
    species: Vector


@dataclass(frozen=True, eq=False)
class Community:
    """A table of sites by species, as the shares of each site."""

    profiles: Compressed | Matrix
    site_masses: Vector
    species_masses: Vector

    @classmethod
    def of(cls, table: Table) -> Community:
        from scipy import sparse

        values, scale = table.cells.values, 1 / table.row_sums
        if table.filled > 0.4 * np.prod(table.shape) or np.prod(table.shape) < 10_000:
            return cls(table.cells.block(slice(0, len(scale))) * scale[:, None], table.row_masses, table.column_masses)
        if isinstance(values, np.ndarray):
            places = np.flatnonzero(values != 0)
            pointers = np.searchsorted(places, np.arange(len(values) + 1) * values.shape[1]).astype(np.int32)
            values = sparse.csr_array(
                (values.ravel()[places], (places % values.shape[1]).astype(np.int32), pointers), table.shape
            )
        values = values.tocsr()
        shares = values.data * np.repeat(scale, np.diff(values.indptr))
        profiles = sparse.csr_array((shares, values.indices, values.indptr), table.shape)
        return cls(profiles, table.row_masses, table.column_masses)

    @cached_property
    def freedom(self) -> Vector:
        """What a site's variance is divided by to be unbiased: 1 less the sum of its squared shares."""
        return np.maximum(1 - np.asarray((self.profiles**2).sum(axis=1)), 1e-4)

    def at_sites(self, species: Vector) -> tuple[Vector, Vector]:
        """The mean and the variance of the species' scores at each site."""
        means, squares = (self.profiles @ own for own in (species, species**2))
        return means, np.maximum(squares - means**2, 0)


def _segments(scores: Vector, count: int) -> Vector:
    """Which of so many equal parts of their range each score is in."""
    low = scores.min()
    return np.minimum(((scores - low) * (count / (scores.max() - low))).astype(np.intp), count - 1)


class Detrending:
    """Takes from scores their running mean along an earlier dimension."""

    def __init__(self, scores: Vector, masses: Vector, segments: int) -> None:
        self.segments, self.masses = _segments(scores, segments), masses
        # Three segments make a block, and each segment lies in three blocks, whose means are averaged.
        blocks = abs(np.subtract.outer(np.arange(-1, segments + 1), np.arange(segments))) <= 1
        held = blocks @ np.bincount(self.segments, masses, segments)
        self.smoother = blocks.T / (3 * np.where(held > 0, held, 1)) @ blocks

    def __call__(self, scores: Vector) -> Vector:
        sums = np.bincount(self.segments, self.masses * scores, len(self.smoother))
        return np.asarray(scores - (self.smoother @ sums).take(self.segments))


def _leading(community: Community, earlier: list[Detrending]) -> tuple[float, Vector]:
    """The eigenvalue, and the scores of the species. Detrending there and back again keeps the operator symmetric."""
    masses, roots, profiles = community.site_masses, np.sqrt(community.species_masses), community.profiles
    steps, transposed = [*earlier, *earlier[-2::-1]], profiles.T

    def average(vector: Vector) -> Vector:
        sites = profiles @ (vector / roots)
        sites -= masses @ sites
        for step in steps:
            sites = step(sites)
        return np.asarray(transposed @ (masses * sites) / roots)

    value, vector = _largest_pair(average, len(roots))
    return value, vector / roots


def _largest_pair(times: Callable[[Vector], Vector], size: int) -> tuple[float, Vector]:
    """The largest eigenvalue of a symmetric operator, and its vector."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    if size < 25:
        values, vectors = np.linalg.eigh(np.array([times(own) for own in np.eye(size)]))
        return float(values[-1]), vectors[:, -1]
    # Adding the identity keeps the solver going where nothing is left.
    operator = LinearOperator((size, size), lambda own: times(own) + own, dtype=float)
    values, vectors = eigsh(operator, 1, which="LA", v0=np.random.default_rng(0).normal(size=size), tol=1e-9)
    return float(values[0] - 1), vectors[:, 0]


def _smoothed(values: Vector) -> Vector:
    """By running means with the weights 1, 2 and 1, three more times after no segment is empty any longer.

    The first two segments are not looked at: the published scores of the dune meadows need that.
    """
    calm = 0
    for _ in range(50):
        calm = calm + 1 if (values[2:] > 0).all() else 0
        values = np.convolve(np.concatenate([values[:1], values, values[-1:]]), (0.25, 0.5, 0.25), "valid")
        if calm == 3:
            break
    return values


def _local_variances(community: Community, sites: Vector, variances: Vector, count: int) -> Vector:
    """Of the species' scores within sites, in each of so many segments."""
    segments = _segments(sites, count)
    spread, freedom = (_smoothed(np.bincount(segments, own, count) - 1e-20) for own in (variances, community.freedom))
    return np.asarray(spread / freedom)


def _in_deviations(community: Community, species: Vector) -> tuple[Vector, Vector, Vector]:
    """Species, sites and their variances, with the first site at 0 and an average variance of 1 within sites."""
    sites, variances = community.at_sites(species)
    unit = np.sqrt(_local_variances(community, sites, variances, 20).mean())
    return (species - sites.min()) / unit, (sites - sites.min()) / unit, variances / unit**2


def _rescaled(community: Community, species: Vector) -> Vector:
    """One cycle: segments in which species vary little within sites are widened, and the others narrowed."""
    species, sites, variances = _in_deviations(community, species)
    length = sites.max()
    count = int(np.clip(int(5 * length) + 1, 10, 45))
    widths = 1 / np.sqrt(0.2 / length + _local_variances(community, sites, variances, count))
    widths *= length / widths.sum()
    along = species * (count / length)
    segments = np.clip(along, 0, count - 1).astype(np.intp)
    return np.asarray((widths.cumsum() - widths)[segments] + widths[segments] * (along - segments))


def gradients(community: Community, count: int, segments: int, cycles: int) -> Iterator[Gradient]:
    """As many of the first dimensions as there are. Scores are centred on the sites' weighted mean."""
    earlier: list[Detrending] = []
    masses = community.site_masses
    for _ in range(count):
        value, species = _leading(community, earlier)
        if value < NEGLIGIBLE:
            return
        species = species * (-1 if -species.min() > species.max() else 1)
        sites, variances = community.at_sites(species)
        if cycles and value <= DISJOINT:
            for _ in range(cycles):
                species = _rescaled(community, species)
            species, sites, _ = _in_deviations(community, species)
        else:
            unit = np.sqrt(masses @ variances if value <= DISJOINT else community.species_masses @ species**2)
            species, sites = species / unit, sites / unit
        earlier.append(Detrending(sites, masses, segments))
        yield Gradient(value, sites - masses @ sites, species - masses @ sites)

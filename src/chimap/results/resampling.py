"""How far to trust a map: the members that resample, and the result of `bootstrap`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from chimap.engine import Components, Matrix, dimension_index, dimension_positions
from chimap.errors import InputError, check_whole, warn
from chimap.inference.associations import associations
from chimap.inference.bootstrap import LEAST_RESAMPLES
from chimap.inference.dimensions import real_dimensions, test_dimensions
from chimap.inference.influence import influence
from chimap.inference.refits import Refit
from chimap.labels import Side, side_number
from chimap.layout import Section
from chimap.notes import Note
from chimap.results.base import Result
from chimap.results.findings import Finding, FindingOptions, TestResult
from chimap.scene.view import PlotOptions
from chimap.solutions import Scaling
from chimap.summary.findings import (
    association_sections,
    dimension_test_sections,
    influence_section,
    region_caption,
    region_sections,
)

if TYPE_CHECKING:
    from chimap.inference.bootstrap import Regions


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Finding):
    """The result of `bootstrap`. To draw it, give it as `regions` to `plot` or `report` of the result that made it."""

    _regions: Regions
    name = "bootstrap"

    @property
    def level(self) -> float:
        """The share of samples in which a region should hold its point."""
        return self._regions.level

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on regions that deserve care."""
        return self._regions.notes

    @property
    def caption(self) -> str:
        """A caption for a map, which says what the regions mean."""
        return region_caption(self._regions)

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Each `eigenvalue`, with the `low` and `high` ends of an interval for its value in the population."""
        values = self._regions.eigenvalues
        return pd.DataFrame(values, dimension_index(len(values)), ["eigenvalue", "low", "high"], copy=True)

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's coordinates and their intervals, as `principal_1`, `low_1`, `high_1`, `principal_2` and so on.

        Supplementary rows come last. It is empty if the rows are the sampling units, as the individuals of an MCA are.
        """
        return self._frame("rows")

    @property
    def columns(self) -> pd.DataFrame:
        """The same for the columns, including passive and supplementary ones."""
        return self._frame("columns")

    def _frame(self, side: Side) -> pd.DataFrame:
        if not (located := self._on_map(side, range(1, len(self._regions.eigenvalues) + 1), "symmetric")):
            return pd.DataFrame()
        labels, centres, covariances = located
        margins, ends = self._regions.margins(covariances), {"principal": 0, "low": -1, "high": 1}
        columns = {
            f"{name}_{dim + 1}": centres[:, dim] + sign * margins[:, dim]
            for dim in range(centres.shape[1])
            for name, sign in ends.items()
        }
        return pd.DataFrame(columns, labels)

    def _on_map(self, side: Side, dims: Iterable[int], scaling: str) -> tuple[pd.Index, Matrix, Matrix] | None:
        axis, count = side_number("side", side), len(self._regions.eigenvalues)
        chosen = dimension_positions(dims, len((self._regions.sides[1] or self._regions.sides[0])[0].cloud.eigenvalues))
        if max(chosen) >= count:
            raise InputError("regions_too_few", count=count, dim=max(chosen) + 1)
        return self._regions.on_map(axis, chosen, scaling) if self._regions.sides[axis] else None

    def outlines(
        self, side: Side, dims: tuple[int, int] = (1, 2), scaling: Scaling = "symmetric"
    ) -> dict[Hashable, Matrix]:
        """Return the ellipse of each of the "rows" or "columns" as a closed curve, in the units of the map."""
        if len(dims) != 2:
            raise InputError("outline_dims", dims=tuple(dims))
        if not (located := self._on_map(side, dims, scaling)):
            return {}
        labels, centres, covariances = located
        return dict(zip(labels, centres[:, None] + self._regions.curves(covariances), strict=True))

    def intervals(
        self, side: Side, dim: int = 1, scaling: Scaling = "symmetric"
    ) -> dict[Hashable, tuple[float, float]]:
        """Return the interval of each of the "rows" or "columns" on one dimension, in the units of the map."""
        if not (located := self._on_map(side, [dim], scaling)):
            return {}
        labels, centres, covariances = located
        pairs = zip(labels, centres[:, 0].tolist(), self._regions.margins(covariances)[:, 0].tolist(), strict=True)
        return {label: (centre - margin, centre + margin) for label, centre, margin in pairs}

    def sections(self) -> list[Section]:
        return region_sections(self._regions)

    def _parts(self, rows: bool) -> dict[str, object]:
        regions = self._regions
        figures = {"n": regions.n, "seed": regions.seed, "level": self.level, "eigenvalues": self.eigenvalues}
        notes = [note if rows else note.anonymous() for note in self.notes]
        return {**figures, "rows": self.rows if rows else pd.DataFrame(), "columns": self.columns, "notes": notes}

    def marks(self, rows: bool) -> PlotOptions:
        return {"regions": self}


class Resampling(Result):
    """The members that say how far to trust a map. The results of `ca`, `waves` and `mca` have them."""

    _offers = ("test_dimensions", "bootstrap", "influence", "associations", *Result._offers)

    def _refit(self) -> Refit:
        raise NotImplementedError

    def test_dimensions(self, n: int = 999, seed: int = 0) -> pd.DataFrame:
        """Test which dimensions are more than noise, and return each one's `eigenvalue`, `percentage` and `p_value`.

        Each test allows for the earlier dimensions being real, and p-values never fall from one to the next.

        Args:
            n: How many times to simulate the noise. The smallest possible p-value is 1 / (n + 1).
        """
        return test_dimensions(self._refit(), n, seed)

    def _real_dimensions(self) -> int | None:
        try:
            return real_dimensions(self._refit())
        except InputError:  # Without a sample size or the data, there is no test.
            return None

    def bootstrap(
        self, n: int = 1000, seed: int = 0, level: float = 0.95, *, n_components: Components = None
    ) -> Bootstrap:
        """Find confidence regions for the points and intervals for the eigenvalues, as a `Bootstrap`.

        A region says where the point's profile in the population may lie on this map.

        Args:
            n: How many times to resample the sampling units.
            level: The share of samples in which a region should hold its point.
            n_components: How many dimensions get regions, or "all". By default, up to 5 do.
        """
        from chimap.inference.bootstrap import bootstrap

        regions = bootstrap(self._refit(), n, seed, level, n_components)
        warn(regions.notes)
        return Bootstrap(regions)

    def influence(self, dims: Iterable[int] | None = None, *, max_points: int = 50) -> pd.DataFrame:
        """Leave out each point in turn, and list how far the plane turns, most influential first.

        The frame gives each `point` with its `side` and `mass`, its largest `contribution` to one of the dimensions,
        the `angle` of the turn in degrees, and the relative `inertia_change` of the plane. A category is left out by
        making it passive.

        Args:
            dims: The dimensions that span the plane. The default is the first two.
            max_points: How many rows, and how many columns, to try. Those that contribute most are chosen.
        """
        return influence(self._refit(), dims, max_points)

    def associations(self, dims: Iterable[int] | None = None, *, max_points: int = 300) -> pd.DataFrame:
        """Check the map against the data for each pair of a row and a column, strongest first.

        In an MCA, the pairs are of categories. The frame gives the `row` and `column`, the `observed` and `expected`
        counts, their `ratio`, the `adjusted_residual`, the `implied_ratio` that the plane shows, and whether the plane
        is `misleading`.

        Args:
            dims: The dimensions that span the plane. The default is the first two.
            max_points: How many rows, and how many columns, to pair. Those that contribute most are chosen.
        """
        return associations(self._solution, self._refit().singular_values, dims, max_points)

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        seed, of_rows = asked.get("seed", 0), self._solution.nouns[0][:-1]
        if "test_dimensions" in asked:
            frame = self.test_dimensions(seed=seed)
            yield TestResult("test_dimensions", frame, dimension_test_sections(frame))
        if "bootstrap" in asked:
            check_whole("bootstrap", asked["bootstrap"], LEAST_RESAMPLES)
            yield self.bootstrap(asked["bootstrap"], seed, n_components=max(5, *dims) if dims else None)
        if "influence" in asked:
            frame = self.influence(dims)
            sides = frame.groupby("side", sort=False)
            sections = [influence_section(lines, str(noun), private=noun == of_rows) for noun, lines in sides]
            yield TestResult("influence", frame, sections, (frame["side"] == of_rows).to_numpy())
        if "associations" in asked:
            frame, private = self.associations(dims), not self._solution.personal
            yield TestResult("associations", frame, association_sections(frame, private=private), private)
        yield from super()._findings(asked, dims)

"""How far to trust a map."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from chimap.engine.axes import Components
from chimap.errors import warn
from chimap.inference.associations import associations
from chimap.inference.designs import design_of
from chimap.inference.dimensions import test_dimensions
from chimap.inference.influence import influence
from chimap.inference.refits import Refit
from chimap.results.base import Result
from chimap.results.bootstrap import Bootstrap
from chimap.results.findings import Finding, FindingOptions, TestResult
from chimap.summary.findings import association_sections, dimension_test_sections, influence_section


class Resampling(Result):
    """For a method that can be refitted under other weights."""

    _offers = ("test_dimensions", "bootstrap", "influence", "associations", *Result._offers, "seed")

    def _refit(self) -> Refit:
        raise NotImplementedError

    def test_dimensions(self, n: int = 999, seed: int = 0) -> pd.DataFrame:
        """Test which dimensions are more than noise: `eigenvalue`, `percentage` and `p_value` for each.

        Each test allows for the earlier dimensions being real, and p-values never fall from one to the next.

        Args:
            n: How many times to simulate the noise. The least p-value is 1 / (n + 1).
            seed: The same seed gives the same result, whatever the number of threads.
        """
        refit = self._refit()
        return test_dimensions(design_of(refit.observations, "A test of the dimensions"), refit, n, seed)

    def bootstrap(
        self, n: int = 1000, seed: int = 0, level: float = 0.95, *, n_components: Components = None
    ) -> Bootstrap:
        """Find confidence regions for the points, to draw with `plot(regions=...)`, and intervals for eigenvalues.

        A region says where the point's profile in the population may lie on this map.

        Args:
            n: How many times to resample the cases of the table, or the respondents with their weights.
            seed: The same seed gives the same result, whatever the number of threads.
            level: The share of samples in which a region should hold its point.
            n_components: How many dimensions get regions, or "all". By default, up to 5.
        """
        from chimap.inference.bootstrap import bootstrap

        refit = self._refit()
        regions = bootstrap(design_of(refit.observations, "The bootstrap"), refit, n, seed, level, n_components)
        warn(regions.notes)
        return Bootstrap(regions)

    def influence(self, dims: Iterable[int] | None = None, *, max_points: int = 50) -> pd.DataFrame:
        """Leave out each point in turn, and list how far the plane turns, most influential first.

        The columns are `side`, `point`, `mass`, the largest `contribution` to one of the dimensions, the `angle` in
        degrees, and the relative `inertia_change` of the plane. A category is left out by making it passive.

        Args:
            dims: The dimensions that span the plane. By default, the first two.
            max_points: How many points of each side to try: those that contribute most.
        """
        return influence(self._refit(), dims, max_points)

    def associations(self, dims: Iterable[int] | None = None, *, max_points: int = 300) -> pd.DataFrame:
        """Check the map against the data, pair by pair, strongest first. In an MCA, the pairs are of categories.

        The columns are `row`, `column`, `observed`, `expected`, their `ratio`, the `adjusted_residual`, the
        `implied_ratio` of the plane, and whether the plane is `misleading`.

        Args:
            dims: The dimensions that span the plane. By default, the first two.
            max_points: How many points of each side to pair: those that contribute most.
        """
        return associations(self._solution, self._refit().singular_values, dims, max_points)

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        seed, of_rows = asked.get("seed", 0), self._solution.nouns[0][:-1]
        if "test_dimensions" in asked:
            frame = self.test_dimensions(seed=seed)
            yield TestResult("test_dimensions", frame, dimension_test_sections(frame))
        if "bootstrap" in asked:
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

"""What a CA or an MCA means, and how far to trust it. Each method loads its code when it is first called."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, TypeVar

import pandas as pd

from chimap.engine.axes import Components
from chimap.errors import warn
from chimap.methods.ca import CASolution
from chimap.methods.mca import MCASolution
from chimap.results.core import Core

if TYPE_CHECKING:
    from chimap.results.clusters import Clusters
    from chimap.results.findings import Bootstrap, Description

C = TypeVar("C", bound=CASolution | MCASolution, covariant=True)


class Inference(Core[C]):
    """Resampling, description and clusters."""

    def test_dimensions(self, n: int = 999, seed: int = 0) -> pd.DataFrame:
        """Test which dimensions are more than noise: `eigenvalue`, `percentage` and `p_value` for each.

        Each test allows for the earlier dimensions being real, and p-values never fall from one to the next.

        Args:
            n: How many times to simulate the noise. The least p-value is 1 / (n + 1).
            seed: The same seed gives the same result, whatever the number of threads.
        """
        from chimap.inference.dimensions import test_dimensions

        return test_dimensions(self._solution, n, seed)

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
        from chimap.results.findings import Bootstrap

        regions = bootstrap(self._solution, n, seed, level, n_components)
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
        from chimap.inference.influence import influence

        return influence(self._solution, dims, max_points)

    def describe(self, dim: int = 1) -> Description:
        """List what characterises a dimension, strongest first.

        An MCA gives `variables`, `categories` and `numeric`. A CA gives `rows` and `columns`.
        """
        from chimap.inference.describe import describe
        from chimap.results.findings import Description

        frames = describe(self._solution, dim)
        return Description(int(dim), frames)

    def associations(self, dims: Iterable[int] | None = None, *, max_points: int = 300) -> pd.DataFrame:
        """Check the map against the data, pair by pair, strongest first. In an MCA, the pairs are of categories.

        The columns are `row`, `column`, `observed`, `expected`, their `ratio`, the `adjusted_residual`, the
        `implied_ratio` of the plane, and whether the plane is `misleading`.

        Args:
            dims: The dimensions that span the plane. By default, the first two.
            max_points: How many points of each side to pair: those that contribute most.
        """
        from chimap.inference.associations import associations

        return associations(self._solution, dims, max_points)

    def cluster(
        self, n_clusters: int | None = None, *, of: Literal["rows", "columns"] = "rows", n_components: Components = None
    ) -> Clusters:
        """Group points by Ward's method, with their masses and chi-square distances.

        Args:
            n_clusters: Where to cut the tree. By default, at the number that it suggests.
            of: "rows" for rows or individuals, "columns" for columns or categories.
            n_components: Measure distances in only so many dimensions. By default, in all that were kept.
        """
        from chimap.inference.clusters import cluster
        from chimap.results.clusters import Clusters

        found = cluster(self._solution, n_clusters, of, n_components)
        warn(found.notes)
        return Clusters(found, self._solution)

"""The result of `cluster`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix
from chimap.engine.cloud import dimension_index
from chimap.labels import Side
from chimap.layout import Section
from chimap.methods.solution import Solution
from chimap.results.findings import Finding
from chimap.results.pictures import Pictures
from chimap.summary.inference import cluster_sections
from chimap.summary.sheets import MOST_ROWS, plain
from chimap.wording import plural, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chimap.inference.clusters import Clustering


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Finding):
    """Clusters, numbered from 1 along dimension 1. V-tests and p-values of active data only rank."""

    _found: Clustering
    _solution: Solution

    @property
    def n_clusters(self) -> int:
        """How many there are."""
        return len(self._found.masses)

    @property
    def suggested(self) -> int:
        """The number, from 2 to 10, after which the gain from one more cluster falls most steeply."""
        return self._found.suggested

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was approximated or left out."""
        return self._found.notes

    @property
    def labels(self) -> pd.Series:
        """The cluster of each point."""
        return pd.Series(self._found.leaf_clusters[self._found.leaves], self._found.labels.view(), name="cluster")

    @property
    def inertia_gains(self) -> pd.Series:
        """The inertia that passes from within to between clusters on going up to each number of them."""
        gains = self._found.linkage[::-1, 2]
        return pd.Series(gains, pd.RangeIndex(2, len(gains) + 2, name="clusters"), name="inertia_gain", copy=True)

    @property
    def masses(self) -> pd.Series:
        """The sum of the masses in each cluster."""
        return pd.Series(self._found.masses, self._numbers, name="mass", copy=True)

    @property
    def centroids(self) -> pd.DataFrame:
        """In principal coordinates."""
        centroids = self._found.centroids
        return pd.DataFrame(centroids, self._numbers, dimension_index(centroids.shape[1]), copy=True)

    @property
    def v_test(self) -> pd.DataFrame:
        """Positive where a cluster has more than its share of a category, or of a line of the table's other side.

        A supplementary number is listed as `(variable, "(mean)")`.
        """
        return self._by_trait(self._found.traits.v_tests)

    @property
    def p_value(self) -> pd.DataFrame:
        """Two-sided, for `v_test`. NaN where the number of cases is not known."""
        from scipy.special import ndtr

        return self._by_trait(ndtr(-abs(self._found.traits.v_tests)) * (2 if self._found.counted else np.nan))

    @property
    def profiles(self) -> pd.DataFrame:
        """For each line of `v_test`: its share of each cluster's cases, or its mean there."""
        return self._by_trait(self._found.traits.inside)

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.n_clusters + 1, name="cluster")

    def _by_trait(self, values: Matrix) -> pd.DataFrame:
        return pd.DataFrame(values, self._found.traits.labels.view(), self._numbers, copy=True)

    def plot(self, dims: tuple[int, int] = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the clustered points on the map, in the colour of their cluster."""
        side: Side = "columns" if self._found.side else "rows"
        return Pictures(self._solution).plot(
            dims, ax=ax, show=side, color_by=self.labels.rename("Cluster"), title=title
        )

    def plot_dendrogram(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the tree and its cut."""
        from chimap.render.dendrogram import draw_dendrogram

        found = self._found
        _, firsts, sizes = np.unique(found.leaves, return_index=True, return_counts=True)
        names = [
            text(label) if size == 1 else f"({plural(size, 'point')})"
            for label, size in zip(found.labels[firsts], sizes, strict=True)
        ]
        return draw_dendrogram(found.linkage, names, self.n_clusters, found.leaf_clusters, ax, title)

    def sections(self) -> list[Section]:
        return cluster_sections(self._found)

    def to_dict(self) -> dict[str, Any]:
        """Every figure, table and note, in the types of JSON. `labels` is None for more than 100,000 points."""
        names = ("n_clusters", "suggested", "centroids", "profiles", "v_test", "p_value", "notes")
        return {name: plain(getattr(self, name)) for name in names} | {
            "masses": self.masses.tolist(),
            "inertia_gains": self.inertia_gains.tolist(),
            "labels": plain(self.labels.to_frame()) if len(self._found.labels) <= MOST_ROWS else None,
        }

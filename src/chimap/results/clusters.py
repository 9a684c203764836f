"""The result of `cluster`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, dimension_index
from chimap.errors import InputError
from chimap.frames import Data
from chimap.layout import Section
from chimap.notes import Note
from chimap.records.survey import Unseen
from chimap.results.findings import Finding
from chimap.scene.view import MapView, PlotOptions
from chimap.solutions import Solution
from chimap.summary.clusters import cluster_sections, portrait, typical_answers
from chimap.summary.sheets import MOST_ROWS, plain
from chimap.wording import plural, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from chimap.inference.clusters import Clustering


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Finding):
    """The result of `cluster`. Clusters are numbered from 1, in their order along dimension 1.

    The v-tests and p-values of active data only rank what describes a cluster, and test nothing.
    """

    _clustering: Clustering
    _solution: Solution
    name = "cluster"

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self._clustering.masses)

    @property
    def suggested(self) -> int:
        """The number of clusters, from 2 to 10, after which the gain from one more falls most steeply."""
        return self._clustering.suggested

    @property
    def labels(self) -> pd.Series:
        """The cluster of each point."""
        tree = self._clustering
        return pd.Series(tree.groups, tree.labels.view(), name="cluster", copy=True)

    @property
    def portraits(self) -> pd.Series:
        """A sentence on what sets each cluster apart."""
        return pd.Series(
            [portrait(self._clustering, at) for at in range(self.n_clusters)], self._numbers, name="portrait"
        )

    @property
    def typical(self) -> pd.DataFrame:
        """The commonest answer to each active question in each cluster of individuals."""
        answers = {at + 1: dict(typical_answers(self._clustering.traits, at)) for at in range(self.n_clusters)}
        frame, factors = pd.DataFrame(answers, columns=self._numbers, dtype=object), self._solution.factors
        known = factors.names if factors and not self._clustering.side else frame.index[:0]
        return frame.reindex(known[known.isin(frame.index)])

    @property
    def inertia_gains(self) -> pd.Series:
        """The inertia that passes from within the clusters to between them, on going up to each number of clusters."""
        gains = self._clustering.linkage[::-1, 2]
        return pd.Series(gains, pd.RangeIndex(2, len(gains) + 2, name="clusters"), name="inertia_gain", copy=True)

    @property
    def masses(self) -> pd.Series:
        """The sum of the masses in each cluster."""
        return pd.Series(self._clustering.masses, self._numbers, name="mass", copy=True)

    @property
    def centroids(self) -> pd.DataFrame:
        """The centre of each cluster, in principal coordinates."""
        centroids = self._clustering.centroids
        return pd.DataFrame(centroids, self._numbers, dimension_index(centroids.shape[1]), copy=True)

    @property
    def v_test(self) -> pd.DataFrame:
        """The v-test of each category, or each line of the table's other side, in each cluster.

        It is positive if the cluster has more than its share. A numeric variable is listed as `(variable, "(mean)")`.
        """
        return self._by_trait(self._clustering.traits.v_tests)

    @property
    def p_value(self) -> pd.DataFrame:
        """The two-sided p-value of each v-test. It is NaN if the number of cases is not known."""
        from scipy.special import ndtr

        return self._by_trait(ndtr(-abs(self._clustering.traits.v_tests)) * (2 if self._clustering.counted else np.nan))

    @property
    def profiles(self) -> pd.DataFrame:
        """The share of each cluster's cases that each line of `v_test` has, or a number's mean in the cluster."""
        return self._by_trait(self._clustering.traits.inside)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on what was approximated or left out."""
        return self._clustering.notes

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.n_clusters + 1, name="cluster")

    def _by_trait(self, values: Matrix) -> pd.DataFrame:
        return pd.DataFrame(values, self._clustering.traits.labels.view(), self._numbers, copy=True)

    def assign(self, new: Data, *, unseen: Unseen | None = None, row_labels: Hashable | None = None) -> pd.Series:
        """Find the cluster of each row in `new`. A row that was clustered keeps its own, and others get the nearest.

        The arguments are as in `project_rows`. This works only for clusters of rows.
        """
        if self._clustering.side:
            raise InputError("clusters_of_columns")
        return self._kept(self._solution).assign(new, unseen, row_labels)

    def _kept(self, solution: Solution) -> Solution:
        tree = self._clustering
        if tree.side:
            return solution
        if not np.array_equal(solution.columns.coordinates, self._solution.columns.coordinates):
            raise InputError("foreign_clusters")
        centres = Cloud(
            self._numbers, tree.centroids, solution.eigenvalues[: tree.centroids.shape[1]], None, tree.masses
        )
        told = [
            own for own, shown in zip(self.portraits, tree.shareable, strict=True) if shown or not solution.personal
        ]
        return replace(solution, segments=centres, segment_strays=tree.strays, portraits=tuple(told))

    def plot(self, dims: tuple[int, int] = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the clustered points on the map, in the colour of their cluster."""
        from chimap.render.maps import draw_view

        options = {"show": ("rows", "columns")[self._clustering.side], "dims": dims, "title": title}
        return draw_view(MapView.of(self._solution, {**options, **self.marks(True)}), ax)

    def plot_dendrogram(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the tree, and where it was cut."""
        from chimap.render.charts import draw_dendrogram

        tree = self._clustering
        _, firsts, sizes = np.unique(tree.leaves, return_index=True, return_counts=True)
        names = [
            text(label) if size == 1 else f"({plural(size, 'point')})"
            for label, size in zip(tree.labels[firsts], sizes, strict=True)
        ]
        return draw_dendrogram(tree.linkage, names, self.n_clusters, tree.leaf_clusters, ax, title)

    def sections(self) -> list[Section]:
        return cluster_sections(self._clustering, self._solution.personal)

    def _parts(self, rows: bool) -> dict[str, object]:
        parts: dict[str, object] = {"n_clusters": self.n_clusters, "suggested": self.suggested, "notes": self.notes}
        parts |= {"masses": self.masses.tolist(), "inertia_gains": self.inertia_gains.tolist()}
        parts["labels"] = self.labels.to_frame() if rows or self._clustering.side else None
        # The columns of a table are described by its rows.
        shown, traits = self._clustering.shareable | rows, rows or self._solution.personal or not self._clustering.side
        frames = {name: getattr(self, name).loc[:, shown] for name in ("profiles", "v_test", "p_value") if traits}
        frames |= {"portraits": self.portraits[shown].to_frame()} if traits else {}
        frames |= {"typical": typical.loc[:, shown]} if len(typical := self.typical) else {}
        return {**parts, "centroids": self.centroids[shown], **frames}

    def to_dict(self, *, individuals: bool | None = None) -> dict[str, Any]:
        """Return every figure, table and note, in the types of JSON.

        `labels` is None if there are more than 100,000 points, or if individuals are withheld. Withholding them also
        leaves out the figures of small clusters.
        """
        parts = self._parts(self._solution.shares_rows(individuals))
        return dict(plain(parts if len(self._clustering.labels) <= MOST_ROWS else parts | {"labels": None}))

    def _marks_map(self, show: str | None) -> bool:
        return show in (None, "both", ("rows", "columns")[self._clustering.side])

    def marks(self, rows: bool) -> PlotOptions:
        return {"color_by": self.labels.rename("Cluster")} if rows or self._clustering.side else {}

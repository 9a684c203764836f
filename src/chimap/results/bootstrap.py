"""The result of `bootstrap`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from chimap.engine.arrays import Matrix
from chimap.engine.cloud import dimension_index, dimension_positions
from chimap.errors import InputError
from chimap.labels import Side, side_number
from chimap.layout import Section
from chimap.notes import Note
from chimap.results.findings import Finding
from chimap.scene.maps import PlotOptions
from chimap.solutions.display import Scaling
from chimap.summary.findings import region_caption, region_sections

if TYPE_CHECKING:
    from chimap.inference.bootstrap import Regions


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Finding):
    """Confidence regions and intervals. Give it as `regions` to `plot` or `report` of the result that made it."""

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
        """What the regions mean, for a map."""
        return region_caption(self._regions)

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Each `eigenvalue`, with the `low` and `high` ends of an interval for that of the population."""
        values = self._regions.eigenvalues
        return pd.DataFrame(values, dimension_index(len(values)), ["eigenvalue", "low", "high"], copy=True)

    @property
    def rows(self) -> pd.DataFrame:
        """`principal_1`, `low_1`, `high_1`, `principal_2`, ... It is empty for the individuals of an MCA."""
        return self._frame("rows")

    @property
    def columns(self) -> pd.DataFrame:
        """As `rows`. In an MCA it holds passive and supplementary categories too."""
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
        chosen = dimension_positions(dims, len(self._regions.sides[1][0].cloud.eigenvalues))
        if max(chosen) >= count:
            raise InputError("regions_too_few", count=count, dim=max(chosen) + 1)
        return self._regions.on_map(axis, chosen, scaling) if self._regions.sides[axis] else None

    def outlines(
        self, side: Side, dims: tuple[int, int] = (1, 2), scaling: Scaling = "symmetric"
    ) -> dict[Hashable, Matrix]:
        """Each point's ellipse as a closed curve, in the units of the map."""
        if len(dims) != 2:
            raise InputError("outline_dims", dims=tuple(dims))
        if not (located := self._on_map(side, dims, scaling)):
            return {}
        labels, centres, covariances = located
        return dict(zip(labels, centres[:, None] + self._regions.curves(covariances), strict=True))

    def intervals(
        self, side: Side, dim: int = 1, scaling: Scaling = "symmetric"
    ) -> dict[Hashable, tuple[float, float]]:
        """Each point's interval on one dimension, in the units of the map."""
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

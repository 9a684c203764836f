"""The results of `bootstrap` and `describe`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from chimap.engine.arrays import Matrix
from chimap.engine.cloud import dimension_index, dimension_positions
from chimap.errors import InputError, check_choice
from chimap.labels import Side
from chimap.layout import Section, Summary
from chimap.methods.scalings import Scaling
from chimap.summary.inference import description_sections, region_caption, region_sections
from chimap.summary.sheets import plain
from chimap.wording import plural

if TYPE_CHECKING:
    from chimap.inference.bootstrap import Regions


class Finding(ABC):
    """Something found about an analysis. Print it for a summary."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The summary, in the form that `report` takes as `extra`."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Every figure, table and note, in the types of JSON."""

    def __repr__(self) -> str:
        return str(Summary(self.sections()))

    def _repr_html_(self) -> str:
        return Summary(self.sections())._repr_html_()


@dataclass(frozen=True, eq=False, repr=False)
class Description(Finding):
    """What characterises a dimension, strongest first. P-values of active variables only rank them."""

    dim: int
    _frames: dict[str, pd.DataFrame]

    def _frame(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            raise AttributeError(f"This description has no {name}. It has {', '.join(self._frames)}.")
        return self._frames[name].copy()

    @property
    def variables(self) -> pd.DataFrame:
        """In an MCA: `eta2`, the `p_value` of its F test, and the `role`."""
        return self._frame("variables")

    @property
    def categories(self) -> pd.DataFrame:
        """In an MCA: `estimate`, `v_test`, `p_value` and `role`.

        The estimate is the mean coordinate of the members, less the plain mean of those of the variable's levels.
        """
        return self._frame("categories")

    @property
    def numeric(self) -> pd.DataFrame:
        """In an MCA: the `correlation` of each supplementary number, and its `p_value`."""
        return self._frame("numeric")

    @property
    def rows(self) -> pd.DataFrame:
        """In a CA: those that contribute at least the average, and the `side` on which they lie."""
        return self._frame("rows")

    @property
    def columns(self) -> pd.DataFrame:
        """In a CA: as `rows`."""
        return self._frame("columns")

    def sections(self) -> list[Section]:
        return description_sections(self.dim, self._frames)

    def to_dict(self) -> dict[str, Any]:
        return {"dimension": self.dim} | {name: plain(frame) for name, frame in self._frames.items()}


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Finding):
    """Confidence regions and intervals. Give it as `regions` to `plot` or `report` of the result that made it."""

    _regions: Regions

    @property
    def level(self) -> float:
        """The share of samples in which a region should hold its point."""
        return self._regions.level

    @property
    def notes(self) -> tuple[str, ...]:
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
        if not (found := self._on_map(side, range(1, len(self._regions.eigenvalues) + 1), "symmetric")):
            return pd.DataFrame()
        labels, centres, covariances = found
        margins, ends = self._regions.margins(covariances), {"principal": 0, "low": -1, "high": 1}
        columns = {
            f"{name}_{dim + 1}": centres[:, dim] + sign * margins[:, dim]
            for dim in range(centres.shape[1])
            for name, sign in ends.items()
        }
        return pd.DataFrame(columns, labels)

    def _on_map(self, side: Side, dims: Iterable[int], scaling: str) -> tuple[pd.Index, Matrix, Matrix] | None:
        check_choice("side", side, ("rows", "columns"))
        axis, count = int(side == "columns"), len(self._regions.eigenvalues)
        chosen = dimension_positions(dims, len(self._regions.sides[1][0].cloud.eigenvalues))
        if max(chosen) >= count:
            raise InputError(
                f"These regions cover {plural(count, 'dimension')}. For dimension {max(chosen) + 1}, "
                "raise n_components in bootstrap."
            )
        return self._regions.on_map(axis, chosen, scaling) if self._regions.sides[axis] else None

    def outlines(
        self, side: Side, dims: tuple[int, int] = (1, 2), scaling: Scaling = "symmetric"
    ) -> dict[Hashable, Matrix]:
        """Each point's ellipse as a closed curve, in the units of the map."""
        if len(dims) != 2:
            raise InputError(f"An outline needs two dimensions, not {tuple(dims)}. For one, ask for intervals.")
        if not (found := self._on_map(side, dims, scaling)):
            return {}
        labels, centres, covariances = found
        return dict(zip(labels, centres[:, None] + self._regions.curves(covariances), strict=True))

    def intervals(
        self, side: Side, dim: int = 1, scaling: Scaling = "symmetric"
    ) -> dict[Hashable, tuple[float, float]]:
        """Each point's interval on one dimension, in the units of the map."""
        if not (found := self._on_map(side, [dim], scaling)):
            return {}
        labels, centres, covariances = found
        pairs = zip(labels, centres[:, 0].tolist(), self._regions.margins(covariances)[:, 0].tolist(), strict=True)
        return {label: (centre - margin, centre + margin) for label, centre, margin in pairs}

    def sections(self) -> list[Section]:
        return region_sections(self._regions)

    def to_dict(self) -> dict[str, Any]:
        names = ("level", "eigenvalues", "rows", "columns", "notes")
        return {"n": self._regions.n, "seed": self._regions.seed} | {name: plain(getattr(self, name)) for name in names}

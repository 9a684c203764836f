"""Points in the principal dimensions: rows, columns, categories and supplementary points alike."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector, largest, ratio
from chimap.errors import InputError
from chimap.wording import for_console, plural


def dimension_index(count: int) -> pd.Index:
    """The labels of dimensions, which are numbered from 1."""
    return pd.RangeIndex(1, count + 1, name="dimension")


def dimension_positions(dims: int | Iterable[int], kept: int) -> list[int]:
    """Check dimension numbers and turn them into array positions."""
    numbers = list(dims) if isinstance(dims, Iterable) and not isinstance(dims, str) else [dims]
    for number in numbers:
        if not isinstance(number, Integral) or not 1 <= int(number) <= kept:
            raise InputError("no_such_dimension", number=number, kept=kept)
    if len(set(numbers)) < len(numbers):
        raise InputError("repeated_dimension", numbers=tuple(numbers))
    return [int(number) - 1 for number in numbers]


def chosen_dimensions(dims: int | Iterable[int] | None, kept: int) -> list[int]:
    """The positions of `dims`. None stands for the first two, or as many as there are."""
    return list(range(min(2, kept))) if dims is None else dimension_positions(dims, kept)


@dataclass(frozen=True, eq=False, repr=False)
class Cloud:
    """A set of labelled points in the dimensions of an analysis, such as its rows or its columns.

    Each frame has a line for each point and a column for each dimension, numbered from 1. Frames and series are
    copies, so editing one does not change the result. Asking for something that the points lack, such as the mass of
    a supplementary point, raises an `AttributeError`.
    """

    kind: ClassVar[str] = "points"

    labels: pd.Index
    """The labels of the points are the index of every frame and series."""
    coordinates: Matrix
    eigenvalues: Vector
    squared_distances: Vector | None = None
    masses: Vector | None = None
    """None for points that took no part in the analysis."""
    qualities: Vector | None = None
    """For dimensions that are not nested: the quality of each point in all of them together."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                value.flags.writeable = False

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @classmethod
    def empty(cls, eigenvalues: Vector) -> Self:
        """No points."""
        return cls(pd.RangeIndex(0), np.empty((0, len(eigenvalues))), eigenvalues, np.empty(0))

    @classmethod
    def join(cls, clouds: list[Self]) -> Self:
        """Clouds of the same kind, one after another."""
        if len(clouds) == 1:
            return clouds[0]
        stacked = {name: np.concatenate([getattr(cloud, name) for cloud in clouds]) for name in clouds[0]._per_point()}
        labels = clouds[0].labels.append([cloud.labels for cloud in clouds[1:]])
        return replace(clouds[0], labels=labels, **cast(dict[str, Any], stacked))

    def _per_point(self) -> list[str]:
        names = (field.name for field in fields(self) if field.name not in ("labels", "eigenvalues"))
        return [name for name in names if getattr(self, name) is not None]

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, which: Vector | slice) -> Self:
        """The points at some positions, or under a mask."""
        kept = {name: getattr(self, name)[which] for name in self._per_point()}
        return replace(self, labels=self.labels[which], **kept)

    def flipped(self, signs: Vector) -> Self:
        """The same points with each dimension multiplied by its sign."""
        return replace(self, coordinates=self.coordinates * signs[: len(self.eigenvalues)])

    @property
    def mass(self) -> pd.Series:
        """A point's mass is its weight in the analysis."""
        return self._series(self._masses, "mass")

    @property
    def distance(self) -> pd.Series:
        """A point's distance from the centre is measured in the full space, however few dimensions are kept."""
        return self._series(np.sqrt(self._squared_distances), "distance")

    @property
    def inertia(self) -> pd.Series:
        """A point's inertia is its mass times its squared distance. Over active points it sums to the total."""
        return self._series(self._masses * self._squared_distances, "inertia")

    @property
    def principal(self) -> pd.DataFrame:
        """In principal coordinates, the distances between points approximate those of the full space."""
        return self._frame(self.coordinates.copy(order="K"))

    @property
    def standard(self) -> pd.DataFrame:
        """Standard coordinates are principal ones divided by the singular value, so each dimension has variance 1."""
        return self._frame(self.standard_coordinates)

    @property
    def contribution(self) -> pd.DataFrame:
        """A contribution is a point's share of a dimension's inertia, from 0 to 1."""
        return self._frame(self.contributions(slice(None)))

    @property
    def cos2(self) -> pd.DataFrame:
        """A squared cosine is a dimension's share of a point's squared distance. A point at the centre has 0."""
        return self._frame(self._shares(self.coordinates**2))

    def quality(self, dims: int | Iterable[int] | None = None) -> pd.Series:
        """A point's quality of representation is the sum of its `cos2` over `dims`, by default the first two."""
        kept = len(self.eigenvalues)
        chosen = chosen_dimensions(dims, kept)
        if self.qualities is not None:
            if dims is not None and len(chosen) < kept:
                raise InputError("joint_quality", kept=kept)
            return self._series(self.qualities, "quality")
        shown = (self.coordinates[:, chosen] ** 2).sum(axis=1, keepdims=True)
        return self._series(self._shares(shown)[:, 0], "quality")

    @property
    def standard_coordinates(self) -> Matrix:
        """`standard` as an array."""
        return self.coordinates / np.sqrt(self.eigenvalues)

    def contributions(self, dims: list[int] | slice) -> Matrix:
        """`contribution` as an array, for dimensions given by position."""
        return np.asarray(self._masses[:, None] * self.coordinates[:, dims] ** 2 / self.eigenvalues[dims])

    def importance(self, dims: list[int]) -> Vector:
        """Each point's share of the inertia of these dimensions together. Points with no mass count as equal."""
        squares = (self.coordinates[:, dims] ** 2).sum(axis=1) * (1.0 if self.masses is None else self.masses)
        return ratio(squares, squares.sum())

    def leading(self, dims: list[int], most: int) -> Vector:
        """The positions, in order, of the points of most `importance`."""
        return np.sort(largest(self.importance(dims), most))

    def qualities_in(self, dims: list[int]) -> Vector | None:
        """`quality` as an array, for dimensions given by position. None where the method does not define it."""
        if self.qualities is not None:
            return self.qualities if len(dims) == len(self.eigenvalues) else None
        squares = (self.coordinates[:, dims] ** 2).sum(axis=1, keepdims=True)
        return None if self.squared_distances is None else self._shares(squares)[:, 0]

    def _shares(self, squares: Matrix) -> Matrix:
        # At the centre both terms are rounding error, and their quotient would be anything.
        whole = self._squared_distances
        floor = 1e-24 * self.eigenvalues.max(initial=0)
        return ratio(squares, np.where(whole > floor, whole, 0)[:, None])

    @property
    def _masses(self) -> Vector:
        return self._need(self.masses, "Points that took no part have no mass, inertia or contribution.")

    @property
    def _squared_distances(self) -> Vector:
        return self._need(self.squared_distances, "This analysis defines no distance or cos2 for these points.")

    @staticmethod
    def _need(values: Vector | None, why_not: str) -> Vector:
        if values is None:
            raise AttributeError(why_not)
        return values

    def _frame(self, values: Matrix) -> pd.DataFrame:
        return pd.DataFrame(values, self.labels.view(), dimension_index(values.shape[1]), copy=False)

    def _series(self, values: Vector, name: str) -> pd.Series:
        return pd.Series(values, self.labels.view(), name=name, copy=True)

    def to_frame(self) -> pd.DataFrame:
        """Return all that is known of the points in one frame, with columns such as `mass` and `principal_1`."""
        columns: dict[str, Vector] = {}
        for name in ("mass", "distance", "inertia"):
            if (series := getattr(self, name, None)) is not None:
                columns[name] = series.to_numpy()
        for name in ("principal", "standard", "contribution", "cos2", "v_test"):
            if (frame := getattr(self, name, None)) is not None:
                columns |= {f"{name}_{dim}": values for dim, values in enumerate(frame.to_numpy().T, 1)}
        if self.qualities is not None:
            columns["quality"] = self.qualities
        return pd.DataFrame(columns, self.labels.view())

    def __repr__(self) -> str:
        head = f"{plural(len(self), 'point')} in {plural(len(self.eigenvalues), 'dimension')}"
        return f"{head}; principal coordinates:\n{self.principal}" if len(self) else head

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        return self.principal.to_html(max_rows=60, max_cols=20, notebook=True)


@dataclass(frozen=True, eq=False, repr=False)
class CategoryCloud(Cloud):
    """A `Cloud` whose points are the categories of categorical variables. It adds their v-tests."""

    kind = "categories"

    test_factors: Matrix | None = None
    """What turns a principal coordinate into a v-test."""
    inertias: Vector | None = None
    """Where a category adds another amount to the total than its mass times its squared distance."""

    @property
    def v_test(self) -> pd.DataFrame:
        """A v-test (test value) is how many standard errors the mean of a category's members lies from the centre."""
        return self._frame(self.coordinates * (1.0 if self.test_factors is None else self.test_factors))

    @property
    def inertia(self) -> pd.Series:
        """What each category adds to the total inertia."""
        return super().inertia if self.inertias is None else self._series(self.inertias, "inertia")


class NumericCloud(Cloud):
    """A `Cloud` whose points are numeric variables. It adds their correlations."""

    kind = "numbers"

    @property
    def correlation(self) -> pd.DataFrame:
        """These are the correlations of each variable with each dimension."""
        return self._frame(ratio(self.coordinates, np.sqrt(self._squared_distances)[:, None]))

    @classmethod
    def of(cls, cloud: Cloud) -> Self:
        """The same points, as variables."""
        return cls(cloud.labels, cloud.coordinates, cloud.eigenvalues, cloud.squared_distances, cloud.masses)

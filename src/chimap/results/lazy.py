"""Clouds of rows that stay on a Dask cluster."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from operator import attrgetter, methodcaller
from typing import Any, cast

import numpy as np

from chimap.chunks import Chunks
from chimap.engine import Cloud
from chimap.solutions import Solution

_FRAMES = ("mass", "distance", "inertia", "principal", "standard", "contribution", "cos2")


@dataclass(frozen=True, eq=False, repr=False)
class LazyCloud:
    """Has the frames and series of a `Cloud`, each as a lazy Dask frame with the partitions of the input."""

    _clouds: Chunks[Cloud]
    _empty: Cloud

    def _frame(self, view: Callable[[Cloud], Any]) -> Any:
        import dask.dataframe

        tasks, _ = self._clouds.lazy(view) or ([], None)
        return dask.dataframe.from_delayed(tasks, meta=view(self._empty), verify_meta=False)

    def __getattr__(self, name: str) -> Any:
        if name not in _FRAMES:
            raise AttributeError(f"A lazy cloud has no {name!r}. It has {', '.join(_FRAMES)}, quality and to_frame.")
        return self._frame(attrgetter(name))

    def quality(self, dims: int | Iterable[int] | None = None) -> Any:
        return self._frame(methodcaller("quality", dims))

    def to_frame(self) -> Any:
        return self._frame(methodcaller("to_frame"))

    def __repr__(self) -> str:
        return f"A lazy cloud: {', '.join(_FRAMES)} are Dask frames."


def lazy_cloud(clouds: Chunks[Cloud], solution: Solution, *, active: bool = True) -> Cloud | None:
    """A stand-in for the joined clouds where their chunks are Dask's, else None."""
    if (delayed := clouds.lazy(len)) is None:
        return None
    empty = replace(Cloud.empty(solution.eigenvalues), labels=delayed[1], masses=np.empty(0) if active else None)
    return cast(Cloud, LazyCloud(clouds, empty))


def gathered(clouds: Chunks[Cloud], solution: Solution) -> Cloud:
    """Projected rows as one cloud, which is lazy if they are Dask's."""
    lazy = lazy_cloud(clouds, solution, active=False)
    return Cloud.join(list(clouds)) if lazy is None else lazy

"""What is found about an analysis, in the forms that each output takes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.frames import Data
from chimap.labels import Labels, Side
from chimap.layout import Section, Summary
from chimap.notes import Note
from chimap.scene.view import PlotOptions
from chimap.solutions import Solution
from chimap.summary.findings import description_sections
from chimap.summary.sheets import plain


class FindingOptions(TypedDict, total=False):
    """What `Result.findings` can be asked for. A method offers those that it defines."""

    permutations: int
    """How many, for the test of independence or for the `tests` of a CCA."""
    tests: Sequence[Literal["model", "terms", "margin", "dimensions"]]
    blocks: Hashable
    test_dimensions: bool
    bootstrap: int
    """How many resamples."""
    influence: bool
    describe: Sequence[int]
    """The dimensions."""
    associations: bool
    seriation: int
    """The dimension."""
    fit_variables: Data
    fitted_columns: Labels
    cluster: Side
    n_clusters: int
    consolidate: bool
    seed: int


OF_A_PLANE = {"influence", "associations", "bootstrap", "fit_variables"}
RANDOM_FINDINGS = {"permutations", "tests", "blocks", "test_dimensions", "bootstrap", "fit_variables"}


class Finding(ABC):
    """A test or a description of a result. Print it to see a summary, or give it as `extra` to an output."""

    @property
    @abstractmethod
    def name(self) -> str:
        """Its key in JSON, and the start of the names of its sheets."""

    def _kept(self, solution: Solution) -> Solution:
        """The solution with whatever of this a model and its scores keep."""
        return solution

    @abstractmethod
    def sections(self) -> list[Section]:
        """The summary."""

    @abstractmethod
    def _parts(self, rows: bool) -> dict[str, object]:
        """Every figure, table and note. Without `rows`, none tells of single rows."""

    def to_dict(self, *, individuals: bool = True) -> dict[str, Any]:
        """Return every figure, table and note in the types of JSON, with single rows only if `individuals`."""
        return dict(plain(self._parts(individuals)))

    def exported(self, rows: bool) -> object:
        """Its value in the JSON of a result."""
        return self.to_dict(individuals=rows)

    def tables(self, rows: bool) -> list[tuple[str, pd.DataFrame]]:
        """Its sheets in the workbook of a result."""
        frames = {name: part for name, part in self._parts(rows).items() if isinstance(part, pd.DataFrame)}
        return [(f"{self.name}_{name}".rstrip("_"), frame) for name, frame in frames.items() if len(frame)]

    def _marks_map(self, show: str | None) -> bool:
        """Whether a map that shows these points has any for `marks` to mark."""
        return True

    def marks(self, rows: bool) -> PlotOptions:
        """What it adds to a map, which may not show single `rows`."""
        return {}

    def __repr__(self) -> str:
        return str(Summary(self.sections()))

    def _repr_html_(self) -> str:
        return Summary(self.sections())._repr_html_()


Extra: TypeAlias = Finding | Iterable[Finding | Section]


def as_parts(extra: Extra) -> list[Finding | Section]:
    """One finding, or several findings and sections."""
    parts: list[Any] = list(extra) if isinstance(extra, Iterable) and not isinstance(extra, pd.DataFrame) else [extra]
    for part in parts:
        if not isinstance(part, Finding | Section):
            raise InputError("bad_extra", kind=type(part).__name__)
    return parts


def by_name(extra: Extra) -> dict[str, Finding]:
    """Findings for a file of tables. A second of one kind is numbered."""
    named: dict[str, Finding] = {}
    for part in as_parts(extra):
        if isinstance(part, Section):
            raise InputError("sections_not_tables")
        named[f"{part.name}_{len(named) + 1}" if part.name in named else part.name] = part
    return named


def marked(
    parts: Iterable[Finding | Section], view: PlotOptions, solution: Solution, individuals: bool | None
) -> PlotOptions:
    """A view with the regions and colours of any findings, unless it has its own."""
    marks: PlotOptions = {}
    for part in parts:
        if isinstance(part, Finding) and part._marks_map(view.get("show")):
            marks |= part.marks(solution.personal or solution.shares_rows(individuals))
    return marks | view


@dataclass(frozen=True, eq=False, repr=False)
class TestResult(Finding):
    """A frame or a p-value that a result gave, with its printed form."""

    _name: str
    value: pd.DataFrame | float
    _sections: list[Section]
    _private: Vector | bool = False
    """Which lines of the frame tell of single rows."""

    @property
    def name(self) -> str:
        return self._name

    def sections(self) -> list[Section]:
        return self._sections

    def _parts(self, rows: bool) -> dict[str, object]:
        if rows or not isinstance(self.value, pd.DataFrame):
            return {"": self.value}
        return {"": self.value[~np.broadcast_to(self._private, len(self.value))]}

    def to_dict(self, *, individuals: bool = True) -> dict[str, Any]:
        return {self.name: self.exported(individuals)}

    def exported(self, rows: bool) -> object:
        return plain(self._parts(rows)[""])


@dataclass(frozen=True, eq=False, repr=False)
class Description(Finding):
    """The result of `describe`: what characterises the dimension `dim`, strongest first.

    A survey has `variables`, `categories` and `numeric`, and a table has `rows` and `columns`. The p-values of active
    variables only rank them, and test nothing.
    """

    dim: int
    _frames: dict[str, pd.DataFrame]

    def _frame(self, name: str) -> pd.DataFrame:
        if name not in self._frames:
            raise AttributeError(Note("no_such_part", name=name, parts=list(self._frames)))
        return self._frames[name].copy()

    @property
    def variables(self) -> pd.DataFrame:
        """The categorical variables, each with its `eta2`, the `p_value` of its F test, and its `role`.

        An active one also has its `contribution`, and the parts of it that lie on the `negative` and `positive` sides.
        """
        return self._frame("variables")

    @property
    def categories(self) -> pd.DataFrame:
        """The levels, each with its `estimate`, `v_test`, `p_value`, `role`, `side` and any `contribution`.

        The estimate is the mean coordinate of the level's members, less the unweighted mean of those means over all the
        variable's levels.
        """
        return self._frame("categories")

    @property
    def numeric(self) -> pd.DataFrame:
        """The numeric variables, each with its `correlation` and `p_value`, and its `role` if some are active."""
        return self._frame("numeric")

    @property
    def rows(self) -> pd.DataFrame:
        """The rows of a table that contribute at least the average, and the `side` on which each lies."""
        return self._frame("rows")

    @property
    def columns(self) -> pd.DataFrame:
        """The same for the columns of a table."""
        return self._frame("columns")

    def sections(self) -> list[Section]:
        return description_sections(self.dim, self._frames)

    @property
    def name(self) -> str:
        return f"describe_{self.dim}"

    def _parts(self, rows: bool) -> dict[str, object]:
        frames = {name: frame for name, frame in self._frames.items() if rows or name != "rows"}
        return {"dimension": self.dim, **frames}

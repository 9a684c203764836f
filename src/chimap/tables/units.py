"""What was drawn independently: the counted cases, the rows, the columns, or units of the records behind them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import check_choice, refuse_unused
from chimap.files.file import Cells
from chimap.notes import Note
from chimap.records.survey import Roles, Survey
from chimap.wording import quote

RESPONDENTS = "respondents"
"""The unit of ticks, where no column names one."""
TableUnit: TypeAlias = Literal["detect", "cases", "rows", "columns"]


@dataclass(frozen=True)
class Sampling:
    """How the data were drawn."""

    unit: str = "cases"
    """Or "rows" or "columns"."""
    detected: bool = False
    """Whether the unit was inferred from the cells, which cannot say which side it is."""
    weighted: bool = False
    unit_column: Hashable | None = None
    strata_column: Hashable | None = None

    @classmethod
    def of(cls, roles: Roles) -> Sampling:
        return cls(weighted=roles.sampling, unit_column=roles.unit, strata_column=roles.strata)

    @property
    def designed(self) -> bool:
        """Whether only the records can say how much the figures vary."""
        return self.unit == "cases" and self != Sampling()

    @property
    def name(self) -> Hashable:
        """What a result gives as its `unit`."""
        return self.unit if self.unit_column is None else self.unit_column

    def words(self, case: str) -> Note:
        """What was taken as independent. `case` is the noun for one of the cases."""
        if self.unit_column is None:
            unit = case if self.unit == "cases" else self.unit[:-1]
        else:
            unit = "respondent" if self.unit_column == RESPONDENTS else quote(self.unit_column)
        within = "" if self.strata_column is None else f" within {quote(self.strata_column)}"
        return Note("taken_as_independent", unit=unit, within=within, weighted=self.weighted, detected=self.detected)


def table_sampling(
    known: Sampling | None, unit: object, sample_size: float | None, signs: Callable[[], bool]
) -> Sampling:
    """What the user says comes first, then what is `known` of the table's making, then the `signs` in it."""
    check_choice("unit", unit, get_args(TableUnit))
    if unit in ("rows", "columns"):
        refuse_unused("a table of cases", sample_size=sample_size)
        return Sampling(str(unit))
    if sample_size is not None:
        return Sampling()
    return known or (Sampling("rows", detected=True) if unit == "detect" and signs() else Sampling())


@dataclass(frozen=True, eq=False)
class Respondents:
    """The people behind a table in which each may be counted many times."""

    count: int
    rows: pd.Index | None = None
    asked: Vector | None = None
    """How many were asked about each of the `rows`."""
    percentages: bool = False
    unit: Hashable | None = None
    """The column that named them, where the records do not say that their lines are ticks."""

    def sentence(self, weighted: bool, ticks: float | None) -> Note:
        if self.unit is not None:
            return Note("from_units", count=self.count, unit=self.unit, lines=ticks or 0, weighted=weighted)
        asked = np.ones(1) if self.asked is None else self.asked[self.asked > 0]
        bases = Note("row_bases", least=asked.min(), most=asked.max()) if asked.min() < asked.max() else ""
        fields = {"count": self.count, "ticks": ticks or 0, "percentages": self.percentages}
        return Note("from_respondents", weighted=weighted, bases=bases, **fields)


@dataclass(frozen=True, eq=False)
class CrossedCells(Cells):
    """A table that was made from records."""

    sampling: Sampling | None = None
    """None where the lines had counts, which may be of anything."""
    sample_size: float | None = None
    """The number of lines or of counted cases, if there is a design."""
    lines: Survey | None = None
    """Under a design: each line's row and column, unless they were too many to hold."""
    of_records: bool = False
    """Whether each line of the records was a case, so that no row or column can be a total."""
    respondents: Respondents | None = None

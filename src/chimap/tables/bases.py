"""The base of a table: how many people stand behind each column, or each row."""

from collections.abc import Hashable
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError, unknown
from chimap.frames import ByLabel, as_numbers
from chimap.labels import SIDE_NOUNS, find, matching, position
from chimap.roles.names import UNWEIGHTED
from chimap.tables.table import Table
from chimap.wording import text

Base: TypeAlias = float | Hashable | pd.Series | ByLabel | None
"""A number of people, one for each column or row, or the label of the line that holds them."""


class BaseLines(NamedTuple):
    axis: int
    """0 where the bases are rows, with a number for each column; 1 where they are columns."""
    weighted: Vector
    """The base of the cells."""
    smallest: Vector
    """The unweighted or effective base, where that is less."""
    position: int | None = None
    """Of a line of the table that the user named."""


def found_bases(table: Table, axis: int, positions: list[int]) -> BaseLines:
    """From the lines of a table that are bases."""
    side = table.side(axis)
    lines = [side.row(at) for at in positions if side.row_sums[at]] or [side.row(positions[0])]
    weighted = [side.row(at) for at in positions if not UNWEIGHTED.fullmatch(text(side.rows[at]))]
    return BaseLines(axis, (weighted or lines)[0], min(lines, key=np.sum))


def given_base(base: Base, table: Table, active: list[Vector]) -> BaseLines:
    """From the option. A Series must cover the `active` columns, or else the active rows."""
    sides = table, table.T
    if isinstance(base, pd.Series | dict):
        given = pd.Series(base)
        for axis, side in enumerate(sides):
            if ((places := find(given.index, side.columns))[active[1 - axis]] >= 0).all():
                numbers = _positive(as_numbers(given.to_numpy()), base)
                line = np.where(places < 0, numbers.mean(), numbers[places])
                return BaseLines(axis, line, line)
        raise InputError("unmatched_base", labels=given.index)
    if isinstance(base, str):
        for axis, side in enumerate(sides):
            if find(side.rows, [base])[0] >= 0 or len(matching(side.rows, base)):
                at = position(side.rows, base, SIDE_NOUNS[axis])
                return BaseLines(axis, side.row(at), side.row(at), at)
        if np.isnan(as_numbers(np.array([base]))[0]):
            raise unknown("row or column", base, [*table.rows, *table.columns])
    elif isinstance(base, bool) or not isinstance(base, Real):
        raise InputError("bad_base", value=base)
    line = _positive(np.full(table.shape[1], float(base)), base)
    return BaseLines(0, line, line)


def _positive(numbers: Vector, given: object) -> Vector:
    if not ((numbers > 0) & (numbers < np.inf)).all():
        raise InputError("bad_base", value=given)
    return numbers.astype(float)

"""What a sampling design needs to know of the data."""

from typing import NamedTuple

from chimap.engine import Vector


class Observations(NamedTuple):
    """The cells of a table that hold a case, or the lines of a survey."""

    weights: Vector
    counted: bool
    """Whether a weight is a number of cases, and not that of one respondent."""
    sample_size: float | None

"""What every result offers."""

from __future__ import annotations

from chimap.results.core import S
from chimap.results.pictures import Pictures


class Result(Pictures[S]):
    """An immutable analysis. Print it for the summary."""

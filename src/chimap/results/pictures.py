"""The plots, the report and the workbook of a result."""

from __future__ import annotations

from chimap.results.core import Core, S


class Pictures(Core[S]):
    """What every result can draw and export."""


class TablePictures(Core[S]):
    """What the analysis of a table can draw besides."""


class SurveyPictures(Core[S]):
    """What the analysis of individuals can draw besides."""

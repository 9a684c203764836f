"""The summary of a solution, in reading order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral

from chimap.engine.cloud import dimension_positions
from chimap.errors import InputError
from chimap.layout import Section
from chimap.methods.pca import PCASolution
from chimap.methods.solution import Solution
from chimap.methods.surveys import SurveySolution
from chimap.methods.twoway import TableSolution
from chimap.summary.grids import View
from chimap.summary.reading import reading
from chimap.summary.surveys import pca_sections, survey_sections
from chimap.summary.twoway import table_sections

_COLUMNS = {
    "qlt": "quality of display",
    "inr": "share of the inertia",
    "k": "principal coordinate",
    "cor": "squared cosine",
    "ctr": "contribution to the dimension",
    "v": "v-test (not per mille)",
}


def sections(solution: Solution, dims: Iterable[int] | None = None, max_points: int = 50) -> list[Section]:
    """What was analysed, the test, the dimensions, the points and the notes."""
    kept = len(solution.eigenvalues)
    if not isinstance(max_points, Integral) or max_points < 1:
        raise InputError(f"max_points must be a whole number from 1 up, not {max_points!r}.")
    view = View(tuple(range(min(2, kept)) if dims is None else dimension_positions(dims, kept)), max_points)
    if isinstance(solution, TableSolution):
        found = table_sections(solution, view)
    elif isinstance(solution, SurveySolution):
        found = survey_sections(solution, view)
    else:
        assert isinstance(solution, PCASolution)
        found = pca_sections(solution, view)
    found[0] = replace(found[0], title=solution.title)
    if sentences := reading(solution):
        found.insert(1, Section("reading", "Reading", sentences, bullets=True))
    headers = {
        cell.partition("=")[0] for part in found if part.topic == "points" and part.grid for cell in part.grid.header
    }
    if key := [f"{name}: {meaning}" for name, meaning in _COLUMNS.items() if name in headers]:
        found.append(Section("points", footnote="; ".join(key) + "."))
    if solution.notes:
        found.append(Section("notes", "Notes", solution.notes, bullets=True))
    return found

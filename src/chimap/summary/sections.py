"""The summary of a solution, in reading order."""

from __future__ import annotations

from collections.abc import Iterable

from chimap.engine.cloud import dimension_positions
from chimap.errors import check_whole
from chimap.layout import Section
from chimap.solutions.base import Solution
from chimap.summary.grids import eigenvalue_section, point_section, value_section
from chimap.summary.reading import reading

_COLUMNS = {
    "qlt": "quality of display",
    "inr": "share of the inertia",
    "k": "principal coordinate",
    "cor": "squared cosine",
    "ctr": "contribution to the dimension",
    "v": "v-test (not per mille)",
}


def sections(solution: Solution, dims: Iterable[int] | None = None, max_points: int = 50) -> list[Section]:
    """What was analysed, the reading, the tests, the dimensions, the points and the notes."""
    check_whole("max_points", max_points)
    kept = len(solution.eigenvalues)
    chosen = list(range(min(2, kept))) if dims is None else dimension_positions(dims, kept)
    return [
        Section("about", solution.title, solution.about()),
        *([Section("reading", "Reading", sentences, bullets=True)] if (sentences := reading(solution)) else []),
        *solution.tests(),
        *map(eigenvalue_section, solution.inertias()),
        *(_point_sections(solution, chosen, max_points) if chosen else []),
        *Section.of_notes(solution.notes),
    ]


def _point_sections(solution: Solution, dims: list[int], most: int) -> list[Section]:
    tables = [
        value_section(own.cloud.principal, f"{own.title} (correlations)", dims, most)
        if own.at_correlations
        else point_section(own.cloud, own.title, dims, most)
        for own in solution.point_sets()
        if own.listed
    ]
    tables += [value_section(own.frame, own.title, dims, most) for own in solution.value_tables() if own.title]
    headers = {cell.partition("=")[0] for table in tables if table.grid for cell in table.grid.header}
    key = [f"{name}: {meaning}" for name, meaning in _COLUMNS.items() if name in headers]
    return [*tables, Section("points", footnote="; ".join(key) + ".")]

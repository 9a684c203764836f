"""The printed form of tests, regions, influence, pairs and descriptions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chimap.engine import largest
from chimap.layout import Grid, Section
from chimap.sampling.verdict import LEVEL
from chimap.summary.sections import MOST_DIMENSIONS
from chimap.wording import count_text, inertia_text, plural, plural_of, quote, text

if TYPE_CHECKING:
    from chimap.inference.bootstrap import Regions

MOST_LINES = 15
LARGE_TURN = 20
"""In degrees."""


def _p(p_value: float) -> str:
    return "" if np.isnan(p_value) else "< 1e-99" if p_value < 1e-99 else f"{p_value:.2g}"


def _number(value: float) -> str:
    return "" if np.isnan(value) else f"{value:z.3f}" if abs(value) >= 0.01 or not value else f"{value:.2g}"


def cut_words(shown: int, count: int, what: str) -> str:
    """For the footnote of a list that was cut short: "The 15 strongest of 40. "."""
    return f"The {shown} {what} of {count:,}. " if shown < count else ""


def dimension_test_sections(frame: pd.DataFrame) -> list[Section]:
    """For what `test_dimensions` returns."""
    title, real = "Which dimensions are more than noise", int((frame["p_value"] <= LEVEL).sum())
    if not len(frame):
        return [Section("dimensions", title, ["There are no dimensions to test."])]
    few = {0: "no dimension is", 1: "dimension 1 is", 2: "dimensions 1 and 2 are"}
    which = few.get(real, f"dimensions 1 to {real} are")
    rows = [
        [str(dim), inertia_text(value), f"{share:.1f}", f"{p_value:.3g}"]
        for dim, value, share, p_value in frame.head(max(MOST_DIMENSIONS, real + 1)).itertuples()
    ]
    footnote = "Each test allows for the earlier dimensions being real. Stop at the first that fails."
    grid = Grid(["dim", "value", "%", "p"], rows)
    return [Section("dimensions", title, [f"At the 5% level, {which} shown to be more than noise."], grid, footnote)]


def influence_section(frame: pd.DataFrame, noun: str, *, private: bool) -> Section:
    """For the lines of what `influence` returns that are of one kind."""
    shown = frame.head(MOST_LINES)
    rows = [
        [text(point), f"{mass:.1%}", f"{contribution:.0%}", f"{angle:.1f}", f"{change:+z.1%}"]
        for _, point, mass, contribution, angle, change in shown.itertuples(index=False)
    ]
    first = shown.iloc[0]
    verdict = f"No {noun} turns the map by more than {np.ceil(first['angle']):.0f}° when it is left out."
    if first["angle"] > LARGE_TURN:
        verdict = (
            f"Leaving out {noun} {quote(first['point'])}, with {100 * first['mass']:.2g}% of the mass, "
            f"turns the map by {first['angle']:.0f}°."
        )
    footnote = cut_words(len(shown), len(frame), "most influential") + (
        "ctr: largest contribution to one dimension; angle: in degrees, where 90 means that a dimension is replaced "
        "or lost; inertia: change in that of these dimensions."
    )
    grid = Grid(["", "mass", "ctr", "angle", "inertia"], rows, (1,))
    return Section("dimensions", f"Influence of single {plural_of(noun)}", [verdict], grid, footnote, private=private)


def association_sections(frame: pd.DataFrame, *, private: bool = False) -> list[Section]:
    """For what `associations` returns: the strongest pairs, and any others that the map gets wrong."""
    wrong = frame["misleading"].to_numpy(bool)
    shown = frame[(np.arange(len(frame)) < MOST_LINES) | (wrong & (wrong.cumsum() <= MOST_LINES))]
    rows = [
        [
            *(text(row), text(column), count_text(observed), count_text(expected), f"{ratio:.2f}"),
            *("" if np.isnan(residual) else f"{residual:z.1f}", f"{implied:.2f}", "misleading" * misleading),
        ]
        for row, column, observed, expected, ratio, residual, implied, misleading in shown.itertuples(index=False)
    ]
    count = f"{wrong.sum():,}" if wrong.any() else "none"
    verdict = f"The map misleads on {count} of the {plural(len(frame), 'pair')}."
    footnote = (
        "The strongest pairs, then the strongest that mislead. " * (len(shown) < len(frame))
        + "ratio: observed over expected; residual: adjusted; map: the ratio that the map implies."
    )
    grid = Grid(["", "", "observed", "expected", "ratio", "residual", "map", ""], rows, (2, 6), (0, 1, 7))
    return [Section("points", "The map against the table", [verdict], grid, footnote, private=private)]


def description_sections(dim: int, frames: Mapping[str, pd.DataFrame]) -> list[Section]:
    """For the frames of `describe`. Points of a table are listed for one side of the dimension, then the other."""
    sections = []
    for name, frame in frames.items():
        if "side" in frame:
            shown = frame.groupby("side").head(MOST_LINES).sort_values("side", kind="stable")
            title = f"Dimension {dim}: {name}" + " that contribute at least the average" * ("role" not in frame)
        else:
            shown, title = frame.head(MOST_LINES), f"Dimension {dim}: {name.replace('numeric', 'numbers')}"
        words = [column in ("side", "role") for column in frame]
        formats = [
            str if word else _p if column == "p_value" else _number for column, word in zip(frame, words, strict=True)
        ]
        rows = [
            [text(label), *(form(value) for form, value in zip(formats, values, strict=True))]
            for label, *values in shown.itertuples()
        ]
        grid = Grid(["", *frame], rows, (1,), (0, *np.flatnonzero(words) + 1))
        if rows:
            footnote = cut_words(len(shown), len(frame), "strongest").strip()
            sections.append(Section("points", title, grid=grid, footnote=footnote, private=name == "rows"))
    if any("role" in frame for frame in frames.values()):
        caution = "Active variables made the dimension, so their p-values only rank them: they test nothing."
        sections.append(Section("points", footnote=caution))
    return sections


def region_caption(regions: Regions) -> str:
    """What a region on a map means."""
    sampling = regions.sampling
    if sampling.detected:
        drawn = " of the other side"
    elif sampling.name == "cases":
        drawn = ""
    else:
        drawn = f" of the {sampling.unit}" if sampling.unit_column is None else f" by {quote(sampling.unit_column)}"
    return (
        f"Around each point is its {100 * regions.level:g}% confidence region, from {regions.n:,} resamples{drawn}: "
        "where its profile in the population may lie on this map."
    )


def region_sections(regions: Regions) -> list[Section]:
    """The eigenvalues with their intervals, and the least certain points."""
    level = f"{100 * regions.level:g}%"
    rows = [[str(dim), *map(inertia_text, values)] for dim, values in enumerate(regions.eigenvalues, 1)]
    title = f"Eigenvalues with {level} intervals ({regions.n:,} resamples, seed {regions.seed})"
    footnote = "Noise inflates an eigenvalue, so an interval may lie mostly or wholly below it."
    sections = [Section("dimensions", title, grid=Grid(["dim", "value", "low", "high"], rows, (2,)), footnote=footnote)]
    dims = list(range(min(2, len(regions.eigenvalues))))
    for nouns, side in zip(regions.nouns, (0, 1), strict=True):
        if regions.sides[side]:
            labels, centres, covariances = regions.on_map(side, dims, "symmetric")
            margins = regions.margins(covariances)
            shown = np.sort(largest((margins**2).sum(axis=1), 2 * MOST_LINES))
            rows = [[text(labels[at])] for at in shown]
            for row, at in zip(rows, shown, strict=True):
                row += (f"{_number(centres[at, dim])} ± {_number(margins[at, dim])}" for dim in dims)
            grid = Grid(["", *(f"k={dim + 1}" for dim in dims)], rows, (1, 2))
            footnote = cut_words(len(shown), len(labels), "least certain").strip()
            title = f"{nouns.capitalize()} with {level} margins of error"
            sections.append(Section("points", title, grid=grid, footnote=footnote, private=not side))
    return sections + Section.of_notes(regions.notes)

"""The pictures of a table's own cells, as data: profiles, residuals, and the shaded mosaic.

The mosaic is that of Hartigan and Kleiner (1981) and Friendly (1994). The others follow the order of dimension 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector, largest, ratio
from chimap.errors import InputError, check_choice
from chimap.labels import Side, side_number
from chimap.records.variables import Variable
from chimap.sampling.table import TableSample
from chimap.scene.style import PALETTE, RULE, Key, distinct, ramp, short
from chimap.solutions.table import TableSolution

MOST_LINES = 30
SHADES = (
    Key("above 4", "#2166ac"),
    Key("2 to 4", "#92c5de"),
    Key("−2 to 2", "#e6e8eb"),
    Key("−4 to −2", "#f4a582"),
    Key("below −4", "#b2182b"),
)
_TOUCHING = (np.s_[:], np.s_[0], np.s_[:, -1], np.s_[-1, :, -1])
"""The tiles along the left, the top, the right and the bottom edge of a mosaic."""


@dataclass(frozen=True, eq=False)
class ProfileScene:
    """Stacked bars. The last is the average profile."""

    labels: Sequence[str]
    keys: Sequence[Key]
    shares: Matrix
    caption: str


@dataclass(frozen=True, eq=False)
class HeatScene:
    """Pearson residuals by row and column."""

    labels: tuple[Sequence[str], Sequence[str]]
    names: tuple[str, str]
    residuals: Matrix
    caption: str

    @property
    def limit(self) -> float:
        """The residual that has the deepest colour."""
        return max(4.0, float(np.quantile(abs(self.residuals), 0.98, method="higher")))


def _ordered(solution: TableSolution, side: int, *, heaviest: bool) -> Vector:
    """The positions in the table of the lines to show, from the negative end of dimension 1 to the positive."""
    lines = np.arange(solution.held_table.shape[side])[solution.shown(side)]
    cloud, masses = solution.columns if side else solution.rows, solution.margin(side).masses[lines]
    if not len(solution.eigenvalues):
        return lines[np.sort(largest(masses, MOST_LINES))]
    chosen = largest(masses if heaviest else cloud.importance([0]), MOST_LINES)
    return lines[chosen[np.argsort(cloud.coordinates[chosen, 0], kind="stable")]]


def _order_sentence(solution: TableSolution) -> list[str]:
    sentences = ["Rows and columns are in the order of dimension 1."] * bool(len(solution.eigenvalues))
    return sentences + ["Only the subset is shown."] * solution.is_subset


def profile_scene(solution: TableSolution, of: Side) -> ProfileScene:
    """Each row, or each column, as shares of its total."""
    side = side_number("of", of)
    table = solution.held_table.T if side else solution.held_table
    lines, parts = (_ordered(solution, at, heaviest=True) for at in (side, 1 - side))
    shares = table.take(lines, parts).dense() / table.unit / table.row_sums[lines, None]
    shares = np.vstack([shares, table.column_masses[parts]])
    colours = PALETTE[: len(parts)] if len(parts) <= 2 else ramp(len(parts))
    prefix = "" if table.columns.name is None or len(parts) > 8 else f"{short(table.columns.name, 20)}: "
    keys = [
        Key(prefix + label, colour) for label, colour in zip(distinct(table.columns[parts], 40), colours, strict=True)
    ]
    if others := table.shape[1] - len(parts):
        keys.append(Key(f"{others:,} more", RULE))
        shares = np.column_stack([shares, np.maximum(1 - shares.sum(axis=1), 0)])
    shown = (len(parts), len(lines)) if side else (len(lines), len(parts))
    sentences = [
        f"Each bar divides one {of[:-1]}'s total. With no association, every bar would look like the average.",
        *_order_sentence(solution),
        *excerpt_sentence(shown, (solution.row_count, len(solution.columns)), "with the largest totals"),
    ]
    labels = [*distinct(table.rows[lines], 40), "Average"]
    return ProfileScene(labels, keys, shares, " ".join(sentences))


def heat_scene(solution: TableSolution) -> HeatScene:
    """The cells that exceed independence gather along the diagonal."""
    table = solution.held_table
    rows, columns = (_ordered(solution, side, heaviest=False) for side in (0, 1))
    why = "that contribute most to it" if len(solution.eigenvalues) else "with the largest totals"
    sentences = [
        "Blue cells hold more than independence would give, and red cells fewer.",
        *_order_sentence(solution),
        *excerpt_sentence((len(rows), len(columns)), (solution.row_count, len(solution.columns)), why),
        *solution.sample.residual_remarks,
    ]
    down, across = (distinct(labels, 40) for labels in (table.rows[rows], table.columns[columns]))
    first, second = ("" if labels.name is None else short(labels.name) for labels in (table.rows, table.columns))
    residuals = solution.sample.residuals(rows, columns)
    return HeatScene((down, across), (first, second), residuals, " ".join(sentences))


class Edge(NamedTuple):
    """The levels of a variable along one edge of the unit square."""

    name: str
    labels: Sequence[str]
    positions: Vector

    def spread(self, gaps: Vector | float) -> Vector:
        """The nearest places from 0 to 1 that keep their order and have at least these gaps between neighbours."""
        offsets = np.concatenate([[0], np.broadcast_to(gaps, len(self.positions) - 1).cumsum()])
        offsets /= max(offsets[-1], 1)
        # Isotonic regression, by its max-min formula over the means of all runs.
        sums, ends = np.r_[0, (self.positions - offsets).cumsum()], np.arange(len(offsets))
        lengths = ends + 1 - ends[:, None]
        means = np.where(lengths > 0, ratio(sums[1:] - sums[:-1, None], lengths), np.inf)
        least = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
        return np.asarray(np.where(lengths > 0, least, -np.inf).max(axis=0).clip(0, 1 - offsets[-1]) + offsets)


@dataclass(frozen=True, eq=False)
class MosaicScene:
    """Tiles in the unit square, whose y runs downward."""

    tiles: Matrix
    """Left, top, width and height of each cell."""
    colours: Sequence[str]
    empty: Vector
    edges: Sequence[Edge]
    """Left and top; then right and bottom, for a third and a fourth variable."""
    caption: str


def excerpt_sentence(shown: tuple[int, int], whole: tuple[int, int], why: str) -> list[str]:
    """Which part of a large table a picture shows."""
    sides = zip(shown, whole, ("rows", "columns"), strict=True)
    cuts = [f"{some} of {every:,} {noun}" for some, every, noun in sides if some < every]
    return [f"Shown: the {' and the '.join(cuts)} {why}."] if cuts else []


def table_mosaic(sample: TableSample, by: Side) -> MosaicScene:
    """A band for each row, or each column, divided as its profile is."""
    check_choice("by", by, ("rows", "columns"))
    table = sample.table
    rows, columns = (np.sort(largest(sums, MOST_LINES)) for sums in (table.row_sums, table.column_sums))
    part = table.take(rows, columns)
    counts, residuals = part.dense(), sample.residuals(rows, columns)
    remarks = excerpt_sentence(part.shape, table.shape, "with the largest totals, shaded as in the whole table")
    variables = [_variable(part.rows, "Rows"), _variable(part.columns, "Columns")]
    if by == "columns":
        counts, residuals, variables = counts.T, residuals.T, variables[::-1]
    return _scene(counts, residuals, variables, "independence", [*remarks, *sample.residual_remarks])


def _variable(labels: pd.Index, noun: str) -> Variable:
    return Variable(noun if labels.name is None else labels.name, tuple(labels))


def multiway_mosaic(counts: Matrix, squares: Matrix | None, variables: Sequence[Variable]) -> MosaicScene:
    """Shaded against the log-linear model of mutual independence, whose fit is the product of the margins.

    Under sampling weights, `squares` holds the sums of their squares, which give each cell its variance.
    """
    total, axes = counts.sum(), range(counts.ndim)
    margins = [counts.sum(axis=tuple(other for other in axes if other != axis)) / total for axis in axes]
    expected = total * reduce(np.multiply.outer, margins)
    model = "mutual independence" if counts.ndim > 2 else "independence"
    effects = 1.0 if squares is None else np.where(counts > 0, ratio(squares, counts), squares.sum() / total)
    return _scene(counts, ratio(counts - expected, np.sqrt(expected * effects)), variables, model, [])


def check_tiles(variables: Sequence[Variable]) -> None:
    """Refuse variables with more labels along an edge than can be read."""
    for along in (variables[::2], variables[1::2]):
        if (count := np.prod([len(variable.levels) for variable in along], dtype=float)) > 2 * MOST_LINES:
            names = " by ".join(f"'{short(variable.name)}'" for variable in along)
            raise InputError("too_many_tiles", names=names, count=count, most=2 * MOST_LINES)


def _scene(
    counts: Matrix, residuals: Matrix, variables: Sequence[Variable], model: str, remarks: list[str]
) -> MosaicScene:
    # Each direction loses the same room to gaps in every tile, so areas stay in proportion to counts.
    gaps = [min(0.018, 0.16 / np.prod(counts.shape[axis % 2 : axis + 1 : 2])) for axis in range(counts.ndim)]
    gaps[2:] = [min(gap, outer / 3) for gap, outer in zip(gaps[2:], gaps, strict=False)]
    inner = [(counts.shape[axis] - 1) * gaps[axis] for axis in range(counts.ndim)] + [0.0, 0.0]
    starts = [np.zeros(()), np.zeros(())]
    lengths = [np.array(1 - inner[way] - counts.shape[way] * inner[way + 2]) for way in (0, 1)]
    edges = []
    for axis, variable in enumerate(variables):
        way, size = axis % 2, counts.shape[axis]
        sums = counts.sum(axis=tuple(range(axis + 1, counts.ndim)))
        whole = sums.sum(axis=-1, keepdims=True)
        shares = np.where(whole > 0, ratio(sums, whole), 1 / size)
        starts = [np.broadcast_to(part[..., None], sums.shape) for part in starts]
        lengths = [np.broadcast_to(part[..., None], sums.shape) for part in lengths]
        lengths[way] = lengths[way] * shares
        steps = lengths[way] + inner[axis + 2] + gaps[axis]
        starts[way] = starts[way] + steps.cumsum(axis=-1) - steps
        centres = starts[way] + (lengths[way] + inner[axis + 2]) / 2
        # Labels follow the tiles that touch their edge.
        beside = centres[_TOUCHING[axis]]
        labels = distinct(variable.levels, 40)
        edges.append(Edge(short(variable.name), labels * (beside.size // size), beside.ravel()))
    tiles = np.column_stack([part.ravel() for part in (starts[1], starts[0], lengths[1], lengths[0])])
    classes = 2 - np.sign(residuals.ravel()).astype(int) * np.digitize(abs(residuals.ravel()), (2, 4), right=True)
    caption = f"A tile's area is its count. Blue cells hold more than {model} would give, and red cells fewer."
    caption += " Tiles come in the same order in every band." * (counts.shape[1] > 8)
    colours = [SHADES[at].colour for at in classes]
    return MosaicScene(tiles, colours, counts.ravel() == 0, edges, " ".join([caption, *remarks]))

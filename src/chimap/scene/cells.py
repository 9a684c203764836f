"""The pictures of a table's own cells, in the order of dimension 1: profiles and residuals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chimap.engine.arrays import Matrix, Vector, largest
from chimap.errors import check_choice
from chimap.labels import Side
from chimap.scene.mosaic import MOST_LINES, NOT_COUNTS, excerpt_sentence, pearson_residuals
from chimap.scene.style import PALETTE, RULE, Key, ramp, short
from chimap.solutions.table import TableSolution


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
    check_choice("of", of, ("rows", "columns"))
    side = int(of == "columns")
    table = solution.held_table.T if side else solution.held_table
    lines, parts = (_ordered(solution, at, heaviest=True) for at in (side, 1 - side))
    shares = table.take(lines, parts).dense() / table.unit / table.row_sums[lines, None]
    shares = np.vstack([shares, table.column_masses[parts]])
    colours = PALETTE[: len(parts)] if len(parts) <= 2 else ramp(len(parts))
    prefix = "" if table.columns.name is None or len(parts) > 8 else f"{short(table.columns.name, 20)}: "
    keys = [Key(prefix + short(label, 40), colour) for label, colour in zip(table.columns[parts], colours, strict=True)]
    if others := table.shape[1] - len(parts):
        keys.append(Key(f"{others:,} more", RULE))
        shares = np.column_stack([shares, np.maximum(1 - shares.sum(axis=1), 0)])
    shown = (len(parts), len(lines)) if side else (len(lines), len(parts))
    sentences = [
        f"Each bar divides one {of[:-1]}'s total. With no association, every bar would look like the average.",
        *_order_sentence(solution),
        *excerpt_sentence(shown, (solution.row_count, len(solution.columns)), "with the largest totals"),
    ]
    return ProfileScene(
        [*(short(label, 40) for label in table.rows[lines]), "Average"], keys, shares, " ".join(sentences)
    )


def heat_scene(solution: TableSolution) -> HeatScene:
    """The cells that exceed independence gather along the diagonal."""
    table = solution.held_table
    rows, columns = (_ordered(solution, side, heaviest=False) for side in (0, 1))
    why = "that contribute most to it" if len(solution.eigenvalues) else "with the largest totals"
    sentences = [
        "Blue cells hold more than independence would give, and red cells fewer.",
        *_order_sentence(solution),
        *excerpt_sentence((len(rows), len(columns)), (solution.row_count, len(solution.columns)), why),
        *[NOT_COUNTS] * (solution.sample_size is None),
    ]
    down, across = ([short(label, 40) for label in labels] for labels in (table.rows[rows], table.columns[columns]))
    first, second = ("" if labels.name is None else short(labels.name) for labels in (table.rows, table.columns))
    residuals = pearson_residuals(table, solution.sample_size or table.total, rows, columns)
    return HeatScene((down, across), (first, second), residuals, " ".join(sentences))

"""The test of independence."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from chimap.errors import refuse_unused, warn
from chimap.files.sources import paths_of
from chimap.frames import Data, FilePath
from chimap.inference.chisquare import (
    ChiSquare,
    chi2_tail,
    expected_counts,
    inertia,
    mutual_information,
    permutation_p_value,
    residuals,
    test_notes,
)
from chimap.labels import Side
from chimap.layout import Section, Summary
from chimap.notes import Note
from chimap.summary.sheets import plain
from chimap.tables import Table, Totals, active_part
from chimap.wording import count_text, p_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Independence(ChiSquare):
    """`n`, `chi2`, `df`, `p_value` and `cramers_v`, with G² and the residuals. There is no Yates correction.

    P-values are None for cells that are not counts, unless `sample_size` was given.
    """

    _table: Table
    _inputs: tuple[str, ...]
    notes: tuple[Note, ...]
    permutation_p_value: float | None = None
    """None unless `permutations` was given."""

    @cached_property
    def g2(self) -> float:
        """The likelihood-ratio statistic."""
        return 2 * self.n * mutual_information(self._table)

    @property
    def g2_p_value(self) -> float | None:
        return None if self.sample_size is None else chi2_tail(self.g2, self.df)

    @property
    def expected(self) -> pd.DataFrame:
        """The counts that independence implies."""
        return self._table.frame(expected_counts(self._table, self.n))

    @property
    def pearson_residuals(self) -> pd.DataFrame:
        """(observed - expected) / √expected. Their squares sum to `chi2`."""
        return self._table.frame(residuals(self._table, self.n))

    @property
    def adjusted_residuals(self) -> pd.DataFrame:
        """Residuals that are standard normal under independence."""
        return self._table.frame(residuals(self._table, self.n, adjusted=True))

    def summary(self) -> Summary:
        """The tests in a few lines."""
        return Summary(self.sections())

    def sections(self) -> list[Section]:
        lines = [f"{self.shape[0]:,} rows by {self.shape[1]:,} columns, n = {count_text(self.n)}.", self.sentence]
        if self.g2_p_value is not None:
            lines.append(f"Likelihood-ratio chi-square = {self.g2:,.1f}, {p_text(self.g2_p_value)}.")
        if self.permutation_p_value is not None:
            lines.append(f"By permutation, {p_text(self.permutation_p_value)}.")
        return [Section("test", "Test of independence", lines), *Section.of_notes(self.notes)]

    def to_dict(self) -> dict[str, Any]:
        """The figures and notes, in the types of JSON."""
        names = ("n", "chi2", "df", "p_value", "g2", "g2_p_value", "permutation_p_value", "cramers_v", "notes")
        return {name: plain(getattr(self, name)) for name in names}

    def plot(self, by: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the mosaic, shaded by the Pearson residuals."""
        from chimap.render.mosaic import draw_mosaic
        from chimap.scene.cells import table_mosaic

        return draw_mosaic(table_mosaic(self._table, self.sample_size, by), ax, title)

    def to_excel(self, path: FilePath) -> None:
        """Write a workbook with the test, the expected counts and both kinds of residual."""
        from chimap.render.workbook import write_workbook

        figures = self.to_dict()
        tables = [(name, getattr(self, name)) for name in ("expected", "pearson_residuals", "adjusted_residuals")]
        write_workbook(path, tables, figures, figures.pop("notes"), self._inputs)

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def independence(
    table: Data, *, sample_size: float | None = None, totals: Totals = "detect", permutations: int = 0, seed: int = 0
) -> Independence:
    """Test whether rows and columns are independent, and give the residuals.

    Args:
        table: A frame, array, sparse array or path.
        sample_size: The number of cases behind cells that are not counts.
        totals: "keep" analyses lines of totals, and "drop" also drops one that does not add up.
        permutations: How many random tables with the same margins to draw for `permutation_p_value`.
        seed: Of those tables.
    """
    refuse_unused("a test by permutations", seed=None if permutations else seed or None)
    active = active_part(table, totals=totals, sample_size=sample_size)
    checked, size = active.table, active.sample_size
    notes = (*active.notes, *([] if permutations else test_notes(checked, size)))
    warn(notes)
    by_permutation = permutation_p_value(checked, size, permutations, seed) if permutations else None
    return Independence(
        checked.shape, inertia(checked), checked.total, size, checked, paths_of(table), notes, by_permutation
    )

"""The test of independence."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
import pandas as pd

from chimap.errors import check_memory, refuse_unused, warn
from chimap.files.sources import paths_of
from chimap.frames import Data, FilePath, Weights
from chimap.labels import Labels, Side
from chimap.layout import Section, Summary
from chimap.notes import Note
from chimap.sampling.chisquare import ChiSquare, expected_counts, mutual_information
from chimap.sampling.table import TableSample
from chimap.sampling.verdict import chi2_tail
from chimap.summary.sheets import plain
from chimap.tables import Table, Totals, active_part, as_cells
from chimap.tables.bases import Base
from chimap.tables.crosstab import Crossing
from chimap.tables.refusals import every_fault
from chimap.tables.ticks import TickOptions
from chimap.tables.units import Respondents
from chimap.wording import count_text, p_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Independence(ChiSquare):
    """The result of `independence`, with the number of cases `n`, and `chi2`, `df`, `cramers_v` and any `notes`.

    `chi2` is always Pearson's statistic, with no Yates correction. `p_value` and the residuals allow for how the data
    were sampled.
    """

    _sample: TableSample
    _inputs: tuple[str, ...]
    notes: tuple[Note, ...]
    permutation_p_value: float | None = None
    """The p-value by permutation. It is None unless `permutations` was given."""
    _respondents: Respondents | None = None

    @property
    def p_value(self) -> float | None:
        """The p-value of the test. It is None if no test holds, as for fractions with no `sample_size`."""
        return self._sample.verdict.p_value

    @property
    def unit(self) -> Hashable:
        """What was taken as sampled independently: "cases", "rows", "columns", or a column of the records."""
        return self._sample.sampling.name

    @property
    def _table(self) -> Table:
        return self._sample.table

    @cached_property
    def g2(self) -> float:
        """The likelihood-ratio statistic, G²."""
        return 2 * self.n * mutual_information(self._table)

    @property
    def g2_p_value(self) -> float | None:
        """The p-value of G². It is None if the chi-square distribution does not hold."""
        return chi2_tail(self.g2, self.df) if self._sample.verdict.test.code == "by_chi_square" else None

    @property
    def expected(self) -> pd.DataFrame:
        """The counts that independence implies."""
        return self._table.frame(expected_counts(self._table, self.n))

    @property
    def pearson_residuals(self) -> pd.DataFrame:
        """The residuals (observed - expected) / √expected. For independent cases, their squares sum to `chi2`."""
        check_memory(self.shape[0] * self.shape[1], "too_many_cells", what="The residuals")
        return self._table.frame(self._sample.residuals())

    @property
    def adjusted_residuals(self) -> pd.DataFrame:
        """The residuals, scaled to be standard normal under independence."""
        rows, columns = np.sqrt(1 - self._table.row_masses), np.sqrt(1 - self._table.column_masses)
        return self.pearson_residuals / rows[:, None] / columns

    def summary(self) -> Summary:
        """Return the printed summary of the tests."""
        return Summary(self.sections())

    def sections(self) -> list[Section]:
        size = "total" if self.sample_size is None else "n ="
        verdict, sampling = self._sample.verdict, self._sample.sampling
        who = (
            self._respondents.sentence(sampling.weighted, self.n)
            if self._respondents
            else f"{size} {count_text(self.n)}."
        )
        lines = [f"{self.shape[0]:,} rows by {self.shape[1]:,} columns, {who}"]
        lines += self.sentences(verdict, sampling)
        if self.g2_p_value is not None:
            lines.append(f"Likelihood-ratio chi-square = {self.g2:,.1f}, {p_text(self.g2_p_value)}.")
            lines.append(Note("both_tests", taken=sampling.words("counted case")))
        lines += [Note("weak_test")] * (verdict.weak and not verdict.found)
        if self.permutation_p_value is not None:
            lines.append(f"By permutation, {p_text(self.permutation_p_value)}.")
        return [Section("test", "Test of independence", lines), *Section.of_notes(self.notes)]

    def to_dict(self) -> dict[str, Any]:
        """Return the figures and notes, in the types of JSON."""
        names = ("n", "chi2", "df", "p_value", "unit", "g2", "g2_p_value", "permutation_p_value", "cramers_v", "notes")
        return {name: plain(getattr(self, name)) for name in names} | self._sample.verdict.figures()

    def plot(self, by: Side = "rows", ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the mosaic, with a band for each of the "rows" or "columns", shaded by the Pearson residuals."""
        from chimap.render.mosaic import draw_mosaic
        from chimap.scene.cells import table_mosaic

        return draw_mosaic(table_mosaic(self._sample, by), ax, title)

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
    table: Data,
    *,
    row: Labels | None = None,
    column: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    missing: Literal["level", "drop"] = "level",
    unit: Hashable = "detect",
    strata: Hashable | None = None,
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    sample_size: float | None = None,
    base: Base = None,
    totals: Totals = "detect",
    permutations: int = 0,
    seed: int = 0,
    **ticks: Unpack[TickOptions],
) -> Independence:
    """Test whether the rows and columns of a table are independent, and find the residuals.

    The other arguments, including those for tick-box questions, are as in `ca`.

    Args:
        table: A frame, an array, a sparse array or a path.
        permutations: How many random tables to draw for `permutation_p_value`.
    """
    refuse_unused("a test by permutations", seed=None if permutations else seed or None)
    cells, unit = Crossing(row, column, counts, weights, missing, unit, strata, ticks).applied(table)
    with every_fault(
        "independence", cells, {"totals": totals, "exclude_rows": exclude_rows, "exclude_columns": exclude_columns}
    ):
        cells = as_cells(cells, exclude=(exclude_rows, exclude_columns))
        active = active_part(cells, totals=totals, sample_size=sample_size, unit=unit, base=base)
    warn(active.notes)
    sample = TableSample.of(active)
    by_permutation = sample.permutation_p_value(permutations, seed) if permutations else None
    figures = active.table.shape, sample.inertia, active.table.total, active.sample_size
    return Independence(*figures, sample, paths_of(table), active.notes, by_permutation, active.respondents)

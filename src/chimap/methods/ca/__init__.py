"""Simple correspondence analysis."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal

from chimap.chunks import OnCluster
from chimap.engine import Components
from chimap.errors import InputError
from chimap.frames import Data, Weights
from chimap.labels import Labels, as_list
from chimap.layout import Section
from chimap.methods.ca.blocks import fit_blocks
from chimap.methods.ca.refit import CARefit
from chimap.methods.ca.solution import CASolution, fit
from chimap.results import Finding, FindingOptions, TestResult, method
from chimap.results.resampling import Resampling
from chimap.results.table import TableResult
from chimap.tables import Totals, active_part, as_cells
from chimap.tables.bases import Base
from chimap.tables.blocks import open_blocks
from chimap.tables.crosstab import Crossing
from chimap.tables.downweighting import downweighted
from chimap.tables.ticks import TickOptions
from chimap.wording import p_text


class CAResult(TableResult, Resampling):
    """The result of `ca`."""

    _solution: CASolution
    _offers = (*Resampling._offers, "seriation", "permutations")

    @property
    def chi2(self) -> float:
        """Pearson's chi-square statistic for the whole active table."""
        return self._solution.test.chi2

    @property
    def df(self) -> int:
        """The degrees of freedom of `chi2`."""
        return self._solution.test.df

    def permutation_p_value(self, n: int = 9999, seed: int = 0) -> float:
        """Test independence with `n` random rearrangements of the sampling units, and return the p-value."""
        return self._solution.sample.permutation_p_value(n, seed)

    def _refit(self) -> CARefit:
        return CARefit(self._solution)

    def _real_dimensions(self) -> int | None:
        return super()._real_dimensions() if self._solution.kept_real is None else self._solution.kept_real

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        if "permutations" in asked:
            n = asked["permutations"]
            p_value = self.permutation_p_value(n, asked.get("seed", 0))
            section = Section("test", "Permutation test", [f"From {n:,} random rearrangements, {p_text(p_value)}."])
            yield TestResult("permutation_p_value", p_value, [section])
        yield from super()._findings(asked, dims)


@method("ca table.csv -o map.png -o report.html", "ca cases.csv --row Hair --column Eye", streams=True)
def ca(
    table: Data,
    n_components: Components = None,
    *,
    row: Labels | None = None,
    column: Labels | None = None,
    ticks: Labels | None = None,
    grid: str | None = None,
    split: str | None = None,
    columns: Labels | None = None,
    ticked: Labels | None = None,
    percentages: bool = False,
    counts: Weights = None,
    weights: Weights = None,
    missing: Literal["level", "drop"] = "level",
    unit: Hashable = "detect",
    strata: Hashable | None = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    subset_rows: Labels | None = None,
    subset_columns: Labels | None = None,
    totals: Totals = "detect",
    sample_size: float | None = None,
    base: Base = None,
    downweight: bool = False,
    row_labels: Iterable[Hashable] | None = None,
    column_labels: Iterable[Hashable] | None = None,
) -> CAResult:
    """Correspondence analysis of a table of counts.

    Args:
        table: The counts, as a pandas, Polars or Arrow frame, an array, a SciPy sparse array, a Dask array or a path.
            With `row` and `column`, it holds records instead: one line per case or per cell.
        n_components: How many dimensions to keep, or "all". By default, all are kept if there are at most 50, and
            otherwise 10.
        row: The variable of the records that goes down the side of the table. Several in a list are combined.
        column: The variable that goes across the top.
        ticks: The columns of a tick-box question, one for each answer, or an SPSS multiple-response set. It takes the
            place of `column`.
        grid: The pattern of the names or labels of a grid's columns of ticks, such as "Q14_{row}_{column}", in records
            with a line per respondent. If it has only one of the two fields, each cell names the answers on the other
            side.
        split: The text that separates several answers in one cell, such as ";".
        columns: The columns among which to look for the `grid`.
        ticked: The values that count as ticks, such as `[4, 5]`. By default they are 1, yes and the like, or a column's
            only text.
        percentages: Map the percentage of those asked who ticked each box, and not the number of ticks.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights.
        missing: "level" counts a missing answer as the level "(missing)", and "drop" leaves its line out.
        unit: What was sampled independently, for tests and regions: "cases", "rows" (such as sites or documents) or
            "columns". By default it is cases, or rows if the cells do not look like counts of cases. For records it may
            name a column, such as the household.
        strata: The column of the strata within which units were sampled.
        supplementary_rows: Rows to place on the map without letting them shape it.
        supplementary_columns: Columns to place in the same way.
        exclude_rows: Rows to leave out unread.
        exclude_columns: Columns to leave out unread, such as one of remarks.
        subset_rows: Analyse only these rows, with the masses and profiles of the whole table.
        subset_columns: Analyse only these columns, in the same way.
        totals: "detect" leaves out totals, subtotals, nets and bases. "drop" also leaves out a total that does not add
            up. "keep" analyses every line as it is.
        sample_size: The number of cases behind the whole table, if its cells are not counts. For ticks, use `base`.
        base: The number of people behind a table of percentages. Give one number, a Series with one for each column or
            row, or the label of the line that holds them.
        downweight: Give rare species less weight. By default, the rows are then the sampling units.
        row_labels: Labels for the rows of an array.
        column_labels: Labels for the columns of an array.
    """
    boxes = TickOptions(ticks=ticks, grid=grid, split=split, columns=columns, ticked=ticked, percentages=percentages)
    table, unit = Crossing(row, column, counts, weights, missing, unit, strata, boxes).applied(table)
    if (blocks := open_blocks(table)) is not None:
        whole = [*as_list(supplementary_rows), *as_list(supplementary_columns), subset_rows, subset_columns, row_labels]
        whole += [*as_list(exclude_rows), *as_list(exclude_columns), base, downweight or None]
        if all(option is None for option in whole):
            return CAResult(fit_blocks(blocks, n_components, totals, sample_size, column_labels, unit))
        if len(blocks.paths) != 1 or isinstance(table, OnCluster):
            raise InputError("needs_memory")
    unit = "rows" if downweight and unit == "detect" and sample_size is None and row is None else unit
    cells = as_cells(table, row_labels, column_labels, (exclude_rows, exclude_columns))
    active = active_part(
        cells, supplementary_rows, supplementary_columns, totals=totals, sample_size=sample_size, unit=unit, base=base
    )
    return CAResult(fit(downweighted(active) if downweight else active, n_components, subset_rows, subset_columns))

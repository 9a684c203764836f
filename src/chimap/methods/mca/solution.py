"""What an MCA finds, and what it shows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from chimap.engine.arrays import Vector, ratio
from chimap.engine.cloud import CategoryCloud, Cloud, NumericCloud
from chimap.inference.chisquare import chi2_tail
from chimap.methods.mca.adjustments import NAMES, Inertia, adjusted
from chimap.notes import Note
from chimap.solutions.base import saved
from chimap.solutions.display import Association, Inertias, PointSet, ValueTable
from chimap.solutions.indicator import IndicatorSolution


@dataclass(frozen=True, eq=False, kw_only=True)
class MCASolution(IndicatorSolution):
    method = "mca"
    title = "Multiple correspondence analysis"

    inertia: Inertia = saved("adjustment")
    totals: Mapping[str, float | None] = saved("total_inertias")
    """Under each way of counting, or None where it is undefined or was not needed."""
    categories: CategoryCloud = saved("category_means")
    passive_columns: Cloud | None = saved("passive_columns", None)
    numeric: NumericCloud | None = saved("numeric", None)
    """Supplementary numbers, at their correlations."""

    def figures(self) -> dict[str, object]:
        return super().figures() | {"inertia": self.inertia}

    def inertias(self) -> list[Inertias]:
        """Raw eigenvalues come with Greenacre's rates, or with Benzécri's where there are passive categories."""
        own = Inertias(self.eigenvalues, self.total_inertia, f"Principal inertias ({NAMES[self.inertia]} eigenvalues)")
        if self.inertia in ("benzecri", "greenacre"):
            return [replace(own, adjustment=NAMES[self.inertia])]
        kind: Inertia = "benzecri" if self.totals["greenacre"] is None else "greenacre"
        if (total := self.totals[kind]) is None:
            return [replace(own, footnote=Note("rates_not_shown"))]
        rates = 100 * ratio(adjusted(self.indicator_eigenvalues, len(self.active_variables), kind), total)
        advice = f"Raw percentages are pessimistic, as they count each variable against itself. Read {NAMES[kind]}'s."
        return [replace(own, adjustment=NAMES[kind], rates=rates, footnote=advice)]

    def point_sets(self) -> list[PointSet]:
        sets = [self.column_set()]
        if self.passive_columns:
            sets.append(PointSet("passive_columns", "Passive categories", self.passive_columns, role="passive"))
        sets += self.supplementary_sets(1)
        if self.numeric:
            numbers = PointSet("numeric", "Supplementary numbers", self.numeric, arrows="correlations", drawn=False)
            sets.append(replace(numbers, role="supplementary"))
        return sets + self.supplementary_sets(0)

    def value_tables(self) -> list[ValueTable]:
        return [ValueTable("eta2", self.factors.eta2, "Variables (eta squared)", "eta2_")]

    def association(self) -> Association:
        evidence = Association("variables", pairwise_p_value(self), " over all their pairs")
        if self.inertia == "greenacre":
            return evidence
        # A category's own variable is most of its raw distance, so a fixed bound would condemn nearly all of them.
        share = self.indicator_eigenvalues[:2].sum() / self.row_inertia
        return replace(evidence, judged=self.categories.take(self.active), quality_scale=share)


def pairwise_p_value(solution: MCASolution) -> float:
    """Of the sum of the chi-squares of every pair of active variables, should they all be independent.

    Passive categories make the sum a weighted one, which is matched to a chi-square by its mean and variance.
    """
    questions = len(solution.active_variables)
    counts, shares = (
        np.add.reduceat(values, solution.factors.offsets[:-1])[:questions]
        for values in (solution.active * 1.0, solution.active * solution.shares)
    )
    # The trace of each variable's own block of the Burt matrix, and of its square.
    traces, squares = counts - shares, counts - 2 * shares + shares**2
    statistic = max(solution.sample_size - 1, 0) * (questions**2 * (solution.totals["burt"] or 0) - squares.sum()) / 2
    mean, half_variance = _over_pairs(traces), _over_pairs(squares)
    if half_variance < 1e-12:
        return 1.0
    return chi2_tail(max(statistic, 0) * mean / half_variance, mean**2 / half_variance)


def _over_pairs(values: Vector) -> float:
    return float(values.sum() ** 2 - values @ values) / 2

"""Whether the variables of a survey are associated at all, from the totals of its MCA."""

from __future__ import annotations

import numpy as np

from chimap.engine.arrays import Vector
from chimap.methods.independence import chi2_tail
from chimap.methods.mca import MCASolution


def pairwise_p_value(solution: MCASolution) -> float:
    """Of the sum of the chi-squares of every pair of active variables, should they all be independent.

    Passive categories make the sum a weighted one, which is matched to a chi-square by its mean and variance.
    """
    questions = len(solution.active_variables)
    counts, shares = (
        np.add.reduceat(values, solution.offsets[:-1])[:questions]
        for values in (solution.active * 1.0, solution.active * solution.shares)
    )
    # The trace of each variable's own block of the Burt matrix, and of its square.
    traces, squares = counts - shares, counts - 2 * shares + shares**2
    statistic = max(solution.sample_size - 1, 0) * (questions**2 * solution.totals.burt - squares.sum()) / 2
    mean, half_variance = _over_pairs(traces), _over_pairs(squares)
    if half_variance < 1e-12:
        return 1.0
    return chi2_tail(max(statistic, 0) * mean / half_variance, mean**2 / half_variance)


def _over_pairs(values: Vector) -> float:
    return float(values.sum() ** 2 - values @ values) / 2

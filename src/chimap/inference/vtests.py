"""How far a group's count of something, or its mean, lies from what a random group of its size would have."""

import numpy as np

from chimap.engine import Matrix, Vector, ratio
from chimap.solutions import GroupMeans

NORMAL_VARIANCE = 1e5
"""Above this variance a count is so nearly normal that its tail is not summed."""


def count_tests(inside: Matrix, totals: Vector, sizes: Vector, total: float, effective: Matrix | None = None) -> Matrix:
    """V-tests for the counts of categories (rows) in groups (columns), given the margins.

    Each is the normal quantile of the two-sided hypergeometric mid-p, and is found even where that underflows.
    Under a design, each count is first scaled to its `effective` sample size.
    """
    from scipy.special import ndtri_exp

    first, second, n = np.broadcast_arrays(
        totals[:, None] / total, sizes / total, total if effective is None else effective
    )
    tests = np.sqrt(n) * likelihood_root(inside / total, first, second)
    variance = n * first * (1 - first) * second * (1 - second)
    exact = (variance > 1e-9) & (variance < NORMAL_VARIANCE)
    both, n = (inside * (n / total))[exact], n[exact]
    only_first, only_second = n * first[exact] - both, n * second[exact] - both
    cells = np.maximum([both, only_first, only_second, n - both - only_first - only_second], 0)
    # A shortfall is an excess of the opposite category.
    cells = np.where(tests[exact] < 0, cells[[1, 0, 3, 2]], cells)
    tests[exact] = np.where(tests[exact] < 0, -1, 1) * abs(ndtri_exp(np.minimum(_log_mid_tail(*cells), -1e-300)))
    return np.where(variance > 1e-9, tests, 0)


def _log_mid_tail(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """log(P(X > a) + P(X = a) / 2) for the table [[a, b], [c, d]], whose counts may be fractions."""
    from scipy.special import gammaln

    log_point = sum(gammaln(1 + margin) for margin in (a + b, c + d, a + c, b + d))
    log_point -= sum(gammaln(1 + count) for count in (a, b, c, d, a + b + c + d))
    sums, open_, terms, step = np.full(len(a), 0.5), np.arange(len(a)), np.ones(len(a)), 0
    while len(open_):
        terms = terms * np.maximum(b[open_] - step, 0) * np.maximum(c[open_] - step, 0)
        step += 1
        terms /= (a[open_] + step) * (d[open_] + step)
        sums[open_] += terms
        open_, terms = open_[terms > 1e-17], terms[terms > 1e-17]
    return np.asarray(log_point + np.log(sums))


def mean_tests(totals: GroupMeans) -> Matrix:
    """V-tests for the mean of each number (rows) in each group (columns), over the cases that have it."""
    n = totals.sizes.sum(axis=1, keepdims=True)
    variances = ratio(totals.variances[:, None] * totals.sizes * np.maximum(n - totals.sizes, 0), np.maximum(n - 1, 0))
    effects = 1.0 if totals.effective is None else n.max() / totals.effective
    return ratio(totals.deviations, np.sqrt(variances * effects))


def likelihood_root(joint: Matrix, first: Matrix, second: Matrix) -> Matrix:
    """The signed root of G² / n for the 2 × 2 table with these shares.

    Times √n it is near the adjusted residual, but one case in a cell that expected few does not make it huge.
    """
    excess, total = joint - first * second, 0.0
    for own, other, sign in (
        (first, second, 1),
        (first, 1 - second, -1),
        (1 - first, second, -1),
        (1 - first, 1 - second, 1),
    ):
        expected = np.maximum(own * other, 1e-300)
        change = np.maximum(sign * excess / expected, np.nextafter(-1, 0))
        total = total + expected * ((1 + change) * np.log1p(change) - change)
    return np.asarray(np.sign(excess) * np.sqrt(2 * np.maximum(total, 0)))

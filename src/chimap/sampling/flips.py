"""Sign-flip tests for samples of units, which change the signs of their parts of the departure from independence.

The statistic is the squared length of the sum of those parts. With no association, their products are as likely to be
negative as positive, so the test needs only the matrix of products, and no resample is analysed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from chimap.engine import Compressed, Matrix, Vector, spans
from chimap.notes import Note
from chimap.records.survey import Survey, line_weights
from chimap.sampling.designs import FilledCells, IndependentUnits, indicator
from chimap.sampling.runs import p_value, simulate
from chimap.sampling.verdict import Verdict, chi2_tail, is_weak

if TYPE_CHECKING:
    from scipy import sparse

MOST_GROUPS = 200
"""More units than this are dealt at random into so many groups."""
LEAST_UNITS = 8
"""A test with fewer degrees of freedom counts as weak."""
MOST_WIDTH = 1_500
"""Variables with more columns than this between them get no test."""
QUICK_WORK = 2e9
"""The multiplications that a first test, on a part of a large sample, may take."""


def _random_groups(design: IndependentUnits, count: int) -> sparse.csr_array:
    """The shares of at most `count` groups of units, by observations. Each stratum is spread evenly over the groups."""
    if design.count <= count:
        return design.shares
    order = np.random.default_rng(0).permutation(design.count)
    groups = np.empty(design.count, np.intp)
    groups[order[np.argsort(design.strata[order], kind="stable")]] = np.arange(design.count) % count
    return (indicator(groups, count).T @ design.shares).tocsr()


def flip_verdict(design: IndependentUnits, products: Matrix, shares: Vector, draws: int = 0, seed: int = 0) -> Verdict:
    """From the `products` of groups with these `shares`: by three exact moments, or by so many random `draws`."""
    observed = float(products.sum())
    # The margins were fitted to these same groups, which shortens the part of each.
    stretch = 1 / np.sqrt(np.maximum(1 - shares, 0.25))
    if len(products) == design.count and len(design.stratum_sizes) > 1:
        products, stretch = design.centred(design.centred(products).T), stretch * np.sqrt(1 - 1 / design.count)
    products = products * np.outer(stretch, stretch)
    mean, crossed = float(np.trace(products)), products - np.diag(np.diagonal(products))
    variance, third = 2 * float((crossed**2).sum()), 8 * float((crossed @ crossed * crossed).sum())
    weak = design.freedom < LEAST_UNITS or is_weak(mean, variance)
    if draws:

        def draw(random: np.random.Generator, size: int) -> Vector:
            signs = random.choice([-1.0, 1.0], (size, len(products)))
            return np.asarray((signs @ products * signs).sum(axis=1))

        flipped = simulate(draw, draws, seed, numbers=len(products), description="Changing signs")
        return Verdict(p_value(flipped, observed), Note("by_signs"), weak)
    if variance <= 1e-20 * mean**2 or mean < 1e-25:
        return Verdict(1.0, Note("by_signs"), weak=True)
    df = 8 * (variance / max(third, 0.01 * variance**1.5) ** (2 / 3)) ** 3
    tail = chi2_tail(df + (observed - mean) * (2 * df / variance) ** 0.5, df)
    return Verdict(max(tail, 2.0 ** (1 - len(products))), Note("by_signs"), weak)


def table_products(design: IndependentUnits, cells: FilledCells) -> tuple[Matrix, Vector]:
    """The products of the groups' standardised residuals, and their shares. The observations are the filled `cells`."""
    groups = _random_groups(design, MOST_GROUPS)
    shares, sides = groups.sum(axis=1), list(map(indicator, cells.coords, cells.shape))
    roots = [np.sqrt(design.weights @ side) for side in sides]

    def products(parts: Compressed, scale: Vector) -> Matrix:
        scaled = (parts * (1 / scale)).tocsr()
        if scaled.nnz * 20 > np.prod(scaled.shape):
            return np.asarray((dense := scaled.toarray()) @ dense.T)
        return np.asarray((scaled @ scaled.T).toarray())

    margins = sum(products(groups @ side, root) for side, root in zip(sides, roots, strict=True))
    rows, columns = cells.coords
    return products(groups, roots[0][rows] * roots[1][columns]) - margins + np.outer(shares, shares), shares


def variables_verdict(design: IndependentUnits, standardised: Callable[[Vector], Matrix], owners: Vector) -> Verdict:
    """Of the sum of the squared correlations between the columns of different variables.

    `standardised` gives the centred columns for the lines at some positions, and `owners` the variable of each column.
    """
    pairs = len(np.unique(owners)) * (len(np.unique(owners)) - 1) / 2
    if len(owners) > MOST_WIDTH or not pairs:
        return Verdict(None, Note("no_test_of_variables"))
    between = owners[:, None] < owners
    count = int(np.clip(2e7 // between.sum(), 30, MOST_GROUPS))
    work = design.shares.nnz * len(owners) * (len(owners) + 200)

    def tested(groups: sparse.csr_array) -> Verdict:
        parts = np.zeros((groups.shape[0], between.sum()))
        owner = np.repeat(np.arange(len(parts)), np.diff(groups.indptr))
        for span in spans(slice(0, groups.nnz), 2**20 // len(owners)):
            lines = standardised(groups.indices[span]) * np.sqrt(groups.data[span])[:, None]
            present, starts = np.unique(owner[span], return_index=True)
            for group, own in zip(present, np.split(lines, starts[1:]), strict=True):
                parts[group] += (own.T @ own)[between]
        return flip_verdict(design, parts @ parts.T / pairs, groups.sum(axis=1))

    if work > 2 * QUICK_WORK and design.count > 2 * count:
        # A random part of a large sample settles the matter, unless the association is faint.
        part = _random_groups(design, min(design.count - 1, int(count * work / QUICK_WORK)))[:count]
        if (quick := tested(part / part.sum())).p_value < 1e-6:  # type: ignore[operator]
            return quick
    return tested(_random_groups(design, count))


def cases_as_units(survey: Survey) -> Survey:
    """Lines with counts, dealt at random into groups of cases that can stand for units."""
    counts, random = line_weights(survey), np.random.default_rng(0)
    if counts.sum() <= 4 * len(counts) * MOST_GROUPS and counts.sum() < 1e7:
        lines = np.repeat(np.arange(len(counts)), np.ceil(counts).astype(int))
        return replace(survey.take(lines), weights=(counts / np.ceil(counts))[lines])
    shares = random.gamma(counts[:, None] / MOST_GROUPS, size=(len(counts), MOST_GROUPS)) + 1e-300
    lines, groups = np.indices(shares.shape).reshape(2, -1)
    return replace(survey.take(lines), weights=(shares * (counts / shares.sum(axis=1))[:, None]).ravel(), units=groups)

"""Permutation tests for CCA, by residualised predictor permutation (ter Braak and te Beest 2022).

The table and its site masses stay in place, and what is permuted is the tested predictors' residuals on the others.
Permuting the table's residuals instead rejects far too often when site totals vary widely.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from chimap.engine import Dense, Matrix, Vector, Weighted
from chimap.errors import InputError, check_choice
from chimap.frames import ByLabel, names_a_column
from chimap.labels import aligned
from chimap.sampling.runs import p_value, simulate

if TYPE_CHECKING:
    from chimap.methods.cca.solution import CCASolution

By: TypeAlias = Literal["model", "terms", "margin", "dimensions"]
Strata: TypeAlias = "Hashable | pd.Series | ByLabel | None"

DENSE_RESPONSE = 30_000_000


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """That `tested` adds nothing to `given`. Both are orthonormal under the site masses, and orthogonal."""

    label: Hashable
    given: Matrix
    tested: Matrix
    first_axis: bool = False
    """Whether the statistic is the first eigenvalue rather than the sum."""


@dataclass(frozen=True, eq=False)
class Response:
    """The table, ready for many products."""

    species: Weighted
    """Species by sites."""
    masses: Vector
    total: float

    @classmethod
    def of(cls, solution: CCASolution) -> Response:
        table = solution.held_table
        matrix = table.contingency()
        if matrix.storage.squares is None and matrix.storage.stored <= DENSE_RESPONSE:
            # Converted and centred once, not for every batch.
            cells = Dense(matrix.block(slice(0, table.shape[0])))
            matrix = Weighted.centred(cells, row_weights=table.row_masses, column_weights=table.column_masses)
        return cls(matrix.T, table.row_masses, solution.total_inertia)

    def effects(self, columns: Matrix) -> Matrix:
        """Species by columns. For orthonormal columns, the squares sum to the inertia that they explain."""
        return np.asarray(self.species.coordinates(columns) * np.sqrt(self.species.row_weights)[:, None])

    def explained(self, hypothesis: Hypothesis, orders: Matrix) -> Matrix:
        """For each order of the sites: the statistic's inertia, and all that the permuted predictors add."""
        given, (size, sites), width = hypothesis.given, orders.shape, hypothesis.tested.shape[1]
        columns = hypothesis.tested[orders.T].reshape(sites, size * width)
        columns -= self.masses @ columns
        if given.shape[1]:
            columns -= given @ (given.T * self.masses @ columns)
        stacked = (columns * np.sqrt(self.masses)[:, None]).reshape(sites, size, width).transpose(1, 0, 2)
        lengths, turns = np.linalg.eigh(stacked.mT @ stacked)
        # A permutation can make dummy variables collinear with those given; that direction then explains nothing.
        whitening = turns / np.sqrt(np.where(lengths > 1e-10, lengths, np.inf))[:, None]
        effects = self.effects(columns).reshape(-1, size, width).transpose(1, 0, 2) @ whitening
        values = np.linalg.eigvalsh(effects.mT @ effects)
        return np.column_stack([values[:, -1] if hypothesis.first_axis else values.sum(axis=1), values.sum(axis=1)])

    def simulate(self, hypothesis: Hypothesis, n: int, seed: int, blocks: Vector | None) -> Matrix:
        sites = len(self.masses)
        home = np.arange(sites) if blocks is None else np.argsort(blocks, kind="stable")

        def draw(random: np.random.Generator, size: int) -> Matrix:
            orders = np.empty((size, sites), int)
            if blocks is None:
                random.permuted(np.broadcast_to(home, orders.shape), axis=1, out=orders)
            else:
                orders[:, home] = np.argsort(blocks + random.random(orders.shape), axis=1)
            return self.explained(hypothesis, orders)

        numbers = max(sites, self.species.shape[0]) * hypothesis.tested.shape[1] / 8
        return simulate(draw, n, seed, numbers=numbers, description="Permuting")


def _hypotheses(solution: CCASolution, by: By) -> Iterator[Hypothesis]:
    owners, basis, cut = solution.owners, solution.required(solution.basis), solution.conditions
    if by == "model":
        yield Hypothesis("model", basis[:, :cut], basis[:, cut:])
    elif by == "dimensions":
        axes = (basis[:, cut:].T * solution.held_table.row_masses) @ solution.rows.standard_coordinates
        turned = np.hstack([basis[:, :cut], basis[:, cut:] @ np.linalg.qr(axes, mode="complete").Q])
        for dim in range(len(solution.eigenvalues)):
            yield Hypothesis(dim + 1, turned[:, : cut + dim], turned[:, cut + dim :], first_axis=True)
    elif by == "terms":
        for term in np.unique(owners[cut:]):
            yield Hypothesis(solution.terms[term], basis[:, owners < term], basis[:, owners == term])
    else:
        yield from _at_the_margin(solution, basis)


def _at_the_margin(solution: CCASolution, basis: Matrix) -> Iterator[Hypothesis]:
    """Each term, after all the others."""
    owners, factor = solution.owners, solution.factor
    kept, tested = np.unique(owners), np.unique(owners[solution.conditions :])
    crossed = [set(parts) for at, parts in enumerate(solution.interactions) if at in kept]
    if solution.redundant is not None and solution.redundant_owners is not None:
        # A level that the tested term made redundant still belongs to the term that it is tested after.
        factor, owners = np.hstack([factor, solution.redundant]), np.append(owners, solution.redundant_owners)
    for term in tested:
        # What a variable adds to an interaction that holds it depends on where the other's 0 lies.
        own = set(solution.interactions[term] if solution.interactions else ()) or {solution.terms[term]}
        if any(own < parts for parts in crossed):
            continue
        turn, lengths, _ = np.linalg.svd(factor[:, (owners != term) & np.isin(owners, kept)])
        given, added = np.split(basis @ turn, [int((lengths > 1e-8).sum())], axis=1)
        yield Hypothesis(solution.terms[term], given, added)


def permutation_tests(solution: CCASolution, by: By, n: int, seed: int, blocks: Strata) -> pd.DataFrame:
    """`df`, `inertia`, `pseudo_f` and `p_value` for the model, each term or each dimension."""
    check_choice("by", by, get_args(By))
    if not solution.df_residual or not solution.df_model:
        raise InputError("no_residual_df" if solution.df_model else "no_constrained_part")
    response, groups, tests = Response.of(solution), _block_codes(solution, blocks), {}
    for hypothesis in _hypotheses(solution, by):
        if not hypothesis.tested.shape[1]:
            tests[hypothesis.label] = 0, 0.0, np.nan, np.nan
            continue
        observed = response.explained(hypothesis, np.arange(solution.row_count)[None])
        both = np.vstack([observed, response.simulate(hypothesis, n, seed, groups)])
        left = response.total - (response.effects(hypothesis.given) ** 2).sum()
        statistics = both[:, 0] / np.maximum(left - both[:, 1], 1e-14 * response.total + 1e-300)
        df, inertia = 1 if hypothesis.first_axis else hypothesis.tested.shape[1], observed[0, 0]
        tests[hypothesis.label] = df, inertia, solution.pseudo_f(inertia, df), p_value(statistics[1:], statistics[0])
    index = pd.Index(list(tests), name={"model": None, "dimensions": "dimension"}.get(by, "term"), tupleize_cols=False)
    frame = pd.DataFrame(list(tests.values()), index, ["df", "inertia", "pseudo_f", "p_value"])
    # A dimension is real only if all those before it are.
    return frame.assign(p_value=frame["p_value"].cummax()) if by == "dimensions" else frame


def _block_codes(solution: CCASolution, blocks: Strata) -> Vector | None:
    if blocks is None:
        return None
    margin = solution.margin(0)
    if isinstance(blocks, pd.Series | dict):
        blocks = pd.Series(blocks)
        codes = pd.factorize(blocks.iloc[aligned(blocks.index, margin.labels, "site", "blocks", margin.given)])[0]
        if (codes < 0).any():
            raise InputError("site_in_no_block", site=margin.labels[int(codes.argmin())])
    elif isinstance(blocks, Hashable) and names_a_column(blocks):
        names = solution.terms[solution.categorical]
        _, codes = solution.levels_at_sites(names, blocks, "categorical condition or constraint")
    else:
        raise InputError("unlabelled_blocks")
    if len(np.unique(codes)) == len(codes):
        raise InputError("single_blocks")
    return np.asarray(codes)


def adjusted_r2(solution: CCASolution) -> float:
    """1 - (1 - R²) / (1 - mean R² of permuted predictors) (Peres-Neto and others 2006); with conditions, the gain."""
    if not solution.df_residual or not solution.total_inertia:
        return float("nan")
    response, basis = Response.of(solution), solution.required(solution.basis)
    # The mean is steadier the larger the table, so a large one needs few permutations.
    n = int(np.clip(2e6 / solution.held_table.cells.stored, 20, 2000))

    def adjusted(columns: Matrix, explained: float) -> float:
        if not columns.shape[1]:
            return 0.0
        chance = response.simulate(Hypothesis(None, basis[:, :0], columns), n, 0, None)[:, 1].mean()
        return float(1 - (response.total - explained) / (response.total - chance))

    conditional = adjusted(basis[:, : solution.conditions], solution.conditional_inertia)
    return adjusted(basis, solution.conditional_inertia + solution.constrained_inertia) - conditional

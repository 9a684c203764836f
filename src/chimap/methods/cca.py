"""Canonical correspondence analysis (ter Braak 1986): CA's matrix, projected on what describes the sites."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import Decomposition, decompose
from chimap.engine.storage import Dense
from chimap.engine.threads import own_threads
from chimap.engine.weighted import Weighted
from chimap.errors import InputError, check_fits
from chimap.methods.environment import Term
from chimap.methods.twoway import TableSolution, table_fields
from chimap.records.variables import Variable, category_index
from chimap.tables.active import Active
from chimap.tables.table import Table
from chimap.wording import named

By: TypeAlias = Literal["model", "terms", "margin", "dimensions"]


@dataclass(frozen=True, eq=False)
class Predictors:
    """The conditions, then the constraints, without those that the ones before them determine."""

    labels: pd.Index
    terms: Vector
    """For each column, the position of its variable in `names`."""
    names: tuple[Hashable, ...]
    categorical: tuple[Hashable, ...]
    """Those of `names` that were not read as numbers."""
    codes: Mapping[Hashable, Vector]
    """Their level at each site."""
    conditions: int
    """How many of the columns are conditions."""
    basis: Matrix | None
    """Centred columns, orthonormal under the site masses. None in a model saved without its sites."""
    factor: Matrix
    """Upper triangular: the standardised columns are `basis` @ `factor`."""


@dataclass(frozen=True, eq=False)
class Unconstrained:
    """The CA of what the predictors leave. Its signs are its own, so it is apart from the clouds that flip."""

    rows: Cloud | None
    columns: Cloud


@dataclass(frozen=True, eq=False, kw_only=True)
class CCASolution(TableSolution):
    """`rows` are the linear-combination scores of the sites."""

    method = "cca"
    title = "Canonical correspondence analysis"
    nouns = ("sites", "species")

    predictors: Predictors
    rows_wa: Cloud | None
    biplot: Cloud
    """The constraints, at their correlations with the linear-combination scores."""
    centroids: Cloud | None
    """The levels of categorical constraints, at the weighted mean of their sites."""
    unconstrained: Unconstrained
    constrained_inertia: float
    conditional_inertia: float
    unconstrained_inertia: float

    @property
    def df_model(self) -> int:
        return len(self.predictors.labels) - self.predictors.conditions

    @property
    def df_residual(self) -> int:
        return self.row_count - 1 - len(self.predictors.labels)

    def pseudo_f(self, inertia: float, df: int) -> float:
        """Of some constrained inertia, against what the whole model leaves."""
        return inertia / df / (self.unconstrained_inertia / self.df_residual) if self.unconstrained_inertia else np.nan

    @property
    def variance_inflation(self) -> Vector:
        return np.asarray((np.linalg.inv(self.predictors.factor) ** 2).sum(axis=1))

    def without_rows(self) -> Self:
        predictors, unconstrained = (
            replace(self.predictors, basis=None, codes={}),
            replace(self.unconstrained, rows=None),
        )
        return replace(super().without_rows(), predictors=predictors, rows_wa=None, unconstrained=unconstrained)

    def matrix(self, lines: Table, axis: int) -> Weighted:
        if self.predictors.conditions and not axis:
            raise InputError("New sites cannot be placed in a partial analysis, since their conditions are unknown.")
        return lines.contingency(self.margin(1 - axis).masses)


def cca(
    active: Active, conditions: Sequence[Term], constraints: Sequence[Term], n_components: Components
) -> CCASolution:
    """Split the inertia into what the conditions explain, what the constraints add, and the rest."""
    table, matrix = active.table, active.table.contingency()
    r, c = table.row_masses, table.column_masses
    with own_threads(table.cells.stored):
        predictors, notes = _predictors(conditions, constraints, r)
        basis, cut = predictors.basis, predictors.conditions
        assert basis is not None
        effects = matrix.T.coordinates(basis)
        explained, distances = c @ effects**2, matrix.T.squared_distances()

        fitted = replace(Weighted.centred(Dense(effects[:, cut:].T), column_weights=c), inherited_noise=matrix.noise)
        count = dimensions_wanted(n_components, min(fitted.shape[0], len(c) - 1))
        axes = decompose(fitted, count, pd.RangeIndex(fitted.shape[0]), table.columns)
        eigenvalues, standard = axes.columns.eigenvalues, axes.columns.standard_coordinates
        sites = Cloud(table.rows, basis[:, cut:] @ axes.rows.coordinates, eigenvalues, None, r)
        averages = matrix.coordinates(standard) - basis[:, :cut] @ (effects[:, :cut].T * c @ standard)
        correlations = predictors.factor[cut:, cut:].T @ axes.rows.standard_coordinates

        rest = replace(
            matrix, left=np.column_stack([matrix.left, basis]), right=np.column_stack([matrix.right, effects])
        )
        unconstrained, left_over = _unconstrained(rest, table, n_components)
    total = float(explained.sum()) + left_over
    found = Decomposition(sites, replace(axes.columns, squared_distances=distances), total, axes.notes)
    return CCASolution(
        **table_fields(
            active,
            found,
            *notes,
            no_dimensions="The constraints explain nothing, so there are no constrained dimensions.",
        ),
        predictors=predictors,
        rows_wa=Cloud(table.rows, averages, eigenvalues),
        biplot=Cloud(predictors.labels[cut:], correlations, eigenvalues, np.ones(len(correlations))),
        centroids=_centroids(constraints, sites),
        unconstrained=unconstrained,
        constrained_inertia=axes.total_inertia,
        conditional_inertia=float(explained[:cut].sum()),
        unconstrained_inertia=left_over,
    )


def _unconstrained(rest: Weighted, table: Table, n_components: Components) -> tuple[Unconstrained, float]:
    most = min(table.shape[0] - rest.left.shape[1], table.shape[1] - 1)
    if not most:
        return Unconstrained(Cloud.empty(np.empty(0)), Cloud.empty(np.empty(0))), 0.0
    found = decompose(rest, dimensions_wanted(n_components, most), table.rows, table.columns)
    return Unconstrained(found.rows, found.columns), found.total_inertia


def _predictors(
    conditions: Sequence[Term], constraints: Sequence[Term], masses: Vector
) -> tuple[Predictors, list[str]]:
    """Gram-Schmidt in the order given, so that it is the later of two redundant columns that goes."""
    terms = [*conditions, *constraints]
    width = sum(len(term.labels) for term in terms)
    check_fits(
        f"{width:,} columns of constraints", 2 * len(masses) * width, "Merge rare levels, or use fewer variables."
    )
    basis, factor = np.empty((width, len(masses))), np.zeros((width, width))
    labels: list[Any] = []
    owners: list[int] = []
    constant, redundant = [term.name for term in terms if not term.labels], []
    for owner, term in enumerate(terms):
        for label, raw in zip(term.labels, term.columns.T, strict=True):
            if raw.min() == raw.max():
                constant.append(label)
                continue
            column, held = raw - masses @ raw, len(labels)
            column -= masses @ column
            column /= np.sqrt(masses @ column**2)
            overlap = np.zeros(held)
            for _ in range(2):
                more = basis[:held] @ (masses * column)
                column, overlap = column - more @ basis[:held], overlap + more
            if (length := np.sqrt(masses @ column**2)) < 1e-7:
                redundant.append(label)
                continue
            basis[held], factor[:held, held], factor[held, held] = column / length, overlap, length
            labels.append(label)
            owners.append(owner)
    notes = [f"Left out the constant {named('variable', constant)}."] if constant else []
    if redundant:
        notes.append(f"Left out the redundant {named('constraint', redundant)}, which the variables before determine.")
    cut, held = sum(owner < len(conditions) for owner in owners), len(labels)
    if cut == held:
        raise InputError(" ".join(["No constraint is left to explain the table.", *notes]))
    if held == len(masses) - 1:
        notes.append("With as many constraints as the sites allow, any would explain everything. Use fewer.")
    index = pd.Index(np.fromiter(labels, object), tupleize_cols=False)
    names = tuple(term.name for term in terms)
    codes = {term.name: term.values for term in terms if term.levels is not None}
    return Predictors(
        index, np.array(owners), names, tuple(codes), codes, cut, basis[:held].T.copy(), factor[:held, :held]
    ), notes


def _centroids(constraints: Sequence[Term], sites: Cloud) -> Cloud | None:
    clouds = []
    for term in constraints:
        if term.levels is not None and sites.masses is not None:
            sums = np.zeros((len(term.levels), len(sites.eigenvalues)))
            np.add.at(sums, term.values, sites.masses[:, None] * sites.coordinates)
            labels = category_index([Variable(term.name, term.levels)])
            clouds.append(Cloud(labels, sums / np.bincount(term.values, sites.masses)[:, None], sites.eigenvalues))
    return Cloud.join(clouds) if clouds else None

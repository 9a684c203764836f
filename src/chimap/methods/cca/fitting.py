"""The partition of a table by the variables that describe its sites."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Decomposition, Dense, NumericCloud, Weighted, decompose, own_threads
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.errors import InputError, check_memory
from chimap.labels import object_index
from chimap.methods.cca.solution import CCASolution
from chimap.notes import Note
from chimap.records.environment import Term
from chimap.records.variables import Variable, category_index
from chimap.tables import Active, Table


def fit(
    active: Active, conditions: Sequence[Term], constraints: Sequence[Term], n_components: Components
) -> CCASolution:
    """Split the inertia into what the conditions explain, what the constraints add, and the rest."""
    table, matrix = active.table, active.table.contingency()
    r, c = table.row_masses, table.column_masses
    with own_threads(table.cells.stored):
        terms = [*conditions, *constraints]
        labels, owners, basis, factor, spans, notes = _predictors(terms, r)
        if (cut := int((owners < len(conditions)).sum())) == len(labels) and (constraints or not cut):
            raise InputError("no_constraint", notes=notes)
        effects = matrix.T.coordinates(basis)
        explained, distances = c @ effects**2, matrix.T.squared_distances()

        left, right = np.column_stack([matrix.left, basis]), np.column_stack([matrix.right, effects])
        residual = _unconstrained(replace(matrix, left=left, right=right), table, n_components)
        if constraints:
            fitted = Weighted.centred(Dense(effects[:, cut:].T), column_weights=c)
            count = dimensions_wanted(n_components, min(fitted.shape[0], len(c) - 1))
            axes = decompose(
                replace(fitted, inherited_noise=matrix.noise), count, pd.RangeIndex(len(labels) - cut), table.columns
            )
            sites = Cloud(table.rows, basis[:, cut:] @ axes.rows.coordinates, axes.columns.eigenvalues, None, r)
            correlations = factor[cut:, cut:].T @ axes.rows.standard_coordinates
        elif not len(residual.columns):
            raise InputError("no_unconstrained_part")
        else:
            axes, sites = replace(residual, total_inertia=0.0), residual.rows
            correlations, distances = np.empty((0, len(sites.eigenvalues))), residual.columns.distance.to_numpy() ** 2
        eigenvalues, standard = axes.columns.eigenvalues, axes.columns.standard_coordinates
        averages = matrix.coordinates(standard) - basis[:, :cut] @ (effects[:, :cut].T * c @ standard)
    total = float(explained.sum()) + residual.total_inertia
    return CCASolution.of(
        active,
        Decomposition(sites, replace(axes.columns, squared_distances=distances), total, axes.notes, axes.solver),
        notes,
        terms=object_index(term.name for term in terms),
        categorical=np.array([term.levels is not None for term in terms]),
        interactions=tuple(tuple(own.name for own in term.parts) for term in terms),
        site_levels=np.array([term.values for term in terms if term.levels is not None]),
        predictors=labels,
        owners=owners,
        conditions=cut,
        basis=basis,
        factor=factor,
        redundant=spans[0],
        redundant_owners=spans[1],
        rows_wa=Cloud(table.rows, averages, eigenvalues),
        biplot=NumericCloud(labels[cut:], correlations, eigenvalues, np.ones(len(correlations))),
        centroids=_centroids(constraints, sites),
        residual_rows=residual.rows,
        residual_columns=residual.columns,
        constrained_inertia=axes.total_inertia,
        conditional_inertia=float(explained[:cut].sum()),
        unconstrained_inertia=residual.total_inertia,
    )


def _unconstrained(rest: Weighted, table: Table, n_components: Components) -> Decomposition:
    most = min(table.shape[0] - rest.left.shape[1], table.shape[1] - 1)
    if not most:
        return Decomposition(Cloud.empty(np.empty(0)), Cloud.empty(np.empty(0)), 0.0, [])
    return decompose(rest, dimensions_wanted(n_components, most), table.rows, table.columns)


def _predictors(
    terms: Sequence[Term], masses: Vector
) -> tuple[pd.Index, Vector, Matrix, Matrix, tuple[Matrix, Vector], list[Note]]:
    """Gram-Schmidt in the order given, so that it is the later of two redundant columns that goes.

    It gives the labels, terms, basis and factor of the predictors; the factor and terms of the redundant columns; and
    any notes.
    """
    width = sum(len(term.labels) for term in terms)
    check_memory(2 * len(masses) * width, "too_many_constraints", count=width)
    basis, factor = np.empty((width, len(masses))), np.zeros((width, width))
    labels: list[Hashable] = []
    owners: list[int] = []
    overlaps, their_owners = [], []
    constant, redundant = [term.name for term in terms if not term.labels], []
    for owner, term in enumerate(terms):
        for label, raw in zip(term.labels, term.columns.T, strict=True):
            if raw.min() == raw.max():
                constant.append(label)
                continue
            # A power of two changes no digit, and keeps the squares from overflowing or vanishing.
            scaled = np.ldexp(raw.astype(float), -np.frexp(float(abs(raw).max()))[1])
            column, held = scaled - masses @ scaled, len(labels)
            column -= masses @ column
            column /= np.sqrt(masses @ column**2)
            overlap = np.zeros(held)
            for _ in range(2):
                more = basis[:held] @ (masses * column)
                column, overlap = column - more @ basis[:held], overlap + more
            if (length := np.sqrt(masses @ column**2)) < 1e-7:
                redundant.append(label)
                overlaps.append(np.pad(overlap, (0, width - held)))
                their_owners.append(owner)
                continue
            basis[held], factor[:held, held], factor[held, held] = column / length, overlap, length
            labels.append(label)
            owners.append(owner)
    held = len(labels)
    notes = [Note("constant_terms", names=constant)] if constant else []
    notes += [Note("redundant_terms", names=redundant)] if redundant else []
    notes += [Note("saturated")] if held == len(masses) - 1 else []
    spans = np.reshape(overlaps, (len(overlaps), width))[:, :held].T, np.array(their_owners, int)
    return object_index(labels), np.array(owners, int), basis[:held].T.copy(), factor[:held, :held], spans, notes


def _centroids(constraints: Sequence[Term], sites: Cloud) -> Cloud | None:
    clouds = []
    for term in constraints:
        if term.levels is not None and term.labels and sites.masses is not None:
            sums = np.zeros((len(term.levels), len(sites.eigenvalues)))
            np.add.at(sums, term.values, sites.masses[:, None] * sites.coordinates)
            labels = category_index([Variable(term.name, term.levels)])
            clouds.append(Cloud(labels, sums / np.bincount(term.values, sites.masses)[:, None], sites.eigenvalues))
    return Cloud.join(clouds) if clouds else None

"""The variables that describe the sites of a table, and the partition of the table by them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Decomposition, Dense, NumericCloud, Weighted, decompose, own_threads
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.errors import InputError, check_memory
from chimap.files.file import Batch
from chimap.files.levels import MISSING
from chimap.labels import aligned, find, object_index
from chimap.methods.cca.solution import CCASolution
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.opening import Records
from chimap.records.survey import check_complete
from chimap.records.variables import Variable, category_index
from chimap.solutions.survey import used_levels
from chimap.tables import Active, Table


@dataclass(frozen=True, eq=False)
class Term:
    """A variable at each site: numbers, or the codes of its levels."""

    name: Hashable
    values: Vector
    levels: tuple[Hashable, ...] | None = None

    @property
    def labels(self) -> list[Hashable]:
        """Of `columns`."""
        return [self.name] if self.levels is None else [(self.name, level) for level in self.levels[1:]]

    @property
    def columns(self) -> Matrix:
        """The numbers, or an indicator of each level but the first."""
        return self.values[:, None] if self.levels is None else self.values[:, None] == np.arange(1, len(self.levels))


def site_lines(
    records: Records, sites: pd.Index, given: pd.Index, row_labels: Hashable | None, *, complete: bool
) -> Lines:
    """The environment's lines for the `sites`, in their order, matched by label and never by position.

    If the table is `complete`, a line for any site that it was not `given` is an error.
    """
    assert records.held is not None
    lines = records.held
    if row_labels is not None:
        row_labels = records.one(row_labels)
    elif (
        isinstance(lines.labels(None), pd.RangeIndex)
        and len(records.names) > 1
        and not isinstance(given, pd.RangeIndex)
    ):
        first = lines.labels(records.names[0])
        if first.is_unique and (find(first, sites) >= 0).mean() > 0.5:
            row_labels = records.names[0]
    labels = lines.labels(row_labels)
    order = aligned(labels, sites, "site", "the environment", given if complete else labels)
    frame = pd.DataFrame({name: lines.series(name).array for name in records.names if name != row_labels}, labels)
    where = lines.batch.where
    return Lines(Batch(frame.iloc[order], lines.batch.notes, where and (lambda line, name: where(order[line], name))))


def term(lines: Lines, name: Hashable, categorical: bool) -> Term:
    """Read one variable. A missing value is an error."""
    remedy = Note("fill_or_omit_site")
    if not categorical and lines.holds_numbers(name):
        values = lines.numbers(name)
        check_complete(lines, (name,), values[:, None], remedy)
        return Term(name, values)
    codes, raw = lines.answers(name)
    check_complete(lines, (name,), np.where(np.array(raw.spellings) == MISSING, np.nan, 0)[codes, None], remedy)
    final = used_levels(raw, codes)
    if len(final.levels) == len(lines) > 3:
        raise InputError("site_identifier", name=name, levels=final.levels)
    return Term(name, np.array([final.positions.get(spelt, 0) for spelt in raw.spellings])[codes], final.levels)


def fit(
    active: Active, conditions: Sequence[Term], constraints: Sequence[Term], n_components: Components
) -> CCASolution:
    """Split the inertia into what the conditions explain, what the constraints add, and the rest."""
    table, matrix = active.table, active.table.contingency()
    r, c = table.row_masses, table.column_masses
    with own_threads(table.cells.stored):
        terms = [*conditions, *constraints]
        labels, owners, basis, factor, notes = _predictors(terms, r)
        if (cut := int((owners < len(conditions)).sum())) == len(labels):
            raise InputError("no_constraint", notes=notes)
        effects = matrix.T.coordinates(basis)
        explained, distances = c @ effects**2, matrix.T.squared_distances()

        fitted = replace(Weighted.centred(Dense(effects[:, cut:].T), column_weights=c), inherited_noise=matrix.noise)
        count = dimensions_wanted(n_components, min(fitted.shape[0], len(c) - 1))
        axes = decompose(fitted, count, pd.RangeIndex(fitted.shape[0]), table.columns)
        eigenvalues, standard = axes.columns.eigenvalues, axes.columns.standard_coordinates
        sites = Cloud(table.rows, basis[:, cut:] @ axes.rows.coordinates, eigenvalues, None, r)
        averages = matrix.coordinates(standard) - basis[:, :cut] @ (effects[:, :cut].T * c @ standard)
        correlations = factor[cut:, cut:].T @ axes.rows.standard_coordinates

        left, right = np.column_stack([matrix.left, basis]), np.column_stack([matrix.right, effects])
        residual = _unconstrained(replace(matrix, left=left, right=right), table, n_components)
    total = float(explained.sum()) + residual.total_inertia
    return CCASolution.of(
        active,
        Decomposition(sites, replace(axes.columns, squared_distances=distances), total, axes.notes),
        notes,
        terms=object_index(term.name for term in terms),
        categorical=np.array([term.levels is not None for term in terms]),
        site_levels=np.array([term.values for term in terms if term.levels is not None]),
        predictors=labels,
        owners=owners,
        conditions=cut,
        basis=basis,
        factor=factor,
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


def _predictors(terms: Sequence[Term], masses: Vector) -> tuple[pd.Index, Vector, Matrix, Matrix, list[Note]]:
    """Gram-Schmidt in the order given, so that it is the later of two redundant columns that goes.

    It gives the labels, terms, basis and factor of the predictors, and any notes.
    """
    width = sum(len(term.labels) for term in terms)
    check_memory(2 * len(masses) * width, "too_many_constraints", count=width)
    basis, factor = np.empty((width, len(masses))), np.zeros((width, width))
    labels: list[Hashable] = []
    owners: list[int] = []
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
                continue
            basis[held], factor[:held, held], factor[held, held] = column / length, overlap, length
            labels.append(label)
            owners.append(owner)
    notes, held = [Note("constant_terms", names=constant)] if constant else [], len(labels)
    notes += [Note("redundant_terms", names=redundant)] if redundant else []
    notes += [Note("saturated")] if held == len(masses) - 1 else []
    return object_index(labels), np.array(owners, int), basis[:held].T.copy(), factor[:held, :held], notes


def _centroids(constraints: Sequence[Term], sites: Cloud) -> Cloud | None:
    clouds = []
    for term in constraints:
        if term.levels is not None and sites.masses is not None:
            sums = np.zeros((len(term.levels), len(sites.eigenvalues)))
            np.add.at(sums, term.values, sites.masses[:, None] * sites.coordinates)
            labels = category_index([Variable(term.name, term.levels)])
            clouds.append(Cloud(labels, sums / np.bincount(term.values, sites.masses)[:, None], sites.eigenvalues))
    return Cloud.join(clouds) if clouds else None

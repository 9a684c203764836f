"""The fit of a PCA, and what it shows."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory
from chimap.engine import Components, Dense, Matrix, Sparse, Weighted, decompose, dimensions_wanted, project, stored
from chimap.engine.arrays import Vector, ratio
from chimap.engine.cloud import CategoryCloud, Cloud, NumericCloud
from chimap.errors import InputError, refuse_unused
from chimap.files.file import Cells, as_file
from chimap.files.reading import Reading
from chimap.frames import Data
from chimap.methods.pca.measurements import finite, read_measurements
from chimap.methods.shared import varying_numbers
from chimap.notes import Note
from chimap.records.survey import Survey, Unseen
from chimap.records.variables import Variable, category_index, used_levels
from chimap.sampling.designs import IndependentUnits
from chimap.sampling.flips import variables_verdict
from chimap.sampling.verdict import Verdict
from chimap.solutions import Factors, Inertias, PointSet, Solution, sampled, saved
from chimap.solutions.members import NOMINAL_CASES, GroupMeans, GroupTotals, answer_totals, sizes_by_group
from chimap.solutions.survey import answer_counts, levels_by_line, test_factors
from chimap.solutions.survey_data import sizes_on_dimensions
from chimap.tables import new_lines
from chimap.wording import plural


@dataclass(frozen=True, eq=False, kw_only=True)
class PCASolution(Solution):
    method = "pca"
    title = "Principal component analysis"
    nouns = ("individuals", "variables")
    close = ("have similar values", "")
    personal = True

    means: Vector = saved("means")
    scales: Vector = saved("scales")
    """The standard deviations that were divided out, or ones."""
    standardized: bool = saved("standardized")
    given: pd.Index = saved("given_columns")
    values: Dense | Sparse | None = saved("values", None, of_rows=True)
    """The active variables, which describe clusters."""
    extras: Survey | None = saved("supplementary_values", None, of_rows=True)
    """The supplementary variables of the active rows."""
    keys: Survey | None = saved("units", None, of_rows=True)
    """The units and strata of the active rows."""
    variables: tuple[Variable, ...] = saved("variables", ())
    """The supplementary variables that are categorical."""
    categories: CategoryCloud | None = saved("category_means", None)

    @cached_property
    def units(self) -> IndependentUnits:
        keys = self.keys or Survey(self.rows.labels, (), (), np.empty((self.row_count, 0)), None)
        return IndependentUnits.of(replace(keys, weights=self.rows.masses), self.row_count)

    def overall_test(self) -> Verdict:
        """Whether any two variables are correlated."""
        if (values := self.values) is None:
            return Verdict(None, Note("no_test_in_chunks"))
        spreads = self.columns.distance.to_numpy() * self.scales

        def standardised(places: Vector) -> Matrix:
            return ratio(stored(values.values[places]).block(slice(0, len(places))) - self.means, spreads)

        return variables_verdict(self.units, standardised, np.arange(len(spreads)))

    def figures(self) -> dict[str, object]:
        return super().figures() | self.test_figures()

    def projection(self, new: Data, unseen: Unseen | None, row_labels: Hashable | None) -> Chunks[Cloud]:
        refuse_unused("categorical variables", unseen=unseen)
        omitted = None
        if as_file(new) is not None or row_labels is not None:
            given = read_measurements(
                new, self.columns.labels, (), row_labels, None, (), fitted=self.reading or Reading()
            )
            new, omitted = given.cells, given.omitted
        cloud = self.placed(new_lines(new, 0, self.columns.labels, self.given))
        return InMemory(replace(self, supplementary_rows=None).lined_up(cloud, omitted))

    def placed(self, cells: Cells) -> Cloud:
        matrix = _centred(finite(cells), 1.0, self.columns.mass.to_numpy(), self.means, self.scales)
        return project(matrix, cells.rows, self.columns.standard_coordinates, self.eigenvalues)

    def about(self) -> list[str]:
        treated = "centred and standardised" if self.standardized else "centred"
        return [f"{plural(self.row_count, 'individual')} by {plural(len(self.columns), 'variable')}, {treated}."]

    def inertias(self) -> list[Inertias]:
        return [Inertias(self.eigenvalues, self.total_inertia, "Eigenvalues")]

    def point_sets(self) -> list[PointSet]:
        sets = [replace(points, arrows="coordinates") if points.side else points for points in super().point_sets()]
        if (means := self.category_positions) is not None:
            sets.append(PointSet("supplementary_categories", "Supplementary categories", means, 0, "means"))
        return sorted(sets, key=lambda points: -points.side)

    @property
    def category_positions(self) -> CategoryCloud | None:
        """Each category at the mean principal coordinates of its members."""
        if (cloud := self.categories) is None:
            return None
        singular = np.sqrt(self.eigenvalues)
        return replace(
            cloud, coordinates=cloud.coordinates * singular, masses=None, test_factors=cloud.test_factors / singular
        )

    @property
    def factors(self) -> Factors | None:
        cloud = self.categories
        return None if cloud is None else Factors(self.variables, cloud.mass.to_numpy(), 0, cloud)

    def head_counts(self) -> pd.Series:
        return super().head_counts() if self.extras is None else answer_counts(self.extras)

    def row_groups(self, variable: Hashable, most: int) -> tuple[Cloud, pd.Series]:
        rows, chosen = self.rows, sampled(self.row_count, most / self.row_count)
        if self.extras is None or not self.variables:
            return super().row_groups(variable, most)
        return rows.take(chosen), levels_by_line(self.extras.take(chosen), variable)

    def group_totals(self, side: int, groups: Vector, size: int) -> GroupTotals:
        """Individuals are described by their means. Variables are only grouped."""
        if side or self.values is None:
            return []
        from scipy import sparse

        cases, values = self.rows.mass.to_numpy() * (self.sample_size or NOMINAL_CASES), self.values
        members = sparse.csc_array((cases, (groups, np.arange(len(cases)))), (size, len(cases)))
        sums, sizes = values.sum_parts(lambda rows: members[:, rows] @ values.part(rows)), np.bincount(groups, cases)
        deviations = (sums if isinstance(sums, np.ndarray) else sums.toarray()).T - np.outer(self.means, sizes)
        variances, extra = (self.columns.distance.to_numpy() * self.scales) ** 2, np.zeros(len(self.means), bool)
        design = self.units if self.sampling.designed else None
        effective = sizes_by_group(design, values, groups, size, binary=False)
        own = GroupMeans(
            self.columns.labels, deviations, sizes + 0 * deviations, self.means, variances, extra, effective
        )
        if self.extras is None:
            return [own]
        numeric = self.supplementary_columns.labels if self.supplementary_columns else pd.Index([])
        return [own, *answer_totals(self.extras, self.factors, numeric, 0, cases, design, groups, size)]


def _centred(
    storage: Dense | Sparse, rows: Vector | float, columns: Vector | float, means: Vector, scales: Vector
) -> Weighted:
    return Weighted.centred(
        storage, row_weights=rows, column_weights=columns, column_scale=1 / scales, centre=means / scales
    )


def fit(cells: Cells, r: Vector, c: Vector, n_components: Components, standardize: bool) -> PCASolution:
    """Decompose the centred, and perhaps standardised, data. Row weights are scaled to sum to 1."""
    values, rows = finite(cells), cells.rows[r > 0]
    if len(rows) < 2 or not c.any():
        raise InputError("pca_too_small", height=len(rows), width=int((c > 0).sum()))
    if len(rows) < len(r):
        values, r = stored(values.values[r > 0]), r[r > 0]
    r = r / r.sum()
    storage, shift = _shifted(values)
    means, scales = storage.transposed_product(r), np.ones(len(c))
    kept, notes = c > 0, list(cells.notes)
    if standardize:
        scales = np.sqrt(_centred(storage, r, 1.0, means, scales).T.squared_distances())
        if (constant := kept & (scales <= 1e-13 * abs(means + shift))).any():
            notes.append(Note("constant_columns", names=cells.columns[constant]))
            kept &= ~constant
    if not kept.any():
        raise InputError("all_constant")
    if not kept.all():
        storage, values = (stored(part.values[:, kept]) for part in (storage, values))
        c, means, scales = c[kept], means[kept], scales[kept]
    count = dimensions_wanted(n_components, min(len(r) - 1, len(c)))
    axes = decompose(_centred(storage, r, c, means, scales), count, rows, cells.columns[kept])
    return PCASolution(
        held_rows=axes.rows,
        solver=axes.solver,
        columns=NumericCloud.of(axes.columns),
        row_count=len(rows),
        total_inertia=axes.total_inertia,
        sample_size=float(1 / (r @ r)),
        values=stored(values.values.copy()),
        notes=(*notes, *(axes.notes if len(axes.rows.eigenvalues) else [Note("equal_rows")])),
        means=means + shift[kept],
        scales=scales,
        standardized=standardize,
        given=cells.columns,
    )


def with_extras(solution: PCASolution, extras: Survey, numeric: pd.Index) -> PCASolution:
    """Place the supplementary variables by the active rows. A missing number counts as the mean."""
    rows, eigenvalues = solution.rows, solution.eigenvalues
    r, standard = rows.mass.to_numpy(), rows.standard_coordinates
    means, deviations = extras.centred_numbers(r)
    spreads = np.sqrt(r @ deviations**2)
    varying, notes = varying_numbers(numeric, means, spreads, np.isnan(extras.numbers).sum(axis=0) > 0)
    if varying.any():
        scaled = deviations[:, varying] / (spreads[varying] if solution.standardized else 1)
        cloud = NumericCloud(numeric[varying], scaled.T * r @ standard, eigenvalues, r @ scaled**2)
        solution = replace(solution, supplementary_columns=cloud)
    extras = replace(extras, numbers=extras.numbers[:, varying]).recoded(
        tuple(map(used_levels, extras.variables, extras.codes))
    )
    sizes, number_sizes = (
        sizes_on_dimensions(solution.units, extras, standard) if solution.sampling.designed else (len(r), None)
    )
    if extras.variables:
        sums = extras.indicator.transposed_product(np.column_stack([r, r[:, None] * standard]))
        shares, factors = sums[:, 0], test_factors(sums[:, 0], sizes)
        labels, coordinates = category_index(extras.variables), sums[:, 1:] / sums[:, :1]
        categories = CategoryCloud(labels, coordinates, eigenvalues, None, shares, test_factors=factors)
        solution = replace(solution, categories=categories, variables=extras.variables)
    return replace(solution, extras=extras, number_sizes=number_sizes, notes=(*solution.notes, *notes))


def _shifted(storage: Dense | Sparse) -> tuple[Dense | Sparse, Vector]:
    """Sparse columns are centred after squaring, so one with no zeros is first moved near 0 to keep its digits."""
    if isinstance(storage, Dense):
        return storage, np.zeros(storage.shape[1])
    entries = storage.values.tocoo()
    full = np.bincount(entries.col, minlength=storage.shape[1]) == storage.shape[0]
    shift = np.where(full, storage.block(slice(0, 1))[0], 0)
    entries.data = entries.data - shift[entries.col]
    return Sparse(entries.asformat(storage.values.format)), shift

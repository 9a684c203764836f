"""Principal component analysis with row and column weights."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from chimap.chunks import Chunks, InMemory
from chimap.engine import Components, Dense, Matrix, Sparse, Weighted, decompose, dimensions_wanted, project, stored
from chimap.engine.arrays import Vector, ratio
from chimap.engine.cloud import CategoryCloud, Cloud, NumericCloud
from chimap.errors import InputError, refuse_unused
from chimap.files.file import Cells, as_file
from chimap.files.reading import Reading
from chimap.frames import ByLabel, Data, Weights
from chimap.labels import Labels, mask
from chimap.methods.pca.measurements import finite, line_weights_of, read_measurements
from chimap.notes import Note
from chimap.records.survey import Omitted, Survey, Unseen, check_units
from chimap.records.variables import Variable, category_index, used_levels
from chimap.results import method
from chimap.results.survey import SurveyResult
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


class PCAResult(SurveyResult):
    """A principal component analysis. `columns.correlation` holds the variables' correlations with the dimensions."""

    _solution: PCASolution

    @property
    def columns(self) -> NumericCloud:
        """The active variables."""
        return NumericCloud.of(self._solution.columns)

    @property
    def supplementary_columns(self) -> NumericCloud:
        """The supplementary variables that hold numbers."""
        return NumericCloud.of(super().supplementary_columns)

    @property
    def supplementary_categories(self) -> Cloud:
        """The levels of the other supplementary variables, at the means of their members."""
        return self._or_empty(self._solution.category_positions)

    def reconstruct(self, n_components: int | None = None) -> pd.DataFrame:
        """The data that the first dimensions imply, in their own units."""
        solution = self._solution
        return self._reconstructed(n_components, lambda departures: solution.means + solution.scales * departures)


@method()
def pca(
    data: Data,
    n_components: Components = None,
    *,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    row_weights: Weights = None,
    column_weights: ArrayLike | ByLabel | None = None,
    standardize: bool = True,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    columns: Labels | None = None,
    exclude: Labels = (),
    row_labels: Hashable | None = None,
) -> PCAResult:
    """Principal component analysis with weights.

    Args:
        data: Individuals by numeric variables: a frame, an array, a sparse array or a path.
        n_components: How many dimensions to keep, or "all".
        weights: One for each row, or the name of their column.
        unit: The column that says which rows were drawn together, such as a household. By default, each is one.
        strata: The column of the strata within which units were drawn.
        row_weights: Another name for `weights`.
        column_weights: One for each column. A Series or dict is matched by label.
        standardize: Divide each variable by its standard deviation, with divisor n.
        supplementary_rows: Rows to place on the dimensions without letting them shape these.
        supplementary_columns: Likewise for variables, which may hold numbers or categories.
        columns: The variables to analyse. By default, all.
        exclude: Columns to leave out.
        row_labels: The column that labels the rows.
    """
    if weights is not None and row_weights is not None:
        raise InputError("weights_twice")
    weights = row_weights if weights is None else weights
    given = read_measurements(data, columns, exclude, row_labels, weights, supplementary_columns, unit, strata)
    cells, extra = given.cells, mask(given.cells.rows, supplementary_rows, "row")
    r = line_weights_of(given.weights, cells.rows, "row", extra)
    c = line_weights_of(column_weights, cells.columns, "column")
    solution = _fit(cells, r, c, n_components, standardize)
    keys = None if given.design is None else replace(given.design.take(r > 0), labels=pd.RangeIndex(solution.row_count))
    if keys is not None:
        check_units(keys)
    solution = replace(solution, keys=keys, sampling=replace(given.sampling, weighted=given.weights is not None))
    solution = replace(solution, reading=given.reading, omitted=Omitted.of(cells.rows, r > 0).within(given.omitted))
    if extra.any():
        lines = Cells(finite(cells).values[extra], cells.rows[extra], cells.columns)
        placed = solution.placed(new_lines(lines, 0, solution.columns.labels, cells.columns))
        solution = replace(solution, supplementary_rows=placed)
    if given.extras is not None:
        solution = _with_extras(solution, given.extras.take(r > 0), given.numeric)
    return PCAResult(solution)


def _centred(
    storage: Dense | Sparse, rows: Vector | float, columns: Vector | float, means: Vector, scales: Vector
) -> Weighted:
    return Weighted.centred(
        storage, row_weights=rows, column_weights=columns, column_scale=1 / scales, centre=means / scales
    )


def _fit(cells: Cells, r: Vector, c: Vector, n_components: Components, standardize: bool) -> PCASolution:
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


def _with_extras(solution: PCASolution, extras: Survey, numeric: pd.Index) -> PCASolution:
    """Place the supplementary variables by the active rows. A missing number counts as the mean."""
    rows, eigenvalues, notes = solution.rows, solution.eigenvalues, []
    r, standard, present = rows.mass.to_numpy(), rows.standard_coordinates, ~np.isnan(extras.numbers)
    means, deviations = extras.centred_numbers(r)
    varying = (spreads := np.sqrt(r @ deviations**2)) > 1e-13 * abs(means)
    notes += [] if varying.all() else [Note("constant_numbers", names=numeric[~varying])]
    notes += [] if present[:, varying].all() else [Note("mean_for_missing", names=numeric[varying & ~present.all(0)])]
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

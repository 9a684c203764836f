"""Factor analysis of mixed data (Escofier 1979; Pagès 2004)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.chunks.base import InMemory
from chimap.engine.arrays import Matrix, Vector
from chimap.engine.axes import Components, dimensions_wanted
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import decompose, project
from chimap.engine.storage import Concatenated, Dense, Storage
from chimap.engine.weighted import Weighted
from chimap.errors import InputError
from chimap.methods.surveys import SurveySolution, missing_notes, padded, survey_fields, test_factors
from chimap.records.burt import ExplicitBurt
from chimap.records.opening import Records
from chimap.records.passes import Tallied
from chimap.records.survey import Roles, Survey, Unseen
from chimap.records.variables import category_index
from chimap.wording import named


@dataclass(frozen=True, eq=False, kw_only=True)
class FAMDSolution(SurveySolution):
    """A category lies at the mean principal coordinates of its members, so its cloud has the eigenvalues squared."""

    method = "famd"
    title = "Factor analysis of mixed data"

    numeric: Cloud
    """The numeric variables, at their correlations."""
    means: Vector
    scales: Vector

    @property
    def eigenvalues(self) -> Vector:
        return self.numeric.eigenvalues

    @property
    def r2(self) -> Matrix:
        """Squared correlations of the numeric variables, then η² of the categorical ones."""
        between = self.shares[:, None] * self.columns.coordinates**2 / self.eigenvalues
        return np.vstack([self.numeric.coordinates**2, np.add.reduceat(between, self.offsets[:-1])])

    @property
    def variable_names(self) -> pd.Index:
        """The labels of `r2`."""
        names = [*self.numeric.labels, *self.names]
        return pd.Index(names, dtype=object, name="variable", tupleize_cols=False)

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        storage = Concatenated(Dense((survey.numbers - self.means) / self.scales), survey.indicator)
        matrix = _matrix(storage, padded(self.shares, self.variables, survey, 1.0), 1.0, 1.0)
        weights = np.concatenate([np.ones(len(self.means)), padded(np.ones(len(self.shares)), self.variables, survey)])
        categories = self.columns.standard_coordinates * np.sqrt(self.shares)[:, None]
        standard = np.vstack([self.numeric.standard_coordinates, padded(categories, self.variables, survey)])
        return replace(matrix, column_weights=weights), standard


def _matrix(storage: Storage, shares: Vector, row_weights: Any, row_scale: Any) -> Weighted:
    """z-scores beside (indicator - p) / √p."""
    numbers, roots = np.zeros(storage.shape[1] - len(shares)), np.sqrt(shares)
    scale, centre = np.concatenate([numbers + 1, 1 / roots]), np.concatenate([numbers, roots])
    return Weighted.centred(storage, row_weights=row_weights, row_scale=row_scale, column_scale=scale, centre=centre)


def famd(found: Tallied, roles: Roles, records: Records, n_components: Components, unseen: Unseen) -> FAMDSolution:
    """A PCA in which every variable, numeric or categorical, adds at most 1 to a dimension."""
    fields, tally, moments = survey_fields(found, roles, records, 1), found.tally, found.tally.moments
    assert isinstance(found.lines, InMemory)
    names = pd.Index(roles.numeric, dtype=object, tupleize_cols=False)
    scales = np.sqrt(moments.squares / tally.weight)
    varying, notes = scales > 1e-13 * abs(moments.mean), [*found.notes, *missing_notes(tally.variables, roles)]
    if not varying.any():
        raise InputError("FAMD needs a numeric variable that varies. Analyse categorical variables alone with mca.")
    survey = found.lines.chunk.recoded(tally.variables)
    if not varying.all():
        notes.append(f"Left out {named('variable', names[~varying])}: every line gives the same number.")
        survey, *extra = (replace(part, numbers=part.numbers[:, varying]) for part in (survey, *tally.supplementary))
        found = replace(found, tally=replace(tally, supplementary=tuple(extra)))
        fields |= {"roles": replace(fields["roles"], numeric=tuple(names[varying])), "lines": InMemory(survey)}
    names, means, scales, shares = names[varying], moments.mean[varying], scales[varying], fields["shares"]
    masses = (1.0 if survey.weights is None else survey.weights) / tally.weight
    matrix = _matrix(Concatenated(Dense((survey.numbers - means) / scales), survey.indicator), shares, masses, 1.0)
    labels = category_index(tally.variables)
    count = dimensions_wanted(n_components, min(len(survey) - 1, matrix.width - len(tally.variables)))
    axes = decompose(matrix, count, survey.labels, names.append(labels.to_flat_index()))

    burt = tally.burt if isinstance(tally.burt, ExplicitBurt) else ExplicitBurt(survey.indicator.burt(survey.weights))
    sums = Concatenated(Dense(moments.sums[:, varying] / scales), burt.storage)
    eigenvalues = axes.columns.eigenvalues
    members = project(
        _matrix(sums, shares, 1.0, 1 / burt.diagonal), labels, axes.columns.standard_coordinates, eigenvalues
    )
    factors = test_factors(shares, fields["sample_size"]) / np.sqrt(eigenvalues)
    solution = FAMDSolution(
        **fields,
        held_rows=axes.rows,
        columns=replace(members, eigenvalues=eigenvalues**2, masses=shares, test_factors=factors),
        numeric=replace(axes.columns.take(slice(len(names))), labels=names),
        total_inertia=axes.total_inertia,
        notes=(*notes, *axes.notes),
        means=means,
        scales=scales,
    )
    return solution.with_supplementary_rows(found, unseen)

"""Joint correspondence analysis (Greenacre 1988): a fit to the two-way tables between variables only."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral

import numpy as np

from chimap.engine.arrays import EPSILON, Matrix, Vector, ratio
from chimap.engine.axes import Spectrum, dimensions_wanted, orientation, solve, tie_notes
from chimap.engine.cloud import Cloud
from chimap.engine.codes import DENSE_CATEGORIES
from chimap.errors import ConvergenceError, InputError
from chimap.methods.mca import Indicator, IndicatorSolution
from chimap.methods.surveys import missing_notes, survey_fields
from chimap.records.opening import Records
from chimap.records.passes import Tallied
from chimap.records.survey import Roles
from chimap.records.variables import category_index
from chimap.wording import named, plural

TOLERANCE = 1e-12
MOST_CYCLES = 3_000


@dataclass(frozen=True, eq=False, kw_only=True)
class JCASolution(IndicatorSolution):
    method = "jca"
    title = "Joint correspondence analysis"

    off_diagonal_inertia: float
    explained: float
    """The share of `off_diagonal_inertia` that all the dimensions together account for."""


@dataclass(frozen=True, eq=False)
class _Shifted:
    """A symmetric matrix plus a multiple of the identity that makes it a Gram matrix."""

    matrix: Matrix
    shift: float
    noise = 16 * EPSILON
    gram_seconds = 0.0

    @property
    def width(self) -> int:
        return len(self.matrix)

    @property
    def pass_seconds(self) -> float:
        return 4e-10 * self.matrix.size

    def gram(self) -> Matrix:
        return self.matrix + self.shift * np.eye(self.width)

    def gram_times(self, vectors: Matrix) -> Matrix:
        return self.matrix @ vectors + self.shift * vectors


def jca(found: Tallied, roles: Roles, records: Records, n_components: int) -> JCASolution:
    """Refill the diagonal blocks of the Burt table from its own leading dimensions until nothing changes."""
    fields, tally = survey_fields(found, roles, records, 2), found.tally
    shares, questions, labels = fields["shares"], len(tally.variables), category_index(tally.variables)
    if len(shares) > DENSE_CATEGORIES:
        raise InputError(f"JCA takes at most {DENSE_CATEGORIES:,} categories, and there are {len(shares):,}. Use mca.")
    if not isinstance(n_components, Integral):
        raise InputError("JCA's dimensions are fitted together, so n_components must be a number.")
    count = dimensions_wanted(n_components, len(shares) - questions)
    scatter = Indicator(tally.burt, shares, np.ones(len(shares), bool), questions, tally.weight)
    owner = np.repeat(np.arange(questions), np.diff(tally.offsets))
    own, gram = owner[:, None] == owner, scatter.gram()
    between = np.where(own, 0, gram)
    blocks = [slice(*ends) for ends in pairwise(tally.offsets)]
    free = _fit(between, own, count, blocks, np.inf)
    if (found_fit := free or _fit(between, own, count, blocks, 1 / questions)) is None:
        raise ConvergenceError(
            f"JCA does not converge in {plural(count, 'dimension')}. "
            'Ask for another number of dimensions, or use mca with inertia "greenacre".'
        )
    spectrum, fit = found_fit
    values = spectrum.values
    vectors = spectrum.vectors @ orientation(values, spectrum.vectors, scatter.masses, labels, count)
    observed, missed = (between**2).sum(axis=1), (np.where(own, 0, between - fit) ** 2).sum(axis=1)
    coordinates = vectors * values / np.sqrt(scatter.masses)[:, None]
    qualities = ratio(observed - missed, observed)
    notes = (
        tie_notes(values, count)
        if len(values)
        else ["There is no association between the variables, so there are no dimensions."]
    )
    tops = np.array([np.linalg.eigvalsh(fit[block, block])[-1] for block in blocks]) * questions
    if improper := [variable.name for variable, top in zip(tally.variables, tops, strict=True) if top > 1 + 1e-9]:
        bounded = "" if free else " With no bound the fit would never settle, so it was held to that limit."
        notes.append(
            f"The fit asks more of {named('variable', improper)} than all of its own inertia (a Heywood case), so its "
            f'categories lie too far out.{bounded} Try fewer dimensions, or mca with inertia "greenacre".'
        )
    return JCASolution(
        **fields,
        columns=Cloud(labels, coordinates, values**2, None, scatter.masses, qualities=qualities),
        total_inertia=float(observed.sum() + (fit[own] ** 2).sum()),
        notes=(*found.notes, *missing_notes(tally.variables, roles), *notes),
        active=scatter.active,
        indicator_eigenvalues=np.einsum("ij,ij->j", vectors, gram @ vectors),
        off_diagonal_inertia=float(observed.sum()),
        explained=float(ratio(observed.sum() - missed.sum(), observed.sum())),
    )


def _fit(
    between: Matrix, own: Matrix, count: int, variables: list[slice], bound: float
) -> tuple[Spectrum, Matrix] | None:
    """The fixed point, if there is one, by squared extrapolation (Varadhan and Roland 2008) of the plain iteration.

    No eigenvalue of a diagonal block is refilled above `bound`.
    """
    scale, questions = float(np.linalg.norm(between)), len(variables)

    def step(blocks: Vector) -> tuple[Vector, float, Spectrum, Matrix]:
        matrix = between.copy()
        matrix[own] = blocks
        shift = float(np.linalg.norm(matrix))
        found = solve(_Shifted(matrix, shift), count)
        values = found.values[:count] - shift
        kept = values > max(1e-9 * scale, 1e-14)
        spectrum = Spectrum(values[kept], found.vectors[:, :count][:, kept])
        fit = spectrum.vectors * spectrum.values @ spectrum.vectors.T
        refilled = fit.copy()
        for block in variables if bound < np.inf else ():
            sizes, turn = np.linalg.eigh(fit[block, block])
            refilled[block, block] = turn * np.minimum(sizes, bound) @ turn.T
        return refilled[own], float(((np.where(own, refilled, between) - fit) ** 2).sum()), spectrum, fit

    # Greenacre's adjusted MCA is the best fit with MCA's own axes, and is exact for two variables.
    blocks = step(np.zeros(own.sum()))[0] * questions / (questions - 1)
    for _ in range(MOST_CYCLES):
        once, _, spectrum, fit = step(blocks)
        if np.linalg.norm(once - blocks) <= TOLERANCE * scale + 1e-15:
            return spectrum, fit
        if np.linalg.norm(once) > 10:
            break
        twice, loss, *_ = step(once)
        move, bend = once - blocks, twice - 2 * once + blocks
        stride = float(np.clip(ratio(np.linalg.norm(move), np.linalg.norm(bend)), 1, 1e4))
        leap, leap_loss, *_ = step(blocks + 2 * stride * move + stride**2 * bend)
        blocks = leap if leap_loss <= loss * (1 + 1e-12) else twice
    return None

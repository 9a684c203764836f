"""The MCA of other weights on the same lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from chimap.engine import Matrix, Sparse, Vector, costs, ratio, spans
from chimap.engine.axes import solve
from chimap.engine.codes import Codes
from chimap.inference import refits
from chimap.inference.dimensions import Subspace, largest_eigenvalue
from chimap.inference.influence import plane_cosines
from chimap.inference.refits import ABSENT, Fits, NullModel, Omission, Refit, Strongest, Tracked, resolved, top_pairs
from chimap.methods.mca.adjustments import adjusted
from chimap.records.burt import Burt, burt_of
from chimap.records.survey import Survey, line_weights
from chimap.sampling.designs import Design
from chimap.solutions.indicator import IndicatorGram

if TYPE_CHECKING:
    from scipy import sparse

    from chimap.methods.mca.solution import MCASolution

SHUFFLED_PRODUCTS = 2 * 10**7
PAIRED_ANSWERS = 10**7
"""Up to this many pairs of answers are listed once, so that one product gives a whole stack of Burt tables."""


@dataclass(frozen=True, eq=False)
class MCARefit(Refit):
    """Its eigenvalues are those of the indicator matrix."""

    solution: MCASolution
    skewness = 0.7

    @cached_property
    def _survey(self) -> Survey:
        return self.solution.survey()

    @cached_property
    def answers(self) -> Codes:
        return self._survey.indicator

    def design(self, purpose: str) -> Design:
        return self.solution.design(self._survey, purpose)

    def null_model(self, dim: int) -> NullModel | None:
        """For dimension 1 of a small simple sample: each variable is shuffled by itself."""
        solution, counts = self.solution, line_weights(self._survey)
        small = self.stacked and solution.weight * self.width**2 <= SHUFFLED_PRODUCTS
        if dim or solution.roles.designed or not small or (counts % 1).any():
            return None
        questions, active = len(solution.active_variables), np.flatnonzero(solution.active)
        codes = np.stack(self.answers.codes[:questions]) + self.answers.offsets[:questions, None]
        codes, roots = np.repeat(codes, counts.astype(int), axis=1), np.sqrt(solution.shares[active])

        def spectra(stack: Matrix) -> Matrix:
            ones = np.zeros((len(stack), len(solution.shares), codes.shape[1]), np.float32)
            np.put_along_axis(ones, stack, 1, axis=1)
            ones = ones[:, active]
            residuals = ones @ ones.mT / (solution.weight * np.outer(roots, roots)) - np.outer(roots, roots)
            return np.linalg.eigvalsh(residuals)[:, ::-1] ** 2

        def draw(random: np.random.Generator, size: int) -> Matrix:
            parts = spans(slice(0, size), max(1, 2**22 // (codes.shape[1] * len(solution.shares))))
            stacks = (np.broadcast_to(codes, (part.stop - part.start, *codes.shape)) for part in parts)
            return np.vstack([spectra(random.permuted(stack, axis=2)) for stack in stacks])

        return NullModel(spectra(codes[None])[0], draw)

    def plain_second(self) -> bool | None:
        """Noise is within twice the edge of Marchenko and Pastur's law, and what a rare pair of answers adds."""
        solution, n = self.solution, self.solution.sample_size
        if solution.roles.designed:
            if not solution.rows_in_memory:
                return None
            n = solution.units(self._survey).least_size
        rarest = np.sort(n * solution.shares[solution.active])[:2].clip(1)
        ceiling = 2 * ((1 + (self.width / n) ** 0.5) ** 2 - 1) + 2 / rarest.prod() ** 0.5
        return True if self.eigenvalues[1] / self.floor - 1 > ceiling else None

    def quick_draws(self) -> int:
        solution = self.solution
        if not (solution.rows_in_memory and self.stacked and 2 <= solution.sample_size < 1e18):
            return 0
        return int(costs.QUICK / costs.survey_refit(solution.row_count, len(solution.variables), self.width))

    @property
    def stacked(self) -> bool:
        return self.answers.shape[1] <= refits.STACKED_SIDE

    @property
    def numbers(self) -> float:
        return (self.answers.shape[1] ** 2 + self.answers.shape[0]) / 2 if self.stacked else np.inf

    @property
    def width(self) -> int:
        return len(self.solution.columns)

    @property
    def eigenvalues(self) -> Vector:
        return self.solution.indicator_eigenvalues

    @property
    def floor(self) -> float:
        return 1 / len(self.solution.active_variables)

    @property
    def singular_values(self) -> Vector:
        """Greenacre's adjustment takes out what each variable shares with itself, which is in no pair."""
        return np.asarray(np.maximum(self.eigenvalues - self.floor, 0) / (1 - self.floor))

    def reported(self, eigenvalues: Vector) -> Vector:
        order, values = np.argsort(-eigenvalues, kind="stable"), np.zeros(len(eigenvalues))
        kept = adjusted(eigenvalues[order], len(self.solution.active_variables), self.solution.inertia)
        values[order[: len(kept)]] = kept
        return values

    @property
    def _gram(self) -> IndicatorGram:
        own = self.solution
        return IndicatorGram(own.held_burt, own.shares, own.active, len(own.active_variables), own.weight)

    @cached_property
    def _pairs(self) -> sparse.csc_array | None:
        """For each line, the cells above the diagonal of the Burt table that it falls in, and those on it."""
        from scipy import sparse

        (lines, width), (first, second) = self.answers.shape, np.triu_indices(len(self.answers.codes))
        if lines * len(first) > PAIRED_ANSWERS:
            return None
        places = (np.stack(self.answers.codes, axis=1) + self.answers.offsets[:-1]).astype(np.int32)
        cells = (places[:, first] * np.int32(width) + places[:, second]).ravel()
        pointers = np.arange(0, cells.size + 1, len(first), dtype=np.int32)
        return sparse.csc_array((np.ones(cells.size), cells, pointers), (width**2, lines))

    def _stack(self, weights: Matrix) -> Matrix:
        """The dense Burt table under each line of `weights`, which may be negative."""
        if self._pairs is None:
            return np.stack([np.asarray(self.answers.burt(own)) for own in weights])
        width = self.answers.shape[1]
        upper = (self._pairs @ np.ascontiguousarray(weights.T, float)).T.reshape(-1, width, width)
        return np.asarray(np.add(upper, upper.mT * (1 - np.eye(width)), order="C"))

    def fits(self, weights: Matrix, count: int) -> Fits:
        weights, count = weights / weights.sum(axis=1, keepdims=True), min(count, self.width)
        active, questions = self.solution.active, len(self.solution.active_variables)
        if not self.stacked:
            burts = (burt_of(self.answers, own, explicit=False) for own in weights)
            return Fits.stack([_fit_burt(burt, 1.0, active, questions, count) for burt in burts])
        joint = self._stack(weights)
        shares = np.diagonal(joint, 0, 1, 2)[..., None]
        departures = (joint if active.all() else joint[:, :, active]) * ratio(1, shares)
        departures -= shares[:, active].mT
        roots = np.sqrt(shares[:, active] / questions)
        inverse = ratio(1, roots)
        values, vectors = top_pairs(departures[:, active] * (roots / questions) * inverse.mT, count)
        standard = vectors * inverse * (values[:, None] > 0)
        return Fits(values, [standard], [departures @ standard / questions], [shares[..., 0] > 0])

    def observed_means(self, fits: Fits) -> list[Matrix]:
        size, width, count = fits.standard[0].shape
        means = self._gram.means(fits.standard[0].transpose(1, 0, 2).reshape(width, size * count))
        return [means.reshape(-1, size, count).transpose(1, 0, 2)]

    def tracked(self, count: int, design: Design) -> list[Tracked]:
        """Errors are found for the mean principal coordinates of a category's members, and stretched as the map is."""
        solution, indicator, roles = self.solution, self.eigenvalues[:count], self.solution.factors.roles
        outside = indicator**-0.5 if solution.inertia == "indicator" else np.ones(count)
        clouds = [(solution.columns, solution.active, np.sqrt(solution.eigenvalues[:count]) / indicator)]
        for role, cloud in (("passive", solution.passive_columns), ("supplementary", solution.supplementary_columns)):
            clouds += [(cloud, roles == role, outside)] if cloud else []
        means = solution.categories.coordinates[:, :count] * np.sqrt(indicator)
        return [Tracked(1, means, design.units_behind(self._sparse_answers.values), clouds)]

    @cached_property
    def _subspace(self) -> Subspace:
        own = self.solution
        return Subspace.of(own.shares, own.factors.offsets[:-1], own.active, own.columns)

    @cached_property
    def _sparse_answers(self) -> Sparse:
        return self.answers.as_sparse()

    def strongest(self, noise: Matrix) -> Strongest:
        """A variable's table with itself is diagonal whatever the sample, so it holds no noise."""
        space, noise = self._subspace, noise * self.floor

        def stacked(burts: Matrix, which: Vector, dim: int) -> Vector:
            return np.linalg.eigvalsh(space.out_of(burts[which] @ space.into(np.eye(self.width), dim), dim))[:, -1]

        def one_by_one(which: Vector, dim: int) -> Vector:
            answers, weights = self._sparse_answers, noise[which[0], :, None]
            signal = self.eigenvalues[dim] - self.floor
            diagonal = answers.transposed_product(weights)

            def times(vectors: Matrix) -> Matrix:
                scores = space.into(vectors, dim)
                crossed = answers.transposed_product(weights * answers.product(scores))
                return space.out_of(crossed - diagonal * scores, dim)

            return np.array([largest_eigenvalue(times, self.width, signal) if signal > 0 else 0.0])

        if not self.stacked:
            return one_by_one
        return partial(stacked, self._stack(noise) * (1 - np.eye(len(self.solution.shares))))

    def omissions(self, dims: list[int]) -> Iterator[Omission]:
        solution = self.solution
        yield Omission("category", 1, solution.columns, partial(self._without_category, self._gram, dims), np.inf)
        if solution.rows_in_memory:
            yield Omission("individual", 0, solution.rows, partial(self._without_individual, dims), self.numbers)

    def _without_individual(self, dims: list[int], positions: Vector) -> tuple[Matrix, Matrix]:
        weights, whole = line_weights(self._survey), self.solution.passive_columns is None
        fits = self.fits(weights * (np.arange(len(weights)) != positions[:, None]), max(dims) + 1)
        return plane_cosines(self.solution.columns, fits.standard[0], dims, centred=whole), fits.eigenvalues[:, dims]

    def _without_category(self, gram: IndicatorGram, dims: list[int], positions: Vector) -> tuple[Matrix, Matrix]:
        """It is made passive, and the cosines are the correlations of the individuals' old and new scores."""
        solution, count = self.solution, min(max(dims) + 1, self.width - 1)
        old = gram.masses[:, None] * solution.columns.standard_coordinates[:, dims] / np.sqrt(self.eigenvalues[dims])
        active = solution.active & (np.arange(len(solution.active)) != np.flatnonzero(solution.active)[positions[0]])
        fit, missing = _fit_burt(gram.burt, gram.weight, active, gram.questions, count), (0, max(dims) + 1 - count)
        values, means = np.pad(fit.eigenvalues, missing)[dims], np.pad(fit.means[0], ((0, 0), missing))[:, dims]
        return (old.T @ ratio(means[solution.active], np.sqrt(values)))[None], values[None]


def _fit_burt(burt: Burt, weight: float, active: Vector, questions: int, count: int) -> Fits:
    """One fit of a Burt table, without the leading axis of a stack."""
    shares = burt.diagonal / weight
    scatter = IndicatorGram(burt, shares + ABSENT, active, questions, weight)
    spectrum = solve(scatter, count)
    values = resolved(spectrum.values[:count])
    standard = spectrum.vectors[:, :count] * ((shares[active] > 0) / np.sqrt(scatter.masses))[:, None] * (values > 0)
    return Fits(values, [standard], [scatter.means(standard)], [shares > 0])

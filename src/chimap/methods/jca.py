"""Joint correspondence analysis (Greenacre 1988): a fit to the two-way tables between variables only."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from chimap.engine import EPSILON, Cloud, Matrix, Vector, ratio
from chimap.engine.axes import Spectrum, dimensions_wanted, orientation, solve, tie_notes
from chimap.engine.codes import DENSE_CATEGORIES
from chimap.errors import ConvergenceError, InputError, check_choice, check_whole
from chimap.frames import Data, Weights
from chimap.labels import Labels
from chimap.methods.shared import HeldGram
from chimap.notes import Note
from chimap.records.survey import Unseen
from chimap.records.variables import Bins, category_index
from chimap.results import method
from chimap.results.survey import SurveyResult
from chimap.solutions import Inertias, saved
from chimap.solutions.indicator import IndicatorGram, IndicatorSolution
from chimap.solutions.survey_data import SurveyData, open_survey
from chimap.wording import inertia_text

TOLERANCE = 1e-12
MOST_CYCLES = 3_000


@dataclass(frozen=True, eq=False, kw_only=True)
class JCASolution(IndicatorSolution):
    method = "jca"
    title = "Joint correspondence analysis"

    off_diagonal_inertia: float = saved("off_diagonal_inertia")
    explained: float = saved("explained")

    def figures(self) -> dict[str, object]:
        return super().figures() | {"explained": self.explained, "off_diagonal_inertia": self.off_diagonal_inertia}

    def inertias(self) -> list[Inertias]:
        fit = (
            f"Together they explain {self.explained:.1%} of the inertia between variables, "
            f"{inertia_text(self.off_diagonal_inertia)}. They are not nested, so none has a percentage of its own."
        )
        return [Inertias(self.eigenvalues, self.total_inertia, joint_share=self.explained, footnote=fit)]

    def variable_fit(self) -> tuple[pd.DataFrame, str]:
        shares = self.columns.contribution.groupby(level=0, sort=False).sum()
        return shares, "Each variable lies at its contribution: the share of a dimension that its categories make."


class JCAResult(SurveyResult):
    """The result of `jca`. Its dimensions are not nested, so it has `explained` in place of `percentages`."""

    _solution: JCASolution

    @property
    def explained(self) -> float:
        """The share of `off_diagonal_inertia` that the dimensions together account for."""
        return self._solution.explained

    @property
    def off_diagonal_inertia(self) -> float:
        """The inertia of the two-way tables between different variables."""
        return self._solution.off_diagonal_inertia


@method(streams=True)
def jca(
    records: Data,
    n_components: int = 2,
    *,
    columns: Labels | None = None,
    counts: Weights = None,
    weights: Weights = None,
    unit: Hashable | None = None,
    strata: Hashable | None = None,
    supplementary_rows: Labels = (),
    missing: Literal["level", "drop"] = "level",
    bins: Mapping[Hashable, Bins] | None = None,
    exclude: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> JCAResult:
    """Joint correspondence analysis: like MCA, but fitted only to the tables between different variables.

    The other arguments are as in `mca`.

    Args:
        n_components: How many dimensions to fit. They are fitted together, so each number gives different ones.
    """
    check_choice("missing", missing, ("level", "drop"))
    check_whole("n_components", n_components)
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing, "bins": bins}
    parts |= {"unit": unit, "strata": strata}
    opened, roles = open_survey(records, counts, weights, supplementary_rows, parts)
    return JCAResult(_fit_survey(SurveyData.of(opened, roles, categorical, unseen, least=2), n_components))


def _fit_survey(data: SurveyData, n_components: int) -> JCASolution:
    """Refill the diagonal blocks of the Burt table from its own leading dimensions until nothing changes."""
    tally, shares = data.tally, data.shares
    questions, labels = len(tally.variables), category_index(tally.variables)
    if len(shares) > DENSE_CATEGORIES:
        raise InputError("jca_limit", most=DENSE_CATEGORIES, count=len(shares))
    count = dimensions_wanted(n_components, len(shares) - questions)
    scatter = IndicatorGram(tally.burt, shares, np.ones(len(shares), bool), questions, tally.weight)
    owner = np.repeat(np.arange(questions), np.diff(tally.offsets))
    own, gram = owner[:, None] == owner, scatter.gram()
    between = np.where(own, 0, gram)
    blocks = [slice(*ends) for ends in pairwise(tally.offsets)]
    free = refill(between, own, count, blocks, np.inf)
    if (solved := free or refill(between, own, count, blocks, 1 / questions)) is None:
        raise ConvergenceError("jca_diverges", count=count)
    spectrum, fit = solved
    values = spectrum.values
    vectors = spectrum.vectors @ orientation(values, spectrum.vectors, scatter.masses, labels, count)
    observed, missed = (between**2).sum(axis=1), (np.where(own, 0, between - fit) ** 2).sum(axis=1)
    coordinates = vectors * values / np.sqrt(scatter.masses)[:, None]
    qualities = ratio(observed - missed, observed)
    notes = tie_notes(values, count) if len(values) else [Note("independent_variables", adjusted=False)]
    tops = np.array([np.linalg.eigvalsh(fit[block, block])[-1] for block in blocks]) * questions
    if improper := [variable.name for variable, top in zip(tally.variables, tops, strict=True) if top > 1 + 1e-9]:
        notes.append(Note("heywood", names=improper, bounded=not free))
    variances, standard = np.einsum("ij,ij->j", vectors, gram @ vectors), vectors / np.sqrt(scatter.masses)[:, None]
    sizes, _ = data.effective_sizes(partial(scatter.scores, standard))
    return JCASolution.of(
        data,
        notes,
        categories=scatter.category_means(labels, standard, variances, sizes),
        columns=Cloud(labels, coordinates, values**2, None, scatter.masses, qualities=qualities),
        total_inertia=float(observed.sum() + (fit[own] ** 2).sum()),
        active=scatter.active,
        indicator_eigenvalues=variances,
        off_diagonal_inertia=float(observed.sum()),
        explained=float(ratio(observed.sum() - missed.sum(), observed.sum())),
    )


def refill(
    between: Matrix, own: Matrix, count: int, variables: list[slice], bound: float
) -> tuple[Spectrum, Matrix] | None:
    """The fixed point, if there is one, by squared extrapolation (Varadhan and Roland 2008) of the plain iteration.

    No eigenvalue of a diagonal block is refilled above `bound`.
    """
    scale, questions = float(np.linalg.norm(between)), len(variables)

    def step(blocks: Vector) -> tuple[Vector, float, Spectrum, Matrix]:
        matrix = between.copy()
        matrix[own] = blocks
        # Adding a multiple of the identity makes it a Gram matrix.
        matrix[np.diag_indices_from(matrix)] += (shift := float(np.linalg.norm(matrix)))
        solved = solve(HeldGram(matrix, 16 * EPSILON), count)
        values = solved.values[:count] - shift
        kept = values > max(1e-9 * scale, 1e-14)
        spectrum = Spectrum(values[kept], solved.vectors[:, :count][:, kept], solved.solver)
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

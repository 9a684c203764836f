"""Four ways to count the inertia of an MCA. They share their standard coordinates."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from chimap.engine import CategoryCloud, Vector, costs
from chimap.engine.threads import blas_threads
from chimap.errors import InputError, check_choice
from chimap.solutions.indicator import IndicatorGram

Inertia: TypeAlias = Literal["indicator", "burt", "benzecri", "greenacre"]
NAMES = {"indicator": "indicator", "burt": "Burt", "benzecri": "Benzécri", "greenacre": "Greenacre"}

BENZECRI_SHOWN, BENZECRI_ASKED = 2_500, 10_000
"""The most categories for which every eigenvalue is found: for the summary alone, and when the user asks."""


def check(inertia: str, *, specific: bool, option: str = "inertia") -> None:
    """Refuse an adjustment that does not exist, or is not defined for this analysis."""
    check_choice("inertia", inertia, NAMES)
    if inertia == "greenacre" and specific:
        raise InputError("greenacre_specific", option=option)


def adjusted(indicator: Vector, questions: int, inertia: Inertia) -> Vector:
    """Eigenvalues from those of the indicator matrix. Benzécri (1979) and Greenacre (1993) keep those above 1 / Q."""
    if inertia in ("indicator", "burt"):
        return indicator if inertia == "indicator" else indicator**2
    above = indicator[indicator > (1 + 1e-10) / questions]
    return np.asarray(((questions * above - 1) / (questions - 1)) ** 2)


def _own_block(scatter: IndicatorGram) -> Vector:
    """The part of each category's squared Burt distance that lies in its own variable."""
    return (1 / scatter.shares - 1) / scatter.questions


def _off_diagonal(scatter: IndicatorGram) -> Vector:
    """Greenacre's squared distances: those of the Burt profiles outside the own block, times Q / (Q - 1)."""
    outside = scatter.burt_distances - _own_block(scatter)
    return np.where(outside > 1e-14 * scatter.burt_distances, outside, 0) * scatter.questions / (scatter.questions - 1)


def totals(
    scatter: IndicatorGram, leading: Vector, whole: bool, inertia: Inertia, *, complete: bool
) -> dict[str, float | None]:
    """The total inertia under each way of counting, or None where it is undefined or was not needed.

    `leading` holds the leading eigenvalues, and all of them if `complete`. `whole` means no passive category.
    """
    masses, active, questions = scatter.masses, scatter.active, scatter.questions
    benzecri = None
    if complete or leading[-1] <= 1 / questions:
        benzecri = float(adjusted(leading, questions, "benzecri").sum())
    elif scatter.width <= (BENZECRI_ASKED if inertia == "benzecri" else 0 if whole else BENZECRI_SHOWN):
        with blas_threads(costs.eigh(scatter.width)):
            benzecri = float(adjusted(np.linalg.eigvalsh(scatter.gram()), questions, "benzecri").sum())
    elif inertia == "benzecri":
        raise InputError("benzecri_limit", most=BENZECRI_ASKED, count=scatter.width)
    return {
        "indicator": float(masses @ (1 / scatter.shares[active] - 1)),
        "burt": float(masses @ scatter.burt_distances[active]),
        "benzecri": benzecri,
        "greenacre": float(masses @ _off_diagonal(scatter)[active]) if whole else None,
    }


def categories(
    indicator: CategoryCloud, scatter: IndicatorGram, eigenvalues: Vector, inertia: Inertia
) -> CategoryCloud:
    """The categories of the indicator analysis, rescaled. Their v-tests stay as they are.

    A category that is not active lies at the mean principal coordinates of its members.
    """
    if inertia == "indicator":
        return indicator
    singular = np.sqrt(indicator.eigenvalues)
    stretch = np.where(scatter.active[:, None], np.sqrt(eigenvalues) / singular, singular)
    distances = {"burt": scatter.burt_distances, "greenacre": _off_diagonal(scatter)}.get(inertia)
    return replace(
        indicator,
        coordinates=indicator.coordinates * stretch,
        eigenvalues=eigenvalues,
        squared_distances=distances,
        test_factors=indicator.test_factors / stretch,
    )

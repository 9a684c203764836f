"""Four ways to count the inertia of an MCA. They share their standard coordinates."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from chimap.engine.arrays import Vector
from chimap.engine.axes import eigh_seconds
from chimap.engine.cloud import Cloud
from chimap.engine.threads import blas_threads
from chimap.errors import InputError, check_choice

if TYPE_CHECKING:
    from chimap.methods.mca import Indicator

Inertia: TypeAlias = Literal["indicator", "burt", "benzecri", "greenacre"]
NAMES = {"indicator": "indicator", "burt": "Burt", "benzecri": "Benzécri", "greenacre": "Greenacre"}

BENZECRI_SHOWN, BENZECRI_ASKED = 2_500, 10_000
"""The most categories for which every eigenvalue is found: for the summary alone, and when the user asks."""


@dataclass(frozen=True)
class Totals:
    """The total inertia under each way of counting, or None where it is undefined or was not needed."""

    indicator: float
    burt: float
    benzecri: float | None
    greenacre: float | None

    def of(self, inertia: Inertia) -> float:
        return float(getattr(self, inertia))


def check(inertia: str, *, specific: bool) -> None:
    """Refuse an adjustment that does not exist, or is not defined for this analysis."""
    check_choice("inertia", inertia, NAMES)
    if inertia == "greenacre" and specific:
        raise InputError(
            'Greenacre\'s adjustment is not defined with passive categories. Set inertia to "benzecri" or "indicator".'
        )


def adjusted(indicator: Vector, questions: int, inertia: Inertia) -> Vector:
    """Eigenvalues from those of the indicator matrix. Benzécri (1979) and Greenacre (1993) keep those above 1 / Q."""
    if inertia in ("indicator", "burt"):
        return indicator if inertia == "indicator" else indicator**2
    above = indicator[indicator > (1 + 1e-10) / questions]
    return np.asarray(((questions * above - 1) / (questions - 1)) ** 2)


def _own_block(scatter: Indicator) -> Vector:
    """The part of each category's squared Burt distance that lies in its own variable."""
    return (1 / scatter.shares - 1) / scatter.questions


def _off_diagonal(scatter: Indicator) -> Vector:
    """Greenacre's squared distances: those of the Burt profiles outside the own block, times Q / (Q - 1)."""
    outside = scatter.burt_distances - _own_block(scatter)
    return np.where(outside > 1e-14 * scatter.burt_distances, outside, 0) * scatter.questions / (scatter.questions - 1)


def totals(scatter: Indicator, found: Vector, whole: bool, inertia: Inertia, *, complete: bool) -> Totals:
    """`found` holds the leading eigenvalues, and all of them if `complete`. `whole` means no passive category."""
    masses, active, questions = scatter.masses, scatter.active, scatter.questions
    benzecri = None
    if complete or found[-1] <= 1 / questions:
        benzecri = float(adjusted(found, questions, "benzecri").sum())
    elif scatter.width <= (BENZECRI_ASKED if inertia == "benzecri" else 0 if whole else BENZECRI_SHOWN):
        with blas_threads(eigh_seconds(scatter.width)):
            benzecri = float(adjusted(np.linalg.eigvalsh(scatter.gram()), questions, "benzecri").sum())
    elif inertia == "benzecri":
        raise InputError(
            f"Benzécri's rates need every eigenvalue above 1/Q, which chimap finds for at most {BENZECRI_ASKED:,} "
            f'active categories, and there are {scatter.width:,}. Set inertia to "indicator", or raise min_share.'
        )
    return Totals(
        indicator=float(masses @ (1 / scatter.shares[active] - 1)),
        burt=float(masses @ scatter.burt_distances[active]),
        benzecri=benzecri,
        greenacre=float(masses @ _off_diagonal(scatter)[active]) if whole else None,
    )


def categories(indicator: Cloud, scatter: Indicator, eigenvalues: Vector, inertia: Inertia) -> Cloud:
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

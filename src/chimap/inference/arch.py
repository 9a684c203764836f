"""The arch, or Guttman effect: a second dimension that is only a curve of the first."""

from __future__ import annotations

import numpy as np

from chimap.engine import Cloud
from chimap.solutions import Solution

LEAST_POINTS, LEAST_FIT, CHANCE = 5, 0.5, 1e-3


def curve_fit(cloud: Cloud) -> float:
    """The share of dimension 2 that a parabola in dimension 1 explains; or 0 unless it rises on both sides."""
    masses, (x, y) = cloud.mass.to_numpy(), cloud.coordinates[:, :2].T
    masses, x = masses / masses.sum(), x / abs(x).max()
    terms = np.sqrt(masses)[:, None] * np.vander(x, 3)
    (bend, slope, level), y = np.linalg.lstsq(terms, np.sqrt(masses) * y)[0], y - masses @ y
    fitted = terms @ (bend, slope, level) / np.sqrt(masses)
    left = masses @ (2 * bend * x + slope < 0)
    return float(masses @ (fitted - masses @ fitted) ** 2 / (masses @ y**2)) if 0.05 < left < 0.95 else 0.0


def is_arch(solution: Solution) -> bool:
    """Each side with enough points must follow a parabola, and together far more closely than chance would have it."""
    if solution.association().arch is None or len(solution.eigenvalues) < 2:
        return False
    clouds = [own for own in (None if solution.personal else solution.held_rows, solution.columns) if own is not None]
    fits = [(curve_fit(own), own.mass.sum() ** 2 / (own.mass**2).sum()) for own in clouds if len(own) >= LEAST_POINTS]
    # Were the points scattered at random, the fit would have a beta distribution, whose tail is at most this.
    chance = np.prod([max(1 - fit, 0) ** (max(count - 3, 0) / 2) for fit, count in fits])
    return bool(fits and min(fit for fit, _ in fits) > LEAST_FIT and chance < CHANCE)

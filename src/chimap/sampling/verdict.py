"""The outcome of an overall test."""

from __future__ import annotations

import math
from dataclasses import dataclass

from chimap.notes import Note
from chimap.wording import p_text

LEVEL = 0.05
LARGE_INERTIA = 0.25
"""Cohen's (1988) large effect, w = 0.5."""


@dataclass(frozen=True)
class Verdict:
    """The overall test of whether there is any association."""

    p_value: float | None
    test: Note
    """Names the test, or says why there is none."""
    weak: bool = False
    """Whether it could have missed even a strong association."""
    by_signs: float | None = None
    """The p-value of the sign-flip test, which decides where the units are too few for the first to hold."""

    @property
    def deciding(self) -> float | None:
        """The p-value on which every statement rests."""
        return self.p_value if self.by_signs is None else self.by_signs

    @property
    def found(self) -> bool:
        return self.deciding is not None and self.deciding <= LEVEL

    def figures(self) -> dict[str, object]:
        """The p-values, by the names under which they are exported."""
        return {"p_value": self.p_value} | ({} if self.by_signs is None else {"p_value_by_signs": self.by_signs})

    def sentence(self, taken: Note) -> Note:
        """The test in one line, with what was `taken` as independent."""
        if self.p_value is None:
            return self.test
        first = Note("verdict", test=self.test, p=p_text(self.p_value), taken=taken)
        return first if self.by_signs is None else Note("few_units", first=first, p=p_text(self.by_signs))


def is_weak(mean: float, variance: float) -> bool:
    """Whether a test of an inertia with these moments under independence has under 80% power for a large effect."""
    return not mean > 0 or 2.5 * variance**0.5 + 2.15 * variance / mean > LARGE_INERTIA


def cantelli_bound(statistic: float, mean: float, variance: float) -> float:
    """The most that a p-value can be, whatever the distribution that has this mean and variance."""
    return 1 / (1 + max(statistic - mean, 0) ** 2 / variance)


def chi2_tail(statistic: float, df: float) -> float:
    """The chance of a larger chi-square.

    For a whole `df` that is a finite sum (Abramowitz and Stegun 1964, 26.4.4-5), which spares a command loading SciPy.
    """
    if df % 1 == 0 and 0 < df <= 1000 and 0 < (x := statistic / 2) < math.inf:
        powers = (df / 2 - at for at in range(1, int(df) // 2 + 1))
        tail = sum(math.exp(k * math.log(x) - x - math.lgamma(k + 1)) for k in powers)
        return min(tail + df % 2 * math.erfc(math.sqrt(x)), 1.0)
    from scipy.special import chdtrc

    return float(chdtrc(df, max(statistic, 0)))

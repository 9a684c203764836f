"""Columns that should not be taken for categorical variables."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError, listing, named, quote
from chimap.tables.survey import Design, Survey
from chimap.tables.variables import MISSING, Variable

_COUNT_NAME = re.compile(r"n|nb|num|number|cases|cnt|counts?|freq(uency|uencies|s)?|effectifs?|anzahl", re.IGNORECASE)
_MEASURE_NAME = re.compile(
    r"(^|[\W_])(age|âge|alter|income|salary|price|amount|height|weight|years?|hours|minutes|score)($|[\W_])",
    re.IGNORECASE,
)
FEW_LEVELS = 10
MANY_CODES = 20


def _numbers(levels: Sequence[Any]) -> list[float] | None:
    return [float(level) for level in levels] if all(isinstance(level, Real) for level in levels) else None


def screen_counts(survey: Survey, design: Design, categorical: Collection[Hashable]) -> None:
    """Refuse a forgotten column of counts."""
    active = list(zip(survey.variables[: len(design.active)], survey.codes, strict=False))
    for variable, _ in active:
        if (
            design.weight is None
            and variable.name not in categorical
            and _COUNT_NAME.fullmatch(str(variable.name).strip())
        ):
            others = pd.DataFrame({at: codes for at, (other, codes) in enumerate(active) if other is not variable})
            numeric = all(
                isinstance(level, Real) or str(level).isdecimal() or level == MISSING for level in variable.levels
            )
            if numeric and len(others) > 1 and not others.duplicated().any():
                raise InputError(
                    f"Column {quote(variable.name)} looks like the number of cases on each line. "
                    f"If it is, set counts to {quote(variable.name)}. If it is a question, name it in categorical."
                )


def screen_survey(survey: Survey, design: Design, categorical: Collection[Hashable]) -> list[str]:
    """Screen the active variables of some lines, before anything large is built from them."""
    screen_counts(survey, design, categorical)
    found = []
    for variable, codes in zip(survey.variables[: len(design.active)], survey.codes, strict=False):
        if len(variable.levels) > min(FEW_LEVELS, len(survey) - 1) and variable.name not in design.bins:
            lines = np.bincount(codes, minlength=len(variable.levels))
            found.append((variable, lines))
    return screen(found, len(design.active), categorical)


def screen(variables: list[tuple[Variable, Any]], active: int, categorical: Collection[Hashable]) -> list[str]:
    """Refuse identifiers, free text and measurements, given the number of lines at each level."""
    doubtful, faults = [], {}
    for variable, lines in variables:
        if variable.name in categorical:
            continue
        answered = (lines > 0) & (np.array(variable.levels, object) != MISSING)
        levels, count = [variable.levels[at] for at in np.flatnonzero(answered)], lines[answered].sum()
        numbers = _numbers(levels) if variable.kind == "found" else None
        if (len(levels) > 30 and len(levels) > 0.75 * count) or FEW_LEVELS <= len(levels) == round(lines.sum()):
            faults[variable.name] = f"has {len(levels):,} different values in {count:,.0f} lines"
        elif numbers and len(levels) > FEW_LEVELS and not all(number.is_integer() for number in numbers):
            faults[variable.name] = f"holds {len(levels):,} different numbers, with fractions"
        elif numbers and len(levels) > MANY_CODES and _MEASURE_NAME.search(str(variable.name)):
            faults[variable.name] = f"holds {len(levels):,} different numbers"
        elif numbers and MANY_CODES < len(levels) <= 200:
            doubtful.append(variable.name)
    if faults:
        name, *others = faults
        likewise = f" (likewise {listing(others)})" if others else ""
        table = (
            " If the data are a table of counts, analyse them with ca (chimap ca FILE)."
            if len(faults) > active / 2
            else ""
        )
        raise InputError(
            f"Column {quote(name)} {faults[name]}, so it looks like an identifier, free text or a measurement"
            f"{likewise}. "
            "Name it in row_labels to label the lines, in exclude to leave it out, in numeric to correlate it with "
            f"the dimensions, in bins to make classes of it, or in categorical to analyse it as it is.{table}"
        )
    if not doubtful:
        return []
    return [
        f"Took each of the many numbers in {named('column', doubtful)} for a category. Name a measurement in "
        "numeric or bins, and a code in categorical."
    ]

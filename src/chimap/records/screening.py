"""Columns that should not be taken for categorical variables."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.files.shape import COUNT_NAME
from chimap.records.survey import Roles, Survey
from chimap.records.variables import Variable
from chimap.wording import listing, named, quote

_MEASURE_NAME = re.compile(
    r"(^|[\W_])(age|âge|alter|income|salary|price|amount|height|weight|years?|hours|minutes|score)($|[\W_])",
    re.IGNORECASE,
)
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|respondent|respid|caseid|record|serial|index)($|[\W_])|[a-z]I[Dd]$|^Unnamed")
_WEIGHT_NAME = re.compile(r"weight|(^|[\W_])(w|wt|wgt|poids|gewicht)($|[\W_])", re.IGNORECASE)
FEW_LEVELS = 10
MANY_CODES = 20


def _numbers(levels: Sequence[Any]) -> list[float] | None:
    return [float(level) for level in levels] if all(isinstance(level, Real) for level in levels) else None


def named_like_counts(name: Hashable) -> bool:
    """Whether a column's name is one that frequency forms give their counts."""
    return COUNT_NAME.fullmatch(str(name).strip()) is not None


def screen_counts(survey: Survey, roles: Roles, categorical: Collection[Hashable]) -> None:
    """Refuse a forgotten column of counts."""
    active = list(zip(survey.variables[: len(roles.active)], survey.codes, strict=False))
    for variable, _ in active:
        if roles.weight is not None or variable.name in categorical or not named_like_counts(variable.name):
            continue
        others = pd.DataFrame({at: codes for at, (other, codes) in enumerate(active) if other is not variable})
        numeric = all(
            isinstance(level, Real) or str(level).isdecimal() or level == MISSING for level in variable.levels
        )
        if numeric and len(others) > 1 and not others.duplicated().any():
            raise forgotten_counts(variable.name)


def forgotten_counts(name: Hashable) -> InputError:
    """The question about a column that may hold counts."""
    return InputError(
        f"Column {quote(name)} looks like the number of cases on each line. If it is, set counts to {quote(name)}. "
        "If it is a question, rename it, or in mca name it in categorical."
    )


def screen_numbers(survey: Survey, roles: Roles) -> list[str]:
    """Refuse an identifier among active numeric variables, and note what looks like sampling weights."""
    notes = []
    for name, values in zip(roles.numeric, survey.numbers.T, strict=True):
        if len(values) >= FEW_LEVELS and _ID_NAME.search(str(name)) and len(pd.unique(values)) == len(values):
            raise InputError(
                f"Column {quote(name)} looks like an identifier. Name it in row_labels to label the lines, "
                "or in exclude to leave it out."
            )
        if roles.weight is None and _WEIGHT_NAME.search(str(name)) and len(values) and 0.7 < values.mean() < 1.5:
            notes.append(f"Column {quote(name)} is analysed as a variable. If it weighs the lines, name it in weights.")
    return notes


def _is_table(survey: Survey, roles: Roles) -> bool:
    """Whether, after any labels, every column holds numbers that are mostly distinct and too large for codes."""
    count = len(roles.active)
    numbers = [_numbers(variable.levels) if variable.kind == "found" else None for variable in survey.variables[:count]]
    distinct = [len(np.unique(codes)) for codes in survey.codes[:count]] if all(numbers[1:]) else []
    if not distinct or not (numbers[0] or (count > 2 and distinct[0] == len(survey))):
        return False
    largest = max(max(own) for own in numbers if own)
    return bool(largest > 2 * len(survey) and np.median(distinct) > 0.6 * len(survey))


def screen_survey(survey: Survey, roles: Roles, categorical: Collection[Hashable]) -> list[str]:
    """Screen the variables of some lines, before anything large is built from them."""
    screen_counts(survey, roles, categorical)
    notes = screen_numbers(survey, roles) if roles.mixed else []
    if not categorical and 0 < len(survey) < 1000 and _is_table(survey, roles):
        raise InputError(
            "Every column holds numbers that differ from line to line, so these look like a table and not like "
            "answers. Analyse counts with ca (chimap ca FILE) and measurements with pca, or name codes in categorical."
        )
    found = []
    for variable, codes in zip(survey.variables, survey.codes, strict=True):
        if len(variable.levels) > min(FEW_LEVELS, len(survey) - 1) and variable.name not in roles.bins:
            found.append((variable, np.bincount(codes, minlength=len(variable.levels))))
    return notes + screen(found, roles, categorical)


def screen(variables: list[tuple[Variable, Any]], roles: Roles, categorical: Collection[Hashable]) -> list[str]:
    """Refuse identifiers, free text and active measurements, given the number of lines at each level."""
    doubtful, faults = [], {}
    for variable, lines in variables:
        if variable.name in categorical or variable.name in roles.bins:
            continue
        answered = (lines > 0) & (np.array(variable.levels, object) != MISSING)
        levels, count = [variable.levels[at] for at in np.flatnonzero(answered)], lines[answered].sum()
        numbers = _numbers(levels) if variable.kind == "found" else None
        active = variable.name not in roles.supplementary
        if (len(levels) > 30 and len(levels) > 0.75 * count) or FEW_LEVELS <= len(levels) == round(lines.sum()):
            faults[variable.name] = f"has {len(levels):,} different values in {count:,.0f} lines"
        elif numbers and len(levels) > FEW_LEVELS and not all(number.is_integer() for number in numbers):
            faults[variable.name] = f"holds {len(levels):,} different numbers, with fractions"
        elif numbers and len(levels) > MANY_CODES and active and _MEASURE_NAME.search(str(variable.name)):
            faults[variable.name] = f"holds {len(levels):,} different numbers"
        elif numbers and MANY_CODES < len(levels) <= 200:
            doubtful.append(variable.name)
    if faults:
        raise _not_categorical(faults, roles)
    if not doubtful:
        return []
    return [
        f"Took each of the many numbers in {named('column', doubtful)} for a category. Name a measurement in "
        "numeric or bins, and a code in categorical."
    ]


def _not_categorical(faults: dict[Hashable, str], roles: Roles) -> InputError:
    name, *others = faults
    likewise = f" (likewise {listing(others)})" if others else ""
    remedies = ["in row_labels to label the lines", "in exclude to leave it out"]
    if roles.weight is None and (_WEIGHT_NAME.search(str(name)) or named_like_counts(name)):
        remedies.insert(0, "in weights or counts if it weighs the lines")
    if not roles.mixed:
        remedies += ["in numeric to correlate it with an MCA's dimensions", "in bins to make classes of it"]
    mostly = len(faults) > len(roles.active) / 2 and not roles.mixed
    return InputError(
        f"Column {quote(name)} {faults[name]}, so it looks like an identifier, free text or a measurement{likewise}. "
        f"Name it {', '.join(remedies)}, or in categorical to analyse it as it is."
        + " For measurements use famd or pca, and for a table of counts ca (chimap ca FILE)."
        * mostly
    )

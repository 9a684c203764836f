"""Columns that should not be taken for categorical variables."""

import re
from collections.abc import Collection, Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.files.shape import COUNT_NAME
from chimap.notes import Note
from chimap.records.survey import Roles, Survey
from chimap.records.variables import Variable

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
            raise InputError("forgotten_counts", column=variable.name)


def screen_numbers(survey: Survey, roles: Roles) -> list[Note]:
    """Refuse an identifier among active numeric variables, and note what looks like sampling weights."""
    notes = []
    for name, values in zip(roles.numeric, survey.numbers.T, strict=True):
        if len(values) >= FEW_LEVELS and _ID_NAME.search(str(name)) and len(pd.unique(values)) == len(values):
            raise InputError("identifier", column=name)
        if roles.weight is None and _WEIGHT_NAME.search(str(name)) and len(values) and 0.7 < values.mean() < 1.5:
            notes.append(Note("forgotten_weights", column=name))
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


def screen_survey(survey: Survey, roles: Roles, categorical: Collection[Hashable]) -> list[Note]:
    """Screen the variables of some lines, before anything large is built from them."""
    screen_counts(survey, roles, categorical)
    notes = screen_numbers(survey, roles) if roles.mixed else []
    if not categorical and 0 < len(survey) < 1000 and _is_table(survey, roles):
        raise InputError("table_for_answers")
    counted = []
    for variable, codes in zip(survey.variables, survey.codes, strict=True):
        if len(variable.levels) > min(FEW_LEVELS, len(survey) - 1) and variable.name not in roles.bins:
            counted.append((variable, np.bincount(codes, minlength=len(variable.levels))))
    return notes + screen(counted, roles, categorical)


def screen(variables: list[tuple[Variable, Vector]], roles: Roles, categorical: Collection[Hashable]) -> list[Note]:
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
            faults[variable.name] = Note("many_values", count=len(levels), lines=float(count))
        elif numbers and len(levels) > FEW_LEVELS and not all(number.is_integer() for number in numbers):
            faults[variable.name] = Note("many_numbers", count=len(levels), fractions=True)
        elif numbers and len(levels) > MANY_CODES and active and _MEASURE_NAME.search(str(variable.name)):
            faults[variable.name] = Note("many_numbers", count=len(levels), fractions=False)
        elif numbers and MANY_CODES < len(levels) <= 200:
            doubtful.append(variable.name)
    if not faults:
        return [Note("many_codes", columns=doubtful)] if doubtful else []
    name, *others = faults
    weighs = roles.weight is None and bool(_WEIGHT_NAME.search(str(name)) or named_like_counts(name))
    mca = not roles.mixed
    mostly = mca and len(faults) > len(roles.active) / 2
    raise InputError(
        "not_categorical", column=name, sign=faults[name], others=others, weighs=weighs, mca=mca, mostly=mostly
    )

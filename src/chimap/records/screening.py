"""Columns whose role is not the part that an analysis would give them."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import compress
from numbers import Real

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING
from chimap.notes import Note
from chimap.records.survey import Roles, Survey
from chimap.records.variables import Variable
from chimap.roles.columns import MOST_CODES, ColumnRole, are_identifiers, are_weights, column_role
from chimap.roles.names import COUNT, IDENTIFIER, WEIGHT


def named_like_counts(name: Hashable) -> bool:
    """Whether a column's name is one that frequency forms give their counts."""
    return COUNT.fullmatch(str(name)) is not None


def screen_counts(survey: Survey, roles: Roles, categorical: Collection[Hashable]) -> None:
    """Refuse a forgotten column of counts."""
    active = list(zip(survey.variables[: len(roles.active)], survey.codes, strict=False))
    for variable, _ in active:
        if roles.weight is not None or variable.name in categorical or not named_like_counts(variable.name):
            continue
        others = pd.DataFrame({at: codes for at, (other, codes) in enumerate(active) if other is not variable})
        numeric = all(
            isinstance(level, Real) or str(level).strip().isdecimal() or level == MISSING for level in variable.levels
        )
        if numeric and len(others) > 1 and not others.duplicated().any():
            raise InputError("forgotten_counts", column=variable.name)


def screen_numbers(names: Sequence[Hashable], numbers: Matrix, roles: Roles) -> tuple[list[Note], list[Note]]:
    """Among active numeric variables: notes on what looks like sampling weights, and faults for identifiers."""
    columns = list(zip(names, numbers.T, strict=False))
    weights = [name for name, values in columns if roles.weight is None and are_weights(name, values)]
    # A column that the user chose may well be a rank.
    judged = [pair for pair in columns if roles.every_column or IDENTIFIER.fullmatch(str(pair[0]))]
    identifiers = [name for name, values in judged if are_identifiers(name, values)]
    notes = [Note("forgotten_weights", column=name) for name in weights]
    return notes, [Note("identifier", columns=identifiers)] if identifiers else []


def is_table(variables: Sequence[Variable], lines: int) -> bool:
    """Whether, after any labels, every column holds numbers that are mostly distinct and too large for codes."""
    distinct = [len(variable.levels) for variable in variables]
    if not variables or lines >= 1000 or np.median(distinct) <= 0.6 * lines:
        return False
    numeric = [own.kind == "found" and all(isinstance(level, Real) for level in own.levels) for own in variables]
    if not all(numeric[1:]) or not (numeric[0] or (len(variables) > 2 and distinct[0] == lines)):
        return False
    return bool(max(max(own.levels) for own in compress(variables, numeric)) > 2 * lines)


def role_of(variable: Variable, lines: Vector) -> ColumnRole:
    """From a variable's final levels, and the number of lines at each."""
    return column_role(
        variable.name, variable.answers, lines[: len(variable.answers)], lines.sum(), variable.kind != "found"
    )


def screen(
    variables: Iterable[tuple[Variable, Vector]], roles: Roles, categorical: Collection[Hashable]
) -> tuple[list[Note], list[Note]]:
    """Notes on columns that may be measurements, and faults for all that are no categories."""
    kinds: dict[str, dict[Hashable, Note]] = defaultdict(dict)
    for variable, lines in variables:
        if variable.name not in categorical and variable.name not in roles.bins:
            kind, reason = role_of(variable, lines)
            # Ages may well be placed one by one.
            few = reason.code == "many_numbers" and not reason.fields["fractions"] and len(lines) <= MOST_CODES
            kind = "code" if few and variable.name in roles.supplementary else kind
            # A column at the very edge of being a list is one only if `split` found it so.
            if kind == "list" and any(tick.separator == reason.fields["separator"] for tick in roles.ticks.values()):
                kind = "code"
            # A user who chose a variable of many words meant it.
            kind = (
                "category"
                if kind == "code" and reason.code in ("many_values", "named_as") and not roles.every_column
                else kind
            )
            kinds["other" if kind in ("number", "date", "identifier") else kind][variable.name] = reason
    faults = []
    if refused := kinds["other"]:
        name, *others = refused
        weighs = roles.weight is None and bool(WEIGHT.fullmatch(str(name)) or named_like_counts(name))
        mca = not roles.mixed
        mostly = mca and len(refused) > len(roles.active) / 2
        faults.append(
            Note(
                "not_categorical", column=name, sign=refused[name], others=others, weighs=weighs, mca=mca, mostly=mostly
            )
        )
    if lists := kinds["list"]:
        separator = next(iter(lists.values())).fields["separator"]
        faults.append(Note("several_answers", columns=list(lists), separator=separator))
    notes = [Note("many_codes", columns=list(kinds["code"])), Note("open_answers", columns=list(kinds["open"]))]
    return [note for note in notes if note.fields["columns"]], faults

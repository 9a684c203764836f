"""The records of format 2. The manual's page on saved models describes them.

Each has fixed keys, and two functions between those keys and whatever classes chimap has today. So a class can change
without changing a file. To change a key, raise the version and add a migration.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from chimap.engine import CategoryCloud, Cloud, NumericCloud, Storage, stored
from chimap.files.reading import Reading
from chimap.messages import WORDS
from chimap.notes import Note
from chimap.records.lists import Tick
from chimap.records.survey import Omitted, Roles, Survey
from chimap.records.variables import Variable
from chimap.sampling.verdict import Verdict
from chimap.solutions.table import Margin
from chimap.tables import Table
from chimap.tables.units import Respondents, Sampling


class Record(NamedTuple):
    """`write` gives the keys of a value of this `kind`, and `read` takes them as keywords."""

    kind: type
    write: Callable[[Any], dict[str, object]]
    read: Callable[..., object]


_CLOUDS: dict[str, type[Cloud]] = {"points": Cloud, "categories": CategoryCloud, "numbers": NumericCloud}
_CLOUD_KEYS = {
    "labels": "labels", "principal": "coordinates", "eigenvalues": "eigenvalues", "mass": "masses",
    "squared_distance": "squared_distances", "joint_quality": "qualities", "v_test_factor": "test_factors",
    "inertia": "inertias",
}  # fmt: skip
_LEVEL_ORDERS = {"found": "sorted", "declared": "declared", "ordered": "ordinal"}


def _cloud(cloud: Cloud) -> dict[str, object]:
    return {"of": cloud.kind, **{key: getattr(cloud, name, None) for key, name in _CLOUD_KEYS.items()}}


def _read_cloud(of: str, **keys: Any) -> Cloud:
    return _CLOUDS[of](**{_CLOUD_KEYS[key]: value for key, value in keys.items()})


def _variable(own: Variable) -> dict[str, object]:
    return {"name": own.name, "levels": own.levels, "order": _LEVEL_ORDERS[own.kind], "typed": own.typed or None}


def _read_variable(
    name: Hashable = None, *, levels: tuple[Hashable, ...], order: str, typed: Mapping[str, str] | None = None
) -> Variable:
    kinds: dict[str, Any] = {word: kind for kind, word in _LEVEL_ORDERS.items()}
    return Variable(name, levels, kinds[order], typed or {})


def _roles(roles: Roles) -> dict[str, object]:
    return {
        "active": roles.active,
        "supplementary": roles.supplementary,
        "active_numbers" if roles.mixed else "numbers": roles.numeric,
        "weights" if roles.sampling else "counts": roles.weight,
        "row_labels": roles.row_labels,
        "missing": roles.missing,
        "bins": roles.bins,
        "unit": roles.unit,
        "strata": roles.strata,
        "supplementary_numbers": roles.aside or None,
        "ticks": roles.ticks or None,
    }


def _read_roles(**keys: Any) -> Roles:
    mixed, sampling = "active_numbers" in keys, "weights" in keys
    numeric, weight = keys["active_numbers" if mixed else "numbers"], keys.get("weights" if sampling else "counts")
    reading = keys.get("row_labels"), keys["missing"], keys["bins"]
    return Roles(
        keys["active"],
        keys["supplementary"],
        numeric,
        weight,
        sampling,
        *reading,
        mixed=mixed,
        aside=keys.get("supplementary_numbers", 0),
        unit=keys.get("unit"),
        strata=keys.get("strata"),
        ticks={name: Tick(*tick) for name, tick in keys.get("ticks", {}).items()},
    )


def _answers(survey: Survey) -> dict[str, object]:
    lines = {"labels": survey.labels, "weights": survey.weights, "units": survey.units, "strata": survey.strata}
    return {**lines, "variables": survey.variables, "codes": survey.codes, "numbers": survey.numbers}


def _read_note(code: str, text: str, values: Mapping[str, object]) -> Note:
    """A note whose code has since gone, or takes other fields, keeps the words with which it was saved."""
    with suppress(LookupError, TypeError, ValueError):
        if code in WORDS:
            return Note(code, **values)
    return Note("saved_words", row_words=text)


RECORDS = {
    "cloud": Record(Cloud, _cloud, _read_cloud),
    "margin": Record(
        Margin,
        lambda margin: {"labels": margin.labels, "mass": margin.masses, "given": margin.given, "base": margin.bases},
        lambda labels, mass, given, base=None: Margin(labels, mass, given, base),
    ),
    "table": Record(
        Table,
        lambda table: {"cells": table.cells.values, "rows": table.rows, "columns": table.columns, "unit": table.unit},
        lambda cells, rows, columns, unit: Table.of(cells, rows, columns, unit),
    ),
    "matrix": Record(Storage, lambda matrix: {"cells": matrix.values}, lambda cells: stored(cells)),
    "variable": Record(Variable, _variable, _read_variable),
    "reading": Record(
        Reading,
        lambda own: {"case": own.case, "decimal": own.decimal, "na": own.na, "decimal_marks": own.marks},
        lambda case, decimal_marks, decimal=None, na=None: Reading(case, decimal, na, decimal_marks),
    ),
    "respondents": Record(
        Respondents,
        lambda own: {
            "count": own.count,
            "rows": own.rows,
            "asked": own.asked,
            "percentages": own.percentages,
            "unit": own.unit,
        },
        Respondents,
    ),
    "omitted": Record(Omitted, lambda own: {"positions": own.positions, "labels": own.labels}, Omitted),
    "roles": Record(Roles, _roles, _read_roles),
    "answers": Record(
        Survey,
        _answers,
        lambda labels, variables, codes, numbers, weights=None, units=None, strata=None: Survey(
            labels, variables, codes, numbers, weights, units, strata
        ),
    ),
    "sampling": Record(
        Sampling,
        lambda own: {
            "unit": own.unit,
            "detected": own.detected,
            "weighted": own.weighted,
            "column": own.unit_column,
            "strata": own.strata_column,
        },
        lambda unit, detected, weighted, column=None, strata=None: Sampling(unit, detected, weighted, column, strata),
    ),
    "verdict": Record(
        Verdict,
        lambda own: {"p_value": own.p_value, "test": own.test, "weak": bool(own.weak), "by_signs": own.by_signs},
        lambda test, weak, p_value=None, by_signs=None: Verdict(p_value, test, weak, by_signs),
    ),
    "note": Record(Note, lambda note: {"code": note.code, "text": str(note), "values": note.fields}, _read_note),
}

"""Reading format 1, whose records mirrored the classes of chimap 0.1.

Its arrays and labels are as in format 2. `READERS` takes the place of the schema, and `migrated` gives the entries
that format 2 would hold.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from chimap.engine import CategoryCloud, Cloud, Matrix, NumericCloud
from chimap.labels import object_index
from chimap.notes import Note
from chimap.records.survey import Roles, Survey
from chimap.records.variables import Variable
from chimap.sampling.verdict import Verdict, chi2_tail
from chimap.solutions.table import Margin
from chimap.tables import Table

Fields: TypeAlias = dict[str, Any]

_RENAMED = {
    "held_rows": "rows", "design": "roles", "weight": "total", "loose": "ignore_case", "active": "active_categories",
    "indicator_eigenvalues": "row_eigenvalues", "categories": "category_means", "inertia": "adjustment",
    "totals": "total_inertias", "level": "mean_logarithm", "given": "given_columns",
}  # fmt: skip
_PREDICTORS = {
    "labels": "predictors", "terms": "predictor_terms", "conditions": "condition_count", "basis": "predictor_basis",
    "factor": "predictor_factor",
}  # fmt: skip


def _cloud(test_factors: Matrix | None, **fields: Any) -> Cloud:
    names = ("labels", "coordinates", "eigenvalues", "squared_distances", "masses", "qualities")
    keys = [fields[name] for name in names]
    return Cloud(*keys) if test_factors is None else replace(CategoryCloud(*keys), test_factors=test_factors)


def _roles(**fields: Any) -> Roles:
    names = ("active", "supplementary", "numeric", "weight", "sampling", "row_labels", "missing", "bins")
    return replace(Roles(*(fields[name] for name in names)), mixed=fields["mixed"])


_AS_THEY_ARE = "ca mca pca jca famd cca nsca lra test totals predictors unconstrained withheld burt unformed_burt"
READERS: dict[str, Callable[..., object]] = dict.fromkeys(_AS_THEY_ARE.split(), dict) | {
    "cloud": _cloud,
    "design": _roles,
    "dense": lambda values: values,
    "sparse": lambda values, squared: values,
    "table": lambda cells, rows, columns, unit, **sums: Table.of(cells, rows, columns, unit),
    "margin": lambda labels, masses, given: Margin(labels, masses, given),
    "variable": lambda name, levels, kind: Variable(name, levels, kind),
    "survey": lambda labels, variables, codes, numbers, weights: Survey(labels, variables, codes, numbers, weights),
    "held": lambda chunk: chunk,
}


def migrated(method: str, fields: Fields) -> Fields:
    """The entries of format 2, from the fields of a method's record. Those that can be derived are passed over."""
    entries = {_RENAMED.get(name, name): value for name, value in fields.items()}
    entries["answers"] = fields["lines"] or None
    # Its notes are only words, so where a table kept its rows, any of them may name one.
    rows = "margins" in fields and fields["held_rows"] is not None
    notes = (
        Note("saved_words", row_words=words) if rows else Note("public_words", words=words) for words in fields["notes"]
    )
    entries["notes"] = tuple(notes)
    for name in ("numeric", "biplot", *["columns"] * (method == "pca")):
        entries[name] = entries.get(name) and NumericCloud.of(entries[name])
    if "margins" in fields:
        entries["row_margin"], entries["column_margin"] = fields["margins"]
    if method == "ca":
        entries["table_inertia"] = fields["test"]["inertia"]
        entries["subset_rows"], entries["subset_columns"] = fields["subset"]
        if (n := fields["sample_size"]) is not None:
            df = (fields["test"]["shape"][0] - 1) * (fields["test"]["shape"][1] - 1)
            entries["verdict"] = Verdict(chi2_tail(n * entries["table_inertia"], df), Note("by_chi_square"))
    elif method == "lra":
        entries["row_effects"], entries["column_effects"] = fields["effects"]
    elif method == "famd":
        entries["columns"] = replace(fields["columns"], inertias=1 - fields["shares"])
    elif method == "pca" and fields["held_rows"] is not None:
        entries["sample_size"] = float(1 / (fields["held_rows"].masses ** 2).sum())
    elif method == "cca":
        predictors = fields["predictors"]
        entries |= {new: predictors[name] for name, new in _PREDICTORS.items()}
        entries |= {f"unconstrained_{side}": cloud for side, cloud in fields["unconstrained"].items()}
        entries["terms"] = object_index(predictors["names"])
        entries["categorical_terms"] = np.array([name in predictors["categorical"] for name in predictors["names"]])
        entries["site_levels"] = None if predictors["basis"] is None else np.array(list(predictors["codes"].values()))
    return entries

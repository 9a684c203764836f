"""The analyses of records."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from chimap.api.twoway import finished
from chimap.engine.axes import Components, dimensions_wanted
from chimap.errors import InputError, check_choice
from chimap.files.file import as_file
from chimap.files.sources import is_pattern
from chimap.labels import Labels, as_list
from chimap.methods import adjustments
from chimap.methods import famd as famd_method
from chimap.methods import jca as jca_method
from chimap.methods import mca as mca_method
from chimap.methods.adjustments import Inertia
from chimap.records.opening import Records, open_records
from chimap.records.passes import tally_records
from chimap.records.roles import assign_roles, with_weights
from chimap.records.screening import named_like_counts, screen_counts
from chimap.records.survey import Missing, Roles, Unseen, encode
from chimap.results.surveys import FAMDResult, JCAResult, MCAResult


def _opened(records: Any, bins: Mapping[Hashable, Any] | None, counts: Any, weights: Any) -> Records:
    """Quantiles, and weights given as numbers, need all the lines at once, so for them one file is read whole."""
    file = as_file(records)
    needs_all = any(np.ndim(given) for given in (counts, weights)) or (
        isinstance(bins, Mapping) and not all(map(np.ndim, bins.values()))
    )
    return open_records(records, whole=needs_all and file is not None and not is_pattern(file))


def _planned(
    records: Records, counts: Any, weights: Any, supplementary_rows: Labels = (), **parts: Any
) -> tuple[Records, Roles]:
    records, weight = with_weights(records, counts, weights)
    extra = tuple(as_list(supplementary_rows))
    roles = assign_roles(records, weight=weight, sampling=weights is not None, supplementary_rows=extra, **parts)
    if not roles.active:
        raise InputError("No column is left to analyse.")
    return records, roles


def mca(
    records: Any,
    n_components: Components = None,
    *,
    columns: Labels | None = None,
    counts: Any = None,
    weights: Any = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    numeric: Labels = (),
    passive: Mapping[Hashable, Labels] | None = None,
    missing: Missing = "level",
    inertia: Inertia = "indicator",
    min_share: float = 0.0,
    bins: Mapping[Hashable, int | Sequence[float]] | None = None,
    exclude: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> MCAResult:
    """Multiple correspondence analysis of a survey.

    Args:
        records: One line per individual: a pandas, Polars, Arrow or Dask frame, or a path or glob of any length.
        n_components: How many dimensions to keep, or "all". By default all where there are at most 50, else 10.
        columns: The active variables. By default, every column that no other option names.
        counts: The column that says how many cases each line stands for.
        weights: The column of sampling weights. Tests use Kish's effective sample size, so their scale is free.
        supplementary_rows: The labels of individuals to place on the dimensions without letting them shape these.
        supplementary_columns: Likewise for categorical variables.
        numeric: Numbers to correlate with the dimensions.
        passive: Levels of active variables that should not shape the dimensions, as `{variable: [levels]}`.
        missing: A missing answer is the level "(missing)", is that level made passive, or drops the line.
        inertia: Whose eigenvalues: those of the indicator matrix, of the Burt table, or adjusted ones.
        min_share: Categories with a smaller share of the cases are passive.
        bins: Classes for numbers, as `{variable: 4}` for quartiles or `{variable: [18, 30, 65, inf]}`.
        exclude: Columns to leave out.
        categorical: Columns to analyse as they are, although they look like identifiers or measurements.
        row_labels: The column that labels the individuals.
        unseen: "ignore" places a supplementary individual who has a level that no active one has.
    """
    # A mistyped option should not wait for a long pass over the data.
    adjustments.check(inertia, specific=False)
    dimensions_wanted(n_components, 1)
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing, "bins": bins}
    opened, roles = _planned(
        _opened(records, bins, counts, weights),
        counts,
        weights,
        supplementary_rows,
        supplementary_columns=supplementary_columns,
        numeric=numeric,
        **parts,
    )
    found = tally_records(opened, roles, opened.named(categorical))
    solution = mca_method.mca(
        found, roles, opened, n_components, passive=passive, min_share=min_share, inertia=inertia, unseen=unseen
    )
    return MCAResult(finished(solution))


def jca(
    records: Any,
    n_components: int = 2,
    *,
    columns: Labels | None = None,
    counts: Any = None,
    weights: Any = None,
    missing: Literal["level", "drop"] = "level",
    bins: Mapping[Hashable, int | Sequence[float]] | None = None,
    exclude: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
) -> JCAResult:
    """Joint correspondence analysis: MCA's fit, to the tables between different variables only.

    Its dimensions are fitted together, so each `n_components` gives different ones. Arguments are as in `mca`.
    """
    check_choice("missing", missing, ("level", "drop"))
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing, "bins": bins}
    opened, roles = _planned(_opened(records, bins, counts, weights), counts, weights, **parts)
    found = tally_records(opened, roles, opened.named(categorical))
    return JCAResult(finished(jca_method.jca(found, roles, opened, n_components)))


def famd(
    records: Any,
    n_components: Components = None,
    *,
    categorical: Labels = (),
    supplementary_rows: Labels = (),
    columns: Labels | None = None,
    counts: Any = None,
    weights: Any = None,
    missing: Literal["level", "drop"] = "level",
    exclude: Labels = (),
    row_labels: Hashable | None = None,
    unseen: Unseen = "error",
) -> FAMDResult:
    """Factor analysis of mixed data: records with both numbers and categories, held in memory.

    A column of numbers is a number unless `categorical` names it. A missing number is an error unless `missing`
    is "drop". Other arguments are as in `mca`.
    """
    check_choice("missing", missing, ("level", "drop"))
    parts = {"columns": columns, "exclude": exclude, "row_labels": row_labels, "missing": missing}
    opened, roles = _planned(open_records(records, whole=True), counts, weights, supplementary_rows, **parts)
    assert opened.held is not None
    codes = opened.named(categorical)
    numbers = tuple(name for name in roles.active if name not in codes and opened.held.holds_numbers(name))
    if len(numbers) == len(roles.active):
        raise InputError("Every variable holds numbers. Name those that are codes in categorical, or use pca.")
    if any(map(named_like_counts, numbers)):
        coded = Roles(
            tuple(name for name in roles.active if name not in numbers or named_like_counts(name)),
            weight=roles.weight,
        )
        screen_counts(encode(opened.held, coded), coded, codes)
    roles = replace(
        roles, active=tuple(name for name in roles.active if name not in numbers), numeric=numbers, mixed=True
    )
    return FAMDResult(
        finished(famd_method.famd(tally_records(opened, roles, codes), roles, opened, n_components, unseen))
    )

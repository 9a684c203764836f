"""Numbers in a table that count nothing: columns that describe its rows, and the codes of answers."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from chimap.engine import Matrix, Vector
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_identifiers, are_whole
from chimap.roles.lines import LineRole, last_place

DESCRIPTIVE = names.either(
    names.LABEL,
    names.IDENTIFIER,
    names.YEAR,
    names.COORDINATE,
    names.SITE_MEASURE,
    names.SEQUENCE,
    names.GROUP_CODE,
    names.MARGIN,
)


def may_be_descriptive(first: Matrix) -> bool:
    """A quick look at the first few rows, for a column of years, line numbers or measurements."""
    least, most = first.min(axis=0), first.max(axis=0)
    years, constant = (least >= 1800) & (most <= 2100), (least == most) & (least > 1)
    numbering = (least <= 2) & (first[1:] - first[:-1] == 1).all(axis=0)
    fractions = np.count_nonzero((first != np.rint(first)).any(axis=0))
    return bool((years | constant | numbering).any() or 0 < fractions < 0.8 * len(least) or _beside_the_whole(first.T))


def _beside_the_whole(columns: Matrix) -> list[int]:
    """Columns at either end that are too large for shares, if those between add up to 1 or to 100 in every row."""
    if columns.shape[1] < 4:
        return []
    count, ends = len(columns), min(7, len(columns) // 2 + 1)
    sums = [0.0, *np.cumsum(columns[:, 0]).tolist()]
    wholes = [whole for whole in (1, 100) if sums[-1] > 0.97 * whole]
    for whole, start, stop in product(wholes, range(ends), range(count, count - ends, -1)):
        near = abs(sums[stop] - sums[start] - whole) <= 0.03 * whole
        if near and stop - start > max(2, count / 2) and _add_up_to(whole, columns[start:stop]):
            return [at for at in (*range(start), *range(stop, count)) if columns[at].max() > 1.03 * whole]
    return []


def _add_up_to(whole: int, parts: Matrix) -> bool:
    slack = min(0.03, 1e-6 + last_place(parts) * len(parts) / 2 / whole)
    return bool(abs(parts.sum(axis=0) / whole - 1).max() <= slack) and not (whole == 1 and are_whole(parts))


def descriptive_columns(labels: Sequence[str], columns: Matrix) -> dict[int, LineRole]:
    """Columns that describe the rows, and count nothing: identifiers, years, coordinates and the like."""
    roles, means, wholes = {}, columns.mean(axis=1), (columns == np.rint(columns)).all(axis=1)
    zeros = (columns == 0).mean()
    for at in np.flatnonzero((columns > 0).mean(axis=1) >= min(0.9, 1 - 1 / columns.shape[1])).tolist():
        label, column = labels[at], columns[at]
        least, most = column.min(), column.max()
        named = names.YEAR.fullmatch(label) and 500 <= least <= most <= 2200
        years = wholes[at] and (named or (len(column) > 5 and 1800 <= least <= most <= 2100))
        placed = names.COORDINATE.fullmatch(label) and (len(label) > 4 or most < 2 * least)
        if are_identifiers(label, column) and (len(column) > 11 or names.LABEL.fullmatch(label)):
            roles[at] = LineRole("identifier", Note("numbers_lines"))
        elif years and (least > 4 * np.median(np.delete(means, at)) or (named and _is_date(label, columns))):
            roles[at] = LineRole("number", Note("holds_years"))
        elif placed and (least > 20 * np.median(means) or (not wholes[at] and wholes.mean() > 0.5)):
            roles[at] = LineRole("number", Note("named_as", kind="a coordinate"))
        elif names.SITE_MEASURE.fullmatch(label) and wholes.mean() > 0.5 and zeros > 0.25:
            roles[at] = LineRole("number", Note("named_as", kind="a measurement"))
        elif wholes.mean() > 0.75 and zeros > 0.1 and (column != np.rint(column)).mean() > 0.5:
            roles[at] = LineRole("number", Note("holds_fractions"))
        elif least == most > 1 and len(column) > 5 and zeros:
            roles[at] = LineRole("number", Note("is_constant"))
        elif names.SEQUENCE.fullmatch(label) and _runs_one_way(column):
            roles[at] = LineRole("number", Note("named_as", kind="a time or a depth"))
        elif names.GROUP_CODE.fullmatch(label) and _codes_groups(column):
            roles[at] = LineRole("number", Note("named_as", kind="a group"))
    margins = [at for at, label in enumerate(labels) if names.MARGIN.fullmatch(label)]
    if len(margins) < len(labels) - 1:
        roles |= dict.fromkeys(margins, LineRole("number", Note("named_as", kind="a margin of error")))
    shares = [at for at, label in enumerate(labels) if not wholes[at] and names.SHARE.search(label)]
    if shares and len(shares) < len(labels) - 1 and np.delete(wholes, shares).all():
        roles |= dict.fromkeys(shares, LineRole("number", Note("named_as", kind="a percentage")))
    return dict.fromkeys(_beside_the_whole(columns), LineRole("number", Note("beside_the_whole"))) | roles


def doubtful_measurements(labels: Sequence[str], sums: Vector, excerpt: bool) -> list[int]:
    """Columns that may describe the rows: one that dwarfs all the rest, and large ones named as a measurement is.

    In an `excerpt`, which shows that the sheet holds more than counts, the name alone is enough.
    """
    if len(labels) < 5:
        return []
    large = np.flatnonzero(sums > 1.5 * sums.mean() * (not excerpt)).tolist()
    return [at for at in large if sums[at] > 0.9 * sums.sum() or names.COVARIATE.fullmatch(labels[at])]


def _is_date(label: str, columns: Matrix) -> bool:
    """A column such as "5 years or more" is a class, and counts that never fall low could all pass for years."""
    return not any(map(str.isdigit, label)) and bool((columns.min(axis=1) < 50).mean() > 0.5)


def _runs_one_way(column: Vector) -> bool:
    steps = np.diff(column)
    return len(column) > 6 and bool((steps > 0).all() or (steps < 0).all())


def _codes_groups(column: Vector) -> bool:
    """Whether it uses every number from 1 to a small one, and no other."""
    used = np.unique(column)
    return 1 < len(used) <= len(column) / 3 and np.array_equal(used, np.arange(1, len(used) + 1))


def are_codes(values: Matrix, corner: str, numbered: bool) -> bool:
    """Whether rows look like people, and their cells like the codes of their answers."""
    if len(values) < 30:
        return False
    top = values.max(axis=0)
    # Counts so small would often be 0. A few measurements may stand among the questions.
    small = (top <= 7) & (values == np.rint(values)).all(axis=0)
    if small.mean() > 0.7 and (small & (values.min(axis=0) == 1)).sum() > max(3, len(small) / 4):
        return True
    # A scale ends at an answer that many give, while the largest of many counts is rare.
    capped = (top > 1) & (top <= 12) & ((values == top).mean(axis=0) > 0.03)
    if len(values) >= 150 and capped.mean() > 0.5 and (values == 0).mean() < 0.4 and are_whole(values[:, capped]):
        return True
    if not numbered or not are_whole(values):
        return False
    if names.IDENTIFIER.fullmatch(corner) and (values == 0).mean() < 0.3:
        return bool(np.median([len(np.unique(column)) for column in values.T]) <= min(12, len(values) / 5))
    if top.max() > 10:
        return False
    from_one = (values.min(axis=0) == 1) & ((values == 1).mean(axis=0) > 0.03)
    return bool(values.min() >= 1 or 2 * from_one.sum() >= len(from_one))

"""The counts of a wide table stand together, and are of one kind. The columns that describe its rows stand beside them.

Each function takes the columns as rows, with 0 for an empty cell.
"""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from chimap.engine import Matrix, Vector, ratio
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.columns import are_whole
from chimap.roles.lines import LineRole, is_named

MOST_DESCRIPTORS = 30
"""So many columns at each end of the counts are compared with the rest."""
_APART = LineRole("number", Note("stands_apart"))


def outside_the_block(labels: Sequence[str], columns: Matrix, known: Vector) -> dict[int, LineRole]:
    """The columns that stand among those `known` to be no counts, or at an end of the counts and are unlike them."""
    runs = [list(run) for foreign, run in groupby(range(len(labels)), known.__getitem__) if not foreign]
    if not runs:
        return {}
    block, roles = max(reversed(runs), key=len), dict[int, LineRole]()
    for side in (range(block[0]), range(block[-1] + 1, len(labels))):
        others = [at for at in side if not known[at]]
        # One column of remarks may stand in the midst of the counts.
        if len(others) <= min(len(block), 3 * known[side].sum()) and known[side].sum() > 1 and len(block) > 2:
            roles |= dict.fromkeys(others, _APART)
    inside = [at for run in runs for at in run if at not in roles and not is_named(labels[at])]
    if known.any() and (ends := dominant_ends(columns[inside].sum(axis=1))):
        roles |= {inside[at]: LineRole("number", Note("is_larger")) for at in ends}
        inside = inside[: ends[0]]
    for _ in () if _are_shares(columns[inside]) else ("start", "end"):
        found = unlike_the_rest([labels[at] for at in inside], columns[inside])
        roles |= {inside[at]: role for at, role in found.items()}
        inside = inside[len(found) :][::-1]
    return roles


def may_be_unlike(labels: Sequence[str], first: Matrix) -> bool:
    """A quick look at the `first` few cells of each column, for an end that is unlike the middle."""
    ends, middle = first[[0, -1]], first[len(first) // 3 : -(len(first) // 3)]
    most = middle.max()
    named = _names_a_measure(labels[0]) or _names_a_measure(labels[-1])
    mixed = not are_whole(ends) and any(map(are_whole, (middle, *ends)))
    named |= labels[len(labels) // 2][-1:].isdigit() > (labels[0][-1:].isdigit() and labels[-1][-1:].isdigit())
    return bool(named or mixed or ends.max() > (5 * most if most > 1 else 1.5))


def dominant_ends(sums: Vector) -> list[int]:
    """One to three last lines that each far outweigh all before them. A first one may just be the commonest."""
    for count in range(min(3, len(sums) - 8), 0, -1):
        if sums[-count:].min() > 2 * sums[:-count].sum() and sums[0] >= sums[-count - 1] / 10:
            return list(range(len(sums) - count, len(sums)))
    return []


def unlike_the_rest(labels: Sequence[str], columns: Matrix) -> dict[int, LineRole]:
    """The longest run of first columns that ends in one which differs in kind from all the later ones, as most do."""
    whole, tops, means = (columns == np.rint(columns)).all(axis=1), columns.max(axis=1), columns.mean(axis=1)
    filled, digits = (
        (columns != 0).mean(axis=1),
        np.array([label[-1:].isdigit() and len(label) < 9 for label in labels]),
    )
    in_order = _correlations(np.argsort(np.argsort(-means))[None], np.arange(len(means)))[0] > 0.8
    for count in range(min(MOST_DESCRIPTORS, len(labels) // 2, len(labels) - 3), 0, -1):
        first, rest = slice(count), slice(count, None)
        most = tops[rest].max()
        measured = np.array([_names_a_measure(label) for label in labels[first]])
        shares = most <= 1 and not whole[rest].all()
        larger = (tops[first] > 1.5) if shares else np.median(columns[first], axis=1) > 5 * most
        if larger.any() and not shares:
            # The votes of a large party rise and fall with those of the others, as an altitude does not.
            larger &= (_correlations(columns[first], columns[rest].sum(axis=0)) < 0.5) & (4 * count <= len(labels))
            larger &= not in_order
        larger |= means[first] > 50 * means[rest].sum()
        # Among columns that are numbered and mostly empty, one with a name is no further site.
        numbered = len(labels) - count > 9 and filled[rest].mean() < 0.4 and np.mean(digits[rest]) > 0.9
        alone = filled[rest].mean() < 0.25 and filled[rest].max() < 0.9 and not in_order and columns.shape[1] > 7
        signs = {
            Note("hardly_varies"): (columns[first].min(axis=1) > 10 * means[rest].max()) & alone,
            Note("has_another_name"): ~digits[first] & (filled[first] > 0.6) & numbered,
            Note("holds_fractions"): ~whole[first] & (whole[rest].mean() > 0.95) & (most > 1),
            Note("is_larger"): larger,
            Note("named_as", kind="a measurement"): measured & (not names.are_many(names.MEASURE, labels[rest][:50])),
        }
        odd = np.logical_or.reduce(list(signs.values()))
        if odd[-1] and odd.mean() >= 0.5:
            reasons = (next((note for note, own in signs.items() if own[at]), _APART.reason) for at in range(count))
            return {at: LineRole("number", reason) for at, reason in enumerate(reasons)}
    return {}


def _correlations(columns: Matrix, other: Vector) -> Vector:
    centred, other = columns - columns.mean(axis=1, keepdims=True), other - other.mean()
    return ratio(centred @ other, np.linalg.norm(centred, axis=1) * np.linalg.norm(other))


def _names_a_measure(label: str) -> bool:
    return bool(names.MEASURE.fullmatch(label)) and len(re.findall(r"[^\W_]+", label)) < 5


def _are_shares(columns: Matrix) -> bool:
    sums = columns.sum(axis=0)
    return len(columns) > 2 and columns.max() != 1 and any(np.median(abs(sums / own - 1)) < 0.03 for own in (1, 100))


def are_amounts(columns: Matrix) -> bool:
    """Whether most columns are like counts or abundances, and not like tick boxes, scales or measurements."""
    if _are_shares(columns):
        return True
    tops, means = columns.max(axis=1), columns.mean(axis=1)
    whole, zeros = (columns == np.rint(columns)).all(axis=1), (columns == 0).mean(axis=1)
    small = columns[whole & (tops <= 12)]
    if len(small) > len(columns) / 2 and small.max() > 2 and (small > small.max() / 2).sum() > 0.35 * (small > 0).sum():
        return False  # People use the top of a scale, which few species reach.
    coded = whole & (tops <= 12) & (zeros < 0.6) & ((columns == tops[:, None]).mean(axis=1) > 0.03)
    boxes = whole & (tops == 1) & (zeros < 0.85)
    measured = (zeros < 0.05) & (~whole | (ratio(columns.std(axis=1), means) < 0.4))
    return bool((coded | boxes | measured)[tops > 0].mean() < 0.4)

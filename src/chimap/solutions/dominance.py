"""Points that make most of a dimension, although they are not what the map is about."""

from collections.abc import Iterator

import numpy as np

from chimap.engine import Cloud, Vector
from chimap.roles.names import NON_ANSWER
from chimap.tables.totals import last_part


def rare_points(cloud: Cloud, shares: Vector) -> Iterator[dict[str, object]]:
    """The fields of a note for each of dimensions 1 and 2 that points with few of the cases make most of.

    Among many points each has a small share, so a rare one must also have under half the average.
    """
    if not (rare := shares < min(0.03, shares.mean() / 2)).any():
        return
    for dim, contributions in enumerate(cloud.contributions(slice(2)).T, 1):
        # A few large parts, or many smaller ones of one size, as when one person alone gave several answers.
        for least, together in ((0.04, 0.8), (0.15, 0.5)):
            if not len(culprits := np.flatnonzero((contributions > least) & rare)):
                break
            made, percent = contributions[culprits].sum(), 100 * shares[culprits].sum()
            if made > together and (len(culprits) < 5 or len(set(shares[culprits])) < 3):
                yield {"labels": cloud.labels[culprits], "percent": percent, "made": made, "dim": dim}
                break


def non_answers(cloud: Cloud, least: float) -> Iterator[dict[str, object]]:
    """The same for the first of them that answers such as "N/A" make a third of. Each makes the `least` share."""
    for dim, contributions in enumerate(cloud.contributions(slice(2)).T, 1):
        large = np.flatnonzero(contributions > least).tolist()
        culprits = [at for at in large if NON_ANSWER.fullmatch(last_part(cloud.labels[at]))]
        if culprits and (made := contributions[culprits].sum()) > 1 / 3:
            labels = cloud.labels[culprits]
            yield {"labels": labels, "cell": last_part(labels[0]), "made": made, "dim": dim}
            return

"""CCA beside scikit-bio and vegan, and FAMD beside prince, at a usual size and at ten times that.

python benchmarks/family.py [PART OF A CASE'S NAME]...

vegan is timed where `Rscript` is on the PATH.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import data
import numpy as np
import prince
from harness import against, chosen, duration, header, in_r, row, seconds
from skbio.stats.ordination import cca as skbio_cca

import chimap


def cca_with_scores(table: Any, environment: Any) -> tuple[Any, ...]:
    result = chimap.cca(table, environment)
    return result.eigenvalues, result.rows.principal, result.rows_wa.principal, result.columns.principal, result.biplot


def cca(sites: int) -> None:
    table, environment = data.community(sites, 500, 10)
    ours, name = partial(cca_with_scores, table, environment), f"CCA, {sites:,} × 500 × 10"
    own = seconds(ours)
    # scikit-bio forms a square matrix of sites, which would take 20 GB at the larger size.
    if sites <= 5000:
        assert np.allclose(skbio_cca(table, environment).eigvals.iloc[:10], ours()[0], rtol=1e-9)
        row(name, duration(own), "scikit-bio", against(seconds(partial(skbio_cca, table, environment)) / own, 5))
    # vegan's time is in proportion to the permutations, and 999 would take it very long at the larger size.
    permutations = 999 if sites <= 5000 else 49
    test = seconds(partial(chimap.cca(table, environment).test, n=permutations))
    calls = "cca(Y ~ ., X)", f"anova(fit, permutations = {permutations})"
    if times := in_r({"Y": table, "X": environment}, "library(vegan); fit <- cca(Y ~ ., X)", *calls):
        row(name, duration(own), "vegan", against(times[0] / own, 5))
        row(f"its test, {permutations} permutations", duration(test), "vegan", against(times[1] / test, 2))


def famd(people: int) -> None:
    records, found = data.mixed(people), {}

    def ours() -> None:
        result = chimap.famd(records, 5)
        found["chimap"] = result.eigenvalues, result.rows.principal, result.columns.principal

    def theirs() -> None:
        model = prince.FAMD(n_components=5, random_state=0).fit(records)
        found["prince"] = model.eigenvalues_, model.row_coordinates(records), model.column_coordinates_

    own, peer = seconds(ours), seconds(theirs)
    assert np.isclose(found["prince"][0][0], found["chimap"][0][1], rtol=0.02)
    row(f"FAMD, {people:,} × 20", duration(own), "prince", against(peer / own, 10))


def main() -> None:
    header("Work", "chimap", "Peer", "Faster than the peer")
    for name, case, size in [
        ("cca usual", cca, 5000),
        ("cca tenfold", cca, 50_000),
        ("famd usual", famd, 200_000),
        ("famd tenfold", famd, 2_000_000),
    ]:
        if chosen(name):
            case(size)


if __name__ == "__main__":
    main()

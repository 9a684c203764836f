"""DCA, fitted variables and MFA beside vegan, FactoMineR and prince. It needs `Rscript` on the PATH.

python benchmarks/fields.py [PART OF A CASE'S NAME]...
"""

from __future__ import annotations

from functools import partial

import data
import numpy as np
import pandas as pd
import prince
from harness import against, chosen, duration, extra_bytes, header, in_r, row, seconds
from scipy import sparse

import chimap


def timed_in_r(frames: dict[str, pd.DataFrame], setup: str, call: str) -> float:
    times = in_r(frames, setup, call)
    assert times, "Rscript is not on the PATH."
    return times[0]


def dca() -> None:
    header("DCA", "Filled", "chimap", "Faster than decorana", "From a sparse table", "Its memory")
    for shape, lengths in [((5000, 500), (12, 5)), ((5000, 500), (5, 3)), ((50_000, 500), (12, 5)), ((70, 35), (4, 3))]:
        table = data.gradients(*shape, lengths)
        own, stored = seconds(partial(chimap.dca, table)), partial(chimap.dca, sparse.csr_array(table))
        peer = timed_in_r({"X": table}, "library(vegan); X <- as.matrix(X)", "decorana(X)")
        filled, memory = f"{(table > 0).mean(axis=None):.0%}", f"{extra_bytes(stored) / 1e6:.1f} MB"
        row(
            "{:,} × {:,}".format(*shape),
            filled,
            duration(own),
            against(peer / own, 2 if len(table) > 1000 else None),
            duration(seconds(stored)),
            memory,
        )


def fitted() -> None:
    header("Fitted variables: 8 numbers, 2 factors", "chimap", "Faster than envfit")
    for sites in (100, 1000, 10_000):
        table, random = data.gradients(sites, 60), np.random.default_rng(0)
        variables = pd.DataFrame(random.normal(size=(len(table), 8)), table.index).add_prefix("v")
        variables = variables.assign(**{name: random.choice(list("abcd"), len(table)) for name in ("f", "g")})
        own = seconds(partial(chimap.ca(table, 2).fit_variables, variables))
        peer = timed_in_r({"X": table, "E": variables}, "library(vegan); fit <- cca(X)", "envfit(fit, E)")
        row(f"{sites:,} sites", duration(own), against(peer / own, 5))


def mfa() -> None:
    header("MFA, 4 groups of 10", "chimap", "Faster than FactoMineR", "Faster than prince")
    for lines, kinds in [(100_000, "ssss"), (100_000, "ssnn"), (1_000_000, "ssss")]:
        answers, random = data.survey(lines, [4] * 40), np.random.default_rng(0)
        records = pd.DataFrame(
            {
                name: answers[name] if kinds[at // 10] == "n" else answers[name].cat.codes + random.normal(size=lines)
                for at, name in enumerate(answers)
            }
        )
        groups = {f"g{at}": list(records.columns[10 * at : 10 * at + 10]) for at in range(4)}
        own = seconds(lambda: chimap.mfa(records, 5, groups=groups).rows.principal)  # noqa: B023
        call = f"MFA(X, rep(10, 4), strsplit('{kinds}', '')[[1]], ncp = 5, graph = FALSE)"
        peer = "" if lines > 100_000 else against(timed_in_r({"X": records}, "library(FactoMineR)", call) / own, 10)
        other = seconds(lambda: prince.MFA(n_components=5).fit(records, groups=groups).transform(records))  # noqa: B023
        name = f"{lines:,} lines, " + ("half of them categories" if "n" in kinds else "numbers")
        row(name, duration(own), peer, against(other / own, 10))


if __name__ == "__main__":
    for part in (dca, fitted, mfa):
        if chosen(part.__name__):
            part()

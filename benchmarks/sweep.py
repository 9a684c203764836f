"""Every public function, method and command, on inputs that nothing was tuned to, at one size and at ten times it.

python benchmarks/sweep.py [PART OF AN INPUT'S NAME]...

It prints the time at both sizes. A job that is linear in its rows should grow about tenfold at most.
"""

from __future__ import annotations

import contextlib
import io
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import data
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from harness import chosen, duration, header, row

import chimap
from chimap.app import actions, roles
from chimap.cli.main import main as command_line
from chimap.engine import costs
from chimap.sklearn import CA, MCA

Jobs = dict[str, Callable[[], Any]]
plt.switch_backend("agg")


def labelled(cells: np.ndarray) -> pd.DataFrame:
    rows, columns = (
        [f"{noun} number {at}" for at in range(size)] for noun, size in zip(("row", "column"), cells.shape, strict=True)
    )
    return pd.DataFrame(cells, rows, columns, copy=False)


def drawn(plot: Callable[[], Any]) -> Callable[[], None]:
    def work() -> None:
        plot().figure.savefig("plot.png")
        plt.close("all")

    return work


def command(words: str) -> Callable[[], None]:
    def work() -> None:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            command_line(words.split(), standalone_mode=False)
        costs.one_off = False

    return work


def app_actions(name: str) -> Jobs:
    """What the app's worker does, with nothing remembered from the run before."""
    paths = {"file": Path(name).absolute()}

    def opened() -> Any:
        for own in (actions._result, actions._found, roles._inspected):
            own.cache_clear()
        return actions.perform("update", {}, paths, {})

    settings = opened()["settings"]
    return {
        "app: open": opened,
        "app: turn": lambda: actions.perform("update", settings, paths, {"set": {"view.rotate": 30}}),
        "app: sheet": lambda: actions.perform("sheet", settings, paths),
    }


def outputs(result: Any, one_row: Any, plots: str) -> Jobs:
    return {
        "print": lambda: str(result),
        "project one row": lambda: result.project_rows(one_row).principal,
        **{name: drawn(getattr(result, name)) for name in f"plot plot_scree plot_contributions {plots}".split()},
        "report": lambda: result.report("report.html"),
        "slide": lambda: result.save_plot("map.pptx"),
        "to_dict": result.to_dict,
        "to_excel": lambda: result.to_excel("tables.xlsx"),
        "write_rows": lambda: result.write_rows("rows.parquet"),
        "save and load": lambda: (result.save("model.chimap"), chimap.load("model.chimap")),
        "describe": result.describe,
        "associations": result.associations,
        "influence, 3 points a side": lambda: result.influence(max_points=3),
        "bootstrap, 50": lambda: result.bootstrap(50),
        "test_dimensions, 19": lambda: result.test_dimensions(19),
        "cluster": result.cluster,
    }


def of_table(table: Any) -> Jobs:
    framed = isinstance(table, pd.DataFrame)
    environment = pd.DataFrame(
        np.random.default_rng(0).normal(size=(table.shape[0], 3)), table.index if framed else None
    )
    jobs: Jobs = {
        "ca": lambda: chimap.ca(table).coordinates(),
        "sklearn CA": lambda: CA(10).fit_transform(table),
        "nsca": lambda: chimap.nsca(table),
        "dca": lambda: chimap.dca(table),
        "pca": lambda: chimap.pca(table),
        "cca": lambda: chimap.cca(table, environment),
        "independence": lambda: str(chimap.independence(table)),
        "profiles": lambda: chimap.profiles(table),
    }
    if framed:
        table.to_csv("table.csv")
        jobs |= {
            "lra": lambda: chimap.lra(table, pseudo_count=0.5),
            "distances": lambda: chimap.distances(table, "columns" if len(table) > table.shape[1] else "rows"),
            "mosaic": drawn(lambda: chimap.mosaic(table)),
            "read_table": lambda: chimap.read_table("table.csv"),
            **{
                f"chimap {name}": command(f"{name} table.csv")
                for name in ("ca", "dca", "nsca", "independence", "crosstab", "inspect")
            },
            **app_actions("table.csv"),
            "chimap lra": command("lra table.csv --pseudo-count 0.5"),
        }
    result = chimap.ca(table)
    jobs |= {"seriation": result.seriation, "fit_variables, 99": lambda: result.fit_variables(environment, n=99)}
    jobs |= {"waves": lambda: chimap.waves({1: table, 2: table})} if framed else {}
    return jobs | outputs(result, table[:1], "plot_mosaic plot_profiles plot_residuals plot_seriation")


def of_records(records: pd.DataFrame) -> Jobs:
    mixed = records.assign(x=np.sin(np.arange(len(records))), y=np.cos(np.arange(len(records))))
    records.to_csv("records.csv", index=False)
    mixed.to_csv("mixed.csv", index=False)
    few = "--columns q3 --columns q4 --columns q5 --columns q6"
    result = chimap.mca(records)
    result.save("fitted.chimap")
    return {
        "mca": lambda: chimap.mca(records).coordinates(),
        "sklearn MCA": lambda: MCA(10).fit_transform(records),
        "jca": lambda: chimap.jca(records, 1, columns=few.split()[1::2]),
        "famd": lambda: chimap.famd(mixed),
        "mfa": lambda: chimap.mfa(mixed, groups={"numbers": ["x", "y"], "answers": list(records)}),
        "within": lambda: result.within(np.arange(len(records)) % 3 == 0),
        "crosstab": lambda: chimap.crosstab(records, "q1", "q2"),
        "indicator": result.indicator,
        "burt": result.burt,
        "read_records": lambda: chimap.read_records("records.csv"),
        "chimap mca": command("mca records.csv"),
        "chimap jca": command(f"jca records.csv {few} --n-components 1"),
        "chimap famd": command("famd mixed.csv"),
        "chimap pca": command("pca mixed.csv --columns x --columns y"),
        "chimap inspect": command("inspect records.csv"),
        **app_actions("records.csv"),
        "chimap show": command("show fitted.chimap"),
        "chimap project": command("project fitted.chimap records.csv -o scores.parquet"),
    } | outputs(result, records[:1], "plot_individuals plot_variables")


INPUTS: dict[str, Callable[[int], Jobs]] = {
    "small table, 12 × 9": lambda k: of_table(labelled(data.counts(12 * k, 9))),
    "wide, text labels, 40 × 3,000": lambda k: of_table(labelled(data.counts(40, 3000 * k))),
    "column-major, 9,000 × 70": lambda k: of_table(labelled(np.asfortranarray(data.counts(9000 * k, 70)))),
    "very sparse, 8,000 × 4,000": lambda k: of_table(data.corpus(8000 * k, 4000, 9, 6).tocsc()),
    "small survey, 200 × 8": lambda k: of_records(data.survey(200 * k, [2, 3, 4, 5] * 2).astype(str)),
    "text survey, 60,000 × 30": lambda k: of_records(data.survey(60_000 * k, [2, 7, 4] * 10).astype(str)),
    "many levels, 30,000 × 8": lambda k: of_records(data.survey(30_000 * k, [2500, 400] + [4] * 6)),
}


def timed(work: Callable[[], Any]) -> float | str:
    """The better of two runs, or one if it is slow."""
    times: list[float] = []
    while len(times) < 2 and sum(times) < 0.7:
        start = time.perf_counter()
        try:
            work()
        except chimap.InputError as error:
            return f"refused: {str(error)[:60]}"
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    for name, make in INPUTS.items():
        if chosen(name):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                usual, tenfold = ({job: timed(work) for job, work in make(size).items()} for size in (1, 10))
            header(name, "Time", "At ten times", "Growth")
            for job, first in usual.items():
                second = tenfold[job]
                if isinstance(first, str) or isinstance(second, str):
                    row(job, *(part if isinstance(part, str) else duration(part) for part in (first, second)), "")
                else:
                    row(job, duration(first), duration(second), f"{second / first:.1f}×")


if __name__ == "__main__":
    main()

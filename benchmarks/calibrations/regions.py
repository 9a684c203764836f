"""Regions for samples from real tables, and under designs. The population stays the same, so each point is followed."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import chimap
from calibrations import judged, stream
from calibrations.maps import LEAST_COVERAGE, MOST_COVERAGE, RESAMPLES, inside
from calibrations.real import real_table

TITLE, COLUMNS = "Regions", ("Samples", "Covered", "Worst point", "Supplementary points")
LEAST_FOR_A_POINT = 88
Random = np.random.Generator


def of_cases(n: int, table: pd.DataFrame, random: Random, **options: Any) -> tuple[Any, np.ndarray]:
    """An analysis, and the share of the cases, or of the units, that each cell brings to a point."""
    shares = table.to_numpy() / table.to_numpy().sum()
    drawn = random.multinomial(n, shares.ravel()).reshape(shares.shape)
    return chimap.ca(drawn, 3, totals="keep", unit="cases", **options), n * shares


def of_households(n: int, size: int, table: pd.DataFrame, random: Random) -> tuple[Any, np.ndarray]:
    """Members mostly fall in the same cell. Households that start in the first row are drawn less, and weigh more."""
    shares = table.to_numpy() / table.to_numpy().sum()
    weights = np.where(np.indices(shares.shape)[0] == 0, 3.0, 1).ravel()
    chances = shares.ravel() / weights / (shares.ravel() / weights).sum()
    first = random.choice(shares.size, n, p=chances).repeat(size)
    cells = np.where(random.random(n * size) < 0.7, first, random.choice(shares.size, n * size, p=shares.ravel()))
    row, column = np.divmod(cells, shares.shape[1])
    lines = pd.DataFrame({"row": row, "column": column, "w": weights[first], "home": np.arange(n).repeat(size)})
    options = {"weights": "w", "unit": "home", "totals": "keep", "supplementary_rows": [len(table) - 1]}
    return chimap.ca(lines, 3, row="row", column="column", **options), n * chances.reshape(shares.shape)


def of_sites(n: int, table: pd.DataFrame, random: Random) -> tuple[Any, np.ndarray]:
    """Only the species are followed: each is at the mean of the population's sites, as the sample's map places them."""
    drawn = table.to_numpy()[random.integers(len(table), size=n)]
    return chimap.ca(drawn, 3, totals="keep", unit="rows"), n * (table.to_numpy() > 0) / len(table)


class Case(NamedTuple):
    name: str
    table: str
    analyse: Callable[[pd.DataFrame, Random], tuple[Any, np.ndarray]]
    samples: int = 400


CASES = [
    Case("mortality, 2,000 deaths", "mortality", partial(of_cases, 2_000), 1500),
    Case("mortality, 20,000 deaths", "mortality", partial(of_cases, 20_000), 1500),
    Case(
        "children, 1,500 words",
        "children",
        partial(of_cases, 1_500, supplementary_rows=[0, 13], supplementary_columns=[4]),
    ),
    Case("authors, 20,000 letters", "authors", partial(of_cases, 20_000, supplementary_rows=[0, 1])),
    Case("housetasks, 500 answers", "housetasks", partial(of_cases, 500)),
    Case("occupations, 1,000 sons", "occupations", partial(of_cases, 1_000)),
    Case("housetasks, 300 weighted households", "housetasks", partial(of_households, 300, 4)),
    Case("occupations, 100 weighted classes", "occupations", partial(of_households, 100, 20)),
    Case("dune, 30 sites", "dune", partial(of_sites, 30)),
    Case("mite, 50 sites", "mite", partial(of_sites, 50)),
]


def places(table: pd.DataFrame, result: Any) -> dict[str, pd.DataFrame]:
    """Where the population's profiles lie on a sample's map."""
    rows, columns = result.rows.standard, result.columns.standard
    if result.unit == "rows":
        seen = table[columns.index]
        rows = seen.div(seen.sum(axis=1), axis=0).fillna(0) @ columns / result.singular_values
        return {"columns": _means(table.T, rows, table.columns)}
    return {"rows": _means(table, columns, rows.index), "columns": _means(table.T, rows, columns.index)}


def _means(table: pd.DataFrame, standard: pd.DataFrame, active: pd.Index) -> pd.DataFrame:
    part = table[standard.index]
    average = part.loc[active].sum() / part.loc[active].sum().sum()
    return (part.div(part.sum(axis=1), axis=0) - average) @ standard[[1, 2]]


def measured(at: int) -> list[str] | None:
    case, held = CASES[at], []
    try:
        table = pd.DataFrame(real_table(case.table).to_numpy())
    except FileNotFoundError:
        return None
    random = stream(case.name)
    for sample in range(case.samples):
        result, expected = case.analyse(table, random)
        regions = result.bootstrap(RESAMPLES, sample, n_components=2)
        for side, points in places(table, result).items():
            extra, cases = getattr(result, f"supplementary_{side}").labels, expected.sum(axis=int(side == "rows"))
            true = dict(zip(points.index, points.to_numpy(), strict=True))
            held += [
                (side, label, cases[label], label in extra, inside(curve, true[label]))
                for label, curve in regions.outlines(side).items()
            ]
    frame = pd.DataFrame(held, columns=["side", "label", "cases", "extra", "held"])
    worst = frame[frame["cases"] >= 5].groupby(["side", "label"])["held"].mean().min()
    active, extra = (
        judged(frame["held"][frame["extra"] == flag], LEAST_COVERAGE, MOST_COVERAGE) for flag in (False, True)
    )
    return [case.name, str(case.samples), active, judged(worst, LEAST_FOR_A_POINT), extra]

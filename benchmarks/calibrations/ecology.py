"""Variables that have nothing to do with a real table, fitted to it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import chimap
from calibrations import LEVEL, MOST_FALSE, judged, stream
from calibrations.real import real_table

TITLE, COLUMNS = "Fitted variables", ("Normal number", "Skewed number", "Even factor", "Factor with a rare level")
SAMPLES = 2000


class Case(NamedTuple):
    name: str
    method: str
    table: str


CASES = [
    Case(f"{method.upper()} of {table}", method, table)
    for table in ("dune", "mite", "BCI", "sipoo")
    for method in ("ca", "dca")
]


def measured(at: int) -> list[str] | None:
    case = CASES[at]
    try:
        table = real_table(case.table)
    except FileNotFoundError:
        return None
    random, result, cells = stream(case.name), getattr(chimap, case.method)(table), [case.name]
    size = len(table), SAMPLES
    for values in (
        random.normal(size=size),
        random.lognormal(0, 1.5, size),
        random.choice(list("abc"), size),
        random.choice(list("abc"), size, p=(0.6, 0.3, 0.1)),
    ):
        fitted = result.fit_variables(pd.DataFrame(values), n=199)
        cells.append(judged(np.r_[fitted.numeric["p_value"], fitted.variables["p_value"]] <= LEVEL, most=MOST_FALSE))
    return cells

"""Tick-box grids with halo effects: each person ticks more or less in all, and more for the brands that they like."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import chimap
from calibrations import LEVEL, MOST_FALSE, judged, stream
from calibrations.maps import LEAST_COVERAGE, MOST_COVERAGE, RESAMPLES, inside

TITLE = "Grids"
COLUMNS = ("Samples", "False image", "Weak image found", "By Pearson's test", "Covered", "False move", "Move found")
TEMPLATE, LEAST_POWER = "Q_{row}_{column}", 75


class Case(NamedTuple):
    name: str
    people: int
    brands: int
    attributes: int
    weak: float
    """The spread of the log-odds of a weak image."""
    halo: float = 1.0
    weighted: bool = False
    panel: bool = False
    samples: int = 600


CASES = [
    Case("400 people × 8 × 12", 400, 8, 12, 0.095),
    Case("400 people × 8 × 12, strong halo", 400, 8, 12, 0.11, 2),
    Case("400 people × 8 × 12, weighted", 400, 8, 12, 0.11, weighted=True),
    Case("100 people × 5 × 20", 100, 5, 20, 0.2),
    Case("40 people × 6 × 10, a panel", 40, 6, 10, 0.36, panel=True),
]


@cache
def _normal_nodes() -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    return nodes, weights / weights.sum()


def chances(case: Case, odds: np.ndarray) -> np.ndarray:
    """Of a tick in each box, in the population."""
    nodes, weights = _normal_nodes()
    return 1 / (1 + np.exp(-odds[..., None] - case.halo * np.hypot(0.6, 0.8) * nodes)) @ weights


def image(case: Case, random: np.random.Generator, strength: float) -> np.ndarray:
    """Log-odds. With no strength, the brands differ only in size, and the population's table is exactly independent."""
    shares = np.outer(random.uniform(0.5, 1, case.brands), random.uniform(0.15, 0.55, case.attributes))
    steps = np.linspace(-9, 4, 2000)
    planes = random.normal(size=(case.brands, 2)) @ random.normal(size=(2, case.attributes))
    planes = planes - planes.mean(axis=0) - planes.mean(axis=1, keepdims=True) + planes.mean()
    return np.interp(shares, chances(case, steps), steps) + strength * planes / planes.std()


def halos(case: Case, random: np.random.Generator) -> np.ndarray:
    return case.halo * (
        random.normal(0, 0.6, (case.people, 1, 1)) + random.normal(0, 0.8, (case.people, case.brands, 1))
    )


def answers(case: Case, random: np.random.Generator, odds: np.ndarray, halo: np.ndarray | None = None) -> pd.DataFrame:
    odds = odds + (halos(case, random) if halo is None else halo)
    boxes = (random.random(odds.shape) < 1 / (1 + np.exp(-odds))).reshape(case.people, -1)
    frame = pd.DataFrame(boxes.astype(np.int8), columns=[f"Q_{r}_{c}" for r, c in np.ndindex(odds.shape[1:])])
    return frame.assign(w=random.lognormal(0, 0.6 * case.weighted, case.people), id=range(case.people))


def covered(case: Case, result: chimap.CAResult, odds: np.ndarray, seed: int) -> list[bool]:
    """Whether each region holds the place of the population's profile on the sample's map."""
    table = pd.DataFrame(chances(case, odds)).rename(index=str, columns=str)
    regions, held = result.bootstrap(RESAMPLES, seed, n_components=2), []
    for side, lines, standard in (("rows", table, result.columns.standard), ("columns", table.T, result.rows.standard)):
        lines = lines[standard.index]
        true = (lines.div(lines.sum(axis=1), axis=0) - lines.sum() / lines.sum().sum()) @ standard[[1, 2]]
        held += [inside(curve, true.loc[label].to_numpy()) for label, curve in regions.outlines(side).items()]
    return held


def tracked(case: Case, random: np.random.Generator, odds: np.ndarray, change: np.ndarray | float) -> pd.Series:
    """The rows that are said to have moved or changed, over three waves."""
    halo = halos(case, random) if case.panel else None
    records = pd.concat([answers(case, random, odds + at / 2 * change, halo).assign(wave=at) for at in range(3)])
    options = {"weights": "w" if case.weighted else None, "unit": "id" if case.panel else "detect"}
    result = chimap.waves(records, wave="wave", grid=TEMPLATE, **options)
    moves = pd.concat([result.movement, result.overall])
    return moves["row"][(moves["p_adjusted"] <= LEVEL) | moves["off_map"]]


def measured(at: int) -> list[str]:
    case = CASES[at]
    random, options = stream(case.name), {"grid": TEMPLATE, "weights": "w" if case.weighted else None}
    false, found, pearson, held, false_moves, moves = [], [], [], [], [], []
    for sample in range(case.samples):
        false.append(chimap.ca(answers(case, random, image(case, random, 0)), **options).p_value <= LEVEL)
        weak = answers(case, random, image(case, random, case.weak))
        found.append(chimap.ca(weak, **options).p_value <= LEVEL)
        pearson.append(chimap.ca(chimap.crosstab(weak, grid=TEMPLATE).to_numpy(), unit="cases").p_value <= LEVEL)
        odds = image(case, random, 0.6)
        false_moves.append(len(tracked(case, random, odds, 0)) > 0)
        if sample % 3 == 0:
            held += covered(case, chimap.ca(answers(case, random, odds), **options), odds, sample)
            # The first brand goes a third of the way to the second.
            change = np.outer(np.arange(case.brands) == 0, odds[1] - odds[0]) / 3
            moves.append("0" in set(tracked(case, random, odds, change)))
    return [
        case.name,
        str(case.samples),
        judged(false, most=MOST_FALSE),
        judged(found, LEAST_POWER),
        judged(pearson),
        judged(held, LEAST_COVERAGE, MOST_COVERAGE),
        judged(false_moves, most=MOST_FALSE),
        judged(moves),
    ]

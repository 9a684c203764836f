"""The overall test and the single findings, for each way in which people collect data.

Each kind is drawn with no association and with a faint one. A rival is valid if it too finds at most 7% falsely.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import chimap
from calibrations import LEVEL, MOST_FALSE, MOST_POWER_LOST, judged, rivals, stream
from calibrations.real import real_table

TITLE, COLUMNS = "Verdict", ("Samples", "False", "False, singly", "Power", "Rivals: false / power")
Random = np.random.Generator


def picked(chances: np.ndarray, random: Random) -> np.ndarray:
    """A level for each line of odds."""
    return (random.random((len(chances), 1)) * chances.sum(axis=1, keepdims=True) > chances.cumsum(axis=1)).sum(axis=1)


def people(
    levels: tuple[int, ...],
    units: int,
    strength: float,
    random: Random,
    real: bool,
    *,
    size: int = 1,
    tied: bool = False,
    strata: int = 0,
    skew: float = 0.4,
    alike: float = 0.8,
) -> pd.DataFrame:
    """Units of `size` who often answer `alike`. If `tied`, those with first answers are drawn less and weigh more."""
    classes, columns = random.choice([-1, 1], (3 * units, 1)), {}
    for name, count in [*enumerate(levels), ("extra", 4)]:
        effect = real * (name != "extra") * strength * np.linspace(-1, 1, count)
        odds = random.lognormal(0, 0.4 if name == "extra" else skew, count) * np.exp(classes * effect)
        shared, own = picked(odds, random).repeat(size), picked(odds.repeat(size, axis=0), random)
        columns[name] = np.where(random.random(len(own)) < alike, shared, own)
    lines = pd.DataFrame(columns).assign(unit=np.arange(3 * units).repeat(size))
    if tied:
        lines["w"] = (
            np.where(lines[0] == 0, 4, 1) * np.where(lines["extra"] == 0, 3, 1) * random.lognormal(0, 0.2, len(lines))
        )
        lines = lines[random.random(len(lines)) < 0.6 / lines["w"]]
    lines = lines.head(units * size).reset_index(drop=True)
    if strata:
        lines["stratum"] = pd.factorize(lines["unit"])[0] % strata
    return lines if size > 1 else lines.drop(columns="unit")


def tea_households(random: Random, real: bool) -> pd.DataFrame:
    """Real answers, each given by a household of three. With no association, each question is shuffled."""
    answers = real_table("tea").iloc[:, 6:12].sample(120, replace=True, random_state=random).to_numpy()
    lines = pd.DataFrame(answers if real else random.permuted(answers, axis=0)).assign(
        extra=random.integers(3, size=120)
    )
    return lines.loc[lines.index.repeat(3)].rename_axis("unit").reset_index()


def documents(count: int, groups: int, strength: float, random: Random, real: bool) -> pd.DataFrame:
    """Bursty words with Zipf's frequencies, in documents of uneven length."""
    group, usual = np.arange(count) % groups, 1 / np.arange(1, 301)
    rates = usual * random.lognormal(0, strength * real, (groups, 300))[group] * random.gamma(0.6, size=(count, 300))
    table = random.poisson(rates * random.lognormal(4, 0.5, (count, 1)))
    unit, word = np.nonzero(table)
    return pd.DataFrame({0: group[unit], 1: word, "unit": unit, "count": table[unit, word]})


def plots(random: Random, real: bool) -> pd.DataFrame:
    """The trees of 16 real plots, dealt into two groups at random, or by their side of the forest."""
    chosen = np.sort(random.choice(50, 16, replace=False))
    table, group = real_table("BCI").to_numpy()[chosen], np.arange(16) // 8
    unit, species = np.nonzero(table)
    group = group if real else random.permutation(group)
    return pd.DataFrame({0: group[unit], 1: species, "unit": unit, "count": table[unit, species]})


def shuffled(name: str, sites: int, random: Random, real: bool) -> np.ndarray:
    """A real table with each species shuffled over the sites; or some of its sites as they are."""
    table = real_table(name).to_numpy()
    return rivals.filled(
        table[random.choice(len(table), sites, replace=False)] if real else random.permuted(table, axis=0)
    )


def species(shape: tuple[int, int], strength: float, random: Random, real: bool, *, binary: bool = False) -> np.ndarray:
    """Overdispersed counts at sites of uneven richness, along a gradient."""
    sites, optima = random.normal(size=(shape[0], 1)), random.normal(size=shape[1])
    means = (
        random.lognormal(0, 0.7, sites.shape)
        * random.lognormal(0.3, 1, shape[1])
        * np.exp(real * strength * sites * optima)
    )
    table = random.poisson(means * random.gamma(0.5, 2, shape))
    return rivals.filled((table > 0) * 1 if binary else table)


def cases(shape: tuple[int, int], n: int, skew: float, strength: float, random: Random, real: bool) -> np.ndarray:
    """Independent cases, with uneven margins."""
    while True:
        rows, columns = (random.lognormal(0, skew, size) for size in shape)
        odds = np.outer(rows, columns) * np.exp(
            real * strength * np.outer(*(np.linspace(-1, 1, size) for size in shape))
        )
        if min((table := rivals.filled(random.multinomial(n, odds.ravel() / odds.sum()).reshape(shape))).shape) > 1:
            return table


def real_cases(name: str, n: int, random: Random, real: bool) -> np.ndarray:
    """Cases from a real table, or from the product of its margins."""
    table = real_table(name).to_numpy()
    odds = table if real else np.outer(table.sum(axis=1), table.sum(axis=0))
    return rivals.filled(random.multinomial(n, odds.ravel() / odds.sum()).reshape(odds.shape))


def _design(lines: pd.DataFrame) -> dict[str, Any]:
    names = {"weights": "w", "unit": "unit", "strata": "stratum", "counts": "count"}
    return {option: name for option, name in names.items() if name in lines}


def crossed(lines: pd.DataFrame) -> tuple[float, list[float]]:
    """The p-value of the verdict, and the shares of the single tests that find something."""
    test = chimap.independence(lines, row=0, column=1, totals="keep", **_design(lines))
    return test._sample.verdict.deciding, [(test.adjusted_residuals.abs() > 1.96).to_numpy().mean()]


def rao_scott_f(lines: pd.DataFrame, random: Random) -> float:
    """As survey packages give it, and as `p_value` does for a weighted table."""
    return chimap.independence(lines, row=0, column=1, totals="keep", **_design(lines)).p_value


def shuffled_answers(lines: pd.DataFrame, random: Random) -> float:
    return rivals.shuffled_answers(lines.drop(columns="extra"), random)


def surveyed(lines: pd.DataFrame) -> tuple[float, list[float]]:
    result = chimap.mca(lines, 2, supplementary_columns="extra", **_design(lines))
    clusters = result.cluster(2, n_components=2).p_value.loc["extra"]
    shares = result.supplementary_columns.v_test.abs() > 1.96, clusters <= LEVEL
    described = result.describe(1).variables["p_value"]["extra"] <= LEVEL
    return result.p_value, [*(own.to_numpy().mean() for own in shares), described]


def tabled(table: np.ndarray) -> tuple[float, list[float]]:
    return chimap.independence(table, totals="keep").p_value, []


class Case(NamedTuple):
    name: str
    draw: Callable[[Random, bool], Any]
    analyse: Callable[[Any], tuple[float, list[float]]]
    rivals: tuple[Callable[[Any, Random], float], ...]
    samples: int = 1000


RECORDS, TEXTS = (rivals.kish, rivals.satterthwaite), (rivals.kish, rivals.dealt_units)
SPECIES, SMALL = (rivals.pearson, rivals.curveball), (rivals.pearson, rivals.permutation)
CASES = [
    Case("tied weights, 3 × 4", partial(people, (3, 4), 800, 0.4, tied=True), crossed, RECORDS),
    Case("tied weights, 12 × 10", partial(people, (12, 10), 500, 0.75, tied=True, skew=0.8), crossed, RECORDS),
    Case("tied weights, survey", partial(people, (3,) * 5, 600, 0.35, tied=True), surveyed, RECORDS),
    Case("households, 4 × 4", partial(people, (4, 4), 150, 0.65, size=4), crossed, RECORDS),
    Case("households, survey", partial(people, (3,) * 5, 120, 0.45, size=4), surveyed, RECORDS),
    Case("households, tea survey", tea_households, surveyed, RECORDS),
    Case("20 classes, 3 × 3", partial(people, (3, 3), 20, 1.2, size=25), crossed, RECORDS),
    Case(
        "30 classes in 10 strata, weighted survey",
        partial(people, (3,) * 4, 30, 0.7, size=20, strata=10, tied=True),
        surveyed,
        RECORDS,
    ),
    Case(
        "15 weighted classes, 3 × 3",
        partial(people, (3, 3), 15, 1.2, size=25, tied=True),
        crossed,
        (*RECORDS, rao_scott_f),
    ),
    Case("30 documents in 3 groups", partial(documents, 30, 3, 0.4), crossed, TEXTS),
    Case("400 documents in 4 groups", partial(documents, 400, 4, 0.12), crossed, TEXTS, 600),
    Case("16 forest plots in 2 groups", plots, crossed, TEXTS),
    Case("species, dune", partial(shuffled, "dune", 9), tabled, SPECIES, 400),
    Case("species, mite", partial(shuffled, "mite", 12), tabled, SPECIES, 400),
    Case("species, varespec", partial(shuffled, "varespec", 10), tabled, SPECIES, 400),
    Case("species, overdispersed", partial(species, (40, 30), 0.8), tabled, (*SPECIES, rivals.shuffled_columns), 400),
    Case("presence, sipoo", partial(shuffled, "sipoo", 14), tabled, SPECIES, 400),
    Case("presence, 30 × 20", partial(species, (30, 20), 1.2, binary=True), tabled, SPECIES, 400),
    Case("small counts, 2 × 2", partial(cases, (2, 2), 30, 1, 0.8), tabled, SMALL, 2000),
    Case("small counts, 4 × 5", partial(cases, (4, 5), 120, 0.6, 0.7), tabled, SMALL, 2000),
    Case("small counts, 8 × 6", partial(cases, (8, 6), 80, 1.3, 1.5), tabled, SMALL),
    Case("small counts, 40 × 30", partial(cases, (40, 30), 1000, 1.5, 1.2), tabled, SMALL, 400),
    Case("small counts, mortality", partial(real_cases, "mortality", 100), tabled, SMALL, 600),
    Case("small counts, occupations", partial(real_cases, "occupations", 100), tabled, SMALL),
    Case("rare answers, survey", partial(people, (6,) * 5, 200, 0.7, skew=1.5), surveyed, (*RECORDS, shuffled_answers)),
]


def measured(at: int) -> list[str] | None:
    case = CASES[at]
    random, found, singly = stream(case.name), ([], []), []
    try:
        for real in [False] * case.samples + [True] * (case.samples // 3):
            p_value, shares = case.analyse(data := case.draw(random, real))
            others = [rival(data, random) if real or len(found[0]) < 400 else np.nan for rival in case.rivals]
            found[real].append([1 if p_value is None else p_value, *others])
            singly += [shares] * (not real)
    except FileNotFoundError:
        return None
    false, power = (100 * (np.array(own) <= LEVEL).sum(axis=0) / np.isfinite(own).sum(axis=0) for own in found)
    best = power[1:][false[1:] <= MOST_FALSE].max(initial=0)
    others = [
        f"{rival.__name__.replace('_', ' ')} {a:.0f} / {b:.0f}"
        for rival, a, b in zip(case.rivals, false[1:], power[1:], strict=True)
    ]
    worst = np.mean(singly, axis=0).max() if np.size(singly) else []
    ours = (
        judged(false[0] / 100, most=MOST_FALSE),
        judged(worst, most=MOST_FALSE),
        judged(power[0] / 100, best - MOST_POWER_LOST),
    )
    return [case.name, f"{case.samples:,}", *ours, "; ".join(others)]

"""Regions, dimensions and clusters, on simulated populations.

A population is a mixture of classes within which the variables are independent, so with k + 1 classes it has
k real dimensions. Each sample comes from a new one, so that the figures do not hang on one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import chimap
from calibrations import LEVEL, MOST_FALSE, MOST_POWER_LOST, judged, rivals, stream

TITLE = "Map"
COLUMNS = (
    "n",
    "Real",
    "Samples",
    "Covered",
    "Eigenvalues covered",
    "False dimension",
    "False in the reading",
    "Last real found",
    "Rival: false / found",
    "Clusters right",
)

RESAMPLES, DRAWS = 200, 99
LEAST_COVERAGE, MOST_COVERAGE = 92, 98


def told_as_fact(result: chimap.Result, axis: int) -> bool:
    """Whether the reading describes an axis as that of "the map", and not of "the map of this sample"."""
    words, ends = " ".join(str(result).split()), ("left|right", "top|bottom")[axis]
    return re.search(f"({ends}), the map (runs|sets|only bends)", words) is not None


assert all(told_as_fact(chimap.ca(chimap.datasets.hair_eye()), axis) for axis in (0, 1)), "the reading has new words"


@dataclass(frozen=True)
class Case:
    """A table, if it has two variables, or a survey."""

    name: str
    levels: tuple[int, ...]
    n: int
    real: int
    strength: float
    mapped: int
    """How many samples are bootstrapped."""
    tested: int
    weighted: bool = False
    skew: float = 0.5
    """The standard deviation of the logarithms of the margins."""
    options: dict[str, Any] = field(default_factory=dict)


CASES = [
    Case("table 4 × 4", (4, 4), 100, 2, 1.0, 600, 2000),
    Case("table 5 × 4", (5, 4), 5_000, 2, 0.8, 600, 2000),
    Case("table 12 × 10", (12, 10), 1_000, 2, 0.8, 300, 1000),
    Case("table 12 × 10, one real", (12, 10), 1_000, 1, 0.8, 300, 1000),
    Case("table 12 × 10, one faint", (12, 10), 1_000, 1, 0.45, 0, 600),
    Case("table 12 × 10, subset", (12, 10), 2_000, 2, 0.8, 300, 1000, options={"subset_columns": range(7)}),
    Case("table 25 × 30", (25, 30), 20_000, 2, 0.6, 100, 600),
    Case("table 30 × 20, sparse", (30, 20), 500, 2, 1.5, 150, 800),
    Case("table 200 × 8, sparse", (200, 8), 2_000, 2, 1.5, 150, 600),
    Case("table 150 × 50, sparse", (150, 50), 3_000, 2, 1.5, 40, 200),
    Case("table 600 × 250, sparse", (600, 250), 20_000, 2, 1.5, 4, 20),
    Case("table 3 × 3, tiny", (3, 3), 40, 2, 1.0, 600, 600),
    Case("table 3 × 3, huge n", (3, 3), 1_000_000, 1, 1.5, 600, 2000),
    Case("table 10 × 8, huge n", (10, 8), 1_000_000, 2, 1.5, 200, 1500),
    Case("table 1,500 × 10, sparse", (1_500, 10), 30_000, 2, 1.0, 30, 100),
    Case("table 40 × 30, sparse, skewed", (40, 30), 3_000, 2, 1.2, 80, 500, skew=1.5),
    Case("table 40 × 30, sparse, skewed noise", (40, 30), 1_000, 0, 0, 0, 500, skew=1.5),
    Case("table 4 × 4, noise", (4, 4), 50, 0, 0, 0, 2000),
    Case("table 12 × 10, noise", (12, 10), 5_000, 0, 0, 0, 1500),
    Case("table 30 × 20, sparse noise", (30, 20), 300, 0, 0, 0, 800),
    Case("survey 5 × 3", (3,) * 5, 150, 2, 1.2, 300, 800),
    Case("survey 10 × 4", (4,) * 10, 2_000, 2, 0.7, 80, 300),
    Case("survey 8 × 4, one real", (4,) * 8, 400, 1, 0.9, 100, 400),
    Case("survey 8 × 4, weighted", (4,) * 8, 800, 2, 0.9, 100, 400, weighted=True),
    Case("survey 8 × 4, passive", (4,) * 8, 800, 2, 0.9, 100, 400, options={"passive": {0: [0], 1: [2]}}),
    Case("survey 6 × 10, sparse", (10,) * 6, 300, 2, 1.2, 60, 200),
    Case("survey 3 × 5, large", (5,) * 3, 10_000, 1, 1.5, 60, 300),
    Case("survey 8 × 3, small, one real", (3,) * 8, 60, 1, 0.7, 0, 400),
    Case("survey 12 × 4, five segments", (4,) * 12, 600, 4, 2.0, 0, 60),
    Case("survey 60 × 3, wide noise", (3,) * 60, 60, 0, 0, 0, 200),
    Case("survey 5 × 6, skewed noise", (6,) * 5, 300, 0, 0, 0, 400, skew=1.5),
    Case("survey 4 × 3, noise", (3,) * 4, 100, 0, 0, 0, 1500),
    Case("survey 6 × 3, weighted noise", (3,) * 6, 1_500, 0, 0, 0, 800, weighted=True),
]


def population(case: Case, random: np.random.Generator) -> list[np.ndarray]:
    """For each variable, the chance of each level (columns) in each class (rows). Classes are equally common."""
    odds = [
        random.lognormal(0, case.skew, size) * random.lognormal(0, case.strength, (case.real + 1, size))
        for size in case.levels
    ]
    return [own / own.sum(axis=1, keepdims=True) for own in odds]


def analysed(case: Case, chances: list[np.ndarray], random: np.random.Generator) -> Any:
    """The analysis of a new sample. A weighted one favours the later classes, and its weights make up for that."""
    if len(chances) == 2:
        joint = chances[0].T @ chances[1] / (case.real + 1)
        table = random.multinomial(case.n, joint.ravel()).reshape(joint.shape)
        return chimap.ca(sparse.csr_array(table) if "sparse" in case.name else table, 3, totals="keep", **case.options)
    favour = np.arange(1, case.real + 2) if case.weighted else np.ones(case.real + 1)
    classes = random.choice(len(favour), case.n, p=favour / favour.sum())
    answers = pd.DataFrame(
        {
            at: (random.random((case.n, 1)) > own.cumsum(axis=1)[classes, :-1]).sum(axis=1)
            for at, own in enumerate(chances)
        }
    )
    if case.weighted:
        return chimap.mca(answers.assign(w=random.lognormal(0, 0.5, case.n) / favour[classes]), 3, weights="w")
    return chimap.mca(answers, None if "segments" in case.name else 3, **case.options)


def truth(case: Case, chances: list[np.ndarray], result: Any) -> tuple[dict[str, pd.DataFrame], np.ndarray]:
    """The population's profiles on the map of a sample, and the population's eigenvalues."""
    if len(chances) == 2:
        joint = pd.DataFrame(chances[0].T @ chances[1] / (case.real + 1))
        down, across = joint.sum(axis=1), joint.sum(axis=0)
        rows, columns, questions = result.rows, result.columns, 1
        shown = joint.index, list(case.options.get("subset_columns", joint.columns))
    else:
        every = np.hstack(chances)
        labels = pd.MultiIndex.from_tuples(
            [(at, level) for at, size in enumerate(case.levels) for level in range(size)]
        )
        owners = labels.codes[0]
        cells = np.where(owners[:, None] == owners, np.diag(every.mean(axis=0)), every.T @ every / len(every))
        joint = pd.DataFrame(cells, labels, labels)
        down = across = pd.Series(every.mean(axis=0), labels)
        rows, columns, questions = result.columns, result.columns, len(chances)
        shown = (labels.difference(result.passive_columns.labels.tolist()),) * 2
    excess = joint - np.outer(down, across)
    singular = np.linalg.svd((excess / np.sqrt(np.outer(down, across))).loc[shown], compute_uv=False) / questions
    found = {"columns": excess.loc[rows.labels].T.div(across, axis=0) @ rows.standard / questions}
    if len(chances) > 2:
        return {"columns": found["columns"] / result.singular_values}, singular
    return found | {"rows": excess[columns.labels].div(down, axis=0) @ columns.standard}, singular**2


def inside(curve: np.ndarray, point: np.ndarray) -> bool:
    """Whether a closed convex curve goes round a point."""
    x, y = (curve - point).T
    turns = x[:-1] * y[1:] - y[:-1] * x[1:]
    return bool((turns > 0).all() or (turns < 0).all())


def rival_passes(case: Case, result: Any, random: np.random.Generator) -> list[bool]:
    """Which of the first dimensions pass: Malinvaud's test for a table, and shuffling for an MCA's first."""
    if len(case.levels) == 2 and not case.options:
        table = result._solution.table.dense()
        p_values = [rivals.malinvaud(table, dim) for dim in range(min(case.real + 1, len(result.eigenvalues)))]
        return list(np.maximum.accumulate(p_values) <= LEVEL)
    if case.n <= 100:
        answers = pd.DataFrame(np.transpose(result._solution.survey().codes))
        return [rivals.shuffled_answers(answers, random) <= LEVEL]
    return []


def measured(at: int) -> list[str]:
    case = CASES[at]
    random, found = stream(case.name), defaultdict(list)
    for sample in range(case.tested):
        chances = population(case, random)
        result = analysed(case, chances, random)
        kept, theirs = result.test_dimensions(DRAWS, sample)["p_value"] <= LEVEL, rival_passes(case, result, random)
        found["false"].append(kept.get(case.real + 1, False))
        found["power"] += [kept.get(case.real, False)] * bool(case.real)
        found["rival false"] += theirs[case.real : case.real + 1]
        found["rival power"] += theirs[case.real - 1 : case.real] if case.real else []
        if case.real < 2 and sample < 500:
            found["told"].append(told_as_fact(result, case.real))
        if "segments" in case.name:
            found["clusters"].append(result.cluster().suggested == case.real + 1)
        if sample < case.mapped and len(kept) > 1:
            regions, (points, eigenvalues) = result.bootstrap(RESAMPLES, sample), truth(case, chances, result)
            for side, places in points.items():
                place = dict(zip(places.index, places[[1, 2]].to_numpy(), strict=True))
                found["held"] += [inside(curve, place[label]) for label, curve in regions.outlines(side).items()]
            ends, real = regions.eigenvalues[: case.real], eigenvalues[: case.real]
            found["eigenvalues"].append(np.mean((ends["low"] <= real) & (real <= ends["high"])))
    valid = found["rival power"] and 100 * np.mean(found["rival false"] or 0) <= MOST_FALSE
    least = 100 * np.mean(found["rival power"]) - MOST_POWER_LOST if valid else 0
    rival = " / ".join(judged(found[name]) or "–" for name in ("rival false", "rival power"))
    return [
        *(case.name, f"{case.n:,}", str(case.real), f"{case.mapped:,} / {case.tested:,}"),
        *(judged(found["held"], LEAST_COVERAGE, MOST_COVERAGE), judged(found["eigenvalues"])),
        *(judged(found[name], most=MOST_FALSE) for name in ("false", "told")),
        *(judged(found["power"], least), rival.replace("– / –", ""), judged(found["clusters"])),
    ]

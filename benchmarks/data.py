"""Seeded inputs for the benchmarks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def counts(rows: int, columns: int, dimensions: int = 10, seed: int = 0, fading: float = 0.85) -> np.ndarray:
    """Poisson counts from a log-bilinear model of fading dimensions. With none, pure noise."""
    random = np.random.default_rng(seed)
    left = random.normal(size=(rows, dimensions)) * 0.2 * fading ** np.arange(dimensions)
    means = np.exp(left @ random.normal(size=(dimensions, columns)))
    return random.poisson(4 * means * random.lognormal(0, 0.3, (rows, 1)) * random.lognormal(0, 0.3, columns))


def corpus(documents: int, words: int, length: int = 140, topics: int = 30, seed: int = 0) -> Any:
    """Documents by words: Zipf's law, with each document drawn from one topic."""
    random = np.random.default_rng(seed)
    shares = np.arange(1, words + 1) ** -0.9 * random.gamma(0.5, size=(topics, words))
    topic = random.integers(topics, size=documents)
    drawn = np.empty((documents, length), np.int32)
    for at, own in enumerate(shares):
        drawn[topic == at] = random.choice(words, ((topic == at).sum(), length), p=own / own.sum())
    table = sparse.csr_array((np.ones(drawn.size), drawn.ravel(), np.arange(0, drawn.size + 1, length, np.int32)))
    table.sum_duplicates()
    return table[:, table.sum(axis=0) > 0]


def survey(people: int, levels: Sequence[int], seed: int = 0) -> pd.DataFrame:
    """Categorical answers that follow three hidden traits."""
    random = np.random.default_rng(seed)
    traits = random.standard_normal((people, 3), np.float32)
    answers = {}
    for question, size in enumerate(levels):
        loadings = np.random.default_rng(question).normal(size=3).astype(np.float32) * np.float32([0.8, 0.6, 0.4])
        score = traits @ loadings + random.standard_normal(people, np.float32)
        codes = np.minimum((size / (1 + np.exp(-score))).astype(int), size - 1)
        answers[f"q{question + 1}"] = pd.Categorical.from_codes(codes, [f"level {at + 1}" for at in range(size)])
    return pd.DataFrame({name: column.remove_unused_categories() for name, column in answers.items()})


def community(sites: int, species: int, constraints: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Species counts that follow some of the constraints, and the constraints."""
    random = np.random.default_rng(seed)
    environment = random.normal(size=(sites, constraints))
    effects = random.normal(size=(constraints, species)) * 0.5 * 0.7 ** np.arange(constraints)[:, None]
    table = random.poisson(np.exp(environment @ effects) * random.lognormal(-0.5, 0.7, species))
    return pd.DataFrame(table).add_prefix("s"), pd.DataFrame(environment).add_prefix("x")


def mixed(people: int, seed: int = 0) -> pd.DataFrame:
    """Ten five-level questions beside ten numbers."""
    answers, random = survey(people, [5] * 20, seed), np.random.default_rng(seed)
    return answers.assign(
        **{name: answers[name].cat.codes + random.normal(size=people) for name in answers.columns[10:]}
    )


def gradients(sites: int, species: int, lengths: Sequence[float] = (12, 5), seed: int = 0) -> pd.DataFrame:
    """Counts of species with bell-shaped responses to gradients of some lengths, in standard deviations."""
    random = np.random.default_rng(seed)
    places, optima = (random.uniform(0, lengths, (count, len(lengths))) for count in (sites, species))
    squares = (places**2).sum(axis=1)[:, None] - 2 * places @ optima.T + (optima**2).sum(axis=1)
    table = pd.DataFrame(random.poisson(random.lognormal(0.5, 1, species) * np.exp(-squares / 2))).add_prefix("s")
    return table.loc[table.any(axis=1), table.any()]

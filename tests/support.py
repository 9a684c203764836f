"""Seeded inputs and comparisons that tests share."""

from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from numpy.testing import assert_allclose

REFERENCE = Path(__file__).parent / "reference"
SEEDS = st.integers(0, 2**32 - 1)


def reference(name):
    return pd.read_csv(REFERENCE / f"{name}.csv", index_col=0)


def counts(height, width, seed=0, strength=0.5, mean=12):
    """A labelled table with three dimensions of association, no empty line and, in effect, no ties."""
    random = np.random.default_rng(seed)
    means = mean * np.exp(strength * random.normal(size=(height, 3)) @ random.normal(size=(3, width)) / 2)
    cells = random.poisson(means)
    cells[np.arange(max(height, width)) % height, np.arange(max(height, width)) % width] += 1
    return pd.DataFrame(cells, [f"r{at}" for at in range(height)], [f"c{at}" for at in range(width)])


def tables(least=3):
    return st.builds(counts, st.integers(least, 9), st.integers(least, 9), SEEDS)


def survey(people=80, sizes=(3, 4, 2, 3), seed=0):
    """Text answers a, b, c... to the questions A, B, C..., which follow two hidden traits."""
    random = np.random.default_rng(seed)
    traits, answers = random.normal(size=(people, 2)), {}
    for at, size in enumerate(sizes):
        ranks = (traits @ random.normal(size=2) + random.normal(size=people)).argsort().argsort()
        codes = ((ranks / people) ** 1.2 * size).astype(int)
        answers[chr(65 + at) if at < 26 else f"Q{at}"] = [chr(97 + code) if size < 27 else f"v{code}" for code in codes]
    return pd.DataFrame(answers)


def gradient(sites=40, species=30, seed=0, length=6.0, mean=20):
    """Species with bell-shaped responses along one gradient, on which the sites stand in order."""
    random = np.random.default_rng(seed)
    means = mean * np.exp(-(np.subtract.outer(np.linspace(0, length, sites), np.linspace(0, length, species)) ** 2) / 2)
    return pd.DataFrame(random.poisson(means)).rename(index="r{}".format, columns="c{}".format)


def full_svd(cells):
    """CA by its definition: eigenvalues, and the principal coordinates of rows and columns."""
    shares = np.asarray(cells, float) / np.asarray(cells, float).sum()
    r, c = shares.sum(axis=1), shares.sum(axis=0)
    left, singular, right = np.linalg.svd((shares - np.outer(r, c)) / np.sqrt(np.outer(r, c)), full_matrices=False)
    return singular**2, left * singular / np.sqrt(r)[:, None], right.T * singular / np.sqrt(c)[:, None]


def assert_same_axes(found, wanted, atol=1e-9):
    """Equal, but for the sign of each column."""
    found, wanted = np.asarray(found), np.asarray(wanted)
    assert_allclose(found * np.sign((found * wanted).sum(axis=0)), wanted, atol=atol, rtol=0)


def assert_same_cloud(found, wanted, atol=1e-10):
    pd.testing.assert_frame_equal(
        found.to_frame(), wanted.to_frame(), atol=atol, rtol=0, check_index_type=False, check_names=False
    )


def assert_same_result(found, wanted, atol=1e-10, rows=True):
    assert_allclose(found.eigenvalues, wanted.eigenvalues, atol=atol, rtol=0)
    assert_allclose(found.total_inertia, wanted.total_inertia, atol=atol, rtol=0)
    for name in ("columns", "supplementary_columns", *(("rows", "supplementary_rows") if rows else ())):
        assert_same_cloud(getattr(found, name), getattr(wanted, name), atol)


def ticks(people=120, brands=4, attributes=5, seed=0, strength=0.8, shift=0.0):
    """People by brands by attributes, with a halo. `shift` moves the first brand of one fixed image."""
    image = np.random.default_rng(99).normal(size=(brands, attributes)) * strength
    image[0] += shift * np.linspace(-1, 1, attributes)
    random = np.random.default_rng(seed)
    odds = image - 0.7 + random.normal(size=(people, brands, 1))
    return random.random(odds.shape) < 1 / (1 + np.exp(-odds))


def grid(boxes):
    """A line for each person, with a column such as Q_b0_a1 for each box."""
    names = [f"Q_b{row}_a{column}" for row, column in np.ndindex(boxes.shape[1:])]
    return pd.DataFrame(boxes.reshape(len(boxes), -1).astype(int), columns=names)

"""The parts of the calibration. Each has a `TITLE`, `COLUMNS`, `CASES`, and `measured`, which gives a case's cells."""

import zlib

import numpy as np

LEVEL, MOST_FALSE, MOST_POWER_LOST = 0.05, 7, 10


def stream(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def judged(values: object, least: float = 0, most: float = 100) -> str:
    """A mean as a percentage, and whether it misses its target. Nothing if there are no values."""
    if not np.size(values):
        return ""
    percentage = round(100 * float(np.mean(values)), 1)
    return f"{percentage:.1f}" + " MISSED" * (not least <= percentage <= most)

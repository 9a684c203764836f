"""Other tests, written from their textbook formulas. Each gives a p-value."""

import numpy as np
import pandas as pd
from scipy import stats

DRAWS = 99


def _rank(observed: float, drawn: np.ndarray) -> float:
    return (1 + np.sum(np.asarray(drawn) >= observed - 1e-12)) / (1 + len(drawn))


def _residuals(tables: np.ndarray) -> np.ndarray:
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    expected = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    return (shares - expected) / np.sqrt(np.maximum(expected, 1e-300))


def _inertia(tables: np.ndarray) -> np.ndarray:
    return (_residuals(tables) ** 2).sum(axis=(-2, -1))


def eigenvalues(tables: np.ndarray) -> np.ndarray:
    return np.linalg.svd(_residuals(tables), compute_uv=False) ** 2


def filled(table: np.ndarray) -> np.ndarray:
    return table[table.any(axis=1)][:, table.any(axis=0)]


def _by_unit(lines: pd.DataFrame) -> np.ndarray:
    """Units by rows by columns."""
    codes = [pd.factorize(lines.get(name, lines.index))[0] for name in ("unit", 0, 1)]
    cube = np.zeros([own.max() + 1 for own in codes])
    np.add.at(cube, tuple(codes), lines.get("w", lines.get("count", 1)))
    return cube / cube.sum()


def pearson(table: np.ndarray, random: np.random.Generator) -> float:
    return stats.chi2_contingency(filled(table), correction=False).pvalue


def permutation(table: np.ndarray, random: np.random.Generator) -> float:
    table = filled(table)
    drawn = stats.random_table(table.sum(axis=1), table.sum(axis=0)).rvs(DRAWS, random_state=random)
    return _rank(_inertia(table), _inertia(drawn))


def kish(lines: pd.DataFrame, random: np.random.Generator) -> float:
    """Chi-square at Kish's effective sample size, summed over all pairs of variables."""
    weights = np.asarray(lines.get("w", np.ones(len(lines))))
    n = lines["count"].sum() if "count" in lines else weights.sum() ** 2 / (weights @ weights)
    tables = [_by_unit(pair.drop(columns="unit", errors="ignore").assign(unit=0))[0] for pair in _pairs(lines)]
    return stats.chi2.sf(n * sum(map(_inertia, tables)), sum(np.prod(np.array(own.shape) - 1) for own in tables))


def _pairs(lines: pd.DataFrame) -> list[pd.DataFrame]:
    names = [name for name in lines if isinstance(name, int)]
    design = lines.drop(columns=names)
    return [pd.concat([lines[a].rename(0), lines[b].rename(1), design], axis=1) for a in names for b in names[a + 1 :]]


def satterthwaite(lines: pd.DataFrame, random: np.random.Generator) -> float:
    """Rao and Scott's second-order correction, from the linearised residuals of each unit over all pairs."""
    parts = []
    for cube in map(_by_unit, _pairs(lines)):
        r, c = cube.sum(axis=(0, 2))[:, None], cube.sum(axis=(0, 1))
        down, across = cube.sum(axis=2, keepdims=True), cube.sum(axis=1, keepdims=True)
        residuals = cube - down * c - r * across + down.sum(axis=1, keepdims=True) * r * c
        parts.append((residuals / np.sqrt(r * c)).reshape(len(cube), -1))
    stacked = np.hstack(parts)
    centred = (stacked - stacked.mean(axis=0)) * np.sqrt(len(stacked) / (len(stacked) - 1))
    variances = np.linalg.svd(centred, compute_uv=False) ** 2
    df = variances.sum() ** 2 / (variances @ variances)
    return stats.chi2.sf((stacked.sum(axis=0) ** 2).sum() * df / variances.sum(), df)


def dealt_units(lines: pd.DataFrame, random: np.random.Generator) -> float:
    """Whole units are dealt among the rows."""
    cube = _by_unit(lines)
    groups, profiles = (cube.sum(axis=2) > 0) * 1.0, cube.sum(axis=1)
    drawn = np.array([random.permutation(groups).T @ profiles for _ in range(DRAWS)])
    return _rank(_inertia(groups.T @ profiles), _inertia(drawn))


def shuffled_columns(table: np.ndarray, random: np.random.Generator) -> float:
    """The first eigenvalue, against tables with each column shuffled."""
    drawn = random.permuted(np.broadcast_to(table, (DRAWS, *table.shape)), axis=1)
    return _rank(eigenvalues(table)[0], eigenvalues(drawn)[:, 0])


def curveball(table: np.ndarray, random: np.random.Generator) -> float:
    """The first eigenvalue of the CA of the presences, against tables with both its margins, traded pair by pair."""
    marks = filled(table > 0)
    marks = marks.T.copy() if len(marks) > marks.shape[1] else marks.copy()
    observed, drawn = eigenvalues(marks * 1.0)[0], []
    for _ in range(39 + 4):
        for a, b in random.integers(len(marks), size=(2 * len(marks), 2)):
            free = np.flatnonzero(marks[a] ^ marks[b])
            marks[a, free] = random.permutation(marks[a, free])
            marks[b, free] = ~marks[a, free]
        drawn.append(marks * 1.0)
    return _rank(observed, eigenvalues(np.array(drawn[4:]))[:, 0])


def malinvaud(table: np.ndarray, dim: int) -> float:
    """Of the hypothesis that only `dim` dimensions are real."""
    table = filled(table)
    return stats.chi2.sf(table.sum() * eigenvalues(table)[dim:].sum(), np.prod(np.array(table.shape) - 1 - dim))


def shuffled_answers(answers: pd.DataFrame, random: np.random.Generator) -> float:
    """The first eigenvalue of an MCA, against surveys with each variable shuffled."""
    blocks = [pd.get_dummies(answers[name]).to_numpy(float) for name in answers]
    drawn = [eigenvalues(np.hstack([random.permutation(own) for own in blocks]))[0] for _ in range(DRAWS)]
    return _rank(eigenvalues(np.hstack(blocks))[0], drawn)

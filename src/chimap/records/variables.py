"""Categorical variables: their levels, in order, and classes made from numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.levels import MISSING, natural_key
from chimap.files.reading import Reading
from chimap.labels import object_index, spelling
from chimap.notes import Note

Kind: TypeAlias = Literal["found", "declared", "ordered"]
Bins: TypeAlias = int | Iterable[float]
"""A number of classes, or their edges."""


def code_type(size: int) -> type:
    """The narrowest signed integer for so many codes."""
    return np.int8 if size < 2**7 else np.int16 if size < 2**15 else np.int32


@dataclass(frozen=True, eq=False)
class Variable:
    """A question and its answers."""

    name: Hashable
    levels: tuple[Any, ...]
    kind: Kind = "found"
    """Whether the levels were found in the data or declared by the user, perhaps with an order that has meaning."""
    typed: Mapping[str, str] = field(default_factory=dict)
    """The spelling of the level that a text of the fitted file stood for, wherever the two differ."""

    @cached_property
    def spellings(self) -> tuple[str, ...]:
        return tuple(level if type(level) is str else spelling(level) for level in self.levels)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Of each level, by its spelling."""
        return {spelt: position for position, spelt in enumerate(self.spellings)}

    @property
    def answers(self) -> tuple[Any, ...]:
        """Final levels, less the `(missing)` that may end them."""
        return self.levels[: len(self.levels) - (MISSING in self.positions)]

    def is_missing(self, codes: Vector) -> Vector:
        """Which lines have no answer. Several levels may stand for none until the levels are final."""
        return np.asarray(np.array(self.spellings, object) == MISSING).take(codes)

    def counts(self, codes: Vector) -> Vector:
        """The number of lines at each level."""
        return np.bincount(codes, minlength=len(self.levels))

    def union(self, other: Variable) -> tuple[Variable, Vector, Vector]:
        """Both sets of levels, each level once, and where the levels of each go."""
        merged = dict(zip(self.spellings, self.levels, strict=True))
        for spelt, level in zip(other.spellings, other.levels, strict=True):
            merged.setdefault(spelt, level)
        # Where each chunk has levels that the other lacks, they were not declared with an order in mind.
        nested = len(merged.keys() - {MISSING}) == max(len(own.positions.keys() - {MISSING}) for own in (self, other))
        kind = self.kind if self.kind == other.kind and (nested or self.kind == "ordered") else "found"
        if kind != "found":
            merged = {spelt: merged[spelt] for spelt in _interleaved(self.spellings, other.spellings)}
        if not self.levels or not other.levels:
            kind = self.kind if self.levels else other.kind
        union = Variable(self.name, tuple(merged.values()), kind)
        mine, theirs = (np.array([union.positions[spelt] for spelt in part.spellings], int) for part in (self, other))
        return union, mine, theirs

    def in_order(self, levels: Sequence[Hashable]) -> Variable:
        """With only these levels: as declared, or else sorted, and `(missing)` last."""
        answers: list[Any] = [level for level in levels if level != MISSING]
        if self.kind == "found":
            kinds = set(map(type, answers))
            plain = kinds <= {int, float} or (len(answers) > 1000 and kinds == {str})
            answers.sort(key=None if plain else _natural)
        return replace(self, levels=(*answers, *[MISSING] * (len(answers) < len(levels))))

    def position(self, level: Hashable, spelt: str) -> int | None:
        """Of a level, or of a text as the fitted file had it."""
        return self.positions.get(self.typed.get(spelt, spelt) if isinstance(level, str) else spelt)

    def interpreted(self, counts: Vector, reading: Reading | None) -> tuple[Variable, list[Note]]:
        """With each text of a file in place as the level that it stands for. Those that no line has have no say."""
        if reading is None or self.kind != "found":
            return self, []
        used = [at for at, own in enumerate(self.levels) if counts[at] and isinstance(own, str) and own != MISSING]
        if not used:
            return self, []
        called, notes = reading.levels(self.name, [self.levels[at] for at in used], counts[used])
        levels, typed = list(self.levels), {}
        for at, level in zip(used, called, strict=True):
            if level != levels[at]:
                levels[at] = int(level) if isinstance(level, float) and level.is_integer() else level
                typed[self.levels[at]] = spelling(level)
        return replace(self, levels=tuple(levels), typed={raw: own for raw, own in typed.items() if raw != own}), notes

    def final(self, counts: Vector) -> tuple[Variable, Vector]:
        """With only the levels that some line has, each once and in order; and where each level goes, or -1."""
        used = {self.spellings[at]: self.levels[at] for at in np.flatnonzero(counts).tolist()}
        final = self.in_order(list(used.values()))
        return final, np.array([final.positions.get(spelt, -1) for spelt in self.spellings], int)


def _interleaved(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """Two orders as one: a new level goes just before the next of its own order."""
    order, known = list(first), set(first)
    before = len(order)
    for spelt in reversed(second):
        if spelt in known:
            before = order.index(spelt)
        else:
            order.insert(before, spelt)
    return order


def _natural(level: Hashable) -> tuple[Any, ...]:
    """Numbers by value, and text with its digits by value: "Q2" before "Q10"."""
    if isinstance(level, Real):
        return 0, level
    return 1, *natural_key(str(level))


def offsets_of(variables: Sequence[Variable]) -> Vector:
    """Where each variable's categories start, and where the last one's end."""
    return np.cumsum([0, *(len(variable.levels) for variable in variables)])


def category_index(variables: Sequence[Variable]) -> pd.MultiIndex:
    """Every (variable, level) pair, in order."""
    levels = np.fromiter((level for variable in variables for level in variable.levels), object)
    # True and 1 are equal in Python, and would be shown alike.
    if len({type(level) for level in levels if level in (0, 1)}) > 1:
        levels[:] = [str(level) if isinstance(level, bool) else level for level in levels]
    codes, distinct = pd.factorize(levels)
    owners = np.repeat(np.arange(len(variables)), [len(variable.levels) for variable in variables])
    parts = [object_index(variable.name for variable in variables), object_index(distinct)]
    return pd.MultiIndex(parts, [owners, codes], names=["variable", "level"], verify_integrity=False)  # type: ignore[arg-type, list-item]


def class_edges(
    name: Hashable, bins: Bins, values: Vector | None = None, weights: Vector | None = None
) -> tuple[float, ...]:
    """The edges of given classes, or of so many classes of equal weight. The outer ones may be infinite."""
    if isinstance(bins, Integral) and int(bins) >= 2:
        if values is None:
            raise InputError("quantiles_in_chunks", column=name)
        seen = ~np.isnan(values)
        if not seen.any():
            raise InputError("nothing_to_bin", column=name)
        shares = np.arange(1, int(bins)) / int(bins) - 1e-12
        weights = None if weights is None else weights[seen]
        cuts = np.quantile(values[seen], shares, method="inverted_cdf", weights=weights)
        inner = np.unique(cuts[cuts < values[seen].max()])
        # Where most values equal the largest, those below it still make a class.
        inner = inner if len(inner) else np.unique(values[seen])[-2:-1]
        return (-np.inf, *map(float, inner), np.inf)
    try:
        edges = tuple(map(float, bins)) if isinstance(bins, Iterable) else ()
    except (TypeError, ValueError):
        edges = ()
    if len(edges) < 3 or not (np.diff(edges) > 0).all():
        raise InputError("bad_bins", column=name)
    return edges


def in_classes(name: Hashable, values: Vector, edges: tuple[float, ...]) -> tuple[Vector, Variable]:
    """Codes and levels of classes that hold their upper edge. The first holds its lower edge too."""
    if (outside := (values < edges[0]) | (values > edges[-1])).any():
        raise InputError("outside_bins", column=name, number=values[outside][0], low=edges[0], high=edges[-1])
    digits = next(d for d in (4, 6, 9, 17) if len({f"{edge:.{d}g}" for edge in edges}) == len(edges))
    shown = [spelling(edge) if edge.is_integer() else f"{edge:.{digits}g}" for edge in edges]
    levels = [f"({low}, {high}]" for low, high in pairwise(shown)]
    levels[0] = f"≤ {shown[1]}" if edges[0] == -np.inf else "[" + levels[0][1:]
    if edges[-1] == np.inf and len(levels) > 1:
        levels[-1] = f"> {shown[-2]}"
    codes: Vector = np.searchsorted(edges[1:-1], values).astype(code_type(len(edges)))
    if (missing := np.isnan(values)).any():
        codes[missing] = len(levels)
        levels.append(MISSING)
    return codes, Variable(name, tuple(levels), "ordered")


def used_levels(variable: Variable, codes: Vector, reading: Reading | None = None) -> Variable:
    """With only the levels that some line has, each once and in order."""
    counts = variable.counts(codes)
    return variable.interpreted(counts, reading)[0].final(counts)[0]

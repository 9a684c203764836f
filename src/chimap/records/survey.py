"""Records as codes and numbers: which column plays which part, and the encoding of a chunk."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from chimap.engine import Matrix, Vector, each, ratio
from chimap.engine.codes import Codes, NoCodes
from chimap.errors import InputError, check_choice
from chimap.files.levels import MISSING, plain_typography, strings, tidy_all
from chimap.files.reading import ReadingLog
from chimap.labels import spelling
from chimap.notes import Note
from chimap.records.column import NO_KEY
from chimap.records.lines import Lines
from chimap.records.lists import UNANSWERED, Tick, ticked
from chimap.records.variables import Variable, code_type, in_classes

Missing: TypeAlias = Literal["level", "passive", "drop"]
Unseen: TypeAlias = Literal["error", "ignore"]


@dataclass(frozen=True, eq=False)
class Roles:
    """The part that each column plays."""

    active: tuple[Hashable, ...]
    supplementary: tuple[Hashable, ...] = ()
    numeric: tuple[Hashable, ...] = ()
    weight: Hashable | None = None
    """The column of counts or of sampling weights."""
    sampling: bool = False
    row_labels: Hashable | None = None
    missing: Missing = "level"
    bins: Mapping[Hashable, tuple[float, ...]] = field(default_factory=dict)
    supplementary_rows: tuple[Hashable, ...] = ()
    every_column: bool = False
    """Whether the user left the choice of active variables to the data."""
    mixed: bool = False
    """Whether the numeric variables are active too, so that none of their values may be missing."""
    aside: int = 0
    """How many of the last numeric variables are supplementary even so."""
    unit: Hashable | None = None
    """The column that says which lines were drawn together."""
    strata: Hashable | None = None
    ticks: Mapping[Hashable, Tick] = field(default_factory=dict)
    """The variables that stand for one answer of a column that lists several."""
    declared_weight: bool = False
    """Whether the file named the `weight`, and not the user."""
    respondents: bool = False
    """Whether a line with no active answer is left out."""
    unasked: tuple[Hashable, ...] = ()
    """The columns that were left out as a survey platform's own."""

    @property
    def designed(self) -> bool:
        """Whether the lines are anything other than independent cases."""
        return self.sampling or self.unit is not None or self.strata is not None

    @property
    def active_numbers(self) -> tuple[Hashable, ...]:
        """They come first among the numeric variables."""
        return self.numeric[: len(self.numeric) - self.aside] if self.mixed else ()

    @property
    def counted(self) -> bool:
        """Whether a line stands for several cases, and not for one respondent."""
        return self.weight is not None and not self.sampling

    @property
    def weight_noun(self) -> str:
        return "weight" if self.sampling else "count"

    @property
    def number_columns(self) -> list[Hashable]:
        return [*self.numeric, *self.bins, *[self.weight] * (self.weight is not None)]

    @property
    def columns(self) -> list[Hashable]:
        """All that a reader must supply."""
        labels = [name for name in (self.row_labels, self.unit, self.strata) if name is not None]
        variables = [
            self.ticks[name].column if name in self.ticks else name for name in self.active + self.supplementary
        ]
        return list(dict.fromkeys([*variables, *self.number_columns, *labels]))


@dataclass(frozen=True, eq=False)
class Survey:
    """Encoded lines. Active variables come first."""

    labels: pd.Index
    variables: tuple[Variable, ...]
    codes: tuple[Vector, ...]
    numbers: Matrix
    """A column for each numeric variable, with NaN where it is missing."""
    weights: Vector | None
    """None when every line counts once."""
    units: Vector | None = None
    """A key for each line's sampling unit, which is read within its stratum. None when each line is one."""
    strata: Vector | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def indicator(self) -> Codes:
        sizes = tuple(len(variable.levels) for variable in self.variables)
        return Codes(self.codes, sizes) if sizes else NoCodes((), (), len(self))

    @property
    def design(self) -> tuple[Vector | None, Vector | None, Vector | None]:
        return self.weights, self.units, self.strata

    def centred_numbers(self, weights: Vector) -> tuple[Vector, Matrix]:
        """The weighted mean of each number where it is present, and the departures from it, with 0 where it is not."""
        present = ~np.isnan(self.numbers)
        means = ratio(weights @ np.nan_to_num(self.numbers), weights @ present)
        return means, np.where(present, self.numbers - means, 0)

    def take(self, which: Vector | slice) -> Survey:
        """The lines at some positions, or under a mask."""
        design = (None if own is None else own[which] for own in self.design)
        codes = tuple(codes[which] for codes in self.codes)
        return Survey(self.labels[which], self.variables, codes, self.numbers[which], *design)

    def leading(self, count: int) -> Survey:
        """With only the first variables."""
        return replace(self, variables=self.variables[:count], codes=self.codes[:count])

    @classmethod
    def join(cls, parts: list[Survey]) -> Survey:
        """Chunks that have the same levels, one after another."""
        first = parts[0]
        if len(parts) == 1:
            return first
        codes = tuple(np.concatenate(chunks) for chunks in zip(*(part.codes for part in parts), strict=True))
        columns: Iterable[Any] = zip(*(part.design for part in parts), strict=True)
        design = (None if own[0] is None else np.concatenate(own) for own in columns)
        labels = first.labels.append([part.labels for part in parts[1:]])
        return cls(labels, first.variables, codes, np.concatenate([part.numbers for part in parts]), *design)

    def recoded(
        self,
        variables: tuple[Variable, ...],
        unseen: Unseen = "error",
        *,
        ignore_case: bool = False,
        ignore_missing: bool = False,
    ) -> Survey:
        """The same answers in the codes of a fit. An ignored unseen level gets a last level of its own, None.

        A level matches in spite of its spacing, typography or way of writing a number; with `ignore_case`,
        of its case too.
        """
        check_choice("unseen", unseen, ("error", "ignore"))
        own = {variable.name: (variable, codes) for variable, codes in zip(self.variables, self.codes, strict=True)}
        pairs = [_recoded(*own[variable.name], variable, unseen, ignore_case, ignore_missing) for variable in variables]
        return replace(self, variables=tuple(pair[1] for pair in pairs), codes=tuple(pair[0] for pair in pairs))


def _recoded(
    given: Variable, codes: Vector, fitted: Variable, unseen: Unseen, ignore_case: bool, ignore_missing: bool
) -> tuple[Vector, Variable]:
    if given is fitted or (not fitted.typed and given.spellings == fitted.spellings[: len(given.spellings)]):
        return codes, fitted
    size = len(fitted.levels)
    places = map(fitted.position, given.levels, given.spellings)
    table: Vector = np.array([size if place is None else place for place in places], code_type(size + 1))
    for fold_case in (False, True)[: 1 + ignore_case]:
        if (lost := np.flatnonzero(table == size)).size:
            known: dict[str, int] = {}
            for position, key in enumerate(_keys(fitted.spellings, fold_case)):
                known[key] = size if key in known else position
            table[lost] = [known.get(key, size) for key in _keys([given.spellings[at] for at in lost], fold_case)]
    result = table.take(codes)
    if not (table == size).any() or not (lost := result == size).any():
        return result, fitted
    unknown_levels = (given.levels[code] for code in np.unique(codes[lost]))
    levels = [level for level in unknown_levels if not (ignore_missing and level == MISSING)]
    if unseen == "error" and levels:
        raise InputError("unseen_levels", column=fitted.name, cells=levels)
    return result, replace(fitted, levels=(*fitted.levels, None))


def _keys(spellings: Sequence[str], fold_case: bool) -> list[str]:
    """Levels as the readers compare them. A leading zero marks a code, so "01" is not "1"."""
    texts = strings(plain_typography(tidy_all(pa.array(spellings, pa.string()))))
    keys = map(str.lower, texts) if fold_case else texts
    return [spelling(float(key.replace(",", "."))) if re.fullmatch(r"-?\d+[.,]\d+", key) else key for key in keys]


def encode(lines: Lines, roles: Roles) -> Survey:
    """Every line of a chunk, with the levels that the chunk itself holds."""
    names = [*roles.active, *roles.supplementary]
    lists = {column: lines[column].answers() for column in {tick.column for tick in roles.ticks.values()}}

    def answers(name: Hashable) -> tuple[Vector, Variable]:
        if (tick := roles.ticks.get(name)) is not None:
            return ticked(name, tick, *lists[tick.column])
        if name in roles.bins:
            return in_classes(name, lines[name].numbers(), roles.bins[name])
        return lines[name].answers()

    pairs = each(answers, names, len(lines) * len(names))
    numbers = np.array([lines[name].numbers() for name in roles.numeric]).reshape(len(roles.numeric), len(lines)).T
    # One chunk can show that a variable is too large, but only the tally of them all that it is too small.
    check_scale(roles.numeric, magnitudes(numbers), least=0)
    weights = None if roles.weight is None else lines[roles.weight].numbers()
    if weights is not None and (negative := weights < 0).any():
        place = lines[roles.weight].place(int(negative.argmax()))
        raise InputError(
            "negative_cell",
            place=place,
            number=weights[negative][0],
            noun=roles.weight_noun,
            others=0,
            table=False,
            file=bool(lines.reading),
        )
    variables, codes = tuple(pair[1] for pair in pairs), tuple(pair[0] for pair in pairs)
    units, strata = (None if name is None else lines[name].keys() for name in (roles.unit, roles.strata))
    return Survey(lines.labels(roles.row_labels), variables, codes, numbers, weights, units, strata)


def magnitudes(numbers: Matrix) -> Vector:
    """The largest absolute value in each column, NaN apart."""
    return np.fmax.reduce(abs(numbers), axis=0, initial=0)


def check_scale(names: Sequence[Hashable], largest: Vector, least: float = 1e-100) -> None:
    """Refuse a numeric variable whose squares would overflow or vanish."""
    for name, most in zip(names, largest.tolist(), strict=True):
        if most and not least <= most <= 1e100:
            raise InputError("extreme_scale", column=name, size="large" if most > 1 else "small", largest=most)


def unanswered(survey: Survey, roles: Roles) -> Vector:
    """Which lines have no active answer. Where every question is one box, to tick none is an answer."""
    boxes = survey.variables[: len(roles.active)]
    if len(survey) >= 20 and boxes and all(len(own.levels) == 2 and MISSING in own.positions for own in boxes):
        return np.zeros(len(survey), bool)
    blank = np.asarray(np.isnan(survey.numbers[:, : len(roles.active_numbers)]).all(axis=1))
    for variable, codes in zip(survey.variables[: len(roles.active)], survey.codes, strict=False):
        if variable.name in roles.ticks:
            blank &= codes == UNANSWERED
        elif MISSING not in variable.positions or not blank.any():
            return np.zeros(len(survey), bool)
        else:
            blank &= variable.is_missing(codes)
    return blank


def check_complete(
    lines: Lines, names: tuple[Hashable, ...], numbers: Matrix, remedy: Note, blank: Vector | None = None
) -> None:
    """Refuse a missing number, except on lines that are `blank`."""
    if (gaps := np.isnan(numbers) if blank is None else np.isnan(numbers) & ~blank[:, None]).any():
        line, column = np.argwhere(gaps)[0]
        raise InputError("missing_value", place=lines[names[column]].place(line), remedy=remedy)


@dataclass(frozen=True, eq=False)
class Omitted:
    """The lines that take no part, so that scores can line up with the input."""

    positions: Vector
    labels: pd.Index

    @classmethod
    def of(cls, labels: pd.Index, kept: Vector) -> Omitted:
        return cls(positions := np.flatnonzero(~kept), labels[positions])

    def within(self, earlier: Omitted | None) -> Omitted:
        """Together with lines that had been left out before these were counted."""
        if earlier is None or not len(earlier.positions):
            return self
        passed = np.searchsorted(earlier.positions - np.arange(len(earlier.positions)), self.positions, "right")
        order = np.argsort(positions := np.concatenate([earlier.positions, self.positions + passed]))
        return Omitted(positions[order], earlier.labels.append(self.labels)[order])


@dataclass(frozen=True, eq=False)
class Split:
    """A chunk's lines, by the part that they take."""

    active: Survey
    supplementary: Survey | None
    incomplete: int
    """How many were dropped for a missing answer."""
    blank: int
    """How many were left out for having none."""
    omitted: Omitted
    log: ReadingLog


def split(lines: Lines, roles: Roles) -> Split:
    """Encode a chunk, and set aside supplementary lines, blank ones, those of weight 0 and incomplete ones."""
    survey = encode(lines, roles)
    keep, supplementary, incomplete = np.ones(len(survey), bool), None, 0
    if roles.supplementary_rows:
        keep = ~lines.supplementary(roles.row_labels, roles.supplementary_rows)
        supplementary = None if keep.all() else survey.take(~keep)
    blank = unanswered(survey, roles) if roles.respondents else lines.batch.blank
    blank = keep & (False if blank is None else blank)
    keep &= ~blank
    if survey.weights is not None:
        if (incomplete := int((gaps := np.isnan(survey.weights) & keep).sum())) and roles.missing != "drop":
            place = lines[roles.weight].place(int(gaps.argmax()))
            raise InputError("empty_weight", place=place, noun=roles.weight_noun)
        keep &= survey.weights > 0
    numbers = survey.numbers[:, : len(roles.active_numbers)]
    if roles.missing != "drop":
        check_complete(lines, roles.numeric, numbers, Note("fill_or_drop"), blank)
    else:
        before = int(keep.sum())
        keep &= ~np.isnan(numbers).any(axis=1)
        for variable, codes in zip(survey.variables[: len(roles.active)], survey.codes, strict=False):
            if MISSING in variable.positions:
                keep &= ~variable.is_missing(codes)
        incomplete += before - int(keep.sum())
    for option, name, keys in (("unit", roles.unit, survey.units), ("strata", roles.strata, survey.strata)):
        if keys is not None and (gaps := (keys == NO_KEY) & keep).any():
            raise InputError("empty_key", place=lines[name].place(int(gaps.argmax())), option=option)
    active = survey if keep.all() else survey.take(keep)
    return Split(active, supplementary, incomplete, int(blank.sum()), Omitted.of(survey.labels, keep), lines.log)


def active_lines(chunk: Lines | Survey, roles: Roles) -> Survey:
    """The lines of a chunk that take part. One that is already encoded holds no others."""
    return chunk if isinstance(chunk, Survey) else split(chunk, roles).active


def check_units(survey: Survey) -> None:
    """Refuse lines that were all drawn together."""
    if survey.units is not None and all(own is None or (own == own[0]).all() for own in (survey.units, survey.strata)):
        raise InputError("one_unit")


def line_weights(lines: Survey) -> Vector:
    """Ones where the lines have none."""
    return np.ones(len(lines)) if lines.weights is None else lines.weights


def unit_count(survey: Survey) -> int:
    """How many units there are. Their keys are read within their strata."""
    keys = {"unit": survey.units, "stratum": 0 if survey.strata is None else survey.strata}
    return len(survey) if survey.units is None else len(pd.DataFrame(keys).drop_duplicates())

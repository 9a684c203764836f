"""Tick-box questions of any shape as a line for each tick, with its respondent."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, check_memory, refuse_unused
from chimap.files.levels import MISSING, natural_key, tidy
from chimap.files.numerals import all_whole
from chimap.labels import Labels, as_list, object_index, shortened, spelling
from chimap.notes import Note
from chimap.records.lists import answers_in, check_separator, counted_cells, key_of
from chimap.records.opening import Records
from chimap.records.survey import Roles, Survey, line_weights
from chimap.records.tallying import gathered_lines
from chimap.records.variables import Variable, code_type
from chimap.roles.columns import list_separator
from chimap.roles.ticks import tick_values
from chimap.tables.grids import Box, grid_boxes, tick_boxes


class TickOptions(TypedDict, total=False):
    """For tick-box questions, as in `ca`."""

    ticks: Labels | None
    grid: str | None
    split: str | None
    columns: Labels | None
    ticked: Labels | None
    percentages: bool


@dataclass(frozen=True, eq=False)
class Ticks:
    lines: Survey
    """A line for each tick: its row, its column and its wave, with the weight and the unit of its respondent."""
    bases: Matrix
    """Waves by rows by columns: the weight of those who were asked."""
    asked: Vector
    """How many people were asked about each row."""
    people: int
    notes: list[Note]


class _Answers(NamedTuple):
    """The answers of every line to one box."""

    row: Hashable | None
    column: Hashable
    ticked: Vector
    asked: Vector | None = None
    """None where everyone was."""


def boxes_of(records: Records, row: Hashable | None, column: Labels | None, options: TickOptions) -> list[Box]:
    """The columns that hold the ticks, from whichever options name them."""
    ticks, grid, separator = options.get("ticks"), options.get("grid"), options.get("split")
    if separator is not None:
        check_separator(separator)
    if grid is not None:
        refuse_unused("records with no `grid`", row=row, column=column, ticks=ticks)
        boxes = grid_boxes(records, grid, options.get("columns"))
    elif row is None or (ticks is None) == (column is None) or (ticks is None and separator is None):
        raise InputError("needs_ticks")
    else:
        refuse_unused("a `grid`", columns=options.get("columns"))
        boxes = (
            [Box(name, None, None, True) for name in records.named(column)]
            if ticks is None
            else tick_boxes(records, ticks)
        )
    if any(box.lists for box in boxes):
        refuse_unused("a column for each answer", ticked=options.get("ticked"))
    else:
        refuse_unused("cells that list answers", split=separator)
    return boxes


def read_ticks(
    records: Records, roles: Roles, boxes: list[Box], options: TickOptions, sides: list[Hashable | None]
) -> Ticks:
    """`sides` names the column that gives each line's row and the one that gives its wave, where there are any."""
    named = tuple(name for name in sides if name is not None)
    boxes = [box for box in boxes if box.name not in (*named, roles.weight, roles.unit, roles.strata)]
    survey, notes = gathered_lines(
        records, replace(roles, active=(*named, *(box.name for box in boxes)), missing="level"), len(named)
    )
    if roles.missing == "drop" and sides[0] is not None:
        survey = survey.take(~survey.variables[0].is_missing(survey.codes[0]))
    if roles.counted:
        survey = _one_line_each(survey, roles)
    columns = list(zip(boxes, survey.variables[len(named) :], survey.codes[len(named) :], strict=True))
    answers = _from_boxes([own for own in columns if not own[0].lists], records, options.get("ticked"))
    answers += _from_lists([own for own in columns if own[0].lists], options.get("split"))
    check_memory(len(survey) * len(answers) / 4, "too_many_ticks", lines=len(survey), boxes=len(answers))
    keys = {
        own.name: (own, codes) for own, codes in zip(survey.variables, survey.codes, strict=True) if own.name in named
    }
    zeros = np.zeros(len(survey), np.int8)
    waves, in_wave = keys.get(sides[1], (Variable(None, (0,)), zeros))
    row_keys = pd.factorize(object_index(own.row for own in answers))
    column_keys = pd.factorize(object_index(own.column for own in answers))
    rows, in_row = keys.get(sides[0], (Variable(None, tuple(row_keys[1]), "declared"), zeros))
    box_rows, box_columns = row_keys[0].clip(0), column_keys[0]
    shape = len(waves.levels), len(rows.levels), len(column_keys[1])

    weights, group = line_weights(survey), in_wave.astype(np.intp) * shape[1] + in_row
    bases, counts, anyone = np.zeros(shape), np.zeros(shape[1:]), np.zeros(len(survey), bool)
    last: Vector | None = None
    for at, own in enumerate(answers):
        asked = np.ones(len(survey), bool) if own.asked is None else own.asked
        if last is None or not np.array_equal(asked, last):
            sums = np.bincount(group, weights * asked, shape[0] * shape[1]).reshape(shape[:2])
            last, anyone, put = asked, anyone | asked, np.bincount(in_row[asked], minlength=shape[1])
        bases[:, box_rows[at] :, box_columns[at]] += sums[:, : shape[1] - box_rows[at]]
        counts[box_rows[at] :, box_columns[at]] += put[: shape[1] - box_rows[at]]
    line, box = np.divmod(np.flatnonzero(np.array([own.ticked for own in answers]).T.copy()), len(answers))
    if not len(line):
        raise InputError("no_ticks")
    places = (in_row[line] + box_rows[box], shape[1]), (box_columns[box], shape[2]), (in_wave[line], shape[0])
    codes: tuple[Vector, ...] = tuple(own.astype(code_type(size)) for own, size in places)
    weighted = None if survey.weights is None else survey.weights[line]
    if options.get("percentages"):
        weighted = weights[line] * 100 / bases[codes[2], codes[0], codes[1]] / shape[0]
    elif not _same_for_every_row(bases):
        notes.append(Note("uneven_bases"))
    variables = rows, Variable(None if len(boxes) > 1 else boxes[0].name, tuple(column_keys[1]), "declared"), waves
    units = line if survey.units is None else survey.units[line]
    strata = None if survey.strata is None else survey.strata[line]
    lines = Survey(pd.RangeIndex(len(line)), variables, codes, np.empty((len(line), 0)), weighted, units, strata)
    people = _people(survey, anyone, group if sides[0] is not None else None, in_wave)
    return Ticks(lines, bases, counts.max(axis=1), people, notes)


def _one_line_each(survey: Survey, roles: Roles) -> Survey:
    """A line with a count stands for so many respondents."""
    counts = line_weights(survey)
    if not all_whole(counts):
        raise InputError("fractional_people", column=roles.weight)
    check_memory(counts.sum() * (len(survey.codes) / 8 + 2), "too_many_lines", count=int(counts.sum()))
    return replace(survey.take(np.repeat(np.arange(len(survey)), counts.astype(int))), weights=None)


def _people(survey: Survey, asked: Vector, groups: Vector | None, waves: Vector) -> int:
    """Where there is a line for each respondent and row, the unit is the respondent. Each wave counts them anew."""
    if survey.units is None or groups is None:
        return int(asked.sum())
    keys = pd.DataFrame(
        {"unit": survey.units, "stratum": 0 if survey.strata is None else survey.strata, "wave": waves}
    )[asked]
    return len(keys) if keys.assign(group=groups[asked]).duplicated().mean() > 0.05 else len(keys.drop_duplicates())


def _same_for_every_row(bases: Matrix) -> bool:
    """Whether each column was put to the same share of every row's people, so that counts can be compared."""
    for wave in bases:
        expected = np.outer(wave.sum(axis=1), wave.sum(axis=0)) / (wave.sum() or 1)
        if (abs(wave - expected) > 0.25 * expected).any():
            return False
    return True


def _from_boxes(columns: list[tuple[Box, Variable, Vector]], records: Records, ticked: Labels | None) -> list[_Answers]:
    """Where any box says no, an empty one was not asked. Otherwise it is no."""
    wanted, tables, strange = {spelling(own).casefold() for own in as_list(ticked)}, [], dict[Hashable, list[str]]()
    texts = [_used_texts(variable, codes) for _, variable, codes in columns]
    coded = [
        {_without_decimals(text): records.codes.get(box.name, {}).get(text) for text in own if text}
        for (box, *_), own in zip(columns, texts, strict=True)
    ]
    for (box, *_), own, known, meanings in zip(columns, texts, coded, tick_values(coded), strict=True):
        if named := wanted or (box.counted is not None and {spelling(box.counted)}):
            meanings = {text: not named.isdisjoint({text.casefold(), spelling(code)}) for text, code in known.items()}
        table = np.full(len(own), -1, np.int8)
        for at, text in enumerate(own):
            if not text:
                continue
            if (tick := meanings[_without_decimals(text)]) is None:
                strange.setdefault(box.name, []).append(text)
            else:
                table[at] = tick
        tables.append(table)
    if strange:
        odd, cells = list(strange), {text for own in strange.values() for text in own}
        boxes = [box.name for box, *_ in columns if box.name not in odd]
        others = shortened(boxes, records.names) if len(boxes) > len(odd) else []
        raise InputError("not_ticks", columns=odd, cells=sorted(cells, key=natural_key), boxes=others)
    explicit = any((table == 0).any() for table in tables)
    states = (table.take(codes) for table, (_, _, codes) in zip(tables, columns, strict=True))
    return [
        _Answers(box.row, box.column, own == 1, own >= 0 if explicit else None)
        for (box, *_), own in zip(columns, states, strict=True)
    ]


def _used_texts(variable: Variable, codes: Vector) -> list[str]:
    """The tidy text of each level, or "" if it is missing or no line has it."""
    counts = variable.counts(codes)
    return [
        tidy(own) if count and own != MISSING else "" for own, count in zip(variable.spellings, counts, strict=True)
    ]


def _without_decimals(text: str) -> str:
    return re.sub(r"[.,]0+$", "", text)


def _from_lists(columns: list[tuple[Box, Variable, Vector]], separator: str | None) -> list[_Answers]:
    """A box for each answer that any of the columns lists. With no separator, a cell holds one."""
    cells = [pair for _, variable, codes in columns for pair in counted_cells(variable, codes)]
    if separator is None and (guess := list_separator([cell for cell, count in cells if count])):
        raise InputError("unsplit_grid", separator=guess)
    separator, merged = separator or "\0", dict[tuple[Hashable, Hashable], Vector]()
    every = answers_in(cells, separator)
    check_memory(
        len(every) * sum(len(codes) for *_, codes in columns) / 4, "too_many_ticks", lines=len(cells), boxes=len(every)
    )
    for box, variable, codes in columns:
        lists = [key_of(cell, separator) for cell in variable.spellings]
        for answer in every:
            key = (answer, box.column) if box.column is not None else (box.row, answer)
            # The variables of a set of mentions all fill the same boxes.
            wanted = key_of(answer, separator)
            merged[key] = merged.get(key, False) | np.array([wanted in own for own in lists]).take(codes)
    return [_Answers(*key, ticked) for key, ticked in merged.items()]

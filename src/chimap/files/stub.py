"""Which lines of a grid make the table, and which columns label them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.file import Exclusion, File
from chimap.files.grid import CellGrid
from chimap.files.layout import Header, carried_on, column_name
from chimap.files.levels import strings, tidy_all
from chimap.files.numerals import in_sequence, is_number, matches, read_numbers
from chimap.files.selection import chosen_columns, chosen_lines
from chimap.files.shape import holds_text
from chimap.labels import object_index, positions
from chimap.notes import Note
from chimap.roles.names import COUNT, LABEL


def with_labels_first(
    grid: CellGrid, used: list[int], file: File, excluded: Exclusion
) -> tuple[CellGrid, list[int], Exclusion]:
    """The grid, its columns with that of the labels first, and an exclusion that knows of those that are gone."""
    shown, every = [column_name(grid.header.names[at], at) for at in used], used
    if file.repeats != "ask":
        grid = grid.keep(~_repeats_header(grid, used[1:]))
    if file.only:
        grid = grid.keep(chosen_lines(file, shown, lambda at: grid.body.column(every[at]), whole=True))
        if not len(grid.body):
            raise InputError("nothing_chosen", source=grid.source)
        used = np.delete(used, chosen_columns(file, shown)).tolist()
    if file.labels is False:
        grid, used = _numbered(grid, used, noted=False)
    elif file.labels:
        stub = [every[at] for at in positions(object_index(shown), file.labels, "column")]
        grid, used = _labelled(grid, [at for at in used if at not in stub], _joined(grid, stub), stub)
    elif not used or (grid.header.names[used[0]] and excluded(shown, 2)[every.index(used[0])]):
        # With its labels left out, a table takes those of its next column of words, or else has numbered rows.
        used = [at for at in compress(every, ~excluded(shown, 2)) if at in used]
        grid, used = (grid, used) if used and holds_text(grid, used[0]) else _numbered(grid, used)
    elif _has_no_labels(grid, used):
        grid, used = _numbered(grid, used)
    elif len(used) > 3 and _is_labelled_last(grid, used):
        used = [used[-1], *used[:-1]]
    return grid, used, partial(_excluded_among, excluded, dict(zip(every, shown, strict=True)), used)


def _excluded_among(
    excluded: Exclusion, every: dict[int, str], used: list[int], labels: list[str] | pd.Index, axis: int
) -> Vector:
    """An exclusion may name, or span, columns that hold no cells of the table."""
    if axis != 1:
        return excluded(labels, axis)
    own = dict(zip(used[len(used) - len(labels) :], labels, strict=True))
    if not excluded(list((every | own).values()), 2).any():
        return excluded(labels, 1)
    chosen = dict(zip(every, excluded(list((every | own).values()), 1), strict=True))
    return np.array([chosen[at] for at in own], bool)


def _repeats_header(grid: CellGrid, columns: list[int]) -> Vector:
    """Where tables stand one below another, the rows that name the columns again."""
    named = [at for at in columns if grid.header.names[at]]
    again = np.full(len(grid.body), len(named) > 1)
    for at in named:
        if again.any():
            again &= np.asarray(pc.is_in(tidy_all(grid.texts(at)), pa.array([grid.header.names[at]])))
    return again


def _joined(grid: CellGrid, stub: list[int]) -> list[str]:
    """A group's name may stand only beside its first row."""
    *groups, last = (strings(tidy_all(grid.texts(at).fill_null(""))) for at in stub)
    return [": ".join(filter(None, parts)) for parts in zip(*map(carried_on, groups), last, strict=True)]


def _labelled(grid: CellGrid, used: list[int], labels: list[str], stub: list[int]) -> tuple[CellGrid, list[int]]:
    corner = grid.header.names[stub[0]] if len(stub) == 1 else ""
    header = Header([*grid.header.names, corner], [*grid.header.above, ""])
    body = grid.body.append_column("", pa.array(labels, pa.string()))
    return replace(grid, header=header, body=body, labelled=True), [len(header.names) - 1, *used]


def _numbered(grid: CellGrid, used: list[int], *, noted: bool = True) -> tuple[CellGrid, list[int]]:
    grid = replace(grid, notes=(*grid.notes, *[Note("numbered_rows", source=grid.source)] * noted))
    return _labelled(grid, used, [str(row + 1) for row in range(len(grid.body))], [])


def _is_labelled_last(grid: CellGrid, used: list[int]) -> bool:
    """Whether the last column holds the only words, all different, and the first holds numbers that are no labels."""
    if not _may_be_counts(grid, used) or not holds_text(grid, used[-1]):
        return False
    labels = grid.texts(used[-1])
    distinct = not labels.null_count and len(labels.unique()) == len(labels)
    return distinct and not any(holds_text(grid, at) for at in used[1:-1][:200])


def _may_be_counts(grid: CellGrid, used: list[int]) -> bool:
    """Whether the first column has a name that no labels have, and numbers in no order."""
    # The first few labels of most tables show that they are words, which spares a search of them all.
    if not (matches((texts := grid.texts(used[0]))[:20]).all() and matches(texts).all()):
        return False
    numbers, corner = read_numbers(texts, "."), grid.header.names[used[0]]
    return bool(
        corner and not LABEL.fullmatch(corner) and not (np.diff(numbers) > 0).all() and not in_sequence(numbers)
    )


def _has_no_labels(grid: CellGrid, used: list[int]) -> bool:
    """Whether the first column is counts too, in a file that has no corner cell to leave empty."""
    if grid.header.absent:
        return bool(matches(grid.texts(used[0])).all()) and not any(holds_text(grid, at) for at in used[:200])
    typed = all(is_number(grid.body.column(at).type) for at in used)
    if not (typed or len(used) > 8) or not _may_be_counts(grid, used):
        return False
    return not any(COUNT.fullmatch(grid.header.names[at]) for at in used) and (typed or _are_counts(grid, used[:200]))


def _are_counts(grid: CellGrid, used: list[int]) -> bool:
    """Whether columns that were left as text hold counts, which unlike codes are all large or else mostly 0."""
    columns = [grid.texts(at)[:200] for at in used]
    if not all(matches(own, "^[0-9]+$").all() for own in columns):
        return False
    large, zeros = ([matches(own, pattern).mean() for own in columns] for pattern in ("[1-9].", "^0$"))
    return bool(
        min(large) > 0 or (zeros[0] > 0.1 and np.mean(zeros) > 0.5 and (max(large) > 0 or np.mean(zeros) > 0.8))
    )

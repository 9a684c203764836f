"""A table as a tabulation house or a statistics office lays it out, as a plain grid of its counts."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from chimap.engine import Matrix, ratio
from chimap.errors import InputError
from chimap.files.figures import Figures, SheetTable, are_letters
from chimap.files.grid import CellGrid
from chimap.files.layout import Header, carried_on, column_name
from chimap.files.numerals import is_numeral
from chimap.notes import Note
from chimap.roles import names

_CELLS = names.either(names.COUNT_CELLS, names.PERCENT_CELLS, names.OTHER_CELLS)
"""What a row or a column of figures may be called, beside its answer."""
_LETTER = r"[(\[]?[A-Za-z]{1,2}[0-9]?[)\]]?"


def chosen_table(figures: Figures, wanted: str | int | None) -> SheetTable:
    """By its number, its title, or any words that only its title holds."""
    tables, source = figures.tables, figures.sheet.source
    # A poll's name and date may stand above every table.
    uses = Counter(title for table in tables for title in set(table.titles))
    titles = [
        " ".join(own for own in table.titles if uses[own] <= max(2, len(tables) / 2)) or table.title for table in tables
    ]
    listed = [Note("numbered_table", number=at, title=title[:90]) for at, title in enumerate(titles, 1)]
    if wanted is None and len(tables) > 1:
        alike = all(_are_alike(figures, tables[0], other) for other in tables[1:])
        ticks = alike and not (figures.numbers[[row for own in tables for row in own.rows]] > 1).any()
        listing = {"count": len(tables), "tables": listed[:12], "more": len(listed[12:])}
        raise InputError("several_tables", source=source, **listing, alike=alike, ticks=ticks)
    if wanted is None:
        return tables[0]
    key = str(wanted).casefold()
    if key.isdecimal() and 1 <= int(key) <= len(tables):
        return tables[int(key) - 1]
    pattern = re.compile(".*".join(map(re.escape, key.split("*"))))
    exact = [table for table in tables if key in [title.casefold() for title in (table.title, *table.titles)]]
    if len(found := exact or [table for table in tables if pattern.search(table.title.casefold())]) != 1:
        shown = [note for note, table in zip(listed, tables, strict=True) if table in found] or listed
        raise InputError("no_such_table", source=source, wanted=wanted, count=len(found), tables=shown[:12])
    return found[0]


def _are_alike(figures: Figures, first: SheetTable, other: SheetTable) -> bool:
    """Whether two plain tables have the same rows and columns, as the sheets of two judges do."""
    headers, labels = (
        [figures.texts[own.header, figures.stub :].tolist() for own in (first, other)],
        [{figures.label(row) for row in own.rows} for own in (first, other)],
    )
    shares = figures.signed[other.rows].any() or figures.stub > 1
    return len(first.header) == 1 and headers[0] == headers[1] and labels[0] == labels[1] and not shares


def counts_of(figures: Figures, table: SheetTable) -> CellGrid | None:
    """The counts of a table if it has them, and otherwise its percentages. None without a header or labels."""
    groups = _answers(figures, table.rows)
    rows, notes = _counted(figures, groups)
    if not table.header or (stub := _labels(figures, table, [group[0] for group in groups] if notes else rows)) is None:
        return None
    (labels, corner, joined), columns = stub, _columns(figures, table, rows)
    boxes = np.isin(np.nan_to_num(figures.numbers[rows][:, list(columns)]), (0, 1)).all(axis=0)
    if joined and len(rows) > 30 and boxes.mean() > 0.5:
        return None  # One line for each respondent and row.
    if len(columns) < 3 and any(map(names.COUNT.fullmatch, columns.values())):
        return None  # One line for each cell.
    texts, based = figures.texts[rows], any(map(figures.is_base, rows))
    if based or notes or figures.marked[rows].any() or figures.signed[rows].any():
        texts[figures.nil[rows] & (texts != "NA")] = "0"
    before = [at for at in range(figures.stub - 1) if not joined and _holds_figures(texts[:, at].tolist())]
    if before:
        titles = [column_name(figures.texts[table.header[-1], at], at) for at in before]
        notes.append(Note("before_the_labels", columns=titles))
    texts[:, [at for at in range(texts.shape[1]) if at not in columns]] = ""
    texts[:, figures.stub - 1], columns[figures.stub - 1] = labels, corner
    notes += [Note("joined_stub", row=max(labels[-9:], key=lambda own: ": " in own))] * joined
    # Means and their errors may have gaps, which counts may not.
    if means := [label for label in labels if based and names.STATISTIC.fullmatch(label)]:
        notes.append(Note("lines_left_out", side="row", labels=means, why=Note("are_statistics")))
    kept = [at for at, label in enumerate(labels) if label not in means]
    header = Header([columns.get(at, "") for at in range(texts.shape[1])], [""] * texts.shape[1])
    grid = figures.sheet.under(header, texts[kept].tolist(), [figures.sheet.lines[rows[at]] for at in kept])
    labelled = (figures.texts[rows, : figures.stub - 1] != "").any() or not is_numeral(labels[0])
    return replace(grid, notes=(*grid.notes, *notes), labelled=bool(labelled))


def _holds_figures(cells: list[str]) -> bool:
    """Numbers that all differ are only another label."""
    return 1 < len(set(cells)) < len(cells) and all(map(is_numeral, cells))


def _answer(figures: Figures, row: int) -> list[str]:
    return [cell for cell in figures.labels(row) if not _CELLS.fullmatch(cell)]


def _answers(figures: Figures, rows: list[int]) -> list[list[int]]:
    """The rows of each answer: the one with its label, and those under it with none, or the same, or a translation."""
    groups: list[list[int]] = []
    for row in rows:
        last, own = groups[-1] if groups else [], _answer(figures, row)
        if last and (own in ([], _answer(figures, last[0])) or _is_translation(figures, rows[0], last, row)):
            last.append(row)
        else:
            groups.append([row])
    return groups


def _is_translation(figures: Figures, base: int, group: list[int], row: int) -> bool:
    """Whether a row gives the counts above it as shares of the base."""
    if len(group) > 1 or group[0] == base or not figures.are_shares(row):
        return False
    people, counts, shares = np.nan_to_num(figures.numbers[[base, group[0], row]])
    gaps = abs(counts - people * shares / (100 if figures.signed[row].any() else 1))
    return bool(people.max() > 1 and (gaps <= 0.011 * people + 1).all())


def _counted(figures: Figures, groups: list[list[int]]) -> tuple[list[int], list[Note]]:
    """One row for each answer if the others only restate it, and otherwise every row."""
    every, answers = [row for group in groups for row in group], [own for own in groups if not figures.is_base(own[0])]
    length = int(np.median([len(group) for group in answers]) + 0.5) if answers else 0
    usual = np.array([group for group in answers if len(group) == length]).T
    if length < 2 or usual.size < 2 * length:
        return every, []
    values = np.nan_to_num(figures.numbers[usual])
    other, percent = (
        [bool(own.fullmatch(figures.label(rows[0]))) for rows in usual]
        for own in (names.OTHER_CELLS, names.PERCENT_CELLS)
    )
    shares = [named or all(map(figures.are_shares, rows)) for named, rows in zip(percent, usual, strict=True)]
    # Of two rows with no signs, the one that passes 100 is the counts.
    best = min(range(length), key=lambda at: (other[at], shares[at], values[at].max() <= 100))
    if not all(
        at == best or other[at] or shares[at] or _are_percentages_of(values[at], values[best]) for at in range(length)
    ):
        return every, []
    note = Note("counts_of_pairs", noun="percentages" if shares[best] else "counts")
    return [group[min(best, len(group) - 1)] for group in groups], [note]


def _are_percentages_of(percentages: Matrix, counts: Matrix) -> bool:
    """Of the base of each column, or of each row."""
    scales = (ratio(percentages.sum(axis=axis, keepdims=True), counts.sum(axis=axis, keepdims=True)) for axis in (0, 1))
    return bool(percentages.max() <= 100 and any((abs(counts * scale - percentages) <= 1).all() for scale in scales))


def _columns(figures: Figures, table: SheetTable, rows: list[int]) -> dict[int, str]:
    """The columns to read, with their names. Where names repeat, each is joined to those above it."""
    filled = np.asarray((~np.isnan(figures.numbers[rows]) | figures.nil[rows]).any(axis=0))
    used, lines = np.flatnonzero(filled).tolist(), [figures.texts[row].tolist() for row in table.header]
    if (
        len(lines) > 1
        and len(used) > 2
        and all(lines[-2][at] for at in used)
        and not any(lines[-1][at] for at in used[1:])
    ):
        lines = lines[:-1]  # The unit of all the figures.
    letters = [lines[-1][at] for at in used if lines[-1][at]]
    if len(lines) > 1 and len(set(letters)) == len(letters) and all(re.fullmatch(_LETTER, own) for own in letters):
        lines = lines[:-1] if sum(bool(lines[-2][at]) for at in used) >= len(used) - 1 else lines
    groups = [[*line[: figures.stub], *carried_on(line[figures.stub :])] for line in lines]
    if len(lines) > 1 and sum(bool(_CELLS.fullmatch(lines[-1][at])) for at in used) > 0.7 * len(used):
        counts, shares = (
            [at for at in used if own.fullmatch(lines[-1][at])] for own in (names.COUNT_CELLS, names.PERCENT_CELLS)
        )
        used, lines = counts or shares, groups[:-1]
    else:
        shares = [at for at in used if lines[-1][at] in ("", "%") and figures.signed[rows, at].any()]
        if 2 * len(shares) == len(used):
            used = [at for at in used if at not in shares]
    words = [
        at for at in range(figures.stub, len(filled)) if not filled[at] and not are_letters(figures.texts[rows, at])
    ]
    own = {at: next((line[at] for line in reversed(lines) if line[at]), "") for at in sorted(used + words)}
    bare = {at: re.sub(rf" (?=\(){_LETTER}$", "", name) for at, name in own.items()}
    own = bare if 2 * sum(bare[at] != own[at] for at in own) > len(own) else own
    if len(set(own.values())) == len(own):
        return own
    levels = [line for line in groups[: len(lines) - 1] if len({line[at] for at in own}) > 1]
    return {
        at: ": ".join(dict.fromkeys(filter(None, [*(line[at] for line in levels), name]))) for at, name in own.items()
    }


def _labels(figures: Figures, table: SheetTable, rows: list[int]) -> tuple[list[str], str, bool] | None:
    """The labels of the rows and their name, from as many columns of the stub as tell them apart; and if several."""
    columns = {at: figures.texts[rows, at].tolist() for at in range(figures.stub)}
    stub = {
        at: own for at, own in columns.items() if len({cell for cell in own if cell and not _CELLS.fullmatch(cell)}) > 1
    }
    if not stub:
        return None
    corner = " ".join(dict.fromkeys(filter(None, figures.texts[table.header, max(stub)])))
    *groups, last = stub.values()
    answers = 4 * len(set(last)) < len(last)
    if any(len(set(own) - {""}) == len(own) and (answers or not all(map(is_numeral, own))) for own in groups):
        return None  # Those are the labels, and text stands among the counts.
    # A line such as Total may have its label further to the left.
    labels = plain = [own or "".join(_answer(figures, row)[:1]) for own, row in zip(last, rows, strict=True)]
    for group in [*reversed(groups), [table.headings.get(row, "") for row in rows]]:
        if len(set(labels)) < len(labels):
            triples = zip(carried_on(group), labels, last, strict=True)
            labels = [f"{name}: {label}" if own and name not in ("", label) else label for name, label, own in triples]
    if len(set(labels)) < len(labels):
        return None
    return labels, corner if labels == plain and corner.count(" ") < 4 else "", labels != plain

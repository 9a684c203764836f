"""Tables as they are delivered: with totals, bases, nets and subtotals, in percentages, or as a banner."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import prod

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector
from chimap.errors import InputError, refuse_unused
from chimap.files.file import Cells
from chimap.labels import SIDE_NOUNS
from chimap.notes import Note
from chimap.roles import names
from chimap.roles.lines import (
    NAMED,
    LineRole,
    are_percentages,
    is_total,
    last_place,
    make_a_whole,
    named_roles,
    not_counts,
)
from chimap.roles.sums import (
    NOISE,
    banner_runs,
    coarser_runs,
    distant_runs,
    is_noisy_sum,
    may_be_banner,
    named_parts,
    parents,
    runs_that_add_up,
    subtotals,
)
from chimap.tables.bases import Base, found_bases, given_base
from chimap.tables.table import Table, checked
from chimap.tables.totals import EndLines, Totals, last_part, total_line
from chimap.tables.units import CrossedCells

MOST_LINES, MOST_CELLS = 5_000, 1_000_000
"""Larger tables are made by programs, and only their ends are searched for totals."""
FEW_LINES = 60
"""Among so few, a subtotal is looked for far from its parts too."""
_TOTAL = LineRole("total", Note("named_as", kind="a total"))
_WHY = {
    "base": Note("are_bases"),
    "net": Note("are_nets"),
    "subtotal": Note("are_subtotals"),
    "total": Note("are_totals"),
    "part": Note("are_parts"),
    "statistic": Note("are_statistics"),
}


@dataclass(eq=False)
class Delivered:
    """A table whose lines are given their roles, one kind after another. Those that are no counts are left out."""

    whole: Table
    supplementary: list[Vector]
    percentages: bool
    notes: list[Note]
    excerpt: bool
    """Whether the user has left lines out."""
    active: list[Vector] = field(init=False)
    """Which rows, and which columns, still take part."""
    table: Table = field(init=False)
    """Those rows and columns."""
    roles: dict[tuple[int, int], LineRole] = field(default_factory=dict)
    """Of the lines that are no counts, by axis and position."""
    people: float | None = None
    """The people behind each counted unit, where a base or a banner shows it."""
    rounding: float = 0.0
    """How far a count that was made from a percentage may be out."""
    bases: list[Vector | None] = field(default_factory=lambda: [None, None])
    """The count that 1 stood for in each row, or in each column."""
    questions: tuple[Table, ...] = ()
    """For a banner: a table for each question, in which no one is counted twice."""

    _texts: list[list[str]] = field(default_factory=lambda: [[], []])

    def __post_init__(self) -> None:
        self.active = [~own for own in self.supplementary]
        self.table = self.whole.take(*self.active)

    @classmethod
    def of(
        cls, cells: Cells, totals: Totals, supplementary: list[Vector] | None = None, base: Base = None
    ) -> Delivered:
        """Check the cells, and leave out every line that is empty or no counts."""
        supplementary = supplementary or [np.zeros(count, bool) for count in cells.values.shape]
        whole = checked(cells, (supplementary[0], supplementary[1]))
        own = cls(whole, supplementary, cells.percentages, [*cells.notes], cells.excerpt)
        check_size(own.table.shape, own.table.total)
        if crossed := isinstance(cells, CrossedCells) and cells.of_records:
            refuse_unused("a table of percentages", base=base)
        if search := totals != "keep" and not crossed:
            own._drop_named()
        own._apply_base(base)
        if search:
            own._drop_parents()
            own._drop_subtotals(runs_that_add_up, MOST_LINES)
            if own._drop_parts():
                own._drop_subtotals(runs_that_add_up, MOST_LINES)
        refusal = own._drop_totals("keep" if totals == "keep" else "detect")
        if search and own._drop_inner_totals():
            refusal = own._drop_totals("detect")
        if search and (own._find_banner() or (not own.questions and own._drop_subtotals(distant_runs, FEW_LINES))):
            refusal = own._drop_totals("detect")
        if totals == "drop" or (
            refusal and (cells.excerpt or any(role.kind != "total" for role in own.roles.values()))
        ):
            # A total may count lines that are no longer there.
            refusal = own._drop_totals("drop")
        if refusal:
            raise refusal
        return own

    def labels(self, axis: int) -> list[str] | None:
        """Of the active lines, unless they are too few or too many to search, or are numbered."""
        shape, index = self.table.shape, self.table.columns if axis else self.table.rows
        if not 2 < shape[axis] <= MOST_LINES or prod(shape) > MOST_CELLS or index.dtype.kind != "O":
            return None
        if len(self._texts[axis]) != shape[axis]:
            self._texts[axis] = [own if type(own) is str else last_part(own) for own in index.tolist()]
        return self._texts[axis]

    def _remove(self, axis: int, among_active: Vector | list[int]) -> None:
        self.active[axis][np.flatnonzero(self.active[axis])[among_active]] = False
        self.table = self.whole.take(*self.active)
        check_size(self.table.shape, self.table.total)

    def _leave_out(self, axis: int, roles: Mapping[int, LineRole]) -> None:
        """Some of the active lines, with a note for each kind."""
        for kind in dict.fromkeys(role.kind for role in roles.values()):
            labels = self.table.side(axis).rows[sorted(at for at, role in roles.items() if role.kind == kind)]
            self.notes.append(Note("lines_left_out", side=SIDE_NOUNS[axis], labels=labels, why=_WHY[kind]))
        if roles:
            places = np.flatnonzero(self.active[axis]).tolist()
            self.roles |= {(axis, places[at]): role for at, role in roles.items()}
            self._remove(axis, list(roles))

    def _drop_named(self) -> None:
        for axis in (0, 1):
            if (labels := self.labels(axis)) and names.any_match(NAMED, labels):
                self._leave_out(axis, named_roles(labels, self.table.side(axis).dense(), self.percentages))

    def _apply_base(self, base: Base) -> None:
        """Turn percentages into the counts that they stand for, where their base is known."""
        named = [place for place, role in self.roles.items() if role.kind == "base"]
        if base is not None:
            lines = given_base(base, self.whole, self.active)
        elif named:
            lines = found_bases(self.whole, named[0][0], [at for axis, at in named if axis == named[0][0]])
        else:
            return
        axis, across = lines.axis, self.active[1 - lines.axis]
        if lines.position is not None and self.active[axis][lines.position]:
            self._remove(axis, [int(self.active[axis][: lines.position].sum())])
        cells, people = self.table.side(axis).dense(), lines.weighted[across]
        if not people.any():
            return
        effective = lines.smallest[across].sum() / people.sum()
        labels = self.labels(axis) or []
        totals = [at for at in range(len(labels)) if is_total(labels, at)]
        answers = np.delete(cells, totals, axis=0)
        counts = base is None and not self.percentages and not are_percentages(answers, people)
        hundred = 1 if cells.max() <= 1.005 and not self.percentages else 100
        if np.median(answers.sum(axis=0) / (people.clip(1e-300) if counts else hundred)) > 1.1 + counts:
            self.notes.append(Note("ticks_without_respondents"))
        if counts:
            self.people = effective if effective < 1 or not self.table.whole else None
            return
        if cells.max() > 1.05 * hundred:
            raise InputError("not_percentages", number=cells.max())
        self._leave_out(axis, dict.fromkeys(totals, _TOTAL))
        self.bases[1 - axis] = lines.weighted / hundred
        scaled = self.whole.side(axis).dense() * (lines.weighted / hundred)
        self.whole = Table.of(scaled.T if axis else scaled, self.whole.rows, self.whole.columns)
        self.table, self.percentages, self.people = self.whole.take(*self.active), False, effective
        self.rounding = last_place(cells) * people.max() / hundred / 2 + 1e-9
        self.notes += [Note("percentages_of_base")] * (base is None)

    def _drop_subtotals(self, search: Callable[[Vector], list[tuple[int, int, int]]], most: int) -> bool:
        """Lines that are the sum of a run of others. Those that remain may add up in turn. It tells if a line went."""
        before = len(self.roles)
        for axis in (0, 1):
            while self.table.shape[axis] <= most and self.labels(axis):
                side = self.table.side(axis)
                runs = search(side.row_sums + np.pi * side.T.row(side.shape[1] // 2))
                if side.shape[1] > 5 and side.total > 20 * prod(side.shape) and search is runs_that_add_up:
                    # One cell that does not add up would hide a line from the sums.
                    first, second = np.argsort(side.column_sums)[[-3, -4]]
                    runs += search(side.T.row(first) + np.pi * side.T.row(second))
                if side.total > 200 * prod(side.shape) and search is runs_that_add_up:
                    runs += runs_that_add_up(side.row_sums, NOISE)
                if not runs:
                    break
                expected = any(own == axis and role.kind == "subtotal" for (own, _), role in self.roles.items())
                roles, misfits = subtotals(
                    side.dense(), list(dict.fromkeys(runs)), expected and search is runs_that_add_up
                )
                if axis == 0 and misfits.any():
                    raise InputError(
                        not_counts(dict.fromkeys(side.columns[misfits], LineRole("number", Note("not_additive"))))
                    )
                if not roles:
                    break
                self._leave_out(axis, roles)
        return len(self.roles) > before

    def _drop_parents(self) -> None:
        for axis in (0, 1):
            if (labels := self.labels(axis)) and any("|" in own or ";" in own for own in labels[:4]):
                places = parents(labels, self.table.side(axis).row_sums)
                self._leave_out(axis, dict.fromkeys(places, LineRole("subtotal", Note("are_subtotals"))))

    def _drop_parts(self) -> bool:
        """It tells whether a line went."""
        before = len(self.roles)
        for axis in (0, 1):
            if (labels := self.labels(axis)) and names.any_match(names.PART, labels):
                side, active = self.whole.side(axis), self.active[axis]
                places = np.cumsum(active)[named_parts(list(map(last_part, side.rows)), side.row_sums, active)] - 1
                self._leave_out(axis, dict.fromkeys(places.tolist(), LineRole("part", Note("named_as", kind="a part"))))
        return len(self.roles) > before

    def _drop_inner_totals(self) -> bool:
        """A total under any name, which sorting may have put anywhere. It tells whether a line went."""
        before = len(self.roles)
        for axis in (0, 1):
            side = self.table.side(axis)
            at = int(side.row_sums.argmax())
            if abs(2 * side.row_masses[at] - 1) < NOISE and self.labels(axis):
                values = side.dense()
                if is_noisy_sum(values[at], np.delete(values, at, axis=0), len(values)):
                    self._leave_out(axis, {at: LineRole("total", Note("adds_up", count=len(values) - 1))})
        return len(self.roles) > before

    def _drop_totals(self, totals: Totals) -> InputError | None:
        """Empty lines, and totals at the ends. It gives the error for a total that does not add up, if any."""
        while True:
            for axis, noun in enumerate(SIDE_NOUNS):
                if not (side := self.table.side(axis)).row_sums.all():
                    self.notes.append(Note("empty_lines", side=noun, labels=side.rows[side.row_sums == 0]))
                    self._remove(axis, side.row_sums == 0)
            try:
                total = self._find_total(totals)
            except InputError as error:
                return error
            if total is None:
                return None
            axis, position, note = total
            self.notes.append(note)
            self.roles[axis, position] = LineRole("total", Note("adds_up", count=self.table.shape[axis] - 1))
            self._remove(axis, [int(self.active[axis][:position].sum())])

    def _find_total(self, totals: Totals) -> tuple[int, int, Note] | None:
        """The axis and position of a line of totals, and its note. An error waits until no line adds up."""
        refusal, active = None, self.active
        for axis, noun in enumerate(SIDE_NOUNS):
            # A total may or may not count the supplementary lines in.
            views = [(self.table.side(axis), active[axis])]
            if self.supplementary[axis].any():
                lines = self.whole.side(axis).take(columns=active[1 - axis])
                both = (active[axis] | self.supplementary[axis]) & (lines.row_sums > 0)
                views.append((lines.take(both), both))
            for view, shown in views:
                try:
                    total = total_line(EndLines.of(view), noun, totals)
                except InputError as error:
                    refusal = refusal or (error if shown is active[axis] else None)
                    continue
                if total and active[axis][position := int(np.flatnonzero(shown)[total[0]])]:
                    return axis, position, total[1]
        if refusal:
            raise refusal
        return None

    def _find_banner(self) -> bool:
        """Several questions side by side, each of which divides the whole sample. It tells whether a line went."""
        for axis in (1, 0):
            labels, side = self.labels(axis) or [], self.table.side(axis)
            if not 2 < len(labels) <= 300:
                continue
            totals = [at for at in (0, len(labels) - 1) if is_total(labels, at)][:1]
            if self.percentages:
                if not (totals and make_a_whole(side.dense(), np.delete(side.dense(), totals, axis=0))):
                    self._leave_out(axis, dict.fromkeys(totals, _TOTAL))
                continue
            first = side.cells.block(slice(0, min(len(labels) - 2, 40)))
            if not totals and (
                labels[0].isdecimal() or not may_be_banner(first, side.column_sums, self.rounding or 0.5)
            ):
                continue
            values = side.dense()
            slack, others = self.rounding or last_place(values) / 2 + 1e-9, np.delete(values, totals, axis=0)
            runs = banner_runs(others, values[totals[0]] if totals else None, slack)
            everyone = values[totals[0]] if totals else others.sum(axis=0) / (len(runs) or 1)
            based = any(role.kind == "base" and own != axis for (own, _), role in self.roles.items())
            if len(runs) > 1 and (sums := coarser_runs(others, runs)):
                places = np.delete(np.arange(len(values)), totals)[sums].tolist()
                self._leave_out(axis, dict.fromkeys(places, LineRole("subtotal", Note("are_subtotals"))))
                return True
            groups = based and (others <= everyone + 2 * slack).all()
            if others.sum() > 1.1 * everyone.sum() and (len(runs) > 1 or groups):
                # A group that is in no whole question is compared with everyone else.
                inside = {at for run in runs for at in range(run.start, run.stop)}
                pairs = [np.array([own, (everyone - own).clip(0)]) for at, own in enumerate(others) if at not in inside]
                self.questions = tuple(filter(None, map(_question, [*(others[run] for run in runs), *pairs])))
                repeats = others.sum() / everyone.sum()
                self.people = (self.people or 1) / repeats if self.people or self.table.whole else None
                self._leave_out(axis, dict.fromkeys(totals, _TOTAL))
                self.notes.append(Note("banner", side=SIDE_NOUNS[axis], times=repeats))
                return bool(totals)
        return self.percentages


def _question(cells: Matrix) -> Table | None:
    cells = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    return Table.of(cells, pd.RangeIndex(len(cells)), pd.RangeIndex(cells.shape[1])) if min(cells.shape) > 1 else None


def check_size(shape: tuple[int, int], total: float) -> None:
    """Refuse a table that can show no association."""
    if min(shape) and not total:
        raise InputError("all_zero")
    if min(shape) < 2:
        raise InputError("table_too_small", height=shape[0], width=shape[1])

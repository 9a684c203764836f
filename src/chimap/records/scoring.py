"""New records in the codes of a fit, read as the fit read its own."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from chimap.chunks import Chunks, Mapped
from chimap.engine import Vector
from chimap.errors import InputError
from chimap.files.numerals import NOT_AVAILABLE, QUOTED
from chimap.files.reading import Reading
from chimap.labels import find
from chimap.notes import Note
from chimap.records.lines import Lines
from chimap.records.lists import check_known
from chimap.records.opening import Records
from chimap.records.survey import Roles, Survey, Unseen, check_complete, encode, unanswered
from chimap.records.variables import Variable

FEW_LINES = 5
"""Fewer new lines than this may all have an unseen level by chance."""


def in_fitted_codes(
    survey: Survey, variables: tuple[Variable, ...], roles: Roles, unseen: Unseen, reading: Reading | None
) -> Survey:
    """The levels of a file match in spite of their letter case."""
    ignore_case = reading is not None and reading.case != "keep"
    return survey.recoded(variables, unseen, ignore_case=ignore_case, ignore_missing=roles.missing == "passive")


@dataclass(frozen=True, eq=False)
class NewRecords:
    """How to encode the chunks of new records. It holds none of them, so that it can travel to a cluster."""

    roles: Roles
    """Only the active variables, under the names that the new records give them, and any labels."""
    variables: tuple[Variable, ...]
    unseen: Unseen

    @classmethod
    def chunks(
        cls,
        records: Records,
        variables: tuple[Variable, ...],
        fitted: Roles,
        reading: Reading | None,
        row_labels: Hashable | None,
        unseen: Unseen,
    ) -> Chunks[tuple[Survey, Vector]]:
        """Each chunk in the fitted codes, with a mask of the lines that have no answer."""
        ticks = {variable.name: fitted.ticks[variable.name] for variable in variables if variable.name in fitted.ticks}
        names, numeric = tuple(variable.name for variable in variables), fitted.active_numbers
        wanted = Roles(names, numeric=numeric, ticks=ticks).columns
        if ((places := find(records.names, wanted)) < 0).any():
            raise InputError("new_records_lack", columns=[wanted[at] for at in np.flatnonzero(places < 0)])
        own = dict(zip(wanted, records.names[places], strict=True))
        if row_labels is None and fitted.row_labels in records.names:
            row_labels = fitted.row_labels
        roles = Roles(
            tuple(own.get(name, name) for name in names),
            numeric=tuple(own[name] for name in numeric),
            row_labels=None if row_labels is None else records.one(row_labels),
            missing=fitted.missing,
            bins={own[name]: edges for name, edges in fitted.bins.items() if name in names},
            mixed=fitted.mixed,
            ticks={name: tick._replace(column=own[tick.column]) for name, tick in ticks.items()},
        )
        if records.reading is not None:
            literal = [own[variable.name] for variable in variables if _has_unquoted_na(variable)]
            records = replace(records, reading=records.reading.like(reading, literal))
        lines, new = records.chunks(roles), cls(roles, variables, unseen)
        if unseen == "ignore" and not lines.in_memory:
            new._check_coding(lines.map(new._unmatched_in))
        return Mapped(lines, partial(new._coded, unseen == "ignore" and lines.in_memory))

    def _encoded(self, lines: Lines) -> tuple[Survey, Vector]:
        survey = encode(lines, self.roles)
        blank, pairs = unanswered(survey, self.roles), zip(survey.variables, self.variables, strict=True)
        return replace(survey, variables=tuple(replace(given, name=fitted.name) for given, fitted in pairs)), blank

    def _coded(self, whole: bool, lines: Lines) -> tuple[Survey, Vector]:
        survey, blank = self._encoded(lines)
        check_complete(lines, self.roles.numeric, survey.numbers, Note("fill_or_omit_line"), blank)
        if self.unseen == "error":
            check_known(lines, self.roles.ticks.values())
        coded = in_fitted_codes(
            survey.take(~blank) if blank.any() else survey, self.variables, self.roles, self.unseen, lines.reading
        )
        if whole:
            self._check_coding([self._unmatched_counts(survey, blank, coded)])
        if blank.any():
            # A blank line borrows a first level, and loses its coordinates afterwards.
            before = np.flatnonzero(blank) - np.arange(blank.sum())
            codes = tuple(np.insert(own, before, 0) for own in coded.codes)
            coded = replace(survey, variables=coded.variables, codes=codes, numbers=np.nan_to_num(survey.numbers))
        return coded, blank

    def _unmatched_in(self, lines: Lines) -> list[int | None]:
        survey, blank = self._encoded(lines)
        coded = in_fitted_codes(survey.take(~blank), self.variables, self.roles, "ignore", lines.reading)
        return self._unmatched_counts(survey, blank, coded)

    def _unmatched_counts(self, survey: Survey, blank: Vector, coded: Survey) -> list[int | None]:
        """For each variable: None if some line has a fitted level, and otherwise how many lines have another."""
        counts: list[int | None] = []
        for given, raw, fitted, codes in zip(survey.variables, survey.codes, self.variables, coded.codes, strict=True):
            if (codes < len(fitted.answers)).any():
                counts.append(None)
            else:
                counts.append(int((~given.is_missing(raw[~blank])).sum()))
        return counts

    def _check_coding(self, chunks: Iterable[list[int | None]]) -> None:
        """Refuse a variable in which nothing matches. Chunks are read only until everything has."""
        unmatched = dict.fromkeys(range(len(self.variables)), 0)
        for counts in chunks:
            unmatched = {at: count + more for at, count in unmatched.items() if (more := counts[at]) is not None}
            if not unmatched:
                return
        if names := [self.variables[at].name for at, count in unmatched.items() if count >= FEW_LINES]:
            first = next(variable for variable in self.variables if variable.name == names[0])
            raise InputError("other_coding", columns=names, levels=first.spellings)


def _has_unquoted_na(variable: Variable) -> bool:
    """Whether NA is a fitted level, and was not one only by being in quotes."""
    return any(word in variable.positions and word + QUOTED not in variable.typed for word in NOT_AVAILABLE)

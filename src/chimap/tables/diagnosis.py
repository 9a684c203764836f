"""A file read as a table, with the likelier answer to each question that it raises."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chimap.errors import InputError, first_fault
from chimap.files.advice import remedied, with_gaps
from chimap.files.file import Cells, File
from chimap.files.formats import for_records
from chimap.files.table import with_its_sheet
from chimap.frames import is_sparse
from chimap.labels import shortened
from chimap.notes import Note
from chimap.records.cubes import dimensions, keys_of
from chimap.records.lines import Lines
from chimap.records.opening import open_records
from chimap.roles.block import outside_the_block
from chimap.roles.descriptive import descriptive_columns
from chimap.roles.lines import LineRole, is_named, not_counts
from chimap.roles.names import LABEL, UNIT
from chimap.tables.cells import as_cells
from chimap.tables.delivered import MOST_LINES, Delivered
from chimap.tables.screening import check_counts
from chimap.tables.totals import Totals

_TEXT = LineRole("text", Note("holds_words"))
_NAMELESS = LineRole("number", Note("has_no_name"))
SAMPLE = 2000


@dataclass(eq=False)
class Diagnosis:
    """It is found by reading the file again after each answer, so the answers are known to work together."""

    file: File
    given: tuple[list[Hashable], list[Hashable]] = field(default_factory=lambda: ([], []))
    """The rows and the columns that the user set aside."""
    totals: Totals = "detect"
    foreign: dict[Hashable, LineRole] = field(default_factory=dict)
    """The columns that hold no counts."""
    questions: list[Note] = field(default_factory=list)
    """The other faults, each of which was answered by a guess."""
    table: Delivered | None = None
    refusal: Note | None = None
    """The fault that no option answers."""
    misprint: Note | None = None
    """A cell that only the file's owner can correct. It is passed over, to learn what else the file needs."""
    order: list[Hashable] = field(default_factory=list)
    """The columns of the file, as far as they are known."""
    _nameless_rows: bool = False
    _screened: bool = False

    def settled(self) -> Diagnosis:
        """A copy with every question answered that can be."""
        own = Diagnosis(self.file, self.given, self.totals)._answered()
        strays = (fault.fields["place"].fields["column"] for fault in own.questions if fault.code == "not_a_count")
        if any(name in own.foreign for name in strays):
            # A stray text needs no answer in a column that holds no counts.
            own = Diagnosis(
                self.file, self.given, self.totals, own.foreign, order=own.order, _screened=True
            )._answered()
        if own.table is None or self.file.labels is not None or own.mostly_text:
            return own
        if self.file.only is None and (only := own._one_unit()):
            own = replace(self, file=replace(self.file, only=only)).settled()
            own.questions.insert(0, Note("several_units", column=next(iter(only))))
        else:
            own._choose_labels()
        return own

    def _answered(self) -> Diagnosis:
        while self.table is None and self.refusal is None:
            try:
                self._read()
            except InputError as error:
                self.refusal = None if self._answer(first_fault(error)) else error.note
        return self

    def _one_unit(self) -> dict[str, str]:
        """Where the rows are given in several units, the first of them."""
        named = [name for name, role in self.foreign.items() if role is _TEXT and UNIT.fullmatch(str(name))]
        if self.file.repeats != "keep" or not named or self.lines is None or named[0] not in self.lines.batch.names:
            return {}
        keys = keys_of(self.lines, self.lines.batch.names[: self.lines.batch.names.index(named[0]) + 3])
        # An excavation has units too, but each holds its own finds.
        if (key := keys.get(named[0])) is None or key.size > 5 or named[0] not in dimensions(keys):
            return {}
        return {str(named[0]): key.variable.spellings[key.codes[0]]}

    @property
    def _exclusions(self) -> tuple[list[Hashable], list[Hashable]]:
        return [*self.given[0], *[""] * self._nameless_rows], [*self.given[1], *self.foreign]

    @property
    def options(self) -> dict[str, Any]:
        """What an analysis of the table needs, besides what the user gave."""
        columns = shortened(self.in_order(self.foreign), self.order or list(self.foreign))
        totals = None if self.totals == "detect" else self.totals
        options = {"totals": totals, "exclude_rows": [""] * self._nameless_rows, "exclude_columns": columns}
        return {name: own for name, own in options.items() if own}

    def in_order(self, columns: dict[Hashable, Any]) -> list[Hashable]:
        places = {name: at for at, name in enumerate(self.order)}
        return sorted(columns, key=lambda name: places.get(name, -1))

    @property
    def guessed(self) -> set[str]:
        return {own.code for own in self.questions}

    @property
    def texts(self) -> int:
        """How many columns hold text."""
        return sum(role.kind == "text" for role in self.foreign.values())

    @property
    def mostly_text(self) -> bool:
        return self.texts > max(8, len(self.order) / 3) or 0 < len(self.order) < self.texts + 2

    def _read(self) -> None:
        cells = as_cells(self.file, exclude=self._exclusions)
        if not self._screened and self.totals != "keep":
            self._screened = True
            if found := self._descriptors(cells):
                self.foreign |= found
                return
        table = Delivered.of(cells, self.totals)
        if self.totals != "keep":
            check_counts(table)
        self.table = table

    def _answer(self, fault: Note) -> bool:
        """Whether there is an answer that has not been tried."""
        before = self.file, self.totals, self._nameless_rows, len(self.foreign)
        if fault.code == "text_column":
            self.order = self.order or list(fault.fields["among"])
            self.foreign |= dict.fromkeys(fault.fields["columns"], _TEXT)
            return len(self.foreign) > before[3] and not self.mostly_text
        if fault.code == "not_counts":
            self.foreign |= fault.fields["roles"]
        elif fault.code == "unlabelled_column":
            self.foreign |= dict.fromkeys(fault.fields["columns"], _NAMELESS)
            self.questions.append(fault)
        elif fault.code == "negative_cell":
            self.misprint = self.misprint or fault
            self.foreign[fault.fields["place"].fields["column"]] = _NAMELESS
            self.questions.append(fault)
        else:
            self._nameless_rows |= fault.code == "unlabelled_row"
            self.totals = "drop" if fault.code == "false_total" else self.totals
            self.file = remedied(self.file, fault)
            if self.file == before[0] and fault.code == "not_a_count" and len(fault.fields["cells"]) < 10:
                self.misprint, self.file = fault, with_gaps(self.file, fault.fields["cells"])
            if before[:3] != (self.file, self.totals, self._nameless_rows):
                self.questions.append(fault)
        return before != (self.file, self.totals, self._nameless_rows, len(self.foreign))

    def _descriptors(self, cells: Cells) -> dict[Hashable, LineRole]:
        """The columns of numbers that count nothing."""
        if is_sparse(cells.values) or not 2 < cells.values.shape[1] <= MOST_LINES or cells.columns.dtype.kind != "O":
            return {}
        labels, values = cells.columns.tolist(), np.nan_to_num(np.asarray(cells.values, float))
        negative = np.flatnonzero((values < 0).sum(axis=0) > 1).tolist()
        rows = np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).astype(int)
        columns = values[[at for at in rows.tolist() if not is_named(str(cells.rows[at]))] or rows].T
        roles = descriptive_columns(list(map(str, labels)), columns)
        roles |= dict.fromkeys(negative, LineRole("number", Note("holds_negatives")))
        found = {labels[at]: role for at, role in roles.items()}
        listed = [name for name in self.order if name in cells.columns or name in self.foreign]
        if [name for name in listed if name not in self.foreign] != labels[-(len(listed) - len(self.foreign)) :]:
            listed = [*self.foreign, *labels]
        in_list = set(listed)
        order = [name for name in labels if name not in in_list] + listed
        self.order = order if len(order) >= len(self.order) else self.order
        placed = pd.DataFrame(columns, labels).reindex(order, fill_value=0).to_numpy()
        known = np.array([name in found or name in self.foreign for name in order])
        roles = outside_the_block(list(map(str, order)), placed, known)
        found |= {order[at]: role for at, role in roles.items()}
        return found if len(found) < len(labels) - 1 else {}

    @cached_property
    def lines(self) -> Lines | None:
        """The same sheet as records."""
        with suppress(InputError):
            return open_records(replace(for_records(with_its_sheet(self.file)), case="keep"), whole=True).held
        return None

    def _choose_labels(self) -> None:
        """Where the first column repeats or holds counts, other columns may tell the rows apart."""
        unclear = [own for own in self.questions if own.code == "counts_for_labels" or own.fields.get("noun") == "row"]
        assert self.table is not None
        numbered = np.mean([str(label).isdecimal() for label in self.table.table.rows[:100]]) > 0.8
        if (
            not (unclear or (numbered and self.texts))
            or self.lines is None
            or self.lines.batch.label_column is not None
        ):
            return
        corner = [] if self.file.labels is False else self.lines.batch.names[:1]
        for labels in self._candidates(corner, bool(unclear)):
            foreign = dict.fromkeys(corner, LineRole("text", Note("labels_repeat"))) | self.foreign
            trial = replace(self, foreign={name: own for name, own in foreign.items() if name not in labels})
            columns_repeat = not all(self.table.whole.columns.isin(self.lines.batch.names))
            trial.file = replace(self.file, labels=labels, repeats=self.file.repeats if columns_repeat else "ask")
            with suppress(InputError):
                trial._read()
                self.file, self.foreign, self.table = trial.file, trial.foreign, trial.table
                self.order = [name for name in corner if name not in self.order] + self.order
                if labels != corner:
                    self.questions = [own for own in self.questions if own not in unclear]
                    self.questions.insert(0, Note("other_labels", columns=labels))
            return

    def _candidates(self, corner: list[Hashable], needed: bool) -> Iterator[list[Hashable]]:
        """One column, best of all of text; or else the first two or three together."""
        assert self.lines is not None
        lines, names = self.lines, self.lines.batch.names
        known = [name for name in names if name in corner or name in self.foreign][:30]
        frame = pd.DataFrame({name: lines[name].series.array for name in known}).dropna(how="all")
        keys = [name for name in known if frame[name].nunique() > 1 and frame[name].dtype.kind != "f"]
        whole = [name for name in keys if frame[name].notna().all()]
        words = [name for name in whole if frame[name].dtype.kind not in "iu"]
        numbers = sorted(whole, key=lambda name: not (LABEL.fullmatch(str(name)) or "number" in str(name).lower()))
        several = [own[:count] for own in (whole, keys) for count in (2, 3) if len(own) >= count]
        choices = [[name] for name in words] + ([[name] for name in numbers] + several) * needed
        return (own for own in choices if not frame[own].duplicated().any())

    def faults(self) -> list[Note]:
        """All that stands between the file and a table."""
        text = [name for name in self.in_order(self.foreign) if self.foreign[name].kind == "text"]
        numbers = {name: self.foreign[name] for name in self.in_order(self.foreign) if name not in text}
        numbers = {name: role for name, role in numbers.items() if role is not _NAMELESS}
        faults = [Note("text_column", place=None, columns=text, among=self.order)] * bool(text)
        return faults + ([not_counts(numbers)] if numbers else []) + self.questions

    def is_possible(self) -> bool:
        """Whether enough columns are left for a table, and they are no answers."""
        if self.misprint or self.table is None or any(note.code == "answer_codes" for note in self.table.notes):
            return False
        return self.table.table.shape[1] > max(2, len(self.foreign) / 2)

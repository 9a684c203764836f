"""A sheet as figures among words: which rows are headers, which are figures, and where each table ends."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from chimap.engine import Matrix
from chimap.files.layout import is_footnote
from chimap.files.levels import tidy_all
from chimap.files.numerals import decimal_mark, in_sequence, matches, read_numbers
from chimap.files.sheet import Sheet
from chimap.roles import names

_NIL = r"^([-–—.*:]|\*\*|\.\.\.?|NA)$"
_LETTERS = r"[(\[]?[A-Za-z][A-Za-z/,]*( [A-Z/,]+)*[)\]]?"
_MARKED = rf"^([0-9][0-9.,]*)( ?%)?( \(?[0-9.,]+ ?%\)?)? ?([*↑↓▲▼]+|{_LETTERS})?$"
"""A figure; the percentage that it makes; and the columns from which it differs, or other marks of significance."""
_NUMBERED = re.compile(r"(table|tabelle|tableau|tabla|tabela|cuadro) [0-9]", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SheetTable:
    """One of the tables of a sheet. Rows are positions in the sheet."""

    titles: list[str]
    header: list[int]
    rows: list[int]
    headings: dict[int, str]
    """The heading just above a row."""

    @property
    def title(self) -> str:
        return " ".join(self.titles)


def are_letters(cells: Iterable[str]) -> bool:
    """Whether cells hold only the letters or stars of significance tests, and no words."""
    return all(
        re.fullmatch(rf"[-*]*|{_LETTERS}\**", own) and not re.search("[A-Z][a-z]{2}|[a-z]{4}", own) for own in cells
    )


@dataclass(frozen=True, eq=False)
class Figures:
    sheet: Sheet
    texts: Matrix
    """Tidy, and with the figures bare of their marks."""
    numbers: Matrix
    """NaN where a cell is no figure, and in the stub."""
    signed: Matrix
    """Which figures have a per cent sign."""
    nil: Matrix
    """Which cells hold a dash or the like."""
    marked: Matrix
    """Which figures had marks."""
    stub: int
    """How many columns stand to the left of the figures."""

    @classmethod
    def of(cls, sheet: Sheet) -> Figures | None:
        """None for a sheet that has no block of figures."""
        shape = len(sheet.rows), max(map(len, sheet.rows), default=0)
        padded = [cell for row in sheet.rows for cell in (*row, *[""] * (shape[1] - len(row)))]
        cells = tidy_all(pa.array(padded, pa.string()))
        texts = np.array(cells.to_pylist(), object).reshape(shape)
        plain, nil = matches(cells).reshape(shape), matches(cells, _NIL).reshape(shape)
        if shape[1] > 3 and _are_line_codes(texts[:, 0], texts[:, 1], np.asarray(plain.any(axis=1))):
            texts[:, 0] = ""
        marked = matches(cells, _MARKED).reshape(shape) & ~plain
        words = (texts != "") & ~(plain | marked | nil)
        rows = (plain | marked).sum(axis=1) > np.maximum(1, words.sum(axis=1) / 2)
        if rows.sum() < 2 or not (stub := _stub(texts[rows], words[rows], (plain | marked | nil)[rows])):
            return None
        marked[:, :stub] = marked[~rows] = plain[:, :stub] = nil[:, :stub] = False
        if not _are_marks(texts[marked], shape[1] - stub):
            marked[:] = False
        texts[marked] = [re.sub(_MARKED, r"\1\2", cell) for cell in texts[marked]]
        figures, numbers = pa.array(texts[plain | marked], pa.string()), np.full(shape, np.nan)
        numbers[plain | marked] = read_numbers(figures, decimal_mark(figures)[0] or sheet.decimal or ".")
        signed = np.zeros(shape, bool)
        signed[plain | marked] = matches(figures, "%$")
        return cls(sheet, texts, numbers, signed, nil, marked, stub)

    def labels(self, row: int) -> list[str]:
        """What the stub holds."""
        return [cell for cell in self.texts[row, : self.stub] if cell]

    def label(self, row: int) -> str:
        return "".join(self.labels(row)[-1:])

    def is_base(self, row: int) -> bool:
        return bool(names.SURE_BASE.fullmatch(self.label(row)) or names.BASE.fullmatch(self.label(row)))

    def are_shares(self, row: int) -> bool:
        """Whether a row holds percentages, or fractions of 1."""
        return bool(self.signed[row].any() or not (abs(self.numbers[row]) > 1).any())

    @cached_property
    def _kinds(self) -> dict[int, str]:
        """Of each row that is not blank: "figures", "header", "letters" or "heading"."""
        # A column of remarks beside the figures says nothing of its rows.
        figured = (~np.isnan(self.numbers)).any(axis=0)
        cells = self.texts[:, figured]
        filled, counts = (cells != "").sum(axis=1), (~np.isnan(self.numbers) | self.nil)[:, figured].sum(axis=1)
        kinds = {}
        for row in np.flatnonzero((self.texts[:, : self.stub] != "").any(axis=1) | (filled > 0)).tolist():
            figures = 2 * counts[row] >= filled[row] and (counts[row] > 1 or self.labels(row))
            kinds[row] = "heading" if not filled[row] else "figures" if figures else "header"
        start = next((row for row, kind in kinds.items() if kind == "figures"), len(cells))
        for above, row, below in zip([-1, *kinds], kinds, [*list(kinds)[1:], -1], strict=False):
            upper, lower = kinds.get(above), kinds.get(below)
            if kinds[row] == "header" and row > start and self._holds_signs(row, above, cells[row]):
                kinds[row] = "figures"
            elif kinds[row] == "header" and upper in ("figures", "letters"):
                unnamed = self.labels(row) in ([], self.labels(above)) or names.OTHER_CELLS.fullmatch(self.label(row))
                if unnamed and are_letters(cells[row]) and (self._follows(row, above) or lower != "figures"):
                    kinds[row] = "letters"
            elif kinds[row] == "figures" and self._names_columns(row, above, upper, lower):
                kinds[row] = "header"
        return kinds

    def _holds_signs(self, row: int, above: int, cells: Matrix) -> bool:
        """Whether a row of its own has a sign, such as x for a find, where the others have figures."""
        signs = set(cells.tolist()) - {""}
        named = self.labels(row) not in ([], self.labels(above)) and not names.OTHER_CELLS.fullmatch(self.label(row))
        return (
            named and len(signs) < min(3, len(cells)) and max(map(len, signs)) < 4 and not is_footnote(self._line(row))
        )

    def _follows(self, row: int, above: int) -> bool:
        return row == above + 1 and self.sheet.lines[row] == self.sheet.lines[above] + 1

    def _names_columns(self, row: int, above: int, upper: str | None, lower: str | None) -> bool:
        """Whether a row of numerals holds years or ratings that name the columns."""
        numbers = self.numbers[row][~np.isnan(self.numbers[row])]
        if not in_sequence(numbers) or self.signed[row].any():
            return False
        if upper == "header":
            return bool(lower == "header" or np.count_nonzero(self.texts[above, self.stub :]) < len(numbers))
        if upper == "figures":
            return bool(not self._follows(row, above) and numbers.min() >= 1800)
        return bool(upper is None or numbers.min() >= 1800 or not self.labels(row))

    @cached_property
    def tables(self) -> list[SheetTable]:
        """A table with no header of its own shares that of the one before."""
        tables: list[SheetTable] = []
        header, titles, fresh = list[int](), list[str](), False
        for row, kind in self._kinds.items():
            if kind == "heading":
                titles.append(self._line(row))
            elif kind == "header":
                if not (fresh and self._follows(row, header[-1])):
                    titles += [self._line(own) for own in header if fresh]
                    header = []
                header, fresh = [*header, row], True
            elif kind == "figures":
                if not tables or fresh or self._ends(tables[-1], row, titles):
                    own = [title for title in titles if not is_footnote(title)] or self.labels(row)[:-1]
                    tables.append(SheetTable(own, header, [], {}))
                tables[-1].rows.append(row)
                tables[-1].headings.update({row: titles[-1]} if titles else {})
                titles, fresh = [], False
        if tables and not tables[0].header and (bases := list(filter(self.is_base, tables[0].rows))):
            # Bases that stand once, above all the tables, are those of each.
            bare = [
                own
                for own in tables[1:]
                if not any(map(self.is_base, own.rows)) and all(map(self.are_shares, own.rows))
            ]
            tables = [replace(own, rows=bases + own.rows) if own in bare else own for own in tables[1:]]
        tables = [own for own in tables if len(own.rows) > 1 or (own.header and self.is_base(own.rows[0]))]
        return tables if 2 * sum(map(self._is_sound, tables)) > len(tables) else []

    def _is_sound(self, table: SheetTable) -> bool:
        """Records that mix words and codes also fall into pieces, but those are not all figures under a header."""
        others = (np.isnan(self.numbers[table.rows]) & ~self.nil[table.rows])[:, self.stub :]
        words = [
            cell for cell in self.texts[table.rows, self.stub :][others] if cell != "+" and not are_letters([cell])
        ]
        return 0 < len(table.header) < 6 and 5 * len(words) < others.size and all(map(self.labels, table.rows[:1]))

    def _line(self, row: int) -> str:
        return " ".join(filter(None, self.texts[row]))

    def _ends(self, table: SheetTable, row: int, titles: list[str]) -> bool:
        """A table ends where a base comes again, at a numbered title, or at a heading after percentages."""
        first = table.rows[0]
        if self.is_base(row) and (self.label(row) == self.label(first) or (titles and self.is_base(first))):
            return True
        if any(map(_NUMBERED.match, titles)):
            return True
        if not titles or not all(map(self.are_shares, table.rows)):
            return False
        sums = np.nansum(self.numbers[table.rows], axis=0) / (100 if self.signed[first].any() else 1)
        return bool(sums.any() and (table.headings or abs(np.median(sums[sums > 0]) - 1) < 0.03))


def _are_line_codes(first: Matrix, second: Matrix, figured: Matrix) -> bool:
    """Whether a first column only says what kind of line each is, as PRC and RTV0 do beside the labels."""
    codes = first[first != ""].tolist()
    if not codes or not all(re.fullmatch("[A-Z]{2,4}[0-9]?", own) for own in set(codes)):
        return False
    return len(set(codes)) < len(codes) - 1 and bool(((first != "") & (second == "") & figured).any())


def _stub(texts: Matrix, words: Matrix, figures: Matrix) -> int:
    """The stub ends at its last column of words before most of the figures. Without any, it is one column wide."""
    worded = words.sum(axis=0) > figures.sum(axis=0)
    dense = np.flatnonzero((figures.mean(axis=0) > 0.5) & ~worded)
    if len(dense) < 2:
        return 0
    before = np.flatnonzero(worded[: dense[min(2, len(dense) - 2)]])
    years = np.mean([bool(re.fullmatch("(19|20)[0-9]{2}", cell)) for cell in texts[:, dense[0]]])
    if len(before) and years > 0.6 and len(set(texts[:, dense[0]])) < len(texts) / 2:
        return 1 + int(max(before[-1], dense[0]))
    return 1 + int(max((at for at in before if at < dense[0] or not are_letters(texts[:, at])), default=dense[0]))


def _are_marks(cells: Matrix, columns: int) -> bool:
    """Letters of significance are those of the columns, and vary or follow per cent signs. Units such as kg do not."""
    letters = {re.sub(r"[^A-Za-z]", "", cell) for cell in cells}
    if len(cells) < 2 or max("".join(letters).upper(), default="A") >= chr(ord("A") + columns):
        return False
    return len(letters) > 1 or all(re.search("[%*↑↓▲▼A-Z]", cell) for cell in cells)

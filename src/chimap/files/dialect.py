"""How the lines of a text file divide into cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from chimap.errors import InputError
from chimap.files.blocks import LINE_LIMIT
from chimap.files.layout import Row, usual_width
from chimap.files.levels import tidy
from chimap.files.numerals import is_numeral

csv.field_size_limit(max(csv.field_size_limit(), LINE_LIMIT))
_RULE = re.compile(r"[-=_+| ]*(---|===)[-=_+| ]*|```\w*")


def _by_spaces(line: str) -> Row:
    return [quoted or bare for quoted, bare in re.findall(r'"((?:[^"\\]|\\.)*)"|([^ \t]+)', line)]


def _by_gaps(line: str) -> Row:
    return [cell.strip('"') for cell in re.split(r"[ \t]{2,}|\t", line)]


def _by_label(line: str) -> Row:
    """A label of several words, and then cells that may be one space apart, as R prints them."""
    label = re.match(r"(.+?)(?:  | (?=[-+]?[0-9.,]+( +[-+]?[0-9.,]+)*$))", line)
    words = _by_spaces(line)
    if label is None or not is_numeral(words[-1]):
        return words
    return [label[1], *_by_spaces(line[label.end() :])]


@dataclass(frozen=True)
class Dialect:
    """A delimiter, or for aligned text a way to split a line."""

    delimiter: str
    aligned: Callable[[str], Row] | None = None
    padded: bool = False
    """Whether a space comes between a delimiter and an opening quote."""

    @property
    def decimal(self) -> str | None:
        """The decimal mark that the delimiter implies."""
        return "." if self.delimiter == "," else None

    def rows(self, text: str, name: str, first: int = 1) -> Iterator[tuple[int, Row]]:
        """The number and the cells of each line that is not blank."""
        lines = io.StringIO(text, newline="")
        if self.aligned:
            for number, line in enumerate(map(str.strip, lines), first):
                if line and not _RULE.fullmatch(line):
                    yield number, self.aligned(line)
            return
        # A quote that never closes would swallow the rest of the file, and this last blank line with it.
        reader = csv.reader(chain(lines, ["\n"]), delimiter=self.delimiter, skipinitialspace=self.padded)
        number, last, row = first, first, []
        try:
            for row in reader:
                if len(row) > 1 or (row and tidy(row[0]) and not _RULE.fullmatch(row[0])):
                    yield number, row
                last, number = number, first + reader.line_num
        except csv.Error:
            last, row = number, [""]
        if row:
            raise InputError("open_quote", source=name, line=last)

    def sample(self, head: str) -> list[tuple[int, Row]]:
        """The tidied rows of the start of a file, which may end in mid-quote."""
        numbered = []
        with suppress(InputError):  # If the quote really is never closed, reading the body says so.
            for number, row in self.rows(head, ""):
                numbered.append((number, [tidy(cell) for cell in row]))
        return numbered

    def head_rows(self, head: str) -> list[tuple[int, Row]]:
        """The sample, with each title kept in one piece although it holds delimiters."""
        numbered = [(number, row) for number, row in self.sample(head) if not row[0].lower().startswith("sep=")]
        lines = io.StringIO(head, newline="").readlines()
        rows = [row for _, row in numbered]
        width = usual_width(rows)
        counts = next((at for at, row in enumerate(rows) if _holds_counts(row, width)), 0)
        spaced = sum(self._is_prose(lines[number - 1]) for number, _ in numbered) > len(numbered) * 0.7
        for at, (number, row) in enumerate(numbered[:-2]):
            line = lines[number - 1]
            apart = numbered[at + 1][0] > number + 1 and numbered[at + 2][0] == numbered[at + 1][0] + 1
            apart = apart and not any(map(is_numeral, rows[at + 1][1:2]))
            if self.aligned:
                above = any(_could_head(later, width) for later in rows[at + 1 : counts])
                title = len(row) not in (width - 1, width) or len(row) == 1 or above or apart
            else:
                prose = self._is_prose(line) and not spaced and (len(row) != width or apart)
                title = len(row) == 1 or prose or (line.startswith("# ") and len(row) != width)
            if not title:
                break
            # R prints the name of the column variable indented, on a line of its own.
            numbered[at] = number, ["", tidy(line)] if self.aligned and line[0] == " " else [tidy(line)]
        return numbered

    def _is_prose(self, line: str) -> bool:
        return 0 < line.count(self.delimiter + " ") == line.count(self.delimiter)


def _holds_counts(row: Row, width: int) -> bool:
    return len(row) == width > 1 and all(map(is_numeral, row[1:]))


def _could_head(row: Row, width: int) -> bool:
    return len(row) >= max(width - 1, 2) and (is_numeral(row[0]) or not _holds_counts(row, len(row)))


def find_dialect(head: str, delimiter: str | None) -> Dialect:
    """The dialect of the start of a file, with the delimiter that the user or a `sep=` line gives, if any."""
    if delimiter is None and (hint := re.match(r'"?sep=(.)', head, re.IGNORECASE)):
        delimiter = hint[1]
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is not None and not (len(delimiter) == 1 and delimiter.isascii() and delimiter not in '"\r\n\0'):
        raise InputError("bad_delimiter", delimiter=delimiter)
    if delimiter not in (None, " "):
        return _delimited(head, delimiter)
    rivals = [Dialect(" ", split) for split in (_by_gaps, _by_spaces, _by_label)]
    if delimiter is None:
        best = _best_delimited(head)
        fitting = _fitting(best, head)
        # Commas in aligned text, between thousands or before decimals, leave cells that hold several numbers.
        crowded = any(re.search(r"[0-9] +[0-9]", cell) for _, row in fitting[:20] for cell in row[:50])
        if len(fitting) > 1 and not (crowded and best.delimiter == "," and ',"' not in head):
            return best
        if not re.search(r'  |" | [0-9]', head):
            return best  # One column, of answers that have several words.
        rivals = [best, *(rival for rival in rivals if len(_fitting(rival, head)) > head.count("\n") // 3)]
    return max(rivals, key=lambda dialect: _merit(dialect, head))


def _best_delimited(head: str) -> Dialect:
    """Titles and footnotes mislead a sniffer, so it only chooses among the delimiters that fit the most lines."""
    fits = {mark: len(_fitting(_delimited(head, mark), head)) for mark in ",;\t|" if mark in head} or {",": 0}
    tied = [mark for mark in fits if fits[mark] == max(fits.values())]
    if len(tied) > 1:
        import clevercsv

        sample = "\n".join(line[:500] for line in head.replace("\0", "").splitlines()[:60])
        if (sniffed := clevercsv.Detector().detect(sample, delimiters=tied)) and sniffed.delimiter:
            return _delimited(head, sniffed.delimiter)
    return _delimited(head, tied[0])


def _delimited(head: str, delimiter: str) -> Dialect:
    return Dialect(delimiter, padded=f'{delimiter} "' in head.replace(f'{delimiter} ""', ""))


def _fitting(dialect: Dialect, head: str) -> list[tuple[int, Row]]:
    """The rows of the usual width, and a header one cell short before them."""
    numbered = [(number, row) for number, row in dialect.sample(head) if len(row) > 1]
    width = usual_width([row for _, row in numbered])
    first = next((at for at, (_, row) in enumerate(numbered) if len(row) == width), 0)
    return [line for at, line in enumerate(numbered) if len(line[1]) == width - (at == first - 1)]


def _merit(dialect: Dialect, head: str) -> tuple[int, bool]:
    """How many rows fit; and whether the header is one cell short just when it is indented past the labels."""
    if len(fitting := _fitting(dialect, head)) < 2 or not dialect.aligned or "  " not in head:
        return len(fitting), True
    (number, header), (_, row) = fitting[:2]
    line = io.StringIO(head, newline="").readlines()[number - 1]
    return len(fitting), (len(header) < len(row)) == (len(line) - len(line.lstrip()) >= len(row[0]))

"""Sections of sentences and grids, and how they print in a terminal and in a notebook."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Literal, Self, TypeAlias

from chimap.notes import Note, Spelling
from chimap.wording import for_console, printable

Topic: TypeAlias = Literal["about", "reading", "test", "dimensions", "points", "notes"]

WIDTH = 100


@dataclass(frozen=True)
class Grid:
    """A table whose cells are already text. The first column holds the labels."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    breaks: Sequence[int] = ()
    """The columns that start a new group."""
    left: Sequence[int] = (0,)
    """The columns that are aligned to the left."""


@dataclass(frozen=True)
class Section:
    """A heading, then paragraphs, a grid and a footnote, any of which may be absent."""

    topic: Topic
    title: str = ""
    paragraphs: Sequence[str] = ()
    grid: Grid | None = None
    footnote: str = ""
    bullets: bool = False
    private: bool = False
    """Whether it tells of single rows, and so goes only where they may."""
    verbatim: bool = False
    """Whether its paragraphs are to be copied, and so must not be wrapped."""

    @classmethod
    def of_notes(cls, notes: Sequence[str]) -> list[Self]:
        return [cls("notes", "Notes", notes, bullets=True)] if notes else []

    def worded(self, spelling: Spelling) -> Self:
        """With a shell's own names for the options that it mentions."""
        return self._with_notes(lambda note: note.worded(spelling))

    def for_reader(self) -> Self:
        """With no advice on options."""
        return self._with_notes(Note.for_reader)

    def _with_notes(self, words: Callable[[Note], str]) -> Self:
        *paragraphs, footnote = (
            words(own) if isinstance(own, Note) else own for own in (*self.paragraphs, self.footnote)
        )
        return replace(self, paragraphs=paragraphs, footnote=footnote)


class Summary(str):
    """The text of a summary, which shows as HTML in a notebook."""

    sections: tuple[Section, ...]

    def __new__(cls, sections: Sequence[Section]) -> Self:
        summary = super().__new__(cls, "\n\n".join(map(_text, sections)))
        summary.sections = tuple(sections)
        return summary

    def __getnewargs__(self) -> tuple[tuple[Section, ...]]:  # type: ignore[override]
        return (self.sections,)

    def __str__(self) -> str:
        return for_console(str.__str__(self))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # The classes keep notebooks from reading "$5 to $10" as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html, self.sections))}</div>'


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in cell)


def _wrapped(paragraph: str, bullet: bool = False) -> str:
    indents = {"initial_indent": "- ", "subsequent_indent": "  "} if bullet else {}
    return textwrap.fill(printable(paragraph), WIDTH, break_long_words=False, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def _text(section: Section) -> str:
    lines = [printable(section.title)] if section.title else []
    lines += [printable(own) if section.verbatim else _wrapped(own, section.bullets) for own in section.paragraphs]
    if grid := section.grid:
        rows = [list(map(printable, row)) for row in (grid.header, *grid.rows)]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            line = ""
            for at, (cell, width) in enumerate(zip(row, widths, strict=True)):
                gap = " " * (width - _width(cell))
                line += (" | " if at in grid.breaks else "  ") + (cell + gap if at in grid.left else gap + cell)
            lines.append(line.rstrip())
    return "\n".join([*lines, _wrapped(section.footnote)] if section.footnote else lines)


def _html(section: Section) -> str:
    parts = [f"<h4>{escape(section.title)}</h4>"] if section.title else []
    tag = "li" if section.bullets else "p"
    paragraphs = "".join(f"<{tag}>{escape(paragraph)}</{tag}>" for paragraph in section.paragraphs)
    parts.append(f"<ul>{paragraphs}</ul>" if section.bullets else paragraphs)
    if grid := section.grid:

        def line(row: Sequence[str], tag: str) -> str:
            styles = (
                f"text-align:{'left' if at in grid.left else 'right'}"
                + ";border-left:1px solid #bbb" * (at in grid.breaks)
                for at in range(len(row))
            )
            cells = (f'<{tag} style="{style}">{escape(cell)}</{tag}>' for style, cell in zip(styles, row, strict=True))
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line(row, "td") for row in grid.rows)
        parts.append(f"<table><thead>{line(grid.header, 'th')}</thead><tbody>{body}</tbody></table>")
    if section.footnote:
        parts.append(f"<p><small>{escape(section.footnote)}</small></p>")
    return "".join(parts)


def without_private(sections: Iterable[Section]) -> list[Section]:
    """Less those that tell of single rows, with a note that says so, and with no row named in the other notes."""
    kept, withheld = [], []
    for section in sections:
        if section.private:
            withheld.append(section.title)
        else:
            paragraphs = [own.anonymous() if isinstance(own, Note) else own for own in section.paragraphs]
            kept.append(replace(section, paragraphs=paragraphs))
    return kept + Section.of_notes([Note("sections_withheld", titles=withheld)] if withheld else [])

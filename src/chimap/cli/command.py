"""What every command shares: help in sections, notes on standard error, and one message for bad input."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from chimap.errors import ChimapWarning, ConvergenceError, InputError
from chimap.files.output import Terminated, unwinding_on_sigterm
from chimap.layout import Section, Summary
from chimap.methods import METHODS
from chimap.notes import Note
from chimap.wording import for_console, printable

_PHRASES = {
    "individuals=True": "--individuals", "project_rows": "chimap project", "write_rows": "-o FILE.parquet",
    "na=[]": "--no-na", "header=True": "--header", "header=False": "--no-header", "table": "--table",
    "labels=False": "--no-labels", "transpose=True": "--transpose",
    "value_labels=False": "--no-value-labels", "weighted=False": "--unweighted", "percentages=True": "--percentages",
}  # fmt: skip


class Command(click.Command):
    """Passes on only the options that were given, so that every default is the library's."""

    def __init__(
        self,
        name: str,
        about: str,
        run: Callable[..., None],
        files: Sequence[str],
        sections: Mapping[str, Sequence[click.Option]],
        optional: Sequence[str] = (),
    ) -> None:
        arguments = [
            click.Argument(
                [file],
                nargs=-1 if file == "tables" else 1,
                required=file not in optional,
                type=click.Path(allow_dash=True, readable=False),
            )
            for file in files
        ]
        options = [option for section in sections.values() for option in section]
        super().__init__(name, callback=run, params=[*arguments, *options], help=about)
        self.sections = sections
        self.flags = {option.name: option.opts[-1] for option in options}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.sections.items():
            if options:
                with formatter.section(title):
                    formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])

    def spelling(self, term: str) -> str:
        """What this command calls an argument or a function of the library."""
        if term in METHODS or term in ("crosstab", "inspect"):
            return f"chimap {term}"
        return _PHRASES.get(term) or self.flags.get(term, term)

    def _said(self, note: Note) -> str:
        return "\n".join(map(printable, note.worded(self.spelling).splitlines()))

    def echo(self, sections: Sequence[Section]) -> None:
        """Print a summary."""
        # Notes have gone to standard error, and one terminal need not show them twice.
        seen = sys.stdout.isatty() and sys.stderr.isatty()
        echo(str(Summary([own.worded(self.spelling) for own in sections if not (seen and own.topic == "notes")])))

    def invoke(self, ctx: click.Context) -> object:
        ctx.params = {name: value for name, value in ctx.params.items() if value is not None and value != ()}
        usual, said = warnings.showwarning, set()

        def show(message: Warning | str, *rest: Any) -> None:
            if not isinstance(message, ChimapWarning):
                usual(message, *rest)
            elif message.note not in said:
                said.add(message.note)
                click.echo(f"Note: {self._said(message.note)}", err=True)

        with warnings.catch_warnings(action="always", category=ChimapWarning), unwinding_on_sigterm():
            warnings.showwarning = show  # type: ignore[assignment]
            try:
                return super().invoke(ctx)
            except (InputError, ConvergenceError) as error:
                raise click.ClickException(self._said(error.note)) from error
            except MemoryError as error:
                raise click.ClickException(Note("out_of_memory")) from error
            except Terminated:
                click.echo(Note("terminated"), err=True)
                raise


def echo(words: str) -> None:
    """Print to standard output, which may be a file on a full disk."""
    try:
        click.echo(for_console(words))
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError("cannot_print", reason=error.strerror) from error

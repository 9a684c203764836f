"""What every command shares: help in sections, notes on standard error, and one message for bad input."""

from __future__ import annotations

import io
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from chimap.cli.options import Option
from chimap.errors import ChimapWarning, ConvergenceError, InputError
from chimap.wording import printable


class Command(click.Command):
    """Passes on only the options that were given, so that every default is the library's."""

    sections: Mapping[str, Sequence[click.Parameter]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.sections.items():
            with formatter.section(title):
                formatter.write_dl([record for option in options if (record := option.get_help_record(ctx))])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            given = self.make_parser(ctx).parse_args(list(args))[2]
            for option in given:
                if not option.multiple and given.count(option) > 1:
                    raise click.UsageError(f"{option.opts[-1]} takes one value, and was given more than once.", ctx)
        return super().parse_args(ctx, args)

    def _for_a_shell(self, message: object) -> str:
        """A message of the library's, with flags in place of the names of arguments."""
        flags = {option.name: option.opts[-1] for option in self.params if option.name and "_" in option.name}
        flags |= {"individuals=True": "--individuals", "project_rows": "chimap project"}
        named = re.sub(r"(?<![\w'/.-])\w+(=True)?(?![\w'])", lambda word: flags.get(word[0], word[0]), str(message))
        return "\n".join(map(printable, named.splitlines()))

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params = {
            name: value
            for name, value in ctx.params.items()
            if value is not None and value is not False and value != ()
        }
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with warnings.catch_warnings():
            usual = warnings.showwarning

            def show(message: Any, category: type[Warning], *where: Any) -> None:
                if issubclass(category, ChimapWarning):
                    click.echo(f"Note: {self._for_a_shell(message)}", err=True)
                else:
                    usual(message, category, *where)

            warnings.simplefilter("always", ChimapWarning)
            warnings.showwarning = show  # type: ignore[assignment]
            try:
                return super().invoke(ctx)
            except (InputError, ConvergenceError) as error:
                raise click.ClickException(self._for_a_shell(error)) from error
            except MemoryError as error:
                raise click.ClickException("There is not enough memory. Ask for fewer dimensions.") from error


def command(
    group: click.Group, *arguments: str, **sections: Sequence[Option]
) -> Callable[[Callable[..., None]], Command]:
    """Add a command whose arguments are files, and whose options come in titled sections."""

    def add(run: Callable[..., None]) -> Command:
        made = Command(run.__name__, callback=run, help=run.__doc__)
        made.params += [click.Argument([name], type=click.Path(allow_dash=True, readable=False)) for name in arguments]
        grouped = {}
        for title, options in sections.items():
            start = len(made.params)
            for option in options:
                option(made)
            grouped[title.replace("_", " ")] = made.params[start:]
        made.sections = grouped
        group.add_command(made)
        return made

    return add

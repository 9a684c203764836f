"""The group of commands. Numerical libraries load only once one of them is named."""

import atexit
import gc
import os
from typing import Any

import click

import chimap
from chimap.methods import METHODS

OTHERS = {
    "app": "Make a map without programming, on a page in your browser.",
    "inspect": "Show what a file holds, and the command that fits it.",
    "independence": "Test whether the rows and columns of a table are independent.",
    "crosstab": "Count cases by two variables, or show how a table is read.",
    "show": "Summarise, draw or export a saved model.",
    "project": "Place new rows or individuals with a saved model.",
}


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        """On Windows, click would expand a quoted glob, and the wildcards in labels."""
        options["windows_expand_args"] = False
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*METHODS, *OTHERS]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([*METHODS.items(), *OTHERS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "app":
            from chimap.cli.app import app_command

            return app_command(OTHERS[cmd_name])
        from chimap.cli.commands import command_named

        return command_named(cmd_name, (METHODS | OTHERS).get(cmd_name, ""))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(chimap.__version__, prog_name="chimap")
def main() -> None:
    """Correspondence analysis: from a table of counts, or a survey, to a map of its associations.

    \b
      chimap app
      chimap inspect data.xlsx
      chimap ca table.csv -o report.html
      chimap mca survey.csv --weights weight -o map.png

    Files may be CSV or other text, workbooks, Parquet, Feather, SPSS or Stata; - is standard input.
    """


def run() -> None:
    """As a process of its own, which spends much of its short life loading and unloading libraries."""
    gc.set_threshold(500_000)
    # Idle BLAS threads would otherwise spin for a tenth of a second once NumPy is loaded.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Exit handlers run last first. After all the others, a run that went well leaves its memory to the system.
    went_well: list[bool] = []
    atexit.register(lambda: any(went_well) and os._exit(0))
    try:
        main(prog_name="chimap")
    except SystemExit as end:
        went_well.append(not end.code)
        raise

"""The options of the command line, under the library's names, in groups that commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

Option = Callable[[Any], Any]

SCALINGS = ("symmetric", "rowprincipal", "colprincipal", "symbiplot", "rowgab", "colgab", "rowgreen", "colgreen")


def one(name: str, metavar: str, text: str, **more: Any) -> Option:
    """An option with one value. If it is not given, the library's default holds."""
    return click.option(name, metavar=metavar, help=text, **more)


def many(name: str, metavar: str, text: str, **more: Any) -> Option:
    """An option that is repeated for each value, since labels may hold any separator."""
    return one(name, metavar, f"{text} Repeat for more.", multiple=True, **more)


def choice(name: str, choices: str, text: str) -> Option:
    """An option with a few values, of which the first is the default."""
    values = choices.split()
    if len(values) > 4:
        return one(
            name, "NAME", f"{text} One of {', '.join(values)}. [default: {values[0]}]", type=click.Choice(values)
        )
    return click.option(name, type=click.Choice(values), help=f"{text} [default: {values[0]}]")


def _components(context: click.Context, option: click.Parameter, value: str | None) -> int | str | None:
    return int(value) if value is not None and value.isdecimal() else value


def _pairs(values: tuple[str, ...], option: click.Parameter) -> list[list[str]]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form {option.metavar}.")
    return [value.split("=", 1) for value in values]


def _passive(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]] | None:
    levels: dict[str, list[str]] = {}
    for variable, level in _pairs(values, option):
        levels.setdefault(variable, []).append(level)
    return levels or None


def _bins(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, Any] | None:
    return {name: int(bins) if bins.isdecimal() else bins.split(",") for name, bins in _pairs(values, option)} or None


N_COMPONENTS = click.option(
    "-n",
    "--n-components",
    metavar="N",
    callback=_components,
    help='Dimensions to keep, or "all". [default: all up to 50, else 10]',
)
TOTALS = choice("--totals", "detect drop keep", "Leave out lines that add up; also those only named so; or neither.")
SAMPLE_SIZE = one("--sample-size", "N", "The number of cases behind cells that are not counts.", type=float)
SUPPLEMENTARY_ROWS = many("--supplementary-rows", "LABEL", "A row to place without letting it shape the map.")
SUPPLEMENTARY_COLUMNS = many("--supplementary-columns", "NAME", "A column to place without letting it shape the map.")
CATEGORICAL = many("--categorical", "VAR", "A column to read as categories, whatever it looks like.")
ROW_LABELS = one("--row-labels", "VAR", "The column that labels the lines.")
UNSEEN = choice("--unseen", "error ignore", "What to do with a level that the analysis never saw.")
MISSING = choice("--missing", "level drop", "Whether a missing answer is a level or drops the line.")
PASSIVE = many("--passive", "VAR=LEVEL", "A category that should not shape the map.", callback=_passive)
BINS = many("--bins", "VAR=BINS", "Classes for a number: age=4 for quartiles, or age=18,30,65,inf.", callback=_bins)
SEED = one("--seed", "N", "Of the random draws. [default: 0]", type=int)
SCHEDULER = one("--scheduler", "ADDRESS", "Read the files on the workers of this Dask scheduler.")

WEIGHTS = [
    one("--counts", "VAR", "The column that says how many cases each line stands for."),
    one("--weights", "VAR", "The column of sampling weights."),
]
VARIABLES = [
    many("--columns", "VAR", "A column to analyse; by default, all."),
    many("--exclude", "VAR", "A column to leave out."),
    ROW_LABELS,
]
LONG = [
    one("--row", "VAR", "For a file of one line per case or per cell: the variable down the side."),
    one("--column", "VAR", "The variable across the top."),
    *WEIGHTS,
    MISSING,
]
READING = [
    one("--sheet", "NAME", "The sheet of a workbook, by name or number."),
    one("--encoding", "NAME", "Such as utf-8 or cp1252. [default: found]"),
    one("--delimiter", "CHAR", "Such as ; or tab or space. [default: found]"),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark. [default: found]"),
    choice("--empty", "missing zero", "What an empty cell of a table means."),
    choice("--case", "detect merge keep", "Whether levels that differ only in letter case are one."),
]
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the summary.")


def outputs(text: str, **more: Any) -> Option:
    """The files to write."""
    return click.option(
        "-o", "--output", "outputs", multiple=True, type=click.Path(), metavar="FILE", help=text, **more
    )


OUTPUT = [
    outputs(
        "Write, by extension: .html report; .png .svg .pdf map; .xlsx .json tables; .parquet .csv coordinates of "
        "the rows; .chimap model. Repeat for more."
    ),
    JSON,
    one("--dims", "A B", "The dimensions of the map and the summary. [default: 1 2]", type=int, nargs=2),
    choice("--scaling", " ".join(SCALINGS), "How rows and columns share the map."),
    choice(
        "--plot",
        "map scree contributions mosaic profiles residuals individuals variables dendrogram",
        "Which picture to write.",
    ),
    one("--color-by", "VAR", "Colour the individuals, or a CCA's sites, by this variable."),
    one("--title", "TEXT", "Of the picture and the report."),
    many("--flip", "DIM", "A dimension to reverse.", type=int),
    one("--max-points", "N", "Cut the summary's tables to the points that matter most. [default: 50]", type=int),
    click.option(
        "--individuals",
        is_flag=True,
        default=None,
        help="Keep the individuals in a saved model, and name them in the report.",
    ),
]
INFERENCE = [
    click.option("--test-dimensions", is_flag=True, help="Test which dimensions are more than noise."),
    one("--bootstrap", "N", "Draw 95% confidence regions from N resamples, such as 1000.", type=int),
    click.option("--influence", is_flag=True, help="Show how far the map turns without each row or column."),
    many("--describe", "DIM", "List what characterises a dimension.", type=int),
    click.option("--associations", is_flag=True, help="Check the map against the table, pair by pair."),
    click.option("--cluster", type=click.Choice(["rows", "columns"]), help="Cluster them by Ward's method."),
    one("--n-clusters", "N", "How many clusters. [default: suggested]", type=int),
    SEED,
]

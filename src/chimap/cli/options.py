"""The options of the command line, under the library's names. Those of a method follow from its signature."""

import inspect
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

import click

from chimap.engine import Components
from chimap.files.formats import TABLE_OPTIONS
from chimap.frames import Weights
from chimap.labels import Labels
from chimap.records.variables import Bins
from chimap.results import Method
from chimap.solutions.display import SCALINGS
from chimap.tables import TOTALS
from chimap.tables.bases import Base

_SHARED = {
    "supplementary_rows": ("LABEL", "A row to place without letting it shape the map."),
    "supplementary_columns": ("NAME", "A column to place without letting it shape the map."),
    "exclude_rows": ("LABEL", "A row to leave out; * stands for any characters."),
    "exclude_columns": ("NAME", "A column to leave out."),
    "totals": ("", "Leave out totals, nets and bases; also a total that does not add up; or nothing."),
    "sample_size": ("N", "The number of cases that all the cells add up to. For ticks, use --base."),
    "columns": ("VAR", "A column to analyse; by default, all."),
    "exclude": ("VAR", "A column to leave out."),
    "categorical": ("VAR", "A column to read as categories, whatever it looks like."),
    "row_labels": ("VAR", "The column that labels the lines."),
    "counts": ("VAR", "The column that says how many cases each line stands for."),
    "weights": ("VAR", "The column of sampling weights."),
    "unit": ("VAR", "The column that says which lines were drawn together, such as a household."),
    "strata": ("VAR", "The column of the strata within which units were drawn."),
    "missing": ("", "What a missing answer is."),
    "unseen": ("", "What to do with a level that the analysis never saw."),
    "passive": ("VAR=LEVEL", "A category that should not shape the map."),
    "groups": ("GROUP=VAR", "A column of a group; * stands for any characters."),
    "within": ("VAR=LEVEL", "Analyse only the class of those who gave this answer."),
    "bins": ("VAR=BINS", "Classes for a number: age=4 for quartiles, or age=18,30,65,inf."),
    "split": ("TEXT", "What separates several answers in a cell, such as ;"),
    "base": ("BASE", "For percentages: the number of people asked, or the label of the line that holds it."),
    "seed": ("N", "Of the random draws. [default: 0]"),
}
"""The value's name and the help, for options that many commands have. Others take the help of their docstring."""


def one(
    name: str, metavar: str = "", about: str = "", convert: Callable[[str], object] | None = None, **more: Any
) -> click.Option:
    """An option with one value. It is declared as repeatable, since click would otherwise keep the last in silence."""

    def only(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> object:
        if len(values) > 1:
            raise click.UsageError(f"{option.opts[-1]} takes one value, and was given more than once.", context)
        return (convert(values[0]) if convert else values[0]) if values else None

    return _option(name, metavar, about, multiple=True, callback=only, **more)


def many(name: str, metavar: str = "", about: str = "", **more: Any) -> click.Option:
    """An option that is repeated for each value, since labels may hold any separator."""
    return _option(name, metavar, about, " Repeat for more.", multiple=True, **more)


def choice(name: str, values: Sequence[str], about: str = "", default: object = None) -> click.Option:
    """An option with a few values."""
    ending = f" One of {', '.join(values)}." * (len(values) > 4) + f" [default: {default or values[0]}]"
    return one(name, "NAME" * (len(values) > 4), (about or _SHARED[name][1]) + ending, type=click.Choice(values))


def flag(name: str, about: str) -> click.Option:
    """An option with no value."""
    return _option(name, "", about, is_flag=True, default=None)


def switch(name: str, flags: str, about: str) -> click.Option:
    """An option that is on, off, or left to the library."""
    return _option(name, "", about, flags=[flags], default=None)


def _option(
    name: str, metavar: str, about: str, ending: str = "", *, flags: Sequence[str] = (), **more: Any
) -> click.Option:
    metavar, about = (metavar, about) if about else _SHARED[name]
    flags = flags or ["--" + name.replace("_", "-")]
    return click.Option([*flags, name], metavar=metavar or None, help=about + ending, **more)


def _pairs(option: click.Parameter, values: tuple[str, ...]) -> list[list[str]]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form {option.metavar}.")
    return [value.split("=", 1) for value in values]


def _lists(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]] | None:
    """The values of NAME=VALUE, gathered by name."""
    levels: dict[str, list[str]] = {}
    for variable, level in _pairs(option, values):
        levels.setdefault(variable, []).append(level)
    return levels or None


def _joined(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | str | None:
    return list(values) if values[1:] else next(iter(values), None)


def _bins(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, object] | None:
    return {name: int(bins) if bins.isdecimal() else bins.split(",") for name, bins in _pairs(option, values)} or None


def _by_label(convert: Callable[[str], object]) -> Callable[..., dict[str, object] | None]:
    """A label may hold an equals sign, so the last one divides."""

    def read(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, object] | None:
        _pairs(option, values)
        return {label: convert(value) for label, _, value in (own.rpartition("=") for own in values)} or None

    return read


def _size(value: str) -> object:
    return tuple(parts) if len(parts := re.split("[x×,]", value.lower().removesuffix("mm"))) > 1 else value


def of_parameter(method: Method, name: str) -> click.Option | None:
    """The option for a parameter of a method, or None if it takes what only Python can give, such as an array."""
    hint, default = method.hint(name), method.parameters[name].default
    described = re.search(rf"^    {name}: (.*(\n {{8}}.*)*)", inspect.getdoc(method.function) or "", re.MULTILINE)
    about = "" if name in _SHARED else " ".join(described[1].replace("`", "").split()) if described else " "
    short: dict[str, Any] = {"flags": ["-n", "--n-components"]} if name == "n_components" else {}
    if hint == Components:
        about = 'Dimensions to keep, or "all". [default: all up to 50, else 10]'
        return one(name, "N", about, lambda value: int(value) if value.isdecimal() else value, **short)
    if hint in (int, int | None, float, float | None):
        whole, about = hint in (int, int | None), about + f" [default: {default}]" * bool(about and default)
        return one(name, "N" if whole else "X", about, type=int if whole else float, **short)
    if hint is bool:
        flags = [("--no-" if default else "--") + name.replace("_", "-")]
        about = f"Do not {about[0].lower()}{about[1:]}" if default else about
        return _option(name, "", about, flags=flags, is_flag=True, flag_value=not default, default=None)
    if get_origin(own := next(iter(get_args(hint)), None)) is Literal:
        return one(name, "", about, type=click.Choice(get_args(own)))
    if get_origin(hint) is Literal:
        return choice(name, get_args(hint), about, default)
    if hint in (Labels, Labels | None):
        return many(name, "LABEL", about)
    if hint in (Base, Hashable | None, Weights, str, str | None):
        return one(name, "VAR", about)
    if hint in (Mapping[Hashable, Labels], Mapping[Hashable, Labels] | None, Mapping[Hashable, Bins] | None):
        return many(name, callback=_bins if name == "bins" else _lists, required=default is inspect.Parameter.empty)
    return None


def outputs(about: str) -> click.Option:
    """The files to write."""
    return many("outputs", "FILE", about, flags=["-o", "--output"], type=click.Path())


def output_options(plots: Sequence[str]) -> list[click.Option]:
    """What to print and write of a result that has these pictures besides its map."""
    return [
        outputs(
            "Write, by extension: .html report; .pptx slide; .png .svg .pdf .eps .tif picture; .xlsx .json .tex "
            "tables; .parquet .csv coordinates of the rows; .chimap model."
        ),
        JSON,
        one("dims", "A B", "The dimensions of the map and the summary. [default: 1 2]", type=int, nargs=2),
        one("plot", "NAME", f"Which picture to write: {', '.join(['map', *plots])}. [default: map]"),
        many("flip", "DIM", "A dimension to reverse.", type=int),
        one("max_points", "N", "Cut the summary's tables to the points that matter most. [default: 50]", type=int),
        switch(
            "individuals",
            "--individuals/--no-individuals",
            "Whether reports, slides, workbooks, JSON and models hold single rows. [default: no people]",
        ),
    ]


JSON = _option("as_json", "", "Print JSON instead of the summary.", flags=["--json"], is_flag=True)
MAP = [
    choice("scaling", list(SCALINGS), "How rows and columns share the map.", "symmetric; in CCA, colprincipal"),
    one("title", "TEXT", "Of the picture and the report."),
    one("focus", "LABEL", "Turn the map so that this point lies to the upper right."),
    one("rotate", "DEGREES", "Turn it anticlockwise.", type=float),
    many("colors", "LABEL=COLOUR", "Of a point, a variable, or all the rows or columns.", callback=_by_label(str)),
    one("color_by", "VAR", "Colour the individuals, or a CCA's sites, by this variable."),
    many("rename", "OLD=NEW", "A new name for a point or an entry of the legend.", callback=_by_label(str)),
    many("label_positions", "LABEL=X,Y", "Where a label goes.", callback=_by_label(lambda own: own.split(","))),
    many("hide", "NAME", "An entry of the legend whose points are not drawn."),
    one("limits", "L R B T", "The part of the map to show: left, right, bottom and top.", type=float, nargs=4),
    many("axis_titles", "TEXT", "For each axis; {percent} stands for its percentage."),
    many("legend", "TEXT", "A name for each entry of the legend."),
    flag("no_legend", "Leave the legend out."),
    one("caption", "TEXT", "In place of the usual caption."),
    flag("no_caption", "Leave the caption out."),
    one("show", "", "Which points to draw.", type=click.Choice(["both", "rows", "columns", "supplementary"])),
    one("top", "N", "Draw only the N points of each kind that contribute most.", type=int),
    one("min_quality", "X", "Draw only points that are shown this well, from 0 to 1.", type=float),
    one("size_by", "", "What the area of a marker shows.", type=click.Choice(["mass", "contribution"])),
    one("sites", "", "A CCA's site scores.", type=click.Choice(["lc", "wa"])),
    one("regions_for", "", "Draw the regions of one side only.", type=click.Choice(["rows", "columns"])),
    one("font_size", "POINTS", "Of the labels.", type=float),
    one("size", "SIZE", "slide, column (85 mm), page (170 mm), or mm such as 85x85.", _size),
    one("dpi", "N", "Dots per inch. [default: 200; 600 for a column, a page or .tif]", type=float),
    flag("grey", "Use no colour."),
    one("template", "FILE", "A PowerPoint deck to add the slide to.", type=click.Path()),
    one("view", "FILE", "A .json file of these options, as the report saves it.", type=click.Path()),
]
NO_CONSTRAINTS = flag("no_constraints", "Only remove the conditions, and map what they leave.")
WITHIN = many("within", callback=_lists)
SCHEDULER = one("scheduler", "ADDRESS", "Read the files on the workers of this Dask scheduler.")
LEFT_OUT = [many("exclude_rows"), many("exclude_columns"), choice("totals", TOTALS)]
SEED = one("seed", type=int)
FROM_RECORDS = [
    many("row", "VAR", "For a file of one line per case or per cell: the variable down the side.", callback=_joined),
    many("column", "VAR", "The variable across the top.", callback=_joined),
    many("ticks", "VAR", "In place of --column: a column of ticks for each answer; * stands for any characters."),
    one("grid", "PATTERN", 'How the columns of a grid are named, such as "Q14_{row}_{column}".'),
    one("split"),
    many("columns", "VAR", "A column among which to look for the grid."),
    many("ticked", "VALUE", "A value that is a tick. [default: 1, yes and the like]"),
    flag("percentages", "Map the percentages of those asked, and not the ticks."),
    one("counts"),
    one("weights"),
    choice("missing", ("level", "drop")),
]
DESIGN = [
    one(
        "unit", "WHAT", "What was drawn independently: cases, rows, columns, or a column of records. [default: detect]"
    ),
    one("strata"),
]
READING = [
    one("sheet", "NAME", "The sheet of a workbook, by name or number."),
    one("encoding", "NAME", "Such as utf-8 or cp1252. [default: found]"),
    one("delimiter", "CHAR", "Such as ; or tab or space. [default: found]"),
    one("decimal", "", "The decimal mark. [default: found]", type=click.Choice([".", ","])),
    choice("case", ("detect", "merge", "keep"), "Whether levels that differ only in letter case are one."),
    choice("empty", ("missing", "zero"), "What an empty cell of a table means."),
    many("labels", "VAR", "The column that labels the rows of a table. [default: the first]"),
    flag("no_labels", "No column labels the rows of the table, so number them."),
    many("recode", "SIGN=NUMBER", "The number that a sign in a table stands for.", callback=_by_label(str)),
    choice("repeats", ("ask", "add", "keep"), "Whether rows or columns with the same label are added or kept apart."),
    flag("transpose", "Make the rows of the table its columns."),
    many("only", "VAR=VALUE", "Read only the lines that have this value.", callback=_lists),
    one("cells", "RANGE", "The part of the sheet to read, with its header, such as A5:H26."),
    one("which_table", "TITLE", "One of several tables on a sheet, by title or number.", flags=["--table"]),
    switch("header", "--header/--no-header", "Whether a line of names comes first. [default: found]"),
    many("na", "TEXT", "What stands for a missing value. [default: NA, NaN and #N/A, unquoted]"),
    flag("no_na", "Keep every text as an answer."),
    switch("value_labels", "--value-labels/--no-value-labels", "Whether SPSS and Stata codes become their labels."),
    switch("weighted", "--weighted/--unweighted", "Whether the weight variable that an SPSS file declares is used."),
]
RECORD_READING = [option for option in READING if option.name not in (*TABLE_OPTIONS, "which_table", "no_labels")]
FINDINGS = [
    many("tests", "", "What to test.", flags=["--test"], type=click.Choice(["model", "terms", "margin", "dimensions"])),
    one("permutations", "N", "Test with N permutations, such as 999.", type=int),
    one("blocks", "VAR", "Permute only within the levels of this categorical condition."),
    flag("test_dimensions", "Test which dimensions are more than noise."),
    one("bootstrap", "N", "Draw 95% confidence regions from N resamples, such as 1000.", type=int),
    flag("influence", "Show how far the map turns without each row or column."),
    many("describe", "DIM", "List what characterises a dimension.", type=int),
    flag("associations", "Check the map against the table, pair by pair."),
    one("seriation", "DIM", "Put the table in the order of a dimension.", type=int),
    one("fit_variables", "FILE", "Fit the variables of this file, which has a line for each row.", type=click.Path()),
    many("fitted_columns", "VAR", "A variable of that file to fit; by default, all."),
    one("cluster", "", "Cluster them by Ward's method.", type=click.Choice(["rows", "columns"])),
    one("n_clusters", "N", "How many clusters. [default: suggested]", type=int),
    switch("consolidate", "--consolidate/--no-consolidate", "Whether k-means then refines the clusters."),
    SEED,
]

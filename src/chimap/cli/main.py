"""The commands. Numerical libraries load only once one of them runs."""

from __future__ import annotations

from typing import Any

import click

import chimap
from chimap.cli import options as o
from chimap.cli.command import command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(chimap.__version__, prog_name="chimap")
def main() -> None:
    """Correspondence analysis: from a table of counts, or a survey, to a map of its associations.

    \b
      chimap ca table.csv -o report.html
      chimap mca survey.csv --weights weight -o map.png

    Files may be CSV or other text, workbooks, Parquet, Feather, SPSS or Stata; - is standard input.
    """


def _analyse(method: str, path: str, options: dict[str, Any], *, of_table: bool = False, tested: bool = True) -> None:
    from chimap.cli import inputs, outputs

    data = inputs.table(path, options, tested=tested) if of_table else inputs.source(path, options)
    request = outputs.Request.taken_from(options)
    request.deliver(getattr(chimap, method)(data, **options))


@command(
    main,
    "table",
    Analysis=[
        o.N_COMPONENTS,
        o.SUPPLEMENTARY_ROWS,
        o.SUPPLEMENTARY_COLUMNS,
        o.many("--subset-rows", "LABEL", "A row of a subset analysis."),
        o.many("--subset-columns", "NAME", "A column of a subset analysis."),
        o.TOTALS,
        o.SAMPLE_SIZE,
    ],
    Output=o.OUTPUT,
    Meaning_and_trust=[o.one("--permutations", "N", "Test independence with N random tables.", type=int), *o.INFERENCE],
    From_records=o.LONG,
    Reading=[*o.READING, o.SCHEDULER],
)
def ca(table: str, **options: Any) -> None:
    """Correspondence analysis of a table of counts.

    \b
      chimap ca table.csv -o map.png -o report.html
      chimap ca cases.csv --row Hair --column Eye
    """
    _analyse("ca", table, options, of_table=True)


@command(
    main,
    "records",
    Variables=[
        *o.VARIABLES,
        *o.WEIGHTS,
        o.SUPPLEMENTARY_COLUMNS,
        o.many("--numeric", "VAR", "A number to correlate with the dimensions."),
        o.BINS,
        o.CATEGORICAL,
    ],
    Analysis=[
        o.N_COMPONENTS,
        o.choice("--inertia", "indicator burt benzecri greenacre", "Whose eigenvalues."),
        o.choice("--missing", "level passive drop", "What a missing answer is."),
        o.PASSIVE,
        o.one("--min-share", "SHARE", "Make rarer categories passive, such as 0.05.", type=float),
        o.SUPPLEMENTARY_ROWS,
        o.UNSEEN,
    ],
    Output=o.OUTPUT,
    Meaning_and_trust=o.INFERENCE,
    Reading=[*o.READING, o.SCHEDULER],
)
def mca(records: str, **options: Any) -> None:
    """Multiple correspondence analysis of a survey.

    RECORDS has one line per individual. It may be of any length, or a quoted glob.

    \b
      chimap mca survey.csv --row-labels id --weights weight -o report.html
      chimap mca "waves/*.parquet" -o model.chimap
    """
    _analyse("mca", records, options)


@command(
    main,
    "records",
    Variables=[*o.VARIABLES, *o.WEIGHTS, o.BINS, o.CATEGORICAL],
    Analysis=[o.one("--n-components", "N", "Dimensions to fit. [default: 2]", type=int), o.MISSING],
    Output=o.OUTPUT,
    Reading=[*o.READING, o.SCHEDULER],
)
def jca(records: str, **options: Any) -> None:
    """Joint correspondence analysis of a survey."""
    _analyse("jca", records, options)


@command(
    main,
    "records",
    Variables=[*o.VARIABLES, *o.WEIGHTS, o.CATEGORICAL],
    Analysis=[o.N_COMPONENTS, o.MISSING, o.SUPPLEMENTARY_ROWS, o.UNSEEN],
    Output=o.OUTPUT,
    Reading=o.READING,
)
def famd(records: str, **options: Any) -> None:
    """Factor analysis of mixed numbers and categories."""
    _analyse("famd", records, options)


@command(
    main,
    "data",
    Analysis=[
        *o.VARIABLES,
        o.N_COMPONENTS,
        o.one("--row-weights", "VAR", "The column of row weights."),
        click.option("--no-standardize", is_flag=True, help="Keep the variables in their own units."),
    ],
    Output=o.OUTPUT,
    Reading=o.READING,
)
def pca(data: str, no_standardize: bool = False, **options: Any) -> None:
    """Principal component analysis of measurements."""
    _analyse("pca", data, options | {"standardize": not no_standardize})


@command(
    main,
    "table",
    Analysis=[o.N_COMPONENTS, o.TOTALS, o.SAMPLE_SIZE],
    Output=o.OUTPUT,
    From_records=o.LONG,
    Reading=o.READING,
)
def nsca(table: str, **options: Any) -> None:
    """Non-symmetric correspondence analysis: rows predict columns."""
    _analyse("nsca", table, options, of_table=True)


@command(
    main,
    "table",
    Analysis=[o.N_COMPONENTS, o.one("--pseudo-count", "X", "Add this to every cell.", type=float), o.TOTALS],
    Output=o.OUTPUT,
    From_records=o.LONG,
    Reading=o.READING,
)
def lra(table: str, **options: Any) -> None:
    """Weighted log-ratio analysis of a table."""
    _analyse("lra", table, options, of_table=True, tested=False)


@command(
    main,
    "table",
    "environment",
    Analysis=[
        o.many("--constraints", "VAR", "An explanatory variable; by default, all that are not conditions."),
        o.many("--conditions", "VAR", "A variable whose effect is removed first."),
        o.CATEGORICAL,
        o.one("--row-labels", "VAR", "The environment's column of site labels."),
        o.N_COMPONENTS,
        o.TOTALS,
    ],
    Output=o.OUTPUT,
    Permutation_tests=[
        click.option(
            "--test",
            "tests",
            multiple=True,
            type=click.Choice(["model", "terms", "margin", "dimensions"]),
            help="What to test. Repeat for more.",
        ),
        o.one("--permutations", "N", "How many. [default: 999]", type=int),
        o.one("--blocks", "VAR", "Permute only within the levels of this categorical condition."),
        o.SEED,
    ],
    From_records=o.LONG,
    Reading=[*o.READING, o.one("--environment-sheet", "NAME", "The environment's sheet.")],
)
def cca(table: str, environment: str, environment_sheet: str | None = None, **options: Any) -> None:
    """Canonical correspondence analysis of species and environment.

    TABLE is sites by species, and ENVIRONMENT has a line for each site, under the same label.

    \b
      chimap cca species.csv sites.csv --conditions region --test terms -o triplot.pdf
    """
    from chimap.cli import inputs

    shared = {
        name: options[name] for name in ("encoding", "delimiter", "decimal", "case", "outputs") if name in options
    }
    options["environment"] = inputs.source(environment, shared | {"sheet": environment_sheet})
    _analyse("cca", table, options, of_table=True, tested=False)


@command(
    main,
    "table",
    Test=[o.one("--permutations", "N", "Also test with N random tables.", type=int), o.SEED, o.TOTALS, o.SAMPLE_SIZE],
    Output=[
        o.outputs("Write the shaded mosaic as .png, .svg or .pdf, the residuals as .xlsx, or the test as .json."),
        o.JSON,
    ],
    From_records=o.LONG,
    Reading=o.READING,
)
def independence(table: str, **options: Any) -> None:
    """Test whether the rows and columns of a table are independent."""
    from chimap.cli import inputs, outputs

    data, wanted = inputs.table(table, options), inputs.take(options, "outputs as_json")
    outputs.check_kinds(wanted.get("outputs", ()), (*outputs.PICTURES, ".xlsx", ".json"))
    outputs.deliver_test(chimap.independence(data, **options), **wanted)


@command(
    main,
    "records",
    Table=[*o.LONG, o.TOTALS],
    Output=[o.outputs("Write .csv, .parquet or .xlsx.")],
    Reading=[*o.READING, o.SCHEDULER],
)
def crosstab(records: str, **options: Any) -> None:
    """Count cases by two variables, or show how a table is read.

    \b
      chimap crosstab cases.csv --row Hair --column Eye -o table.xlsx
    """
    from chimap.cli import inputs, outputs

    outputs.check_kinds(options.get("outputs", ()), (".csv", ".parquet", ".xlsx"))
    outputs.deliver_table(inputs.crosstab(records, options), options.get("outputs", ()))


@command(main, "model", Output=o.OUTPUT)
def show(model: str, **options: Any) -> None:
    """Summarise, draw or export a saved model."""
    from chimap.cli import inputs, outputs

    inputs.source(model, options)
    outputs.Request.taken_from(options).deliver(chimap.load(model))


@command(
    main,
    "model",
    "new",
    Scoring=[
        click.option(
            "-o", "--output", required=True, type=click.Path(), metavar="FILE", help="Write .parquet or .csv."
        ),
        o.ROW_LABELS,
        o.UNSEEN,
    ],
    Reading=o.READING,
)
def project(model: str, new: str, output: str, **options: Any) -> None:
    """Place new rows or individuals with a saved model.

    NEW may be of any length, or a quoted glob.

    \b
      chimap project model.chimap new.csv -o scores.parquet
    """
    from chimap.cli import inputs

    data = inputs.source(new, options)
    count = chimap.load(model).write_rows(output, data, **options)
    click.echo(f"Wrote {count:,} lines to {output}", err=True)

"""Each command turns its arguments into a job."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, cast, get_args

import click

from chimap.chunks import OnCluster
from chimap.cli import options as o
from chimap.cli.command import Command, echo
from chimap.engine import costs
from chimap.errors import InputError, refuse_unused
from chimap.files.file import File
from chimap.files.formats import unused_options
from chimap.files.output import MAPS
from chimap.frames import Data
from chimap.functions.independence import Independence
from chimap.jobs.job import Job, View
from chimap.jobs.running import Outcome, plot_names, run, run_crosstab, run_test
from chimap.layout import Summary
from chimap.records.survey import Unseen
from chimap.results import FindingOptions, Method, load, registered
from chimap.results.clusters import Clusters
from chimap.results.findings import OF_A_PLANE
from chimap.results.survey import SurveyResult
from chimap.results.table import TableResult
from chimap.wording import printable

Given: TypeAlias = dict[str, Any]


def command_named(name: str, about: str) -> Command | None:
    """The command of a method, or one of the others."""
    reading = {"From records": o.FROM_RECORDS, "Reading": o.READING}
    if name == "independence":
        test = [o.one("permutations", "N", "Also test with N random tables.", type=int), o.SEED]
        files = "Write the shaded mosaic as .png, .svg or .pdf, the residuals as .xlsx, or the test as .json."
        sections = {
            "Test": [*test, *o.DESIGN, *o.LEFT_OUT, o.one("sample_size", type=float), o.one("base")],
            "Output": [o.outputs(files), o.JSON],
        }
        return Command(name, about, _independence, ["table"], sections | reading)
    if name == "crosstab":
        about = _with_examples(about, ["crosstab cases.csv --row Hair --column Eye -o table.xlsx"])
        sections = {
            "Table": [*o.FROM_RECORDS, *o.LEFT_OUT, *o.DESIGN],
            "Output": [o.outputs("Write .csv, .parquet or .xlsx.")],
        }
        return Command(name, about, _crosstab, ["records"], sections | {"Reading": [*o.READING, o.SCHEDULER]})
    if name == "inspect":
        return Command(name, about, _inspect, ["file"], {"Output": [o.JSON], "Reading": o.READING})
    if name == "show":
        output_options = o.output_options(plot_names(TableResult, SurveyResult))
        return Command(name, about, _show, ["model"], {"Output": output_options, "The map": o.MAP})
    if name == "project":
        about += " NEW may be of any length, or a quoted glob."
        about = _with_examples(about, ["project model.chimap new.csv -o scores.parquet"])
        output = o.one("output", "FILE", "Write .parquet or .csv.", flags=["-o", "--output"], required=True)
        scoring = [output, o.one("row_labels"), o.choice("unseen", get_args(Unseen))]
        return Command(name, about, _project, ["model", "new"], {"Scoring": scoring, "Reading": o.READING})
    return None if (method := registered(name)) is None or not method.command else _method_command(name, method, about)


def _method_command(name: str, method: Method, about: str) -> Command:
    design = o.DESIGN * (method.takes_table and "unit" in method.parameters)
    apart = {*method.sources, *(option.name for option in design + o.FROM_RECORDS * method.takes_table)}
    own = (o.of_parameter(method, parameter) for parameter in method.parameters if parameter not in apart)
    reading = o.READING if method.takes_table else o.RECORD_READING
    reading = reading + [
        o.one(f"{source}_sheet", "NAME", f"The sheet of the {source}.") for source in method.sources[1:]
    ]
    sections = {
        "Analysis": [option for option in own if option]
        + design
        + [o.WITHIN] * hasattr(method.result, "within")
        + [o.NO_CONSTRAINTS] * ("constraints" in method.parameters),
        "Output": o.output_options(plot_names(method.result, Clusters)),
        "The map": o.MAP,
        "Meaning and trust": [option for option in o.FINDINGS if option.name in method.result._offers],
        "From records": o.FROM_RECORDS * method.takes_table,
        "Reading": reading + [o.SCHEDULER] * method.streams,
    }
    about = _with_examples(about, method.examples)
    return Command(name, about, partial(_analyse, name, method), method.sources, sections, method.optional)


def _with_examples(about: str, examples: Sequence[str]) -> str:
    return about + "\n\n\b" * bool(examples) + "".join(f"\n  chimap {line}" for line in examples)


def _take(given: Given, names: Iterable[str | None]) -> Any:
    """Remove and return those of the named options that were given."""
    return {name: given.pop(name) for name in names if name in given}


def _source(path: str, given: Given) -> File | OnCluster:
    """The file with its reading options, on a cluster if one is named."""
    reading = _take(given, (option.name for option in o.READING))
    if reading.pop("no_na", False):
        refuse_unused("missing values, which --no-na turns off", na=reading.get("na"))
        reading["na"] = ()
    if reading.pop("no_labels", False):
        refuse_unused("labels, which --no-labels turns off", labels=reading.get("labels"))
        reading["labels"] = False
    file = File(path, table=reading.pop("which_table", None), **reading)
    if (address := given.pop("scheduler", None)) is None:
        return file
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InputError("needs_dask") from error
    try:
        click.get_current_context().with_resource(Client(address))
    except (OSError, ValueError) as error:
        raise InputError("no_scheduler", address=address, reason=str(error)) from error
    return OnCluster(file)


def _analyse(name: str, method: Method, /, **given: Any) -> None:
    path = given.pop(method.sources[0])
    if given.pop("no_constraints", False):
        refuse_unused("constraints, which --no-constraints turns off", constraints=given.get("constraints"))
        given["constraints"] = ()
    for source in method.sources[1:]:
        if (other := given.get(source)) is None:
            refuse_unused("a second file", **_take(given, [f"{source}_sheet"]))
            continue
        # A reading option goes to each file that has a use for it.
        shared: Given = {key: given[key] for key in ("encoding", "delimiter", "decimal", "case", "na") if key in given}
        idle = unused_options(File(other, **shared), records=True)
        if (sheet := given.pop(f"{source}_sheet", None)) and unused_options(File(other, sheet), records=True):
            refuse_unused("a workbook", **{f"{source}_sheet": sheet})
        given[source] = File(other, sheet, **_take(dict(shared), shared.keys() - idle))
        _take(given, set(unused_options(File(path, **shared), records="row" in given or "grid" in given)) - set(idle))
    if isinstance(path, tuple):
        first = _source(path[0], given)
        several: Any = [replace(cast(File, first), path=own) for own in path]
        if len(path) > 1 and "wave" in given:
            raise click.UsageError("With --wave, give one file or a quoted glob.")
        return _deliver(several if len(path) > 1 else first, name, given, method.parameters)
    return _deliver(_source(path, given), name, given, method.parameters)


def _inspect(file: str, as_json: bool, **given: Any) -> None:
    from chimap.functions.inspection import inspect

    found = inspect(cast(File, _source(file, given)))
    command = cast(Command, click.get_current_context().command)
    # The notes speak of the options of the command that fits.
    fitting = command_named(found.method, "") if found.method else None
    sections = [own.worded((fitting or command).spelling) for own in found.sections()]
    echo(json.dumps(found.to_dict()) if as_json else str(Summary(sections)))


def _show(model: str, **given: Any) -> None:
    _deliver(model, None, given)


def _deliver(source: Data | OnCluster, method: str | None, given: Given, own: Iterable[str] = ()) -> None:
    """`own` names the method's options, which stay its own whatever they are called."""
    costs.one_off = True
    as_json, rest = given.pop("as_json"), _take(given, ("outputs", "individuals", "within"))
    suffixes = {Path(path).suffix.lower() for path in rest.get("outputs", ())}
    if as_json:
        refuse_unused("the printed summary", max_points=given.get("max_points"))
    if as_json and suffixes.isdisjoint((".html", ".tex", *MAPS)) and not given.keys() & OF_A_PLANE:
        refuse_unused("the summary, the report and pictures", dims=given.get("dims"))
    if not as_json and suffixes.isdisjoint((".html", ".tex", ".xlsx", ".json", ".chimap", *MAPS)):
        refuse_unused("reports, maps, tables, JSON and models", individuals=rest.get("individuals"))
    findings = _take(given, FindingOptions.__optional_keys__ - set(own))
    for name in ("legend", "caption"):
        if given.pop(f"no_{name}", False):
            refuse_unused(f"a {name}, which --no-{name} removes", **{name: given.get(name)})
            given[name] = False
    view = _take(given, View.__optional_keys__ - set(own))
    _print(run(Job(source, method, given, findings, view, **rest)), as_json)


def _print(outcome: Outcome | Independence, as_json: bool) -> None:
    if as_json:
        echo(json.dumps(outcome.to_dict()))
    else:
        cast(Command, click.get_current_context().command).echo(outcome.sections())


def _independence(table: str, as_json: bool, outputs: Sequence[str] = (), **given: Any) -> None:
    _print(run_test(Job(_source(table, given), options=given, outputs=outputs)), as_json)


def _crosstab(records: str, outputs: Sequence[str] = (), **given: Any) -> None:
    table = run_crosstab(Job(_source(records, given), options=given, outputs=outputs))
    corner = table.iloc[:60, :30]
    echo("\n".join(map(printable, corner.to_string().splitlines())))
    if corner.shape != table.shape:
        echo(f"The first corner of {len(table):,} rows by {table.shape[1]:,} columns.")


def _project(model: str, new: str, output: str, **given: Any) -> None:
    count = load(model).write_rows(output, _source(new, given), **given)
    click.echo(f"Wrote {count:,} lines to {output}", err=True)

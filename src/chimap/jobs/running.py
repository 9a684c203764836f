"""Running a job: what it gives, and the writer for each extension."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from chimap.errors import InputError, check_memory, refuse_unused, unknown, warn
from chimap.files.output import MAPS, PICTURES, check_suffix, write_json
from chimap.frames import Data, FilePath
from chimap.functions.independence import Independence, independence
from chimap.jobs.job import CROSSTAB, Job, View
from chimap.layout import Section
from chimap.methods import METHODS
from chimap.results import Method, Result, load, registered
from chimap.results.findings import OF_A_PLANE, Finding, marked
from chimap.scene.view import MapView, PlotOptions, with_view_file
from chimap.summary.sections import sections
from chimap.tables import as_cells, without_totals
from chimap.tables.crosstab import as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OF_RESULT = ("plot", "flip", "max_points")
"""The options of a view that no picture takes."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What `run` returns. It holds the `job`, its `result`, and a list of its `findings`."""

    job: Job
    result: Result
    findings: Sequence[Finding]

    @classmethod
    def of(cls, job: Job, result: Result) -> Outcome:
        """Turn the result of a job's analysis as its view says, and run its findings."""
        if job.within is not None:
            if not hasattr(result, "within"):
                raise InputError("no_within")
            result = result.within(job.within)
        result = result.flip(*np.atleast_1d(job.view["flip"]).tolist()) if "flip" in job.view else result
        dims = chosen_dims(job.view) if job.findings.keys() & OF_A_PLANE else None
        scaling = job.view.get("scaling") if "fit_variables" in job.findings else None
        return cls(job, result, result.findings(dims, scaling, **job.findings))

    def sections(self) -> list[Section]:
        """The summary, with the notes last."""
        view, extra = self.job.view, [section for finding in self.findings for section in finding.sections()]
        solution, dims = self.result._solution, chosen_dims(view)
        # Left and right are those of the map that was written.
        told = MapView.of(solution, self.map_options).reading() if view.keys() & {"focus", "rotate", "rename"} else None
        own = sections(solution, dims, view.get("max_points", 50), told=told)
        return sorted([*own, *extra], key=lambda section: section.topic == "notes")

    def to_dict(self) -> dict[str, Any]:
        """Return what the JSON output holds."""
        return self.result.to_dict(extra=self.findings, individuals=self.job.individuals)

    def write(self, path: FilePath) -> None:
        """Write one more file, in the format of its extension."""
        WRITERS[check_suffix(path, WRITERS)](self, path)

    @property
    def plot_options(self) -> PlotOptions:
        return cast(PlotOptions, {name: value for name, value in self.job.view.items() if name not in _OF_RESULT})

    @property
    def map_options(self) -> PlotOptions:
        """With the regions and colours of the findings."""
        return marked(self.findings, self.plot_options, self.result._solution, self.job.individuals is not False)

    def picture(self) -> partial[Axes]:
        """What draws a picture other than the map, with those of the view's options that it takes."""
        draw, options = self._drawing(self.job.view["plot"]), dict(self.map_options)
        usual = self.job.findings.get("seriation") if self.job.view["plot"] == "seriation" else None
        options["dim"] = (chosen_dims(self.job.view) or [usual or 1])[0]
        taken = inspect.signature(draw).parameters
        return partial(draw, **{name: value for name, value in options.items() if name in taken})

    def _drawing(self, name: str) -> Callable[..., Axes]:
        owners = [self.result, *self.findings]
        plots = {plot: getattr(owner, f"plot_{plot}") for owner in owners for plot in plot_names(type(owner))}
        if name == "dendrogram" and name not in plots:
            raise InputError("dendrogram_needs_clusters")
        if name not in plots:
            raise InputError("no_such_plot", name=name, plots=["map", *plots])
        return plots[name]


def plot_names(*kinds: type) -> list[str]:
    """The pictures other than the map that these classes draw: what follows `plot_` in the names of their members."""
    members = dict.fromkeys(name for kind in kinds for name in dir(kind))
    return [name.removeprefix("plot_") for name in members if name.startswith("plot_")]


def chosen_dims(view: View) -> list[int] | None:
    """The dimensions that a view names."""
    return None if (dims := view.get("dims")) is None else np.atleast_1d(dims).tolist()


def _for(suffix: str, options: PlotOptions) -> PlotOptions:
    """The options without those that only another kind of file takes."""
    foreign = {".html": ("template", "size", "dpi"), ".pptx": ("dpi", *["size"] * ("template" in options))}
    others = foreign.get(suffix, ("template",))
    return cast(PlotOptions, {name: value for name, value in options.items() if name not in others})


def _shared(outcome: Outcome) -> Result:
    """For outputs with no switch of their own: the result, without its rows if they are withheld."""
    result = outcome.result
    return type(result)(result._solution.shared(False)) if outcome.job.individuals is False else result


def _write_picture(outcome: Outcome, path: FilePath) -> None:
    from chimap.render.pictures import save_picture

    job, result, suffix = outcome.job, outcome.result, Path(path).suffix.lower()
    if job.view.get("plot", "map") == "map" or suffix == ".pptx":
        return result.save_plot(path, individuals=job.individuals, **_for(suffix, outcome.map_options))
    solution = result._solution
    if job.individuals is False:
        if job.view["plot"] == "dendrogram" and job.findings.get("cluster") != "columns":
            raise InputError("plot_shows_rows", name="dendrogram")
        outcome = replace(outcome, result=_shared(outcome))
    try:
        return save_picture(outcome.picture(), path, solution.inputs, job.view.get("size"), job.view.get("dpi"))
    except InputError as error:
        if error.note.code == "needs_rows" and not solution.rows_withheld:
            raise InputError("plot_shows_rows", name=job.view["plot"]) from None
        raise


WRITERS: dict[str, Callable[[Outcome, FilePath], object]] = {
    ".html": lambda own, path: own.result.report(
        path, extra=own.findings, individuals=own.job.individuals, **_for(".html", own.plot_options)
    ),
    **dict.fromkeys(MAPS, _write_picture),
    ".tex": lambda own, path: _shared(own).to_latex(path, chosen_dims(own.job.view) or (1, 2)),
    ".xlsx": lambda own, path: own.result.to_excel(path, extra=own.findings, individuals=own.job.individuals),
    ".json": lambda own, path: own.result.to_json(path, extra=own.findings, individuals=own.job.individuals),
    **dict.fromkeys((".parquet", ".csv"), lambda own, path: own.result.write_rows(path, extra=own.findings)),
    ".chimap": lambda own, path: own.result.save(path, extra=own.findings, individuals=own.job.individuals),
}


def run(job: Job) -> Outcome:
    """Carry out a `Job`: analyse its source, run its findings and write its outputs."""
    job = replace(job, view=with_view_file(job.view, View.__optional_keys__))
    method = None if job.method is None else registered(job.method)
    if job.method is not None and not (method and method.command):
        raise unknown("method", job.method, METHODS)
    job.check_outputs(
        WRITERS, *map(job.options.get, method.sources[1:] if method else ()), job.findings.get("fit_variables")
    )
    suffixes = {Path(path).suffix.lower() for path in job.outputs}
    if "plot" in job.view and suffixes.isdisjoint(PICTURES):
        raise InputError("plot_needs_picture", name=job.view["plot"])
    outcome = Outcome.of(job, _analysed(job, method))
    used = {"dims"}
    for suffix in suffixes & {*MAPS, ".html"}:
        other = suffix in PICTURES and job.view.get("plot", "map") != "map"
        used |= {*outcome.picture().keywords, "size", "dpi"} if other else set(_for(suffix, outcome.plot_options))
    unused = {name: value for name, value in outcome.plot_options.items() if name not in used}
    refuse_unused("the report, a slide, or a picture that shows it", **unused)
    for path in job.outputs:
        outcome.write(path)
    return outcome


def _analysed(job: Job, method: Method | None) -> Result:
    if method is None:
        refuse_unused("an analysis", **job.options)
        return load(cast(FilePath, job.source))
    for name in job.options.keys() - {*method.parameters, *CROSSTAB * method.takes_table}:
        raise unknown("option", name, list(method.parameters))
    for name in method.parameters.keys() - {method.sources[0], *job.options, *method.optional}:
        raise InputError("missing_source", method=job.method, name=name)
    if not method.takes_table or "row" in method.parameters:
        return method.function(job.source, **job.options)
    table, options = job.table()
    return method.function(table, **options)


def run_test(job: Job) -> Independence:
    """Test the independence of the source, and write its mosaic, its residuals or its figures."""
    job.check_outputs((*PICTURES, ".xlsx", ".json"))
    test = independence(cast(Data, job.source), **cast(dict[str, Any], job.options))
    for path in job.outputs:
        if (suffix := Path(path).suffix.lower()) == ".json":
            write_json(path, test.to_dict())
        elif suffix == ".xlsx":
            test.to_excel(path)
        else:
            from chimap.render.pictures import save_picture

            save_picture(test.plot, path, ())
    return test


def run_crosstab(job: Job) -> pd.DataFrame:
    """Make the table, or read it, and write it."""
    from chimap.render.scores import write_batches
    from chimap.render.workbook import write_workbook

    job.check_outputs((".csv", ".parquet", ".xlsx"))
    source, options = job.table()
    exclude = options.get("exclude_rows", ()), options.get("exclude_columns", ())
    cells = without_totals(as_cells(source, exclude=exclude), options.get("totals", "detect"))
    warn(cells.notes)
    table = as_frame(cells)
    for path in job.outputs:
        check_memory(table.size, "crosstab_too_large")
        dense = pd.DataFrame(table.to_numpy(), table.index, table.columns)
        if Path(path).suffix.lower() == ".xlsx":
            write_workbook(path, [("table", dense)])
        else:
            write_batches(path, [dense])
    return table

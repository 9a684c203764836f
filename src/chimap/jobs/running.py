"""Running a job."""

from __future__ import annotations

from pathlib import Path
from typing import cast

import pandas as pd

from chimap.errors import InputError, check_memory, refuse_unused, unknown, warn
from chimap.files.output import write_json
from chimap.frames import FilePath
from chimap.functions.independence import Independence, independence
from chimap.jobs.job import CROSSTAB, Job
from chimap.jobs.outcome import PICTURES, WRITERS, Outcome, chosen_dims
from chimap.methods import METHODS
from chimap.results.base import Result
from chimap.results.registry import Method, load, registered
from chimap.tables.active import without_totals
from chimap.tables.cells import as_cells
from chimap.tables.crosstab import as_frame


def run(job: Job) -> Outcome:
    """Analyse the source, run the findings and write the outputs."""
    method = None if job.method is None else registered(job.method)
    if job.method is not None and method is None:
        raise unknown("method", job.method, METHODS)
    job.check_outputs(WRITERS, *map(job.options.get, method.sources[1:] if method else ()))
    suffixes = {Path(path).suffix.lower() for path in job.outputs}
    if "plot" in job.view and suffixes.isdisjoint(PICTURES):
        raise InputError("plot_needs_picture", name=job.view["plot"])
    result = _analysed(job, method)
    result = result.flip(*job.view["flip"]) if "flip" in job.view else result
    outcome = Outcome(job, result, result.findings(chosen_dims(job.view), **job.findings))
    drawn = () if suffixes.isdisjoint(PICTURES) else outcome.picture().keywords
    if ".html" not in suffixes:
        unused = {name: value for name, value in outcome.plot_options.items() if name not in (*drawn, "dims")}
        refuse_unused("the report, or a picture that shows it", **unused)
    for path in job.outputs:
        outcome.write(path)
    return outcome


def _analysed(job: Job, method: Method | None) -> Result:
    if method is None:
        refuse_unused("an analysis", **job.options)
        return cast(Result, load(cast(FilePath, job.source)))
    for name in job.options.keys() - {*method.parameters, *CROSSTAB * method.takes_table}:
        raise unknown("option", name, list(method.parameters))
    if not method.takes_table:
        return method.function(job.source, **job.options)
    table, options = job.table(tested="sample_size" in method.parameters)
    return method.function(table, **options)


def run_test(job: Job) -> Independence:
    """Test the independence of the source, and write its mosaic, its residuals or its figures."""
    job.check_outputs((*PICTURES, ".xlsx", ".json"))
    table, options = job.table(tested=True)
    test = independence(table, **options)
    for path in job.outputs:
        if (suffix := Path(path).suffix.lower()) == ".json":
            write_json(path, test.to_dict())
        elif suffix == ".xlsx":
            test.to_excel(path)
        else:
            from chimap.render.figure import save_picture

            save_picture(test.plot, path, ())
    return test


def run_crosstab(job: Job) -> pd.DataFrame:
    """Make the table, or read it, and write it."""
    from chimap.render.scores import write_batches
    from chimap.render.workbook import write_workbook

    job.check_outputs((".csv", ".parquet", ".xlsx"))
    source, options = job.table(tested=False)
    cells = without_totals(as_cells(source), options.get("totals", "detect"))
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

"""From a command's file and options to what the library takes."""

from __future__ import annotations

from typing import Any

import click

from chimap.errors import InputError, warn
from chimap.files.file import File
from chimap.files.output import check_writable
from chimap.files.sources import matches


def take(options: dict[str, Any], names: str) -> dict[str, Any]:
    """Remove and return those of the named options that were given."""
    return {name: options.pop(name) for name in names.split() if name in options}


def source(path: str, options: dict[str, Any]) -> Any:
    """The file with its reading options, on a cluster if one is named. No output may replace it."""
    reading = take(options, "sheet encoding delimiter decimal empty case")
    file = File(path, **reading)
    for output in options.get("outputs", ()):
        check_writable(output, matches(file))
    if (address := options.pop("scheduler", None)) is None:
        return file
    try:
        from distributed import Client
    except ModuleNotFoundError as error:
        raise InputError('A scheduler needs Dask: pip install "chimap[dask]"') from error
    from chimap.chunks.streams import OnCluster

    try:
        click.get_current_context().with_resource(Client(address))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    return OnCluster(file)


def table(path: str, options: dict[str, Any], *, tested: bool = True) -> Any:
    """A wide table, or the crosstab of records where a row and a column are named."""
    file, long = source(path, options), take(options, "row column counts weights missing")
    if not long:
        return file
    if "row" not in long or "column" not in long:
        raise InputError("To make a table from one line per case or per cell, give both --row and --column.")
    from chimap.tables.crosstab import cross

    cells = cross(
        file, long["row"], long["column"], long.get("counts"), long.get("weights"), long.get("missing", "level")
    )
    if "weights" in long and tested:
        options.setdefault("sample_size", float(cells.values.sum()))
    return cells


def crosstab(path: str, options: dict[str, Any]) -> Any:
    """A table as a frame, with its notes raised."""
    from chimap.tables.active import without_totals
    from chimap.tables.cells import as_cells
    from chimap.tables.crosstab import as_frame

    cells = without_totals(as_cells(table(path, options, tested=False)), options.pop("totals", "detect"))
    warn(cells.notes)
    return as_frame(cells)

"""What a command prints, and the files that it writes."""

from __future__ import annotations

import json
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd

from chimap.cli import findings
from chimap.cli.inputs import take
from chimap.errors import InputError, check_fits
from chimap.files.output import atomic, check_suffix
from chimap.layout import Section, Summary
from chimap.wording import listing, printable

PICTURES = (".png", ".svg", ".pdf")
OF_RESULTS = (".html", *PICTURES, ".xlsx", ".json", ".parquet", ".csv", ".chimap")


def check_kinds(paths: Sequence[str], kinds: Collection[str]) -> None:
    """Refuse an extension before any work is done."""
    for path in paths:
        check_suffix(path, kinds)


def _print(sections: Sequence[Section]) -> None:
    # Notes have gone to standard error, and one terminal need not show them twice.
    seen = sys.stdout.isatty() and sys.stderr.isatty()
    click.echo(Summary([section for section in sections if not (seen and section.topic == "notes")]))


def _write_json(path: str, values: dict[str, Any]) -> None:
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(values), encoding="utf-8")


def _write_picture(path: str, draw: Any) -> None:
    from chimap.render.figure import Detached, save

    save(lambda: draw(ax=Detached()), path, ())


@dataclass(frozen=True)
class Request:
    """The options that concern outputs and not the analysis."""

    asked: dict[str, Any]
    outputs: tuple[str, ...] = ()
    as_json: bool = False
    dims: tuple[int, int] | None = None
    scaling: str = "symmetric"
    flip: tuple[int, ...] = ()
    max_points: int = 50
    individuals: bool | None = None
    plot: str = "map"
    color_by: str | None = None
    title: str | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Request:
        """Remove these options from those of a command."""
        own = take(options, "outputs as_json dims scaling flip max_points individuals plot color_by title")
        check_kinds(own.get("outputs", ()), OF_RESULTS)
        if "plot" in own and not any(Path(path).suffix.lower() in PICTURES for path in own.get("outputs", ())):
            raise InputError(f"Name a picture to write, as in -o {own['plot']}.png.")
        return cls(take(options, findings.OPTIONS), **own)

    def deliver(self, result: Any) -> None:
        """Write the files, then print the summary or JSON."""
        result = result.flip(*self.flip) if self.flip else result
        sections = result.summary(self.dims, self.max_points).sections
        found = findings.find(result, self.asked, self.dims, bool(self.individuals))
        for path in self.outputs:
            self._write(result, found, path)
        if self.as_json:
            click.echo(json.dumps(result.to_dict() | found.values))
        else:
            _print(sorted([*sections, *found.sections], key=lambda section: section.topic == "notes"))

    def _write(self, result: Any, found: findings.Findings, path: str) -> None:
        suffix = Path(path).suffix.lower()
        color_by = self.color_by if self.color_by or not found.clusters else found.clusters.labels.rename("Cluster")
        if suffix == ".html":
            marks = {"color_by": color_by, "regions": found.regions, "title": self.title}
            result.report(path, extra=found.sections, individuals=bool(self.individuals), **marks)
        elif suffix in PICTURES:
            _write_picture(path, partial(self._picture(result, found, color_by), title=self.title))
        elif suffix == ".xlsx":
            result.to_excel(path, extra=found.tables)
        elif suffix == ".json":
            _write_json(path, result.to_dict() | found.values)
        elif suffix == ".chimap":
            result.save(path, individuals=self.individuals)
        else:
            result.write_rows(path)

    def _picture(self, result: Any, found: findings.Findings, color_by: Any) -> Any:
        dims = self.dims or (1, 2)
        if self.plot == "map":
            return partial(result.plot, dims, self.scaling, color_by=color_by, regions=found.regions)
        if self.plot == "dendrogram":
            if found.clusters is None:
                raise InputError("A dendrogram needs clusters. Add --cluster rows or --cluster columns.")
            return found.clusters.plot_dendrogram
        if (draw := getattr(result, f"plot_{self.plot}", None)) is None:
            kinds = ["map", *(name.removeprefix("plot_") for name in dir(result) if name.startswith("plot_"))]
            raise InputError(f"This analysis has no {self.plot} plot. Choose among {listing(kinds, 10)}.")
        options = {
            "individuals": {"dims": dims, "color_by": color_by},
            "variables": {"dims": dims},
            "contributions": {"dim": dims[0]},
        }
        return partial(draw, **options.get(self.plot, {}))


def deliver_test(test: Any, outputs: Sequence[str] = (), as_json: bool = False) -> None:
    """The outputs of a test of independence."""
    for path in outputs:
        if (suffix := Path(path).suffix.lower()) in PICTURES:
            _write_picture(path, test.plot)
        elif suffix == ".json":
            _write_json(path, test.to_dict())
        else:
            test.to_excel(path)
    if as_json:
        click.echo(json.dumps(test.to_dict()))
    else:
        _print(test.summary().sections)


def deliver_table(table: pd.DataFrame, outputs: Sequence[str]) -> None:
    """The outputs of a crosstab. Printing cuts a large one short."""
    for path in outputs:
        check_fits(
            "The table as a file", table.size, "Analyse the records directly, with chimap ca --row and --column."
        )
        dense = pd.DataFrame(table.to_numpy(), table.index, table.columns)
        if Path(path).suffix.lower() == ".xlsx":
            from chimap.render.workbook import write_workbook

            write_workbook(path, {"table": dense})
        else:
            from chimap.render.scores import write_batches

            write_batches(path, [dense])
    corner = table.iloc[:60, :30]
    click.echo("\n".join(map(printable, corner.to_string().splitlines())))
    if corner.shape != table.shape:
        click.echo(f"The first corner of {len(table):,} rows by {table.shape[1]:,} columns.")

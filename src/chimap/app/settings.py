"""All that a user has chosen on the page, as a job, a command line and a program."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from pprint import pformat
from textwrap import indent
from typing import Any, Self, cast

from chimap.app.fields import KINDS
from chimap.errors import InputError
from chimap.files.advice import command_line, reading_options
from chimap.files.file import File
from chimap.jobs.job import Job, View
from chimap.results import FindingOptions, Method, registered
from chimap.tables.ticks import TickOptions

_OF_SURVEYS = ("crossed", "grid", "mca", "famd", "mfa", "pca", "jca")
_PATHS = ("path", "view", "template", "environment", "fit_variables")


@dataclass(frozen=True)
class Settings:
    """The page holds them, and sends them with every request. So tabs share nothing, and undo is a list of them."""

    paths: Mapping[str, Path]
    """Of the `file`, and of any `environment`, `template` or `fit_variables`. The page can set no path."""
    kind: str | None = None
    """One of the `KINDS`, or None until one is suggested."""
    reading: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    findings: dict[str, Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    within: dict[Hashable, Any] = field(default_factory=dict)
    individuals: bool | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], paths: Mapping[str, Path]) -> Self:
        """They may come from a file that anyone wrote."""
        own = cls(paths, **{entry.name: given[entry.name] for entry in fields(cls)[1:] if given.get(entry.name)})
        if own.kind is not None and str(own.kind) not in KINDS:
            raise InputError("bad_settings")
        known = {
            "reading": {entry.name for entry in fields(File)},
            "options": own.option_names if own.kind else set(),
            "findings": FindingOptions.__optional_keys__,
            "view": View.__optional_keys__,
        }
        for part, names in known.items():
            if not isinstance(getattr(own, part), dict) or getattr(own, part).keys() - (names - set(_PATHS)):
                raise InputError("bad_settings")
        if not isinstance(own.within, dict):
            raise InputError("bad_settings")
        return own

    def plain(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "paths"}

    def changed(self, part: str, **values: object) -> Self:
        """A value of None, or an empty one, takes its option away. Only `na` means something when it is empty."""
        merged = (getattr(self, part) | values).items()
        kept: Any = {name: own for name, own in merged if own is not None and (name == "na" or own not in ("", [], {}))}
        return replace(self, **{part: kept})

    @property
    def method(self) -> Method:
        return cast(Method, registered(KINDS[str(self.kind)].method))

    @property
    def option_names(self) -> set[str]:
        method = self.method
        ticks = TickOptions.__optional_keys__ if "row" in method.parameters else ()
        return {*method.parameters, *ticks} - set(method.sources)

    @property
    def of_records(self) -> bool:
        return self.kind in _OF_SURVEYS or bool(self.options.keys() & {"row", "column", "grid", "ticks", "wave"})

    @property
    def file(self) -> File:
        """By its name alone, as messages and commands should show it. Work is done in its folder."""
        name = self.paths["file"].name
        return File(f"./{name}" if name.startswith(("-", "~")) else name, **self.reading)

    def job(self) -> Job:
        options = self.options | ({"environment": self.paths["environment"]} if self._has_environment else {})
        view = self.view | ({"template": self.paths["template"]} if "template" in self.paths else {})
        findings: Any = self.findings | {
            name: own
            for name, own in self.paths.items()
            if name == "fit_variables" and "seriation" in self.method.result._offers
        }
        method = KINDS[str(self.kind)].method
        return Job(self.file, method, options, findings, cast(View, view), (), self.individuals, self.within or None)

    @property
    def _has_environment(self) -> bool:
        return "environment" in self.paths and self.kind == "cca"

    def code(self) -> dict[str, str]:
        """What gives the same report and slide, run in the folder of the files."""
        job, outputs = self.job(), ["report.html", "map.pptx"]
        options, findings, view = (
            {name: own.name if isinstance(own, Path) else own for name, own in part.items()}
            for part in (job.options, job.findings, job.view)
        )
        flags = {**options, **findings, **view, "within": self.within, "individuals": self.individuals}
        flags["output"] = outputs
        others = [str(flags.pop("environment"))] if "environment" in flags else []
        reading = "".join(f", {name}={value!r}" for name, value in reading_options(self.file).items())
        parts = {
            "options": options,
            "findings": findings,
            "within": self.within,
            "view": view,
            "individuals": self.individuals,
            "outputs": outputs,
        }
        lines = [f"chimap.File({self.file.path!r}{reading})", repr(job.method)]
        lines += (f"{name}={pformat(own, width=90, sort_dicts=False)}" for name, own in parts.items() if own)
        arguments = indent(",\n".join(lines), "    ")
        return {
            "command": command_line(str(job.method), self.file, *others, **flags),
            "python": f"import chimap\n\njob = chimap.Job(\n{arguments},\n)\nresult = chimap.run(job).result\n",
        }

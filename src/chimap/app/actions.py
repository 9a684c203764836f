"""What the page asks for. It is done in a worker, which keeps its latest results."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from chimap.app import roles
from chimap.app.choices import asked, form_field, is_offered
from chimap.app.examples import examples
from chimap.app.fields import FIELDS, KINDS
from chimap.app.settings import Settings
from chimap.app.sheet import sheet
from chimap.errors import Coded, InputError, unknown
from chimap.jobs.job import Job
from chimap.jobs.running import Outcome, run
from chimap.labels import as_list, spelling
from chimap.layout import Summary
from chimap.notes import Note
from chimap.render.interactive import for_reader, interactive_map, page_view
from chimap.results import Result, registered
from chimap.results.clusters import Clusters
from chimap.results.findings import OF_A_PLANE, Finding

_SEGMENT = re.compile(r"Cluster: \d+")
_OF_PLACES = ("label_positions", "limits")
"""They hold only while the points stay where they are."""
_MOVING = ("view.dims", "view.scaling", "view.flip", "view.focus", "view.rotate")


def perform(name: str, *arguments: Any) -> Any:
    """Its answer, or else the problems that stood in the way."""
    if name == "example":
        return examples()[arguments[0]].to_csv().encode()
    given, paths, *rest = arguments
    settings = Settings(paths)
    try:
        os.chdir(paths["file"].parent)
        settings = Settings.of(given, paths)
        actions: dict[str, Callable[..., Any]] = {
            "update": update,
            "sheet": sheet,
            "code": Settings.code,
            "write": write,
        }
        return actions[name](settings, *rest)
    except Exception as error:
        return {"problems": asked(_note_of(error), settings)}


def _note_of(error: Exception) -> Note:
    if isinstance(error, Coded):
        return error.note
    logging.getLogger(__name__).error("The analysis failed.", exc_info=error)
    return Note("out_of_memory" if isinstance(error, MemoryError) else "work_failed")


def update(settings: Settings, change: Mapping[str, Any]) -> dict[str, Any]:
    """The settings after a change, with their map, or with the problems that they leave to solve."""
    answer: dict[str, Any] = {}
    try:
        settings, notes = _followed(settings, _changed(settings, change), change.get("set", {}))
        if settings.kind is None:
            notes += (own for own in roles.inspected(settings).notes if own.code in ("guessed_answer", "not_a_table"))
            settings = roles.suggested(settings)
        _check_chosen(settings)
        while True:
            try:
                answer = _shown(settings, notes)
                break
            except InputError as error:
                label = spelling(error.note.fields.get("label"))
                if (
                    error.note.code not in ("unknown", "misspelt")
                    or (plain := _without(settings, "view", label)) == settings
                ):
                    raise
                settings, notes = plain, [*notes, *[Note("forgot_label", label=label)] * (not change)]
    except Coded as error:
        answer = {"problems": asked(error.note, settings)}
        for problem in answer["problems"] if settings.kind else ():
            problem["choices"] = problem["choices"] or [{"tab": "data"}]
    return answer | {"settings": settings.plain(), "form": _form(settings)}


def _changed(settings: Settings, change: Mapping[str, Any]) -> Settings:
    for path, value in change.get("set", {}).items():
        part, _, name = path.partition(".")
        settings = settings.changed(part, **{name: value}) if name else replace(settings, individuals=value or None)
        if path in ("reading.sheet", "reading.table", "reading.cells"):
            # Another part of the file is another table.
            kept = ("sheet", "encoding", "delimiter", name)
            reading = {key: own for key, own in settings.reading.items() if key in kept}
            settings = Settings(settings.paths, reading=reading)
    settings = Settings.of(settings.plain(), settings.paths)
    if "kind" in change:
        settings = (
            roles.with_kind(settings, change["kind"])
            if change["kind"]
            else Settings(settings.paths, reading=settings.reading)
        )
    elif "columns" in change:
        settings = roles.with_role(settings, change["columns"], change["role"])
    elif "side" in change:
        settings = _with_point_role(settings, change["side"], change["labels"], change["role"])
    elif "forget" in change:
        settings = _without(settings, "options", change["forget"])
    return settings


def _followed(before: Settings, after: Settings, given: Collection[str]) -> tuple[Settings, list[str]]:
    """What was finished by hand follows a change, or goes where it would now mislead. What is `given` stays."""
    refitted = any(getattr(before, part) != getattr(after, part) for part in ("reading", "options", "within"))
    notes = list[str]()
    if refitted or not set(given).isdisjoint(_MOVING):
        after = after.changed("view", **{name: None for name in _OF_PLACES if f"view.{name}" not in given})
        notes += [Note("check_axis_titles")] * ("axis_titles" in after.view and "view.axis_titles" not in given)
    named = {
        name: own for name in ("colors", "rename") if any(map(_SEGMENT.fullmatch, own := after.view.get(name, {})))
    }
    cuts = [{name: own.findings.get(name) for name in ("cluster", "n_clusters")} for own in (before, after)]
    if named and (refitted or cuts[0] != cuts[1]):
        kept = {name: {key: own[key] for key in own if not _SEGMENT.fullmatch(key)} for name, own in named.items()}
        return after.changed("view", **kept), [*notes, Note("segments_anew")]
    if named and (1 in before.view.get("flip", ())) != (1 in after.view.get("flip", ())):
        # Segments are numbered along dimension 1.
        (count,) = (own.n_clusters for own in _outcome(before).findings if isinstance(own, Clusters))
        mirrored = {f"Cluster: {at + 1}": f"Cluster: {count - at}" for at in range(count)}
        after = after.changed(
            "view", **{name: {mirrored.get(key, key): own[key] for key in own} for name, own in named.items()}
        )
    return after, notes


def _with_point_role(settings: Settings, side: str, labels: list[str], role: str) -> Settings:
    """A category of a survey is set aside alone, or made supplementary with its whole variable."""
    if "exclude_rows" in settings.option_names:
        return roles.with_line_role(settings, side, labels, role)
    variables = roles.column_roles(settings)
    name = max((own for own in variables if f"{labels[0]}: ".startswith(f"{own}: ")), key=len)
    level, passive = labels[0][len(name) + 2 :], settings.options.get("passive", {})
    if role == "within":
        return replace(settings, within=settings.within | {name: [level]}, findings={})
    if role == "passive":
        return settings.changed("options", passive=passive | {name: [*passive.get(name, []), level]})
    return roles.with_role(settings, [name], role)


def _without(settings: Settings, part: str, label: str) -> Settings:
    """With no mention of a label among the options, or in the view."""

    def kept(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: own for name, own in value.items() if name != label}
        return [own for own in value if own != label] if isinstance(value, list) else None if value == label else value

    return settings.changed(
        part, **{name: kept(own) for name, own in getattr(settings, part).items() if name != "title"}
    )


def _check_chosen(settings: Settings) -> None:
    """The library would take records with no roles for a table."""
    options = settings.options.keys()
    if settings.kind == "crossed" and not {"row", "column"} <= options:
        raise InputError("choose_columns", what="the questions for the rows and for the columns of the map")
    if settings.kind == "grid" and "grid" not in options and not ("row" in options and options & {"ticks", "column"}):
        raise InputError("choose_columns", what="the column for the rows of the map, and the tick boxes,")
    if settings.kind == "mfa" and len(settings.options.get("groups", ())) < 2:
        raise InputError("choose_columns", what="the columns of at least two groups")
    if (
        settings.kind == "waves"
        and "wave" not in options
        and (settings.of_records or len(roles.inspected(settings).sheets) < 2)
    ):
        raise InputError("choose_columns", what="the column that holds the wave")


class _Same:
    """A job, as the key to what some of its parts gave."""

    def __init__(self, settings: Settings, *parts: object) -> None:
        self.settings, self.job = settings, settings.job()
        self.key = json.dumps(
            [settings.paths["file"], settings.reading, self.job.method, self.job.options, *parts], default=str
        )

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.key == self.key


@lru_cache(3)
def _result(same: _Same) -> Result:
    return run(Job(same.job.source, same.job.method, same.job.options)).result


@lru_cache(6)
def _found(same: _Same) -> tuple[Result, list[Finding]]:
    outcome = Outcome.of(same.job, _result(_Same(same.settings)))
    return outcome.result, list(outcome.findings)


def _outcome(settings: Settings) -> Outcome:
    job = settings.job()
    view = [
        "flip",
        *["dims"] * bool(job.findings.keys() & OF_A_PLANE),
        *["scaling"] * ("fit_variables" in job.findings),
    ]
    return Outcome(job, *_found(_Same(settings, job.findings, job.within, *map(settings.view.get, view))))


def _shown(settings: Settings, notes: list[str]) -> dict[str, Any]:
    outcome = _outcome(settings)
    solution, options = outcome.result._solution, dict(outcome.map_options)
    options.pop("template", None)
    view = page_view(solution, options, solution.shares_rows(settings.individuals))
    if view.dims and (hidden := as_list(options.get("hide"))):
        keys = [key.name for layer in view.layers()[0] for key in layer.keys]
        for name in set(hidden) - set(keys):
            raise unknown("entry of the legend", name, keys)
    told, sections = view.reading(), outcome.sections()
    notes = [*notes, *(own for section in sections if section.topic == "notes" for own in section.paragraphs)]
    notes += (own for own in (told.evidence, *told.directions) if isinstance(own, Note) and own != own.for_reader())
    own = [section.for_reader() for section in sections if section.topic != "notes" and section.title != "Reading"]
    found = [
        section.for_reader()
        for finding in outcome.findings
        for section in finding.sections()
        if section.paragraphs and section.topic != "notes"
    ]
    first = [section for section in own if section.topic == "reading"]
    return {
        "map": interactive_map(view, whole=False) if view.dims else None,
        "told": for_reader(told, solution)._asdict(),
        "scaling": view.scaling,
        "support": told.trust,
        "turn": float(np.angle(view.plane(view.dims, view.scaling).turn, deg=True)) if view.dims else 0,
        "about": " ".join(solution.about()),
        "findings": Summary(first + found)._repr_html_(),
        "details": Summary(own)._repr_html_(),
        "notes": [own for note in dict.fromkeys(notes) for own in asked(note, settings)],
        "code": settings.code(),
    }


def _form(settings: Settings) -> dict[str, Any]:
    """What the page can offer for these settings."""
    form: dict[str, Any] = {
        "kinds": [(key, own.name, own.about) for key, own in KINDS.items()],
        "sheets": [],
        "tables": [],
    }
    with suppress(InputError):
        whole = replace(
            settings,
            reading={
                name: own
                for name, own in settings.reading.items()
                if name in ("sheet", "encoding", "delimiter", "cells")
            },
        )
        form |= roles.contents(whole)
        form["suggested"] = roles.suggested(whole).kind
    if settings.kind:
        shown = (
            name
            for name, own in FIELDS.items()
            if own.part == "options" and (settings.kind in own.kinds or name in settings.options)
        )
        form["fields"] = [form_field(name, settings) for name in shown if is_offered(name, settings)]
        result = registered("within").result if settings.within else settings.method.result  # type: ignore[union-attr]
        form["offers"] = [*result._offers, *settings.option_names, *["within"] * (settings.kind == "mca")]
        form["aside"] = [
            {"label": spelling(label), "side": side, "role": role}
            for role, option in (("unused", "exclude"), ("supplementary", "supplementary"))
            for side in ("rows", "columns")
            for label in as_list(settings.options.get(f"{option}_{side}"))
        ]
    return form


def write(settings: Settings, path: Path) -> None:
    _outcome(settings).write(path)

"""What the page asks for. It is done in a worker, which keeps its latest results."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from chimap.app import changes, roles
from chimap.app.choices import asked, form_field, is_offered
from chimap.app.examples import examples
from chimap.app.fields import FIELDS, KINDS
from chimap.app.settings import Settings
from chimap.app.sheet import sheet
from chimap.errors import Coded, InputError
from chimap.jobs.job import Job
from chimap.jobs.running import Outcome, run
from chimap.labels import as_list, spelling
from chimap.layout import Summary
from chimap.notes import Note
from chimap.render.interactive import for_reader, interactive_map, page_view
from chimap.results import Result, registered
from chimap.results.findings import OF_A_PLANE, Finding
from chimap.scene.styling import check_keys

_OF_GUESSES = ("guessed_answer", "one_of_tables", "crosses_two", "chooses_lines")


def perform(name: str, *arguments: Any) -> Any:
    """The answer of the action with this name, or else the problems that stood in its way."""
    if name == "example":
        return examples()[arguments[0]].to_csv().encode()
    given, paths, *rest = arguments
    settings = Settings(paths)
    try:
        os.chdir(paths["file"].parent)
        settings = Settings.of(given, paths)
        return _ACTIONS[name](settings, *rest)
    except Exception as error:
        return {"problems": asked(_note_of(error), settings)}


def _note_of(error: Exception) -> Note:
    if isinstance(error, Coded):
        return error.note
    logging.getLogger(__name__).error("The analysis failed.", exc_info=error)
    return Note("out_of_memory" if isinstance(error, MemoryError) else "work_failed")


def _update(settings: Settings, change: Mapping[str, Any]) -> dict[str, Any]:
    """The settings after a change, with their map, or with the problems that they leave to solve."""
    answer: dict[str, Any] = {}
    try:
        settings, notes = changes.followed(settings, changes.changed(settings, change), change.get("set", {}), _outcome)
        if settings.kind is None:
            notes += (own for own in roles.inspected(settings).notes if own.code in _OF_GUESSES)
            settings = roles.suggested(settings)
        changes.check_chosen(settings)
        while not answer:
            try:
                answer = _shown(settings, notes)
            except InputError as error:
                # The view may name a label that this map no longer has.
                label, is_unknown = spelling(error.note.fields.get("label")), error.note.code in ("unknown", "misspelt")
                if not is_unknown or (plain := changes.without(settings, "view", label)) == settings:
                    raise
                settings, notes = plain, [*notes, *[Note("forgot_label", label=label)] * (not change)]
    except Coded as error:
        answer = {"problems": asked(error.note, settings)}
        for problem in answer["problems"] if settings.kind else ():
            problem["choices"] = problem["choices"] or [{"tab": "data"}]
    return answer | {"settings": settings.plain(), "form": _form(settings)}


@dataclass(frozen=True)
class _CacheKey:
    """Settings that count as the same if they have one analysis, and agree in some further parts."""

    settings: Settings = field(compare=False)
    text: str

    @classmethod
    def of(cls, settings: Settings, *parts: object) -> _CacheKey:
        job = settings.job()
        analysis = [settings.paths["file"], settings.reading, job.method, job.options]
        return cls(settings, json.dumps([*analysis, *parts], default=str))


@lru_cache(3)
def _result(key: _CacheKey) -> Result:
    job = key.settings.job()
    return run(Job(job.source, job.method, job.options)).result


@lru_cache(6)
def _found(key: _CacheKey) -> tuple[Result, list[Finding]]:
    outcome = Outcome.of(key.settings.job(), _result(_CacheKey.of(key.settings)))
    return outcome.result, list(outcome.findings)


def _outcome(settings: Settings) -> Outcome:
    """The findings are run again only if a part of the view that they depend on has changed."""
    job = settings.job()
    matter = {"flip": True, "dims": bool(job.findings.keys() & OF_A_PLANE), "scaling": "fit_variables" in job.findings}
    view = [settings.view.get(name) for name, matters in matter.items() if matters]
    return Outcome(job, *_found(_CacheKey.of(settings, job.findings, job.within, *view)))


def _shown(settings: Settings, notes: list[str]) -> dict[str, Any]:
    outcome = _outcome(settings)
    solution, options = outcome.result._solution, dict(outcome.map_options)
    options.pop("template", None)
    view = page_view(solution, options, solution.shares_rows(settings.individuals))
    if view.dims and (hidden := as_list(options.get("hide"))):
        check_keys(view.layers()[0], hidden)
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
        "told": for_reader(told)._asdict(),
        "scaling": view.scaling,
        "trust": told.trust,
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
        kept = ("sheet", "encoding", "delimiter", "cells")
        whole = replace(settings, reading={name: own for name, own in settings.reading.items() if name in kept})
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


def _write(settings: Settings, path: Path) -> None:
    _outcome(settings).write(path)


_ACTIONS: dict[str, Callable[..., Any]] = {"update": _update, "sheet": sheet, "code": Settings.code, "write": _write}

"""What a note or an error asks, as choices on the page. They follow from the options that its words name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from chimap.app.fields import FIELDS, KINDS, ROLES
from chimap.app.roles import offered
from chimap.app.settings import Settings
from chimap.labels import as_list, spelling
from chimap.notes import Note
from chimap.wording import listing

Choice = dict[str, Any]
_SWITCHES = {"True": True, "False": False}
_SUGGESTED = {"split": "separator", "grid": "template", "na": "cell", "cells": "lines", "labels": "columns"}
"""The field of a note that holds the likely value of an option."""
_ROLES = {
    "exclude": "unused",
    "exclude_columns": "unused",
    "supplementary_columns": "supplementary",
    "columns": "active",
}
_KINDS = {"ca": "table", "row": "crossed", "crosstab": "crossed", **{own: own for own in ("mca", "pca", "famd", "dca")}}


def form_field(name: str, settings: Settings, value: object = None) -> Choice:
    own = FIELDS[name]
    values = [(key, words) for key, words in own.values.items() if key != "passive" or settings.kind == "mca"]
    value = getattr(settings, own.part).get(name, value)
    if isinstance(value, dict):
        value = [f"{key}={one}" for key, several in value.items() for one in as_list(several)]
    value = None if value is False and own.type == "words" else value
    return {"path": f"{own.part}.{name}", "label": own.label, "type": own.type, "values": values, "value": value}


def is_offered(name: str, settings: Settings) -> bool:
    """Of records, `unit` names a column, and is a role."""
    if FIELDS[name].part == "reading":
        return True
    return settings.kind is not None and name in settings.option_names and not (name == "unit" and settings.of_records)


def asked(note: str, settings: Settings) -> list[dict[str, Any]]:
    """The words and the choices of a note, or of each fault that it lists."""
    if not isinstance(note, Note):
        return [{"words": note, "choices": []}]
    if note.code == "several_faults":
        return [own for fault in note.fields["faults"] for own in asked(fault, settings)]
    if note.code in ("answering_command", "or_records"):
        fitting = {"label": "Use the analysis that fits", "change": {"kind": None}}
        return [{"words": Note("has_a_guess"), "choices": [fitting]}] * (note.code == "answering_command")
    if note.code == "guessed_answer":
        return asked(note.fields["question"], settings)
    terms: list[str] = []
    note.worded(lambda term: terms.append(term) or term)  # type: ignore[func-returns-value]
    choices = [own for term in dict.fromkeys(terms) for own in _choices(term, note, settings)]
    if note.code in ("unknown", "misspelt") and settings.kind:
        choices.append({"label": "Go on without it", "change": {"forget": spelling(note.fields["label"])}})
    if note.code == "environment_or_constraints":
        return [
            {"words": Note("choose_columns", what="the columns that explain the table"), "choices": [{"tab": "data"}]}
        ]
    unique = list({str(own): own for own in choices}.values())
    return [{"words": note.for_reader(), "choices": unique}]


def _choices(term: str, note: Note, settings: Settings) -> Iterator[Choice]:
    name, _, value = term.partition("=")
    if term == "na=[]":
        yield {"label": "It is an answer", "change": {"set": {"reading.na": []}}}
    elif term == "labels=False":
        yield {"label": "Number the rows", "change": {"set": {"reading.labels": False}}}
    elif term == "only" and "choice" in note.fields:
        chosen = [*(form_field(term, settings)["value"] or ()), note.fields["choice"]]
        yield {"label": f"Read only {note.fields['level']}", "change": {"set": {"reading.only": chosen}}}
    elif name in FIELDS and is_offered(name, settings):
        field = form_field(name, settings, note.fields.get(_SUGGESTED.get(name, "")))
        named = [own for own in field["values"] if own[0] is _SWITCHES.get(value, "") or f'"{own[0]}"' in note]
        if name == "split" and "separator" in note.fields and name not in settings.options:
            named, field["value"] = [(note.fields["separator"], "Count each answer")], None
        others = [(key, words) for key, words in named if key != field["value"]]
        yield from ({"label": words, "change": {"set": {field["path"]: key}}} for key, words in others)
        yield from [{"field": field}] * (not named)
    elif settings.kind is None:
        return
    elif term in _KINDS and not (term == "row" and settings.kind in ("crossed", "grid", "waves")):
        if _KINDS[term] != settings.kind and not (term == "dca" and settings.of_records):
            name = KINDS[_KINDS[term]].name
            yield {"label": f"Analyse it as: {name[0].lower()}{name[1:]}", "change": {"kind": _KINDS[term]}}
    elif term == "inspect":
        yield {"label": "Use the analysis that fits", "change": {"kind": None}}
    elif term == "test_dimensions":
        yield {"label": "Test the dimensions", "change": {"set": {"findings.test_dimensions": True}}}
    elif term == "seriation" and term not in settings.findings:
        yield {"label": "Put the table in that order", "change": {"set": {"findings.seriation": 1}}}
    elif term == "exclude_rows" and (rows := _named(note, "row")):
        yield {"label": f"Leave out {listing(rows, 2)}", "change": {"side": "rows", "labels": rows, "role": "unused"}}
    elif note.code in ("rare_lines", "non_answer_lines") and term in settings.option_names:
        side, labels = term.removeprefix("supplementary_"), _named(note, str(note.fields["side"]))
        for role, words in (("supplementary", "Do not let {} shape the map"), ("unused", "Leave out {}")):
            yield {"label": words.format(listing(labels, 2)), "change": {"side": side, "labels": labels, "role": role}}
    elif (role := _ROLES.get(term, term)) in offered(settings) and role in ROLES:
        if columns := _named(note, "column"):
            yield {
                "label": f"{listing(columns, 2)}: {ROLES[role].lower()}",
                "change": {"columns": columns, "role": role},
            }
        else:
            yield {"tab": "data"}


def _named(note: Note, side: str) -> list[str]:
    """The rows or the columns that a note is about."""
    fields = dict(place.fields) if isinstance(place := note.fields.get("place"), Note) else {}
    fields |= note.fields
    labels = as_list(fields.get("labels")) if side in (fields.get("side"), fields.get("noun")) else []
    labels += [*([fields[side]] if side in fields else []), *as_list(fields.get(f"{side}s"))]
    if side == "column":
        others = fields.get("others")
        labels += as_list(fields.get("names")) + ([] if isinstance(others, int) else as_list(others))
    return list(map(spelling, labels))

"""How a change on the page alters the settings."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from chimap.app import roles
from chimap.app.settings import Settings
from chimap.errors import InputError
from chimap.jobs.running import Outcome
from chimap.notes import Note
from chimap.results.clusters import Clusters

_SEGMENT = re.compile(r"Cluster: \d+")
_OF_PLACES = ("label_positions", "limits")
"""These options hold only while the points stay where they are."""
_MOVING = ("view.dims", "view.scaling", "view.flip", "view.focus", "view.rotate")


def changed(settings: Settings, change: Mapping[str, Any]) -> Settings:
    """After one change from the page: values to set, another kind of analysis, a role, or a label to forget."""
    for path, value in change.get("set", {}).items():
        part, _, name = path.partition(".")
        settings = settings.changed(part, **{name: value}) if name else replace(settings, individuals=value or None)
        if path in ("reading.sheet", "reading.table", "reading.cells"):
            # Another part of the file is another table.
            kept = ("sheet", "encoding", "delimiter", name)
            reading = {key: own for key, own in settings.reading.items() if key in kept}
            settings = Settings(settings.paths, reading=reading)
    settings = Settings.of(settings.plain(), settings.paths)
    if change.get("kind"):
        settings = roles.with_kind(settings, change["kind"])
    elif "kind" in change:
        settings = Settings(settings.paths, reading=settings.reading)
    elif "columns" in change:
        settings = roles.with_role(settings, change["columns"], change["role"])
    elif "side" in change:
        settings = _with_point_role(settings, change["side"], change["labels"], change["role"])
    elif "forget" in change:
        settings = without(settings, "options", change["forget"])
    return settings


def followed(
    before: Settings, after: Settings, given: Collection[str], outcome_of: Callable[[Settings], Outcome]
) -> tuple[Settings, list[str]]:
    """Keep the work done by hand true after a change, or drop it where it would now mislead, with notes that say so.

    The settings that the change has itself `given` stay as they are.
    """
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
        (count,) = (own.n_clusters for own in outcome_of(before).findings if isinstance(own, Clusters))
        mirrored = {f"Cluster: {at + 1}": f"Cluster: {count - at}" for at in range(count)}
        moved = {name: {mirrored.get(key, key): own[key] for key in own} for name, own in named.items()}
        after = after.changed("view", **moved)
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


def without(settings: Settings, part: str, label: str) -> Settings:
    """With no mention of a label among the options, or in the view."""

    def kept(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: own for name, own in value.items() if name != label}
        return [own for own in value if own != label] if isinstance(value, list) else None if value == label else value

    values = {name: kept(own) for name, own in getattr(settings, part).items() if name != "title"}
    return settings.changed(part, **values)


def check_chosen(settings: Settings) -> None:
    """Ask for the columns that an analysis needs, since the library would take records with no roles for a table."""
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

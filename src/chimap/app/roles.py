"""The role of each column, from the options of an analysis, and back."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from chimap.app.fields import ROLES
from chimap.app.settings import Settings
from chimap.errors import InputError
from chimap.files.advice import reading_options
from chimap.files.file import Cells, File
from chimap.functions.inspection import Inspection, as_records, inspect
from chimap.labels import as_list, find, matching, shortened, spelling
from chimap.roles.lines import LineRole
from chimap.roles.names import WAVE
from chimap.roles.ticks import grid_pattern
from chimap.summary.sheets import plain
from chimap.tables import as_cells
from chimap.tables.delivered import Delivered
from chimap.wording import quote, text

_SINGLE = ("row", "column", "wave", "weights", "counts", "unit", "strata", "row_labels")
_SEVERAL = ("ticks", "numeric", "categorical", "constraints", "conditions")
_OF_ANY_MAP = ("title", "rename", "colors", "legend", "caption", "grey", "size")
_GROUP = "group "
"""With the name of a group of an MFA, it is the role of that group's columns."""
_DESIGN = ("weights", "counts", "unit", "strata")


@lru_cache(4)
def _inspected(path: Path, file: File, records: bool) -> Inspection:
    """`path` only keeps apart two uploads that have the same name."""
    return as_records(file) if records else inspect(file)


def inspected(settings: Settings, *, records: bool = False) -> Inspection:
    return _inspected(settings.paths["file"], settings.file, records)


def contents(settings: Settings) -> dict[str, object]:
    """The sheets and tables to choose from, and the sheet that is read."""
    found = inspected(settings)
    read = next((own.fields["source"] for own in found.notes if own.code == "other_sheets"), "")
    sheet = next((name for name in found.sheets if read.endswith(f"sheet {quote(name)}")), None)
    return {"sheets": found.sheets, "tables": found.tables, "sheet": settings.reading.get("sheet", sheet)}


def suggested(settings: Settings) -> Settings:
    """With the analysis that fits the file, and whatever reading it needs."""
    found = inspected(settings)
    options = plain(found.options)
    kind = "grid" if options.keys() & {"grid", "ticks"} else "crossed" if "row" in options else "table"
    kind = kind if found.method in ("ca", None) else str(found.method)
    return replace(settings, kind=kind, reading=plain(reading_options(found.file)), options=options)


def _crosses(settings: Settings) -> bool:
    """Whether the method analyses a table, which it can make by crossing the columns of records."""
    return "row" in settings.method.parameters


def offered(settings: Settings) -> dict[str, str]:
    """The roles that a column can have in this analysis, with their words."""
    names, groups = settings.option_names, {}
    if not settings.of_records:
        roles = ["active", "supplementary", *["constraints", "conditions"] * ("constraints" in names), "unused"]
    elif _crosses(settings):
        roles = [role for role in ("row", "column", "ticks", "wave", *_DESIGN) if role in names] + ["unused"]
    elif "groups" in names:
        groups = {_GROUP + name: f"In the group {quote(name)}" for name in settings.options.get("groups", {})}
        groups[_GROUP], roles = "In a new group", [*_DESIGN, "row_labels", "unused"]
    else:
        roles = [role for role in ROLES if role in ("active", "unused") or role in names or f"{role}_columns" in names]
    return groups | {role: ROLES[role] for role in roles}


def _stem(name: str) -> str:
    """The first word of a column's name, which names the group that it opens."""
    return next(iter(re.findall(r"[^\W_]+", name)), "group")


def _among(index: pd.Index, labels: object) -> list[str]:
    """An option's labels as they are spelt in the file, with its patterns written out."""
    found = ([at] if (at := find(index, [own])[0]) >= 0 else matching(index, own) for own in as_list(labels))
    return [spelling(index[at]) for places in found for at in places]


def table_read(settings: Settings) -> tuple[Cells, list[list[Hashable]], dict[tuple[int, int], LineRole]]:
    """A table's cells, the rows and the columns that were set aside, and the roles found for lines of no counts."""
    options = settings.options
    aside = [
        as_list(options.get("exclude_rows")),
        [own for name in ("exclude_columns", "constraints", "conditions") for own in as_list(options.get(name))],
    ]
    cells, found = as_cells(settings.file, exclude=(aside[0], aside[1])), {}
    with suppress(InputError):
        found = Delivered.of(cells, options.get("totals", "detect")).roles
    return cells, aside, found


def _with_line_back(settings: Settings, side: str, labels: list[str]) -> Settings:
    """To analyse a line that was taken for a total, the search is turned off and its other finds are left out."""
    cells, _, found = table_read(settings)
    lines = [(("rows", "columns")[axis], spelling((cells.rows, cells.columns)[axis][at])) for axis, at in found]
    if not any((side, label) in lines for label in labels):
        return settings
    for own, label in lines:
        settings = with_line_role(settings, own, [label], "unused")
    return settings.changed("options", totals="keep")


def line_roles(settings: Settings, labels: pd.Index, side: str) -> dict[str, str]:
    """The role of each row, or each column, of a table."""
    options = {"supplementary": f"supplementary_{side}", "unused": f"exclude_{side}"}
    options |= {own: own for own in ("constraints", "conditions") if side == "columns"}
    given = {name: role for role, option in options.items() for name in _among(labels, settings.options.get(option))}
    return dict.fromkeys(map(spelling, labels), "active") | given


def column_roles(settings: Settings) -> dict[str, str]:
    """The role of each column of records."""
    names, options = inspected(settings, records=True).columns.index, settings.options
    chosen = _among(names, options["columns"]) if "columns" in options else list(map(spelling, names))
    roles = dict.fromkeys(map(spelling, names), "unused")
    if "groups" in settings.option_names:
        roles |= {
            name: _GROUP + group for group, own in options.get("groups", {}).items() for name in _among(names, own)
        }
    elif not _crosses(settings):
        roles |= dict.fromkeys(chosen, "active") | dict.fromkeys(_among(names, options.get("exclude")), "unused")
        roles |= dict.fromkeys(_among(names, options.get("supplementary_columns")), "supplementary")
    elif isinstance(grid := options.get("grid"), str) and grid.count("{row}") < 2 and grid.count("{column}") < 2:
        matches = grid_pattern(grid).fullmatch
        boxes = (spelling(own) for own in names if matches(spelling(own)) or matches(text(own)))
        roles |= {name: "ticks" for name in boxes if name in chosen}
    for role in (*_SEVERAL, *_SINGLE):
        own = _among(names, options.get(role))
        roles |= {name: role for name in own if role != "categorical" or roles[name] == "active"}
    return roles


def with_line_role(settings: Settings, side: str, labels: Iterable[str], role: str) -> Settings:
    """Give a role to rows or columns of the table that is mapped, whether it was given or made from records."""
    options = {"supplementary": f"supplementary_{side}", "unused": f"exclude_{side}"}
    options |= {own: own for own in ("constraints", "conditions") if side == "columns" and own in settings.option_names}
    labels, lists = list(labels), {}
    if role == "active" and not settings.of_records:
        with suppress(InputError):
            settings = _with_line_back(settings, side, labels)
    for own, option in options.items():
        others = [name for name in as_list(settings.options.get(option)) if name not in labels]
        lists[option] = others + labels if own == role else others
    return settings.changed("options", **lists)


def with_role(settings: Settings, columns: Iterable[str], role: str) -> Settings:
    """Give a role to columns of the file."""
    if not settings.of_records:
        return with_line_role(settings, "columns", columns, role)
    roles, columns = column_roles(settings), list(columns)
    if role == _GROUP:
        names = (f"{_GROUP}{_stem(columns[0])} {at or ''}".strip() for at in (0, *range(2, len(roles) + 2)))
        role = next(name for name in names if name not in roles.values())
    rivals = {"weights": "counts", "counts": "weights"}
    taken = [name for name, own in roles.items() if role in _SINGLE and own in (role, rivals.get(role))]
    chosen = columns[:1] if role in _SINGLE else columns
    return _with_roles(settings, roles | dict.fromkeys([*taken, *columns], "unused") | dict.fromkeys(chosen, role))


def _with_roles(settings: Settings, roles: dict[str, str]) -> Settings:
    def having(*kinds: str) -> list[Hashable]:
        return [name for name, own in roles.items() if own in kinds]

    names = settings.option_names
    options: dict[str, object] = {role: next(iter(having(role)), None) for role in _SINGLE}
    options |= {role: shortened(having(role), roles) for role in _SEVERAL}
    if "groups" in names:
        groups = {
            own.removeprefix(_GROUP): shortened(having(own), roles) for own in roles.values() if own.startswith(_GROUP)
        }
        aside = [name for name in settings.options.get("supplementary_groups", ()) if name in groups]
        options |= {"groups": groups, "supplementary_groups": aside, "categorical": settings.options.get("categorical")}
    elif not _crosses(settings):
        options |= {"columns": shortened(having("active", "categorical"), roles), "exclude": None}
        options |= {"supplementary_columns": having("supplementary")}
        for option in ("passive", "bins"):
            kept = settings.options.get(option, {}).items()
            options[option] = {name: own for name, own in kept if roles.get(name) in ("active", "categorical")}
    elif "grid" in settings.options:
        trial = column_roles(
            settings.changed("options", columns=None, **{own: options[own] for own in _SINGLE if own in names})
        )
        whole = [name for name, own in trial.items() if own == "ticks"] == having("ticks")
        options |= {"ticks": None, "columns": None if whole else options["ticks"]}
    return settings.changed("options", **{name: own for name, own in options.items() if name in names})


def with_kind(settings: Settings, kind: str) -> Settings:
    """Another analysis, with as many of the roles and options as it has a use for."""
    fitting = suggested(settings)
    view = {name: own for name, own in settings.view.items() if name in _OF_ANY_MAP}
    new = replace(settings, kind=kind, findings={}, within={}, view=view)
    if kind == fitting.kind:
        return replace(new, reading=fitting.reading, options=fitting.options)
    if kind in ("table", "cca", "dca"):
        return replace(new, options={} if settings.of_records else _usable(settings.options, new))
    if kind in ("nsca", "lra") or (kind == "waves" and not settings.of_records):
        return replace(
            new, options=_usable(settings.options, new) if _crosses(settings) or not settings.of_records else {}
        )
    found = inspected(settings, records=True)
    held = dict(zip(map(spelling, found.columns.index), found.columns["role"], strict=True))
    before = column_roles(settings) if settings.of_records else {}
    design = {name: role for name, role in before.items() if role in (*_DESIGN, "row_labels", "wave")}
    questions = [name for name, own in held.items() if own in ("category", "code") and name not in design]
    questions.sort(key=lambda name: before.get(name) == "unused")
    numbers = [name for name, own in held.items() if own == "number" and name not in design]
    roles = dict.fromkeys(held, "unused")
    if kind in ("grid", "waves"):
        base = settings.options if _crosses(settings) else found.options if found.method in ("ca", "waves") else {}
        new = replace(new, options=_usable(plain(base), new))
        wave = next((name for name in held if WAVE.fullmatch(name) and name not in map(str, base.values())), None)
        return new.changed("options", wave=base.get("wave", wave)) if kind == "waves" else new
    if kind == "crossed":
        roles |= dict(zip(questions, ("row", "column"), strict=False))
    else:
        chosen = {"pca": numbers or questions, "famd": questions + numbers}.get(kind, questions)
        roles |= _grouped(questions, numbers) if kind == "mfa" else dict.fromkeys(chosen, "active")
        roles |= {name: "row_labels" for name, own in reversed(held.items()) if own == "identifier"}
    new = replace(new, options={}, reading=plain(reading_options(found.file)))
    usable = {name: role for name, role in design.items() if role in offered(new)}
    return _with_roles(new, roles | usable)


def _grouped(questions: list[str], numbers: list[str]) -> dict[str, str]:
    """Columns whose names begin alike make a group. The other questions make one, and so do the other numbers."""
    stems = Counter(map(_stem, questions + numbers))
    return {
        name: _GROUP + (_stem(name) if 1 < stems[_stem(name)] < stems.total() else rest)
        for rest, names in (("other questions", questions), ("other numbers", numbers))
        for name in names
    }


def _usable(options: dict[str, object], settings: Settings) -> dict[str, object]:
    return {name: own for name, own in options.items() if name in settings.option_names}

"""How a file was read, for the page: its cells as they stand, and what each line was taken for."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chimap.app.choices import form_field
from chimap.app.fields import FIELDS
from chimap.app.roles import column_roles, inspected, line_roles, offered, table_read
from chimap.app.settings import Settings
from chimap.errors import InputError
from chimap.files.formats import format_of, unused_options
from chimap.files.layout import column_letters
from chimap.files.levels import MISSING
from chimap.files.table import LAID_OUT_BYTES, table_sheet
from chimap.labels import object_index, spelling
from chimap.records.opening import open_records
from chimap.records.survey import Roles
from chimap.wording import text

MOST_LINES, MOST_COLUMNS, MOST_RECORDS = 150, 60, 12


def sheet(settings: Settings) -> dict[str, Any]:
    """Whatever of it can be read. The faults that stop the rest are told with the analysis."""
    file, parts = settings.file, dict[str, Any]()
    with suppress(InputError):
        kind = format_of(file)
        # To learn which options this format has no use for, give each of them some value that is not its default.
        fields = {name: own for name, own in FIELDS.items() if own.part == "reading"}
        every: dict[str, Any] = {name: list(own.values)[-1] if own.values else "A:B" for name, own in fields.items()}
        every |= {"recode": "r=1", "only": "a=b"}
        idle = unused_options(replace(file, **every), records=settings.of_records)
        parts["fields"] = [form_field(name, settings) for name in every if name not in idle]
        if kind in ("text", "workbook") and settings.paths["file"].stat().st_size < LAID_OUT_BYTES:
            own = table_sheet(replace(file, cells=None, table=None))
            rows = [row[:MOST_COLUMNS] for row in own.rows[:MOST_LINES]]
            letters = [column_letters(own.left + at) for at in range(max(map(len, rows), default=0))]
            whole = max(own.lines, default=0), column_letters(own.left + max(map(len, own.rows), default=1) - 1)
            parts["raw"] = {"rows": rows, "lines": list(own.lines[:MOST_LINES]), "letters": letters, "last": whole}
    with suppress(InputError):
        if settings.kind:
            parts["roles"] = list(offered(settings).items())
            parts["read"] = _records(settings) if settings.of_records else _table(settings)
    return parts


def _records(settings: Settings) -> dict[str, Any]:
    found, roles, records = inspected(settings, records=True), column_roles(settings), open_records(settings.file)
    lines = records.held or next(iter(records.chunks(Roles(tuple(records.names)))))
    lines, cells, columns = lines.take(np.arange(min(len(lines), MOST_RECORDS))), [], []
    for name, own in found.columns.iterrows():
        # That a column has few values is no reason to leave it out.
        explains = own["reason"] and not (roles[spelling(name)] == "unused" and own["role"] == "category")
        reason = f"It {own['reason']}." if explains else ""
        columns.append({"name": spelling(name), "text": text(name), "role": roles[spelling(name)], "reason": reason})
        try:
            codes, variable = lines[name].categories()
            cells.append(["" if (level := variable.spellings[code]) == MISSING else level[:60] for code in codes])
        except InputError:
            cells.append([""] * len(lines))
    return {"about": found.about, "columns": columns, "cells": list(zip(*cells, strict=True))}


def _table(settings: Settings) -> dict[str, Any]:
    (cells, aside, found), reasons = table_read(settings), {}
    with suppress(InputError):
        # A file that was taken for records has the reasons of records, which say nothing of a table.
        if "levels" not in (described := inspected(settings).columns):
            reasons = dict(described["reason"])
    sides, counts = {}, (MOST_LINES, MOST_COLUMNS)
    for axis, (side, labels) in enumerate((("rows", cells.rows), ("columns", cells.columns))):
        labels = object_index([*labels[: counts[axis]], *aside[axis]])
        roles, lines = line_roles(settings, labels, side), []
        for at, label in enumerate(labels):
            line = {"name": spelling(label), "text": text(label), "role": roles[spelling(label)], "reason": ""}
            if line["role"] == "active" and (role := found.get((axis, at))):
                line |= {"found": role.kind, "reason": f"It {role.reason}."}
            elif line["role"] == "unused" and axis and reasons.get(label):
                line["reason"] = f"It {reasons[label]}."
            lines.append(line)
        sides[side] = lines
    values = cells.values.iloc if isinstance(cells.values, pd.DataFrame) else cells.values
    corner: Any = (values.tocsr() if hasattr(values, "tocsr") else values)[:MOST_LINES, :MOST_COLUMNS]
    corner = np.asarray(corner.toarray() if hasattr(corner, "toarray") else corner, float)
    written = [["" if np.isnan(own) else f"{own:,.6g}{'%' * cells.percentages}" for own in line] for line in corner]
    about = "A table of {:,} rows by {:,} columns.".format(*cells.values.shape)
    return {"about": about, "corner": text(cells.rows.name or ""), **sides, "cells": written}

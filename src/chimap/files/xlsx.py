"""Two things that the reader of workbooks does not tell: cells shown as percentages, and formulas with no value."""

import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias
from xml.etree import ElementTree

from chimap.files.layout import column_number

Places: TypeAlias = frozenset[tuple[int, int]]
"""Lines from 1, and columns from 0."""
_CELL = rb'<(?:\w+:)?c (?=[^>]*\br="([A-Z]+)([0-9]+)")'


@dataclass(frozen=True)
class XlsxMarks:
    archive: zipfile.ZipFile

    def _tree(self, member: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(member) if member in self.archive.namelist() else b"<none/>")

    @cached_property
    def _members(self) -> dict[str | None, str]:
        """The file of each sheet, by its name."""
        targets = {own.get("Id"): own.get("Target", "") for own in self._tree("xl/_rels/workbook.xml.rels")}
        sheets = self._tree("xl/workbook.xml").iterfind(".//{*}sheet")
        keys = {own.get("name"): next(own.get(key) for key in own.attrib if key.endswith("}id")) for own in sheets}
        return {name: "xl/" + targets[key].removeprefix("/xl/") for name, key in keys.items()}

    @cached_property
    def _percent_styles(self) -> list[bytes]:
        styles = self._tree("xl/styles.xml")
        custom = {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind(".//{*}numFmt")}
        # A sign in quotes, or after a backslash, is only printed.
        formats = {"9", "10", *(key for key, code in custom.items() if "%" in re.sub(r'"[^"]*"|\\.', "", code))}
        cells = styles.iterfind("{*}cellXfs/{*}xf")
        return [b"%d" % at for at, style in enumerate(cells) if style.get("numFmtId") in formats]

    def of(self, sheet: str, fractions: bool) -> tuple[Places, Places]:
        """The percentages of a sheet that holds `fractions`, and its formulas that have no value."""
        data, shown, unsaved = self.archive.read(self._members[sheet]), [], []
        if fractions and self._percent_styles:
            shown = re.findall(_CELL + rb'[^>]*\bs="(?:' + b"|".join(self._percent_styles) + rb')"', data)
        if b"<f" in data:
            formulas = re.findall(_CELL + rb"([^>/]*)><f(?:[^>]*/>|.*?</f>)(?:<v>([^<]*)</v>)?", data, re.DOTALL)
            # Some libraries save 0 for every formula, and ask the spreadsheet to work them out.
            recalculated = b'fullCalcOnLoad="1"' in self.archive.read("xl/workbook.xml")
            zeros = all(own[3] in (b"", b"0") for own in formulas) and recalculated
            unsaved = [own[:2] for own in formulas if zeros or not (own[3] or b't="str"' in own[2])]
        percentages, gaps = (
            frozenset((int(line), column_number(letters.decode())) for letters, line in own) for own in (shown, unsaved)
        )
        return percentages, gaps

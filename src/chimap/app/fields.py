"""The analyses that the page offers, and the options that it has a field for, in plain words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple


class AnalysisKind(NamedTuple):
    method: str
    name: str
    about: str


KINDS = {
    "table": AnalysisKind("ca", "A table of counts", "Maps the rows and the columns of a table against each other."),
    "crossed": AnalysisKind(
        "ca", "Two questions of a survey", "Maps the answers to one question against those to another."
    ),
    "grid": AnalysisKind("ca", "A tick-box grid", "Maps brands against what people ticked for them."),
    "waves": AnalysisKind(
        "waves", "Waves of a tracker", "Puts several waves on one map, and tests which brands moved."
    ),
    "mca": AnalysisKind("mca", "A survey (MCA)", "Shows which answers to many questions go together."),
    "famd": AnalysisKind("famd", "Questions and numbers (FAMD)", "Maps answers and measurements together."),
    "pca": AnalysisKind("pca", "Numbers only (PCA)", "Shows which measurements rise and fall together."),
    "jca": AnalysisKind("jca", "A survey, jointly (JCA)", "Like MCA, but fits only what lies between questions."),
    "cca": AnalysisKind("cca", "A table, explained (CCA)", "Shows how far conditions at sites explain their species."),
    "dca": AnalysisKind("dca", "A long gradient (DCA)", "Maps sites and species without the arch that CA can give."),
    "mfa": AnalysisKind("mfa", "Groups of columns (MFA)", "Gives each group of columns the same say in the map."),
    "nsca": AnalysisKind("nsca", "Rows predict columns (NSCA)", "For a table whose columns depend on its rows."),
    "lra": AnalysisKind("lra", "Compositions (log-ratios)", "For a table of parts of a whole, with no zeros."),
}


class FormField(NamedTuple):
    part: Literal["reading", "options"]
    label: str
    type: Literal["text", "number", "words", "choice"] = "text"
    """Several "words" are separated by commas."""
    values: Mapping[object, str] = {}
    """Of a choice, with what each does. None is the default."""
    kinds: tuple[str, ...] = ()
    """The analyses whose form always has it. Others have it where it is set, or where a note offers it."""


def _choice(part: Literal["reading", "options"], label: str, values: Mapping[object, str], *kinds: str) -> FormField:
    return FormField(part, label, "choice", values, kinds)


_ENCODINGS = {
    "utf-8": "Unicode", "cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic",
    "cp1253": "Greek", "cp1254": "Turkish", "gb18030": "Chinese", "cp932": "Japanese", "cp949": "Korean",
    "mac_roman": "Old Macintosh", "cp850": "DOS",
}  # fmt: skip
FIELDS = {
    "cells": FormField("reading", "Range, such as A5:H26"),
    "header": _choice("reading", "First line", {None: "As found", True: "It holds names", False: "It holds data"}),
    "na": FormField("reading", "Words that mean missing", "words"),
    "empty": _choice("reading", "Empty cells", {None: "Ask", "zero": "Empty cells are 0"}),
    "labels": FormField("reading", "Columns that label the rows", "words"),
    "repeats": _choice(
        "reading", "Repeated labels", {None: "Ask", "add": "Add them together", "keep": "Keep them apart"}
    ),
    "transpose": _choice("reading", "Rows and columns", {None: "As they are", True: "Swap them"}),
    "recode": FormField("reading", "Numbers for signs, such as r=1, +=2", "words"),
    "only": FormField("reading", "Lines to read, such as year=2020", "words"),
    "decimal": _choice("reading", "Decimal mark", {None: "As found", ".": "Decimal point", ",": "Decimal comma"}),
    "delimiter": _choice(
        "reading", "Between cells", {None: "As found", ",": "Comma", ";": "Semicolon", "tab": "Tab", "space": "Space"}
    ),
    "encoding": _choice("reading", "Alphabet", {None: "As found", **_ENCODINGS}),  # type: ignore[dict-item]
    "case": _choice(
        "reading", "Capitals", {None: "As found", "merge": "Ignore capitals", "keep": "Keep capitals apart"}
    ),
    "weighted": _choice("reading", "The file's weight", {None: "Use it", False: "Analyse without weights"}),
    "value_labels": _choice("reading", "Codes", {None: "Show their labels", False: "Use the codes"}),
    "grid": FormField("options", "Pattern of the boxes' names, such as Q5_{row}_{column}", kinds=("grid", "waves")),
    "split": FormField("options", "What separates answers in a cell", kinds=("grid", "waves", "mca")),
    "ticked": FormField("options", "Values that are ticks", "words"),
    "percentages": _choice("options", "Map", {None: "The ticks", True: "Percentages of those asked"}, "grid"),
    "compare": _choice(
        "options",
        "Compare",
        {None: "Each wave with the last", "first": "Each with the first", "all": "All pairs"},
        "waves",
    ),
    "base": FormField("options", "If these are percentages: how many people", "number", kinds=("table",)),
    "sample_size": FormField("options", "How many cases all the cells add up to", "number"),
    "totals": _choice(
        "options", "Totals, nets and bases", {None: "As found", "drop": "Leave it out", "keep": "Analyse every line"}
    ),
    "unit": _choice(
        "options",
        "What was sampled",
        {None: "As found", "cases": "Single cases", "rows": "The rows", "columns": "The columns"},
    ),
    "missing": _choice(
        "options",
        "Missing answers",
        {None: "An answer of their own", "passive": "Do not let them shape the map", "drop": "Leave those people out"},
        "crossed",
        "mca",
        "famd",
        "jca",
    ),
    "min_share": FormField("options", "Set aside answers rarer than this share, such as 0.05", "number"),
    "downweight": _choice(
        "options",
        "Rare columns, such as species",
        {None: "Count them in full", True: "Give them less weight"},
        "dca",
        "table",
    ),
    "rates": _choice(
        "options",
        "Percentages",
        {None: "As usual", "benzecri": "Benzécri's rates", "greenacre": "Greenacre's rates"},
        "mca",
    ),
    "supplementary_groups": FormField("options", "Groups that should not shape the map", "words", kinds=("mfa",)),
    "pseudo_count": FormField("options", "Add this to every cell", "number", kinds=("lra",)),
    "standardize": _choice(
        "options", "Units", {None: "Give each variable the same weight", False: "Keep the units"}, "pca"
    ),
}
ROLES = {
    "active": "Analysed",
    "categorical": "Analysed as categories",
    "supplementary": "Supplementary",
    "numeric": "Number to relate",
    "row": "Rows of the map",
    "column": "Columns of the map",
    "ticks": "A tick box",
    "wave": "The wave",
    "weights": "The weight",
    "counts": "Number of cases",
    "unit": "Respondent or unit",
    "strata": "The stratum",
    "row_labels": "Labels of the lines",
    "constraints": "Explains the table",
    "conditions": "Allowed for",
    "unused": "Left out",
}
"""Most are named as the option that gives a column the role."""

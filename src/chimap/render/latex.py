"""The table of contributions as LaTeX."""

from __future__ import annotations

import re

import numpy as np

from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.scene.captions import axis_titles
from chimap.scene.style import short
from chimap.solutions import Solution
from chimap.solutions.display import Plane
from chimap.summary.contributions import MOST_LINES, contribution_table, contributors
from chimap.wording import printable

_NAMED = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def escaped(words: str) -> str:
    """As text, whatever it holds. A bracket or a star could be read as an argument of the line's end before it."""

    def safe(sign: re.Match[str]) -> str:
        return (
            f"\\{_NAMED[sign[0]]}{{}}" if sign[0] in _NAMED else f"{{{sign[0]}}}" if sign[0] in "[*" else f"\\{sign[0]}"
        )

    return re.sub(r"[\\~^<>|&%$#_{}[*]", safe, printable(words))


def write_latex(solution: Solution, path: FilePath, dims: list[int]) -> None:
    check_suffix(path, (".tex",))
    table, inertias = contribution_table(solution, dims), solution.inertias()[0]
    parts, wide = list(contributors(solution, dims)), max(len(own[1]) for own in table.index) > 30
    cut = f" Only the {MOST_LINES} points of a kind that contribute most are listed." * (
        max(own.among for own in parts) > MOST_LINES
    )
    lead, width = 1 + ("mass" in table), 1 + table.shape[1]
    titles = [escaped(axis_titles(inertias, Plane([dim]))[0]).partition(" (") for dim in dims]
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{solution.title}: coordinates and contributions. Those above the average are in bold. "
        + " ".join(f"{name}: {share[:-1]}." for name, _, share in titles if share)
        + f"{cut}}}",
        r"\begin{tabular}{" + (r"p{0.32\linewidth}" if wide else "l") + "r" * (width - 1) + "}",
        r"\toprule",
        " & ".join([""] * lead + [rf"\multicolumn{{2}}{{c}}{{{name}}}" for name, *_ in titles]) + r" \\",
        "".join(rf"\cmidrule(l){{{at + 1}-{at + 2}}}" for at in range(lead, width, 2)),
        " & ".join(["", r"Mass (\%)"][:lead] + ["Coord.", r"Ctr. (\%)"] * len(dims)) + r" \\",
    ]
    for heading, part, count in parts:
        lines += [r"\midrule", rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escaped(short(heading, 70))}}}}} \\"]
        for label, *values in part.reindex(columns=table.columns).itertuples():
            cells = (_cell(name, value, 100 / count) for name, value in zip(table.columns, values, strict=True))
            lines.append(" & ".join([escaped(label), *cells]) + r" \\")
    with atomic(path, solution.inputs) as temporary:
        temporary.write_text(
            "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]), encoding="utf-8"
        )


def _cell(name: str, value: float, average: float) -> str:
    if name.startswith("coordinate"):
        return f"${value:z.3f}$"
    words = "" if np.isnan(value) else f"{value:.1f}"
    return rf"\textbf{{{words}}}" if name != "mass" and value > average else words

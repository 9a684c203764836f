"""The table of contributions as LaTeX."""

from __future__ import annotations

import numpy as np

from chimap.files.output import atomic, check_suffix
from chimap.frames import FilePath
from chimap.scene.captions import axis_titles
from chimap.scene.style import short
from chimap.solutions import Solution
from chimap.solutions.display import Plane
from chimap.summary.contributions import MOST_LINES, as_table, contributors
from chimap.wording import printable

_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {sign: "\\" + sign for sign in "&%$#_{}"}
    # A bracket or a star could be read as an argument of the line's end before it.
    | {"[": "{[}", "*": "{*}"}
)


def _escaped(words: str) -> str:
    return printable(words).translate(_ESCAPES)


def write_latex(solution: Solution, path: FilePath, dims: list[int]) -> None:
    check_suffix(path, (".tex",))
    parts, inertias = list(contributors(solution, dims)), solution.inertias()[0]
    table = as_table(parts)
    wide = max(len(own[1]) for own in table.index) > 30
    is_cut = max(own.among for own in parts) > MOST_LINES
    cut = f" Only the {MOST_LINES} points of a kind that contribute most are listed." * is_cut
    lead, width = 1 + ("mass" in table), 1 + table.shape[1]
    titles = [_escaped(axis_titles(inertias, Plane([dim]))[0]).partition(" (") for dim in dims]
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
        lines += [r"\midrule", rf"\multicolumn{{{width}}}{{l}}{{\emph{{{_escaped(short(heading, 70))}}}}} \\"]
        for label, *values in part.reindex(columns=table.columns).itertuples():
            cells = (_cell(name, value, 100 / count) for name, value in zip(table.columns, values, strict=True))
            lines.append(" & ".join([_escaped(label), *cells]) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    with atomic(path, solution.inputs) as temporary:
        temporary.write_text("\n".join(lines), encoding="utf-8")


def _cell(name: str, value: float, average: float) -> str:
    if name.startswith("coordinate"):
        return f"${value:z.3f}$"
    words = "" if np.isnan(value) else f"{value:.1f}"
    return rf"\textbf{{{words}}}" if name != "mass" and value > average else words

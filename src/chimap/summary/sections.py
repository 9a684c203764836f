"""The summary of a solution, in reading order, with its tables of eigenvalues and points."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Vector, chosen_dimensions, largest, ratio
from chimap.errors import check_whole
from chimap.layout import Grid, Section
from chimap.solutions import Inertias, Solution
from chimap.solutions.display import Plane
from chimap.summary.reading import Interpretation, reading
from chimap.wording import inertia_text, text

_COLUMNS = {
    "qlt": "quality of display",
    "inr": "share of the inertia",
    "k": "principal coordinate",
    "cor": "squared cosine",
    "ctr": "contribution to the dimension",
    "v": "v-test (not per mille)",
}
MOST_DIMENSIONS = 12


def sections(
    solution: Solution, dims: Iterable[int] | None = None, max_points: int = 50, *, told: Interpretation | None = None
) -> list[Section]:
    """What was analysed, the reading, the tests, the dimensions, the points and the notes.

    The reading is that of the first two of the `dims`, unless another is `told`.
    """
    check_whole("max_points", max_points)
    chosen = chosen_dimensions(dims, len(solution.eigenvalues))
    told = told or reading(solution, Plane(chosen[:2]) if chosen else None)
    return [
        Section("about", solution.title, solution.about()),
        *solution.own_reading(),
        Section("reading", "Reading", told.sentences, bullets=True),
        *[Section("reading", "Segments", solution.portraits, bullets=True)] * bool(solution.portraits),
        *solution.tests(),
        *map(eigenvalue_section, solution.inertias()),
        *(_point_sections(solution, chosen, max_points) if chosen else []),
        *Section.of_notes(solution.notes),
    ]


def _point_sections(solution: Solution, dims: list[int], most: int) -> list[Section]:
    tables = [
        value_section(own.cloud.principal, f"{own.title} (correlations)", dims, most)
        if own.at_correlations
        else point_section(own.cloud, own.title, dims, most)
        for own in solution.point_sets()
        if own.listed
    ]
    tables += [value_section(own.frame, own.title, dims, most) for own in solution.value_tables() if own.title]
    headers = {cell.partition("=")[0] for table in tables if table.grid for cell in table.grid.header}
    key = [f"{name}: {meaning}" for name, meaning in _COLUMNS.items() if name in headers]
    return [*tables, Section("points", footnote="; ".join(key) + ".")]


def eigenvalue_section(inertias: Inertias) -> Section:
    """Eigenvalues and a scree, with the percentages where the dimensions are nested."""
    shown, total, rates = inertias.eigenvalues[:MOST_DIMENSIONS], inertias.total, inertias.rates
    part = total if inertias.part is None else inertias.part
    rows = [[str(dim), inertia_text(value)] for dim, value in enumerate(shown, 1)]
    if inertias.lengths is not None:
        rows = [[*row, f"{length:.2f}"] for row, length in zip(rows, inertias.lengths, strict=False)]
        grid = Grid(["dim", "value", "length"], rows)
        return Section("dimensions", inertias.title, grid=grid, footnote=inertias.footnote)
    if inertias.joint_share is not None:
        grid = Grid(["dim", "value"], [*rows, ["Total", inertia_text(total)]])
        return Section("dimensions", inertias.title, grid=grid, footnote=inertias.footnote)
    series = {"%": inertias.percentages} | ({} if rates is None else {f"{inertias.adjustment} %": rates})
    for at, row in enumerate(rows):
        for shares in series.values():
            row += [f"{shares[at]:.1f}", f"{shares[: at + 1].sum():.1f}"] if at < len(shares) else ["", ""]
        row.append("*" * round(25 * shown[at] / shown[0]))
    blanks = [""] * (2 * len(series))
    if (rest := part - shown.sum()) > 1e-9 * total and len(shown):
        rows.append(["Rest", inertia_text(rest), f"{100 * rest / total:.1f}", *blanks])
    rows.append(["Total", inertia_text(part), f"{100 * part / total:.1f}" if total else "", *blanks])
    header = ["dim", "value", *(cell for name in series for cell in (name, "cum%")), "scree"]
    grid = Grid(header, rows, tuple(range(4, len(header), 2)), (0, len(header) - 1))
    return Section("dimensions", inertias.title, grid=grid, footnote=inertias.footnote)


def _per_mille(values: Vector) -> list[str]:
    return [str(round(value)) for value in (1000 * values).tolist()]


def point_section(cloud: Cloud, title: str, dims: list[int], most: int) -> Section:
    """A cloud in the layout of R's ca: mass, quality and inertia, then coordinate, cos² and contribution."""
    whole, footnote = cloud, ""
    if len(cloud) > most:
        cloud = cloud.take(cloud.leading(dims, most))
        why = "lie furthest out on" if cloud.masses is None else "contribute most to"
        footnote = f"The {most} of {len(whole):,} that {why} these dimensions."
    columns: list[tuple[str, list[str]]] = []
    if whole.masses is not None and whole.masses.sum() < 1 + 1e-9:
        columns.append(("mass", _per_mille(cloud.mass.to_numpy())))
    if (quality := cloud.qualities_in(dims) if cloud.qualities is None else cloud.qualities) is not None:
        columns.append(("qlt", _per_mille(quality)))
    if cloud.masses is not None and cloud.squared_distances is not None:
        columns.append(("inr", _per_mille(ratio(cloud.inertia.to_numpy(), whole.inertia.sum()))))
    plain = not 0.005 <= abs(cloud.coordinates[:, dims]).max() < 100 and cloud.masses is not None
    sources = {"cor": "cos2", "ctr": "contribution", "v": "v_test"}
    frames = {name: frame for name, source in sources.items() if (frame := getattr(cloud, source, None)) is not None}
    breaks = []
    for dim in dims:
        breaks.append(len(columns) + 1)
        along = cloud.coordinates[:, dim]
        columns.append((f"k={dim + 1}", [f"{value:.3g}" for value in along] if plain else _per_mille(along)))
        for name, frame in frames.items():
            values = frame.to_numpy()[:, dim]
            if np.isnan(values).any():
                continue
            columns.append((name, [f"{value:z.1f}" for value in values] if name == "v" else _per_mille(values)))
    rows = list(zip(map(text, cloud.labels), *(cells for _, cells in columns), strict=True))
    grid = Grid(["", *(name for name, _ in columns)], rows, breaks)
    unit = "per mille, but for the coordinates" if plain else "per mille"
    return Section("points", f"{title} ({unit})", grid=grid, footnote=footnote)


def value_section(frame: pd.DataFrame, title: str, dims: list[int], most: int) -> Section:
    """One number for each variable and dimension, such as η² or a correlation."""
    values = frame.to_numpy()[:, dims]
    shown = np.sort(largest((values**2).sum(axis=1), most))
    rows = [[text(frame.index[at]), *(f"{value:z.3f}" for value in values[at])] for at in shown]
    footnote = f"The {len(shown)} strongest of {len(frame):,}." if len(shown) < len(frame) else ""
    return Section("points", title, grid=Grid(["", *(f"k={dim + 1}" for dim in dims)], rows, (1,)), footnote=footnote)

"""The tables that every method prints: eigenvalues and points."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine.arrays import Matrix, Vector, largest, ratio
from chimap.engine.cloud import Cloud
from chimap.layout import Grid, Section
from chimap.wording import inertia_text, text

MOST_DIMENSIONS = 12


@dataclass(frozen=True)
class View:
    """Which part of a solution the point tables show."""

    dims: tuple[int, ...]
    """Positions, from 0."""
    most: int
    """A longer table is cut to the points that matter most."""


def eigenvalue_section(
    eigenvalues: Vector,
    total: float,
    title: str = "Principal inertias (eigenvalues)",
    *,
    beside: Mapping[str, Vector] | None = None,
    footnote: str = "",
    part: float | None = None,
) -> Section:
    """Eigenvalues, percentages and a scree. `beside` adds other percentages, which may be fewer.

    `part` is what all the eigenvalues sum to, where that is only a part of the total.
    """
    part = total if part is None else part
    shown, beside = eigenvalues[:MOST_DIMENSIONS], beside or {}
    shares = 100 * ratio(shown, total)
    rows = []
    for at, (value, share, running) in enumerate(zip(shown, shares, shares.cumsum(), strict=True)):
        row = [str(at + 1), inertia_text(value), f"{share:.1f}", f"{running:.1f}"]
        for others in beside.values():
            row += [f"{others[at]:.1f}", f"{others[: at + 1].sum():.1f}"] if at < len(others) else ["", ""]
        rows.append([*row, "*" * round(25 * value / shown[0])])
    blanks = [""] * (2 * len(beside) + 2)
    if (rest := part - shown.sum()) > 1e-9 * total and len(shown):
        rows.append(["Rest", inertia_text(rest), f"{100 * rest / total:.1f}", *blanks])
    rows.append(["Total", inertia_text(part), f"{100 * part / total:.1f}" if total else "", *blanks])
    header = ["dim", "value", "%", "cum%", *(cell for name in beside for cell in (f"{name} %", "cum%")), "scree"]
    grid = Grid(header, rows, tuple(range(4, len(header), 2)), (0, len(header) - 1))
    return Section("dimensions", title, grid=grid, footnote=footnote)


def _per_mille(values: Vector) -> list[str]:
    return [str(round(value)) for value in (1000 * values).tolist()]


def point_sections(cloud: Cloud | None, title: str, view: View) -> list[Section]:
    """A cloud in the layout of R's ca: mass, quality and inertia, then coordinate, cos² and contribution."""
    if cloud is None or not len(cloud) or not view.dims:
        return []
    dims, count, footnote = list(view.dims), len(cloud), ""
    inertia = (
        None if cloud.masses is None or cloud.squared_distances is None else cloud.masses @ cloud.squared_distances
    )
    mass = None if cloud.masses is None else cloud.masses.sum()
    if count > view.most:
        weight = (cloud.coordinates[:, dims] ** 2).sum(axis=1) * (1 if cloud.masses is None else cloud.masses)
        cloud = cloud.take(np.sort(largest(weight, view.most)))
        why = "lie furthest out on" if cloud.masses is None else "contribute most to"
        footnote = f"The {view.most} of {count:,} that {why} these dimensions."
    columns: list[tuple[str, list[str]]] = []
    if cloud.masses is not None and mass is not None and mass < 1 + 1e-9:
        columns.append(("mass", _per_mille(cloud.masses)))
    if cloud.squared_distances is not None or cloud.qualities is not None:
        columns.append(
            (
                "qlt",
                _per_mille(
                    cloud.quality(None if cloud.qualities is not None else [dim + 1 for dim in dims]).to_numpy()
                ),
            )
        )
    if inertia is not None:
        columns.append(("inr", _per_mille(ratio(cloud.inertia.to_numpy(), inertia))))
    plain = not 0.005 <= abs(cloud.coordinates[:, dims]).max() < 100 and cloud.masses is not None
    frames = {
        name: getattr(cloud, source, None)
        for name, source in (("cor", "cos2"), ("ctr", "contribution"), ("v", "v_test"))
    }
    breaks = []
    for dim in dims:
        breaks.append(len(columns) + 1)
        along = cloud.coordinates[:, dim]
        columns.append((f"k={dim + 1}", [f"{value:.3g}" for value in along] if plain else _per_mille(along)))
        for name, frame in frames.items():
            if frame is not None:
                values = frame.to_numpy()[:, dim]
                columns.append((name, [f"{value:z.1f}" for value in values] if name == "v" else _per_mille(values)))
    rows = list(zip(map(text, cloud.labels), *(cells for _, cells in columns), strict=True))
    grid = Grid(["", *(name for name, _ in columns)], rows, breaks)
    unit = "per mille, but for the coordinates" if plain else "per mille"
    return [Section("points", f"{title} ({unit})", grid=grid, footnote=footnote)]


def value_sections(labels: pd.Index, values: Matrix, title: str, view: View) -> list[Section]:
    """One number for each variable and dimension, such as η² or a correlation."""
    if not len(labels) or not view.dims:
        return []
    values = values[:, list(view.dims)]
    shown = np.sort(largest((values**2).sum(axis=1), view.most))
    rows = [[text(labels[at]), *(f"{value:z.3f}" for value in values[at])] for at in shown]
    footnote = f"The {len(shown)} strongest of {len(labels):,}." if len(shown) < len(labels) else ""
    return [
        Section("points", title, grid=Grid(["", *(f"k={dim + 1}" for dim in view.dims)], rows, (1,)), footnote=footnote)
    ]

"""Fitted variables on a map: arrows for numbers, centres for levels, and ellipses for groups of sites."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from chimap.engine import Cloud
from chimap.errors import InputError
from chimap.inference.fitted import VariableFit
from chimap.scene.crowds import Crowd
from chimap.scene.layers import Layer
from chimap.scene.style import INK, PALETTE, short
from chimap.solutions import Solution
from chimap.solutions.members import large_enough

MOST_ELLIPSES = 8


def fitted_layers(fit: VariableFit, solution: Solution, *, named: bool) -> Iterator[Layer]:
    """The categorical variable that fits best has the ellipses. Small groups are shown only if people are `named`."""
    sites = fit.sites
    if not np.array_equal(sites.coordinates, solution.rows.coordinates):
        raise InputError("foreign_fit")
    # The map already shows the terms of its model. They are drawn again only if nothing else was fitted.
    model = solution.model_variables()
    skipped = model if any(own.name not in model for own in (*fit.numbers, *fit.factors)) else []
    if len(new := np.flatnonzero([own.name not in skipped for own in fit.numbers])):
        cloud = Cloud(fit.number_labels, fit.arrows(sites.coordinates), sites.eigenvalues)
        arrows = Layer.of("Fitted numbers", "arrows", 1, cloud.take(new), PALETTE[-3] if model else INK, "arrow")
        yield replace(arrows, positions=new, placed=lambda *view: fit.arrows(fit.places(*view)))
    centres = Cloud(fit.level_labels, fit.centres(sites.coordinates), sites.eigenvalues)
    owners = np.repeat(np.arange(len(fit.factors)), [len(own.levels) for own in fit.variables])
    masses = np.concatenate([[], *(np.bincount(own.values, fit.masses) for own in fit.factors)])
    between = np.bincount(owners, masses * (centres.coordinates[:, :2] ** 2).sum(axis=1))
    between = between * [own.name not in skipped for own in fit.factors]
    for at, term in enumerate(fit.factors):
        counts, colour = np.bincount(term.values), PALETTE[(at + 2) % len(PALETTE)]
        shown = np.flatnonzero(large_enough(counts) | (named or not solution.personal))
        chosen = np.flatnonzero(owners == at)[shown]
        layer = Layer.of(short(term.name, 30), "means", 0, centres.take(chosen), colour, "diamond")
        layer = replace(
            layer, positions=chosen, placed=lambda *view: fit.centres(fit.places(*view)), sizes=1.3 * layer.sizes
        )
        if at == between.argmax() and len(counts) <= MOST_ELLIPSES:
            members = [np.flatnonzero(term.values == level) for level in shown]
            layer = replace(layer, crowd=Crowd(sites, np.ones(len(sites)), members, ellipses=True, hidden=False))
        yield from [layer] * bool(len(layer) and term.name not in skipped)

"""Clusters in words and tables."""

from __future__ import annotations

import math
from collections.abc import Hashable

import numpy as np
import pandas as pd

from chimap.engine import largest
from chimap.inference.clusters import Clustering, Traits
from chimap.labels import object_index
from chimap.layout import Grid, Section
from chimap.summary.findings import MOST_LINES, cut_words
from chimap.wording import joined, listing, plural, quote, text

MOST_TRAITS = 6


def _told_apart(here: float, overall: float, digits: int) -> list[str]:
    """Two means with the same decimals, which are enough for `digits` of the larger and two of their difference."""
    sizes = [(max(abs(here), abs(overall)), digits), (abs(here - overall), 2)]
    places = [count - 1 - math.floor(math.log10(size)) for size, count in sizes if 0 < size < math.inf] or [0]
    decimals = max(0, min(max(places), places[0] + 2))
    return [f"{value:z,.{decimals}f}" if abs(places[0]) < 10 else f"{value:.{digits}g}" for value in (here, overall)]


def portrait(clustering: Clustering, at: int) -> str:
    """What sets one cluster apart, in a sentence. Each figure stands against that of all the clusters."""
    traits, tests, parts = clustering.traits, clustering.traits.v_tests[:, at], []
    for sign, count, often, level in ((1, 3, "more", "high"), (-1, 2, "less", "low")):
        shares, means = [], []
        for k in (k for k in largest(sign * tests, count) if sign * tests[k] > 2):
            here, overall = traits.inside[k, at], traits.overall[k]
            if traits.means[k]:
                means.append(f"{quote(traits.labels[k][0])} ({' against '.join(_told_apart(here, overall, 3))})")
            else:
                shares.append(f"{quote(traits.labels[k])} ({here:.0%} against {overall:.0%})")
        parts += [
            f"{words} {joined(own)}" for words, own in ((f"has {often} of", shares), (f"is {level} in", means)) if own
        ]
    share = clustering.masses[at] / clustering.masses.sum()
    return f"Cluster {at + 1} ({share:.0%}) {'. It '.join(parts) or 'differs little from the average'}."


def typical_answers(traits: Traits, at: int) -> list[tuple[Hashable, Hashable]]:
    """A cluster's commonest answer to each active question, starting with those that most set it apart."""
    answers = np.flatnonzero(~traits.means & ~traits.supplementary)
    if not len(answers) or not isinstance(traits.labels[answers[0]], tuple):
        return []
    shares = pd.Series(traits.inside[answers, at], answers)
    questions = pd.factorize(object_index(label[0] for label in traits.labels[answers]))[0]
    commonest = shares.groupby(questions).idxmax().to_numpy()
    return traits.labels[commonest[np.argsort(-traits.v_tests[commonest, at], kind="stable")]].tolist()


def cluster_sections(clustering: Clustering, personal: bool) -> list[Section]:
    """The cut, then each cluster with what it has most and least of."""
    size, members, traits = len(clustering.masses), clustering.groups, clustering.traits
    centre = clustering.masses @ clustering.centroids / clustering.masses.sum()
    between = clustering.masses @ ((clustering.centroids - centre) ** 2).sum(axis=1) / (clustering.inertia or 1)
    how = "Ward's method" + " and k-means" * clustering.consolidated
    about = (
        f"{len(members):,} {clustering.nouns} in {size:,} clusters, "
        f"by {how} on {plural(clustering.centroids.shape[1], 'dimension')}. "
        f"{between:.1%} of the inertia there lies between the clusters. The tree suggests {clustering.suggested}."
    )
    sections = [Section("points", "Clusters", [about])]
    for at in range(min(size, 2 * MOST_LINES)):
        own, tests = members == at + 1, traits.v_tests[:, at]
        most, least = largest(tests, MOST_TRAITS), largest(-tests, MOST_TRAITS // 2)[::-1]
        rows = []
        for k in (*most[tests[most] > 0], *least[tests[least] < 0]):
            values = traits.inside[k, at], traits.overall[k]
            cells = _told_apart(*values, 4) if traits.means[k] else [f"{100 * value:.3g}%" for value in values]
            rows.append([text(traits.labels[k]) + " *" * bool(traits.supplementary[k]), *cells, f"{tests[k]:z.1f}"])
        share = clustering.masses[at] / clustering.masses.sum()
        title = f"Cluster {at + 1}: {own.sum():,} of the {clustering.nouns}, {share:.1%} of the mass"
        names = [] if personal and not clustering.side else [f"{listing(clustering.labels[own], 12)}."]
        names = [portrait(clustering, at), *names]
        if personal and not clustering.side and (typical := typical_answers(traits, at)):
            names.append(f"Most typical answers: {'; '.join(map(text, typical[:MOST_TRAITS]))}.")
        grid = Grid(["", "here", "overall", "v"], rows, (1,)) if rows else None
        sections.append(Section("points", title, names, grid, private=not (personal and clustering.shareable[at])))
    footnote = cut_words(2 * MOST_LINES, size, "first") + (
        "The clusters were made from the active data, so v-tests and p-values only rank what sets them apart: "
        "they test nothing."
    )
    footnote += " Those marked * are supplementary, and can be read as tests." * bool(traits.supplementary.any())
    return [*sections, Section("points", footnote=footnote), *Section.of_notes(clustering.notes)]

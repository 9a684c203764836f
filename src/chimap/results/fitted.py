"""The result of `fit_variables`."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chimap.engine import Matrix, Vector, ratio
from chimap.errors import InputError, check_choice
from chimap.frames import Data
from chimap.inference.fitted import VariableFit
from chimap.labels import Labels, object_index
from chimap.layout import Grid, Section
from chimap.notes import Note
from chimap.records.environment import numbered_alike, site_lines, terms_of
from chimap.records.opening import open_records
from chimap.results.findings import Finding
from chimap.scene.view import PlotOptions
from chimap.solutions import Solution
from chimap.solutions.display import Scaling
from chimap.solutions.members import large_enough
from chimap.summary.reading import dimension_words
from chimap.wording import listing, p_cell, text


@dataclass(frozen=True, eq=False, repr=False)
class FittedVariables(Finding):
    """The result of `fit_variables`. To draw it, give it as `fitted` to `plot` of the result that made it."""

    fit: VariableFit
    _dims: list[int]
    _places: Matrix
    _r2: Vector
    _p_values: Vector
    _permutations: int
    _circular: tuple[Hashable, ...]
    notes: tuple[Note, ...]
    """Sentences on what was left out or deserves care."""
    name = "fitted"

    @classmethod
    def of(
        cls,
        solution: Solution,
        data: Data,
        dims: list[int],
        scaling: Scaling,
        n: int,
        seed: int,
        columns: Labels | None,
        categorical: Labels,
        row_labels: Hashable | None,
    ) -> FittedVariables:
        check_choice("scaling", scaling, solution.scalings)
        if not dims:
            raise InputError("no_such_dimension", number=1, kept=0)
        rows, data = solution.rows, data.to_frame() if isinstance(data, pd.Series) else data
        records = open_records(data, whole=True)
        sites = site_lines(records, rows.labels, row_labels, numbered_alike(records, rows.labels))
        assert sites.held is not None
        chosen = list(sites.names if columns is None else sites.named(columns))
        terms = terms_of(sites.held, chosen, sites.named(categorical), chosen=True, remedy=Note("fill_or_omit_fitted"))
        constant = [own.name for own in terms if own.values.min() == own.values.max()]
        if len(constant) == len(terms):
            raise InputError("nothing_to_fit")
        varying = [own for own in terms if own.name not in constant]
        fit = VariableFit(rows, [own for own in varying if own.levels is None], [own for own in varying if own.levels])
        notes = [*sites.held.log.notes(chosen), *[Note("constant_fitted", names=constant)] * bool(constant)]
        shaping = {
            label[0] if isinstance(label, tuple) else label
            for own in solution.point_sets()
            if own.side and own.role == "active" and solution.personal
            for label in own.cloud.labels
        } | set(solution.model_variables())
        if circular := [own.name for own in varying if own.name in shaping]:
            notes.append(Note("fitted_constraints", names=circular))
        places = fit.places(dims, scaling)
        return cls(fit, dims, places, *fit.tests(places, n, seed), n, tuple(circular), tuple(notes))

    def _by_dimension(self, values: Matrix, labels: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(values, labels, pd.Index([dim + 1 for dim in self._dims], dtype=object))

    @property
    def numeric(self) -> pd.DataFrame:
        """The numeric variables, each with its direction, its `r2` and its `p_value`.

        The direction has length 1, and its parts are in the columns that bear the dimensions' numbers.
        """
        arrows, count = self.fit.arrows(self._places), len(self.fit.numbers)
        frame = self._by_dimension(ratio(arrows, np.linalg.norm(arrows, axis=1, keepdims=True)), self.fit.number_labels)
        return frame.assign(r2=self._r2[:count], p_value=self._p_values[:count])

    @property
    def variables(self) -> pd.DataFrame:
        """The categorical variables, each with its `r2` and its `p_value`.

        Here `r2` is the share of the sites' spread that lies between the levels.
        """
        count, labels = len(self.fit.numbers), object_index(own.name for own in self.fit.factors)
        return pd.DataFrame({"r2": self._r2[count:], "p_value": self._p_values[count:]}, labels)

    @property
    def categories(self) -> pd.DataFrame:
        """The mean position of the sites of each level."""
        return self._by_dimension(self.fit.centres(self._places), self.fit.level_labels)

    def sections(self) -> list[Section]:
        both = pd.concat([own for own in (self.numeric, self.variables) if len(own)]).sort_values("r2", ascending=False)
        tested = both[[name not in self._circular for name in both.index]]
        sentence = "No variable is related to the map by more than chance."
        if self._circular:
            sentence = "No variable but those that shaped the map is related to it by more than chance."
        if len(found := tested.index[tested["p_value"] <= 0.05]):
            sentence = f"Related to the map by more than chance, the closest first: {listing(found, 12)}."
        directions = [dim + 1 for dim in self._dims] * bool(self.fit.numbers)
        rows = [
            [
                text(name),
                *("" if np.isnan(own[dim]) else f"{own[dim]:z.3f}" for dim in directions),
                f"{own['r2']:.3f}",
                p_cell(own["p_value"]),
            ]
            for name, own in both.iterrows()
        ]
        footnote = f"From {self._permutations:,} permutations of the sites. Each variable is tested on its own."
        title = f"Variables fitted to {dimension_words(self._dims)}"
        grid = Grid(["", *(f"k={dim}" for dim in directions), "r2", "p"], rows)
        return [
            Section("reading", "Fitted variables", [sentence]),
            Section("test", title, grid=grid, footnote=footnote),
            *Section.of_notes(self.notes),
        ]

    def _parts(self, rows: bool) -> dict[str, object]:
        common = [large_enough(np.bincount(own.values)) for own in self.fit.factors]
        categories = self.categories[np.concatenate([np.empty(0, bool), *common]) | rows]
        return {"numeric": self.numeric, "variables": self.variables, "categories": categories, "notes": self.notes}

    def marks(self, rows: bool) -> PlotOptions:
        return {"fitted": self} if rows else {}

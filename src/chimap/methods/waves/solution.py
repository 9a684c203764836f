"""What a tracker shows and saves."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, Vector
from chimap.labels import find
from chimap.layout import Grid, Section
from chimap.methods.ca.solution import CASolution
from chimap.methods.waves.movement import holm
from chimap.notes import Note
from chimap.sampling.verdict import LEVEL
from chimap.solutions import PointSet, ValueTable, saved
from chimap.solutions.display import Trails
from chimap.wording import listing, p_cell, p_text, plural, quote, text

MOST_TOLD, MOST_LISTED = 8, 60


@dataclass(frozen=True, eq=False, kw_only=True)
class WavesSolution(CASolution):
    method = "waves"
    title = "Correspondence analysis of waves"

    waves: pd.Index = saved("waves")
    tested: int = saved("tested_dimensions")
    positions: Cloud | None = saved("positions", None, of_rows=True)
    """Labelled by row and wave."""
    pairs_of_positions: Matrix | None = saved("compared", None, of_rows=True)
    overall_count: int = saved("overall_comparisons", 0)
    """How many of the last comparisons span all of a row's waves."""
    p_values: Vector | None = saved("movement_p_values", None, of_rows=True)
    off_map: Vector | None = saved("changed_off_map", None, of_rows=True)
    named_columns: Matrix | None = saved("movement_columns", None, of_rows=True)
    """For each comparison: the positions of the columns that it went towards and away from, or -1."""

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        cloud, (start, end) = self.required(self.positions), self.required(self.pairs_of_positions).T
        rows, waves = map(cloud.labels.get_level_values, (0, 1))
        gaps = (cloud.coordinates[end] - cloud.coordinates[start])[:, : self.tested]
        p_values = self.required(self.p_values)
        words = [["; ".join(map(text, self._columns_of(at, side))) for at in range(len(start))] for side in (0, 1)]
        figures = {"distance": np.linalg.norm(gaps, axis=1), "p_value": p_values, "p_adjusted": holm(p_values)}
        ends = {"row": rows[start], "start": waves[start], "end": waves[end]}
        return pd.DataFrame({**ends, **figures, "towards": words[0], "away_from": words[1], "off_map": self.off_map})

    @property
    def movement(self) -> pd.DataFrame:
        return self.comparisons.iloc[: len(self.comparisons) - self.overall_count]

    @property
    def overall(self) -> pd.DataFrame:
        return self.comparisons.iloc[len(self.comparisons) - self.overall_count :].reset_index(drop=True)

    def _columns_of(self, move: int, side: int) -> pd.Index:
        named = self.required(self.named_columns)[move, side]
        return self.columns.labels[named[named >= 0]]

    @property
    def _moves(self) -> Vector:
        """The comparisons that are more than chance, the surest first."""
        order = np.argsort(self.comparisons["p_value"].to_numpy(), kind="stable")
        return order[self.comparisons["p_adjusted"].to_numpy()[order] <= LEVEL]

    def about(self) -> list[str]:
        return [*super().about(), f"The map is that of {len(self.waves):,} waves pooled: {listing(self.waves, 12)}."]

    def headline(self, name: Callable[[Hashable, int], str]) -> str:
        if self.positions is None or not len(self.comparisons) or self.comparisons["p_value"].isna().all():
            return ""
        if not len(self._moves):
            return "Nothing moved on the map by more than chance."
        row, start, end, *_ = self.comparisons.iloc[at := self._moves[0]]
        towards = listing([name(own, 1) for own in self._columns_of(at, 0)])
        return f"{name(row, 0)} moved from {text(start)} to {text(end)}{f', towards {towards}' * bool(towards)}."

    def own_reading(self) -> list[Section]:
        if self.positions is None or not len(self.eigenvalues):
            return []
        return [Section("reading", "Movement", self._sentences(), bullets=True, private=True)]

    def _sentences(self) -> list[str]:
        movement, moves = self.comparisons, self._moves
        if not len(movement) or movement["p_value"].isna().all():
            return [Note("no_test_of_movement" if len(movement) else "nothing_to_compare")]
        sentences: list[str] = []
        hidden = np.flatnonzero(movement["off_map"] & ~movement["row"].isin(movement["row"].iloc[moves]))
        for at in [*moves[:MOST_TOLD], *hidden[:MOST_TOLD]]:
            row, start, end, _, _, adjusted, *_, off_map = movement.iloc[at]
            ways = zip(("towards", "away from"), (self._columns_of(at, 0), self._columns_of(at, 1)), strict=True)
            where = ", and ".join(f"{way} {listing(columns)}" for way, columns in ways if len(columns))
            span = f"from {text(start)} to {text(end)}"
            words = f"changed {span} in a way that the map does not show, {where}"
            sentences.append(f"{quote(row)} {words if off_map else f'moved {span}, {where} ({p_text(adjusted)})'}.")
        if len(moves) > MOST_TOLD:
            sentences.append(f"The table lists {plural(len(moves) - MOST_TOLD, 'more move')}.")
        moved = set(movement["row"].iloc[[*moves, *hidden]])
        still = [row for row in movement["row"].unique() if row not in moved]
        if still and moved:
            sentences.append(f"There is no evidence that {listing(still, 12)} moved: their trails may be only noise.")
        elif still:
            sentences.append("No row moved by more than chance, so the trails may be only noise.")
        taken, count = self.sampling.words("counted case"), int(movement["p_value"].count())
        return [*sentences, Note("how_movement_is_tested", count=count, dims=self.tested, taken=taken)]

    def tests(self) -> list[Section]:
        if self.positions is None or not len(movement := self.comparisons):
            return super().tests()
        shown, rows = np.sort(np.argsort(movement["p_value"].to_numpy(), kind="stable")[:MOST_LISTED]), []
        for row, start, end, distance, p_value, adjusted, towards, *_ in movement.iloc[shown].itertuples(index=False):
            figures = ["" if np.isnan(own) else p_cell(own) for own in (p_value, adjusted)]
            first = towards.partition("; ")[0] * (adjusted <= LEVEL)
            rows.append([*map(text, (row, start, end)), f"{distance:.3f}", *figures, first])
        grid = Grid(["", "from", "to", "distance", "p", "adjusted", "towards"], rows, (3, 6), (0, 1, 2, 6))
        footnote = f"The {len(shown)} surest of {len(movement):,}." * (len(shown) < len(movement))
        return [Section("test", "Tests of movement", grid=grid, footnote=footnote, private=True), *super().tests()]

    def point_sets(self) -> list[PointSet]:
        if (cloud := self.positions) is None:
            return super().point_sets()
        origins, steps = np.full(len(cloud), -1), find(self.waves, cloud.labels.get_level_values(1))
        # An overall move is drawn only for a row with no single step that shows.
        moves, rows = self._moves, self.comparisons["row"]
        single = moves < len(self.movement)
        shown = moves[single | ~rows.iloc[moves].isin(rows.iloc[moves[single]]).to_numpy()]
        for start, end in self.required(self.pairs_of_positions)[shown[::-1]]:
            origins[end] = steps[start]
        trails = Trails(steps, origins, self.waves)
        return [
            *super().point_sets(),
            PointSet("positions", "Rows in each wave", cloud, 0, "supplementary", trails=trails),
        ]

    def value_tables(self) -> list[ValueTable]:
        frames = {} if self.positions is None else {"movement": self.movement, "overall": self.overall}
        return [ValueTable(name, own.set_index(["row", "start", "end"])) for name, own in frames.items() if len(own)]

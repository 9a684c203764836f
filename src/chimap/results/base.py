"""What every result offers."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from chimap.files.output import atomic
from chimap.files.sources import paths_of
from chimap.records.survey import Unseen
from chimap.results.core import S
from chimap.results.pictures import Pictures
from chimap.summary.sheets import export_notes, figures, sheets


class Result(Pictures[S]):
    """An immutable analysis. Print it for the summary."""

    def to_excel(self, path: str | os.PathLike[str], *, extra: Mapping[str, pd.DataFrame] | None = None) -> None:
        """Write a workbook with a sheet for each table, and one for each `extra` frame."""
        from chimap.render.workbook import write_workbook

        solution = self._solution
        write_workbook(
            path, {**sheets(solution), **(extra or {})}, figures(solution), export_notes(solution), solution.inputs
        )

    def to_json(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dict()` as JSON."""
        with atomic(path, self._solution.inputs) as temporary:
            temporary.write_text(json.dumps(self.to_dict()), encoding="utf-8")

    def write_rows(
        self,
        path: str | os.PathLike[str],
        new: Any = None,
        *,
        unseen: Unseen = "error",
        row_labels: Hashable | None = None,
    ) -> int:
        """Write principal coordinates as .parquet or .csv, a batch at a time, and return the number of lines.

        They are those of the active rows, or of `new` rows as `project_rows` places them.
        """
        from chimap.render.scores import score_frame, write_batches

        solution = self._solution
        clouds = solution.row_batches() if new is None else solution.projection(new, unseen, row_labels)
        return write_batches(path, map(score_frame, clouds), solution.inputs + paths_of(new))

    def save(self, path: str | os.PathLike[str], *, individuals: bool | None = None) -> None:
        """Save the model, for `chimap.load`.

        By default it keeps the rows of a table, but nothing about the individuals of an MCA, JCA, FAMD or PCA.
        `individuals=True` keeps their answers, labels and coordinates too; False keeps no rows of any analysis.
        """
        from chimap.saved.archive import save

        save(self._solution, path, individuals)

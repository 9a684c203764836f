"""What the analyses of records share: fitted levels, and individuals placed by them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from chimap.chunks.base import Chunks, InMemory, Mapped
from chimap.engine.arrays import Matrix, Vector, ratio
from chimap.engine.cloud import Cloud
from chimap.engine.decompose import project
from chimap.engine.weighted import Weighted
from chimap.errors import InputError, check_fits
from chimap.files.levels import MISSING
from chimap.labels import find
from chimap.methods.solution import Solution, sampled
from chimap.records.lines import Lines
from chimap.records.opening import Records, open_records
from chimap.records.passes import Tallied
from chimap.records.survey import Roles, Survey, Unseen, check_complete, encode, split
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.wording import named, plural


@dataclass(frozen=True, eq=False, kw_only=True)
class SurveySolution(Solution):
    """An analysis of one line per individual, or per group of identical ones."""

    nouns = ("individuals", "categories")
    personal = True

    roles: Roles
    variables: tuple[Variable, ...]
    """The active categorical variables, then the supplementary ones."""
    shares: Vector
    """Of the cases, for each category of `variables`, in order."""
    weight: float
    """The sum of the counts or weights, or the number of lines."""
    sample_size: float
    """The number of cases, or Kish's effective sample size under sampling weights."""
    ignore_case: bool = False

    @cached_property
    def active_variables(self) -> tuple[Variable, ...]:
        active = set(self.roles.active)
        return tuple(variable for variable in self.variables if variable.name in active)

    @property
    def names(self) -> pd.Index:
        """Of `variables`."""
        names = [variable.name for variable in self.variables]
        return pd.Index(names, dtype=object, name="variable", tupleize_cols=False)

    @property
    def offsets(self) -> Vector:
        return offsets_of(self.variables)

    @property
    def row_eigenvalues(self) -> Vector:
        """The variance of the individuals along each dimension."""
        return self.eigenvalues

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        """This method's matrix for lines in the fitted codes, and the standard coordinates of its columns."""
        raise NotImplementedError

    def placed(self, survey: Survey, unseen: Unseen = "error", *, ignore_case: bool = False) -> Cloud:
        """Lines in any codes, as supplementary individuals."""
        passive = self.roles.missing == "passive"
        coded = survey.recoded(self.active_variables, unseen, ignore_case=ignore_case, ignore_missing=passive)
        matrix, standard = self.row_matrix(coded)
        return project(matrix, survey.labels, standard, self.row_eigenvalues)

    def _active(self, chunk: Lines | Survey) -> Survey:
        return chunk if isinstance(chunk, Survey) else split(chunk, self.roles).active

    def place(self, chunk: Lines | Survey) -> Cloud:
        survey = self._active(chunk)
        weights = np.ones(len(survey)) if survey.weights is None else survey.weights
        return replace(self.placed(survey, ignore_case=self.ignore_case), masses=weights / self.weight)

    def _encoded(self, share: float, chunk: Lines | Survey) -> Survey:
        survey = self._active(chunk)
        return survey.take(sampled(len(survey), share)).recoded(self.variables, ignore_case=self.ignore_case)

    def survey(self, most: int | None = None) -> Survey:
        """The active lines in the codes of `variables`: all, or a repeatable sample of about `most`.

        `place` gives their cloud. Records that were read in chunks are read again.
        """
        assert self.lines is not None
        count = min(self.row_count, most or self.row_count)
        check_fits(f"Holding {count:,} lines", count * (len(self.variables) / 8 + 2), "Analyse a sample of the lines.")
        return Survey.join(list(self.lines.map(partial(self.detached._encoded, count / self.row_count))))

    def projection(self, new: Any, unseen: Unseen = "error", row_labels: Hashable | None = None) -> Chunks[Cloud]:
        records = open_records(new)
        roles = self.roles_for(records, row_labels)
        return Mapped(
            records.chunks(roles), partial(self.without_rows().project_chunk, roles, unseen, records.ignore_case)
        )

    def without_rows(self) -> Self:
        return replace(super().without_rows(), roles=replace(self.roles, supplementary_rows=()))

    def disclosure_notes(self) -> list[str]:
        """A note on categories of about one individual, whose coordinates are in effect that individual's."""
        cases = self.row_count if self.roles.sampling else self.weight
        if not (lone := self.shares * cases < 1.5).any():
            return []
        which = named("category", category_index(self.variables)[lone])
        return [
            f"The model holds no individuals, but the {which} may stand for one person, whose position and answers "
            "it then shows. Merge rare levels before you share it."
        ]

    def with_rows(self) -> Self:
        return replace(self, lines=InMemory(self.survey()), ignore_case=False)

    def roles_for(self, records: Records, row_labels: Any) -> Roles:
        """How to read new records: only the active variables, and the labels where they have them."""
        names = tuple(variable.name for variable in self.active_variables)
        numeric = self.roles.numeric if self.roles.mixed else ()
        wanted = [*names, *numeric]
        found = find(records.names, wanted)
        if (found < 0).any():
            lacking = [name for name, at in zip(wanted, found, strict=True) if at < 0]
            raise InputError(f"The new records lack the {named('column', lacking)}, which the analysis used.")
        own = dict(zip(wanted, records.names[found], strict=True))
        if row_labels is None and self.roles.row_labels in records.names:
            row_labels = self.roles.row_labels
        return Roles(
            tuple(own[name] for name in names),
            numeric=tuple(own[name] for name in numeric),
            row_labels=None if row_labels is None else records.named([row_labels])[0],
            bins={own[name]: edges for name, edges in self.roles.bins.items() if name in names},
        )

    def project_chunk(self, roles: Roles, unseen: Unseen, ignore_case: bool, lines: Lines) -> Cloud:
        survey = encode(lines, roles)
        check_complete(lines, roles.numeric, survey.numbers, "Fill it in, or leave the line out.")
        pairs = zip(survey.variables, self.active_variables, strict=True)
        renamed = tuple(replace(given, name=fitted.name) for given, fitted in pairs)
        return self.placed(replace(survey, variables=renamed), unseen, ignore_case=ignore_case)

    def with_supplementary_rows(self, found: Tallied, unseen: Unseen) -> Self:
        """A copy with the supplementary lines of a tally in their places."""
        clouds = [self.placed(part, unseen, ignore_case=self.ignore_case) for part in found.tally.supplementary]
        return replace(self, supplementary_rows=Cloud.join(clouds)) if clouds else self


def padded(values: Matrix, fitted: tuple[Variable, ...], survey: Survey, fill: float = 0.0) -> Matrix:
    """Values by category, with `fill` for the extra level that stands for ignored answers."""
    grown = [
        len(given.levels) > len(variable.levels) for given, variable in zip(survey.variables, fitted, strict=False)
    ]
    return np.insert(values, offsets_of(fitted)[1:][grown], fill, axis=0) if any(grown) else values


def test_factors(shares: Vector, sample_size: float) -> Matrix:
    """What turns a category's mean standard coordinate into a v-test: √(p (N - 1) / (1 - p))."""
    others = np.where(shares < 1 - 1e-12, 1 - shares, 0)
    return np.sqrt(ratio(shares * max(sample_size - 1, 0), others))[:, None]


def survey_fields(found: Tallied, roles: Roles, records: Records, least: int) -> dict[str, Any]:
    """The fields that every `SurveySolution` fills in the same way, given at `least` so many active variables."""
    tally = found.tally
    active = [variable.name for variable in tally.variables if variable.name in roles.active]
    if len(active) < least:
        raise InputError(
            f"The analysis needs {plural(least, 'active categorical variable')} with 2 or more levels, "
            f"and has {'only ' + named('variable', active) if active else 'none'}."
        )
    return {
        "roles": replace(roles, supplementary_rows=roles.supplementary_rows if records.held is None else ()),
        "variables": tally.variables,
        "shares": tally.burt.diagonal / tally.weight,
        "weight": tally.weight,
        "sample_size": tally.effective_size if roles.sampling else tally.weight,
        "row_count": tally.lines,
        "lines": found.lines,
        "ignore_case": records.ignore_case,
        "inputs": records.paths,
    }


def missing_notes(variables: tuple[Variable, ...], roles: Roles) -> list[str]:
    """A note on how missing answers to active variables were treated."""
    gaps = [variable.name for variable in variables if MISSING in variable.positions and variable.name in roles.active]
    if not gaps:
        return []
    if roles.missing == "passive":
        return [f"Missing answers to {named('variable', gaps)} are passive categories."]
    choices = '"drop"' if roles.mixed else '"passive" or "drop"'
    return [
        f"Missing answers to {named('variable', gaps)} are analysed as the level {MISSING}. "
        f"Set missing to {choices} if they should not shape the map."
    ]

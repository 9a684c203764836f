"""What the analyses of records share: fitted levels, and individuals placed by them."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from chimap.chunks import Chunks, InMemory, Mapped
from chimap.engine import Cloud, Matrix, Vector, Weighted, project, ratio
from chimap.errors import check_choice, check_memory
from chimap.files.reading import Reading
from chimap.frames import Data
from chimap.labels import object_index, position
from chimap.notes import Note
from chimap.records.burt import Burt, ExplicitBurt, burt_lines, burt_of
from chimap.records.lines import Lines
from chimap.records.opening import open_records
from chimap.records.scoring import NewRecords, in_fitted_codes
from chimap.records.survey import Roles, Survey, Unseen, active_lines, line_weights, split
from chimap.records.variables import Variable, category_index, offsets_of
from chimap.sampling.designs import Design, IndependentCases, IndependentUnits, known_size
from chimap.sampling.flips import cases_as_units, variables_verdict
from chimap.sampling.verdict import Verdict
from chimap.solutions.base import Solution, sampled, saved
from chimap.solutions.display import Factors, PointSet, Sites
from chimap.solutions.members import (
    GroupCounts,
    GroupTotals,
    Members,
    PairedPoints,
    Pairs,
    answer_totals,
    sizes_by_group,
)
from chimap.solutions.survey_data import SurveyData
from chimap.tables.units import Sampling
from chimap.wording import count_text, plural, quote


@dataclass(frozen=True, eq=False, kw_only=True)
class SurveySolution(Solution):
    """An analysis of one line per individual, or per group of identical ones."""

    nouns = ("individuals", "categories")
    close = ("gave similar answers", "tend to go with the same answers")
    personal = True

    roles: Roles = saved("roles")
    variables: tuple[Variable, ...] = saved("variables")
    """The active categorical variables, then the supplementary ones."""
    shares: Vector = saved("shares")
    """Of the cases, for each category of `variables`, in order."""
    weight: float = saved("total")
    """The sum of the counts or weights, or the number of lines."""
    sample_size: float = saved("sample_size")
    burt: Burt | None = None
    """Over all the categories. It is never saved, since a rare category would give its members away."""

    @classmethod
    def of(cls, data: SurveyData, notes: Sequence[Note], **own: Any) -> Self:
        """From tallied records, with the method's `own` fields. It places supplementary lines."""
        tally, roles = data.tally, data.roles
        solution = cls(
            roles=replace(roles, supplementary_rows=() if data.lines.in_memory else roles.supplementary_rows),
            variables=tally.variables,
            shares=data.shares,
            weight=tally.weight,
            sample_size=data.sample_size,
            sampling=Sampling.of(roles),
            row_count=tally.lines,
            lines=data.lines,
            reading=data.reading,
            omitted=data.omitted,
            burt=tally.burt,
            notes=(*data.notes, *notes),
            **own,
        )
        if roles.designed and not data.lines.in_memory and data.survey is not None:
            solution = replace(solution, kept_verdict=solution.test_lines(data.survey))
        clouds = [solution.placed(part, data.unseen, data.reading) for part in tally.supplementary]
        return replace(solution, supplementary_rows=Cloud.join(clouds)) if clouds else solution

    @cached_property
    def active_variables(self) -> tuple[Variable, ...]:
        active = set(self.roles.active)
        return tuple(variable for variable in self.variables if variable.name in active)

    @property
    def factors(self) -> Factors:
        raise NotImplementedError

    @property
    def row_eigenvalues(self) -> Vector:
        """The variance of the individuals along each dimension."""
        return self.eigenvalues

    @property
    def row_inertia(self) -> float:
        """The variance of the individuals in the full space."""
        return self.total_inertia

    @property
    def _case_count(self) -> float:
        return self.weight if self.roles.counted else self.row_count

    @property
    def held_burt(self) -> Burt:
        """`burt`, or an error that says why there is none."""
        return self.required(self.burt)

    def row_matrix(self, survey: Survey) -> tuple[Weighted, Matrix]:
        """This method's matrix for lines in the fitted codes, and the standard coordinates of its columns."""
        raise NotImplementedError

    def placed(self, survey: Survey, unseen: Unseen = "error", reading: Reading | None = None) -> Cloud:
        """Lines in any codes, as supplementary individuals."""
        matrix, standard = self.row_matrix(in_fitted_codes(survey, self.active_variables, self.roles, unseen, reading))
        return project(matrix, survey.labels, standard, self.row_eigenvalues)

    def place(self, chunk: Lines | Survey) -> Cloud:
        survey = active_lines(chunk, self.roles)
        return replace(self.placed(survey), masses=line_weights(survey) / self.weight)

    def _encoded(self, share: float, chunk: Lines | Survey) -> Survey:
        survey = active_lines(chunk, self.roles)
        return survey.take(sampled(len(survey), share)).recoded(self.variables)

    def survey(self, most: int | None = None) -> Survey:
        """The active lines in the codes of `variables`: all, or a repeatable sample of about `most`.

        `place` gives their cloud. Records that were read in chunks are read again.
        """
        count = min(self.row_count, most or self.row_count)
        check_memory(count * (len(self.variables) / 8 + 2), "too_many_lines", count=count)
        return Survey.join(list(self.required(self.lines).map(partial(self.detached._encoded, count / self.row_count))))

    def units(self, survey: Survey) -> IndependentUnits:
        """The design of the active lines, where each is a respondent or there are units."""
        return IndependentUnits.of(survey, self._case_count)

    def design(self, survey: Survey, purpose: str) -> Design:
        """`purpose` names what needs it, should there be none."""
        size = known_size(self.sample_size, purpose)
        counted = self.roles.counted and not self.roles.designed
        return IndependentCases(line_weights(survey), size) if counted else self.units(survey)

    def overall_test(self) -> Verdict:
        if self.rows_in_memory and self.lines:
            return self.test_lines(self.survey())
        return Verdict(None, Note("no_test_in_chunks"))

    def test_lines(self, survey: Survey) -> Verdict:
        """Whether any two active variables are associated, from the lines with their design."""
        if self.roles.counted and not self.roles.designed:
            survey = cases_as_units(survey)
        sizes = [1] * len(self.roles.active_numbers) + [len(own.levels) for own in self.active_variables]
        unnamed = replace(survey, labels=pd.RangeIndex(len(survey))).recoded(self.active_variables)
        scale = 1 if self.roles.mixed else len(sizes) ** 0.5

        def standardised(places: Vector) -> Matrix:
            return scale * self.row_matrix(unnamed.take(places))[0].standardised()

        return variables_verdict(self.units(survey), standardised, np.repeat(np.arange(len(sizes)), sizes))

    @cached_property
    def _pair_sizes(self) -> Matrix:
        """The effective sample size of each pair of categories; with much data, the worst for them all."""
        if not self.roles.designed:
            return np.full((1, 1), self.sample_size)
        survey = self.survey()
        units, answers = self.units(survey), survey.indicator
        if answers.stored * answers.shape[1] > (2e8 if units.single and survey.strata is None else 3e7):
            return np.full((1, 1), units.least_size)
        pairs = zip(survey.codes, answers.sizes, strict=True)
        return np.hstack([sizes_by_group(units, answers, codes, size) for codes, size in pairs])  # type: ignore[misc]

    def sample_rows(self, most: int) -> Cloud:
        return self.place(self.survey(most)) if self.row_count > most else self.rows

    def row_groups(self, variable: Hashable, most: int) -> tuple[Cloud, pd.Series]:
        survey = self.survey(most)
        return self.place(survey), levels_by_line(survey, variable)

    def people(self, masses: Vector) -> Vector:
        return masses * self.weight if self.roles.counted else super().people(masses)

    def projection(self, new: Data, unseen: Unseen | None, row_labels: Hashable | None) -> Chunks[Cloud]:
        check_choice("unseen", unseen := "error" if unseen is None else unseen, get_args(Unseen))
        chunks = NewRecords.chunks(
            open_records(new), self.active_variables, self.roles, self.reading, row_labels, unseen
        )
        return Mapped(chunks, replace(self.without_rows(), burt=None)._projected)

    def _projected(self, chunk: tuple[Survey, Vector]) -> Cloud:
        survey, blank = chunk
        matrix, standard = self.row_matrix(survey)
        cloud = project(matrix, survey.labels, standard, self.row_eigenvalues)
        if not blank.any():
            return cloud
        gaps = np.where(blank, np.nan, 0)
        distances = cloud.squared_distances + gaps
        return replace(cloud, coordinates=cloud.coordinates + gaps[:, None], squared_distances=distances)

    def score_batches(self) -> Iterator[Cloud]:
        if self.rows_in_memory:
            return super().score_batches()
        return self.required(self.lines).map(self.detached._scores)

    def _scores(self, lines: Lines) -> Cloud:
        parts = split(lines, self.roles)
        return self.lined_up(self.place(parts.active), parts.omitted)

    def without_rows(self) -> Self:
        return replace(super().without_rows(), roles=replace(self.roles, supplementary_rows=()))

    def head_counts(self) -> pd.Series:
        if self.roles.sampling and self.rows_in_memory:
            return answer_counts(self.survey())
        return pd.Series(self.shares * self._case_count, category_index(self.variables))

    def with_rows(self) -> Self:
        return replace(self, lines=InMemory(self.survey()))

    def restored(self) -> Self:
        survey = None if self.lines is None else self.survey()
        burt = None if survey is None else burt_of(survey.indicator, survey.weights, explicit=False)
        return replace(self, sampling=Sampling.of(self.roles), burt=burt)

    def about(self) -> list[str]:
        who, kind = plural(self.row_count, "individual"), "categorical" if self.roles.mixed else "active"
        if self.roles.sampling:
            who += f", weighted by {quote(self.roles.weight)}"
            # Kish's size knows only the weights, and would flatter a sample of units.
            who += f" (effective sample size {count_text(self.sample_size)})" * (self.roles.unit is None)
        elif self.roles.counted:
            who = f"{count_text(self.weight)} individuals on {plural(self.row_count, 'line')}"
        if not self.active_variables:
            return [f"{who}."]
        variables = plural(len(self.active_variables), f"{kind} variable")
        return [f"{who}; {variables} with {plural(len(self.columns), 'active category')}."]

    def figures(self) -> dict[str, object]:
        return super().figures() | {"sample_size": self.sample_size} | self.test_figures()

    def row_set(self, rows: Cloud, sites: Sites = "lc") -> PointSet:
        return replace(super().row_set(rows, sites), listed=False)

    def pairs(self, side: int) -> Pairs | None:
        if not side or self.burt is None or not len(self.columns):
            return None
        burt, places = self.burt, np.flatnonzero(self.factors.roles == "active")
        owners = np.searchsorted(self.factors.offsets, places, "right")
        points = PairedPoints(self.columns, self.shares[places], places, owners)
        cost = len(self.shares) if isinstance(burt, ExplicitBurt) else burt.indicator.stored / 100
        return Pairs(1, points, points, partial(burt_lines, burt), self.weight, self.weight, self._pair_sizes, cost)

    def members(self, side: int, count: int) -> Members:
        """Individuals are placed when they are needed, so that their coordinates are never all held."""
        if side:
            return replace(super().members(side, count), totals=partial(self._burt_totals, self.held_burt))
        survey = self.survey()
        masses, active = line_weights(survey) / self.weight, len(self.roles.active_numbers)
        answers = (*survey.codes[: len(self.active_variables)], *survey.numbers.T[:active])
        unnamed = replace(survey, labels=pd.RangeIndex(len(survey)))

        def coordinates(places: Vector) -> Matrix:
            matrix, standard = self.row_matrix(unnamed.take(places).recoded(self.active_variables))
            return matrix.coordinates(standard[:, :count])

        numeric, design = object_index(self.roles.numeric), self.units(survey) if self.roles.designed else None
        totals = partial(answer_totals, survey, self.factors, numeric, active, masses * self.sample_size, design)
        return Members(survey.labels, masses, self.row_eigenvalues, self.row_inertia, coordinates, totals, answers)

    def _burt_totals(self, burt: Burt, groups: Vector, size: int) -> GroupTotals:
        """Categories are described by their lines of the Burt table."""
        n = self.units(self.survey()).least_size if self.roles.designed else self.sample_size
        roles, members = self.factors.roles, np.zeros((len(self.shares), size))
        members[roles == "active", groups] = n / len(self.active_variables)
        labels, inside = category_index(self.variables), burt.times(members) / self.weight
        return [GroupCounts(labels, inside, n * self.shares, self.shares @ members, n, roles == "supplementary")]


def answer_counts(survey: Survey) -> pd.Series:
    """The number of lines in each category."""
    counts = (own.counts(codes) for own, codes in zip(survey.variables, survey.codes, strict=True))
    return pd.Series(np.concatenate([[], *counts]), category_index(survey.variables))


def levels_by_line(survey: Survey, name: Hashable) -> pd.Series:
    """The answers to one variable, as they are spelt."""
    at = position(object_index(variable.name for variable in survey.variables), name, "categorical variable")
    variable = survey.variables[at]
    answers = pd.Categorical.from_codes(survey.codes[at], pd.Index(variable.spellings), variable.kind == "ordered")
    return pd.Series(answers, name=variable.name)


def padded(values: Matrix, fitted: tuple[Variable, ...], survey: Survey, fill: float = 0.0) -> Matrix:
    """Values by category, with `fill` for the extra level that stands for ignored answers."""
    pairs = zip(survey.variables, fitted, strict=False)
    grown = [len(given.levels) > len(variable.levels) for given, variable in pairs]
    return np.insert(values, offsets_of(fitted)[1:][grown], fill, axis=0) if any(grown) else values


def test_factors(shares: Vector, sizes: Matrix | float) -> Matrix:
    """What turns a category's mean standard coordinate into a v-test: √(p (N - 1) / (1 - p)).

    N is the sample size, or the effective one of each category on each dimension.
    """
    others = np.where(shares < 1 - 1e-12, 1 - shares, 0)
    return np.asarray(np.sqrt(ratio(shares, others)[:, None] * np.maximum(sizes - 1, 0)))

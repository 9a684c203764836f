"""From the options of an analysis of records to their tally."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np

from chimap.chunks import Chunks
from chimap.engine import Dense, Matrix, Vector
from chimap.errors import InputError, check_choice
from chimap.files.file import as_file
from chimap.files.levels import MISSING
from chimap.files.reading import Reading
from chimap.files.sources import is_pattern
from chimap.frames import Data, Weights, names_a_column
from chimap.labels import Labels, as_list, is_mask, lined_up
from chimap.notes import Note
from chimap.records.opening import Records, assign_roles, open_records, with_weights
from chimap.records.survey import Omitted, Roles, Survey, Unseen
from chimap.records.tally import Tally
from chimap.records.tallying import tally_records
from chimap.sampling.designs import IndependentUnits
from chimap.solutions.base import sampled

ENOUGH_LINES, ENOUGH_MEMBERS = 200_000, 2_000


@dataclass(frozen=True, eq=False)
class SurveyData:
    """Records that were read once and tallied."""

    tally: Tally
    roles: Roles
    lines: Chunks[Any]
    notes: tuple[Note, ...]
    reading: Reading | None
    omitted: Omitted | None
    unseen: Unseen
    survey: Survey | None
    """Under a design: the active lines, unless they were too many to hold."""

    @classmethod
    def of(
        cls,
        records: Records,
        roles: Roles,
        categorical: Labels,
        unseen: Unseen,
        *,
        least: int,
        faults: Sequence[Note] = (),
    ) -> Self:
        """Tally the records, and refuse fewer than `least` active variables."""
        check_choice("unseen", unseen, get_args(Unseen))
        tallied = tally_records(records, roles, records.named(categorical), faults=faults)
        active = [variable for variable in tallied.tally.variables if variable.name in roles.active]
        if len(active) < least:
            raise InputError("too_few_variables", least=least, names=[own.name for own in active], none=not active)
        notes = list(tallied.notes)
        if gaps := [variable.name for variable in active if MISSING in variable.positions]:
            passive = roles.missing == "passive"
            notes.append(Note("missing_passive" if passive else "missing_level", names=gaps, pure=not roles.mixed))
        survey = tallied.survey if roles.designed else None
        reading = tallied.tally.log.kept(records.reading)
        return cls(tallied.tally, roles, tallied.lines, tuple(notes), reading, tallied.omitted, unseen, survey)

    @cached_property
    def shares(self) -> Vector:
        return self.tally.burt.diagonal / self.tally.weight

    @property
    def sample_size(self) -> float:
        return self.tally.effective_size if self.roles.sampling else self.tally.weight

    def effective_sizes(self, standard: Callable[[Survey], Matrix]) -> tuple[Matrix | float, Matrix | None]:
        """Of each category, and of each supplementary number, on each dimension; from the lines' coordinates."""
        if not self.roles.designed:
            return self.sample_size, None
        first = len(self.roles.active_numbers)
        if self.survey is None:
            return np.nan, np.full((len(self.roles.numeric) - first, 1), np.nan)
        survey, scale = self.survey, 1.0
        if self.roles.unit is None and self.roles.strata is None:
            # Design effects are known well enough from many lines, if the rarest category has enough among them.
            share = max(ENOUGH_LINES, ENOUGH_MEMBERS / self.shares.min()) / len(survey)
            survey = survey.take(sampled(len(survey), share if share < 0.25 else 1))
            scale = len(self.survey) / len(survey)
        design = IndependentUnits.of(survey, self.tally.weight if self.roles.counted else len(survey))
        categories, numbers = sizes_on_dimensions(
            design, replace(survey, numbers=survey.numbers[:, first:]), standard(survey)
        )
        return scale * categories, scale * numbers


def sizes_on_dimensions(design: IndependentUnits, survey: Survey, scores: Matrix) -> tuple[Matrix, Matrix]:
    """The effective sample size of each category, and of each number, for its relation to each column of `scores`."""
    categories = numbers = np.empty((0, scores.shape[1]))
    if survey.codes:
        categories = design.effective_sizes(survey.indicator, scores)
    if survey.numbers.size:
        numbers = design.effective_sizes(Dense(survey.centred_numbers(design.weights)[1]), scores, binary=False)
    return categories, numbers


def open_survey(
    data: Data,
    counts: Weights,
    weights: Weights,
    supplementary_rows: Labels,
    parts: Mapping[str, Any],
    *,
    whole: bool = False,
) -> tuple[Records, Roles]:
    """Open records, and give each column the role that the options in `parts` name.

    Quantiles, and weights given as numbers, need all the lines at once, so for them one file is read `whole`.
    """
    file, bins = as_file(data), parts.get("bins")
    listed = any(given is not None and not names_a_column(given) for given in (counts, weights))
    if listed or is_mask(supplementary_rows) or (isinstance(bins, Mapping) and not all(map(np.ndim, bins.values()))):
        whole = whole or (file is not None and not is_pattern(file))
    named = [name for option in ("columns", "supplementary_columns", "numeric") for name in as_list(parts.get(option))]
    records, weighting = with_weights(open_records(data, whole=whole), counts, weights, named)
    extra = () if is_mask(supplementary_rows) else tuple(as_list(supplementary_rows))
    roles = assign_roles(records, weighting=weighting, respondents=True, supplementary_rows=extra, **parts)
    if is_mask(supplementary_rows):
        if records.held is None or not (labels := records.held.labels(roles.row_labels)).is_unique:
            raise InputError("mask_needs_labels")
        roles = replace(roles, supplementary_rows=tuple(labels[lined_up(labels, supplementary_rows, "line")]))
    if not roles.active:
        raise InputError("no_column_left")
    return records, roles

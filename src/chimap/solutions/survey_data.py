"""From the options of an analysis of records to their tally."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np

from chimap.chunks import Chunks
from chimap.engine import Vector
from chimap.errors import InputError, check_choice
from chimap.files.file import as_file
from chimap.files.levels import MISSING
from chimap.files.sources import is_pattern
from chimap.frames import Data, Weights, names_a_column
from chimap.labels import Labels, as_list
from chimap.notes import Note
from chimap.records.opening import Records, assign_roles, open_records, with_weights
from chimap.records.survey import Roles, Unseen
from chimap.records.tally import Tally, tally_records


@dataclass(frozen=True, eq=False)
class SurveyData:
    """Records that were read once and tallied."""

    tally: Tally
    roles: Roles
    lines: Chunks[Any]
    notes: tuple[Note, ...]
    ignore_case: bool
    unseen: Unseen

    @classmethod
    def of(cls, records: Records, roles: Roles, categorical: Labels, unseen: Unseen, *, least: int) -> Self:
        """There must be at `least` so many active variables."""
        check_choice("unseen", unseen, get_args(Unseen))
        tallied = tally_records(records, roles, records.named(categorical))
        active = [variable for variable in tallied.tally.variables if variable.name in roles.active]
        if len(active) < least:
            raise InputError("too_few_variables", least=least, names=[own.name for own in active], none=not active)
        notes = list(tallied.notes)
        if gaps := [variable.name for variable in active if MISSING in variable.positions]:
            passive = roles.missing == "passive"
            notes.append(Note("missing_passive" if passive else "missing_level", names=gaps, pure=not roles.mixed))
        return cls(tallied.tally, roles, tallied.lines, tuple(notes), records.ignore_case, unseen)

    @cached_property
    def shares(self) -> Vector:
        return self.tally.burt.diagonal / self.tally.weight

    @property
    def sample_size(self) -> float:
        return self.tally.effective_size if self.roles.sampling else self.tally.weight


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
    if listed or (isinstance(bins, Mapping) and not all(map(np.ndim, bins.values()))):
        whole = whole or (file is not None and not is_pattern(file))
    records, weight = with_weights(open_records(data, whole=whole), counts, weights)
    extra = tuple(as_list(supplementary_rows))
    roles = assign_roles(records, weight=weight, sampling=weights is not None, supplementary_rows=extra, **parts)
    if not roles.active:
        raise InputError("no_column_left")
    return records, roles

"""What every method finds, and what it declares."""

import dataclasses
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self, TypeVar, get_args

import numpy as np
import pandas as pd

from chimap.chunks import Chunks
from chimap.engine import Cloud, Matrix, Vector
from chimap.errors import InputError, check_memory, warn
from chimap.files.reading import Reading
from chimap.frames import Data
from chimap.labels import find
from chimap.layout import Section
from chimap.notes import Note
from chimap.records.survey import Omitted, Unseen
from chimap.sampling.verdict import Verdict
from chimap.solutions.display import Association, Factors, Inertias, PointSet, Scaling, SideMap, Sites, ValueTable
from chimap.solutions.members import LEAST_PEOPLE, GroupTotals, Members, Pairs
from chimap.solutions.segments import assigned
from chimap.tables.units import Sampling

T = TypeVar("T")


def saved(name: str, default: object = dataclasses.MISSING, *, of_rows: bool = False, flips: bool = True) -> Any:
    """Declare a field that a saved model holds under `name`. The name is part of the format, and never changes.

    A field `of_rows` says something of single rows, and goes where they are withheld. A cloud follows `flip`, unless
    it has dimensions of its own.
    """
    return field(default=default, metadata={"saved": name, "of_rows": of_rows, "flips": flips})


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The numbers of an analysis. Everything that has a sign is a `Cloud`, so that one rule flips it all."""

    method: ClassVar[str]
    title: ClassVar[str]
    nouns: ClassVar[tuple[str, str]] = ("rows", "columns")
    close: ClassVar[tuple[str, str]] = ("have similar profiles", "have similar profiles")
    """What it means that two rows, or two columns, lie close."""
    personal: ClassVar[bool] = False
    """Whether rows are individuals, whom outputs leave out by default."""
    scalings: ClassVar[tuple[Scaling, ...]] = get_args(Scaling)
    """Those that its map can have, starting with the default."""
    maps_rows: ClassVar[bool] = True
    """Whether the map shows the rows unasked."""

    columns: Cloud = saved("columns")
    total_inertia: float = saved("total_inertia")
    row_count: int = saved("row_count")
    held_rows: Cloud | None = saved("rows", None, of_rows=True)
    lines: Chunks[Any] | None = saved("answers", None, of_rows=True)
    """Where rows are not held: the data from which `place` computes them, a chunk at a time."""
    supplementary_rows: Cloud | None = saved("supplementary_rows", None, of_rows=True)
    supplementary_columns: Cloud | None = saved("supplementary_columns", None)
    sample_size: float | None = saved("sample_size", None)
    """The number of cases, or Kish's effective sample size under sampling weights. None where it is not known."""
    sampling: Sampling = saved("sampling", Sampling())
    kept_verdict: Verdict | None = saved("verdict", None)
    """Where the data that it needs are no longer at hand. Otherwise it is found when it is first asked for."""
    kept_second: bool | None = saved("second_dimension_real", None)
    """The same for `second_is_real`."""
    number_sizes: Matrix | None = saved("number_sample_sizes", None)
    """Under a design: the effective sample size of each supplementary number on each dimension."""
    notes: tuple[Note, ...] = saved("notes", ())
    solver: str | None = saved("solver", None)
    segments: Cloud | None = saved("segments", None)
    """The centres of clusters of rows, in the dimensions on which they were found."""
    segment_strays: Cloud | None = saved("segment_strays", None, of_rows=True)
    """The fitted rows that lie nearer to another segment's centre than to their own, labelled by their own."""
    portraits: tuple[str, ...] = saved("segment_portraits", ())
    """A sentence on what sets each segment apart."""
    reading: Reading | None = saved("reading", None)
    """For records from a file: how they were read."""
    omitted: Omitted | None = saved("omitted_lines", None, of_rows=True)
    """For records in memory: the lines that are not active rows."""
    inputs: tuple[str, ...] = ()
    """The files that were read, which no output may replace."""

    @property
    def eigenvalues(self) -> Vector:
        return self.columns.eigenvalues

    def flipped(self, signs: Vector) -> Self:
        """A copy with each dimension multiplied by its sign."""
        values = {own.name: getattr(self, own.name) for own in fields(self) if own.metadata.get("flips")}
        clouds: dict[str, Any] = {name: own.flipped(signs) for name, own in values.items() if isinstance(own, Cloud)}
        return replace(self, **clouds)

    def __getstate__(self) -> dict[str, object]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    # How far it can be trusted.

    @cached_property
    def verdict(self) -> Verdict:
        """The overall test, under the way that the data were drawn."""
        return self.kept_verdict or self.overall_test()

    def overall_test(self) -> Verdict:
        return Verdict(None, Note("no_overall_test"))

    @cached_property
    def second_is_real(self) -> bool | None:
        """Whether dimension 2 is more than noise. None where that is not quick to know."""
        if self.kept_second is None and len(self.eigenvalues) > 1 and self.verdict.found:
            return self.test_second()
        return self.kept_second

    def test_second(self) -> bool | None:
        return None

    def with_verdict(self) -> Self:
        """A copy that can state its evidence without the data."""
        return replace(self, kept_verdict=self.verdict, kept_second=self.second_is_real)

    def test_figures(self) -> dict[str, object]:
        return self.verdict.figures() | {"unit": self.sampling.name}

    # What it shows.

    def about(self) -> list[str]:
        """Sentences on what was analysed."""
        return [f"{self.row_count:,} {self.nouns[0]} by {len(self.columns):,} {self.nouns[1]}."]

    def subject(self) -> str:
        """What the data are about, for a heading, where they say."""
        return ""

    def figures(self) -> dict[str, object]:
        """Single numbers to export, by the names that the result gives them."""
        return {"method": self.method, "total_inertia": self.total_inertia, "row_count": self.row_count}

    def headline(self, name: Callable[[Hashable, int], str]) -> str:
        """A finding that should lead in place of the main contrast. `name` shows a label, given its side."""
        return ""

    def own_reading(self) -> list[Section]:
        """Findings in sentences that come before the usual reading."""
        return []

    def tests(self) -> list[Section]:
        """The overall tests, where the summary has more to print of them than the reading says."""
        return []

    def association(self) -> Association:
        """For the reading in sentences."""
        if self.personal:
            return Association("the variables", "individual")
        return Association(self.sides(), arch="gradient")

    def sides(self) -> str:
        """The rows and the columns together, as the subject of a sentence."""
        return f"the {self.row_noun()} and {self.nouns[1]}"

    def row_noun(self) -> str:
        """What the user would call the rows."""
        return self.nouns[0]

    def inertias(self) -> list[Inertias]:
        """The eigenvalues of the map, then any other series."""
        return [Inertias(self.eigenvalues, self.total_inertia)]

    def point_sets(self) -> list[PointSet]:
        """Every cloud, in the order of the summary. The active rows are among them only where they are held."""
        rows = [] if self.held_rows is None else [self.row_set(self.held_rows)]
        return [*rows, self.column_set(), *self.supplementary_sets(0), *self.supplementary_sets(1)]

    def row_set(self, rows: Cloud, sites: Sites = "lc") -> PointSet:
        """The active rows, or a sample of them."""
        if sites != "lc":
            raise InputError("sites_without_cca")
        return PointSet("rows", self.nouns[0].capitalize(), rows, 0, close=self.close[0])

    def column_set(self) -> PointSet:
        return PointSet("columns", self.nouns[1].capitalize(), self.columns, close=self.close[1])

    def supplementary_sets(self, side: int) -> list[PointSet]:
        cloud = self.supplementary_columns if side else self.supplementary_rows
        name, title = ("supplementary_rows", "supplementary_columns")[side], f"Supplementary {self.nouns[side]}"
        return [PointSet(name, title, cloud, side, "supplementary")] if cloud else []

    def contributors(self) -> PointSet:
        """The columns whose contributions sum to 1 on each dimension."""
        return self.column_set()

    def between(self, scaling: str) -> str:
        """How to read a row against a column, where the usual advice for that scaling does not hold."""
        return ""

    def map_caption(self) -> str:
        """How to read the map, where the words for its scaling do not hold."""
        return ""

    def side_maps(self) -> list[SideMap]:
        """Further maps that a report shows."""
        return []

    def value_tables(self) -> list[ValueTable]:
        return []

    @property
    def factors(self) -> Factors | None:
        """The categorical variables, where there are any."""
        return None

    def variable_fit(self) -> tuple[pd.DataFrame, str]:
        """How closely each of the `factors` follows each dimension, and a sentence that says by what measure."""
        assert self.factors is not None
        measure = "η²: the share of a dimension's variance that its categories explain"
        return self.factors.eta2, f"Each variable lies at its {measure}."

    def pairs(self, side: int) -> Pairs | None:
        """The cases that each row (0) or column (1) shares with other points, where the data are held."""
        return None

    def members(self, side: int, count: int) -> Members:
        """The rows (0) or columns (1) in `count` dimensions, to cluster."""
        cloud, inertias = self.columns if side else self.rows, self.inertias()[0]
        points, total = cloud.coordinates[:, :count], inertias.part or inertias.total
        totals = partial(self.group_totals, side)
        return Members(cloud.labels, cloud.mass.to_numpy(), self.eigenvalues, total, points.__getitem__, totals)

    def group_totals(self, side: int, groups: Vector, size: int) -> GroupTotals:
        """What describes groups of rows or columns."""
        return []

    # Its rows.

    @property
    def rows_withheld(self) -> bool:
        """Whether this is a saved model that left its rows out, so that asking for them is an error."""
        return self.held_rows is None and self.lines is None

    @property
    def rows_in_memory(self) -> bool:
        """Whether `rows` costs no pass over files or a cluster."""
        return self.held_rows is not None or (self.lines is not None and self.lines.in_memory)

    def required(self, data: T | None) -> T:
        """Some of the data behind the rows, or an error that says why they are not at hand."""
        if data is None:
            raise InputError("needs_rows", nouns=self.nouns[0]) if self.rows_withheld else InputError("needs_table")
        return data

    @property
    def detached(self) -> Self:
        """A copy to send to the workers that place rows, which does not refer to the files or the cluster."""
        return self if self.rows_in_memory else replace(self, lines=None)

    def place(self, chunk: Any) -> Cloud:
        """The active rows in one chunk of `lines`."""
        raise NotImplementedError

    def row_batches(self) -> Iterator[Cloud]:
        """The active rows, a chunk at a time."""
        return self.required(self.lines).map(self.detached.place) if self.held_rows is None else iter([self.held_rows])

    def score_batches(self) -> Iterator[Cloud]:
        """`row_batches`, with a line for every line of the records."""
        return (self.lined_up(cloud, self.omitted) for cloud in self.row_batches())

    def lined_up(self, cloud: Cloud, omitted: Omitted | None) -> Cloud:
        """With the `omitted` lines back in their places: supplementary ones at their coordinates, others at NaN."""
        if omitted is None or not len(omitted.positions):
            return cloud
        placed = np.full((len(omitted.positions), len(cloud.eigenvalues)), np.nan)
        if (extra := self.supplementary_rows) is not None and extra.labels.is_unique:
            places = find(extra.labels, omitted.labels)
            placed[places >= 0] = extra.coordinates[places[places >= 0]]
        before = omitted.positions - np.arange(len(placed))
        order = np.insert(np.arange(len(cloud)), before, len(cloud) + np.arange(len(placed)))
        labels = cloud.labels.append(omitted.labels)
        return Cloud(labels[order], np.vstack([cloud.coordinates, placed])[order], cloud.eigenvalues)

    @cached_property
    def rows(self) -> Cloud:
        """All the active rows, computed on first use."""
        batches, kept = self.row_batches(), len(self.eigenvalues)
        check_memory(self.row_count * (kept + 3), "too_many_rows", count=self.row_count)
        return Cloud.join(list(batches))

    def sample_rows(self, most: int) -> Cloud:
        """All the rows, or a repeatable random sample of about `most`, without holding the others."""
        if self.lines is None or self.row_count <= most:
            return self.rows.take(sampled(len(self.rows), most / self.row_count))
        return Cloud.join(list(self.lines.map(partial(self.detached._place_sample, most / self.row_count))))

    def _place_sample(self, share: float, chunk: object) -> Cloud:
        cloud = self.place(chunk)
        return cloud.take(sampled(len(cloud), share))

    def row_groups(self, variable: Hashable, most: int) -> tuple[Cloud, pd.Series]:
        """The rows, or a sample of about `most`, with their levels of a categorical variable."""
        raise InputError("no_variables", name=variable)

    def people(self, masses: Vector) -> Vector:
        """How many people stand behind rows of these masses."""
        return np.ones(len(masses))

    def projection(self, new: Data, unseen: Unseen | None, row_labels: Hashable | None) -> Chunks[Cloud]:
        """A user's new rows as supplementary points, a chunk at a time."""
        raise InputError("no_projection", title=self.title)

    def assign(self, new: Data, unseen: Unseen | None, row_labels: Hashable | None) -> pd.Series:
        """The segment of each of a user's new rows."""
        if self.segments is None:
            raise InputError("no_segments")
        clouds = self.projection(new, unseen, row_labels)
        return pd.concat([assigned(cloud, self.segments, self.segment_strays) for cloud in clouds])

    # What may be shared.

    def shares_rows(self, individuals: bool | None) -> bool:
        """Whether an output holds single rows, given the user's option `individuals`."""
        return not self.personal if individuals is None else individuals

    def without_rows(self) -> Self:
        """A copy that holds nothing about any one row."""
        emptied: dict[str, Any] = {entry.name: None for entry in fields(self) if entry.metadata.get("of_rows")}
        public = [variable.name for variable in self.factors.variables] if self.factors else []
        return replace(self, notes=tuple(note.anonymous(public) for note in self.notes), **emptied)

    def with_rows(self) -> Self:
        """A copy that holds its rows, and does not refer to files or a cluster."""
        return replace(self, held_rows=self.rows, lines=None)

    def model_variables(self) -> list[Hashable]:
        """The variables from outside the data that shaped the dimensions."""
        return []

    def head_counts(self) -> pd.Series:
        """How many people stand behind each category or group that outputs show."""
        return pd.Series(dtype=float)

    def shared(self, individuals: bool | None) -> Self:
        """What an output may hold. It warns of a category of one person, who lies where it does."""
        if self.shares_rows(individuals):
            return self.required(None if individuals and self.rows_withheld else self)
        if self.personal and self.segments is not None and len(self.portraits) < len(self.segments):
            warn([Note("small_segments")])
        if (lone := (counts := self.head_counts()) < 1.5).any():
            warn([Note("lone_categories", labels=counts.index[lone])])
        elif self.personal and self.people(np.full(1, 1 / self.row_count))[0] * self.row_count < LEAST_PEOPLE:
            warn([Note("few_people")])
        return self.with_verdict().without_rows()

    def restored(self) -> Self:
        """A loaded model, with whatever can be derived from what was saved."""
        return self


def sampled(count: int, share: float) -> Vector | slice:
    """The positions of a repeatable random share of so many lines."""
    if share >= 1:
        return slice(None)
    random = np.random.default_rng(count)
    return np.sort(random.choice(count, int(count * share + random.random()), replace=False))

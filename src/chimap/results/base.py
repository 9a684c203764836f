"""What every result offers: its numbers, its pictures, its files, and what describes its dimensions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack, cast

import numpy as np
import pandas as pd

from chimap.chunks import Mapped
from chimap.engine import Cloud, Components, Matrix, Vector, dimension_index, dimension_positions
from chimap.errors import InputError, check_choice, check_memory, refuse_unused, warn
from chimap.files.output import write_json
from chimap.files.sources import paths_of
from chimap.frames import Data, FilePath
from chimap.labels import Labels, Side, find
from chimap.layout import Section, Summary
from chimap.notes import Note
from chimap.records.survey import Unseen
from chimap.results.clusters import Clusters
from chimap.results.findings import (
    OF_A_PLANE,
    RANDOM_FINDINGS,
    Description,
    Extra,
    Finding,
    FindingOptions,
    as_parts,
    by_name,
    marked,
)
from chimap.results.fitted import FittedVariables
from chimap.results.lazy import lazy_cloud
from chimap.scene.bars import contributions_scene, scree_scene
from chimap.scene.selection import Dims, Show, plane
from chimap.scene.view import MapOptions, MapView, PlotOptions, with_view_file
from chimap.solutions import Solution
from chimap.solutions.display import Scaling, scaled
from chimap.solutions.segments import assigned
from chimap.summary.contributions import contribution_table
from chimap.summary.sections import sections
from chimap.summary.sheets import as_dict, export_notes, sheets, variable_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def by_dimension(values: Vector, name: str) -> pd.Series:
    """A new series with one value for each dimension."""
    return pd.Series(values, dimension_index(len(values)), name=name, copy=True)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What every analysis returns. Print it to see the summary.

    A result is immutable, and can be pickled. A pickle holds the individuals, which a saved model need not.

    The members that export take two common arguments. `extra` is a finding, or a list of findings, to include.
    `individuals` says whether the output holds single rows. By default it holds the rows of a table, but not the
    individuals of an MCA, JCA, FAMD, MFA or PCA, whose coordinates would give their answers away.
    """

    _solution: Solution
    _offers: ClassVar[tuple[str, ...]] = (
        "describe",
        "cluster",
        "n_clusters",
        "consolidate",
        "fit_variables",
        "fitted_columns",
        "seed",
    )
    """The options that `findings` takes."""

    @property
    def eigenvalues(self) -> pd.Series:
        """The inertia of each kept dimension. Dimensions are numbered from 1."""
        return by_dimension(self._solution.eigenvalues, "eigenvalue")

    @property
    def singular_values(self) -> pd.Series:
        """The square roots of the eigenvalues. In CA, they are the canonical correlations."""
        return by_dimension(np.sqrt(self._solution.eigenvalues), "singular_value")

    @property
    def solver(self) -> str | None:
        """The route by which the dimensions were found, such as "svd" or "lanczos". Every route is exact."""
        return self._solution.solver

    @property
    def percentages(self) -> pd.Series:
        """Each eigenvalue as a percentage of the total inertia."""
        if not (inertias := self._solution.inertias()[0]).has_percentages:
            raise AttributeError(Note("not_nested"))
        return by_dimension(inertias.percentages, "percentage")

    @property
    def total_inertia(self) -> float:
        """The inertia of the full space, however few dimensions are kept."""
        return self._solution.total_inertia

    @property
    def p_value(self) -> float | None:
        """The p-value of the overall test of association, allowing for how the data were sampled.

        It is None if no test holds.
        """
        return self._solution.verdict.p_value

    @property
    def unit(self) -> Hashable:
        """What tests and regions take as sampled independently: "cases", "rows", "columns", or a column's name."""
        return self._solution.sampling.name

    @property
    def rows(self) -> Cloud:
        """The `Cloud` of the active rows or individuals.

        Files that were streamed are read again to find them, and the rows of a Dask frame stay lazy.
        """
        solution = self._solution
        if solution.lines is not None and not solution.rows_in_memory:
            lazy = lazy_cloud(Mapped(solution.lines, solution.detached.place), solution)
            return solution.rows if lazy is None else lazy
        return solution.rows

    @property
    def columns(self) -> Cloud:
        """The `Cloud` of the active columns or categories."""
        return self._solution.columns

    @property
    def supplementary_rows(self) -> Cloud:
        """The cloud of the rows that were placed on the dimensions without shaping them."""
        return self._or_empty(self._solution.supplementary_rows)

    @property
    def supplementary_columns(self) -> Cloud:
        """The cloud of the columns or categories that were placed in the same way."""
        return self._or_empty(self._solution.supplementary_columns)

    @property
    def notes(self) -> tuple[Note, ...]:
        """Sentences on what was left out or deserves care. Each is a `Note`, with a `code` and `fields`."""
        return self._solution.notes

    @property
    def variable_labels(self) -> dict[str, str]:
        """The label that maps and tables show for each variable of an SPSS or Stata file, by its name."""
        return variable_labels(self._solution)

    def _or_empty(self, cloud: Cloud | None) -> Cloud:
        return Cloud.empty(self._solution.eigenvalues) if cloud is None else cloud

    def coordinates(self, scaling: Scaling = "symmetric") -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return two frames with the coordinates at which a map draws the rows and the columns.

        Args:
            scaling: One of "symmetric", "rowprincipal", "colprincipal", "symbiplot", "rowgab", "colgab", "rowgreen" and
                "colgreen".
        """
        check_choice("scaling", scaling, self._solution.scalings)
        rows, columns = (
            pd.DataFrame(scaled(cloud, scaling, side), cloud.labels.view(), dimension_index(len(cloud.eigenvalues)))
            for side, cloud in enumerate((self._solution.rows, self._solution.columns))
        )
        return rows, columns

    def flip(self, *dims: int) -> Self:
        """Return a copy with these dimensions reversed. Signs carry no meaning, so nothing else changes."""
        signs = np.ones(len(self._solution.eigenvalues))
        signs[dimension_positions(dims, len(signs))] = -1
        return type(self)(self._solution.flipped(signs))

    def align(self, other: Result) -> Self:
        """Return a copy whose dimensions point the same way as those of `other`, judged by their common labels."""
        for side in ("columns", "rows"):
            mine, theirs = getattr(self._solution, side), getattr(other._solution, side)
            if theirs.labels.is_unique and (shared := (places := find(theirs.labels, mine.labels)) >= 0).any():
                count = min(len(mine.eigenvalues), len(theirs.eigenvalues))
                products = mine.coordinates[shared, :count] * theirs.coordinates[places[shared], :count]
                return self.flip(*np.flatnonzero(mine.masses[shared] @ products < 0) + 1)
        raise InputError("nothing_shared")

    def summary(self, dims: Iterable[int] | None = None, max_points: int = 50) -> Summary:
        """Return the printed summary of `dims`, by default the first two. Long tables are cut to `max_points`."""
        return Summary(sections(self._solution, dims, max_points))

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        from chimap.render.report import inline_map

        return inline_map(self._solution) + self.summary()._repr_html_()

    def describe(self, dim: int = 1) -> Description:
        """List what characterises a dimension, strongest first, as a `Description`."""
        from chimap.inference.describe import describe

        frames = describe(self._solution, dim)
        return Description(int(dim), frames)

    def cluster(
        self,
        n_clusters: int | None = None,
        n_components: Components = None,
        consolidate: bool = True,
        *,
        of: Side = "rows",
    ) -> Clusters:
        """Group points into `Clusters` by Ward's method, with their masses and chi-square distances.

        Args:
            n_clusters: How many clusters to cut the tree into. By default, the tree suggests the number.
            n_components: How many dimensions to measure distances in. By default, those that pass `test_dimensions` are
                used, or all that were kept if there is no such test.
            consolidate: Afterwards, move each point to the nearest centre until none moves (k-means).
            of: "rows" clusters the rows or individuals, and "columns" the columns or categories.
        """
        from chimap.inference.clusters import cluster

        clustering = cluster(self._solution, n_clusters, of, n_components, self._real_dimensions, consolidate)
        warn(clustering.notes)
        return Clusters(clustering, self._solution)

    def _real_dimensions(self) -> int | None:
        """How many pass their test, where there is one."""
        return None

    def fit_variables(
        self,
        data: Data,
        dims: Dims = (1, 2),
        scaling: Scaling | None = None,
        n: int = 999,
        seed: int = 0,
        *,
        columns: Labels | None = None,
        categorical: Labels = (),
        row_labels: Hashable | None = None,
    ) -> FittedVariables:
        """Fit other variables to the map, test each by permutation, and return them as `FittedVariables`.

        Numbers become arrows, and the levels of categorical variables lie at the centres of their rows.

        Args:
            data: A frame or path with a line for each row. Rows are matched by label, and weighted by their masses.
            scaling: The scaling of the rows that they are fitted to, as in `coordinates`. By default, it is the map's.
            n: The number of permutations.
            columns: The variables to fit. By default, all are fitted.
            categorical: Columns whose numbers are codes for categories.
            row_labels: The column of labels, if it is neither the index nor the first column.
        """
        shown, scaling = plane(self._solution, dims), scaling or self._solution.scalings[0]
        fitted = FittedVariables.of(self._solution, data, shown, scaling, n, seed, columns, categorical, row_labels)
        warn(fitted.notes)
        return fitted

    def findings(
        self, dims: Sequence[int] | None = None, scaling: Scaling | None = None, **asked: Unpack[FindingOptions]
    ) -> list[Finding]:
        """Run several tests and descriptions, and return a list of findings to give as `extra` to an output.

        Args:
            dims: The plane that `influence`, `associations` and `fit_variables` examine.
            scaling: The scaling for `fit_variables`.
            **asked: What to run, named as on the command line. `test_dimensions`, `influence` and `associations` take
                True. `bootstrap` and `permutations` take a number of draws, `describe` takes dimensions, and
                `seriation` takes one. `cluster` takes "rows" or "columns", and goes with `n_clusters` and
                `consolidate`. `fit_variables` takes data, and goes with `fitted_columns`. A CCA takes a list of
                `tests`, and `blocks`. `seed` serves them all.
        """
        given = {
            name: value
            for name, value in asked.items()
            if value is not None and (value is not False or name == "consolidate")
        }
        for name in given.keys() - set(self._offers):
            raise InputError("finding_not_offered", option=name, title=self._solution.title, offered=self._offers)
        if not given.keys() & RANDOM_FINDINGS:
            refuse_unused("random draws", seed=given.get("seed"))
        if not given.keys() & OF_A_PLANE:
            refuse_unused("influence, associations and the bootstrap", dims=dims)
        wanted = cast(FindingOptions, given)
        found = list(self._findings(wanted, dims))
        if "fit_variables" not in wanted:
            refuse_unused("`fit_variables`", scaling=scaling, fitted_columns=wanted.get("fitted_columns"))
            return found
        view, columns = (dims or (1, 2), scaling), wanted.get("fitted_columns")
        return [*found, self.fit_variables(wanted["fit_variables"], *view, seed=wanted.get("seed", 0), columns=columns)]

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        yield from map(self.describe, np.atleast_1d(asked.get("describe", [])).tolist())
        if "cluster" not in asked and "n_clusters" not in asked:
            refuse_unused("clusters", consolidate=asked.get("consolidate"))
        else:
            check_choice("cluster", side := asked.get("cluster", "rows"), ("rows", "columns"))
            yield self.cluster(asked.get("n_clusters"), of=side, consolidate=asked.get("consolidate", True))

    def plot(
        self,
        dims: Dims | None = None,
        scaling: Scaling | None = None,
        ax: Axes | None = None,
        **view: Unpack[MapOptions],
    ) -> Axes:
        """Draw the map, with equal units and labels that keep clear of each other at any size.

        Args:
            dims: The two dimensions to draw, or one. The default is (1, 2), and a result that has only one dimension is
                drawn along it.
            scaling: How rows and columns share the map, as in `coordinates`. The default is "symmetric", except in a
                CCA, where it is "colprincipal" (vegan's scaling 2).
            ax: The axes to draw on. A new figure is as large as a slide, or smaller if the map would not fill it.
            **view: Any of the `MapOptions`.
        """
        from chimap.render.maps import draw_view

        return draw_view(MapView.of(self._solution, {**view, "dims": dims, "scaling": scaling}), ax)

    def save_plot(self, path: FilePath, *, individuals: bool | None = None, **view: Unpack[PlotOptions]) -> None:
        """Write the map as .svg, .pdf, .eps, .png, .tif, or an editable .pptx slide. It takes the options of `plot`.

        A slide shows the individuals of a survey only if `individuals` is True. A picture shows them unless it is
        False.
        """
        from chimap.render.views import save_map

        save_map(self._solution, path, view, individuals)

    def plot_scree(self, ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw each dimension's share of the inertia. For an MCA, these are the adjusted rates."""
        from chimap.render.charts import draw_scree

        return draw_scree(scree_scene(self._solution), ax, title)

    def plot_contributions(
        self, dim: int = 1, ax: Axes | None = None, *, show: Show | None = None, top: int = 15, title: str | None = None
    ) -> Axes:
        """Draw each point's contribution to a dimension, on the side where the point lies, with the average marked.

        Args:
            show: "rows", "columns" or "both". The default is both, but never individuals.
            top: The most bars to draw for the rows, and the most for the columns.
        """
        from chimap.render.charts import draw_contributions

        return draw_contributions(contributions_scene(self._solution, dim, show, top), ax, title)

    def report(
        self, path: FilePath, *, extra: Extra = (), individuals: bool | None = None, **view: Unpack[PlotOptions]
    ) -> None:
        """Write one HTML file with an interactive map and all the tables. It works offline, and prints.

        Args:
            extra: Findings to add, or their sections. The map shows the regions of a bootstrap and the colours of
                clusters.
            individuals: Whether to draw, name and list single rows. Otherwise, individuals appear only as a density.
            **view: The options of `plot`, which set the map that the page opens with. `title` is the page's heading.
        """
        from chimap.render.report import write_report

        parts, view = as_parts(extra), with_view_file(view)
        listed = [section for part in parts for section in ([part] if isinstance(part, Section) else part.sections())]
        write_report(self._solution, path, marked(parts, view, self._solution, individuals), listed, individuals)

    def contribution_table(self, dims: Dims = (1, 2)) -> pd.DataFrame:
        """Make a table for a paper, of each point's mass, coordinates and contributions, with shares in per cent.

        If there are more than 40 rows or columns, it lists those that contribute most. It never lists individuals.
        """
        return contribution_table(self._solution, plane(self._solution, dims))

    def to_latex(self, path: FilePath, dims: Dims = (1, 2)) -> None:
        """Write `contribution_table` as a .tex table, with the contributions above the average in bold."""
        from chimap.render.latex import write_latex

        write_latex(self._solution, path, plane(self._solution, dims))

    def to_dict(self, *, extra: Extra = (), individuals: bool | None = None) -> dict[str, Any]:
        """Return every figure, table and note, in the types of JSON."""
        shared = self._solution.shares_rows(individuals)
        return as_dict(self._solution.shared(individuals)) | {
            name: own.exported(shared) for name, own in by_name(extra).items()
        }

    def to_json(self, path: FilePath, *, extra: Extra = (), individuals: bool | None = None) -> None:
        """Write `to_dict()` as JSON."""
        write_json(path, self.to_dict(extra=extra, individuals=individuals), self._solution.inputs)

    def to_excel(
        self,
        path: FilePath,
        *,
        extra: Extra | Mapping[str, pd.DataFrame] | None = None,
        individuals: bool | None = None,
    ) -> None:
        """Write a workbook with a sheet for each table. Here `extra` may also be a dict of frames by name."""
        from chimap.render.workbook import write_workbook

        solution, shared = self._solution.shared(individuals), self._solution.shares_rows(individuals)
        tables = [(table.name, table.frame) for table in sheets(solution)]
        if dims := plane(solution, (1, 2)):
            tables.append(("contributions", contribution_table(solution, dims)))
        if isinstance(extra, Mapping):
            tables += extra.items()
        elif extra is not None:
            tables += (table for finding in by_name(extra).values() for table in finding.tables(shared))
        write_workbook(path, tables, solution.figures(), export_notes(solution), solution.inputs)

    def write_rows(
        self,
        path: FilePath,
        new: Data | None = None,
        *,
        unseen: Unseen | None = None,
        row_labels: Hashable | None = None,
        extra: Extra = (),
    ) -> int:
        """Write the rows' principal coordinates as .parquet or .csv, in batches, and return the number of lines.

        Records keep all their lines, so a line that took no part is written empty.

        Args:
            new: Rows to write in place of the fitted ones. They are placed by `project_rows`, which also takes `unseen`
                and `row_labels`.
            extra: Clusters, which give each line a `cluster`. A model that was saved with clusters does so unasked.
        """
        from chimap.render.scores import score_frame, write_batches

        solution = self._with(extra)
        if new is None:
            refuse_unused("new data", unseen=unseen, row_labels=row_labels)
        clouds = solution.score_batches() if new is None else solution.projection(new, unseen, row_labels)

        def scores(cloud: Cloud) -> pd.DataFrame:
            frame = score_frame(cloud)
            if solution.segments is not None:
                frame["cluster"] = assigned(cloud, solution.segments, solution.segment_strays).astype("Int64").array
            return frame

        return write_batches(path, map(scores, clouds), solution.inputs + paths_of(new))

    def assign(self, new: Data, *, unseen: Unseen | None = None, row_labels: Hashable | None = None) -> pd.Series:
        """Find the cluster of each new row, for a model that was saved with clusters.

        The arguments are as in `project_rows`.
        """
        return self._solution.assign(new, unseen, row_labels)

    def _with(self, extra: Extra) -> Solution:
        findings = [part for part in as_parts(extra) if isinstance(part, Finding)]
        return reduce(lambda solution, finding: finding._kept(solution), findings, self._solution)

    def save(self, path: FilePath, *, extra: Extra = (), individuals: bool | None = None) -> None:
        """Save the model, with any clusters in `extra`, in a file that `load` opens.

        By default it holds neither individuals nor the rows of a table that was read in blocks.
        """
        from chimap.saved.archive import write_model

        solution = self._with(extra)
        individuals = solution.shares_rows(None) and solution.rows_in_memory if individuals is None else individuals
        write_model(solution.with_verdict().with_rows() if individuals else solution.shared(False), path)

    def _reconstructed(self, n_components: int | None, fitted: Callable[[Matrix], Matrix]) -> pd.DataFrame:
        """`fitted` turns an approximation of the method's matrix into data."""
        solution, inertias = self._solution, self._solution.inertias()[0]
        rows, columns, kept = solution.rows, solution.columns, len(solution.eigenvalues)
        count = kept if n_components is None else n_components
        # Past the last real dimension there is nothing more to add.
        complete = solution.eigenvalues.sum() >= (inertias.part or inertias.total) * (1 - 1e-12)
        if not isinstance(count, Integral) or int(count) < 0 or (int(count) > kept and not complete):
            raise InputError("bad_rank", kept=kept, value=n_components)
        check_memory(2 * len(rows) * len(columns), "reconstruction_too_large")
        departures = rows.coordinates[:, :count] @ columns.standard_coordinates[:, :count].T
        return pd.DataFrame(fitted(departures), rows.labels.view(), columns.labels.view(), copy=False)

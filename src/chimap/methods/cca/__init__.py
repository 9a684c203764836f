"""Canonical correspondence analysis (ter Braak 1986): CA's matrix, projected on what describes the sites."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from chimap.engine import Cloud, Components
from chimap.errors import InputError, check_whole
from chimap.files.file import as_file
from chimap.files.formats import for_records
from chimap.files.table import with_its_sheet
from chimap.frames import Data
from chimap.labels import Labels, as_list
from chimap.layout import Grid, Section
from chimap.methods.cca.fitting import fit
from chimap.methods.cca.permutation import By, Strata, adjusted_r2, permutation_tests
from chimap.methods.cca.sites import matched_sites, open_environment
from chimap.methods.cca.solution import CCASolution
from chimap.records.environment import Term, interactions_among, terms_of
from chimap.records.lines import Lines
from chimap.records.opening import open_records
from chimap.results import Finding, FindingOptions, TestResult, by_dimension, method
from chimap.results.table import TableResult
from chimap.scene.maps import side_scene
from chimap.scene.selection import Dims
from chimap.tables import Totals, active_part, as_cells
from chimap.wording import inertia_text, text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TESTED = {
    "model": "the model",
    "terms": "each term, after those before it",
    "margin": "each term, after all others",
    "dimensions": "each dimension, after those before it",
}


@dataclass(frozen=True, eq=False)
class Unconstrained:
    """The CA of what the predictors leave. Its signs are its own."""

    rows: Cloud | None
    columns: Cloud


class CCAResult(TableResult):
    """The result of `cca`. Its `eigenvalues` and its clouds belong to the constrained dimensions.

    `rows` are the sites as linear combinations of the constraints, and `columns` are the species. New sites are placed
    at the weighted averages of their species, like `rows_wa`.
    """

    _solution: CCASolution
    _offers = (*TableResult._offers, "tests", "permutations", "blocks")

    @property
    def rows_wa(self) -> Cloud:
        """The cloud of the sites at the weighted averages of their species."""
        return self._solution.rows_wa or self.rows

    @property
    def biplot(self) -> pd.DataFrame:
        """The mass-weighted correlation of each constraint with each dimension."""
        return self._solution.biplot.correlation

    @property
    def centroids(self) -> pd.DataFrame:
        """The weighted mean of the sites' standard scores at each level of each categorical constraint."""
        return self._or_empty(self._solution.centroids).standard

    @property
    def unconstrained(self) -> Unconstrained:
        """The CA of what the conditions and constraints leave unexplained, as two clouds, `rows` and `columns`."""
        return Unconstrained(self._solution.residual_rows, self._solution.residual_columns)

    @property
    def unconstrained_eigenvalues(self) -> pd.Series:
        """The eigenvalues of that CA, as many as `n_components` keeps."""
        return by_dimension(self.unconstrained.columns.eigenvalues, "eigenvalue")

    @property
    def conditional_inertia(self) -> float:
        """The inertia that the conditions explain."""
        return self._solution.conditional_inertia

    @property
    def constrained_inertia(self) -> float:
        """The inertia that the constraints explain beyond the conditions."""
        return self._solution.constrained_inertia

    @property
    def unconstrained_inertia(self) -> float:
        """The inertia that neither the conditions nor the constraints explain."""
        return self._solution.unconstrained_inertia

    @property
    def df_model(self) -> int:
        """The model's degrees of freedom: the number of columns of constraints that are not redundant."""
        return self._solution.df_model

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom: the sites, less 1, less the columns of conditions and constraints."""
        return self._solution.df_residual

    @property
    def pseudo_f(self) -> float:
        """The ratio of the constrained to the unconstrained inertia, each divided by its degrees of freedom."""
        return self._solution.pseudo_f(self.constrained_inertia, self.df_model)

    @property
    def r2(self) -> float:
        """The share of the total inertia that the constraints explain."""
        return self.constrained_inertia / (self.total_inertia or 1.0)

    @property
    def variance_inflation(self) -> pd.Series:
        """The variance inflation factor of each column of the conditions and constraints.

        Above 10, the other columns nearly determine it.
        """
        return pd.Series(self._solution.variance_inflation, self._solution.predictors.view(), name="variance_inflation")

    @cached_property
    def adjusted_r2(self) -> float:
        """`r2` corrected for what random constraints would explain, which is found by seeded permutations."""
        return adjusted_r2(self._solution)

    @property
    def p_value(self) -> float | None:
        """The p-value of the permutation test of the whole model, as `test()` gives it, or None if it has none."""
        return float(self.test()["p_value"].iloc[0]) if self.df_model and self.df_residual else None

    def test(self, by: By = "model", n: int = 999, seed: int = 0, *, blocks: Strata = None) -> pd.DataFrame:
        """Test the constraints by permutation, and return a frame of `df`, `inertia`, `pseudo_f` and `p_value`.

        The tests stay calibrated when the totals of the sites vary widely.

        Args:
            by: "model" tests all the constraints together. "terms" tests each after those before it, and "margin" each
                after all the others. "dimensions" tests each dimension after those before it. A term that the others
                determine has 0 `df`, and no p-value.
            n: The number of permutations.
            blocks: Permute the sites only within these groups. Give a Series by site, or the name of a categorical
                variable of the model.
        """
        return permutation_tests(self._solution, by, n, seed, blocks)

    def test_dimensions(self, n: int = 999, seed: int = 0, *, blocks: Strata = None) -> pd.DataFrame:
        """Test which constrained dimensions are more than noise. It is the same as `test("dimensions")`."""
        return self.test("dimensions", n, seed, blocks=blocks)

    def plot_unconstrained(self, dims: Dims = (1, 2), ax: Axes | None = None, *, title: str | None = None) -> Axes:
        """Draw the sites and species by what the conditions and constraints leave unexplained."""
        from chimap.render.maps import draw_map

        return draw_map(side_scene(self._solution.unconstrained_map(), dims), ax, title)

    def _findings(self, asked: FindingOptions, dims: Sequence[int] | None) -> Iterator[Finding]:
        check_whole("permutations", asked.get("permutations", 1))
        implied: list[By] = ["model"] if asked.keys() & {"permutations", "blocks"} else []
        for by in asked.get("tests", implied):
            frame = self.test(by, asked.get("permutations", 999), asked.get("seed", 0), blocks=asked.get("blocks"))
            rows = [
                [
                    text(label),
                    str(df),
                    inertia_text(inertia),
                    *([f"{pseudo_f:.2f}", f"{p_value:.3g}"] if df else ["", ""]),
                ]
                for label, df, inertia, pseudo_f, p_value in frame.itertuples()
            ]
            title = f"Permutation test of {_TESTED[by]}"
            section = Section("test", title, grid=Grid(["", "df", "inertia", "pseudo-F", "p"], rows))
            yield TestResult(f"test_{by}", frame, [section])
        yield from super()._findings(asked, dims)


@method("cca species.csv sites.csv --conditions region --test terms -o triplot.pdf")
def cca(
    table: Data,
    environment: Data | None = None,
    n_components: Components = None,
    *,
    constraints: Labels | None = None,
    conditions: Labels = (),
    categorical: Labels = (),
    row_labels: Hashable | None = None,
    supplementary_rows: Labels = (),
    supplementary_columns: Labels = (),
    exclude_rows: Labels = (),
    exclude_columns: Labels = (),
    totals: Totals = "detect",
) -> CCAResult:
    """Canonical correspondence analysis, which maps the part of a table that other variables explain.

    The other arguments are as in `ca`.

    Args:
        table: The sites by the species, in any form that `ca` takes. A sparse table stays sparse.
        environment: A frame or path of the variables, with a line for each site. Sites are matched by label. Without
            it, the constraints and conditions are columns of the table, whose other columns are the species.
        n_components: How many constrained dimensions to keep, and how many unconstrained ones, or "all".
        constraints: The explanatory variables, and interactions such as "P:K". By default, they are all the variables
            that are not conditions. If there are none, the result is the CA of what the conditions leave.
        conditions: Variables whose effect is removed first.
        categorical: Columns whose numbers are codes for categories.
        row_labels: The environment's column of site labels, if it is not found.
    """
    file, left_out = as_file(table), as_list(exclude_columns)
    one = environment is None or environment is table or (file is not None and as_file(environment) == file)
    records = None
    if environment is None and constraints is None and not as_list(conditions):
        raise InputError("environment_or_constraints")
    if environment is None:
        constraints = () if constraints is None else constraints
        # Each of the two readings of a file takes the options that it has a use for.
        records = open_records(table if file is None else for_records(with_its_sheet(file)), whole=True)
        table = table if file is None else replace(file, case="detect")
        for plain, crossed in (interactions_among(records, own) for own in (constraints, conditions)):
            left_out += [*records.named(plain), *(name for parts in crossed.values() for name in parts)]
    cells = as_cells(table, exclude=(exclude_rows, left_out))
    active = active_part(cells, supplementary_rows, supplementary_columns, totals=totals, unit="rows")
    if records is None:
        assert environment is not None
        records = open_environment(environment, table, active.table, row_labels)
        one = one and not any(note.code == "environment_sheet" for note in records.held.batch.notes)  # type: ignore[union-attr]
    every = cells.rows
    if as_list(exclude_rows):
        with suppress(InputError):
            every = as_cells(table, exclude=((), left_out)).rows
    sites, notes = matched_sites(records, active, row_labels, every, one)
    given, crossed_conditions = interactions_among(sites, conditions)
    wanted, crossed = interactions_among(sites, constraints)
    removed, codes = sites.named(given), sites.named(categorical)
    chosen = [name for name in sites.names if name not in removed] if constraints is None else sites.named(wanted)
    if both := [name for name in chosen if name in removed]:
        raise InputError("constraint_and_condition", names=both)
    if one and (twice := [name for name in (*removed, *chosen) if name in active.table.columns]):
        raise InputError("self_constrained", names=twice)
    assert sites.held is not None
    terms = terms_of(sites.held, [*removed, *chosen], codes, constraints is not None)
    active = replace(
        active, notes=tuple(dict.fromkeys([*active.notes, *notes, *sites.held.log.notes([*removed, *chosen])]))
    )
    first, second = (_interactions(sites.held, own, terms, codes) for own in (crossed_conditions, crossed))
    return CCAResult(fit(active, terms[: len(removed)] + first, terms[len(removed) :] + second, n_components))


def _interactions(
    lines: Lines, crossed: Mapping[Hashable, Sequence[Hashable]], main: list[Term], codes: Sequence[Hashable]
) -> list[Term]:
    terms, known = [], [own.name for own in main]
    for name, variables in crossed.items():
        parts = terms_of(lines, variables, codes, True)
        if any(own.levels for own in parts) and (absent := [own for own in variables if own not in known]):
            raise InputError("interaction_alone", name=name, names=absent)
        terms.append(Term.interaction(name, parts))
    return terms

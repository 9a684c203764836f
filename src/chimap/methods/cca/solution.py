"""What a CCA finds, and what it shows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from chimap.engine import Cloud, Matrix, NumericCloud, Vector, Weighted
from chimap.errors import InputError
from chimap.labels import find, position
from chimap.layout import Grid, Section
from chimap.methods.cca.permutation import adjusted_r2
from chimap.notes import Note
from chimap.sampling.verdict import Verdict
from chimap.solutions import Association, Inertias, PointSet, Sites, ValueTable, saved
from chimap.solutions.display import SideMap
from chimap.solutions.table import TableSolution
from chimap.tables import Table
from chimap.wording import inertia_text, listing, text


@dataclass(frozen=True, eq=False, kw_only=True)
class CCASolution(TableSolution):
    """`rows` are the linear-combination scores of the sites."""

    method = "cca"
    title = "Canonical correspondence analysis"
    nouns = ("sites", "species")
    close = ("are expected to hold similar species", "favour similar conditions")
    maps_table = False
    scalings = ("colprincipal", *(name for name in TableSolution.scalings if name != "colprincipal"))

    terms: pd.Index = saved("terms")
    """The variables: conditions, then constraints."""
    categorical: Vector = saved("categorical_terms")
    interactions: tuple[tuple[Hashable, ...], ...] = saved("interactions", ())
    """For each term, the variables that it crosses."""
    site_levels: Matrix | None = saved("site_levels", None, of_rows=True)
    """A line of codes for each categorical term."""
    predictors: pd.Index = saved("predictors")
    """The columns that the terms make, without those that the ones before them determine."""
    owners: Vector = saved("predictor_terms")
    """For each predictor, the position of its term."""
    conditions: int = saved("condition_count")
    """How many of the predictors are conditions."""
    basis: Matrix | None = saved("predictor_basis", None, of_rows=True)
    """The predictors, centred and orthonormal under the site masses."""
    factor: Matrix = saved("predictor_factor")
    """Upper triangular: the standardised predictors are `basis` @ `factor`."""
    redundant: Matrix | None = saved("redundant_factor", None)
    """Like `factor`, for the columns that those before them determine."""
    redundant_owners: Vector | None = saved("redundant_terms", None)
    rows_wa: Cloud | None = saved("rows_wa", None, of_rows=True)
    biplot: NumericCloud = saved("biplot")
    """The constraints, at their correlations with the linear-combination scores."""
    centroids: Cloud | None = saved("centroids", None)
    """The levels of categorical constraints, at the weighted mean of their sites."""
    residual_rows: Cloud | None = saved("unconstrained_rows", None, of_rows=True, flips=False)
    residual_columns: Cloud = saved("unconstrained_columns", flips=False)
    constrained_inertia: float = saved("constrained_inertia")
    conditional_inertia: float = saved("conditional_inertia")
    unconstrained_inertia: float = saved("unconstrained_inertia")

    @staticmethod
    def no_dimensions() -> Note:
        return Note("nothing_explained")

    @property
    def df_model(self) -> int:
        return len(self.predictors) - self.conditions

    @property
    def df_residual(self) -> int:
        return self.row_count - 1 - len(self.predictors)

    def pseudo_f(self, inertia: float, df: int) -> float:
        """Of some constrained inertia, against what the whole model leaves."""
        left = self.unconstrained_inertia
        return inertia / df / (left / self.df_residual) if df and left else np.nan

    @property
    def variance_inflation(self) -> Vector:
        return np.asarray((np.linalg.inv(self.factor) ** 2).sum(axis=1))

    def levels_at_sites(self, names: pd.Index, name: Hashable, noun: str) -> tuple[Hashable, Vector]:
        """Of the categorical term that a user names among `names`: its own name, and its level at each site."""
        levels = self.required(self.site_levels)
        name = names[position(names, name, noun)]
        return name, levels[self.terms[self.categorical].tolist().index(name)]

    def matrix(self, lines: Table, axis: int) -> Weighted:
        if self.conditions and not axis:
            raise InputError("partial_new_sites")
        return super().matrix(lines, axis)

    def about(self) -> list[str]:
        sentences, words = super().about(), np.where(self.categorical, "categorical", "numeric").astype(object)
        words[np.flatnonzero(list(map(len, self.interactions)))] = "interaction"
        for role, owners in zip(("Conditions", "Constraints"), np.split(self.owners, [self.conditions]), strict=True):
            kinds = (f"{text(self.terms[at])} ({words[at]})" for at in np.unique(owners))
            sentences += [f"{role}: {', '.join(kinds)}."] * bool(len(owners))
        return sentences

    def overall_test(self) -> Verdict:
        return Verdict(None, Note("untested_model" if self.df_model else "no_overall_test"))

    def association(self) -> Association:
        total = self.total_inertia or 1
        remark = (
            f"The constraints explain {self.constrained_inertia / total:.0%} of it in all."
            if self.df_model
            else f"Another {self.conditional_inertia / total:.0%} was removed with the conditions."
        )
        return Association("the species and the constraints", remark=remark, arch="gradient", pairings=False)

    def figures(self) -> dict[str, object]:
        names = ("constrained_inertia", "conditional_inertia", "unconstrained_inertia", "df_model", "df_residual")
        pseudo_f = self.pseudo_f(self.constrained_inertia, self.df_model)
        return super().figures() | {name: getattr(self, name) for name in names} | {"pseudo_f": pseudo_f}

    def tests(self) -> list[Section]:
        parts = [
            ("Conditional", self.conditional_inertia, self.conditions),
            ("Constrained", self.constrained_inertia, self.df_model),
            ("Unconstrained", self.unconstrained_inertia, self.df_residual),
            ("Total", self.total_inertia, self.row_count - 1),
        ][not self.conditions :]
        rows = [
            [name, inertia_text(part), f"{100 * part / (self.total_inertia or 1):.1f}", str(df)]
            for name, part, df in parts
        ]
        remarks = []
        if self.unconstrained_inertia and self.df_model:
            remarks += [] if self.table is None else [f"Adjusted R-squared = {adjusted_r2(self):.3f}."]
            remarks.append(f"Pseudo-F = {self.figures()['pseudo_f']:.2f}; a permutation test gives its p-value.")
        if len(inflated := self.predictors[self.variance_inflation > 10]):
            remarks.append(
                f"Variance inflation is above 10 for {listing(inflated)}: "
                "their separate effects are hard to tell apart."
            )
        grid = Grid(["", "inertia", "%", "df"], rows)
        return [Section("test", "Partition of the inertia", grid=grid, footnote=" ".join(remarks))]

    def inertias(self) -> list[Inertias]:
        series = {
            "constrained": (self.eigenvalues, self.constrained_inertia),
            "unconstrained": (self.residual_columns.eigenvalues, self.unconstrained_inertia),
        }
        return [
            Inertias(values, self.total_inertia, f"{kind.capitalize()} eigenvalues", kind, part)
            for kind, (values, part) in series.items()
        ][not self.df_model :]

    def unconstrained_map(self) -> SideMap:
        """In the scaling of the main map's default."""
        if not len(species := self.residual_columns):
            raise InputError("no_unconstrained_part")
        sets = [PointSet("columns", "Species", species)]
        if (sites := self.residual_rows) is not None:
            sets.insert(0, PointSet("rows", "Sites", replace(sites, coordinates=sites.standard_coordinates), 0))
        caption = "What the model leaves unexplained. Once the model is allowed for, each species lies amid its sites."
        return SideMap("The unconstrained part", sets, self.inertias()[-1], caption)

    def side_maps(self) -> list[SideMap]:
        return [self.unconstrained_map()] if self.df_model and len(self.residual_columns.eigenvalues) else []

    def point_sets(self) -> list[PointSet]:
        if not self.df_model:
            return sorted(super().point_sets(), key=lambda own: -own.side)
        # The product of a number and a level has no direction that can be read alone.
        numeric = find(self.terms[~self.categorical], self.biplot.labels) >= 0
        sets = [PointSet("biplot", "Constraints", self.biplot, arrows="biplot", drawn=numeric, explanatory=True)]
        if self.centroids:
            sets.append(PointSet("centroids", "Centroids of levels", self.centroids, 0, "means", explanatory=True))
        if self.rows_wa:
            sets.append(PointSet("rows_wa", "Sites, WA scores", self.rows_wa, 0, drawn=False, listed=False))
        return sets + sorted(super().point_sets(), key=lambda own: -own.side)

    def row_set(self, rows: Cloud, sites: Sites = "lc") -> PointSet:
        own = replace(super().row_set(rows), title=f"Sites, {sites.upper()} scores" if self.df_model else "Sites")
        if sites == "lc" or self.rows_wa is None:
            return own
        return replace(own, cloud=replace(self.rows_wa, masses=rows.masses), close="hold similar species")

    def value_tables(self) -> list[ValueTable]:
        frame = pd.DataFrame({"variance_inflation": self.variance_inflation}, self.predictors)
        return [ValueTable("variance_inflation", frame)]

    def model_variables(self) -> list[Hashable]:
        return [*self.terms, *(name for parts in self.interactions for name in parts)]

    def head_counts(self) -> pd.Series:
        if self.centroids is None or self.site_levels is None:
            return super().head_counts()
        levels = dict(zip(self.terms[self.categorical], self.site_levels, strict=True))
        counts = [np.bincount(levels[name]) for name in self.centroids.labels.unique(0)]
        return pd.Series(np.concatenate(counts), self.centroids.labels)

    def row_groups(self, variable: Hashable, most: int) -> tuple[Cloud, pd.Series]:
        if self.centroids is None:
            return super().row_groups(variable, most)
        owners, levels = (self.centroids.labels.get_level_values(depth) for depth in (0, 1))
        name, codes = self.levels_at_sites(owners.unique(), variable, "categorical constraint")
        return self.rows, pd.Series(pd.Categorical.from_codes(codes, levels[owners == name]), name=name)

"""The summaries of CA, NSCA, LRA and CCA."""

from __future__ import annotations

import pandas as pd

from chimap.layout import Grid, Section
from chimap.methods.ca import CASolution
from chimap.methods.cca import CCASolution
from chimap.methods.independence import ChiSquare
from chimap.methods.lra import LRASolution
from chimap.methods.nsca import NSCASolution
from chimap.methods.twoway import TableSolution
from chimap.summary.grids import View, eigenvalue_section, point_sections, value_sections
from chimap.wording import count_text, inertia_text, listing, p_text, plural, text

NO_P_VALUE = "The cells are not counts of cases, so there is no p-value without sample_size."


def test_sentence(test: ChiSquare) -> str:
    """The chi-square test in one line."""
    if test.p_value is None:
        return f"Cramér's V = {test.cramers_v:.3f}. {NO_P_VALUE}"
    chi2 = f"{test.chi2:,.1f}" if test.chi2 < 1e15 else f"{test.chi2:.4g}"
    return f"Chi-square = {chi2} on {test.df:,} df, {p_text(test.p_value)}. Cramér's V = {test.cramers_v:.3f}."


def table_sections(solution: TableSolution, view: View) -> list[Section]:
    """The first says what was analysed."""
    if isinstance(solution, CCASolution):
        return _cca_sections(solution, view)
    about, found = [_about(solution)], []
    if isinstance(solution, CASolution):
        if solution.is_subset:
            shown = f"{plural(solution.row_count, 'row')} and {plural(len(solution.columns), 'column')}"
            share = solution.total_inertia / (solution.test.inertia or 1)
            about.append(
                f"The subset of {shown} holds {share:.1%} of the inertia, {inertia_text(solution.test.inertia)}."
            )
        title = "Test of independence" + " (whole table)" * solution.is_subset
        found.append(Section("test", title, [test_sentence(solution.test)]))
    elif isinstance(solution, NSCASolution):
        tau = f"Goodman and Kruskal's tau = {solution.tau:.4f}"
        test = f"{tau}. {NO_P_VALUE}" if solution.p_value is None else f"{tau}, {p_text(solution.p_value)}."
        meaning = f"Knowing the row removes {solution.tau:.1%} of the errors in guessing the column."
        found.append(Section("test", "How well rows predict columns", [f"{test} {meaning}"]))
    elif isinstance(solution, LRASolution) and solution.pseudo_count:
        about.append(f"{solution.pseudo_count:g} was added to every cell.")
    return [
        Section("about", paragraphs=about),
        *found,
        eigenvalue_section(solution.eigenvalues, solution.total_inertia),
        *point_sections(solution.held_rows, "Rows", view),
        *point_sections(solution.columns, "Columns", view),
        *point_sections(solution.supplementary_rows, "Supplementary rows", view),
        *point_sections(solution.supplementary_columns, "Supplementary columns", view),
    ]


def _about(solution: TableSolution) -> str:
    sides = []
    for noun, margin in zip(solution.nouns, solution.margins, strict=True):
        count = (
            len(margin.labels)
            if margin
            else solution.test.shape[0]
            if isinstance(solution, CASolution)
            else solution.row_count
        )
        name = margin and margin.labels.name
        sides.append(f"{count:,} {noun}" + (f" ({text(name)})" if name is not None else ""))
    counted = solution.sample_size == solution.total
    size = "" if counted or solution.sample_size is None else f", sample size {count_text(solution.sample_size)}"
    return f"{sides[0]} by {sides[1]}, {'n =' if counted else 'total'} {count_text(solution.total)}{size}."


def _cca_sections(solution: CCASolution, view: View) -> list[Section]:
    predictors, total = solution.predictors, solution.total_inertia
    about = [_about(solution)]
    for role, owners in (
        ("Conditions", predictors.terms[: predictors.conditions]),
        ("Constraints", predictors.terms[predictors.conditions :]),
    ):
        if len(owners):
            names = (
                f"{text(name)} ({'categorical' if name in predictors.categorical else 'numeric'})"
                for name in dict.fromkeys(predictors.names[at] for at in owners)
            )
            about.append(f"{role}: {', '.join(names)}.")
    parts = [
        ("Conditional", solution.conditional_inertia, predictors.conditions),
        ("Constrained", solution.constrained_inertia, solution.df_model),
        ("Unconstrained", solution.unconstrained_inertia, solution.df_residual),
        ("Total", total, solution.row_count - 1),
    ]
    rows = [
        [name, inertia_text(part), f"{100 * part / (total or 1):.1f}", str(df)]
        for name, part, df in parts[not predictors.conditions :]
    ]
    remarks = []
    if solution.unconstrained_inertia:
        remarks.append(
            f"Pseudo-F = {solution.pseudo_f(solution.constrained_inertia, solution.df_model):.2f}; "
            "a permutation test gives its p-value."
        )
    if solution.table is not None and solution.unconstrained_inertia:
        from chimap.inference.constrained import adjusted_r2

        remarks.insert(0, f"Adjusted R-squared = {adjusted_r2(solution):.3f}.")
    if len(inflated := predictors.labels[solution.variance_inflation > 10]):
        remarks.append(
            f"Variance inflation is above 10 for {listing(inflated)}: their separate effects are hard to tell apart."
        )
    return [
        Section("about", paragraphs=about),
        Section(
            "test", "Partition of the inertia", grid=Grid(["", "inertia", "%", "df"], rows), footnote=" ".join(remarks)
        ),
        eigenvalue_section(solution.eigenvalues, total, "Constrained eigenvalues", part=solution.constrained_inertia),
        eigenvalue_section(
            solution.unconstrained.columns.eigenvalues[:5],
            total,
            "Unconstrained eigenvalues",
            part=solution.unconstrained_inertia,
        ),
        *value_sections(solution.biplot.labels, solution.biplot.coordinates, "Constraints (correlations)", view),
        *point_sections(solution.centroids, "Centroids of levels", view),
        *point_sections(solution.columns, "Species", view),
        *point_sections(solution.held_rows, "Sites, as linear combinations of the constraints", view),
    ]


def constraint_test_sections(frame: pd.DataFrame, by: str) -> list[Section]:
    """For what a CCA's `test` returns."""
    what = {"model": "the model", "terms": "each term, after those before it", "margin": "each term, after all others"}
    rows = [
        [text(label), str(df), inertia_text(inertia), f"{pseudo_f:.2f}", f"{p_value:.3g}"]
        for label, df, inertia, pseudo_f, p_value in frame.itertuples()
    ]
    title = f"Permutation test of {what.get(by, 'each dimension, after those before it')}"
    return [Section("test", title, grid=Grid(["", "df", "inertia", "pseudo-F", "p"], rows))]

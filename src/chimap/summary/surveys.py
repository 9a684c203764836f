"""The summaries of the analyses whose rows are individuals: MCA, JCA, FAMD and PCA."""

from __future__ import annotations

from chimap.engine.arrays import Vector, ratio
from chimap.layout import Grid, Section
from chimap.methods.adjustments import NAMES, Inertia, adjusted
from chimap.methods.famd import FAMDSolution
from chimap.methods.jca import JCASolution
from chimap.methods.mca import MCASolution
from chimap.methods.pca import PCASolution
from chimap.methods.surveys import SurveySolution
from chimap.summary.grids import View, eigenvalue_section, point_sections, value_sections
from chimap.wording import count_text, inertia_text, listing, plural, quote


def adjusted_rates(solution: MCASolution) -> tuple[str, Vector] | None:
    """The percentages to read beside raw ones: Greenacre's, or Benzécri's with passive categories."""
    kind: Inertia = "benzecri" if solution.totals.greenacre is None else "greenacre"
    if solution.inertia in ("benzecri", "greenacre") or getattr(solution.totals, kind) is None:
        return None
    values = adjusted(solution.indicator_eigenvalues, len(solution.active_variables), kind)
    return NAMES[kind], 100 * ratio(values, solution.totals.of(kind))


def survey_sections(solution: SurveySolution, view: View) -> list[Section]:
    """The first says what was analysed."""
    if isinstance(solution, MCASolution):
        return _mca_sections(solution, view)
    about, categories = [_about(solution)], point_sections(solution.columns, "Categories", view)
    if isinstance(solution, JCASolution):
        rows = [[str(dim), inertia_text(value)] for dim, value in enumerate(solution.eigenvalues, 1)]
        fit = (
            f"Together they explain {solution.explained:.1%} of the inertia between variables, "
            f"{inertia_text(solution.off_diagonal_inertia)}. They are not nested, so none has a percentage of its own."
        )
        grid = Grid(["dim", "value"], [*rows, ["Total", inertia_text(solution.total_inertia)]])
        return [
            Section("about", paragraphs=about),
            Section("dimensions", "Principal inertias (eigenvalues)", grid=grid, footnote=fit),
            *categories,
        ]
    assert isinstance(solution, FAMDSolution)
    about.append(f"Read as numbers: {listing(solution.numeric.labels, 30)}.")
    about.append(f"Read as categories: {listing(solution.names, 30)}.")
    return [
        Section("about", paragraphs=about),
        eigenvalue_section(solution.eigenvalues, solution.total_inertia),
        *value_sections(solution.variable_names, solution.r2, "Variables (squared correlation or eta squared)", view),
        *value_sections(solution.numeric.labels, solution.numeric.coordinates, "Numbers (correlations)", view),
        *categories,
        *point_sections(solution.supplementary_rows, "Supplementary individuals", view),
    ]


def _about(solution: SurveySolution) -> str:
    roles = solution.roles
    who = plural(solution.row_count, "individual")
    if roles.sampling:
        who += f", weighted by {quote(roles.weight)} (effective sample size {count_text(solution.sample_size)})"
    elif roles.weight is not None:
        who = f"{count_text(solution.weight)} individuals on {plural(solution.row_count, 'line')}"
    variables = plural(len(solution.active_variables), "categorical variable" if roles.mixed else "active variable")
    return f"{who}; {variables} with {plural(len(solution.columns), 'active category')}."


def _mca_sections(solution: MCASolution, view: View) -> list[Section]:
    rates, footnote = adjusted_rates(solution), ""
    if rates:
        footnote = f"Raw percentages are pessimistic, as they count each variable against itself. Read {rates[0]}'s."
    elif solution.inertia in ("indicator", "burt"):
        footnote = (
            'Raw percentages are pessimistic. With so many categories, Benzécri\'s rates need inertia "benzecri".'
        )
    title = f"Principal inertias ({NAMES[solution.inertia]} eigenvalues)"
    numeric = solution.numeric
    return [
        Section("about", paragraphs=[_about(solution)]),
        eigenvalue_section(
            solution.eigenvalues,
            solution.total_inertia,
            title,
            beside=dict([rates] if rates else []),
            footnote=footnote,
        ),
        *point_sections(solution.columns, "Categories", view),
        *point_sections(solution.passive_columns, "Passive categories", view),
        *point_sections(solution.supplementary_columns, "Supplementary categories", view),
        *value_sections(solution.names, solution.eta2, "Variables (eta squared)", view),
        *(
            value_sections(numeric.labels, numeric.coordinates, "Supplementary numbers (correlations)", view)
            if numeric
            else []
        ),
        *point_sections(solution.supplementary_rows, "Supplementary individuals", view),
    ]


def pca_sections(solution: PCASolution, view: View) -> list[Section]:
    """The first says what was analysed."""
    treated = "centred and standardised" if solution.standardized else "centred"
    return [
        Section(
            "about",
            paragraphs=[
                f"{plural(solution.row_count, 'individual')} by {plural(len(solution.columns), 'variable')}, {treated}."
            ],
        ),
        eigenvalue_section(solution.eigenvalues, solution.total_inertia, "Eigenvalues"),
        *point_sections(solution.columns, "Variables", view),
        *point_sections(solution.held_rows, "Individuals", view),
    ]

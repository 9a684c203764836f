"""Multiple factor analysis, and the supplementary variables of FAMD."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from support import SEEDS, assert_same_axes, survey

import chimap
from chimap import InputError

GROUPS = {
    "numbers": {"one": ["x", "y"], "two": "z"},
    "categories": {"one": ["A", "B"], "two": ["C", "D"]},
    "mixed": {"one": ["A", "x"], "two": ["y", "z"], "three": "C"},
}


def mixed(seed=0):
    records, random = survey(seed=seed), np.random.default_rng(seed)
    return records.assign(**{name: random.normal(size=80) + (records["A"] == "a") for name in "xyz"})


@pytest.mark.parametrize("kind", GROUPS)
@given(SEEDS)
def test_a_row_lies_at_the_mean_of_its_partial_points(kind, seed):
    result = chimap.mfa(mixed(seed), groups=GROUPS[kind])
    assert_allclose(result.partial_rows.groupby("row", sort=False).mean(), result.rows.principal, atol=1e-9)
    assert 1 <= result.eigenvalues[1] <= len(GROUPS[kind])
    assert_allclose(result.groups.contribution.sum(), 1)


def test_groups_of_one_variable_give_the_famd_or_the_pca():
    records = mixed()
    assert_same_axes(
        chimap.mfa(records, 3, groups={name: name for name in records}).rows.principal,
        chimap.famd(records, 3).rows.principal,
    )
    found = chimap.mfa(records, groups={name: name for name in "xyz"})
    assert_allclose(found.eigenvalues, chimap.pca(records[list("xyz")]).eigenvalues)
    assert_allclose(found.rv, records[list("xyz")].corr() ** 2)


@pytest.mark.parametrize("kind", GROUPS)
def test_counts_repeat_lines_and_supplementary_groups_shape_nothing(kind):
    records, groups = (
        mixed().assign(n=np.arange(80) % 3 + 1, E=lambda own: own["D"], v=np.arange(80) % 7 / 3),
        GROUPS[kind],
    )
    found = chimap.mfa(records, 2, groups=groups | {"other": ["E", "v"]}, supplementary_groups="other", counts="n")
    wanted = chimap.mfa(records.loc[records.index.repeat(records["n"])].reset_index(), 2, groups=groups)
    assert_allclose(found.eigenvalues, wanted.eigenvalues)
    assert_allclose(found.groups.coordinates[:-1], wanted.groups.coordinates)
    assert list(found.supplementary_numeric.labels) == ["v"]


@pytest.mark.parametrize("kind", GROUPS)
@pytest.mark.parametrize("design", [{}, {"weights": "w", "unit": "u"}], ids=["plain", "design"])
def test_every_kind_of_group_has_every_output(kind, design, tmp_path):
    records = mixed().assign(w=np.linspace(1, 2, 80), u=np.arange(80) // 2)
    records, other = records.assign(E=records["D"]), {"other": "E"} if design else {}
    result = chimap.mfa(
        records, groups=GROUPS[kind] | other, supplementary_groups=list(other), supplementary_rows=[0], **design
    )
    extra = result.findings(describe=[1], cluster="rows")
    result.report(tmp_path / "report.html", extra=extra, individuals=True)
    result.to_excel(tmp_path / "out.xlsx", extra=extra)
    assert "The groups" in (tmp_path / "report.html").read_text("utf-8")
    assert all(draw().texts for draw in (result.plot, result.plot_groups, result.plot_partial, result.plot_variables))
    result.save(tmp_path / "model.chimap")
    placed = chimap.load(tmp_path / "model.chimap").project_rows(records).principal
    assert_allclose(placed, pd.concat([result.supplementary_rows.principal, result.rows.principal]), atol=1e-10)


@pytest.mark.parametrize(
    ("groups", "words"),
    [
        ({"a": ["x", "y"]}, "two or more"),
        ({"a": "x", "b": ["x", "y"]}, "only one group"),
        ({"a": "x", "b": "k"}, "'b'"),
    ],
)
def test_groups_that_make_no_analysis_are_refused(groups, words):
    with pytest.raises(InputError, match=words):
        chimap.mfa(mixed().assign(k=2.5), groups=groups)


def test_supplementary_variables_leave_a_famd_alone_and_lie_where_their_active_copies_do():
    records = mixed()
    found = chimap.famd(records.assign(E=records["A"], v=records["x"]), supplementary_columns="E", numeric="v")
    assert_allclose(found.supplementary_columns.principal, found.columns.principal.loc["A"], atol=1e-10)
    assert_allclose(found.supplementary_numeric.correlation.loc["v"], found.numeric.correlation.loc["x"], atol=1e-10)
    assert_allclose(found.rows.principal, chimap.famd(records).rows.principal, atol=1e-10)


def test_unrelated_groups_are_not_said_to_agree():
    records = pd.DataFrame({"x": [0, 1, 0, 1] * 10 + [0], "y": [0, 0, 1, 1] * 10 + [0]})
    words = " ".join(str(chimap.mfa(records, groups={"one": "x", "two": "y"})).split())
    assert "The groups, 'one' and 'two', have an RV of 0.00." in words
    assert "agree" not in words
    assert "common" not in words


def test_the_default_partial_map_shows_six_different_individuals():
    records = pd.concat([survey(seed=0)] * 8, ignore_index=True)
    result = chimap.mfa(records, groups=GROUPS["categories"])
    named = [int(own.get_text()) for own in result.plot_partial().texts if own.get_text().isdecimal()]
    assert len(records.loc[named, list("ABCD")].drop_duplicates()) == 6

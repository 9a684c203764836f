"""Canonical correspondence analysis: its theorems, its checks and its permutation tests."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import sparse
from support import REFERENCE, SEEDS, assert_same_axes, assert_same_result, counts, reference

import chimap
from chimap import InputError

TABLE, SITES = reference("table"), reference("environment")
PARTIAL = chimap.cca(TABLE, SITES, conditions="block")
FROM_VEGAN = json.loads((REFERENCE / "expected.json").read_text())["cca_tests"]


@given(SEEDS)
def test_the_parts_of_the_inertia_add_up_to_that_of_ca(seed):
    table = counts(18, 7, seed).set_axis(SITES.index)
    result = chimap.cca(table, SITES, conditions="wet")
    assert_allclose(result.total_inertia, chimap.ca(table).total_inertia)
    assert_allclose(result.eigenvalues.sum(), result.constrained_inertia)
    assert_allclose(result.unconstrained_eigenvalues.sum(), result.unconstrained_inertia)
    assert_allclose(result.conditional_inertia, chimap.cca(table, SITES, constraints="wet").constrained_inertia)
    overlap = result.rows.standard.T * result.rows.mass @ result.unconstrained.rows.standard
    assert_allclose(overlap, 0, atol=1e-9)


def test_one_categorical_constraint_gives_the_ca_of_the_merged_sites():
    result, merged = chimap.cca(TABLE, SITES, constraints="soil"), chimap.ca(TABLE.groupby(SITES["soil"]).sum())
    assert_allclose(result.columns.principal, merged.columns.principal, atol=1e-12)
    assert_allclose(result.centroids, merged.rows.standard, atol=1e-10)
    assert_allclose(result.project_rows(TABLE).principal, result.rows_wa.principal)
    assert_allclose(result.project_columns(TABLE).principal, result.columns.principal, atol=1e-12)


def test_as_many_constraints_as_sites_allow_give_ca_and_a_note():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(18, 17)), SITES.index)
    result = chimap.cca(TABLE, noise)
    assert_same_axes(result.rows.principal, chimap.ca(TABLE).rows.principal)
    assert "Use fewer" in str(result)
    with pytest.raises(InputError, match="no degrees of freedom"):
        result.test()


def test_sites_are_matched_by_label():
    for environment in (SITES[::-1], SITES[::-1].reset_index()):
        assert_same_result(chimap.cca(TABLE, environment, conditions="block"), PARTIAL)
    with pytest.raises(InputError, match="lacks 'site00' and has the unknown 'other'"):
        chimap.cca(TABLE, SITES.rename(index={"site00": "other"}))
    with pytest.raises(InputError, match="by label"):
        chimap.cca(TABLE, SITES.reset_index(drop=True))


def test_an_empty_site_leaves_both_tables():
    table = TABLE.copy()
    table.loc["site04"] = 0
    assert_same_result(chimap.cca(table, SITES), chimap.cca(TABLE.drop("site04"), SITES.drop("site04")))


def test_redundant_and_constant_constraints_are_left_out_by_name():
    wider = SITES.assign(mix=1e6 + 2 * SITES["wet"] - SITES["depth"], same=0.1, kind="plot")
    result = chimap.cca(TABLE, wider, conditions="block")
    assert_same_result(result, PARTIAL)
    assert "'kind' and 'same'" in result.notes[0]
    assert "'mix'" in result.notes[1]
    with pytest.raises(InputError, match="No constraint is left"):
        chimap.cca(TABLE, wider, constraints="mix", conditions=["wet", "depth"])


@pytest.mark.parametrize("name", ["wet", "soil"])
def test_a_missing_value_is_named(name):
    with pytest.raises(InputError, match=f"Row 'site03', column '{name}' is missing"):
        chimap.cca(TABLE, SITES.assign(**{name: SITES[name].drop("site03")}))


def test_codes_are_numbers_unless_named_categorical():
    coded = SITES.assign(soil=pd.factorize(SITES["soil"], sort=True)[0])
    assert "soil (numeric)" in str(chimap.cca(TABLE, coded))
    assert_same_result(chimap.cca(TABLE, coded, conditions="block", categorical="soil"), PARTIAL)


def test_a_large_sparse_table_equals_the_dense_one():
    cells = counts(1500, 700, mean=0.03).to_numpy()
    environment = np.random.default_rng(1).normal(size=(1500, 3))
    thin, dense = (chimap.cca(kind(cells), environment, 2, conditions=[0]) for kind in (sparse.csr_array, np.array))
    assert_same_result(thin, dense)
    assert_allclose(thin.unconstrained.rows.principal, dense.unconstrained.rows.principal, atol=1e-6)
    assert_allclose(thin.test(n=19), dense.test(n=19))


def test_flip_turns_the_arrows_with_the_points():
    flipped, signs = PARTIAL.flip(2), [1, -1, 1, 1]
    assert_allclose(flipped.biplot, PARTIAL.biplot * signs)
    assert_allclose(flipped.centroids, PARTIAL.centroids * signs)
    assert_allclose(flipped.rows_wa.principal, PARTIAL.rows_wa.principal * signs)


@pytest.mark.parametrize("by", ["terms", "margin"])
def test_the_statistics_of_terms_equal_those_of_vegan(by):
    found = PARTIAL.test(by, 99)
    assert_allclose(found["pseudo_f"], FROM_VEGAN[by])
    assert found["df"].to_dict() == {"wet": 1, "depth": 1, "soil": 2}
    assert found["p_value"]["wet"] == 0.01


def test_adjusted_r2_is_near_that_of_vegan():
    assert chimap.cca(TABLE, SITES.drop(columns="block")).adjusted_r2 == pytest.approx(
        FROM_VEGAN["adjusted_r2"], abs=0.01
    )


def test_dimensions_are_tested_in_turn():
    found = PARTIAL.test_dimensions(199)
    assert_allclose(found["inertia"], PARTIAL.eigenvalues)
    assert found["p_value"].is_monotonic_increasing
    assert found["p_value"][1] < 0.05 < found["p_value"][4]
    assert found.equals(PARTIAL.test_dimensions(199))


def test_within_blocks_a_constraint_that_follows_the_blocks_explains_nothing():
    wet = SITES["wet"] > SITES["wet"].median()
    result = chimap.cca(TABLE, wet.to_frame())
    assert result.test(n=99)["p_value"].item() == 0.01
    assert result.test(n=99, blocks=wet[::-1])["p_value"].item() == 1
    assert result.test(n=99, blocks="wet")["p_value"].item() == 1


def test_the_test_holds_its_level_when_site_totals_vary_widely():
    random, rejected = np.random.default_rng(0), 0
    for _ in range(300):
        environment = random.normal(size=(30, 2))
        means = np.exp(2 * random.normal(size=(30, 1)) + np.outer(environment[:, 0], random.normal(size=8)) / 2)
        table = 1 + random.negative_binomial(2, 2 / (2 + 5 * means))
        rejected += chimap.cca(table, environment, conditions=[0], totals="keep").test(n=39)["p_value"].item() <= 0.05
    assert 0.02 <= rejected / 300 <= 0.08


def test_an_interaction_is_the_product_of_its_variables():
    found = chimap.cca(TABLE, SITES, constraints=["wet", "depth", "wet:depth"])
    wanted = chimap.cca(TABLE, SITES[["wet", "depth"]].assign(both=SITES["wet"] * SITES["depth"]))
    assert_allclose(found.rows.principal, wanted.rows.principal, atol=1e-10)
    assert list(found.test("terms", 19).index)[:3] == ["wet", "depth", "wet:depth"]


def test_conditions_alone_leave_what_the_same_constraints_do():
    found, model = chimap.cca(TABLE, SITES[["block"]], conditions="block"), chimap.cca(TABLE, SITES[["block"]])
    assert_allclose(found.eigenvalues[:3], model.unconstrained_eigenvalues[:3])
    assert found.conditional_inertia == pytest.approx(model.constrained_inertia)
    assert len(model.plot_unconstrained().texts) == len(found.plot().texts) > 9
    with pytest.raises(chimap.InputError, match="only conditions"):
        found.test()


def test_the_margin_of_terms_that_share_a_level_does_not_depend_on_their_order():
    sites = SITES.assign(a=list("pppqqqrrrqqqrrrqrq"), b=list("uuuvwvwvwwvvwvwvww"))
    first, second = (chimap.cca(TABLE, sites, constraints=list(own)).test("margin", 19) for own in ("ab", "ba"))
    after = chimap.cca(TABLE, sites, constraints="a", conditions="b")
    assert first["df"].tolist() == [1, 1]
    assert first.loc["a", "inertia"] == pytest.approx(after.constrained_inertia)
    assert_allclose(first[["inertia", "pseudo_f"]], second[["inertia", "pseudo_f"]][::-1])


def test_a_term_that_another_holds_has_no_margin():
    sites = SITES.assign(region=list("nnnnnnnnnsssssssss"), farm=list("aaaabbbbbccccddddd"))
    found = chimap.cca(TABLE, sites, constraints=["region", "farm"]).test("margin", 19)
    assert found["df"].tolist() == [0, 2]
    assert found["p_value"].isna().tolist() == [True, False]


def test_a_factor_of_one_level_has_no_centroid_and_hides_no_term():
    result = chimap.cca(TABLE, SITES.assign(one="a"), constraints=["wet", "one", "wet:one"])
    assert result.centroids.empty
    assert result.test("margin", 19).index.tolist() == ["wet"]

"""Values from R's ca, FactoMineR, vegan and ade4 on the seeded tables in `tests/reference`."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import REFERENCE, assert_same_axes, reference

import chimap

EXPECTED = json.loads((REFERENCE / "expected.json").read_text())
TABLE, SITES, SURVEY = map(reference, ("table", "environment", "survey"))
FIVE, LAST_TEN = list("ABCDE"), SURVEY.index[110:]
SIGNED = {"principal", "standard", "v_test", "correlation", "biplot", "centroids", "partial_rows"}

CASES = {
    "independence": lambda: chimap.independence(TABLE),
    "ca": lambda: chimap.ca(TABLE, supplementary_rows=TABLE.index[16:], supplementary_columns="i"),
    "subset": lambda: chimap.ca(TABLE, subset_columns=list("acdh")),
    "pca": lambda: chimap.pca(TABLE, row_weights=range(1, 19), column_weights=range(9, 0, -1)),
    "mca": lambda: chimap.mca(
        SURVEY, columns=FIVE, supplementary_columns="S", numeric="x", counts="w", supplementary_rows=LAST_TEN
    ),
    "specific": lambda: chimap.mca(SURVEY[FIVE], 5, passive={"A": ["p"], "D": ["t"]}),
    "Burt": lambda: chimap.mca(SURVEY[FIVE], inertia="burt"),
    "adjusted": lambda: chimap.mca(SURVEY[FIVE], inertia="greenacre"),
    "jca": lambda: chimap.jca(SURVEY[FIVE]),
    "famd": lambda: chimap.famd(SURVEY[list("ABCxy")], supplementary_rows=LAST_TEN),
    "cca": lambda: chimap.cca(TABLE, SITES, conditions="block"),
    "nsca": lambda: chimap.nsca(TABLE),
    "interaction": lambda: chimap.cca(TABLE, SITES, constraints=["wet", "soil", "depth", "wet:soil", "wet:depth"]),
    "mfa": lambda: chimap.mfa(
        SURVEY, 3, groups={1: ["A", "B"], 2: ["x", "y"], 3: ["C", "D"], 4: "S"}, supplementary_groups=4
    ),
}


def leaves(stored, found, name=""):
    if isinstance(stored, dict):
        for part, value in stored.items():
            yield from leaves(value, getattr(found, part), part)
    else:
        wanted, found = np.array(stored), np.asarray(found)
        yield name, found[:, : wanted.shape[1]] if wanted.ndim == 2 else found, wanted


@pytest.mark.parametrize("case", CASES)
def test_values_equal_those_of_r(case):
    signs = None
    for name, found, wanted in leaves(EXPECTED[case], CASES[case]()):
        if name in SIGNED:
            signs = np.sign((found * wanted).sum(axis=0)) if signs is None else signs
            found = found * signs
        assert found.shape == wanted.shape, name
        assert_allclose(found, wanted, rtol=0, atol=(1e-6 if case == "jca" else 1e-9) * abs(wanted).max(), err_msg=name)


@pytest.mark.parametrize("scaling", EXPECTED["maps"])
def test_each_scaling_gives_the_map_that_r_draws(scaling):
    wanted = EXPECTED["maps"][scaling]
    assert_same_axes(np.vstack(chimap.ca(TABLE, 2).coordinates(scaling)), wanted["rows"] + wanted["cols"])


def test_dca_equals_decorana_as_far_as_that_converges():
    found, wanted = chimap.dca(TABLE, 2, downweight=True), EXPECTED["dca"]
    assert_allclose(found.eigenvalues, wanted["eigenvalues"], atol=1e-4)
    assert_allclose(found.decorana_values, wanted["decorana_values"], atol=1e-5)
    assert_same_axes(found.rows.principal, wanted["sites"], 0.005)
    assert_same_axes(found.columns.principal, wanted["species"], 0.02)


def test_fitted_variables_equal_those_of_envfit():
    """It centres numbers twice, which moves their r2 a little."""
    found, wanted = chimap.ca(TABLE).fit_variables(SITES, n=19), EXPECTED["fitted"]
    assert_allclose(found.numeric["r2"], wanted["r2"][:2], atol=0.01)
    assert_allclose(found.variables["r2"], wanted["r2"][2:], atol=1e-9)
    assert_same_axes(found.categories, wanted["centres"])

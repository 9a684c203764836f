"""Variables fitted to an ordination."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from models import FITS, SITES, TABLE
from numpy.testing import assert_allclose
from support import REFERENCE, counts

import chimap
from chimap import InputError
from chimap.cli.main import main


@pytest.mark.parametrize("method", FITS)
def test_a_mix_of_the_dimensions_fits_wholly_and_points_along_itself(method):
    result = FITS[method]()
    places = result.coordinates()[0]
    data = pd.DataFrame({"mix": 3 * places[1] - 4 * places[2], "side": np.where(places[1] > 0, "right", "left")})
    fitted = result.fit_variables(data[::-1], scaling="symmetric", n=99)
    assert_allclose(fitted.numeric.loc["mix"].astype(float), [0.6, -0.8, 1, 0.01])
    assert fitted.categories.loc[("side", "left"), 1] < 0 < fitted.categories.loc[("side", "right"), 1]
    assert "mix" in [own.get_text() for own in result.plot(fitted=fitted).texts]


def test_unrelated_variables_are_seldom_found_where_masses_are_uneven():
    random = np.random.default_rng(0)
    table = counts(30, 12).mul(np.exp(random.normal(size=30)).round() + 1, axis=0)
    data = pd.DataFrame(random.exponential(size=(30, 300)), table.index)
    data = data.join(pd.DataFrame(random.choice(list("abc"), (30, 300)), table.index).add_prefix("f"))
    fitted = chimap.ca(table).fit_variables(data, n=199)
    for found in (fitted.numeric, fitted.variables):
        assert 0.015 < (found["p_value"] <= 0.05).mean() < 0.09


def test_a_fit_belongs_to_its_result_and_needs_every_site():
    result = chimap.ca(TABLE)
    with pytest.raises(InputError, match="Fit them again"):
        result.flip(1).plot(fitted=result.fit_variables(SITES, n=19))
    with pytest.raises(InputError, match="site00"):
        result.fit_variables(SITES[1:])


def test_an_empty_site_and_a_constant_variable_are_left_out():
    table, sites = TABLE.copy(), SITES.assign(same=1)
    table.loc["site03"] = 0
    found, wanted = (
        chimap.ca(table).fit_variables(sites),
        chimap.ca(TABLE.drop("site03")).fit_variables(SITES.drop("site03")),
    )
    assert found.numeric.equals(wanted.numeric)
    assert "'same'" in found.notes[-1]


def test_the_command_fits_and_draws_them(tmp_path):
    arguments = [REFERENCE / "table.csv", "--fit-variables", REFERENCE / "environment.csv", "-o", tmp_path / "map.svg"]
    printed = CliRunner().invoke(main, ["dca", *map(str, arguments)]).stdout
    assert f"{chimap.dca(TABLE).fit_variables(SITES).numeric.loc['wet', 'r2']:.3f}" in printed
    assert ">wet<" in (tmp_path / "map.svg").read_text("utf-8")


def test_a_series_is_one_variable_and_a_gap_names_no_option_of_cca():
    result = chimap.ca(TABLE)
    assert result.fit_variables(SITES["wet"]).numeric.equals(result.fit_variables(SITES[["wet"]]).numeric)
    with pytest.raises(InputError, match="fit only the other"):
        result.fit_variables(SITES["wet"].mask(SITES.index == "site03"))


def test_a_cca_is_fitted_in_the_scaling_of_its_map():
    result = chimap.cca(TABLE, SITES, constraints=["wet", "block"])
    assert result.fit_variables(SITES).variables.equals(result.findings(fit_variables=SITES)[0].variables)


def test_the_terms_of_a_cca_are_no_findings_and_have_one_arrow():
    result = chimap.cca(TABLE, SITES, constraints=["wet", "soil"], conditions="block")
    fitted = result.fit_variables(SITES[["wet", "block"]].assign(again=SITES["wet"]))
    assert "'wet' and 'block' shaped" in fitted.notes[-1]
    assert "the closest first: 'again'." in str(fitted)
    labels = [own.get_text() for own in result.plot(fitted=fitted).texts]
    assert labels.count("wet") == labels.count("again") == 1
    assert not any(own.startswith("block") for own in labels)


def test_a_latex_table_alone_can_withhold_its_rows(tmp_path):
    arguments = ["ca", str(REFERENCE / "table.csv"), "-o", str(path := tmp_path / "table.tex")]
    for more, named in (([], True), (["--no-individuals"], False)):
        assert CliRunner().invoke(main, arguments + more).exit_code == 0
        assert ("site03" in path.read_text("utf-8")) == named


def test_the_command_withholds_the_rows_of_a_fit(tmp_path):
    arguments = [REFERENCE / "table.csv", "--fit-variables", REFERENCE / "environment.csv", "-o", tmp_path / "map.svg"]
    assert (
        CliRunner()
        .invoke(main, ["ca", *map(str, arguments), "--no-individuals", "-o", str(tmp_path / "map.tex")])
        .exit_code
        == 0
    )
    assert not any("site03" in own.read_text("utf-8") for own in tmp_path.iterdir())

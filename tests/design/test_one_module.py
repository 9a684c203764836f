"""A method that chimap has never heard of gets every output."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from design.toy import HellingerResult, hellinger
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pictures.drawn import caption
from support import assert_same_cloud, counts

import chimap
from chimap.cli.main import main

TABLE = counts(9, 6).assign(never=0)


@pytest.fixture
def result():
    with pytest.warns(chimap.ChimapWarning, match="'never'"):
        return hellinger(TABLE, power=0.4)


def test_summary(result):
    summary = str(result)
    for words in ("Hellinger analysis", "9 plots by 6 plants", "raised to 0.4", "Plants (per mille)", "'never'"):
        assert words in summary
    assert f"{result.eigenvalues[1]:.6f}" in summary


def test_map(result):
    ax = result.plot(ax=Figure().subplots())
    assert {text.get_text() for text in ax.texts} == {*TABLE.index, *TABLE.columns[:-1]}
    assert "Close plots share their common plants." in caption(ax)


def test_report_and_workbook(result, tmp_path):
    extra = result.findings(describe=[1], n_clusters=2)
    result.report(tmp_path / "report.html", extra=extra)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The transformation" in page and "Cluster 2" in page
    result.to_excel(tmp_path / "tables.xlsx", extra=extra)
    book = pd.read_excel(tmp_path / "tables.xlsx", None, index_col=0, engine="openpyxl")
    assert_allclose(book["rows"]["principal_1"], result.rows.principal[1])
    assert book["about"].loc["power"].item() == 0.4
    assert "cluster_labels" in book


def test_saved_model(result, tmp_path):
    result.flip(1).save(tmp_path / "model.chimap")
    loaded = chimap.load(tmp_path / "model.chimap")
    assert type(loaded) is HellingerResult
    assert loaded.to_dict() == result.flip(1).to_dict()
    assert_allclose(loaded.project_rows(TABLE).principal, result.flip(1).rows.principal, atol=1e-12)
    assert_same_cloud(loaded.flip(1).columns, result.columns)


def test_command(result, tmp_path):
    TABLE.to_csv(tmp_path / "table.csv")
    assert "What each share is raised to. [default: 0.5]" in CliRunner().invoke(main, ["hellinger", "--help"]).stdout
    done = CliRunner().invoke(main, ["hellinger", str(tmp_path / "table.csv"), "--power", "0.4", "-n", "2", "--json"])
    assert np.allclose(json.loads(done.stdout)["eigenvalues"], result.eigenvalues[:2])

"""One switch decides whether an output holds single rows."""

import base64
import json
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.path import Path as Outline
from models import FITS, PERSONAL
from support import counts, survey

import chimap
from chimap.solutions.members import large_enough

SUFFIXES = ("html", "xlsx", "json", "chimap")


def contents(path):
    """The text of an output, and every number in it that may be a coordinate."""
    if path.suffix == ".chimap":
        with zipfile.ZipFile(path) as archive:
            arrays = [np.load(archive.open(name)).ravel() for name in archive.namelist() if name.endswith(".npy")]
            return archive.read("model.json").decode(), np.concatenate(arrays)
    if path.suffix == ".xlsx":
        cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row]
        return str(cells), np.array([cell for cell in cells if isinstance(cell, float)])
    words, numbers = path.read_text("utf-8"), []
    if path.suffix == ".html":
        scenes = re.search(r'id="scenes">(.*?)</script>', words)[1]
        page = re.sub(r"<script.*?</script>", "", words, flags=re.S)
        words = re.sub(r'base64,([^"]+)', lambda found: base64.b64decode(found[1]).decode(), page) + scenes
        return words, np.concatenate(json.loads(scenes)["lists"])
    json.loads(words, parse_float=lambda number: numbers.append(float(number)))
    return words, np.array(numbers)


def written(result, path, individuals, **asked):
    findings = result.findings(**asked)
    chimap.Outcome(chimap.Job(None, individuals=individuals), result, findings).write(path)
    return contents(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("method", FITS)
def test_rows_are_in_an_output_only_where_the_switch_allows(method, suffix, tmp_path):
    result, path, asked = FITS[method](), tmp_path / f"out.{suffix}", {"describe": [1], "n_clusters": 3}
    if method in ("ca", "mca"):
        asked |= {"bootstrap": 20, "influence": True, "associations": True}
    labels, first = [*result.rows.labels, *result.supplementary_rows.labels], result.rows.principal[1].to_numpy()
    words, numbers = written(result, path, None if method in PERSONAL else False, **asked)
    assert not [label for label in labels if label in words]
    # A page rounds its coordinates, so a few match by chance.
    assert np.isclose(first[:, None], numbers, rtol=0, atol=6e-5 if suffix == "html" else 1e-10).any(1).mean() < 0.2
    words, _ = written(result, path, True if method in PERSONAL else None, **asked)
    assert all(label in words for label in labels)


@pytest.mark.parametrize("of", ["rows", "columns"])
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_note_names_a_withheld_row(suffix, of, tmp_path):
    table = counts(30, 4).rename(index="person {}".format).assign(odd=0)
    table.iloc[3:10] = 0
    table.loc["person rare"] = [0, 0, 0, 0, 3]
    table.loc["person Total"] = table.sum()
    result = chimap.ca(table)
    assert sum("person" in note for note in result.notes) == 3
    words, _ = written(result, tmp_path / f"out.{suffix}", False, bootstrap=20, cluster=of)
    assert "person" not in words and "Left out 7 rows" in words


def test_no_note_on_a_table_in_blocks_names_a_withheld_row(tmp_path):
    table = counts(30, 4).rename(index="person {}".format)
    table.iloc[3:10] = 0
    table[:15].to_parquet(tmp_path / "a.parquet")
    table[15:].to_parquet(tmp_path / "b.parquet")
    result = chimap.ca(tmp_path / "*.parquet")
    result.save(tmp_path / "model.chimap")
    assert "person" in result.notes[0] and "person" not in contents(tmp_path / "model.chimap")[0]


def test_no_note_quotes_the_names_of_respondents(tmp_path):
    names = [f"Name {at % 40}" for at in range(79)]
    survey().assign(name=[*names, "NAME 7"]).to_csv(tmp_path / "people.csv", index=False)
    for options in ({"exclude": "name"}, {"unit": "name"}, {"row_labels": "name"}):
        result = chimap.mca(tmp_path / "people.csv", **options)
        assert "name 7" not in (str(result.notes) + json.dumps(result.to_dict())).lower()


def test_a_report_shows_a_density_that_passes_over_an_outlier(tmp_path):
    values = np.random.default_rng(0).normal(size=(24, 2)) @ [[1, 0.5], [0, 1]]
    values[0] = 9, -4
    result = chimap.pca(values)
    result.report(tmp_path / "report.html")
    scenes = json.loads(re.search(r'id="scenes">(.*?)</script>', (tmp_path / "report.html").read_text("utf-8"))[1])
    curves = [Outline(np.transpose(curve[3:])) for curve in scenes["planes"][0]["scalings"][0]["curves"]]
    inside = np.array([curve.contains_points(result.rows.principal) for curve in curves])
    assert len(curves) == 3 and inside.sum(axis=1).min() >= 5
    assert not inside[:, 0].any() and inside.any(axis=0).mean() > 0.8
    principal, standard = (np.array(scenes["planes"][0]["scalings"][at]["curves"][0][3:]).T for at in (0, 2))
    assert np.allclose(standard * result.singular_values.to_numpy(), principal, atol=2e-3)


@pytest.mark.parametrize("dims", [(1, 2), 1])
def test_small_groups_and_clusters_are_not_described(dims, tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)) + 8 * (np.arange(90) % 3)[:, None])
    values.iloc[0] = 90, -40, 0
    result = chimap.pca(values)
    clusters = result.cluster(4)
    lone = clusters.labels[0]
    assert (clusters.labels == lone).sum() == 1
    assert len(clusters.to_dict()["profiles"]["columns"]) == 2 and lone not in clusters.to_dict()["centroids"]["index"]
    assert len(clusters.to_dict(individuals=True)["profiles"]["columns"]) == 4
    result.report(tmp_path / "report.html", dims=dims, color_by=clusters.labels, extra=clusters.sections())
    words, numbers = contents(tmp_path / "report.html")
    assert f"<h3>Cluster {lone}" not in words and f"cluster: {lone}" not in words and "fewer than 5 people" in words
    assert not np.isclose(numbers, result.rows.principal[1][0], atol=1e-2).any()


def test_a_group_that_is_left_out_cannot_be_worked_out_from_the_others():
    assert large_enough(np.array([30, 5, 9])).all()
    assert large_enough(np.array([30, 1, 9])).tolist() == [True, False, False]
    assert large_enough(np.array([30, 3, 9, 2])).tolist() == [True, False, True, False]
    assert not large_enough(np.array([4])).any()


@pytest.mark.parametrize("weight", [1, 0.2, 9])
@pytest.mark.parametrize("method", ["mca", "famd", "pca", "cca"])
def test_an_output_without_rows_warns_of_a_level_that_one_person_chose(method, weight):
    records = survey().assign(x=np.arange(80) % 7, y=np.arange(80) % 3, w=[weight] + [1] * 79)
    records.loc[0, "A"] = "only me"
    if method == "cca":
        result = chimap.cca(counts(80, 4).reset_index(drop=True), records[["B", "A"]], conditions="B")
    else:
        chosen = {"columns": ["x", "y"], "supplementary_columns": "A"} if method == "pca" else {}
        result = getattr(chimap, method)(records, weights="w", **chosen)
    with pytest.warns(chimap.ChimapWarning, match="category 'A: only me' may stand for one person"):
        result.to_dict(individuals=False)


def test_a_handful_of_people_get_a_warning_and_a_report(tmp_path):
    for result in (
        chimap.pca([[31, 40_100], [58, 93_500]]),
        chimap.mca(pd.DataFrame({"p": [*"ccbb"], "q": [*"ccaa"]})),
    ):
        with pytest.warns(chimap.ChimapWarning, match="so few people"):
            result.report(tmp_path / "report.html")
        assert "fewer than 5 people" in contents(tmp_path / "report.html")[0]

"""What the report's file holds."""

import base64
import json
import re

import numpy as np
import pandas as pd
import pytest
from models import FITS, PERSONAL
from numpy.testing import assert_allclose
from pictures.drawn import attractions, caption
from support import survey

import chimap
from chimap.layout import Section
from chimap.solutions.display import SCALINGS


@pytest.fixture
def written(tmp_path):
    def write(result, **options):
        """The page without its scripts, with its images decoded; and the scenes of its map."""
        result.report(tmp_path / "report.html", **options)
        page = (tmp_path / "report.html").read_text("utf-8")
        scenes = re.search(r'id="scenes">(.*?)</script>', page)
        page = re.sub(r"<script.*?</script>", "", page, flags=re.S)
        page = re.sub(r'base64,([^"]+)', lambda found: base64.b64decode(found[1]).decode(), page)
        return page, scenes and json.loads(scenes[1])

    return write


def test_sections_come_in_reading_order_with_the_extra_ones_in_their_places(written):
    extra = [Section(topic, f"Extra {topic}", ["<words>"]) for topic in ("points", "dimensions", "test")]
    page, _ = written(chimap.ca(chimap.datasets.smoke().assign(cigars=0)), extra=extra)
    order = [
        "Staff by Smoking</h1>", "no clear pattern", 'id="plot"', "no evidence", ">Notes</h2>", "n = 193",
        "Chi-square = 16.4", "Extra test", "matter</h2>", "Extra dimensions", "each dimension</h2>", "Extra points",
        ">The counts<", ">Mosaic<", ">Profiles<", "Full tables</h2>",
    ]  # fmt: skip
    assert sorted(order, key=page.index) == order
    assert page.count("&lt;words&gt;") == 3


def test_the_interactive_map_holds_the_scenes_of_the_static_one(written):
    result = chimap.ca(attractions(6, 5))
    _, scenes = written(result)
    (plane,) = (plane for plane in scenes["planes"] if plane["dims"] == [2, 4])
    for scaling, view in zip(SCALINGS, plane["scalings"], strict=True):
        for marks, frame in zip(view["marks"], result.coordinates(scaling), strict=True):
            assert_allclose([scenes["lists"][marks[way]] for way in "xy"], frame[[2, 4]].T, atol=1e-4)
    assert view["caption"] == caption(result.plot((2, 4), scaling))


@pytest.mark.parametrize("method", FITS)
def test_every_method_has_a_report_that_names_no_respondent(method, written, tmp_path):
    result = FITS[method]()
    page, scenes = written(result)
    assert "secret-" not in page + json.dumps(scenes)
    assert "Full tables" in page
    if method in PERSONAL:
        assert "secret-p005" in written(result, individuals=True)[0]
    if method in ("ca", "cca", "mca", "pca"):
        result.save(tmp_path / "model.chimap", individuals=False)
        page, scenes = written(chimap.load(tmp_path / "model.chimap"))
        assert "site01" not in page + json.dumps(scenes)


def test_regions_are_left_out_only_where_they_do_not_reach(written):
    result = chimap.ca(attractions(6, 5))
    _, scenes = written(result, regions=result.bootstrap(200, n_components=2))
    views = [plane["scalings"][0] for plane in scenes["planes"]]
    assert [len(view["curves"]) for view in views] == [11, 0, 0]
    assert "no regions for these dimensions" in views[1]["caption"]


def test_with_no_dimensions_there_is_no_map_but_the_table_is_shown(written):
    page, scenes = written(chimap.ca(np.outer([1, 2, 4], [4, 5, 7])))
    assert scenes is None
    assert "no association" in page
    assert ">Mosaic<" in page


def test_a_million_individuals_take_under_10_megabytes(tmp_path):
    people = survey(2000, [4] * 8).astype("category").sample(1_000_000, replace=True, random_state=0, ignore_index=True)
    chimap.mca(people, 5).report(tmp_path / "report.html", color_by=pd.Series(people["A"], name="Group"))
    assert (tmp_path / "report.html").stat().st_size < 10e6


@pytest.mark.parametrize("method", ["ca", "mca", "famd"])
def test_hover_cards_show_the_figures_of_the_result(method, written):
    result = FITS[method]()
    _, scenes = written(result)
    (plane,) = (plane for plane in scenes["planes"] if plane["dims"] == [2, 3])
    at = [layer["name"] for layer in scenes["layers"]].index("Columns" if method == "ca" else "Categories")
    facts = {name: scenes["lists"][place] for name, place, _ in plane["facts"][at]}
    for dim in (2, 3):
        assert_allclose(facts[f"Contribution to {dim}"], result.columns.contribution[dim], atol=1e-5)
        assert_allclose(facts[f"Quality on {dim}"], result.columns.cos2[dim], atol=1e-5)
    assert method == "famd" or np.allclose(facts["Mass"], result.columns.mass, atol=1e-5)


def test_notes_do_not_tell_the_reader_what_to_set(written):
    table = attractions(5, 4)
    page, _ = written(chimap.ca(table.assign(Total=table.sum(axis=1)) / 7))
    assert "it is the sum of the other columns" in page
    assert not re.search(r"sample_size|Set |totals to", page)

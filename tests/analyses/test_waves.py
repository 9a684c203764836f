"""Trackers."""

import html
import json
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from pptx import Presentation
from scipy import stats
from support import counts, grid, ticks

import chimap
from chimap import InputError
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
GRID = {"grid": "Q_{row}_{column}"}


def tracker(shifts=(0, 1.2), people=300, brands=3):
    parts = [
        grid(ticks(people, brands, seed=10 + at, shift=own)).assign(year=2020 + at) for at, own in enumerate(shifts)
    ]
    return pd.concat(parts, ignore_index=True)


def test_waves_lie_on_the_pooled_map_around_their_row():
    tables = {"a": counts(5, 6, 0), "b": counts(5, 6, 1)}
    result, pooled = chimap.waves(tables), chimap.ca(tables["a"] + tables["b"])
    assert_allclose(result.rows.principal, pooled.rows.principal, atol=1e-12)
    sums = sum(result.positions.xs(name, level="wave").mul(own.sum(axis=1), axis=0) for name, own in tables.items())
    assert_allclose(sums.div(sum(tables.values()).sum(axis=1), axis=0), pooled.rows.principal, atol=1e-12)


def test_on_every_dimension_the_test_of_a_row_is_pearsons():
    first, second = counts(6, 4, 0), counts(6, 4, 0, mean=13)
    movement = chimap.waves({1: first, 2: second}, "all", tested_dimensions=3).movement
    wanted = [stats.chi2_contingency([first.iloc[at], second.iloc[at]]).pvalue for at in range(6)]
    assert_allclose(movement["p_value"], wanted)
    assert movement["p_adjusted"].min() == pytest.approx(min(6 * min(wanted), 1))


def test_only_the_brand_that_changed_moved_and_towards_what_it_gained():
    result = chimap.waves(tracker(), wave="year", **GRID)
    (moved,) = result.movement.query("p_adjusted < 0.05").itertuples()
    assert (moved.row, moved.start, moved.end) == ("b0", 2020, 2021)
    assert set(moved.towards.split("; ")) <= {"a3", "a4"}
    assert "'b0' moved from 2020 to 2021, towards" in str(result)


def test_small_steps_add_up_from_the_first_wave_to_the_last():
    table = counts(3, 5, mean=150)
    step = np.outer([1, 0, 0], table.iloc[2] * 1.6 - table.iloc[0]) / 5
    result = chimap.waves({at: (table + at * step).round() for at in range(5)})
    assert len(result.movement) == 12
    assert result.movement["p_adjusted"].min() > 0.05
    assert result.overall.query("p_adjusted < 0.05")["row"].tolist() == ["r0"]


def test_a_change_off_the_map_is_told_as_that():
    result = chimap.waves(tracker(brands=4), wave="year", **GRID)
    assert result.movement["p_adjusted"].min() > 0.05
    assert result.movement["off_map"].tolist() == [True, False, False, False]
    assert "'b0' changed from 2020 to 2021 in a way that the map does not show, towards 'a4'" in str(result)


def test_one_file_and_a_file_for_each_wave_agree():
    records = tracker()
    for year, own in records.groupby("year"):
        own.to_csv(f"{year}.csv", index=False)
    whole, apart = chimap.waves(records, wave="year", **GRID), chimap.waves("202*.csv", **GRID)
    assert_allclose(apart.movement["p_value"], whole.movement["p_value"])
    run = CliRunner().invoke(main, ["waves", "2020.csv", "2021.csv", "--grid", GRID["grid"], "-o", "f.json"])
    assert run.exit_code == 0
    assert "movement" in json.loads(Path("f.json").read_text())


def test_a_panel_shows_a_move_that_new_samples_would_not():
    before = ticks(300)
    after = before.copy()
    after[:25, 0, 4] = True
    records = pd.concat([grid(own).assign(year=at, id=range(300)) for at, own in enumerate((before, after))])
    paired, apart = (chimap.waves(records, wave="year", **GRID, **own).movement for own in ({"unit": "id"}, {}))
    assert paired["p_adjusted"][0] < 0.05 < apart["p_value"][0]


def test_brands_and_attributes_may_join_and_leave():
    first, second = counts(5, 6, 0), counts(5, 6, 0, mean=14)
    result = chimap.waves({1: first.drop(index="r4"), 2: second.drop(columns="c5")})
    assert result.supplementary_columns.labels.tolist() == ["c5"]
    assert result.movement["row"].tolist() == ["r0", "r1", "r2", "r3"]
    assert result.positions.loc["r4"].index.tolist() == [2]


def test_groups_are_all_compared():
    result = chimap.waves({name: counts(4, 5, at) for at, name in enumerate(["UK", "US", "DE"])}, compare="all")
    assert len(result.movement) == 12
    assert result.overall.empty


def test_a_tracker_is_saved_drawn_and_exported():
    result = chimap.waves(tracker((0, 0.6, 1.2)), wave="year", **GRID).flip(1)
    result.save("f.chimap")
    loaded = chimap.load("f.chimap")
    assert str(loaded) == str(result)
    loaded.to_excel("f.xlsx")
    assert_allclose(pd.read_excel("f.xlsx", "movement", engine="calamine")["p_value"], result.movement["p_value"])
    assert {"2020", "2021"} <= {text.get_text() for text in loaded.plot().texts}
    loaded.save_plot("line.png", dims=1)
    loaded.report("f.html")
    assert "moved from 2020 to 2022" in Path("f.html").read_text(encoding="utf-8")
    result.report("f.html", individuals=False)
    assert "b0" not in Path("f.html").read_text(encoding="utf-8").partition("<script")[0]


def test_one_wave_is_refused():
    with pytest.raises(InputError, match="wave"):
        chimap.waves({"a": counts(4, 5)})


@pytest.mark.parametrize("holder", [tuple, list, lambda paths: MappingProxyType(dict(enumerate(paths)))])
def test_no_wave_is_written_over(holder):
    for at, path in enumerate(paths := ["a.csv", "b.csv"]):
        counts(5, 6, at).to_csv(path)
    with pytest.raises(InputError, match=r"b\.csv"):
        chimap.waves(holder(paths)).write_rows("b.csv")


def test_the_surest_move_leads_the_slide_and_the_report_under_its_new_name():
    result = chimap.waves(tracker(), wave="year", **GRID)
    rename = {result.movement.set_index("row")["p_value"].idxmin(): "Ours"}
    result.save_plot("f.pptx", rename=rename)
    result.report("f.html", rename=rename)
    title = Presentation("f.pptx").slides[0].shapes.title.text
    assert title.startswith("Ours moved from 2020 to 2021, towards ")
    assert title in html.unescape(Path("f.html").read_text(encoding="utf-8"))

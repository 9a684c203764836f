"""Tick-box grids of every shape and coding."""

import shlex
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from support import grid, ticks

import chimap
from chimap import InputError
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
BOXES = ticks()
BRANDS, ATTRIBUTES = [f"b{at}" for at in range(4)], [f"a{at}" for at in range(5)]
WEIGHTS = np.random.default_rng(1).uniform(0.5, 2, len(BOXES)).round(2)
GRID = {"grid": "Q_{row}_{column}"}


def by_brand():
    lines = pd.MultiIndex.from_product([range(len(BOXES)), BRANDS], names=["respondent", "brand"])
    return pd.DataFrame(BOXES.reshape(len(lines), -1).astype(int), lines, ATTRIBUTES).reset_index()


def by_tick():
    lines = by_brand().melt(["respondent", "brand"], var_name="attribute")
    return lines[lines.pop("value") == 1]


def lists(names, boxes):
    return [";".join(np.array(names)[own]) for own in boxes]


def weighted(frame):
    return frame.assign(weight=WEIGHTS[frame["respondent"]] if "respondent" in frame else WEIGHTS)


SHAPES = {
    "a column for each box": (grid(BOXES), GRID),
    "a line for each brand": (by_brand(), {"row": "brand", "ticks": "a*", "unit": "respondent"}),
    "a line for each tick": (by_tick(), {"row": "brand", "column": "attribute", "unit": "respondent"}),
    "cells that list brands": (
        pd.DataFrame({f"Which are {name}?": lists(BRANDS, BOXES[:, :, at]) for at, name in enumerate(ATTRIBUTES)}),
        {"grid": "Which are {column}?", "split": ";"},
    ),
    "cells that list attributes": (
        by_brand()[["respondent", "brand"]].assign(why=lists(ATTRIBUTES, BOXES.reshape(-1, 5))),
        {"row": "brand", "column": "why", "split": ";", "unit": "respondent"},
    ),
}


def table_of(records, **options):
    return chimap.crosstab(records, **options).loc[BRANDS, ATTRIBUTES].to_numpy()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("weights", [None, "weight"])
@pytest.mark.parametrize("in_file", [False, True])
def test_every_shape_gives_the_same_table_and_test(shape, weights, in_file):
    frame, options = SHAPES[shape]
    weighted(frame).to_csv("f.csv", index=False)
    records = "f.csv" if in_file else weighted(frame)
    wanted = np.einsum("p,pba->ba", WEIGHTS if weights else np.ones(len(BOXES)), BOXES)
    assert_allclose(table_of(records, **options, weights=weights), wanted)
    result, first = (
        chimap.ca(records, **options, weights=weights),
        chimap.ca(weighted(grid(BOXES)), **GRID, weights=weights),
    )
    assert_allclose(result.eigenvalues, first.eigenvalues)
    assert np.log(result.p_value) == pytest.approx(np.log(first.p_value), rel=0.05)


@pytest.mark.parametrize("shape", [name for name in SHAPES if name != "cells that list attributes"])
def test_inspect_prints_the_command_for_a_grid(shape):
    weighted(SHAPES[shape][0]).to_csv("f.csv", index=False)
    found = chimap.inspect("f.csv")
    assert_allclose(table_of(found.file, **found.options), np.einsum("p,pba->ba", WEIGHTS, BOXES))
    assert CliRunner().invoke(main, shlex.split(found.command)[1:]).exit_code == 0


@pytest.mark.parametrize(
    ("yes", "no"), [(1, None), ("Yes", "No"), (True, False), ("Selected", "Not selected"), ("x", None), ("own", None)]
)
def test_every_coding_of_a_tick_gives_the_same_table(yes, no):
    frame = grid(BOXES).apply(lambda own: own.map({1: f"Option {own.name}" if yes == "own" else yes, 0: no}))
    frame.to_csv("f.csv", index=False)
    assert (table_of("f.csv", **GRID) == BOXES.sum(axis=0)).all()


@pytest.mark.parametrize("no", [None, "0", "Not selected", "NO TO: {}", "Not {}"])
def test_an_option_that_begins_as_a_negation_does_is_still_a_tick(no):
    options = dict(zip(ATTRIBUTES, ["Cheap", "Unique", "Not for me", "Non stop", "X"], strict=True))
    frame = grid(BOXES).apply(lambda own: own.map({1: (text := options[own.name[5:]]), 0: no and no.format(text)}))
    assert (table_of(frame, **GRID) == BOXES.sum(axis=0)).all()


@pytest.mark.parametrize(("yes", "no"), [("Yes", "Unsure"), ("Aware", "Not aware")])
def test_a_box_that_nobody_ticked_has_no_ticks(yes, no):
    frame = grid(BOXES).assign(Q_b0_a0=0).apply(lambda own: own.map({1: yes, 0: no}))
    assert table_of(frame, **GRID)[0].tolist() == [0, *BOXES.sum(axis=0)[0, 1:]]


def test_codes_of_1_and_2_are_read_by_their_labels_or_asked_about():
    frame = 2.0 - grid(BOXES)
    with pytest.raises(InputError, match="ticked"):
        chimap.ca(frame, **GRID)
    assert (table_of(frame, **GRID, ticked=1) == BOXES.sum(axis=0)).all()
    labels = {name: f"Image: {name[2:4]} - {name[5:]}" for name in frame}
    frame.columns = [f"Q14_{row + 1}_{column + 1}" for row, column in np.ndindex(4, 5)]
    values = {name: {1: "Yes", 2: "No"} for name in frame}
    pyreadstat.write_sav(frame, "f.sav", column_labels=list(labels.values()), variable_value_labels=values)
    for template in ("Q14_{row}_{column}", "Image: {row} - {column}"):
        assert (table_of("f.sav", grid=template) == BOXES.sum(axis=0)).all()


def test_the_multiple_response_sets_of_spss_are_read():
    frame = grid(BOXES).astype(float).set_axis([f"V{at}" for at in range(20)], axis=1)
    pyreadstat.write_sav(frame, "f.sav", column_labels=[f"{brand}: {name}" for brand in BRANDS for name in ATTRIBUTES])
    members = [" ".join(f"v{5 * at + own}" for own in range(5)) for at in range(4)]
    sets = "".join(f"$image{at}=D1 1 2 {BRANDS[at]} {members[at]}\n" for at in range(4)).encode()
    raw, end = Path("f.sav").read_bytes(), struct.pack("<2i", 999, 0)
    Path("f.sav").write_bytes(raw.replace(end, struct.pack("<4i", 7, 7, 1, len(sets)) + sets + end, 1))
    assert (table_of("f.sav", grid="$image{row}") == BOXES.sum(axis=0)).all()


def test_a_brand_that_was_put_to_some_keeps_its_base():
    frame = grid(BOXES).astype(float)
    frame.iloc[40:, :5] = np.nan
    shares = 100 * np.vstack([BOXES[:40, 0].mean(axis=0), BOXES[:, 1:].mean(axis=0)])
    assert_allclose(table_of(frame, **GRID, percentages=True), shares)
    result = chimap.ca(frame, **GRID, percentages=True)
    assert result.bases.tolist() == [40, 120, 120, 120]
    assert "from 120 respondents" in str(result)
    assert "asked. Each row was put to between 40 and 120" in " ".join(str(result).split())


def test_respondents_show_an_image_that_their_table_hides():
    boxes = ticks(400, 6, 8, strength=0.11)
    assert chimap.ca(grid(boxes), **GRID).p_value < 0.01 < chimap.ca(boxes.sum(axis=0), unit="cases").p_value


def test_the_number_of_people_is_no_sample_size_for_their_ticks():
    with pytest.raises(InputError, match="base"):
        chimap.ca(BOXES.sum(axis=0), sample_size=120)
    result = chimap.ca(100 * BOXES.mean(axis=0), base=120)
    assert result.chi2 == pytest.approx(chimap.ca(BOXES.sum(axis=0)).chi2)
    assert "ticks_without_respondents" in [note.code for note in result.notes]


def test_boxes_are_not_silently_taken_for_a_table():
    by_brand().to_csv("long.csv", index=False)
    with pytest.raises(InputError, match=r"chimap ca long.csv --row brand --ticks .* --unit respondent"):
        chimap.ca("long.csv")
    assert "may_be_grid" in [note.code for note in chimap.ca(grid(BOXES)).notes]

"""SPSS and Stata: variable labels, scales and the declared weight."""

import json
import re
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import chimap
from chimap import File

LABELS = {"zq1": "Way to work", "zq2": "Kind of home", "zq3": "Trust", "zq4": "Distance", "zq5": "First pet"}
WORDS = {1: "low", 2: "middle", 3: "high"}


def codes(n=150):
    rng = np.random.default_rng(0)
    first = rng.integers(1, 4, n)
    columns = [
        first,
        np.where(rng.random(n) < 0.6, first, 2),
        rng.integers(1, 6, n) + first - 1,
        rng.normal(first),
        rng.integers(1, 4, n),
    ]
    return pd.DataFrame(dict(zip(LABELS, columns, strict=True)), dtype=float)


@pytest.fixture(params=["f.sav", "f.dta"])
def path(request, saved):
    values = {"zq1": WORDS, "zq2": WORDS, "zq5": WORDS, "zq3": {1: "None", 7: "Complete"}}
    write = pyreadstat.write_sav if request.param == "f.sav" else pyreadstat.write_dta
    write(codes(), request.param, column_labels=LABELS, variable_value_labels=values)
    return request.param


FITS = {
    "ca": {"row": "Way to work", "column": "zq2"},
    "mca": {"columns": ["zq1", "Kind*"], "supplementary_columns": "First pet", "numeric": ["zq3", "Distance"]},
    "jca": {"columns": ["zq1", "zq2", "zq5"]},
    "famd": {"supplementary_columns": "zq5"},
    "pca": {"columns": ["Trust", "zq4"], "supplementary_columns": "zq1"},
}


@pytest.mark.parametrize("method", FITS)
def test_readers_see_labels_and_programs_see_names(path, method):
    getattr(chimap, method)(path, **FITS[method]).save("model.chimap", individuals=True)
    findings = {"describe": [1], "cluster": "rows"} | ({"associations": True} if method in ("ca", "mca") else {})
    outputs = ["report.html", "map.svg", "tables.xlsx", "all.json"]
    outcome = chimap.run(chimap.Job("model.chimap", None, findings=findings, outputs=outputs))
    shown = [" ".join(map(str, [*own.paragraphs, own.grid])) for own in outcome.sections() if own.topic != "notes"]
    shown += [
        sheet.to_csv()
        for name, sheet in pd.read_excel("tables.xlsx", None, engine="calamine").items()
        if name != "about"
    ]
    assert not re.findall(".{0,40}zq.{0,20}", " ".join(shown) + Path("map.svg").read_text("utf-8"))
    assert "Way to work" in Path("report.html").read_text("utf-8")
    assert json.loads(Path("all.json").read_text("utf-8"))["variable_labels"]["zq1"] == "Way to work"
    assert outcome.result.variable_labels.items() <= LABELS.items()
    if method in ("mca", "jca", "famd"):
        assert outcome.result.columns.principal.loc["zq1"].index.tolist() == list(WORDS.values())


def test_a_scale_that_is_labelled_at_its_ends_is_numbers_and_other_codes_are_on_request(path):
    assert_allclose(
        chimap.pca(path, columns=["zq3", "zq4"]).eigenvalues, chimap.pca(codes()[["zq3", "zq4"]]).eigenvalues
    )
    with pytest.raises(chimap.InputError, match="value_labels=False"):
        chimap.pca(path)
    assert_allclose(chimap.pca(File(path, value_labels=False)).eigenvalues, chimap.pca(codes()).eigenvalues)
    assert chimap.mca(path, exclude="zq4").columns.principal.loc["zq3"].index[[0, 1, -1]].tolist() == [
        "None",
        "2",
        "Complete",
    ]


@pytest.mark.parametrize(("weights", "option"), [([0.5, 1.25, 2], "weights"), ([1, 2, 5], "counts")])
@pytest.mark.parametrize("source", ["f.sav", "f*.sav"])
def test_the_declared_weight_is_used(saved, weights, option, source):
    records = codes()[["zq1", "zq2"]].assign(remark="a text of twenty bytes", w=weights * 50).astype({"w": float})
    pyreadstat.write_sav(records, "f.sav")
    data = bytearray(Path("f.sav").read_bytes())
    data[76:80] = struct.pack("<i", 6)
    Path("f.sav").write_bytes(data)
    for fit in (lambda data, **more: chimap.ca(data, row="zq1", column="zq2", **more), chimap.mca):
        result, wanted = fit(source), fit(records, **{option: "w"})
        assert (result.total_inertia, result.p_value) == pytest.approx((wanted.total_inertia, wanted.p_value), abs=0)
        assert "declared_weight" in [note.code for note in result.notes]
    assert chimap.crosstab(File(source, weighted=False), "zq1", "zq2").sum().sum() == 150

"""The command line gives what the library gives."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from support import REFERENCE, reference

import chimap
from chimap.cli.main import main

TABLE, SITES, SURVEY = (str(REFERENCE / f"{name}.csv") for name in ("table", "environment", "survey"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, status=0, stdin=None):
    words = [word for part in arguments for word in ([part] if Path(part).is_absolute() else part.split())]
    done = CliRunner().invoke(main, words, stdin, catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done


CASES = {
    "ca": (
        [TABLE, "-n 3 --supplementary-rows site00 --supplementary-columns i --subset-columns a --subset-columns b"],
        {"n_components": 3, "supplementary_rows": "site00", "supplementary_columns": "i", "subset_columns": ["a", "b"]},
    ),
    "mca": (
        [SURVEY, "--weights w --numeric x --bins y=3 --supplementary-columns S --passive D=t --inertia benzecri"],
        {
            "weights": "w",
            "numeric": "x",
            "bins": {"y": 3},
            "supplementary_columns": "S",
            "passive": {"D": "t"},
            "inertia": "benzecri",
        },
    ),
    "jca": (
        [SURVEY, "--counts w --exclude x --exclude y --n-components 1"],
        {"counts": "w", "exclude": ["x", "y"], "n_components": 1},
    ),
    "famd": ([SURVEY, "--categorical w -n all"], {"categorical": "w", "n_components": "all"}),
    "pca": (
        [SURVEY, "--columns x --columns y --row-weights w --no-standardize"],
        {"columns": ["x", "y"], "row_weights": "w", "standardize": False},
    ),
    "nsca": ([TABLE, "--sample-size 2000"], {"sample_size": 2000}),
    "dca": ([TABLE, "--downweight --segments 20"], {"downweight": True, "segments": 20}),
    "mfa": ([SURVEY, "--groups a=A --groups a=x --groups b=B"], {"groups": {"a": ["A", "x"], "b": "B"}}),
    "lra": ([TABLE, "--pseudo-count 1"], {"pseudo_count": 1}),
    "cca": ([TABLE, SITES, "--conditions block"], {"environment": reference("environment"), "conditions": "block"}),
}


@pytest.mark.parametrize("method", CASES)
def test_each_command_prints_and_writes_what_the_library_gives(method):
    arguments, keywords = CASES[method]
    wanted = getattr(chimap, method)(reference(Path(arguments[0]).stem), **keywords)
    printed = " ".join(run(method, *arguments).stdout.split())
    assert printed.replace("use chimap ", "use ").replace("use --", "use ") == " ".join(str(wanted).split())
    names = [f"out.{suffix}" for suffix in ("html", "svg", "xlsx", "json", "csv", "chimap")]
    found = json.loads(run(method, *arguments, "--json --flip 1", *(f"-o {name}" for name in names)).stdout)
    assert_allclose(found["eigenvalues"], wanted.eigenvalues)
    assert found == json.loads(Path("out.json").read_text())
    assert_allclose(pd.read_csv("out.csv")["principal_1"], -wanted.rows.principal[1])
    assert sorted(path.name for path in Path().iterdir()) == sorted(names)
    assert f"{wanted.eigenvalues[1]:.6f}" in run("show out.chimap").stdout


@pytest.mark.parametrize("method", CASES)
def test_the_options_of_a_function_are_those_of_its_command(method):
    offered = {parameter.name for parameter in main.get_command(None, method).params}
    for_arrays = {"column_labels", "column_weights", "standardize", *["row_labels"] * (method == "ca")}
    assert set(inspect.signature(getattr(chimap, method)).parameters) - for_arrays <= offered


def test_records_become_a_table():
    chimap.datasets.hair_eye_sex().to_csv("cells.csv", index=False)
    long = "cells.csv --row Hair --column Eye"
    assert "Chi-square = 138.3 on 9 df" in run("ca", long, "--counts Freq").stdout
    assert json.loads(run("ca", long, "--weights Freq --json").stdout)["n"] == pytest.approx(32)
    run("crosstab", long, "--counts Freq -o table.xlsx -o table.csv")
    for name in ("table.xlsx", "table.csv"):
        assert json.loads(run("independence --json -o mosaic.png -o residuals.xlsx", name).stdout)["df"] == 9
    assert "--row Hair --column Eye --counts Freq" in run("ca", "cells.csv", status=1).stderr.replace("Sex", "Eye")


def test_standard_input_and_notes_on_standard_error():
    done = run("ca - --json", stdin=chimap.datasets.smoke().assign(never=0).to_csv())
    notes = json.loads(done.stdout)["notes"]
    assert done.stderr == "".join(f"Note: {note}\n" for note in notes).replace("set permutations", "set --permutations")
    assert "'never'" in notes[0]


@pytest.mark.parametrize(
    "arguments", [("ca", TABLE, "--permutations 99"), ("mca", SURVEY, "--weights w --numeric x --numeric y")]
)
def test_tests_and_descriptions_reach_every_output(arguments):
    asked = "--test-dimensions --bootstrap 100 --influence --describe 1 --associations --cluster rows --n-clusters 3"
    printed = run(*arguments, asked, "-o out.html -o out.json -o out.xlsx -o out.png --individuals").stdout
    for heading in ("more than noise", "100 resamples", "Cluster 3"):
        assert heading in printed
        assert heading in Path("out.html").read_text(encoding="utf-8")
    found = json.loads(Path("out.json").read_text())
    assert {"test_dimensions", "bootstrap", "influence", "describe_1", "associations", "cluster"} <= set(found)
    assert set(pd.read_excel("out.xlsx", "cluster_labels", engine="openpyxl")["cluster"]) == {1, 2, 3}


def test_cca_tests():
    found = json.loads(
        run(
            "cca", TABLE, SITES, "--conditions block --blocks block --test terms --permutations 99 --seed 3 --json"
        ).stdout
    )
    wanted = chimap.cca(TABLE, SITES, conditions="block").test("terms", 99, 3, blocks="block")
    assert_allclose(found["test_terms"]["data"], wanted)


@pytest.mark.parametrize(
    ("arguments", "kinds"),
    [
        (("ca", TABLE, "--cluster columns"), "map scree contributions mosaic profiles residuals dendrogram"),
        (("mca", SURVEY, "--exclude x --exclude y --color-by S"), "map individuals"),
        (("mca", SURVEY, "--exclude x --exclude y"), "map variables"),
    ],
)
def test_each_kind_of_plot(arguments, kinds):
    for kind in kinds.split():
        run(*arguments, f"--plot {kind} --title Heading --dims 2 3 -o {kind}.svg")
    pictures = {path.read_text(encoding="utf-8") for path in Path().glob("*.svg")}
    assert len(pictures) == len(kinds.split())
    assert all("Heading" in picture for picture in pictures)


def test_project_scores_new_records_as_the_fit_placed_them():
    run("mca", SURVEY, "--counts w --exclude x --bins y=4 -n 2 -o model.chimap -o fitted.parquet")
    run("project model.chimap", SURVEY, "-o scores.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("scores.parquet"), pd.read_parquet("fitted.parquet"))
    reference("survey").assign(A=np.where(np.arange(120) == 5, "new", "p")).to_csv("new.csv")
    assert "'new'" in run("project model.chimap new.csv -o more.csv", status=1).stderr
    assert not Path("more.csv").exists()
    assert "120 lines" in run("project model.chimap new.csv --unseen ignore -o more.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ca missing.csv", "missing.csv"),
        ("ca bad.csv", "line 3"),
        ("ca good.csv -o map.jpeg", "'.png'"),
        ("ca good.csv -o good.csv", "it is the input"),
        ("ca good.csv -o nowhere/map.png", "no folder"),
        ("ca good.csv --row Hair", "--column"),
        ("ca good.csv --dims 1 7", "no dimension 7"),
        ("ca good.csv -n none", "--n-components"),
        ("ca good.csv --supplementary-rows blond", "'Blond'"),
        ("ca good.csv --plot variables -o map.png", "no variables plot"),
        ("ca good.csv --plot mosaic", "-o mosaic.png"),
        ("ca good.csv --supplementary-rows Red,Blond", "repeat the option"),
        ("mca good.csv", "chimap ca"),
        ("show good.csv", "not a chimap model"),
    ],
)
def test_bad_input_gives_one_message_and_status_1(arguments, message):
    chimap.datasets.hair_eye().to_csv("good.csv")
    chimap.datasets.hair_eye().replace(84, -84).to_csv("bad.csv")
    done = run(arguments, status=1)
    assert (done.stdout, done.stderr.count("Error: ")) == ("", 1)
    assert message in done.stderr
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "numpy pandas"),
        (["mca", "--help"], "matplotlib pptx numba scipy sklearn dask"),
        (["ca", TABLE], "matplotlib pptx numba scipy sklearn dask"),
    ],
)
def test_heavy_libraries_load_only_when_needed(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "chimap", *arguments], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & set(unwanted.split())


def test_regions_follow_a_flip_and_are_refused_on_another_result():
    run("ca", TABLE, "--flip 1 --bootstrap 100 -o map.png")
    result = chimap.ca(TABLE)
    for dims in ((1, 2), (1,)):
        with pytest.raises(chimap.InputError, match="before a flip"):
            result.flip(1).save_plot("other.png", dims=dims, regions=result.bootstrap(100))


def test_an_option_with_one_value_cannot_be_repeated():
    assert "--counts takes one value" in run("ca", SURVEY, "--row A --column C --counts B --counts D", status=2).stderr


def test_the_sites_of_a_cca_are_coloured_by_a_constraint():
    run("cca", TABLE, SITES, "--color-by soil -o map.svg -o report.html")
    # Once at its centroid, and once in the legend.
    assert Path("map.svg").read_text(encoding="utf-8").count("loam<") == 2


@pytest.mark.parametrize("options", ["--passive D=t --inertia benzecri", "--inertia greenacre", "-n 1"])
def test_regions_of_every_kind_of_category_fit_each_view_of_the_report(options):
    run(
        "mca",
        SURVEY,
        f"--exclude x --exclude y --weights w --supplementary-columns S --bootstrap 50 -o r.html {options}",
    )
    assert "no regions for these dimensions" not in Path("r.html").read_text(encoding="utf-8")

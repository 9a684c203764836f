"""A job does what its command does, and the library can write the same files."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import REFERENCE, survey

import chimap
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
TABLE = str(REFERENCE / "table.csv")
FLAGS = "--permutations 99 --test-dimensions --bootstrap 30 --influence --describe 2 --associations --n-clusters 2"
ASKED = {"permutations": 99, "test_dimensions": True, "bootstrap": 30, "influence": True, "describe": [2]}
ASKED |= {"associations": True, "n_clusters": 2}


def page(name):
    return Path(name).read_text("utf-8")


def test_the_command_the_job_and_the_library_write_the_same_files():
    shown = f"{FLAGS} --dims 3 2 --scaling rowprincipal --flip 2 --title Plots -o a.html -o a.json"
    assert CliRunner().invoke(main, ["ca", TABLE, *shown.split()]).exit_code == 0
    view = {"dims": (3, 2), "scaling": "rowprincipal", "title": "Plots"}
    chimap.run(chimap.Job(TABLE, "ca", findings=ASKED, view=view | {"flip": [2]}, outputs=["b.html", "b.json"]))
    result = chimap.ca(TABLE).flip(2)
    extra = result.findings((3, 2), **ASKED)
    result.report("c.html", extra=extra, **view)
    result.to_json("c.json", extra=extra)
    assert page("a.html") == page("b.html") == page("c.html")
    assert page("a.json") == page("b.json") == page("c.json")
    assert '"options":{"dims":[3,2],"scaling":"rowprincipal","title":"Plots"}' in page("c.html")
    assert json.loads(page("c.json"))["permutation_p_value"] == result.permutation_p_value(99)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (chimap.Job(TABLE, "cs"), "no method 'cs'"),
        (chimap.Job(TABLE, "within"), "no method 'within'"),
        (chimap.Job(TABLE, "mfa"), "to give its groups"),
        (chimap.Job(TABLE, findings={"tests": ["model"]}), "'fitted_columns', 'seed', 'seriation'"),
        (chimap.Job(TABLE, options={"n_component": 2}), "Did you mean 'n_components'"),
        (chimap.Job(TABLE, view={"title": "Plots"}, outputs=["out.xlsx"]), "title would have no effect"),
        (chimap.Job(TABLE, view={"plot": "scree", "scaling": "rowgab"}, outputs=["out.png"]), "scaling would have no"),
        (chimap.Job(TABLE, view={"plot": "dendrogram"}, outputs=["out.json", "out.png"]), "needs clusters"),
        (chimap.Job(TABLE, "cca", outputs="out.json"), "Give an environment"),
        (chimap.Job("missing.csv", outputs=["out.doc"]), "End its name"),
    ],
)
def test_a_faulty_job_writes_nothing(job, words):
    with pytest.raises(chimap.InputError, match=words):
        chimap.run(job)
    assert not list(Path().iterdir())


def test_the_summary_shows_flags_and_leaves_labels_alone():
    (chimap.datasets.smoke().rename(index={"SM": "sample_size"}) / 7).to_csv("shares.csv")
    printed = " ".join(CliRunner().invoke(main, ["ca", "shares.csv"]).stdout.split())
    assert "give --base, --sample-size, or a --unit" in printed
    assert " sample_size " in printed
    assert "give base, sample_size, or a unit" in " ".join(str(chimap.ca("shares.csv")).split())


def test_every_output_takes_one_finding_or_two_of_a_kind():
    result = chimap.ca(TABLE)
    assert result.to_dict(extra=result.describe(2))["describe_2"]["dimension"] == 2
    both = result.to_dict(extra=[result.cluster(2), result.cluster(3, of="columns")])
    assert (both["cluster"]["n_clusters"], both["cluster_2"]["n_clusters"]) == (2, 3)
    for write, name in ((result.to_excel, "out.xlsx"), (result.to_json, "out.json"), (result.report, "out.html")):
        with pytest.raises(chimap.InputError, match="findings"):
            write(name, extra=result.influence())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--json --dims 1 3", "--dims would have no effect"),
        ("--no-individuals -o rows.csv", "--individuals would have no effect"),
        ("--bootstrap 5", "--bootstrap must be"),
        ("--seed 1", "--seed would have no effect"),
    ],
)
def test_the_command_names_the_flag_that_is_wrong(flags, words):
    assert words in CliRunner().invoke(main, ["ca", TABLE, *flags.split()]).stderr


@pytest.mark.parametrize("plot", ["individuals", "partial", "dendrogram"])
def test_no_picture_shows_people_who_are_withheld(plot, tmp_path):
    records, path = survey(), tmp_path / "picture.svg"
    options = {"groups": {"one": ["A", "B"], "two": ["C", "D"]}}
    job = chimap.Job(records, "mfa", options, {"n_clusters": 2}, {"plot": plot}, [path], individuals=False)
    with pytest.raises(chimap.InputError, match="shows single rows"):
        chimap.run(job)
    assert not path.exists()

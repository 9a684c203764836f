"""Every analysis from every kind of file, and the choices that stand for the library's questions."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import counts, survey

import chimap
from chimap.app.actions import perform
from chimap.app.fields import KINDS
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
EXAMPLES = Path(__file__).parents[2] / "examples"


def updated(path, settings=None, **change):
    answer = json.loads(json.dumps(perform("update", settings or {}, {"file": Path(path).absolute()}, change)))
    for own in [*answer.get("problems", []), *answer.get("notes", [])]:
        assert not re.search(r"unexpectedly|\w_\w|--\w|\b[Ss]et \w+ to", own["words"]), own
    return answer


@pytest.mark.parametrize("name", ["holidays.xlsx", "survey.csv", "tracker.csv", "travellers.csv"])
@pytest.mark.parametrize("kind", KINDS)
def test_any_analysis_gives_a_map_whose_command_runs_or_a_way_forward(name, kind):
    shutil.copy(EXAMPLES / name, name)
    answer = updated(name, updated(name)["settings"], kind=kind)
    assert "fields" in perform("sheet", answer["settings"], {"file": Path(name).absolute()})
    if "problems" in answer:
        assert all(own["choices"] for own in answer["problems"])
    else:
        assert (
            CliRunner().invoke(main, shlex.split(answer["code"]["command"].partition(" --output")[0])[1:]).exit_code
            == 0
        )


@pytest.mark.parametrize(
    ("content", "label", "wanted"),
    [
        ("p,a,b,c\nx,9,2,4\ny,3,8,1\nz,2,2,9\nTotal,14,12,14\n", "Analyse every line", "4 rows"),
        ("p,a,b,c\nx,9,2,4\ny,3,8,1\nz,2,2,9\nz,1,1,1\nw,5,1,1\n", "Leave out 'z'", "3 rows"),
        (survey().replace({"A": {"a": "NA"}}).to_csv(index=False), "It is an answer", "12 active categories"),
        (survey().replace({"A": {"a": None}}).to_csv(index=False), "Leave those people out", "11 active categories"),
    ],
)
def test_a_choice_does_what_it_says(content, label, wanted):
    Path("f.csv").write_text(content)
    answer = updated("f.csv", {"kind": "table"} if content.startswith("p,") else None)
    choices = [choice for own in [*answer.get("problems", []), *answer.get("notes", [])] for choice in own["choices"]]
    (change,) = (own["change"] for own in choices if own.get("label") == label)
    assert wanted in updated("f.csv", answer["settings"], **change)["about"]


def test_one_line_comes_back_and_the_other_totals_stay_out():
    table = counts(5, 4, mean=90)
    table = table.assign(Total=table.sum(axis=1))
    table.loc["Total"] = table.sum()
    table.to_csv("f.csv")
    answer = updated("f.csv", updated("f.csv")["settings"], columns=["Total"], role="active")
    assert "5 rows by 5 columns" in answer["about"]


def test_a_row_of_no_answers_can_be_set_aside_from_its_note():
    table = counts(8, 6, strength=0.1, mean=200)
    table.loc["None of these"] = [20, 30, 700, 20, 40, 10]
    table.to_csv("f.csv")
    answer = updated("f.csv")
    (note,) = answer["notes"]
    options = [updated("f.csv", answer["settings"], **own["change"])["settings"]["options"] for own in note["choices"]]
    assert options == [{"supplementary_rows": ["None of these"]}, {"exclude_rows": ["None of these"]}]


def test_settings_that_name_what_next_months_file_lacks_can_go_on():
    counts(5, 4).to_csv("f.csv")
    settings = {"kind": "table", "options": {"exclude_rows": ["gone", "r0"]}, "view": {"colors": {"rows: lost": "red"}}}
    answer = updated("f.csv", settings)
    answer = updated("f.csv", answer["settings"], **answer["problems"][0]["choices"][-1]["change"])
    assert answer["settings"]["options"] == {"exclude_rows": ["r0"]}
    assert (answer["settings"]["view"], answer["about"][:6]) == ({}, "4 rows")


def test_a_segment_keeps_its_name_through_a_flip_and_loses_it_when_found_anew():
    def members(answer):
        found = chimap.ca("t.csv").flip(*answer["settings"]["view"].get("flip", [])).cluster(3).labels
        (key,) = answer["settings"]["view"]["rename"]
        return set(found.index[found == int(key[-1])])

    counts(9, 6).to_csv("t.csv")
    first = updated(
        Path("t.csv"), updated(Path("t.csv"))["settings"], set={"findings.cluster": "rows", "findings.n_clusters": 3}
    )
    first = updated(Path("t.csv"), first["settings"], set={"view.rename": {"Cluster: 1": "Premium"}})
    assert members(updated(Path("t.csv"), first["settings"], set={"view.flip": [1]})) == members(first)
    assert "rename" not in updated(Path("t.csv"), first["settings"], set={"findings.n_clusters": 4})["settings"]["view"]


def test_what_was_finished_by_hand_stays_true_after_a_change():
    counts(9, 6).to_csv("t.csv")
    view = {
        "hide": ["Rows"],
        "axis_titles": ["Price", "{usual}"],
        "rename": {f"rows: r{at}": f"Ours {at}" for at in range(9)},
    }
    first = updated(
        Path("t.csv"), updated(Path("t.csv"))["settings"], set={f"view.{name}": own for name, own in view.items()}
    )
    assert "Ours" in first["told"]["finding"]
    found = updated(Path("t.csv"), first["settings"], set={"findings.cluster": "rows", "view.rotate": 90})
    assert "hide" not in found["settings"]["view"]
    assert f"({chimap.ca('t.csv').percentages[1]:.1f}%)" in str(found["map"]["planes"][0]["scalings"][0]["axes"][1])
    assert any("your names for its axes" in own["words"] for own in found["notes"])

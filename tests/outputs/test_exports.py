"""The summary, the workbook, JSON and files of scores."""

import json
import pickle
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import pytest
from models import FITS
from numpy.testing import assert_allclose
from support import counts, survey

import chimap
from chimap.render.tables import counts_table
from chimap.render.workbook import write_workbook
from chimap.summary import sheets

TRICKY = ["</script>", "=1+1", "$5 to $10", "東京", "{=A1}", "http://example.org", "007", "-2+3"]
RESULT = chimap.ca(counts(8, 4).set_axis(TRICKY))


@pytest.mark.parametrize("method", FITS)
def test_every_method_exports_strict_json_and_a_sheet_for_each_table(method, tmp_path):
    result = FITS[method]()
    result.to_json(tmp_path / "out.json")
    found = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    assert found["method"] == method
    assert found["eigenvalues"] == result.eigenvalues.tolist()
    assert_allclose(
        pd.DataFrame(found["columns"]["data"], columns=found["columns"]["columns"])["principal_2"],
        result.columns.principal[2],
    )
    result.to_excel(tmp_path / "out.xlsx", individuals=True)
    book = pd.read_excel(tmp_path / "out.xlsx", None, engine="openpyxl")
    assert_allclose(book["eigenvalues"]["eigenvalue"], result.eigenvalues)
    assert method in ("jca", "dca") or np.allclose(book["eigenvalues"]["cumulative"], result.percentages.cumsum())
    assert_allclose(book["rows"]["principal_1"], result.rows.principal[1])
    assert str(pickle.loads(pickle.dumps(result))) == str(result) == pickle.loads(pickle.dumps(result.summary()))


def test_labels_stay_text(tmp_path):
    RESULT.to_excel(tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx")["rows"]["A"][1:]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(label, "s", None) for label in TRICKY]
    assert RESULT.to_dict()["rows"]["index"] == TRICKY
    assert "</script>" not in RESULT._repr_html_()
    assert "&lt;/script&gt;" in RESULT._repr_html_()
    RESULT.write_rows(tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["row"].tolist() == TRICKY
    RESULT.write_rows(tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", dtype=str)["row"].tolist()
    assert written == ["'" + label if label[0] in "=-" else label for label in TRICKY]


def test_the_summary_lines_up_wide_characters_and_drops_control_ones():
    summary = str(chimap.ca(counts(3, 3).set_axis(["東京", "two\nlines", "\x1b[31mred"])))
    lines = summary.partition("Rows (per mille)\n")[2].splitlines()[:4]
    assert len({sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines}) == 1
    assert "\x1b" not in summary


def test_a_long_table_is_cut_to_the_points_that_matter_with_labels_whole():
    table = counts(300, 6).rename(index=lambda label: f"{label} " + "of a very long name " * 4 + "end")
    result = chimap.ca(table)
    grid = next(section for section in result.summary(max_points=5).sections if section.title.startswith("Rows"))
    wanted = (result.rows.contribution[[1, 2]] @ result.eigenvalues[[1, 2]]).nlargest(5).index
    assert {row[0] for row in grid.grid.rows} == set(wanted)
    assert "The 5 of 300" in grid.footnote
    label, _, _, inertia, *_ = grid.grid.rows[0]
    assert int(inertia) == round(1000 * result.rows.inertia[label] / result.total_inertia)
    assert "k=4" in result.summary(dims=(3, 4))


def test_an_export_says_when_it_leaves_rows_out(monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 10)
    found = chimap.mca(survey()).to_dict(individuals=True)
    assert "rows" not in found
    assert "write_rows" in found["notes"][-1]


@pytest.mark.parametrize(
    ("writer", "suffix"), [("to_excel", "xlsx"), ("to_json", "json"), ("save", "chimap"), ("write_rows", "csv")]
)
def test_an_unwritable_path_is_a_clear_error_and_leaves_nothing(writer, suffix, tmp_path):
    (tmp_path / f"folder.{suffix}").mkdir()
    (tmp_path / "file").touch()
    for path in (f"missing/out.{suffix}", f"folder.{suffix}", f"file/out.{suffix}", "x" * 300 + f".{suffix}"):
        with pytest.raises(chimap.InputError, match="Cannot write"):
            getattr(RESULT, writer)(tmp_path / path)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", f"folder.{suffix}"]


def test_the_input_is_never_written_over(tmp_path):
    counts(4, 4).to_csv(tmp_path / "table.csv")
    (tmp_path / "link.csv").symlink_to(tmp_path / "table.csv")
    result = chimap.ca(tmp_path / "table.csv")
    for name in ("table.csv", "link.csv"):
        with pytest.raises(chimap.InputError, match="it is the input"):
            result.write_rows(tmp_path / name)
    assert np.array_equal(pd.read_csv(tmp_path / "table.csv", index_col=0), counts(4, 4))


def test_categorical_labels_are_no_formulas_either(tmp_path):
    table = pd.DataFrame([[5, 1], [2, 7], [3, 3]], pd.CategoricalIndex(["=1+1", "@a", "b"]))
    chimap.ca(table).write_rows(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["row"].tolist() == ["'=1+1", "'@a", "b"]


@pytest.mark.parametrize(("unit", "written"), [(1e-200, "5e-200"), (1e200, "5e+200")])
def test_a_report_shows_cells_of_any_size_as_they_are(unit, written):
    (section,) = counts_table(chimap.ca(unit * np.array([[5, 1], [2, 7]]))._solution)
    assert section.grid.rows[0][1] == written


@pytest.mark.parametrize("engine", ["openpyxl", "calamine"])
@pytest.mark.parametrize(
    ("table", "wanted"),
    [
        (pd.DataFrame({"a": [1.5, np.nan, np.inf], "b": [1, 2, 3]}), [[0, 1.5, 1], [1, "", 2], [2, "", 3]]),
        (pd.DataFrame({"a": [10**15 - 1, 2**62 + 1]}), [[0, 10**15 - 1], [1, "4611686018427387905"]]),
        (pd.DataFrame({"a": [True], "b": [1e-300]}), [[0, "True", 1e-300]]),
        (pd.DataFrame({"a": pd.array([None], "Float64"), "b": [2]}), [[0, "", 2]]),
        (pd.DataFrame({"a": [1, 2]}, [None, np.nan]), [["", 1], ["", 2]]),
        (pd.DataFrame({"a": [1]}, ["<r>A & B</r>"]), [["<r>A & B</r>", 1]]),
        (pd.DataFrame({"a": [1]}, pd.Index(["caf\udce9"], dtype=object)), [["caf?", 1]]),
        (pd.DataFrame({"a": np.zeros(0)}), []),
        (pd.DataFrame(index=["a", "b"]), [["a"], ["b"]]),
    ],
)
def test_a_sheet_reads_back_as_its_table(table, wanted, engine, tmp_path):
    write_workbook(path := tmp_path / "out.xlsx", [("table", table.rename_axis("label"))])
    read = pd.read_excel(path, header=None, dtype=object, na_filter=False, engine=engine)
    assert read.to_numpy().tolist() == [["label", *table.columns], *wanted]

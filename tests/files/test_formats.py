"""Workbooks, typed formats and sparse tables; and files that are not what they should be."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlwt
from scipy import io, sparse

import chimap
from chimap import File, InputError, read_records, read_table
from chimap.files.formats import unused_options
from chimap.records.opening import open_records
from chimap.tables import as_cells

ROWS = [["Brand", 2019, 2020, 2021], ["x", 1, 2, 3], ["y", 4, 5, 7]]
TABLE = pd.DataFrame([[1, 2, 3], [4, 5, 7]], pd.Index(["x", "y"], name="Brand"), ["2019", "2020", "2021"])
RECORDS = [["sex", "answer"], *[["F", "yes"], ["M", "no"], ["F", "no"]] * 3]


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for (row, column), cell in np.ndenumerate(np.array(ROWS, object)):
        sheet.write(row + 1, column + 1, cell)
    book.save(path)


WRITERS = {
    "f.xlsx": TABLE.to_excel,
    "f.ods": TABLE.to_excel,
    "f.xls": write_xls,
    "f.parquet": TABLE.to_parquet,
    "polars.parquet": lambda path: pl.from_pandas(TABLE.reset_index()).write_parquet(path),
    "f.feather": TABLE.reset_index().to_feather,
    "f.csv.gz": TABLE.to_csv,
}


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", WRITERS)
def test_a_table_comes_back_from_each_format(noted, name):
    WRITERS[name](name)
    table, notes = noted(read_table, name)
    pd.testing.assert_frame_equal(table, TABLE)
    assert notes == []


@pytest.mark.parametrize("name", WRITERS)
def test_a_truncated_file_gets_one_message(saved, name):
    WRITERS[name](name)
    content = Path(name).read_bytes()
    with pytest.raises(InputError, match=f"{name} is cut short or damaged"):
        read_table(saved(content[: len(content) // 2], name))


def test_a_pivot_table_away_from_a1_under_a_merged_title(workbook):
    rows = [
        ["Count of id", "Column Labels"],
        ["Row Labels", 2019, 2020, "Grand Total"],
        ["x", 1, None, 1],
        ["y", 4, 5, 9],
        ["Grand Total", 5, 5, 10],
        [],
        ["Source: sales"],
    ]
    table = read_table(workbook((3, 2), lambda sheet: sheet.merge_range("A1:F2", "Sales by year"), Pivot=rows))
    pd.testing.assert_frame_equal(table, pd.DataFrame([[1, 0], [4, 5]], ["x", "y"], ["2019", "2020"]))


@pytest.mark.parametrize(
    ("write", "held"),
    [
        (lambda sheet: sheet.write("AB6", "n/a"), "n/a"),
        (lambda sheet: sheet.write_formula("AB6", "=1/0", None, "#DIV/0!"), "#DIV/0!"),
    ],
)
def test_a_bad_cell_is_named_as_the_spreadsheet_shows_it(workbook, write, held):
    with pytest.raises(InputError, match=rf"Row 'y', column '2020' \(f.xlsx, sheet 'Q1', cell AB6\) holds '{held}'"):
        read_table(workbook((3, 25), write, Q1=ROWS), empty="zero")


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_the_numbers_of_a_workbook_need_no_decimal_mark(workbook, decimal):
    path = workbook(Data=[["", "a", "b"], ["x", 1.234, "2"], ["y", 3, 4]])
    assert read_table(path, decimal=decimal).to_numpy().tolist() == [[1.234, 2], [3, 4]]


def test_sheets_of_remarks_and_hidden_sheets_are_passed_over(workbook, noted):
    path = workbook(finish=lambda sheet: sheet.hide(), About=[["Exported"], ["today"]], Empty=[], Data=ROWS, Old=ROWS)
    table, notes = noted(read_table, path)
    assert (table.shape, notes) == ((2, 3), [])


def test_of_several_sheets_the_one_of_the_right_shape_is_read_with_a_note(workbook, noted):
    table, notes = noted(read_table, workbook(Cases=RECORDS, Table=ROWS))
    assert table.shape == (2, 3)
    assert notes == ["Read f.xlsx, sheet 'Table', and not sheet 'Cases'. Set sheet to choose."]
    assert read_records(workbook(Table=ROWS, Cases=RECORDS)).shape == (9, 2)


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    path = workbook(First=ROWS, Second=[*ROWS, ["z", 1, 1, 9]])
    assert [len(read_table(path, sheet=sheet)) for sheet in ("Second", 1, "2")] == [3, 2, 3]
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        read_table(path, sheet="secnd")
    with pytest.raises(InputError, match="count from 1"):
        read_table(path, sheet=0)


def test_an_answer_merged_down_stands_for_each_line(workbook):
    rows = [["sex", "answer"], [None, "yes"], [None, "no"], ["M", "no"]]
    frame = read_records(workbook(finish=lambda sheet: sheet.merge_range("A2:A3", "F"), Cases=rows))
    assert frame["sex"].tolist() == ["F", "F", "M"]


@pytest.mark.parametrize("kind", ["parquet", "feather"])
def test_typed_records_keep_declared_orders_and_have_text_tidied(kind):
    given = {
        "size": pd.Categorical(["small", "large", "small"], ["small", "medium", "large"], ordered=True),
        "answer": ["Q10", "Q2 ", None],
        "code": [1, None, 3],
    }
    getattr(pd.DataFrame(given), f"to_{kind}")(f"f.{kind}")
    frame = read_records(f"f.{kind}")
    assert frame["size"].dtype == pd.CategoricalDtype(["small", "large"], ordered=True)
    assert frame["answer"].cat.categories.tolist() == ["Q2", "Q10"]
    assert frame["code"].tolist() == [1, pd.NA, 3]


def test_spss_labels_are_in_code_order_and_declared_codes_are_missing(noted):
    given = pd.DataFrame({"view": [3, 1, 2, 9, 4, 5] * 2, "age": [*range(20, 31), 99]}, dtype=float)
    labels = {
        "view": {1: "low", 2: "other", 3: "high", 4: "other", 8: "unused", 9: "refused"},
        "age": {99: "99 or more"},
    }
    pyreadstat.write_sav(given, "f.sav", variable_value_labels=labels, missing_ranges={"view": [9]})
    frame, notes = noted(read_records, "f.sav")
    assert frame["view"].cat.categories.tolist() == ["low", "other (2)", "high", "other (4)", "5"]
    assert frame["view"].cat.codes.tolist() == [2, 0, 1, -1, 3, 4] * 2
    assert frame["age"].tolist() == given["age"].tolist()
    assert notes == ["Read the codes that f.sav declares missing as missing."]


def test_stata_labels_and_missing_codes():
    given = pd.DataFrame({"view": np.array([2, 1, "a", 2], object), "town": ["x", "y", "", "x"]})
    labels = {"view": {1: "low", 2: "high", "a": "refused"}}
    pyreadstat.write_dta(given, "f.dta", variable_value_labels=labels, missing_user_values={"view": ["a"]})
    frame = read_records("f.dta")
    assert frame["view"].cat.categories.tolist() == ["low", "high"]
    assert frame.isna().to_numpy().tolist() == [[False] * 2, [False] * 2, [True] * 2, [False] * 2]


def test_a_missing_extra_names_the_install_command(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r'pip install "chimap\[spss\]"'):
        read_records(saved(b"$FL2@(#) SPSS", "f.sav"))


@pytest.mark.parametrize("name", ["f.mtx", "f.mtx.gz", "f.npz"])
def test_sparse_tables_stay_sparse(saved, name):
    given = sparse.csr_array([[1, 0, 3], [0, 5, 7]])
    io.mmwrite("f.mtx", given)
    saved(gzip.compress(Path("f.mtx").read_bytes()), "f.mtx.gz")
    sparse.save_npz("f.npz", given)
    assert (as_cells(File(name)).values != given).nnz == 0
    np.testing.assert_allclose(chimap.ca(name).eigenvalues, chimap.ca(given).eigenvalues)
    with pytest.raises(InputError, match="a table and not records"):
        read_records(name)


def test_an_npz_of_other_arrays_is_refused():
    np.savez("f.npz", np.eye(2))
    with pytest.raises(InputError, match="save_npz"):
        read_table("f.npz")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "f.xlsx", "f.xlsx is empty"),
        (b"\xef\xbb\xbf\r\n", "f.csv", "f.csv is empty"),
        (b",a,b\nx,1,2\n", "f.xls", "named as a workbook, but it is a text file. Rename it to end in .csv"),
        (b"PAR1\x15\x04", "f.csv", "named as a text file, but it is a Parquet file"),
        (b"<!DOCTYPE html><table>", "f.xls", "holds a web page"),
        (b'[{"a": 1}]', "f.json", "holds JSON"),
        (bytes(range(256)), "f.csv", "holds binary data"),
        (gzip.compress(b"PAR1\x15\x04", mtime=0), "f.parquet.gz", "Unpack it first"),
    ],
)
def test_a_file_that_is_not_what_it_should_be(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name))


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("none.csv", {}, "There is no file none.csv"),
        (".", {}, "is a folder"),
        ("f.csv", {"sheet": "a"}, "sheet would have no effect"),
        ("f.csv", {"encoding": "klingon"}, "There is no encoding 'klingon'"),
        ("f.csv", {"delimiter": ";;"}, "delimiter cannot be"),
        ("f.csv", {"decimal": ";"}, "decimal cannot be"),
        ("f.csv", {"empty": 0}, "empty cannot be"),
    ],
)
def test_a_senseless_path_or_option(saved, path, options, message):
    saved(TABLE.to_csv())
    with pytest.raises(InputError, match=message):
        read_table(path, **options)


EVERY_OPTION = {"sheet": 1, "encoding": "utf-8", "delimiter": ",", "decimal": ".", "empty": "zero", "case": "merge"}


@pytest.mark.parametrize("records", [False, True])
@pytest.mark.parametrize(
    ("name", "unused"),
    [
        ("f.csv.gz", "sheet"),
        ("f.xlsx", "encoding delimiter"),
        ("f.parquet", "sheet encoding delimiter"),
        ("f.feather", "sheet encoding delimiter"),
        ("f.dta", "sheet delimiter"),
        ("f.npz", "sheet encoding delimiter decimal empty case"),
    ],
)
def test_an_option_is_refused_just_where_it_can_have_no_effect(saved, name, unused, records):
    others = {
        "f.dta": lambda path: pyreadstat.write_dta(TABLE.add_prefix("in").reset_index(), path),
        "f.npz": lambda path: sparse.save_npz(path, sparse.csr_array(TABLE)),
    }
    (WRITERS | others)[name](name)
    unused = {*unused.split(), "empty" if records else "case"}
    assert set(unused_options(File(name, **EVERY_OPTION), records=records)) == unused
    assert unused_options(File(name), records=records) == []
    load = open_records if records else as_cells
    for option, value in EVERY_OPTION.items():
        if option in unused:
            with pytest.raises(InputError, match=f"^{option} would have no effect on {name}"):
                load(File(name, **{option: value}))
        else:
            load(File(name, **{option: value}))


@pytest.mark.parametrize("path", ["*.csv", "."])
def test_a_glob_or_folder_may_hold_any_format(path):
    assert unused_options(File(path, **EVERY_OPTION), records=True) == ["empty"]
    assert unused_options(File(path, **EVERY_OPTION), records=False) == ["case"]


@pytest.mark.parametrize(("name", "write"), [("f.sav", pyreadstat.write_sav), ("f.dta", pyreadstat.write_dta)])
def test_encoding_overrides_the_one_that_spss_or_stata_declares(saved, name, write):
    write(pd.DataFrame({"town": ["Plzen", "Brno"]}), name)
    saved(Path(name).read_bytes().replace(b"Plzen", "Plzeň".encode("cp1250")), name)
    assert read_records(name, encoding="windows-1250")["town"].tolist() == ["Plzeň", "Brno"]
    assert read_records(name, encoding="latin_1")["town"].tolist() == ["Plzeò", "Brno"]
    for unknown in ("klingon", "punycode"):
        with pytest.raises(InputError, match=f"There is no encoding '{unknown}'"):
            read_records(name, encoding=unknown)

"""A table as people save it is the same as a clean one."""

import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest

import chimap
from chimap import File, InputError, ca, read_table
from chimap.files.formats import format_of
from chimap.tables import as_cells

CLEAN = ",Brown,Blue,Green\nBlack,1268,20,5\nLight red,26,17,14\nBlond,7,94,16\n"
COUNTS = [[1268, 20, 5], [26, 17, 14], [7, 94, 16]]
PADDED = "Hair by eye,,,\n,,,\n" + CLEAN + ",,,\nSource: Snee (1974),,,\nProvisional,,,\n"
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "double spacing": CLEAN.replace("\n", "\r\r\n"),
    "named corner": "Hair" + CLEAN,
    "short header": CLEAN[1:],
    "write.table": '"Brown" "Blue" "Green"\n"Black" 1268 20 5\n"Light red" 26 17 14\n"Blond" 7 94 16\n',
    "aligned": "Hair colour   Brown   Blue   Green\n" + "-" * 34 + "\n"
    "Black   1268  20   5\nLight red   26   17   14\nBlond    7    94   16\n",
    "aligned, titled": "Hair by eye colour\n\n    Brown  Blue  Green\nBlack  1268  20  5\nLight red  26  17  14\n"
    "Blond  7  94  16\n\nSource: Snee, 1974\n",
    "R's matrix": "          Brown Blue Green\nBlack      1268   20     5\n"
    "Light red    26   17    14\nBlond         7   94    16\n",
    "spaces around cells": CLEAN.replace(",", " , "),
    "spaces before quotes": '"", "Brown", "Blue", "Green"\n"Black", 1268, 20, 5\n'
    '"Light red", 26, 17, 14\n"Blond", 7, 94, 16\n',
    "no-break spaces": CLEAN.replace("Light red", "Light\u00a0red\u00a0"),
    "line break in a label": CLEAN.replace("Light red", '"Light\nred"'),
    "quoted thousands": CLEAN.replace("1268", '"1,268"'),
    "spaced thousands": CLEAN.replace(",", ";").replace("1268", "1\u202f268"),
    "Swiss thousands": CLEAN.replace(",", ";").replace("1268", "1'268"),
    "German thousands": CLEAN.replace(",", ";").replace("1268", "1.268,0"),
    "whole numbers with points": CLEAN.replace("20", "20.0"),
    "titles and footnotes": "Hair by eye\n\n" + CLEAN + "\nSource: Snee (1974)\n* Provisional\n",
    "titles with commas": "Hair, eyes, 1974\n" + CLEAN + "Source: Snee, 1974, page 9, table 1\n",
    "semicolons, commas in titles": "Hair, eyes, and more, 1974\n" + CLEAN.replace(",", ";") + "Note: a, b, c\n",
    "padded titles and footnotes": PADDED,
    "details above": "Exported:,2024-01-02\nWave:,3\n" + CLEAN,
    "details set apart": "Wave,3,Country,UK\nUser,Ann,,\n,,,\n" + CLEAN,
    "Markdown": CLEAN.replace(",", " | ").replace("Green\n", "Green\n---|---:|---|---\n"),
    "comments": "# Exported today\n# by me\n" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\nLight", "\n\n   \n,,,\nLight") + "\n\n",
    "blank columns": ",,Brown,,Blue,Green,\n,Black,1268,,20,5,\n,Light red,26,,17,14,\n,Blond,7,,94,16,\n",
    "delimiter after data only": CLEAN.replace("\n", ",\n").replace("Green,", "Green"),
    "groups above the header": ",Dark,Light,\n" + CLEAN,
}


def assert_clean(table):
    assert table.to_numpy().tolist() == COUNTS
    assert set(table.dtypes) == {np.dtype("int64")}
    assert (table.index.tolist(), table.columns.tolist()) == (
        ["Black", "Light red", "Blond"],
        ["Brown", "Blue", "Green"],
    )


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_table_and_no_note(saved, noted, form):
    table, notes = noted(read_table, saved(FORMS[form]))
    assert_clean(table)
    assert notes == []


def test_gzip(saved):
    assert_clean(read_table(saved(gzip.compress(PADDED.encode()), "f.csv.gz")))


def test_standard_input_can_be_asked_its_format_and_then_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PADDED.encode())))
    assert format_of(File("-")) == "text"
    assert_clean(read_table("-"))


def test_an_analysis_takes_a_path(saved):
    assert chimap.ca(saved(PADDED)).eigenvalues.tolist() == chimap.ca(COUNTS).eigenvalues.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_and_the_note_on_a_guess(saved, noted, encoding):
    table, notes = noted(read_table, saved("Café;£5;España\nThé;1;2\nGröße;3;5\n", encoding=encoding))
    assert [table.index.name, *table.columns, *table.index] == ["Café", "£5", "España", "Thé", "Größe"]
    assert ["Windows-1252" in note for note in notes] == ([True] if encoding == "cp1252" else [])


def test_a_given_encoding_is_used_and_checked(saved, noted):
    path = saved(",a,b\nx,1,2\nŁódź,3,5\n", encoding="cp1250")
    table, notes = noted(read_table, path, encoding="cp1250")
    assert (table.index[1], notes) == ("Łódź", [])
    with pytest.raises(InputError, match="line 3 holds a byte that is not utf-8"):
        read_table(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        (";a;b\nx;1,5;2\ny;3;4,25\n", {}, [1.5, 2, 3, 4.25]),
        (',a,b\nx,"1,5",2\ny,3,"4,250"\n', {}, [1.5, 2, 3, 4.25]),
        ("   a    b\nx  1,5  2,5\ny  3,5  4,25\n", {}, [1.5, 2.5, 3.5, 4.25]),
        ("   a      b\nx  1,500  2\ny  3,500  4,250,000\n", {}, [1500, 2, 3500, 4250000]),
        (";a;b\nx;1.234;2,5\ny;3;4\n", {}, [1234, 2.5, 3, 4]),
        (";a;b\nx;1.234;0.125\ny;3;4\n", {}, [1.234, 0.125, 3, 4]),
        (",a,b\nx,1.234,2\ny,3,4\n", {}, [1.234, 2, 3, 4]),
        ("\ta\tb\nx\t1.234\t2.000\ny\t3.100\t4.000\n", {}, [1.234, 2, 3.1, 4]),
        (";a;b\nx;1.234;2\ny;3;4\n", {"decimal": ","}, [1234, 2, 3, 4]),
        (";a;b\nx;1.234;2\ny;3;4\n", {"decimal": "."}, [1.234, 2, 3, 4]),
        (";a;b\nx;1.234;2\ny;3;4\nTotal;1.237;6\n", {}, [1234, 2, 3, 4]),
        (";a;b\nx;12,5 %;20%\ny;3%;4%\n", {}, [12.5, 20, 3, 4]),
        (',a,b\nx,"12,34,567",2e3\ny,3,4\n', {}, [1234567, 2000, 3, 4]),
        (":a:b\nx:1:2\ny:3:4\n", {"delimiter": ":"}, [1, 2, 3, 4]),
    ],
)
def test_numerals(saved, text, options, values):
    assert read_table(saved(text), **options).to_numpy().ravel().tolist() == values


@pytest.mark.parametrize("text", [";a;b\nx;3;1.234\ny;3;4\n", "\ta\tb\nx\t3\t1,234\ny\t3\t4\n"])
def test_a_numeral_with_two_readings_is_refused(saved, text):
    with pytest.raises(InputError, match=r"f.csv, line 2, column 3\) holds '1.234'.*Set decimal"):
        read_table(saved(text))


def test_percentages_among_counts_are_noted(saved, noted):
    assert "percentages" in noted(read_table, saved(",a,b\nx,10,30\nx %,25%,75%\n"))[1][0]


@pytest.mark.parametrize(
    "text",
    [
        "           Eye\nHair        Blue Green\n  Black       20     5\n  Light red   17    14\n",
        "Eye        Blue  Green\nHair\nBlack        20      5\nLight red    17     14\n",
        "Count of id,Eye,,\nHair,Blue,Green,Grand Total\nBlack,20,5,25\nLight red,17,14,31\nGrand Total,37,19,56\n",
        "Hair * Eye,,,,\nCount,,,,\n,,Eye,,Total\n,,Blue,Green,\n"
        "Hair,Black,20,5,25\n,Light red,17,14,31\nTotal,,37,19,56\n",
        "Hair \\ Eye,Blue,Green\nBlack,20,5\nLight red,17,14\n",
    ],
    ids=["R", "pandas", "pivot", "SPSS", "corner"],
)
def test_both_variables_are_named_where_the_file_names_them(saved, text):
    expected = pd.DataFrame([[20, 5], [17, 14]], ["Black", "Light red"], ["Blue", "Green"])
    pd.testing.assert_frame_equal(read_table(saved(text)), expected.rename_axis(index="Hair", columns="Eye"))


def test_groups_tell_repeated_labels_apart(saved):
    table = read_table(saved(",Men,,Women,\n,yes,no,yes,no\nx,1,2,3,4\ny,5,6,7,9\n"))
    assert table.columns.tolist() == ["Men: yes", "Men: no", "Women: yes", "Women: no"]


@pytest.mark.parametrize(
    ("text", "rows", "columns"),
    [
        (",30,10,20\n7,1,2,3\n5,4,5,7\n", ["7", "5"], ["30", "10", "20"]),
        ("Brand,2019,2021,2024\nx,1,2,3\ny,4,5,7\n", ["x", "y"], ["2019", "2021", "2024"]),
        ("Rating,a,b\n1,9,2\n2,4,5\n3,1,1\n", ["1", "2", "3"], ["a", "b"]),
        ("Store id,a,b\n1043,9,2\n877,4,5\n", ["1043", "877"], ["a", "b"]),
        ("Area,a,b\n09,9,2\n01,4,5\n", ["09", "01"], ["a", "b"]),
        (",a,b\nSource: TV,9,2\nSource: radio,4,5\n", ["Source: TV", "Source: radio"], ["a", "b"]),
        (",NA,None\nnull,9,2\nnan,4,5\n", ["null", "nan"], ["NA", "None"]),
    ],
)
def test_labels_that_look_like_something_else(saved, noted, text, rows, columns):
    table, notes = noted(read_table, saved(text))
    assert (table.index.tolist(), table.columns.tolist(), notes) == (rows, columns, [])


def test_rising_numbers_are_labels_with_a_note(saved, noted):
    table, notes = noted(read_table, saved("Dose,a,b\n5,9,2\n10,4,5\n50,1,1\n"))
    assert table.shape == (3, 2)
    assert "Took column 'Dose' for row labels" in notes[0]


def test_empty_cells_are_zeros_where_totals_confirm_it(saved):
    text = ",a,b,c\nx,1,,3\ny,-,5,7\nTotal,1,5,10\n"
    assert read_table(saved(text)).to_numpy().tolist() == [[1, 0, 3], [0, 5, 7]]
    with pytest.raises(
        InputError, match=r"Row 'x', column 'b' \(f.csv, line 2, column 3\) is empty.*empty to \"zero\""
    ):
        chimap.ca(saved(text.replace("Total,1,5", "Total,1,8")))


def test_empty_cells_are_zeros_on_request(saved):
    path = saved(",a,b\nx,1,\ny,2,5\n")
    assert np.isnan(read_table(path).iloc[0, 1])
    assert read_table(path, empty="zero").to_numpy().tolist() == [[1, 0], [2, 5]]


def test_a_heading_within_the_table_is_left_out_with_a_note(saved, noted):
    table, notes = noted(read_table, saved(CLEAN.replace("Light", "Fair shades,,,\nLight")))
    assert_clean(table)
    assert notes == ["Left out row 'Fair shades', with nothing filled in."]


def test_a_place_counts_titles_blank_lines_and_line_breaks_in_cells(saved):
    cells = as_cells(File(saved('Title\n\n,,a,b\n,"two\nlines",1,2\n\n,y,3,4\n')))
    assert cells.where(1, 1) == "f.csv, line 7, column 4"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            PADDED.replace("17", "about 17"),
            r"Row 'Light red', column 'Blue' \(f.csv, line 5, column 3\) holds 'about 17'",
        ),
        (CLEAN.replace("17", "−17"), r"line 3, column 3\) holds -17"),
        (CLEAN.replace("17", "inf"), r"line 3, column 3\) holds inf"),
        (";a;b\nx;1,5;2,5\ny;3.5;4\n", "holds '3.5', which is not a number with \",\" as the decimal mark"),
        (CLEAN[:-7], "line 4 has 2 cells where 4 are expected"),
        (CLEAN.replace("Light red", "Red, light"), "line 3 has 5 cells where 4 are expected. Put quotes"),
        (CLEAN.replace(",14", ',"14'), "line 3 opens a quote that is never closed"),
        (CLEAN.replace("Blond", "Black"), "'Black' labels more than one"),
        (CLEAN.replace("Light red", ""), r"A row has no label \(f.csv, line 3, column 1\)"),
        (CLEAN.replace("Blue", ""), r"A column has no label above it \(f.csv, line 2, column 3\)"),
        ("Brown,Blue,Green\n68,20,5\n119,84,29\n26,17,14\n", "'Brown', holds '68'.*labels=False"),
        ("Black,68,20,5\nRed,26,17,14\nBlond,7,94,16\n", "look like counts and not a header"),
        ("68,20,5\n26,17,14\n7,94,16\n", "look like counts and not a header"),
        (
            ",a,b,Remarks\nx,1,2,seen\ny,3,4,seen\n",
            r"'Remarks' holds text \(f.csv, line 2, column 4\).*exclude_columns",
        ),
        (CLEAN + "Q4: price,12", "line 5 has 2 cells"),
        ("    a  b  c\nx   1     3\ny   3  5  6\nz   3  5  7\n", "line 2 has 3 cells where 4"),
        ("d,w,n\n1,5,2\n2,6,1\n3,5,1\n3,6,4\n4,7,1\n", "--row d --column w --counts n$"),
        (CLEAN + "\nSex,u,v,w\nF,1,2,3\nM,4,5,7\n", "holds 2 tables"),
        (",a,b\n", "no lines of data"),
        ("a:b\nx:1\ny:2\n", "only one column.*set delimiter"),
        ("Hair,Eye,Freq\nx,a,1\nx,b,2\ny,a,3\ny,b,3\n", "chimap ca f.csv --row Hair --column Eye --counts Freq$"),
        ("doc,word,uses\n1,1,7\n1,2,2\n2,1,3\n2,2,3\n", "chimap ca f.csv --row doc --column word --counts uses$"),
        ("id,Hair,Eye colour\n1,x,a\n2,x,b\n3,y,a\n4,x,a\n", 'chimap ca f.csv --row Hair --column "Eye colour"$'),
        ("id,A,B,C\n1,x,a,u\n2,x,b,u\n3,y,a,v\n4,x,a,u\n", "inspect gives the command"),
        ("A,B,C\n1,2,1\n1,2,1\n2,1,1\n2,2,3\n1,1,2\n", "--row A --column B"),
    ],
)
def test_an_error_names_the_culprit(saved, text, message):
    with pytest.raises(InputError, match=message):
        chimap.ca(saved(text))


def test_numbered_lines_of_small_codes_are_noted(saved, noted):
    lines = "".join(f"{at},{at % 3 + 1},{at % 5 + 1}\n" for at in range(40))
    assert "answer codes" in noted(ca, saved("id,A,B\n" + lines))[1][0]

"""Records from text, whole and streamed."""

import gzip

import numpy as np
import pandas as pd
import pytest

import chimap
from chimap import File, InputError, read_records, read_table
from chimap.files import text
from chimap.files.records import text_batches, text_names
from chimap.records.opening import open_records
from chimap.records.survey import Roles

CLEAN = "sex,answer,age\nF,yes,31\nM,no,45\nF,not sure,27\nM,yes,\n"
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "titles and footnotes": "Survey of 2024\n\n" + CLEAN + "\nSource: a panel, weighted\nProvisional\n",
    "padded titles and footnotes": "Survey,,\n,,\n" + CLEAN + ",,\nProvisional,,\n",
    "title with as many commas": "Survey, wave 2, 2024\n\n" + CLEAN,
    "groups above the header": "Person,Opinion,\n" + CLEAN,
    "blank lines and columns": CLEAN.replace("\n", ",,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header repeated": CLEAN.replace("F,not", "sex,answer,age\nF,not"),
    "Qualtrics": CLEAN.replace("age\n", "age\nSex?,Do you?,Age?\n" + ",".join(['"{""ImportId"":""Q""}"'] * 3) + "\n"),
    "details set apart": "Exported,2024-01-02,by Ann\n\n" + CLEAN,
    "CR": CLEAN.replace("\n", "\r"),
}


def column(saved, cells, **options):
    return read_records(saved("a;b\n" + "".join(f"{cell};x\n" for cell in cells)), **options)["a"]


def streamed(path, columns, numbers=(), **options):
    records = open_records(File(path + "*", **options))
    chunks = list(records.chunks(Roles(tuple(columns), numeric=tuple(numbers))))
    texts = {name: [cell for own in chunks for cell in own.batch.data[name].to_pylist()] for name in columns}
    return texts | {
        name: [cell if cell == cell else None for own in chunks for cell in own[name].numbers()] for name in numbers
    }


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 5600)
    monkeypatch.setattr(text, "PIECE", 500)


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_records_whole_and_streamed(saved, noted, form):
    expected = {
        "sex": pd.Categorical(list("FMFM")),
        "answer": pd.Categorical(["yes", "no", "not sure", "yes"]),
        "age": pd.array([31, 45, 27, None], "Int64"),
    }
    frame, notes = noted(read_records, path := saved(FORMS[form]))
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected))
    assert notes == []
    assert text_names(File(path)) == list(expected)
    assert streamed(path, ["sex"], ["age"])["age"] == [31, 45, 27, None]


@pytest.mark.parametrize(
    ("cells", "values", "kind"),
    [
        (["1", "2", "-3"], [1, 2, -3], "int64"),
        (["1.0", "2.0", "3"], [1, 2, 3], "int64"),
        (["1,5", "2", "1.000,25"], [1.5, 2, 1000.25], "float64"),
        (["01", "1", "2"], ["01", "1", "2"], "category"),
        (['"NA"', "None", "null"], ["NA", "None", "null"], "category"),
        (["1", "2", '"NA"'], ["1", "2", "NA"], "category"),
        (["１", "２０", "３.５"], [1, 20, 3.5], "float64"),
        (["0,5", "0.25", "2"], [0.5, 0.25, 2], "float64"),
        (["1", "2", "inf"], ["1", "2", "inf"], "category"),
        (["9" * 20, "9" * 19 + "8"], ["9" * 20, "9" * 19 + "8"], "category"),
        ([2**60, 2**60 + 1], [2**60, 2**60 + 1], "int64"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 5])
def test_numerals_become_numbers_and_codes_stay_text(saved, cells, values, kind, repeats):
    found = column(saved, cells * repeats)
    assert (found.tolist(), str(found.dtype)) == (values * repeats, kind)


def test_levels_are_in_natural_order(saved):
    assert column(saved, ["Q10", "Q2", "", "Q1"]).cat.categories.tolist() == ["Q1", "Q2", "Q10"]


def test_na_among_measurements_is_missing_with_a_note(saved, noted):
    found, notes = noted(column, saved, ["1.5", "NA", "2.25"])
    np.testing.assert_array_equal(found, [1.5, np.nan, 2.25])
    assert notes == ["Read 'NA' in column 'a' as missing. If it is an answer, set na=[]."]


def test_a_word_among_measurements_is_noted_with_its_place(saved, noted):
    found, notes = noted(column, saved, [*(f"{at}.5" for at in range(20)), "about 7"])
    assert found.dtype == "category"
    assert "holds 'about 7' (f.csv, line 22, column 1)" in notes[0]
    assert noted(column, saved, [*range(12), "12+"])[1] == []


def test_curly_and_straight_apostrophes_are_one(saved):
    assert column(saved, ["McD's", "McD’s", "McD's"]).tolist() == ["McD's"] * 3


def test_a_numeral_with_two_readings_is_settled_by_another_column_or_refused(saved):
    assert read_records(saved("a;b\n1.200;0,5\n300;2\n"))["a"].tolist() == [1200, 300]
    with pytest.raises(InputError, match=r"line 3, column 1\) holds '1\.200'.*Set decimal"):
        column(saved, ["300", "1.200"])


def test_spacing_and_ordinary_case_are_merged_with_a_note(saved, noted):
    found, notes = noted(column, saved, ["Yes", "yes", "YES ", "Yes", "not  sure", "not sure", "e\u0301", "é"])
    assert found.tolist() == ["Yes"] * 4 + ["not sure"] * 2 + ["é"] * 2
    assert len(notes) == 1
    assert "'YES '" in notes[0]


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa"], ["AaBb", "aabb", "other"]])
def test_case_that_may_carry_meaning_offers_both_readings(saved, cells):
    with pytest.raises(InputError, match=r'"keep".*"merge"'):
        column(saved, cells)
    assert column(saved, cells, case="keep").tolist() == cells
    assert column(saved, cells, case="merge")[:2].nunique() == 1


@pytest.mark.parametrize(
    "content", [",a,b\nr1,x,1\nr2,y,2\n", "a,b\nr1,x,1\nr2,y,2\n", '"a" "b"\n"r1" "x" 1\n"r2" "y" 2\n']
)
def test_a_first_column_without_a_name_labels_the_lines(saved, content):
    frame = read_records(path := saved(content))
    assert (frame.index.tolist(), frame.columns.tolist()) == (["r1", "r2"], ["a", "b"])
    (batch,) = text_batches(File(path))
    assert batch.data[batch.label_column].to_pylist() == ["r1", "r2"]


def test_a_named_column_can_label_the_lines(saved):
    assert read_records(saved("who,a\nAnn,x\nBo,y\n"), row_labels="who").index.tolist() == ["Ann", "Bo"]


def test_blank_and_repeated_names(saved, noted):
    frame, notes = noted(read_records, saved("a,,c\nx,u,1\nx,v,2\ny,u,3\n"))
    assert (frame.shape, frame.columns[1]) == ((3, 3), "column 2")
    assert "'column 2'" in notes[0]
    frame, (note,) = noted(read_records, saved("a,b,a\nx,u,1\ny,v,2\n"))
    assert frame.columns.tolist() == ["a", "b", "a (column 3)"] and "'a (column 3)'" in note
    assert read_records(saved(",b\nx,u\nx,v\n")).columns.tolist() == ["column 1", "b"]
    with pytest.raises(InputError, match="has no name, yet its values repeat"):
        read_records(saved("a,b\nx,u,1\nx,v,2\n"))


def test_a_last_case_that_answered_little_is_no_footnote(saved):
    answer = "I agree with all of this"
    assert read_records(saved(f"a,b,c\n{answer},u,1\nno,v,2\n{answer},,\n"))["a"].tolist() == [answer, "no", answer]
    assert len(read_records(saved("id,b,c\nr1,u,1\nr2,v,2\nr3,,\n"))) == 3


def test_answers_that_are_also_column_names_are_no_second_header(saved):
    assert len(read_records(saved("a,b\na,b\nb,a\na,a\n"))) == 3


def test_a_single_column_is_not_split_at_its_spaces(saved):
    assert read_records(saved("my view\nnot sure\nvery good\n"))["my view"].tolist() == ["not sure", "very good"]


def test_an_empty_row_is_a_case_only_where_every_question_has_gaps(saved, noted):
    assert len(read_records(saved("a,b\nx,\n,\n\n,u\ny,v\n"))) == 4
    frame, notes = noted(read_records, saved("a,b\nx,u\n,\ny,v\n"))
    assert (len(frame), len(notes)) == (2, 1)


def test_a_long_table_loses_its_total(saved, noted):
    path = saved("Hair,Eye,n\nx,a,1\nx,b,2\ny,a,3\ny,b,5\nTotal,,11\n")
    table, notes = noted(read_table, path, row="Hair", column="Eye", counts="n")
    assert table.to_numpy().tolist() == [[1, 2], [3, 5]]
    assert "Left out the line 'Total' (f.csv, line 6, column 1)" in notes[0]


def test_a_long_table_with_many_labels_is_sparse(saved):
    lines = "".join(f"d{at},w{at * 7 % 4001},{at % 3 + 1}\n" for at in range(4000))
    table = read_table(saved("document,word,count\n" + lines), row="document", column="word", counts="count")
    assert (table.shape, table.sparse.to_coo().nnz, table.loc["d2", "w14"]) == ((4000, 4000), 4000, 3)


LONG = ["Title", "", "a;b;w", *(f'{at % 7:02};"two\nlines {at % 3}";{at},5' for at in range(1500))]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_batches_hold_every_line_and_know_their_places(saved, small_blocks, pack):
    content = pack("\n".join([*LONG, "", "Source: a panel"]).encode())
    batches = list(text_batches(File(path := saved(content))))
    assert len(batches) > 4
    assert sum(batch.size for batch in batches) == len(content)
    found, whole = streamed(path, ["a"], ["w"]), open_records(path).held.batch
    assert found["w"] == read_records(path)["w"].tolist() == [at + 0.5 for at in range(1500)]
    assert found["a"] == read_records(path)["a"].tolist()
    assert batches[-1].where(len(batches[-1].data) - 1, "w") == whole.where(1499, "w") == "f.csv, line 3002, column 3"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"01;x", "f.csv, line 2004 has 2 cells"),
        (b"Note: no data", "f.csv, line 2004 has 1 cell "),
        (b"01;x;1;9", "f.csv, line 2004 has 4 cells"),
        (b"01;caf\xe9;1", "f.csv, line 2004 holds a byte that is not utf-8. Set encoding"),
        (b"01;x;many", r"Column 'w' \(.*f.csv, line 2004, column 3\) holds 'many'"),
    ],
)
def test_a_bad_line_in_a_stream_is_named(saved, small_blocks, line, message):
    lines = [line.encode() for line in LONG]
    with pytest.raises(InputError, match=message):
        streamed(saved(b"\n".join([*lines[:1003], line, *lines[1003:]])), ["a"], ["w"], encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_stream_decodes_across_blocks(saved, small_blocks, encoding):
    path = saved("a,b\r\n" + "ééé€,1\r\n" * 3000, encoding=encoding)
    assert streamed(path, ["a"], encoding=encoding) == streamed(path, ["a"]) == {"a": ["ééé€"] * 3000}


def test_a_long_column_of_identifiers_stays_text_but_one_of_many_words_does_not(saved):
    frame = read_records(saved("id,word\n" + "".join(f"R{at} ,w{at % 30_000}\n" for at in range(100_000))))
    assert not isinstance(frame["id"].dtype, pd.CategoricalDtype)
    assert (frame["id"].iloc[-1], len(frame["word"].cat.categories)) == ("R99999", 30_000)


def answers(count=40):
    return [f"{'xyz'[at % 3]},{'uv'[at % 2]},{at % 5 + 1},{'pq'[at % 7 > 2]}\n" for at in range(count)]


def test_a_first_line_of_answers_is_a_case_unless_the_user_says_otherwise(saved, noted):
    frame, (note,) = noted(read_records, path := saved("".join(answers())))
    assert (frame.shape, frame.columns[0], "header=True" in note) == ((40, 4), "column 1", True)
    assert read_records(path, header=True).shape == (39, 4)
    ticks = "".join(f"{'TV' * (at % 2)},{'Radio' * (at % 3 > 0)},{'Web' * (at % 5 > 0)}\n" for at in range(40))
    assert read_records(saved("TV,Radio,Web\n" + ticks)).columns.tolist() == ["TV", "Radio", "Web"]


def test_a_second_line_of_names_is_no_case(saved, noted):
    frame, (note,) = noted(read_records, saved("a,Rate these,,d\nResponse,Taste,Price,Response\n" + "".join(answers())))
    assert (len(frame), frame.columns.tolist()) == (40, ["a", "Rate these: Taste", "Rate these: Price", "d"])
    assert "header=True" in note


def test_a_header_of_many_lines_in_quotes_is_passed_over_whole(saved):
    wording, keys = ",".join(['"' + "line\n" * 80 + '"'] * 4), ",".join(['"{""ImportId"":""Q""}"'] * 4)
    assert len(read_records(saved(f"a,b,c,d\n{wording}\n{keys}\n" + "".join(answers())))) == 40


@pytest.mark.parametrize("below", ["\nfirst,12,9,14\nsecond,18,21,16\n", ",,,\nMean,,2.93,\nCount,40,40,40\n"])
def test_figures_below_the_records_are_no_cases(saved, noted, below):
    frame, (note,) = noted(read_records, path := saved("a,b,c,d\n" + "".join(answers()) + below))
    assert (len(frame), "line 43" in note) == (40, True)
    assert len(read_records(path, cells="A:D")) > 41


def test_cases_after_a_blank_line_are_cases(saved):
    assert len(read_records(saved("a,b,c,d\n" + "".join(answers()) + "\nw,u,9,p\n"))) == 41


def test_a_cell_may_be_long_and_an_inch_mark_opens_no_quote(saved, small_blocks):
    body = 'x,5" nail\n' + 'y,"one\n""two"", three"\nz,plain\n' * 2000 + f'x,"{"word, " * 40_000}"\n'
    assert [len(own) for own in streamed(saved("a,b\n" + body), ["a", "b"]).values()] == [4002, 4002]


def test_the_short_header_of_r_is_no_missing_one(saved):
    lines = (f"{at + 1},{line}" for at, line in enumerate(answers()))
    assert read_records(saved("a,b,c,d\n" + "".join(lines))).columns.tolist() == list("abcd")


@pytest.mark.parametrize("first", ["Prefer not to say,Refused,Refused,Refused", "Iceland,Icelandic,Krona,p"])
def test_an_unusual_first_respondent_is_a_case(saved, first):
    assert len(read_records(saved(f"a,b,c,d\n{first}\n" + "".join(answers())))) == 41


def test_names_that_are_answers_too_stay_names(saved):
    lines = (f"{'Non-' * (at % 2)}Smoker,{'Un' * (at % 3 > 0)}Married\n" for at in range(40))
    assert read_records(saved("Smoker,Married\n" + "".join(lines))).shape == (40, 2)


def test_new_codes_after_a_blank_line_are_no_tally(saved):
    lines = "".join(f"{'xy'[at % 2]},{at % 3 + 1},{at % 4 + 1}\n" for at in range(50))
    assert len(read_records(saved(f"a,b,c\n{lines},,\nz,4,5\nz,5,6\n")).dropna(how="all")) == 52


def test_to_tick_no_box_is_an_answer(saved):
    ticks = "".join(f"{'TV' * (at % 2)},{'Radio' * (at % 3 > 0)},{'Web' * (at % 5 > 0)}\n" for at in range(1, 41))
    assert len(chimap.mca(saved("TV,Radio,Web\n" + ticks)).rows) == 40


@pytest.mark.parametrize("na", [-99, -99.0, "-99.00", "-99,0"])
@pytest.mark.parametrize("written", ["-99", "-99.0", "-99.00", "-99.0000"])
def test_a_missing_code_matches_however_many_decimals_it_has(saved, na, written):
    name = saved(f"name,a,b\nx,1.5,2\ny,{written},3\nz,2.25,4\n")
    assert chimap.read_records(name, na=[na])["a"].isna().tolist() == [False, True, False]
    assert chimap.read_table(name, na=[na], empty="zero")["a"].tolist() == [1.5, 0, 2.25]


def test_a_missing_code_is_not_taken_for_thousands(saved):
    name = saved("name;a\nx;1.500\ny;99.000\nz;99,90\n")
    assert chimap.read_records(name, na=[99, 99.9], decimal=",")["a"].dropna().tolist() == [1500, 99000]
    name = saved("name;a\nx;1.500\ny;99.000\nz;2.250\n")
    assert chimap.read_records(name, na=[99], decimal=".")["a"].dropna().tolist() == [1.5, 2.25]

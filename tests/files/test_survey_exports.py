"""Records as survey tools and statistics offices write them, and the command that `inspect` gives for them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import assert_same_result, counts, gradient, survey, ticks

import chimap
from chimap import InputError

OPTIONS = ["Dairy (milk, cheese, etc.)", "Pulses (peas, beans, etc.)", "Eggs", "Meat, but only at weekends", "Fish"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noted(result):
    return {note.code: note.fields for note in result.notes}


def inspected(frame, **options):
    frame.to_csv("f.csv", index=False, **options)
    return chimap.inspect("f.csv")


def listing(separator, options):
    boxes = np.random.default_rng(0).random((80, len(options))) < 0.45
    return survey().assign(Food=[separator.join(np.array(options)[own]) for own in boxes])


@pytest.mark.parametrize("options", [OPTIONS, [*OPTIONS[2:], "Tea, Coffee and Cocoa"], ["Price", "taste", "smell"]])
def test_an_answer_keeps_its_own_commas(options):
    commas, plain = listing(", ", options), listing(";", options)
    found, wanted = chimap.mca(commas, split=","), chimap.mca(plain, split=";")
    assert {name for name, _ in found.columns.labels} == {*"ABCD", *(f"Food: {own}" for own in options)}
    assert_same_result(found, wanted)
    assert np.allclose(found.project_rows(commas[:2]).principal, found.rows.principal[:2])
    tables = (chimap.crosstab(own, row="A", column="Food", split=mark) for own, mark in ((commas, ","), (plain, ";")))
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    "texts", [[f"Remark {at}" if at < 9 else None for at in range(200)], [f"Title {at % 120}" for at in range(200)]]
)
def test_free_text_is_pointed_out_and_left_out_of_the_command(texts):
    records = survey(200).assign(Free=texts)
    assert noted(chimap.mca(records))["open_answers"]["columns"] == ["Free"]
    assert "open_answers" not in noted(chimap.mca(records, categorical=["Free"]))
    assert inspected(records).options == {"exclude": ["Free"]}


def test_a_list_of_states_is_no_free_text():
    assert inspected(survey(200).assign(State=[f"State {at % 50}" for at in range(200)])).options == {}


def test_the_empty_columns_of_a_quiz_are_no_grid():
    blank = {f"{kind} – {name}": None for kind in ("Points", "Feedback", "Grade") for name in "ABCD"}
    assert inspected(survey().assign(**blank)).method == "mca"


def test_a_question_of_many_lines_does_not_make_a_file_aligned_text():
    records = survey(30).assign(Start=[f"2021-05-11 10:{at:02}" for at in range(30)])
    inspected(records.rename(columns={"D": "Listen:\n" + "one two three four five\n" * 200}))
    assert np.allclose(chimap.mca("f.csv", exclude="Start").eigenvalues, chimap.mca(survey(30)).eigenvalues)


def test_options_that_repeat_take_the_question_above_them():
    answers = survey(12, sizes=(2,) * 10).to_csv(index=False, header=False)
    Path("f.csv").write_text("Tea,,,Coffee,,,Milk,,,\n" + "Hot,Cold,Sweet," * 3 + "Other\n" + answers)
    assert chimap.inspect("f.csv").columns.index[[0, 4, 9]].tolist() == ["Tea: Hot", "Coffee: Cold", "Milk: Other"]


def test_measurements_with_a_label_are_no_table():
    random = np.random.default_rng(0)
    numbers = {"volume": random.integers(11000, 19000, 60), **{name: random.random(60).round(3) for name in "uvwz"}}
    assert inspected(pd.DataFrame({"ID": [f"P{at}" for at in range(60)], **numbers})).method == "pca"


def test_lines_that_repeat_their_label_do_not_shift_the_header():
    table = counts(9, 6).rename(index="K{}".format, columns="pH {}".format).rename_axis("KO")
    header, *lines = table.to_csv().splitlines()
    Path("f.csv").write_text("\n".join([header, *(f"{line},{line.partition(',')[0]}" for line in lines)]))
    found = chimap.inspect("f.csv")
    assert_same_result(chimap.ca(found.file, **found.options), chimap.ca(table))


def test_what_a_platform_records_is_no_question():
    records = survey().assign(Status=["single", "married"] * 40)
    assert inspected(records).options == {}
    export = records.assign(Finished=[0, 1, 1, 1] * 20, UserLanguage=["EN", "FR"] * 40)
    assert list(inspected(export).columns["role"][-3:]) == ["metadata"] * 3
    result = chimap.mca(export)
    assert noted(result)["platform_columns"]["columns"] == ("Status", "Finished", "UserLanguage")
    assert np.allclose(result.eigenvalues, chimap.mca(survey()).eigenvalues)
    assert "Finished" in chimap.mca(export, columns=["A", "B", "Finished"]).eta2.index


def test_people_who_dropped_out_are_pointed_out():
    records = survey(200).astype(object)
    records.iloc[:60] = "N/A"
    assert noted(chimap.mca(records))["non_answer_categories"]["dim"] == 1


def test_one_person_with_several_answers_of_their_own_is_pointed_out():
    records = survey().assign(**{f"Reads {at}": ["yes"] + ["no"] * 79 for at in range(8)})
    assert len(noted(chimap.mca(records))["rare_categories"]["labels"]) == 8


def test_schools_in_villages_are_no_respondents_of_a_tracker():
    random = np.random.default_rng(0)
    sizes = random.integers(3, 20, 30)
    boxes = {name: random.integers(0, 2, sizes.sum()) for name in ("water", "power", "fence", "library")}
    numbers = np.concatenate([np.arange(size) for size in sizes])
    assert inspected(pd.DataFrame({"village": np.repeat(range(30), sizes), "school": numbers, **boxes})).method == "mca"


def test_a_question_that_mentions_a_year_is_no_wave():
    random = np.random.default_rng(0)
    grid = pd.DataFrame({f"Q_{row}_{at}": random.integers(0, 2, 60) for row in "abc" for at in range(4)})
    answers = random.choice(["first", "second"], 60)
    assert inspected(grid.assign(**{"How often did you come last year": answers})).method == "ca"
    assert inspected(grid.assign(**{"Survey year": answers})).options["wave"] == "Survey year"


def test_coded_answers_around_their_labels_are_records():
    random = np.random.default_rng(0)
    codes = pd.DataFrame(random.integers(1, 5, (60, 14))).add_prefix("Q")
    codes.insert(2, "Judge", [f"J{at}" for at in range(60)])
    found = inspected(codes.assign(height=random.normal(1.7, 0.1, 60).round(2), bmi=random.normal(22, 2, 60).round(1)))
    assert (found.method, found.options) == ("mca", {"row_labels": "Judge", "numeric": ["height", "bmi"]})
    assert noted(chimap.ca("f.csv"))["before_the_labels"]["columns"] == ["Q0", "Q1"]


def long_table():
    table = counts(9, 4, mean=3000).set_axis(range(1, 10)).set_axis(["North", "South", "East", "West"], axis=1)
    return table, table.T.stack().reset_index().iloc[:, [1, 0, 2]].set_axis(["ward", "party", "votes"], axis=1)


def test_a_long_table_with_no_header_keeps_its_first_line():
    table, lines = long_table()
    found = inspected(lines, header=False)
    with pytest.raises(InputError, match="not a header"):
        chimap.ca("f.csv")
    assert np.allclose(chimap.ca(found.file, **found.options).eigenvalues, chimap.ca(table).eigenvalues)


def test_counting_the_lines_of_long_tables_is_pointed_out():
    lines = pd.concat([long_table()[1].assign(year=year) for year in (2000, 2005)])[1:]
    assert "lines_are_cells" in noted(chimap.ca(lines, row="ward", column="party"))
    assert list(noted(chimap.ca(lines, row="ward", column="party", counts="votes"))) == ["added_times"]


def test_blank_rows_change_nothing_even_with_a_stray_zero():
    table = counts(6, 10, mean=80).set_axis(list("abcdef")).rename(columns="Ward {}".format)
    for index, blank in ((False, ""), (True, ",,0,0" + "," * 7)):
        lines = table.to_csv(index=index).splitlines()
        Path("f.csv").write_text("\n".join([*lines[:3], blank or "," * 9, *lines[3:]]))
        assert np.allclose(chimap.ca("f.csv").eigenvalues, chimap.ca(table).eigenvalues)


def test_groups_before_the_labels_of_a_table_are_named():
    table = counts(20, 14, mean=400).rename(index="Sample {}".format, columns="Phylum {}".format)
    frame = table.rename_axis("Sample").reset_index()
    frame.insert(0, "Sex", ["Female", "Male"] * 10)
    frame.insert(0, "Diet", ["Oats"] * 10 + ["Maize"] * 10)
    found = inspected(frame)
    assert np.allclose(chimap.ca(found.file, **found.options).eigenvalues, chimap.ca(table).eigenvalues)


def test_a_sentence_keeps_the_answer_of_a_long_question():
    records = survey().rename(columns=lambda name: f"{name}. " + "How do you feel about all this? " * 5)
    reading = " ".join(str(chimap.mca(records)).split("Principal")[0].split())
    assert "…" in reading and "…'" not in reading and "this? : a'" in reading.replace("?:", "? :")


def test_a_tracker_of_very_many_waves_is_told_to_group_them():
    assert noted(chimap.waves({at: counts(4, 5, at) for at in range(40)}))["many_waves"]["count"] == 40


def test_dates_and_descriptions_with_commas_are_no_lists():
    random = np.random.default_rng(0)
    dates = pd.date_range("2015-01-01", periods=600, freq="3D").strftime("%B %d, %Y")
    words = [", ".join(f"word {own}" for own in random.integers(400, size=random.integers(1, 6))) for _ in dates]
    assert "split" not in inspected(survey(600).assign(Date=dates, Description=words)).options


def test_options_under_their_question_are_no_respondent():
    boxes = np.where(np.random.default_rng(0).random((40, 6)) < 0.5, list("abcdef"), "")
    lines = [f"{100 + at},{','.join(own)}" for at, own in enumerate(boxes)]
    Path("f.csv").write_text("\n".join(["ID,Which?,,,,,", ",a,b,c,d,e,f", *lines]))
    result = chimap.mca("f.csv", row_labels="ID")
    assert (len(result.rows.labels), result.columns.labels[-1][0]) == (40, "Which?: f")


def test_questions_with_numbered_options_are_no_grid():
    random = np.random.default_rng(0)
    names = [f"Q{question}_{at}" for question, count in enumerate((6, 6, 5, 5)) for at in range(count)]
    assert inspected(pd.DataFrame(random.integers(0, 2, (50, 22)), columns=names)).method == "mca"


@pytest.mark.parametrize("more", [{}, {"Eats": ["No", "Yes"] * 100}])
def test_numbered_lines_of_scales_are_records(more):
    scales = pd.DataFrame(np.random.default_rng(0).integers(0, 11, (200, 6))).add_prefix("Q")
    pd.concat([pd.DataFrame(more), scales], axis=1).to_csv("f.csv")
    assert chimap.inspect("f.csv").method == "mca"


def test_a_table_stays_one_with_a_negative_column_or_a_repeated_label():
    table = counts(30, 8, mean=40).rename(index="Site {}".format).rename_axis("Site")
    for frame in (table.assign(West=np.linspace(-9, -1, 30)), table.rename(index={table.index[1]: table.index[0]})):
        found = inspected(frame.reset_index())
        assert np.allclose(chimap.ca(found.file, **found.options).eigenvalues, chimap.ca(table).eigenvalues)


def test_a_cca_of_one_table_takes_its_constraints_from_the_same_sheet():
    table = counts(12, 6, mean=30).assign(Altitude=np.arange(12.0) ** 2)
    with pd.ExcelWriter("f.xlsx") as book:
        table.to_excel(book, sheet_name="Data")
        pd.DataFrame({"Output": ["a line of results"] * 90, "Altitude": "none"}).to_excel(book, sheet_name="Results")
    found, wanted = (chimap.cca(own, constraints="Altitude") for own in ("f.xlsx", table))
    assert np.allclose(found.eigenvalues, wanted.eigenvalues)


def test_advice_calls_a_nameless_column_what_exclude_columns_takes():
    table = gradient(20, 14).reset_index(drop=True).rename(columns="Taxon {}".format)
    groups = pd.DataFrame({"Diet": ["Oats", "Maize"] * 10, "": ["Female"] * 10 + ["Male"] * 10})
    groups.join(table).to_csv("f.csv", index=False)
    with pytest.raises(InputError) as caught:
        chimap.ca("f.csv")
    assert "'column 2' holds text" in str(caught.value)
    named = ["Diet", "column 2"]
    assert np.allclose(chimap.ca("f.csv", exclude_columns=named).eigenvalues, chimap.ca(table).eigenvalues)


def test_comments_are_free_text_in_a_small_survey_too():
    comments = ["Nothing"] * 6 + [f"My view number {at}" for at in range(24)]
    records = survey(30).assign(Why=comments)
    assert inspected(records).options == {"exclude": ["Why"]}
    assert noted(chimap.mca(records))["open_answers"]["columns"] == ["Why"]


def test_the_rows_of_a_tasting_are_its_products_and_not_their_positions():
    random, boxes = np.random.default_rng(0), ticks(40, 4, 6, strength=1.5)
    lines = pd.DataFrame(boxes.reshape(160, 6).astype(int)).add_prefix("Taste ")
    design = {
        "Test": "Rye",
        "Rep": 1,
        "Position": np.concatenate([random.permutation(4) for _ in range(40)]),
        "Number": np.tile(range(4), 40),
        "Bread": np.tile(["Dark", "Light", "Seeded", "Sour"], 40),
        "Panelist": np.repeat(range(40), 4),
    }
    assert inspected(pd.DataFrame(design).join(lines)).options == {
        "row": "Bread",
        "ticks": ["Taste *"],
        "unit": "Panelist",
    }
    with pytest.raises(InputError, match=r"Columns 'Position' and 'Number' hold"):
        chimap.ca("f.csv", row="Bread", ticks=["Position", "Number", "Taste*"])
    served = pd.DataFrame({"Bread": np.tile(["Dark", "Dark", "Sour", "Sour"], 40), "Served": ["warm", "cold"] * 80})
    assert inspected(served.assign(Panelist=design["Panelist"]).join(lines)).options["row"] == ["Bread", "Served"]


def test_a_stata_file_in_another_encoding_is_not_called_damaged():
    survey().replace({"a": "köy"}).astype("category").to_stata("f.dta", write_index=False, version=118)
    Path("f.dta").write_bytes(Path("f.dta").read_bytes().replace("köy".encode(), "köyy".encode("cp1252")))
    with pytest.raises(InputError, match="Set encoding"):
        chimap.mca("f.dta")
    assert ("A", "köyy") in chimap.mca(chimap.inspect("f.dta").file).columns.labels


@pytest.mark.parametrize(
    ("name", "values", "option"),
    [
        ("Consumer", [f"j{at}" for at in range(20)] * 4, "exclude"),
        ("Visited", [f"2016-11-{at:02}" for at in range(1, 21)] * 4, "exclude"),
        ("Delay", [0, 1, 2, 4, 7, 9, 12, 13, 15, 18, 22, 30, 31, 40, 44, 50] * 5, "numeric"),
    ],
)
def test_a_variable_of_many_values_is_noted_and_not_suggested(name, values, option):
    records = survey().assign(**{name: values})
    assert noted(chimap.mca(records))["many_codes"]["columns"] == [name]
    assert inspected(records).options == {option: [name]}


def test_peoples_own_words_are_a_list_of_answers():
    random = np.random.default_rng(0)
    words = [";".join(f"word{own}" for own in random.zipf(1.2, 4)) for _ in range(80)]
    found = inspected(survey()[["A"]].assign(Said=words))
    assert (found.method, found.options) == ("ca", {"row": "A", "column": "Said", "split": ";"})


def test_a_question_with_a_tail_of_other_answers_stays_in():
    trade = ["Health"] * 30 + ["Teaching"] * 20 + ["Finance"] * 10 + [f"Trade {at}" for at in range(20)]
    filled = ["888"] * 60 + [f"Reason {at}" for at in range(20)]
    records = pd.concat([survey().assign(Trade=trade), survey().assign(Trade=trade[:60] + trade[:20])])
    assert inspected(records.assign(Why=filled + ["888"] * 80)).options == {"min_share": 0.02, "exclude": ["Why"]}


def test_lines_that_lack_their_last_empty_cells_can_be_read():
    records = survey()
    records.loc[::4, "D"] = None
    Path("f.csv").write_text(records.to_csv(index=False).replace(",\n", "\n"))
    with pytest.raises(InputError, match='set cells to "A:D"'):
        chimap.mca("f.csv")
    assert_same_result(chimap.mca(chimap.inspect("f.csv").file), chimap.mca(records))


def test_the_final_weight_is_the_one_suggested():
    found = inspected(survey().assign(BASEWEIGHT=[0.9, 1.1] * 40, WEIGHT=[0.5, 1.5] * 40))
    assert (found.options["weights"], [note.code for note in found.notes]) == ("WEIGHT", ["one_weight"])

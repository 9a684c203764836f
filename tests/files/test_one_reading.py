"""The same lines have one reading: whole, streamed, split over files, on Dask, or projected."""

import random
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import chimap
from chimap import File
from chimap.chunks import OnCluster
from chimap.files import sources, text

ANSWERS = [
    ["yes", "Yes", "YES ", "no", "no."],
    ["1", "2", "10", "NA", ""],
    ["+1", "0", "-1", "dk"],
    ["1,5", "2,5", "1.000", "#N/A"],
    ["1.0", "2.0", "3"],
    ["10%", "20%", "none"],
    ["01", "1", "2"],
    ['"NA"', "NA", "EU", "None"],
    ['"two\nlines"', '5" nail', '"a;""b"""', "plain"],
    ["Q10", "Q2", "Café", "Cafe\u0301"],
]
"""The last of each is rare, so that some files and batches lack it."""


def random_lines(chance):
    questions, lines = chance.sample(ANSWERS, 4), []
    for at in range(900):
        cells = [own[-1] if chance.random() < 0.005 else chance.choice(own[:-1]) for own in questions]
        weight = "0,5" if at == 700 else chance.choice(["1,250", "1,750", "2"])
        cells = [""] * 4 if chance.random() < 0.01 else cells
        lines.append(";".join([f"r{at}", *cells, weight, chance.choice(["AaBb", "aabb"])]) + "\n")
    return lines


def outcome(result):
    result.write_rows("scores.parquet")
    scores = pd.read_parquet("scores.parquet").set_index("id")
    return result.columns.labels.tolist(), result.notes, result.eigenvalues, scores.index.tolist(), scores.to_numpy()


@pytest.mark.parametrize("seed", range(12))
def test_every_way_of_reading_agrees(saved, monkeypatch, seed):
    chance, header = random.Random(seed), "id;a;b;c;d;w;unused\n"
    lines, cuts = random_lines(chance), sorted(chance.sample(range(30, 870), 2))
    options = {"exclude": ["unused", "w"], "row_labels": "id", "missing": chance.choice(["level", "drop"])}
    options |= chance.choice([{}, {"weights": "w"}])
    whole = chimap.mca(saved(header + "".join(lines), "all.csv"), 3, **options)
    for at, part in enumerate(np.split(np.array(lines), cuts)):
        saved(header + "".join(part), f"wave{at}.csv")
    wanted = outcome(whole)
    assert wanted[3] == [f"r{at}" for at in range(900)]

    with dask.config.set(scheduler="synchronous"):
        readings = [chimap.mca(source, 3, **options) for source in ("wave*.csv", OnCluster(File("wave*.csv")))]
        monkeypatch.setattr(text, "BLOCK", 6000)
        monkeypatch.setattr("chimap.records.opening.sources.is_large", lambda file: True)
        readings.append(chimap.mca("all.csv", 3, **options))
        assert len(list(sources.parts(File("all.csv"), records=True)[0].batches(["a"], None))) > 2
        for found in map(outcome, readings):
            assert (found[0], found[1], found[3]) == (wanted[0], wanted[1], wanted[3])
            assert_allclose(found[2], wanted[2], atol=1e-12)
            assert_allclose(found[4], wanted[4], atol=1e-8)

    whole.save("model.chimap")
    fitted = np.flatnonzero(~np.isnan(wanted[4][:, 0]))
    for some in (fitted[:1], fitted[100:103], fitted):
        new = saved(header + "".join(lines[at] for at in some), "new.csv")
        assert_allclose(chimap.load("model.chimap").project_rows(new).principal, wanted[4][some], atol=1e-8)


def people(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"a": rng.choice(list("xyz"), n), "b": rng.choice(list("uv"), n), "km": rng.uniform(1, 9, n).round(2)}
    )


@pytest.mark.parametrize("method", ["famd", "pca"])
def test_a_model_reads_new_numbers_as_it_read_its_own(saved, method):
    records = people().assign(age=np.arange(60) % 17 + 20)
    records.to_csv("all.csv", index=False, decimal=",")
    used = {"columns": ["km", "age"]} if method == "pca" else {}
    getattr(chimap, method)(File("all.csv", na=["-99"]), **used).save("model.chimap")
    model = chimap.load("model.chimap")
    wanted = model.project_rows(
        pd.DataFrame({"a": ["x"], "b": ["u"], "km": [1.25], "age": [30]})[used.get("columns", slice(None))]
    )
    assert_allclose(model.project_rows(saved('a,b,km,age\nx,u,"1,250",30\n')).principal, wanted.principal)
    with pytest.raises(chimap.InputError, match=r"missing|empty|no answer"):
        model.project_rows(saved("a,b,km,age\nx,u,2,-99\n"))


def test_na_in_a_new_file_is_the_level_that_a_frame_had(saved):
    records = people().replace({"z": "NA"})[["a", "b"]]
    records.to_csv("new.csv", index=False)
    result = chimap.mca(records)
    assert_allclose(result.project_rows("new.csv").principal, result.rows.principal, atol=1e-12)


@pytest.mark.parametrize("method", ["mca", "jca", "famd", "pca"])
@pytest.mark.parametrize("source", ["f.csv", "f.xlsx", "f.parquet"])
def test_scores_keep_the_line_of_whoever_took_no_part(saved, noted, method, source):
    records = people().assign(c=lambda own: own.km > 5, age=np.arange(60) % 17, w=1.0)
    options = {"columns": {"famd": ["a", "b", "km"], "pca": ["km", "age"]}.get(method, ["a", "b", "c"]), "weights": "w"}
    records.loc[9, "w"] = 0
    wanted = getattr(chimap, method)(records.drop([4, 5]), 2, supplementary_rows=[20], **options)
    getattr(
        records.astype(object).drop([4, 5]).reindex(records.index),
        {"v": "to_csv", "x": "to_excel", "t": "to_parquet"}[source[-1]],
    )(source, index=False)
    result, notes = noted(getattr(chimap, method), source, 2, supplementary_rows=[20], **options)
    assert "Left out 2 lines with no answer at all." in notes
    result.save("model.chimap", individuals=True)
    assert chimap.load("model.chimap").write_rows("scores.csv") == 60
    scores = pd.read_csv("scores.csv", index_col=0)
    assert scores.index[scores.isna().all(axis=1)].tolist() == [4, 5, 9]
    assert_allclose(scores.drop([4, 5, 9, 20]), wanted.rows.principal, atol=1e-9)
    assert_allclose(scores.loc[[20]], wanted.supplementary_rows.principal, atol=1e-9)
    assert np.flatnonzero(result.project_rows(source).principal[1].isna()).tolist() == [4, 5]


def test_another_coding_is_refused_but_a_batch_of_a_new_level_is_not(saved):
    records = people()[["a", "b"]]
    result = chimap.mca(records)
    records.assign(a="new").to_csv("new1.csv", index=False)
    with pytest.raises(chimap.InputError, match="no level of variable 'a'"):
        result.project_rows("new*.csv", unseen="ignore")
    records.to_csv("new2.csv", index=False)
    assert len(result.project_rows("new*.csv", unseen="ignore")) == 120
    assert len(result.project_rows({"a": "new", "b": "u"}, unseen="ignore")) == 1


def test_units_are_the_same_however_they_are_typed(saved):
    records = people(200)[["a", "b"]].assign(home=np.arange(200) // 4)
    records[:102].to_parquet("part1.parquet")
    records[102:].assign(home=lambda own: own.home.map(" {} ".format)).to_csv("part2.csv", index=False)
    assert chimap.mca("part*", unit="home").p_value == pytest.approx(chimap.mca(records, unit="home").p_value)


@pytest.mark.parametrize("source", ["f.csv", "f*.csv"])
@pytest.mark.parametrize("separator", [";", ", "])
def test_lists_of_answers_are_variables_of_yes_and_no(saved, source, separator):
    names, ticks = np.array(["Habit", "Price", "Speed", "Taste"]), np.random.default_rng(1).random((60, 4)) < 0.5
    records = people()[["a", "b"]].replace({"u": "Yes, often", "v": "No, never"})
    records.assign(why=[separator.join(names[own]) for own in ticks]).to_csv("f.csv", index=False)
    clean = records.assign(
        **{f"why: {name}": np.where(own, "yes", "no") for name, own in zip(names, ticks.T, strict=True)}
    )
    result, wanted = chimap.mca(source, split=separator.strip()), chimap.mca(clean)
    pd.testing.assert_frame_equal(result.columns.principal, wanted.columns.principal)
    result.save("model.chimap")
    model = chimap.load("model.chimap")
    assert_allclose(model.project_rows("f.csv").principal, wanted.rows.principal, atol=1e-9)
    with pytest.raises(chimap.InputError, match="'Colour'"):
        model.project_rows({"a": "x", "b": "No, never", "why": f"Price{separator}Colour"})


def test_a_folder_passes_over_what_is_not_its_data(saved):
    records = people()[["a", "b"]]
    records.to_parquet("data", partition_cols=["b"], index=False)
    Path("data/README").write_text("About these data")
    records.to_parquet("data/_part.parquet")
    assert_allclose(chimap.mca("data").eigenvalues, chimap.mca(records).eigenvalues)

"""Files read in batches give what the same data give in memory."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import assert_same_result, counts, survey

import chimap
from chimap import InputError, progress
from chimap.files import sources
from chimap.wording import text


def records():
    """A level of B appears only at the end, and A has gaps."""
    random = np.random.default_rng(0)
    lines = survey(900, (3, 4, 2, 3, 3)).assign(x=1e6 + random.normal(size=900), w=random.integers(0, 4, 900))
    lines.loc[880:, "B"] = "late"
    lines.loc[::40, ["A", "x"]] = None
    return lines.assign(C=lines["C"].map({"a": 1, "b": 2}))


def write(frame, folder, suffix, files=3, **options):
    """Each file codes its levels and orders its columns in its own way."""
    for at, rows in enumerate(np.array_split(range(len(frame)), files)):
        part = frame.iloc[rows, :: -1 if at == 1 else 1]
        if suffix == "parquet":
            coded = {
                name: pd.Categorical(part[name], part[name].dropna().unique()) for name in "BD" if at and name in part
            }
            part.assign(**coded).to_parquet(
                folder / f"part{at + 9}.parquet", **{"index": False, "row_group_size": 70} | options
            )
        else:
            part.to_csv(folder / f"part{at + 9}.{suffix}", index=False)
    return str(folder / f"part*.{suffix}")


@pytest.fixture(params=["small files", "batches"])
def batching(request, monkeypatch):
    if request.param == "batches":
        monkeypatch.setattr(sources, "is_large", lambda file: True)
        monkeypatch.setattr(sources, "PART_CELLS", 1000)


OPTIONS = [
    {"columns": list("ABCD")},
    {"counts": "w", "numeric": "x", "supplementary_columns": "E", "inertia": "greenacre", "missing": "drop"},
    {
        "weights": "w",
        "bins": {"x": [0, 1e6, 2e6]},
        "missing": "passive",
        "supplementary_rows": [5, 700],
        "min_share": 0.05,
    },
]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "csv.gz"])
@pytest.mark.parametrize("options", OPTIONS)
def test_mca_of_files_equals_mca_in_memory(tmp_path, batching, suffix, options):
    streamed, held = chimap.mca(write(records(), tmp_path, suffix), **options), chimap.mca(records(), **options)
    assert_same_result(streamed, held)
    assert_allclose(streamed.numeric.correlation, held.numeric.correlation, atol=1e-9)
    # The reading may leave out what takes another pass to know.
    assert str(streamed).partition("Principal")[2] == str(held).partition("Principal")[2]
    assert streamed.p_value == pytest.approx(held.p_value, rel=1e-6, abs=0)
    assert_same_result(pickle.loads(pickle.dumps(streamed)), held)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_crosstab_and_jca_of_files(tmp_path, batching, suffix):
    files = write(records(), tmp_path, suffix)
    assert chimap.crosstab(files, "B", "C", counts="w").equals(chimap.crosstab(records(), "B", "C", counts="w"))
    assert_same_result(chimap.jca(files, 1, columns=list("ABCDE")), chimap.jca(records(), 1, columns=list("ABCDE")))


def test_spellings_and_types_that_differ_from_file_to_file_are_one_level(tmp_path, batching):
    lines = survey(300).assign(A=lambda frame: frame["A"].map({"a": "yes", "b": "no", "c": "maybe"}), C=[1, 2, 2] * 100)
    lines[:100].to_csv(tmp_path / "1.csv", index=False)
    lines[100:].assign(A=lambda frame: frame["A"].str.upper() + " ", C=lambda frame: frame["C"] * 1.0)[:50].to_csv(
        tmp_path / "2.csv", index=False
    )
    lines[150:].to_csv(tmp_path / "3.csv", index=False)
    assert_same_result(chimap.mca(tmp_path / "*.csv"), chimap.mca(lines))


def test_only_what_needs_the_individuals_reads_the_files_again(tmp_path, monkeypatch):
    files, reads, batches = write(records(), tmp_path, "parquet"), [], sources.Part.batches
    monkeypatch.setattr(sources.Part, "batches", lambda part, *columns: reads.append(part) or batches(part, *columns))
    result = chimap.mca(files, columns=list("ABCD"))
    str(result), result.to_dict(), result.save(tmp_path / "model.chimap")
    assert len(reads) == 3
    assert len(result.rows.principal) == len(result.rows.cos2) == 900
    assert len(reads) == 6


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_rows_are_written_batch_by_batch_with_their_labels(tmp_path, batching, suffix):
    lines = survey(300).assign(id=[f"p{at}" for at in range(300)])
    result = chimap.mca(write(lines, tmp_path, suffix), 2, row_labels="id")
    assert result.write_rows(tmp_path / f"scores.{suffix}") == 300
    scores = getattr(pd, f"read_{suffix}")(tmp_path / f"scores.{suffix}").set_index("id")
    assert scores.columns.tolist() == ["principal_1", "principal_2"]
    assert_allclose(scores.loc[lines["id"]], chimap.mca(lines, 2, row_labels="id").rows.principal, atol=1e-10)
    with pytest.raises(InputError, match="it is the input"):
        result.write_rows(tmp_path / f"part9.{suffix}")


@pytest.mark.parametrize("change", ["edit", "add", "remove"])
def test_a_source_that_changed_between_the_passes_is_an_error(tmp_path, change):
    result = chimap.mca(write(survey(300), tmp_path, "csv"))
    first = tmp_path / "part9.csv"
    if change == "remove":
        first.unlink()
    else:
        (first if change == "edit" else tmp_path / "part99.csv").write_text(first.read_text().replace("a,b", "b,a"))
    with pytest.raises(InputError, match="has changed"):
        result.write_rows(tmp_path / "scores.parquet")
    assert not list(tmp_path.glob("*.parquet"))


def test_a_bad_file_or_line_is_named(tmp_path, batching):
    lines = survey(300).assign(w=1)
    files = write(lines, tmp_path, "csv")
    last = tmp_path / "part11.csv"
    good = last.read_text().splitlines()
    for line, message in [
        ("a,b,a,a,1,1,1", "line 51"),
        ("a,b,a,a,-1", "line 51.*negative"),
        ("a,b,a,a,one", "line 51"),
    ]:
        last.write_text("\n".join([*good[:50], line, *good[50:]]))
        with pytest.raises(InputError, match=f"part11.csv.*{message}"):
            chimap.mca(files, counts="w")
    lines.drop(columns="B").to_csv(last, index=False)
    with pytest.raises(InputError, match=r"part11.csv lacks the column 'B'"):
        chimap.mca(files)
    files = write(lines, tmp_path, "parquet")
    (tmp_path / "part10.parquet").write_bytes((tmp_path / "part10.parquet").read_bytes()[:-30])
    with pytest.raises(InputError, match=r"part10\.parquet"):
        chimap.mca(files)
    with pytest.raises(InputError, match="No file matches"):
        chimap.mca(tmp_path / "other*.csv")


def test_files_are_screened_like_a_frame(tmp_path):
    with pytest.raises(InputError, match=r"'id'.*identifier"):
        chimap.mca(write(survey(300).assign(id=range(300)), tmp_path, "parquet"))
    with pytest.raises(InputError, match="set counts to 'Freq'"):
        chimap.mca(write(chimap.datasets.hair_eye_sex(), tmp_path, "csv", 2))


def test_a_terminal_shows_progress(tmp_path, monkeypatch, capsys):
    files = write(survey(300), tmp_path, "parquet")
    chimap.mca(files)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    chimap.mca(files)
    assert "Reading" in capsys.readouterr().err


def awkward(table):
    """With an empty row and column, and totals on both sides."""
    table = table.copy()
    table.loc["r7"] = table["c2"] = 0
    table = table.assign(Total=table.sum(axis=1))
    table.loc["Total"] = table.sum()
    return table


@pytest.mark.parametrize(
    "spoil",
    [lambda table: table, awkward, lambda table: 100 * chimap.profiles(table), lambda table: table / table.sum()],
)
def test_ca_of_parquet_files_equals_ca_in_memory(tmp_path, spoil):
    table = spoil(counts(500, 9, mean=4))
    streamed, held = chimap.ca(write(table, tmp_path, "parquet", index=True)), chimap.ca(table)
    assert_same_result(streamed, held)
    assert (streamed.df, streamed.p_value) == pytest.approx((held.df, held.p_value))
    assert sorted(streamed.notes) == sorted(held.notes)
    assert_allclose(streamed.project_rows(table[:3]).principal, held.rows.principal[:3], atol=1e-10)
    assert "Columns" in str(streamed)


def test_a_column_that_is_the_total_of_all_rows_but_one_is_a_question(tmp_path):
    table = counts(500, 9).assign(Total=lambda frame: frame.sum(axis=1))
    table.loc["r321", "Total"] += 50
    with pytest.raises(InputError, match="'Total' looks like a total"):
        chimap.ca(write(table, tmp_path, "parquet", index=True))


def test_ca_of_a_memory_map(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "LARGE_CELLS", 1000)
    monkeypatch.setattr(sources, "BATCH_CELLS", 700)
    cells = counts(500, 9).to_numpy()
    np.save(tmp_path / "table.npy", cells)
    result = chimap.ca(np.load(tmp_path / "table.npy", "r"), 3)
    assert result._solution.table is None
    assert_same_result(result.flip(2), chimap.ca(cells, 3).flip(2))
    assert_same_result(
        chimap.ca(np.load(tmp_path / "table.npy", "r"), supplementary_rows=[3]),
        chimap.ca(cells, supplementary_rows=[3]),
    )
    with pytest.raises(InputError, match="whole table"):
        result.project_columns(cells[:, 0])
    np.save(tmp_path / "table.npy", np.where(np.arange(500)[:, None] == 400, -1, cells))
    with pytest.raises(InputError, match="has changed"):
        result.rows  # noqa: B018
    with pytest.raises(InputError, match="Row '400', column '0' holds -1"):
        chimap.ca(np.load(tmp_path / "table.npy", "r"))


@pytest.mark.parametrize(
    "index",
    [pd.RangeIndex(1, 301), pd.RangeIndex(300, name="id"), pd.MultiIndex.from_product([range(100), list("abc")])],
)
def test_rows_keep_the_labels_that_pandas_stored(tmp_path, index):
    survey(300).set_axis(index).to_parquet(tmp_path / "one.parquet", row_group_size=70)
    streamed, whole = (
        chimap.mca(tmp_path / name, supplementary_rows=[index[5]]) for name in ("*.parquet", "one.parquet")
    )
    assert_allclose(streamed.rows.principal, whole.rows.principal, atol=1e-10)
    assert list(map(text, streamed.rows.labels)) == list(map(text, whole.rows.labels))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_column_that_only_later_files_have_is_not_lost_in_silence(tmp_path, batching, suffix):
    lines = survey(300)
    files = write(lines, tmp_path, suffix)
    getattr(lines[:100].drop(columns="D"), f"to_{suffix}")(tmp_path / f"part9.{suffix}", index=False)
    with pytest.raises(InputError, match=r"part10.* has the column 'D'"):
        chimap.mca(files)
    assert_same_result(chimap.mca(files, columns=list("ABC")), chimap.mca(lines, columns=list("ABC")))


def test_ordered_levels_keep_their_order_across_files(tmp_path):
    lines = survey(300).sort_values("B", ascending=False)
    for at, part in enumerate((lines[:40], lines[40:])):
        levels = [level for level in "cabd" if level in set(part["B"])]
        part.astype({"B": pd.CategoricalDtype(levels, ordered=True)}).to_parquet(tmp_path / f"{at}.parquet")
    assert chimap.mca(tmp_path).columns.mass["B"].index.tolist() == list("cabd")


@pytest.mark.parametrize("name", ["typed.csv", "*.csv"])
@pytest.mark.parametrize("case", ["detect", "keep"])
def test_typography_makes_no_new_level_in_either_pass(tmp_path, name, case):
    lines = survey(300).replace({"A": {"a": "don't know"}})
    typed = lines.copy()
    typed.loc[lines.index[lines["A"] == "don't know"][:4], "A"] = [
        "don’t know",
        "don't  know ",
        "don't know.",
        "ｄon't know",
    ]
    typed.to_csv(tmp_path / "typed.csv", index=False)
    result = chimap.mca(chimap.File(tmp_path / name, case=case))
    assert_same_result(result, chimap.mca(lines))
    assert "merged" in result.notes[0]


@pytest.mark.parametrize("option", [{"delimiter": ";"}, {"sheet": 1}, {"empty": "zero"}])
def test_an_option_that_no_file_of_a_glob_can_use_is_refused(tmp_path, option):
    with pytest.raises(InputError, match=f"^{next(iter(option))} would have no effect"):
        chimap.mca(chimap.File(write(survey(), tmp_path, "parquet"), **option))


def test_an_option_may_serve_only_some_files_of_a_glob(tmp_path):
    lines = survey()
    lines[:40].to_csv(tmp_path / "part1.csv", sep=";", index=False)
    lines[40:].to_feather(tmp_path / "part2.feather")
    result = chimap.mca(chimap.File(tmp_path / "part*", delimiter=";", case="merge"))
    assert_allclose(result.eigenvalues, chimap.mca(lines).eigenvalues)


def test_a_table_in_blocks_takes_the_options_of_a_table(tmp_path):
    table = counts(90, 4).astype(float)
    table.iloc[::7, 1] = np.nan
    table[:50].to_parquet(tmp_path / "part1.parquet")
    table[50:].to_parquet(tmp_path / "part2.parquet")
    assert_allclose(chimap.ca(chimap.File(tmp_path, empty="zero")).eigenvalues, chimap.ca(table.fillna(0)).eigenvalues)
    with pytest.raises(InputError, match="is empty"):
        chimap.ca(tmp_path)
    for option, value in {"case": "merge", "decimal": ","}.items():
        with pytest.raises(InputError, match=f"^{option} would have no effect"):
            chimap.ca(chimap.File(tmp_path, **{option: value}))


def test_the_scale_of_a_variable_is_judged_over_all_its_chunks(tmp_path):
    lines = survey(90).assign(x=np.arange(90.0) * np.repeat([1e-170, 1, 1], 30))
    assert_same_result(chimap.mca(write(lines, tmp_path, "parquet"), numeric="x"), chimap.mca(lines, numeric="x"))
    with pytest.raises(InputError, match="'x' holds numbers too small"):
        chimap.mca(write(lines.assign(x=lines["x"] * 1e-120), tmp_path, "parquet"), numeric="x")

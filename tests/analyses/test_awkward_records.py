"""Awkward records get the right result, the right result with a note, or an error that names the culprit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from support import assert_same_result, survey

import chimap
from chimap import InputError

CLEAN = survey(100)
WANTED = chimap.mca(CLEAN)


def same_geometry(result):
    assert_allclose(result.rows.principal, WANTED.rows.principal, atol=1e-10)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float64", "Int64", "int32[pyarrow]", "category", object])
@pytest.mark.parametrize("step", [1, 40, -1])
def test_integer_codes_are_categories(dtype, step):
    result = chimap.mca((CLEAN.map(ord) - 97).mul(step).astype(dtype))
    same_geometry(result)
    assert ("B", 3 * step) in result.columns.labels
    assert result.notes == ()


@pytest.mark.parametrize(
    "kind", [pl.from_pandas, pa.Table.from_pandas, lambda frame: pl.from_pandas(frame).cast(pl.Categorical)]
)
def test_polars_and_arrow_frames(kind):
    gaps = CLEAN.mask(np.eye(100, 4, dtype=bool))
    assert_same_result(chimap.mca(kind(gaps)), chimap.mca(gaps))


@pytest.mark.parametrize("level", ["NA", "None", "null", "nan"])
def test_a_level_spelt_like_a_gap_is_a_level(level):
    result = chimap.mca(CLEAN.replace({"A": {"a": level}}), missing="drop")
    same_geometry(result)
    assert ("A", level) in result.columns.labels


@pytest.mark.parametrize("gap", [None, np.nan, "", " "])
def test_missing_answers_are_a_level_or_passive_or_dropped(gap):
    records = CLEAN.astype(object)
    records.loc[:9, "A"] = gap
    level, passive, dropped = (chimap.mca(records, missing=way) for way in ("level", "passive", "drop"))
    assert level.columns.mass["A", "(missing)"] == pytest.approx(0.1 / 4)
    assert_same_result(passive, chimap.mca(records, passive={"A": ["(missing)"]}))
    assert_same_result(dropped, chimap.mca(CLEAN[10:]))
    assert "variable 'A'" in level.notes[0]
    assert "passive" in passive.notes[0]
    assert "10 lines" in dropped.notes[0]


def test_the_same_level_names_in_two_variables_are_kept_apart():
    assert len(WANTED.columns) == 12
    assert WANTED.columns.mass["A", "a"] != WANTED.columns.mass["B", "a"]
    mixed = chimap.mca(pd.DataFrame({"flag": CLEAN["C"] == "a", "code": CLEAN["A"].map(ord) - 97}))
    assert "code: 1" in str(mixed)
    assert "flag: True" in str(mixed)


def test_an_unused_level_and_a_constant_variable_are_left_out():
    result = chimap.mca(CLEAN.astype({"A": pd.CategoricalDtype(list("abcz"))}).assign(wave=1))
    assert_same_result(result, WANTED)
    assert "'A: z'" in result.notes[0]
    assert "'wave'" in result.notes[1]
    assert_allclose(result.project_rows(CLEAN).principal, WANTED.rows.principal)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", np.arange(100)),
        ("comment", [f"remark {at}" if at % 2 else None for at in range(100)]),
        ("rating", np.arange(100) % 17 / 4),
        ("age", np.arange(100) % 45 + 18),
    ],
)
def test_identifiers_free_text_and_measurements_are_refused_with_remedies(name, values):
    records = CLEAN.assign(**{name: values})
    with pytest.raises(InputError, match=f"'{name}'.*row_labels.*exclude.*numeric"):
        chimap.mca(records)
    same_geometry(chimap.mca(records, exclude=name))
    assert chimap.mca(records, row_labels=name).rows.labels.name == name
    assert name in chimap.mca(records, categorical=name).eta2.index


def test_a_forgotten_column_of_counts_is_a_question():
    for name in ("Freq", "count", "n"):
        with pytest.raises(InputError, match=f"set counts to '{name}'"):
            chimap.mca(chimap.datasets.hair_eye_sex().rename(columns={"Freq": name}))
    assert "n" in chimap.mca(CLEAN.assign(n=np.arange(100) % 3)).eta2.index


@pytest.mark.parametrize("kind", ["counts", "weights"])
def test_weights_of_0_take_no_part_and_bad_ones_are_errors(kind):
    records = pd.concat([CLEAN.assign(w=1.0), pd.DataFrame([[*"zzzz", 0.0]], [100], [*CLEAN, "w"])])
    assert_same_result(chimap.mca(records, **{kind: "w"}), WANTED)
    for weight, message in [(-1, "negative"), (np.nan, "empty"), (np.inf, "finite"), ("two", "'two'")]:
        with pytest.raises(InputError, match=f"Row '100', column 'w'.*{message}"):
            chimap.mca(records.assign(w=[1] * 100 + [weight]), **{kind: "w"})


def test_a_series_of_weights_is_matched_by_label():
    weights = pd.Series(np.arange(100) + 1.0)
    assert_same_result(chimap.mca(CLEAN, weights=weights[::-1]), chimap.mca(CLEAN, weights=weights.to_numpy()))


def test_new_records_that_lack_levels_keep_their_place():
    for new in (CLEAN[CLEAN["A"] == "b"], CLEAN[7:8].astype("category"), CLEAN.iloc[:5, ::-1].assign(other=1)):
        assert_allclose(WANTED.project_rows(new).principal, WANTED.rows.principal.loc[new.index], atol=1e-12)
    codes = CLEAN.map(ord)
    assert_allclose(chimap.mca(codes).project_rows(codes.astype(str)).principal, WANTED.rows.principal, atol=1e-10)


def test_an_unseen_level_is_named_or_ignored():
    new = CLEAN[:1].assign(B="z")
    with pytest.raises(InputError, match=r"'B' has the level 'z'.*\"ignore\""):
        WANTED.project_rows(new)
    others = WANTED.columns.standard.loc[[(name, new[name][0]) for name in "ACD"]]
    assert_allclose(WANTED.project_rows(new, unseen="ignore").principal.iloc[0], others.sum() / 4)
    with pytest.raises(InputError, match="lack the column 'B'"):
        WANTED.project_rows(new.drop(columns="B"))
    longer = pd.concat([CLEAN, new.set_axis([100])])
    with pytest.raises(InputError, match="'z'"):
        chimap.mca(longer, supplementary_rows=[100])
    assert_allclose(
        chimap.mca(longer, supplementary_rows=[100], unseen="ignore").supplementary_rows.principal.iloc[0],
        others.sum() / 4,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["A", "b"]}, "no column 'b'.*'B'"),
        ({"columns": ["A"]}, "only variable 'A'"),
        ({"passive": {"A": ["aa"]}}, "level 'aa'.*'a'"),
        ({"passive": {"Z": ["a"]}}, "variable 'Z'"),
        ({"passive": ["a"]}, "maps each variable"),
        ({"supplementary_rows": [100]}, "no row '100'"),
        ({"numeric": "A"}, "column 'A' holds"),
        ({"counts": "A", "weights": "B"}, "not both"),
        ({"weights": [1, 2]}, "2 weights for 100"),
        ({"missing": "skip"}, "'level', 'passive' and 'drop'"),
        ({"inertia": "adjusted"}, "'greenacre'"),
        ({"bins": 4}, "maps each variable"),
        ({"weights": np.ones((100, 2))}, "200 weights"),
        ({"columns": slice(0, 2)}, "not by a slice"),
        ({"columns": "A,B"}, "give a list"),
        ({"min_share": 5}, "0.05"),
        ({"min_share": 0.9}, "left active"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        chimap.mca(CLEAN, **options)


def test_no_lines_are_refused():
    with pytest.raises(InputError, match="No line"):
        chimap.mca(CLEAN[:0])


def test_editing_the_records_afterwards_changes_nothing():
    records = CLEAN.astype("category")
    result = chimap.mca(records)
    records.loc[:, "A"] = "a"
    same_geometry(result)


def test_crosstab_equals_that_of_pandas_and_holds_weighted_counts():
    assert chimap.crosstab(CLEAN, "B", "A").equals(pd.crosstab(CLEAN["B"], CLEAN["A"]))
    weights = 1000 * (np.arange(100) % 4 + 1.0)
    table = chimap.crosstab(CLEAN.assign(w=weights), "B", "A", weights="w")
    assert_allclose(table, pd.crosstab(CLEAN["B"], CLEAN["A"], weights, aggfunc="sum").fillna(0))


@pytest.mark.parametrize("count", [2, 0.5])
def test_a_long_table_with_many_labels_becomes_sparse(count):
    cells = pd.DataFrame({"document": np.arange(8000) // 2, "word": np.arange(8000) * 7 % 3001, "count": count})
    table = chimap.crosstab(cells, "document", "word", counts="count")
    assert table.shape == (4000, 3001)
    assert table.sparse.density < 0.001
    assert table[7].iloc[:2].tolist() == [count, 0]
    assert chimap.independence(table).n == 8000 * count


@pytest.mark.parametrize("table", [chimap.datasets.hair_eye(), chimap.datasets.smoke()])
def test_a_table_of_counts_is_sent_to_ca(table):
    with pytest.raises(InputError, match="Analyse counts with ca"):
        chimap.mca(table)


@pytest.mark.parametrize("given", [lambda w: w / w.mean(), lambda w: 3 * w.to_numpy(), dict])
def test_a_multiple_of_a_column_of_weights_keeps_that_column_out(given):
    records = CLEAN.assign(w=np.arange(100) % 3 + 1)
    assert_same_result(chimap.mca(records, weights=given(records["w"])), chimap.mca(records, weights="w"))


def test_quantiles_are_those_of_the_lines_that_take_part():
    records = CLEAN.assign(x=np.arange(100.0), A=CLEAN["A"].mask(CLEAN.index < 40))
    assert_same_result(chimap.mca(records, bins={"x": 4}, missing="drop"), chimap.mca(records.dropna(), bins={"x": 4}))


def test_a_supplementary_identifier_is_refused_too():
    with pytest.raises(InputError, match=r"'id'.*identifier"):
        chimap.mca(CLEAN.assign(id=range(100)), supplementary_columns="id")


def test_crosstab_asks_about_a_forgotten_column_of_counts():
    with pytest.raises(InputError, match="set counts to 'Freq'"):
        chimap.crosstab(chimap.datasets.hair_eye_sex(), "Hair", "Eye")
    assert chimap.crosstab(CLEAN.assign(id=range(100), n=2), "A", "B").to_numpy().sum() == 100


def test_labels_that_read_csv_left_in_a_column_are_labels():
    table = chimap.datasets.hair_eye().set_axis(range(1, 5))
    for analysis, data in ((chimap.ca, table), (chimap.pca, table), (chimap.mca, CLEAN)):
        assert_same_result(analysis(data.reset_index(names="Unnamed: 0")), analysis(data))


@pytest.mark.parametrize("analyse", [chimap.famd, lambda lines: chimap.mca(lines, numeric="x")])
@pytest.mark.parametrize(("usable", "extreme", "size"), [(1e97, 1e170, "large"), (-1e-97, -1e-170, "small")])
def test_a_variable_whose_squares_overflow_or_vanish_is_refused(analyse, usable, extreme, size):
    x = np.random.default_rng(0).gamma(2, size=len(CLEAN))
    assert_allclose(analyse(CLEAN.assign(x=x * usable)).eigenvalues, analyse(CLEAN.assign(x=x)).eigenvalues)
    with pytest.raises(InputError, match=f"Column 'x' holds numbers too {size} .* other units"):
        analyse(CLEAN.assign(x=x * extreme))


def test_a_column_of_dates_with_a_word_among_them_is_no_measurement():
    days = [day.date() for day in pd.date_range("2020-01-01", periods=33)] * 3
    result = chimap.mca(CLEAN.assign(day=[*days, "unknown"]))
    assert len(result.columns.principal.loc["day"]) == 34

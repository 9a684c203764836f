"""Bases, nets, subtotals and columns that count nothing; and ordinary lines that only look like them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import chimap
from chimap import InputError

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    RNG.integers(10, 90, (6, 5)), [f"Trait {at}" for at in "abcdef"], [f"Brand {at}" for at in "vwxyz"]
)
METHODS = [chimap.ca, chimap.nsca, chimap.lra]


def with_line(label, line, at=2, table=CLEAN):
    return pd.concat(
        [table[:at], pd.DataFrame([np.broadcast_to(line, table.shape[1])], [label], table.columns), table[at:]]
    )


BASES = [
    "Base",
    "n",
    "Column n",
    "Base: all adults",
    "Unweighted N",
    "Base (non pondérée)",
    "Effectif",
    "Befragte",
    "Muestra",
    "Base ponderada",
]
LINES = dict.fromkeys(BASES, 120) | {
    "NET": CLEAN.max() + 9,
    "Agree (Net)": CLEAN[:2].max() + 1,
    "Top 2 box": CLEAN[:2].sum(),
    "Sous-total": CLEAN[:2].sum(),
    "Net good": CLEAN[2:4].max() + 3,
    "Total good": CLEAN[:2].sum(),
    "Northern": CLEAN[:2].sum(),
    "Southern": CLEAN[2:5].sum(),
    "Mean": CLEAN.mean() + 0.01,
}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("label", LINES)
def test_a_line_that_is_no_counts_is_left_out_with_a_note(label, turned):
    table, clean = (own.T if turned else own for own in (with_line(label, LINES[label]), CLEAN))
    for method in METHODS:
        result, wanted = method(table), method(clean)
        assert_allclose(result.eigenvalues, wanted.eigenvalues)
        assert result.p_value == wanted.p_value and f"'{label}'" in result.notes[0]
    assert len(chimap.ca(table, totals="keep").rows) == len(table)
    placed = chimap.ca(table, **{"supplementary_columns" if turned else "supplementary_rows": label})
    assert len(placed.supplementary_columns if turned else placed.supplementary_rows) == 1 and not placed.notes


@pytest.mark.parametrize("label", ["Base", "Net fishing", "Total war", "Network", "Media", "Baseball", "n"])
def test_a_name_alone_is_not_enough(label):
    assert len(chimap.ca(with_line(label, [12, 80, 33, 5, 61])).rows) == 7


@pytest.mark.parametrize(
    ("labels", "label"),
    [
        (list("abcdef"), "n"),
        (["P", "K", "Ca", "Mg", "S", "Fe"], "N"),
        (["the", "of", "cat", "dog", "sea", "sky"], "base"),
    ],
)
def test_the_largest_of_some_words_or_symbols_is_no_base(labels, label):
    assert len(chimap.ca(with_line(label, 200, table=CLEAN.set_axis(labels))).rows) == 7


def test_counts_that_add_up_by_chance_are_all_kept():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        cells = 1 + rng.poisson(rng.choice([0.5, 3, 30]), rng.integers(3, [25, 8]))
        table = pd.DataFrame(cells).add_prefix("Kind ").add_prefix("Site ", axis=0)
        assert not {"lines_left_out", "banner"} & {note.code for note in chimap.ca(table).notes}, seed


def test_subtotals_within_subtotals():
    table = with_line(
        "All", CLEAN.sum(), 0, with_line("East", CLEAN[:4].sum(), 0, with_line("North-east", CLEAN[:2].sum(), 0))
    )
    assert chimap.ca(table).rows.labels.tolist() == CLEAN.index.tolist()


PEOPLE = pd.Series([400, 150, 900, 250, 300], CLEAN.columns)
COUNTS = CLEAN * PEOPLE / 100


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", ["series", "dict", "label", "found", "shares"])
def test_percentages_with_their_base_are_the_counts(form, method, turned):
    table = {
        "label": with_line("Asked", PEOPLE),
        "found": with_line("Base", PEOPLE, table=CLEAN / 100),
        "shares": CLEAN / 100,
    }.get(form, CLEAN)
    base = {"dict": PEOPLE.to_dict(), "label": "Ask*", "found": None}.get(form, PEOPLE[::-1])
    result, wanted = method(table.T if turned else table, base=base), method(COUNTS.T if turned else COUNTS)
    assert_allclose(result.eigenvalues, wanted.eigenvalues)
    assert result.p_value is not None
    new = table.loc[CLEAN.index]
    assert_allclose(
        (result.project_columns(new.T).principal if turned else result.project_rows(new).principal),
        (result.columns if turned else result.rows).principal,
        atol=1e-9,
    )


def test_the_test_goes_by_the_smallest_base():
    weighted = with_line("Effective base", PEOPLE / 4, table=with_line("Weighted base", PEOPLE * 10, table=COUNTS * 10))
    assert chimap.independence(weighted).chi2 == pytest.approx(chimap.independence(CLEAN, base=PEOPLE).chi2 / 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": 0}, "positive"),
        ({"base": [1, 2]}, "positive"),
        ({"base": "Bass"}, "no row or column"),
        ({"base": PEOPLE[1:]}, "every column"),
        ({"base": 9, "sample_size": 9}, "sample_size"),
    ],
)
def test_a_base_that_makes_no_sense_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        chimap.ca(CLEAN, **options)


def test_counts_are_not_taken_for_percentages():
    with pytest.raises(InputError, match="leave out base"):
        chimap.ca(CLEAN * 3, base=500)


def test_columns_that_describe_the_rows_are_all_named():
    species = pd.DataFrame(RNG.poisson(0.5, (14, 9))).add_prefix("sp").add_prefix("site", axis=0) + np.eye(
        14, 9, dtype=int
    )
    others = {
        "Fiche": range(1, 15),
        "dug": RNG.integers(1950, 2000, 14),
        "lat": RNG.uniform(50, 51, 14),
        "Depth": RNG.integers(5, 300, 14),
    }
    with pytest.raises(InputError, match="exclude_columns") as error:
        chimap.ca(species.assign(**others))
    assert list(error.value.note.fields["columns"]) == list(others)
    assert len(chimap.ca(species.assign(year=RNG.poisson(2, 14), x=RNG.poisson(2, 14) + 1)).columns) == 11


def test_coded_records_are_noted_but_small_counts_are_not():
    assert "answer_codes" in [
        note.code
        for note in chimap.ca(pd.DataFrame(RNG.integers([0, 1, 1], [2, 5, 4], (60, 3)), columns=list("abc"))).notes
    ]
    assert "answer_codes" not in [
        note.code for note in chimap.ca(pd.DataFrame(RNG.poisson(2, (60, 5)), columns=list("abcde"))).notes
    ]


@pytest.mark.parametrize("name", ["Average", "Media", "SD", "Base", "Total", "N"])
@pytest.mark.parametrize("at", [1, 3])
@pytest.mark.parametrize("whole", [1, 100])
def test_a_part_of_a_whole_is_kept_whatever_its_name(name, at, whole):
    shares = np.array([[10.5, 20.1, 5], [39.5, 29.9, 25.5], [30, 35.2, 44.5], [20, 14.8, 25]]) * whole / 100
    labels = ["Poor", "Good", "Fine", "Best"]
    labels[at] = name
    assert chimap.ca(pd.DataFrame(shares, labels, list("ABC"))).rows.labels.tolist() == labels


@pytest.mark.parametrize(("name", "at"), [("NET", 1), (".NET", 2), ("Net", 0), ("N", 1)])
def test_a_count_with_the_name_of_a_net_or_a_base_is_kept(name, at):
    table = pd.DataFrame([[120, 95, 140], [60, 7, 30], [42, 25, 81], [24, 19, 32]], ["One", "Two", "Six", "Ten"])
    assert len(chimap.ca(table.rename(index={table.index[at]: name})).rows) == 4


def test_sums_over_each_of_two_crossed_variables_are_left_out():
    cells = pd.DataFrame(
        np.random.default_rng(0).poisson(300, (9, 4)), columns=["F young", "M young", "F old", "M old"]
    )
    sums = {"F": [0, 2], "M": [1, 3], "young": [0, 1], "old": [2, 3], "Sum": [0, 1, 2, 3]}
    table = cells.assign(**{name: cells.iloc[:, own].sum(axis=1) for name, own in sums.items()})
    assert chimap.ca(table).columns.labels.tolist() == cells.columns.tolist()


def test_a_line_outside_the_total_makes_no_banner():
    cells = pd.DataFrame(np.random.default_rng(0).poisson(50, (5, 3)), ["Ash", "Oak", "Elm", "Fir", "Ideal"])
    with pytest.raises(chimap.InputError, match="looks like a total"):
        chimap.ca(pd.concat([cells, cells[:4].sum().to_frame("Total").T]))


def test_two_questions_side_by_side_over_three_rows_count_each_person_once():
    records = pd.read_csv(Path(__file__).parents[2] / "examples/survey.csv")
    table = pd.concat([pd.crosstab(records["stay"], records[name]) for name in ("region", "days")], axis=1)
    assert "banner" in [note.code for note in chimap.ca(table).notes]
    assert chimap.independence(table).n == pytest.approx(len(records))


@pytest.mark.parametrize("as_file", [False, True])
def test_new_rows_may_still_hold_the_columns_that_were_excluded(as_file, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).poisson(50, (5, 4)), list("vwxyz"), ["a", "b", "c", "other 1"])
    table.assign(remarks="fine").to_csv(path := tmp_path / "table.csv")
    given = path if as_file else table.assign(remarks="fine")
    result = chimap.ca(given, exclude_columns=["other*", "remarks"])
    result.save(tmp_path / "model.chimap")
    for new in (given, table[["c", "b", "a"]]):
        placed = chimap.load(tmp_path / "model.chimap").project_rows(new)
        np.testing.assert_allclose(placed.principal, result.rows.principal, atol=1e-12)

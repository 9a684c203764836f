"""Lines that stand among the counts of a table and count nothing, or count the others again."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same_result, counts, gradient

import chimap
from chimap import InputError

SPECIES = gradient(18, 12).rename(columns="Taxon {}".format)
SHARES = SPECIES.div(SPECIES.sum(axis=1), axis=0)
RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(100, 9000, 18)


def noted(result):
    return {note.code: note.fields for note in result.notes}


def refused(table):
    with pytest.raises(InputError) as caught:
        chimap.ca(table)
    assert caught.value.note.code == "not_counts"
    return list(caught.value.note.fields["columns"])


@pytest.mark.parametrize(
    ("table", "more"),
    [
        (SHARES, {"yBP": AGES}),
        ((100 * SHARES).round(1), {"Grains counted": AGES, "Charcoal": AGES[::-1]}),
        (SPECIES, {"numOtus": 335}),
        (SPECIES, {"Age (cal BP)": np.sort(AGES)}),
        (30 * SPECIES, {"date.from": 700 + AGES % 400, "date.to": 800 + AGES % 400}),
        (SPECIES, {"cluster": np.arange(18) % 3 + 1}),
        (SPECIES, {"Conductivity": RANDOM.uniform(2, 9, 18).round(2)}),
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_columns_that_describe_the_rows_are_named(table, more, first):
    wider = table.assign(**more)
    wider = wider[[*more, *table]] if first else wider
    assert sorted(refused(wider)) == sorted(more)
    assert_same_result(chimap.ca(wider, exclude_columns=list(more)), chimap.ca(table))


@pytest.mark.parametrize(
    "table",
    [
        SPECIES.rename(columns={SPECIES.columns[3]: "time", SPECIES.columns[5]: "group"}),
        (30 * SPECIES).assign(**{"5 years or more": 700 + AGES % 400}),
        (SPECIES + 1).assign(Thorium=RANDOM.uniform(2, 9, 18).round(2)),
    ],
)
def test_counts_and_amounts_under_such_names_stay(table):
    assert chimap.ca(table).columns.labels.tolist() == table.columns.tolist()


def test_parts_beside_the_groups_that_make_a_whole_are_not_blamed():
    table = (100 * SHARES).round(1)
    assert refused(table.assign(Grasses=0.7 * table.iloc[:, 5], Grains=AGES)) == ["Grains"]


@pytest.mark.parametrize(("name", "scale"), [("Group", 1000), ("Altitude (m)", 0.1)])
def test_a_column_that_may_be_a_measurement_is_pointed_out(name, scale):
    table = counts(18, 8, mean=40).rename(columns="Insect {}".format)
    assert list(noted(chimap.ca(table.assign(**{name: np.rint(scale * AGES)})))["may_be_measurement"]["labels"]) == [
        name
    ]
    assert "may_be_measurement" not in noted(chimap.ca(table.assign(Ants=AGES // 10)))


def test_a_block_of_fractions_beside_the_counts_is_pointed_out():
    table = counts(18, 3, mean=40).rename(columns="Bones {}".format)
    shares = (100 * table.div(table.sum(axis=1), axis=0)).add_prefix("Rel. ")
    assert list(noted(chimap.ca(table.join(shares)))["may_be_measurement"]["labels"]) == list(shares)


def election(names):
    votes = (counts(14, 6, mean=900) + 50).rename(columns="Party {}".format)
    valid = votes.sum(axis=1)
    cast = (valid * np.linspace(1.01, 1.05, 14)).astype(int)
    electorate = (cast * np.linspace(1.6, 1.2, 14)).astype(int)
    return votes, pd.concat([pd.DataFrame(dict(zip(names, (electorate, cast, valid), strict=True))), votes], axis=1)


@pytest.mark.parametrize("names", [("Electorate", "Votes cast", "Valid votes"), ("Inscrits", "Votants", "Exprimés")])
def test_the_voters_are_no_party(names):
    votes, table = election(names)
    assert_same_result(chimap.ca(table), chimap.ca(votes))


def test_voters_under_unknown_names_are_pointed_out():
    votes, table = election(("Äänioikeutetut", "Äänestäneet", "Hyväksytyt"))
    doubtful = list(noted(chimap.ca(table))["may_be_total"]["labels"])
    assert doubtful == ["Äänioikeutetut", "Äänestäneet"]
    assert_same_result(chimap.ca(table, exclude_columns=doubtful), chimap.ca(votes))
    assert "may_be_total" not in noted(chimap.ca(votes))


def test_a_subtotal_far_from_its_parts_is_left_out():
    table = counts(7, 8, mean=90).rename(index="Answer {}".format)
    longer = pd.concat([table, table.iloc[:2].sum().to_frame("Favourable").T])
    assert_same_result(chimap.ca(longer), chimap.ca(table))
    assert_same_result(chimap.ca(longer.T), chimap.ca(table.T))


def test_a_total_that_is_a_base_or_was_mistyped_is_pointed_out():
    table = counts(40, 6, mean=30).rename(columns="Rim {}".format)
    based = table.assign(total=np.linspace(10, 400, 40).astype(int))
    assert list(noted(chimap.ca(based))["may_be_total"]["labels"]) == ["total"]
    with pytest.raises(InputError, match="looks like a total"):
        chimap.ca(table.assign(total=[3, *(2 * table.sum(axis=1))[1:]]))


def test_a_line_of_no_answers_that_makes_a_dimension_is_pointed_out():
    table = counts(8, 6, strength=0.1, mean=200).rename(index="Brand {}".format)
    table.loc["None of these"] = [20, 30, 700, 20, 40, 10]
    assert list(noted(chimap.ca(table))["non_answer_lines"]["labels"]) == ["None of these"]
    assert not chimap.ca(table.rename(index={"None of these": "Nonesuch"})).notes


def test_a_test_of_presences_that_ignores_large_amounts_says_that_it_is_weak():
    random = np.random.default_rng(1)
    table = (random.random((20, 9)) < 0.6) * random.integers(1, 400, (20, 9))
    assert "could not have seen much" in " ".join(str(chimap.ca(table)).split())
    assert "could not have seen much" not in " ".join(str(chimap.ca(1 * (table > 0))).split())

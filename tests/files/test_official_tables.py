"""Tables with a line for each cell, and other forms that statistics offices and election authorities publish."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import assert_same_result, counts, gradient, survey

import chimap
from chimap import File, InputError

pytestmark = pytest.mark.usefixtures("empty_folder")
REGIONS, AGES = [f"Region {own}" for own in "abcdefg"], ["Young", "Adult", "Old", "Oldest"]


def cube():
    keys = pd.DataFrame(product(REGIONS, AGES, ["Men", "Women"], [2010, 2020]), columns=["geo", "age", "sex", "year"])
    parts = keys.assign(value=np.random.default_rng(0).integers(50, 900, len(keys)))
    whole = parts.groupby(["geo", "age", "year"], as_index=False, sort=False)["value"].sum().assign(sex="Total")
    lines = pd.concat([parts, whole], ignore_index=True)
    return pd.concat([lines.assign(unit="Number"), lines.assign(unit="Per cent", value=lines["value"] / 90)])[
        ["unit", *parts.columns]
    ]


def latest():
    return cube().query("unit == 'Number' and sex == 'Total' and year == 2020")


CROSSING = {"row": "geo", "column": "age", "counts": "value"}


def test_totals_and_other_units_are_never_added_to_the_counts():
    cube().to_csv("f.csv", index=False)
    for source in ("f.csv", "f*.csv", cube()):
        with pytest.raises(InputError, match=r"(?s)'unit'.*'sex'.*'Total' counts the others again.*'year'"):
            chimap.ca(source, **CROSSING)
    result = chimap.ca(File("f.csv", only=["unit=Number", "sex=Total"]), **CROSSING)
    assert [note.code for note in result.notes] == ["added_times"]
    result.save("m.chimap")
    assert chimap.load("m.chimap").notes == result.notes


def test_inspect_takes_one_slice_of_a_cube():
    cube().to_csv("f.csv", index=False)
    found = chimap.inspect("f.csv")
    assert_same_result(chimap.ca(found.file, **found.options), chimap.ca(latest(), **CROSSING))


def test_an_answer_called_all_is_no_total():
    lines = pd.DataFrame(product(REGIONS, AGES, ["All", "Some", "None"]), columns=["geo", "age", "read"])
    assert not chimap.ca(lines.assign(value=np.arange(84) % 5 + np.tile([90, 30, 10], 28)), **CROSSING).notes


@pytest.mark.parametrize("path", ["f.csv", "f.xlsx", "f.parquet", "part*.csv", "part*.parquet"])
def test_only_gives_the_result_of_a_file_with_no_other_lines(path):
    records = survey(200).assign(wave=np.repeat([1, 2, 3, 4], 50), mode=["web", None] * 100)
    suffix = path.split(".")[1].replace("xlsx", "excel")
    for at, part in enumerate([records[:60], records[60:]] if "*" in path else [records]):
        getattr(part, f"to_{suffix}")(path.replace("*", str(at)), index=False)
    wanted = chimap.mca(records.query("wave > 2 and mode != 'web'").reset_index(), columns=[*"ABCD"])
    found = chimap.mca(File(path, only={"wave": [3, "4.0"], "mode": ""}), columns="A..D")
    assert_same_result(found, wanted, rows=False)
    found.write_rows("scores.csv")
    assert np.allclose(pd.read_csv("scores.csv", index_col=0).iloc[:, :2], wanted.rows.principal.iloc[:, :2])


def test_only_chooses_rows_of_a_wide_table_and_names_a_misspelt_value():
    tables = {year: counts(6, 4, seed=year) for year in (2010, 2020)}
    pd.concat(tables, names=["year", "region"]).to_csv("f.csv")
    assert chimap.read_table("f.csv", only={"year": 2020}).equals(tables[2020])
    with pytest.raises(InputError, match=r"no value '2021'\. Did you mean '20"):
        chimap.ca(File("f.csv", only={"year": 2021}))
    with pytest.raises(InputError, match="pairs each column"):
        File("f.csv", only="year")


def test_a_code_and_its_label_are_one_variable():
    lines = cube().query("unit == 'Number' and sex != 'Total' and year == 2020").drop(columns=["unit", "year"])
    lines.assign(code=lines["geo"].factorize()[0])[["code", *lines.columns]].to_csv("f.csv", index=False)
    found = chimap.inspect("f.csv")
    assert (found.method, found.options) == ("mca", {"counts": "value", "exclude": ["code"]})


def test_a_list_of_finds_is_crossed_and_lines_with_no_count_can_be_left_out():
    table = gradient(20, 25)
    finds = table.stack().loc[lambda own: own > 0].rename_axis(["site", "taxon"]).reset_index(name="n")
    finds = finds.assign(family=finds["taxon"].str[:2], grams=finds["n"] * 1.7)
    pd.concat([finds, finds[:3].assign(n=np.nan)]).to_csv("f.csv", index=False)
    found = chimap.inspect("f.csv")
    assert found.options == {"row": "site", "column": "taxon", "counts": "n", "missing": "drop"}
    assert np.allclose(chimap.ca("f.csv", **found.options).eigenvalues, chimap.ca(table).eigenvalues)
    with pytest.raises(InputError, match='missing to "drop"'):
        chimap.ca("f.csv", row="site", column="taxon", counts="n")


def test_several_variables_make_one_side():
    records = survey(300)
    records.to_csv("f.csv", index=False)
    wanted = pd.crosstab(records["A"] + ": " + records["C"], records["B"])
    for source in (records, "f.csv"):
        assert chimap.crosstab(source, ["A", "C"], "B").to_dict() == wanted.to_dict()


def test_eurostats_keys_become_columns():
    table = counts(5, 3, mean=90).set_axis(["2019", "2020", "2021"], axis=1)
    lines = [f"A,{unit},{geo}\t{a} \t{b} p\t{c} " for unit in ("NR", "PC") for geo, (a, b, c) in table.iterrows()]
    Path("f.tsv").write_text(
        "\n".join(["freq,unit,geo\\TIME_PERIOD\t2019 \t2020 \t2021 ", *lines, "A,NR,XK\t: \t: c\t: \n"])
    )
    found = chimap.inspect("f.tsv")
    assert found.file.only == {"unit": ["NR"]}
    assert np.allclose(chimap.ca(found.file, **found.options).eigenvalues, chimap.ca(table).eigenvalues)


def test_a_block_of_columns_for_each_candidate():
    votes = counts(9, 4, mean=900).set_axis(["DUPONT", "MARTIN", "PETIT", "ROUX"], axis=1)
    shares = (100 * votes.div(votes.sum(axis=1), axis=0)).round(2)
    blocks = [pd.DataFrame({"sex": "F", "name": name, "n": votes[name], "share": shares[name]}) for name in votes]
    Path("f.csv").write_text(
        "Canton,Sexe,Nom,Voix,% Voix" + "," * 12 + "\n" + pd.concat(blocks, axis=1).to_csv(header=False)
    )
    found = chimap.inspect("f.csv")
    result = chimap.ca(found.file, **found.options)
    assert list(result.columns.labels) == [f"{name}: Voix" for name in votes]
    assert np.allclose(result.eigenvalues, chimap.ca(votes).eigenvalues)


def with_subtotals(table):
    parts = [table[at : at + 4] for at in range(0, len(table), 4)]
    return pd.concat(own for at, part in enumerate(parts) for own in (part, part.sum().to_frame(f"Land {at}").T))


def test_a_subtotal_may_have_a_misprint():
    table = counts(16, 10, mean=900)
    printed = with_subtotals(table)
    printed.loc["Land 1", printed.sum().idxmin()] += 100
    assert_same_result(chimap.ca(printed), chimap.ca(table))


def test_a_column_in_which_no_subtotal_adds_up_holds_no_counts():
    table = counts(16, 10, mean=900)
    printed = with_subtotals(table).assign(parent=np.tile([21, 21, 21, 21, 99], 4))
    with pytest.raises(InputError, match="'parent' does not add up"):
        chimap.ca(printed)


@pytest.mark.parametrize("seed", range(10))
def test_large_sparse_counts_have_no_subtotals(seed):
    random = np.random.default_rng(seed)
    table = counts(60, 80, seed) * (random.random((60, 80)) < 0.15) * random.choice([0.25, 1, 400], (60, 80))
    assert "lines_left_out" not in [note.code for note in chimap.ca(table).notes]


def test_one_base_serves_every_table_below_it():
    table, bases = counts(3, 4, mean=60).rename(columns="Group {}".format), [400, 90, 200, 120]
    shares = (table / table.sum()).to_csv()
    Path("f.csv").write_text(f"Poll,,,,\nSample size,400,90,200,120\n\nQ1. Why?,,,,\n{shares}\nQ2. How?,,,,\n{shares}")
    assert np.allclose(
        chimap.ca(File("f.csv", table=2)).eigenvalues, chimap.ca(table / table.sum() * bases).eigenvalues
    )


def perturbed(table, seed=0):
    return table + np.random.default_rng(seed).integers(-3, 4, table.shape)


def test_a_perturbed_total_is_found_under_any_name_and_in_any_place():
    table = counts(12, 6, mean=3000)
    lines = pd.concat([table, perturbed(table.sum().to_frame("r5 and all").T)]).sort_index()
    assert_same_result(chimap.ca(lines), chimap.ca(table.sort_index()))


def test_perturbed_sums_of_men_and_women_are_left_out():
    men, women = counts(8, 5, mean=4000), counts(8, 5, mean=4000, seed=1)
    table = pd.concat({"M": men, "F": women, "P": perturbed(men + women)}, axis=1)
    table.columns = [f"{country}_{sex}" for sex, country in table.columns]
    table = table[[f"{country}_{sex}" for country in men for sex in "MFP"]]
    assert list(chimap.ca(table).columns.labels) == [name for name in table if not name.endswith("P")]


@pytest.mark.parametrize("seed", range(20))
def test_counts_that_fall_like_fibonaccis_numbers_are_no_subtotals(seed):
    """Each row is the sum of the next two on average, with the scatter that counts have."""
    means = np.outer(1.618034 ** -np.arange(10), [9, 7, 8, 5, 6, 4]) * 10**4
    assert (
        len(chimap.ca(pd.DataFrame(np.random.default_rng(seed).poisson(means)).rename(index="r{}".format)).rows) == 10
    )


def test_aggregates_of_countries_are_left_out_by_name_or_else_noted():
    table = counts(14, 6, mean=3000)
    groups = pd.DataFrame([table[1:].sum(), table[::2].sum() + table.iloc[1]])
    named = pd.concat([groups.set_axis(["European Union - 27 countries", "Euro area (19)"]), table])
    assert_same_result(chimap.ca(named), chimap.ca(table))
    (note,) = chimap.ca(pd.concat([(1.2 * table.sum()).round().to_frame("Mainland").T, table])).notes
    assert (note.code, list(note.fields["labels"])) == ("may_be_total", ["Mainland"])


def test_a_mean_age_within_a_table_is_no_count():
    table = counts(8, 5, mean=900)
    ages = pd.DataFrame([[40.1, 41.5, 39.2, 44.4, 42.0]], ["Men: Median age (years)"], table.columns)
    assert_same_result(chimap.ca(pd.concat([table[:4], ages, table[4:]])), chimap.ca(table))


def test_a_line_beyond_the_total_is_pointed_out():
    table = counts(12, 6)
    lines = pd.concat([table, pd.DataFrame({"TOT": table.sum(), "Fields": 30}).T])
    assert [list(own.fields["labels"]) for own in chimap.ca(lines).notes][:2] == [["TOT"], ["Fields"]]


def test_a_sum_below_a_list_of_finds_is_no_find():
    table = gradient(12, 15)
    finds = table.stack().loc[lambda own: own > 0].rename_axis(["site", "taxon"]).reset_index(name="n").assign(trap=1)
    Path("f.csv").write_text(finds.to_csv(index=False) + f",,{finds['n'].sum()},\n")
    assert chimap.crosstab("f.csv", "site", "taxon", counts="n").sum().sum() == table.sum().sum()


def test_the_numbers_of_a_cube_need_no_telling_name():
    lines = pd.DataFrame(product(REGIONS, AGES, ["Men", "Women"]), columns=["geo", "age", "sex"])
    lines.insert(0, "souls", np.random.default_rng(0).integers(1, 90, len(lines)))
    lines.to_csv("f.csv", index=False)
    assert chimap.inspect("f.csv").options == {"counts": "souls"}


def test_a_line_called_of_which_is_part_of_the_one_before():
    table = counts(7, 6, mean=90).rename(columns="Crime {}".format)
    printed = table.copy()
    printed.insert(2, "of which: armed", table["Crime c1"] // 3)
    assert_same_result(chimap.ca(printed.assign(**{"Total crimes": table.sum(axis=1)})), chimap.ca(table))


def test_margins_are_found_in_every_part_of_a_label():
    table = counts(12, 5, mean=90).set_axis(
        pd.MultiIndex.from_product([["North", "South"], ["men", "women"], AGES[:3]])
    )
    margins = pd.concat({"Summe": table.groupby(level=[0, 2]).sum()}).swaplevel(0, 1)
    labelled = pd.concat([table, margins]).sort_index()
    assert len(chimap.ca(labelled.set_axis(labelled.index.map(": ".join))).rows) == 12


def test_the_census_bureaus_margins_of_error_are_no_counts():
    table = counts(9, 4, mean=300)
    both = pd.concat({"Estimate": table, "Margin of Error": table // 9}, axis=1).swaplevel(axis=1).sort_index(axis=1)
    lines = [
        ["GEO_ID", *(f"B15003_00{at // 2}{'EM'[at % 2]}" for at in range(8))],
        ["Geography", *(f"{kind}!!{name}" for name, kind in both)],
    ]
    Path("f.csv").write_text("".join(",".join(own) + "\n" for own in lines) + both.to_csv(header=False))
    found = chimap.inspect("f.csv")
    assert list(chimap.ca(found.file, **found.options).columns.labels) == [f"Estimate!!{name}" for name in table]


def test_percentages_with_a_total_of_100_take_their_base():
    table, bases = counts(5, 4, mean=60).rename(index="Answer {}".format), [400, 190, 200, 120]
    shares = 100 * table / table.sum()
    printed = pd.concat(
        [
            pd.DataFrame([bases], ["Base (weighted)"], table.columns),
            shares.round(1),
            shares.sum().round().to_frame("Total").T,
        ]
    )
    assert chimap.ca(printed).chi2 == pytest.approx(
        chimap.ca(shares, base=pd.Series(bases, table.columns)).chi2, rel=0.02
    )

"""Wide tables whose counts stand beside other columns, and the one command that an error or `inspect` gives."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from support import SEEDS, counts, full_svd, gradient

import chimap
from chimap import File, InputError
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
RANDOM = np.random.default_rng(0)
SPECIES = gradient(24, 16).rename(columns="Taxon {}".format)
DESCRIPTORS = {
    "Habitat": ["fen", "bog", "heath"] * 8,
    "Visited": [f"2020-05-{day:02}" for day in range(1, 25)],
    "Litter": RANDOM.uniform(0, 9, 24).round(1),
    "Water_Depth": RANDOM.integers(20, 60, 24),
    "Anomaly": RANDOM.normal(size=24).round(2),
    "Yield": RANDOM.integers(900, 3000, 24),
}


def run(command):
    result = CliRunner().invoke(main, [*shlex.split(command)[1:], "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def offered(path="f.csv", **options):
    with pytest.raises(InputError) as caught:
        chimap.ca(path, **options)
    return re.search(r"chimap ca .*", str(caught.value))[0]


def assert_maps(command, table):
    assert run(command)["total_inertia"] == pytest.approx(full_svd(table)[0].sum())


def assert_both_map(table, path="f.csv"):
    assert_maps(offered(path), table)
    assert_maps(chimap.inspect(path).command, table)


@given(st.permutations(list(DESCRIPTORS)), st.integers(0, 6), st.booleans(), st.booleans())
def test_descriptors_in_any_order_are_all_named_at_once(order, cut, blanks, repeated):
    described = pd.DataFrame(DESCRIPTORS, SPECIES.index)
    table = pd.concat([described[order[:cut]], SPECIES.mask((SPECIES == 0) & blanks), described[order[cut:]]], axis=1)
    table.rename(index={"r1": "r0"} if repeated else {}).to_csv("f.csv", index_label="Plot")
    assert_both_map(SPECIES)


@given(SEEDS, st.integers(8, 40), st.integers(4, 30), st.booleans())
def test_no_column_of_counts_is_left_out_with_a_column_of_text(seed, height, width, sizes):
    """Also where the columns are in order of size, as parties and taxa often are."""
    random = np.random.default_rng(seed)
    scales = np.sort(random.lognormal(0, 2 * sizes, width))[::-1] * random.lognormal(0, 0.7, (height, 1))
    table = (counts(height, width, seed) * scales).round().astype(int) + np.eye(height, width, dtype=int)
    table.assign(Remark=["seen", "heard"][seed % 2]).to_csv("f.csv")
    assert chimap.inspect("f.csv").options == {"exclude_columns": ["Remark"]}


def test_a_measurement_that_remains_after_an_exclusion_gets_a_note():
    described = pd.DataFrame(DESCRIPTORS, SPECIES.index)[["Habitat", "Yield", "Litter"]]
    described.join(SPECIES).drop(columns="Litter").to_csv("f.csv")
    (note,) = (own for own in chimap.ca("f.csv", exclude_columns="Habitat").notes if own.code == "may_be_measurement")
    assert list(note.fields["labels"]) == ["Yield"]


def test_dates_beside_sparse_counts_are_named():
    table = gradient(40, 60, length=40, mean=300)
    dates = pd.DataFrame({"Town": ["Bourges", "Tours"] * 20, "lower": RANDOM.integers(500, 1400, 40)}, table.index)
    dates.assign(upper=dates["lower"] + 75).join(table).to_csv("f.csv")
    assert_both_map(table)


def test_percentages_beside_their_counts_are_named():
    table = counts(12, 3, mean=40)
    table.join((100 * table.div(table.sum(axis=1), axis=0)).round(1).add_prefix("% ")).to_csv("f.csv")
    assert_both_map(table)


def test_supplementary_columns_stay_so_in_the_command():
    SPECIES.assign(Yield=DESCRIPTORS["Yield"], Habitat=DESCRIPTORS["Habitat"]).to_csv("f.csv")
    command = offered(supplementary_columns="Yield")
    assert command.endswith("--supplementary-columns Yield --exclude-columns Habitat")
    assert_maps(command, SPECIES)


@pytest.mark.parametrize(
    ("stub", "labels", "first"),
    [
        ({"label": 0.03, "Group": 2_000_000 + RANDOM.permutation(24)}, ("Group",), None),
        ({"Diet": ["oats", "maize"] * 12, "Sex": "f", "Animal": SPECIES.index}, ("Animal",), "r0"),
        ({"Stand": np.repeat([1, 2, 3], 8), "Year": np.tile(range(2001, 2009), 3)}, ("Stand", "Year"), "1: 2001"),
    ],
)
def test_other_columns_label_the_rows_where_the_first_repeats(stub, labels, first):
    pd.DataFrame(stub, SPECIES.index).join(SPECIES).to_csv("f.csv", index=False)
    others = [name for name in stub if name not in labels]
    result = chimap.ca(File("f.csv", labels=labels), exclude_columns=others)
    assert result.rows.labels[0] == (first or str(stub["Group"][0]))
    assert np.allclose(result.eigenvalues, chimap.ca(SPECIES).eigenvalues)
    assert_maps(chimap.inspect("f.csv").command, SPECIES)


def test_labels_may_stand_last_or_be_absent():
    table = counts(9, 5, mean=40)
    table.assign(Verb=table.index).to_csv("f.csv", index=False)
    assert chimap.read_table("f.csv").equals(table)
    table.to_csv("f.csv", index=False)
    assert chimap.read_table("f.csv", labels=False).to_numpy().tolist() == table.to_numpy().tolist()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_repeated_labels_are_added_or_kept_apart(suffix):
    table = counts(6, 5).set_axis(pd.Index(["a", "b", "a", "a (2)", "c", "b"], name="site"))
    getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path := f"f.{suffix}")
    assert chimap.read_table(path, repeats="add").equals(table.groupby(level=0, sort=False).sum())
    assert list(chimap.read_table(path, repeats="keep").index) == ["a", "b", "a (3)", "a (2)", "c", "b (2)"]


def test_adding_repeated_labels_hides_no_bad_cell():
    Path("f.csv").write_text("site,u,v,u\na,5,2,1\nb,1,7,2\na,-1,3,4\n")
    with pytest.raises(InputError, match=r"line 4, column 2\) holds -1"):
        chimap.ca(File("f.csv", repeats="add"))
    Path("f.csv").write_text("site,u,v,u\na,5,2,1\nb,1,7,2\na,1,3,4\n")
    assert chimap.read_table("f.csv", repeats="add").to_dict("list") == {"u": [11, 3], "v": [5, 7]}


def test_a_block_for_each_judge_is_added_up():
    blocks = [(counts(5, 6, seed) > 12).astype(int).rename(columns="Taste {}".format) for seed in range(8)]
    Path("f.csv").write_text("".join(own.to_csv(index_label=f"Judge{at}") for at, own in enumerate(blocks)))
    with pytest.raises(InputError, match='repeats to "add"'):
        chimap.ca("f.csv")
    assert_maps(chimap.inspect("f.csv").command, sum(blocks))


def test_classes_of_cover_become_their_ranks():
    ranks = (SPECIES // 3).clip(upper=9)
    ranks.replace(dict(enumerate(["", "r", "+", "1", "2m", "2a", "2b", "3", "4", "5"]))).to_csv("f.csv")
    assert_both_map(ranks)


def test_marks_of_presence_become_ones():
    present = (SPECIES > 3).astype(int)
    present.replace({0: "", 1: "x"}).to_csv("f.csv")
    assert_both_map(present)


def test_a_misprint_is_never_guessed_at():
    table = SPECIES.astype(object)
    table.iloc[3, 2] = "twelve"
    table.assign(Habitat="marsh").to_csv("f.csv")
    with pytest.raises(InputError, match=r"(?s)'Habitat' holds text.*'twelve'[^\n]*$"):
        chimap.ca("f.csv")
    with pytest.raises(InputError, match="'twelve'"):
        chimap.inspect("f.csv")


def test_a_range_names_every_label_between_two():
    table = counts(7, 8).rename(columns={"c1": "Mr..Li", "c4": "etc."})
    kept = chimap.ca(table, exclude_columns="Mr..Li..etc.", exclude_rows="r5..r3")
    assert (list(kept.columns.labels), len(kept.rows.labels)) == (["c0", "c5", "c6", "c7"], 4)
    assert len(chimap.ca(table, exclude_columns="Mr..Li").columns.labels) == 7
    with pytest.raises(InputError, match="There is no column"):
        chimap.ca(table, exclude_columns="c0..c9")


def test_ratings_with_gaps_are_no_abundances():
    ratings = pd.DataFrame(RANDOM.integers(1, 11, (90, 20))).add_prefix("Talk ").mask(RANDOM.random((90, 20)) < 0.6)
    ratings.assign(Track=["a", "b", "c"] * 30).to_csv("f.csv", index_label="No")
    assert chimap.inspect("f.csv").method == "mca"


def test_a_header_that_ends_in_a_stray_tab_is_not_shifted():
    lines = SPECIES.set_axis(range(1, 25)).to_csv(sep="\t", header=False)
    Path("f.txt").write_text("\t".join(SPECIES.columns) + "\t\n" + lines)
    assert chimap.read_table("f.txt").sum().equals(SPECIES.sum())


def test_a_line_of_units_is_no_header():
    table = counts(9, 4, mean=90).set_axis(["2021", "2022", "2023", "2024"], axis=1)
    Path("f.csv").write_text("Age,2021,2022,2023,2024\n,Persons,,,\n" + table.to_csv(header=False))
    assert chimap.read_table("f.csv").sum().equals(table.sum())
    Path("f.csv").write_text(
        ",Units:"
        + ",mg" * 16
        + "\n"
        + SPECIES.assign(Bay=["north", "south"] * 12).iloc[:, [-1, *range(16)]].to_csv(index_label="ID")
    )
    assert_both_map(SPECIES)


def test_a_row_of_missing_answers_is_pointed_out():
    table = counts(5, 4).rename(index="Brand {}".format).rename(index={"Brand r4": "NA"})
    assert "line_of_gaps" in [note.code for note in chimap.ca(table).notes]
    assert not chimap.ca(table.set_axis(["DE", "FR", "KE", "ZA", "NA"])).notes


def test_the_rarest_species_are_no_tick_boxes():
    table = counts(60, 24, mean=2).rename(columns="Beetle {}".format)
    table.iloc[:, 12:] = (table.iloc[:, 12:] > 4).astype(int)
    stub = pd.DataFrame({"plot_id": np.repeat(range(20), 3), "trap": ["N", "S", "E"] * 20}, table.index)
    stub.join(table).assign(comments=["flooded", "lid lost"] * 30).to_csv("f.csv", index=False)
    assert_both_map(table)


@pytest.mark.parametrize("sign", ["x", "*1", "tr"])
def test_a_sign_that_may_be_a_find_is_never_guessed_away(sign):
    table = counts(12, 5).astype(object).rename(index="Taxon {}".format)
    table.iloc[-3:] = np.where(np.eye(3, 5), sign, "")
    Path("f.csv").write_text("Cave I,MNI,,,,\n" + table.to_csv())
    for reader in (chimap.ca, chimap.inspect):
        with pytest.raises(InputError, match="recode") as caught:
            reader("f.csv")
        assert "chimap ca" not in str(caught.value)
    assert len(chimap.ca(File("f.csv", recode={sign: 1}, empty="zero")).rows) == 12


def test_indicator_values_beside_numbered_releves_are_no_releves():
    table = gradient(40, 30, length=20).set_axis(map(str, range(1, 31)), axis=1)
    table.assign(light=RANDOM.integers(1, 9, 40), wet=RANDOM.integers(1, 9, 40)).to_csv("f.csv")
    assert chimap.inspect("f.csv").options == {"exclude_columns": ["light", "wet"]}


def test_the_higher_ranks_of_a_taxonomy_are_subtotals():
    leaves = counts(6, 5).set_axis(
        ["k_A|p_a|s_1", "k_A|p_a|s_2", "k_A|p_b|s_3", "k_B|p_c|s_4", "k_B|p_c|s_5", "k_B|p_d|s_6"]
    )
    ranks = [leaves.groupby(lambda path, depth=depth: "|".join(path.split("|")[:depth])).sum() for depth in (1, 2, 3)]
    assert list(chimap.ca(pd.concat(ranks).sort_index()).rows.labels) == list(leaves.index)


def test_counts_never_stand_in_for_labels_that_were_left_empty():
    table = counts(6, 4, mean=40)
    table.set_axis([""] * 6).to_csv("f.csv", index_label="Brand")
    with pytest.raises(InputError, match="look like counts and not labels"):
        chimap.ca("f.csv")
    assert_maps(chimap.inspect("f.csv").command, table)

"""The advice of an error works when it is followed, and so does the command that `inspect` prints."""

import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner

import chimap
from chimap.cli.main import main

RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame({name: RNG.choice([name + own for own in "xyz"], 300) for name in "abc"})
NUMBERS = pd.DataFrame(RNG.normal(size=(300, 3)).round(2), columns=["u", "v", "w2"])
TABLE = pd.DataFrame(RNG.integers(5, 90, (7, 6)), [f"Site {at}" for at in "abcdefg"], [f"Kind {at}" for at in "uvwxyz"])
SITES = pd.DataFrame({"ph": [4.5, 6, 5, 7, 3, 8, 5.5], "wet": [1, 3, None, 2, 5, 4, 4]}, TABLE.index)
LISTS = [";".join(np.array(list("PQRS"))[own]) or "P" for own in RNG.random((300, 4)) < 0.5]


def lines(frame, **options):
    return frame.to_csv(index=False, **options)


CASES = {
    "identifier": (
        "mca",
        lines(PEOPLE.assign(who=range(300))),
        ["--row-labels who", "--exclude who", "--categorical who"],
    ),
    "measurement": ("mca", lines(PEOPLE.join(NUMBERS.u)), ["--numeric u", "--bins u=3", "--exclude u"]),
    "weights": ("mca", lines(PEOPLE.assign(weight=abs(NUMBERS.u) + 0.1)), ["--weights weight", "--counts weight"]),
    "lists": ("mca", lines(PEOPLE.assign(why=LISTS)), ["--split ;", "--exclude why", "--categorical why"]),
    "all at once": (
        "mca",
        lines(PEOPLE.assign(who=range(300), why=LISTS, gene=["AaBb", "aabb", "x"] * 100).join(NUMBERS.u)),
        ["--row-labels who --split ; --case keep --numeric u"],
    ),
    "case": ("mca", lines(PEOPLE.assign(gene=["AA", "Aa", "aa"] * 100)), ["--case keep", "--case merge"]),
    "decimal": ("mca", lines(PEOPLE.assign(fee=["1.200", "300"] * 150), sep=";"), ["--decimal .", "--decimal ,"]),
    "counts": ("mca", lines(PEOPLE.value_counts().reset_index()), ["--counts count", "--categorical count"]),
    "line numbers": ("famd", lines(PEOPLE.join(NUMBERS).assign(no=range(1, 301))), ["--row-labels no", "--exclude no"]),
    "word": (
        "famd",
        lines(PEOPLE.assign(age=["?", *range(20, 33)] * 20 + [20] * 20).join(NUMBERS)),
        ["--na ? --missing drop", "--categorical age"],
    ),
    "gap": ("famd", lines(PEOPLE.join(NUMBERS[1:])), ["--missing drop"]),
    "text in pca": ("pca", lines(NUMBERS.join(PEOPLE.a)), ["--exclude a", "--supplementary-columns a"]),
    "text column": ("ca", TABLE.assign(remark="seen").to_csv(), ["--exclude-columns remark", "--cells A:G"]),
    "years": ("ca", TABLE.assign(year=range(1990, 2004, 2)).to_csv(), ["--exclude-columns year", "--totals keep"]),
    "repeated rows": (
        "ca",
        pd.concat([TABLE, TABLE.add_suffix("2") // 30], axis=1)
        .set_axis(pd.Index(list("aaabbbb"), name="site"))
        .iloc[:, 2:]
        .to_csv(),
        ["--repeats add", "--repeats keep"],
    ),
    "empty cell": (
        "ca",
        TABLE.mask(np.eye(7, 6, -6, bool)).to_csv(),
        ["--empty zero", "--exclude-rows 'Site g'", "--exclude-columns 'Kind u'"],
    ),
    "stray cell": (
        "ca",
        TABLE.astype(object).mask(np.eye(7, 6, -6, bool), "n.d.").to_csv(),
        ["--na n.d. --empty zero", "--recode n.d.=0", "--exclude-rows 'Site g'"],
    ),
    "false total": (
        "ca",
        pd.concat([TABLE, (TABLE.max() + 5).to_frame("Total").T]).to_csv(),
        ["--totals drop", "--totals keep"],
    ),
    "no header": ("ca", TABLE.to_csv(header=False), ["--no-header", "--header"]),
    "several tables": ("ca", f"One\n{TABLE.to_csv()}\nTwo\n{(TABLE + 3).to_csv()}", ["--table 2", "--table One"]),
    "records": ("ca", lines(PEOPLE), ["--row a --column b"]),
    "one table": ("cca", TABLE.join(SITES.ph).to_csv(), ["--constraints ph"]),
    "site": ("cca --constraints ph --constraints wet", TABLE.join(SITES).to_csv(), ["--exclude-rows 'Site c'"]),
}
FOLLOWING = {"--missing", "--empty"}
"""What the next message asks for, once a word is known to mean missing."""


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


@pytest.mark.parametrize("case", CASES)
def test_each_remedy_that_an_error_offers_works(empty_folder, case):
    command, content, remedies = CASES[case]
    with open("f.csv", "w") as file:
        file.write(content)
    refused = run(f"{command} f.csv")
    assert refused.exit_code == 1
    for remedy in remedies:
        flags = [word for word in remedy.split() if word.startswith("--")]
        assert all(flag in refused.stderr for flag in flags if flag == flags[0] or flag not in FOLLOWING), (
            refused.stderr
        )
        followed = run(f"{command} f.csv {remedy}")
        assert followed.exit_code == 0, followed.stderr


@pytest.mark.parametrize("case", CASES)
def test_the_command_that_inspect_prints_works(empty_folder, case):
    with open("my data.csv", "w") as file:
        file.write(CASES[case][1])
    command = run("inspect 'my data.csv'").stdout.splitlines()[-1]
    assert command == chimap.inspect("my data.csv").command
    followed = run(command.removeprefix("chimap "))
    assert followed.exit_code == 0, (command, followed.stderr)


def test_inspect_gives_each_column_its_role(empty_folder):
    more = {"who": range(1, 301), "km": NUMBERS.u, "why": LISTS, "wt": RNG.uniform(0.5, 1.5, 300), "wave": 1.0}
    more |= {
        "remark": [f"word {at}" * (at > 9) for at in range(300)],
        "day": pd.date_range("2020", periods=250).astype(str).tolist()[:220] + ["2020-01-01"] * 80,
    }
    pyreadstat.write_sav(PEOPLE.assign(**more), "f.sav", column_labels={"a": "First question"})
    found = chimap.inspect("f.sav")
    assert found.columns["role"].tolist() == ["category"] * 3 + [
        "identifier",
        "number",
        "list",
        "weight",
        "constant",
        "text",
        "date",
    ]
    assert found.columns.loc["a", ["label", "levels", "gaps"]].tolist() == ["First question", 3, 0]
    assert found.columns.loc["remark", "gaps"] == 10
    result = getattr(chimap, found.method)(found.file, **found.options)
    assert (len(result.eta2), len(result.numeric), len(result.rows)) == (7, 1, 300)


def test_inspect_shows_sheets_tables_and_the_lines_that_are_no_counts(empty_folder):
    with pd.ExcelWriter("f.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="About")
        pd.concat([TABLE, pd.DataFrame(100, ["Base"], TABLE.columns)]).to_excel(book, sheet_name="Data")
        TABLE.to_excel(book, sheet_name="Data", startrow=12)
    found = chimap.inspect("f.xlsx")
    assert (found.sheets, len(found.tables), found.rows["role"].to_dict()) == (["About", "Data"], 2, {"Base": "base"})
    assert found.command == "chimap ca f.xlsx --table 1"

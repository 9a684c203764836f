"""Tables as tabulation houses and statistics offices deliver them give the result of their counts."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import chimap
from chimap import File, InputError

ANSWERS, GROUPS = ["Very good", "Good", "Poor", "Very poor"], ["Men", "Women", "Young", "Middle", "Old"]


def banner(seed=0, effect=0.0, n=1200):
    rng = np.random.default_rng(seed)
    sex, age = rng.integers(0, 2, n), rng.integers(0, 3, n)
    answer = np.where(rng.random(n) < effect * age, 0, rng.integers(0, 4, n))
    cells = np.hstack([pd.crosstab(answer, sex), pd.crosstab(answer, age)])
    return pd.DataFrame(cells, ANSWERS, GROUPS)


COUNTS = banner(effect=0.1)
WHOLE = COUNTS.assign(Total=COUNTS.Men + COUNTS.Women)[["Total", *GROUPS]]
BASES, SHARES = WHOLE.sum(), WHOLE / WHOLE.sum()
HEAD = [
    ["Q1. How was it?"],
    ["", "", "Sex", "", "Age"],
    ["", *WHOLE],
    ["", "", *"ABCDE"],
    ["Unweighted base", *BASES],
    ["Base: all", *BASES],
]
NET = ["NET: Good", *WHOLE[:2].sum()]
FOOT = [[], ["Columns tested: A/B, C/D/E"]]


def percent(label):
    return [f"{share:.4%}" for share in SHARES.loc[label]]


def each(lines):
    return [line for label in ANSWERS for line in lines(label, WHOLE.loc[label].tolist())]


LAYOUTS = {
    "counts, shares and letters": [
        *HEAD,
        *each(lambda label, n: [[label, *n], ["", *SHARES.loc[label]], ["", "", "", "A", "", "", "CD"]]),
        NET,
        ["", *SHARES[:2].sum()],
        *FOOT,
    ],
    "percentages above counts": [*HEAD, *each(lambda label, n: [[label, *percent(label)], ["", *n]]), *FOOT],
    "percentages with no signs": [
        *HEAD,
        *each(lambda label, n: [[label, *n], ["", *(100 * SHARES.loc[label]).round()]]),
    ],
    "a second language": [
        *HEAD[:3],
        ["Total", *BASES],
        *each(lambda label, n: [[label, *n], [label + " (fr)", *SHARES.loc[label].round(2)]]),
    ],
    "percentages with letters": [
        *HEAD,
        *each(lambda label, n: [[label, *(own + " BC" * (at % 2) for at, own in enumerate(percent(label)))]]),
        ["Total", *["100%"] * 6],
    ],
    "shares of a base": [
        *HEAD,
        *each(lambda label, n: [[label, *SHARES.loc[label]]]),
        ["Mean score", *np.linspace(2.1, 2.9, 6)],
    ],
    "both in a cell": [
        ["", *WHOLE],
        *each(lambda label, n: [[label, *(f"{count} ({own})" for count, own in zip(n, percent(label), strict=True))]]),
    ],
    "named lines": [
        ["", "", *WHOLE],
        *each(
            lambda label, n: [
                [label, "Count", *n],
                ["", "Expected count", *(BASES / 4)],
                ["", "% within", *percent(label)],
            ]
        ),
    ],
    "columns in turn": [
        ["", *(own for name in WHOLE for own in (name, ""))],
        ["", *["n", "%"] * 6],
        *each(
            lambda label, n: [[label, *(own for pair in zip(n, 100 * SHARES.loc[label], strict=True) for own in pair)]]
        ),
    ],
    "letters beside": [
        ["", *(own for name in WHOLE for own in (name, ""))],
        *each(lambda label, n: [[label, *(own for count in n for own in (count, "AB" * (count % 2)))]]),
    ],
}


def written(rows, suffix, saved, workbook):
    if suffix == "xlsx":
        return workbook(Data=rows)
    width = max(map(len, rows))
    padded = [[*row, *[None] * (width - len(row))] for row in rows]
    return saved(pd.DataFrame(padded, dtype=object).to_csv(header=False, index=False))


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_banner_gives_the_map_of_its_counts_and_counts_people_once(saved, workbook, layout, suffix):
    result, wanted = chimap.ca(written(LAYOUTS[layout], suffix, saved, workbook)), chimap.ca(COUNTS, totals="keep")
    pd.testing.assert_frame_equal(
        result.columns.principal[[1, 2]], wanted.columns.principal[[1, 2]], atol=1e-5, check_names=False
    )
    assert result.rows.labels.tolist() == ANSWERS
    least = min(stats.chi2_contingency(COUNTS[own]).pvalue for own in (GROUPS[:2], GROUPS[2:]))
    assert (result.p_value, result.chi2) == pytest.approx((2 * least, wanted.chi2 / 2), rel=1e-3, abs=0)
    result.save("model.chimap")
    assert chimap.load("model.chimap").p_value == result.p_value


def test_a_banner_finds_no_more_than_chance():
    assert 0.02 < np.mean([chimap.ca(banner(seed)).p_value < 0.05 for seed in range(300)]) <= 0.07


SHEETS = {
    "own headers": [
        ["Spring"],
        [],
        ["", *GROUPS[2:]],
        *each(lambda label, n: [[label, *n[:2:-1]]]),
        [],
        ["Autumn wave"],
        ["", *GROUPS[2:]],
        *each(lambda label, n: [[label, *n[3:]]]),
    ],
    "years": [
        ["Spring"],
        ["Answer", 2021, 2022, 2023],
        *each(lambda label, n: [[label + "!", *n[:2:-1]]]),
        [],
        ["Autumn wave"],
        ["Answer", 2021, 2022, 2023],
        *each(lambda label, n: [[label, *n[3:]]]),
    ],
    "one header": [
        ["", *GROUPS[2:]],
        ["Spring"],
        ["Base", *BASES[:2:-1]],
        *each(lambda label, n: [[label, *n[:2:-1]]]),
        ["Autumn wave"],
        ["Base", *BASES[3:]],
        *each(lambda label, n: [[label, *n[3:]]]),
    ],
}


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("layout", SHEETS)
def test_one_of_several_tables_is_chosen_by_number_or_title(saved, workbook, layout, suffix):
    path = written(SHEETS[layout], suffix, saved, workbook)
    with pytest.raises(InputError, match=r"2 tables(?s:.*)1\. Spring\n2\. Autumn wave"):
        chimap.ca(path)
    for table in (2, "2", "autumn", "A*wave"):
        assert chimap.read_table(path, table=table).to_numpy().tolist() == COUNTS[GROUPS[2:]].to_numpy().tolist()
    with pytest.raises(InputError, match="0 tables match 'Winter'"):
        chimap.ca(File(path, table="Winter"))


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_range_is_read_as_if_nothing_else_were_there(saved, workbook, suffix):
    path = written(
        [
            ["x", 1, 2, 3, 4],
            ["y", "", "a", "b", "remark"],
            [7, "p", 1, 2, "z"],
            [8, "q", 3, "four", "z"],
            [9, "r", 5, 6],
        ],
        suffix,
        saved,
        workbook,
    )
    with pytest.raises(InputError, match=r"cell D4|line 4, column 4"):
        chimap.read_table(path, cells="B2:D5")
    assert chimap.read_table(path, cells="$b$2:$D$5", na="four", empty="zero").to_dict("list") == {
        "a": [1, 3, 5],
        "b": [2, 0, 6],
    }
    assert chimap.read_records(path, cells="B3:C", header=False).to_dict("list") == {
        "column 1": list("pqr"),
        "column 2": [1, 3, 5],
    }


def test_a_stub_of_two_columns_labels_the_rows_together(workbook):
    rows = [
        ["Region", "Sex", "a", "b"],
        ["North", "F", 11, 42],
        ["", "M", 33, 14],
        ["South", "F", 25, 16],
        ["", "M", 17, 38],
        ["Total", "", 86, 110],
    ]
    assert chimap.read_table(workbook(Data=rows)).index.tolist() == ["North: F", "North: M", "South: F", "South: M"]


def test_two_lines_of_counts_under_one_label_are_not_taken_for_a_count_and_its_percentage(workbook):
    rows = [
        ["", "a", "b", "c"],
        *each(lambda label, n: [[label, *(own % 90 for own in n[:3])], ["", *(own % 70 for own in n[3:])]]),
    ]
    with pytest.raises(InputError, match=r"no label|one line per"):
        chimap.ca(workbook(Data=rows))


def test_a_workbook_holds_the_percentages_that_it_shows(saved):
    book = openpyxl.Workbook()
    for row in [["", "a", "b"], ["x", 0.12, 0.5], ["y", 0.07, 1], ["z", 0.3, 0]]:
        book.active.append(row)
    for cell, shown in zip(book.active["B"][1:] + book.active["C"][1:], ["0%", "0.00%", "0.0 %"] * 2, strict=True):
        cell.number_format = shown
    book.save("f.xlsx")
    table = chimap.read_table("f.xlsx")
    assert table.to_numpy().tolist() == [[12, 50], [7, 100], [30, 0]]
    assert chimap.ca(table).p_value is None


def test_formulas_with_no_values_are_refused_only_where_they_would_be_read(workbook):
    rows = [["", "a", "b"], ["x", 1, 5], ["y", 7, 2], ["z", 3, 3], ["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"]]
    assert chimap.read_table(workbook(Data=rows)).shape == (3, 2)
    rows[1][1] = "=1+0"
    with pytest.raises(InputError, match=r"formula at .* cell B2"):
        chimap.read_table(workbook(Data=rows), empty="zero")


def test_a_merged_count_is_counted_once(workbook):
    path = workbook(
        Data=[["", "a", "b"], ["x", "", 5], ["y", "", 2], ["z", 3, 3]],
        finish=lambda sheet: sheet.merge_range("B2:B3", 9),
    )
    assert chimap.read_table(path, empty="zero")["a"].tolist() == [9, 0, 3]


def test_the_environment_is_the_sheet_that_has_the_sites(workbook):
    species = [["", *GROUPS], *each(lambda label, n: [[label, *n[1:]]])]
    path = workbook(
        plants=species,
        glossary=[["short", "long"], *[[f"a{at}", "x"] for at in range(30)]],
        soil=[["", "ph"], *zip(ANSWERS, [4.5, 6, 5, 7], strict=True)],
    )
    assert_allclose(
        chimap.cca(path, path).eigenvalues,
        chimap.cca(COUNTS, pd.DataFrame({"ph": [4.5, 6, 5, 7]}, ANSWERS)).eigenvalues,
    )


def test_a_column_of_line_codes_is_passed_over(saved):
    lines = ["COL,,Men,Women,Young", "UNR,Unweighted Base,100,120,80"]
    for name, cells in {"Yes": (50, 30, 20), "No": (30, 60, 20), "Unsure": (20, 30, 40)}.items():
        shares = (f"{cell / base:.0%}" for cell, base in zip(cells, (100, 120, 80), strict=True))
        lines += [f"PRC,{name},{','.join(map(str, cells))}", f"RTV0,,{','.join(shares)}"]
    result = chimap.ca(saved("\n".join(lines)))
    assert (result.rows.labels.tolist(), round(result.reconstruct().to_numpy().sum())) == (["Yes", "No", "Unsure"], 300)

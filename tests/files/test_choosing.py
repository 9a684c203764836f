"""Choosing what is read: exclusions, wildcards, one table for a CCA, and folders."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import sparse
from support import assert_same_result, reference, survey

import chimap
from chimap import InputError
from chimap.cli.main import main
from chimap.frames import as_arrow

pytestmark = pytest.mark.usefixtures("empty_folder")
TABLE, SITES = chimap.datasets.hair_eye(), reference("environment")
UNTIDY = pd.concat([TABLE, pd.DataFrame(9, ["NET: dark", "NET: dark"], TABLE.columns)]).assign(note_1="new", note_2=-1)
SAVERS = {"csv": pd.DataFrame.to_csv, "xlsx": pd.DataFrame.to_excel, "parquet": pd.DataFrame.to_parquet}


def saved(frame, kind):
    if kind == "frame":
        return frame
    SAVERS[kind](frame, f"t.{kind}")
    return f"t.{kind}"


@pytest.mark.parametrize("kind", ["frame", *SAVERS])
@pytest.mark.parametrize("method", [chimap.ca, chimap.nsca, chimap.lra])
def test_excluded_lines_are_never_read(kind, method):
    result = method(saved(UNTIDY, kind), exclude_rows="NET*", exclude_columns="note_*", supplementary_rows="R*")
    assert_allclose(result.eigenvalues, method(TABLE.drop("Red")).eigenvalues)
    assert list(result.supplementary_rows.labels) == ["Red"]


@pytest.mark.parametrize("kind", ["frame", "csv"])
def test_totals_that_count_an_excluded_line_are_still_left_out(kind):
    table = TABLE.assign(Total=TABLE.sum(axis=1))
    table.loc["Total"] = table.sum()
    result = chimap.ca(saved(table, kind), exclude_rows="Red", exclude_columns="Hazel")
    assert_allclose(result.eigenvalues, chimap.ca(TABLE.drop(index="Red", columns="Hazel")).eigenvalues)


def test_cells_with_per_cent_signs_are_not_cases_and_hexadecimal_is_no_count():
    path = saved((TABLE // 2).astype(str) + "%", "csv")
    assert chimap.ca(path).p_value is None and chimap.ca(path, sample_size=300).p_value < 0.05
    with pytest.raises(InputError, match="0x10"):
        chimap.ca(saved(TABLE.astype(str).replace("68", "0x10"), "csv"))


def test_an_error_after_an_exclusion_names_the_right_cell():
    table = UNTIDY[::-1].copy()
    table.loc["Black", "Green"] = -3
    with pytest.raises(InputError, match="line 7, column 5"):
        chimap.ca(saved(table, "csv"), exclude_rows="NET*", exclude_columns="note_*")


def test_the_command_line_excludes_lines():
    arguments = ["independence", saved(UNTIDY, "csv"), "--exclude-rows", "NET*", "--exclude-columns", "note*", "--json"]
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["chi2"] == pytest.approx(chimap.ca(TABLE).chi2)


def test_wildcards_name_variables_levels_and_lines():
    plain = survey().set_axis(["Q1 [a]?", "Q1 [b]?", "Q2", "Q*"], axis=1).rename(index="p{}".format)
    options = {
        "columns": "Q1 [*]?",
        "supplementary_columns": "Q*",
        "passive": {"Q1*": "a*"},
        "supplementary_rows": "p7*",
    }
    named = {
        "columns": plain.columns[:2],
        "supplementary_columns": ["Q*"],
        "passive": {name: ["a"] for name in plain.columns[:2]},
        "supplementary_rows": ["p7", *(f"p7{digit}" for digit in range(10))],
    }
    result = chimap.mca(plain, **options)
    assert_same_result(result, chimap.mca(plain, **named))
    assert list(result.eta2.index) == ["Q1 [a]?", "Q1 [b]?", "Q*"] and len(result.supplementary_rows) == 11
    with pytest.raises(InputError, match="only one column"):
        chimap.ca(plain, row="Q1*", column="Q2")
    with pytest.raises(InputError, match=r"no column 'Z\*'"):
        chimap.mca(plain, exclude="Z*")


@pytest.mark.parametrize("kind", ["frame", *SAVERS])
def test_cca_finds_species_and_environment_in_one_table(kind):
    species, options = reference("table"), {"constraints": SITES.columns[1:], "conditions": SITES.columns[0]}
    both, wanted = saved(species.join(SITES), kind), chimap.cca(species[1:], SITES.drop(species.index[0]), **options)
    assert_allclose(chimap.cca(both, exclude_rows=species.index[0], **options).eigenvalues, wanted.eigenvalues)
    with pytest.raises(InputError, match="name in constraints"):
        chimap.cca(both)


def test_a_table_never_constrains_itself():
    path = saved(reference("table"), "csv")
    with pytest.raises(InputError, match="both species and environment"):
        chimap.cca(path, path, constraints="a")
    assert "Canonical" in CliRunner().invoke(main, ["cca", path, "--constraints", "a", "--empty", "zero"]).stdout


def test_polars_categories_reach_pandas_with_signed_codes():
    frame = polars.from_pandas(survey()).cast(polars.String).cast(polars.Categorical)
    assert {str(kind.index_type) for kind in as_arrow(frame).schema.types} == {"int32"}
    assert_allclose(chimap.mca(frame, weights=np.ones(80)).eigenvalues, chimap.mca(survey()).eigenvalues)


def test_anndata_and_biom_objects_are_tables():
    cells = sparse.csr_matrix(TABLE.to_numpy())
    ids = {"sample": TABLE.index.to_numpy(), "observation": TABLE.columns.to_numpy()}
    for data in (
        SimpleNamespace(X=cells, obs_names=TABLE.index, var_names=TABLE.columns),
        SimpleNamespace(matrix_data=cells.T, ids=ids.get),
    ):
        assert_allclose(chimap.ca(data).rows.principal.loc["Red"], chimap.ca(TABLE).rows.principal.loc["Red"])


@pytest.mark.parametrize("path", ["data", "data/*/*/*.parquet"])
def test_a_partitioned_folder_is_the_records_that_were_written(path, monkeypatch):
    Path("Survey [2024]").mkdir()
    monkeypatch.chdir("Survey [2024]")
    records = survey().assign(A=lambda own: own["A"].map({"a": "x/y=z", "b": None, "c": "é"}), B=np.arange(80) % 3)
    records.to_parquet("data", partition_cols=["A", "B"], index=False)
    Path("data/_temporary").mkdir()
    survey(seed=5).to_parquet("data/_temporary/part.parquet")
    found, wanted = chimap.mca(path), chimap.mca(records)
    assert_allclose(found.eigenvalues, wanted.eigenvalues)
    assert set(found.columns.labels) == set(wanted.columns.labels)
    assert chimap.crosstab(path, "A", "B").equals(chimap.crosstab(records, "A", "B"))


def test_a_delta_table_is_refused():
    Path("data/_delta_log").mkdir(parents=True)
    survey().to_parquet("data/part.parquet")
    with pytest.raises(InputError, match="Delta"):
        chimap.mca("data")


def test_windows_leaves_a_quoted_pattern_alone(monkeypatch):
    asked = {}
    monkeypatch.setattr("click.Group.main", lambda self, **options: asked.update(options))
    main()
    assert asked == {"windows_expand_args": False}


def test_a_matrix_market_file_keeps_its_fractions_and_may_not_declare_too_many_rows():
    header = "%%MatrixMarket matrix coordinate integer general\n"
    Path("t.mtx").write_text(header + "2 2 4\n1 1 5.7\n1 2 1\n2 1 2\n2 2 9\n")
    assert_allclose(chimap.ca("t.mtx").eigenvalues, chimap.ca([[5.7, 1], [2, 9]]).eigenvalues)
    Path("t.mtx").write_text(header + "200000000 2 1\n1 1 1\n")
    with pytest.raises(InputError, match="200,000,000"):
        chimap.ca("t.mtx")

"""Saved models."""

import datetime as dt
import json
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from models import FITS, PERSONAL, new_rows
from numpy.testing import assert_allclose
from scipy import sparse
from support import assert_same_cloud, assert_same_result, counts, survey

import chimap
from chimap import InputError

FORMAT_1 = Path(__file__).parent / "format_1"


def again(result, tmp_path, **options):
    result.save(tmp_path / "model.chimap", **options)
    return chimap.load(tmp_path / "model.chimap")


@pytest.mark.parametrize("method", FITS)
def test_a_model_with_its_individuals_comes_back_whole(method, tmp_path):
    result = FITS[method]().flip(2)
    loaded = again(result, tmp_path, individuals=True)
    assert type(loaded) is type(result)
    assert loaded.to_dict() == result.to_dict()
    assert str(loaded) == str(result)


@pytest.mark.parametrize("method", FITS)
@pytest.mark.parametrize("individuals", [None, False])
def test_a_model_without_them_summarises_plots_and_projects(method, individuals, tmp_path):
    result = FITS[method]()
    loaded = again(result, tmp_path, individuals=individuals)
    assert f"{result.eigenvalues[1]:.6f}" in str(loaded)
    assert_same_cloud(loaded.project_rows(new_rows(method)), result.project_rows(new_rows(method)))
    for name in ("map.png", "report.html", "tables.xlsx"):
        {"png": loaded.save_plot, "html": loaded.report, "xlsx": loaded.to_excel}[name.partition(".")[2]](
            tmp_path / name
        )
        assert (tmp_path / name).stat().st_size > 1000
    if method in PERSONAL or individuals is False:
        with pytest.raises(InputError, match="individuals=True"):
            loaded.rows  # noqa: B018
        with zipfile.ZipFile(tmp_path / "model.chimap") as archive:
            manifest = archive.read("model.json").decode()
            shapes = [np.load(archive.open(name)).shape for name in archive.namelist() if name.endswith(".npy")]
        assert "secret" not in manifest
        assert "site0" not in manifest
        assert all(len(result.rows) not in shape for shape in shapes)
    else:
        assert_same_result(loaded, result)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([1, "1", 2.5, (1, "a")], tupleize_cols=False),
        pd.Index([0.5, np.nan, np.inf, 2]),
        pd.Index([3, 1, 4, None], dtype="Int32", name=("a", 1)),
        pd.Index([3, 1, 4, 2], dtype="uint8"),
        pd.Index(["</script>", "=1+1", "東京", "\ud800"], dtype=object),
        pd.date_range("2020-03-28", periods=4, tz="Europe/Paris"),
        pd.period_range("2020Q1", periods=4, freq="Q"),
        pd.interval_range(0, 4),
        pd.to_timedelta([1, 2, 3, 4], unit="h"),
        pd.CategoricalIndex(list("dbca"), list("edcba"), ordered=True),
        pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["v", None]),
        pd.Index([dt.date(2020, 1, 1), dt.time(9), Decimal("1.10"), b"\x00"]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_keep_their_types(labels, tmp_path):
    found = again(chimap.ca(counts(4, 4).set_axis(labels)), tmp_path).rows.labels
    pd.testing.assert_index_equal(found, labels, exact=True)
    assert list(map(type, found.tolist())) == list(map(type, labels.tolist()))


def test_a_label_that_cannot_be_saved_leaves_the_old_file_whole(tmp_path):
    wanted = again(FITS["ca"](), tmp_path)
    with pytest.raises(InputError, match="frozenset"):
        chimap.ca(counts(2, 3).set_axis([frozenset("a"), frozenset("b")])).save(tmp_path / "model.chimap")
    assert [path.name for path in tmp_path.iterdir()] == ["model.chimap"]
    assert_same_result(chimap.load(tmp_path / "model.chimap"), wanted)


def test_sparse_and_streamed_analyses_are_saved(tmp_path):
    result = chimap.ca(sparse.csr_array(counts(6, 9)))
    assert_same_result(again(result, tmp_path), result)
    survey().to_csv(tmp_path / "part.csv", index=False)
    loaded = again(chimap.mca(tmp_path / "p*.csv"), tmp_path, individuals=True)
    (tmp_path / "part.csv").unlink()
    assert_same_result(loaded, chimap.mca(survey()))


def test_damage_gives_the_model_or_a_clear_error(tmp_path):
    result, path, random = FITS["mca"](), tmp_path / "model.chimap", np.random.default_rng(0)
    wanted = again(result, tmp_path).to_dict()
    whole, refused = path.read_bytes(), 0
    for trial in range(150):
        at = random.integers(len(whole))
        path.write_bytes(
            whole[:at] + bytes([whole[at] ^ 1 << trial % 8]) + whole[at + 1 :] if trial % 3 else whole[:at]
        )
        try:
            assert chimap.load(path).to_dict() == wanted
        except InputError:
            refused += 1
    assert refused > 75


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "new.chimap", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "chimap", "version": 99, "written_by": "9.0"}))
    with pytest.raises(InputError, match=r"newer chimap \(9.0\).*Upgrade"):
        chimap.load(tmp_path / "new.chimap")


@pytest.mark.parametrize("name", [*FITS, "mca_individuals"])
def test_files_of_format_1_open_for_all_time(name):
    """Never write these files again: they stand for what users have saved."""
    method = name.partition("_")[0]
    loaded, fresh = chimap.load(FORMAT_1 / f"{name}.chimap"), FITS[method]()
    assert_same_cloud(loaded.columns, fresh.columns, 1e-7)
    assert_allclose(
        loaded.project_rows(new_rows(method)).principal, fresh.project_rows(new_rows(method)).principal, atol=1e-7
    )
    assert f"{fresh.total_inertia:.6f}" in str(loaded)
    if name not in PERSONAL:
        assert_same_cloud(loaded.rows, fresh.rows, 1e-7)


def test_saving_warns_of_a_level_that_one_person_chose(tmp_path):
    records = survey()
    records.loc[0, "A"] = "only me"
    result = chimap.mca(records)
    with pytest.warns(chimap.ChimapWarning, match="'A: only me' may stand for one person"):
        result.save(tmp_path / "model.chimap")

"""Saved models."""

import datetime as dt
import json
import zipfile
from dataclasses import fields
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dateutil.tz import tzoffset
from models import FITS, PERSONAL, new_rows
from numpy.testing import assert_allclose
from scipy import sparse
from support import assert_same_cloud, assert_same_result, counts, survey

import chimap
from chimap import InputError
from chimap.messages import WORDS

KEPT = sorted(Path(__file__).parent.glob("format_*/*.chimap"))


def again(result, tmp_path, **options):
    result.save(tmp_path / "model.chimap", **options)
    return chimap.load(tmp_path / "model.chimap")


@pytest.mark.parametrize("method", FITS)
def test_a_model_with_its_individuals_comes_back_whole(method, tmp_path):
    result = FITS[method]().flip(2)
    loaded = again(result, tmp_path, individuals=True)
    assert type(loaded) is type(result)
    assert loaded.to_dict(individuals=True) == result.to_dict(individuals=True)
    assert loaded.cluster(3).to_dict(individuals=True) == result.cluster(3).to_dict(individuals=True)
    assert [note.code for note in loaded.notes] == [note.code for note in result.notes]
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


@pytest.mark.parametrize(
    "labels",
    [
        pd.date_range("2020-03-28", periods=4, tz=tzoffset("Office", 3600)),
        pd.date_range("2020-03-28", periods=4, tz=dt.timezone(dt.timedelta(hours=1), "Office")),
        pd.interval_range(pd.Timestamp("2020-01-01", tz=tzoffset("Office", 3600)), periods=4),
        pd.Index(map(Decimal, "1234"), dtype=pd.ArrowDtype(pa.decimal128(5, 2))),
        pd.Index(pd.arrays.ArrowExtensionArray(pa.array(list("abcd")).dictionary_encode())),
    ],
    ids=["dateutil", "named_offset", "intervals", "arrow_decimal", "arrow_dictionary"],
)
def test_labels_whose_type_has_no_readable_name_keep_their_values(labels, tmp_path):
    table = counts(4, 4).set_axis(labels, axis=1)
    loaded = again(chimap.ca(table), tmp_path)
    assert loaded.columns.labels.tolist() == labels.tolist()
    assert_allclose(loaded.project_rows(table).principal, loaded.rows.principal)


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


def assert_same_values(found, wanted):
    if isinstance(wanted, dict):
        assert found.keys() == wanted.keys()
        for key in wanted.keys() - {"notes"}:
            assert_same_values(found[key], wanted[key])
    elif isinstance(wanted, list):
        for pair in zip(found, wanted, strict=True):
            assert_same_values(*pair)
    else:
        assert found == (pytest.approx(wanted, rel=1e-6, abs=1e-7) if isinstance(wanted, float) else wanted)


def as_in(path, exported):
    """Format 1 had no design: only CA and NSCA held a p-value, and weighted v-tests were for Kish's sample size."""
    if path.parent.name == "format_1":
        if exported["method"] not in ("ca", "nsca"):
            exported.pop("p_value", None)
        for table in exported.values() if exported["method"] in ("mca", "famd") else ():
            if isinstance(table, dict):
                tests = np.array([str(name).startswith("v_test") for name in table["columns"]])
                table["data"] = [
                    [np.sign(x) if v else x for x, v in zip(line, tests, strict=True)] for line in table["data"]
                ]
    return exported


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_files_of_every_format_open_whole_for_all_time(path, tmp_path):
    """Never write these files again: they stand for what users have saved."""
    method, _, kind = path.stem.partition("_")
    rows, fresh = kind == "individuals" or not (kind or method in PERSONAL), FITS[method]()
    for loaded in (chimap.load(path), again(chimap.load(path), tmp_path, individuals=rows)):
        assert type(loaded) is type(fresh)
        found, wanted = (as_in(path, own.to_dict(individuals=rows)) for own in (loaded, fresh))
        assert_same_values(found, wanted)
        assert_same_cloud(loaded.project_rows(new_rows(method)), fresh.project_rows(new_rows(method)), 1e-7)
        assert len(loaded.notes) == len(fresh.notes)
        assert "Dimension 1" in repr(loaded.describe(1))
        if rows:
            assert loaded.cluster(3).labels.equals(fresh.cluster(3).labels)
        if rows and method in ("ca", "mca"):
            regions = loaded.bootstrap(20).columns
            assert len(regions) >= len(fresh.columns)
            assert_allclose(regions, fresh.bootstrap(20).columns[: len(regions)], atol=1e-7)
            assert_allclose(loaded.associations()["ratio"], fresh.associations()["ratio"])
        if rows and method == "cca":
            assert_allclose(loaded.test("terms", 19, blocks="block"), fresh.test("terms", 19, blocks="block"))


@pytest.mark.parametrize("method", FITS)
def test_the_entries_of_format_2_do_not_drift(method, tmp_path):
    def outline(path, **more):
        entries = json.loads(zipfile.ZipFile(path).read("model.json"))["entries"]
        return more | {
            name: sorted(node.get("fields", ())) if isinstance(node, dict) else None for name, node in entries.items()
        }

    FITS[method]().save(tmp_path / "model.chimap", individuals=True)
    kept = Path(__file__).parent / "format_2" / f"{method}{'_individuals' * (method in PERSONAL)}.chimap"
    # Levels now keep the texts that they stand for, so nothing reads `ignore_case`.
    assert outline(kept).items() <= outline(tmp_path / "model.chimap", ignore_case=None).items()


def test_a_note_whose_code_has_gone_keeps_its_words(tmp_path, monkeypatch):
    result = chimap.ca(counts(4, 4).assign(never=0))
    result.save(tmp_path / "model.chimap")
    monkeypatch.delitem(WORDS, result.notes[0].code)
    assert chimap.load(tmp_path / "model.chimap").notes == result.notes


def test_saving_warns_of_a_level_that_one_person_chose(tmp_path):
    records = survey()
    records.loc[0, "A"] = "only me"
    result = chimap.mca(records)
    with pytest.warns(chimap.ChimapWarning, match="'A: only me' may stand for one person"):
        result.save(tmp_path / "model.chimap")


def test_a_tracker_and_segments_of_format_2_open_whole_for_all_time():
    folder = Path(__file__).parent / "format_2" / "findings"
    loaded, fresh = chimap.load(folder / "waves.chimap"), chimap.waves({at: counts(5, 6, at) for at in range(3)})
    for name in ("positions", "movement", "overall"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(fresh, name))
    segments = chimap.mca(survey()).cluster(3, n_components=3)
    assert chimap.load(folder / "segments.chimap").assign(survey()).equals(segments.labels)


@pytest.mark.parametrize("method", FITS)
def test_the_manual_names_every_entry(method):
    page = (Path(__file__).parents[2] / "docs/model-format.md").read_text(encoding="utf-8")
    names = [own.metadata["saved"] for own in fields(FITS[method]()._solution) if "saved" in own.metadata]
    assert [name for name in names if f"`{name}`" not in page] == []

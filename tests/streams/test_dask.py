"""Dask collections, on a real cluster of worker processes on the loopback address."""

import os
import time

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from scipy import sparse
from support import assert_same_result, counts, survey

import chimap
from chimap.cli.main import main

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

RECORDS = survey(1200).assign(w=np.arange(1200) % 3, x=np.sin(np.arange(1200))).sort_values("B", ignore_index=True)
OPTIONS = {"counts": "w", "numeric": "x", "supplementary_columns": "D"}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def test_mca_and_crosstab_of_a_dask_frame(client):
    frame = dd.from_pandas(RECORDS, npartitions=11)
    result, held = chimap.mca(frame, **OPTIONS), chimap.mca(RECORDS, **OPTIONS)
    assert_same_result(result, held, rows=False)
    for lazy, wanted in [(result.rows.principal, held.rows.principal), (result.rows.mass, held.rows.mass)]:
        assert lazy.npartitions == 11
        assert_allclose(lazy.compute().loc[wanted.index], wanted, atol=1e-10)
    assert_allclose(result.project_rows(frame).quality().compute(), held.project_rows(RECORDS).quality(), atol=1e-10)
    assert chimap.crosstab(frame, "A", "B").equals(chimap.crosstab(RECORDS, "A", "B"))


def test_empty_partitions_and_a_local_scheduler():
    import dask

    frame = dd.from_pandas(RECORDS, npartitions=8)
    with dask.config.set(scheduler="threads"):
        result, held = (
            chimap.mca(frame[frame["B"] != "a"], **OPTIONS),
            chimap.mca(RECORDS[RECORDS["B"] != "a"], **OPTIONS),
        )
        assert_same_result(result, held, rows=False)
        assert_allclose(result.rows.principal.compute(), held.rows.principal, atol=1e-10)


@pytest.mark.parametrize(
    ("shape", "blocks"), [((900, 12), np.array), ((900, 12), sparse.csr_array), ((600, 6000), sparse.csr_array)]
)
def test_ca_of_a_dask_array(client, shape, blocks):
    cells = counts(*shape, mean=3 if shape[1] < 100 else 0.05, strength=2).to_numpy()
    result = chimap.ca(da.from_array(cells, chunks=(300, shape[1] // 2)).map_blocks(blocks, meta=cells[:0]), 2)
    held = chimap.ca(cells, 2)
    assert_same_result(result, held, 1e-6, rows=False)
    assert_allclose(result.eigenvalues, held.eigenvalues, rtol=1e-10)
    assert_allclose(result.rows.principal.compute(), held.rows.principal, atol=1e-7)


def test_a_bad_cell_on_a_worker_is_an_input_error(client):
    cells = counts(900, 12).to_numpy(copy=True)
    cells[650, 3] = -2
    with pytest.raises(chimap.InputError, match="Row '650', column '3'"):
        chimap.ca(da.from_array(cells, chunks=(300, 12)))


def test_a_source_that_changed_is_an_error(client, tmp_path):
    RECORDS.to_parquet(tmp_path / "records.parquet")
    frame = dd.from_map(pd.read_parquet, [tmp_path / "records.parquet"])
    result = chimap.mca(frame, **OPTIONS)
    RECORDS.assign(w=RECORDS["w"] + (RECORDS.index == 7)).to_parquet(tmp_path / "records.parquet")
    with pytest.raises(chimap.InputError, match="has changed"):
        result.rows.principal.compute()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_command_line_reads_on_the_workers(client, tmp_path, suffix):
    for at in range(3):
        getattr(RECORDS[400 * at : 400 * at + 400], f"to_{suffix}")(tmp_path / f"{at}.{suffix}", index=False)
    arguments = ["mca", str(tmp_path / f"*.{suffix}"), "--counts", "w", "--exclude", "x"]
    with distributed.get_task_stream(client) as stream:
        there = CliRunner().invoke(main, [*arguments, "--scheduler", client.scheduler.address], catch_exceptions=False)
    assert there.stdout == CliRunner().invoke(main, arguments).stdout != ""
    assert len(stream.data) > 3


def test_a_worker_that_stops_in_mid_run_changes_nothing(client, tmp_path):
    marker, start = str(tmp_path / "stopped"), RECORDS.index[800]

    def stop_once(part):
        time.sleep(0.02)
        if start in part.index and not os.path.exists(marker):
            os.mkdir(marker)
            os._exit(1)
        return part

    frame = dd.from_pandas(RECORDS, npartitions=24)
    result = chimap.mca(frame.map_partitions(stop_once, meta=frame._meta), **OPTIONS)
    assert os.path.exists(marker)
    assert_same_result(result, chimap.mca(RECORDS, **OPTIONS), rows=False)

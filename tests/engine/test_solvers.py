"""Every route to the axes is exact, and repeats without a seed."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import eigsh
from support import assert_same_axes, assert_same_result, counts, full_svd
from threadpoolctl import threadpool_info, threadpool_limits

import chimap
from chimap.engine import axes, costs, lanczos, threads
from chimap.engine.codes import Codes
from chimap.engine.weighted import Weighted


def force(monkeypatch, route):
    """Make one route the cheapest, and the others too dear to give way to."""
    monkeypatch.setattr(costs, "eigh", lambda width: 1e3)
    monkeypatch.setattr(costs, "gram", lambda height, width: 1e3)
    monkeypatch.setattr(axes, "cheapest_route", lambda scatter, count: route)


@pytest.mark.parametrize("route", ["gram_eigh", "gram_lanczos", "lanczos"])
@pytest.mark.parametrize("strength", [0, 0.5], ids=["noise", "signal"])
@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("shape", [(1500, 400), (400, 1500)])
def test_each_route_equals_the_full_svd(monkeypatch, route, strength, kind, shape):
    force(monkeypatch, route)
    cells = counts(*shape, strength=strength, mean=0.1).to_numpy()
    values, rows, columns = full_svd(cells)
    result = chimap.ca(kind(cells), 6)
    assert result.solver == route
    assert_allclose(result.eigenvalues, values[:6], rtol=1e-10)
    assert_same_axes(np.vstack(result.coordinates()), np.vstack([rows, columns])[:, :6], 1e-7)
    assert_allclose(result.rows.distance, np.linalg.norm(rows, axis=1))
    assert_allclose(result.columns.distance, np.linalg.norm(columns, axis=1))
    assert_array_equal(chimap.ca(kind(cells), 6).rows.principal, result.rows.principal)


@pytest.mark.parametrize("scale", [1, 0.3])
@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("shape", [(4203, 301), (302, 1501)])
def test_the_compiled_loops_equal_the_full_svd(monkeypatch, scale, kind, shape):
    force(monkeypatch, "lanczos")
    monkeypatch.setattr(costs, "repays_compiling", lambda stored, sparse: True)
    cells = counts(*shape, strength=0.2, mean=0.2).to_numpy() * scale
    _, rows, columns = full_svd(cells)
    result = chimap.ca(kind(cells), 7)
    assert_same_axes(np.vstack(result.coordinates()), np.vstack([rows, columns])[:, :7], 1e-7)
    assert_allclose(result.rows.distance, np.linalg.norm(rows, axis=1))
    assert_allclose(result.columns.distance, np.linalg.norm(columns, axis=1))


@pytest.mark.parametrize("kind", ["u2", "f4", "f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_byte_order_of_a_large_array_changes_nothing(kind, order):
    cells = np.array(counts(21_000, 49), kind, order=order)
    wanted, swapped = chimap.pca(cells, 3), chimap.pca(cells.astype(cells.dtype.newbyteorder()), 3)
    assert_same_result(swapped, wanted, 1e-8)


def test_lanczos_gives_way_to_the_gram_matrix_where_it_would_be_slow():
    signal, noise = (chimap.ca(counts(6000, 700, strength=own) * 0.3, 3).solver for own in (0.5, 0))
    assert signal == "lanczos" != noise


def test_the_cores_are_used_where_no_blas_is_seen(monkeypatch):
    from threadpoolctl import ThreadpoolController

    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr("os.cpu_count", lambda: 6)
    for asked, wanted in (("", 6), ("3", 3)):
        monkeypatch.setenv("OMP_NUM_THREADS", asked)
        with threads.own_threads() as found:
            assert found == wanted


def test_an_eigenvalue_is_found_as_often_as_it_occurs(monkeypatch):
    force(monkeypatch, "lanczos")
    table = sparse.block_diag([counts(60, 40, seed).to_numpy() for seed in range(14)])
    assert_allclose(chimap.ca(table, 16).eigenvalues, full_svd(table.toarray())[0][:16], rtol=1e-10)


def test_small_eigenvalues_keep_their_digits():
    data = np.random.default_rng(0).normal(size=(5000, 20)) * np.logspace(0, -8, 20)
    wanted = np.linalg.svd(data - data.mean(axis=0), compute_uv=False) ** 2 / 5000
    assert_allclose(chimap.pca(data, standardize=False).eigenvalues, wanted, rtol=1e-6)


def test_a_solver_that_has_not_converged_raises(monkeypatch):
    force(monkeypatch, "lanczos")
    monkeypatch.setattr(lanczos, "MOST_PASSES", 5)
    with pytest.raises(chimap.ConvergenceError):
        chimap.ca(counts(600, 500, strength=0), 3)


def test_threads_change_nothing_and_blas_is_left_as_it_was():
    table, before = counts(4000, 300), [library["num_threads"] for library in threadpool_info()]
    result = chimap.ca(table, 4)
    assert [library["num_threads"] for library in threadpool_info()] == before
    with threadpool_limits(1):
        assert_allclose(chimap.ca(table, 4).rows.principal, result.rows.principal, atol=1e-9)


def test_a_sparse_table_is_never_made_dense():
    random = np.random.default_rng(0)
    cells = random.integers(20_000, size=400_000), random.integers(5000, size=400_000)
    table = sparse.csr_array((np.ones(400_000), cells))
    tracemalloc.start()
    chimap.ca(table, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 5000 / 2


@pytest.mark.parametrize("sizes", [(2, 3, 4, 5, 2, 2, 7), (1500, 3, 900, 2), (1, 130, 2)])
@pytest.mark.parametrize("weighted", [False, True])
def test_codes_multiply_like_their_indicator_matrix(sizes, weighted):
    random = np.random.default_rng(0)
    codes = Codes(tuple(random.integers(size, size=3000).astype(np.int16) for size in sizes), sizes)
    indicator = np.hstack([np.eye(size)[own] for size, own in zip(sizes, codes.codes, strict=True)])
    weights, right = random.uniform(size=3000) if weighted else None, random.normal(size=(sum(sizes), 3))
    burt = codes.burt(weights)
    assert_allclose(
        burt.toarray() if sparse.issparse(burt) else burt, indicator.T * (weights if weighted else 1) @ indicator
    )
    assert_allclose(codes.product(right), indicator @ right)
    assert_allclose(Weighted.centred(codes, centre=0.3).squared_distances(), ((indicator - 0.3) ** 2).sum(axis=1))


@pytest.mark.parametrize(
    ("size", "count", "dense"), [(10_000, 1, False), (10_000, 2, False), (30_000, 7, False), (4_000, 2, True)]
)
def test_a_long_band_is_solved_in_any_order_of_its_lines(size, count, dense):
    band = sparse.diags_array([1.0] * 5, offsets=range(-2, 3), shape=(size, size)).tocsr()
    roots, order = np.sqrt(band.sum(0)), np.random.default_rng(0).permutation(size)
    values, vectors = eigsh((band / roots[:, None] / roots).tocsc(), count + 1, sigma=1 + 1e-9)
    table = band[order[::-1]][:, order]
    result = chimap.ca(table.astype(np.uint8).toarray() if dense else table, count)
    assert_allclose(1 - result.eigenvalues, 1 - values[-2::-1] ** 2, rtol=1e-5)
    assert_same_axes(result.columns.standard, (vectors[:, -2::-1] * (band.sum() ** 0.5 / roots[:, None]))[order], 1e-5)

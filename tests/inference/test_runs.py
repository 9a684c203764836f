"""The batch runner, and the permutation test that stands on it."""

import signal
import threading
from itertools import product

import numpy as np
import pytest
from scipy import sparse, stats
from support import counts, survey
from threadpoolctl import threadpool_limits

import chimap
from chimap.sampling.runs import in_batches, simulate


def test_results_do_not_depend_on_the_number_of_threads():
    results = [chimap.ca(counts(9, 7)), chimap.mca(survey())]
    found = []
    for threads in (1, 2, 5):
        with threadpool_limits(threads):
            found.append([(r.bootstrap(300).to_dict(), r.test_dimensions(299).to_dict()) for r in results])
    assert found[0] == found[1] == found[2]
    assert results[0].bootstrap(300, seed=1).to_dict()["rows"] != found[0][0][0]["rows"]


def test_no_two_batches_share_their_random_numbers():
    drawn = simulate(lambda random, size: random.random(size), 1000, 0, numbers=1, description="")
    assert len(np.unique(drawn)) == 1000


def test_an_error_in_a_batch_is_raised():
    with pytest.raises(ZeroDivisionError):
        in_batches(lambda span: 1 / (span.start - 7), id, 20, 1, "")


def test_ctrl_c_starts_no_further_batch():
    started, released = [], threading.Event()

    def work(span):
        started.append(span.start)
        if span.start:
            released.wait(10)

    with threadpool_limits(2), pytest.raises(KeyboardInterrupt):
        in_batches(work, lambda _: signal.raise_signal(signal.SIGINT), 1000, 1, "")
    released.set()
    in_batches(id, id, 50, 1, "")
    assert len(started) <= 3


@pytest.mark.parametrize("cells", [[[3, 1, 0], [1, 2, 4]], [[12, 5, 3], [6, 9, 8]]], ids=["by cases", "by cells"])
@pytest.mark.parametrize("form", [np.array, np.transpose, sparse.csr_array])
def test_permutation_p_value_is_that_of_all_tables_with_the_margins(cells, form):
    columns, first = np.sum(cells, axis=0), sum(cells[0])
    tops = [np.array(top) for top in product(*map(range, columns + 1)) if sum(top) == first]
    chi2 = np.array([stats.chi2_contingency([top, columns - top]).statistic for top in tops])
    as_large = chi2 >= stats.chi2_contingency(cells).statistic - 1e-9
    exact = stats.multivariate_hypergeom.pmf(tops, columns, first) @ as_large
    found = chimap.independence(form(cells), permutations=6000, totals="keep").permutation_p_value
    assert found == pytest.approx(exact, abs=3.5 * (exact * (1 - exact) / 6000) ** 0.5)


def test_permutation_of_shares_needs_their_sample_size():
    smoke = chimap.datasets.smoke()
    with pytest.raises(chimap.InputError, match="sample_size"):
        chimap.independence(smoke / 193, permutations=99)
    shares = chimap.independence(smoke / 193, sample_size=193, permutations=499)
    assert shares.permutation_p_value == chimap.independence(smoke, permutations=499).permutation_p_value

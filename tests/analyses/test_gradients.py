"""The arch, DCA, downweighting and seriation."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import sparse
from support import SEEDS, assert_same_result, counts, gradient

import chimap
from chimap import InputError
from chimap.cli.main import main


@given(SEEDS)
def test_the_second_axis_of_a_dca_has_no_trend_on_the_first(seed):
    """The second gradient is so short that CA puts the arch before it."""
    random = np.random.default_rng(seed)
    sites, species = (random.uniform(0, (9, 2), (count, 2)) for count in (300, 100))
    table = random.poisson(20 * np.exp(-((sites[:, None] - species) ** 2).sum(axis=2) / 2))

    def trend(result):
        x, y = result.rows.principal[[1, 2]].to_numpy().T
        return np.var(np.polyval(np.polyfit(x, y, 4), x)) / np.var(y)

    assert trend(chimap.dca(table, 2)) < 0.25 < 0.9 < trend(chimap.ca(table, 2))


@pytest.mark.parametrize("length", [4, 8, 12])
def test_the_first_axis_measures_the_gradient_in_standard_deviations(length):
    result = chimap.dca(table := gradient(150, 80, length=length))
    assert result.axis_lengths[1] == pytest.approx(length, abs=1.6)
    assert result.decorana_values[1] == pytest.approx(chimap.ca(table).eigenvalues[1])
    assert_allclose(result.project_rows(table).principal, result.rows.principal, atol=1e-10)


@pytest.mark.parametrize("downweight", [False, True])
def test_sparse_input_and_empty_sites_change_no_dca(downweight):
    table = gradient(300, 90, length=20)
    wanted = chimap.dca(table, downweight=downweight)
    found = chimap.dca(sparse.csr_array(np.vstack([table, np.zeros(90)])), downweight=downweight)
    assert_allclose(found.rows.principal, wanted.rows.principal, atol=1e-6)
    assert "empty" in " ".join(found.notes)


@pytest.mark.parametrize("table", [np.eye(4) + 0, np.ones((3, 3)), [[3, 1], [1, 3]], np.kron(np.eye(2), counts(4, 4))])
def test_a_table_with_no_gradient_gives_a_finite_dca(table):
    result = chimap.dca(np.array(table))
    assert np.isfinite(result.rows.principal).all(axis=None)
    assert len(result.eigenvalues) < min(np.shape(table))
    assert "Detrended" in str(result)


def test_downweighting_is_the_ca_of_the_scaled_table_and_scales_new_rows():
    table = gradient().assign(rare=[9] + [0] * 39)
    occurrences = table.sum() ** 2 / (table**2).sum()
    result = chimap.ca(table, 3, downweight=True)
    assert_same_result(result, chimap.ca(table * np.minimum(1, 5 * occurrences / occurrences.max()), 3))
    assert_allclose(result.project_rows(table).principal, result.rows.principal, atol=1e-10)


@given(SEEDS)
def test_a_shuffled_band_comes_back_in_order(seed):
    band = pd.DataFrame(1 * (abs(np.subtract.outer(range(30), range(30))) < 4))
    shuffled = band.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed // 2)
    found = chimap.ca(shuffled).seriation()
    assert (found.to_numpy() == band.to_numpy()).all()
    assert list(found.index) == list(found.columns) == sorted(band.index, reverse=bool(found.index[0]))


def test_the_picture_of_a_seriation_keeps_every_line():
    result = chimap.ca(gradient(300, 200, length=30))
    ax = result.plot_seriation()
    assert [own.get_text() for own in ax.get_yticklabels()] == list(result.seriation().index)
    assert ax.images[0].get_array().shape == (300, 200)


def test_the_reading_tells_an_arch_from_a_second_contrast():
    arch = " ".join(str(chimap.ca(gradient())).split())
    assert "into an arch" in arch
    assert "use dca" in arch
    assert "From bottom to top, the map runs" not in arch
    assert "only from left to right" in " ".join(str(chimap.dca(gradient())).split())
    assert sum("arch" in str(chimap.ca(counts(12, 10, seed))) for seed in range(40)) <= 2


def test_a_scale_of_answers_makes_an_arch_too():
    random = np.random.default_rng(0)
    answers = pd.DataFrame(
        np.digitize(random.normal(size=(600, 1)) + random.normal(0, 0.5, (600, 5)), [-1, -0.3, 0.3, 1])
    )
    assert "one scale" in " ".join(str(chimap.mca(answers.map("abcde".__getitem__))).split())


@pytest.mark.parametrize("call", [lambda own: own.reconstruct(1), lambda own: own.plot(scaling="rowgab")])
def test_what_a_dca_cannot_give_is_refused(call):
    with pytest.raises(InputError):
        call(chimap.dca(gradient()))


@pytest.mark.parametrize("method", [chimap.ca, chimap.dca])
@pytest.mark.parametrize("kind", [int, pd.SparseDtype(int, 0)])
def test_downweighting_is_stated_and_a_seriation_keeps_the_counts(method, kind, tmp_path):
    table = gradient().assign(rare=[9, 2] + [0] * 38)
    method(table.astype(kind), downweight=True).save(tmp_path / "model.chimap")
    result = chimap.load(tmp_path / "model.chimap")
    assert "after downweighting" in str(result)
    assert result.seriation().loc[table.index, table.columns].equals(table.astype(np.int64))


def test_the_few_types_of_a_long_seriation_keep_large_labels():
    assert chimap.ca(gradient(200, 12)).plot_seriation().get_xticklabels()[0].get_size() == 10


def drawn(folder, options):
    gradient().rename("who{}".format).to_csv(folder / "table.csv")
    ran = CliRunner().invoke(main, ["ca", str(folder / "table.csv"), *options.split(), "-o", str(folder / "p.svg")])
    return (folder / "p.svg").read_text("utf-8") if ran.exit_code == 0 else ran.stderr


def test_the_command_draws_the_seriation_that_it_prints(tmp_path):
    assert "order of dimension 2" in drawn(tmp_path, "--seriation 2 --plot seriation")


@pytest.mark.parametrize(
    "plot", ["seriation", "mosaic", "profiles", "residuals", "contributions", "scree", "dendrogram --cluster rows"]
)
def test_no_picture_names_rows_that_are_withheld(plot, tmp_path):
    found = drawn(tmp_path, f"--no-individuals --plot {plot}")
    assert ">who" not in found
    assert ("<svg" if plot in ("contributions", "scree") else "shows single rows") in found


def test_the_reading_of_a_long_sequence_names_its_ends_and_doubts_no_point():
    band = pd.DataFrame(1 * (abs(np.subtract.outer(range(60), range(60))) < 4)).rename("g{}".format)
    band.iloc[[12, 47]] *= 6
    result = chimap.ca(band)
    words, order = " ".join(str(result).split()), result.seriation().index
    assert f"({', '.join(order[:3])})" in words
    assert "says little" not in words

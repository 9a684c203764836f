"""Mosaics, bars, heat maps and picture files."""

import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from models import FITS
from numpy.testing import assert_allclose
from pictures.drawn import AWKWARD, all_texts, assert_on_the_page, attractions, awkward, caption, legend, part
from scipy import sparse
from support import survey

import chimap

HAIR_EYE = chimap.datasets.hair_eye()
SHADES = np.array(["#b2182b", "#f4a582", "#e6e8eb", "#92c5de", "#2166ac"])


def assert_tiles(ax, cells, expected):
    """Areas follow the counts, shades follow the residuals, and no two tiles overlap."""
    cells, expected = np.ravel(cells), np.ravel(expected)
    boxes = [path.get_extents() for path in part(ax, "tiles").get_paths()]
    areas = np.array([box.width * box.height for box in boxes])
    assert_allclose(areas / areas.sum(), cells[cells > 0] / cells.sum())
    shades = SHADES[np.digitize((cells - expected) / np.sqrt(expected), (-4, -2, 2, 4))]
    assert list(map(to_hex, part(ax, "tiles").get_facecolors())) == list(shades[cells > 0])
    assert all(box.count_overlaps(boxes) == 1 and box.p0.min() > -1e-9 and box.p1.max() < 1 + 1e-9 for box in boxes)


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


@pytest.mark.parametrize("by", ["rows", "columns"])
def test_the_mosaic_either_way_round(by):
    table = HAIR_EYE if by == "rows" else HAIR_EYE.T
    for ax in (chimap.mosaic(HAIR_EYE, by=by), chimap.ca(HAIR_EYE).plot_mosaic(by)):
        assert_tiles(ax, table, chimap.independence(table).expected)
        assert_on_the_page(ax)
        assert ticks(ax.yaxis) == list(table.index)
        assert legend(ax) == ["above 4", "2 to 4", "−2 to 2", "−4 to −2", "below −4"]


@pytest.mark.parametrize("names", ["ABC", "DCBA"])
def test_the_mosaic_of_records_is_shaded_against_mutual_independence(names):
    records, names = survey(400).query('A != "a" or B != "b"'), list(names)
    every = pd.MultiIndex.from_product([sorted(set(records[name])) for name in names])
    cells = records.value_counts(names).reindex(every, fill_value=0)
    shares = [records[name].value_counts(normalize=True)[every.get_level_values(at)] for at, name in enumerate(names)]
    tallied = records.value_counts().reset_index()
    for ax in (chimap.mosaic(records, names), chimap.mosaic(tallied, names, counts="count")):
        assert_tiles(ax, cells, len(records) * np.prod(shares, axis=0))
        assert len(part(ax, "empty").get_offsets()) == (cells == 0).sum() > 0
        assert "mutual independence" in caption(ax)
        assert_on_the_page(ax)


def test_sampling_weights_shade_by_the_effective_size_and_other_cells_say_that_they_are_not_counts():
    records = survey(300).assign(w=1000.0)
    table = pd.crosstab(records["A"], records["B"])
    assert_tiles(chimap.mosaic(records, ["A", "B"], weights="w"), table, chimap.independence(table).expected)
    assert "not counts" in caption(chimap.mosaic(table * 0.37))


def test_the_labels_of_thin_bands_move_apart():
    table = attractions(20, 12)
    table.iloc[:3] *= 40
    ax = chimap.mosaic(table)
    ax.figure.set_size_inches(9, 7)
    assert_on_the_page(ax)
    assert ticks(ax.yaxis) == list(table.index)
    assert not any(a.overlaps(b) for a, b in pairwise(label.get_window_extent() for label in ax.get_yticklabels()))


def test_a_mosaic_refuses_what_cannot_be_read():
    with pytest.raises(chimap.InputError, match="2 to 4 variables, not 5"):
        chimap.mosaic(survey(sizes=[2] * 5), list("ABCDE"))
    with pytest.raises(chimap.InputError, match="'A' by 'C' would put 100 labels"):
        chimap.mosaic(survey(300, (10, 2, 10)), list("ABC"))


def test_scree_and_contributions():
    result = chimap.ca(HAIR_EYE)
    assert_allclose([bar.get_height() for bar in result.plot_scree().patches], result.percentages)
    ax = result.plot_contributions(2, show="columns")
    signed = 100 * result.columns.contribution[2] * np.sign(result.columns.principal[2])
    assert ticks(ax.yaxis) == list(signed.abs().sort_values(ascending=False).index)
    assert_allclose([bar.get_width() for bar in ax.patches], signed[ticks(ax.yaxis)])
    assert [ends[0, 0] for ends in part(ax, "average").get_segments()] == [-25, 25]


@pytest.mark.parametrize("method", FITS)
def test_contributions_add_up_to_100(method):
    ax = FITS[method]().plot_contributions(1, show="columns", top=1000)
    assert sum(abs(bar.get_width()) for bar in ax.patches) == pytest.approx(100)


def test_profiles_and_residuals_follow_dimension_1():
    result = chimap.ca(HAIR_EYE)
    rows, columns = (cloud.principal[1].sort_values().index for cloud in (result.rows, result.columns))
    ax = result.plot_profiles("columns")
    assert ticks(ax.yaxis) == [*columns, "Average"]
    widths = [[path.get_extents().width for path in bars.get_paths()] for bars in ax.collections]
    assert_allclose(
        widths, chimap.profiles(HAIR_EYE, "columns").assign(mean=result.rows.mass).loc[rows, [*columns, "mean"]]
    )
    ax = result.plot_residuals()
    assert (ticks(ax.yaxis), ticks(ax.xaxis)) == (list(rows), list(columns))
    assert_allclose(ax.collections[0].get_array(), chimap.independence(HAIR_EYE).pearson_residuals.loc[rows, columns])


def test_a_large_sparse_table_shows_an_excerpt_with_the_residuals_of_the_whole():
    table = (sparse.random_array((3000, 400), density=0.03, rng=0) * 9).ceil()
    result = chimap.ca(table, 2)
    for ax in (result.plot_mosaic(), result.plot_profiles(), result.plot_residuals()):
        assert "30 of 3,000 rows and the 30 of 400 columns" in caption(ax)
    whole = chimap.independence(table).pearson_residuals
    assert_allclose(ax.collections[0].get_array(), whole.loc[map(int, ticks(ax.yaxis)), map(int, ticks(ax.xaxis))])
    assert "2,000 of 3,000 rows" in caption(result.plot())


@pytest.mark.parametrize("plot", ["plot", "plot_mosaic", "plot_profiles", "plot_residuals", "plot_contributions"])
def test_labels_stay_text_and_fit_a_users_plain_axes(plot):
    ax = getattr(chimap.ca(awkward()), plot)(ax=pyplot.subplots(figsize=(9, 7))[1], title="$5 and $6")
    texts = all_texts(ax)
    assert {*AWKWARD, "$5 and $6"} <= {text.get_text() for text in texts}
    assert not any(text.get_parse_math() for text in texts if "$" in text.get_text())
    assert_on_the_page(ax)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_picture_files(tmp_path):
    result = chimap.ca(awkward(["東京"]))
    for name in ("map.svg", "again.svg", "map.PDF", "map.png"):
        result.save_plot(tmp_path / name, title="A title", scaling="rowgreen")
    texts = {text.text for text in ElementTree.parse(tmp_path / "map.svg").findall(".//{*}text")}
    assert {*AWKWARD, "東京", "A title", "_$a$ (rows)"} <= texts
    assert (tmp_path / "map.svg").read_bytes() == (tmp_path / "again.svg").read_bytes()
    assert (tmp_path / "map.PDF").read_bytes().startswith(b"%PDF")
    assert pyplot.imread(tmp_path / "map.png").shape[0] == 1500


def test_a_refused_file_leaves_nothing_behind(tmp_path):
    result = chimap.ca(HAIR_EYE)
    for write, name, options, words in [
        (result.save_plot, "map.gif", {}, "'.svg', '.pdf', '.eps'"),
        (result.save_plot, "nowhere/map.svg", {}, "no folder"),
        (result.save_plot, "map.svg", {"dims": (1, 7)}, "no dimension 7"),
        (result.report, "nowhere/report.html", {}, "no folder"),
        (result.report, "report.html", {"extra": ["words"]}, "sections"),
        (result.report, "report.html", {"color_by": {"nobody": 1}}, "matched by label"),
    ]:
        with pytest.raises(chimap.InputError, match=words):
            write(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_drawing_libraries_load_only_when_needed(tmp_path):
    script = (
        "import sys, chimap; result = chimap.ca(chimap.datasets.smoke()); chimap.mosaic\n"
        "assert not {'matplotlib', 'pptx', 'jinja2'} & set(sys.modules)\n"
        "result.save_plot('map.png'); assert not {'matplotlib.pyplot', 'pptx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)

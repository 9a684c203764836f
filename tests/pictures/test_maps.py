"""What the maps of each method show."""

import dask.array
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path
from models import FITS, PERSONAL, SITES, SURVEY, TABLE
from numpy.testing import assert_allclose
from pictures.drawn import assert_clear, attractions, caption, labels, legend, markers, part, places
from support import counts, survey

import chimap
from chimap.solutions.display import SCALINGS

SMALL = attractions(6, 7)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_points_lie_at_their_coordinates_and_the_standard_set_has_arrows(scaling):
    result = chimap.ca(SMALL)
    ax = result.plot((3, 1), scaling)
    rows, columns = (frame[[3, 1]] for frame in result.coordinates(scaling))
    assert_allclose(places(ax), np.vstack([rows, columns]))
    assert ax.get_xlabel() == f"Dimension 3 ({result.percentages[3]:.1f}%)"
    assert ("not distances" in caption(ax)) == (scaling == "symmetric")
    tips = [ends[1] for lines in ax.collections if lines.get_gid() == "arrows" for ends in lines.get_segments()]
    assert_allclose(tips, {"row": columns, "col": rows, "sym": []}[scaling[:3]])


def test_kinds_of_point_differ_in_shape_and_colour_and_the_legend_names_the_variables():
    ax = chimap.ca(SMALL, supplementary_rows=SMALL.index[0], supplementary_columns=SMALL.columns[0]).plot()
    assert legend(ax) == ["Place (rows)", "Supplementary rows", "Trait (columns)", "Supplementary columns"]
    assert len({dots.get_paths()[0].vertices.tobytes() for dots in markers(ax)}) == 4
    assert len({to_hex([*dots.get_facecolors(), *dots.get_edgecolors()][0]) for dots in markers(ax)}) == 4


def test_poorly_shown_points_are_fainter():
    result = chimap.ca(attractions(15, 8))
    opacity = markers(result.plot((1, 3)))[0].get_facecolors()[np.argsort(result.rows.quality((1, 3))), 3]
    assert (np.diff(opacity) >= 0).all()
    assert opacity[0] < 0.5 < opacity[-1]


def test_size_selection_and_groups_work_together():
    result = chimap.ca(attractions(15, 8))
    groups = pd.Series(["east", "west", "north"] * 5, result.rows.labels, name="Side")[::-1]
    ax = result.plot(size_by="mass", top=5, min_quality=0.5, color_by=groups, show="rows")
    made = result.rows.contribution[[1, 2]] @ result.eigenvalues[[1, 2]]
    wanted = [label for label in made.index if label in made[result.rows.quality() >= 0.5].nlargest(5)]
    assert sorted(assert_clear(ax)) == sorted(wanted)
    (dots,) = markers(ax)
    assert_allclose(np.ptp(dots.get_sizes() / result.rows.mass[wanted]), 0, atol=1e-6)
    key = dict(zip(legend(ax), (to_hex(handle.get_mfc()) for handle in ax.get_legend().legend_handles), strict=True))
    assert list(map(to_hex, dots.get_facecolors())) == [key[f"Side: {groups[label]}"] for label in wanted]
    assert "the 5 of 15 rows that contribute most" in caption(ax)


def test_groups_go_to_the_side_that_they_fit_though_both_have_a_brown():
    ax = chimap.ca(chimap.datasets.hair_eye()).plot(color_by={"Brown": "dark", "Blue": "light", "Green": "light"})
    assert legend(ax) == ["Hair (rows)", "dark", "light", "Eye (columns): no group"]


@pytest.mark.parametrize("method", FITS)
def test_every_method_draws_a_plane_and_a_line_with_and_without_its_rows(method, tmp_path):
    result = FITS[method]()
    assert assert_clear(
        result.plot(scaling=None if method == "dca" else "colgreen", show="both", size_by="contribution")
    )
    assert assert_clear(result.plot(2, top=6))
    result.save(tmp_path / "model.chimap", individuals=False)
    model = chimap.load(tmp_path / "model.chimap")
    assert assert_clear(model.plot())
    assert model.plot_contributions(2).patches
    with pytest.raises(chimap.InputError, match="saved without"):
        model.plot(show="rows")
    if method in PERSONAL:
        assert assert_clear(model.plot_variables())


def test_one_dimension_gives_each_point_a_line_and_regions_an_interval():
    result = chimap.ca(attractions(2, 12))
    regions = result.bootstrap(200)
    ax = result.plot(regions=regions)
    assert len(assert_clear(ax)) == 14
    assert_allclose(places(ax)[:, 0], np.concatenate([result.rows.principal[1], result.columns.principal[1]]))
    assert len(set(places(ax)[:, 1])) == 14
    assert not len(ax.get_yticks())
    ends = [path.vertices[:2, 0] for path in part(ax, "interval").get_paths()]
    assert_allclose(ends[2:], regions.columns[["low_1", "high_1"]])


def test_regions_surround_their_points_in_the_scaling_shown():
    result = chimap.ca(SMALL)
    regions = result.bootstrap(200)
    ax = result.plot(scaling="rowprincipal", regions=regions)
    outlines = part(ax, "region").get_paths()
    assert all(Path(path.vertices).contains_point(point) for path, point in zip(outlines, places(ax), strict=True))
    assert regions.caption in caption(ax)


def test_no_dimensions_gives_a_picture_that_says_so():
    result = chimap.ca(np.outer([1, 2, 4], [4, 5, 7]))
    for ax in (result.plot(), result.plot_scree(), result.plot_contributions(1)):
        assert "no dimensions" in ax.texts[0].get_text()


def test_mca_colours_by_variable_joins_ordered_levels_and_shows_adjusted_rates():
    records = survey(200)
    records["B"] = pd.Categorical(records["B"], list("dbca"), ordered=True)
    result = chimap.mca(records)
    ax = result.plot()
    assert legend(ax) == list("ABCD")
    assert len({to_hex(own.get_facecolors()[0]) for own in markers(ax)[:4]}) == 4
    (chain,) = part(ax, "chain").get_paths()
    assert_allclose(chain.vertices, result.columns.principal.loc["B"].loc[list("dbca"), [1, 2]])
    rate = chimap.mca(records, inertia="greenacre").percentages[1]
    assert ax.get_xlabel() == f"Dimension 1 ({rate:.1f}% Greenacre-adjusted, {result.percentages[1]:.1f}% raw)"
    assert_allclose(places(result.plot_variables()), result.eta2[[1, 2]])


def test_jca_claims_no_percentage_for_a_dimension():
    result = FITS["jca"]()
    ax = result.plot()
    assert ax.get_xlabel() == "Dimension 1"
    assert f"together explain {result.explained:.1%}" in caption(ax)
    assert not any("%" in text.get_text() for text in result.plot_scree().texts)


def test_a_concentration_ellipse_holds_86_percent_of_a_normal_group():
    random = np.random.default_rng(0)
    groups = pd.Series(np.arange(4000) % 2)
    data = random.normal(size=(4000, 3)) @ random.normal(size=(3, 3)) + 3 * groups.to_numpy()[:, None]
    result = chimap.pca(data)
    ax = result.plot_individuals(color_by=groups)
    for group, path in enumerate(part(ax, "concentration").get_paths()):
        held = Path(path.vertices).contains_points(result.rows.principal.loc[groups == group, [1, 2]])
        assert held.mean() == pytest.approx(0.865, abs=0.02)
    assert "not confidence regions" in caption(ax)


def test_a_variables_name_and_its_series_colour_alike_even_where_labels_repeat():
    records = survey(200).set_axis([0, 1] * 100)
    result = chimap.mca(records)
    by_name, by_series = (markers(result.plot_individuals(color_by=by))[0] for by in ("B", records["B"]))
    assert_allclose(by_name.get_offsets(), result.rows.principal[[1, 2]])
    assert_allclose(by_name.get_facecolors(), by_series.get_facecolors())


def test_very_many_individuals_are_a_density_around_the_true_group_means():
    records = survey(20_000)
    result = chimap.mca(records)
    ax = result.plot_individuals(color_by="A")
    assert len(ax.images) == 1
    assert_allclose(places(ax), result.rows.principal[[1, 2]].groupby(records["A"]).mean(), atol=1e-9)


def test_the_correlation_circle():
    result = FITS["pca"]()
    ax = result.plot_variables()
    assert_allclose([ends[1] for ends in part(ax, "arrows").get_segments()], result.columns.correlation[[1, 2]])
    assert_allclose(np.linalg.norm(part(ax, "guide").get_paths()[0].vertices, axis=1), 1)


def test_the_triplot_in_vegans_scaling_2():
    result = chimap.cca(TABLE, SITES)
    ax = result.plot(scaling="colprincipal", sites="wa")
    wanted = (result.rows_wa.standard, result.columns.principal, result.centroids)
    assert_allclose(places(ax), np.vstack([frame[[1, 2]] for frame in wanted]))
    stretch = [ends[1] for ends in part(ax, "arrows").get_segments()] / result.biplot.iloc[:2, :2].to_numpy()
    assert_allclose(stretch, stretch[0, 0])
    assert f"drawn at {stretch[0, 0]:g} times" in caption(ax)
    assert {"wet", "soil: clay"} <= {text for text, _ in labels(ax)}


def test_the_dendrogram_shows_merges_at_their_gains_and_is_cut_short():
    clusters = chimap.ca(counts(90, 6)).cluster(3)
    ax = clusters.plot_dendrogram()
    assert len(ax.get_yticklabels()) == 40
    assert max(ends[:, 0].max() for ends in ax.collections[0].get_segments()) == clusters.inertia_gains.max()
    assert legend(ax) == ["Cluster 1", "Cluster 2", "Cluster 3"]
    assert len({label.get_color() for label in ax.get_yticklabels()}) == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dims": (1, 9)}, "no dimension 9"),
        ({"dims": (1, 1)}, "once"),
        ({"dims": (1, 2, 3)}, "one dimension or two"),
        ({"scaling": "french"}, "'symmetric'"),
        ({"show": "all"}, "show cannot"),
        ({"size_by": "cos2"}, "size_by cannot"),
        ({"top": 0}, "top must"),
        ({"min_quality": 50}, "from 0 to 1"),
        ({"min_quality": 1}, "the best is"),
        ({"color_by": "Region"}, "no categorical variables"),
        ({"color_by": [1, 2]}, "not a list"),
        ({"color_by": {"nobody": 1}}, "matched by label"),
        ({"regions": True}, "bootstrap"),
        ({"sites": "wa"}, "CCA"),
        ({"font_size": "big"}, "font_size"),
        ({"ax": "left"}, "Axes"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(chimap.InputError, match=words):
        chimap.ca(SMALL).plot(**options)


def test_bad_groups_of_individuals_are_named():
    result = FITS["mca"]()
    with pytest.raises(chimap.InputError, match="Did you mean 'S'"):
        result.plot_individuals(color_by="s")
    with pytest.raises(chimap.InputError, match="Merge them"):
        result.plot_individuals(color_by=SURVEY["x"])
    with pytest.raises(chimap.InputError, match="color_by"):
        result.plot_individuals(ellipses=True)


def test_a_streamed_table_has_a_map_and_a_report_but_no_mosaic(tmp_path):
    table = counts(300, 5).to_numpy()
    result = chimap.ca(dask.array.from_array(table, chunks=(100, 5)))
    assert_allclose(places(result.plot(show="rows")), chimap.ca(table).rows.principal[[1, 2]], atol=1e-9)
    result.report(tmp_path / "report.html")
    with pytest.raises(chimap.InputError, match="read in chunks"):
        result.plot_mosaic()


def test_the_axes_of_an_mca_give_the_rates_of_their_own_dimensions():
    raw, adjusted = (chimap.mca(survey(300, (4,) * 6), inertia=kind) for kind in ("indicator", "greenacre"))
    ax = raw.plot((2, 1))
    assert (
        ax.get_xlabel()
        == f"Dimension 2 ({adjusted.percentages[2]:.1f}% Greenacre-adjusted, {raw.percentages[2]:.1f}% raw)"
    )

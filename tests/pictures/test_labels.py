"""Labels and units, measured from the rendered boxes."""

import io
import pickle
import re
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.path import Path
from pictures.drawn import assert_clear, assert_on_the_page, attractions, caption, labels, part
from support import counts

import chimap


@pytest.mark.parametrize("seed", range(4))
def test_55_long_labels_fit_a_slide_with_short_leaders(seed):
    table = attractions(seed=seed)
    ax = chimap.ca(table).plot()
    assert ax.figure.get_size_inches() == pytest.approx([13.33, 7.5], abs=0.01)
    assert sorted(assert_clear(ax)) == sorted([*table.index, *table.columns])
    assert min(text.get_fontsize() for text in ax.texts) >= 10
    assert "unlabelled" not in caption(ax)
    assert_on_the_page(ax)
    leaders = [ax.transData.transform(ends) * 72 / ax.figure.dpi for ends in part(ax, "leaders").get_segments()]
    assert sum(np.linalg.norm(end - start) for start, end in leaders) / 55 < 30
    assert sum(Path(a).intersects_path(Path(b), filled=False) for a, b in combinations(leaders, 2)) <= 3


def test_a_label_is_beside_its_point_or_joined_to_it():
    result = chimap.ca(attractions())
    ax = result.plot()
    boxes, unit = dict(labels(ax)), ax.figure.dpi / 72
    leaders = [ax.transData.transform(ends) for ends in part(ax, "leaders").get_segments()]
    for frame in result.coordinates():
        for name, point in zip(frame.index, ax.transData.transform(frame[[1, 2]]), strict=True):
            ends = [end for start, end in leaders if np.linalg.norm(start - point) < 5 * unit]
            box = boxes[name]
            assert box.padded(8 * unit).contains(*point) or any(box.padded(unit).contains(*end) for end in ends)


def test_the_map_is_the_same_every_time():
    first, second = (
        [(text, tuple(box.extents)) for text, box in labels(chimap.ca(attractions()).plot())] for _ in "ab"
    )
    assert first == second


def test_labels_stay_clear_at_other_resolutions_sizes_and_formats():
    ax = chimap.ca(attractions()).plot(title="Places")
    for dpi, size, form in [(300, (13.33, 7.5), "svg"), (72, (9, 9), "pdf"), (130, (6, 4), "png")]:
        ax.figure.set(dpi=dpi, size_inches=size)
        ax.figure.savefig(io.BytesIO(), format=form, dpi=50, bbox_inches="tight")
        assert len(assert_clear(ax)) >= 12
        assert_on_the_page(ax)


def test_zooming_keeps_the_limits_and_labels_what_is_in_view():
    ax = chimap.ca(attractions()).plot()
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    ax.set(xlim=(left / 3, right / 3), ylim=(bottom / 3, top / 3))
    found = labels(ax)
    assert 0 < len(found) < 55
    assert ax.get_xlim() == pytest.approx((left / 3, right / 3), rel=0.05)
    assert not any(a.overlaps(b) for (_, a), (_, b) in combinations(found, 2))


def test_where_not_all_fit_the_important_are_labelled_and_the_rest_counted():
    result = chimap.ca(counts(400, 140).add_prefix("a rather long label ").add_prefix("a row with a name ", axis=0))
    ax = result.plot()
    shown = assert_clear(ax)
    assert re.search(r"(\d+) of 540 points are unlabelled", caption(ax))[1] == str(540 - len(shown))
    for cloud in (result.rows, result.columns):
        assert set((cloud.contribution[[1, 2]] @ result.eigenvalues[[1, 2]]).nlargest(3).index) <= set(shown)


@pytest.mark.parametrize("size", [(6.4, 4.8), (13.33, 7.5)])
def test_a_users_plain_axes_hold_the_map_and_its_caption(size):
    _, ax = pyplot.subplots(figsize=size)
    assert chimap.ca(attractions(8, 9)).plot(ax=ax, title="Places") is ax
    assert len(assert_clear(ax)) == 17
    assert_on_the_page(ax)


def test_shared_axes_and_pickled_figures_draw():
    figure, axes = pyplot.subplots(1, 2, sharex=True, sharey=True, figsize=(12, 6))
    for ax, seed in zip(axes, (0, 1), strict=True):
        chimap.ca(counts(5, 4, seed)).plot(ax=ax)
    for ax in pickle.loads(pickle.dumps(figure)).axes:
        assert len(assert_clear(ax)) == 9


def test_global_settings_are_left_alone(tmp_path):
    before, result = dict(matplotlib.rcParams), chimap.ca(attractions(4, 5))
    result.save_plot(tmp_path / "map.svg")
    result.report(tmp_path / "report.html")
    assert not pyplot.get_fignums()
    assert result.plot().figure is pyplot.gcf()
    assert dict(matplotlib.rcParams) == before

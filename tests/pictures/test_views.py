"""The options of a view, in pictures, on slides and in tables for papers."""

import json
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib import pyplot
from matplotlib.colors import to_hex
from models import FITS
from numpy.testing import assert_allclose
from pictures.drawn import (
    AWKWARD,
    assert_clear,
    assert_on_the_page,
    attractions,
    awkward,
    caption,
    labels,
    legend,
    part,
    places,
)
from PIL import Image
from pptx import Presentation
from support import survey

import chimap
from chimap import InputError
from chimap.cli.main import main
from chimap.scene.style import distinct

pytestmark = pytest.mark.usefixtures("empty_folder")
TABLE = attractions(6, 7)
RESULT, BRAND = chimap.ca(TABLE), TABLE.index[2]


@pytest.mark.parametrize("scaling", ["symmetric", "rowprincipal", "colgreen"])
def test_the_focus_lies_to_the_upper_right_and_distances_stay(scaling):
    plain, turned = (places(RESULT.plot(scaling=scaling, **own)) for own in ({}, {"focus": BRAND}))
    assert turned[2, 0] == pytest.approx(turned[2, 1]) and turned[2, 0] > 0
    assert_allclose(turned @ turned.T, plain @ plain.T, atol=1e-12)


@pytest.mark.parametrize("degrees", [30, 90, -200])
def test_a_turned_axis_gives_the_inertia_along_it(degrees):
    ax = RESULT.plot(rotate=degrees)
    shares = 100 * RESULT.rows.mass.to_numpy() @ places(ax)[:6] ** 2 / RESULT.total_inertia
    assert [own.rpartition("(")[2] for own in (ax.get_xlabel(), ax.get_ylabel())] == [f"{own:.1f}%)" for own in shares]


def test_the_printed_reading_and_the_regions_turn_with_the_map():
    TABLE.to_csv("t.csv")
    said = [
        CliRunner().invoke(main, ["ca", "t.csv", "-o", "m.svg", *own]).stdout
        for own in (["--rotate", "180"], ["--flip", "1", "--flip", "2"])
    ]
    assert said[0].partition("Test of")[0] == said[1].partition("Test of")[0]
    ax = RESULT.plot(rotate=40, regions=RESULT.bootstrap(200), regions_for="rows")
    middles = [path.get_extents().get_points().mean(axis=0) for path in part(ax, "region").get_paths()]
    assert_allclose(middles, places(ax)[:6], atol=2e-3)


def test_every_word_and_colour_can_be_replaced_or_removed():
    ax = RESULT.plot(
        colors={BRAND: "#E4002B", "columns": "grey"},
        rename={BRAND: "Us", "Loved by*": "", "rows": "Places"},
        axis_titles=["Calm ({percent})", "$5 to $10"],
        caption="Spring wave",
    )
    colours = {text.get_text(): to_hex(text.get_color()) for text in ax.texts}
    assert (colours["Us"], colours[TABLE.columns[0]], colours[TABLE.index[0]]) == ("#e4002b", "#808080", "#0064a8")
    assert len(assert_clear(ax)) == 12
    assert (legend(ax), caption(ax)) == (["Places", "Trait (columns)"], "Spring wave")
    assert ax.get_xlabel() == f"Calm ({RESULT.percentages[1]:.1f}%)"
    assert legend(RESULT.plot(legend=["a", "b"])) == ["a", "b"]
    bare = RESULT.plot(legend=False, caption=False, axis_titles=False)
    assert (bare.get_legend(), bare.get_ylabel(), caption(bare)) == (None, "", "")


def test_a_side_or_a_variable_can_be_named():
    ax = chimap.ca(chimap.datasets.hair_eye()).plot(rename={"rows: Brown": "Brown hair"})
    assert {"Brown", "Brown hair"} <= set(assert_clear(ax))
    ax = chimap.mca(survey()).plot(rename={"A": "Age"}, colors={"A": "red"})
    red = {text.get_text() for text in ax.texts if to_hex(text.get_color()) == "#ff0000"}
    assert red == {"Age: a", "Age: b", "Age: c"}
    assert legend(ax)[0] == "Age"


def test_the_other_labels_give_way_to_one_that_is_placed_by_hand():
    ax = RESULT.plot()
    other = ax.transData.inverted().transform(dict(labels(ax))[TABLE.index[0]].get_points().mean(axis=0))
    ax = RESULT.plot(label_positions={BRAND: other}, rename={BRAND: "Us"})
    assert len(assert_clear(ax)) == 13
    assert_allclose(
        ax.transData.inverted().transform(dict(labels(ax))["Us"].get_points().mean(axis=0)), other, atol=1e-4
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"focus": "Nowhere"}, "no point"),
        ({"colors": {"Northern Musem": "red"}}, "Northern Museum"),
        ({"colors": {BRAND: "reddish"}}, "no colour"),
        ({"size": "huge"}, "mm"),
        ({"axis_titles": ["one"]}, "2 titles"),
        ({"rotate": 10, "dims": 1}, "two dimensions"),
        ({"view": "none.json"}, "cannot be read"),
        ({"size": (2000, 2000), "dpi": 600}, "pixels"),
    ],
)
def test_a_mistake_is_named(options, words):
    with pytest.raises(InputError, match=words):
        RESULT.save_plot("m.png", **options)


def test_a_view_file_the_flags_and_the_arguments_draw_the_same():
    view = {"focus": BRAND, "colors": {"columns": "grey"}, "legend": False, "size": [120, 90], "scaling": "symbiplot"}
    Path("v.json").write_text(json.dumps(view))
    TABLE.to_csv("t.csv")
    chimap.ca("t.csv").save_plot("a.svg", **view)
    chimap.ca("t.csv").save_plot("b.svg", view="v.json")
    flags = ["--focus", BRAND, "--colors", "columns=grey", "--no-legend", "--size", "120x90", "--scaling", "symbiplot"]
    for name, own in (("c.svg", flags), ("d.svg", ["--view", "v.json"])):
        assert CliRunner().invoke(main, ["ca", "t.csv", "-o", name, "-o", "r.html", *own]).exit_code == 0
    assert len({Path(f"{name}.svg").read_text(encoding="utf-8") for name in "abcd"}) == 1


@pytest.mark.parametrize("size", ["column", (85, 85), "page", (1189, 841)])
def test_a_survey_fits_from_a_column_to_a_poster(size):
    ax = chimap.mca(survey(400, [3, 4, 3, 4, 3, 4, 4, 4])).plot(
        size=size, title="A title that is longer than a column is wide"
    )
    assert len(assert_clear(ax)) >= 27
    assert_on_the_page(ax)
    assert ax.bbox.width * ax.bbox.height > 0.45 * ax.figure.bbox.width * ax.figure.bbox.height
    assert 6 <= ax.texts[0].get_fontsize() > ax.figure.get_figwidth() / 2


@pytest.mark.parametrize("style", ["dark_background", "grayscale", "ggplot"])
def test_labels_suit_the_style_in_a_users_constrained_axes(style):
    with pyplot.style.context(style):
        _, axes = pyplot.subplots(1, 2, layout="constrained", figsize=(9, 4.5))
        RESULT.plot_scree(axes[1])
        ax = RESULT.plot(ax=axes[0])
        assert len(assert_clear(ax)) == 13
        assert_on_the_page(ax)
    inks = (
        np.array([bytes.fromhex(to_hex(own.get_color())[1:]) for own in (*ax.texts, axes[1].xaxis.label)], "S3")
        .view("u1")
        .reshape(-1, 3)
    )
    assert (abs(inks.mean(axis=1) / 255 - np.mean(ax.get_facecolor()[:3])) > 0.4).all()
    assert (np.ptp(inks[:-1], axis=1) == 0).all() == (style == "grayscale")


def test_groups_differ_in_shape_in_grey():
    ax = RESULT.plot(grey=True, show="rows", color_by=dict(zip(TABLE.index, "aabbcc", strict=True)))
    assert len({len(own.get_paths()[0]) for own in ax.collections if own.get_zorder() == 4}) == 3


def test_the_frame_fits_the_cloud():
    wide, square = chimap.ca(np.diag([50, 5, 50])[:, [0, 2]] + [[1, 1], [9, 9], [1, 1]]), chimap.mca(survey())
    assert wide.plot().figure.get_figheight() < 6
    assert square.plot().figure.get_figwidth() < 12
    assert square.plot(size="slide").figure.get_figwidth() == pytest.approx(13.33, abs=0.01)


def test_files_for_journals():
    for name in ("m.tif", "m.eps"):
        RESULT.save_plot(name, size="column", regions=RESULT.bootstrap(200))
    with Image.open("m.tif") as picture:
        assert (picture.mode, picture.width, picture.info["dpi"][0]) == ("RGB", int(85 / 25.4 * 600), 600)
    assert "%%BoundingBox: 0 0 241" in Path("m.eps").read_text(encoding="latin-1")


def test_long_labels_that_differ_in_the_middle_stay_apart():
    shown = distinct([f"{'first words ' * 5}{own} {'last words ' * 5}" for own in ("bread", "butter", "but")], 40)
    assert [len(own) <= 40 and name in own for own, name in zip(shown, ("bread", "butter", "but "), strict=True)] == [
        True
    ] * 3


def shapes_of(path):
    return list(Presentation(path).slides[-1].shapes)


def test_a_slide_has_native_points_with_equal_units_and_labels_that_stay_text():
    result = chimap.ca(awkward())
    result.save_plot("m.pptx", title="Ours", rotate=20, show="rows")
    shapes = shapes_of("m.pptx")
    assert {*AWKWARD, "Ours"} <= {own.text for own in shapes if own.has_text_frame}
    assert not any(name.startswith("ppt/media") for name in zipfile.ZipFile("m.pptx").namelist())
    drawn = np.array(
        [(own.left + own.width / 2, -own.top - own.height / 2) for own in shapes if own.name.startswith("Point")]
    )
    drawn, wanted = (own - own.mean(axis=0) for own in (drawn, places(result.plot(rotate=20, show="rows"))))
    assert_allclose(drawn / np.linalg.norm(drawn), wanted / np.linalg.norm(wanted), atol=1e-5)


def test_a_template_keeps_its_slides_and_size_and_is_never_written_over():
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Cover"
    deck.save("own.pptx")
    RESULT.save_plot("m.pptx", template="own.pptx", title="Map")
    assert [slide.shapes.title.text for slide in Presentation("m.pptx").slides] == ["Cover", "Map"]
    assert all(own.left + own.width <= deck.slide_width for own in shapes_of("m.pptx") if not own.rotation)
    with pytest.raises(InputError, match="own"):
        RESULT.save_plot("own.pptx", template="own.pptx")


@pytest.mark.parametrize("method", FITS)
def test_every_method_has_a_slide_that_holds_no_respondent_unasked(method):
    result = FITS[method]()
    result.save_plot("m.pptx", show="both")
    points = [own.name for own in shapes_of("m.pptx") if own.name.startswith(("Point", "Arrow"))]
    assert 2 < len(points) < 60
    assert "secret" not in "".join(points)


def test_the_table_for_a_paper():
    result = chimap.ca(awkward())
    result.to_excel("t.xlsx")
    sheet = pd.read_excel("t.xlsx", "contributions", engine="calamine")
    assert_allclose(
        sheet["contribution_2"], 100 * pd.concat([result.rows.contribution[2], result.columns.contribution[2]])
    )
    result.to_latex("t.tex")
    text = Path("t.tex").read_text(encoding="utf-8")
    assert r"\$5 to \$10 & " in text and r"a \& b" in text
    assert rf"\textbf{{{100 * result.rows.contribution[1].max():.1f}}}" in text


def test_a_slide_of_thousands_of_points_keeps_few_enough_shapes_to_edit():
    chimap.ca(np.random.default_rng(0).poisson(20, (6, 4000))).save_plot("m.pptx")
    shapes = Presentation("m.pptx").slides[0].shapes
    assert 500 < sum(own.name.startswith("Point") for own in shapes) < 1700
    assert len({own.shape_id for own in shapes}) == len(shapes)


def test_categories_that_give_their_colours_to_groups_are_one_entry_of_the_legend():
    result = FITS["mca"]()
    shown, hidden = (len(places(result.plot(color_by="A", hide=own))) for own in ([], "Categories"))
    assert shown - hidden == len(result.columns.labels)
    assert "Categories" in legend(result.plot(color_by="A", colors={"columns": "red"}))


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"label_positions": {TABLE.index[0]: (0, np.nan)}}, "bad_position"),
        ({"label_positions": {TABLE.index[0]: (np.inf, 0)}}, "bad_position"),
        ({"label_positions": {TABLE.index[0]: "12"}}, "bad_position"),
        ({"legend": 3}, "bad_legend"),
        ({"size": (30, 30)}, "slide_too_small"),
    ],
)
def test_a_slide_that_cannot_be_drawn_is_refused(options, code):
    with pytest.raises(InputError) as refusal:
        RESULT.save_plot("m.pptx", **options)
    assert refusal.value.note.code == code


def test_control_characters_leave_an_svg_well_formed():
    odd = "a\x01b"
    RESULT.save_plot("m.svg", title=odd, caption=odd, legend=[odd, "c"], axis_titles=[odd, odd])
    assert "".join(ElementTree.parse("m.svg").getroot().itertext()).count("a b") == 5


def test_only_a_title_too_long_for_its_template_is_made_smaller():
    Presentation().save("own.pptx")
    sizes = []
    for title in ("Brands", None):
        RESULT.save_plot("m.pptx", template="own.pptx", title=title)
        sizes.append(Presentation("m.pptx").slides[0].shapes.title.text_frame.paragraphs[0].runs[0].font.size)
    assert sizes[0] is None and 12 < sizes[1].pt < 26


def test_a_variable_with_no_name_leaves_its_levels_bare():
    records = pd.DataFrame({"A": list("abab" * 5), "B": list("xxyz" * 5)})
    assert {"a", "b", "B: x"} <= {own.get_text() for own in chimap.mca(records).plot(rename={"A": ""}).texts}

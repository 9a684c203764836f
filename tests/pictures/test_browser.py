"""The report in a browser, with the network off."""

import csv
import html
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from browsers import at_rest, drag, firefox
from models import FITS
from numpy.testing import assert_allclose
from pictures.drawn import AWKWARD, attractions, awkward, labels
from PIL import Image
from pypdf import PdfReader
from support import counts

import chimap
from chimap.render.interactive import placement_rules
from chimap.render.placement import Field, place

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1366, "height": 900}
HOLIDAYS = Path(__file__).parents[2] / "examples/holidays.csv"


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and afterwards checks that the page neither complained nor asked for anything."""
    contexts, troubles = [], []

    def open_report(result, size=DESKTOP, **options):
        result.report(tmp_path / "report.html", **options)
        contexts.append(browser.new_context(offline=True, viewport=size, has_touch=size is PHONE))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("request", lambda own: own.url.startswith(("file:", "data:", "blob:")) or troubles.append(own.url))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert not troubles


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def in_window(page, selector):
    box, size = page.locator(selector).bounding_box(), page.viewport_size
    return all(0 <= box[at] <= size[way] - box[way] for at, way in (("x", "width"), ("y", "height")))


def touch(page, *strokes):
    """Each stroke is a finger's start and end."""
    session, ends = page.context.new_cdp_session(page), np.array(strokes, float)
    for kind, share in (("touchStart", 0), *(("touchMove", own) for own in (0.3, 0.6, 1))):
        fingers = ends[:, 0] + share * (ends[:, 1] - ends[:, 0])
        points = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(fingers)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("size", [{"width": 1366, "height": 700}, PHONE])
def test_the_first_screen_holds_the_finding_the_map_and_how_far_to_trust_it(opened, size):
    page = opened(chimap.ca(HOLIDAYS), size)
    at_rest(page)
    assert page.inner_text("h1") == "Holidays"
    assert all(in_window(page, own) for own in ("#finding", "#plot", ".support >> visible=true >> nth=0"))
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_every_zoom_comes_to_rest_at_both_widths(name, opened, tmp_path, request):
    result = chimap.ca(HOLIDAYS)
    extra = result.findings(bootstrap=200, cluster="rows")
    page = opened(result, extra=extra, dims=(1, 3), scaling="rowprincipal")
    if name == "firefox":
        url, manager = page.url, firefox(tmp_path)
        page = manager.__enter__()
        request.addfinalizer(lambda: manager.__exit__(None, None, None))
        page.goto(url)
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        page.click("#reset")
        start = at_rest(page)
        for step in range(1, 9):
            page.click("#zoom-in")
            state = at_rest(page)
            assert state["unit"] == pytest.approx(start["unit"] / 1.4**step)
            assert_allclose(np.ptp(state["pixels"], axis=0) * state["unit"], np.ptp(state["xy"], axis=0))
        assert at_rest(page) == state
        left, top, *_ = state["frame"]
        drag(page, (left + 3, top + 3), (left + 53, top + 33))
        assert_allclose(np.subtract(at_rest(page)["pixels"], state["pixels"]), [(50, 30)] * 26, atol=1)


def test_the_controls_choose_the_scene_and_agree_with_it_after_the_back_button(opened):
    result = chimap.ca(attractions())
    page = opened(result)
    assert len(at_rest(page)["texts"]) >= 53
    page.select_option("#plane", label="Dimensions 1 and 3")
    page.select_option("#scaling", label="Row contribution biplot")
    start = at_rest(page)
    assert_allclose(start["xy"], np.vstack([frame[[1, 3]] for frame in result.coordinates("rowgreen")]), atol=1e-4)
    page.goto("about:blank")
    page.go_back()
    assert at_rest(page) == start
    assert page.input_value("#plane") == "Dimensions 1 and 3"


def test_fast_clicks_the_wheel_keys_and_fingers_all_move_the_map(opened):
    page = opened(chimap.ca(HOLIDAYS), PHONE)
    start = at_rest(page)
    left, top, *_ = start["frame"]
    touch(page, [(left + 10, top + 8), (left + 110, top + 8)])
    assert_allclose(np.subtract(at_rest(page)["pixels"][0], start["pixels"][0]), (100, 0), atol=1)
    touch(page, [(150, top + 100), (100, top + 100)], [(200, top + 100), (250, top + 100)])
    assert at_rest(page)["unit"] == pytest.approx(start["unit"] / 3, rel=0.01)
    page.click("#reset")
    page.click("#zoom-in", click_count=6)
    zoomed = at_rest(page)
    assert zoomed["unit"] == pytest.approx(start["unit"] / 1.4**6)
    page.press("#plot", "ArrowLeft")
    assert at_rest(page)["pixels"][0][0] - zoomed["pixels"][0][0] == pytest.approx(40)
    page.mouse.move(200, top + 100)
    page.keyboard.down("Control")
    page.mouse.wheel(0, 240)
    assert at_rest(page)["unit"] > zoomed["unit"]


def test_a_card_shows_what_the_table_does_in_the_same_words(opened):
    page = opened(chimap.ca(chimap.datasets.hair_eye()))
    page.mouse.move(*at_rest(page)["pixels"][3])
    name, kind, *figures, partners = filter(None, page.inner_text("#card").splitlines())
    assert (name, kind, figures[0]) == ("Blond", "Hair (rows)", f"Mass: {127 / 592:.1%}")
    assert "Blue (2.0× expected)" in partners
    table = page.locator("#tables table").nth(1)
    header, line = (table.locator("tr").nth(at).inner_text().split("\t") for at in (0, 4))
    assert header[0] == "Label"
    assert set(figures) < {f"{name.strip()}: {cell.strip()}" for name, cell in zip(header, line, strict=True)}


@pytest.mark.filterwarnings("ignore:Glyph")
def test_awkward_labels_stay_text_on_the_page_and_in_what_it_saves(opened):
    page = opened(chimap.ca(awkward(["東京"])), title=AWKWARD[0])
    assert {*AWKWARD, "東京"} <= set(at_rest(page)["texts"])
    assert page.inner_text("h1") == AWKWARD[0]
    picture = ElementTree.parse(saved(page, page.locator("#save-svg")))
    texts = [own.text for own in picture.iterfind(".//{*}text")]
    assert {*AWKWARD, "Columns"} <= set(texts)
    assert texts[-1].endswith((".", "here"))
    assert Image.open(saved(page, page.locator("#save-png"))).width >= 3000
    with open(saved(page, page.locator("#cells .tools button")), encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert header[1:4] == [AWKWARD[0], "'=1+1", "$5 to $10"]
    assert (np.array([line[1:] for line in lines], int) == awkward(["東京"]).to_numpy()).all()


def test_search_forgives_spelling_and_brings_a_hidden_point_and_its_card_into_view(opened):
    table = counts(4, 4).set_axis(["Don’t know", "Café", "very.good", "other"])
    page = opened(chimap.ca(table), PHONE)
    page.click("#legend button >> nth=0")
    for typed, label in (("don't", "Don’t know"), ("CAFE", "Café"), ("very good", "very.good")):
        page.fill("#search", "")
        page.keyboard.type(typed)
        assert label in at_rest(page)["texts"]
        assert page.inner_text("#card").startswith(label)
        assert in_window(page, "#card")
    page.fill("#search", "no such label")
    assert (at_rest(page)["found"], page.inner_text("#card")) == (0, "No label on the map holds that text.")
    page.fill("#search", "")
    page.touchscreen.tap(*at_rest(page)["pixels"][1])
    assert page.inner_text("#card").startswith("Café")
    assert in_window(page, "#card")


def test_an_entry_of_the_legend_hides_its_group_and_reset_brings_it_back(opened):
    result = FITS["mca"]()
    page = opened(result, regions=result.bootstrap(200))
    before = at_rest(page)
    page.click("#legend button:text-is('A')")
    assert len(before["xy"]) - len(at_rest(page)["xy"]) == len(result.columns.principal.loc["A"])
    page.click("#reset")
    assert at_rest(page) == before


def test_a_dragged_label_stays_and_the_saved_view_draws_it_there(opened):
    result = chimap.ca(HOLIDAYS)
    page = opened(result, rotate=30, colors={"Fernhollow": "red"})
    before = at_rest(page)
    x0, y0, x1, y1 = before["boxes"][before["texts"].index("Fernhollow")]
    drag(page, ((x0 + x1) / 2, (y0 + y1) / 2), ((x0 + x1) / 2 + 90, (y0 + y1) / 2 - 40))
    after = at_rest(page)
    assert_allclose(after["boxes"][after["texts"].index("Fernhollow")][:2], (x0 + 90, y0 - 40), atol=1)
    assert after["pixels"] == before["pixels"]
    ax = result.plot(view=saved(page, page.locator("#save-view")))
    middle = ax.transData.inverted().transform(dict(labels(ax))["Fernhollow"].get_points().mean(axis=0))
    pixels = np.array([(x0 + x1) / 2 + 90, (y0 + y1) / 2 - 40]) - after["pixels"][0]
    assert_allclose(middle, after["xy"][0] + pixels * (1, -1) * after["unit"], atol=0.01)


def test_each_plane_of_a_crowded_map_labels_its_own_main_points(opened):
    result = chimap.ca(counts(2500, 12))
    page = opened(result)
    page.select_option("#plane", label="Dimensions 4 and 5")
    main = (result.rows.contribution[[4, 5]] @ result.eigenvalues[[4, 5]]).nlargest(5).index
    assert set(main) <= set(at_rest(page)["texts"])


def test_long_labels_are_told_apart_and_wide_tables_say_that_they_scroll(opened):
    names = [
        f"How satisfied were you, all in all, with the {own} on your last visit to one of our shops?" for own in "AB"
    ]
    page = opened(chimap.ca(counts(4, 6).set_axis([*names, "c", "d"])), PHONE)
    assert set(names) <= set(page.locator("#tables td.left").all_inner_texts())
    assert page.is_visible("#tables .tools >> nth=1 >> text=More to the right")
    page.set_viewport_size(DESKTOP)
    assert len(set(at_rest(page)["texts"])) == 10


def test_print_has_the_view_on_screen_and_no_blank_page(opened):
    page = opened(chimap.ca(HOLIDAYS))
    page.select_option("#plane", label="Dimensions 2 and 3")
    at_rest(page)
    pages = [own.extract_text() for own in PdfReader(io.BytesIO(page.pdf())).pages]
    assert "Dimension 3 (" in pages[0]
    assert "Find a label" not in pages[0]
    assert pages[-1].strip()


@pytest.mark.parametrize("case", ["line", "cca", "famd", "pca"])
def test_other_maps_open(case, opened):
    result = chimap.ca(attractions(2, 9)) if case == "line" else FITS[case]()
    assert len(at_rest(opened(result))["texts"]) > 2


def test_a_notebook_shows_the_map_inline(opened):
    result = chimap.ca(awkward())
    page = opened(result)
    page.goto("about:blank")
    page.set_content(result._repr_html_())
    assert set(AWKWARD) <= set(at_rest(page.frames[1])["texts"])
    assert "secret" not in html.unescape(re.search('srcdoc="(.*?)"', FITS["famd"]()._repr_html_(), re.DOTALL)[1])


@pytest.mark.parametrize(("count", "spread"), [(12, 120), (40, 110), (55, 70), (25, 25), (90, 100)])
def test_the_page_places_labels_as_well_as_the_pictures_do(count, spread, opened):
    random, frame = np.random.default_rng(count), (800, 450)
    points = (random.normal(size=(count, 2)) * (spread, 0.6 * spread) + (400, 225)).clip(10, (790, 440))
    sizes = np.column_stack([random.uniform(30, 90, count), np.full(count, 11)])
    own = place(Field(frame, points, np.full(count, 4.0), np.empty((0, 2))), np.arange(count), sizes)
    page = opened(chimap.ca(counts(3, 3)))
    page.add_script_tag(path=Path(chimap.__file__).parent / "render/page/labels.js")
    places = page.evaluate(
        """([lines, frame, rules]) => {
            const labels = lines.map(([x, y, width, height]) => (
                { x, y, width, height, radius: 4, box: [x - 4, y - 4, x + 4, y + 4] }));
            placeLabels(labels, labels, [], frame, rules);
            return labels.filter((label) => label.place).map(({ place }) => place.leader ?? [0, 0, 0, 0]);
        }""",
        [np.hstack([points, sizes]).tolist(), frame, placement_rules(flat=False)],
    )
    lengths = [np.hypot(*(ends[:, 2:] - ends[:, :2]).T).mean() for ends in (np.array(places), own.leaders[own.shown])]
    assert abs(len(places) - own.shown.sum()) <= 0.1 * count
    assert abs(lengths[0] - lengths[1]) <= 3 + 0.3 * lengths[1]

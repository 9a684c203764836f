"""The report in Chromium, with the network off."""

import os
import shutil
from itertools import combinations

import numpy as np
import pytest
from models import FITS
from numpy.testing import assert_allclose
from pictures.drawn import AWKWARD, attractions, awkward
from playwright.sync_api import sync_playwright

import chimap

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
STATE = """() => {
    const doc = Bokeh.documents[0], plot = doc.get_model_by_name("map"), {x_range: x, y_range: y} = plot;
    const frame = Bokeh.index.find_one(plot).frame.bbox;
    const origin = document.getElementById("plot").getBoundingClientRect();
    const labels = doc.get_model_by_name("labels").data, ruler = document.createElement("canvas").getContext("2d");
    const pixel = (a, b) => [origin.left + frame.left + (a - x.start) / (x.end - x.start) * frame.width,
                             origin.top + frame.top + (y.end - b) / (y.end - y.start) * frame.height];
    const points = doc.get_model_by_name("points").data;
    return {
        units: [(x.end - x.start) / frame.width, (y.end - y.start) / frame.height],
        axis: plot.below[0].axis_label,
        xy: points.x.map((a, at) => [a, points.y[at]]),
        pixels: points.x.map((a, at) => pixel(a, points.y[at])),
        found: doc.get_model_by_name("found").data.x,
        texts: labels.text,
        boxes: labels.text.map((text, at) => {
            ruler.font = `${labels.style[at]} ${labels.size[at]} helvetica`;
            const [left, middle] = pixel(labels.x[at], labels.y[at]), half = parseFloat(labels.size[at]) / 2;
            return [left, middle - half, left + ruler.measureText(text).width, middle + half];
        }),
    };
}"""


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CHIMAP_REQUIRE_BROWSER") else pytest.skip)("chromium is not installed")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, and afterwards checks that the page neither complained nor asked for anything."""
    context, troubles = browser.new_context(offline=True, viewport={"width": 1300, "height": 1000}), []

    def open_report(result, **options):
        result.report(tmp_path / "report.html", **options)
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        page.locator("#plot").scroll_into_view_if_needed()
        return page

    yield open_report
    context.close()
    assert not troubles


def at_rest(page):
    """The state of the map, once it has equal units and labels that do not overlap."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    page.wait_for_selector("#plot[data-state=ready]")
    state = page.evaluate(STATE)
    assert state["units"][0] == pytest.approx(state["units"][1], rel=1e-4)
    assert not any(
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in combinations(state["boxes"], 2)
    )
    return state


def test_choosing_zooming_and_resetting(opened):
    result = chimap.ca(attractions())
    page = opened(result)
    assert len(at_rest(page)["texts"]) == 55
    page.select_option("#plane", label="1 and 3")
    page.select_option("#scaling", label="Row contribution biplot")
    start = at_rest(page)
    assert_allclose(start["xy"], np.vstack([frame[[1, 3]] for frame in result.coordinates("rowgreen")]), atol=1e-4)
    assert start["axis"] == f"Dimension 1 ({result.percentages[1]:.1f}%)"
    x, y = np.mean(start["pixels"], axis=0)
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -240)
    page.keyboard.up("Control")
    wheeled = at_rest(page)["units"][0]
    page.locator('[title^="Box Zoom"]').click()
    page.mouse.move(x - 150, y - 10)
    page.mouse.down()
    page.mouse.move(x + 150, y + 10, steps=4)
    page.mouse.up()
    assert at_rest(page)["units"][0] < wheeled < start["units"][0]
    page.click("#reset")
    assert at_rest(page)["units"] == pytest.approx(start["units"], rel=0.02)


def test_hovering_shows_diagnostics_and_real_partners(opened):
    result = chimap.ca(chimap.datasets.hair_eye())
    page = opened(result)
    page.mouse.move(*at_rest(page)["pixels"][3])
    tip = page.get_by_text("Goes with").locator("..").inner_text()
    assert tip.startswith(f"Blond\nHair (rows)\nMass: {127 / 592:.1%}")
    assert "Blue (2.0× expected)" in tip
    assert f"Contribution to 1: {result.rows.contribution.loc['Blond', 1]:.1%}" in tip


@pytest.mark.filterwarnings("ignore:Glyph")
def test_awkward_labels_stay_text_and_can_be_found(opened):
    result = chimap.ca(awkward(["東京", "Café"]))
    page = opened(result, title=AWKWARD[0])
    state = at_rest(page)
    assert {*AWKWARD, "東京"} <= set(state["texts"])
    assert page.inner_text("h1") == AWKWARD[0]
    assert set(AWKWARD) <= set(page.locator("#tables td.left").all_inner_texts())
    page.mouse.move(*state["pixels"][0])
    assert page.get_by_text("Quality here").first.locator("..").inner_text().startswith(AWKWARD[0])
    page.fill("#search", "CAFE")
    assert at_rest(page)["found"] == pytest.approx([result.rows.principal.loc["Café", 1]], abs=1e-4)
    page.fill("#search", "no such label")
    assert not at_rest(page)["found"]


def test_a_phone_and_a_printer(opened):
    page = opened(chimap.ca(attractions(12, 14)))
    wide = at_rest(page)
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("Bokeh.documents[0].get_model_by_name('map').inner_width < 360")
    narrow = at_rest(page)
    assert narrow["units"][0] > wide["units"][0]
    assert all(0 < x < 360 for x, _ in narrow["pixels"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#plot").scroll_into_view_if_needed()
    page.mouse.click(*at_rest(page)["pixels"][0])
    assert page.inner_text("#matches").startswith("Northern Museum")
    assert not page.is_visible("#still img")
    page.emulate_media(media="print")
    assert page.is_visible("#still img")
    assert not page.is_visible("#search")
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")


@pytest.mark.parametrize("case", ["line", "cca", "mca"])
def test_other_maps_open_and_a_layer_can_be_hidden(case, opened):
    result = chimap.ca(attractions(2, 9)) if case == "line" else FITS[case]()
    options = {"color_by": "S"} if case == "mca" else {}
    page = opened(result, regions=None if case == "cca" else result.bootstrap(200), **options)
    before = at_rest(page)
    page.locator("#legend input").last.uncheck()
    assert 0 < len(at_rest(page)["xy"]) < len(before["xy"])

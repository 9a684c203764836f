"""Whole tasks on the app's page, by mouse and by keyboard."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsers import at_rest, drag
from click.testing import CliRunner
from numpy.testing import assert_allclose
from pictures.drawn import AWKWARD, awkward
from pptx import Presentation
from support import counts, gradient, survey

import chimap
from chimap.cli.main import main

pytestmark = pytest.mark.usefixtures("empty_folder")
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def tabs(browser, address):
    """Opens tabs of one browser, and afterwards checks that none complained or asked for anything elsewhere."""
    context, troubles = browser.new_context(viewport={"width": 1366, "height": 900}), []

    def new_tab():
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("request", lambda own: own.url.startswith((address[:16], "blob:", "data:")) or troubles.append(own.url))
        page.goto(address)
        return idle(page)

    yield new_tab
    context.close()
    assert not troubles


def idle(page):
    page.wait_for_selector('body[data-busy="0"]', state="attached")
    return page


def do(page, action, *arguments, **options):
    getattr(page, action)(*arguments, **options)
    if action == "fill":
        page.press(arguments[0], "Enter")
    return idle(page)


def pick(page, path, purpose="file"):
    with page.expect_file_chooser() as chooser:
        page.locator(f"[data-pick={purpose}]:visible").first.click()
    with page.expect_response("**/files?*"):
        chooser.value.set_files(path)
    return idle(page)


def downloaded(page, selector, name):
    with page.expect_download() as download:
        page.click(selector)
    download.value.save_as(name)
    return name


def words_of(path):
    return {
        own.text: (own.left, own.top) for own in Presentation(path).slides[0].shapes if own.has_text_frame and own.text
    }


def test_from_a_file_to_a_finished_slide_that_the_code_repeats(tabs):
    page = pick(tabs(), shutil.copy(EXAMPLES / "holidays.xlsx", "."))
    assert "main contrast" in page.inner_text("#finding")
    page.mouse.click(*at_rest(page)["pixels"][5])
    do(page, "fill", "#point-name", "Our resort")
    do(page, "click", "#point-focus")
    page.mouse.click(*at_rest(page)["pixels"][0])
    do(page, "click", "#point-out")
    do(page, "check", "#regions")
    page.click("#finish summary")
    do(page, "fill", "#title", "Where we stand")
    do(page, "fill", "#axis-0", "Lively to calm")
    before = at_rest(page)
    do(page, "click", "#flip-0")
    assert_allclose(at_rest(page)["xy"], np.array(before["xy"]) * (-1, 1), atol=2e-3)
    do(page, "click", "#legend button >> nth=1")
    screen = at_rest(page)
    x0, y0, x1, y1 = screen["boxes"][screen["texts"].index("Our resort")]
    drag(page, ((x0 + x1) / 2, (y0 + y1) / 2), (x0 - 60, y0 - 40))
    screen = at_rest(idle(page))
    slide = words_of(downloaded(page, '[data-download="map.pptx"]', "page.pptx"))
    assert len(screen["texts"]) == 11
    assert {*screen["texts"], *screen["axes"], "Where we stand"} <= set(slide)
    assert not {"Amber Coast", "Romantic"} & set(slide)
    page.click("#tab-repeat")
    assert CliRunner().invoke(main, shlex.split(page.inner_text("#command"))[1:]).exit_code == 0
    assert words_of("map.pptx") == slide
    Path("map.pptx").unlink()
    exec(page.inner_text("#python"), {})
    assert words_of("map.pptx") == slide
    assert "--label-positions" in page.inner_text("#command")


def test_a_survey_by_keyboard_alone(tabs):
    page = tabs()

    def reach(selector, *keys):
        for _ in range(120):
            if page.locator(f"{selector}:focus").count():
                return [do(page, "press", ":focus", key) for key in keys]
            page.keyboard.press("Tab")
        raise AssertionError(selector)

    reach('[data-example="survey.csv"]', "Enter")
    assert "region: north" in at_rest(page)["texts"]
    reach("#tab-data", "Enter")
    reach('[aria-label="Role of region"]', "End")
    assert page.locator('[aria-label="Role of region"]:focus').input_value() == "Left out"
    reach("#segments", "Space")
    reach("#tab-map", "Enter")
    assert "region: north" not in at_rest(page)["texts"]
    with page.expect_download() as download:
        reach('[data-download="scores.csv"]', "Enter")
    scores = pd.read_csv(download.value.path())
    assert (scores["id"][0], len(scores), scores["cluster"].min()) == ("R0001", 800, 1)
    do(page, "press", ":focus", "Control+z")
    assert not page.is_checked("#segments")


def test_pasted_labels_stay_text_and_a_bad_file_keeps_the_work(tabs):
    page = tabs()
    paste = """(text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }"""
    do(page, "evaluate", paste, awkward(["<img src=x onerror=alert(1)>"]).to_csv(sep="\t"))
    before = at_rest(page)
    assert set(AWKWARD) <= set(before["texts"])
    Path("bad.xlsx").write_bytes(b"PK\x03\x04 no workbook")
    pick(page, "bad.xlsx")
    assert "bad.xlsx" in page.inner_text("#refusal")
    assert at_rest(page) == before
    for tab in ("data", "details"):
        do(page, "click", f"#tab-{tab}")
        assert AWKWARD[0] in page.inner_text(f"#pane-{tab}")
    assert not page.locator("img").count()


def test_a_range_is_chosen_by_clicking_and_a_note_is_a_choice(tabs):
    page = pick(tabs(), EXAMPLES / "holidays.xlsx")
    do(page, "click", "#tab-data")
    assert page.locator('[aria-label="Role of Total"]').first.input_value() == "Total: left out"
    page.click("#raw td:text-is('Destination')")
    do(page, "click", "#raw tbody tr >> nth=8 >> td >> nth=4")
    assert "5 rows by 4 columns" in page.inner_text("#read-about")
    do(page, "click", "#undo")
    page.click("#tab-map")
    do(page, "click", "#notes button:text('Analyse every line') >> nth=0")
    assert at_rest(page)["texts"].count("Total") == 2


def test_tabs_keep_apart_a_reload_loses_nothing_and_settings_serve_another_file(tabs):
    first, second = (do(tabs(), "click", f'[data-example="{name}.csv"]') for name in ("tracker", "holidays"))
    assert "Lantern Bay moved" in first.inner_text("#finding")
    do(second, "select_option", "#point", label="Romantic")
    do(second, "click", "#point-aside")
    do(second, "select_option", "#plane", label="Dimensions 1 and 3")
    before = at_rest(second)["xy"]
    assert at_rest(do(second, "reload"))["xy"] == before
    assert "Lantern Bay moved" in do(first, "reload").inner_text("#finding")
    second.click("#tab-repeat")
    saved = downloaded(second, "#save-settings", "settings.json")
    assert "file" not in json.loads(Path(saved).read_text())
    table = pd.read_csv(EXAMPLES / "holidays.csv", index_col=0)[2:]
    table.to_csv("next.csv")
    pick(first, "next.csv").click("#tab-repeat")
    with first.expect_file_chooser() as chooser:
        first.click("[data-pick=settings]")
    with first.expect_response("**/update?*"):
        chooser.value.set_files(saved)
    idle(first).click("#tab-map")
    wanted = chimap.ca(table, supplementary_columns="Romantic").rows.principal[[1, 3]]
    assert_allclose(at_rest(first)["xy"][:10], wanted, atol=1e-4)
    do(second, "click", "#undo").click("#tab-map")
    assert at_rest(second)["axes"][1].startswith("Dimension 2")


def test_an_arch_leads_to_a_dca_with_fitted_variables(tabs):
    page = tabs()
    gradient().to_csv("species.csv")
    pd.DataFrame({"depth": np.arange(40.0)}, gradient().index).to_csv("sites.csv")
    pick(page, "species.csv")
    do(page, "click", "text=a long gradient (DCA)>>visible=true")
    pick(page, "sites.csv", "fit_variables")
    page.wait_for_selector("#findings >> text=depth")
    assert "chimap dca species.csv --fit-variables sites.csv" in page.text_content("#command")


def test_a_class_of_a_survey_and_groups_of_its_columns(tabs):
    page = tabs()
    survey(200).to_csv("survey.csv", index=False)
    pick(page, "survey.csv")
    page.select_option("#point", "columns: A: a")
    do(page, "click", "#point-class")
    assert "--within A=a" in page.text_content("#command")
    do(page, "select_option", "#kind", "mfa")
    do(page, "click", "#tab-data")
    do(page, "select_option", "[aria-label='Role of C']", label="In a new group")
    assert "--groups C=C" in page.text_content("#command")


def test_long_work_shows_progress_and_can_be_stopped(tabs):
    counts(60, 60).to_csv("f.csv")
    page = pick(tabs(), "f.csv")
    page.evaluate("document.getElementById('regions').dataset.on = 300000")
    page.check("#regions")
    page.wait_for_selector("#progress[value]")
    do(page, "click", "#stop")
    assert "Stopped" in page.inner_text("#refusal")
    assert not page.is_checked("#regions")
    assert "Cluster" in do(page, "check", "#segments").inner_text("#legend")

import matplotlib
import pytest
from matplotlib import pyplot
from pictures.browsers import QUIET, program
from playwright.sync_api import sync_playwright

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"), args=QUIET)

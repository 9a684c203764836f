import matplotlib
import pytest
from browsers import QUIET, program
from hypothesis import HealthCheck, settings
from matplotlib import pyplot
from playwright.sync_api import sync_playwright

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
matplotlib.use("agg")


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """For tests that write files into the working folder."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture(autouse=True)
def _as_a_library(monkeypatch):
    """A command that a test ran in this process must not change the solver of the next."""
    monkeypatch.setattr("chimap.engine.costs.one_off", False)


@pytest.fixture(autouse=True)
def _closed_figures():
    yield
    pyplot.close("all")

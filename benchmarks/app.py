"""How soon the app is ready, beside importing pandas, and how soon it redraws in Chromium after a change.

python benchmarks/app.py
"""

from __future__ import annotations

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.request import urlopen

import data
from harness import against, duration, header, row, seconds
from pictures import labelled_table
from playwright.sync_api import Page, sync_playwright

CHANGE = """async ([id, value]) => {
    const field = document.getElementById(id), start = performance.now();
    field[field.type === "checkbox" ? "checked" : "value"] = value;
    field.dispatchEvent(new Event(field.type === "button" ? "click" : "change", { bubbles: true }));
    do await new Promise(requestAnimationFrame); while (document.body.dataset.busy !== "0");
    return (performance.now() - start) / 1000;
}"""


@contextmanager
def started(*arguments: str) -> Iterator[str]:
    command = [sys.executable, "-c", "from chimap.cli.main import main; main()", "app", "--no-browser", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def until_served() -> float:
    start = time.perf_counter()
    with started() as address, urlopen(address):
        return time.perf_counter() - start


def until_mapped(page: Page, path: Path) -> float:
    start = time.perf_counter()
    with started(str(path)) as address:
        page.goto(address)
        page.wait_for_selector("#plot[data-state=ready]")
        return time.perf_counter() - start


def redraws(page: Page, path: Path, name: str, most: float) -> None:
    with started(str(path)) as address:
        page.goto(address)
        page.wait_for_selector('body[data-busy="0"] #plot[data-state=ready]')
        times = {
            "turn": [page.evaluate(CHANGE, ["rotate", 15 * step]) for step in range(1, 6)],
            "leave a point out": [],
        }
        for step in range(1, 6):
            page.select_option("#point", index=4 * step)
            times["leave a point out"].append(page.evaluate(CHANGE, ["point-out", ""]))
        for change, field in (("test the dimensions", "dimensions"), ("regions", "regions"), ("segments", "segments")):
            times[change] = [page.evaluate(CHANGE, [field, True])]
            page.evaluate(CHANGE, [field, False])
        for change, own in times.items():
            row(f"{name}: {change}", duration(max(own)), f"≤ {duration(most)}" + ", MISSED" * (max(own) > most))


def main(folder: Path) -> None:
    labelled_table().to_csv(table := folder / "table.csv")
    data.survey(5_000, [4] * 30).to_csv(survey := folder / "survey.csv", index=False)
    pandas = seconds(partial(subprocess.run, [sys.executable, "-c", "import pandas"], check=True))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = partial(browser.new_page, viewport={"width": 1440, "height": 900})
        header("Starting", "chimap", "import pandas", "Cost")
        ready = statistics.median(until_served() for _ in range(5))
        row("until the page is served", duration(ready), duration(pandas), against(ready / pandas, 3, at_most=True))
        mapped = statistics.median(until_mapped(tab(), table) for _ in range(3))
        row("until a file's map is drawn", duration(mapped), duration(pandas), f"{mapped / pandas:.1f}×")
        header("Redrawing", "Slowest", "Target")
        redraws(tab(), table, "table 25 × 30", 0.5)
        redraws(tab(), survey, "survey 5,000 × 30", 1.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

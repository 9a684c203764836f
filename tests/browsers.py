"""Chromium through Playwright, and Firefox through WebDriver BiDi, with what the page's map shows."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import combinations, count

import pytest
from websockets.sync.client import connect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
_OFFLINE = {"network.proxy.type": 1, "network.dns.disabled": True, "network.captive-portal-service.enabled": False}
STATE = """async () => {
    const plot = document.getElementById("plot"), pause = () => new Promise((done) => setTimeout(done, 30));
    do await pause(); while (plot.dataset.state !== "ready");
    const all = (selector) => [...plot.querySelectorAll(selector)], corner = plot.getBoundingClientRect();
    const points = map.points.filter((point) => point.label !== undefined), { left, top, width, height } = map.frame;
    return {
        unit: map.unit,
        axes: all(".axis").map((own) => own.textContent),
        xy: points.map(({ x, y }) => [x, y]),
        pixels: points.map(({ x, y }) => map.onScreen(x, y)).map(([x, y]) => [corner.left + x, corner.top + y]),
        frame: [corner.left + left, corner.top + top, corner.left + left + width, corner.top + top + height],
        found: all(".found").length,
        texts: all(".label").map((own) => own.textContent),
        boxes: all(".label").map((own) => {
            const x = corner.left + +own.getAttribute("x"), y = corner.top + +own.getAttribute("y");
            return [x, y - 0.75 * own.getAttribute("font-size"), x + own.getComputedTextLength(), y + 2];
        }),
    };
}"""


def program(name):
    if (path := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CHIMAP_REQUIRE_BROWSER") else pytest.skip)(f"{name} is not installed")
    return path


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def at_rest(page):
    """The state of the map, whose labels must lie inside the frame and clear of each other."""
    state = page.evaluate(STATE)
    left, top, right, bottom = state["frame"]
    assert not any(overlap(a, b) for a, b in combinations(state["boxes"], 2))
    assert all(left <= x0 and top <= y0 and x1 <= right and y1 <= bottom for x0, y0, x1, y1 in state["boxes"])
    return state


class FirefoxPage:
    """The few members of Playwright's page that the tests of both browsers use."""

    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def evaluate(self, function):
        script = f"Promise.resolve(({function})()).then((value) => JSON.stringify(value ?? null))"
        answer = self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        return json.loads(answer["result"]["value"])

    def click(self, selector):
        x, y = self.evaluate(
            f"() => (({{x, y}}) => [x, y])(document.querySelector('{selector}').getBoundingClientRect())"
        )
        self.drag((x + 8, y + 8))

    def drag(self, *places):
        first, *later = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in places)
        steps = [first, {"type": "pointerDown", "button": 0}, *later, {"type": "pointerUp", "button": 0}]
        self.send(
            "input.performActions", context=self.context, actions=[{"type": "pointer", "id": "m", "actions": steps}]
        )


@contextmanager
def firefox(folder):
    (folder / "user.js").write_text("".join(f"user_pref({json.dumps(own)[1:-1]});\n" for own in _OFFLINE.items()))
    command = [program("firefox-esr"), "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield FirefoxPage(socket)
        finally:
            process.kill()


def drag(page, start, end):
    if isinstance(page, FirefoxPage):
        return page.drag(start, end)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    return page.mouse.up()

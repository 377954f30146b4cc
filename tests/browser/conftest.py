"""Exports played in browsers. `.ci/browser` sets those up, and `pytest -m browser` runs these."""

import base64
import io
import json
import os
import textwrap
from contextlib import ExitStack, redirect_stdout
from functools import cached_property
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from stunecs.tools.export.web import export_web

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks.chromium import RUNTIME, chromium, serving
    from tests.browser.firefox import launched

PATIENCE = 120_000  # milliseconds: the machine may be busy
SCREEN = "[*world.camera.screen]"
EVALUATE = """(source) => {
  if (document.body.dataset.state === "failed") throw new Error(document.body.innerText);
  const { pyodide, program } = stunecs;
  const globals = pyodide.toPy({ program });
  pyodide.runPython("import json; from stunecs import *; game = program.game", { globals });
  pyodide.runPython("world = game.world", { globals });
  return pyodide.runPython(source, { globals });
}"""
# A frame's pixels can be read only until it is shown, so this follows the game's own callback.
PIXELS = """() => new Promise((resolve) => {
  const read = () => resolve(document.getElementById("canvas").toDataURL());
  globalThis.showFrame ? read(showFrame(0)) : requestAnimationFrame(read);
})"""
CANVAS_IS = "([width, height]) => canvas.width === width && canvas.height === height"
TO_THE_STAR = """[
    [*(star - position - velocity * 0.3)]
    for _, (_, position, velocity) in world.query(Trail, Position, Velocity)
    for _, (_, star) in world.query(__import__("__main__").Star, Position)
]"""
OWN_CLOCK = """() => new Promise((resolve) => {
  let [next, time] = [null, performance.now()];
  globalThis.requestAnimationFrame = (callback) => resolve(void (next = callback));
  globalThis.showFrame = (milliseconds) => next((time = Math.max(time, 1e9) + milliseconds));
})"""
# A slow frame drops steps, so this counts those that were taken. It gives up on a game that waits.
PLAY = """(goal) => {
  const left = () => goal - stunecs.program.game.timestep.steps;
  for (let frames = 0; frames < 200 && left() > 0; frames++) showFrame((left() * 1000) / 60);
}"""


class Fingers:
    """Real touch events in Chromium. Places are CSS pixels, and each finger has a number."""

    def __init__(self, page):
        self._devtools, self._points = page.context.new_cdp_session(page), {}

    def _send(self, kind, points):
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [*points]})

    def down(self, finger, x, y):
        self._points[finger] = {"id": finger, "x": x, "y": y}
        self._send("touchStart", self._points.values())

    def move(self, finger, x, y):
        self._points[finger].update(x=x, y=y)
        self._send("touchMove", self._points.values())

    def up(self, finger):
        self._send("touchEnd", [self._points.pop(finger)])

    def tap(self, x, y):
        self.down(finger := max(self._points, default=0) + 1, x, y)
        self.up(finger)


class Visitor:
    """Someone at a game's page, who can also look into its Python."""

    def __init__(self, page, address):
        self.page, self.keyboard, self.mouse = page, page.keyboard, page.mouse
        self.complaints, self.requests = [], []
        if hasattr(page, "set_default_timeout"):
            page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._hear)
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(address)
        self.wait()

    def _hear(self, message):
        if message.type in ("warning", "error") and "GPU stall" not in message.text:
            self.complaints.append(message.text)

    @cached_property
    def fingers(self):
        return Fingers(self.page)

    def on_page(self, point):
        """A point in screen units from the middle, in CSS pixels from the page's corner."""
        box, (width, height) = self.page.locator("#canvas").bounding_box(), self.ask(SCREEN)
        unit = min(box["width"] / width, box["height"] / height)
        x, y = box["width"] / 2 + point[0] * unit, box["height"] / 2 - point[1] * unit
        return box["x"] + x, box["y"] + y

    def wait(self, state=""):
        self.page.wait_for_selector(f"body[data-state={state}]" if state else "body[data-state]")

    def another_tab(self, before=None):
        page = self.page.context.new_page()
        if before:
            before(page)
        return Visitor(page, self.page.url)

    def reload(self):
        self.page.reload()
        self.wait()

    def try_again(self):
        """With the keyboard."""
        with self.page.expect_navigation():
            self.keyboard.press("Enter")
        self.wait()

    def stop_the_clock(self):
        """From now on, frames come only from `play`."""
        assert self.page.evaluate("document.body.dataset.state") == "playing", self.message
        self.page.evaluate(OWN_CLOCK)

    def start_afresh(self):
        """Stops the clock and builds the game anew, so that no real time has had a part in it."""
        self.stop_the_clock()
        self.do("game._restart()")

    def play(self, steps):
        self.page.evaluate(PLAY, self.ask("game.timestep.steps") + steps)

    def way_to_the_star(self):
        """Where to steer the starter's drone, or None once the round is over."""
        return next(iter(self.ask(TO_THE_STAR)), None)

    @property
    def message(self):
        return self.page.inner_text("#cover")

    def do(self, statements):
        self.page.evaluate(EVALUATE, statements + "\nNone")

    def ask(self, expression):
        return json.loads(self.page.evaluate(EVALUATE, f"json.dumps({expression})"))

    def until(self, expression):
        source = f"bool({expression})"
        self.page.wait_for_function(EVALUATE, arg=source, polling=50)

    def frames(self, count=3):
        for _ in range(count):
            self.page.evaluate("new Promise(requestAnimationFrame)")

    def wait_for_a_step(self):
        """So that the game sees the events so far apart from the next."""
        self.until(f"game.timestep.steps > {self.ask('game.timestep.steps')}")

    def click_tool(self, selector):
        """The tools hide soon after the mouse has last moved, unless it has come to rest on one."""
        tool = self.page.locator(selector)
        box = tool.bounding_box()
        while not tool.evaluate("(tool) => tool.matches(':hover')"):
            for share in (0.4, 0.5):
                self.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] * share)
        tool.click()

    def pixels(self, size=None):
        """Of the next frame, or of the next that has this `size`."""
        if size:
            self.page.wait_for_function(CANVAS_IS, arg=[*size])
        data = base64.b64decode(self.page.evaluate(PIXELS).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)

    def put(self, name, data):
        self.do(f"open({name!r}, 'wb').write(bytes.fromhex({data.hex()!r}))")

    def take(self, name):
        return bytes.fromhex(self.ask(f"open({name!r}, 'rb').read().hex()"))


def started(launch):
    """A browser that is not installed skips its tests, but fails them in CI."""
    with ExitStack() as stack:
        try:
            yield stack.enter_context(launch)
        except ModuleNotFoundError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="package")
def browser():
    yield from started(chromium())


@pytest.fixture(scope="package")
def running_firefox(tmp_path_factory, display):
    yield from started(launched(tmp_path_factory.mktemp("firefox"), display))


@pytest.fixture
def firefox(running_firefox):
    """For `visit(game, context=firefox)`, or `firefox.new_page()`."""
    yield running_firefox
    for page in [*running_firefox.pages]:
        page.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serving(folder := tmp_path_factory.mktemp("sites")) as address:
        yield folder, address


def new_profile(browser, **options):
    context = browser.new_context(viewport={"width": 960, "height": 600}, **options)
    context.set_default_timeout(PATIENCE)
    return context


@pytest.fixture(scope="package")
def profile(browser):
    """One for all, so that only the first page compiles Python's modules."""
    return new_profile(browser)


@pytest.fixture(scope="package")
def phones_profile(browser):
    return new_profile(browser, has_touch=True)


@pytest.fixture
def visit(profile, phones_profile, server, tmp_path):
    """`visit(game)` exports and opens a bundled game, a path, or the source of a script.

    `phone` is the size of a touch screen in CSS pixels.
    """

    def open_page(game, before=None, runtime=RUNTIME, address="", context=profile, phone=None):
        address = tmp_path.name + address
        if "\n" in str(game):
            (script := tmp_path / f"{tmp_path.name}.py").write_text(textwrap.dedent(game), "utf-8")
            game = script
        with redirect_stdout(io.StringIO()):
            export_web(str(game), server[0] / address, runtime)
        context = phones_profile if phone else context
        page = context.new_page()
        if phone:
            page.set_viewport_size({"width": phone[0], "height": phone[1]})
            touch = {"enabled": True, "maxTouchPoints": 5}
            context.new_cdp_session(page).send("Emulation.setTouchEmulationEnabled", touch)
        if before:
            before(page)
        return Visitor(page, f"{server[1]}/{address}/")

    yield open_page
    for page in [*profile.pages, *phones_profile.pages]:
        page.close()

"""Exports played in Chromium. `.ci/browser` sets it up, and `pytest -m browser` runs these."""

import base64
import io
import json
import os
import textwrap
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from stunecs.tools.export.web import export_web

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks.chromium import RUNTIME, chromium, serving

PATIENCE = 120_000  # milliseconds: the machine may be busy
EVALUATE = """(source) => {
  if (document.body.dataset.state === "failed") throw new Error(document.body.innerText);
  const { pyodide, program } = stunecs;
  const globals = pyodide.toPy({ program });
  pyodide.runPython("import json; from stunecs import *; game = program.game", { globals });
  pyodide.runPython("world = game.world", { globals });
  return pyodide.runPython(source, { globals });
}"""
# A frame's pixels can be read only until it is shown, so this follows the game's own callback.
PIXELS = """() => new Promise((resolve) =>
  requestAnimationFrame(() => resolve(document.getElementById("canvas").toDataURL())))"""


class Visitor:
    """Someone at a game's page, who can also look into its Python."""

    def __init__(self, page, address):
        self.page, self.keyboard, self.mouse = page, page.keyboard, page.mouse
        self.complaints, self.requests = [], []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", self._hear)
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(address)
        self.wait()

    def _hear(self, message):
        if message.type in ("warning", "error") and "GPU stall" not in message.text:
            self.complaints.append(message.text)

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

    def pixels(self):
        data = base64.b64decode(self.page.evaluate(PIXELS).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), int)

    def put(self, name, data):
        self.do(f"open({name!r}, 'wb').write(bytes.fromhex({data.hex()!r}))")

    def take(self, name):
        return bytes.fromhex(self.ask(f"open({name!r}, 'rb').read().hex()"))


@pytest.fixture(scope="package")
def browser():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(chromium())
        except ModuleNotFoundError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serving(folder := tmp_path_factory.mktemp("sites")) as address:
        yield folder, address


@pytest.fixture(scope="package")
def profile(browser):
    """One for all, so that only the first page compiles Python's modules."""
    return browser.new_context(viewport={"width": 960, "height": 600}, has_touch=True)


@pytest.fixture
def visit(profile, server, tmp_path):
    """`visit(game)` exports and opens a bundled game, a path, or the source of a script."""

    def open_page(game, before=None, runtime=RUNTIME, address="", context=profile):
        address = tmp_path.name + address
        if "\n" in str(game):
            (script := tmp_path / f"{tmp_path.name}.py").write_text(textwrap.dedent(game), "utf-8")
            game = script
        with redirect_stdout(io.StringIO()):
            export_web(str(game), server[0] / address, runtime)
        page = context.new_page()
        if before:
            before(page)
        return Visitor(page, f"{server[1]}/{address}/")

    yield open_page
    for page in profile.pages:
        page.close()

"""Drives an ordinary Firefox through WebDriver BiDi, since Playwright needs a build of its own.

A `Page` has those methods of Playwright's that the tests use, so one test serves both browsers.
"""

import base64
import itertools
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 120  # seconds
PREFERENCES = {
    "app.update.auto": False,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "toolkit.telemetry.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # with no proxy either, nothing reaches the network
    "network.proxy.type": 0,
    "webgl.force-enabled": True,  # on Mesa's software OpenGL
}
KEYS = {
    "Space": " ",
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
EVALUATE = """(async () => {
  const found = (0, eval)(%s);
  return JSON.stringify(await (typeof found === "function" ? found(%s) : found)) ?? "null";
})()"""
MIDDLE = """(selector) => {
  const box = document.querySelector(selector).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""


@contextmanager
def launched(profile, display):
    """With a fresh `profile` folder. Raises `ModuleNotFoundError` if something is not installed."""
    from websockets.sync.client import connect

    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        raise ModuleNotFoundError("Firefox is missing: run .ci/browser")
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    environment = {**os.environ, "DISPLAY": display, "HOME": str(profile)}
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **output) as process:
        try:
            note = profile / "WebDriverBiDiServer.json"
            port = json.loads(until(lambda: note.exists() and note.read_text()))["ws_port"]
            address = f"ws://127.0.0.1:{port}/session"
            with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def until(question):
    deadline = time.monotonic() + PATIENCE
    while not (answer := question()):
        assert time.monotonic() < deadline, "Firefox has not got there in time"
        time.sleep(0.05)
    return answer


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, itertools.count()
        self.pages = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if message.get("method") == "log.entryAdded" and message["params"]["level"] == "error":
                for page in self.pages:
                    page.on_error(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def new_page(self):
        self.pages.append(Page(self, self.send("browsingContext.create", type="tab")["context"]))
        self.pages[-1].set_viewport_size({"width": 960, "height": 600})
        return self.pages[-1]


class Page:
    """A tab, or a frame in one."""

    def __init__(self, firefox, name):
        self.context, self._name = firefox, name
        self.keyboard, self.mouse = Keyboard(self), Mouse(self)
        self.on_error = lambda text: None

    def send(self, method, **params):
        return self.context.send(method, context=self._name, **params)

    def on(self, event, listener):
        """Only "pageerror" is heard, and it includes what `console.error` prints."""
        if event == "pageerror":
            self.on_error = listener

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", viewport=size)

    def goto(self, url):
        self.send("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self.send("browsingContext.reload", wait="complete")

    def close(self):
        self.context.pages.remove(self)
        self.send("browsingContext.close")

    def screenshot(self):
        return base64.b64decode(self.send("browsingContext.captureScreenshot")["data"])

    @property
    def child_frames(self):
        [tree] = self.context.send("browsingContext.getTree", root=self._name)["contexts"]
        return [Page(self.context, child["context"]) for child in tree["children"]]

    @property
    def url(self):
        return self.evaluate("location.href")

    def evaluate(self, source, arg=None):
        expression = EVALUATE % (json.dumps(source), json.dumps(arg))
        target = {"context": self._name}
        answer = self.context.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for_function(self, source, arg=None, polling=None):
        until(lambda: self.evaluate(source, arg))

    def wait_for_selector(self, selector):
        self.wait_for_function("(css) => document.querySelector(css)?.checkVisibility()", selector)

    def inner_text(self, selector):
        return self.evaluate("(css) => document.querySelector(css).innerText", selector)

    def click(self, selector):
        self.wait_for_selector(selector)
        self.mouse.click(*self.evaluate(MIDDLE, selector))


class Keyboard:
    def __init__(self, page):
        self._page = page

    def _act(self, *steps):
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind, key in steps]
        source = {"type": "key", "id": "keyboard", "actions": actions}
        self._page.send("input.performActions", actions=[source])

    def down(self, key):
        self._act(("keyDown", key))

    def up(self, key):
        self._act(("keyUp", key))

    def press(self, chord):
        """One key, or several together, such as "Control+a"."""
        keys = chord.split("+")
        self._act(*[("keyDown", key) for key in keys], *[("keyUp", key) for key in keys[::-1]])

    def type(self, text):
        self._act(*[(kind, letter) for letter in text for kind in ("keyDown", "keyUp")])


class Mouse:
    def __init__(self, page):
        self._page = page

    def click(self, x, y):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)}, *presses]
        source = {"type": "pointer", "id": "mouse", "actions": actions}
        self._page.send("input.performActions", actions=[source])

"""A page whose files, server or browser let it down says so, or goes on."""

import re
import shutil
from pathlib import Path

import pytest
import soundfile

pytestmark = pytest.mark.browser

GAME = """
from stunecs import *

def build():
    world = World()
    world.spawn(Style(words={"Play again": "Noch einmal"}))
    world.audio.play_music("drift.ogg")
    return world
"""
THEME = Path(__file__).parents[2] / "games/sounds/drift.ogg"
WEB_PAGE = b"<!doctype html><title>Not here</title>"
FAULTS = {
    "missing": lambda route, data: route.fulfill(status=404),
    "unreachable": lambda route, data: route.abort(),
    "a web page": lambda route, data: route.fulfill(body=WEB_PAGE, content_type="text/html"),
    "cut": lambda route, data: route.fulfill(
        body=data[: len(data) // 2], content_type="text/javascript"
    ),
    "empty": lambda route, data: route.fulfill(body=b"", content_type="text/javascript"),
}
BROKEN = {
    "pyodide.asm.wasm.deflate": "cut",
    "pyodide-lock.json": "a web page",
    "pyodide.mjs": "empty",
    "pyodide.asm.mjs": "cut",
    "game.zip": "unreachable",
    "sitecustomize.py": "missing",
    "main.js": "empty",
    "audio.js": "cut",
    "page.css": "missing",
}
# As on a site without HTTPS.
NO_HASHES = "Object.defineProperty(Crypto.prototype, 'subtle', { value: undefined })"
NO_MEMORY = """
const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = (code, imports) =>
  imports?.env ? Promise.reject(new RangeError("Out of memory")) : instantiate(code, imports);
"""
HASTE = "const every = setInterval; setInterval = (work, wait) => every(work, wait / 100)"
NO_OGG = """
const decode = AudioContext.prototype.decodeAudioData;
AudioContext.prototype.decodeAudioData = async function (data) {
  if (new TextDecoder().decode(data.slice(0, 4)) === "OggS") throw null;
  return (globalThis.decoded = await decode.call(this, data));
};
"""


@pytest.fixture
def game(tmp_path):
    shutil.copy(THEME, tmp_path)
    return GAME


def test_a_bad_file_is_named_and_another_try_goes_on(visit, game, server, tmp_path):
    visitor = visit(game, lambda page: page.add_init_script(NO_MEMORY))
    assert "Out of memory" in visitor.message
    site = server[0] / tmp_path.name

    def assert_is_named(name, fault):
        data = next(site.glob(f"*/{name}")).read_bytes()
        visitor.page.route(f"**/{name}", lambda route: FAULTS[fault](route, data))
        visitor.try_again()
        assert re.search(rf"(?s)/{name} (is|gives|cannot).*Try again", visitor.message), fault
        visitor.page.unroute_all()

    visitor = visitor.another_tab(lambda page: page.route("**/main.js", lambda r: r.abort()))
    visitor.page.unroute_all()
    for name, fault in BROKEN.items():
        assert_is_named(name, fault)
    visitor.page.add_init_script(NO_HASHES)
    for name in ("pyodide.asm.wasm.deflate", "python_stdlib.zip"):
        assert_is_named(name, "cut")

    held = []
    visitor.page.add_init_script(HASTE)
    visitor.page.route("**/game.zip", lambda route: held.append(route))
    visitor.page.reload()
    # While other files are still coming, the message comes and goes.
    visitor.page.locator("#details", has_text=re.compile(r"^\S*game\.zip$")).wait_for()
    assert "Still waiting" in visitor.message
    assert visitor.page.is_visible("text=Try again")
    visitor.page.unroute_all(behavior="ignoreErrors")
    visitor.reload()
    visitor.until("world.time > 0")


def test_a_game_plays_despite_an_odd_server_and_browser_and_ends_for_the_keyboard(visit, game):
    def prepare(page):
        page.add_init_script(NO_OGG)
        page.route(  # as nginx does
            "**/*.mjs",
            lambda route: route.fulfill(
                response=route.fetch(), content_type="application/octet-stream"
            ),
        )

    visitor = visit(game, prepare)
    visitor.page.wait_for_function("globalThis.decoded")
    seconds = soundfile.info(THEME).duration
    assert visitor.page.evaluate("decoded.duration") == pytest.approx(seconds, abs=0.1)

    icon = "Object.assign(new Image(), { src: document.querySelector('[rel=icon]').href }).decode()"
    visitor.page.evaluate(icon)

    visitor.keyboard.down("Enter")
    visitor.do("world.quit()")
    visitor.wait("ended")
    assert "Noch einmal" in visitor.message
    visitor.page.evaluate(
        "document.getElementById('again').addEventListener('click', () => (early = 1))"
    )
    visitor.keyboard.down("Enter")  # a repeat
    visitor.keyboard.up("Enter")
    assert visitor.page.evaluate("globalThis.early") is None
    visitor.try_again()
    visitor.until("world.time > 0")

"""The playground that `.ci/manual` has built, on a server that sends no CORS headers."""

import base64
import json
import os
import random
import subprocess
import sys
import threading
import zipfile
import zlib
from pathlib import Path

import pytest

from stunecs.tools.export.web import server_for

pytestmark = pytest.mark.browser

MANUAL = Path(__file__).parents[2] / "build" / "manual"
SETTLED = ("ready", "playing", "stopped", "ended", "finished", "error", "passed", "failed")
ON_THE_MOON = """from stunecs import *

def build():
    world = World(gravity=(0, -1.62))
    ball = world.spawn(Position(0, 0), Mass(1))
    world.run(seconds=2)
    print(f"<b>{-world.get(ball, Velocity).y:.2f} m/s, évidemment</b>")
    return world
"""
SPEED = f"<b>{1.62 * 2:.2f} m/s, évidemment</b>"
# Its first turn brings the watchdog's alarm forward. The test in Firefox waits the full time.
ENDLESS = "for turn in itertools.count(): print(turn or js.sandbox.setAlarm(0.2))"
PASTE = """(text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const paste = new Event("paste", { bubbles: true });
  document.querySelector(".cm-content").dispatchEvent(Object.assign(paste, { clipboardData }));
}"""
# Each way to the site's data, or out of the frame. One that throws no error is open.
PROBES = """(async (address) => {
  const ways = {
    local: () => localStorage.getItem("secret"),
    cookie: () => document.cookie,
    database: () => indexedDB.open("secret"),
    caches: () => caches.keys(),
    files: () => navigator.storage.getDirectory(),
    parent: () => parent.localStorage.getItem("secret"),
    editor: () => parent.document.body.innerText,
    leaving: () => { top.location = address; },
    window: () => open(address).closed,
    request: () => {
      const request = new XMLHttpRequest();
      request.open("GET", address, false);
      request.send();
    },
    module: () => import(address),
    picture: () => Object.assign(new Image(), { src: address }).decode(),
  };
  const found = [];
  for (const [name, way] of Object.entries(ways)) {
    await (async () => way())().then(() => found.push(name), () => {});
  }
  parent.postMessage({ type: "fetch", url: address }, "*", [new MessageChannel().port1]);
  sandbox.print(`origin ${origin}, ${Object.keys(ways).length} tried, open: [${found}]`, "error");
  sandbox.setState("passed");
})"""


@pytest.fixture(scope="module")
def site():
    """Its address, and a list of the paths that it has been asked for."""
    if not any(MANUAL.glob("play/*/runtime")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run .ci/browser, then .ci/manual")
    with server_for(MANUAL) as server:
        asked, serve = [], server.RequestHandlerClass
        server.RequestHandlerClass = lambda *given: asked.append(vars(serve(*given)).get("path"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.fixture
def new_profile(browser):
    contexts = []

    def new_page():
        contexts.append(browser.new_context(viewport={"width": 1200, "height": 700}))
        contexts[-1].set_default_timeout(120_000)
        return contexts[-1].new_page()

    yield new_page
    for context in contexts:
        context.close()


def fragment_of(text):
    return "#code=" + base64.urlsafe_b64encode(zlib.compress(text.encode())).decode().rstrip("=")


def settled(page):
    states = json.dumps([*SETTLED, "untested", "unloaded"])
    page.wait_for_function(f"() => {states}.includes(document.body.dataset.state)")
    return page.evaluate("document.body.dataset.state")


def press(page, button):
    """The state that follows, and the output."""
    page.evaluate("delete document.body.dataset.state")
    page.click(button)
    return settled(page), page.inner_text("#output")


def write(page, text):
    page.click(".cm-content")
    page.keyboard.press("Control+a")
    page.evaluate(PASTE, text)


def run(page, text, button="#run"):
    write(page, text)
    return press(page, button)


def text_in(page):
    return "\n".join(page.locator(".cm-line").all_text_contents())


def marked(page):
    page.wait_for_selector(".cm-lintRange-error")
    return page.evaluate("document.querySelector('.cm-line:has(.cm-lintRange-error)').innerText")


def downloaded(page, folder):
    assert press(page, "#stop")[0] == "stopped"
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def played(path, seconds=1):
    command = [sys.executable, "-Xutf8", "-m", "stunecs", "play", path, "--headless"]
    command.append(f"--seconds={seconds}")
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def choose(page, example):
    page.evaluate("delete document.body.dataset.state")
    page.select_option("#programs", f"example={example}")
    return settled(page)


def test_an_example_is_edited_run_tested_shared_and_downloaded(site, new_profile, tmp_path):
    page = new_profile()
    page.goto(f"{site[0]}/forces.html")
    page.click("text=Open in the playground")
    assert settled(page) == "playing"
    assert 'air.name = "air"' in text_in(page)
    assert "Stopped after" in played(downloaded(page, tmp_path))
    loaded = len(site[1])

    state, output = run(page, ON_THE_MOON.replace("Mass(1)", "Mass(-1)"))
    assert (state, marked(page).strip()) == (
        "error",
        "ball = world.spawn(Position(0, 0), Mass(-1))",
    )
    assert '"program.py", line 5' in output
    assert run(page, "a = 1\nb = (\n")[0] == "error"
    assert marked(page) == "b = ("

    tests = "def test_it(world):\n    assert world.gravity.y == -9.8\n"
    assert run(page, tests)[0] == "passed"
    state, output = run(page, tests + "def test_no():\n    assert 1 + 1 == 3\n", "#test")
    assert (state, marked(page).strip()) == ("failed", "assert 1 + 1 == 3")
    assert "1 failed, 1 passed" in output

    state, output = run(page, f"import itertools, js\n{ENDLESS}\n")
    assert (state, marked(page)) == ("error", ENDLESS)
    assert "EndlessLoop" in output
    assert len(output) < 50_000

    assert choose(page, "spring") == "playing"
    zipfile.ZipFile(downloaded(page, tmp_path)).extractall(tmp_path / "lesson")
    assert "stunecs.games" not in (tmp_path / "lesson/program.py").read_text("utf-8")
    assert "Outcome: period 6.28" in played(tmp_path / "lesson/program.py", seconds=10)
    assert choose(page, "levels-2") == "playing"
    zipfile.ZipFile(downloaded(page, tmp_path)).extractall(tmp_path / "unpacked")
    assert "Stopped after" in played(tmp_path / "unpacked" / "program.py")

    assert run(page, ON_THE_MOON) == ("playing", SPEED + "\n")
    assert len(site[1]) == loaded, "Python is loaded once"
    assert (path := downloaded(page, tmp_path)).read_text("utf-8") == ON_THE_MOON
    assert played(path).startswith(SPEED)
    page.click("#share")
    page.wait_for_selector("#sharing[open]")
    link = page.input_value("#link")

    page.reload()
    page.wait_for_selector(".cm-line >> text=1.62")
    assert text_in(page) == ON_THE_MOON
    page.click("#revert")
    assert "1.62" not in text_in(page)
    page.close()

    friend = new_profile()
    friend.goto(link)
    assert (settled(friend), friend.inner_text("#output")) == ("ready", "")
    assert text_in(friend) == ON_THE_MOON
    assert press(friend, "#run") == ("playing", SPEED + "\n")


def test_a_links_program_cannot_reach_the_site(site, new_profile):
    page = new_profile()
    page.goto(f"{site[0]}/playground/{fragment_of(prober(site))}")
    assert settled(page) == "ready"
    assert_the_sandbox_holds(page, site)
    write(page, f"import js\njs.location.href = '{site[0]}/probe.png'")
    page.click("#run")
    page.wait_for_selector("body[data-state=error]")
    assert "/probe.png" not in site[1]


def prober(site):
    return f"import js\njs.eval({PROBES!r})({site[0] + '/probe.png'!r})\n"


def assert_the_sandbox_holds(page, site):
    page.evaluate("localStorage.secret = document.cookie = 'secret'")
    page.click("#run")
    page.wait_for_selector("body[data-state=passed]")
    assert page.inner_text("#output") == "origin null, 12 tried, open: []"
    assert "/probe.png" not in site[1]


def test_a_link_that_is_damaged_or_too_long_is_refused(site, new_profile):
    page = new_profile()
    page.route("**/runtime/*", lambda route: route.abort())  # nothing here needs Python
    for fragment, words in {
        fragment_of(ON_THE_MOON)[:-12]: "cut short",
        fragment_of("#" * 500_001): "more than the playground allows",
        "#code=%%%": "damaged",
        "#example=constructor": "names no example",
    }.items():
        page.goto(f"{site[0]}/playground/{fragment}")
        page.wait_for_selector(f"#notice >> text={words}")
        assert text_in(page) == ""
    write(page, f"# {random.Random(0).randbytes(30_000).hex()}")
    page.click("#share")
    page.wait_for_selector("#notice >> text=too long for a link")
    assert press(page, "#run")[0] == "unloaded"


def test_firefox_runs_a_link_in_the_sandbox_and_outlives_an_endless_loop(site, firefox):
    page = firefox.new_page()
    page.goto(f"{site[0]}/playground/{fragment_of(ON_THE_MOON)}")
    assert settled(page) == "ready"
    assert press(page, "#run") == ("playing", SPEED + "\n")
    assert press(page, "#stop")[0] == "stopped"
    page.click(".cm-content")
    page.keyboard.press("Control+a")
    page.keyboard.type("while True: pass")
    state, output = press(page, "#run")
    assert (state, marked(page)) == ("error", "while True: pass")
    assert "after 10 seconds" in output
    write(page, prober(site))
    assert_the_sandbox_holds(page, site)

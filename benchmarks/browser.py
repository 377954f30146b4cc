"""Exported games in Chromium, beside bare Pyodide with NumPy. Run `.ci/browser` first."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

from stunecs.testing import hold
from stunecs.tools import catalogue
from stunecs.tools.export.files import files_of
from stunecs.tools.export.game import Game
from stunecs.tools.export.web import export_web
from stunecs.view.painters import paint

from .chromium import RUNTIME, chromium, serving
from .harness import Limit, Row
from .painting import HELD, keys

SIZE = 960, 600
BARE = """<script type="module">
import { loadPyodide } from "./pyodide.mjs";
const pyodide = await loadPyodide({ packages: [new URL("%s", location).href] });
pyodide.runPython("import numpy");
performance.mark("first frame");
</script>"""
# The benchmark calls for each frame itself, so that every one is a sixtieth of a second.
OWN_CLOCK = "globalThis.requestAnimationFrame = (loop) => (globalThis.loop = loop)"
BURST = 30
SLOWER = 4
CROWDS = "flock", "galaxy", "gas", "water"
"""The games with over 500 bodies."""
FRAMES = """(count) => Array.from({ length: count }, () => {
  const began = performance.now();
  loop((globalThis.now = (globalThis.now ?? began) + 1000 / 60));
  const taken = performance.now() - began;
  const gl = document.getElementById("canvas").getContext("webgl2");
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));  // waits for the GPU
  return taken;
})"""
WITHOUT_WEBGL = """() => stunecs.pyodide.runPython(
  "program.game._gpu.draw = lambda canvas: list(canvas.runs())",
  { globals: stunecs.pyodide.toPy({ program: stunecs.program }) })"""
DOWNLOADED = """["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
  .reduce((sum, entry) => sum + entry.encodedBodySize, 0)"""

_open: list[Callable[[str], Any]] = []
_latest: dict[str, float] = {}


@contextmanager
def visits() -> Iterator[Callable[[str], Any]]:
    """Opens a site with empty caches. The sides of a row share one browser."""
    if _open:
        yield _open[0]
        return
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address = stack.enter_context(serving(folder))
        with redirect_stdout(io.StringIO()):
            export_web("platformer", folder / "stunecs", RUNTIME)
        # Bare Pyodide gets the same NumPy, without its tests.
        shutil.copytree(RUNTIME, folder / "bare")
        [numpy] = folder.glob("stunecs/runtime/numpy-*")
        shutil.copy(numpy, folder / "bare" / f"{numpy.stem}.whl")
        (folder / "bare/index.html").write_text(BARE % f"{numpy.stem}.whl")

        def visit(site: str) -> Any:
            if site.startswith("games/") and not (folder / site).exists():
                with redirect_stdout(io.StringIO()):
                    export_web(site.removeprefix("games/"), folder / site, RUNTIME)
            page = browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]})
            page.add_init_script(OWN_CLOCK)
            page.goto(f"{address}/{site}/")
            marked(page, "first frame")
            return page

        _open.append(visit)
        stack.callback(_open.clear)
        yield visit


def marked(page: Any, name: str) -> float:
    mark = f"performance.getEntriesByName({name!r})[0]?.startTime"
    return float(page.wait_for_function(mark, polling=250, timeout=120_000).json_value())


def first_visit(site: str) -> Iterator[Callable[[], float]]:
    def call() -> float:
        with closing(visit(site)) as page:
            _latest[site] = marked(page, "first frame")
        return _latest[site]

    with visits() as visit:
        yield call


def lateness() -> Iterator[Callable[[], float]]:
    with visits():
        yield lambda: _latest["stunecs"] - _latest["bare"]


def second_visit() -> Iterator[Callable[[], float]]:
    def call() -> float:
        page.reload()
        marked(page, "bytecode kept")
        return marked(page, "first frame")

    with visits() as visit:
        marked(page := visit("stunecs"), "bytecode kept")
        yield call


def download(site: str) -> Iterator[Callable[[], float]]:
    game = Game.find("platformer")
    assets = sum(path.stat().st_size for path in files_of(game)[len(game.modules) :])
    with visits() as visit, closing(visit(site)) as page:
        yield lambda: (page.evaluate(DOWNLOADED) - assets * (site == "stunecs")) / 1e6


def frame_in_page(draws: bool) -> Iterator[Callable[[], float]]:
    with visits() as visit:
        page = visit("stunecs")
        if not draws:
            page.evaluate(WITHOUT_WEBGL)
        for key in ("Enter", "ArrowRight"):
            page.keyboard.down(key)
            page.evaluate(FRAMES, 60)
        # A burst at a time, or the driver's processes would compete with each frame.
        yield (taken for _ in count() for taken in page.evaluate(FRAMES, BURST)).__next__


def slowed(name: str) -> Iterator[Callable[[], float]]:
    """The mean step and painting of a game in play, on a CPU as slow as a cheap phone's."""

    def call() -> float:
        with closing(visit(f"games/{name}")) as page:
            page.evaluate(WITHOUT_WEBGL)
            _play(page, presses := keys(), 6)  # while the browser compiles what is hot
            session = page.context.new_cdp_session(page)
            session.send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
            return fmean(_play(page, presses, 9))

    with visits() as visit:
        yield call


def _play(page: Any, presses: Iterator[str], times: int) -> list[float]:
    taken = []
    for key in islice(presses, times):
        key = key.title() if key in ("enter", "space") else f"Arrow{key.title()}"
        page.keyboard.down(key)
        taken += page.evaluate(FRAMES, HELD)
        page.keyboard.up(key)
    return taken


def frame_natively() -> Iterator[Callable[[], float]]:
    def call() -> float:
        began = perf_counter()
        world.run(seconds=1 / 60)
        list(paint(world, SIZE).runs())
        return 1000 * (perf_counter() - began)

    with catalogue.builder("platformer")() as world:
        hold(world, "enter", seconds=1)
        world.input.press("right")
        for _ in range(60):
            call()
        yield call


ROWS = [
    Row(
        "web-download",
        "an export from a server that compresses nothing, less the game's assets",
        {"stunecs": partial(download, "stunecs"), "bare Pyodide": partial(download, "bare")},
        [Limit("stunecs", must=15)],
        rounds=1,
        burst=1,
        unit="MB",
    ),
    Row(
        "web-start",
        "opening the page up to the platformer's first frame, or to `import numpy`",
        {
            "stunecs": partial(first_visit, "stunecs"),
            "bare Pyodide": partial(first_visit, "bare"),
            "the difference": lateness,
            "stunecs, second visit": second_visit,
        },
        [Limit("the difference", must=1_500)],
        rounds=7,
        burst=1,
        unit="ms",
    ),
    Row(
        "web-frame",
        "the platformer's input, step, sound and painting for one frame",
        {
            "stunecs": partial(frame_in_page, draws=False),
            "with WebGL's calls": partial(frame_in_page, draws=True),
            "natively": frame_natively,
        },
        [Limit("stunecs", must=8)],
        rounds=10,
        burst=BURST,
        unit="ms",
    ),
    Row(
        "web-slowed",
        f"a frame's input, step, sound and painting, with the CPU slowed {SLOWER} times",
        {name: partial(slowed, name) for name in catalogue.games() if name != "galaxy"},
        [
            Limit(name, must=None if name in CROWDS else 12, goal=6)
            for name in catalogue.games()
            if name != "galaxy"
        ],
        rounds=1,
        burst=1,
        unit="ms",
    ),
]

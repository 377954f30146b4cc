"""The `gallery` directive, with a card for each bundled game, and the exports that they link to."""

import json
import os
import re
import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from docutils import nodes
from examples import editable
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.docutils import SphinxDirective

from stunecs.tools import catalogue, cli
from stunecs.tools.export import runtime as runtimes
from stunecs.tools.launcher import PREVIEWS

_EXPERIMENT = "Experiment: "
_KEYS = "keys, a gamepad or touch"
_AIMING = "a mouse, keys, a gamepad or touch"
_NEEDS = {
    "asteroids": _KEYS,
    "billiards": _AIMING,
    "breakout": _AIMING,
    "duel": "two players, on one keyboard or two gamepads",
    "dungeon": f"{_KEYS}, and a fast device",
    "flock": "a mouse or touch, and a fast device",
    "galaxy": "only a fast device: it is for watching",
    "lander": _KEYS,
    "orbit-golf": _AIMING,
    "pinball": _KEYS,
    "platformer": _KEYS,
    "sandbox": "a mouse and keys",
    "siege": _AIMING,
    "water": "a mouse or touch, and a fast device",
}
_EXPERIMENTS_NEED = "a mouse or touch"
# For the exported page: among its buttons during play, and on its cover before and after.
_WAYS_BACK = {
    '<nav id="tools" hidden>': '<a href="{}" style="{}">&larr; Gallery</a>',
    '<main id="cover">': '<a href="{}" style="order: 1">&larr; Back to the gallery</a>',
}
_BUTTON = (
    "display: flex; align-items: center; padding: 0 10px; border: 1px solid #4a5468; "
    "border-radius: 6px; background: #232b3d; color: inherit; text-decoration: none"
)
_SETTINGS = re.compile(r'(?<=<script id="settings" type="application/json">).*?(?=</script>)')


class Gallery(SphinxDirective):
    """Its argument is `games` or `experiments`."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        cards = [
            self._card(name, summary.removeprefix(_EXPERIMENT))
            for name, summary in catalogue.games().items()
            if summary.startswith(_EXPERIMENT) == (self.arguments[0] == "experiments")
        ]
        return [nodes.container("", *cards, classes=["gallery"])]

    def _card(self, name: str, summary: str) -> nodes.Node:
        preview = Path(os.path.relpath(PREVIEWS / f"{name}.webp", self.env.srcdir))
        picture = nodes.image(uri=preview.as_posix(), alt="", loading="lazy")
        title = nodes.strong(text=name)
        link = nodes.reference("", "", picture, title, refuri=f"play/{name}/index.html")
        words = nodes.paragraph(text=summary[:1].upper() + summary[1:])
        needs = _EXPERIMENTS_NEED if self.arguments[0] == "experiments" else _NEEDS[name]
        more = nodes.paragraph("", f"Needs {needs}. ", classes=["needs"])
        if name in editable():
            more += nodes.reference("", "Edit", refuri=f"playground/index.html#example={name}")
        return nodes.container("", nodes.paragraph("", "", link), words, more)


def export_games(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    play, runtime = Path(app.outdir, "play"), app.config.gallery_runtime
    shutil.rmtree(play, ignore_errors=True)
    first, *rest = (play / name for name in catalogue.games())
    _export(first, *(["--runtime", runtime] if runtime else []))
    for folder in rest:
        _export(folder)
    if runtime:
        _share_runtime(first, rest)


def _export(folder: Path, *options: str) -> None:
    with redirect_stdout(StringIO()):  # its list of files
        if cli.main(["export", "web", folder.name, "--out", str(folder), *options]):
            raise ExtensionError(f"{folder.name} could not be exported")
    (folder / f"{folder.name}-web.zip").unlink()
    page, _ = _read(folder)
    for place, link in _WAYS_BACK.items():
        before, after = page.split(place)
        page = before + place + link.format("../../gallery.html", _BUTTON) + after
    (folder / "index.html").write_text(page, encoding="utf-8")


def _share_runtime(owner: Path, others: list[Path]) -> None:
    """Points the other pages at the owner's copy, so that a visitor downloads it once."""
    _, settings = _read(owner)
    runtime = settings["runtime"] | {"url": f"../{owner.name}/{settings['runtime']['url']}"}
    size = settings["bytes"] - (owner / settings["archive"]).stat().st_size
    for folder in others:
        page, settings = _read(folder)
        settings |= {
            "runtime": runtime,
            "bytes": size + (folder / settings["archive"]).stat().st_size,
        }
        before, after = _SETTINGS.split(page)
        (folder / "index.html").write_text(before + json.dumps(settings) + after, encoding="utf-8")


def borrowed_runtime(app: Sphinx, play: str) -> runtimes.Runtime:
    """The gallery's Pyodide, for a page from which `play` is the way to the gallery's exports."""
    if not (folder := app.config.gallery_runtime):
        return runtimes.distributed()
    copy = runtimes.copied(Path(folder))
    url = f"{play}{next(iter(catalogue.games()))}/{copy.settings['url']}"
    return copy._replace(settings=copy.settings | {"url": url}, files={})


def _read(folder: Path) -> tuple[str, dict]:
    page = (folder / "index.html").read_text(encoding="utf-8")
    (settings,) = _SETTINGS.findall(page)
    return page, json.loads(settings)


def setup(app: Sphinx) -> None:
    app.add_config_value("gallery_runtime", "", "")
    app.add_directive("gallery", Gallery)
    app.connect("build-finished", export_games)

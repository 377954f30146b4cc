"""Links each example to the playground, and builds that from docs/_playground."""

import json
import os
import re
import shutil
import subprocess
from base64 import b64encode
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any

import examples
from docutils import nodes
from gallery import borrowed_runtime
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.docutils import SphinxDirective

import stunecs.testing
from stunecs.play.exported import INDEX, key_of
from stunecs.play.storage.identity import Identity
from stunecs.tools import catalogue
from stunecs.tools.export import web
from stunecs.tools.export.framework import framework_files
from stunecs.tools.export.game import Game
from stunecs.tools.export.media import Media

SOURCES = Path(__file__).parents[1] / "_playground"
ASSETS = [path for path in sorted(SOURCES.with_name("assets").glob("*.*")) if path.suffix != ".py"]
ASSETS += sorted(catalogue.sources()["galaxy"].with_name("sounds").iterdir())
FIRST = "index-1"
"""The example that opens without a fragment."""

_PYTEST = ("pytest", "pluggy", "iniconfig", "packaging", "pygments")
_UNUSED_LEXERS = re.compile(r"pygments/lexers/(?!__init__|_mapping|python|diff)")
# Scripts come from the frame's own text and from what the editor hands it. Nothing leaves it.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'unsafe-inline'; img-src blob: data:; form-action 'none'"
)
_NO_STORAGE = "#notice, #cover-files { display: none; }"


def link_to(app: Sphinx, page: str, example: str, words: str) -> nodes.paragraph:
    address = (
        "../" * page.count("/") + "playground/index.html" + f"#example={example}" * bool(example)
    )
    link = nodes.reference("", words, refuri=address)
    return nodes.paragraph("", "", link, classes=["try-it" if example else "open-playground"])


class Playground(SphinxDirective):
    """A link to the playground."""

    def run(self) -> list[nodes.Node]:
        return [link_to(self.env.app, self.env.docname, "", "Open the playground")]


def link_examples(app: Sphinx, page: nodes.document) -> None:
    name = app.env.docname
    blocks = [one for one in page.findall(nodes.literal_block) if one.get("language") == "python"]
    found = vars(app.env).setdefault("playground_examples", {})[name] = {}
    if name == "changelog":
        return
    programs = examples.programs([block.astext() for block in blocks])
    for number, (block, program) in enumerate(zip(blocks, programs, strict=True), 1):
        if program:
            sections = [*_sections_around(block)]
            group, heading = (sections[end][0].astext() for end in (-1, 0))
            found[example := f"{name}-{number}"] = program._asdict() | {
                "group": group,
                "title": heading if len(blocks) == 1 else f"{heading} ({number} of {len(blocks)})",
                "page": f"{name}.html#{sections[0]['ids'][0]}",
            }
            link = link_to(app, name, example, "Open in the playground")
            block.parent.insert(block.parent.index(block) + 1, link)


def _sections_around(node: nodes.Node) -> Iterator[nodes.section]:
    while node := node.parent:
        if isinstance(node, nodes.section):
            yield node


def _examples(app: Sphinx) -> dict[str, Any]:
    pages = vars(app.env)["playground_examples"]
    listed = pages["index"] | pages["tutorial"]
    listed[FIRST] |= {"group": "Start", "title": "A bouncing ball"}
    for name, program in examples.editable().items():
        place = {"group": "Gallery", "title": name, "page": "gallery.html"}
        listed[name] = program._asdict() | place
    for page in sorted(pages):
        listed |= pages[page]
    return listed


def _archive(script: str) -> bytes:
    """stunecs with its test helpers, pytest, and what the examples and experiments need."""
    packages = web._PACKAGES
    code = framework_files()
    for name in _PYTEST:
        for file in distribution(name).files or ():
            is_wanted = file.suffix == ".py" and not _UNUSED_LEXERS.match(file.as_posix())
            if is_wanted or file.name.startswith("LICENSE"):
                code[file.as_posix()] = file.read_binary()
    helpers = Path(stunecs.testing.__file__).parent
    for path in [*helpers.glob("*.py"), helpers.with_name("pytest_plugin.py")]:
        code[path.relative_to(helpers.parents[1]).as_posix()] = path.read_bytes()

    places = {path: f"/tmp/program/assets/{path.name}" for path in ASSETS}
    places[SOURCES / "workbench.py"] = script
    media = Media()
    for path, place in places.items():
        media.add(path, place)
    return web._zipped(
        {f"{packages}/{file}": data for file, data in code.items()}
        | {place: path.read_bytes() for path, place in places.items()}
        | {INDEX: json.dumps(media.index).encode(), **media.converted}
    )


def _bundled(app: Sphinx, entry: str, *options: str) -> str:
    modules = Path(app.config.playground_modules)
    command = [modules / ".bin" / "esbuild", SOURCES / entry, "--bundle", "--minify", *options]
    environment = os.environ | {"NODE_PATH": str(modules)}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode or done.stderr:
        raise ExtensionError(f"esbuild on {entry}:\n{done.stderr}")
    return done.stdout


def _export_workbench(app: Sphinx, out: Path) -> tuple[str, Path]:
    """As a game. Returns its page, and the folder with the rest of it."""
    game, script = Game.find(str(SOURCES / "workbench.py")), "/game/workbench.py"
    identity = Identity("stunecs-playground", "playground")
    files = web._page(game, identity, script, _archive(script), borrowed_runtime(app, "../play/"))
    page = files.pop("index.html").decode()
    for name, data in files.items():
        (out / name).parent.mkdir(exist_ok=True)
        (out / name).write_bytes(data)
    return page, (out / name).parent


def _sandboxed(app: Sphinx, page: str, folder: Path) -> str:
    """The page with its code and style inside.

    A frame without an origin may not import modules from a host that sends no CORS headers.
    """
    code = _bundled(
        app,
        "sandbox.js",
        f"--alias:page={folder}",
        f"--banner:js=const pageUrl = new URL('{folder.name}/', document.baseURI).href;",
        "--define:import.meta.url=pageUrl",
    )
    style = (folder / "page.css").read_text("utf-8") + _NO_STORAGE
    policy = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    for pattern, text in {
        r"<title>": f"{policy}<title>",
        r'<link rel="stylesheet"[^>]*>': f"<style>{style}</style>",
        r'import\("[^"]*/main.js"\)': "importMain()",
        r"<script>": f"<script>{code}</script><script>",
    }.items():
        before, after = re.split(pattern, page)
        page = before + text + after
    return page


def _licences(modules: Path) -> str:
    """Of the packages from npm, since the bundle holds their code."""
    files = sorted([*modules.glob("*/LICENSE*"), *modules.glob("@*/*/LICENSE*")])
    return "\n\n".join(
        f"{file.parent.relative_to(modules)}\n\n{file.read_text('utf-8')}" for file in files
    )


def build_playground(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    shutil.rmtree(out := Path(app.outdir, "playground"), ignore_errors=True)
    out.mkdir()
    exported, folder = _export_workbench(app, out)
    built = {
        "first": FIRST,
        "examples": _examples(app),
        "assets": {path.name: b64encode(path.read_bytes()).decode() for path in ASSETS},
        "page": _sandboxed(app, exported, folder),
    }
    with TemporaryDirectory() as scratch:
        (data := Path(scratch, "built.json")).write_text(json.dumps(built))
        code = _bundled(app, "playground.js", f"--alias:built={data}", f"--alias:page={folder}")
    style, page = ((SOURCES / name).read_text("utf-8") for name in ("playground.css", "index.html"))
    for name, text in {
        "playground.js": code,
        "playground.css": style,
        "index.html": Template(page).substitute(version=key_of((code + style).encode())[:8]),
        "LICENSES.txt": _licences(Path(app.config.playground_modules)),
    }.items():
        (out / name).write_text(text, encoding="utf-8")


def setup(app: Sphinx) -> None:
    app.add_config_value("playground_modules", "", "")
    app.add_directive("playground", Playground)
    app.connect("doctree-read", link_examples)
    app.connect("build-finished", build_playground, priority=600)  # after the gallery

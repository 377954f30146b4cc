"""What an export packs, refuses and writes. tests/browser/ plays the result."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
import urllib.request
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from stunecs import World
from stunecs.native.platforms import BROWSER
from stunecs.tools import catalogue, cli
from stunecs.tools.export import desktop, files, folder, portability, runtime
from stunecs.tools.export.game import Game

ROOT = Path(__file__).parents[2]
PLAIN = "from stunecs import World, run\nrun(World())\n"
SOUND = ROOT / "games/_arcade/sounds/blip.wav"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text=""):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".png" and not text:
        Image.new("RGB", (2, 2)).save(path)
    elif path.suffix == ".wav" and not text:
        shutil.copy(SOUND, path)
    else:
        path.write_text(textwrap.dedent(text), "utf-8")


def contents(place="."):
    return {p.as_posix(): p.is_file() and p.read_bytes() for p in Path(place).rglob("*")}


def export(game="quest.py", *options):
    assert cli.main(["export", "web", game, "--out", "site", *options]) == 0
    page = Path("site/index.html").read_text("utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def packed(settings, under="game/"):
    with zipfile.ZipFile(f"site/{settings['archive']}") as archive:
        return {name.removeprefix(under) for name in archive.namelist() if name.startswith(under)}


@pytest.fixture
def refusal(capsys):
    """What the command says, having failed and changed nothing."""

    def attempt(game="quest.py", *options, form="web", out="site"):
        before = contents()
        assert cli.main(["export", form, game, "--out", out, *options]) == 1
        assert contents() == before
        return capsys.readouterr().err.replace(os.sep, "/")

    return attempt


@pytest.fixture
def pyodide():
    """A folder with the right names in it."""
    for name in (
        "pyodide.mjs",
        "pyodide.asm.mjs",
        "pyodide.asm.wasm",
        "python_stdlib.zip",
        "extra",
    ):
        write(f"pyodide/{name}", name)
    write("pyodide/pyodide-lock.json", '{"info": {"abi_version": "2026_0"}}')
    with zipfile.ZipFile(f"pyodide/numpy-2-cp314-cp314-{BROWSER.wheel_tag}.whl", "w") as wheel:
        wheel.writestr("numpy/__init__.py", "")
        wheel.writestr("numpy/tests/test_it.py", "")
    return Path("pyodide")


def test_only_the_games_own_files_are_packed_and_each_is_listed(capsys):
    source = """
        import rules
        from stunecs import *
        HERE = __import__("pathlib").Path(__file__).parent
        words = open("words.txt"), HERE / "maps" / "cave.tmx", f"art/{rules.hero}.png", "slot.save"
        run(World())
    """
    write("quest.py", source)
    write("rules.py", "from parts.deep import hero")
    write("parts/deep.py", "hero = 'fox'")
    write("maps/cave.tmx", '<map><tileset source="../sets/rock.tsx"/></map>')
    write("sets/rock.tsx", '<tileset><image source="rock &amp; ice.png"/></tileset>')
    wanted = ["words.txt", "art/fox.png", "sounds/é 游.wav", "sets/rock & ice.png"]
    private = "me.png todo.txt .env unused.py test_quest.py assets/.git/config dist/old.png"
    for name in [*wanted, *private.split(), "maps/unused.tmx", "levels/make.py"]:
        write(name)
    with World() as world:
        world.save("slot.save")
    wanted += ["quest.py", "rules.py", "parts/deep.py", "maps/cave.tmx", "sets/rock.tsx"]
    assert packed(export()) == set(wanted)
    assert set(re.findall(r" kB  (.*)", capsys.readouterr().out)) == set(wanted)


def test_the_zip_is_the_site_with_its_page_at_the_top():
    write("quest.py", PLAIN)
    settings = export()
    with zipfile.ZipFile("site/quest-web.zip") as archive:
        zipped = {f"site/{name}": archive.read(name) for name in archive.namelist()}
    site = {name: data for name, data in contents("site").items() if data}
    assert site.keys() - zipped.keys() == {"site/quest-web.zip", f"site/{folder.MARKER}"}
    assert zipped.items() <= site.items()
    assert "site/index.html" in zipped
    assert f"/v{runtime.PYODIDE}/" in settings["runtime"]["url"]
    framework = packed(settings, "lib/python3.14/site-packages/")
    assert {"stunecs/world.py", "stunecs/LICENSE", "esper/__init__.py"} <= framework
    assert sum(f"/{BROWSER.name}/" in name for name in framework) >= 3
    assert not [name for name in framework if re.search("/(games|tools|kernels)/", name)]


@pytest.mark.parametrize("given", ["src/quest", "src/quest/", "src/quest/__main__.py"])
def test_a_package_keeps_its_layout(given):
    write("src/quest/__init__.py")
    write("src/quest/__main__.py", "from .cave import bats\n" + PLAIN)
    write("src/quest/cave/__init__.py")
    write("src/quest/cave/bats.py", "from .. import rules\nIMAGE = 'bat'")
    for name in ("quest/rules.py", "quest/cave/bat.png", "other/__init__.py", "logo.png"):
        write(f"src/{name}")
    settings = export(given)
    names = "__init__.py __main__.py cave/__init__.py cave/bats.py cave/bat.png rules.py"
    assert packed(settings) == {f"quest/{name}" for name in names.split()}
    assert (settings["name"], settings["entry"]["module"]) == ("quest", "quest.__main__")


@pytest.mark.parametrize("name", ["my game", "über-#1 & co", "v1.2", "游戏", "random"])
def test_odd_file_names(name):
    write(f"a folder/{name}.py", PLAIN)
    assert packed(export(f"a folder/{name}.py")) == {f"{name}.py"}
    assert Path(f"site/{name}-web.zip").is_file()


@pytest.mark.parametrize("name", catalogue.sources())
def test_every_bundled_game_may_be_exported(name):
    game = Game.find(name)
    assert portability.problems_of(game) == portability.notes_on(game) == []
    assert not [path for path in files.files_of(game) if path.name.startswith("make_")]


@pytest.mark.parametrize("name", catalogue.sources())
def test_a_bundled_game_is_exported_whole(name, capsys):
    game = Game.find(name)
    homes = {module.path.parent for module in game.modules if module.has_code}
    folders = [home / kind for home in homes for kind in ("images", "sounds", "levels")]
    assert {path for one in folders for path in one.glob("*.*")} <= {*files.files_of(game)}
    assert not capsys.readouterr().err


def test_a_title_stays_text():
    title = "</title></script><b> $folder & é"
    write("quest.py", f"import stunecs as s\ns.run(s.World(), title={title!r})")
    assert export()["entry"]["title"] == title
    assert "<b>" not in Path("site/index.html").read_text("utf-8")


def test_all_that_cannot_run_is_named_by_file_and_line(refusal):
    source = """\
        import rules, pyglet.window
        from stunecs import World, run, screenshot
        import threading
        def later():
            from scipy import optimize
            threading.Thread(target=print)
            screenshot(world, "a.png")
        run(World(), on_open=later)
    """
    write("quest.py", source)
    write("rules.py", "import math\nimport importlib\nimportlib.import_module('socket')")
    assert re.findall(r"  (\S+ \S+ [\w.]+)", refusal()) == [
        "quest.py:1: imports pyglet",
        "quest.py:5: imports scipy",
        "quest.py:6: uses threading.Thread",
        "quest.py:7: calls screenshot",
        "quest.py:8: gives run",
        "rules.py:3: imports socket",
    ]


def test_what_a_game_can_do_without_is_let_through(capsys):
    source = """\
        import sys, typing
        try:
            import scipy
        except ImportError:
            scipy = None
        if typing.TYPE_CHECKING:
            import pyglet
        if sys.platform != "emscripten":
            import subprocess
        from stunecs import World, run
        run(World())
        __import__(sys.argv[1])
    """
    write("quest.py", source)
    export()
    notes = capsys.readouterr().err
    assert "quest.py:12: in a browser, what follows run() never runs" in notes
    assert "quest.py:12: a module that only this imports stays behind" in notes


@pytest.mark.parametrize(
    ("given", "sources", "message"),
    [
        ("landr", {}, "there is no game 'landr'.*lander"),
        ("gone.py", {}, "there is no file gone.py"),
        ("", {}, "has none of"),
        ("art", {"art/a.png": ""}, "art has none of art.py, __main__.py"),
        ("a.png", {"a.png": ""}, "there is no game 'a.png'"),
        ("quest.py", {"quest.py": "x = 1"}, "quest.py neither calls stunecs.run"),
        ("quest.py", {"quest.py": PLAIN + "import a", "a.py": "\ndef f(:"}, "a.py:2: "),
        ("quest.py", {"quest.py": "\0"}, "quest.py.*null bytes"),
        ("quest.py", {"quest.py": PLAIN + "from . import a"}, "quest.py:3: a relative import"),
        ("quest.py", {"quest.py": PLAIN, "assets/a.png": "no picture"}, "a.png"),
        ("quest.py", {"quest.py": PLAIN, "assets/a.wav": "no sound"}, "a.wav"),
        ("quest.py", {"quest.py": PLAIN, "assets/a.ttf": "no font"}, "a.ttf"),
        ("in/quest.py", {"in/quest.py": PLAIN + "'../a.png'", "a.png": ""}, "py:3: .*lies outside"),
    ],
)
def test_a_game_that_cannot_be_read_is_refused(refusal, given, sources, message):
    for name, text in sources.items():
        write(name, text)
    assert re.search(message, refusal(given))


@pytest.mark.parametrize("form", ["web", "desktop"])
@pytest.mark.parametrize("out", [".", "docs", "docs/notes.txt", "damaged", "copied"])
def test_a_foreign_folder_is_left_alone(refusal, form, out):
    write("quest.py", PLAIN)
    write("docs/notes.txt", "mine")
    write(f"damaged/{folder.MARKER}", "[")
    write(f"copied/{folder.MARKER}", '{"files": ["../docs/notes.txt"]}')
    assert re.search("is not an export|is not a folder", refusal(form=form, out=out))


def test_exporting_again_replaces_only_what_the_last_export_wrote(refusal, pyodide):
    write("quest.py", PLAIN + "ART = f'site/{1}'")
    export()
    write("site/CNAME", "mine")
    write("site/runtime/pyodide.mjs", "mine")
    assert "pyodide.mjs is in the way" in refusal("quest.py", "--runtime", "pyodide")
    old = export()["archive"]
    write("images/hero.png")
    assert packed(export()) == {"quest.py", "images/hero.png"}
    assert not Path("site", old).parent.exists()
    assert Path("site/CNAME").read_text() == "mine"
    assert "CNAME" not in zipfile.ZipFile("site/quest-web.zip").namelist()
    write("quest.py", "import pyglet\n" + PLAIN)
    assert "imports pyglet" in refusal()


def test_a_runtime_is_carried_along(pyodide):
    write("quest.py", PLAIN)
    settings = export("quest.py", "--runtime", "pyodide")["runtime"]
    carried = Path("site", settings["url"])
    assert zlib.decompress((carried / settings["wasm"]).read_bytes()) == b"pyodide.asm.wasm"
    assert zipfile.ZipFile(carried / settings["numpy"]).namelist() == ["numpy/__init__.py"]
    assert not (carried / "extra").exists()
    pages = [path for path in Path("site").rglob("*") if path.suffix in (".html", ".js", ".css")]
    assert not [path for path in pages if re.search("https?:", path.read_text("utf-8"))]


def test_a_runtime_that_will_not_do_is_refused(refusal, pyodide):
    write("quest.py", PLAIN)
    assert "nowhere is none" in refusal("quest.py", "--runtime", "nowhere")
    write("pyodide/pyodide-lock.json", '{"info": {"abi_version": "2025_0"}}')
    assert "for the ABI 2025_0" in refusal("quest.py", "--runtime", "pyodide")
    write("pyodide/pyodide-lock.json", "[]")
    assert "is damaged" in refusal("quest.py", "--runtime", "pyodide")
    next(pyodide.glob("numpy*")).unlink()
    (pyodide / "pyodide.mjs").unlink()
    assert re.search("pyodide.mjs\n  numpy-", refusal("quest.py", "--runtime", "pyodide"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C as a signal")
def test_serving(pyodide):
    write("quest.py", PLAIN)
    command = "export web quest.py --out site --runtime pyodide --serve"
    with subprocess.Popen(
        [sys.executable, "-m", "stunecs", *command.split()],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Play it"))
            address = re.search(r"http://127\.0\.0\.1:\d+/", line)[0]
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            assert b"<title>Quest</title>" in fetch(address).read()
            script = fetch(f"{address}runtime/pyodide.mjs")
            assert script.headers.get_content_type() == "text/javascript"
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def test_a_desktop_export_says_how_to_get_pyinstaller(refusal, monkeypatch):
    write("quest.py", PLAIN)
    monkeypatch.setattr(desktop, "find_spec", lambda name: None)
    assert "pip install pyinstaller" in refusal(form="desktop")


def test_a_desktop_export_that_fails_shows_why_and_leaves_nothing(refusal, monkeypatch, tmp_path):
    write("quest.py", PLAIN)
    write("broken/PyInstaller.py", "raise SystemExit('no linker')")
    monkeypatch.syspath_prepend("broken")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    assert "PyInstaller failed:\nno linker" in refusal(form="desktop")

"""The PyInstaller hook. With STUNECS_FREEZE=1, games are really frozen, which takes minutes.

test_packing.py has the rules for which files go along.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from stunecs.native import sources
from stunecs.native.platforms import host
from stunecs.tools import cli

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
[HOOKS] = map(Path, resolve_name(PROJECT["entry-points"]["pyinstaller40"]["hook-dirs"])())
hook = runpy.run_path(str(HOOKS / "hook-stunecs.py"))["hook"]


@dataclass
class Module:
    identifier: str
    filename: str | None


class Script(Module):
    pass


def cargo(folder, files, modules, importers):
    """Where the hook puts these files, given the modules and which of them import stunecs."""
    for name in [*files.split(), *modules.values()]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("pass")
    ours = Module("stunecs", str(ROOT / "stunecs/__init__.py"))
    nodes = [
        (Script if name.endswith(".py") else Module)(name, str(folder / file))
        for name, file in modules.items()
    ]
    graph = SimpleNamespace(
        iter_graph=lambda: [ours, Module("sys", None), *nodes],
        incoming=lambda node: [None, *(one for one in nodes if one.identifier in importers)],
    )
    added = []
    hook(SimpleNamespace(module_graph=graph, add_datas=added.extend, add_binaries=list))
    return {(Path(place) / Path(file).name).as_posix() for file, place in added}


def test_a_package_keeps_its_layout_and_other_libraries_are_left_alone(tmp_path):
    modules = {
        "start.py": "bin/start.py",
        "quest": "src/quest/__init__.py",
        "quest.cave.bats": "src/quest/cave/bats.py",
        "other": "src/other/__init__.py",
        "pyi_rth_inspect.py": "rthooks/pyi_rth_inspect.py",
    }
    files = "src/quest/fonts/a.ttf src/quest/cave/images/bat.png src/other/images/logo.png"
    found = cargo(tmp_path, f"{files} rthooks/images/logo.png", modules, {"quest"})
    assert found == {"quest/fonts/a.ttf", "quest/cave/images/bat.png"}


def test_the_games_id_goes_along_and_no_other(tmp_path):
    found = cargo(tmp_path, "quest.gameid other.gameid", {"quest.py": "quest.py"}, {"quest.py"})
    assert found == {"quest.gameid"}


@pytest.mark.parametrize("package", ["stunecs", "stunecs.games"])
def test_an_editable_install_is_found(package):
    hook = runpy.run_path(str(HOOKS / "pre_find_module_path" / f"hook-{package}.py"))
    api = SimpleNamespace(module_name=package, search_dirs=[])
    hook["pre_find_module_path"](api)
    assert (Path(api.search_dirs[0]) / package.rpartition(".")[2] / "__init__.py").is_file()


def test_the_kernels_go_along_for_every_processor_of_this_kind():
    added, graph = [], SimpleNamespace(iter_graph=list)
    hook(SimpleNamespace(module_graph=graph, add_datas=list, add_binaries=added.extend))
    assert {ROOT / place / Path(file).name for file, place in added} == {
        target.path for target in sources.targets([host()])
    }
    assert len(added) >= 3 * len(host().variants)


GAME = """
import sys
from stunecs import run
from stunecs.games.platformer import build

def start():
    world = build()
    world.input.tap("enter")
    world.input.press("right")
    world.audio.play("ding")
    world.after(0.5, rewind)
    return world

def rewind(world):
    world.save("slot.save")
    world.load("slot.save")

run(start, seconds=1.5, screenshot=sys.argv[1])
"""


@pytest.mark.skipif(not os.environ.get("STUNECS_FREEZE"), reason="set STUNECS_FREEZE=1")
@pytest.mark.parametrize("form", ["--onedir", "--onefile"])
def test_a_frozen_game_plays_alike_and_writes_nothing_at_home(tmp_path, display, form):
    source, name = tmp_path / "source", "python_quest"
    source.mkdir()
    (source / f"{name}.py").write_text(GAME)
    shutil.copy(ROOT / "games/_arcade/sounds/blip.wav", source / "ding.wav")
    settings = {"DISPLAY": display}

    def call(*command):
        environment = {**os.environ, **settings}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    call(sys.executable, source / f"{name}.py", "plain.png")
    call(sys.executable, "-m", "PyInstaller", form, source / f"{name}.py")
    shutil.rmtree(source)
    [program] = (path for path in (tmp_path / "dist").rglob(name) if path.is_file())
    (home := tmp_path / "home").mkdir()
    settings |= {"HOME": str(home), "MESA_SHADER_CACHE_DISABLE": "true"}
    call(program, "frozen.png")
    assert not [path for path in home.rglob("*") if "stunecs" in path.name]
    assert not [*(tmp_path / "dist").rglob("*llvmlite*")]
    plain, frozen = (np.asarray(Image.open(tmp_path / n), int) for n in ("plain.png", "frozen.png"))
    assert abs(plain - frozen).mean() < 0.1 * plain.std()


@pytest.mark.slow
def test_a_desktop_export_plays_from_its_zip(tmp_path, display):
    pytest.importorskip("PyInstaller")
    (source := tmp_path / "source" / "quest").mkdir(parents=True)
    (source / "__init__.py").touch()
    (source / "noises").mkdir()
    (source / "__main__.py").write_text(GAME.replace('"ding"', '"noises/ding"'))
    shutil.copy(ROOT / "games/_arcade/sounds/blip.wav", source / "noises/ding.wav")
    assert cli.main(["export", "desktop", str(source), "--out", str(tmp_path / "out")]) == 0
    shutil.rmtree(source)
    [archive] = tmp_path.glob("out/quest-linux-*.zip")
    subprocess.run(["unzip", "-q", archive], cwd=tmp_path, check=True)
    environment = {**os.environ, "DISPLAY": display, "HOME": str(tmp_path)}
    subprocess.run(["quest/quest", "frozen.png"], cwd=tmp_path, env=environment, check=True)
    assert np.asarray(Image.open(tmp_path / "frozen.png")).std() > 20

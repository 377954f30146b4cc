"""The kernel cache, tried on a two-file kernel in a process of its own."""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from stunecs.rigid import compiling

CALLEE = "from stunecs.kernels import inline\n@inline\ndef gain(x):\n    return x + {}\n"
CALLER = """
from stunecs.kernels import kernel
from .callee import gain
@kernel
def answer(x):
    return gain(x)
"""
PROGRAM = "from game.toy.caller import answer; print(answer(1), len(answer.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "game" / "toy"
    folder.mkdir(parents=True)
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def answer_and_hits(toy, before="", **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1", **variables}
    command, root = [sys.executable, "-c", before + PROGRAM], toy.parents[1]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).split()


def test_a_changed_callee_in_another_file_is_noticed(toy):
    assert answer_and_hits(toy) == ["2", "0"]
    assert answer_and_hits(toy) == ["2", "1"]
    (toy / "callee.py").write_text(CALLEE.format(2))
    assert answer_and_hits(toy) == ["3", "0"]
    assert len(list(toy.glob("__pycache__/*/"))) == 1


@pytest.mark.parametrize(
    "line", ["from ..records import GAIN", "from .. import records as r\nGAIN = r.GAIN"]
)
def test_a_constant_from_outside_the_package_is_noticed(toy, line):
    (toy / "callee.py").write_text(f"{line}\n{CALLEE.format('GAIN')}")
    (toy.parent / "records.py").write_text("from .units import UNIT\nGAIN = 10 * UNIT\n")
    for unit, expected in [(1, "11"), (2, "21")]:
        (toy.parent / "units.py").write_text(f"UNIT = {unit}\n")
        assert answer_and_hits(toy) == [expected, "0"]


def test_a_frozen_program_compiles_once_wherever_it_is_unpacked(toy, tmp_path):
    frozen, home = "import sys; sys.frozen = True; ", {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert answer_and_hits(toy, frozen, **home) == ["2", "0"]
    moved = shutil.copytree(toy, tmp_path / "again" / "game" / "toy", copy_function=shutil.copy)
    assert not (toy / "__pycache__").exists()
    assert answer_and_hits(moved, frozen, **home) == ["2", "1"]


def test_shipped_kernels_are_loaded_at_the_first_start_unless_they_are_stale(toy, tmp_path):
    assert answer_and_hits(toy, NUMBA_CPU_NAME="generic") == ["2", "0"]
    (toy / "__pycache__").rename(toy / "shipped")
    frozen = "import sys, stunecs.freezing.rthooks.portable_kernels; sys.frozen = True; "
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert answer_and_hits(toy, frozen, **home) == ["2", "1"]
    (toy / "callee.py").write_text(CALLEE.format(2))
    assert answer_and_hits(toy, frozen, **home) == ["3", "0"]


def test_an_installed_copy_leaves_nothing_for_pip_to_miss(toy, tmp_path):
    installed = shutil.copytree(toy, tmp_path / "site-packages" / "game" / "toy")
    assert answer_and_hits(installed, XDG_CACHE_HOME=str(tmp_path / "cache")) == ["2", "0"]
    assert not (installed / "__pycache__").exists()
    assert list(tmp_path.glob("cache/stunecs/*/*.nbc"))


def test_a_read_only_install_caches_in_the_users_folder(toy, tmp_path):
    (toy / "__pycache__").touch()  # a file in the way stops even the superuser
    home = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert answer_and_hits(toy, **home) == ["2", "0"]
    assert answer_and_hits(toy, **home) == ["2", "1"]


def test_with_no_writable_folder_it_still_runs(toy):
    blocked = toy / "__pycache__"
    blocked.touch()
    no_temporary = f"import tempfile; tempfile.tempdir = {str(blocked)!r}; "
    assert answer_and_hits(toy, no_temporary, XDG_CACHE_HOME=str(blocked)) == ["2", "0"]


def test_an_unknown_numba_gets_the_ordinary_compiler(toy):
    future = "import numba; numba.version_info = numba.version_info._replace(short=(9, 9)); "
    assert answer_and_hits(toy, future) == ["2", "0"]


def test_numba_is_imported_only_for_colliders():
    program = (
        "import sys; from stunecs import *; world = World(); world.spawn(Mass(1)); world.step();"
        "assert 'numba' not in sys.modules;"
        "world.spawn(Collider(Circle(1))); world.step(); assert 'numba' in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize(("frozen", "started"), [(False, 1), (True, 0)])
def test_a_frozen_game_never_starts_itself_to_compile(monkeypatch, tmp_path, frozen, started):
    commands = []
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: commands.append(command))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python_quest"))
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    compiling._start_assistant(SimpleNamespace(stats=SimpleNamespace(cache_path=str(tmp_path))))
    assert len(commands) == started

"""The kernel cache, tried on a two-file kernel in a process of its own."""

import os
import subprocess
import sys

import pytest

CALLEE = "from stunecs.kernels import inline\n@inline\ndef gain(x):\n    return x + {}\n"
CALLER = """
from stunecs.kernels import kernel
from .callee import gain
@kernel
def answer(x):
    return gain(x)
"""
PROGRAM = "from toy.caller import answer; print(answer(1), len(answer.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def answer_and_hits(toy, before="", **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", "PYTHONDONTWRITEBYTECODE": "1", **variables}
    command = [sys.executable, "-c", before + PROGRAM]
    return subprocess.check_output(command, cwd=toy.parent, env=environment, text=True).split()


def test_a_changed_callee_in_another_file_is_noticed(toy):
    assert answer_and_hits(toy) == ["2", "0"]
    assert answer_and_hits(toy) == ["2", "1"]
    (toy / "callee.py").write_text(CALLEE.format(2))
    assert answer_and_hits(toy) == ["3", "0"]
    assert len(list(toy.glob("__pycache__/*/"))) == 1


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

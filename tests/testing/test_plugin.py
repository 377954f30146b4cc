import subprocess
import sys

import pytest

PROJECT = """
import sys
import esper

def test_unused_it_loads_nothing_heavy():
    assert not {"numpy", "pyglet", "numba", "matplotlib", "PIL"} & sys.modules.keys()

def test_plain_esper_reaches_the_world(world):
    assert world.exists(esper.create_entity("a component"))

def test_the_next_test_starts_afresh(world):
    assert not world.query(str)

def test_and_esper_is_back_where_it_was():
    assert esper.current_world == "default"
"""


def test_pytest_finds_the_world_fixture_in_any_project(tmp_path):
    (tmp_path / "test_mine.py").write_text(PROJECT)
    command = [sys.executable, "-m", "pytest", "-q"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "4 passed" in result.stdout, result.stdout


@pytest.mark.parametrize(
    "module",
    ["world", "testing", "tools.cli", "play.scenes", "history", "rigid.engine", "games.lander"],
)
def test_the_lazy_top_level_lets_any_module_be_imported_first(module):
    program = f"import stunecs.{module}; from stunecs import *; World().step()"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

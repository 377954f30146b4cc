import subprocess
import sys

import pytest

from stunecs.tools.cli import main


def test_the_starter_plays_and_passes_its_tests(tmp_path, capsys):
    assert main(["new", str(tmp_path / "Star Drone")]) == 0
    game = tmp_path / "Star Drone" / "star_drone.py"
    quote = '"' if sys.platform == "win32" else "'"
    assert f"stunecs play {quote}{game}{quote}" in capsys.readouterr().out
    for command, expected in [
        (["pytest", "Star Drone"], "3 passed"),
        (["stunecs", "play", game, "--headless"], "Outcome: lost"),
    ]:
        done = subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, capture_output=True)
        assert expected in done.stdout.decode()


@pytest.mark.parametrize(
    ("name", "module"),
    [
        ("2048", "game_2048"),
        ("random", "random_game"),
        ("numpy", "numpy_game"),
        ("class", "class_game"),
        ("test-run", "game_test_run"),
        ("Küken!", "küken"),
    ],
)
def test_any_name_gives_a_module_that_can_be_imported(tmp_path, name, module):
    assert main(["new", str(tmp_path / name)]) == 0
    assert {path.stem for path in (tmp_path / name).iterdir()} == {module, f"test_{module}"}


@pytest.mark.parametrize("taken", ["kept", "kept/kept.py", "kept/test_kept.py"])
def test_nothing_is_overwritten(tmp_path, capsys, taken):
    (tmp_path / taken).parent.mkdir(exist_ok=True)
    (tmp_path / taken).write_text("precious")
    before = set(tmp_path.rglob("*"))
    assert main(["new", str(tmp_path / "kept")]) == 1
    assert "exists" in capsys.readouterr().err
    assert ((tmp_path / taken).read_text(), set(tmp_path.rglob("*"))) == ("precious", before)

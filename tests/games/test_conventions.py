import ast
import sys
from pathlib import Path

import pytest

import stunecs
from stunecs.tools import catalogue

GAMES = Path(__file__).parents[2] / "games"
PUBLIC = {
    name
    for package in ("ecs", "dynamics", "forces", "rigid", "play", "history", "view")
    for name in getattr(stunecs, package).__all__
} | {"World"}


@pytest.mark.parametrize(
    "path", sorted(GAMES.rglob("*.py")), ids=lambda p: str(p.relative_to(GAMES))
)
def test_games_use_the_public_api_only(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        modules = []
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level:
            assert node.level <= len(path.relative_to(GAMES).parts), "reaches out of games/"
        elif isinstance(node, ast.ImportFrom) and node.module == "stunecs":
            assert {alias.name for alias in node.names} <= PUBLIC
        elif isinstance(node, ast.ImportFrom) and node.module == "stunecs.portable":
            assert {alias.name for alias in node.names} <= {*stunecs.portable.__all__}
        elif isinstance(node, ast.ImportFrom):
            modules = [node.module]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "self":
            assert node.attr.startswith("__") or node.attr[0] != "_", f"line {node.lineno}"
        for module in modules:
            assert module.partition(".")[0] in {
                *sys.stdlib_module_names,
                "esper",
                "numpy",
                "PIL",
                "soundfile",
            }


@pytest.mark.parametrize(("name", "summary"), catalogue.games().items(), ids=lambda text: text[:12])
def test_every_game_has_a_summary_and_draws_something(picture, name, summary):
    assert 10 < len(summary) < 100
    with catalogue.builder(name)() as world:
        world.run(seconds=3 * world.dt)
        assert picture(world, (480, 300)).std(axis=(0, 1)).max() > 1

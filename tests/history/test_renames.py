"""A saved value whose field has been renamed is reported, and can be mapped."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

from stunecs import SaveError, World

pytestmark = pytest.mark.filterwarnings("error")

PRELUDE = """
from dataclasses import dataclass
from types import SimpleNamespace
from typing import ClassVar, NamedTuple
from stunecs import *
"""
SPAWNED = """
def build(world):
    world.spawn(Purse())
def find(world):
    return world.single(Purse)
"""
LOOSE = """
def build(world):
    world.purse = Purse()
def find(world):
    return world.purse
"""
RESOURCE = """
def build(world):
    pass
def find(world):
    return Purse.of(world)
"""
PROCESSOR = """
    def process(self, dt):
        pass
def build(world):
    world.add_processor(Purse())
def find(world):
    return next(one for one in world.processors if isinstance(one, Purse))
"""
FIELD = "    FIELD: int = 0\n    MAP\n"
ATTRIBUTE = "    MAP\n    def __init__(self, *_):\n        self.FIELD = 0\n"
GAMES = {
    "component": f"class Purse(Component):\n{FIELD}{SPAWNED}",
    "loose component": f"class Purse(Component):\n{FIELD}{LOOSE}",
    "dataclass": f"@dataclass\nclass Purse:\n{FIELD}{SPAWNED}",
    "slots": f"@dataclass(slots=True)\nclass Purse:\n{FIELD}{SPAWNED}",
    "plain class": f"class Purse:\n{ATTRIBUTE}{SPAWNED}",
    "resource": f"class Purse(Resource):\n{FIELD}{RESOURCE}",
    "resource with a constructor": f"class Purse(Resource):\n{ATTRIBUTE}{RESOURCE}",
    "processor": f"class Purse(Processor):\n{ATTRIBUTE}{PROCESSOR}",
    "world": "def build(world):\n    world.FIELD = 0\n    world.MAP\nfind = lambda world: world",
}


@pytest.fixture
def release(monkeypatch):
    """Runs the game's source with a name for its field, and gives the module and a new world."""

    def run(source, field, renames=None):
        monkeypatch.setitem(sys.modules, "purses", game := ModuleType("purses"))
        game.__file__ = str(Path(__file__).with_name("purses.py"))
        source = source.replace("FIELD", field).replace("MAP", f"renamed_fields = {renames or {}}")
        exec(PRELUDE + source, vars(game))
        game.build(world := World())
        return game, world

    return run


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


@pytest.mark.parametrize("source", GAMES.values(), ids=GAMES)
def test_it_is_reported_and_can_be_mapped_or_dropped(release, path, source):
    game, world = release(source, "coins")
    game.find(world).coins = 47
    world.save(path)
    release(source, "coins")[1].load(path)

    game, world = release(source, "gold")
    with pytest.warns(RuntimeWarning, match=r"saved \w+\.coins has no place.*renamed_fields") as w:
        world.load(path)
    assert [one.filename for one in w] == [__file__]

    game, world = release(source, "gold", {"coins": None})
    world.load(path)
    assert (game.find(world).gold, hasattr(game.find(world), "coins")) == (0, False)

    game, world = release(source, "gold", {"coins": "gold"})
    for _ in range(2):  # and so does a save of the newer game
        world.load(path)
        assert (game.find(world).gold, hasattr(game.find(world), "coins")) == (47, False)
        world.save(path)


@pytest.mark.parametrize("source", GAMES.values(), ids=GAMES)
def test_as_an_error_the_report_changes_nothing(release, path, source):
    game, world = release(source, "coins")
    game.find(world).coins = 47
    world.save(path)
    game, world = release(source, "gold")
    game.find(world).gold = 5
    with pytest.raises(SaveError, match="coins has no place"):
        world.load(path)
    assert game.find(world).gold == 5


@pytest.mark.parametrize("kind", ["dataclass", "plain class", "resource", "processor", "world"])
def test_an_attribute_that_the_game_adds_in_play_is_not_reported(release, path, kind):
    game, world = release(GAMES[kind], "coins")
    game.find(world).luck = 3
    world.save(path)
    game, world = release(GAMES[kind], "coins")
    world.load(path)
    assert game.find(world).luck == 3


def test_a_named_tuple(release, path):
    source = f"class Purse(NamedTuple):\n{FIELD}{LOOSE}"
    game, world = release(source, "coins")
    world.purse = game.Purse(47)
    world.save(path)
    with pytest.warns(RuntimeWarning, match=r"Purse\.coins has no place"):
        release(source, "gold")[1].load(path)
    (world := release(source, "gold", {"coins": "gold"})[1]).load(path)
    assert world.purse.gold == 47


CLOSURE = """
def build(world):
    FIELD = 0
    def earn(world, dt):
        nonlocal FIELD
        world.shown = FIELD = FIELD + 1
    earn.MAP
    world.add_processor(earn)
"""


def test_a_variable_in_a_closure(release, path):
    (world := release(CLOSURE, "coins")[1]).run(seconds=1)
    world.save(path)
    with pytest.warns(RuntimeWarning, match="variable coins of earn has no place"):
        release(CLOSURE, "gold")[1].load(path)
    (world := release(CLOSURE, "gold", {"coins": "gold"})[1]).load(path)
    world.step()
    assert world.shown == 61


USERS = """
class Purse(Component):
    FIELD: float = 0.0
    MAP
def build(world):
    entity = world.spawn(purse := Purse())
    world.spawn(Bar(high=10, of=(purse, "FIELD")))
    world.tween(entity, Purse, 1, FIELD=4)
    world.spawn(Script().wait(2).tween(entity, Purse, 1, FIELD=9))
"""


def test_widgets_tweens_and_scripts_follow_the_new_name(release, path):
    release(USERS, "coins")[1].save(path)
    with pytest.raises(SaveError, match=r"tied to Purse\.coins, which is gone"):
        release(USERS, "gold")[1].load(path)
    game, world = release(USERS, "gold", {"coins": "gold"})
    world.load(path)
    for goal in (4, 9):
        world.run(seconds=2)
        assert world.single(game.Purse).gold == goal
        assert world.single(game.Bar).of == (world.single(game.Purse), "gold")


def test_a_mistaken_declaration_is_named(release, path):
    release(GAMES["component"], "coins")[1].save(path)
    with pytest.raises(SaveError, match="renamed_fields must be like"):
        release(GAMES["component"], "gold", ["coins"])[1].load(path)


def test_an_old_save_with_attributes_that_are_now_methods_of_the_world():
    path = Path(__file__).parent / "samples" / "attributes_1.save"
    with pytest.warns(RuntimeWarning, match=r"world\.(nearest|blast) has no place") as reports:
        (world := World()).load(path)
    assert (len(reports), world.score, world.nearest((0, 0))) == (2, 12, None)
    world.renamed_fields = {"nearest": "closest", "blast": "blast_size"}
    world.load(path)
    assert (world.closest, world.blast_size, world.score) == ([1, 2], 2.5, 12)

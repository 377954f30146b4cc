"""A widget stays tied to the game's own object through restores, forks, loads and scenes."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

from stunecs import Slider, Velocity
from stunecs.testing import click_on

pytestmark = pytest.mark.filterwarnings("error")

GAME = """
from types import SimpleNamespace
from stunecs import *

class Tuning:
    wind = 1.0

def options(world):
    world.spawn(Slider("Wind", 0, 5, of=(world.owner(), "wind")))

def title(world):
    pass

class Game(World):
    transient = ("owner",)

def build(scene):
    world, local = Game(gravity=(0, 0)), Tuning()
    world.owner = lambda: OWNER
    world.spawn(Mass(1))
    world.add_force(lambda bodies: (OWNER.wind, 0))
    world.scenes.switch(scene) if scene else options(world)
    return world

TUNING = Tuning()
config = SimpleNamespace(weather=Tuning())
"""
OWNERS = ["local", "TUNING", "config.weather", "Tuning"]


@pytest.fixture(params=OWNERS)
def start(request, monkeypatch):
    """Starts the game afresh, as a new process would."""
    worlds = []

    def run(scene=None):
        monkeypatch.setitem(sys.modules, "windy", game := ModuleType("windy"))
        game.__file__ = str(Path(__file__).with_name("windy.py"))
        exec(GAME.replace("OWNER", request.param), vars(game))
        worlds.append(game.build(scene and getattr(game, scene)))
        return worlds[-1]

    yield run
    for world in worlds:
        world.close()


def force(world):
    world.step()
    return pytest.approx(world.acceleration(1).x, abs=0.05)


@pytest.mark.parametrize(("saved_in", "loaded_in"), [(None, None), ("options", "title")])
def test_after_a_load_it_has_its_value_and_still_works(start, saved_in, loaded_in, tmp_path):
    click_on(world := start(saved_in), "Wind", value=2)
    world.save(tmp_path / "file")
    (world := start(loaded_in)).load(tmp_path / "file")
    assert force(world) == 2
    click_on(world, "Wind", value=4)
    assert force(world) == 4


def test_a_restore_puts_its_value_back(start):
    snapshot = (world := start()).snapshot()
    click_on(world, "Wind", value=4)
    world.restore(snapshot)
    assert force(world) == 1 == world.single(Slider).value


def test_in_a_fork_it_leaves_the_original_alone(start):
    with (world := start()).fork() as fork:
        click_on(fork, "Wind", value=4)
        assert force(world) == 1
        fork.step()
        assert fork.single(Slider).value == 4
    assert world.get(1, Velocity).x == pytest.approx(world.dt)

"""The package in docs/extending.md, installed among the site's packages."""

import re
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest

from stunecs import (
    Circle,
    Component,
    ForceProcessor,
    InvalidTypeError,
    InvalidValueError,
    Look,
    Mass,
    Position,
    Resource,
    SaveError,
    Velocity,
    World,
    saved_as,
    world_processor,
)
from stunecs.ecs import declarations

PAGE = Path(__file__).parents[1] / "docs" / "extending.md"
UNMARKED = """
class Cloud:
    pass

class Sky(Resource):
    pass
"""


@pytest.fixture
def weather(tmp_path, monkeypatch):
    (site := tmp_path / "site-packages").mkdir()
    source = re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]
    (site / "weather.py").write_text(source + UNMARKED)
    monkeypatch.syspath_prepend(site)
    yield import_module("weather")
    forget()


def forget():
    sys.modules.pop("weather", None)
    for name in [name for name in declarations.LOADABLE if name.startswith("weather:")]:
        del declarations.LOADABLE[name]


def fly(world, weather):
    kite = world.spawn(Position(), weather.Kite(0.5))
    weather.Wind.of(world).speed = 4
    return kite


def test_its_state_is_rewound_forked_and_saved(world, weather, tmp_path):
    kite, wind = fly(world, weather), weather.Wind.of(world)
    world.run(seconds=1)
    snapshot = world.snapshot()
    world.save(tmp_path / "file")
    with world.fork() as fork, World() as loaded:
        loaded.load(tmp_path / "file")
        world.run(seconds=5)
        wind.speed = 0
        world.restore(snapshot)
        for each in (world, fork, loaded):
            each.run(seconds=1)
            # The integral of 2 (1 + sin t) from 0 to 2.
            assert each.get(kite, Position).x == pytest.approx(6.8323, abs=0.02)
            assert each.get(kite, Position) == world.get(kite, Position)
    assert weather.Wind.of(world) is wind


def test_it_outlives_scenes_and_acts_only_on_the_one_in_play(world, weather):
    world.scenes.switch(fly, weather)
    world.scenes.switch(fly, weather)
    [(covered, _)], wind = world.query(weather.Kite), weather.Wind.of(world)
    world.scenes.push(lambda world: None)
    world.run(seconds=1)
    assert wind.phase == 0
    above = fly(world, weather)
    world.run(seconds=1)
    assert world.get(covered, Position).x == 0 < world.get(above, Position).x
    world.scenes.pop()
    world.step()
    assert world.get(covered, Position).x > 0


def test_it_draws(world, weather, picture):
    fly(world, weather)
    pixels = picture(world)
    assert pixels[40, 480 + 70].tolist() == [135, 206, 235]
    assert pixels[40, 480 + 90].tolist() == list(world.camera.background[:3])


@pytest.mark.parametrize("use", [lambda w, m: w.spawn(m.Cloud()), lambda w, m: m.Sky.of(w)])
def test_what_it_has_not_marked_is_refused_by_name(world, weather, use, tmp_path):
    use(world, weather)
    with pytest.raises(SaveError, match=r"weather\.(Cloud|Sky) is not.*saved_as"):
        world.save(tmp_path / "file")


def test_a_file_does_not_import_it(world, weather, tmp_path):
    fly(world, weather)
    world.save(tmp_path / "file")
    forget()
    with World() as other, pytest.raises(SaveError, match="needs the class weather:Kite"):
        other.load(tmp_path / "file")
    assert "weather" not in sys.modules


class Score(Resource):
    scope = "scene"
    points = 0


class Cache(Resource):
    scope = "derived"


@dataclass
class Holder:
    resource: Resource


def test_each_scope_lasts_as_long_as_it_says(world, tmp_path):
    start = world.snapshot()
    world.scenes.switch(print)
    score, cache = Score.of(world), Cache.of(world)
    world.spawn(Holder(score))
    score.points = 3
    world.scenes.push(print)
    world.scenes.pop()
    assert score.points == 3
    world.scenes.restart()
    assert (score.points, Cache.of(world)) == (0, cache)
    score.points = 4
    world.restore(start)
    assert (score.points, Score.of(world)) == (0, score)
    assert Cache.of(world) is not cache
    score.points = 5
    holder = world.spawn(Holder(score))
    world.save(tmp_path / "file")
    with World() as other:
        other.load(tmp_path / "file")
        assert other.get(holder, Holder).resource is Score.of(other)
        assert Score.of(other).points == 5


def at_most_ten(label, value):
    if value > 10:
        raise ValueError(f"{label} is too high")
    return value


@saved_as("Tide", fields={"height": at_most_ten})
class Tide(Resource):
    height = spray = 0


def test_only_the_named_fields_are_saved_and_they_are_checked(world, tmp_path):
    tide = Tide.of(world)
    tide.height = tide.spray = 2
    world.save(tmp_path / "low")
    tide.height = 11
    world.save(tmp_path / "high")
    world.load(tmp_path / "low")
    with pytest.raises(SaveError, match="height is too high"):
        world.load(tmp_path / "high")
    assert (tide.height, tide.spray) == (2, 0)


class Balloon(Component):
    pass


@world_processor(joins_with=Balloon)
class Lift(ForceProcessor):
    requires = (Balloon,)

    def force(self, bodies):
        return 0.0, 10.8


def test_a_force_of_the_worlds_waits_while_the_physics_does(world):
    balloon = world.spawn(Mass(1), Balloon())
    world.scenes.push(print)
    world.run(seconds=1)
    world.scenes.pop()
    world.run(seconds=1)
    assert world.get(balloon, Velocity).y == pytest.approx(1)


def test_bad_declarations_are_refused():
    with pytest.raises(InvalidValueError, match="Tide is saved as"):
        saved_as("Tide")(Holder)
    with pytest.raises(InvalidTypeError, match="takes a name"):
        saved_as(Holder)
    with pytest.raises(InvalidTypeError, match="for a Processor class"):
        world_processor()(print)
    with pytest.raises(InvalidTypeError, match="component classes"):
        world_processor(joins_with=Balloon())(Lift)
    with pytest.raises(InvalidValueError, match="scope must be one of"):
        type("Odd", (Resource,), {"scope": "game"})


class Banner(Resource):
    def draw(self, pen):
        pen.at_depth(1).boxes((-1, -1), (0, 1), "red")
        pen.at_depth(-1).circles((0, 0), 3, "blue")


def test_a_pen_draws_in_metres_and_in_order(world, picture):
    world.spawn(Position(), Look(Circle(2), "lime"))
    Banner.of(world)
    row = picture(world)[300]
    assert [row[480 + x].tolist() for x in (-24, 24, 120)] == [
        [255, 0, 0],
        [0, 255, 0],
        [0, 0, 255],
    ]

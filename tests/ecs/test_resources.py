"""A resource declares its fields as a component or a dataclass does."""

from collections import defaultdict
from dataclasses import dataclass, field
from random import Random
from typing import ClassVar

import numpy as np
import pytest

from stunecs import InvalidTypeError, Processor, Resource, World
from stunecs.history import container


class Annotated(Resource):
    points: int = 0
    items: list[str] = []  # noqa: RUF012


class Bare(Resource):
    points = 0
    items = []  # noqa: RUF012


class WithFactory(Resource):
    points: int = field(default=0)
    items: list[str] = field(default_factory=list)


@dataclass
class Data(Resource):
    points: int = 0
    items: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Slotted(Resource):
    points: int = 0
    items: list[str] = field(default_factory=list)


@dataclass
class Worldly(Resource):
    world: World
    points: int = 0
    items: list[str] = field(default_factory=list)


class Inherited(Annotated):
    def __init__(self, world):
        self.items.append("map")
        self.items.clear()


class Worldless(Resource):
    def __init__(self):
        self.points, self.items = 0, []


KINDS = [Annotated, Bare, WithFactory, Data, Slotted, Worldly, Inherited, Worldless]


def state(kind, world):
    return kind.of(world).points, kind.of(world).items


def earn(kind, world):
    kind.of(world).points += 1
    kind.of(world).items.append("key")


def nothing(world):
    pass


@pytest.mark.parametrize("kind", KINDS)
def test_fields_are_a_worlds_own_and_are_carried(world, kind, tmp_path):
    unused = world.snapshot()
    earn(kind, world)
    snapshot = world.snapshot()
    world.save(tmp_path / "file")
    with world.fork() as fork, World() as other:
        earn(kind, world)
        assert (state(kind, fork), state(kind, other)) == ((1, ["key"]), (0, []))
        other.load(tmp_path / "file")
        world.restore(snapshot)
        assert state(kind, world) == state(kind, other) == (1, ["key"])
    world.restore(unused)
    assert state(kind, world) == (0, [])


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_that_is_newer_than_a_save_is_the_worlds_own(world, kind, tmp_path):
    kind.of(world)
    world.save(path := tmp_path / "file")
    document, arrays = container.read("save", path)
    del document["world"]["parts"][f"{__name__}:{kind.__name__}"]["items"]
    path.write_bytes(container.pack("save", document, arrays))
    world.load(path)
    earn(kind, world)
    with World() as other:
        assert (state(kind, world), state(kind, other)) == ((1, ["key"]), (0, []))


@pytest.mark.parametrize("kind", KINDS)
def test_fields_start_afresh_with_the_scene(world, kind):
    kind = type("Level", (kind,), {"scope": "scene"})
    world.scenes.switch(nothing)
    earn(kind, world)
    world.scenes.restart()
    assert state(kind, world) == (0, [])


class Wear(Processor):
    def process(self, dt):
        Weather.of(self.world).steps += 1


def wear(world, dt):
    Weather.of(world).steps += 1


class Weather(Resource):
    scope = "scene"
    steps = 0

    def __init__(self, world):
        world.add_processor(Wear())
        world.add_processor(wear)


@pytest.mark.parametrize("used_before_the_scene", [False, True])
def test_a_constructor_that_runs_again_replaces_its_processors(used_before_the_scene, tmp_path):
    def runs_per_step(world):
        before = Weather.of(world).steps
        world.step()
        return Weather.of(world).steps - before

    with World() as world:
        start = world.snapshot()
        if used_before_the_scene:
            Weather.of(world)
        world.scenes.switch(nothing)
        Weather.of(world)
        world.save(path := tmp_path / "file")
        changes = [world.scenes.restart, lambda: world.load(path)] * 2
        for change in [*changes, *changes[::-1], lambda: world.restore(start)]:
            change()
            assert runs_per_step(world) == 2
            with world.fork(*world.processors) as fork:
                fork.scenes.reset(nothing)
                fork.scenes.restart()
                assert runs_per_step(fork) == 2


@dataclass
class Purse:
    coins: list[int]


class Deep(Resource):
    rooms = defaultdict(list, hall=[1])  # noqa: RUF012
    pair = ([], 1)
    grid = np.zeros(2)
    dice = Random(1)
    purse = Purse([])
    everyones: ClassVar[list[int]] = []
    TABLE = [1, 2]  # noqa: RUF012


def test_nested_defaults_are_copied_but_constants_are_not(world):
    mine = Deep.of(world)
    mine.rooms["hall"].append(2), mine.pair[0].append(2), mine.purse.coins.append(2)
    mine.grid[0] = roll = mine.dice.random()
    with World() as other:
        new = Deep.of(other)
        assert (new.rooms, new.pair, new.purse) == ({"hall": [1]}, ([], 1), Purse([]))
        assert (new.grid.tolist(), new.dice.random()) == ([0, 0], roll)
        assert new.everyones is mine.everyones
        assert new.TABLE is mine.TABLE


def test_a_dataclass_field_without_a_default_is_refused(world):
    @dataclass
    class Score(Resource):
        points: int

    with pytest.raises(InvalidTypeError, match=r"Score\.points needs a default"):
        Score.of(world)


@dataclass(frozen=True, slots=True)
class Pack:
    pockets: dict
    owner: object


def test_entities_spawned_together_share_no_list(world):
    owner = Purse([])
    first, second = world.spawn_many(Purse([1]), Pack({"left": []}, owner), count=2)
    world.get(first, Purse).coins.append(2)
    world.get(first, Pack).pockets["left"].append(2)
    assert (world.get(second, Purse).coins, world.get(second, Pack).pockets) == ([1], {"left": []})
    assert world.get(second, Pack).owner is owner

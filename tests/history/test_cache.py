"""The solver's own state in a save: used if it is sound, and otherwise made afresh."""

from random import Random

import numpy as np
import pytest
from doctoring import doctored
from sandpit import Diary, Fragile, began, build, ended, play

from stunecs import Box, Collider, DistanceJoint, HingeJoint, Mass, Position, Velocity, World
from stunecs.ecs.resources import table_of
from stunecs.rigid import saving, validation
from stunecs.rigid.engine import Engine
from stunecs.rigid.pools import POOL_LAYOUT, in_use

pytestmark = pytest.mark.kernels


def load(world, path):
    """Whether the cache was used."""
    world.load(path)
    return Engine.of(world).pools.header["step"] > 0


@pytest.mark.parametrize("seed", range(3))
def test_an_honest_cache_is_sound(seed):
    with build(seed) as world:
        for step in range(0, 300, 10):
            play(world, step, step + 10)
            engine = Engine.of(world)
            arrays = {name: in_use(engine.pools, name) for name in saving._STORED}
            corners = engine.pools.space.corners[: engine.shapes.corners_used]
            validation.check(arrays, corners, table_of(world).size)
        assert arrays["header"]["pairs_used"] > 0


def test_with_another_layout_the_solver_starts_afresh_and_contacts_still_end(world, tmp_path):
    diary = world.get(world.spawn(Diary()), Diary)
    floor = world.spawn(Position(0, -0.5), Collider(Box(20, 1)))
    stays, leaves, goes = (
        world.spawn(Position(x, 0.5), Mass(1), Collider(Box(1, 1)), Fragile()) for x in (0, 2, 4)
    )
    bob = world.spawn(Position(1, 5), Mass(1), Collider(Box(0.1, 0.1)))
    world.spawn(HingeJoint(floor, bob, at=(0, 5)))
    world.on_collision(Fragile, None, began, ended)
    world.run(seconds=1)
    world.get(leaves, Position).y = 3
    world.despawn(goes)
    diary.lines.clear()
    world.save(path := tmp_path / "file")
    with doctored(path) as (document, _):
        document["physics"]["cache"] = {"layout": "of another version"}
    with World() as other:
        assert not load(other, path)
        other.run(seconds=0.25)
        assert other.get(stays, Position) == pytest.approx((0, 0.5), abs=0.005)
        assert (other.get(bob, Position) - (0, 5)).length == pytest.approx(1, abs=0.005)
        other.get(stays, Velocity).y = 5
        other.run(seconds=0.1)
        lines = [line[1:4] for line in other.get(1, Diary).lines]
    assert lines == [("ended", entity, floor) for entity in (leaves, goes, stays)]


def reopen_without_cache(world, path):
    world.save(path)
    with doctored(path) as (document, _):
        document["physics"].pop("cache", None)
    assert not load(world, path)


@pytest.mark.parametrize("saves_in_a_row", [1, 2])
@pytest.mark.parametrize("steps", [0, 1, 8])
def test_a_drop_through_a_platform_outlasts_the_cache(world, tmp_path, steps, saves_in_a_row):
    world.spawn(Position(0, -0.1), Collider(Box(9, 0.2), one_way=True))
    drops, stays = (world.spawn(Position(x, 0.5), Mass(1), Collider(Box(1, 1))) for x in (0, 2))
    world.run(seconds=0.5)
    world.drop_through(drops)
    world.run(seconds=steps / 60)
    for _ in range(saves_in_a_row):
        reopen_without_cache(world, tmp_path / "file")
    world.run(seconds=1)
    assert world.get(drops, Position).y < -4
    assert world.get(stays, Position).y == pytest.approx(0.5, abs=0.01)


def pause(world):
    pass


@pytest.mark.parametrize("how", ["in play", "twice", "paused"])
def test_a_chain_near_its_limit_outlasts_the_cache_and_still_breaks(world, tmp_path, how):
    links = [world.spawn(Position(0, 0))]
    for number in range(1, 11):
        links.append(world.spawn(Position(0, -number), Mass(20 if number == 10 else 1)))
        world.spawn(DistanceJoint(*links[-2:]))
    world.run(seconds=4)
    for _, (joint,) in world.query(DistanceJoint):
        joint.break_force = 1.1 * joint.load
    if how == "paused":
        world.scenes.push(pause)
    reopen_without_cache(world, path := tmp_path / "file")
    if how == "twice":
        world.step()
        world.save(path)
        world.load(path)
    if how == "paused":
        world.run(seconds=1)
        world.scenes.pop()
    world.run(seconds=2)
    assert len(world.query(DistanceJoint)) == 10
    assert "ColdStart" not in [processor.name for processor in world.processors]
    world.get(links[-1], Mass).value = 30
    world.run(seconds=0.5)
    assert len(world.query(DistanceJoint)) < 10


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_no_doctored_index_reaches_a_kernel_unsound(seed, tmp_path):
    dice, world, path, used = Random(seed), build(seed), tmp_path / "file", []
    play(world, 0, 120)
    world.save(path)
    assert load(world, path)
    for _ in range(60):
        with doctored(path, to=tmp_path / "spoilt") as (document, arrays):
            name = dice.choice([n for n in saving._STORED if n != "touches"])
            place, kind = (
                document["physics"]["cache"]["arrays"][name],
                np.dtype(POOL_LAYOUT[name][0]),
            )
            records = np.frombuffer(
                arrays.data, kind, place["shape"][0] // kind.itemsize, place["at"]
            )
            fields = [field for field in kind.names or () if kind[field].kind in "ib"]
            values = records[dice.choice(fields)] if fields else records
            if len(values):
                index = dice.randrange(len(values))
                wrong = dice.choice([0, 1, -1, index, dice.choice(values.tolist()), 10**9])
                values[index] = min(wrong, 127) if values.dtype == np.int8 else wrong
        used.append(load(world, tmp_path / "spoilt"))
        world.run(seconds=0.05)
        assert np.isfinite(world.arrays(Position).position).all()
    assert 10 < used.count(False) < 60


@pytest.mark.parametrize(
    ("array", "field"),
    [("pieces", "next"), ("nodes", "left"), ("nodes", "parent"), ("links", "next")],
)
def test_a_record_that_points_to_itself_is_found(array, field):
    with build() as world:
        world.step()
        engine = Engine.of(world)
        arrays = {name: in_use(engine.pools, name).copy() for name in saving._STORED}
        index = np.flatnonzero(arrays[array][field])[-1]
        arrays[array][field][index] = index
        corners = engine.pools.space.corners[: engine.shapes.corners_used]
        with pytest.raises(ValueError, match=r"list|tree"):
            validation.check(arrays, corners, table_of(world).size)

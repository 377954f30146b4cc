from collections import Counter, defaultdict
from dataclasses import dataclass, field
from multiprocessing import get_context

import esper
import numpy as np
import pytest
from sandpit import outcome

from stunecs import (
    Box,
    Circle,
    Collider,
    Component,
    Drag,
    InvalidTypeError,
    InvalidValueError,
    Lifetime,
    Mass,
    NotFoundError,
    Position,
    Processor,
    Stage,
    StateError,
    Text,
    Velocity,
    World,
)


@dataclass
class Bag:
    things: list = field(default_factory=list)


class Slotted:
    __slots__ = ("later", "value")


class Fuel(Component):
    litres: float = 1.0


class Tally(Processor):
    transient = ("log",)

    def __init__(self):
        self.count, self.log = 0, []

    def process(self, dt):
        self.count += 1
        self.log.append(self.count)


def pile(world, count):
    world.spawn(Position(0, -0.5), Collider(Box(12, 1)))
    for x in (-5.5, 5.5):
        world.spawn(Position(x, 10), Collider(Box(1, 20)))
    for i in range(count):
        x, y = i % 16 * 0.6 - 4.5 + world.random.uniform(-0.04, 0.04), 1 + i // 16 * 0.6
        world.spawn(Position(x, y), Mass(1), Collider(Circle(0.25)))


def motion_of(world):
    bodies = world.arrays(Mass)
    parts = bodies.position, bodies.velocity, bodies.angle, bodies.angular_velocity
    return np.hstack(parts).tobytes()


@pytest.mark.kernels
def test_a_pile_of_200_balls_restored_in_mid_fall_is_bit_identical_600_steps_on(world):
    pile(world, 200)
    world.run(seconds=0.5)
    speeds = world.arrays(Mass).speed
    assert speeds.min() < 2 < 4.5 < speeds.max(), "some have landed, and others still fall"
    snapshot = world.snapshot()
    world.run(seconds=10)
    expected = motion_of(world)
    world.restore(snapshot)
    assert motion_of(world) != expected
    world.run(seconds=10)
    assert motion_of(world) == expected


def test_ids_and_components_that_are_held_stay_valid(world):
    ball = world.spawn(place := Position(0, 10), Mass(1), bag := Bag(things := ["key"]))
    snapshot = world.snapshot()
    world.run(seconds=1)
    things.append("coin")
    world.despawn(ball)
    newcomer = world.spawn(other := Position(7, 7))
    world.spawn_many(Position(), Fuel(), count=1000)
    world.restore(snapshot)
    assert world.get(ball, Position) is place
    assert place == (0, 10)
    assert world.get(ball, Bag) is bag
    assert bag.things is things == ["key"]
    other.x = 8
    assert (place, other) == ((0, 10), (8, 7)), "a component that has gone keeps its own values"
    assert (world.exists(newcomer), world.query(Fuel), world.time) == (False, [], 0)
    assert world.spawn() == newcomer
    world.step()
    assert place.y < 10


def test_a_component_that_went_to_another_world_stays_there(world):
    entity = world.spawn(Fuel(3))
    snapshot = world.snapshot()
    with World() as other:
        moved = other.spawn(fuel := world.remove(entity, Fuel))
        fuel.litres = 9
        world.restore(snapshot)
        assert (world.get(entity, Fuel).litres, other.get(moved, Fuel).litres) == (3, 9)


def test_any_plain_object_goes_back_with_its_sharing_and_cycles(world):
    slotted, grid, dice = Slotted(), np.zeros(3), np.random.default_rng(1)
    slotted.value, counts, lists = 1, Counter("aab"), defaultdict(list)
    bag = Bag([slotted, grid, counts, lists, {1, 2}, dice, loose := Fuel(5)])
    bag.things.append(bag)
    world.spawn(bag)
    world.score = 3
    snapshot, roll = world.snapshot(), dice.random()
    slotted.value = slotted.later = grid[1] = loose.litres = world.score = world.extra = 2
    counts.update("bc"), lists["x"].append(1), bag.things[4].clear(), bag.things.pop()
    world.restore(snapshot)
    assert (slotted.value, hasattr(slotted, "later"), grid.tolist()) == (1, False, [0, 0, 0])
    assert (counts, lists, bag.things[4], loose.litres) == (Counter("aab"), {}, {1, 2}, 5)
    assert (bag.things[-1] is bag, dice.random()) == (True, roll)
    assert (world.score, hasattr(world, "extra")) == (3, False)


def test_processors_go_back_but_for_their_transient_attributes(world):
    world.add_processor(tally := Tally())
    world.step()
    snapshot, before = world.snapshot(), world.processors
    world.step()
    world.remove_processor(tally)
    world.add_processor(Drag(linear=1))
    world.spawn(Lifetime(1))
    world.restore(snapshot)
    assert (world.processors, tally.count, tally.log) == (before, 1, [1, 2])
    assert esper.get_processor(Tally) is tally
    assert esper.get_processor(Drag) is None
    brief = world.spawn(Lifetime(0.1))
    world.run(seconds=0.2)
    assert not world.exists(brief)


def test_plain_esper_calls_go_back_too(world):
    first, second = esper.create_entity(Fuel(1)), esper.create_entity(Fuel(2))
    esper.delete_entity(second)
    snapshot = world.snapshot()
    world.step()
    esper.delete_entity(first, immediate=True)
    esper.clear_database()
    esper.create_entity(Bag())
    world.restore(snapshot)
    assert (esper.entity_exists(first), esper.entity_exists(second)) == (True, False)
    esper.process(0.1)
    assert esper.get_component(Fuel) == [(first, Fuel(1))]
    assert (esper.get_component(Bag), esper.create_entity()) == ([], second + 1)


def test_input_and_camera_first_used_after_the_snapshot_still_work(world):
    snapshot, controls, camera = world.snapshot(), world.input, world.camera
    controls.press("a")
    camera.zoom = 3
    world.restore(snapshot)
    controls.press("b")
    world.step()
    assert (world.input.held("a"), world.input.held("b")) == (False, True)
    assert world.camera is camera
    assert camera.zoom != 3


def test_a_recording_follows_a_restore_both_ways(world):
    ball = world.spawn(Position(), Velocity(60, 0))
    log = world.record({"x": lambda world: world.get(ball, Position).x})
    world.run(seconds=2 / 60)
    early = world.snapshot()
    world.run(seconds=2 / 60)
    late = world.snapshot()
    world.restore(early)
    world.get(ball, Velocity).x = 0
    world.step()
    assert log["x"] == pytest.approx([0, 1, 2, 2])
    world.restore(late)
    assert log["x"] == pytest.approx([0, 1, 2, 3, 4])


def test_scenes_go_back(world):
    def level(world):
        world.spawn(Mass(1))
        world.add_processor(Tally())

    world.scenes.switch(level)
    world.scenes.push(pause := lambda world: world.spawn(Text("Paused")))
    snapshot = world.snapshot()
    world.scenes.reset(pause)
    world.restore(snapshot)
    world.step()
    assert (world.scenes.stack, world.time) == ((level, pause), 0)
    world.scenes.pop()
    world.step()
    assert (world.query(Text), esper.get_processor(Tally).count) == ([], 1)


def test_during_a_step_both_wait_for_its_end_and_the_keys_stay_the_players(world):
    kept = []

    def checkpoints(world, dt):
        if world.input.pressed("s"):
            kept.append(world.snapshot())
        if world.input.held("z"):
            world.restore(kept[0])

    world.add_processor(checkpoints)
    ball = world.spawn(Mass(1))
    world.input.tap("s")
    world.step()
    height = world.get(ball, Position).y
    world.run(seconds=1)
    world.input.press("z")
    world.run(seconds=1)
    assert (world.time, world.get(ball, Position).y, len(kept)) == (kept[0].time, height, 1)
    assert world.time == world.dt


def test_mistakes_are_refused(world):
    with pytest.raises(InvalidTypeError, match="what snapshot"):
        world.restore("file")
    with World() as other:
        snapshot = other.snapshot()
    with pytest.raises(InvalidValueError, match="another world"):
        world.restore(snapshot)
    with pytest.raises(StateError, match="closed"):
        other.restore(snapshot)
    with pytest.raises(NotFoundError, match="Tally"):
        world.fork(Tally())


def test_a_fork_runs_forces_and_timers_but_other_processors_only_on_request(world):
    world.add_processor(tally := Tally())
    world.add_processor(air := Drag(linear=1))
    ball = world.spawn(Mass(1), Bag())
    world.after(0.1, lambda world, bag: bag.things.append(1), world.get(ball, Bag))
    current = esper.current_world
    with world.fork() as trial:
        trial.run(seconds=30)
        assert trial.get(ball, Velocity).y == pytest.approx(-9.8)
        assert trial.get(ball, Bag).things == [1]
        assert esper.get_processor(Tally) is None
        esper.get_processor(Drag).linear = 5
    with world.fork(tally) as trial:
        trial.step()
        assert esper.get_processor(Tally).count == 1
    assert (world.time, tally.count, air.linear, world.get(ball, Bag)) == (0, 0, 1, Bag())
    assert esper.current_world == current


@pytest.mark.kernels
@pytest.mark.parametrize("stage", [Stage.UPDATE, Stage.FORCES, Stage.LATE])
def test_looking_ahead_during_a_step_foretells_the_future_and_leaves_it_alone(stage):
    foretold = []

    def look_ahead(world, dt):
        if world.time > 0.5 and not foretold:
            with world.fork() as trial:
                while trial.time < 1:
                    trial.step()
                foretold.append(motion_of(trial))

    with World() as plain, World() as curious:
        curious.add_processor(look_ahead, stage)
        for world in (plain, curious):
            pile(world, 30)
            world.add_processor(Drag(linear=0.1))
            world.run(seconds=1)
        assert motion_of(plain) == motion_of(curious) == foretold[0]


def test_a_fork_under_a_pause_does_not_wake_the_originals_processors(world):
    world.add_processor(tally := Tally())
    world.scenes.push(lambda world: None)
    with world.fork() as trial:
        trial.scenes.pop()
        trial.step()
        assert (trial.time, tally.log) == (trial.dt, [])


@pytest.mark.kernels
def test_workers_in_other_processes_give_the_same_numbers():

    expected = [outcome(seed) for seed in range(3)]
    with get_context("spawn").Pool(2) as pool:
        assert pool.map(outcome, range(3)) == expected

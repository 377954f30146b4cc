"""After Ctrl-C at any line, a world goes on whole or says that it was interrupted."""

import signal
from itertools import count

import esper
import pytest
from interrupting import ctrl_c_after

from stunecs import (
    Box,
    Circle,
    Collider,
    DistanceJoint,
    Mass,
    Position,
    SaveError,
    StateError,
    Text,
    Velocity,
    World,
)

pytestmark = pytest.mark.kernels

FLOOR, BALL = 1, 2


def title(world):
    world.spawn(Text("paused"))


def grow(world):
    for x in range(20):
        world.spawn(Position(x / 9, 0.4), Mass(1), Collider(Circle(0.3)))
    world.step()


def write_arrays(world):
    with world.arrays(Mass) as bodies:
        bodies.position += 1
        bodies.velocity += 1


def plain_esper(world):
    esper.add_component(BALL, Velocity(1, 0))
    world.query(Velocity)


CHANGES = {
    "spawn": (1, lambda world: world.spawn(Position(0, 2), Mass(1), Collider(Circle(1)))),
    "despawn": (1, lambda world: world.despawn(BALL)),
    "write": (1, lambda world: setattr(world.get(FLOOR, Position), "y", -5)),
    "arrays": (3, write_arrays),
    "esper": (7, plain_esper),
    "joint": (9, lambda world: (world.spawn(DistanceJoint(FLOOR, BALL)), world.contacts(BALL))),
    "step": (5, World.step),
    "process": (7, lambda world: esper.process(1 / 60)),
    "scene": (23, lambda world: world.scenes.push(title)),
    "growth": (197, grow),
}


def built():
    world = World()
    world.spawn(Position(0, -0.5), Collider(Box(9, 1)))
    world.spawn(Position(0, 0.5), Mass(1), Collider(Circle(0.5)))
    world.step()
    return world


def future(world):
    world.run(seconds=0.05)
    return repr([world.query(Position), world.query(Velocity), world.raycast((3, 9), (3, -9))])


@pytest.mark.parametrize(("stride", "change"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_whole_or_the_world_says_that_it_is_not(stride, change, tmp_path):
    world, path = built(), tmp_path / "file"
    start = world.snapshot()
    outcomes = [future(world)]
    world.restore(start)
    change(world)
    outcomes.append(future(world))
    for lines in count(0, stride):
        world.restore(start)
        with ctrl_c_after(lines) as pressed:
            change(world)
        if not pressed:
            break
        try:
            world.query()
        except StateError:
            with pytest.raises(SaveError, match=r"interrupted.*restore"):
                world.save(path)
            world.restore(start)
            assert future(world) == outcomes[0]
        else:
            is_one_call = stride in (1, 3, 5)
            assert future(world) in outcomes or not is_one_call
    assert lines > 0
    assert not path.exists()


def test_a_load_mends_an_interrupted_world_and_a_bad_file_does_not(tmp_path):
    world = built()
    world.save(path := tmp_path / "file")
    expected, ball = future(world), world.get(BALL, Position)
    with ctrl_c_after(60):
        world.step()
    with pytest.raises(SaveError):
        world.load(tmp_path / "missing")
    with pytest.raises(StateError, match="interrupted"):
        world.step()
    world.load(path)
    assert future(world) == expected
    assert world.get(BALL, Position) is ball


def test_in_the_games_own_code_it_is_like_any_exception():
    def give_up(world, dt):
        raise KeyboardInterrupt

    world = built()
    world.add_processor(give_up)
    with pytest.raises(KeyboardInterrupt):
        world.step()
    world.remove_processor(give_up)
    assert future(world) == future(built())


def test_run_finishes_its_step_first():
    world, steps = built(), []
    world.after(0.1, lambda _: signal.raise_signal(signal.SIGINT))
    world.record({"steps": lambda _: steps.append(1) or 0})
    with pytest.raises(KeyboardInterrupt):
        world.run(seconds=1)
    assert (len(steps), world.time) == (7, pytest.approx(7 / 60))
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    world.step()

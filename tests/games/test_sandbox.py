import math
import random

import pytest

from stunecs import (
    GearJoint,
    HingeJoint,
    Mass,
    MouseJoint,
    Position,
    PulleyJoint,
    Rotation,
    Vec2,
    Velocity,
    WeldJoint,
)
from stunecs.games import sandbox
from stunecs.testing import click_on, drag_mouse, hold


@pytest.fixture
def world():
    with sandbox.build() as world:
        yield world


def open_exhibit(world, name):
    number = [title for title, *_ in sandbox.EXHIBITS].index(name)
    click_on(world, f"{number + 1}  {name}")


def places(world):
    return {entity: Vec2(*position) for entity, (_, position) in world.query(Mass, Position)}


def carry(world, start, *stops):
    world.input.move_mouse(start)
    world.input.press("mouse_left")
    world.step()
    for stop in stops:
        world.input.move_mouse(stop)
        world.run(seconds=1)
    world.input.release("mouse_left")


def test_the_pyramid_stands_until_the_ball_is_swung_at_it(world):
    before = places(world)
    top = max(before, key=lambda entity: before[entity].y)
    world.run(seconds=5)
    assert (places(world)[top] - before[top]).length < 0.03
    carry(world, (-2.5, 1.6), (-6, 2.5), (-8.8, 6))
    world.run(seconds=5)
    assert places(world)[top].y < before[top].y - 1
    assert not world.query(MouseJoint)


def test_the_cradle_moves_one_ball_at_a_time_for_a_minute(world):
    open_exhibit(world, "Cradle")
    energy = world.energy().total
    for _ in range(60):
        world.run(seconds=1)
        assert all(velocity.length < 0.3 for _, (_, velocity) in world.query(Mass, Velocity)[1:4])
    swing = world.query(Mass)[0][1][0].value * 9.8 * 1.41  # the first ball starts 1.41 m up
    assert world.energy().total == pytest.approx(energy, abs=0.05 * swing)


def test_the_bridge_holds_until_the_weights_are_dropped_on_it(world):
    open_exhibit(world, "Bridge")
    world.run(seconds=5)
    assert len(world.query(HingeJoint)) == 17
    for side in (-1, 1):
        carry(world, (side * 8.2, 5), (side * 8.2, 9), (side, 9))
        world.run(seconds=2)
    assert len(world.query(HingeJoint)) < 17
    assert "crack" in world.audio.played


def test_the_car_drives_over_the_hills_and_the_bridge(world):
    open_exhibit(world, "Car")
    for _ in range(40):
        hold(world, "right", seconds=0.3)
        world.run(seconds=0.2)
    assert world.camera.position.x > 62


def test_the_welded_board_snaps_when_it_is_bent(world):
    open_exhibit(world, "Machines")
    world.run(seconds=5)
    assert world.query(WeldJoint)
    carry(world, (6.5, 3), (6.5, 0.5))
    assert not world.query(WeldJoint)


def test_the_rack_drives_the_gears_and_a_load_tips_the_pans(world):
    open_exhibit(world, "Gears")
    world.run(seconds=4)
    first, second = (joint for _, (joint,) in world.query(GearJoint))
    large, last = (world.get(gear, Rotation).angle for gear in (first.a, second.b))
    assert (last, large) == pytest.approx((-1.9 / (8 / math.tau), last * 16 / 24), rel=0.02)
    carry(world, (5.5, 1.5), (5.5, 5.5), (7.5, 5.5))
    world.run(seconds=4)
    assert world.single(PulleyJoint).travel > 3


@pytest.mark.parametrize("name", ["Pyramid", "Cradle", "Bridge", "Machines", "Gears"])
@pytest.mark.slow
def test_nothing_leaves_the_room_in_a_minute_of_rough_handling(world, name):
    dice = random.Random(name)
    open_exhibit(world, name)
    while world.time < 60:
        start = dice.choice([place for place in places(world).values() if place.y < 10])
        drag_mouse(
            world, start, (dice.uniform(-14, 14), dice.uniform(-3, 10)), seconds=dice.random()
        )
        world.input.move_mouse((dice.uniform(-9, 9), dice.uniform(0, 10)))
        hold(world, "mouse_right", seconds=0.5)
        assert all(abs(x) < 10.5 and -0.7 < y < 41 for x, y in places(world).values())
    assert world.query(sandbox.Toy)

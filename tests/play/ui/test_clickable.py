import math

import pytest

from stunecs import (
    Attractor,
    Box,
    Button,
    Circle,
    Clickable,
    Collider,
    Hidden,
    Look,
    Mass,
    MouseJoint,
    OnScreen,
    Parent,
    Polygon,
    Position,
    Rotation,
    Text,
    Velocity,
)
from stunecs.testing import click, drag_mouse

CORNER = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])


@pytest.mark.parametrize(
    ("parts", "inside", "outside"),
    [
        ([Look(CORNER)], (0.5, 1.5), (1.5, 1.5)),
        ([Look(Box(4, 1)), Rotation(math.pi / 2)], (0, 1.9), (1.9, 0)),
        ([Look(Circle(1), scale=2)], (1.9, 0), (1.5, 1.5)),
        ([Collider(Circle(1))], (0.9, 0), (0.8, 0.8)),
        ([Look()], (0.15, 0), (0.5, 0)),
        ([Text("a long label")], (1, 0), (0, 1)),
        ([Look(Box(96, 96)), OnScreen("right")], (9.2, 0), (0, 0)),
    ],
)
def test_it_is_hit_where_it_is_drawn(world, parts, inside, outside):
    clicks = []
    entity = world.spawn(
        *parts, thing := Clickable(on_click=lambda world, entity: clicks.append(entity))
    )
    click(world, outside)
    assert (clicks, thing.hovered) == ([], False)
    click(world, inside)
    assert (clicks, thing.hovered, thing.held) == ([entity], True, False)


def test_only_the_frontmost_that_is_shown_is_hovered(world):
    things = [Clickable() for _ in range(3)]
    entities = [
        world.spawn(Look(Circle(1), z=z), one) for z, one in zip((1, 2, 0), things, strict=True)
    ]
    world.step()
    assert [one.hovered for one in things] == [False, True, False]
    world.add(entities[1], Hidden())
    world.step()
    assert [one.hovered for one in things] == [True, False, False]
    world.spawn(Button("Over"), OnScreen())
    world.step()
    assert not any(one.hovered for one in things)


@pytest.mark.kernels
def test_dragging_moves_a_look_a_child_and_a_body(world):
    world.gravity, dropped = (0, 0), []
    anchor = world.spawn(Position(0, 3), Rotation(1))
    ways = [Position(-3, 0)], [Parent(anchor)], [Position(3, 0), Mass(1), Collider(Circle(0.5))]
    for parts in ways:
        handle = Clickable(draggable=True, on_release=lambda world, entity: dropped.append(entity))
        entity = world.spawn(*parts, Look(Circle(0.5)), handle)
        start = world.get(entity, Position) + (0, 0)
        drag_mouse(world, start, start - (0, 2), seconds=2)
        assert world.get(entity, Position) == pytest.approx(start - (0, 2), abs=0.1)
        assert dropped[-1] == entity
    assert not world.query(MouseJoint)


@pytest.mark.kernels
def test_the_hud_takes_no_part_in_the_physics(world):
    shelf = world.spawn(OnScreen(), Collider(Box(200, 50)), Attractor(1e4))
    world.spawn(Parent(shelf), Collider(Box(200, 50)))
    confetti = world.spawn(OnScreen(), Mass(1), Velocity(1, 0))
    ball = world.spawn(Position(0, 30), Mass(1), Collider(Circle(0.5)))
    world.run(seconds=3)
    assert world.get(ball, Velocity) == pytest.approx((0, -3 * 9.8))
    assert (world.get(confetti, Position), world.at_point((0, 0))) == (pytest.approx((3, 0)), [])
    assert world.momentum().x == 0
    world.remove(shelf, OnScreen)
    assert len(world.at_point((0, 0))) == 2

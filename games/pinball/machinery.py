"""What moves the ball: two flippers and a plunger on motorised joints, and a magnet."""

import math
from typing import Any

from stunecs import (
    Box,
    Circle,
    Collider,
    Component,
    DistanceJoint,
    Hidden,
    HingeJoint,
    Look,
    Mass,
    Polygon,
    Position,
    Rotation,
    SliderJoint,
    Trail,
    Vec2,
    World,
    arc,
    length,
)

from .._arcade import sound
from .table import DIVIDER, PINK, RIGHT, STEEL, UNLIT

RADIUS, MASS = 0.0135, 0.08
LANE_X = (DIVIDER + RIGHT) / 2
PLUNGER, PULL = Vec2(LANE_X, 0.11), 0.06
PIVOT, DROOP, SWING = Vec2(0.09, 0.12), 0.5, 1.0
HEEL = arc((0, 0), 0.011, 1.5, math.tau - 1.5, segments=8)
FLIPPER = Polygon([*HEEL, *arc((0.07, 0), 0.006, -1.5, 1.5, segments=6)])
COIL, COIL_REACH = Vec2(0, 0.46), 0.05


class Ball(Component):
    """Steel."""


class Flipper(Component):
    """On a hinge."""

    button: str
    up: int
    """Which way the motor turns to raise it."""


class Plunger(Component):
    """On a slider."""


class Magnet(Component):
    joules: float = 0.0
    """What it takes to drag a ball away from the middle."""


def magnetism(bodies: Any) -> Any:
    """The slope of the well U = -joules / (1 + r² / reach²), round a coil under the table."""
    coil = bodies.others(Magnet)
    if not (joules := coil[Magnet].joules.item()):
        return 0, 0
    offset = (coil.position - bodies.position) / COIL_REACH
    return 2 * joules / COIL_REACH * offset / (1 + length(offset) ** 2) ** 2


def add_ball(world: World, place: Vec2) -> int:
    look = Look(color="#dfe6f5", outline="white", outline_width=1, z=4)
    steel = Collider(Circle(RADIUS), friction=0.1)
    return world.spawn(Ball(), Position(place), Mass(MASS), steel, look, Trail(0.15))


def serve(world: World) -> None:
    add_ball(world, PLUNGER + (0, 0.04))


def add_flipper(world: World, button: str, up: int) -> None:
    pivot = Vec2(-up * PIVOT.x, PIVOT.y)
    rubber = Collider(FLIPPER, friction=0.9, restitution=0.3)
    turn = Rotation(-DROOP if up > 0 else math.pi + DROOP)
    bat = world.spawn(Position(pivot), turn, Mass(0.25), rubber, Look(color="white", outline=PINK))
    lower, upper = sorted((0, up * SWING))
    hinge = HingeJoint(world.spawn(Position(pivot)), bat, lower=lower, upper=upper, max_torque=2)
    world.spawn(Flipper(button, up), hinge)


def add_plunger(world: World) -> None:
    base = world.spawn(Position(LANE_X, 0.015))
    tip = world.spawn(Position(PLUNGER), Mass(0.15), Collider(Box(0.024, 0.014)), Look(color=STEEL))
    world.spawn(Plunger(), SliderJoint(base, tip, axis=(0, 1), lower=-PULL, upper=0), Hidden())
    world.spawn(DistanceJoint(base, tip, stiffness=330, damping=1))


def work_flippers(world: World, dt: float) -> None:
    for _, (flipper, hinge) in world.query(Flipper, HingeJoint):
        hinge.motor_speed = flipper.up * (40 if world.input.held(flipper.button) else -15)
        if world.input.pressed(flipper.button):
            sound(world, "thud", 0.5, pitch=1.5)


def work_plunger(world: World, dt: float) -> None:
    """The motor draws it back against its spring, in one second."""
    for _, (_, slider) in world.query(Plunger, SliderJoint):
        slider.motor_speed, slider.max_force = -PULL, 30 * world.input.held("plunge")
    if world.input.released("plunge"):
        sound(world, "twang", 0.6)


def add_machinery(world: World) -> None:
    add_flipper(world, "left_flipper", 1)
    add_flipper(world, "right_flipper", -1)
    add_plunger(world)
    world.spawn(Magnet(), Position(COIL), Look(Circle(0.024), color=UNLIT, outline=STEEL, z=-1))
    world.add_force(magnetism, Ball)
    world.add_processor(work_flippers)
    world.add_processor(work_plunger)

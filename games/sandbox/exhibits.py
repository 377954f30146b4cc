"""The things to play with. The floor is at y = 0."""

import math
from itertools import pairwise
from typing import Any

from stunecs import (
    Box,
    Capsule,
    Circle,
    Collider,
    Component,
    Density,
    DistanceJoint,
    FixedRotation,
    GearJoint,
    Hidden,
    HingeJoint,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    PulleyJoint,
    RackJoint,
    Shape,
    SliderJoint,
    Vec2,
    WeldJoint,
    WheelJoint,
    World,
)

COLORS = ["#ff6b81", "#ff9f4a", "#ffd75e", "#5fe0a0", "#4fb4ff", "#b085ff"]
RED, ORANGE, YELLOW, GREEN, BLUE, VIOLET = COLORS
STEEL, TIMBER, SLATE, INK = "#c9d3e6", "#d09a5b", "#39445c", "#141925"
TOP_SPEED, ENGINE_TORQUE = 28.0, 55.0  # rad/s and N m, at each wheel
PITCH = 0.5  # metres from one tooth to the next


class Chime(Component):
    """Clicks when it is hit, where other things knock."""


def fixture(world: World, x: float, y: float, shape: Shape, **material: Any) -> int:
    look = Look(color=SLATE, outline="#5a6888")
    return world.spawn(Position(x, y), Collider(shape, **material), look)


def body(
    world: World, x: float, y: float, shape: Any, color: str, density: float = 10, **material: Any
) -> int:
    look = Look(color=color, outline=INK, outline_width=1.5)
    return world.spawn(Position(x, y), Density(density), Collider(shape, **material), look)


def room(world: World) -> None:
    world.camera.show(-10, -1, 10, 11.5)
    fixture(world, 0, -2, Box(28, 4), friction=0.7)
    for side in (-1, 1):
        fixture(world, side * 11.9, 20, Box(4, 40))
    fixture(world, 0, 42, Box(28, 4))


def pyramid(world: World) -> None:
    room(world)
    for row in range(11):
        for seat in range(11 - row):
            x = 3.5 + 0.66 * (seat - (10 - row) / 2)
            body(world, x, 0.3 + 0.6 * row, Box(0.6, 0.6), COLORS[row // 2], friction=0.6)
    hook = fixture(world, -2.5, 9, Box(1.2, 0.3))
    world.spawn(DistanceJoint(hook, body(world, -2.5, 1.6, Circle(0.9), STEEL, 160), rope=True))


def cradle(world: World) -> None:
    room(world)
    bar = fixture(world, 0, 8.5, Box(8, 0.3))
    for seat in range(5):
        hook = Vec2(1.3 * (seat - 2), 0)
        place = hook + (0, 8.5) + Vec2(0, -6).rotated(-0.7 * (seat == 0))
        ball = body(world, place.x, place.y, Circle(0.65), STEEL, friction=0, restitution=1)
        world.add(ball, Chime())
        world.spawn(DistanceJoint(bar, ball, offset_a=hook))
        world.spawn(Parent(ball, (-0.25, 0.28), upright=True), Look(Circle(0.13), "#fffc"))


def span(world: World, left: int, right: int, start: Vec2, planks: int, strength: float) -> None:
    """A bridge of planks 0.8 m long, laid level."""
    shape = Capsule(0.95, 0.24)
    deck = [
        body(world, start.x + 0.8 * (n + 0.5), start.y, shape, TIMBER, 20, friction=0.9)
        for n in range(planks)
    ]
    for n, (a, b) in enumerate(pairwise([left, *deck, right])):
        world.spawn(HingeJoint(a, b, at=start + (0.8 * n, 0), break_force=strength))


def bridge(world: World) -> None:
    room(world)
    left, right = (fixture(world, side * 8.2, 2.25, Box(3.6, 4.5)) for side in (-1, 1))
    span(world, left, right, Vec2(-6.4, 4.38), planks=16, strength=30_000)
    for n in range(5):
        body(world, n - 2, 5, Box(0.7, 0.7) if n % 2 else Circle(0.4), COLORS[n])
    for side in (-1, 1):
        weight = Polygon([(-0.75, 0), (0.75, 0), (0.5, 1.1), (-0.5, 1.1)])
        body(world, side * 8.2, 4.5, weight, STEEL, 150)


def car(world: World) -> None:
    hills = [(x / 2, 0.7 * (1 - math.cos(x * math.pi / 12))) for x in range(73)]
    near = [
        (-12, -12),
        (-12, 9),
        (-9, 9),
        (-9, 0),
        *((x + 6, y) for x, y in hills),
        (46, 0),
        (46, -12),
    ]
    ramp = [(64, 0), (68, 1.1), (68.1, 0)]
    far = [(55.6, -12), (55.6, 0), *ramp, (96, 0), (96, 9), (99, 9), (99, -12)]
    left, right = (fixture(world, 0, 0, Polygon(bank), friction=0.9) for bank in (near, far))
    fixture(world, 50, -12, Box(20, 8))
    span(world, left, right, Vec2(46, -0.12), planks=12, strength=math.inf)
    for n in range(15):
        body(world, 78 + 0.55 * (n % 3), 0.25 + 0.5 * (n // 3), Box(0.5, 0.5), COLORS[n // 3], 3)
    outline = [
        (-1.5, -0.25),
        (1.5, -0.25),
        (1.5, 0.1),
        (0.7, 0.3),
        (0.2, 0.8),
        (-0.9, 0.8),
        (-1.5, 0.25),
    ]
    chassis = body(world, 0, 1.05, Polygon(outline), RED, 14)
    glass = Polygon([(0.5, 0.3), (0.12, 0.68), (-0.82, 0.68), (-1.2, 0.3)])
    world.spawn(Parent(chassis), Look(glass, "#bfeaff"))
    for x in (-1, 1):
        wheel = body(world, x, 0.45, Circle(0.45), "#22262f", friction=1.3)
        world.get(wheel, Look).outline = STEEL
        world.spawn(Parent(wheel), Look([Box(0.6, 0.09), Box(0.09, 0.6)], STEEL))
        world.spawn(WheelJoint(chassis, wheel, lower=-0.25, upper=0.25))
    world.camera.zoom = 44
    world.camera.follow(chassis, smoothing=0.25, offset=(2, 2.5))
    world.add_processor(drive)


def drive(world: World, dt: float) -> None:
    throttle = world.input.axis("horizontal")
    for _, (axle,) in world.query(WheelJoint):
        axle.motor_speed = -TOP_SPEED * throttle
        axle.max_torque = ENGINE_TORQUE if throttle else 2.0


def machines(world: World) -> None:
    room(world)
    fixture(world, -6, 6.5, Capsule(6, 0.5), surface_speed=1.2, friction=0.9)
    for n in range(5):
        body(world, -8.3 + 0.9 * n, 7.1, Box(0.6, 0.6) if n % 2 else Capsule(0.8, 0.5), COLORS[n])
    axle = world.spawn(Position(-2, 3.5))
    sails = Collider([Capsule(3.6, 0.25), Capsule(0.25, 3.6)])
    mill = world.spawn(Position(-2, 3.5), Mass(15), sails, Look(color=TIMBER))
    world.spawn(HingeJoint(axle, mill, motor_speed=1, max_torque=400))
    crank = body(world, 2.5, 1.6, Circle(1), BLUE)
    frame = world.spawn(Position(2.5, 1.6))
    world.spawn(HingeJoint(frame, crank, motor_speed=3, max_torque=3000))
    piston = body(world, 2.5, 4.6, Box(2, 0.4), ORANGE)
    world.spawn(SliderJoint(frame, piston, axis=(0, 1)))
    world.spawn(DistanceJoint(crank, piston, offset_a=(0.75, 0)))
    body(world, 2.5, 5.2, Box(0.8, 0.8), GREEN)
    hook, bob = fixture(world, 6.5, 9, Box(1.2, 0.3)), body(world, 6.5, 6.8, Circle(0.5), VIOLET)
    world.spawn(DistanceJoint(hook, bob, stiffness=70, damping=0.5))
    wall, board = fixture(world, 9.6, 3, Box(0.6, 1)), body(world, 7.8, 3, Box(3, 0.25), YELLOW)
    world.spawn(WeldJoint(wall, board, at=(9.3, 3), break_torque=1500))


def gear(world: World, place: Vec2, teeth: int, color: str, phase: float) -> int:
    """The teeth are only drawn. A joint does the meshing."""
    radius = teeth * PITCH / math.tau
    profile = [(-0.3, -0.11), (-0.14, 0.11), (0.14, 0.11), (0.3, -0.11)]
    outline = [
        Vec2(radius + height, 0).rotated((tooth + share + phase) * math.tau / teeth)
        for tooth in range(teeth)
        for share, height in profile
    ]
    wheel = body(world, place.x, place.y, Circle(radius), color)
    world.get(wheel, Look).shape = Polygon(outline)
    world.spawn(Parent(wheel, (0.6 * radius, 0)), Look(Circle(0.14 * radius), INK))
    world.spawn(HingeJoint(world.spawn(Position(*place)), wheel, max_torque=2))  # friction
    return wheel


def gears(world: World) -> None:
    room(world)
    wheels, x = [], -8.8
    for number, (teeth, color) in enumerate([(24, BLUE), (10, YELLOW), (16, GREEN)]):
        radius = teeth * PITCH / math.tau
        wheels.append(gear(world, Vec2(x + radius, 5), teeth, color, number % 2 / 2))
        x += 2 * radius
    world.spawn(GearJoint(wheels[0], wheels[1], -24 / 10))
    world.spawn(GearJoint(wheels[1], wheels[2], -10 / 16))
    rack = body(world, x + 0.27, 5, Box(0.3, 12 * PITCH), ORANGE, 4)
    cogs = [Box(0.24, 0.4 * PITCH, offset=(-0.26, (n + 0.5) * PITCH)) for n in range(-6, 6)]
    world.spawn(Parent(rack), Look(cogs, ORANGE))
    rail = world.spawn(Position(x + 0.27, 5))
    world.spawn(SliderJoint(rail, rack, axis=(0, 1), lower=-1.9, upper=2.4), Hidden())
    world.spawn(RackJoint(rack, wheels[2], radius, axis=(0, 1)))

    tray = [Box(2.2, 0.2), *(Box(0.2, 0.7, offset=(side, 0.25)) for side in (-1, 1))]
    left, right = (body(world, x, 4, tray, TIMBER) for x in (3.5, 7.5))
    for pan in (left, right):
        world.add(pan, FixedRotation())
    world.spawn(PulleyJoint(left, right, over_a=(3.5, 9), over_b=(7.5, 9)))
    for n in range(3):
        body(world, 5.5, 0.3 + 0.6 * n, Box(0.6, 0.6), COLORS[2 * n + 1])


EXHIBITS = [
    ("Pyramid", pyramid, "Swing the wrecking ball"),
    ("Cradle", cradle, "Lift one ball, or two, and let go"),
    ("Bridge", bridge, "Load the bridge until it breaks"),
    ("Car", car, "Drive with {horizontal}, over the hills and the bridge"),
    ("Machines", machines, "A belt, a mill, a piston, a spring and a weld that can snap"),
    ("Gears", gears, "Turn a gear, lift the rack, or load a pan of the pulley"),
]

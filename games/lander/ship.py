"""The lander: its engine, its controls and its looks."""

import math

from numpy.typing import ArrayLike

from stunecs import (
    AngularVelocity,
    Bodies,
    Box,
    Capsule,
    Circle,
    Component,
    Emitter,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Rotation,
    Segment,
    Vec2,
    Velocity,
    World,
    vector,
)
from stunecs.portable import cos, sin

from .planet import GOLD

DRY_MASS, FULL_TANK = 600.0, 400.0  # kg
THRUST, BURN = 9000.0, 28.0  # N, and kg/s while it fires
TURN_RATE = 1.8  # rad/s
SAFE_FALL, SAFE_DRIFT, SAFE_TILT = 3.0, 2.0, math.radians(12)

FEET = [Vec2(-1.7, -1.8), Vec2(1.7, -1.8)]
HULL = [Vec2(-1.2, 0.6), Vec2(0, 1.7), Vec2(1.2, 0.6)]


class Lander(Component):
    fuel: float = FULL_TANK
    throttle: float = 0.0


def engine(bodies: Bodies) -> ArrayLike:
    push = THRUST * bodies[Lander].throttle
    return vector(-push * sin(bodies.angle), push * cos(bodies.angle))


def fly(world: World, dt: float) -> None:
    for _, (lander, mass, spin, exhaust) in world.query(Lander, Mass, AngularVelocity, Emitter):
        spin.rate += (-TURN_RATE * world.input.axis("horizontal") - spin.rate) * min(10 * dt, 1)
        lander.throttle = min(world.input.strength("thrust"), lander.fuel / (BURN * dt))
        lander.fuel = max(lander.fuel - lander.throttle * BURN * dt, 0.0)
        mass.value = DRY_MASS + lander.fuel
        exhaust.rate = 420 * lander.throttle


def rumble(world: World) -> None:
    for _, (lander,) in world.query(Lander):
        if lander.throttle:
            world.audio.play("engine", volume=lander.throttle, pitch=world.random.uniform(0.9, 1.1))


def tilt_of(world: World, ship: int) -> float:
    return abs(math.remainder(world.get(ship, Rotation).angle, math.tau))


def add_ship(world: World) -> int:
    exhaust = Emitter(life=0.32, speed=22, direction=-math.pi / 2, spread=0.3, offset=(0, -1.1))
    exhaust.radius, exhaust.inherit, exhaust.glow, exhaust.z = 0.42, 1, True, -1
    exhaust.color, exhaust.end_color = "#ffe2a0", "#ff401000"
    cabin = Look(Capsule(2.3, 2.0, offset=(0, 0.7)), "#f3e9e1")
    state = Position(-16, 42), Velocity(2, 7), Mass(DRY_MASS + FULL_TANK), AngularVelocity()
    ship = world.spawn(*state, Lander(), cabin, exhaust)
    legs = [Segment((foot.x * 0.6, -0.5), foot, radius=0.09) for foot in FEET]
    soles = [Box(0.8, 0.16, offset=foot + (0, 0.08)) for foot in FEET]
    nozzle = Polygon([(-0.3, -0.7), (0.3, -0.7), (0.55, -1.3), (-0.55, -1.3)])
    world.spawn(Parent(ship), Look([*legs, *soles, nozzle], "#b9b2bd"))
    world.spawn(Parent(ship), Look(Box(2.7, 0.9, offset=(0, -0.4)), GOLD))
    world.spawn(Parent(ship, (0, 0.8)), Look(Circle(0.5), "#3d8fd1", outline="#23344d"))
    return ship

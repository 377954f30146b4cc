"""Land on a pad before the fuel runs out: thrust is a force, and fuel is mass.

Up fires the engine; left and right turn. The narrower the pad, the more it scores.
"""

import math
import random
from bisect import bisect
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stunecs import (
    AngularVelocity,
    Bodies,
    Box,
    Capsule,
    Chain,
    Circle,
    Component,
    Emitter,
    Look,
    Mass,
    OnScreen,
    Parent,
    Polygon,
    Position,
    Rotation,
    Segment,
    Static,
    Text,
    Vec2,
    Velocity,
    World,
    length,
    vector,
)

GRAVITY = 3.7  # m/s², as on Mars
DRY_MASS, FULL_TANK = 600.0, 400.0  # kg
THRUST, BURN = 9000.0, 28.0  # N, and kg/s while it fires
TURN_RATE = 1.8  # rad/s
AIR_DRAG = 3.0  # kg/m
SAFE_FALL, SAFE_DRIFT, SAFE_TILT = 3.0, 2.0, math.radians(12)

GROUND = [
    *((-120, 30), (-84, 19), (-66, 25), (-50, 22), (-45, 27), (-40, 17), (-37, 12), (-30, 12)),
    *((-26, 19), (-21, 23), (-16, 15), (-11, 12), (-7, 6), (7, 6), (11, 11), (16, 10), (21, 20)),
    *((26, 26), (29, 21), (31, 16), (36, 16), (39, 24), (44, 30), (50, 25), (70, 18), (120, 28)),
]
PADS = [(-37, -30, 12, 3), (-7, 7, 6, 1), (31, 36, 16, 5)]  # left, right, height, multiplier
FEET = [Vec2(-1.7, -1.8), Vec2(1.7, -1.8)]
HULL = [Vec2(-1.2, 0.6), Vec2(0, 1.7), Vec2(1.2, 0.6)]

PALE, GOOD, BAD, GOLD = "#f3e9e1", "#7df0a8", "#ff7b6b", "#ffc857"
NIGHT = (23, 18, 38)
GAUGE = 150


class Lander(Component):
    fuel: float = FULL_TANK
    throttle: float = 0.0


@dataclass
class Cockpit:
    """The entities that show the lander's state."""

    gauge: int
    fuel: int
    fall: int
    drift: int
    tilt: int
    wind: int


class Dust(Component):
    """Shows the wind."""


def wind(time: float) -> float:
    return 3 + 4 * math.sin(0.35 * time) + 2 * math.sin(0.9 * time)


def engine(bodies: Bodies) -> ArrayLike:
    push = THRUST * bodies[Lander].throttle
    return vector(-push * np.sin(bodies.angle), push * np.cos(bodies.angle))


def air(bodies: Bodies) -> ArrayLike:
    breeze = (wind(bodies.time), 0.0) - bodies.velocity
    return AIR_DRAG * length(breeze) * breeze


def fly(world: World, dt: float) -> None:
    for ship, (lander, mass, spin, exhaust) in world.query(Lander, Mass, AngularVelocity, Emitter):
        spin.rate += (-TURN_RATE * world.input.axis("horizontal") - spin.rate) * min(10 * dt, 1)
        lander.throttle = min(world.input.strength("thrust"), lander.fuel / (BURN * dt))
        lander.fuel = max(lander.fuel - lander.throttle * BURN * dt, 0.0)
        mass.value = DRY_MASS + lander.fuel
        exhaust.rate = 420 * lander.throttle
        check_ground(world, ship)


def ground_height(x: float) -> float:
    index = min(max(bisect(GROUND, (x, math.inf)), 1), len(GROUND) - 1)
    (x0, y0), (x1, y1) = GROUND[index - 1 : index + 1]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def tilt_of(world: World, ship: int) -> float:
    return abs(math.remainder(world.get(ship, Rotation).angle, math.tau))


def check_ground(world: World, ship: int) -> None:
    position, velocity = world.get(ship, Position), world.get(ship, Velocity)
    points = [position + point.rotated(world.get(ship, Rotation).angle) for point in FEET + HULL]
    if abs(position.x) > 60 or position.y > 110:
        crash(world, ship, "Lost: out of radio range")
    elif any(y <= ground_height(x) for x, y in points):
        pads = [pad for pad in PADS if all(pad[0] <= x <= pad[1] for x, _ in points[:2])]
        if not pads:
            crash(world, ship, "Crashed: missed the pad")
        elif -velocity.y > SAFE_FALL or abs(velocity.x) > SAFE_DRIFT:
            crash(world, ship, f"Crashed: {velocity.length:.1f} m/s is too fast")
        elif tilt_of(world, ship) > SAFE_TILT:
            crash(world, ship, "Crashed: tipped over")
        else:
            land(world, ship, *pads[0][2:])


def land(world: World, ship: int, height: float, multiplier: int) -> None:
    score = multiplier * round(100 + world.remove(ship, Lander).fuel)
    x = world.get(ship, Position).x
    world.add(ship, Static(), Position(x, height - FEET[0].y), Rotation(0))
    world.remove(ship, Emitter)
    dust = Emitter(burst=90, once=True, speed=9, spread=math.pi, drag=3, color="#e0a07ab0")
    dust.radius, dust.end_radius = 0.2, 0.7
    world.spawn(Position(x, height), dust)
    finish(world, "won", f"Landed! {score} points", GOOD)


def crash(world: World, ship: int, reason: str) -> None:
    x, y = world.get(ship, Position)
    fire = Emitter(burst=260, once=True, speed=16, drag=2.5, radius=0.9, variety=0.9, glow=True)
    fire.color, fire.end_color = "#ffd98a", "#ff3c0000"
    debris = Emitter(burst=60, once=True, speed=13, gravity=2, life=2.5, radius=0.25, z=-1)
    for emitter in (fire, debris):
        world.spawn(Position(x, y), emitter)
    world.despawn(ship)
    world.camera.shake(1.2, seconds=0.7)
    finish(world, "lost", reason, BAD)


def finish(world: World, outcome: str, message: str, color: str) -> None:
    world.outcome = outcome
    world.spawn(Text(message, "center", 36, color, font="bold", offset=(0, 110)))
    world.spawn(Text("Press R to fly again", "center", color=PALE, offset=(0, 110)))


def show_state(world: World, dt: float) -> None:
    breeze = wind(world.time)
    for _, (_, emitter) in world.query(Dust, Emitter):
        emitter.speed = 2 * breeze
    for ship, (lander, velocity, cockpit) in world.query(Lander, Velocity, Cockpit):
        tilt = tilt_of(world, ship)
        for entity, words, safe in [
            (cockpit.fuel, f"fuel  {lander.fuel:5.0f} kg", lander.fuel > FULL_TANK / 5),
            (cockpit.fall, f"fall  {-velocity.y:5.1f} m/s", -velocity.y <= SAFE_FALL),
            (cockpit.drift, f"drift {velocity.x:5.1f} m/s", abs(velocity.x) <= SAFE_DRIFT),
            (cockpit.tilt, f"tilt  {math.degrees(tilt):5.0f}°", tilt <= SAFE_TILT),
        ]:
            text = world.get(entity, Text)
            text.text, text.color = words, GOOD if safe else BAD
        world.get(cockpit.wind, Text).text = f"wind {abs(breeze):.1f} m/s {'←→'[breeze > 0]}"
        width = max(GAUGE * lander.fuel / FULL_TANK, 0.01)
        world.get(cockpit.gauge, Look).shape = Box(width, 8, offset=(width / 2, 0))


def add_scenery(world: World) -> None:
    dice = random.Random(4)
    for _ in range(160):
        x, y = dice.uniform(-120, 120), dice.uniform(25, 100)
        world.spawn(Position(x, y), Look(dot=dice.uniform(0.6, 1.6), opacity=y / 110, z=-9))
    for y in range(10, 60):  # bands of colour make the glow of dusk
        glow = ((60 - y) / 50) ** 2
        sky = np.add(NIGHT, np.multiply(glow, (210, 90, 50)))
        world.spawn(Position(0, y), Look(Box(240, 1.3), tuple(sky), z=-10))
    world.spawn(Position(17, 49), Look(Circle(2.6), "#d9c6c0", z=-7))
    world.spawn(Position(17.8, 49.6), Look(Circle(0.6), "#bfa9a4", z=-7))
    world.spawn(Position(16.1, 48.2), Look(Circle(0.4), "#bfa9a4", z=-7))
    for low, color in ((22, "#5a2f43"), (14, "#47243a")):
        ridge = [(x, low + dice.uniform(0, 11)) for x in range(-120, 121, 8)]
        world.spawn(Look(Polygon([*ridge, (120, -60), (-120, -60)]), color, z=-6))
    for x in range(-50, 51, 10):
        mote = Emitter(1.5, life=7, direction=0, spread=0.5, radius=0.14, color="#ffcfae90", z=-5)
        world.spawn(Position(x, dice.uniform(18, 50)), mote, Dust())
    world.spawn(Look(Polygon([*GROUND, (120, -60), (-120, -60)]), "#24131f", z=1))
    world.spawn(Look(Chain(GROUND), "#e08a62", z=1))
    for left, right, height, multiplier in PADS:
        pad = Look(Box(right - left, 0.6, offset=(0, -0.3)), GOLD, z=2)
        label = Text(f"x{multiplier}", "top", color=GOLD, font="bold", offset=(0, -8), z=2)
        world.spawn(Position((left + right) / 2, height), pad, label)


def add_cockpit(world: World) -> Cockpit:
    world.spawn(OnScreen("top-left"), Position(16 + GAUGE / 2, -22), Look(Box(GAUGE, 8), "#fff3"))
    gauge = world.spawn(OnScreen("top-left"), Position(16, -22), Look(Box(1, 8), GOLD))
    fuel, fall, drift, tilt = world.spawn_many(Text(size=16, font="mono", offset=(0, -18)), count=4)
    windsock = world.spawn(Text(anchor="top-right", size=16, color=PALE, font="mono"))
    world.spawn(Text("↑ thrust    ← → turn    Touch down with every figure green", "bottom", 14))
    return Cockpit(gauge, fuel, fall, drift, tilt, windsock)


def add_ship(world: World) -> None:
    exhaust = Emitter(life=0.32, speed=22, direction=-math.pi / 2, spread=0.3, offset=(0, -1.1))
    exhaust.radius, exhaust.inherit, exhaust.glow, exhaust.z = 0.42, 1, True, -1
    exhaust.color, exhaust.end_color = "#ffe2a0", "#ff401000"
    cabin = Look(Capsule(2.3, 2.0, offset=(0, 0.7)), PALE)
    state = Position(-22, 52), Velocity(3, 0), Mass(DRY_MASS + FULL_TANK), AngularVelocity()
    ship = world.spawn(*state, Lander(), add_cockpit(world), cabin, exhaust)
    legs = [Segment((foot.x * 0.6, -0.5), foot, 0.09) for foot in FEET]
    soles = [Box(0.8, 0.16, offset=foot + (0, 0.08)) for foot in FEET]
    nozzle = Polygon([(-0.3, -0.7), (0.3, -0.7), (0.55, -1.3), (-0.55, -1.3)])
    world.spawn(Parent(ship), Look([*legs, *soles, nozzle], "#b9b2bd"))
    world.spawn(Parent(ship), Look(Box(2.7, 0.9, offset=(0, -0.4)), GOLD))
    world.spawn(Parent(ship, (0, 0.8)), Look(Circle(0.5), "#3d8fd1", "#23344d"))


def build() -> World:
    world = World(gravity=(0, -GRAVITY))
    world.camera.show(-48, -3, 48, 60)
    world.camera.background = NIGHT
    world.input.bind("thrust", "up", "w", "space", "pad_a", "pad_right_trigger")
    add_scenery(world)
    add_ship(world)
    world.add_force(engine, Lander)
    world.add_force(air)
    world.add_processor(show_state)
    world.add_processor(fly)
    return world

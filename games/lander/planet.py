"""The ground, its pads, the wind and the sky."""

import math
import random
from bisect import bisect

import numpy as np
from numpy.typing import ArrayLike

from stunecs import (
    Bodies,
    Box,
    Chain,
    Circle,
    Component,
    Emitter,
    Look,
    Polygon,
    Position,
    Text,
    World,
    length,
)
from stunecs.portable import sin

GRAVITY = 3.7  # m/s², as on Mars
AIR_DRAG = 3.0  # kg/m

GROUND = [
    *((-120, 30), (-84, 19), (-66, 25), (-50, 22), (-45, 27), (-40, 17), (-37, 12), (-30, 12)),
    *((-26, 19), (-21, 23), (-16, 15), (-11, 12), (-7, 6), (7, 6), (11, 11), (16, 10), (21, 20)),
    *((26, 26), (29, 21), (31, 16), (36, 16), (39, 24), (44, 30), (50, 25), (70, 18), (120, 28)),
]
PADS = [(-37, -30, 12, 3), (-7, 7, 6, 1), (31, 36, 16, 5)]  # left, right, height, multiplier

NIGHT, GOLD = (23, 18, 38), "#ffc857"


class Dust(Component):
    """Shows the wind."""


def wind(time: float) -> float:
    return 3 + 4 * sin(0.35 * time) + 2 * sin(0.9 * time)


def air(bodies: Bodies) -> ArrayLike:
    breeze = (wind(bodies.time), 0.0) - bodies.velocity
    return AIR_DRAG * length(breeze) * breeze


def blow_dust(world: World, dt: float) -> None:
    for _, (_, emitter) in world.query(Dust, Emitter):
        emitter.speed = 2 * wind(world.time)


def ground_height(x: float) -> float:
    index = min(max(bisect(GROUND, (x, math.inf)), 1), len(GROUND) - 1)
    (x0, y0), (x1, y1) = GROUND[index - 1 : index + 1]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def add_scenery(world: World) -> None:
    dice = random.Random(4)
    for _ in range(160):
        x, y = dice.uniform(-70, 70), dice.uniform(25, 130)
        world.spawn(Position(x, y), Look(dot=dice.uniform(0.6, 1.6), opacity=min(y / 90, 1), z=-9))
    for y in range(10, 60):  # bands of colour make the glow of dusk
        glow = ((60 - y) / 50) ** 2
        sky = np.add(NIGHT, np.multiply(glow, (210, 90, 50)))
        world.spawn(Position(0, y), Look(Box(240, 1.3), tuple(sky), z=-10))
    world.spawn(Position(13, 52), Look(Circle(2.6), "#d9c6c0", z=-7))
    world.spawn(Position(13.8, 52.6), Look(Circle(0.6), "#bfa9a4", z=-7))
    world.spawn(Position(12.1, 51.2), Look(Circle(0.4), "#bfa9a4", z=-7))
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

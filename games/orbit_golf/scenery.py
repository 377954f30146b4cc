"""How space looks. Everything is made of circles and polygons."""

import math
import random

import numpy as np

from stunecs import (
    AngularVelocity,
    Chain,
    Circle,
    Emitter,
    Look,
    Polygon,
    Position,
    Vec2,
    World,
)

from .course import Orb

MINT = (120, 255, 200)


def paint(world: World, place: Vec2, *components: object) -> None:
    world.spawn(Position(*place), *components)


def mixed(color: tuple[int, ...], toward: int, share: float) -> list[float]:
    return [part + (toward - part) * share for part in color]


def paint_stars(world: World) -> None:
    chance = np.random.default_rng(1)
    world.camera.background = "#080a18"
    world.spawn_many(
        Position.many(chance.uniform((-24, -15), (24, 15), (900, 2))),
        Look.many(
            color=chance.choice(["#ffffff", "#b8ccff", "#ffe2c0"], 900).tolist(),
            dot=0.6 + chance.random(900) ** 5,
            opacity=chance.uniform(0.2, 0.8, 900),
            z=-10,
        ),
    )


def paint_glow(
    world: World, place: Vec2, radius: float, reach: float, color: tuple[int, ...]
) -> None:
    for layer in range(1, 13):
        halo = Circle(radius + reach * (layer / 12) ** 2)
        paint(world, place, Look(halo, color, opacity=0.035, z=-6))


def paint_orb(world: World, orb: Orb) -> None:
    place, radius, color = Vec2(orb.x, orb.y), orb.radius, orb.color
    paint_glow(world, place, radius, 1.8 if orb.burns else 0.8, color)
    paint(world, place, Look(Circle(radius), color, z=1))
    if not orb.burns:
        paint_terrain(world, orb)
        return
    for layer in range(1, 9):
        paint(world, place, Look(Circle(radius * (1 - layer**2 / 90)), "#fffbe6", opacity=0.2, z=2))
    speed = radius + (3 if orb.surface_gravity < 0 else 0.6)
    paint(world, place, Emitter(70, speed=speed, life=1.3, radius=0.09, color=color, z=-5))


def paint_terrain(world: World, orb: Orb) -> None:
    """Craters that turn with the planet, under a night side that does not."""
    place, radius, chance = Vec2(orb.x, orb.y), orb.radius, random.Random(repr(orb))
    craters = []
    for index in range(8):  # on a sunflower spiral, so that none overlap
        spot = Vec2(0.78 * math.sqrt((index + 0.4) / 8), 0).rotated(2.4 * index)
        craters.append(Circle(radius * chance.uniform(0.07, 0.19), offset=spot * radius))
    spin = AngularVelocity(chance.choice((-0.3, 0.3)) / radius)
    paint(world, place, spin, Look(craters, mixed(orb.color, 0, 0.17), z=2))
    rim = [Vec2(radius, 0).rotated(math.pi * (step / 32 - 0.5)) for step in range(33)]
    for bulge in (0.25, 0.45, 0.65):
        night = [*rim, *(Vec2(x * bulge, y) for x, y in rim[-2:0:-1])]
        shape = Polygon([point.rotated(-0.7) for point in night])
        paint(world, place, Look(shape, "#080a28", opacity=0.2, z=3))


def paint_cup(world: World, place: Vec2, radius: float) -> None:
    """A whirlpool with a flag in it."""
    paint_glow(world, place, radius, 1, MINT)
    paint(world, place, Look(Circle(radius), "black", outline=MINT, z=-4))
    arm = [Vec2(radius * (1 + step / 16), 0).rotated(-step / 8) for step in range(13)]
    arms = [Chain([point.rotated(turn * math.tau / 4) for point in arm]) for turn in range(4)]
    paint(world, place, AngularVelocity(1.5), Look(arms, MINT, opacity=0.5, z=-5))
    paint(world, place, Look(Chain([(0, 0), (0, 1.9)]), "white", z=4))
    paint(world, place, Look(Polygon([(0, 1.9), (0.95, 1.55), (0, 1.2)]), "#ff5a6e", z=5))


def puff(world: World, place: Position, color: str | tuple[int, ...], count: int) -> None:
    sparks = Emitter(burst=count, speed=5, drag=3, life=0.9, color=color, z=8, once=True)
    world.spawn(Position(*place), sparks)

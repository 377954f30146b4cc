"""Rocks are convex polygons. A shot cuts one in two, and the halves share its mass and motion."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from stunecs import (
    AngularVelocity,
    Collider,
    Component,
    Contact,
    Emitter,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Rotation,
    Vec2,
    Velocity,
    World,
)
from stunecs.portable import cos, sin

from .space import GOLD, HALF, ROCKS, Scored, Wraps, sparks

DENSITY = 4.0  # kg/m²
SMALLEST = 3.6  # m²: a rock under this crumbles
PARTING = 1.8  # m/s, of each half
CLEARANCE = 12.0  # m
SUN = 2.2  # radians: where the light comes from
TINTS = (("#2a2340", "#c9b8e8"), ("#33222b", "#f0bfa0"), ("#1c2a3c", "#a8cfe6"))  # shade, light


class Rock(Component):
    """Its corners go counter-clockwise about its centre of mass."""

    corners: tuple[Vec2, ...]
    tint: int = 0


class Facet(Component):
    """A face of a rock, lit by how nearly it is turned to the sun."""

    facing: float


def sides(corners: Sequence[Vec2]) -> list[tuple[Vec2, Vec2]]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def area(corners: Sequence[Vec2]) -> float:
    return math.fsum(a.cross(b) for a, b in sides(corners)) / 2


def centroid(corners: Sequence[Vec2]) -> Vec2:
    return sum(((a + b) * a.cross(b) for a, b in sides(corners)), Vec2()) / (6 * area(corners))


def cut(corners: Sequence[Vec2], outward: Vec2) -> list[Vec2]:
    """The part on the `outward` side of a line through the origin, with its new corners chipped."""
    kept = []
    for a, b in sides(corners):
        height_a, height_b = a.dot(outward), b.dot(outward)
        if height_a > 0:
            kept.append(a)
        if (height_a > 0) != (height_b > 0):
            crossing = a + (b - a) * height_a / (height_a - height_b)
            kept.append(crossing * 0.6)
    return kept


def spawn_rock(world: World, corners: Sequence[Vec2], tint: int, *state: object) -> int:
    middle = centroid(corners)
    corners = tuple(corner - middle for corner in corners)
    shade, light = TINTS[tint]
    rock = world.spawn(
        Rock(corners, tint),
        Collider(Polygon(corners), friction=0.1, restitution=0.9, layer=ROCKS),
        Look(color=shade, outline=light, outline_width=1.2),
        Wraps(0.8 * max(corner.length for corner in corners)),
        *state,
    )
    crown = [corner * world.random.uniform(0.45, 0.65) for corner in corners]
    world.spawn(Parent(rock), Look(Polygon(crown), light, opacity=0.42, z=1))
    for (a, b), (c, d) in zip(sides(corners), sides(crown), strict=True):
        facet = Look(Polygon([a, b, d, c]), light, opacity=0.3, z=1)
        world.spawn(Parent(rock), facet, Facet((b - a).angle - math.pi / 2))
    return rock


def add_rock(world: World, speed: float, away_from: Vec2) -> None:
    """A big one, at the edge of the field, well clear of a point."""
    chance = world.random
    wide, high = chance.uniform(2.5, 3.1), chance.uniform(1.9, 2.5)
    turns = [(index + chance.uniform(-0.3, 0.3)) * math.tau / 9 for index in range(9)]
    corners = [Vec2(wide * cos(turn), high * sin(turn)) for turn in turns]
    place = away_from
    while min(abs(place - away_from), abs(place + away_from)) < CLEARANCE:  # edges wrap
        way = Vec2(1, 0).rotated(chance.uniform(0, math.tau))
        place = way / max(abs(way.x) / HALF.x, abs(way.y) / HALF.y)
    drift = (
        -place.normalized().rotated(chance.uniform(-0.8, 0.8)) * speed * chance.uniform(0.7, 1.2)
    )
    motion = Position(*place), Velocity(*drift), AngularVelocity(chance.uniform(-0.7, 0.7))
    spawn_rock(world, corners, chance.randrange(len(TINTS)), Mass(DENSITY * area(corners)), *motion)


def split(world: World, rock: int) -> None:
    """Cut across the rock's longest span, which keeps the halves chunky."""
    stone, angle = world.get(rock, Rock), world.get(rock, Rotation).angle
    corners = [corner.rotated(angle) for corner in stone.corners]
    span = max((a - b for a, b in combinations(corners, 2)), key=abs)
    outward = span.normalized().rotated(world.random.uniform(-0.3, 0.3))
    halves = [cut(corners, outward), cut(corners, -outward)]
    first, second = map(area, halves)
    share = first / (first + second)
    apart = centroid(halves[0]) - centroid(halves[1])
    spin, mass = world.get(rock, AngularVelocity).rate, world.get(rock, Mass).value
    parting = outward * 2 * PARTING + apart.rotated(math.pi / 2) * spin
    for half, own, other in zip(halves, (share, 1 - share), (1 - share, -share), strict=True):
        piece = spawn_rock(
            world,
            half,
            stone.tint,
            Position(*world.get(rock, Position) + centroid(half)),
            Velocity(*world.get(rock, Velocity) + parting * other),  # so momentum is kept
            AngularVelocity(spin + world.random.uniform(-1, 1)),
            Mass(mass * own),
        )
        look = world.get(piece, Look)
        cold, look.color = look.color, "#ff8a3c"
        world.tween(piece, Look, 0.5, ease="out", color=cold)


def smash(world: World, rock: int) -> Scored:
    stone, place = world.get(rock, Rock), Vec2(*world.get(rock, Position))
    size = area(stone.corners)
    if size > SMALLEST:
        split(world, rock)
    world.despawn(rock)
    grit = Emitter(burst=30, once=True, speed=7, drag=1.5, life=1.4, radius=0.22, variety=0.8)
    grit.color = TINTS[stone.tint][1]
    world.spawn(Position(*place), grit)
    sparks(world, place, GOLD, 40, speed=13)
    world.camera.shake(0.012 * size, seconds=0.25)
    world.audio.play("crack", volume=0.7, pitch=min(3 / math.sqrt(size), 2))
    return Scored(20 if size > 3 * SMALLEST else 50 if size > SMALLEST else 100, place)


def knock(world: World, a: int, b: int, contact: Contact) -> None:
    if contact.impulse > 15:
        sparks(world, contact.point, "#c9b8e8", 8, speed=5)


def light_facets(world: World, dt: float) -> None:
    with world.arrays(Facet, Rotation, Look) as facets:
        facets[Look].opacity = 0.4 + 0.38 * np.cos(facets.angle + facets[Facet].facing - SUN)

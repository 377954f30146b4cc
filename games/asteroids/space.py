"""The field, whose edges wrap around, and what lights it up."""

from dataclasses import dataclass

from stunecs import (
    Circle,
    Component,
    Emitter,
    Lifetime,
    Look,
    Position,
    Sprite,
    Text,
    Vec2,
    World,
)

HALF = Vec2(24, 15)
CYAN, GOLD, PINK, PALE = "#6fe6ff", "#ffc857", "#ff6b9d", "#e8ecf4"

# Collision layers.
ROCKS, SHIP, SHOTS, ENEMIES, PRIZES = (1 << bit for bit in range(5))


class Wraps(Component):
    """Once `margin` metres past an edge, and so out of sight, it comes in at the far one."""

    margin: float = 0.0


@dataclass(frozen=True)
class Scored:
    points: int
    place: Vec2


def wrap_around(world: World, dt: float) -> None:
    for _, (position, wraps) in world.query(Position, Wraps):
        across, up = HALF.x + wraps.margin, HALF.y + wraps.margin
        if abs(position.x) > across:
            position.x = (position.x + across) % (2 * across) - across
        if abs(position.y) > up:
            position.y = (position.y + up) % (2 * up) - up


def add_sky(world: World) -> None:
    world.camera.background, world.camera.letterbox = "#05060f", True
    world.camera.show(*-HALF, *HALF)
    world.spawn(Sprite("nebula", height=2.2 * HALF.y, smooth=True, z=-10))
    chance = world.random
    for number in range(260):
        place = Position(chance.uniform(-HALF.x, HALF.x), chance.uniform(-HALF.y, HALF.y))
        look = Look(color="#dfe8ff", dot=0.5 + chance.random() ** 6, opacity=chance.random(), z=-9)
        star = world.spawn(place, look)
        if number % 26 == 0:
            world.tween(star, Look, chance.uniform(0.7, 2), opacity=0.1, scale=1.6, loop=True)


def sparks(world: World, place: Vec2, color: str, count: int, speed: float) -> None:
    burst = Emitter(burst=count, once=True, speed=speed, drag=2.5, life=0.9, variety=0.9, z=4)
    burst.radius, burst.color, burst.glow = 0.2, color, True
    world.spawn(Position(*place), burst)


def explode(world: World, place: Vec2, color: str) -> None:
    fire = Emitter(burst=120, once=True, speed=9, drag=3, radius=0.9, variety=0.9, glow=True, z=3)
    fire.color, fire.end_color = "#ffd98a", "#ff3c0000"
    world.spawn(Position(*place), fire)
    sparks(world, place, color, 160, speed=24)
    ring = Look(Circle(7), None, outline=color, outline_width=3, scale=0.1, z=3)
    wave = world.spawn(Position(*place), ring, Lifetime(0.6))
    world.tween(wave, Look, 0.6, ease="out", scale=1, opacity=0)
    world.camera.shake(0.6, seconds=0.5)
    world.audio.play("blast")


def float_words(world: World, place: Vec2, words: str, color: str) -> None:
    text = Text(words, "center", size=14, color=color, font="bold", z=6)
    label = world.spawn(Position(*place), text, Lifetime(0.9))
    world.tween(label, Position, 0.9, ease="out", y=place.y + 1.4)
    world.tween(label, Text, 0.9, ease="in", opacity=0)

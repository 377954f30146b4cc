"""The saucer, which weaves across the field and shoots at the ship."""

from stunecs import (
    Capsule,
    Circle,
    Collider,
    Component,
    Lifetime,
    Position,
    Sprite,
    Timer,
    Vec2,
    Velocity,
    World,
)

from .ship import Ship, spawn_shot
from .space import ENEMIES, HALF, PINK, ROCKS, SHIP, SHOTS

SPEED, SHOT_SPEED = 5.5, 13.0


class Saucer(Component):
    """Its shots go up to `scatter` radians wide."""

    scatter: float


def add_saucer(world: World, scatter: float) -> None:
    way, start = world.random.choice((-1, 1)), HALF.x + 2
    saucer = world.spawn(
        Saucer(scatter),
        Position(-way * start, world.random.uniform(-0.7, 0.7) * HALF.y),
        Velocity(way * SPEED, 4),
        Collider(Capsule(3, 1.4), sensor=True, layer=ENEMIES, mask=SHIP | SHOTS),
        Sprite("saucer", height=3.4, smooth=True, z=2),
        Timer(1.3, shoot, repeat=True),
        Lifetime(2 * start / SPEED),
    )
    world.tween(saucer, Velocity, 1.1, y=-4, loop=True)
    world.audio.play("saucer", volume=0.6)


def shoot(world: World) -> None:
    for _, (saucer, place) in world.query(Saucer, Position):
        for _, (_, target) in world.query(Ship, Position):
            aim = (target - place).angle + world.random.uniform(-1, 1) * saucer.scatter
            way = Vec2(1, 0).rotated(aim)
            shot = spawn_shot(world, place + way, way * SHOT_SPEED, PINK)
            world.add(shot, Collider(Circle(0.2), layer=ENEMIES, mask=SHIP | ROCKS), Lifetime(2.4))
            world.audio.play("shot", volume=0.5, pitch=0.55)

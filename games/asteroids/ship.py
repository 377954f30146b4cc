"""The player's ship: its engine, its gun, its shield and what it picks up."""

import math

from numpy.typing import ArrayLike

from stunecs import (
    AngularVelocity,
    Bodies,
    Capsule,
    Circle,
    Collider,
    Component,
    Contact,
    Emitter,
    Lifetime,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Rotation,
    Sprite,
    Vec2,
    Velocity,
    World,
    vector,
)
from stunecs.portable import cos, sin

from .space import CYAN, ENEMIES, PRIZES, ROCKS, SHIP, SHOTS, Wraps, float_words, sparks

MASS, THRUST, BRAKE = 10.0, 220.0, 7.0  # kg, N, and N per m/s
TURN_RATE = 4.4  # rad/s
RELOAD, SHOT_SPEED, SHOT_LIFE = 0.2, 36.0, 0.75
HULL = Polygon([(1.0, 0), (-0.7, 0.65), (-0.7, -0.65)])
PRIZE_NAMES = {"spread": "Triple shot", "shield": "Shield"}
PRIZE_SECONDS = 8.0


class Ship(Component):
    """`reload`, `shield` and `spread` are seconds left."""

    throttle: float = 0.0
    reload: float = 0.0
    shield: float = 3.0
    spread: float = 0.0


class Bubble(Component):
    """Shows the shield."""


class Shot(Component):
    """Breaks what it hits."""


class Prize(Component):
    """Winds up the ship's clock of this name."""

    kind: str


def engine(bodies: Bodies) -> ArrayLike:
    push = THRUST * bodies[Ship].throttle * vector(cos(bodies.angle), sin(bodies.angle))
    force: ArrayLike = push - BRAKE * bodies.velocity
    return force


def fly(world: World, dt: float) -> None:
    controls = world.input
    for entity, (ship, spin, exhaust) in world.query(Ship, AngularVelocity, Emitter):
        spin.rate += (-TURN_RATE * controls.axis("horizontal") - spin.rate) * min(22 * dt, 1)
        ship.throttle = controls.strength("thrust")
        exhaust.rate = 320 * ship.throttle
        for clock in ("reload", *PRIZE_NAMES):
            setattr(ship, clock, max(getattr(ship, clock) - dt, 0.0))
        if controls.held("fire") and not ship.reload:
            fire(world, entity, ship)
        for _, (look, _) in world.query(Look, Bubble):  # it flickers as it runs out
            look.opacity = min(ship.shield, 1) * (ship.shield > 1 or ship.shield % 0.2 > 0.1)


def fire(world: World, entity: int, ship: Ship) -> None:
    ship.reload = RELOAD
    world.audio.play("shot", volume=0.45, pitch=world.random.uniform(0.92, 1.08))
    for aside in (-0.16, 0, 0.16) if ship.spread else (0,):
        way = Vec2(1, 0).rotated(world.get(entity, Rotation).angle + aside)
        velocity = world.get(entity, Velocity) + way * SHOT_SPEED
        shot = spawn_shot(world, world.get(entity, Position) + way, velocity, CYAN)
        collider = Collider(Circle(0.2), layer=SHOTS, mask=ROCKS | ENEMIES)
        world.add(shot, collider, Lifetime(SHOT_LIFE))


def spawn_shot(world: World, place: Vec2, velocity: Vec2, color: str) -> int:
    wake = Emitter(4 * velocity.length, life=0.2, speed=0.6, radius=0.24, color=color, glow=True)
    motion = Position(*place), Rotation(velocity.angle), Velocity(*velocity), Mass(0.15)
    return world.spawn(*motion, Shot(), Wraps(), wake, Look(Capsule(0.7, 0.22), "white", z=2))


def rumble(world: World) -> None:
    for _, (ship,) in world.query(Ship):
        if ship.throttle:
            world.audio.play(
                "engine", volume=0.6 * ship.throttle, pitch=world.random.uniform(0.9, 1.1)
            )


def add_ship(world: World) -> None:
    exhaust = Emitter(life=0.3, speed=13, direction=math.pi, spread=0.35, offset=(-0.8, 0))
    exhaust.radius, exhaust.inherit, exhaust.glow, exhaust.z = 0.3, 1, True, -1
    exhaust.color, exhaust.end_color = "#ffe2a0", "#ff401000"
    ship = world.spawn(
        Ship(),
        Mass(MASS),
        Rotation(math.pi / 2),
        Collider(HULL, restitution=0.9, layer=SHIP, mask=ROCKS | ENEMIES | PRIZES),
        Sprite("ship", height=2.5, smooth=True, z=2),
        Wraps(0.6),
        exhaust,
    )
    world.spawn(Parent(ship), Bubble(), Look(Circle(1.55), CYAN + "28", outline=CYAN, z=3))


def drop_prize(world: World, place: Vec2) -> None:
    kind = world.random.choice(list(PRIZE_NAMES))
    prize = world.spawn(
        Prize(kind),
        Position(*place),
        Velocity(*-place.normalized()),  # toward the middle, where it can be seen
        Collider(Circle(1.1), sensor=True, layer=PRIZES, mask=SHIP),
        Sprite(kind, height=1.9, smooth=True, z=1),
        Lifetime(10),
    )
    world.tween(prize, Sprite, 0.4, scale=1.2, loop=True)
    world.tween(prize, Sprite, 10, ease="in", opacity=0.2)


def take_prize(world: World, ship: int, prize: int, contact: Contact) -> None:
    kind = world.get(prize, Prize).kind
    setattr(world.get(ship, Ship), kind, PRIZE_SECONDS)
    world.despawn(prize)
    sparks(world, contact.point, CYAN, 50, speed=10)
    float_words(world, contact.point, PRIZE_NAMES[kind], CYAN)
    world.audio.play("prize")

"""Aiming and striking."""

import math

from stunecs import (
    Chain,
    Circle,
    Component,
    Hidden,
    Look,
    Parent,
    Polygon,
    Position,
    Rotation,
    Vec2,
    Velocity,
    World,
)

from .._arcade import sound
from .table import MASS, RADIUS, Ball

SOFTEST, HARDEST = 0.35, 8.0  # m/s
DRAW_SECONDS = 1.5
TURN, FINE_TURN = 0.9, 0.06  # rad/s
TRIAL_SPEED, TRIAL_STEPS = 2.5, 8  # of the stroke that the aiming line tries out


class Cue(Component):
    """On the stick, which lies along its `Rotation`."""

    guide: int
    power: float = 0.0
    """From 0 to 1, while the player draws the cue back."""
    ready: bool = True
    mouse: Vec2 = Vec2()


def speed_at(power: float) -> float:
    return SOFTEST + (HARDEST - SOFTEST) * (power * power)


def cue_ball(world: World) -> int:
    return next(entity for entity, (ball,) in world.query(Ball) if ball.number == 0)


def add_cue(world: World) -> None:
    guide = world.spawn(Look(color="#ffffff90", outline_width=1.5), Hidden())
    stick = world.spawn(Cue(guide, mouse=world.input.mouse), Position(), Rotation(0), Hidden())
    for start, end, color in [
        (0, 0.008, "#5aa0e0"),
        (0.008, 0.03, "#f7f3e6"),
        (0.03, 0.74, "#e2bd84"),
        (0.74, 0.76, "#d8dce4"),
        (0.76, 1.05, "#6b2f1c"),
        (1.05, 1.45, "#23202a"),
    ]:
        side = [(-x, 0.0065 + 0.006 * x) for x in (start, end)]
        outline = Polygon([*side, *((x, -y) for x, y in reversed(side))])
        world.spawn(Parent(stick), Look(outline, color, z=6))


def turn(world: World, cue: Cue, angle: float, ball: Vec2, dt: float) -> float:
    """The mouse points the cue, and the keys turn it from there."""
    controls = world.input
    if controls.mouse != cue.mouse:
        cue.mouse, angle = controls.mouse, (controls.mouse - ball).angle
    rate = FINE_TURN if controls.held("fine") else TURN
    return angle - controls.axis("horizontal") * rate * dt


def aim(world: World, dt: float) -> None:
    [(stick, (cue, position, rotation))] = world.query(Cue, Position, Rotation)
    if not cue.ready:
        return
    ball, before = cue_ball(world), rotation.angle
    place = Vec2(*world.get(ball, Position))
    rotation.angle = turn(world, cue, before, place, dt)
    heading = Vec2(1, 0).rotated(rotation.angle)
    position.x, position.y = place - heading * (RADIUS + 0.015 + 0.25 * cue.power)
    if rotation.angle != before or world.has(stick, Hidden):
        world.get(cue.guide, Look).shape = aiming_line(world, ball, heading)
    if world.has(stick, Hidden):
        for entity in (stick, cue.guide):
            world.remove(entity, Hidden)
    if world.input.pressed("shoot") or (cue.power and world.input.held("shoot")):
        cue.power = min(cue.power + dt / DRAW_SECONDS, 1.0)
    elif cue.power:
        world.apply_impulse(ball, heading * MASS * speed_at(cue.power))
        sound(world, "knock", 0.3 + cue.power, pitch=2)
        cue.power, cue.ready = 0.0, False
        for entity in (stick, cue.guide):
            world.add(entity, Hidden())


def aiming_line(world: World, ball: int, heading: Vec2) -> list[Chain]:
    """The way to the first contact, a ring there, and how each ball sets off from it."""
    start = Vec2(*world.get(ball, Position))
    hit = world.shape_cast(Circle(RADIUS), start, start + heading * 3, ignore=ball)
    contact = start + heading * (hit.distance if hit else 3)
    paths = {entity: [Vec2(*place)] for entity, (_, place) in world.query(Ball, Position)}
    paths[ball].append(contact)
    with world.fork() as future:
        future.add(ball, Position(*contact), Velocity(*(heading * TRIAL_SPEED)))
        for _ in range(TRIAL_STEPS):
            future.step()
            for entity, (_, place) in future.query(Ball, Position):
                paths[entity].append(Vec2(*place))
    ring = [contact + Vec2(RADIUS, 0).rotated(math.tau * n / 20) for n in range(21)]
    return [Chain(path) for path in (*paths.values(), ring) if len(set(path)) > 1]

"""Experiment: a block on a slope or in a half-pipe, with its forces and where its energy goes."""

import math

from stunecs import (
    Arrows,
    Box,
    Chain,
    Circle,
    Collider,
    EnergyAccount,
    FixedRotation,
    Look,
    Mass,
    Polygon,
    Position,
    Resource,
    Rotation,
    Shape,
    Slider,
    Stage,
    Toggle,
    Vec2,
    Velocity,
    World,
    arc,
)

from ._lab import FAINT, MUTED, add_controls, again, clock, conclude, label, report, set_up, try_out

GRAVITY, MASS = 9.8, 2.0
WEIGHT = MASS * GRAVITY
RUN, LENGTH, HEIGHT = 3.0, 0.6, 0.36
"""How far the block slides, and its size."""
RADIUS, PUCK = 2.0, 0.16
"""That of the puck's path in the half-pipe, and its own."""
GROUND, STEEL = "#232a3a", "#5b6784"
ANGLE = "angle (°)"


class Setting(Resource):
    """What the controls set."""

    degrees = 30.0
    static = 0.3
    kinetic = 0.2
    half_pipe = False

    def collider(self, shape: Shape) -> Collider:
        return Collider(shape, friction=self.kinetic, static_friction=self.static)


class Progress(Resource):
    """What this trial has seen so far."""

    scope = "scene"
    body = 0
    last_angle = math.pi / 2


def measured(world: World) -> tuple[float, float, float, float]:
    """The normal force, friction, the speed and the heat."""
    body = Progress.of(world).body
    forces, heat = world.forces_on(body), EnergyAccount.of(world).heat["friction"]
    return (
        forces["normal"].length,
        forces["friction"].length,
        world.get(body, Velocity).length,
        heat,
    )


def compare(world: World, exact: tuple[float, float, float, float]) -> None:
    names = ("normal force (N)", "friction (N)", "speed (m/s)", "heat (J)")
    pairs = (
        [round(value, 6) for value in pair] for pair in zip(measured(world), exact, strict=True)
    )
    report(world, dict(zip(names, pairs, strict=True)))


def add_body(world: World, place: Vec2, shape: Shape, *more: object) -> None:
    Progress.of(world).body = world.spawn(
        Position(place),
        Mass(MASS),
        Setting.of(world).collider(shape),
        Look(color=STEEL, outline=MUTED),
        Arrows(forces=0.04 if Setting.of(world).half_pipe else 0.065),
        *more,
    )


def watch_slope(world: World, dt: float) -> None:
    setting, time = Setting.of(world), clock(world)
    slope = math.radians(setting.degrees)
    normal, pull = WEIGHT * math.cos(slope), WEIGHT * math.sin(slope)
    holds = pull <= 0.9999 * max(setting.static, setting.kinetic) * normal  # at the limit it goes
    friction = pull if holds else setting.kinetic * normal
    speed = (pull - friction) / MASS * time
    compare(world, (normal, friction, speed, friction * speed * time / 2))
    body = Progress.of(world).body
    if world.get(body, Position).dot(Vec2(1, 0).rotated(-slope)) >= 0:
        conclude(world, f"slid {RUN:g} m in {time:.2f} s")
        world.enabled = False
    elif time > 1 and world.get(body, Velocity).length < 1e-6:
        conclude(world, "static friction holds it")


def set_out_slope(world: World) -> None:
    """The block's centre ends its run at the origin, where its potential energy is zero."""
    setting = Setting.of(world)
    slope = math.radians(setting.degrees)
    down, up = Vec2(1, 0).rotated(-slope), Vec2(0, 1).rotated(-slope)
    top, foot = (down * along - up * HEIGHT / 2 for along in (-RUN - LENGTH, LENGTH))
    wedge = Polygon([top, foot, foot - (0, 0.12), (top.x, foot.y - 0.12)])
    world.spawn(setting.collider(wedge), Look(color=GROUND, outline=FAINT, z=-6))
    add_body(world, down * -RUN, Box(LENGTH, HEIGHT), Rotation(-slope), FixedRotation())
    label(world, (foot.x - 0.35, foot.y - 0.28), f"{setting.degrees:g}°")
    world.add_processor(watch_slope, Stage.LATE)
    set_up(world, "Block on a slope", "2 kg, from rest; in slow motion", "bottom-right")
    middle = (top.x + foot.x) / 2
    world.camera.show(middle - 5.1, -1.4, middle + 3.3, 3.8)


def squared_speed(angle: float, friction: float) -> float:
    """On the way down from the rim, at this angle from the bottom.

    It solves d(v²)/ds = 2 g (sin a - friction cos a) - 2 friction v² / R.
    """
    steady = (1 - 2 * friction**2) * math.cos(angle) + 3 * friction * math.sin(angle)
    fading = 3 * friction * math.exp(-2 * friction * (math.pi / 2 - angle))
    return max(2 * GRAVITY * RADIUS * (steady - fading) / (1 + 4 * friction**2), 0.0)


def watch_pipe(world: World, dt: float) -> None:
    progress, friction = Progress.of(world), Setting.of(world).kinetic
    place, speed = world.get(progress.body, Position), world.get(progress.body, Velocity).length
    angle = math.atan2(-place.x, RADIUS - place.y)
    if progress.last_angle > 0:  # the table stops at the bottom
        middle, squared = (angle + progress.last_angle) / 2, squared_speed(angle, friction)
        normal = WEIGHT * math.cos(middle) + MASS * squared_speed(middle, friction) / RADIUS
        rubbing = friction * normal if speed > 1e-6 else WEIGHT * math.sin(angle)
        heat = WEIGHT * RADIUS * math.cos(angle) - MASS * squared / 2
        compare(world, (normal, rubbing, math.sqrt(squared), heat))
        progress.last_angle = angle
    if speed < 1e-6 and world.acceleration(progress.body).length < 1e-6:
        conclude(world, f"at rest, with {EnergyAccount.of(world).heat['friction']:.1f} J of heat")


def set_out_pipe(world: World) -> None:
    """The puck's centre passes the origin, where its potential energy is zero."""
    wall = RADIUS + PUCK
    curve = arc((0, RADIUS), wall, math.radians(174), math.radians(366))
    world.spawn(Setting.of(world).collider(Chain(curve)), Look(color=FAINT, z=-5))
    (left, rim), (right, _), floor = curve[0] - (0.3, 0), curve[-1] + (0.3, 0), -PUCK - 0.2
    outline = [*curve, (right, rim), (right, floor), (left, floor), (left, rim)]
    world.spawn(Look(Polygon(outline), GROUND, z=-6))
    add_body(world, Vec2(-RADIUS, RADIUS), Circle(PUCK), FixedRotation())
    world.add_processor(watch_pipe, Stage.LATE)
    setting = "2 kg, sliding from the rim; the table follows it to the bottom"
    set_up(world, "Puck in a half-pipe", setting, "bottom-right")
    world.camera.show(-6.0, -1.3, 3.2, 4.45)


def set_out(world: World) -> None:
    half_pipe = Setting.of(world).half_pipe
    (set_out_pipe if half_pipe else set_out_slope)(world)
    for _, (slider,) in world.query(Slider):
        slider.enabled = not (half_pipe and slider.label == ANGLE)
    world.time_scale = 0.5
    world.energy_bars()


def build() -> World:
    world = World(gravity=(0, -GRAVITY), dt=1 / 120)
    setting = Setting.of(world)
    add_controls(
        world,
        "bottom-left",
        Slider(ANGLE, 0, 60, of=(setting, "degrees"), step=1, on_change=again),
        Slider("static friction", 0, 1, of=(setting, "static"), step=0.05, on_change=again),
        Slider("kinetic friction", 0, 1, of=(setting, "kinetic"), step=0.05, on_change=again),
        Toggle("half-pipe", of=(setting, "half_pipe"), on_change=again),
    )
    return try_out(world, set_out)

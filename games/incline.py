"""Experiment: a block on a slope or in a half-pipe, with its forces and where its energy goes."""

import math
from functools import partial

from stunecs import (
    Arrows,
    Box,
    Chain,
    Circle,
    Collider,
    EnergyAccount,
    FixedRotation,
    Lab,
    Look,
    Mass,
    Polygon,
    Position,
    Resource,
    Rotation,
    Shape,
    Slider,
    Stage,
    Text,
    Toggle,
    Vec2,
    Velocity,
    World,
    arc,
)

FAINT, MUTED = "#4a5468", "#97a3ba"
GRAVITY, MASS = 9.8, 2.0
WEIGHT = MASS * GRAVITY
RUN, LENGTH, HEIGHT = 3.0, 0.6, 0.36
"""How far the block slides, and its size."""
RADIUS, PUCK = 2.0, 0.16
"""That of the puck's path in the half-pipe, and its own."""
GROUND, STEEL = "#232a3a", "#5b6784"
ANGLE = "Angle (°)"
ROWS = ("normal force (N)", "friction (N)", "speed (m/s)", "heat (J)")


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
    measured: tuple[float | None, ...] = (None, None, 0.0, 0.0)
    """A figure for each of the `ROWS`. Forces are known once a step has been taken."""
    exact: tuple[float | None, ...] = measured
    way = 1
    """Whether the puck swings to the right, or with -1 to the left."""
    start = last_angle = math.pi / 2
    """Its angle from the bottom when this swing began, and a step ago. Ahead is negative."""


def place(world: World) -> Position:
    return world.get(world.single_entity(Mass), Position)


def figure(column: str, row: int, world: World) -> float | None:
    figures: tuple[float | None, ...] = getattr(Progress.of(world), column)
    return figures[row]


def compare(world: World, *exact: float) -> None:
    progress = Progress.of(world)
    forces, speed = world.forces_on(progress.body), world.get(progress.body, Velocity).length
    heat = EnergyAccount.of(world).heat["friction"]
    measured = forces["normal"].length, forces["friction"].length, speed, heat
    progress.measured = tuple(round(value, 6) for value in measured)
    progress.exact = tuple(round(value, 6) for value in exact)


def add_body(world: World, start: Vec2, shape: Shape, *more: object) -> None:
    Progress.of(world).body = world.spawn(
        Position(start),
        Mass(MASS),
        Setting.of(world).collider(shape),
        Look(color=STEEL, outline=MUTED),
        Arrows(forces=0.025 if Setting.of(world).half_pipe else 0.05),
        *more,
    )


def watch_slope(world: World, dt: float) -> None:
    setting, time = Setting.of(world), world.time
    slope = math.radians(setting.degrees)
    normal, pull = WEIGHT * math.cos(slope), WEIGHT * math.sin(slope)
    holds = pull <= 0.9999 * max(setting.static, setting.kinetic) * normal  # at the limit it goes
    friction = pull if holds else setting.kinetic * normal
    speed = (pull - friction) / MASS * time
    compare(world, normal, friction, speed, friction * speed * time / 2)
    if time > 1 and world.single(Velocity).length < 1e-6:
        Lab.of(world).conclude("friction holds it", "done")


def arrive(world: World) -> None:
    Lab.of(world).conclude(f"slid {RUN:g} m in {world.time:.2f} s", "done")


def set_out_slope(world: World) -> None:
    """The block's centre ends its run at the origin, where its potential energy is zero."""
    setting = Setting.of(world)
    slope = math.radians(setting.degrees)
    down, up = Vec2(1, 0).rotated(-slope), Vec2(0, 1).rotated(-slope)
    top, foot = (down * along - up * HEIGHT / 2 for along in (-RUN - LENGTH, LENGTH))
    wedge = Polygon([top, foot, foot - (0, 0.12), (top.x, foot.y - 0.12)])
    world.spawn(setting.collider(wedge), Look(color=GROUND, outline=FAINT, z=-6))
    add_body(world, down * -RUN, Box(LENGTH, HEIGHT), Rotation(-slope), FixedRotation())
    world.spawn(Position(foot.x + 0.3, foot.y), Text(f"{setting.degrees:g}°", size=12, color=MUTED))
    world.add_processor(watch_slope, Stage.LATE)
    Lab.of(world).show(top.x - 0.3, min(foot.y, -0.7) - 0.3, foot.x + 0.6, max(top.y + 0.9, 1.2))
    Lab.of(world).stop_at(lambda world: -place(world).dot(down), arrive)


def squared_speed(angle: float, start: float, friction: float) -> float:
    """At this angle from the bottom, in a swing from rest at the angle `start`.

    It solves d(v²)/ds = 2 g (sin a - friction cos a) - 2 friction v² / R.
    """

    def steady(angle: float) -> float:
        return (1 - 2 * friction**2) * math.cos(angle) + 3 * friction * math.sin(angle)

    fading = steady(start) * math.exp(-2 * friction * (start - angle))
    return max(2 * GRAVITY * RADIUS * (steady(angle) - fading) / (1 + 4 * friction**2), 0.0)


def watch_pipe(world: World, dt: float) -> None:
    progress, friction = Progress.of(world), Setting.of(world).kinetic
    (x, y), speed = place(world), world.single(Velocity).length
    angle = progress.way * math.atan2(-x, RADIUS - y)
    if angle > progress.last_angle + 1e-9:  # it has turned back
        progress.way, angle = -progress.way, -angle
        progress.start = progress.last_angle = -progress.last_angle
    # The forces are those of the whole step, so they go with its middle.
    middle, progress.last_angle = (angle + progress.last_angle) / 2, angle
    is_still = speed < 1e-6 and world.acceleration(progress.body).length < 1e-6
    halfway, squared = (
        0.0 if is_still else squared_speed(one, progress.start, friction) for one in (middle, angle)
    )
    normal = WEIGHT * math.cos(middle) + MASS * halfway / RADIUS
    rubbing = WEIGHT * abs(math.sin(angle)) if is_still else friction * normal
    heat = WEIGHT * RADIUS * math.cos(angle) - MASS * squared / 2
    compare(world, normal, rubbing, math.sqrt(squared), heat)
    if is_still:
        joules = EnergyAccount.of(world).heat["friction"]
        Lab.of(world).conclude(f"at rest, with {joules:.1f} J of heat", "done")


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
    Lab.of(world).show(-2.6, -0.6, 2.6, 2.4)


def set_out(world: World) -> None:
    half_pipe = Setting.of(world).half_pipe
    (set_out_pipe if half_pipe else set_out_slope)(world)
    for _, (slider,) in world.query(Slider):
        slider.enabled = not (half_pipe and slider.label == ANGLE)
    world.time_scale = 0.5
    for row, name in enumerate(ROWS):
        Lab.of(world).measure(
            name,
            simulated=partial(figure, "measured", row),
            exact=partial(figure, "exact", row),
            graph=(6 if half_pipe else 3) if name == "speed (m/s)" else None,
        )
    world.energy_bars()


def build() -> World:
    world = World(gravity=(0, -GRAVITY), dt=1 / 120)
    setting = Setting.of(world)
    Lab.of(world).open(
        "Friction on a slope",
        "2 kg slides from rest, in slow motion.",
        set_out,
        Slider(ANGLE, 0, 60, of=(setting, "degrees"), step=1),
        Slider("Static friction", 0, 1, of=(setting, "static"), step=0.05),
        Slider("Kinetic friction", 0, 1, of=(setting, "kinetic"), step=0.05),
        Toggle("Half-pipe", of=(setting, "half_pipe")),
    )
    return world

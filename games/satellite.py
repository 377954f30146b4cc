"""Experiment: at twice the Earth's radius, gravity has a quarter of its strength."""

import math
from functools import partial

from stunecs import (
    AngularVelocity,
    Arrows,
    Attractor,
    Button,
    Circle,
    Component,
    Lab,
    Look,
    Mass,
    Polygon,
    Position,
    Resource,
    Slider,
    Stage,
    Trail,
    Vec2,
    Velocity,
    World,
)

BLUE, GOLD, GREEN, FAINT = "#4fb4ff", "#ffc857", "#5fe0a0", "#4a5468"
RADIUS, SURFACE_GRAVITY = 6.371e6, 9.8
STRENGTH = SURFACE_GRAVITY * RADIUS**2
STEP, DAY = 20.0, 86_164.0


class Setting(Resource):
    """What the controls set."""

    minutes_a_second = 20.0


class Satellite(Component):
    """A circular orbit, `radii` from the centre, and its period once that is measured."""

    radii: int
    period: float = 0.0


class Probe(Component):
    """It samples the law along an ellipse."""

    halfway: float = 0.0
    """Its distance in the middle of the last step, which the step's acceleration goes with."""


def place(world: World, kind: type) -> Position:
    return world.get(world.single_entity(kind), Position)


def exact_period(radii: float) -> float:
    return math.tau * math.sqrt((radii * RADIUS) ** 3 / STRENGTH)


def observe(world: World, dt: float) -> None:
    satellites = world.query(Position, Velocity, Satellite)
    for _, (position, velocity, satellite) in satellites:
        if not satellite.period and 0 <= position.y < velocity.y * dt and world.time > 2 * dt:
            satellite.period = world.time - position.y / velocity.y
            world.audio.play("tick")
            if all(one.period for _, (*_, one) in satellites):
                Lab.of(world).conclude("both satellites have been round", "done")
    [(_, (position, velocity, probe))] = world.query(Position, Velocity, Probe)
    probe.halfway = (distance := position.length) - position.dot(velocity) / distance * dt / 2


def pull(radii: int, world: World) -> float | None:
    entity, _ = world.query(Satellite)[radii - 1]
    return world.acceleration(entity).length if world.time else None


def minutes(radii: int, world: World) -> float | None:
    _, (satellite,) = world.query(Satellite)[radii - 1]
    return satellite.period / 60 or None


def pull_on_probe(world: World) -> float | None:
    return world.acceleration(world.single_entity(Probe)).length if world.time else None


def boost(world: World, factor: float) -> None:
    velocity = world.get(world.single_entity(Probe), Velocity)
    velocity *= factor


def set_pace(world: World, minutes_a_second: float) -> None:
    world.time_scale = 60 * minutes_a_second


def crash(world: World) -> None:
    Lab.of(world).conclude("the probe has hit the Earth", "thud")


def paint_earth(world: World) -> None:
    """Seen from over the pole, turning once a day."""
    for layer in range(1, 7):
        world.spawn(Look(Circle(RADIUS * (1 + 0.005 * layer**2)), BLUE, opacity=0.05, z=-4))
    lands = [
        (0.0, 0.55, 0.34),
        (0.5, 0.7, 0.2),
        (2.0, 0.6, 0.28),
        (2.6, 0.5, 0.33),
        (4.3, 0.66, 0.24),
    ]
    coast = [Vec2(1, 0).rotated(step * math.tau / 14) for step in range(14)]
    for turn, out, size in lands:
        middle = Vec2(out, 0).rotated(turn)
        shore = [(middle + way * size * world.random.uniform(0.7, 1)) * RADIUS for way in coast]
        world.spawn(AngularVelocity(math.tau / DAY), Look(Polygon(shore), "#3f9160", z=-2))
    world.spawn(Look(Circle(0.2 * RADIUS), "#e4f0f7", z=-1))


def set_out(world: World) -> None:
    lab = Lab.of(world)
    set_pace(world, Setting.of(world).minutes_a_second)
    world.spawn(Attractor(STRENGTH), Look(Circle(RADIUS), "#1f5fa8", z=-3))
    world.spawn(Look(Circle(2 * RADIUS), None, outline=FAINT, outline_width=1, z=-3))
    paint_earth(world)
    for radii, color in ((1, BLUE), (2, GOLD)):
        speed = math.sqrt(STRENGTH / (radii * RADIUS))
        world.spawn(
            Position(radii * RADIUS, 0),
            Velocity(0, speed),
            Mass(500),
            Satellite(radii),
            Look(color=color, outline="white", dot=5),
            Trail(seconds=0.7 * exact_period(radii), width=3),
        )
    # Faster than a circle needs, so it climbs to 2.4 R.
    low, high = 1.1 * RADIUS, 2.4 * RADIUS
    world.spawn(
        Position(0, low),
        Velocity(-math.sqrt(2 * STRENGTH * high / (low * (low + high))), 0),
        Mass(500),
        Probe(low),
        Look(color=GREEN, dot=5),
        Trail(seconds=9000),
        Arrows(RADIUS / 10_000, RADIUS / 4000),
    )
    world.add_processor(observe, Stage.LATE)

    lab.show(-2.2 * RADIUS, -2.5 * RADIUS, 2.2 * RADIUS, 2.1 * RADIUS)
    for radii in (1, 2):
        exact = SURFACE_GRAVITY / radii**2
        lab.measure(f"{radii} R: g (m/s²)", simulated=partial(pull, radii), exact=exact)
        exact = exact_period(radii) / 60
        lab.measure(f"{radii} R: period (min)", simulated=partial(minutes, radii), exact=exact)
    height = {"r": lambda world: place(world, Probe).length / RADIUS}
    world.graph("probe: distance (R)", height, seconds=24_000, colors=[GREEN])
    lab.measure(
        "probe: g (m/s²)",
        simulated=pull_on_probe,
        exact=lambda world: STRENGTH / world.single(Probe).halfway ** 2,
        graph=24_000,
    )
    lab.stop_at(lambda world: place(world, Probe).length - RADIUS, crash)


def build() -> World:
    world = World(gravity=(0, 0), dt=STEP, integrator="rk4")
    pace = Setting.of(world), "minutes_a_second"
    Lab.of(world).open(
        "Satellites",
        "Circles at the Earth's radius R and at 2 R, and a green probe on an ellipse.",
        set_out,
        Slider("Minutes a second", 2, 100, of=pace, step=2, on_change=set_pace),
        Button("Speed the probe up by 2%", (boost, 1.02)),
        Button("Slow the probe by 2%", (boost, 1 / 1.02)),
    )
    return world

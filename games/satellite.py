"""Experiment: at twice the Earth's radius, gravity has a quarter of its strength."""

import math
from dataclasses import dataclass

from stunecs import (
    AngularVelocity,
    Arrows,
    Attractor,
    Button,
    Circle,
    Look,
    Mass,
    Polygon,
    Position,
    Slider,
    Stage,
    Trail,
    Vec2,
    Velocity,
    World,
)

from ._lab import BLUE, FAINT, GOLD, GREEN, add_controls, conclude, report, set_up

RADIUS, SURFACE_GRAVITY = 6.371e6, 9.8
STRENGTH = SURFACE_GRAVITY * RADIUS**2
STEP, DAY = 20.0, 86_164.0


@dataclass
class Satellite:
    """A circular orbit, `radii` from the centre, and its period once that is measured."""

    radii: float
    period: float | None = None


def exact_period(radii: float) -> float:
    return math.tau * math.sqrt((radii * RADIUS) ** 3 / STRENGTH)


def observe(world: World, dt: float) -> None:
    rows: dict[str, tuple[float | None, float]] = {}
    satellites = world.query(Position, Velocity, Satellite)
    for entity, (position, velocity, satellite) in satellites:
        if not satellite.period and 0 <= position.y < velocity.y * dt and world.time > 2 * dt:
            satellite.period = world.time - position.y / velocity.y
            world.audio.play("tick")
        radii, minutes = satellite.radii, satellite.period and satellite.period / 60
        rows[f"{radii} R: g (m/s²)"] = world.acceleration(entity).length, SURFACE_GRAVITY / radii**2
        rows[f"{radii} R: period (min)"] = minutes, exact_period(radii) / 60
    report(world, rows)
    if all(satellite.period for _, (*_, satellite) in satellites):
        conclude(world, "both satellites have been round")


def boost(world: World, probe: int, factor: float) -> None:
    velocity = world.get(probe, Velocity)
    velocity *= factor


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


def build() -> World:
    world = World(gravity=(0, 0), dt=STEP, integrator="rk4")
    world.time_scale = 60 * STEP
    world.spawn(Attractor(STRENGTH), Look(Circle(RADIUS), "#1f5fa8", z=-3))
    paint_earth(world)
    for radii, color in ((1, BLUE), (2, GOLD)):
        speed = math.sqrt(STRENGTH / (radii * RADIUS))
        world.spawn(
            Position(radii * RADIUS, 0),
            Velocity(0, speed),
            Mass(500),
            Satellite(radii),
            Look(color=color, outline="white", dot=6),
            Trail(seconds=0.7 * exact_period(radii), width=3),
        )
    # Faster than a circle needs, so it climbs to 2.4 R and samples the law along the way.
    position, low, high = Position(0, 1.1 * RADIUS), 1.1 * RADIUS, 2.4 * RADIUS
    launch = Velocity(-math.sqrt(2 * STRENGTH * high / (low * (low + high))), 0)
    probe = world.spawn(position, launch, Mass(500), Look(color=GREEN, dot=5), Trail(seconds=9000))
    world.add_processor(observe, Stage.LATE)

    set_up(
        world,
        "Satellites",
        "Orbits at the Earth's radius R and at 2 R",
        "bottom-left",
    )
    world.spawn(Look(Circle(2 * RADIUS), None, outline=FAINT, outline_width=1, z=-3))
    world.add(probe, Arrows(RADIUS / 10_000, RADIUS / 4000, legend=False))
    world.camera.show(-4 * RADIUS, -2.6 * RADIUS, 7 * RADIUS, 4.3 * RADIUS)
    add_controls(
        world,
        "top",
        Slider("Pace", 100, 6000, of=(world, "time_scale"), step=100),
        Button("Speed the probe up by 2%", (boost, probe, 1.02)),
        Button("Slow it by 2%", (boost, probe, 1 / 1.02)),
        shift=30,
    )
    world.step()  # so that the probe has an acceleration to graph
    pull = {
        "simulated": lambda world: world.acceleration(probe).length,
        "inverse square": lambda _: STRENGTH / position.length**2,
    }
    height = {"r": lambda _: position.length / RADIUS}
    world.graph("probe's distance (R)", height, seconds=24_000, side="right", colors=[GREEN])
    world.graph("its g (m/s²)", pull, seconds=24_000, side="right", colors=(GREEN, "white"))
    return world

"""Experiment: the errors of stepping through time, and four integrators on one orbit."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stunecs import (
    Acceleration,
    Chain,
    Look,
    Mass,
    Position,
    Resource,
    Slider,
    SpringTo,
    Text,
    Trail,
    Vec2,
    Velocity,
    World,
    vector,
)

from ._lab import (
    BLUE,
    FAINT,
    GOLD,
    GREEN,
    MUTED,
    PINK,
    Anchor,
    add_controls,
    again,
    clock,
    conclude,
    label,
    show_keys,
    table,
    try_out,
)

Method = Literal["euler", "semi_implicit", "verlet", "rk4"]
COLORS: dict[Method, str] = {"euler": PINK, "semi_implicit": GOLD, "verlet": BLUE, "rk4": GREEN}
WIDE, HIGH, ORBITS = 0.85, 0.6, 3
FRAMES_PER_STEP = 3


class Setting(Resource):
    """What the controls set."""

    steps_per_orbit = 80


@dataclass
class Replay:
    """An orbit worked out in a world of its own, since a world has one integrator."""

    name: Method
    points: tuple[Vec2, ...]
    energy_errors: tuple[float, ...]


def error_table(dt: float, steps: tuple[int, ...]) -> str:
    """Metres covered from 1 m/s at 2 m/s², after each number of steps."""
    columns = []
    for name in COLORS:
        with World(dt=dt, integrator=name) as world:
            body = world.spawn(Velocity(1, 0), Acceleration(2, 0))
            recording = world.record({"body": lambda w, body=body: w.get(body, Position).x})
            world.run(seconds=1)
        columns.append(recording["body"])
    columns.append(recording.time + recording.time**2)
    rows = {f"{step * dt:.2f} s": [f"{x[step]:.4g}" for x in columns] for step in steps}
    return table(rows, ("euler", "semi", "verlet", "rk4", "exact"))


def orbit(name: Method, centre: Vec2, steps: int) -> Replay:
    """1 kg on a spring of 1 N/m, whose true path is an ellipse."""
    with World(gravity=(0, 0), dt=math.tau / steps, integrator=name) as world:
        position = Position(centre.x + WIDE, centre.y)
        world.spawn(position, Velocity(0, HIGH), Mass(1), SpringTo(centre, stiffness=1))
        recording = world.record({"place": lambda _: position, "E": lambda w: w.energy().total})
        world.run(seconds=ORBITS * math.tau)
    errors = 100 * (recording["E"] / recording["E"][0] - 1)
    points = tuple(Vec2(*point) for point in recording["place"].tolist())
    return Replay(name, points, tuple(errors.tolist()))


def exact_orbit(centre: Vec2) -> Chain:
    time = np.linspace(0, math.tau, 90, endpoint=False)
    return Chain(vector(WIDE * np.cos(time), HIGH * np.sin(time)) + centre, closed=True)


def step_shown(world: World) -> int:
    last = ORBITS * Setting.of(world).steps_per_orbit
    return min(round(clock(world) / world.dt) // FRAMES_PER_STEP, last)


def replay(world: World, dt: float) -> None:
    step = step_shown(world)
    for _, (velocity, orbit) in world.query(Velocity, Replay):
        start, end = orbit.points[step], orbit.points[min(step + 1, len(orbit.points) - 1)]
        velocity.set((end - start) / (FRAMES_PER_STEP * dt))
    if step == ORBITS * Setting.of(world).steps_per_orbit:
        errors = [
            f"{orbit.name} {max(map(abs, orbit.energy_errors)):.3g}%"
            for _, (orbit,) in world.query(Replay)
        ]
        conclude(world, f"worst energy error: {', '.join(errors)}")
        world.enabled = False


def energy_error(world: World, name: str) -> float:
    [orbit] = [orbit for _, (orbit,) in world.query(Replay) if orbit.name == name]
    return orbit.energy_errors[step_shown(world)]


def set_out(world: World) -> None:
    tables: list[tuple[Anchor, float, tuple[int, ...]]] = [
        ("top-left", 0.2, (1, 2, 3, 4, 5)),
        ("top-right", 0.02, (1, 20, 30, 40, 50)),
    ]
    for anchor, dt, steps in tables:
        world.spawn(Text(f"Metres from 1 m/s at 2 m/s², dt = {dt} s", anchor, size=15, color=MUTED))
        world.spawn(Text(error_table(dt, steps), anchor, size=13, font="mono"))
    for index, (name, color) in enumerate(COLORS.items()):
        centre = Vec2(3.5 * index - 5.1, 0)
        path = orbit(name, centre, Setting.of(world).steps_per_orbit)
        world.spawn(Look(exact_orbit(centre), FAINT, outline_width=7, z=-2))
        world.spawn(Position(*centre), Look(color=MUTED, dot=2))
        planet = Position(*path.points[0]), Velocity(), Look(color=color, dot=5), Trail(seconds=30)
        world.spawn(*planet, path)
        label(world, centre + (0, -1.5), name, color)
        curve = {"%": lambda world, name=name: energy_error(world, name)}
        world.graph("energy error (%)", curve, seconds=12, colors=[color])
    label(world, (0, 1.2), "A mass on a spring. The exact path is grey.")
    show_keys(world, "top-right")
    world.add_processor(replay)
    world.camera.show(-7.2, -4.5, 7.2, 4.5)


def build() -> World:
    world = World()
    setting = Setting.of(world)
    add_controls(
        world,
        "center",
        Slider("Steps a turn", 60, 200, of=(setting, "steps_per_orbit"), step=10, on_change=again),
        lift=118,
    )
    return try_out(world, set_out)

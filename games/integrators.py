"""Experiment: the errors of stepping through time, and four integrators on one orbit."""

import math
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from stunecs import (
    Acceleration,
    Chain,
    Component,
    Lab,
    Look,
    Mass,
    Position,
    Resource,
    Slider,
    SpringTo,
    Text,
    Toggle,
    Trail,
    Vec2,
    Velocity,
    World,
    vector,
)

BLUE, GOLD, PINK, GREEN = "#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0"
FAINT, MUTED = "#4a5468", "#97a3ba"
Method = Literal["euler", "semi_implicit", "verlet", "rk4"]
COLORS: dict[Method, str] = {"euler": PINK, "semi_implicit": GOLD, "verlet": BLUE, "rk4": GREEN}
WIDE, HIGH, ORBITS = 0.85, 0.6, 3
STEPS = "Steps an orbit"
PUSH_TABLES = {0.2: (1, 2, 3, 4, 5), 0.02: (1, 20, 30, 40, 50)}
"""By the length of a step, the numbers of steps that the table of a steady push lists."""


class Setting(Resource):
    """What the controls set."""

    steps_per_orbit, is_push = 80, False


class Follower(Component):
    """Goes the way that a body went in a world of its own, since a world has one integrator."""

    method: str


class Run(NamedTuple):
    """Where a body was after each step, and the error in its energy as a percentage."""

    points: tuple[Vec2, ...]
    energy_errors: tuple[float, ...] = ()


@cache
def push(method: Method, dt: float) -> Run:
    """From 1 m/s at 2 m/s², for a second."""
    with World(dt=dt, integrator=method) as world:
        world.spawn(position := Position(), Velocity(1, 0), Acceleration(2, 0))
        recording = world.record({"place": lambda _: position})
        world.run(seconds=1)
    return Run(tuple(Vec2(*point) for point in recording["place"].tolist()))


@cache
def orbit(method: Method, steps: int) -> Run:
    """1 kg on a spring of 1 N/m, whose true path is an ellipse."""
    with World(gravity=(0, 0), dt=math.tau / steps, integrator=method) as world:
        position, velocity = Position(WIDE, 0), Velocity(0, HIGH)
        world.spawn(position, velocity, Mass(1), SpringTo((0, 0), stiffness=1))
        recording = world.record({"x": lambda _: position, "v": lambda _: velocity})
        world.run(seconds=ORBITS * math.tau)
    errors = 100 * ((recording["x"] ** 2 + recording["v"] ** 2).sum(1) / (WIDE**2 + HIGH**2) - 1)
    return Run(tuple(Vec2(*point) for point in recording["x"].tolist()), tuple(errors.tolist()))


def step_shown(world: World) -> int:
    return round(world.time / world.dt)


def energy_error(method: Method, world: World) -> float:
    return orbit(method, Setting.of(world).steps_per_orbit).energy_errors[step_shown(world)]


def predicted_error(method: Method, world: World) -> float:
    """Each method multiplies position and velocity by a matrix, whose powers have a closed form."""
    h, n = world.dt, step_shown(world)
    if method in ("euler", "rk4"):
        return 100 * ((1 + h**2 if method == "euler" else 1 - h**6 / 72 + h**8 / 576) ** n - 1)
    turn = math.acos(1 - h**2 / 2)
    cosine, swing = math.cos(n * turn), h * math.sin(n * turn) / math.sin(turn)
    # Twice the energy of a body that starts 1 m out, and of one that starts at 1 m/s.
    if method == "verlet":
        out, across = cosine**2 + (swing * (1 - h**2 / 4)) ** 2, cosine**2 + swing**2
    else:
        out, across = ((cosine + side * swing * h / 2) ** 2 + swing**2 for side in (-1, 1))
    return 100 * ((WIDE**2 * out + HIGH**2 * across) / (WIDE**2 + HIGH**2) - 1)


def follow(world: World, dt: float) -> None:
    given, step = Setting.of(world), step_shown(world)
    for _, (velocity, follower) in world.query(Velocity, Follower):
        method = follower.method
        run = push(method, dt) if given.is_push else orbit(method, given.steps_per_orbit)
        (x, y), (next_x, next_y) = run.points[step : step + 2]
        velocity.set(((next_x - x) / dt, (next_y - y) / dt))


def add_follower(world: World, method: Method, start: Vec2) -> None:
    look = Look(color=COLORS[method], dot=4)
    world.spawn(Position(start), Velocity(), look, Trail(seconds=30), Follower(method))


def end_orbits(world: World) -> None:
    Lab.of(world).conclude(f"{ORBITS} orbits are done", "done")


def set_out_orbits(world: World) -> None:
    lab, steps = Lab.of(world), Setting.of(world).steps_per_orbit
    world.dt, world.time_scale = math.tau / steps, 1.5
    time = np.linspace(0, math.tau, 90, endpoint=False)
    ellipse = Chain(vector(WIDE * np.cos(time), HIGH * np.sin(time)), closed=True)
    centres = Vec2(-3.3, 0), Vec2(0, 0), Vec2(2.3, 0), Vec2(4.6, 0)
    for (method, color), centre in zip(COLORS.items(), centres, strict=True):
        world.spawn(Position(centre), Look(ellipse, FAINT, outline_width=5, z=-2))
        world.spawn(Position(centre), Look(color=MUTED, dot=2))
        add_follower(world, method, centre + (WIDE, 0))
        world.spawn(Position(centre + (0, -1.9)), Text(method, size=12, color=color))
        error = partial(energy_error, method)
        lab.measure(f"{method} (%)", simulated=error, theory=partial(predicted_error, method))
        world.graph(f"{method} (%)", {"%": error}, seconds=ORBITS * math.tau, colors=[color])
    lab.show(-5.7, -2.2, 5.8, 1.8)
    lab.stop_at(lambda world: ORBITS * steps - step_shown(world), end_orbits)


def explain_the_scale(world: World) -> None:
    Lab.of(world).conclude("metres from 1 m/s at 2 m/s², in steps of 0.2 s", "done")


def set_out_push(world: World) -> None:
    lab, world.dt, world.time_scale = Lab.of(world), 0.2, 0.2
    for lane, (method, color) in enumerate(COLORS.items()):
        add_follower(world, method, Vec2(0, 0.8 - 0.2 * lane))
        world.spawn(Position(-0.45, 0.8 - 0.2 * lane), Text(method, size=12, color=color))
    Lab.of(world).scale(Vec2(), Vec2(1, 0), (0, 0.5, 1, 1.5, 2), tick=0.03)
    for dt, counts in PUSH_TABLES.items():
        for count in counts:
            euler, semi, verlet, rk4 = (round(push(m, dt).points[count].x, 9) for m in COLORS)
            exact = count * dt + (count * dt) ** 2
            name = f"{count} x {dt} s"
            lab.measure(name, euler=euler, semi=semi, verlet=verlet, rk4=rk4, exact=exact)
    lab.show(-0.85, -0.2, 2.35, 1)
    lab.stop_at(lambda world: 5 - step_shown(world), explain_the_scale)


def set_out(world: World) -> None:
    is_push = Setting.of(world).is_push
    (set_out_push if is_push else set_out_orbits)(world)
    world.single(Slider).enabled = not is_push
    world.add_processor(follow)


def build() -> World:
    world = World()
    given = Setting.of(world)
    Lab.of(world).open(
        "Four integrators",
        "The error in the energy of a mass on a spring, whose true path is grey. "
        "Or the metres that a steady push covers.",
        set_out,
        Slider(STEPS, 60, 200, of=(given, "steps_per_orbit"), step=10),
        Toggle("Steady push", of=(given, "is_push")),
    )
    return world

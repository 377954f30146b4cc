"""Experiment: a rod slides down rails in a magnetic field, braked by the current it induces."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from stunecs import (
    Arrows,
    Bodies,
    Component,
    EnergyAccount,
    Look,
    Mass,
    Polygon,
    Position,
    Resource,
    Segment,
    Slider,
    Stage,
    Trail,
    Vec2,
    Velocity,
    World,
    dot,
)

from ._lab import (
    BLUE,
    GOLD,
    add_controls,
    again,
    clock,
    conclude,
    label,
    report,
    ruler,
    set_up,
    try_out,
)

GRAVITY, SLOPE, RUN = 10.0, math.radians(30), 1.15
GAUGE, MASS = 0.75, 0.2
RESISTOR, ROD_RESISTANCE = 1.5, 0.5

DOWNHILL = Vec2(1, 0).rotated(-SLOPE)
NORMAL = DOWNHILL.rotated(math.pi / 2)


class Setting(Resource):
    """What the controls set."""

    tesla = 0.8


class Rod(Component):
    metres: float
    ohms: float
    tesla: float


def support(bodies: Bodies) -> ArrayLike:
    """The rails bear the part of the weight that presses on them."""
    return bodies.mass * (NORMAL * GRAVITY * math.cos(SLOPE))


def magnetic_brake(bodies: Bodies) -> ArrayLike:
    rod = bodies[Rod]
    voltage = rod.tesla * rod.metres * dot(bodies.velocity, DOWNHILL)
    current = voltage / (RESISTOR + rod.ohms)
    force: ArrayLike = -rod.tesla * current * rod.metres * DOWNHILL
    return force


def add_rod(world: World, tesla: float) -> int:
    """The physics alone."""
    world.gravity = (0, -GRAVITY)
    world.add_force(support, Rod)
    world.add_force(magnetic_brake, Rod)
    return world.spawn(Mass(MASS), Rod(GAUGE, ROD_RESISTANCE, tesla))


def distance(world: World) -> float:
    [(_, (position, _))] = world.query(Position, Rod)
    return position.dot(DOWNHILL)


def speed(world: World) -> float:
    [(_, (velocity, _))] = world.query(Velocity, Rod)
    return velocity.length


def heat(world: World) -> float:
    """All the work done against the brake ends up in the two resistances."""
    return 0.0 - EnergyAccount.of(world).work["magnetic_brake"]


def figures(time: float, speed: float, heat: float) -> tuple[float, ...]:
    """Those three, and the rod's share of the heat."""
    return time, speed, heat, heat * ROD_RESISTANCE / (RESISTOR + ROD_RESISTANCE)


def exact(tesla: float, time: float) -> tuple[float, float]:
    """The distance and speed, from m dv/dt = m g sin(slope) - B² L² v / (R + r)."""
    braking = (tesla * GAUGE) ** 2 / (MASS * (RESISTOR + ROD_RESISTANCE))
    top_speed = GRAVITY * math.sin(SLOPE) / braking
    speed = top_speed * (1 - math.exp(-braking * time))
    return top_speed * time - speed / braking, speed


@cache
def exact_figures(tesla: float) -> tuple[float, ...]:
    time = 1.0
    for _ in range(8):  # Newton's method
        metres, speed = exact(tesla, time)
        time -= (metres - RUN) / speed
    speed = exact(tesla, time)[1]
    return figures(time, speed, MASS * GRAVITY * RUN * math.sin(SLOPE) - MASS * speed**2 / 2)


@cache
def rk4_figures(tesla: float) -> tuple[float, ...]:
    with World(integrator="rk4") as world:
        rod = add_rod(world, tesla)
        heats = world.record({"heat": heat})
        end = world.run_until(lambda world: distance(world) - RUN, limit=5)
    assert end is not None
    at_the_end = float(np.interp(end.time, heats.time, heats["heat"]))
    return figures(end.time, end.get(rod, Velocity).length, at_the_end)


def observe(world: World, dt: float) -> None:
    names = ("time (s)", "speed (m/s)", "heat (J)", "in the rod (J)")
    live = figures(clock(world), speed(world), heat(world))
    tesla = Setting.of(world).tesla
    columns = zip(live, rk4_figures(tesla), exact_figures(tesla), strict=True)
    rows = dict(zip(names, columns, strict=True))
    report(world, rows, ("simulated", "with rk4", "exact"))
    if distance(world) >= RUN:
        conclude(world, f"reached the end at {clock(world):.3f} s")
        world.enabled = False


def set_out(world: World) -> None:
    rod = add_rod(world, tesla := Setting.of(world).tesla)
    EnergyAccount.of(world)  # it counts from here
    world.add_processor(observe, Stage.LATE)
    world.time_scale = 0.2

    set_up(
        world,
        "Rod on rails",
        "0.2 kg, 30°, 0.75 m across, 1.5 + 0.5 Ω; in slow motion",
        "bottom-left",
    )
    world.add(rod, Look(color=GOLD, dot=11), Trail(seconds=1), Arrows(0.07, 0.08, legend=False))
    top, foot = NORMAL * -0.024, NORMAL * -0.024 + DOWNHILL * RUN
    world.spawn(Look(Polygon([top, foot, (top.x, foot.y)]), "#232a3a", z=-6))
    ruler(world, top, DOWNHILL, (0, 0.25, 0.5, 0.75, RUN), tick=0.014)
    for metres in (0.15, 0.4, 0.65, 0.9):
        tail, tip = (DOWNHILL * metres + NORMAL * height for height in (0.05, 0.16))
        barbs = [tip - NORMAL * 0.025 + DOWNHILL * side for side in (-0.014, 0.014)]
        world.spawn(Look([Segment(end, tip) for end in (tail, *barbs)], BLUE, opacity=0.6))
    label(world, DOWNHILL * 0.9 + NORMAL * 0.2, "B", BLUE)
    world.camera.show(-0.15, -0.7, 1.85, 0.55)

    for title, simulated, solved in (
        ("distance (m)", distance, lambda world: exact(tesla, clock(world))[0]),
        ("speed (m/s)", speed, lambda world: exact(tesla, clock(world))[1]),
    ):
        world.graph(
            title,
            {"simulated": simulated, "exact": solved},
            seconds=exact_figures(tesla)[0],
            side="right",
        )


def build() -> World:
    world = World()
    setting = Setting.of(world)
    add_controls(
        world,
        "bottom-left",
        Slider("B (T)", 0.2, 2.5, of=(setting, "tesla"), step=0.1, on_change=again),
        lift=66,
    )
    return try_out(world, set_out)

"""Experiment: a mass on a spring swings 200 m either way, once in 6.283 seconds."""

import math

from stunecs import (
    Arrows,
    Box,
    Component,
    Look,
    Mass,
    Position,
    Resource,
    Slider,
    SpringTo,
    Stage,
    Vec2,
    Velocity,
    World,
)

from ._lab import BLUE, FAINT, add_controls, again, clock, conclude, report, ruler, set_up, try_out

MASS, CENTRE, SPEED = 2.0, 400.0, 200.0
WALL = 120.0


class Setting(Resource):
    """What the controls set."""

    stiffness = 2.0


class Swing(Component):
    """What has been measured so far."""

    amplitude: float = 0.0
    period: float = 0.0
    count: int = 0


def rate(world: World) -> float:
    return math.sqrt(Setting.of(world).stiffness / MASS)


def exact_x(world: World) -> float:
    return CENTRE + SPEED / rate(world) * math.sin(rate(world) * clock(world))


def observe(world: World, dt: float) -> None:
    [(_, (position, velocity, swing))] = world.query(Position, Velocity, Swing)
    stretch = position.x - CENTRE
    swing.amplitude = max(swing.amplitude, abs(stretch))
    # Passing the centre to the right ends a swing. That was stretch / velocity seconds ago.
    if 0 <= stretch < velocity.x * dt and clock(world) > 2 * dt:
        swing.count += 1
        world.audio.play("tick")
        swing.period = (clock(world) - stretch / velocity.x) / swing.count
        conclude(world, f"period {swing.period:.4f} s")
    report(
        world,
        {
            "position (m)": (position.x, exact_x(world)),
            "amplitude (m)": (swing.amplitude, SPEED / rate(world)),
            "period (s)": (swing.period or None, math.tau / rate(world)),
        },
    )


def set_out(world: World) -> None:
    position, velocity = Position(CENTRE, 0), Velocity(SPEED, 0)
    block = Look(Box(32, 30), BLUE, outline="#cfe9ff")
    spring = SpringTo((WALL, 0), Setting.of(world).stiffness, length=CENTRE - WALL)
    world.spawn(
        position, velocity, Mass(MASS), spring, Swing(), block, Arrows(0.3, 0.1, legend=False)
    )
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Simple harmonic motion", "2 kg on a spring, through the centre at 200 m/s")
    world.spawn(Position(WALL - 5, 8), Look(Box(10, 48), FAINT))
    ruler(world, Vec2(0, -16), Vec2(1, 0), range(200, 601, 100), tick=4)
    world.camera.show(80, -160, 680, 160)
    curves = {"simulated": lambda _: position.x, "exact": exact_x}
    world.graph("position (m)", curves, seconds=2 * math.tau / rate(world))
    energies = {
        "kinetic": lambda world: world.energy().kinetic / 1000,
        "spring": lambda world: world.energy().potential / 1000,
        "total": lambda world: world.energy().total / 1000,
    }
    world.graph("energy (kJ)", energies, seconds=2 * math.tau / rate(world))
    state = {"x": lambda _: position.x - CENTRE, "v": lambda _: velocity.x}
    world.graph("v (m/s) against x (m)", state, seconds=math.tau / rate(world), against="x")


def build() -> World:
    world = World(gravity=(0, 0))
    setting = Setting.of(world)
    add_controls(
        world,
        "top-right",
        Slider("k (N/m)", 1.5, 20, of=(setting, "stiffness"), step=0.5, on_change=again),
        lift=-66,
    )
    return try_out(world, set_out)

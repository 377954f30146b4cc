"""Experiment: a mass on a spring swings 200 m either way, once in 6.283 seconds."""

import math

from stunecs import Box, Component, Look, Mass, Position, SpringTo, Stage, Vec2, Velocity, World

from ._lab import BLUE, FAINT, conclude, report, ruler, set_up

STIFFNESS, MASS, CENTRE, SPEED = 2.0, 2.0, 400.0, 200.0
WALL = 120.0
RATE = math.sqrt(STIFFNESS / MASS)
PERIOD, AMPLITUDE = math.tau / RATE, SPEED / RATE


class Swing(Component):
    """What has been measured so far."""

    amplitude: float = 0.0
    period: float = 0.0
    count: int = 0


def exact_x(world: World) -> float:
    return CENTRE + AMPLITUDE * math.sin(RATE * world.time)


def observe(world: World, dt: float) -> None:
    [(_, (position, velocity, swing))] = world.query(Position, Velocity, Swing)
    stretch = position.x - CENTRE
    swing.amplitude = max(swing.amplitude, abs(stretch))
    # Passing the centre to the right ends a swing. That was stretch / velocity seconds ago.
    if 0 <= stretch < velocity.x * dt and world.time > 2 * dt:
        swing.count += 1
        world.audio.play("tick")
        swing.period = (world.time - stretch / velocity.x) / swing.count
        conclude(world, f"period {swing.period:.4f} s")
    report(
        world,
        {
            "position (m)": (position.x, exact_x(world)),
            "amplitude (m)": (swing.amplitude, AMPLITUDE),
            "period (s)": (swing.period or None, PERIOD),
        },
    )


def build() -> World:
    world = World(gravity=(0, 0))
    position = Position(CENTRE, 0)
    block = Look(Box(32, 30), BLUE, outline="#cfe9ff")
    spring = SpringTo((WALL, 0), STIFFNESS, length=CENTRE - WALL)
    world.spawn(position, Velocity(SPEED, 0), Mass(MASS), spring, Swing(), block)
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Simple harmonic motion", "2 kg on 2 N/m, through the centre at 200 m/s")
    world.spawn(Position(WALL - 5, 8), Look(Box(10, 48), FAINT))
    ruler(world, Vec2(0, -16), Vec2(1, 0), range(200, 601, 100), tick=4)
    world.camera.show(80, -160, 680, 160)
    curves = {"simulated": lambda _: position.x, "exact": exact_x}
    world.graph("position (m)", curves, seconds=2 * PERIOD)
    energies = {
        "kinetic": lambda world: world.energy().kinetic / 1000,
        "spring": lambda world: world.energy().potential / 1000,
        "total": lambda world: world.energy().total / 1000,
    }
    world.graph("energy (kJ)", energies, seconds=2 * PERIOD)
    return world

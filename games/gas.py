"""Experiment: atoms that start at one speed collide their way to Maxwell and Boltzmann's curve."""

import math
from typing import Any

import numpy as np

from stunecs import (
    Bodies,
    Box,
    Circle,
    ForceProcessor,
    Lab,
    Look,
    Mass,
    Position,
    Resource,
    Slider,
    Stage,
    Trail,
    Velocity,
    World,
    WrapAround,
    normalized,
)

BLUE, GOLD, FAINT = "#4fb4ff", "#ffc857", "#4a5468"
# An atom's mass and width, the depth of its well and Boltzmann's constant are all 1.
ROWS, SIDE, SPEED, REACH = 28, 64.0, 2.0, 2.5
COOLEST, HOTTEST = 0.1, 3.5
BINS, FASTEST = 30, 6.0


class LennardJones(ForceProcessor):
    """The potential 4 (1 / r¹² - 1 / r⁶), cut off at `REACH`."""

    def force(self, atoms: Bodies) -> Any:
        near = atoms.pairs(within=REACH)
        sixth = self.sixth(near.distance)
        return near.total(24 * sixth * (1 - 2 * sixth) * near.offset / near.distance**2)

    def potential(self, atoms: Bodies) -> Any:
        near = atoms.pairs(within=REACH)
        sixth, last = self.sixth(near.distance), REACH**-6
        half = 2 * (sixth * (sixth - 1) - last * (last - 1))
        return near.total(half, half)

    @staticmethod
    def sixth(distance: np.ndarray) -> Any:
        return 1 / (distance * distance * distance) ** 2


class Gas(Resource):
    chosen = SPEED**2 / 2
    """The temperature at which a trial starts."""
    temperature, mean_speed = chosen, SPEED


def speeds(world: World) -> Any:
    return world.arrays(Mass, Velocity).speed


def maxwell(world: World, speed: np.ndarray) -> Any:
    """In two dimensions."""
    temperature = Gas.of(world).temperature
    return speed / temperature * np.exp(-(speed**2) / (2 * temperature))


def heat(world: World, temperature: float) -> None:
    with world.arrays(Mass, Velocity) as atoms:
        atoms.velocity *= math.sqrt(2 * temperature / np.square(atoms.speed).mean())
    Gas.of(world).chosen = temperature
    observe(world, 0)


def observe(world: World, dt: float) -> None:
    now, gas = speeds(world), Gas.of(world)
    gas.temperature, gas.mean_speed = float(np.square(now).mean() / 2), float(now.mean())
    if world.time > 10:
        Lab.of(world).conclude("the gas has settled", "done")


def set_out(world: World) -> None:
    lab, dice = Lab.of(world), np.random.default_rng(1)
    world.spawn(WrapAround((0, 0, SIDE, SIDE)))
    atoms = world.spawn_many(
        Position.many((np.indices((ROWS, ROWS)).reshape(2, -1).T + 0.5) * SIDE / ROWS),
        Velocity.many(SPEED * normalized(dice.normal(size=(ROWS * ROWS, 2)))),
        Mass(1),
        Look(Circle(0.5), BLUE),
    )
    world.add(atoms[ROWS * (ROWS + 1) // 2], Look(Circle(0.5), GOLD, z=1), Trail(40, z=1))
    world.add_processor(LennardJones())
    heat(world, Gas.of(world).chosen)
    world.add_processor(observe, Stage.LATE)
    world.time_scale = 2
    walls = Look(Box(SIDE + 1, SIDE + 1), "#1d2433", outline=FAINT, outline_width=1, z=-5)
    world.spawn(Position(SIDE / 2, SIDE / 2), walls)

    lab.show(-1, -1, SIDE + 1, SIDE + 1)
    lab.measure("temperature", simulated=lambda world: Gas.of(world).temperature)
    lab.measure(
        "mean speed",
        simulated=lambda world: Gas.of(world).mean_speed,
        Maxwell=lambda world: math.sqrt(math.pi * Gas.of(world).temperature / 2),
    )
    title, bins = "speeds, and Maxwell-Boltzmann", np.linspace(0, FASTEST, BINS + 1)
    world.histogram(title, speeds, bins, curve=maxwell, seconds=1.5)


def build() -> World:
    world = World(gravity=(0, 0), dt=1 / 150, integrator="verlet")
    warmth = Gas.of(world), "temperature"
    Lab.of(world).open(
        "A gas",
        "784 Lennard-Jones atoms start at one speed. Hold the gas cold, and it condenses.",
        set_out,
        Slider("Temperature", COOLEST, HOTTEST, of=warmth, on_change=heat),
    )
    return world

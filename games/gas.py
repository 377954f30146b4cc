"""Experiment: atoms that start at one speed collide their way to Maxwell and Boltzmann's curve."""

import math
from typing import Any

import numpy as np

from stunecs import (
    Bodies,
    Box,
    Circle,
    ForceProcessor,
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

from ._lab import BLUE, FAINT, GOLD, add_controls, conclude, report, set_up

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
    temperature = SPEED**2 / 2


def speeds(world: World) -> Any:
    return world.arrays(Mass, Velocity).speed


def maxwell(world: World, speed: np.ndarray) -> Any:
    """In two dimensions."""
    temperature = Gas.of(world).temperature
    return speed / temperature * np.exp(-(speed**2) / (2 * temperature))


def heat(world: World, temperature: float) -> None:
    with world.arrays(Mass, Velocity) as atoms:
        atoms.velocity *= math.sqrt(2 * temperature / np.square(atoms.speed).mean())


def observe(world: World, dt: float) -> None:
    now, seen = speeds(world), Gas.of(world)
    seen.temperature = float(np.square(now).mean() / 2)
    rows: dict[str, tuple[float, float | str]] = {
        "temperature": (seen.temperature, ""),
        "mean speed": (float(now.mean()), math.sqrt(math.pi * seen.temperature / 2)),
    }
    report(world, rows)
    if world.time > 10:
        conclude(world, "the gas has settled")


def build() -> World:
    world, dice = World(gravity=(0, 0), dt=1 / 150, integrator="verlet"), np.random.default_rng(1)
    world.spawn(WrapAround((0, 0, SIDE, SIDE)))
    atoms = world.spawn_many(
        Position.many((np.indices((ROWS, ROWS)).reshape(2, -1).T + 0.5) * SIDE / ROWS),
        Velocity.many(SPEED * normalized(dice.normal(size=(ROWS * ROWS, 2)))),
        Mass(1),
        Look(Circle(0.5), BLUE),
    )
    world.add(atoms[ROWS * (ROWS + 1) // 2], Look(Circle(0.5), GOLD, z=1), Trail(40, z=1))
    world.add_processor(LennardJones())
    warmth = Gas.of(world), "temperature"
    thermostat = Slider("Temperature", COOLEST, HOTTEST, of=warmth, on_change=heat)
    add_controls(world, "top", thermostat, lift=-62, shift=24)
    world.add_processor(observe, Stage.LATE)
    world.time_scale = 2

    set_up(
        world, "A gas", "784 Lennard-Jones atoms. Hold it cold, and it condenses.", "bottom-left"
    )
    walls = Look(Box(SIDE + 1, SIDE + 1), "#1d2433", outline=FAINT, outline_width=1, z=-5)
    world.spawn(Position(SIDE / 2, SIDE / 2), walls)
    world.camera.show(-20, -3, 112, 88)
    title, bins = "speeds, and Maxwell-Boltzmann", np.linspace(0, FASTEST, BINS + 1)
    world.histogram(title, speeds, bins, curve=maxwell, seconds=1.5, side="right")
    return world

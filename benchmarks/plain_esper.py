"""The peer: the same model on plain esper, with slotted dataclasses and one loop per processor."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import hypot

import esper

DT = 1 / 60


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float
    y: float


@dataclass(slots=True)
class Force:
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Mass:
    value: float


class Gravity(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (mass, force) in esper.get_components(Mass, Force):
            force.y -= 9.8 * mass.value


class Drag(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (velocity, force) in esper.get_components(Velocity, Force):
            strength = 0.01 * hypot(velocity.x, velocity.y)
            force.x -= strength * velocity.x
            force.y -= strength * velocity.y


class Integrate(esper.Processor):
    def process(self, dt: float) -> None:
        for _, (p, v, mass, force) in esper.get_components(Position, Velocity, Mass, Force):
            kick = dt / mass.value
            v.x += force.x * kick
            v.y += force.y * kick
            p.x += v.x * dt
            p.y += v.y * dt


class Clear(esper.Processor):
    def process(self, dt: float) -> None:
        for _, force in esper.get_component(Force):
            force.x = force.y = 0.0


def spawn(x: float, y: float, vx: float, vy: float, mass: float) -> int:
    return esper.create_entity(Position(x, y), Velocity(vx, vy), Mass(mass), Force())


def activate() -> None:
    esper.switch_world(__name__)


@contextmanager
def world(*forces: esper.Processor) -> Iterator[Callable[[], None]]:
    """Makes a fresh esper world current, and gives the function that steps it."""

    def step() -> None:
        activate()
        esper.process(DT)

    activate()
    for processor in (Gravity(), *forces, Integrate(), Clear()):
        esper.add_processor(processor)
    try:
        yield step
    finally:
        esper.switch_world("default")
        esper.delete_world(__name__)

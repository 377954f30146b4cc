"""Experiment: weightless charges bend in an electric field and circle in a magnetic one."""

import math
from functools import partial

from stunecs import (
    Box,
    Charge,
    Component,
    Confined,
    ElectricField,
    Emitter,
    FieldMap,
    IgnoreGravity,
    Lab,
    Look,
    MagneticField,
    Mass,
    Position,
    Resource,
    Slider,
    Stage,
    Static,
    Text,
    Trail,
    Velocity,
    World,
)

BLUE, GOLD, PINK, GREEN = "#4fb4ff", "#ffc857", "#ff6b81", "#5fe0a0"
FAINT, MUTED = "#4a5468", "#97a3ba"
SPEED = 2.0
GUN, SCREEN = -9.0, -1.0
MASSES = {+1: 1.0, -1: 1.5}
"""In kilograms, by the charge in coulombs."""


class Setting(Resource):
    """What the controls set."""

    volts_per_metre, tesla = 0.3, 2.0


class Beam(Component):
    """A charge between the plates, and the acceleration that it was last seen to have."""

    acceleration: float = 0.0


class Loop(Component):
    """A charge in the magnet, and the radius of its circle once it has been half way round."""

    radius: float = 0.0
    farthest: float = 0.0


def observe(world: World, dt: float) -> None:
    for ion, (position, beam) in world.query(Position, Beam, without=Static):
        beam.acceleration = world.acceleration(ion).y
        if position.x >= SCREEN:
            world.add(ion, Static(), Emitter(burst=40, radius=0.05, glow=True))
            world.audio.play("tick")
    for _, (position, loop) in world.query(Position, Loop):
        if (distance := abs(position.y)) > loop.farthest:
            loop.farthest = distance
        else:
            loop.radius = loop.farthest / 2
    if world.time > max(math.tau * 1.5 / Setting.of(world).tesla, (SCREEN - GUN) / SPEED):
        Lab.of(world).conclude("every charge has landed or been round", "done")


def acceleration(charge: int, world: World) -> float | None:
    _, (beam,) = world.query(Beam)[charge < 0]
    return beam.acceleration if world.time else None


def exact_acceleration(charge: int, world: World) -> float:
    return charge * Setting.of(world).volts_per_metre / MASSES[charge]


def radius(charge: int, world: World) -> float | None:
    _, (loop,) = world.query(Loop)[charge < 0]
    return loop.radius or None


def exact_radius(charge: int, world: World) -> float:
    return MASSES[charge] * SPEED / Setting.of(world).tesla


def circling(world: World) -> Velocity:
    """That of the gold charge in the magnet."""
    (_, (velocity, _)), _ = world.query(Velocity, Loop)
    return velocity


def launch(world: World, x: float, charge: int, color: str, role: Beam | Loop) -> None:
    mass = MASSES[charge]
    world.spawn(
        Position(x, 0),
        Velocity(SPEED, 0),
        Mass(mass),
        Charge(charge),
        IgnoreGravity(),
        role,
        Look(color=color, dot=3 + 3 * mass),
        Trail(seconds=60 if isinstance(role, Beam) else 2.8 * mass, width=2.5),
    )


def draw_plates(world: World, field: float) -> None:
    """The field points from the positive plate to the negative one."""
    for y in (-3, 3):
        color, sign = (
            (FAINT, "") if not field else (PINK, "+") if field * y < 0 else (BLUE, "\N{MINUS SIGN}")
        )
        world.spawn(Position(-5, y), Look(Box(8, 0.12), color, opacity=0.7))
        world.spawn(Position(-9.5, y), Text(sign, size=12, color=color))
    world.spawn(Position(SCREEN + 0.2, 0), Look(Box(0.08, 5.6), FAINT))
    way = "" if not field else ", upward" if field > 0 else ", downward"
    world.spawn(Position(-5, 4.3), Text(f"E = {abs(field):g} V/m{way}", size=12, color=MUTED))


def draw_magnet(world: World, tesla: float) -> None:
    face = Look(Box(7, 6.4), "#1d2433", outline=FAINT, outline_width=1, z=-5)
    world.spawn(Position(5, 0.5), face)
    for x in range(2, 9):
        for y in range(-2, 4):
            world.spawn(Position(x, y), Look(color=FAINT, dot=2, z=-4))
    world.spawn(Position(5, 4.3), Text(f"B = {tesla:g} T, towards you", size=12, color=MUTED))


def set_out(world: World) -> None:
    lab, field, tesla = Lab.of(world), Setting.of(world).volts_per_metre, Setting.of(world).tesla
    world.add_processor(plates := Confined(ElectricField((0, field)), (-9.2, -3, -0.8, 3)))
    world.spawn(FieldMap(plates, [Charge(1)], potential=False, seconds=60, opacity=0.35))
    world.add_processor(Confined(MagneticField(tesla), (1, -4, 9, 4)))
    world.add_processor(observe, Stage.LATE)
    launch(world, GUN, +1, GOLD, Beam())
    launch(world, GUN, -1, GREEN, Beam())
    launch(world, 5, +1, GOLD, Loop())
    launch(world, 5, -1, GREEN, Loop())
    draw_plates(world, field)
    draw_magnet(world, tesla)

    lab.show(-10.2, -3.4, 9.6, 5)
    for name, simulated, exact in (
        ("qE/m (m/s²)", acceleration, exact_acceleration),
        ("radius (m)", radius, exact_radius),
    ):
        for charge, color in ((+1, "gold"), (-1, "green")):
            lab.measure(
                f"{color}: {name}",
                simulated=partial(simulated, charge),
                exact=partial(exact, charge),
            )
    lab.measure("speed in B (m/s)", simulated=lambda world: circling(world).length, exact=SPEED)
    parts = {"vx": lambda world: circling(world).x, "vy": lambda world: circling(world).y}
    world.graph("gold's velocity in B (m/s)", parts, seconds=10)


def build() -> World:
    world = World()
    given = Setting.of(world)
    Lab.of(world).open(
        "Charges in fields",
        "Gold is +1 C and 1 kg, and green is -1 C and 1.5 kg. They start at 2 m/s, weightless.",
        set_out,
        Slider("E (V/m)", -0.35, 0.35, of=(given, "volts_per_metre"), step=0.05),
        Slider("B (T)", 1.7, 6, of=(given, "tesla"), step=0.1),
    )
    return world

"""Experiment: weightless charges bend in an electric field and circle in a magnetic one."""

import math

from stunecs import (
    Box,
    Charge,
    Component,
    Confined,
    ElectricField,
    Emitter,
    FieldMap,
    IgnoreGravity,
    Look,
    MagneticField,
    Mass,
    Position,
    Resource,
    Slider,
    Stage,
    Static,
    Trail,
    Velocity,
    World,
)

from ._lab import (
    BLUE,
    FAINT,
    GOLD,
    GREEN,
    PINK,
    add_controls,
    again,
    clock,
    conclude,
    label,
    report,
    set_up,
    try_out,
)

COULOMBS, SPEED = 1.0, 2.0
GUN, SCREEN = -9.0, -1.0


class Setting(Resource):
    """What the controls set."""

    volts_per_metre, tesla = 0.3, 2.0


class Beam(Component):
    """A charge between the plates, and the acceleration that it was last seen to have."""

    acceleration: float = 0.0


class Loop(Component):
    """A charge in the magnet, and the height of its circle so far."""

    diameter: float = 0.0


def observe(world: World, dt: float) -> None:
    rows, setting = {}, Setting.of(world)
    for ion, (position, mass, beam) in world.query(Position, Mass, Beam):
        if not world.has(ion, Static):
            beam.acceleration = world.acceleration(ion).y
            if position.x >= SCREEN:
                flash = Emitter(burst=40, radius=0.05, glow=True)
                world.add(ion, Static(), flash)
                world.audio.play("tick")
        exact = world.get(ion, Charge).coulombs * setting.volts_per_metre / mass.value
        rows[f"{name(world, ion)}: qE/m (m/s²)"] = beam.acceleration, exact
    for ion, (position, mass, loop) in world.query(Position, Mass, Loop):
        loop.diameter = max(loop.diameter, abs(position.y))
        exact = mass.value * SPEED / (COULOMBS * setting.tesla)
        rows[f"{name(world, ion)}: radius mv/qB (m)"] = loop.diameter / 2, exact
    report(world, rows)
    if clock(world) > max(math.tau * 1.5 / (COULOMBS * setting.tesla), (SCREEN - GUN) / SPEED):
        conclude(world, "every charge has landed or been round")


def name(world: World, ion: int) -> str:
    return f"{world.get(ion, Charge).coulombs:+g} C, {world.get(ion, Mass).value:g} kg"


def launch(world: World, x: float, sign: int, mass: float, color: str, role: Beam | Loop) -> int:
    return world.spawn(
        Position(x, 0),
        Velocity(SPEED, 0),
        Mass(mass),
        Charge(sign * COULOMBS),
        IgnoreGravity(),
        role,
        Look(color=color, dot=5 + 3 * mass),
        Trail(seconds=60 if isinstance(role, Beam) else 2.8 * mass, width=2.5),
    )


def set_out(world: World) -> None:
    field, tesla = Setting.of(world).volts_per_metre, Setting.of(world).tesla
    world.add_processor(plates := Confined(ElectricField((0, field)), (-10, -3, 0, 3)))
    world.spawn(FieldMap(plates, [Charge(COULOMBS)], potential=False, seconds=60, opacity=0.2))
    world.add_processor(Confined(MagneticField(tesla), (1, -4, 9, 4)))
    world.add_processor(observe, Stage.LATE)
    launch(world, GUN, +1, 1, PINK, Beam())
    launch(world, GUN, -1, 1.5, BLUE, Beam())
    ion = launch(world, 5, +1, 1, GOLD, Loop())
    launch(world, 5, -1, 1.5, GREEN, Loop())

    set_up(world, "Charges in fields", "IgnoreGravity takes their weight, but not their inertia")
    for y, color in ((-3, PINK), (3, BLUE)):
        world.spawn(Position(-5, y), Look(Box(8, 0.12), color, opacity=0.7))
    world.spawn(Position(SCREEN + 0.2, 0), Look(Box(0.08, 5.6), FAINT))
    label(world, (-5, 3.5), f"E = {field:g} V/m, upward")
    world.spawn(
        Position(5, 0.5), Look(Box(7, 6.4), "#1d2433", outline=FAINT, outline_width=1, z=-5)
    )
    for x in range(2, 9):
        for y in range(-2, 4):
            world.spawn(Position(x, y), Look(color=FAINT, dot=2, z=-4))
    label(world, (5, 4.1), f"B = {tesla:g} T, out of the screen")
    world.camera.show(-13, -8.3, 13, 9)

    world.graph(
        "in the magnet (m/s)",
        {"v": lambda w: w.get(ion, Velocity), "speed": lambda w: w.get(ion, Velocity).length},
    )


def build() -> World:
    world = World()
    setting = Setting.of(world)
    add_controls(
        world,
        "top-right",
        Slider("E (V/m)", -0.35, 0.35, of=(setting, "volts_per_metre"), step=0.05, on_change=again),
        Slider("B (T)", 1.7, 6, of=(setting, "tesla"), step=0.1, on_change=again),
        lift=-60,
    )
    return try_out(world, set_out)

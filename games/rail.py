"""Experiment: a rod slides down rails in a magnetic field, braked by the current it induces."""

import math

from numpy.typing import ArrayLike

from stunecs import (
    Arrows,
    Bodies,
    Component,
    Lab,
    Look,
    Mass,
    Polygon,
    Position,
    Resource,
    Segment,
    Slider,
    Stage,
    Text,
    Toggle,
    Trail,
    Vec2,
    Velocity,
    World,
    dot,
)

GOLD = "#ffc857"
GRAVITY, SLOPE, RUN = 10.0, math.radians(30), 1.15
GAUGE, MASS = 0.75, 0.2
RESISTOR, ROD_RESISTANCE = 1.5, 0.5
ROD_SHARE = ROD_RESISTANCE / (RESISTOR + ROD_RESISTANCE)
VIOLET = "#c39bff"

DOWNHILL = Vec2(1, 0).rotated(-SLOPE)
NORMAL = DOWNHILL.rotated(math.pi / 2)


class Setting(Resource):
    """What the controls set."""

    tesla, is_rk4 = 0.8, True


class Heat(Resource):
    scope = "scene"
    joules = last_volts = 0.0


class Rod(Component):
    metres: float
    ohms: float
    tesla: float


def place(world: World) -> Position:
    return world.get(world.single_entity(Mass), Position)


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
    world.add_force(support, Rod).name = "rails"
    world.add_force(magnetic_brake, Rod).name = "magnetic"
    return world.spawn(Mass(MASS), Rod(GAUGE, ROD_RESISTANCE, tesla))


def distance(world: World) -> float:
    return place(world).dot(DOWNHILL)


def speed(world: World) -> float:
    return world.single(Velocity).length


def warm_up(world: World, dt: float) -> None:
    """The induced voltage V heats the two resistances by V² / (R + r) watts."""
    rod, heat = world.single(Rod), Heat.of(world)
    volts = rod.tesla * rod.metres * speed(world)
    mean_square = (volts**2 + volts * heat.last_volts + heat.last_volts**2) / 3
    heat.joules += mean_square / (RESISTOR + rod.ohms) * dt
    heat.last_volts = volts


def heat(world: World) -> float:
    return Heat.of(world).joules


def exact(tesla: float, time: float) -> tuple[float, float]:
    """The distance and speed, from m dv/dt = m g sin(slope) - B² L² v / (R + r)."""
    braking = (tesla * GAUGE) ** 2 / (MASS * (RESISTOR + ROD_RESISTANCE))
    top_speed = GRAVITY * math.sin(SLOPE) / braking
    speed = top_speed * (1 - math.exp(-braking * time))
    return top_speed * time - speed / braking, speed


def exact_distance(world: World) -> float:
    return exact(Setting.of(world).tesla, world.time)[0]


def exact_speed(world: World) -> float:
    return exact(Setting.of(world).tesla, world.time)[1]


def exact_heat(world: World) -> float:
    metres, speed = exact(Setting.of(world).tesla, world.time)
    return MASS * GRAVITY * metres * math.sin(SLOPE) - MASS * speed**2 / 2


def exact_arrival(world: World) -> float:
    time = 1.0
    for _ in range(6):  # Newton's method
        metres, speed = exact(Setting.of(world).tesla, time)
        time -= (metres - RUN) / speed
    return time


def arrive(world: World) -> None:
    Lab.of(world).conclude(f"reached the end at {world.time:.3f} s", "done")


def draw_rails(world: World) -> None:
    top, foot = NORMAL * -0.024, NORMAL * -0.024 + DOWNHILL * RUN
    world.spawn(Look(Polygon([top, foot, (top.x, foot.y)]), "#232a3a", z=-6))
    Lab.of(world).scale(top, DOWNHILL, (0, 0.25, 0.5, 0.75, RUN), tick=0.014)
    for metres in (0.15, 0.4, 0.65, 0.9):
        tail, tip = (DOWNHILL * metres + NORMAL * height for height in (0.05, 0.16))
        barbs = [tip - NORMAL * 0.025 + DOWNHILL * side for side in (-0.014, 0.014)]
        world.spawn(Look([Segment(end, tip) for end in (tail, *barbs)], VIOLET, opacity=0.7))
    world.spawn(Position(DOWNHILL * 0.42 + NORMAL * 0.26), Text("field B", size=12, color=VIOLET))


def set_out(world: World) -> None:
    lab, given = Lab.of(world), Setting.of(world)
    world.integrator, world.time_scale = "rk4" if given.is_rk4 else "semi_implicit", 0.2
    rod = add_rod(world, given.tesla)
    world.add(rod, Look(color=GOLD, dot=6), Trail(seconds=1), Arrows(0.07, 0.11))
    world.add_processor(warm_up, Stage.LATE)
    draw_rails(world)

    seconds = exact_arrival(world)
    lab.show(-0.2, -0.76, 1.25, 0.24)
    lab.measure("distance (m)", simulated=distance, exact=exact_distance, graph=seconds)
    lab.measure("speed (m/s)", simulated=speed, exact=exact_speed, graph=seconds)
    lab.measure("heat (J)", simulated=heat, exact=exact_heat)
    lab.measure(
        "heat in the rod (J)",
        simulated=lambda world: ROD_SHARE * heat(world),
        exact=lambda world: ROD_SHARE * exact_heat(world),
    )
    lab.measure(
        "at the end after (s)",
        simulated=lambda world: world.time if world.outcome else None,
        exact=exact_arrival,
    )
    lab.stop_at(lambda world: RUN - distance(world), arrive)


def build() -> World:
    world = World()
    given = Setting.of(world)
    Lab.of(world).open(
        "Rod on rails",
        "0.2 kg and 0.5 Ω, on rails at 30° that are 0.75 m apart and joined by 1.5 Ω. Slow motion.",
        set_out,
        Slider("B (T)", 0.2, 2.5, of=(given, "tesla"), step=0.1),
        Toggle("Accurate steps (RK4)", of=(given, "is_rk4")),
    )
    return world

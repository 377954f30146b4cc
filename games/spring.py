"""Experiment: a mass on a spring swings 200 m either way, once in 6.283 seconds."""

import math

from stunecs import (
    Arrows,
    Box,
    Component,
    Lab,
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

BLUE, FAINT = "#4fb4ff", "#4a5468"
WALL = -350.0  # the spring is slack at x = 0


class Setting(Resource):
    """What the controls set."""

    stiffness, kilograms, start, speed = 2.0, 2.0, 0.0, 200.0

    @property
    def rate(self) -> float:
        """In radians per second."""
        return math.sqrt(self.stiffness / self.kilograms)


class Swing(Component):
    """What has been measured so far. 0 stands for not yet."""

    amplitude: float = 0.0
    period: float = 0.0
    crossings: int = 0
    first_crossing: float = 0.0
    last_x: float = 0.0
    last_speed: float = 0.0


def place(world: World) -> Position:
    return world.get(world.single_entity(Mass), Position)


def exact_x(world: World) -> float:
    given = Setting.of(world)
    phase = given.rate * world.time
    return given.start * math.cos(phase) + given.speed / given.rate * math.sin(phase)


def exact_amplitude(world: World) -> float:
    given = Setting.of(world)
    return math.hypot(given.start, given.speed / given.rate)


def observe(world: World, dt: float) -> None:
    """It turns and crosses the centre between two steps, so both moments are interpolated."""
    [(_, (position, velocity, swing))] = world.query(Position, Velocity, Swing)
    x, speed, last_x, last_speed = position.x, velocity.x, swing.last_x, swing.last_speed
    swing.last_x, swing.last_speed = x, speed
    if x == speed == 0:
        Lab.of(world).conclude("it stays at rest", "done")
        return
    if speed * last_speed <= 0:
        swing.amplitude = abs(x - speed / 2 * dt * speed / (speed - last_speed))
    if x * last_x < 0 or last_x == 0:
        moment = world.time - dt * x / (x - last_x)
        if not swing.crossings:
            swing.first_crossing = moment
        elif swing.crossings % 2 == 0:
            swing.period = 2 * (moment - swing.first_crossing) / swing.crossings
            Lab.of(world).conclude(f"period {swing.period:.4f} s", "done")
        swing.crossings += 1


def kinetic(world: World) -> float:
    return Setting.of(world).kilograms * world.single(Velocity).x ** 2 / 2000


def potential(world: World) -> float:
    return Setting.of(world).stiffness * place(world).x ** 2 / 2000


def set_out(world: World) -> None:
    lab, given = Lab.of(world), Setting.of(world)
    fastest, period = given.rate * exact_amplitude(world) or 1, math.tau / given.rate
    world.spawn(
        Position(given.start, 0),
        Velocity(given.speed, 0),
        Mass(given.kilograms),
        SpringTo((WALL, 0), given.stiffness, length=-WALL),
        Swing(last_x=given.start, last_speed=given.speed),
        Look(Box(40, 40), "#5b6784", outline=BLUE),
        Arrows(100 / fastest, 100 / (given.kilograms * given.rate * fastest)),
    )
    world.add_processor(observe, Stage.LATE)
    world.spawn(Position(WALL - 5, 9), Look(Box(10, 60), FAINT))
    lab.scale(Vec2(0, -21), Vec2(1, 0), range(-300, 301, 100), tick=6)

    lab.show(WALL - 20, -70, 350, 70)
    lab.measure("x (m)", simulated=lambda w: place(w).x, exact=exact_x, graph=2 * period)
    lab.measure(
        "amplitude (m)",
        simulated=lambda world: world.single(Swing).amplitude or None,
        exact=exact_amplitude,
    )
    lab.measure(
        "period (s)",
        simulated=lambda world: world.single(Swing).period or None,
        exact=lambda world: math.tau / Setting.of(world).rate,
    )
    energies = {"kinetic": kinetic, "spring": potential}
    total = {"total": lambda world: kinetic(world) + potential(world)}
    world.graph("energy (kJ)", energies | total, seconds=2 * period)
    state = {"x (m)": lambda w: place(w).x, "v": lambda w: w.single(Velocity).x}
    world.graph("v (m/s) against x", state, seconds=period, against="x (m)")


def build() -> World:
    world = World(gravity=(0, 0), integrator="rk4")
    given = Setting.of(world)
    Lab.of(world).open(
        "Simple harmonic motion",
        "A block on a spring, with no friction.",
        set_out,
        Slider("k (N/m)", 1.5, 20, of=(given, "stiffness"), step=0.5),
        Slider("Mass (kg)", 0.5, 3, of=(given, "kilograms"), step=0.25),
        Slider("Start at (m)", -100, 100, of=(given, "start"), step=10),
        Slider("Start speed (m/s)", -200, 200, of=(given, "speed"), step=20),
    )
    return world

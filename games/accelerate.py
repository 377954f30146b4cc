"""Experiment: a steady push takes a body from 100 m to 700 m in six seconds."""

import math

from stunecs import (
    Arrows,
    Bodies,
    Capsule,
    Circle,
    ForceProcessor,
    Lab,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Resource,
    Slider,
    Stage,
    Text,
    Vec2,
    Velocity,
    World,
)

BLUE, PINK, MUTED = "#4fb4ff", "#ff6b81", "#97a3ba"
FINISH = 700.0
HULL = Capsule(36, 13)
LABEL_ROOM = 60.0  # metres


class Setting(Resource):
    """What the controls set."""

    newtons, kilograms, start, speed = 50.0, 2.0, 100.0, 25.0

    @property
    def acceleration(self) -> float:
        return self.newtons / self.kilograms


class Photographs(Resource):
    scope = "scene"
    taken = 0
    last_label = -LABEL_ROOM


class Push(ForceProcessor):
    def force(self, bodies: Bodies) -> Vec2:
        return Vec2(Setting.of(self.world).newtons, 0)


def place(world: World) -> Position:
    return world.get(world.single_entity(Mass), Position)


def exact_x(world: World) -> float:
    given = Setting.of(world)
    return given.start + given.speed * world.time + given.acceleration * world.time**2 / 2


def exact_speed(world: World) -> float:
    given = Setting.of(world)
    return given.speed + given.acceleration * world.time


def exact_arrival(world: World) -> float:
    given = Setting.of(world)
    speed = math.sqrt(given.speed**2 + 2 * given.acceleration * (FINISH - given.start))
    return (speed - given.speed) / given.acceleration


def photograph(world: World, dt: float) -> None:
    """Leave a picture of the rocket behind once a second."""
    photographs = Photographs.of(world)
    if world.time > photographs.taken + 1 - 1e-9:
        photographs.taken, x = photographs.taken + 1, place(world).x
        world.spawn(Position(x, 0), Look(HULL, BLUE, opacity=0.25, z=-2))
        world.audio.play("tick", pitch=0.5 + world.single(Velocity).x / 200)
        if x > photographs.last_label + LABEL_ROOM:
            photographs.last_label = x
            world.spawn(Position(x, 45), Text(f"{photographs.taken} s", size=12, color=MUTED))


def arrive(world: World) -> None:
    Lab.of(world).conclude(f"reached {FINISH:g} m at {world.time:.3f} s", "done")


def dress(world: World, rocket: int) -> None:
    world.add(rocket, Look(HULL, "#e8ecf4"))
    for z, length, color in ((-1.1, 34, "#ff7a30"), (-1, 20, "#ffe2a0")):
        flame = Polygon([(-15, length / 6), (-15 - length, 0), (-15, -length / 6)])
        world.spawn(Parent(rocket), Look(flame, color, z=z))
    fins = Polygon([(0, 0), (-14, 11), (-21, 11), (-16, 0), (-21, -11), (-14, -11)])
    world.spawn(Parent(rocket), Look(fins, PINK, z=-0.5))
    world.spawn(Parent(rocket), Look(Circle(3.5), BLUE, outline="#23344d", z=1))


def set_out(world: World) -> None:
    lab, given = Lab.of(world), Setting.of(world)
    motion = Position(given.start, 0), Velocity(given.speed, 0)
    dress(world, world.spawn(*motion, Mass(given.kilograms), Arrows(0.5, 1.2)))
    world.add_processor(Push())
    world.add_processor(photograph, Stage.LATE)
    lab.scale(Vec2(0, -14), Vec2(1, 0), range(0, 701, 100), tick=6)

    seconds = exact_arrival(world)
    lab.show(-40, -60, 820, 60)
    lab.measure("position (m)", simulated=lambda w: place(w).x, exact=exact_x, graph=seconds)
    lab.measure(
        "speed (m/s)", simulated=lambda w: w.single(Velocity).x, exact=exact_speed, graph=seconds
    )
    lab.measure(
        "at 700 m after (s)", simulated=lambda w: w.time if w.outcome else None, exact=exact_arrival
    )
    lab.stop_at(lambda world: FINISH - place(world).x, arrive)


def build() -> World:
    world = World(gravity=(0, 0), integrator="verlet")
    given = Setting.of(world)
    Lab.of(world).open(
        "Constant acceleration",
        "A steady force pushes a rocket to 700 m.",
        set_out,
        Slider("Force (N)", 10, 100, of=(given, "newtons"), step=5),
        Slider("Mass (kg)", 1, 5, of=(given, "kilograms"), step=0.5),
        Slider("Start at (m)", 0, 600, of=(given, "start"), step=50),
        Slider("Start speed (m/s)", 0, 100, of=(given, "speed"), step=5),
    )
    return world

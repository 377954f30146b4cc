"""Experiment: a steady push takes a body from 100 m to 700 m in six seconds."""

import math

from stunecs import (
    Bodies,
    Capsule,
    Circle,
    Emitter,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Stage,
    Vec2,
    Velocity,
    World,
)

from ._lab import BLUE, PINK, conclude, label, report, ruler, set_up

START, FINISH, SPEED, ACCELERATION, MASS = 100.0, 700.0, 25.0, 25.0, 2.0
ARRIVAL = ((SPEED**2 + 2 * ACCELERATION * (FINISH - START)) ** 0.5 - SPEED) / ACCELERATION
HULL = Capsule(36, 13)


def push(bodies: Bodies) -> Vec2:
    return Vec2(MASS * ACCELERATION, 0)


def exact_x(world: World) -> float:
    return START + SPEED * world.time + ACCELERATION * world.time**2 / 2


def exact_speed(world: World) -> float:
    return SPEED + ACCELERATION * world.time


def observe(world: World, dt: float) -> None:
    [(_, (position, velocity, _))] = world.query(Position, Velocity, Mass)
    if abs(world.time - round(world.time)) < dt / 2:  # a flash photograph each second
        world.spawn(Position(*position), Look(HULL, BLUE, opacity=0.25, z=-2))
        world.audio.play("tick", pitch=velocity.x / 100)
        label(world, position + (0, 26), f"{world.time:.0f} s")
    if position.x >= FINISH:
        conclude(world, f"passed {FINISH:g} m at {world.time:.3f} s")
        world.enabled = False
    report(
        world,
        {
            "position (m)": (position.x, exact_x(world)),
            "speed (m/s)": (velocity.x, exact_speed(world)),
            f"passes {FINISH:g} m at (s)": (world.time if world.outcome else None, ARRIVAL),
        },
    )


def dress(world: World, rocket: int) -> None:
    flame = Emitter(260, life=0.3, speed=130, direction=math.pi, spread=0.25, offset=(-17, 0))
    flame.radius, flame.inherit, flame.glow, flame.z = 3.5, 1, True, -1
    flame.color, flame.end_color = "#ffe2a0", "#ff401000"
    world.add(rocket, Look(HULL, "#e8ecf4"), flame)
    fins = Polygon([(0, 0), (-14, 11), (-21, 11), (-16, 0), (-21, -11), (-14, -11)])
    world.spawn(Parent(rocket), Look(fins, PINK, z=-0.5))
    world.spawn(Parent(rocket), Look(Circle(3.5), BLUE, outline="#23344d", z=1))


def build() -> World:
    world = World(gravity=(0, 0))
    position, velocity = Position(START, 0), Velocity(SPEED, 0)
    dress(world, world.spawn(position, velocity, Mass(MASS)))
    world.add_force(push)
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Constant acceleration", "50 N on 2 kg, from 100 m at 25 m/s")
    ruler(world, Vec2(0, -14), Vec2(1, 0), range(100, 701, 100), tick=5)
    world.camera.show(40, -200, 760, 200)
    world.graph("position (m)", {"simulated": lambda _: position.x, "exact": exact_x}, seconds=6)
    world.graph("speed (m/s)", {"simulated": lambda _: velocity.x, "exact": exact_speed}, seconds=6)
    return world

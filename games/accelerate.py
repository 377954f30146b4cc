"""Experiment: a steady push takes a body from 100 m to 700 m in six seconds."""

from stunecs import Bodies, Look, Mass, Position, Stage, Vec2, Velocity, World

from ._lab import BLUE, label, report, ruler, set_up

START, FINISH, SPEED, ACCELERATION, MASS = 100.0, 700.0, 25.0, 25.0, 2.0
ARRIVAL = ((SPEED**2 + 2 * ACCELERATION * (FINISH - START)) ** 0.5 - SPEED) / ACCELERATION


def push(bodies: Bodies) -> Vec2:
    return Vec2(MASS * ACCELERATION, 0)


def exact_x(world: World) -> float:
    return START + SPEED * world.time + ACCELERATION * world.time**2 / 2


def exact_speed(world: World) -> float:
    return SPEED + ACCELERATION * world.time


def observe(world: World, dt: float) -> None:
    [(_, (position, velocity, _))] = world.query(Position, Velocity, Mass)
    if abs(world.time - round(world.time)) < dt / 2:  # a flash photograph each second
        world.spawn(Position(*position), Look(color=BLUE, dot=14, opacity=0.25, z=-1))
        label(world, position + (0, 26), f"{world.time:.0f} s")
    if position.x >= FINISH:
        world.outcome, world.enabled = f"passed {FINISH:g} m at {world.time:.3f} s", False
    report(
        world,
        {
            "position (m)": (position.x, exact_x(world)),
            "speed (m/s)": (velocity.x, exact_speed(world)),
            f"passes {FINISH:g} m at (s)": (world.time if world.outcome else None, ARRIVAL),
        },
    )


def build() -> World:
    world = World(gravity=(0, 0))
    position, velocity = Position(START, 0), Velocity(SPEED, 0)
    world.spawn(position, velocity, Mass(MASS), Look(color=BLUE, dot=14))
    world.add_force(push)
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Constant acceleration", "50 N on 2 kg, from 100 m at 25 m/s")
    ruler(world, Vec2(0, -14), Vec2(1, 0), range(100, 701, 100), tick=5)
    world.camera.show(40, -200, 760, 200)
    world.graph("position (m)", {"simulated": lambda _: position.x, "exact": exact_x}, seconds=6)
    world.graph("speed (m/s)", {"simulated": lambda _: velocity.x, "exact": exact_speed}, seconds=6)
    return world

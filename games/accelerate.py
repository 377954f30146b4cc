"""Experiment: a steady push takes a body from 100 m to 700 m in six seconds."""

import math

from stunecs import (
    Bodies,
    Capsule,
    Circle,
    Emitter,
    ForceProcessor,
    Look,
    Mass,
    Parent,
    Polygon,
    Position,
    Resource,
    Slider,
    Stage,
    Vec2,
    Velocity,
    World,
)

from ._lab import (
    BLUE,
    PINK,
    add_controls,
    again,
    clock,
    conclude,
    label,
    report,
    ruler,
    set_up,
    try_out,
)

START, FINISH, SPEED, MASS = 100.0, 700.0, 25.0, 2.0
HULL = Capsule(36, 13)


class Setting(Resource):
    """What the controls set."""

    newtons = 50.0


class Push(ForceProcessor):
    def force(self, bodies: Bodies) -> Vec2:
        return Vec2(Setting.of(self.world).newtons, 0)


def acceleration(world: World) -> float:
    return Setting.of(world).newtons / MASS


def arrival(world: World) -> float:
    speed = math.sqrt(SPEED**2 + 2 * acceleration(world) * (FINISH - START))
    return (speed - SPEED) / acceleration(world)


def exact_x(world: World) -> float:
    return START + SPEED * clock(world) + acceleration(world) * clock(world) ** 2 / 2


def exact_speed(world: World) -> float:
    return SPEED + acceleration(world) * clock(world)


def observe(world: World, dt: float) -> None:
    [(_, (position, velocity, _))] = world.query(Position, Velocity, Mass)
    if abs(clock(world) - round(clock(world))) < dt / 2:  # a flash photograph each second
        world.spawn(Position(*position), Look(HULL, BLUE, opacity=0.25, z=-2))
        world.audio.play("tick", pitch=velocity.x / 100)
        label(world, position + (0, 26), f"{clock(world):.0f} s")
    if position.x >= FINISH:
        conclude(world, f"passed {FINISH:g} m at {clock(world):.3f} s")
        world.enabled = False
    report(
        world,
        {
            "position (m)": (position.x, exact_x(world)),
            "speed (m/s)": (velocity.x, exact_speed(world)),
            f"passes {FINISH:g} m at (s)": (
                clock(world) if world.outcome else None,
                arrival(world),
            ),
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


def set_out(world: World) -> None:
    position, velocity = Position(START, 0), Velocity(SPEED, 0)
    dress(world, world.spawn(position, velocity, Mass(MASS)))
    world.add_processor(Push())
    world.add_processor(observe, Stage.LATE)

    set_up(world, "Constant acceleration", "A steady force on 2 kg, from 100 m at 25 m/s")
    ruler(world, Vec2(0, -14), Vec2(1, 0), range(100, 701, 100), tick=5)
    world.camera.show(40, -200, 760, 200)
    world.graph("position (m)", {"simulated": lambda _: position.x, "exact": exact_x}, seconds=6)
    world.graph("speed (m/s)", {"simulated": lambda _: velocity.x, "exact": exact_speed}, seconds=6)


def build() -> World:
    world = World(gravity=(0, 0))
    setting = Setting.of(world)
    add_controls(
        world,
        "top-right",
        Slider("Force (N)", 10, 100, of=(setting, "newtons"), step=5, on_change=again),
        lift=-66,
    )
    return try_out(world, set_out)
